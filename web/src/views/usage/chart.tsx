import "uplot/dist/uPlot.min.css";

import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import uPlot from "uplot";

import { formatNumber } from "../../ui/format";
import { LongTable } from "../../ui/long_table";
import { Swatch } from "../../ui/teams";
import { resolveTokens, useTheme } from "../../ui/theme";
import { useWidth } from "../../ui/width";

export interface Series {
  label: string;
  colour: string;
  values: number[];
}

interface ChartProps {
  title: string;
  /** One for each bar. */
  labels: string[];
  bars: Series[];
  /** What the bars are measured against. */
  line?: Omit<Series, "colour">;
  format: (value: number) => string;
  height: number;
}

/** uPlot doesn't stack, so the sums are drawn from the tallest down, each over the one before. */
function stack(bars: Series[]): Series[] {
  let sums: number[] = [];
  return bars
    .map((bar) => ({ ...bar, values: (sums = bar.values.map((value, i) => value + (sums[i] ?? 0))) }))
    .reverse();
}

/** Dashed, and level across each bar. */
function drawLine(plot: uPlot, values: number[]): void {
  const { ctx } = plot;
  ctx.save();
  Object.assign(ctx, { strokeStyle: resolveTokens("var(--text)"), lineWidth: 1.5 * uPlot.pxRatio });
  ctx.setLineDash([5 * uPlot.pxRatio, 4 * uPlot.pxRatio]);
  ctx.beginPath();
  values.forEach((value, i) => {
    for (const x of [i - 0.5, i + 0.5]) ctx.lineTo(plot.valToPos(x, "x", true), plot.valToPos(value, "y", true));
  });
  ctx.stroke();
  ctx.restore();
}

function createPlot(target: HTMLElement, width: number, { labels, bars, line, height }: ChartProps): uPlot {
  const stacked = stack(bars);
  const highest = Math.max(...(stacked[0]?.values ?? []), ...(line?.values ?? []), 0) || 1;
  const axis = { stroke: resolveTokens("var(--muted)"), font: `12px ${resolveTokens("var(--font)")}`, ticks: { show: false } };
  const every = Math.ceil((labels.length * ((labels[0]?.length ?? 0) * 7 + 28)) / width);
  const options: uPlot.Options = {
    width,
    height,
    padding: [8, 20, 0, 0],
    legend: { show: false },
    cursor: { show: false },
    scales: { x: { time: false, range: [-0.5, labels.length - 0.5] }, y: { range: [0, highest * 1.06] } },
    axes: [
      {
        ...axis,
        size: 26,
        grid: { show: false },
        values: (_, splits) => splits.map((i) => labels[i] ?? ""),
        splits: () => labels.map((_, i) => i).filter((i) => i % every === 0),
      },
      {
        ...axis,
        size: 16 + 7 * formatNumber(highest, highest < 10 ? 3 : 0).padEnd(3).length,
        space: 44,
        grid: { stroke: resolveTokens("var(--line)"), width: 1 },
        values: (_, splits) => splits.map((value) => formatNumber(value, 3)),
      },
    ],
    series: [
      {},
      ...stacked.map(({ colour }) => ({
        fill: resolveTokens(colour),
        width: 0,
        points: { show: false },
        paths: uPlot.paths.bars?.({ size: [0.78, 96] }),
      })),
    ],
    hooks: { draw: line ? [(plot) => drawLine(plot, line.values)] : [] },
  };
  return new uPlot(options, [labels.map((_, i) => i), ...stacked.map(({ values }) => values)], target);
}

function LineSwatch(): JSX.Element {
  return <span class="chart-line" />;
}

function Figures({ title, labels, bars, line, format }: ChartProps): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  const columns = [...bars, ...(line ? [line] : [])].map(({ label, values }) => ({
    title: label,
    numeric: true,
    cell: (i: number) => format(values[i] ?? 0),
  }));
  return (
    <details class="chart-figures" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary class="muted small">
        Show the figures<span class="visually-hidden"> of {title}</span>
      </summary>
      {isOpen && (
        <LongTable
          label={title}
          rows={labels.map((_, i) => i)}
          rowKey={(i) => i}
          columns={[{ title: "Period", cell: (i) => <span class="nowrap">{labels[i]}</span> }, ...columns]}
        />
      )}
    </details>
  );
}

/** Stacked bars. Pointing, touching and the arrow keys read one out. */
export function Chart(props: ChartProps): JSX.Element {
  const { title, labels, bars, line, format, height } = props;
  const frame = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot>();
  const width = useWidth(frame);
  const theme = useTheme();
  const [at, setAt] = useState<number>();

  const drawing = JSON.stringify({ labels, bars, line, height });
  useLayoutEffect(() => {
    if (!frame.current || !width) return undefined;
    plot.current = createPlot(frame.current, width, JSON.parse(drawing) as ChartProps);
    return () => plot.current?.destroy();
  }, [drawing, width, theme]);

  const choose = (bar: number): void => setAt(Math.max(0, Math.min(labels.length - 1, Math.round(bar))));
  const onPointer = ({ clientX }: PointerEvent): void =>
    plot.current && choose(plot.current.posToVal(clientX - plot.current.over.getBoundingClientRect().left, "x"));
  const onKeyDown = (event: KeyboardEvent): void => {
    const move = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity }[event.key];
    if (event.key === "Escape") setAt(undefined);
    if (!move || event.altKey) return;
    event.preventDefault();
    choose((at ?? labels.length) + move);
  };
  const x =
    (plot.current?.over.offsetLeft ?? 0) + (((at ?? 0) + 0.5) * (plot.current?.over.offsetWidth ?? 0)) / labels.length;
  return (
    <figure class="chart">
      <ul class="chart-legend small">
        {bars.map(({ label, colour }) => (
          <li key={label}>
            <Swatch colour={colour} />
            {label}
          </li>
        ))}
        {line && (
          <li>
            <LineSwatch />
            {line.label}
          </li>
        )}
      </ul>
      <div class="chart-frame">
        <div
          ref={frame}
          style={{ height }}
          role="img"
          tabIndex={0}
          aria-label={`${title}, as a chart. Arrow keys read it out.`}
          onPointerMove={onPointer}
          onPointerDown={onPointer}
          onKeyDown={onKeyDown}
          onBlur={() => setAt(undefined)}
          onPointerLeave={({ pointerType }) => pointerType === "mouse" && setAt(undefined)}
        />
        <div role="status">
          {at !== undefined && at < labels.length && (
            <div class={`chart-readout ${x > width / 2 ? "is-left" : ""}`} style={{ left: x }}>
              <div class="small">
                <strong>{labels[at]}</strong>
                {line && (
                  <p>
                    <LineSwatch />
                    <span>{line.label}</span> {format(line.values[at] ?? 0)}
                  </p>
                )}
                {[...bars].reverse().map(({ label, colour, values }) => (
                  <p key={label}>
                    <Swatch colour={colour} />
                    <span>{label}</span> {format(values[at] ?? 0)}
                  </p>
                ))}
              </div>
            </div>
          )}
        </div>
      </div>
      <Figures {...props} />
    </figure>
  );
}
