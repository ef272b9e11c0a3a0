import type { ComponentChildren, JSX } from "preact";

import { useLive } from "../../api/live";
import { href } from "../../router";
import { formatDuration, formatGpus, formatPercent, formatTime, plural, sentence } from "../../ui/format";
import { Icon } from "../../ui/icon";
import { Card, Facts, Page } from "../../ui/layout";
import { Loaded } from "../../ui/states";
import { TeamName } from "../../ui/teams";
import type { ViewProps } from "../../views";
import { Cancel } from "./cancel";
import { Elapsed, type Job, type JobEvent, type JobInFull, modelOf, StateBadges } from "./job";
import { Log } from "./log";
import { Why } from "./why";

const MOST_PLACES = 8;
const MOST_EVENTS = 200;
const EVENT_TONES: Record<string, string> = {
  started: "good", promoted: "good", preempted: "warn", demoted: "warn", stopping: "warn", idle: "warn", "gpu-failed": "bad",
};

function JobLink({ id }: { id: number }): JSX.Element {
  return <a href={href(`/jobs/${id}`)}>job {id}</a>;
}

/** On Kubernetes a GPU's index means nothing to its user. */
function placesOf(job: Job): ComponentChildren {
  const places = job.placement.map(({ node, gpus }) => (job.namespace || !gpus.length ? node : `${node}: GPU ${gpus.join(", ")}`));
  const shown = places.length > MOST_PLACES ? [...places.slice(0, MOST_PLACES), `and ${places.length - MOST_PLACES} more`] : places;
  return shown.length > 0 && shown.map((place, index) => <div key={index}>{place}</div>);
}

function Details({ job }: { job: Job }): JSX.Element {
  const hasRun = job.state !== "waiting" && job.started_at !== null;
  return (
    <Card title="Details">
      <Facts facts={[
        ["Team", <TeamName key="team" team={job.team} />],
        ["User", job.user],
        ["Namespace", job.namespace],
        ["GPUs", `${formatGpus(job.gpus)}${modelOf(job) ? ` × ${modelOf(job)}` : ""}`],
        [job.ended_at === null ? "Runs on" : "Ran on", placesOf(job)],
        ["Utilisation", job.utilisation !== null && formatPercent(job.utilisation)],
        ["Class", job.class],
        ["Priority", job.priority !== 0 && job.priority],
        ["Time limit", job.time_limit !== null && formatDuration(job.time_limit)],
        ["Extra of", job.core !== null && <JobLink id={job.core} />],
        ["Follows", job.after.length > 0 && job.after.map((id) => <div key={id}><JobLink id={id} /></div>)],
        ["Submitted", formatTime(job.submitted_at)],
        ["Run time", hasRun && <Elapsed since={job.started_at ?? 0} until={job.ended_at} />],
        ["Restarts", job.restarts > 0 && `${job.restarts}, which lost ${formatDuration(job.lost)}`],
        ["Exit status", job.exit_status],
      ]} />
      {job.command && <pre class="command job-command">{job.command}</pre>}
    </Card>
  );
}

function Timeline({ events }: { events: JobEvent[] }): JSX.Element {
  const hidden = Math.max(0, events.length - MOST_EVENTS);
  return (
    <Card title="Timeline" note={hidden > 0 && `Without the first ${plural(hidden, "event")}`}>
      <ol class="timeline">
        {events.slice(hidden).map((event, index) => (
          <li key={index} class={EVENT_TONES[event.event]}>
            <strong>{sentence(event.event.replace("-", " ").replace("gpu", "GPU")).slice(0, -1)}</strong>
            <span class="muted small">{formatTime(event.time, { seconds: true })}</span>
            <p class="muted small">{sentence(event.message)} {event.for !== null && <>For <JobLink id={event.for} />.</>}</p>
          </li>
        ))}
      </ol>
    </Card>
  );
}

export function JobPage({ id }: ViewProps): JSX.Element {
  const live = useLive<JobInFull>(`jobs/${id}`);
  const { data } = live;
  return (
    <>
      <a class="job-back" href={href("/jobs")}><Icon name="left" />Jobs</a>
      <Page
        title={data?.name ?? `Job ${id}`}
        summary={data && <div class="row"><StateBadges job={data} />{data.name && <span>Job {id}</span>}</div>}
        actions={data?.may_cancel && <Cancel job={data} onDone={live.refresh} />}
      >
        <Loaded live={live}>
          {(job) => (
            <div class="job-columns">
              <div class="stack"><Why id={job.id} /><Log job={job} /></div>
              <Details job={job} />
              <Timeline events={job.events} />
            </div>
          )}
        </Loaded>
      </Page>
    </>
  );
}
