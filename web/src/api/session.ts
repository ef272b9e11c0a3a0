import { createContext } from "preact";
import { useContext } from "preact/hooks";

import type { Session } from "./types";

export const SessionContext = createContext<Session | null>(null);

/** Who is signed in. Views are only shown to someone who is. */
export function useSession(): Session {
  const session = useContext(SessionContext);
  if (!session) throw new Error("a view was rendered without a session");
  return session;
}
