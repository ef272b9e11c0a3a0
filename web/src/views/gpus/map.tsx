import type { JSX, RefObject } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";

import { href } from "../../router";
import { Icon } from "../../ui/icon";
import { useTeamColours } from "../../ui/teams";
import { useWidth } from "../../ui/width";
import { Chip, type Colours, Tile } from "./cell";
import { Details } from "./details";
import { arrange, type Scale, type Spot, step } from "./geometry";
import { describe, type Filter, type GpuNode, listGpus, matches } from "./model";

/** How far beyond the window rows are kept, and in what steps that follows the scrolling. */
const MARGIN = 160;
const STRIDE = 40;

/** A GPU by its node's name, which outlasts an update. */
interface Choice {
  node: string;
  gpu: number;
}

function cellId([node, gpu]: Spot): string {
  return `gpu-${node}-${gpu}`;
}

function choiceAt(event: Event): Choice | undefined {
  const cell = (event.target as Element).closest<HTMLElement>("[role=option]");
  const node = cell?.closest<HTMLElement>("[role=group]")?.dataset.node;
  return cell && node !== undefined ? { node, gpu: Number(cell.id.split("-")[2]) } : undefined;
}

/** The stretch of the element, from its top, that is in or near the window. */
function useSight(element: RefObject<HTMLElement>): [number, number] {
  const [top, setTop] = useState(0);
  const [height, setHeight] = useState(innerHeight);
  useLayoutEffect(() => {
    const measure = (): void => {
      setTop(Math.floor(-(element.current?.getBoundingClientRect().top ?? 0) / STRIDE) * STRIDE);
      setHeight(innerHeight);
    };
    measure();
    addEventListener("scroll", measure, { passive: true });
    addEventListener("resize", measure);
    return () => {
      removeEventListener("scroll", measure);
      removeEventListener("resize", measure);
    };
  }, [element]);
  return [top - MARGIN, top + height + MARGIN];
}

interface NodeProps {
  /** As JSON, so that a node that an update leaves as it was is not drawn again. */
  text: string;
  place: number;
  scale: Scale;
  filter: Filter;
  colours: Colours;
  chosen: number | undefined;
}

function NodeBox({ text, place, scale, filter, colours, chosen }: NodeProps): JSX.Element {
  return useMemo(() => {
    const node = JSON.parse(text) as GpuNode;
    const models = [...new Set(node.runs.map((run) => run.each.model).filter(Boolean))].join(", ");
    return (
      <div class="gpu-node" role="group" aria-label={node.name} data-node={node.name}>
        <div class="gpu-node-name" aria-hidden="true">
          {node.name}
          {scale.name !== "small" && <span class="muted"> {models}</span>}
        </div>
        {listGpus(node).map(({ index, gpu }, i) => {
          const look = { gpu, node, colours };
          const label = `GPU ${index}: ${describe(gpu, node)}`;
          const isTile = scale.name === "large";
          return (
            <div
              key={i}
              id={cellId([place, i])}
              role="option"
              aria-selected={i === chosen}
              aria-disabled={!matches(gpu, node, filter) || undefined}
              aria-label={isTile ? undefined : label}>
              {isTile ? <Tile index={index} label={label} {...look} /> : <Chip {...look} />}
            </div>
          );
        })}
      </div>
    );
  }, [text, place, scale, filter, colours, chosen]);
}

/** Below the cell, or above it near the window's bottom. At a phone's width the style sheet puts it elsewhere. */
function Popover(props: { spot: Spot; node: GpuNode; onClose?: () => void }): JSX.Element | null {
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const cell = document.getElementById(cellId(props.spot))?.getBoundingClientRect();
    const frame = box.current?.parentElement?.getBoundingClientRect();
    if (!box.current || !cell || !frame) return;
    const { offsetWidth, offsetHeight, style } = box.current;
    const top = cell.bottom + offsetHeight + 8 > innerHeight ? cell.top - offsetHeight - 8 : cell.bottom + 8;
    style.setProperty("--left", `${Math.max(0, Math.min(cell.left - frame.left, frame.width - offsetWidth))}px`);
    style.setProperty("--top", `${top - frame.top}px`);
  });
  const found = listGpus(props.node)[props.spot[1]];
  if (!found) return null;
  return (
    <div
      ref={box}
      class={`gpu-details ${props.onClose ? "" : "is-passing"}`}
      role="group"
      aria-label="Details of the GPU">
      <Details node={props.node} {...found} />
      {props.onClose && (
        <button type="button" class="button quiet" aria-label="Close" onClick={props.onClose}>
          <Icon name="cross" />
        </button>
      )}
    </div>
  );
}

