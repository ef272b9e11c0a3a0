import "./audit.css";

import type { JSX } from "preact";
import { useState } from "preact/hooks";

import { asApiError, get } from "../api/client";
import { useLive } from "../api/live";
import { useSession } from "../api/session";
import { useStatus } from "../api/status";
import { href, type Query, setQuery, withQuery } from "../router";
import { Badge, type Tone } from "../ui/badge";
import { Search, Select } from "../ui/controls";
import { formatNumber, formatTime, sentence } from "../ui/format";
import { Icon } from "../ui/icon";
import { Card, Page } from "../ui/layout";
import { Empty, Loaded, Notice } from "../ui/states";
import { type Column, Table } from "../ui/table";
import { TeamName } from "../ui/teams";
import type { ViewProps } from "../views";

const RECORDS_PER_PAGE = 50;
const KINDS: [string, string][] = [
  ["", "All kinds"],
  ["job", "Jobs"],
  ["job.submitted", "Submissions"],
  ["submission", "Refused submissions"],
  ["job.started", "Starts"],
  ["job.preempted", "Preemptions"],
  ["job.ended", "Ends"],
  ["usage", "Usage"],
  ["policy", "Policy"],
  ["ownership", "Ownership"],
  ["booking", "Bookings"],
  ["drain", "Drains"],
  ["node", "Nodes"],
  ["gpu", "GPU failures"],
  ["stranger", "Use outside jobs"],
  ["preemption", "Pauses"],
  ["service", "The service"],
];
const PERIODS: [string, string][] = [
  ["", "Any time"],
  ["day", "Today"],
  ["last-day", "Yesterday"],
  ["week", "This week"],
  ["month", "This month"],
  ["last-month", "Last month"],
];
const TONES: [RegExp, Tone][] = [
  [/refused|failed|short/, "bad"],
  [/preempted|demoted|stopping|idle|paused|^stranger/, "warn"],
  [/started|recovered|promoted/, "good"],
  [/^(policy|booking|drain|ownership)/, "info"],
];

interface AuditRecord {
  seq: number;
  time: number;
  kind: string;
  actor: string | null;
  team: string | null;
  user: string | null;
  job: number | null;
  message: string | null;
  details: object | null;
}

interface AuditPage {
  records: AuditRecord[];
  next: number | null;
}

interface Verification {
  done: boolean;
  fault: string | null;
  first: number;
  last: number;
  head: string | null;
}

function Kind({ kind }: { kind: string }): JSX.Element {
  return <Badge tone={TONES.find(([pattern]) => pattern.test(kind))?.[1]}>{kind}</Badge>;
}

function JobLink({ job }: { job: number | null }): JSX.Element | null {
  return job === null ? null : (
    <a href={href(`/jobs/${job}`)} aria-label={`Job ${job}`}>
      {job}
    </a>
  );
}

function Happening({ record }: { record: AuditRecord }): JSX.Element {
  return (
    <details class="audit-record">
      <summary>
        <Kind kind={record.kind} /> {record.message}
      </summary>
      <pre class="command">{JSON.stringify(record, null, 2)}</pre>
    </details>
  );
}

const COLUMNS: Column<AuditRecord>[] = [
  { title: "No.", numeric: true, wideOnly: true, cell: ({ seq }) => <span class="muted">{seq}</span> },
  { title: "Time", cell: ({ time }) => <span class="audit-time">{formatTime(time, { seconds: true })}</span> },
  { title: "What happened", cell: (record) => <Happening record={record} /> },
  { title: "Job", cell: ({ job }) => <JobLink job={job} /> },
  { title: "Team", wideOnly: true, cell: ({ team }) => team && <TeamName team={team} /> },
  { title: "By", wideOnly: true, cell: ({ actor }) => <div class={`audit-actor ${actor ? "" : "muted"}`}>{actor ?? "the service"}</div> },
];

