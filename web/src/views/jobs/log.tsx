import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";

import { sentence } from "../../ui/format";
import { Card } from "../../ui/layout";
import { Empty, Loaded } from "../../ui/states";
import type { Job } from "./job";
import { useLogTail } from "./log_tail";
import { plainText } from "./terminal_text";

const MOST_PODS = 8;
const AT_END_PX = 8;

function PodLogs({ job }: { job: Job }): JSX.Element {
  const pods = job.pods.length ? job.pods.slice(0, MOST_PODS) : ["POD"];
  const more = job.pods.length - MOST_PODS;
  return (
    <Card title="Log" note="Kubernetes keeps each pod’s output, for as long as the pod exists. To read it:">
      <pre class="command">{pods.map((pod) => `kubectl logs --namespace ${job.namespace} ${pod}`).join("\n")}</pre>
      {more > 0 && <p class="muted small">The same goes for its {more} other pods.</p>}
    </Card>
  );
}

/** Stays at the end as text arrives, until the reader scrolls away. */
function Output({ output, isLive }: { output: string; isLive: boolean }): JSX.Element {
  const box = useRef<HTMLPreElement>(null);
  const [isAtEnd, setAtEnd] = useState(true);
  const text = useMemo(() => plainText(output), [output]);
  useLayoutEffect(() => {
    if (isAtEnd) box.current?.scrollTo(0, box.current.scrollHeight);
  }, [text, isAtEnd]);
  const onScroll = ({ currentTarget: area }: JSX.TargetedEvent<HTMLPreElement>): void =>
    setAtEnd(area.scrollHeight - area.scrollTop - area.clientHeight < AT_END_PX);
  return (
    <div class="log">
      <pre ref={box} role="group" aria-label="The job’s output" tabIndex={0} onScroll={onScroll}>{text}</pre>
      {!isAtEnd && <button type="button" class="button" onClick={() => setAtEnd(true)}>{isLive ? "Follow" : "Go to the end"}</button>}
    </div>
  );
}

function ProcessLog({ job }: { job: Job }): JSX.Element {
  const isLive = job.ended_at === null;
  const live = useLogTail(job.id, isLive);
  if (live.error?.status === 403) return <Card title="Log"><p class="muted">{sentence(live.error.message)}</p></Card>;
  return (
    <Card title="Log" flush note={live.data?.isCut && <>Only its end is shown; <code>gpuaas logs {job.id}</code> has it all.</>}>
      <Loaded live={live}>
        {({ output }) => (output ? <Output output={output} isLive={isLive} /> : <Empty title={isLive ? "No output yet" : "No output"} />)}
      </Loaded>
    </Card>
  );
}

export function Log({ job }: { job: Job }): JSX.Element {
  return job.namespace ? <PodLogs job={job} /> : <ProcessLog job={job} />;
}
