import type { JSX } from "preact";

import { useLive } from "../../api/live";
import { useSession } from "../../api/session";
import { useStatus } from "../../api/status";
import { href, type Query, setQuery, withQuery } from "../../router";
import { Search, Segments, Select } from "../../ui/controls";
import { formatGpus, plural, sentence, shortModel } from "../../ui/format";
import { Icon } from "../../ui/icon";
import { Card, Page } from "../../ui/layout";
import { Empty, Loaded } from "../../ui/states";
import { type Column, Table } from "../../ui/table";
import { TeamName } from "../../ui/teams";
import { RelativeTime } from "../../ui/time";
import type { ViewProps } from "../../views";
import { Elapsed, type Job, modelOf, StateBadges } from "./job";

interface JobPage {
  jobs: Job[];
  next: number | null;
}

const CHOICES: [string, string][] = [["", "Active"], ["waiting", "Waiting"], ["ended", "Ended"], ["failed", "Failed"], ["all", "All"]];
/** What the address says, as the API's states. Anything else is passed on as it is. */
const STATE_GROUPS = new Map([["", "waiting,running,stopping"], ["ended", "succeeded,failed,cancelled"], ["all", ""]]);

function Title({ job }: { job: Job }): JSX.Element {
  const reason = job.state === "waiting" && job.message && sentence(job.message);
  const detail = reason || (job.name && job.command);
  return (
    <div class="job-title">
      <a href={href(`/jobs/${job.id}`)} title={job.name ?? undefined}>
        <span class="muted">{job.id}</span> <bdi>{job.name ?? job.command ?? "Unnamed"}</bdi>
      </a>
      {detail && <div class={`muted small ${reason ? "job-reason" : ""}`} title={detail}>{detail}</div>}
    </div>
  );
}

function Whose({ job }: { job: Job }): JSX.Element {
  return (
    <>
      <div class="job-cell" title={job.team}><TeamName team={job.team} /></div>
      <div class="job-cell job-user muted small" title={job.user}>{job.user}</div>
    </>
  );
}

function Gpus({ job }: { job: Job }): JSX.Element {
  const model = modelOf(job);
  return (
    <>
      {formatGpus(job.gpus)}
      {model && <div class="muted small wide-only"><div class="job-cell" title={model}>{shortModel(model)}</div></div>}
    </>
  );
}

function When({ job }: { job: Job }): JSX.Element {
  if (job.ended_at !== null) return <>ended <RelativeTime time={job.ended_at} /></>;
  if (job.state !== "waiting") return <>running for <Elapsed since={job.started_at ?? job.submitted_at} /></>;
  const expected = job.estimate?.expected_at;
  return (
    <>
      waiting for <Elapsed since={job.queued_at ?? job.submitted_at} />
      {expected && <div class="muted small">expected <RelativeTime time={expected} /></div>}
    </>
  );
}

const COLUMNS: Column<Job>[] = [
  { title: "Job", cell: (job) => <Title job={job} /> },
  { title: "State", cell: (job) => <StateBadges job={job} /> },
  { title: "Team and user", wideOnly: true, cell: (job) => <Whose job={job} /> },
  { title: "GPUs", cell: (job) => <Gpus job={job} /> },
  { title: "When", numeric: true, wideOnly: true, cell: (job) => <When job={job} /> },
];

function NoJobs({ filters }: { filters: Query }): JSX.Element {
  const { backend } = useSession();
  const isNarrowed = Boolean(filters.q || filters.team || filters.user || filters.before);
  const widen = filters.state !== "all" && (
    <a class="button" href={href("/jobs", { ...filters, before: null, state: "all" })}>Look in all states</a>
  );
  if (isNarrowed || (filters.state && filters.state !== "all")) {
    return <Empty title="No jobs match" icon="search">{widen || <a class="button" href={href("/jobs")}>Clear the filters</a>}</Empty>;
  }
  return (
    <Empty title={widen ? "No jobs are running or waiting" : "No jobs yet"}>
      {backend === "server"
        ? <p>Start one with <code>gpuaas submit --gpus 1 -- COMMAND</code>.</p>
        : <p>Pods with <code>schedulerName: gpuaas</code> appear here.</p>}
      {widen}
    </Empty>
  );
}

function Pager({ page, filters }: { page: JobPage; filters: Query }): JSX.Element {
  const link = (before: number | null): JSX.AnchorHTMLAttributes => ({
    class: "button",
    href: href("/jobs", { ...filters, before }),
    onClick: () => document.querySelector("main")?.focus(),
  });
  return (
    <div class="job-pager">
      <span class="muted small" role="status">{plural(page.jobs.length, "job")}{(page.next || filters.before) && " on this page"}</span>
      {filters.before && <a {...link(null)}><Icon name="left" />Newest</a>}
      {page.next && <a {...link(page.next)}>Older<Icon name="right" /></a>}
    </div>
  );
}

export function JobList({ query }: ViewProps): JSX.Element {
  const session = useSession();
  const teams = useStatus().data?.teams.map((team) => team.name) ?? [];
  const read = (name: string): string => query.get(name) ?? "";
  const filters = { q: read("q"), state: read("state"), team: read("team"), user: read("user"), before: read("before") };
  const states = STATE_GROUPS.get(filters.state) ?? filters.state;
  const live = useLive<JobPage>(withQuery("jobs/search", { ...filters, state: states }), { keep: true });
  const set = (name: string) => (value: string) => setQuery({ [name]: value, before: null });
  // Kubernetes doesn't record who made a pod.
  const mine: [string, string][] = session.backend === "server" ? [[session.user, "Only mine"]] : [];
  return (
    <Page title="Jobs" summary={session.admin ? "Every team’s jobs, newest first" : "The jobs that you may see, newest first"}>
      <div class="row">
        <Search label="Search jobs" value={filters.q} onChange={set("q")} />
        <Segments label="State" value={filters.state} options={CHOICES} onChange={set("state")} />
        <Select label="Team" value={filters.team} onChange={set("team")}
          options={[["", "All teams"], ...teams.map((name): [string, string] => [name, name])]} />
        {(mine.length > 0 || filters.user) && (
          <Select label="User" value={filters.user} options={[["", "All users"], ...mine]} onChange={set("user")} />
        )}
      </div>
      <Loaded live={live}>
        {(page) => page.jobs.length === 0 ? <Card><NoJobs filters={filters} /></Card> : (
          <>
            <div class="job-list" aria-busy={live.loading}>
              <Card flush><Table label="Jobs" columns={COLUMNS} rows={page.jobs} rowKey={(job) => job.id} /></Card>
            </div>
            <Pager page={page} filters={filters} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
