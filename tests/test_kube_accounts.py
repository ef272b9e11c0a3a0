"""The audit log, accounting and the inventory on a cluster."""

import json
import time

import books
from books import held_by_job_records, held_by_report, held_by_usage_records
from cluster import HOME
from kube_story import STANDARD, Story, policy


def ask(story, *arguments):
    return json.loads(story.gpuaas(*arguments, "--json"))


def test_usage_of_pods_adds_up_with_the_audit_log_and_an_unseen_end_is_estimated(cluster):
    story = Story(cluster, 1, policy(vision={"guarantee": 4}, guests={}))
    story.run("borrower", "guests", 8, labels=STANDARD, tier="borrowed")
    owner = story.run("owner", "vision", 4, tier="guaranteed")
    story.run("stayer", "guests", 2, labels=STANDARD)
    story.gpuaas("pause")
    story.scheduler.kill()
    cluster.kubelet.finish(owner)
    cluster.wait_phase(owner, "Succeeded")
    story.restart()
    story.wait(lambda: story.job("owner")["state"] == "succeeded", "the end to be noticed")

    report = ask(story, "usage", "--period", "all", "--by", "team,user")
    records = ask(story, "audit")
    limits = report["from"], report["until"]
    assert (held_by_report(report) == held_by_job_records(records, *limits)
            == held_by_usage_records(records, *limits))
    teams = {row["team"]: row for row in ask(story, "usage", "--period", "all")["rows"]}
    assert teams["vision"]["estimated"] == teams["vision"]["used"] > 0
    assert teams["vision"]["lent"] > 0 and teams["guests"]["lost"] > 0
    assert teams["guests"]["estimated"] == 0
    assert len(ask(story, "audit", "--kind", "node")) == 1
    assert "intact" in story.gpuaas("audit", "verify", "--state", story.scheduler.state)


def test_each_user_has_their_gpu_hours_also_after_a_restart(cluster):
    story = Story(cluster, 1, policy(vision=8))
    began = time.time()
    pods = {}
    for user, gpus in ("ana", 2), ("raj", 4):
        cluster.plane.account(user, cluster.namespace("vision"))
        pods[user] = story.run(user, "vision", gpus, serviceAccountName=user)
    expected = {}
    for name in "raj", "ana":
        running_at = time.time()
        cluster.kubelet.finish(pods[name])
        job = story.wait(lambda: (found := story.job(name))["ended_at"] and found, "its end")
        assert began - 1 < job["started_at"] < running_at < job["ended_at"] + 1 < time.time() + 1
        expected[job["user"]] = books.overlap(job["gpus"], job["started_at"], job["ended_at"], 0,
                                              time.time())
    assert len(expected) == 2
    for _ in range(2):
        rows = ask(story, "usage", "--from", "-1d", "--by", "user")["rows"]
        assert {row["user"]: row["gpu_microseconds"]["used"]
                for row in rows if row["user"]} == expected
        story.scheduler.stop()
        story.restart()


def test_each_step_has_its_time_and_actor_after_its_pod_is_gone(cluster):
    def signed(author, vision):
        return {"metadata": {"name": "rules", "namespace": HOME,
                             "annotations": {"gpuaas.io/changed-by": author}},
                "data": {"policy.yaml": json.dumps(policy(vision=vision, guests={}))}}
    story = Story(cluster, 1)
    rules = cluster.create({"kind": "ConfigMap", **signed("lee", 8)})
    story.start(None, "--policy-configmap", "rules")
    cluster.plane.account("ana", cluster.namespace("guests"))
    began = time.time()
    pod = story.run("borrower", "guests", 8, labels=STANDARD, serviceAccountName="ana")
    story.run("owner", "vision", 4)
    story.goes(pod)
    story.change(rules, signed("kim", 4))
    story.wait(lambda: len(ask(story, "audit", "--kind", "policy.changed")) == 2, "the new quota")
    story.scheduler.stop()
    story.restart()
    steps = [record for record in ask(story, "audit") if record["kind"] in (
        "job.submitted", "job.started", "job.preempted", "policy.changed") and record["job"] != 2]
    assert [(step["kind"], step["actor"]) for step in steps[1:]] == [
        ("job.submitted", "guests/ana"), ("job.started", None), ("job.preempted", None),
        ("policy.changed", "kim")]
    times = [began - 1, *(step["time"] for step in steps[1:]), time.time()]
    assert times == sorted(times)


