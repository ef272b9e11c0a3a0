import type { ComponentProps, JSX } from "preact";
import { useState } from "preact/hooks";

import { formatNumber } from "./format";
import { Table } from "./table";

const ROWS_AT_ONCE = 100;

/** A Table of any length, of which the reader asks for more. */
export function LongTable<Row>(props: ComponentProps<typeof Table<Row>>): JSX.Element {
  const [count, setCount] = useState(ROWS_AT_ONCE);
  return (
    <>
      <Table {...props} rows={props.rows.slice(0, count)} />
      {props.rows.length > count && (
        <div class="table-foot">
          <span class="muted small">{formatNumber(count)} of {formatNumber(props.rows.length)} rows</span>
          <button type="button" class="button" onClick={() => setCount(count + ROWS_AT_ONCE)}>Show more</button>
        </div>
      )}
    </>
  );
}
