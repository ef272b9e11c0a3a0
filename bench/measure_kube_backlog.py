"""A backlog of one-GPU pods that fills the cluster exactly.

The clock runs from a contender's launch until a watch has shown the last pod bound. CPU and memory
are read later, once the Events and labels that follow the bindings are written too."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import chain, islice
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from . import kube_objects as objects
from .figures import Figure
from .kube_cluster import PEER, Cluster, Scheduler
from .kube_objects import GPUS_PER_NODE
from .processes import cpu_seconds, peak_mebibytes

NODES = objects.scaled(500)
PODS = NODES * GPUS_PER_NODE
TEAMS = [f"team-{number}" for number in range(4)]
NAMES = [(TEAMS[number % len(TEAMS)], f"pod-{number}") for number in range(PODS)]
ROUNDS = 2


class Result(NamedTuple):
    pods_per_second: float
    binding_cpu_s: float
    cpu_s: float
    peak_mib: float


def fill(cluster: Cluster) -> None:
    cluster.add_accounts()
    cluster.send(chain(map(objects.namespace, TEAMS), objects.nodes(NODES)))
    cluster.send(objects.pod(*name) for name in NAMES)


def gpuaas(cluster: Cluster) -> Scheduler:
    return cluster.gpuaas(objects.policy(dict.fromkeys(TEAMS, PODS // len(TEAMS))))


def bare_bindings(cluster: Cluster) -> Scheduler:
    return cluster.sender((objects.binding(*name, objects.node_name(number // GPUS_PER_NODE))
                           for number, name in enumerate(NAMES)), "gpuaas.kubeconfig")


def drain(cluster: Cluster, contender: Callable[[Cluster], Scheduler]) -> Result:
    scheduler = contender(cluster)
    with cluster.watch_bound_pods() as changes:
        cluster.settle()
        began = time.monotonic()
        with scheduler as process:
            bound = (change for change in changes if change.is_binding)
            rate = sum(1 for _ in islice(bound, PODS)) / (time.monotonic() - began)
            if contender is bare_bindings:
                result = Result(rate, 0, 0, 0)
            else:
                binding_cpu_s = cpu_seconds(process.pid)
                cluster.settle(process)
                result = Result(rate, binding_cpu_s, cpu_seconds(process.pid),
                                peak_mebibytes(process.pid))
    placed = Counter(pod["spec"].get("nodeName") for pod in cluster.pods()["items"])
    if placed != dict.fromkeys(map(objects.node_name, range(NODES)), GPUS_PER_NODE):
        raise RuntimeError("the pods do not fill each node exactly")
    return result


def measure(folder: Path) -> Iterator[Figure]:
    with Cluster(folder / "filled") as filled:
        fill(filled)
    results: dict[Callable[[Cluster], Scheduler], list[Result]] = {
        gpuaas: [], Cluster.kube_scheduler: [], bare_bindings: []}
    for turn in range(ROUNDS):
        for contender, rounds in results.items():
            with filled.copy(folder / f"{contender.__name__}-{turn}") as cluster:
                rounds.append(drain(cluster, contender))
    ours, peer, bare = (Result(*map(fmean, zip(*rounds))) for rounds in results.values())
    what = f"Backlog, {objects.sized(NODES, PODS)}"
    yield Figure(what, "pods/s", ours.pods_per_second, PEER, peer.pods_per_second, at_least=2.5)
    yield Figure(what, "pods/s", ours.pods_per_second, "bare Binding requests",
                 bare.pods_per_second, at_least=0.7)
    yield Figure(f"{what}, CPU", "s", ours.cpu_s, PEER, peer.cpu_s, at_most=1 / 5)
    yield Figure(f"{what}, CPU until the last is bound", "s", ours.binding_cpu_s, PEER,
                 peer.binding_cpu_s)
    yield Figure(f"{what}, peak memory", "MiB", ours.peak_mib, PEER, peer.peak_mib, at_most=1 / 3)
