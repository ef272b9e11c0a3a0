import type { JSX } from "preact";
import { useMemo } from "preact/hooks";

import { useStatus } from "../api/status";

const HUES = 10;
const SHADES = [null, "black 36%", "white 48%"];

/** Each hue as it is, then deep, then pale. */
export function colourAt(place: number): string {
  const hue = `var(--team-${place % HUES})`;
  const shade = SHADES[Math.floor(place / HUES) % SHADES.length];
  return shade ? `color-mix(in srgb, ${hue}, ${shade})` : hue;
}

/** Gives a team's colour, by its place in the policy; grey for one that isn't there. */
export function useTeamColours(): (team: string | null) => string {
  const names = useStatus().data?.teams.map((team) => team.name).join("\n") ?? "";
  return useMemo(() => {
    const colours = new Map<string | null, string>(names.split("\n").map((name, place) => [name, colourAt(place)]));
    return (team) => colours.get(team) ?? "var(--team-none)";
  }, [names]);
}

export function Swatch({ colour }: { colour: string }): JSX.Element {
  return <span class="swatch" style={{ background: colour }} />;
}

export function TeamName({ team }: { team: string }): JSX.Element {
  return (
    <span class="team-name">
      <Swatch colour={useTeamColours()(team)} />
      {team}
    </span>
  );
}
