"""What a benchmark reports, and how it is printed."""

import math
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    """One measurement. With a peer the bound is on ours ÷ theirs, and otherwise on ours."""

    what: str
    unit: str
    ours: float
    peer: str = ""
    theirs: float | None = None
    at_least: float | None = None
    at_most: float | None = None

    @property
    def judged(self) -> float:
        return self.ours if self.theirs is None else self.ours / self.theirs

    @property
    def met(self) -> bool:
        return ((self.at_least is None or self.judged >= self.at_least)
                and (self.at_most is None or self.judged <= self.at_most))

    def __str__(self) -> str:
        parts = [f"{self.what}: {rounded(self.ours)} {self.unit}".rstrip()]
        if self.theirs is not None:
            parts += [f"{self.peer} {rounded(self.theirs)}", f"ratio {rounded(self.judged)}"]
        for words, bound in (("at least", self.at_least), ("at most", self.at_most)):
            if bound is not None:
                parts.append(f"target {words} {rounded(bound)}, {'met' if self.met else 'MISSED'}")
        return "; ".join(parts)


class Unavailable(Exception):
    """A benchmark can't run here. The message says what it lacks."""


def rounded(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def percentile(samples: Sequence[float], percent: float) -> float:
    """By nearest rank, so it is always a value that was measured."""
    return sorted(samples)[max(0, math.ceil(len(samples) * percent / 100) - 1)]
