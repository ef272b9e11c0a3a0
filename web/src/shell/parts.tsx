import type { JSX } from "preact";

import { Icon } from "../ui/icon";
import { toggleTheme, useTheme } from "../ui/theme";

export function Brand(): JSX.Element {
  return (
    <span class="brand">
      <img src="assets/icon.svg" alt="" width={26} height={26} />
      gpuaas
    </span>
  );
}

export function ThemeButton(): JSX.Element {
  const isDark = useTheme() === "dark";
  const label = isDark ? "Use the light theme" : "Use the dark theme";
  return (
    <button type="button" class="button quiet" aria-label={label} title={label} onClick={toggleTheme}>
      <Icon name={isDark ? "sun" : "moon"} size={18} />
    </button>
  );
}
