// The answer of api/v1/usage, and the series that the charts make of it.

import type { Series } from "./chart";

/** So many groups are told apart in a chart. */
const MOST_GROUPS = 9;
const DAY = 86400;

export type Group = "team" | "model" | "user";

export interface Figures {
  owned: number;
  used: number;
  guaranteed: number;
  borrowed: number;
  lent: number;
  idle: number;
  lost: number;
  cost: number | null;
}

export type UsageRow = Figures & Record<Group | "period", string | null>;

export interface Period {
  period: string | null;
  from: number;
  until: number;
  capacity: number;
}

export interface Report {
  timezone: string;
  by: string[];
  currency: string | null;
  unpriced_models: string[];
  rows: UsageRow[];
  total: Figures;
  periods: Period[];
}

/** The unit of time that gives a readable number of bars. */
export function chooseUnit({ periods: [whole] }: Report): string {
  const days = whole ? (whole.until - whole.from) / DAY : 0;
  return days <= 3 ? "hour" : days <= 100 ? "day" : days <= 700 ? "week" : "month";
}

/** From the service's name for it, which is by the policy's clocks: "Jan 31", "Jan 31, 09:00" or "Jan 2030". */
export function namePeriod(period: string): string {
  const [day = "", time] = period.split("T");
  const parts: Intl.DateTimeFormatOptions = day.length > "2030-01".length ? { day: "numeric" } : { year: "numeric" };
  const date = new Date(day).toLocaleDateString("en-US", { month: "short", ...parts, timeZone: "UTC" });
  return time ? `${date}, ${time.slice(0, "09:00".length)}` : date;
}

export function nameGroup(name: string | null, group: Group): string {
  return name ?? (group === "user" ? "Users you may not see" : "Unknown");
}

export function sumByPeriod(periods: Period[], rows: UsageRow[], figure: keyof Figures): number[] {
  const sums = new Map<string | null, number>();
  for (const row of rows) sums.set(row.period, (sums.get(row.period) ?? 0) + (row[figure] ?? 0));
  return periods.map(({ period }) => sums.get(period) ?? 0);
}

/** GPU-hours as the mean number of GPUs, so that a period that isn't over compares with the others. */
export function inGpus(periods: Period[], hours: number[]): number[] {
  return periods.map(({ from, until }, i) => ((hours[i] ?? 0) * 3600) / (until - from));
}

export type Palette = (name: string | null, rank: number) => string;

/** The largest groups by use, and the rest as one. */
export function splitByGroup(report: Report, group: Group, figure: keyof Figures, palette: Palette): Series[] {
  const groups = new Map<string | null, { used: number; rows: UsageRow[] }>();
  for (const row of report.rows) {
    const found = groups.get(row[group]) ?? { used: 0, rows: [] };
    found.used += row.used;
    found.rows.push(row);
    groups.set(row[group], found);
  }
  const ranked = [...groups].sort(([, a], [, b]) => b.used - a.used);
  const sum = (rows: UsageRow[]): number[] => sumByPeriod(report.periods, rows, figure);
  const named = ranked
    .slice(0, MOST_GROUPS)
    .map(([name, { rows }], rank) => ({
      label: nameGroup(name, group),
      colour: palette(name, rank),
      values: sum(rows),
    }));
  const others = {
    label: "Others",
    colour: "var(--team-none)",
    values: sum(ranked.slice(MOST_GROUPS).flatMap(([, { rows }]) => rows)),
  };
  return [...named, others].filter(({ values }) => values.some(Boolean));
}