export function GpuGrid({ nodes, scale, filter }: { nodes: GpuNode[]; scale: Scale; filter: Filter }): JSX.Element {
  const list = useRef<HTMLDivElement>(null);
  const width = useWidth(list);
  const geometry = useMemo(() => arrange(nodes, scale, width), [nodes, scale, width]);
  const [from, until] = useSight(list);
  const colours = useTeamColours();
  const [chosen, setChosen] = useState<Choice>();
  const [hovered, setHovered] = useState<Choice>();
  const isByKey = useRef(false);

  const find = (choice?: Choice): Spot | undefined => {
    const place = choice ? nodes.findIndex(({ name }) => name === choice.node) : -1;
    return choice && place >= 0 ? [place, choice.gpu] : undefined;
  };
  const spot = find(chosen);
  const shown = spot ?? find(hovered);
  const shownNode = shown && nodes[shown[0]];

  const moveTo = ([place, gpu]: Spot): void => {
    isByKey.current = true;
    setChosen({ node: nodes[place]?.name ?? "", gpu });
  };
  useLayoutEffect(() => {
    if (isByKey.current && spot) document.getElementById(cellId(spot))?.scrollIntoView({ block: "nearest" });
    isByKey.current = false;
  });
  const firstInSight = (): Spot => [geometry.rows.find(({ top }) => top >= from + MARGIN)?.first ?? 0, 0];
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const next = step(event.key, spot ?? firstInSight(), nodes, geometry);
    const job = spot && shownNode && listGpus(shownNode)[spot[1]]?.gpu.jobs?.find(({ id }) => id !== undefined);
    if (event.key === "Enter" && job) location.hash = href(`/jobs/${job.id}`);
    if (!next) return;
    event.preventDefault();
    moveTo(next);
  };
  const close = (): void => {
    list.current?.focus({ preventScroll: true });
    setChosen(undefined);
    setHovered(undefined);
  };
  const onFocusOut = ({ currentTarget, relatedTarget }: JSX.TargetedFocusEvent<HTMLElement>): void => {
    if (relatedTarget instanceof Node && !currentTarget.contains(relatedTarget)) setChosen(undefined);
  };

  const { columns, perLine } = geometry;
  const rows = geometry.rows.filter(
    ({ top, height, first }) =>
      (top + height > from && top < until) || (spot && spot[0] >= first && spot[0] < first + columns),
  );
  const measures = {
    height: geometry.height,
    "--columns": String(columns),
    "--per-line": String(perLine),
    "--cell": `${scale.height}px`,
    "--gap": `${scale.gap}px`,
    "--label": `${scale.label - scale.gap}px`,
  };
  return (
    <div class="gpu-map" onKeyDown={(event) => event.key === "Escape" && close()} onFocusOut={onFocusOut}>
      <div
        ref={list}
        class={`gpu-grid is-${scale.name}`}
        style={measures}
        role="listbox"
        tabIndex={0}
        aria-label="GPUs by node. Arrow keys move, and Enter opens the job."
        aria-activedescendant={spot && cellId(spot)}
        onKeyDown={onKeyDown}
        onClick={(event) => setChosen(choiceAt(event))}
        onFocus={(event) => !spot && event.currentTarget.matches(":focus-visible") && moveTo(firstInSight())}
        onPointerOver={(event) => event.pointerType === "mouse" && setHovered(choiceAt(event))}
        onPointerLeave={() => setHovered(undefined)}>
        {rows.map((row) => (
          <div key={row.first} class="gpu-row" style={{ top: row.top, height: row.height }}>
            {row.nodes.map((node, i) => (
              <NodeBox
                key={node.name}
                text={JSON.stringify(node)}
                place={row.first + i}
                scale={scale}
                filter={filter}
                colours={colours}
                chosen={spot?.[0] === row.first + i ? spot[1] : undefined}
              />
            ))}
          </div>
        ))}
      </div>
      {shown && shownNode && <Popover spot={shown} node={shownNode} onClose={spot && close} />}
    </div>
  );
}
