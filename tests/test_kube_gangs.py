"""Gangs of pods start and stop together."""

import json

import pytest

from kube_story import (Story, annotation, ask, bindings_refused, condition, gang, name_of, node_of,
                        policy)


def gang_job(cluster, name, namespace, size, **job_spec):
    return cluster.job(name, namespace, 8, {"parallelism": size, "completions": size, **job_spec},
                       labels=gang(name, size))


def revisions(story):
    return [(record["details"]["name"], record["details"]["gpus"])
            for record in json.loads(story.gpuaas("audit", "--kind", "job.revised", "--json"))]


def test_interleaved_gangs_start_whole_or_not_at_all(cluster):
    story = Story(cluster, 3, policy(vision={}))
    a0, b0 = (cluster.pod(f"{name}0", "vision", 8, labels=gang(name, 2)) for name in "ab")
    story.waits(a0, "GangIncomplete", "1 of 2 pods")
    a1, b1 = (cluster.pod(f"{name}1", "vision", 8, labels=gang(name, 2)) for name in "ab")
    for first, second in ((a0, b0), (a1, b1)):
        story.runs(first)
        story.waits(second, "NoIdleGpus")
    cluster.kubelet.finish(a0)  # which frees its GPUs, and breaks nothing
    story.runs(b0)
    story.runs(b1)
    cluster.kubelet.finish(a1)
    story.wait(lambda: story.job("a")["state"] == "succeeded", "the first gang to succeed")
    assert not cluster.kubelet.signalled and not cluster.kubelet.rejected


def test_members_may_differ_and_names_are_per_namespace(cluster):
    cluster.node("cpu", 0, labels={"kind": "cpu"})
    story = Story(cluster, 2, policy(vision=16, speech={}))
    workers = [cluster.pod(f"worker{gpus}", "vision", gpus, labels=gang("train", 3))
               for gpus in (8, 2)]
    story.waits(cluster.pod("stranger", "speech", labels=gang("train", 3)), "GangIncomplete",
                "1 of 3")
    story.waits(workers[0], "GangIncomplete", "2 of 3")
    launcher = story.run("launcher", "vision", 0, labels=ask(gang="train"),
                         nodeSelector={"kind": "cpu"}, tier="guaranteed")
    assert node_of(launcher) == "cpu"
    assert {node_of(story.runs(worker, "guaranteed")) for worker in workers} == {"n0", "n1"}
    story.waits(cluster.pod("late", "vision", labels=gang("train", 3)), "GangHasStarted")
    assert revisions(story) == [("train", 10)]


def test_a_preempted_gang_stops_whole_and_returns_without_those_that_succeeded(cluster):
    story = Story(cluster, 3, policy(speech=16, guests={}))
    job = gang_job(cluster, "train", "guests", 3)
    first = story.pods(3, "guests")
    cluster.kubelet.finish(first[0])
    owners = [story.run(f"owner{number}", "speech", 8) for number in range(2)]
    assert len(cluster.kubelet.signalled) == 2
    for pod in story.pods(2, "guests", "Pending"):
        story.waits(pod, "NoIdleGpus")
    cluster.kubelet.finish(owners[0])
    for pod in story.pods(2, "guests"):
        assert annotation(pod, "gpuaas.io/job") == annotation(first[0], "gpuaas.io/job")
        cluster.kubelet.finish(pod)
    story.until(job, lambda found: condition(found, "Complete"), "to complete")
    assert set(revisions(story)) - {("train", 24)} == {("train", 16)}


def test_a_gang_that_loses_a_pod_is_released_and_keeps_its_place(cluster):
    story = Story(cluster, 2, policy(vision={}, grace=1))
    gang_job(cluster, "train", "vision", 2)
    lost, other = story.pods(2, "vision")
    later = [cluster.pod(f"later{number}", "vision", 8, labels=gang("later", 2))
             for number in range(2)]
    story.waits(later[0], "NoIdleGpus")
    story.change(lost, {"metadata": {"finalizers": None}})  # so that its Job doesn't back off
    story.delete(lost)
    released = story.signalled(2)[1]
    assert name_of(released) == name_of(other)
    assert "lost a pod" in annotation(released, "gpuaas.io/notice")
    story.wait(lambda: story.job("train")["restarts"] == 1, "the gang to be back in the queue")
    for pod in story.pods(2, "vision", job="train"):
        assert annotation(pod, "gpuaas.io/job") == annotation(lost, "gpuaas.io/job")


