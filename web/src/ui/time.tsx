import type { JSX } from "preact";

import { Store, useStore } from "../store";
import { formatRelative, formatTime } from "./format";

const tick = new Store(0);
setInterval(() => tick.set(tick.value + 1), 1000);

/** The time, rendering its component again each second; so keep that component small. */
export function useNow(): number {
  useStore(tick);
  return Date.now() / 1000;
}

/** "3m ago" or "in 2h", with the exact time on hovering. */
export function RelativeTime({ time }: { time: number }): JSX.Element {
  return (
    <time class="nowrap" dateTime={new Date(time * 1000).toISOString()} title={formatTime(time, { seconds: true })}>
      {formatRelative(time, useNow())}
    </time>
  );
}
