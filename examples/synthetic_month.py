#!/usr/bin/env python3
"""Prints synthetic-month.csv: four made-up weeks of the three teams in policy.yaml.

No real cluster is behind it. People submit in office hours, and each owner has a deadline, in a
week of its own, before which it wants more GPUs than it has.
"""

import argparse
import csv
import random
import sys
from collections.abc import Iterator
from typing import NamedTuple

HOUR = 3600
DAY = 24 * HOUR


class Habit(NamedTuple):
    team: str
    kind: str
    per_day: float
    sizes: tuple[int, ...]  # GPUs; over 8 means whole nodes
    hours: tuple[float, float]
    model: str
    saves: bool


HABITS = (
    Habit("vision", "train", 2.6, (4, 8, 8, 16), (8, 30), "H100", True),
    Habit("vision", "eval", 14, (1, 1, 2, 4), (0.2, 2.5), "H100", False),
    Habit("speech", "train", 2.4, (4, 4, 8), (8, 26), "H100", True),
    Habit("speech", "sweep", 12, (1, 1, 2), (0.5, 4), "A100|H100", True),
    Habit("students", "study", 14, (1, 1, 2, 4), (1, 9), "A100|H100", True),
)
DEADLINE_WEEKS = {"vision": 1, "speech": 3}


def jobs(rng: random.Random, days: int) -> Iterator[tuple[int, Habit, int, int]]:
    """Each job's submission, habit, GPUs and minutes.

    It draws only on random(), which gives the same numbers in every version of Python.
    """
    for day in range(days):
        for habit in HABITS:
            pace = 0.4 if day % 7 >= 5 else 1.0
            if DEADLINE_WEEKS.get(habit.team) == day // 7 % 4:
                pace *= 2
            for _ in range(int(habit.per_day * pace + rng.random())):
                submit = day * DAY + int((8 + 11 * rng.random()) * HOUR)
                least, most = habit.hours
                minutes = int(60 * (least + (most - least) * rng.random() ** 2))
                yield submit, habit, habit.sizes[int(rng.random() * len(habit.sizes))], minutes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--days", type=int, default=28)
    options = parser.parse_args()
    out = csv.writer(sys.stdout, lineterminator="\n")
    out.writerow([f"Synthetic jobs: made up by synthetic_month.py with seed {options.seed}"])
    out.writerow("id team submit duration gpus replicas model checkpoint restart_cost".split())
    drawn = sorted(jobs(random.Random(options.seed), options.days))
    for number, (submit, habit, gpus, minutes) in enumerate(drawn, 1):
        saving = ("30m", "2m") if habit.saves else ("", "")
        out.writerow([f"{habit.kind}-{number}", habit.team, submit, f"{minutes}m", min(gpus, 8),
                      max(gpus // 8, 1), habit.model, *saving])


if __name__ == "__main__":
    main()