def test_tampering_shows_in_a_log_of_100_records(site, gpuaas, tmp_path):
    site.start()
    site.run_pod("train", "vision")
    for action in ("pause", "resume") * 50:
        site.request(f"/api/v1/{action}", site.plane.admin_token, "POST")
    books.assert_tampering_shows(gpuaas, site.service.state, tmp_path)


def test_the_inventory_has_each_gpus_node_model_and_holder(cluster):
    cluster.node("x", 4, "Tesla-T4")
    cluster.node("y", 4, "NVIDIA-L4")
    story = Story(cluster, 0, policy(vision={}))
    story.run("train", "vision", 3, labels=STANDARD, nodeSelector={"kubernetes.io/hostname": "y"})
    gpus = ask(story, "inventory")
    assert [(gpu["node"], gpu["model"], gpu["health"]) for gpu in gpus] == (
        [("x", "Tesla-T4", "healthy")] * 4 + [("y", "NVIDIA-L4", "healthy")] * 4)
    assert [(gpu["node"], job["team"]) for gpu in gpus for job in gpu["jobs"]] == [
        ("y", "vision")] * 3


def test_guarantees_beyond_the_hardware_are_warned_of(cluster):
    story = Story(cluster, 1, policy(vision=5, speech=5))
    assert "teams are promised 10 GPUs" in story.warnings() and "with 8 healthy" in story.warnings()


def test_changes_of_nodes_and_policy_are_recorded(cluster):
    story = Story(cluster, 2, policy(vision={"guarantee": "50%"}))

    def owned():
        return [model["teams"]["vision"]["owned"]
                for record in ask(story, "audit", "--kind", "ownership")
                for model in record["details"]["models"].values()]
    cluster.api.patch("Node", "n0", None, {"spec": {"unschedulable": True}})
    story.wait(lambda: [gpu["health"] for gpu in ask(story, "inventory")]
               == ["node-closed"] * 8 + ["healthy"] * 8, "the cordon")
    story.scheduler.kill()
    cluster.api.delete("Node", "n0", None)
    story.restart()
    assert ask(story, "audit", "--kind", "node")[-1]["message"] == "node n0 is gone"
    assert (owned()[0], owned()[-1]) == (8, 4)
    story.scheduler.policy.write_text("teams: 7")
    story.wait(lambda: ask(story, "audit", "--kind", "policy.refused"), "the refusal")
    story.scheduler.policy.write_text(json.dumps(policy(vision={"guarantee": 1})))
    story.wait(lambda: owned()[-1] == 1, "the new policy")
    assert ask(story, "audit")[-1]["policy_version"] == 2


def test_records_and_users_of_other_namespaces_are_hidden(site):
    site.start()
    token = site.member("ana", "vision", "list")
    jobs = {team: site.run_pod(f"{team}-pod", team) for team in ("vision", "speech")}
    assert {record["job"] for record in site.get("/audit", token)["records"]} == {jobs["vision"]}
    assert "speech-pod" in json.dumps(site.get("/audit"))
    assert token not in json.dumps(site.get("/audit"))
    rows = site.get("/usage?by=team,user", token)["rows"]
    assert [(row["team"], row["user"] is not None) for row in rows if row["used"]] == [
        ("speech", False), ("vision", True)]
    assert {(job["team"], job["id"]) for gpu in site.get("/inventory", token)
            for job in gpu["jobs"]} == {("vision", jobs["vision"]), ("speech", None)}
    assert site.request("/api/v1/audit/verify", token)[0] == 403
    admin = {"token": site.plane.admin_token}
    assert "intact" in site.kubectl(admin, "audit", "verify").stdout
