import { Store, useStore } from "./store";

export type Query = Record<string, string | number | boolean | null | undefined>;

export interface Route {
  path: string;
  query: URLSearchParams;
}

/** Leaves out what is empty, so that a default needs no mention. */
export function withQuery(path: string, query: Query = {}): string {
  const given = Object.entries(query).filter(([, value]) => value !== null && value !== undefined && value !== "");
  const text = new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
  return text ? `${path}?${text}` : path;
}

export function href(path: string, query?: Query): string {
  return `#${withQuery(path, query)}`;
}

function readAddress(): Route {
  const [path, ...query] = location.hash.slice(1).split("?");
  return { path: path || "/", query: new URLSearchParams(query.join("?")) };
}

export const route = new Store(readAddress());
addEventListener("hashchange", () => route.set(readAddress()));

/** Goes there without leaving a step in the history. */
export function redirect(path: string, query?: Query): void {
  history.replaceState(null, "", href(path, query));
  route.set(readAddress());
}

/** Changes part of the current view's query; null removes. */
export function setQuery(changes: Query): void {
  redirect(route.value.path, { ...Object.fromEntries(route.value.query), ...changes });
}

export function useRoute(): Route {
  return useStore(route);
}
