import type { JSX } from "preact";

import { formatGpuHours, formatMoney } from "../../ui/format";
import { Card } from "../../ui/layout";
import { colourAt, useTeamColours } from "../../ui/teams";
import { Chart } from "./chart";
import {
  type Figures,
  type Group,
  inGpus,
  namePeriod,
  type Palette,
  type Report,
  splitByGroup,
  sumByPeriod,
} from "./model";

/** For one team, what it owned takes the place of the cluster's capacity. */
export function Charts({
  report,
  group,
  isOneTeam,
}: {
  report: Report;
  group: Group;
  isOneTeam: boolean;
}): JSX.Element {
  const { periods, rows, currency } = report;
  const teamColours = useTeamColours();
  const palette: Palette = (name, rank) =>
    group === "team" || name === null ? teamColours(name) : colourAt(rank);
  const labels = periods.map(({ period }) => namePeriod(period ?? ""));
  const gpus = (figure: keyof Figures): number[] => inGpus(periods, sumByPeriod(periods, rows, figure));
  const owned = { label: "Owned", values: gpus("owned") };
  const capacity = {
    label: "Capacity",
    values: inGpus(
      periods,
      periods.map((period) => period.capacity),
    ),
  };
  const use = splitByGroup(report, group, "used", palette).map((series) => ({
    ...series,
    values: inGpus(periods, series.values),
  }));
  const tiers = [
    { label: "Guaranteed", colour: "var(--accent)", values: gpus("guaranteed") },
    { label: "Borrowed", colour: "var(--borrowed)", values: gpus("borrowed") },
  ];
  const costs = splitByGroup(report, group, "cost", palette);
  return (
    <>
      <Card
        title={`GPUs in use, by ${group}`}
        note="The mean number that jobs held. The gap up to the line went unused.">
        <Chart
          title="GPUs in use"
          labels={labels}
          bars={use}
          line={isOneTeam ? owned : capacity}
          format={formatGpuHours}
          height={280}
        />
      </Card>
      <div class="grid">
        <Card title="Owned against borrowed" note="Mean GPUs held. Borrowed ones can be taken back.">
          <Chart
            title="Owned against borrowed"
            labels={labels}
            bars={tiers}
            line={owned}
            format={formatGpuHours}
            height={200}
          />
        </Card>
        {costs.length > 0 && (
          <Card title={`Cost, by ${group}`} note={`In ${currency}, at the prices of the time.`}>
            <Chart title="Cost" labels={labels} bars={costs} format={(cost) => formatMoney(cost, null)} height={200} />
          </Card>
        )}
      </div>
    </>
  );
}
