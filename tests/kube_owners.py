"""Other projects' kinds of workload, and the objects that their controllers make of them.

None of those controllers runs here. The definitions accept any fields, and each function makes what
the controller's source does. Jobs and StatefulSets get their pods from the real controller manager.
"""

import contextlib

import pytest

import kube_api
from kube_api import address_of
from kube_story import annotation
from serving import wait_for

DEFINITIONS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
LWS = "leaderworkerset.sigs.k8s.io/"


class Kind:
    def __init__(self, api_version, name, scope="Namespaced", has_status=True):
        self.api_version = api_version
        self.group, self.version = api_version.split("/")
        self.name = name
        self.plural = name.lower() + ("es" if name.endswith("s") else "s")
        self.scope = scope
        self.has_status = has_status

    def path(self, name=None, namespace=None):
        return "/".join(filter(None, ["/apis", self.api_version,
                                      namespace and f"namespaces/{namespace}", self.plural, name]))

    def define(self, api, **spec):
        name = f"{self.plural}.{self.group}"
        api.call("POST", DEFINITIONS, {"metadata": {"name": name}, "spec": {
            "group": self.group, "scope": self.scope, "versions": [self.version_entry()],
            "names": {"kind": self.name, "plural": self.plural}, **spec}})

        def is_established():
            conditions = api.call("GET", f"{DEFINITIONS}/{name}")["status"]["conditions"] or []
            return any((found["type"], found["status"]) == ("Established", "True")
                       for found in conditions)
        wait_for(is_established, f"{name} to be established")

    def version_entry(self):
        schema = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
        return {"name": self.version, "served": True, "storage": True,
                "schema": {"openAPIV3Schema": schema},
                "subresources": {"status": {}} if self.has_status else {}}

    def undefine(self, api):
        path = f"{DEFINITIONS}/{self.plural}.{self.group}"
        api.call("DELETE", path, tolerate=[404])
        wait_for(lambda: api.request("GET", path)[0] == 404, f"{self.plural} to be undefined")

    def create(self, cluster, name, namespace, spec=None, labels=None, annotations=None, owner=None,
               **fields):
        if namespace:
            cluster.namespace(namespace)
        metadata = {"name": name, "labels": labels, "annotations": annotations,
                    "ownerReferences": owner and references(owner)}
        return cluster.api.call("POST", self.path(None, namespace), {
            "apiVersion": self.api_version, "kind": self.name, "metadata": metadata,
            "spec": spec or {}, **fields})

    def fresh(self, cluster, item):
        return cluster.api.call("GET", self.path(*address_of(item)))

    def change(self, cluster, item, change, part=""):
        return cluster.api.call("PATCH", self.path(*address_of(item)) + part, change,
                                content_type="application/merge-patch+json")

    def clear(self, api):
        for item in api.call("GET", self.path())["items"]:
            api.call("DELETE", self.path(*address_of(item)), tolerate=[404])


JOB_SET = Kind("jobset.x-k8s.io/v1alpha2", "JobSet")
TRAIN_JOB = Kind("trainer.kubeflow.org/v1alpha1", "TrainJob")
LEADER_WORKER_SET = Kind("leaderworkerset.x-k8s.io/v1", "LeaderWorkerSet")
PYTORCH_JOB = Kind("kubeflow.org/v1", "PyTorchJob")
MPI_JOB = Kind("kubeflow.org/v2beta1", "MPIJob")
OLD_MPI_JOB = Kind("kubeflow.org/v1", "MPIJob")
RAY_CLUSTER = Kind("ray.io/v1", "RayCluster")
RAY_JOB = Kind("ray.io/v1", "RayJob")
VOLCANO_JOB = Kind("batch.volcano.sh/v1alpha1", "Job")
VOLCANO_GROUP = Kind("scheduling.volcano.sh/v1beta1", "PodGroup")
OLD_VOLCANO_GROUP = Kind("scheduling.volcano.sh/v1beta1", "PodGroup", has_status=False)
KAI_GROUP = Kind("scheduling.run.ai/v2alpha2", "PodGroup")
COSCHEDULING_GROUP = Kind("scheduling.x-k8s.io/v1alpha1", "PodGroup")
KUEUE_PRIORITY = Kind("kueue.x-k8s.io/v1beta2", "WorkloadPriorityClass", "Cluster")
OLD_KUEUE_PRIORITY = Kind("kueue.x-k8s.io/v1beta1", "WorkloadPriorityClass", "Cluster")
ALWAYS_DEFINED = [JOB_SET, TRAIN_JOB, LEADER_WORKER_SET, PYTORCH_JOB, MPI_JOB, RAY_CLUSTER, RAY_JOB,
                  VOLCANO_JOB, KAI_GROUP]


