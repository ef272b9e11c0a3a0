"""Existing manifests need one more line, and the kubelet is given what it always was."""

import copy

import kube_api
from kube_story import Story, condition, policy

SPEC = {"containers": [{
    "name": "main", "image": "example.com/train:1.2", "command": ["python", "train.py"],
    "args": ["--name", "a b", "", "é"], "workingDir": "/work",
    "env": [{"name": "RATE", "value": "3e-4"}, {"name": "CUDA_VISIBLE_DEVICES", "value": "1,0"}],
    "volumeMounts": [{"name": "shm", "mountPath": "/dev/shm"}],
    "resources": {"limits": {kube_api.GPU: "2"}}}],
    "volumes": [{"name": "shm", "emptyDir": {"medium": "Memory"}}],
    "automountServiceAccountToken": False}  # its volume has a random name


def manifest(kind, namespace, **more):
    spec = copy.deepcopy(SPEC) | more
    labels = {"kind": kind}
    template = {"metadata": {"labels": labels}, "spec": spec}
    if kind != "Deployment":
        spec["restartPolicy"] = "Never"
    return {"kind": kind, "metadata": {"name": "work", "namespace": namespace, "labels": labels},
            "spec": {"Pod": spec, "Job": {"backoffLimit": 0, "template": template},
                     "Deployment": {"selector": {"matchLabels": labels},
                                    "template": template}}[kind]}


def test_three_workloads_run_with_one_line_added_and_nothing_else_altered(cluster):
    def specs(pods):
        return {pod["metadata"]["labels"]["kind"]: {
            key: value for key, value in pod["spec"].items()
            if key not in ("schedulerName", "nodeName")} for pod in pods}
    story = Story(cluster, 1, policy(vision=8))
    made = {}
    for kind in "Pod", "Job", "Deployment":
        cluster.create(manifest(kind, "before"))
        made[kind] = cluster.create(manifest(kind, "vision", schedulerName="gpuaas"))
    running = story.pods(3, "vision")
    usual = specs(story.pods(3, "before", "Pending"))
    assert specs(cluster.kubelet.started) == specs(running) == usual and len(usual) == 3

    cluster.kubelet.finish(story.pods(1, "vision", job="work")[0])
    story.until(made["Job"], lambda job: condition(job, "Complete"), "to complete")
    cluster.kubelet.finish(made["Pod"], 3)
    story.wait(lambda: [job["exit_status"] for job in story.jobs() if job["name"] == "work"] == [3],
               "the pod's own exit status")
