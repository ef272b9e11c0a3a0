// A job as the API gives it, and the pieces that the list and the job's page share.
import "./jobs.css";

import type { JSX } from "preact";

import type { JobState, Tier } from "../../api/types";
import { Badge, type Tone } from "../../ui/badge";
import { formatDuration } from "../../ui/format";
import type { IconName } from "../../ui/icon";
import { useNow } from "../../ui/time";

export interface Estimate {
  expected_at: number | null;
  latest_at: number | null;
  message: string | null;
}

export interface Job {
  id: number;
  name: string | null;
  namespace: string | null;
  pods: string[];
  team: string;
  user: string;
  command: string | null;
  gpus: number;
  model: string | null;
  class: string;
  priority: number;
  time_limit: number | null;
  reservation: boolean;
  unmanaged: boolean;
  core: number | null;
  after: number[];
  state: JobState;
  tier: Tier;
  message: string | null;
  placement: { node: string; gpus: number[]; model: string | null }[];
  restarts: number;
  lost: number;
  exit_status: number | null;
  submitted_at: number;
  queued_at: number | null;
  started_at: number | null;
  deadline: number | null;
  ended_at: number | null;
  estimate: Estimate | null;
  utilisation: number | null;
  idle: { stage: "counting" | "warned" | "demoted" } | null;
}

export interface JobEvent {
  time: number;
  event: string;
  for: number | null;
  message: string;
}

export interface JobInFull extends Job {
  events: JobEvent[];
  may_cancel: boolean;
}

const STATES: Record<JobState, [string, Tone, IconName]> = {
  waiting: ["Waiting", "warn", "clock"],
  running: ["Running", "good", "play"],
  stopping: ["Stopping", "warn", "stop"],
  succeeded: ["Succeeded", "info", "check"],
  failed: ["Failed", "bad", "cross"],
  cancelled: ["Cancelled", "neutral", "ban"],
};

export function StateBadges({ job }: { job: Job }): JSX.Element {
  const [label, tone, icon] = STATES[job.state];
  return (
    <span class="job-badges">
      <Badge tone={tone} icon={icon}>{label}</Badge>
      {job.tier === "borrowed" && <Badge>Borrowed</Badge>}
      {job.idle && job.idle.stage !== "counting" && <Badge tone="warn">Idle</Badge>}
    </span>
  );
}

/** Counts on by itself while there is no end. */
export function Elapsed({ since, until }: { since: number; until?: number | null }): JSX.Element {
  const now = useNow();
  return <>{formatDuration((until ?? now) - since)}</>;
}

/** Of the GPUs that it was given, or else those that it accepts. */
export function modelOf(job: Job): string | null {
  return job.placement.find((replica) => replica.model)?.model ?? job.model;
}
