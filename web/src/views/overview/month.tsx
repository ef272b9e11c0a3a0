import type { JSX } from "preact";

import { useLive } from "../../api/live";
import { href } from "../../router";
import { formatGpuHours, formatMoney, formatPercent, formatShares } from "../../ui/format";
import { Card } from "../../ui/layout";
import { Empty, Loaded } from "../../ui/states";
import { Bar, Figures, Key, type Part } from "./bar";
import { UNUSED } from "./now";

interface MonthUsage {
  currency: string | null;
  total: { owned: number; used: number; lent: number; idle: number; lost: number; cost: number | null };
}

function Summary({ usage: { total, currency } }: { usage: MonthUsage }): JSX.Element {
  if (!total.used && !total.owned) return <Empty title="Nothing has run this month" />;
  const own = Math.max(0, total.owned - total.lent - total.idle);
  const cost = total.cost === null ? "by all teams" : `${formatMoney(total.cost, currency)} in all`;
  const lostShare = formatPercent(total.used && total.lost / total.used);
  const [ownShare, lentShare, idleShare] = formatShares([own, total.lent, total.idle]);
  const parts: Part[] = [
    { label: `${ownShare} used by their owners`, amount: own, colour: "var(--accent)" },
    { label: `${lentShare} lent`, amount: total.lent, colour: "var(--accent)", look: "hollow" },
    { label: `${idleShare} idle`, amount: total.idle, colour: UNUSED },
  ];
  return (
    <div class="stack">
      <Figures figures={[
        { label: "Used", value: formatGpuHours(total.used), note: cost },
        { label: "Lent", value: formatGpuHours(total.lent), note: "between teams" },
        { label: "Lost to preemption", value: formatGpuHours(total.lost), note: `${lostShare} of those used` },
      ]} />
      {total.owned > 0 && (
        <div class="pool">
          <strong>What teams own</strong>
          <span class="muted small">{formatPercent(1 - total.idle / total.owned)} put to work</span>
          <Bar parts={parts} whole={total.owned} />
          <Key parts={parts} />
        </div>
      )}
    </div>
  );
}

export function Month(): JSX.Element {
  const live = useLive<MonthUsage>("usage?by=model&period=month", { onEvents: false });
  return (
    <Card title="This month" note="In GPU-hours" actions={<a class="small" href={href("/usage")}>Usage</a>}>
      <Loaded live={live}>{(usage) => <Summary usage={usage} />}</Loaded>
    </Card>
  );
}
