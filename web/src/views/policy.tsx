import "./policy.css";

import type { JSX } from "preact";

import { useLive } from "../api/live";
import { setQuery } from "../router";
import { Search } from "../ui/controls";
import { formatNumber, sentence } from "../ui/format";
import { Card, Page } from "../ui/layout";
import { Empty, Loaded, Notice } from "../ui/states";
import { TeamName } from "../ui/teams";
import type { ViewProps } from "../views";

const MOST_TEAMS = 60;

interface TeamTerms {
  name: string | null;
  promises: { pool: string | null; message: string }[];
  terms: string[];
  people: string[] | null;
}

interface Section {
  title: string;
  rules: { key: string | null; message: string }[];
}

interface PolicyInForce {
  source: string | null;
  refused: string | null;
  warnings: string[];
  paused: boolean;
  teams: TeamTerms[];
  sections: Section[];
}

function TeamCard({ team }: { team: TeamTerms }): JSX.Element {
  return (
    <li class="card policy-team">
      <h3>{team.name === null ? "Each user who is in no team" : <TeamName team={team.name} />}</h3>
      {team.promises.map(({ pool, message }) => {
        const [owned = "", rest] = sentence(message).replace(/\.$/, "").split("; ");
        return (
          <p key={pool} class="policy-promise">
            {pool && <span class="muted small">{pool}</span>}
            <strong>{owned}</strong>
            {rest && <span class="muted small">{rest.replaceAll(" × ", "\u00a0×\u00a0")}</span>}
          </p>
        );
      })}
      <ul>
        {team.terms.map((term) => (
          <li key={term}>{sentence(term)}</li>
        ))}
      </ul>
      <div class="muted small">
        {team.people?.map((line) => (
          <p key={line}>{line}</p>
        ))}
      </div>
    </li>
  );
}

function Teams({ teams, search }: { teams: TeamTerms[]; search: string }): JSX.Element {
  const found = teams.filter((team) =>
    [team.name, ...(team.people ?? [])].join("\n").toLowerCase().includes(search.toLowerCase()),
  );
  if (!found.length)
    return (
      <Card>
        <Empty icon="search" title="No team matches" />
      </Card>
    );
  return (
    <>
      <ul class="policy-teams">
        {found.slice(0, MOST_TEAMS).map((team) => (
          <TeamCard key={team.name} team={team} />
        ))}
      </ul>
      {found.length > MOST_TEAMS && (
        <p class="muted">And {formatNumber(found.length - MOST_TEAMS)} more, which a search finds.</p>
      )}
    </>
  );
}

function Rules({ section }: { section: Section }): JSX.Element {
  return (
    <section class="policy-rules">
      <h3>{section.title}</h3>
      <ul>
        {section.rules.map(({ key, message }, i) => (
          <li key={i}>
            <span>{sentence(message)}</span>
            {key && <code class="muted wide-only">{key}</code>}
          </li>
        ))}
      </ul>
    </section>
  );
}

function InForce({ policy, search }: { policy: PolicyInForce; search: string }): JSX.Element {
  return (
    <>
      {policy.refused && (
        <Notice tone="bad">
          <strong>The latest change was refused, and is not shown here.</strong>
          <p>{policy.refused}</p>
        </Notice>
      )}
      {policy.warnings.length > 0 && (
        <Notice tone="warn">
          <strong>The policy and the hardware disagree.</strong>
          {policy.warnings.map((warning) => (
            <p key={warning}>{warning}</p>
          ))}
        </Notice>
      )}
      {policy.paused && (
        <Notice tone="warn">
          <strong>Preemption is paused,</strong> so owners wait for borrowers to end.
        </Notice>
      )}
      {policy.source === null && (
        <Notice>
          There is no policy file. Each user is a team of their own, which owns nothing and may use what is free.
        </Notice>
      )}
      {policy.teams.length > 0 && (
        <>
          <h2>What each team is promised</h2>
          <Teams teams={policy.teams} search={search} />
        </>
      )}
      <h2>Rules for everyone</h2>
      <Card flush>
        {policy.sections.map((section) => (
          <Rules key={section.title} section={section} />
        ))}
      </Card>
    </>
  );
}

export function Policy({ query }: ViewProps): JSX.Element {
  const live = useLive<PolicyInForce>("policy", { every: 5, onEvents: false });
  const search = query.get("q") ?? "";
  return (
    <Page
      title="Policy"
      summary={
        live.data?.source && (
          <>
            In force, from <code>{live.data.source}</code>
          </>
        )
      }
      actions={<Search label="Find a team" value={search} onChange={(q) => setQuery({ q })} />}>
      <Loaded live={live}>{(policy) => <InForce policy={policy} search={search} />}</Loaded>
    </Page>
  );
}
