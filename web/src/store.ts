import { useLayoutEffect, useState } from "preact/hooks";

/** A value that lives outside any component, and tells those who watch it of each change. */
export class Store<T> {
  private readonly watchers = new Set<(value: T) => void>();

  constructor(private current: T) {}

  get value(): T {
    return this.current;
  }

  set(value: T): void {
    if (Object.is(value, this.current)) return;
    this.current = value;
    for (const watcher of [...this.watchers]) watcher(value);
  }

  /** Returns the function that ends the watch. */
  watch(watcher: (value: T) => void): () => void {
    this.watchers.add(watcher);
    return () => this.watchers.delete(watcher);
  }
}

export function useStore<T>(store: Store<T>): T {
  const [, setSeen] = useState(store.value);
  useLayoutEffect(() => {
    setSeen(store.value);
    return store.watch(setSeen);
  }, [store]);
  return store.value;
}

/** Kept in localStorage, and so shared by the tabs. Where a browser forbids that, it lasts as long as the page. */
export function remembered(name: string): Store<string | null> {
  // Services that a proxy mounts under different prefixes share an origin.
  const key = `gpuaas:${location.pathname}:${name}`;
  const store = new Store<string | null>(null);
  try {
    store.set(localStorage.getItem(key));
  } catch {
    return store;
  }
  store.watch((value) => (value === null ? localStorage.removeItem(key) : localStorage.setItem(key, value)));
  addEventListener("storage", (event) => {
    if (event.key === key) store.set(event.newValue);
  });
  return store;
}
