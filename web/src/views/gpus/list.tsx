import type { JSX } from "preact";

import { LongTable } from "../../ui/long_table";
import type { Column } from "../../ui/table";
import { MarkBadges } from "./cell";
import { HolderLine, Remarks } from "./details";
import { type Filter, type GpuNode, marksOf, matches, type Run } from "./model";

type Line = Run & { node: GpuNode };

const COLUMNS: Column<Line>[] = [
  { title: "Node", cell: ({ node }) => node.name },
  {
    title: "GPUs",
    cell: ({ first, count }) => (
      <span class="nowrap">
        {first}
        {count > 1 && `–${first + count - 1}`}
      </span>
    ),
  },
  { title: "Model", wideOnly: true, cell: ({ each }) => each.model },
  { title: "Held by", cell: ({ each }) => each.jobs?.map((job, i) => <HolderLine key={i} job={job} />) },
  {
    title: "State",
    cell: ({ each, node }) => (
      <>
        <MarkBadges marks={marksOf(each, node)} />
        <Remarks gpu={each} node={node} />
      </>
    ),
  },
];

/** The map as text. */
export function GpuList({ nodes, filter }: { nodes: GpuNode[]; filter: Filter }): JSX.Element {
  const lines = nodes.flatMap((node) =>
    node.runs.filter(({ each }) => matches(each, node, filter)).map((run) => ({ ...run, node })),
  );
  return (
    <LongTable label="GPUs" columns={COLUMNS} rows={lines} rowKey={({ node, first }) => `${node.name}/${first}`} />
  );
}
