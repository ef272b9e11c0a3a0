import "./overview.css";

import type { JSX } from "preact";

import { useSession } from "../../api/session";
import { useStatus } from "../../api/status";
import type { Status } from "../../api/types";
import { Badge } from "../../ui/badge";
import { plural, sentence } from "../../ui/format";
import { Page } from "../../ui/layout";
import { Loaded, Notice } from "../../ui/states";
import type { ViewProps } from "../../views";
import { Month } from "./month";
import { Now, sum } from "./now";
import { RoomCard } from "./room";
import { Teams } from "./teams";

function Warnings({ status }: { status: Status }): JSX.Element {
  const [first, ...others] = status.warnings;
  return (
    <>
      {status.watch_only && (
        <Notice>
          <strong>This service only watches.</strong> It shows the pods that other schedulers have placed, and not those that wait.
        </Notice>
      )}
      {status.paused && (
        <Notice tone="warn"><strong>Preemption is paused.</strong> Owners wait for borrowers to finish.</Notice>
      )}
      {first && (
        <Notice tone="warn">
          {sentence(first)}
          {others.length > 0 && (
            <details>
              <summary>{plural(others.length, "more warning")}</summary>
              {others.map((warning) => <p key={warning}>{sentence(warning)}</p>)}
            </details>
          )}
        </Notice>
      )}
    </>
  );
}

export function Overview({ query }: ViewProps): JSX.Element {
  const live = useStatus();
  const { admin, backend } = useSession();
  const place = backend === "server" ? "on this server" : "on Kubernetes";
  const { data } = live;
  return (
    <Page
      title="Overview"
      summary={data && `${plural(sum(data.pools, "gpus"), "GPU")} ${place}, shared by ${plural(data.teams.length, "team")}`}
      actions={data?.fake_gpus && <Badge tone="warn" icon="info">These GPUs are fake</Badge>}
    >
      <Loaded live={live}>
        {(status) => (
          <>
            <Warnings status={status} />
            {!status.watch_only && <RoomCard team={query.get("team")} jobClass={query.get("class")} />}
            <div class="grid">
              <Now status={status} />
              <Month />
            </div>
            <Teams status={status} />
            {admin && status.advisory && <p class="muted small">{sentence(status.advisory)}</p>}
          </>
        )}
      </Loaded>
    </Page>
  );
}
