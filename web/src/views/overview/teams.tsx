import type { JSX } from "preact";

import { useSession } from "../../api/session";
import type { Budget, Status, Team, TeamPool } from "../../api/types";
import { Badge } from "../../ui/badge";
import { formatGpuHours, formatNumber, formatPercent, plural, shortModel } from "../../ui/format";
import { Card } from "../../ui/layout";
import { Empty } from "../../ui/states";
import { type Column, Table } from "../../ui/table";
import { TeamName, useTeamColours } from "../../ui/teams";
import { Bar, Key, type Part } from "./bar";
import { sum, UNUSED } from "./now";

/** A team's totals, or one model's part of them. */
interface Row extends TeamPool {
  team: Team;
  isPart: boolean;
}

function rowsOf(team: Team, hasSeveralModels: boolean): Row[] {
  const total = { ...team, team, model: "", isPart: false };
  if (!hasSeveralModels) return [total];
  const undecided = team.waiting_gpus - sum(team.pools, "waiting_gpus");
  const anyModel = { model: "Any model", owned: 0, in_use: 0, borrowed: 0, lent: 0, waiting_gpus: undecided };
  const parts = [...team.pools, anyModel].filter((pool) => pool.owned || pool.in_use || pool.waiting_gpus >= 0.001);
  if (parts.length < 2) return [{ ...total, model: parts[0]?.model ?? "" }];
  return [total, ...parts.map((pool) => ({ ...pool, team, isPart: true }))];
}

function partsOf(row: Omit<TeamPool, "model">, colour: string): Part[] {
  const own = row.in_use - row.borrowed;
  return [
    { label: "Own, in use", amount: own, colour },
    { label: "Lent", amount: row.lent, colour, look: "hollow" },
    { label: "Unused", amount: Math.max(0, row.owned - own - row.lent), colour: UNUSED },
    { label: "Borrowed", amount: row.borrowed, colour, look: "striped" },
  ];
}

function amount(gpus: number, decimals = 3): JSX.Element | string {
  return gpus ? formatNumber(gpus, decimals) : <span class="muted">0</span>;
}

function Name({ row }: { row: Row }): JSX.Element {
  if (row.isPart) return <span class="team-part"><span class="visually-hidden">{row.team.name} </span>{shortModel(row.model)}</span>;
  return <><strong><TeamName team={row.team.name} /></strong> <span class="team-model muted small">{shortModel(row.model)}</span></>;
}

function BudgetUse({ budget }: { budget: Budget }): JSX.Element {
  const title = `${formatGpuHours(budget.used_gpu_hours)} of ${formatGpuHours(budget.gpu_hours)} GPU-hours`;
  return (
    <span title={title}>
      {budget.spent ? <Badge tone="bad">Spent</Badge> : `${formatPercent(budget.used_gpu_hours / budget.gpu_hours)} this ${budget.per}`}
    </span>
  );
}

export function Teams({ status }: { status: Status }): JSX.Element {
  const colourOf = useTeamColours();
  const own = new Set(useSession().teams);
  const teams = [...status.teams].sort((a, b) => Number(own.has(b.name)) - Number(own.has(a.name)));
  if (!teams.length) {
    return <Card title="Teams"><Empty title="No teams yet">A team appears here with its first job.</Empty></Card>;
  }
  const widest = Math.max(...teams.map((team) => sum(partsOf(team, ""), "amount")));
  const columns: Column<Row>[] = [
    { title: "Team", cell: (row) => <Name row={row} /> },
    { title: "Use", wideOnly: true, cell: (row) => <Bar parts={partsOf(row, colourOf(row.team.name))} whole={widest} /> },
    { title: "Owned", numeric: true, hint: "Its guarantee and its bookings", cell: (row) => amount(row.owned) },
    { title: "In use", numeric: true, hint: "Held by its jobs", cell: (row) => amount(row.in_use) },
    { title: "Borrowed", numeric: true, hint: "Of those in use", cell: (row) => amount(row.borrowed) },
    {
      title: "Lent",
      numeric: true,
      hint: "Its part of what other teams borrow",
      cell: (row) => amount(row.lent, row.lent < 1 ? 2 : 1),
    },
    {
      title: "Waiting",
      numeric: true,
      hint: "What its waiting jobs ask for",
      cell: (row) => <span title={row.isPart ? undefined : plural(row.team.waiting_jobs, "job")}>{amount(row.waiting_gpus)}</span>,
    },
  ];
  if (teams.some((team) => team.budget)) {
    columns.push({
      title: "Budget",
      numeric: true,
      wideOnly: true,
      cell: ({ team, isPart }) => !isPart && team.budget && <BudgetUse budget={team.budget} />,
    });
  }
  const key = partsOf({ owned: 0, in_use: 0, borrowed: 0, lent: 0, waiting_gpus: 0 }, "var(--muted)");
  return (
    <Card title="Teams" note="In GPUs" flush actions={<div class="wide-only"><Key parts={key} /></div>}>
      <div class="teams">
        <Table label="Teams" columns={columns} rows={teams.flatMap((team) => rowsOf(team, status.pools.length > 1))}
          rowKey={(row) => JSON.stringify([row.team.name, row.isPart && row.model])}
          rowClass={(row) => (row.isPart ? "part" : undefined)} />
      </div>
    </Card>
  );
}