@pytest.fixture(scope="module")
def definitions(control_plane):
    for kind in ALWAYS_DEFINED:
        kind.define(control_plane.api)
    yield
    for kind in ALWAYS_DEFINED:
        kind.undefine(control_plane.api)


@pytest.fixture
def define(definitions, cluster):
    """Defines further kinds for one test."""
    with contextlib.ExitStack() as undoing:
        def add(*kinds):
            for kind in kinds:
                undoing.callback(kind.undefine, cluster.api)
                kind.define(cluster.api)
        for kind in ALWAYS_DEFINED:
            undoing.callback(kind.clear, cluster.api)
        yield add


def job_id(pod):
    return annotation(pod, "gpuaas.io/job")


def run_as_one(story, pods):
    """The id of their job."""
    job, = {job_id(story.runs(pod)) for pod in pods}
    return job


def references(owner):
    return [{"apiVersion": owner.get("apiVersion", "v1"), "kind": owner.get("kind", "Pod"),
             "name": owner["metadata"]["name"], "uid": owner["metadata"]["uid"],
             "controller": True}]


def labelled(template, labels):
    metadata = template["metadata"]
    return {**template, "metadata": {**metadata, "labels": {**metadata["labels"], **labels}}}


def create_for(cluster, owner, kind, name, spec, **metadata):
    return cluster.create({"kind": kind, "spec": spec, "metadata": {
        **metadata, "name": name, "namespace": owner["metadata"]["namespace"],
        "ownerReferences": references(owner)}})


def pod_for(cluster, owner, name, template, labels=None):
    made = labelled(template, labels or {})
    return create_for(cluster, owner, "Pod", name, made["spec"], **made["metadata"])


def replicated_job(name, replicas, pods, gpus, labels=None):
    spec = {"parallelism": pods, "completions": pods, "completionMode": "Indexed",
            "backoffLimit": 0, "template": kube_api.template(gpus, labels, restartPolicy="Never")}
    return {"name": name, "replicas": replicas, "template": {"spec": spec}}


def start_replicated_job(cluster, job_set, name):
    """Its Jobs."""
    entry, = (job for job in job_set["spec"]["replicatedJobs"] if job["name"] == name)
    spec = entry["template"]["spec"]
    labels = {"jobset.sigs.k8s.io/jobset-name": job_set["metadata"]["name"],
              "jobset.sigs.k8s.io/replicatedjob-name": name}
    return [create_for(cluster, job_set, "Job", f"{job_set['metadata']['name']}-{name}-{index}",
                       {**spec, "template": labelled(spec["template"], labels)}, labels=labels)
            for index in range(entry["replicas"])]


def start_group(cluster, owner, group, leader=None):
    """The StatefulSet of a LeaderWorkerSet's leader, or that of the leader's workers. A webhook
    would give each pod its indexes; here a StatefulSet has one leader, and workers share one."""
    name = owner["metadata"]["name"]
    pattern = owner["spec"]["leaderWorkerTemplate"]
    labels = {LWS + "name": name, LWS + "group-index": str(group),
              LWS + "worker-index": "1" if leader else "0"}
    return create_for(cluster, leader or owner, "StatefulSet",
                      f"{name}-{group}" + "-workers" * bool(leader), {
                          "replicas": pattern["size"] - 1 if leader else 1,
                          "podManagementPolicy": "Parallel", "selector": {"matchLabels": labels},
                          "template": labelled(pattern["workerTemplate"], labels)})


def kubeflow_pod(cluster, job, role, index=0):
    roles, = (value for key, value in job["spec"].items() if key.endswith("ReplicaSpecs"))
    name = job["metadata"]["name"]
    return pod_for(cluster, job, f"{name}-{role.lower()}-{index}", roles[role]["template"], {
        "training.kubeflow.org/job-name": name, "training.kubeflow.org/replica-type": role.lower(),
        "training.kubeflow.org/replica-index": str(index)})


def ray_pod(cluster, ray, worker=None):
    """The head, or the worker of this number."""
    name = ray["metadata"]["name"]
    is_head = worker is None
    group = ray["spec"]["headGroupSpec"] if is_head else ray["spec"]["workerGroupSpecs"][0]
    return pod_for(cluster, ray, f"{name}-head" if is_head else f"{name}-worker-{worker}",
                   group["template"],
                   {"ray.io/cluster": name, "ray.io/node-type": "head" if is_head else "worker"})
