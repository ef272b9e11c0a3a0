import type { JSX } from "preact";

export interface Part {
  label: string;
  amount: number;
  colour: string;
  look?: "striped" | "hollow";
}

/** Parts of `whole`, side by side. The figures have to be given in text as well. */
export function Bar({ parts, whole }: { parts: Part[]; whole: number }): JSX.Element {
  return (
    <div class="share-bar" aria-hidden="true">
      {parts.filter((part) => part.amount > 0).map((part) => (
        <span key={part.label} class={`share ${part.look ?? ""}`} title={part.label}
          style={{ width: `${(100 * part.amount) / whole}%`, color: part.colour }} />
      ))}
    </div>
  );
}

export function Key({ parts }: { parts: Omit<Part, "amount">[] }): JSX.Element {
  return (
    <ul class="share-key">
      {parts.map((part) => (
        <li key={part.label}><span class={`swatch share ${part.look ?? ""}`} style={{ color: part.colour }} />{part.label}</li>
      ))}
    </ul>
  );
}

export function Figures({ figures }: { figures: { label: string; value: string; note?: JSX.Element | string }[] }): JSX.Element {
  return (
    <dl class="figures">
      {figures.map(({ label, value, note }) => (
        <div key={label}>
          <dt class="muted small">{label}</dt>
          <dd class="stat-value">{value}</dd>
          <dd class="muted small">{note}</dd>
        </div>
      ))}
    </dl>
  );
}
