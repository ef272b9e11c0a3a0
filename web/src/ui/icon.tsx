import type { JSX } from "preact";

const CIRCLE = "M3 12a9 9 0 1 0 18 0a9 9 0 1 0-18 0";
const PATHS = {
  overview: "M4 4h7v9H4zM15 4h5v5h-5zM15 13h5v7h-5zM4 17h7v3H4z",
  gpus: "M6 6h12v12H6zM10 10h4v4h-4zM9 3v3M15 3v3M9 18v3M15 18v3M3 9h3M3 15h3M18 9h3M18 15h3",
  jobs: "M9 6h11M9 12h11M9 18h11M4 6h1M4 12h1M4 18h1",
  usage: "M4 4v16h16M8 15l4-5 3 3 5-6",
  bookings: "M4 6h16v14H4zM4 11h16M8 3v5M16 3v5",
  audit: "M12 3l8 3v6c0 4-3 7.5-8 9c-5-1.5-8-5-8-9V6zM9 12l2 2 4-4",
  policy: "M6 3h8l5 5v13H6zM14 3v5h5M10 13h5M10 17h5",
  search: "M4 11a7 7 0 1 0 14 0a7 7 0 1 0-14 0M16 16l5 5",
  sun: "M8 12a4 4 0 1 0 8 0a4 4 0 1 0-8 0M12 2v2M12 20v2M2 12h2M20 12h2M5 5l1 1M18 18l1 1M5 19l1-1M18 6l1-1",
  moon: "M20 14A8 8 0 1 1 10 4a7 7 0 0 0 10 10z",
  leave: "M10 4H5v16h5M10 12h10M16 8l4 4-4 4",
  download: "M12 4v11M7 11l5 5 5-5M5 20h14",
  check: "M5 13l4 4L19 7",
  cross: "M6 6l12 12M18 6L6 18",
  play: "M8 5l11 7-11 7z",
  stop: "M7 7h10v10H7z",
  ban: `${CIRCLE}M6 6l12 12`,
  clock: `${CIRCLE}M12 7v5l3 2`,
  info: `${CIRCLE}M12 11v5M12 8v.01`,
  warning: "M12 4l10 17H2zM12 10v5M12 18v.01",
  empty: "M3 13l3-8h12l3 8v6H3zM3 13h5l1 3h6l1-3h5",
  left: "M14 6l-6 6 6 6",
  right: "M10 6l6 6-6 6",
};

export type IconName = keyof typeof PATHS;

/** Decoration: what it means has to be said in text as well. */
export function Icon({ name, size = 16 }: { name: IconName; size?: number }): JSX.Element {
  return (
    <svg class="icon" width={size} height={size} viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} fill="none" stroke="currentColor" stroke-width="2" stroke-linecap="round" stroke-linejoin="round" />
    </svg>
  );
}
