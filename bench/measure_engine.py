"""The engine alone under a long backlog: each event with its pass, as engine_events.c times it."""

import itertools
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from .figures import Figure, percentile
from .processes import BUILD
from .workload import HOUR, Workload

NODES = 10_000
WAITING = 100_000
# The backlog's age in hours, and the events to warm up with and to measure. By default, jobs
# rebalance after 12 hours, and have GPUs held for them after 24.
RUNS = [(6, 2_000, 5_000), (30, 300, 700)]
RUNNING_PER_NODE = 2  # roughly


def write_trace(folder: Path, backlog_s: float, events: int) -> Path:
    """Seven teams in ten have a backlog. The rest use less than they own, and so reclaim.

    The first jobs were submitted over `backlog_s`. Each of the others comes when there is room for
    it in the queue, so its time in the file only says that it is not one of the first.
    """
    workload = Workload(NODES)
    is_busy = [workload.random.random() < 0.7 for _ in workload.teams]

    def jobs(light: float) -> Iterator[tuple[float, str]]:
        return workload.jobs([team.owned_gpus * (1 if busy else light)
                              for team, busy in zip(workload.teams, is_busy)])

    count = WAITING + NODES * RUNNING_PER_NODE
    first = ((backlog_s * index / count, row) for index, (_, row) in zip(range(count), jobs(0.05)))
    later = ((backlog_s, row) for _, row in itertools.islice(jobs(0.3), events))
    workload.write(folder, itertools.chain(first, later))
    return folder


class Event(NamedTuple):
    kind: str
    ms: float
    decisions: int
    victims: int
    waiting: int


def time_events(folder: Path, count: int) -> list[Event]:
    output = subprocess.run([BUILD / "bench/engine_events", folder, str(WAITING), str(count)],
                            check=True, stdout=subprocess.PIPE, text=True).stdout
    events = [Event(kind, float(ms), *map(int, counts))
              for kind, ms, *counts in map(str.split, output.splitlines())]
    assert len(events) == count
    return events


def measure(folder: Path) -> Iterator[Figure]:
    for hours, warm_up, measured in RUNS:
        trace = write_trace(folder / str(hours), hours * HOUR, warm_up + measured)
        events = time_events(trace, warm_up + measured)[warm_up:]
        assert min(event.waiting for event in events) > WAITING * 0.99
        plain = [event.ms for event in events if not event.victims]
        preempting = [event.ms for event in events if event.victims]
        yield Figure(f"a backlog of {hours} hours, p99 of an event", "ms", percentile(plain, 99),
                     at_most=1)
        for kind in ("arrival", "ending"):
            yield Figure(f"  median of an {kind}", "ms",
                         percentile([event.ms for event in events if event.kind == kind], 50))
        yield Figure(f"  p99 of the {len(preempting)} that preempt", "ms",
                     percentile(preempting, 99), at_most=10)
        yield Figure("  p99 of an event's decisions", "",
                     percentile([event.decisions for event in events], 99))
