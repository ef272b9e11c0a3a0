"""Preemptions that cross with a binding, a pod's own end, or a watch that is behind."""

import contextlib
import glob
import json

import pytest

import kube_api
from kube_faults import FaultProxy, WatchProxy, forward, lose_request, reply
from kube_owners import pod_for
from kube_story import STANDARD, Story, annotation, condition, gang, name_of, policy


def unmanaged_job(cluster, name, namespace):
    """No controller makes its pods, so the test can."""
    return cluster.job(name, namespace, job_spec={"managedBy": "example.com/nobody"})


def pod_of(cluster, job, name, gpus):
    return pod_for(cluster, job, name, kube_api.template(gpus, STANDARD))


class SilencingProxy(FaultProxy):
    """Loses each binding of the pod `first`, and refuses to say whether it is bound."""

    is_silencing = True

    def take_fault(self, path):
        if not self.is_silencing or "first" not in path:
            return forward
        return lose_request if path.endswith("/binding") else reply(403)


def test_a_victim_that_was_never_bound_and_its_owners_next_pod_both_run(cluster):
    story = Story(cluster, 1)
    job = unmanaged_job(cluster, "sweep", "guests")
    with contextlib.closing(SilencingProxy(cluster.plane)) as proxy:
        proxy.stand_before(story.scheduler)
        story.start(policy(vision=8, guests={}))
        first = pod_of(cluster, job, "first", 4)
        story.wait(lambda: proxy.requests("/first/binding"), "the binding")
        owner = story.waits(cluster.pod("owner", "vision", 8), "VictimsStopping")
        second = story.waits(pod_of(cluster, job, "second", 4), "OldPodsStopping")
        proxy.is_silencing = False
        cluster.kubelet.finish(story.runs(owner))
        assert [annotation(story.runs(pod), "gpuaas.io/job") for pod in (first, second)] == [
            "1", "3"]
        story.scheduler.stop()


class SuccessHidingProxy(WatchProxy):
    """Holds back the news of pods that have succeeded."""

    is_hiding = True

    def take_fault(self, path):
        return self.watch if "/pods?watch=" in path else forward

    def edit(self, lines, _):
        held = []
        for line in lines:
            held.append(line)
            if not self.is_hiding:
                yield from held
                held.clear()
            elif json.loads(line)["object"].get("status", {}).get("phase") != "Succeeded":
                yield held.pop()


def test_a_victim_that_has_finished_unseen_gets_no_notice_and_stays_finished(cluster):
    story = Story(cluster, 2)
    with contextlib.closing(SuccessHidingProxy(cluster.plane)) as proxy:
        proxy.stand_before(story.scheduler)
        story.start(policy(vision=16, guests={}))
        job = cluster.job("train", "guests", 8, {"parallelism": 2, "completions": 2},
                          labels=gang("train", 2))
        done, other = (story.runs(pod, "borrowed") for pod in story.pods(2, "guests"))
        cluster.kubelet.finish(done)
        owners = [cluster.pod(name, "vision", 8, labels=gang("pair", 2)) for name in "ab"]
        story.goes(other)
        story.wait(lambda: proxy.requests(f"/{name_of(done)}/eviction") or [
            seen for seen in proxy.requests(name_of(done)) if seen.method == "GET"],
            "the finished pod to be dealt with")
        proxy.is_hiding = False
        story.change(owners[0], {"metadata": {"labels": {"news": "flushed"}}})
        for owner in owners:
            story.runs(owner)
        assert cluster.fresh(done) and not annotation(cluster.fresh(done), "gpuaas.io/notice")
        cluster.kubelet.finish(owners[0])
        cluster.kubelet.finish(story.pods(1, "guests")[0])
        story.until(job, lambda found: condition(found, "Complete"), "to complete")
        story.scheduler.stop()


@pytest.mark.parametrize("changes", [1, 100])
def test_a_victim_that_changes_under_its_notice_still_gets_it(cluster, changes):
    story = Story(cluster, 1)

    def change_first(relay):
        if relay.command == "PATCH":
            story.change(victim, {"metadata": {"labels": {"turn": str(len(proxy.faults))}}})
        forward(relay)
    with contextlib.closing(FaultProxy(cluster.plane)) as proxy:
        proxy.stand_before(story.scheduler)
        story.start(policy(vision=8, guests={}))
        cluster.job("train", "guests", 8)
        victim = story.runs(story.pods(1, "guests")[0], "borrowed")
        proxy.spoil(f"/pods/{name_of(victim)}", *[change_first] * (1 + changes))
        story.run("owner", "vision", 8)
        told, = cluster.kubelet.signalled
        assert annotation(told, "gpuaas.io/notice") and not told["metadata"].get("finalizers")
        story.scheduler.stop()


def test_a_job_that_makes_no_pod_for_its_victim_is_changed_and_left_as_it_was(cluster, monkeypatch):
    story = Story(cluster, 1)
    clock = cluster.folder / "clock"
    clock.write_text("+0\n")
    with monkeypatch.context() as patch:
        for name, value in {
                "LD_PRELOAD": glob.glob("/usr/lib/*/faketime/libfaketime.so.1")[0],
                "ASAN_OPTIONS": "verify_asan_link_order=0", "FAKETIME_NO_CACHE": "1",
                "FAKETIME_TIMESTAMP_FILE": str(clock), "FAKETIME_DONT_FAKE_MONOTONIC": "1"}.items():
            patch.setenv(name, value)
        story.start(policy(vision=8, guests={}))
    lively, silent = (unmanaged_job(cluster, name, "guests") for name in ("lively", "silent"))
    for job in lively, silent:
        story.runs(pod_of(cluster, job, name_of(job), 4))
    story.run("owner", "vision", 8)
    story.waits(pod_of(cluster, lively, "successor", 4), "NoIdleGpus")
    assert cluster.fresh(silent) == silent

    (cluster.folder / "next").write_text("+330\n")
    (cluster.folder / "next").replace(clock)
    story.until(silent, lambda found: found != silent
                and found["metadata"].get("annotations") == silent["metadata"].get("annotations"),
                "to be changed and changed back")
    assert cluster.fresh(lively) == lively
