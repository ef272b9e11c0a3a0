"""A cluster's history as the input of `simulate`, which the plugin fetches from the service."""

import contextlib
import json
import sqlite3
import time

import pytest

import kube_site
from kube_story import STANDARD, Story, bindings_refused, gang, policy

site = kube_site.site

LONGER_THAN_TOLERANCE_S = 2.5


def assumed(result):
    return {item["code"]: item["count"] for item in result["replay"]["assumptions"]}


def replay(story, *arguments):
    return json.loads(story.gpuaas("simulate", "--period", "all", "--json", *arguments))


def test_a_preemption_a_gang_another_schedulers_pod_and_a_new_node_are_reproduced(cluster):
    story = Story(cluster, 1, policy(vision=4, guests={}))
    story.run("other", "guests", 2, schedulerName="other", nodeName="n0")
    borrower = story.run("borrower", "guests", 6, labels=STANDARD, tier="borrowed")
    time.sleep(LONGER_THAN_TOLERANCE_S)
    story.run("owner", "vision", 4, tier="guaranteed")
    story.goes(borrower)
    pair = [cluster.pod(f"pair-{i}", "guests", 2, labels=gang("pair", 2)) for i in range(2)]
    story.wait(lambda: len(story.jobs()) == 4, "the gang")
    time.sleep(LONGER_THAN_TOLERANCE_S)
    assert story.job("pair")["state"] == "waiting"
    cluster.node("n1")
    for pod in pair:
        story.runs(pod)
    time.sleep(LONGER_THAN_TOLERANCE_S)

    result = replay(story, "--tolerance", "2s", "--add-nodes", 1)
    fidelity = result["replay"]["fidelity"]
    assert fidelity["starts"]["on_time"] == fidelity["starts"]["jobs"] == 3
    assert fidelity["starts"]["waiters_on_time"] >= 1
    assert (fidelity["total"]["actual"]["preemptions"]
            == fidelity["total"]["replayed"]["preemptions"] == 1)
    assert {"pods": 3, "unmanaged": 1, "node-changes": 1,
            "not-requeued": 1}.items() <= assumed(result).items()
    assert [scenario["summary"]["preemptions"]
            for scenario in result["comparison"]["scenarios"]] == [1, 0]


def test_percentages_on_a_cluster_that_lost_a_node(cluster):
    story = Story(cluster, 3, policy(vision={"guarantee": "50%"}, speech={"guarantee": "50%"}))
    cluster.api.delete("Node", "n2")
    story.wait(lambda: len(json.loads(story.gpuaas("status", "--json"))["gpus"]) == 16, "n2 to go")
    story.run("first", "vision", 8, labels=STANDARD, tier="guaranteed")
    story.run("second", "speech", 8, labels=STANDARD, tier="guaranteed")
    time.sleep(LONGER_THAN_TOLERANCE_S)
    comparison = replay(story, "--remove-nodes", 1)["comparison"]
    assert [team["impossible_alone"] for team in comparison["alone"]["teams"]] == [0, 0]
    hours = (comparison["until_s"] - comparison["from_s"]) / 3600
    assert comparison["alone"]["owned_gpu_hours"] == pytest.approx(16 * hours, rel=0.2)
    ran, smaller = (scenario["capacity_gpu_hours"] for scenario in comparison["scenarios"])
    assert ran - smaller == pytest.approx(8 * hours, rel=0.4)


def test_a_start_that_came_to_nothing_leaves_the_first_wait_in_the_history(cluster):
    story = Story(cluster, 1, policy(vision=8))
    with bindings_refused(cluster, "refused", when="!request.dryRun"):
        pod = cluster.pod("refused", "vision", 8)
        story.waits(pod, "CannotBind", "not that one")
    story.runs(pod)
    with contextlib.closing(sqlite3.connect(story.scheduler.state / "ledger.db")) as ledger:
        (queued_at, started_at, starts), = ledger.execute(
            "SELECT first_queued_at, min(at), count(*) FROM demands JOIN events USING (job) "
            "WHERE kind = 'started'")
    assert starts > 1 and queued_at <= started_at


def test_where_another_scheduler_placed_every_pod_those_are_replayed(cluster):
    story = Story(cluster, 1, policy(vision=4, guests={}))
    story.run("first", "guests", 6, schedulerName="other", nodeName="n0")
    story.run("second", "vision", 2, schedulerName="other", nodeName="n0")
    story.wait(lambda: len(story.jobs()) == 2, "both to be seen")
    result = replay(story)
    assert result["replay"]["fidelity"]["verdict"] == "other-scheduler"
    assert (assumed(result)["watched"], result["finished"]) == (2, 2)


def test_an_admin_replays_through_kubectl_and_a_user_may_not(site, tmp_path):
    site.start(*site.secure())
    site.run_pod("train", "vision", 4)
    admin = {"token": site.plane.admin_token}
    other = tmp_path / "other.yaml"
    other.write_text(json.dumps(policy(vision=0, speech=8)))
    result = json.loads(site.kubectl(admin, "simulate", "--period", "month", "--policy", other,
                                     "--json").stdout)
    assert result["replay"]["fidelity"]["teams"][0]["team"] == "vision"
    assert [scenario["finished"] for scenario in result["comparison"]["scenarios"]] == [1, 0]
    assert site.request("/api/v1/history", site.member("ana", "vision", "get", "list"))[0] == 403
