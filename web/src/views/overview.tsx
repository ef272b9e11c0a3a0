import type { JSX } from "preact";

import { useStatus } from "../api/status";
import type { Team } from "../api/types";
import { formatGpus } from "../ui/format";
import { Card, Page } from "../ui/layout";
import { Loaded } from "../ui/states";
import { type Column, Table } from "../ui/table";
import { TeamName } from "../ui/teams";

const COLUMNS: Column<Team>[] = [
  { title: "Team", cell: (team) => <TeamName team={team.name} /> },
  { title: "Owned", numeric: true, cell: (team) => formatGpus(team.owned) },
  { title: "In use", numeric: true, cell: (team) => formatGpus(team.in_use) },
  { title: "Borrowed", numeric: true, cell: (team) => formatGpus(team.borrowed) },
  { title: "Waiting", numeric: true, cell: (team) => formatGpus(team.waiting_gpus) },
];

export function Overview(): JSX.Element {
  return (
    <Page title="Overview">
      <Loaded live={useStatus()}>
        {(status) => (
          <Card title="Teams" flush>
            <Table label="Teams" columns={COLUMNS} rows={status.teams} rowKey={(team) => team.name} />
          </Card>
        )}
      </Loaded>
    </Page>
  );
}
