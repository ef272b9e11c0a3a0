import type { FunctionComponent } from "preact";

import type { IconName } from "./ui/icon";
import { Audit } from "./views/audit";
import { Bookings } from "./views/bookings";
import { GpuMap } from "./views/gpus/view";
import { JobPage } from "./views/jobs/job_page";
import { JobList } from "./views/jobs/list";
import { Overview } from "./views/overview/overview";
import { Policy } from "./views/policy";
import { Usage } from "./views/usage/view";

export interface ViewProps {
  query: URLSearchParams;
  /** What stood for `:id` in the path. */
  id: string;
}

export interface View {
  path: string;
  component: FunctionComponent<ViewProps>;
  /** Its entry in the navigation, if it has one. */
  menu?: { label: string; icon: IconName };
}

export const VIEWS: View[] = [
  { path: "/", component: Overview, menu: { label: "Overview", icon: "overview" } },
  { path: "/gpus", component: GpuMap, menu: { label: "GPU map", icon: "gpus" } },
  { path: "/jobs", component: JobList, menu: { label: "Jobs", icon: "jobs" } },
  { path: "/jobs/:id", component: JobPage },
  { path: "/usage", component: Usage, menu: { label: "Usage", icon: "usage" } },
  { path: "/bookings", component: Bookings, menu: { label: "Bookings", icon: "bookings" } },
  { path: "/audit", component: Audit, menu: { label: "Audit log", icon: "audit" } },
  { path: "/policy", component: Policy, menu: { label: "Policy", icon: "policy" } },
];

export function findView(path: string): { view: View; id: string } | undefined {
  for (const view of VIEWS) {
    const match = new RegExp(`^${view.path.replace(":id", "(\\d+)")}$`).exec(path);
    if (match) return { view, id: match[1] ?? "" };
  }
  return undefined;
}
