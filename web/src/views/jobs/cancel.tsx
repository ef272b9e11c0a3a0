import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";

import { asApiError, post } from "../../api/client";
import { sentence } from "../../ui/format";
import { Notice } from "../../ui/states";
import type { Job } from "./job";

function consequenceFor(job: Job): string {
  if (job.namespace) return "Its pods are deleted. If a controller made them, it may make new ones.";
  return job.state === "waiting" ? "It leaves the queue, and loses its place." : "It is told to stop, and work that it has not saved is lost.";
}

export function Cancel({ job, onDone }: { job: Job; onDone: () => void }): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const [isBusy, setBusy] = useState(false);
  const [problem, setProblem] = useState<string>();

  const ask = (): void => {
    setProblem(undefined);
    dialog.current?.showModal();
  };
  const confirm = async (): Promise<void> => {
    setBusy(true);
    try {
      await post(`jobs/${job.id}/cancel`);
      dialog.current?.close();
      // The button that had the focus is about to go.
      document.querySelector("main")?.focus();
      onDone();
    } catch (error) {
      setProblem(sentence(asApiError(error).message));
    }
    setBusy(false);
  };
  return (
    <>
      <button type="button" class="button" onClick={ask}>Cancel job…</button>
      <dialog ref={dialog} class="card confirmation" aria-labelledby="cancel-title" aria-describedby="cancel-effect">
        <div class="stack">
          <h2 id="cancel-title">Cancel job {job.id} of {job.user}?</h2>
          <p id="cancel-effect">{consequenceFor(job)} This can’t be undone.</p>
          {problem && <Notice tone="bad">{problem}</Notice>}
          <div class="row">
            <button type="button" class="button" onClick={() => dialog.current?.close()}>Keep it</button>
            <button type="button" class="button danger" disabled={isBusy} onClick={() => void confirm()}>Cancel the job</button>
          </div>
        </div>
      </dialog>
    </>
  );
}
