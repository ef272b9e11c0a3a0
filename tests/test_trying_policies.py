"""An admin compares two policies on one workload, beside a service that goes on undisturbed."""

import json

import serving
from kube_story import Story, policy
from test_server_conformance import submit

server = serving.server


def compare_policies(gpuaas, folder, socket):
    (folder / "nodes.csv").write_text("name,model,gpus\nn1,H100,8\n")
    (folder / "jobs.csv").write_text("id,team,submit,duration,gpus\n" + "".join(
        f"j{n},{'vision' if n % 2 else 'speech'},{n},60,1\n" for n in range(1000)))
    for owner, guest in (("vision", "speech"), ("speech", "vision")):
        (folder / f"{owner}.yaml").write_text(json.dumps(policy(**{owner: 8, guest: {}})))
    result = json.loads(gpuaas(
        "simulate", "--policy", "vision.yaml", "--policy", "speech.yaml", "--nodes", "nodes.csv",
        "--jobs", "jobs.csv", "--json",
        env={"GPUAAS_SOCKET": str(socket), "G_SLICE": "always-malloc"}).stdout)
    scenarios = result["comparison"]["scenarios"]
    assert [scenario["finished"] for scenario in scenarios] == [1000, 1000]
    first, second = ({team["name"]: team["all_jobs_mean_wait_s"] for team in scenario["teams"]}
                     for scenario in scenarios)
    assert first["vision"] < first["speech"] and second["speech"] < second["vision"]


def test_on_a_server(server, gpuaas, tmp_path):
    server.start(serving.policy())
    job = submit(server, "vision", 4)
    compare_policies(gpuaas, tmp_path, server.socket)
    assert server.history(job) == ["submitted", "started"] and len(server.get("/jobs")) == 1


def test_on_kubernetes(cluster, gpuaas, tmp_path):
    story = Story(cluster, 1, policy(vision=4, speech=4))
    story.run("live", "vision", 8, labels={"gpuaas.io/class": "standard"})
    compare_policies(gpuaas, tmp_path, story.scheduler.state / "gpuaas.sock")
    assert [job["state"] for job in story.jobs()] == ["running"] and not cluster.kubelet.signalled
