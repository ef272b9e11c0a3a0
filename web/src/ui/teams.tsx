import type { JSX } from "preact";
import { useMemo } from "preact/hooks";

import { useStatus } from "../api/status";

const TEAM_COLOURS = 10;

/** Gives a team's colour as "var(--team-N)", by its place in the policy; grey for one that isn't there. */
export function useTeamColours(): (team: string | null) => string {
  const names = useStatus().data?.teams.map((team) => team.name).join("\n") ?? "";
  return useMemo(() => {
    const places = new Map<string | null, number>(names.split("\n").map((name, place) => [name, place % TEAM_COLOURS]));
    return (team) => `var(--team-${places.get(team) ?? "none"})`;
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
