// The answer of api/v1/map, and what the map makes of it.

import type { Tone } from "../../ui/badge";
import { formatPercent } from "../../ui/format";
import type { IconName } from "../../ui/icon";

export interface Holder {
  team: string;
  share: number;
  borrowed?: true;
  stopping?: true;
  idle?: true;
  id?: number;
  name?: string;
  user?: string;
}

export interface Stranger {
  pid: number | null;
  user: string | null;
  name: string | null;
  memory_mib: number | null;
}

export interface Gpu {
  model?: string;
  memory_mib?: number;
  fault?: string;
  drained?: true;
  taken?: string;
  strangers?: Stranger[];
  utilisation?: number;
  booked_for?: string;
  kept_for?: string;
  jobs?: Holder[];
}

/** Neighbouring GPUs of which the same is true. */
export interface Run {
  first: number;
  count: number;
  each: Gpu;
}

export interface GpuNode {
  name: string;
  closed?: true;
  runs: Run[];
}

export interface Mark {
  key: string;
  label: string;
  /** Without one, the fill's own shape shows it. */
  icon?: IconName;
  tone?: Tone;
  /** A GPU that looks like this, for the legend. */
  sample: Gpu;
  applies: (gpu: Gpu, node: GpuNode) => boolean;
}

const held = (terms: Partial<Holder>): Gpu => ({ jobs: [{ team: "", share: 1, ...terms }] });
const anyJob = (test: (job: Holder) => unknown) => (gpu: Gpu) => gpu.jobs?.some(test) ?? false;

/** A small cell shows only one icon: that of the last mark that applies. */
export const MARKS: Mark[] = [
  {
    key: "free",
    label: "Free",
    sample: {},
    applies: (gpu, node) => !(gpu.jobs ?? gpu.fault ?? gpu.drained ?? gpu.taken ?? claimantOf(gpu) ?? node.closed),
  },
  { key: "guaranteed", label: "Guaranteed", sample: held({}), applies: anyJob((job) => !job.borrowed) },
  { key: "borrowed", label: "Borrowed", sample: held({ borrowed: true }), applies: anyJob((job) => job.borrowed) },
  { key: "shared", label: "In fractions", sample: held({ share: 0.5 }), applies: anyJob((job) => job.share < 1) },
  {
    key: "kept",
    label: "Kept for a job",
    icon: "clock",
    tone: "info",
    sample: { kept_for: "" },
    applies: (gpu) => gpu.kept_for !== undefined,
  },
  {
    key: "booked",
    label: "Booked",
    icon: "bookings",
    tone: "info",
    sample: { booked_for: "" },
    applies: (gpu) => gpu.booked_for !== undefined,
  },
  {
    key: "drained",
    label: "Drained",
    icon: "ban",
    tone: "neutral",
    sample: { drained: true },
    applies: (gpu, node) => gpu.drained ?? node.closed ?? false,
  },
  {
    key: "idle",
    label: "Held but idle",
    icon: "moon",
    tone: "warn",
    sample: held({ idle: true }),
    applies: anyJob((job) => job.idle),
  },
  {
    key: "stopping",
    label: "Stopping",
    icon: "stop",
    tone: "warn",
    sample: held({ stopping: true }),
    applies: anyJob((job) => job.stopping),
  },
  {
    key: "taken",
    label: "Used outside a job",
    icon: "warning",
    tone: "warn",
    sample: { taken: "" },
    applies: (gpu) => (gpu.taken ?? gpu.strangers) !== undefined,
  },
  {
    key: "failed",
    label: "Failed",
    icon: "cross",
    tone: "bad",
    sample: { fault: "" },
    applies: (gpu) => gpu.fault !== undefined,
  },
];

export function marksOf(gpu: Gpu, node: GpuNode): Mark[] {
  return MARKS.filter((mark) => mark.applies(gpu, node));
}

export function claimantOf(gpu: Gpu): string | undefined {
  return gpu.booked_for ?? gpu.kept_for;
}

/** Those that hold it, or that it is kept for. */
export function teamsOf(gpu: Gpu): string[] {
  const teams = [...(gpu.jobs ?? []).map((job) => job.team), claimantOf(gpu)];
  return [...new Set(teams.filter((team) => team !== undefined))];
}

export function countGpus(node: GpuNode): number {
  return node.runs.reduce((sum, run) => sum + run.count, 0);
}

/** In order, each with its index. */
export function listGpus(node: GpuNode): { index: number; gpu: Gpu }[] {
  return node.runs.flatMap((run) =>
    Array.from({ length: run.count }, (_, i) => ({ index: run.first + i, gpu: run.each })),
  );
}

/** Empty for a job that the reader may not see. */
export function nameJob(job: Holder): string {
  return job.name ?? (job.id === undefined ? "" : `job ${job.id}`);
}

/** For a screen reader. */
export function describe(gpu: Gpu, node: GpuNode): string {
  const holders = (gpu.jobs ?? []).flatMap((job) => [
    job.team,
    nameJob(job),
    job.share < 1 && formatPercent(job.share),
  ]);
  const marks = marksOf(gpu, node).map((mark) => mark.label.toLowerCase());
  return [...holders, ...marks, claimantOf(gpu)].filter(Boolean).join(", ");
}

export interface Filter {
  team: string;
  mark: string;
  search: string;
}

/** The search finds nodes, models, teams, and the jobs and users that the reader may see. */
export function isFound(gpu: Gpu, node: GpuNode, search: string): boolean {
  if (!search) return true;
  const texts = [node.name, gpu.model, ...(gpu.jobs ?? []).flatMap((job) => [job.team, nameJob(job), job.user])];
  return texts.some((text) => text?.toLowerCase().includes(search.trim().toLowerCase()));
}

export function matches(gpu: Gpu, node: GpuNode, { team, mark, search }: Filter): boolean {
  return (
    (!team || teamsOf(gpu).includes(team)) &&
    isFound(gpu, node, search) &&
    (!mark || (MARKS.find(({ key }) => key === mark)?.applies(gpu, node) ?? false))
  );
}

export interface Tally {
  gpus: number;
  teams: Map<string, number>;
  marks: Map<string, number>;
}

export function tally(nodes: GpuNode[]): Tally {
  const counts: Tally = { gpus: 0, teams: new Map(), marks: new Map() };
  for (const node of nodes) {
    for (const { count, each } of node.runs) {
      counts.gpus += count;
      for (const team of teamsOf(each)) counts.teams.set(team, (counts.teams.get(team) ?? 0) + count);
      for (const { key } of marksOf(each, node)) counts.marks.set(key, (counts.marks.get(key) ?? 0) + count);
    }
  }
  return counts;
}
