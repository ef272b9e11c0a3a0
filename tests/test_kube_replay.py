"""A cluster's history as the input of `simulate`, which the plugin fetches from the service."""

import json
import time

import kube_site
from kube_story import STANDARD, Story, gang, policy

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


def test_where_another_scheduler_placed_every_pod_those_are_replayed(cluster):
    story = Story(cluster, 1, policy(vision=4, guests={}))
    story.run("first", "guests", 6, schedulerName="other", nodeName="n0")
    story.run("second", "vision", 2, schedulerName="other", nodeName="n0")
    story.wait(lambda: len(story.jobs()) == 2, "both to be seen")
    result = replay(story)
    assert result["replay"]["fidelity"]["verdict"] == "other-scheduler"
    assert (assumed(result)["watched"], result["finished"]) == (2, 2)


def test_an_admin_replays_through_kubectl_and_a_user_may_not(site):
    site.start(*site.secure())
    site.run_pod("train", "vision", 4)
    admin = {"token": site.plane.admin_token}
    done = site.kubectl(admin, "simulate", "--period", "month", "--add-nodes", "2", "--json")
    assert json.loads(done.stdout)["replay"]["fidelity"]["teams"][0]["team"] == "vision"
    assert site.request("/api/v1/history", site.member("ana", "vision", "get", "list"))[0] == 403
