import type { ComponentChildren, JSX } from "preact";

import { Icon, type IconName } from "./icon";

export type Tone = "neutral" | "info" | "good" | "warn" | "bad";

export function Badge(props: { tone?: Tone; icon?: IconName; children: ComponentChildren }): JSX.Element {
  return (
    <span class={`badge tone-${props.tone ?? "neutral"}`}>
      {props.icon && <Icon name={props.icon} size={12} />}
      {props.children}
    </span>
  );
}