def test_no_member_is_bound_if_one_would_be_refused(cluster):
    story = Story(cluster, 2, policy(vision={}))
    with bindings_refused(cluster, "refused"):
        pods = [cluster.pod(name, "vision", 8, labels=gang("train", 2))
                for name in ("allowed", "refused")]
        for pod in pods:
            story.waits(pod, "CannotBind", "not that one")
        story.run("other", "vision", 8)
        assert list(map(name_of, cluster.kubelet.started)) == ["other"]


def test_a_member_that_was_bound_is_released_if_another_cannot_be(cluster):
    story = Story(cluster, 2, policy(vision={}))
    with bindings_refused(cluster, "unlucky", when="!request.dryRun"):
        bound, unlucky = (cluster.pod(name, "vision", 8, labels=gang("train", 2))
                          for name in ("bound", "unlucky"))
        story.goes(bound)
    assert "not that one" in annotation(cluster.kubelet.signalled[0], "gpuaas.io/notice")
    assert not node_of(cluster.fresh(unlucky))


def test_a_failed_member_is_retried_without_those_that_succeeded(cluster):
    story = Story(cluster, 2, policy(vision={}))
    job = gang_job(cluster, "train", "vision", 2, backoffLimit=3, completionMode="Indexed")
    done, failed = story.pods(2, "vision")
    cluster.kubelet.finish(done)
    cluster.kubelet.finish(failed, 1)
    story.wait(lambda: story.jobs()[0]["state"] == "failed", "the run to end")
    story.scheduler.kill()
    story.restart()
    cluster.kubelet.finish(story.pods(1, "vision")[0])
    story.until(job, lambda found: condition(found, "Complete"), "to complete")


def test_a_namesake_gains_nothing_from_an_earlier_gangs_successes(cluster):
    story = Story(cluster, 2, policy(vision={}))
    old = gang_job(cluster, "train", "vision", 2)
    done, other = story.pods(2, "vision")
    cluster.kubelet.finish(done)
    cluster.job("next", "vision", 8, labels=gang("train", 2))
    new, = story.pods(1, "vision", "Pending")
    story.waits(new, "GangHasStarted")
    story.change(old, {"spec": {"suspend": True}})  # which deletes only the pod that runs
    story.goes(other)
    story.waits(new, "GangIncomplete", "1 of 2")


def test_a_gang_of_two_jobs_returns_without_the_one_that_is_complete(cluster):
    story = Story(cluster, 2, policy(speech=16, guests={}))
    for name in ("launcher", "worker"):
        cluster.job(name, "guests", 8, labels=gang("train", 2))
    cluster.kubelet.finish(story.pods(1, "guests", job="launcher")[0])
    owners = [story.run(f"owner{number}", "speech", 8) for number in range(2)]
    story.waits(story.pods(1, "guests", "Pending")[0], "NoIdleGpus")
    story.scheduler.kill()
    story.restart()
    cluster.kubelet.finish(owners[0])
    story.pods(1, "guests", job="worker")


@pytest.mark.parametrize("names", [["refused"], ["allowed", "refused"]], ids=["single", "gang"])
def test_borrowers_are_not_evicted_again_while_a_refusal_lasts(cluster, names):
    size = len(names)
    story = Story(cluster, size, policy(vision=8 * size, guests={}))
    cluster.job("borrower", "guests", 8, {"parallelism": size})
    story.pods(size, "guests")
    with bindings_refused(cluster, "refused"):
        pods = [cluster.pod(name, "vision", 8, labels=gang("train", size) if size > 1 else {})
                for name in names]
        story.waits(pods[0], "CannotBind", "not that one")
        story.pods(size, "guests")
        cluster.api.call(
            "PATCH", "/apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies/no-binding",
            [{"op": "replace", "path": "/spec/validations/0/message", "value": "not that one yet"}],
            content_type="application/json-patch+json")
        story.waits(pods[0], "CannotBind", "not that one yet")
        assert len(cluster.kubelet.signalled) == size
    for pod in pods:
        story.runs(pod)
