import { useEffect, useState } from "preact/hooks";

import { asApiError, get } from "../../api/client";
import type { Live } from "../../api/live";

/** As much as one answer holds. */
const KEPT_BYTES = 256 * 1024;
const POLL_MS = 1500;

interface LogPiece {
  data: string | { base64: string };
  next_offset: number;
  size: number;
}

export interface LogTail {
  output: string;
  /** Whether the log's beginning has been left out. */
  isCut: boolean;
}

function bytesOf(data: LogPiece["data"]): Uint8Array {
  return typeof data === "string" ? new TextEncoder().encode(data) : Uint8Array.from(atob(data.base64), (byte) => byte.charCodeAt(0));
}

/** The end of a job's log, which grows while `follows`. */
export function useLogTail(id: number, follows: boolean): Live<LogTail> {
  const [state, setState] = useState<Omit<Live<LogTail>, "refresh">>({ loading: true });
  const [attempt, setAttempt] = useState(0);

  useEffect(() => {
    let timer: number | undefined;
    let [isOver, offset, output, isCut] = [false, 0, "", false];
    // One for all pieces, since a piece may end within a character.
    const decoder = new TextDecoder();

    const read = async (): Promise<void> => {
      let piece = await get<LogPiece>(`jobs/${id}/log?offset=${offset}`);
      if (piece.size - offset > KEPT_BYTES) {
        piece = await get<LogPiece>(`jobs/${id}/log?offset=${piece.size - KEPT_BYTES}`);
        [output, isCut] = ["", true];
      }
      output += decoder.decode(bytesOf(piece.data), { stream: follows });
      isCut ||= output.length > KEPT_BYTES;
      output = output.slice(-KEPT_BYTES);
      offset = piece.next_offset;
    };
    const poll = async (): Promise<void> => {
      let goesOn = follows || document.hidden;
      try {
        if (!document.hidden) {
          await read();
          if (!isOver) setState({ data: { output, isCut }, updatedAt: Date.now() / 1000, loading: false });
        }
      } catch (thrown) {
        const error = asApiError(thrown);
        goesOn = error.isPassing;
        if (!isOver) setState((old) => ({ ...(error.isPassing && old), error, loading: false }));
      }
      if (goesOn && !isOver) timer = setTimeout(() => void poll(), POLL_MS);
    };

    void poll();
    return () => {
      isOver = true;
      clearTimeout(timer);
    };
  }, [id, follows, attempt]);

  return { ...state, refresh: () => setAttempt(attempt + 1) };
}
