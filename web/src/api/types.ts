// The parts of api/openapi.yaml that several views read.

export type Backend = "server" | "kubernetes";
export type JobState = "waiting" | "running" | "stopping" | "succeeded" | "failed" | "cancelled";
export type Tier = "guaranteed" | "borrowed" | null;

export interface Session {
  user: string;
  admin: boolean;
  teams: string[];
  backend: Backend;
}

export interface Budget {
  gpu_hours: number;
  per: "week" | "month";
  then: "stop-borrowing" | "stop-starting";
  used_gpu_hours: number;
  spent: boolean;
  runs_out_at: number | null;
  renews_at: number;
}

export interface TeamPool {
  model: string;
  owned: number;
  in_use: number;
  borrowed: number;
  lent: number;
  waiting_gpus: number;
}

export interface Team extends Omit<TeamPool, "model"> {
  name: string;
  booked: number;
  waiting_jobs: number;
  idle_gpus: number;
  pools: TeamPool[];
  budget: Budget | null;
}

export interface Pool {
  model: string;
  gpus: number;
  healthy: number;
  free: number;
}

export interface Status {
  backend: Backend;
  paused: boolean;
  advisory: string | null;
  watch_only: boolean;
  fake_gpus: boolean;
  policy: string | null;
  pools: Pool[];
  teams: Team[];
  warnings: string[];
}
