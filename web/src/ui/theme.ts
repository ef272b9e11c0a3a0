import { remembered, Store, useStore } from "../store";

export type Theme = "light" | "dark";

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const choice = remembered("theme");
const theme = new Store<Theme>("light");

function systemTheme(): Theme {
  return systemIsDark.matches ? "dark" : "light";
}

function apply(): void {
  const chosen = choice.value === "dark" || choice.value === "light" ? choice.value : systemTheme();
  document.documentElement.dataset.theme = chosen;
  theme.set(chosen);
}

systemIsDark.addEventListener("change", apply);
choice.watch(apply);
apply();

/** Going back to the system's theme also goes back to following it. */
export function toggleTheme(): void {
  const other = theme.value === "dark" ? "light" : "dark";
  choice.set(other === systemTheme() ? null : other);
}

/** What is drawn on a canvas has to be drawn again when this changes. */
export function useTheme(): Theme {
  return useStore(theme);
}

/** With each "var(--token)" replaced by its present value, for a canvas. */
export function resolveTokens(value: string): string {
  const style = getComputedStyle(document.documentElement);
  return value.replace(/var\((.*?)\)/g, (_, token: string) => style.getPropertyValue(token).trim());
}
