import type { ComponentChildren, JSX } from "preact";

import { setQuery } from "../../router";
import { formatNumber } from "../../ui/format";
import { Swatch, useTeamColours } from "../../ui/teams";
import { Chip } from "./cell";
import { type Filter, MARKS, type Tally } from "./model";

const NO_NODE = { name: "", runs: [] };
const neutral = (): string => "var(--muted)";

interface EntryProps {
  name: "team" | "mark";
  value: string;
  filter: Filter;
  count: number;
  children: ComponentChildren;
}

function Entry({ name, value, filter, count, children }: EntryProps): JSX.Element {
  const isOn = filter[name] === value;
  return (
    <button type="button" aria-pressed={isOn} onClick={() => setQuery({ [name]: isOn ? null : value })}>
      {children} <span class="muted">{formatNumber(count)}</span>
    </button>
  );
}

/** It lists what is on the map, and whatever the filter names. */
export function Legend({ counts, filter }: { counts: Tally; filter: Filter }): JSX.Element {
  const colours = useTeamColours();
  const teams = [...new Set([...counts.teams.keys(), filter.team])].filter(Boolean).sort();
  const marks = MARKS.filter(({ key }) => counts.marks.has(key) || key === filter.mark || key === "free");
  return (
    <div class="gpu-legend">
      {teams.length > 0 && (
        <div role="group" aria-label="Show one team">
          {teams.map((team) => (
            <Entry key={team} name="team" value={team} filter={filter} count={counts.teams.get(team) ?? 0}>
              <Swatch colour={colours(team)} />
              {team}
            </Entry>
          ))}
        </div>
      )}
      <div role="group" aria-label="Show one state">
        {marks.map(({ key, label, sample }) => (
          <Entry key={key} name="mark" value={key} filter={filter} count={counts.marks.get(key) ?? 0}>
            <Chip gpu={sample} node={NO_NODE} colours={neutral} />
            {label}
          </Entry>
        ))}
      </div>
    </div>
  );
}
