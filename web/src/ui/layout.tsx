import type { ComponentChildren, JSX } from "preact";
import { useEffect, useId } from "preact/hooks";

interface PageProps {
  title: string;
  /** One line under the title. */
  summary?: ComponentChildren;
  actions?: ComponentChildren;
  children?: ComponentChildren;
}

/** The root of every view. It names the tab too. */
export function Page({ title, summary, actions, children }: PageProps): JSX.Element {
  useEffect(() => {
    document.title = `${title} · gpuaas`;
  }, [title]);
  return (
    <div class="stack">
      <div class="page-head">
        <div>
          <h1>{title}</h1>
          {summary && <div class="page-summary">{summary}</div>}
        </div>
        {actions && <div class="row">{actions}</div>}
      </div>
      {children}
    </div>
  );
}

interface CardProps {
  title?: string;
  note?: ComponentChildren;
  actions?: ComponentChildren;
  /** With no padding, for a table. */
  flush?: boolean;
  children?: ComponentChildren;
}

export function Card({ title, note, actions, flush, children }: CardProps): JSX.Element {
  const id = useId();
  return (
    <section class="card" aria-labelledby={title && id}>
      {title && (
        <div class="card-head">
          <div>
            <h2 id={id}>{title}</h2>
            {note && <p class="muted small">{note}</p>}
          </div>
          {actions && <div class="row">{actions}</div>}
        </div>
      )}
      <div class={flush ? "card-flush" : "card-body"}>{children}</div>
    </section>
  );
}

/** A row of Stat. */
export function Stats({ children }: { children: ComponentChildren }): JSX.Element {
  return <dl class="stats">{children}</dl>;
}

export function Stat(props: { label: string; value: ComponentChildren; note?: ComponentChildren }): JSX.Element {
  return (
    <div class="card stat">
      <dt>{props.label}</dt>
      <dd class="stat-value">{props.value}</dd>
      {props.note && <dd class="muted small">{props.note}</dd>}
    </div>
  );
}

/** Labels and their values. One with no value is left out. */
export function Facts({ facts }: { facts: [string, ComponentChildren][] }): JSX.Element {
  return (
    <dl class="facts">
      {facts.filter(([, value]) => value || value === 0).map(([label, value]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
