import "./gpus.css";

import type { JSX } from "preact";
import { useMemo } from "preact/hooks";

import { useLive } from "../../api/live";
import { useStatus } from "../../api/status";
import { href, setQuery } from "../../router";
import { Badge } from "../../ui/badge";
import { Search, Segments } from "../../ui/controls";
import { formatNumber, plural } from "../../ui/format";
import { Card, Page } from "../../ui/layout";
import { Empty, Loaded } from "../../ui/states";
import type { ViewProps } from "../../views";
import { chooseScale } from "./geometry";
import { Legend } from "./legend";
import { GpuList } from "./list";
import { GpuGrid } from "./map";
import { countGpus, type Filter, type GpuNode, isFound, matches, type Tally, tally } from "./model";

const BY_NAME = new Intl.Collator("en", { numeric: true });

function Cluster(props: { nodes: GpuNode[]; counts: Tally; filter: Filter; asTable: boolean }): JSX.Element {
  const { nodes, counts, filter, asTable } = props;
  const [shown, scale] = useMemo(() => {
    const found = nodes.filter((node) => node.runs.some(({ each }) => isFound(each, node, filter.search)));
    const matching = found.filter((node) => node.runs.some(({ each }) => matches(each, node, filter)));
    // A search zooms in. The legend doesn't, so that the picture stays the same under it.
    const gpus = found.reduce((sum, node) => sum + Math.max(countGpus(node), 8), 0);
    return [matching.sort((a, b) => BY_NAME.compare(a.name, b.name)), chooseScale(gpus)];
  }, [nodes, filter]);
  if (!nodes.length) {
    return (
      <Card>
        <Empty icon="gpus" title="There are no GPUs">
          A node appears here once the service has found GPUs on it.
        </Empty>
      </Card>
    );
  }
  return (
    <>
      <Legend counts={counts} filter={filter} />
      <Card flush={asTable}>
        {!shown.length ? (
          <Empty icon="search" title="No GPU matches">
            <a href={href("/gpus")}>Show all GPUs</a>
          </Empty>
        ) : asTable ? (
          <GpuList nodes={shown} filter={filter} />
        ) : (
          <GpuGrid nodes={shown} scale={scale} filter={filter} />
        )}
      </Card>
    </>
  );
}

export function GpuMap({ query }: ViewProps): JSX.Element {
  const live = useLive<{ nodes: GpuNode[] }>("map", { every: 3 });
  const [team, mark, search] = [query.get("team") ?? "", query.get("mark") ?? "", query.get("q") ?? ""];
  const filter = useMemo(() => ({ team, mark, search }), [team, mark, search]);
  const nodes = live.data?.nodes;
  const counts = useMemo(() => tally(nodes ?? []), [nodes]);
  const asTable = query.get("as") === "table";
  const areFake = useStatus().data?.fake_gpus;
  const summary = nodes && (
    <>
      {formatNumber(counts.marks.get("free") ?? 0)} of {plural(counts.gpus, "GPU")} free, on{" "}
      {plural(nodes.length, "node")} {areFake && <Badge>Fake GPUs</Badge>}
    </>
  );
  const actions = (
    <>
      <Search label="Node, model or job" value={search} onChange={(q) => setQuery({ q })} />
      <Segments
        label="Show as"
        value={asTable ? "table" : ""}
        options={[
          ["", "Map"],
          ["table", "Table"],
        ]}
        onChange={(as) => setQuery({ as })}
      />
    </>
  );
  return (
    <Page title="GPU map" summary={summary} actions={actions}>
      <Loaded live={live}>
        {(map) => <Cluster nodes={map.nodes} counts={counts} filter={filter} asTable={asTable} />}
      </Loaded>
    </Page>
  );
}
