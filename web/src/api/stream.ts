import { Store } from "../store";
import { request } from "./client";

/** The service writes at least every 5 seconds, so a longer silence is a dead connection. */
const SILENCE_MS = 20_000;
const FIRST_RETRY_MS = 500;
const LAST_RETRY_MS = 8_000;

export const connection = new Store<"connecting" | "live" | "lost">("connecting");
/** Goes up whenever what is shown may be out of date. */
export const changes = new Store(0);

function noteChange(): void {
  changes.set(changes.value + 1);
}

/** Only the stream's position matters here: it also moves for events that the caller is not shown. */
async function readStream(attempt: AbortController, onOpen: () => void): Promise<void> {
  const watch = (): number => setTimeout(() => attempt.abort(), SILENCE_MS);
  let watchdog = watch();
  try {
    const response = await request("events/stream", { signal: attempt.signal });
    const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
    onOpen();
    let unfinished = "";
    let position: string | undefined;
    for (let piece; (piece = await reader?.read()) && !piece.done; ) {
      clearTimeout(watchdog);
      watchdog = watch();
      const lines = (unfinished + piece.value).split("\n");
      unfinished = lines.pop() ?? "";
      const latest = lines.filter((line) => line.startsWith("id:")).pop() ?? position;
      if (latest !== position) noteChange();
      position = latest;
    }
  } finally {
    clearTimeout(watchdog);
  }
}

/** Follows the events until the returned function is called. A hidden tab lets go, as browsers have few connections. */
export function followEvents(): () => void {
  let attempt: AbortController | undefined;
  let retry: number | undefined;
  let delay = FIRST_RETRY_MS;

  function disconnect(): void {
    clearTimeout(retry);
    attempt?.abort();
    attempt = undefined;
  }

  function connect(): void {
    disconnect();
    if (document.hidden) return;
    const mine = (attempt = new AbortController());
    let opened = false;
    const onOpen = (): void => {
      opened = true;
      delay = FIRST_RETRY_MS;
      connection.set("live");
      noteChange();
    };
    const onEnd = (): void => {
      if (attempt !== mine) return;
      // A stream may end in good health; only failing to open the next one is news.
      if (!opened) connection.set("lost");
      if (!opened && delay <= 2 * FIRST_RETRY_MS) noteChange();
      retry = setTimeout(connect, delay);
      delay = Math.min(2 * delay, LAST_RETRY_MS);
    };
    readStream(mine, onOpen).then(onEnd, onEnd);
  }

  connection.set("connecting");
  document.addEventListener("visibilitychange", connect);
  connect();
  return () => {
    document.removeEventListener("visibilitychange", connect);
    disconnect();
  };
}
