import type { JSX } from "preact";

import type { Status } from "../../api/types";
import { href } from "../../router";
import { formatGpus, formatShares, plural } from "../../ui/format";
import { Card } from "../../ui/layout";
import { useTeamColours } from "../../ui/teams";
import { Bar, Figures, type Part } from "./bar";

export const UNUSED = "var(--line)";

/** To a thousandth, as the service counts. */
export function sum<Key extends string>(items: Record<Key, number>[], key: Key): number {
  return Math.round(1000 * items.reduce((total, item) => total + item[key], 0)) / 1000;
}

function PoolBar({ status, index }: { status: Status; index: number }): JSX.Element | null {
  const colourOf = useTeamColours();
  const pool = status.pools[index];
  if (!pool?.gpus) return null;
  const held = status.teams.map((team): Part => {
    const amount = team.pools[index]?.in_use ?? 0;
    return { label: `${team.name}: ${formatGpus(amount)}`, amount, colour: colourOf(team.name) };
  });
  const used = sum(held, "amount");
  const unavailable = Math.max(0, Math.round(1000 * (pool.gpus - used - pool.free)) / 1000);
  const parts: Part[] = [
    ...held,
    { label: "Free", amount: pool.free, colour: UNUSED },
    { label: "Unavailable", amount: unavailable, colour: "var(--line-strong)", look: "striped" },
  ];
  return (
    <div class="pool">
      <strong>{pool.model}</strong>
      <span class="muted small">
        {formatGpus(used)} of {formatGpus(pool.gpus)} in use{unavailable > 0 && `, ${formatGpus(unavailable)} unavailable`}
      </span>
      <Bar parts={parts} whole={sum(parts, "amount")} />
    </div>
  );
}

export function Now({ status }: { status: Status }): JSX.Element {
  const { teams, pools } = status;
  const [gpus, free] = [sum(pools, "gpus"), sum(pools, "free")];
  const [used, idle, jobs] = [sum(teams, "in_use"), sum(teams, "idle_gpus"), sum(teams, "waiting_jobs")];
  const [usedShare, freeShare] = formatShares([used, free, Math.max(0, gpus - used - free)]);
  return (
    <Card title="Right now" note="In GPUs" actions={<a class="small" href={href("/gpus")}>GPU map</a>}>
      <div class="stack">
        <Figures figures={[
          {
            label: "In use",
            value: formatGpus(used),
            note: `${usedShare} of ${formatGpus(gpus)}${idle ? `; ${formatGpus(idle)} in idle jobs` : ""}`,
          },
          { label: "Free", value: formatGpus(free), note: `${freeShare} of ${formatGpus(gpus)}` },
          { label: "Waiting", value: formatGpus(sum(teams, "waiting_gpus")), note: `in ${plural(jobs, "job")}` },
        ]} />
        {pools.map((pool, index) => <PoolBar key={pool.model} status={status} index={index} />)}
      </div>
    </Card>
  );
}
