import { remembered, Store } from "../store";

const ANSWER_TIMEOUT_MS = 30_000;

export const token = remembered("token");
/** The latest answer that said the caller is not signed in. */
export const refusal = new Store<ApiError | null>(null);

export class ApiError extends Error {
  /** The status is 0 if the service did not answer. */
  constructor(
    readonly status: number,
    message: string,
    readonly body: unknown = null,
  ) {
    super(message);
  }

  /** Whether asking again may help. */
  get isPassing(): boolean {
    return this.status === 0 || this.status === 429 || this.status >= 500;
  }
}

export function asApiError(error: unknown): ApiError {
  return error instanceof ApiError ? error : new ApiError(0, "The service does not answer.");
}

async function errorOf(response: Response): Promise<ApiError> {
  // The service never redirects; a proxy does, to its own sign-in.
  if (response.type === "opaqueredirect") return new ApiError(401, "You have to sign in again.");
  const body = (await response.json().catch(() => null)) as { message?: string } | null;
  return new ApiError(response.status, body?.message ?? `The service answered ${response.status}.`, body);
}

/** `path` is under api/v1/. Anything but a success is thrown. */
export async function request(path: string, options: { body?: object; signal?: AbortSignal } = {}): Promise<Response> {
  const sent = token.value;
  const response = await fetch(`api/v1/${path}`, {
    method: options.body ? "POST" : "GET",
    headers: {
      ...(sent && { Authorization: `Bearer ${sent}` }),
      ...(options.body && { "Content-Type": "application/json" }),
    },
    body: options.body && JSON.stringify(options.body),
    cache: "no-store",
    redirect: "manual",
    signal: options.signal ?? AbortSignal.timeout(ANSWER_TIMEOUT_MS),
  }).catch((error: unknown) => Promise.reject(asApiError(error)));
  if (response.ok) return response;
  const error = await errorOf(response);
  if (error.status === 401 && sent === token.value && path !== "session") refusal.set(error);
  throw error;
}

export async function get<T>(path: string): Promise<T> {
  return (await (await request(path)).json()) as T;
}

export async function post<T>(path: string, body: object = {}): Promise<T> {
  return (await (await request(path, { body })).json()) as T;
}

/** Hands the browser a file to keep. */
export function save(name: string, content: Blob): void {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(content), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** A plain link would not carry the token. */
export async function download(path: string, name: string): Promise<void> {
  save(name, await (await request(path)).blob());
}
