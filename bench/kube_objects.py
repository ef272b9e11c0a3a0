"""The nodes, pods and policies of the Kubernetes benchmarks."""

import os
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

Json = dict[str, Any]

GPUS_PER_NODE = 8
# Both schedulers answer to this name, so that they are given the very same pods.
SCHEDULER_NAME = "gpuaas"
# Below 1, for a quick profile. The figures then say so.
SCALE = float(os.environ.get("GPUAAS_BENCH_SCALE", 1))


class Request(NamedTuple):
    verb: str
    path: str
    body: Json


def scaled(count: int) -> int:
    return max(1, round(count * SCALE))


def sized(nodes: int, pods: int) -> str:
    return f"{nodes:,} nodes, {pods:,} pods" + (f" (SCALED by {SCALE:g})" if SCALE != 1 else "")


def node_name(number: int) -> str:
    return f"node-{number:04}"


def pod_path(namespace: str, name: str) -> str:
    return f"/api/v1/namespaces/{namespace}/pods/{name}"


def namespace(name: str) -> Request:
    return Request("POST", "/api/v1/namespaces", {"metadata": {"name": name}})


def nodes(count: int) -> Iterator[Request]:
    resources = {"cpu": "128", "memory": "1024Gi", "ephemeral-storage": "1024Gi", "pods": "110",
                 "nvidia.com/gpu": str(GPUS_PER_NODE)}
    for name in map(node_name, range(count)):
        labels = {"kubernetes.io/hostname": name, "kubernetes.io/os": "linux",
                  "nvidia.com/gpu.product": "NVIDIA-H100-80GB-HBM3",
                  "nvidia.com/gpu.memory": "81559"}
        yield Request("POST", "/api/v1/nodes", {
            "metadata": {"name": name, "labels": labels},
            "status": {"capacity": resources, "allocatable": resources,
                       "conditions": [{"type": "Ready", "status": "True"}]}})


def pod(namespace: str, name: str, gpus: int = 1, **spec: str) -> Request:
    """Further arguments are fields of its spec."""
    container = {"name": "main", "image": "localhost/train:1", "command": ["python3", "train.py"],
                 "env": [{"name": "RUN", "value": name}],
                 "volumeMounts": [{"name": "shm", "mountPath": "/dev/shm"}],
                 "resources": {"limits": {"nvidia.com/gpu": gpus, "cpu": 4, "memory": "32Gi"}}}
    return Request("POST", f"/api/v1/namespaces/{namespace}/pods", {
        "metadata": {"name": name, "labels": {"app": "train"}},
        "spec": {"schedulerName": SCHEDULER_NAME, "restartPolicy": "Never",
                 "containers": [container],
                 "volumes": [{"name": "shm", "emptyDir": {"medium": "Memory"}}], **spec}})


def as_left_by_gpuaas(request: Request, job: int, tier: str) -> Request:
    """With the marks of a pod that it has placed."""
    metadata = request.body["metadata"]
    metadata["labels"]["gpuaas.io/tier"] = tier
    metadata["annotations"] = {"gpuaas.io/tier": tier, "gpuaas.io/job": str(job)}
    if tier == "guaranteed":
        metadata["annotations"] |= {"gpuaas.io/pinned": "true",
                                    "cluster-autoscaler.kubernetes.io/safe-to-evict": "false",
                                    "karpenter.sh/do-not-disrupt": "true"}
    return request


def binding(namespace: str, name: str, node: str) -> Request:
    return Request("POST", f"{pod_path(namespace, name)}/binding",
                   {"metadata": {"name": name}, "target": {"kind": "Node", "name": node}})


def started(namespace: str, name: str) -> Request:
    """What a kubelet says of a pod that it has started."""
    return Request("PATCH", f"{pod_path(namespace, name)}/status", {"status": {"phase": "Running"}})


def policy(guarantees: Mapping[str, int]) -> Json:
    """Each team has the namespace of its name."""
    return {"teams": {team: {"namespaces": [team], "guarantee": gpus}
                      for team, gpus in guarantees.items()}}
