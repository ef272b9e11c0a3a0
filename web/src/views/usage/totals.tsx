import type { JSX } from "preact";

import { formatGpuHours, formatMoney, formatNumber, formatPercent, formatShares } from "../../ui/format";
import { Stat, Stats } from "../../ui/layout";
import { LongTable } from "../../ui/long_table";
import type { Column } from "../../ui/table";
import { TeamName } from "../../ui/teams";
import { type Figures, type Group, nameGroup, type Report, type UsageRow } from "./model";

type Line = Figures & Partial<UsageRow>;

export function Headline({ report, isOneTeam }: { report: Report; isOneTeam: boolean }): JSX.Element {
  const { total, currency } = report;
  const capacity = report.periods.reduce((sum, period) => sum + period.capacity, 0);
  const [available, unused] = isOneTeam ? [total.owned, total.idle] : [capacity, Math.max(0, capacity - total.used)];
  const whole = isOneTeam ? "what it owned" : "capacity";
  const stat = (label: string, hours: number, of: number, name: string): JSX.Element => (
    <Stat
      label={label}
      value={of > 0 ? formatPercent(hours / of) : formatGpuHours(hours)}
      note={
        of > 0 ? (
          <>
            of {name}
            <br />
            {formatGpuHours(hours)} GPU-hours
          </>
        ) : (
          "GPU-hours"
        )
      }
    />
  );
  return (
    <Stats>
      {stat("Used", total.used, available, whole)}
      {stat("Unused", unused, available, whole)}
      {stat("Borrowed", total.borrowed, total.used, "all use")}
      {stat("Lost to preemption", total.lost, total.used, "all use")}
      {total.cost !== null && (
        <Stat
          label="Cost"
          value={
            <>
              {formatMoney(total.cost, null)} <small>{currency}</small>
            </>
          }
          note={
            total.used > 0 && (
              <>
                {formatMoney(total.cost / total.used, currency)} for each
                <br />
                GPU-hour used
              </>
            )
          }
        />
      )}
    </Stats>
  );
}

/** What became of what it owned: used by itself, lent, or idle. */
function Fate({ owned, lent, idle }: Figures): JSX.Element | null {
  if (!owned) return null;
  const own = Math.max(0, owned - lent - idle);
  const [ownShare, lentShare, idleShare] = formatShares([own, lent, idle]);
  const words = `${ownShare} used, ${lentShare} lent, ${idleShare} idle`;
  return (
    <div class="usage-fate">
      <span aria-hidden="true">
        <i style={{ width: `${(100 * own) / owned}%` }} />
        <i style={{ width: `${(100 * lent) / owned}%` }} />
      </span>
      <span class="muted small">{words}</span>
    </div>
  );
}

export function Totals({ report, group }: { report: Report; group: Group }): JSX.Element {
  const figure = (title: string, key: Exclude<keyof Figures, "cost">, wideOnly = true): Column<Line> => ({
    title,
    numeric: true,
    wideOnly,
    cell: (row) => formatGpuHours(row[key]),
  });
  const name = ({ [group]: value }: Line): JSX.Element | string =>
    value === undefined ? (
      "Total"
    ) : value !== null && group === "team" ? (
      <TeamName team={value} />
    ) : (
      nameGroup(value, group)
    );
  const formatCost = (cost: number): string =>
    (report.total.cost ?? 0) < 1000 ? formatMoney(cost, null) : formatNumber(cost);
  const hasOwners = group !== "user";
  const columns: (Column<Line> | false)[] = [
    { title: group.charAt(0).toUpperCase() + group.slice(1), cell: name },
    figure("Used", "used", false),
    figure("Borrowed", "borrowed", false),
    figure("Lost", "lost"),
    hasOwners && figure("Owned", "owned"),
    hasOwners && figure("Lent", "lent"),
    hasOwners && figure("Idle", "idle"),
    hasOwners && { title: "Of what was owned", wideOnly: true, cell: (row) => <Fate {...row} /> },
    report.currency !== null && {
      title: `Cost (${report.currency})`,
      numeric: true,
      cell: ({ cost }) => formatCost(cost ?? 0),
    },
  ];
  const rows = report.rows.filter((row) => hasOwners || row.used || row.cost).sort((a, b) => b.used - a.used);
  return (
    <LongTable<Line>
      label="Totals"
      columns={columns.filter((column) => column !== false)}
      rows={rows}
      total={report.total}
      rowKey={(row) => row[group] ?? ""}
    />
  );
}
