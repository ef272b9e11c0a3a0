"""Preemption with a real kubelet and real containers. It needs root and cgroup v1, so it is not
part of `make test`: run `make test-real-node`."""

import pytest

import kube_api
from cluster import ROOT, Scheduler
from serving import wait_for

POLICY = {"teams": {"owner": {"guarantee": 2, "namespaces": ["owner"]},
                    "guest": {"namespaces": ["guest"]}},
          "preemption": {"grace": "20s"}}

# It exits 0 on SIGTERM, which would make an evicted Job Complete before its work is done.
TRAINING = """
if [ -e /data/saved ]; then touch /data/resumed; exit 0; fi
trap 'touch /data/saved; exit 0' TERM
touch /data/training
while true; do sleep 1 & wait; done
"""
URGENT = "test -e /data/saved && test ! -e /data/resumed && touch /data/owner-ran"


@pytest.fixture
def data(control_plane, tmp_path):
    """A folder that the node's containers see as /data."""
    folder = tmp_path / "data"
    folder.mkdir()
    control_plane.run(ROOT / "scripts/real-node", "up", tmp_path / "node", control_plane.folder, 2)
    yield folder
    control_plane.run(ROOT / "scripts/real-node", "down", tmp_path / "node")


def running(script, data):
    container = {"name": "main", "image": "localhost/busybox:test", "command": ["sh", "-c", script],
                 "resources": {"limits": {kube_api.GPU: "2"}},
                 "volumeMounts": [{"name": "data", "mountPath": "/data"}]}
    return {"hostNetwork": True, "containers": [container],
            "volumes": [{"name": "data", "hostPath": {"path": str(data)}}]}


@pytest.fixture
def api(request, program, control_plane, data, tmp_path):
    """Of a cluster with the node, and the service as its scheduler."""
    scheduler = Scheduler(program, control_plane, tmp_path / "scheduler")
    request.addfinalizer(scheduler.close)
    scheduler.start(POLICY)
    return control_plane.api


def test_a_container_gets_sigterm_and_its_job_resumes(api, control_plane, data):
    api.create(kube_api.job("train", control_plane.namespace("guest"), **running(TRAINING, data)))
    wait_for((data / "training").exists, "the borrower's container to run")
    api.create(kube_api.pod("urgent", control_plane.namespace("owner"), **running(URGENT, data)))

    wait_for((data / "saved").exists, "the borrower to get SIGTERM")
    wait_for(lambda: api.get("Pod", "urgent", "owner")["status"]["phase"] == "Succeeded",
             "the owner's pod to run between the borrower's two runs")
    wait_for(lambda: api.get("Job", "train", "guest")["status"].get("completionTime"),
             "the borrower's Job to complete")
    assert (data / "owner-ran").exists() and (data / "resumed").exists()
    status = api.get("Job", "train", "guest")["status"]
    assert (status["succeeded"], status.get("failed", 0)) == (1, 0)


def test_a_job_that_exits_0_at_its_time_limit_has_failed(api, control_plane, data):
    api.create(kube_api.job("slow", control_plane.namespace("guest"), **running(TRAINING, data),
                            labels={"gpuaas.io/time-limit": "8s"}))

    def verdicts():
        conditions = api.get("Job", "slow", "guest")["status"].get("conditions", [])
        return {condition["type"] for condition in conditions} & {"Complete", "Failed"}
    assert wait_for(verdicts, "the Job to end") == {"Failed"}
    assert (data / "saved").exists()


@pytest.mark.parametrize("container, result", [
    ({"command": ["sh", "-c", 'printf "%s|" "$@" >/data/result', "-"], "args": ["a b", "", "é"]},
     "a b||é|"),
    ({"command": ["sh", "-c", 'echo "$RATE in $PWD" >result'], "workingDir": "/data",
      "env": [{"name": "RATE", "value": "3e-4"}]}, "3e-4 in /data\n"),
    ({"command": ["awk", 'BEGIN { for (n = 1; n <= 100; n++) s += n; print s > "/data/result" }']},
     "5050\n")])
def test_a_program_gets_its_usual_arguments_and_environment(api, control_plane, data, container,
                                                            result):
    spec = running("", data)
    spec["containers"][0].update(container)
    pod = kube_api.pod(f"usual-{len(result)}", control_plane.namespace("owner"), **spec)
    api.create(pod)
    wait_for(lambda: api.get("Pod", *kube_api.address_of(pod))["status"]["phase"] == "Succeeded",
             "the program to end")
    assert (data / "result").read_text() == result
