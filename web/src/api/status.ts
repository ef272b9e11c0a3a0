import { createContext } from "preact";
import { useContext } from "preact/hooks";

import type { Live } from "./live";
import type { Status } from "./types";

export const StatusContext = createContext<Live<Status>>({ loading: true, refresh: () => {} });

/** The teams' totals, which the shell keeps fresh for every view. */
export function useStatus(): Live<Status> {
  return useContext(StatusContext);
}
