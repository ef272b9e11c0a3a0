// Signing in and out.
import { type ApiError, asApiError, get, post, refusal, token } from "../api/client";
import type { Session } from "../api/types";
import { redirect, route } from "../router";
import { Store } from "../store";
import { sentence } from "../ui/format";

const RETRY_MS = 3000;

type Access =
  | { stage: "checking" }
  | { stage: "unreachable"; error: ApiError }
  | { stage: "out"; ways: string[]; problem?: string }
  | { stage: "in"; session: Session };

export const access = new Store<Access>({ stage: "checking" });
let checks = 0;

/** `problem` is shown if nobody turns out to be signed in. */
export async function checkSession(problem?: string): Promise<void> {
  const check = ++checks;
  let found: Access;
  try {
    found = { stage: "in", session: await get<Session>("session") };
  } catch (thrown) {
    const error = asApiError(thrown);
    const ways = (error.body as { ways?: string[] } | null)?.ways ?? [];
    problem ??= token.value ? "Your session has ended. Sign in again to go on." : undefined;
    found = error.status === 401 ? { stage: "out", ways, problem } : { stage: "unreachable", error };
  }
  if (check !== checks) return;
  access.set(found);
  if (found.stage === "unreachable") setTimeout(() => check === checks && void checkSession(problem), RETRY_MS);
}

export async function signIn(proof: { code: string } | { cluster_token: string }): Promise<void> {
  token.set((await post<{ token: string }>("session", proof)).token);
}

/** The token is forgotten here even if the service can't be told. */
export async function signOut(): Promise<void> {
  await post("session/end").catch(() => undefined);
  token.set(null);
}

/** Takes the code out of the address before anything else, so that it stays in no history. */
function followLink(): boolean {
  if (route.value.path !== "/sign-in") return false;
  const code = route.value.query.get("code");
  redirect("/");
  if (!code) return false;
  access.set({ stage: "checking" });
  signIn({ code }).catch((error: unknown) => checkSession(sentence(asApiError(error).message)));
  return true;
}

token.watch(() => void checkSession());
refusal.watch(() => access.value.stage === "in" && void checkSession());
route.watch(followLink);
if (!followLink()) void checkSession();
