import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";

import { Icon } from "./icon";

const TYPING_PAUSE_MS = 250;

interface ControlProps {
  label: string;
  value: string;
  onChange: (value: string) => void;
}

interface ChoiceProps extends ControlProps {
  /** Each a value and its label. */
  options: [string, string][];
}

/** Reports once typing pauses. The key `/` goes to it. */
export function Search({ label, value, onChange }: ControlProps): JSX.Element {
  const [typed, setTyped] = useState<string | null>(null);
  const pause = useRef<number>();
  useEffect(() => () => clearTimeout(pause.current), []);
  const onInput = (text: string): void => {
    setTyped(text);
    clearTimeout(pause.current);
    pause.current = setTimeout(() => {
      onChange(text);
      setTyped(null);
    }, TYPING_PAUSE_MS);
  };
  return (
    <label class="search">
      <Icon name="search" />
      <input type="search" aria-label={label} aria-keyshortcuts="/" placeholder={label} spellcheck={false}
        value={typed ?? value} onInput={(event) => onInput(event.currentTarget.value)} />
      <kbd class="wide-only" aria-hidden="true">/</kbd>
    </label>
  );
}

/** A value from the address that is not among the options is still shown, since it still applies. */
export function Select({ label, value, options, onChange }: ChoiceProps): JSX.Element {
  const all = options.some(([option]) => option === value) ? options : [...options, [value, value]];
  return (
    <select aria-label={label} value={value} onChange={(event) => onChange(event.currentTarget.value)}>
      {all.map(([option, text]) => <option key={option} value={option}>{text}</option>)}
    </select>
  );
}

/** A few choices, all in sight. */
export function Segments({ label, value, options, onChange }: ChoiceProps): JSX.Element {
  return (
    <div class="segments" role="group" aria-label={label}>
      {options.map(([option, text]) => (
        <button key={option} type="button" aria-pressed={option === value} onClick={() => onChange(option)}>{text}</button>
      ))}
    </div>
  );
}
