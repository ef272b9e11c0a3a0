import type { JSX } from "preact";

import { href } from "../../router";
import { formatMebibytes, formatNumber, formatPercent, sentence } from "../../ui/format";
import { TeamName } from "../../ui/teams";
import { MarkBadges } from "./cell";
import { claimantOf, type Gpu, type GpuNode, type Holder, marksOf, nameJob, type Stranger } from "./model";

export function HolderLine({ job }: { job: Holder }): JSX.Element {
  return (
    <p class="gpu-holder">
      <TeamName team={job.team} />
      {job.id !== undefined && (
        <>
          {" "}
          · <a href={href(`/jobs/${job.id}`)}>{nameJob(job)}</a>
        </>
      )}
      {job.user && <span class="muted"> · {job.user}</span>}
      {job.share < 1 && <span class="muted"> · {formatPercent(job.share)}</span>}
    </p>
  );
}

function describeStranger({ name, pid, user, memory_mib }: Stranger): string {
  const who = pid === null ? "A process" : `Process ${pid}${name ? ` (${name})` : ""}${user ? ` of ${user}` : ""}`;
  return `${who} holds ${memory_mib === null ? "an unknown amount" : formatMebibytes(memory_mib)} of its memory`;
}

/** Why it isn't simply free or in use. */
export function Remarks({ gpu, node }: { gpu: Gpu; node: GpuNode }): JSX.Element {
  const claimant = claimantOf(gpu);
  const remarks = [
    gpu.fault,
    gpu.taken,
    ...(gpu.strangers ?? []).map(describeStranger),
    claimant !== undefined && `${gpu.booked_for ? "Booked for" : "Kept for a waiting job of"} ${claimant}`,
    node.closed && "Its node is cordoned, not ready, or failing its pods",
  ];
  return (
    <>
      {remarks.map(
        (remark, i) =>
          remark && (
            <p key={i} class="muted small">
              {sentence(remark)}
            </p>
          ),
      )}
    </>
  );
}

export function Details({ node, index, gpu }: { node: GpuNode; index: number; gpu: Gpu }): JSX.Element {
  const facts = [
    gpu.model,
    gpu.memory_mib && formatMebibytes(gpu.memory_mib),
    gpu.utilisation !== undefined && `${formatNumber(gpu.utilisation)}% busy`,
  ];
  return (
    <>
      <div>
        <strong>
          GPU {index} of {node.name}
        </strong>
        <p class="muted small">{facts.filter(Boolean).join(" · ")}</p>
      </div>
      <MarkBadges marks={marksOf(gpu, node)} />
      {gpu.jobs?.map((job, i) => (
        <HolderLine key={i} job={job} />
      ))}
      <Remarks gpu={gpu} node={node} />
    </>
  );
}
