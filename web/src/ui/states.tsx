import type { ComponentChildren, JSX } from "preact";

import type { ApiError } from "../api/client";
import type { Live } from "../api/live";
import type { Tone } from "./badge";
import { formatTime, sentence } from "./format";
import { Icon, type IconName } from "./icon";
import { RelativeTime } from "./time";

export function Notice({ tone = "info", children }: { tone?: Tone; children: ComponentChildren }): JSX.Element {
  return (
    <div class={`notice tone-${tone}`} role={tone === "bad" ? "alert" : undefined}>
      <Icon name={tone === "warn" || tone === "bad" ? "warning" : tone === "good" ? "check" : "info"} />
      <div>{children}</div>
    </div>
  );
}

export function Empty(props: { title: string; icon?: IconName; children?: ComponentChildren }): JSX.Element {
  return (
    <div class="state">
      <Icon name={props.icon ?? "empty"} size={28} />
      <p class="state-title">{props.title}</p>
      {props.children && <div>{props.children}</div>}
    </div>
  );
}

export function Loading(): JSX.Element {
  return (
    <div class="state loading" role="status">
      <span class="spinner" />
      Loading…
    </div>
  );
}

const FAILURES: Record<number, string> = { 0: "Not connected", 403: "You may not see this", 404: "Not found" };

export function Failure({ error, retry }: { error: ApiError; retry?: () => void }): JSX.Element {
  return (
    <div role="alert">
      <Empty icon="warning" title={FAILURES[error.status] ?? "This could not be loaded"}>
        <p>{sentence(error.message)}</p>
        {retry && error.isPassing && <button type="button" class="button" onClick={retry}>Try again</button>}
      </Empty>
    </div>
  );
}

/** Shows live data, or that it is loading or has failed. Data that could not be refreshed is marked with its age. */
export function Loaded<T>({ live, children }: { live: Live<T>; children: (data: T) => ComponentChildren }): JSX.Element {
  const { data, error, updatedAt } = live;
  if (data === undefined) return error ? <Failure error={error} retry={live.refresh} /> : <Loading />;
  return (
    <>
      {error && updatedAt !== undefined && (
        <p class="stale">
          <Icon name="clock" />
          <span>{sentence(error.message)} This is how things stood at {formatTime(updatedAt, { seconds: true })} (<RelativeTime time={updatedAt} />).</span>
        </p>
      )}
      {children(data)}
    </>
  );
}
