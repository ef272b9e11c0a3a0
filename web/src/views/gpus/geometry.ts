// Where each node lies. Rows have known heights, so that only those in sight need to be in the page.

import { countGpus, type GpuNode } from "./model";

const NODE_GAP = 16;

export interface Scale {
  name: "large" | "medium" | "small";
  /** It is for clusters of up to this many GPUs. */
  most: number;
  /** A cell's least width. */
  width: number;
  height: number;
  gap: number;
  /** The height of a node's name, and of the space below its cells. */
  label: number;
  below: number;
}

const SMALL: Scale = { name: "small", most: Infinity, width: 14, height: 14, gap: 2, label: 16, below: 4 };
const SCALES: Scale[] = [
  { name: "large", most: 8, width: 150, height: 136, gap: 12, label: 32, below: 4 },
  { name: "large", most: 48, width: 110, height: 124, gap: 8, label: 28, below: 12 },
  { name: "medium", most: 1024, width: 27, height: 28, gap: 3, label: 22, below: 12 },
];

export interface Row {
  top: number;
  height: number;
  /** The place of its first node among all. */
  first: number;
  nodes: GpuNode[];
}

export interface Geometry {
  scale: Scale;
  /** Nodes in a row, and cells in a line of a node. */
  columns: number;
  perLine: number;
  rows: Row[];
  height: number;
}

export function chooseScale(gpus: number): Scale {
  return SCALES.find((scale) => gpus <= scale.most) ?? SMALL;
}

export function arrange(nodes: GpuNode[], scale: Scale, width: number): Geometry {
  const span = (cells: number): number => cells * (scale.width + scale.gap) - scale.gap;
  const perLine = [8, 4, 2].find((cells) => cells <= Math.max(4, scale.most / 2) && span(cells) <= width) ?? 1;
  const columns = scale.name === "large" ? 1 : Math.max(1, Math.floor((width + NODE_GAP) / (span(perLine) + NODE_GAP)));
  const rows: Row[] = [];
  let top = 0;
  for (let first = 0; first < nodes.length; first += columns) {
    const some = nodes.slice(first, first + columns);
    const lines = Math.ceil(Math.max(...some.map(countGpus)) / perLine);
    const height = scale.label + lines * (scale.height + scale.gap) + scale.below;
    rows.push({ top, height, first, nodes: some });
    top += height;
  }
  return { scale, columns, perLine, rows, height: top };
}

/** A GPU, by its node's place among those shown and its own place in that node. */
export type Spot = [node: number, gpu: number];

/** Where a key leads, or undefined if it is not one that moves. */
export function step(
  key: string,
  [node, gpu]: Spot,
  nodes: GpuNode[],
  { columns, perLine }: Geometry,
): Spot | undefined {
  const size = (place: number): number => {
    const found = nodes[place];
    return found ? countGpus(found) : 0;
  };
  const lastLine = (place: number): number => Math.floor((size(place) - 1) / perLine) * perLine;
  const within = (place: number, wanted: number): Spot =>
    size(place) ? [place, Math.min(wanted, size(place) - 1)] : [node, gpu];
  const last = nodes.length - 1;
  switch (key) {
    case "ArrowRight":
      return gpu + 1 < size(node) ? [node, gpu + 1] : within(node + 1, 0);
    case "ArrowLeft":
      return gpu > 0 ? [node, gpu - 1] : within(node - 1, Infinity);
    case "ArrowDown":
      return gpu < lastLine(node) ? within(node, gpu + perLine) : within(node + columns, gpu % perLine);
    case "ArrowUp":
      return gpu >= perLine ? [node, gpu - perLine] : within(node - columns, lastLine(node - columns) + gpu);
    case "PageDown":
      return within(Math.min(node + 10 * columns, last), gpu);
    case "PageUp":
      return within(Math.max(node - 10 * columns, 0), gpu);
    case "Home":
      return [0, 0];
    case "End":
      return within(last, Infinity);
    default:
      return undefined;
  }
}
