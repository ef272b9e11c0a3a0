"""Start-up on a large cluster in which four pods of five run, and the others must wait.

Each start has one new pod to place, and the scheduler counts as deciding once that is bound. Memory
is read a few seconds later. gpuaas starts twice: with no ledger, when it must record every pod,
and then with the one it made."""

import time
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from . import kube_objects as objects
from .figures import Figure
from .kube_cluster import PEER, Cluster, Scheduler, await_binding
from .kube_objects import GPUS_PER_NODE, Request
from .processes import cpu_seconds, peak_mebibytes

TEAMS = [f"team-{number}" for number in range(objects.scaled(100))]
NODES_PER_TEAM = 50
NODES = len(TEAMS) * NODES_PER_TEAM
PODS = NODES * 10
LATECOMERS = "latecomers"  # who own the last node, which is empty
POLICY = objects.policy({**dict.fromkeys(TEAMS, NODES_PER_TEAM * GPUS_PER_NODE),
                         TEAMS[-1]: (NODES_PER_TEAM - 1) * GPUS_PER_NODE,
                         LATECOMERS: GPUS_PER_NODE})
AFTERMATH_S = 3


class Result(NamedTuple):
    wall_s: float
    cpu_s: float
    peak_mib: float


def pods() -> Iterator[Request]:
    """Those that wait need a whole node, which the first latecomer's pod has spoilt."""
    yield objects.pod(LATECOMERS, "first", nodeName=objects.node_name(NODES - 1))
    running = (NODES - 1) * GPUS_PER_NODE
    for number in range(running):
        node = number // GPUS_PER_NODE
        pod = objects.pod(TEAMS[node // NODES_PER_TEAM], f"pod-{number}",
                          nodeName=objects.node_name(node))
        yield objects.as_left_by_gpuaas(pod, number + 1, "guaranteed")
    for number in range(running + 1, PODS):
        yield objects.pod(TEAMS[number % len(TEAMS)], f"pod-{number}", GPUS_PER_NODE)


def fill(cluster: Cluster) -> None:
    cluster.add_accounts()
    # Or kube-scheduler would first try each pod that waits.
    cluster.call("POST", "/apis/scheduling.k8s.io/v1/priorityclasses",
                 {"metadata": {"name": "first"}, "value": 1000})
    cluster.send(chain(map(objects.namespace, [*TEAMS, LATECOMERS]), objects.nodes(NODES)))
    cluster.send(pods())


def start(cluster: Cluster, scheduler: Scheduler, name: str) -> Result:
    cluster.call(*objects.pod(LATECOMERS, name, priorityClassName="first"))
    with cluster.watch_bound_pods() as changes:
        began = time.monotonic()
        with scheduler as process:
            await_binding(changes, name)
            wall_s, cpu_s = time.monotonic() - began, cpu_seconds(process.pid)
            time.sleep(AFTERMATH_S)
            result = Result(wall_s, cpu_s, peak_mebibytes(process.pid))
    node = cluster.call("GET", objects.pod_path(LATECOMERS, name))["spec"]["nodeName"]
    if node != objects.node_name(NODES - 1):
        raise RuntimeError(f"the new pod was bound to {node}, which is full")
    return result


def measure(folder: Path) -> Iterator[Figure]:
    with Cluster(folder / "cluster") as cluster:
        fill(cluster)
        peer = start(cluster, cluster.kube_scheduler(), "for-the-peer")
        for number, occasion in enumerate(("First start", "Restart")):
            ours = start(cluster, cluster.gpuaas(POLICY), f"for-start-{number}")
            what = f"{occasion}, {objects.sized(NODES, PODS)}"
            yield Figure(f"{what}, CPU until deciding", "s", ours.cpu_s, at_most=15)
            yield Figure(f"{what}, peak memory", "MiB", ours.peak_mib, at_most=300)
            yield Figure(f"{what}, time until deciding", "s", ours.wall_s, PEER, peer.wall_s)
            yield Figure(f"{what}, CPU until deciding", "s", ours.cpu_s, PEER, peer.cpu_s)
            yield Figure(f"{what}, peak memory", "MiB", ours.peak_mib, PEER, peer.peak_mib)
