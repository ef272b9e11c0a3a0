import type { ComponentChildren, JSX } from "preact";

export interface Column<Row> {
  title: string;
  cell: (row: Row) => ComponentChildren;
  numeric?: boolean;
  /** Left out at a phone's width. */
  wideOnly?: boolean;
  /** What the title means, on hovering. */
  hint?: string;
}

interface TableProps<Row> {
  label: string;
  columns: Column<Row>[];
  rows: Row[];
  rowKey: (row: Row) => string | number;
  rowClass?: (row: Row) => string | undefined;
  /** A last row, of totals. */
  total?: Row;
}

function classOf<Row>(column: Column<Row>): string {
  return [column.numeric && "numeric", column.wideOnly && "wide-only"].filter(Boolean).join(" ");
}

/** One that is too wide scrolls by itself, so that the page does not. */
export function Table<Row>({ label, columns, rows, rowKey, rowClass, total }: TableProps<Row>): JSX.Element {
  const cells = (row: Row): JSX.Element[] =>
    columns.map((column) => <td key={column.title} class={classOf(column)}>{column.cell(row)}</td>);
  return (
    <div class="table" role="group" aria-label={label} tabIndex={0}>
      <table aria-label={label}>
        <thead>
          <tr>
            {columns.map((column) => (
              <th key={column.title} scope="col" class={classOf(column)} title={column.hint}>{column.title}</th>
            ))}
          </tr>
        </thead>
        <tbody>{rows.map((row) => <tr key={rowKey(row)} class={rowClass?.(row)}>{cells(row)}</tr>)}</tbody>
        {total && <tfoot><tr>{cells(total)}</tr></tfoot>}
      </table>
    </div>
  );
}
