import "./bookings.css";

import type { ComponentChildren, JSX } from "preact";

import { useLive } from "../api/live";
import { setQuery, withQuery } from "../router";
import { Badge } from "../ui/badge";
import { Segments } from "../ui/controls";
import { formatDuration, formatTime, plural } from "../ui/format";
import { Icon } from "../ui/icon";
import { Card, Page } from "../ui/layout";
import { LongTable } from "../ui/long_table";
import { Empty, Loaded } from "../ui/states";
import type { Column } from "../ui/table";
import { TeamName, useTeamColours } from "../ui/teams";
import { RelativeTime } from "../ui/time";
import type { ViewProps } from "../views";

const MOST_LANES = 40;

interface Arrangement {
  id: number | null;
  by: string | null;
  from: number;
  until: number | null;
}

interface Booking extends Arrangement {
  team: string;
  gpus: number;
  model: string | null;
}

interface Drain extends Arrangement {
  node: string;
  gpu: number | null;
}

/** A booking or a drain, as both are shown. */
interface Entry extends Arrangement {
  team?: string;
  who: ComponentChildren;
  what: string;
}

interface Reach {
  label: string;
  /** The timeline's lines are this many hours apart. */
  hours: number;
  steps: number;
}

const WEEK: Reach = { label: "Week", hours: 24, steps: 8 };
const REACHES = new Map<string, Reach>([
  ["day", { label: "Day", hours: 3, steps: 9 }],
  ["", WEEK],
  ["month", { label: "Month", hours: 4 * 24, steps: 8 }],
]);

function bookingEntry(booking: Booking): Entry {
  const what = booking.model ? `${booking.gpus} × ${booking.model}` : plural(booking.gpus, "GPU");
  return { ...booking, who: <TeamName team={booking.team} />, what };
}

function drainEntry(drain: Drain): Entry {
  const who = (
    <span class="team-name">
      <Icon name="ban" size={12} />
      {drain.node}
    </span>
  );
  return { ...drain, who, what: drain.gpu === null ? "All GPUs" : `GPU ${drain.gpu}` };
}

function describeWindow({ from, until }: Arrangement): string {
  return `${from ? `from ${formatTime(from)} ` : ""}${until === null ? "with no end" : `until ${formatTime(until)}`}`;
}

/** By the reader's clocks, from the last round hour or midnight. */
function listTicks(now: number, { hours, steps }: Reach): Date[] {
  const today = new Date(now * 1000);
  const first = hours < 24 ? today.getHours() - (today.getHours() % hours) : 0;
  return Array.from(
    { length: steps + 1 },
    (_, i) => new Date(today.getFullYear(), today.getMonth(), today.getDate(), first + i * hours),
  );
}

function nameTick(tick: Date, { hours }: Reach): string {
  return hours < 24
    ? tick.toLocaleTimeString("en-GB", { timeStyle: "short" })
    : tick.toLocaleDateString("en-US", { month: "short", day: "numeric" });
}

function Timeline({ entries, reach, now }: { entries: Entry[]; reach: Reach; now: number }): JSX.Element {
  const colours = useTeamColours();
  const ticks = listTicks(now, reach);
  const [start, end] = [Number(ticks[0]) / 1000, Number(ticks.at(-1)) / 1000];
  const at = (time: number): number => 100 * Math.min(1, Math.max(0, (time - start) / (end - start)));
  const lanes = entries.filter(({ from }) => from < end).slice(0, MOST_LANES);
  const unseen = entries.length - lanes.length;
  if (!lanes.length) return <Empty icon="bookings" title={`Nothing is booked or drained before ${formatTime(end)}`} />;
  return (
    <>
      <div class="calendar">
        <div class="calendar-axis" aria-hidden="true">
          {ticks.slice(0, -1).map((tick) => (
            <span key={Number(tick)} style={{ left: `${at(Number(tick) / 1000)}%` }}>
              <small>{nameTick(tick, reach)}</small>
            </span>
          ))}
          <b style={{ left: `${at(now)}%` }}>
            <small>Now</small>
          </b>
        </div>
        <ul aria-label="Timeline">
          {lanes.map((entry, i) => (
            <li key={i}>
              <div>
                {entry.who}
                <span class="muted small">{entry.what}</span>
              </div>
              <div class="calendar-track">
                <span
                  role="img"
                  aria-label={describeWindow(entry)}
                  title={describeWindow(entry)}
                  class={`${entry.team ? "" : "is-drain"} ${(entry.until ?? Infinity) > end ? "goes-on" : ""}`}
                  style={{
                    left: `${at(entry.from)}%`,
                    width: `${at(entry.until ?? end) - at(entry.from)}%`,
                    backgroundColor: colours(entry.team ?? null),
                  }}
                />
              </div>
            </li>
          ))}
        </ul>
      </div>
      {unseen > 0 && <p class="muted small">The lists below have {unseen} more.</p>}
    </>
  );
}

