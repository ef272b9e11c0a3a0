import "./usage.css";

import type { JSX } from "preact";
import { useState } from "preact/hooks";

import { asApiError, download } from "../../api/client";
import { useLive } from "../../api/live";
import { useStatus } from "../../api/status";
import { type Query, setQuery, withQuery } from "../../router";
import { Segments, Select } from "../../ui/controls";
import { formatTime, sentence } from "../../ui/format";
import { Icon } from "../../ui/icon";
import { Card, Page } from "../../ui/layout";
import { Empty, Loaded, Notice } from "../../ui/states";
import type { ViewProps } from "../../views";
import { Charts } from "./charts";
import { chooseUnit, type Group, type Report } from "./model";
import { Headline, Totals } from "./totals";

const PERIODS: [string, string][] = [
  ["24h", "Last 24 hours"],
  ["7d", "Last 7 days"],
  ["", "Last 30 days"],
  ["month", "This month"],
  ["last-month", "Last month"],
  ["365d", "Last 365 days"],
  ["all", "All time"],
];
const UNITS: [string, string][] = [
  ["", "Automatic bars"],
  ["hour", "By hour"],
  ["day", "By day"],
  ["week", "By week"],
  ["month", "By month"],
];
const GROUPS: [Group, string][] = [
  ["team", "Teams"],
  ["model", "Models"],
  ["user", "Users"],
];
/** A report is work for the service, and one event changes little of it. */
const CALMLY = { every: 10, onEvents: false };

/** The address takes a span such as 7d, or any period that the API does. */
function askPeriod(period: string): Query {
  return /^\d+[hd]$/.test(period) ? { from: `-${period}` } : { period };
}

function Export({ question, onFailure }: { question: Query; onFailure: (message?: string) => void }): JSX.Element {
  const fetchAs = (format: string): void => {
    onFailure(undefined);
    download(withQuery("usage", { ...question, format }), `gpuaas-usage.${format}`).catch((error: unknown) =>
      onFailure(asApiError(error).message),
    );
  };
  return (
    <div class="row" role="group" aria-label="Export">
      {["csv", "xlsx", "json"].map((format) => (
        <button key={format} type="button" class="button" onClick={() => fetchAs(format)}>
          <Icon name="download" />
          {format.toUpperCase()}
        </button>
      ))}
    </div>
  );
}

export function Usage({ query }: ViewProps): JSX.Element {
  const [period, unit, team] = [query.get("period") ?? "", query.get("unit") ?? "", query.get("team") ?? ""];
  const group = GROUPS.find(([name]) => name === query.get("by"))?.[0] ?? "team";
  const teams = (useStatus().data?.teams ?? []).map(({ name }): [string, string] => [name, name]);
  const [failure, setFailure] = useState<string>();

  const scope = { ...askPeriod(period || "30d"), team };
  const totals = useLive<Report>(withQuery("usage", { ...scope, by: group }), CALMLY);
  const question = totals.data && { ...scope, by: `${unit || chooseUnit(totals.data)},${group}` };
  const series = useLive<Report>(question ? withQuery("usage", question) : null, CALMLY);

  const [whole] = totals.data?.periods ?? [];
  const summary =
    whole &&
    `${formatTime(whole.from)} to ${formatTime(whole.until)}. Bars follow the clocks of ${totals.data?.timezone}.`;
  return (
    <Page
      title="Usage"
      summary={summary ?? "GPU-hours and their cost"}
      actions={question && <Export question={question} onFailure={setFailure} />}>
      {failure && (
        <Notice tone="bad">
          <strong>The export failed.</strong> {sentence(failure)}
        </Notice>
      )}
      <div class="row">
        <Select label="Period" value={period} options={PERIODS} onChange={(value) => setQuery({ period: value })} />
        <Select label="Bars" value={unit} options={UNITS} onChange={(value) => setQuery({ unit: value })} />
        <Select
          label="Team"
          value={team}
          options={[["", "All teams"], ...teams]}
          onChange={(value) => setQuery({ team: value })}
        />
        <Segments
          label="Group by"
          value={group}
          options={GROUPS}
          onChange={(by) => setQuery({ by: by === "team" ? null : by })}
        />
      </div>
      <Loaded live={totals}>
        {(report) =>
          !report.rows.length ? (
            <Card>
              <Empty icon="usage" title="No usage in this period">
                Nothing was owned or used{team && ` by ${team}`}.
              </Empty>
            </Card>
          ) : (
            <>
              {report.unpriced_models.length > 0 && (
                <Notice tone="warn">
                  Some use of {report.unpriced_models.join(", ")} had no price at the time, and costs nothing here.
                </Notice>
              )}
              <Headline report={report} isOneTeam={team !== ""} />
              <Loaded live={series}>
                {(overTime) => <Charts report={overTime} group={group} isOneTeam={team !== ""} />}
              </Loaded>
              <Card
                title={`Totals by ${group}`}
                note="In GPU-hours. A job counts while it holds its GPUs, busy or not."
                flush>
                <Totals report={report} group={group} />
              </Card>
            </>
          )
        }
      </Loaded>
    </Page>
  );
}
