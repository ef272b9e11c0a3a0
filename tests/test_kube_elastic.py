"""Elastic gangs run with anything between their least and their most pods."""

import contextlib
import select
import threading

import pytest

from kube_faults import FaultProxy, after, forward, lose_request
from kube_story import (SLOW, Story, annotation, ask, condition, gang, name_of, node_of, policy,
                        tier_of)


def elastic_job(cluster, namespace, least, most, pods=None, **settings):
    pods = pods or most
    return cluster.job("train", namespace, 8,
                       {"parallelism": pods, "completions": pods, "completionMode": "Indexed"},
                       labels=gang("train", least) | ask(gang_max=most, **settings))


def split(story, count, namespace):
    """The running pods of the core, and those that are extras."""
    pods = story.pods(count, namespace, job="train")
    return ([pod for pod in pods if not annotation(pod, "gpuaas.io/extra-of")],
            [pod for pod in pods if annotation(pod, "gpuaas.io/extra-of")])


def names(pods):
    return sorted(map(name_of, pods))


def test_extras_are_given_up_first_and_come_back_and_the_least_stop_whole(cluster):
    story = Story(cluster, 3, policy(speech=24, guests={}))
    job = elastic_job(cluster, "guests", 2, 3)
    core, (extra,) = split(story, 3, "guests")
    assert annotation(extra, "gpuaas.io/extra-of") == annotation(core[0], "gpuaas.io/job")

    first = story.run("first", "speech", 8)
    assert names(cluster.kubelet.signalled) == names([extra])
    story.waits(story.pods(1, "guests", "Pending")[0], "NoIdleGpus")
    story.scheduler.kill()
    story.restart()
    cluster.kubelet.finish(first)
    same, (again,) = split(story, 3, "guests")
    assert names(same) == names(core)
    assert annotation(again, "gpuaas.io/job") == annotation(extra, "gpuaas.io/job")

    owners = [story.run(name, "speech", 8) for name in ("second", "third")]
    assert names(story.signalled(4)) == names([extra, again, *core])
    story.pods(3, "guests", "Pending")
    for owner in owners:
        cluster.kubelet.finish(owner)
    core, extras = split(story, 3, "guests")
    assert annotation(core[0], "gpuaas.io/job") == annotation(same[0], "gpuaas.io/job")

    for pod in core:
        cluster.kubelet.finish(pod)
    story.until(extras[0], lambda found: not annotation(found, "gpuaas.io/extra-of"), "to go on")
    cluster.kubelet.finish(extras[0])
    done = story.until(job, lambda found: condition(found, "Complete"), "to complete")
    assert not done["status"].get("failed") and not cluster.kubelet.rejected


def test_it_starts_with_its_least_and_grows_to_its_most(cluster):
    story = Story(cluster, 1, policy(vision={}))
    elastic_job(cluster, "vision", 2, 3, pods=4)
    for pod in story.pods(4, "vision", "Pending"):
        story.waits(pod, "LargerThanPool")
    cluster.node("n1")
    core, extras = split(story, 2, "vision")
    assert [name[:7] for name in names(core)] == ["train-0", "train-1"] and not extras
    extra, surplus = story.pods(2, "vision", "Pending")
    story.waits(extra, "NoIdleGpus")
    for name in ("n2", "n3"):
        cluster.node(name)
    story.runs(extra)
    story.waits(surplus, "GangIsFull", "gang-max")


def test_an_extra_that_never_ran_starts_once_the_rest_have_succeeded(cluster):
    story = Story(cluster, 2, policy(vision={}))
    job = elastic_job(cluster, "vision", 2, 3)
    core = story.pods(2, "vision")
    story.waits(story.pods(1, "vision", "Pending")[0], "NoIdleGpus")
    for pod in core:
        cluster.kubelet.finish(pod)
    cluster.kubelet.finish(story.pods(1, "vision")[0])
    story.until(job, lambda found: condition(found, "Complete"), "to complete")


@pytest.mark.parametrize("loses_ledger", [False, True])
def test_a_protected_gangs_extras_borrow_and_are_known_after_a_restart(cluster, loses_ledger):
    story = Story(cluster, 3, policy(vision=16, speech=8))
    elastic_job(cluster, "vision", 2, 3, class_="protected")
    core, (extra,) = split(story, 3, "vision")
    for pod in core:
        story.runs(pod, "guaranteed")
    story.runs(extra, "borrowed")
    story.scheduler.kill()
    if loses_ledger:
        story.lose_ledger()
    story.restart()
    assert node_of(story.run("owner", "speech", 8)) == node_of(extra)
    assert names(cluster.kubelet.signalled) == names([extra])
    assert {tier_of(cluster.fresh(pod)) for pod in core} == {"guaranteed"}