function List({
  entries,
  label,
  who,
  now,
}: {
  entries: Entry[];
  label: string;
  who: string;
  /** Without it, they are over. */
  now?: number;
}): JSX.Element {
  const columns: Column<Entry>[] = [
    { title: who, cell: (entry) => entry.who },
    { title: "GPUs", cell: (entry) => entry.what },
    now === undefined
      ? { title: "Ended", wideOnly: true, cell: ({ until }) => <RelativeTime time={until ?? 0} /> }
      : { title: "Begins", cell: ({ from }) => (from <= now ? <Badge tone="good">In force</Badge> : <RelativeTime time={from} />) },
    { title: "From", wideOnly: true, cell: ({ from }) => (from ? formatTime(from) : "–") },
    { title: "Until", cell: ({ until }) => (until === null ? "No end" : formatTime(until)) },
    {
      title: "Length",
      wideOnly: true,
      cell: ({ from, until }) => (from && until ? formatDuration(until - from) : "–"),
    },
    { title: "Made by", wideOnly: true, cell: ({ id, by }) => (id === null ? "The policy" : by) },
    { title: "No.", wideOnly: true, numeric: true, cell: ({ id }) => id ?? "–" },
  ];
  return <LongTable label={label} columns={columns} rows={entries} rowKey={(entry) => entries.indexOf(entry)} />;
}

function Calendar({ bookings, drains, reach }: { bookings: Booking[]; drains: Drain[]; reach: string }): JSX.Element {
  const now = Date.now() / 1000;
  const byStart = (a: Entry, b: Entry): number => a.from - b.from;
  const [booked, drained] = [bookings.map(bookingEntry).sort(byStart), drains.map(drainEntry).sort(byStart)];
  const choice = (
    <Segments
      label="How far ahead"
      value={REACHES.has(reach) ? reach : ""}
      onChange={(ahead) => setQuery({ ahead })}
      options={[...REACHES].map(([value, { label }]) => [value, label])}
    />
  );
  return (
    <>
      {booked.length + drained.length > 0 && (
        <Card
          title="Timeline"
          note={`By your clocks: ${Intl.DateTimeFormat().resolvedOptions().timeZone}`}
          actions={choice}>
          <Timeline entries={[...booked, ...drained]} reach={REACHES.get(reach) ?? WEEK} now={now} />
        </Card>
      )}
      <Card title="Booked for a team" note="The team owns these GPUs for that time, on top of its guarantee." flush>
        {booked.length ? (
          <List entries={booked} label="Bookings" who="Team" now={now} />
        ) : (
          <Empty icon="bookings" title="No GPUs are booked">
            An admin books some with <code>gpuaas book</code>.
          </Empty>
        )}
      </Card>
      <Card title="Drained" note="No new job starts on these GPUs, and those that are there run on." flush>
        {drained.length ? (
          <List entries={drained} label="Drains" who="Node" now={now} />
        ) : (
          <Empty icon="ban" title="No GPUs are drained">
            An admin plans maintenance with <code>gpuaas drain</code>.
          </Empty>
        )}
      </Card>
    </>
  );
}

function Past({ bookings, drains }: { bookings: Booking[]; drains: Drain[] }): JSX.Element {
  const entries = [...bookings.map(bookingEntry), ...drains.map(drainEntry)].sort((a, b) => (b.until ?? 0) - (a.until ?? 0));
  return (
    <Card title="Over" note="Bookings and drains that ended, or were withdrawn while in force, in the last 90 days." flush>
      {entries.length ? (
        <List entries={entries} label="Past bookings and drains" who="Team or node" />
      ) : (
        <Empty icon="bookings" title="None has ended in that time" />
      )}
    </Card>
  );
}

export function Bookings({ query }: ViewProps): JSX.Element {
  const past = query.get("show") === "past" || null;
  const bookings = useLive<Booking[]>(withQuery("bookings", { past }), { every: 5, onEvents: false });
  const drains = useLive<Drain[]>(withQuery("drains", { past }), { every: 5, onEvents: false });
  const both = {
    ...(bookings.error ? bookings : drains),
    data: bookings.data && drains.data && { bookings: bookings.data, drains: drains.data },
    refresh: () => [bookings, drains].forEach((live) => live.refresh()),
  };
  const choice = (
    <Segments label="Show" value={past ? "past" : ""} options={[["", "Now and ahead"], ["past", "Past"]]} onChange={(show) => setQuery({ show })} />
  );
  return (
    <Page title="Bookings" summary="GPUs that are set aside, for a team or for maintenance" actions={choice}>
      <Loaded live={both}>{(data) => (past ? <Past {...data} /> : <Calendar {...data} reach={query.get("ahead") ?? ""} />)}</Loaded>
    </Page>
  );
}
