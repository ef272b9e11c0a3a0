import type { JSX } from "preact";

import { useLive } from "../../api/live";
import { useSession } from "../../api/session";
import { useStatus } from "../../api/status";
import { setQuery, withQuery } from "../../router";
import { Select } from "../../ui/controls";
import { formatGpus, plural, sentence } from "../../ui/format";
import { Icon } from "../../ui/icon";
import { Card } from "../../ui/layout";
import { Empty, Loaded } from "../../ui/states";

interface JobSize {
  gpus: number;
  replicas: number;
}

interface ModelRoom {
  model: string;
  free: number;
  unused_guarantee: number;
  largest: JobSize | null;
  largest_guaranteed: JobSize | null;
  obstacle: string | null;
}

interface Room {
  team: string | null;
  teams: string[];
  class: string | null;
  classes: string[];
  models: ModelRoom[];
  all_tried: boolean;
}

function gpusOf(size: JobSize | null): number {
  return size ? size.gpus * size.replicas : 0;
}

function describe(size: JobSize): string {
  return size.replicas > 1 ? `${size.replicas} × ${plural(size.gpus, "GPU")}` : plural(size.gpus, "GPU");
}

function termsOf({ largest, largest_guaranteed: guaranteed }: ModelRoom): string {
  if (!guaranteed) return "It would borrow, so it may have to give way.";
  if (gpusOf(guaranteed) >= gpusOf(largest)) return "On your team’s own guarantee.";
  return `Up to ${describe(guaranteed)} on your team’s guarantee; a larger job borrows.`;
}

function judge(room: ModelRoom, whole: Room): { tone: string; verdict: string; notes: (string | false)[] } {
  const owed = whole.class === "opportunistic" ? 0 : room.unused_guarantee;
  const reclaim = `Your team owns ${formatGpus(owed)} that it isn’t using, and can take back what is lent.`;
  if (room.largest) {
    return { tone: "good", verdict: `Yes, up to ${describe(room.largest)}`, notes: [termsOf(room), owed > room.free && reclaim] };
  }
  if (!whole.all_tried && room.free >= 1) return { tone: "neutral", verdict: "Not known yet", notes: [] };
  if (room.obstacle) return { tone: "neutral", verdict: "Not at once", notes: [sentence(room.obstacle)] };
  if (owed >= 1) return { tone: "warn", verdict: `Not at once, but ${formatGpus(owed)} ${owed > 1 ? "are" : "is"} yours`, notes: [reclaim] };
  return { tone: "neutral", verdict: "Not at once", notes: ["No whole GPU is free, so a job would wait its turn."] };
}

function ModelTile({ room, whole }: { room: ModelRoom; whole: Room }): JSX.Element {
  const { tone, verdict, notes } = judge(room, whole);
  // With no policy nobody owns anything, and nothing is taken back.
  const hasTerms = Boolean(useStatus().data?.policy) || !room.largest;
  return (
    <li class="room">
      <span class={`room-mark tone-${tone}`}><Icon name={room.largest ? "check" : "clock"} size={20} /></span>
      <div>
        <h3>{room.model} <span class="muted">· {formatGpus(room.free)} free</span></h3>
        <p class="room-verdict">{verdict}</p>
        {hasTerms && <p class="muted small">{notes.filter(Boolean).join(" ")}</p>}
      </div>
    </li>
  );
}

function Tiles({ room }: { room: Room }): JSX.Element {
  const isCluster = useSession().backend === "kubernetes";
  const wouldBorrow = room.models.some((each) => gpusOf(each.largest) > gpusOf(each.largest_guaranteed));
  if (!room.team) return <Empty title="You are in no team">Ask the admin to add you to one in the policy.</Empty>;
  if (!room.models.length) return <Empty title="No GPUs have been found" />;
  return (
    <>
      <ul class="rooms">{room.models.map((each) => <ModelTile key={each.model} room={each} whole={room} />)}</ul>
      {isCluster && wouldBorrow && (
        <p class="muted small">To borrow, a bare pod or a service may need <code>gpuaas.io/class: {room.class}</code>.</p>
      )}
      {!room.all_tried && <p class="muted small">The service was too busy to try every size, so a larger job might start.</p>}
    </>
  );
}

export function RoomCard({ team, jobClass }: { team: string | null; jobClass: string | null }): JSX.Element {
  const live = useLive<Room>(withQuery("room", { team, class: jobClass }), { keep: true });
  const hasPolicy = Boolean(useStatus().data?.policy);
  const room = live.data;
  const choice = room?.team && (
    <>
      {room.teams.length > 1 && (
        <Select label="Team to ask for" value={team ?? room.team} options={room.teams.map((name) => [name, name])}
          onChange={(name) => setQuery({ team: name, class: null })} />
      )}
      {hasPolicy && room.classes.length > 1 && (
        <Select label="Class to ask for" value={jobClass ?? room.class ?? ""} options={room.classes.map((name) => [name, `${name} job`])}
          onChange={(name) => setQuery({ class: name })} />
      )}
    </>
  );
  return (
    <Card title="Can I start a job now?" actions={choice}
      note={room?.team && `The largest job that would start at once for team ${room.team}`}>
      <Loaded live={live}>{(data) => <Tiles room={data} />}</Loaded>
    </Card>
  );
}
