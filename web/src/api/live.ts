import { useLayoutEffect, useRef, useState } from "preact/hooks";

import { type ApiError, asApiError, get } from "./client";
import { changes } from "./stream";

const LEAST_GAP_MS = 1000;
const LONGEST_GAP_MS = 15_000;
/** After an answer, wait this many times as long as it took, so that a slow service is asked less. */
const REST_FACTOR = 10;

export interface Live<T> {
  /** The last good answer. It stays while the service can't be reached. */
  data?: T;
  error?: ApiError;
  /** When `data` came, in seconds since 1970. */
  updatedAt?: number;
  /** Whether the first answer for this path is still to come. */
  loading: boolean;
  refresh: () => void;
}

export interface LiveOptions {
  /** Seconds between refreshes when nothing happens: 10. */
  every?: number;
  /** Whether events refresh it too: true. */
  onEvents?: boolean;
  /** Whether the old data stays while a new path loads, as suits a filter: false. */
  keep?: boolean;
}

type Answer<T> = Pick<Live<T>, "data" | "error" | "updatedAt"> & { path?: string };

/** The answer to a GET under api/v1/, kept fresh while the tab is visible. A null path asks nothing. */
export function useLive<T>(path: string | null, options: LiveOptions = {}): Live<T> {
  const { every = 10, onEvents = true, keep = false } = options;
  const [answer, setAnswer] = useState<Answer<T>>({});
  const loadNow = useRef(() => {});

  useLayoutEffect(() => {
    if (path === null) return undefined;
    let timer: number | undefined;
    let [isOver, isBusy, isOutdated, answeredAt, gap] = [false, false, false, 0, LEAST_GAP_MS];

    const schedule = (): void => {
      clearTimeout(timer);
      if (isOver || isBusy || document.hidden) return;
      const wait = isOutdated ? gap : Math.max(gap, every * 1000);
      timer = setTimeout(() => void load(), answeredAt + wait - performance.now());
    };
    const load = async (): Promise<void> => {
      isOutdated = isBusy;
      if (isBusy) return;
      isBusy = true;
      const askedAt = performance.now();
      try {
        const data = await get<T>(path);
        if (!isOver) setAnswer({ path, data, updatedAt: Date.now() / 1000 });
        gap = Math.min(Math.max(LEAST_GAP_MS, REST_FACTOR * (performance.now() - askedAt)), LONGEST_GAP_MS);
      } catch (thrown) {
        const error = asApiError(thrown);
        if (!isOver) setAnswer((old) => ({ ...(old.path === path && error.isPassing && old), path, error }));
      }
      isBusy = false;
      answeredAt = performance.now();
      schedule();
    };
    const unwatch = changes.watch(() => {
      isOutdated ||= onEvents;
      schedule();
    });

    loadNow.current = () => void load();
    document.addEventListener("visibilitychange", schedule);
    void load();
    return () => {
      isOver = true;
      clearTimeout(timer);
      unwatch();
      document.removeEventListener("visibilitychange", schedule);
    };
  }, [path, every, onEvents]);

  const refresh = (): void => loadNow.current();
  if (answer.path === path) return { ...answer, loading: false, refresh };
  return { data: keep ? answer.data : undefined, loading: path !== null, refresh };
}
