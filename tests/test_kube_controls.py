"""What admins promise and withhold on Kubernetes: shapes, slices, budgets, bookings, drains."""

import json
import time

import pytest

from kube_api import GPU, H100
from kube_story import STANDARD, Story, annotation, name_of, node_of, policy
from serving import wait_for
from test_server_budgets import write_zone


def moment(from_now_s):
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() + from_now_s))


def test_a_shape_says_which_nodes_a_guarantee_is_made_of(cluster):
    for name, gpus in (("big", 8), ("small0", 4), ("small1", 4)):
        cluster.node(name, gpus)
    story = Story(cluster, 0, policy(a={"guarantee": "2x4"}, b={"guarantee": "1x8"}))
    story.waits(cluster.pod("wide", "a", 8), "LargerThanOwned")
    story.run("borrower", "a", 8, labels=STANDARD, tier="borrowed")
    assert node_of(story.run("owner", "b", 8, tier="guaranteed")) == "big"
    for name in ("one", "two"):
        story.run(name, "a", 4, tier="guaranteed")


@pytest.mark.parametrize("resource, model", [("nvidia.com/mig-1g.10gb", "1g.10gb"),
                                             (f"{GPU}.shared", "SHARED")])
def test_pieces_of_a_gpu_are_guaranteed_lent_and_taken_back(cluster, resource, model):
    cluster.node("split", 0, allocatable={resource: "4"}, labels={f"{GPU}.product": H100})
    story = Story(cluster, 0, policy(vision={"guarantee": {model: 3}}, guests={}))
    story.run("old", "guests", 0, limits={resource: "1"}, tier="borrowed")
    story.run("young", "guests", 0, limits={resource: "3"}, tier="borrowed")
    story.run("owner", "vision", 0, limits={resource: "3"}, tier="guaranteed")
    story.waits(cluster.pod("more", "vision", 0, limits={resource: "1"}), "GuaranteeInUse")
    assert list(map(name_of, cluster.kubelet.signalled)) == ["young"]
    assert not cluster.kubelet.rejected


@pytest.mark.parametrize("effect", ["stop-borrowing", "stop-starting"])
def test_a_spent_budget_stops_no_pod_and_outlasts_a_restart(cluster, effect):
    def rules(gpu_hours):
        return policy(vision={"guarantee": 4, "budget": {"gpu_hours": gpu_hours, "per": "month",
                                                         "then": effect}})
    story = Story(cluster, 1, rules(0.002))
    spender = story.run("spender", "vision", 8, labels=STANDARD)
    late = story.waits(cluster.pod("late", "vision", 6, labels=STANDARD), "BudgetSpent", "budget")
    cluster.kubelet.finish(spender)
    story.wait(lambda: story.job("spender")["state"] == "succeeded", "the spender to end")
    story.scheduler.kill()
    story.restart()
    own = cluster.pod("own", "vision", 2)
    if effect == "stop-borrowing":
        story.runs(own, "guaranteed")
    else:
        story.waits(own, "BudgetSpent")
    assert story.job("late")["reason"] == "budget-spent"
    story.scheduler.policy.write_text(json.dumps(rules(100)))
    story.runs(late)
    story.runs(own)
    assert not cluster.kubelet.signalled


def test_a_spent_budget_is_whole_again_in_the_next_week(cluster, monkeypatch):
    monkeypatch.setenv("TZDIR", str(cluster.folder))
    rules = policy(a={"budget": {"gpu_hours": 0.001, "per": "week", "then": "stop-starting"}})
    story = Story(cluster, 1, rules)
    story.run("spender", "a", 4)
    story.wait(lambda: json.loads(story.gpuaas("status", "--json"))["teams"][0]["budget"]["spent"],
               "the budget to be spent")
    waiting = story.waits(cluster.pod("next", "a"), "BudgetSpent")
    monday = int(time.time()) + 3
    write_zone(cluster, "Odd", monday)
    story.scheduler.policy.write_text(json.dumps(rules | {"timezone": "Odd"}))
    story.runs(waiting)
    assert story.job("next")["started_at"] >= monday


def test_booked_gpus_are_lent_until_their_time_and_then_cleared(cluster):
    rules = policy(vision={}, guests={}, grace=1)
    story = Story(cluster, 1, rules)
    borrower = story.run("borrower", "guests", 8)
    booking = {"team": "vision", "gpus": 8, "from": moment(4), "until": moment(3600)}
    story.scheduler.policy.write_text(json.dumps(rules | {"bookings": [booking]}))
    assert "booked" in annotation(story.signalled(1)[0], "gpuaas.io/notice")
    story.goes(borrower)
    story.waits(cluster.pod("next", "guests", 8), "Booked", "vision")
    story.run("demo", "vision", 8, labels=STANDARD, tier="guaranteed")


def test_a_drain_in_the_policy_ends_by_itself(cluster):
    rules = policy(vision={})
    story = Story(cluster, 1, rules | {"drains": [{"nodes": "n0", "gpus": [0, 1]}]})
    story.run("fits", "vision", 6)
    waiting = story.waits(cluster.pod("waits", "vision", 2), "Drained")
    story.scheduler.policy.write_text(json.dumps(
        rules | {"drains": [{"nodes": "n0", "until": moment(3)}]}))
    story.runs(waiting)
    assert not cluster.kubelet.signalled


def test_only_admins_book_and_drain_and_a_restart_keeps_both(site):
    cluster = site.cluster
    cluster.node("gpu-2")
    rules = policy(vision={}, speech=4, guests={}, grace=1)
    site.start(rules=rules)
    admin, ana = {"token": site.plane.admin_token}, site.certified("ana")

    def as_admin(*command):
        assert "only an admin" in site.kubectl(ana, *command, status=1).stderr
        return site.kubectl(admin, *command).stdout.strip()

    def waits(pod, reason):
        wait_for(lambda: cluster.fresh(pod)["status"].get("reason") == reason, reason)
        return pod

    book = ["book", "--team", "vision", "--for", "1h", "--gpus"]
    assert "12" in site.kubectl(admin, *book, 13, status=2).stderr
    assert "gpu-9" in site.kubectl(admin, "drain", "gpu-9", status=2).stderr
    booking = as_admin(*book, 8)
    as_admin("drain", "gpu-1")
    site.service.kill()
    site.start(rules=rules)
    assert "gpu-1" in site.kubectl(ana, "drains").stdout
    site.run_pod("filler", "speech", 4)
    drained = waits(cluster.pod("drained", "guests", 8), "Drained")
    assert "name a node" in site.kubectl(admin, "undrain", status=2).stderr
    as_admin("undrain", "gpu-*")
    waits(drained, "Booked")
    as_admin("unbook", booking)
    assert node_of(cluster.wait_phase(drained)) == "gpu-1"