def test_losing_an_extra_stops_nothing_and_losing_one_of_the_least_stops_all(cluster):
    story = Story(cluster, 1, policy(vision={}, grace=1))
    labels = gang("train", 2) | ask(gang_max=4)
    pods = [story.runs(pod) for pod in
            [cluster.pod(f"p{number}", "vision", labels=labels) for number in range(4)]]
    cluster.kubelet.finish(pods[3], 1)
    story.wait(lambda: story.job("p3")["state"] == "failed", "the extra to fail")
    pods[3] = story.run("p4", "vision", labels=labels)
    assert story.job("train")["state"] == "running" and not cluster.kubelet.signalled
    cluster.kubelet.finish(pods[0], 1)
    assert names(story.signalled(3)) == ["p1", "p2", "p4"]


def test_extras_stop_when_the_least_are_deleted(cluster):
    story = Story(cluster, 1, policy(vision={}, grace=60))
    core, extra = (story.run(name, "vision", labels=gang("train", 1) | ask(gang_max=2),
                             annotations=SLOW) for name in ("core", "extra"))
    story.delete(core)
    assert "no longer runs" in annotation(story.signalled(2)[1], "gpuaas.io/notice")


def test_no_extra_is_left_stopping_if_its_gang_went_while_we_were_down(cluster):
    story = Story(cluster, 1, policy(vision={}))
    pods = [story.run(name, "vision", labels=gang("train", 1) | ask(gang_max=2))
            for name in ("core", "extra")]
    story.scheduler.kill()
    for pod in pods:
        story.delete(pod)
        story.goes(pod)
    story.restart()
    assert [job["state"] for job in story.jobs()] == ["cancelled"] * 2


def test_an_extra_that_was_being_bound_runs_if_the_rest_succeeded_while_we_were_down(cluster):
    story = Story(cluster, 1)
    labels = gang("train", 1) | ask(gang_max=2)
    with contextlib.closing(FaultProxy(cluster.plane)) as proxy:
        proxy.stand_before(story.scheduler)
        proxy.spoil("/extra/binding", after(proxy.closing, lose_request))
        story.start(policy(vision={}))
        core = story.run("core", "vision", labels=labels)
        extra = cluster.pod("extra", "vision", labels=labels)
        story.wait(lambda: not proxy.faults, "the extra's binding")
        story.scheduler.kill()
        cluster.kubelet.finish(core)
        story.restart()
        story.runs(extra)
        assert [job["state"] for job in story.jobs()] == ["succeeded", "cancelled", "running"]
        story.scheduler.stop()


def test_an_extras_success_does_not_lower_the_least(cluster):
    story = Story(cluster, 3, policy(speech=16, guests={}))
    elastic_job(cluster, "guests", 2, 3)
    _, (extra,) = split(story, 3, "guests")
    cluster.kubelet.finish(extra)
    story.wait(lambda: story.job(name_of(extra))["state"] == "succeeded", "the extra to succeed")
    story.run("owner", "speech", 8)
    story.run("other", "speech", 8)
    for pod in story.pods(2, "guests", "Pending"):
        story.waits(pod, "NoIdleGpus")
    story.delete(cluster.api.get("Pod", "other", "speech"))
    assert not split(story, 2, "guests")[1]


def test_we_stay_on_the_line_while_a_pending_pod_is_deleted(cluster):
    """The server marks it and then removes it, unless the caller has hung up. A finalizer and a
    proxy hold that moment open."""
    story = Story(cluster, 1)
    lines, over = [], threading.Event()

    def hold(relay):
        if relay.command != "DELETE":
            proxy.spoil("/pods/large", hold)
            forward(relay)
            return
        relay.ask_upstream()[0].close()
        lines.append(relay.connection)
        over.wait()
    with contextlib.closing(FaultProxy(cluster.plane)) as proxy:
        proxy.stand_before(story.scheduler)
        story.start(policy(vision={}))
        story.run("first", "vision")
        large = story.waits(cluster.pod("large", "vision", 8), "NoIdleGpus")
        story.change(large, {"metadata": {"finalizers": ["example.com/hold"]}})
        proxy.spoil("/pods/large", hold)
        try:
            story.gpuaas("cancel", story.job("large")["id"])
            story.wait(lambda: lines, "the pod to be marked")
            story.run("later", "vision")  # so the service has seen the mark
            assert not select.select(lines, [], [], 0)[0], "it has hung up"
        finally:
            over.set()
            story.change(large, {"metadata": {"finalizers": None}})
        story.scheduler.stop()


def test_cancelling_the_gang_takes_its_extras_too(cluster):
    story = Story(cluster, 2, policy(vision={}))
    pods = [cluster.pod(f"p{number}", "vision", 8, labels=gang("train", 1) | ask(gang_max=3))
            for number in range(3)]
    story.runs(pods[1])
    story.waits(pods[2], "NoIdleGpus")
    story.gpuaas("cancel", story.job("train")["id"])
    for pod in pods:
        story.goes(pod)
    assert len(cluster.kubelet.started) == 2
