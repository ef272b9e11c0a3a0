"""`gpuaas simulate`, from reading its files to printing its summary.

GPUAAS_VENUS names a folder with the Venus trace as policy.yaml, nodes.csv and jobs.csv.
"""

import itertools
import json
import math
import os
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .figures import Figure, Unavailable, percentile
from .processes import PROGRAM
from .workload import DAY, Workload

JOBS_PER_NODE = 100
DAILY_SWING = 0.3
LOAD = 0.7  # offered, on average; each day's peak nearly fills the cluster
OVERLOAD = 0.9  # each day then has hours with more work than GPUs


@dataclass(frozen=True)
class Run:
    seconds: float
    mebibytes: float
    summary: dict[str, Any]


def simulate(folder: Path) -> Run:
    began = time.monotonic()
    with subprocess.Popen([PROGRAM, "simulate", "--json", "--policy", folder / "policy.yaml",
                           "--nodes", folder / "nodes.csv", "--jobs", folder / "jobs.csv"],
                          stdout=subprocess.PIPE) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.monotonic() - began
    assert status == 0, f"simulate failed on {folder}"
    summary = json.loads(output)
    assert summary["finished"] == summary["jobs"], f"not every job of {folder} finished"
    return Run(seconds, usage.ru_maxrss / 1024, summary)


def median_run(folder: Path, count: int) -> Run:
    runs = [simulate(folder) for _ in range(count)]
    median = percentile([run.seconds for run in runs], 50)
    return next(run for run in runs if run.seconds == median)


def write_trace(folder: Path, nodes: int, load: float) -> Path:
    """Teams want between 0.4 and 1.6 times the average for what they own."""
    workload = Workload(nodes)
    jobs = workload.jobs([team.owned_gpus * workload.random.uniform(0.4, 1.6)
                          for team in workload.teams])
    sample = [gpu_seconds for gpu_seconds, _ in itertools.islice(jobs, 100_000)]
    per_second = load * workload.gpus * len(sample) / sum(sample)

    def arrivals() -> Iterator[tuple[float, str]]:
        now = 0.0
        for _, row in itertools.islice(jobs, nodes * JOBS_PER_NODE):
            swing = 1 + DAILY_SWING * math.sin(2 * math.pi * now / DAY)
            now += workload.random.expovariate(per_second * swing)
            yield now, row

    workload.write(folder, arrivals())
    return folder


def describe(run: Run) -> Iterator[Figure]:
    borrowed = run.summary["borrowed_gpu_hours"]
    yield Figure("  GPU-hours borrowed", "%",
                 100 * borrowed / (borrowed + run.summary["guaranteed_gpu_hours"]))
    yield Figure("  preemptions", "", run.summary["preemptions"])
    yield Figure("  mean wait", "s", run.summary["mean_wait_s"])


def measure(folder: Path) -> Iterator[Figure]:
    venus = os.environ.get("GPUAAS_VENUS")
    if venus:
        yield Figure("Venus", "s", median_run(Path(venus), 5).seconds, at_most=1)
    tenth = median_run(write_trace(folder / "tenth", 1_000, LOAD), 3)
    whole = simulate(write_trace(folder / "whole", 10_000, LOAD))
    yield Figure("1,000,000 jobs on 10,000 nodes", "s", whole.seconds, at_most=60)
    yield Figure("  peak memory", "MiB", whole.mebibytes, at_most=1024)
    yield from describe(whole)
    yield Figure("ten times the jobs and nodes", "s", whole.seconds, "a tenth", tenth.seconds,
                 at_most=15)
    # At full size this would take too long, so it shows only what a backlog costs.
    overloaded = simulate(write_trace(folder / "overloaded", 1_000, OVERLOAD))
    yield Figure("100,000 jobs on 1,000 nodes, overloaded each day", "s", overloaded.seconds)
    yield from describe(overloaded)
    if not venus:
        raise Unavailable("Venus; set GPUAAS_VENUS to the folder of that trace")
