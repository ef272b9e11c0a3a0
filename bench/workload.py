"""A seeded, made-up cluster with its policy and its jobs, in the files that `simulate` reads."""

import itertools
import math
import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

HOUR = 3600
DAY = 24 * HOUR
NODES_PER_TEAM = 10
OWNED = 0.8  # of the GPUs

# Name, part of the nodes, GPUs, CPUs and GiB of each.
MODELS = [("H100", 0.5, 8, 128, 1024), ("A100", 0.3, 8, 96, 768), ("L40S", 0.2, 4, 48, 384)]
# GPUs of a replica, replicas, and jobs in a hundred.
SIZES = [(0.25, 1, 6), (0.5, 1, 8), (1, 1, 42), (2, 1, 13), (4, 1, 12), (8, 1, 13),
         (8, 2, 3.5), (8, 4, 1.7), (8, 8, 0.8)]
# CPUs and GiB for each GPU.
APPETITES = [(4, 32), (8, 64), (12, 96)]
MEDIAN_S, SPREAD, LONGEST_S = 3000, 1.3, 2 * DAY  # of the log-normal run times


@dataclass(frozen=True)
class Team:
    name: str
    model: str
    node_gpus: int
    owned_gpus: int
    appetite: tuple[int, int]


class Workload:
    """Each team owns GPUs of one model; a few own hundreds, and most a few dozen."""

    def __init__(self, nodes: int) -> None:
        self.random = random.Random(1)
        self.nodes = [model for model in MODELS for _ in range(round(nodes * model[1]))]
        self.gpus = sum(node[2] for node in self.nodes)
        self.teams: list[Team] = []
        for model, part, gpus, _, _ in MODELS:
            sizes = [self.random.lognormvariate(0, 0.8)
                     for _ in range(round(nodes * part / NODES_PER_TEAM))]
            scale = nodes * part * gpus * OWNED / sum(sizes)
            self.teams += [Team(f"{model.lower()}-{index}", model, gpus, int(size * scale),
                                self.random.choice(APPETITES)) for index, size in enumerate(sizes)]

    def jobs(self, weights: Sequence[float]) -> Iterator[tuple[float, str]]:
        """Without end, from teams with these weights: GPU-seconds, and the cells of a row."""
        draw = self.random.random
        by_team = list(itertools.accumulate(weights))
        by_size = list(itertools.accumulate(size[2] for size in SIZES))
        while True:
            for team, (gpus, replicas, _) in zip(
                    self.random.choices(self.teams, cum_weights=by_team, k=1000),
                    self.random.choices(SIZES, cum_weights=by_size, k=1000)):
                gpus = min(gpus, team.node_gpus)
                cpus, gib = team.appetite if draw() < 0.8 else self.random.choice(APPETITES)
                duration = min(self.random.lognormvariate(math.log(MEDIAN_S), SPREAD), LONGEST_S)
                model = team.model if draw() < 0.8 else ""
                job_class = "opportunistic" if draw() < 0.1 else ""
                priority = 10 if draw() < 0.05 else 0
                checkpoint = 1800 if draw() < 0.5 else ""
                yield (gpus * replicas * duration,
                       f"{team.name},{duration:.3f},{gpus},{replicas},{gpus * cpus},"
                       f"{int(gpus * gib * 1024)},{model},{job_class},{priority},{checkpoint},"
                       f"{5 + int(draw() * 55)}")

    def write(self, folder: Path, jobs: Iterable[tuple[float, str]]) -> None:
        """The jobs are each a submit time, and a row from jobs(). The rules are the defaults."""
        folder.mkdir()
        (folder / "policy.yaml").write_text("teams:\n" + "".join(
            f"  {team.name}: {{guarantee: {{{team.model}: {team.owned_gpus}}}}}\n"
            for team in self.teams))
        (folder / "nodes.csv").write_text("name,model,gpus,cpus,memory_mib\n" + "".join(
            f"n{index},{model},{gpus},{cpus},{gib * 1024}\n"
            for index, (model, _, gpus, cpus, gib) in enumerate(self.nodes)))
        with (folder / "jobs.csv").open("w") as file:
            file.write("id,submit,team,duration,gpus,replicas,cpus,memory_mib,model,class,"
                       "priority,checkpoint,stop_delay\n")
            file.writelines(f"j{index},{submit:.3f},{row}\n"
                            for index, (submit, row) in enumerate(jobs))
