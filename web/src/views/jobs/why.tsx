import type { JSX } from "preact";

import { useLive } from "../../api/live";
import type { JobState } from "../../api/types";
import { formatTime, sentence } from "../../ui/format";
import { Card } from "../../ui/layout";
import { Loaded } from "../../ui/states";
import { RelativeTime } from "../../ui/time";
import type { Estimate } from "./job";

interface Explanation {
  state: JobState;
  explanation: string[];
  estimate: Estimate | null;
  suggestions: { message: string }[];
}

const TITLES: Partial<Record<JobState, string>> = { waiting: "Why it waits", running: "How it runs", stopping: "Why it is stopping" };

function Start({ estimate }: { estimate: Estimate }): JSX.Element {
  const { expected_at: expected, latest_at: latest, message } = estimate;
  return (
    <div class="job-start">
      <h3 class="muted small">Expected start</h3>
      <p class="job-start-time">{expected === null ? "Not known" : <RelativeTime time={expected} />}</p>
      <p class="muted small">
        {expected === null ? message && sentence(message) : `About ${formatTime(expected)}.`}{" "}
        {latest !== null ? `At the latest ${formatTime(latest)}.` : expected !== null && "This is an estimate, not a promise."}
      </p>
    </div>
  );
}

export function Why({ id }: { id: number }): JSX.Element {
  const live = useLive<Explanation>(`jobs/${id}/why`);
  return (
    <Card title={live.data ? (TITLES[live.data.state] ?? "How it ended") : "Why"}>
      <Loaded live={live}>
        {({ explanation, estimate, suggestions }) => (
          <div class="stack">
            <div class="job-story">{explanation.map((line, index) => <p key={index}>{line}</p>)}</div>
            {estimate && <Start estimate={estimate} />}
            {suggestions.length > 0 && (
              <div>
                <h3>To start now</h3>
                <ul class="job-suggestions">{suggestions.map(({ message }) => <li key={message}>{sentence(message).slice(0, -1)}</li>)}</ul>
              </div>
            )}
          </div>
        )}
      </Loaded>
    </Card>
  );
}