function Records({ page, filters, isFirst }: { page: AuditPage; filters: Query; isFirst: boolean }): JSX.Element {
  const isFiltered = Object.values(filters).some(Boolean);
  return (
    <>
      {page.records.length ? (
        <Table label="Audit records" columns={COLUMNS} rows={page.records} rowKey={({ seq }) => seq} />
      ) : (
        <Empty
          icon="audit"
          title={page.next ? "None in this stretch of the log" : isFiltered ? "No record matches" : "No records"}>
          {page.next
            ? "Older records have yet to be searched."
            : isFiltered && <a href={href("/audit")}>Show all records</a>}
        </Empty>
      )}
      {(!isFirst || page.next !== null) && (
        <nav class="table-foot" aria-label="Pages">
          <span>
            {!isFirst && (
              <a class="button" href={href("/audit", filters)}>
                <Icon name="left" />
                Newest
              </a>
            )}
          </span>
          {page.next !== null && (
            <a class="button" href={href("/audit", { ...filters, after: page.next })} onClick={() => scrollTo(0, 0)}>
              Older
              <Icon name="right" />
            </a>
          )}
        </nav>
      )}
    </>
  );
}

async function verify(): Promise<[Tone, string]> {
  try {
    let verdict = await get<Verification>("audit/verify");
    while (!verdict.done) verdict = await get<Verification>(withQuery("audit/verify", { after: verdict.head }));
    return verdict.fault
      ? ["bad", sentence(verdict.fault)]
      : [
          "good",
          `Records ${formatNumber(verdict.first)} to ${formatNumber(verdict.last)} are intact. The head is ${verdict.head}`,
        ];
  } catch (error) {
    return ["bad", `The log could not be checked. ${sentence(asApiError(error).message)}`];
  }
}

export function Audit({ query }: ViewProps): JSX.Element {
  const { admin } = useSession();
  const teams = useStatus().data?.teams ?? [];
  const [verdict, setVerdict] = useState<[Tone, string]>();
  const filters = Object.fromEntries(["kind", "team", "user", "job", "period"].map((name) => [name, query.get(name)]));
  const after = query.get("after");
  const live = useLive<AuditPage>(withQuery("audit", { ...filters, after, order: "newest", limit: RECORDS_PER_PAGE }), {
    every: 5,
    keep: true,
  });
  const bind = (name: string): { value: string; onChange: (value: string) => void } => ({
    value: query.get(name) ?? "",
    onChange: (value) => setQuery({ [name]: value.trim(), after: null }),
  });
  const check = (): void => {
    setVerdict(["info", "Checking…"]);
    void verify().then(setVerdict);
  };
  return (
    <Page
      title="Audit log"
      summary={
        admin ? "Who did what, newest first" : "What happened to the teams and jobs that you may see, newest first"
      }
      actions={
        admin && (
          <button type="button" class="button" onClick={check}>
            <Icon name="audit" />
            Check for tampering
          </button>
        )
      }>
      {verdict && (
        <div role="status">
          <Notice tone={verdict[0]}>{verdict[1]}</Notice>
        </div>
      )}
      <div class="row">
        <Search label="User (exact name)" {...bind("user")} />
        <input
          class="audit-job"
          type="number"
          min={1}
          aria-label="Job number"
          placeholder="Job number"
          value={bind("job").value}
          onInput={(event) => bind("job").onChange(event.currentTarget.value)}
        />
        <Select label="Kind" options={KINDS} {...bind("kind")} />
        <Select
          label="Team"
          options={[["", "All teams"], ...teams.map(({ name }): [string, string] => [name, name])]}
          {...bind("team")}
        />
        <Select label="Period" options={PERIODS} {...bind("period")} />
      </div>
      <Card flush>
        <Loaded live={live}>{(page) => <Records page={page} filters={filters} isFirst={!after} />}</Loaded>
      </Card>
    </Page>
  );
}
