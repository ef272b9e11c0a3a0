"""One pod at a time, on a cluster that is all but full of borrowers.

Borrowers take the last free GPUs, and then each of an owner's pods needs a victim. The clock runs
from sending the new pod until a watch shows it bound, or its victim terminating, which is when a
kubelet sends SIGTERM. For kube-scheduler, the owner's pods have a higher PriorityClass."""

import time
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from . import kube_objects as objects
from .figures import Figure, percentile
from .kube_cluster import PEER, Change, Cluster, Scheduler, await_binding
from .kube_objects import GPUS_PER_NODE, Request

NODES = objects.scaled(500)
GPUS = NODES * GPUS_PER_NODE
SAMPLES = min(40, NODES)
PAUSE_S = 0.1  # for the writes that follow a decision


def fill(cluster: Cluster) -> None:
    cluster.add_accounts()
    cluster.call("POST", "/apis/scheduling.k8s.io/v1/priorityclasses",
                 {"metadata": {"name": "owner"}, "value": 1000})
    cluster.send(chain(map(objects.namespace, ("owners", "guests")), objects.nodes(NODES)))
    running = range(SAMPLES, GPUS)
    cluster.send(objects.pod("guests", f"pod-{number}", nodeName=objects.node_name(number % NODES))
                 for number in running)
    cluster.send(objects.started("guests", f"pod-{number}") for number in running)


def gpuaas(cluster: Cluster) -> Scheduler:
    return cluster.gpuaas(objects.policy({"owners": GPUS, "guests": 0}))


def create(cluster: Cluster, pod: Request) -> float:
    """Returns when it was sent."""
    time.sleep(PAUSE_S)
    began = time.monotonic()
    cluster.call(*pod)
    return began


def time_binding(cluster: Cluster, changes: Iterator[Change], name: str) -> float:
    began = create(cluster, objects.pod("guests", name))
    await_binding(changes, name)
    taken = time.monotonic() - began
    cluster.call(*objects.started("guests", name))
    return taken * 1000


def time_notice(cluster: Cluster, changes: Iterator[Change], name: str) -> float:
    began = create(cluster, objects.pod("owners", name, priorityClassName="owner"))
    victim = next(pod for _, pod in changes if pod.get("deletionGracePeriodSeconds"))
    taken = time.monotonic() - began
    time.sleep(PAUSE_S)
    cluster.call("DELETE", objects.pod_path("guests", victim["name"]), {"gracePeriodSeconds": 0})
    await_binding(changes, name)
    cluster.call(*objects.started("owners", name))
    return taken * 1000


def sample(cluster: Cluster, scheduler: Scheduler) -> tuple[list[float], list[float]]:
    with scheduler as process:
        cluster.settle(process)
        with cluster.watch_bound_pods() as changes:
            bindings = [time_binding(cluster, changes, f"pod-{n}") for n in range(SAMPLES)]
            notices = [time_notice(cluster, changes, f"owner-{n}") for n in range(SAMPLES)]
    if len(cluster.pods(fieldSelector="status.phase=Running")["items"]) != GPUS:
        raise RuntimeError("the cluster should be full again")
    return bindings, notices


def measure(folder: Path) -> Iterator[Figure]:
    with Cluster(folder / "filled") as filled:
        fill(filled)
    samples = []
    for contender in (gpuaas, Cluster.kube_scheduler):
        with filled.copy(folder / contender.__name__) as cluster:
            samples.append(sample(cluster, contender(cluster)))
    for what, ours, theirs in zip(("Create to bound", "Create to victim told"), *samples):
        what = f"{what}, {objects.sized(NODES, GPUS)}"
        yield Figure(f"{what}, median", "ms", percentile(ours, 50), PEER, percentile(theirs, 50),
                     at_most=1)
        yield Figure(f"{what}, p90", "ms", percentile(ours, 90), PEER, percentile(theirs, 90))
