import type { FunctionComponent } from "preact";

import type { IconName } from "./ui/icon";
import { Overview } from "./views/overview";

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
];

export function findView(path: string): { view: View; id: string } | undefined {
  for (const view of VIEWS) {
    const match = new RegExp(`^${view.path.replace(":id", "(\\d+)")}$`).exec(path);
    if (match) return { view, id: match[1] ?? "" };
  }
  return undefined;
}
