import type { JSX } from "preact";

import { Badge } from "../../ui/badge";
import { formatNumber, shortModel } from "../../ui/format";
import { Icon } from "../../ui/icon";
import { claimantOf, type Gpu, type GpuNode, type Mark, marksOf, nameJob, teamsOf } from "./model";

export type Colours = (team: string | null) => string;

interface LookProps {
  gpu: Gpu;
  node: GpuNode;
  colours: Colours;
}

/** A slice for each job, striped if it borrows; a dashed edge for the team that it is kept for; and an icon. */
export function Chip({ gpu, node, colours }: LookProps): JSX.Element {
  const mark = marksOf(gpu, node)
    .filter(({ icon }) => icon)
    .at(-1);
  const claimant = claimantOf(gpu);
  const classes = ["gpu-chip", gpu.jobs && "is-held", claimant !== undefined && "is-claimed", mark && `has-icon is-${mark.key}`];
  return (
    <span
      class={classes.filter(Boolean).join(" ")}
      style={claimant === undefined ? undefined : { borderColor: colours(claimant) }}>
      {gpu.jobs?.map((job, i) => (
        <i
          key={i}
          class={job.borrowed && "is-borrowed"}
          style={{ width: `${100 * job.share}%`, backgroundColor: colours(job.team) }}
        />
      ))}
      {mark?.icon && <Icon name={mark.icon} />}
    </span>
  );
}

export function MarkBadges({ marks }: { marks: Mark[] }): JSX.Element {
  return (
    <span class="gpu-marks">
      {marks.map((mark) => (
        <Badge key={mark.key} tone={mark.tone} icon={mark.icon}>
          {mark.label}
        </Badge>
      ))}
    </span>
  );
}

/** For a cluster so small that each GPU has room for words. */
export function Tile({ index, label, ...look }: LookProps & { index: number; label: string }): JSX.Element {
  const { gpu, node } = look;
  const marks = marksOf(gpu, node);
  const teams = teamsOf(gpu).join(", ");
  const weightiest = marks.at(-1);
  return (
    <>
      <span class="visually-hidden">{label}</span>
      <div class="gpu-tile" aria-hidden="true">
        <Chip {...look} />
        <span class="gpu-tile-head">
          <span>GPU {index}</span>
          {gpu.utilisation !== undefined && (
            <span>
              {formatNumber(gpu.utilisation)}%<span> busy</span>
            </span>
          )}
        </span>
        <strong>{teams || weightiest?.label}</strong>
        <span class="muted small">{gpu.jobs?.map(nameJob).filter(Boolean).join(", ") ?? gpu.fault ?? gpu.taken ?? shortModel(gpu.model ?? "")}</span>
        {teams && weightiest && <MarkBadges marks={[weightiest]} />}
      </div>
    </>
  );
}
