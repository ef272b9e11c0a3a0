"""Services, notebooks and batch work on Kubernetes, from their start to their end."""

import pytest

import kube_api
from kube_story import SLOW, STANDARD, Story, ask, condition, name_of, node_of, policy, tier_of


def service(cluster, kind, name, namespace, gpus, annotations=None, **spec):
    labels = {"app": name}
    return cluster.create({"kind": kind, "metadata": {"name": name, "namespace": namespace},
                           "spec": {"selector": {"matchLabels": labels}, **spec,
                                    "template": kube_api.template(gpus, labels, annotations)}})


def roll(story, server):
    """Returns the new pods, once all of them are guaranteed and protected."""
    story.change(server, {"spec": {"template": {"metadata": {"labels": {"version": "2"}}}}})

    def is_over():
        pods = [pod for pod in story.cluster.pods("vision") if "app" in pod["metadata"].get(
            "labels", {})]
        protected = {job["name"] for job in story.jobs() if job["class"] == "protected"}
        return len(pods) == server["spec"]["replicas"] and all(
            "version" in pod["metadata"]["labels"] and tier_of(pod) == "guaranteed"
            and name_of(pod) in protected for pod in pods) and pods
    return story.wait(is_over, "the new pods to be guaranteed and protected")


def test_services_and_bare_pods_are_protected_where_their_team_owns_gpus(cluster):
    story = Story(cluster, 2, policy(
        vision=8, guests={}, speech={"guarantee": 4, "service_class": "standard"}))
    service(cluster, "Deployment", "server", "vision", 2)
    service(cluster, "StatefulSet", "notebook", "vision", 2)
    cluster.pod("bare", "vision")
    cluster.pod("labelled", "vision", labels=STANDARD)
    cluster.job("batch", "vision")
    story.pods(5, "vision")
    story.run("guest", "guests")
    story.run("by-policy", "speech")
    assert [name for name in ("server", "notebook", "bare", "labelled", "batch", "guest", "by-pol")
            if story.job(name)["class"] == "protected"] == ["server", "notebook", "bare"]
    story.waits(cluster.pod("large", "speech", 8, labels=ask(class_="protected")),
                "LargerThanOwned", "gpuaas.io/class: standard")
    waiting = story.waits(cluster.pod("next", "vision", 2), "GuaranteeInUse", "let it borrow")
    story.change(waiting, {"metadata": {"labels": STANDARD}})
    story.runs(waiting, "borrowed")


def test_services_and_notebooks_count_against_the_same_limit_as_batch_jobs(cluster):
    story = Story(cluster, 1, policy(vision={"limit": 4}))
    service(cluster, "Deployment", "server", "vision", 2)
    notebook = service(cluster, "StatefulSet", "notebook", "vision", 1)
    story.pods(2, "vision")
    story.run("first", "vision")
    second = story.waits(cluster.pod("second", "vision"), "TeamLimit")
    story.delete(notebook)
    story.runs(second)


def test_a_rolling_update_borrows_and_then_inherits_the_guarantee(cluster):
    story = Story(cluster, 1, policy(vision=4))
    server = service(cluster, "Deployment", "server", "vision", 4)
    story.pods(1, "vision")
    rival = story.waits(cluster.pod("rival", "vision", 4, labels=ask(priority=5)), "GuaranteeInUse")
    new, = roll(story, server)
    assert "borrowed" in story.event(new, "Scheduled")[0]["message"]
    story.waits(rival, "GuaranteeInUse")


@pytest.mark.parametrize("replicas, pace, moved", [
    (8, {}, 0), (4, {"maxUnavailable": 0}, 1), (2, {"maxSurge": 0, "maxUnavailable": 1}, 0)])
def test_a_rolling_update_ends_on_the_teams_own_node(cluster, replicas, pace, moved):
    story = Story(cluster, 2, policy(vision=8, speech=8))
    server = service(cluster, "Deployment", "server", "vision", 8 // replicas, replicas=replicas,
                     strategy={"rollingUpdate": pace}, annotations={"test/stop-delay-s": "1"})
    home = node_of(story.pods(replicas, "vision")[0])
    rival = story.waits(cluster.pod("rival", "vision", labels=ask(priority=5)), "GuaranteeInUse")
    assert {node_of(pod) for pod in roll(story, server)} == {home}
    story.run("large", "speech", 8)
    story.waits(rival, "GuaranteeInUse")
    assert len(story.kubelet.signalled) == replicas + moved


def test_a_job_is_ended_at_its_time_limit(cluster):
    story = Story(cluster, 1, policy(vision=8, grace=1))
    job = cluster.job("brief", "vision", 8, labels=ask(time_limit="1s"), annotations=SLOW,
                      terminationGracePeriodSeconds=3600)
    story.until(job, lambda found: condition(found, "Failed"), "to fail")
    assert "time limit of 1s" in story.event(job, "Stopping")[0]["message"]
    assert (story.job("brief")["state"], story.job("brief")["reason"]) == ("failed", "time-limit")


@pytest.mark.parametrize("end, state", [
    (lambda story, pod: story.kubelet.finish(pod, 1), "failed"),
    (lambda story, pod: story.gpuaas("cancel", story.job("holder")["id"]), "cancelled"),
    (lambda story, pod: story.delete(pod, gracePeriodSeconds=0), "cancelled")],
    ids=["error", "cancel", "force"])
def test_gpus_are_free_however_a_pod_ends(cluster, end, state):
    story = Story(cluster, 1, policy(vision=8))
    holder = story.run("holder", "vision", 8)
    waiting = story.waits(cluster.pod("next", "vision", 8), "GuaranteeInUse")
    end(story, holder)
    story.runs(waiting)
    assert story.job("holder")["state"] == state


def test_cancelling_a_waiting_job_deletes_its_pods(cluster):
    story = Story(cluster, 1, policy(vision=8))
    pods = [cluster.pod(f"p{number}", "vision", labels=ask(gang="train", gang_size=3))
            for number in range(2)]
    story.waits(pods[1], "GangIncomplete", "2 of 3")
    story.gpuaas("cancel", story.job("train")["id"])
    for pod in pods:
        story.goes(pod)
    assert [job["state"] for job in story.jobs()] == ["cancelled"]


def test_a_gated_pod_is_left_alone_until_its_gate_is_lifted(cluster):
    story = Story(cluster, 1, policy(vision=8))
    gated = cluster.pod("gated", "vision", schedulingGates=[{"name": "example.com/wait"}])
    story.run("other", "vision")
    assert cluster.fresh(gated) == gated
    story.change(gated, {"spec": {"schedulingGates": None}})
    story.runs(gated)


def test_gpus_are_held_for_a_large_job_and_opportunistic_ones_fill_in(cluster):
    story = Story(cluster, 1, policy(vision={}, speech={}, queueing={"hold_after": 0}))
    small = story.run("small", "speech", 4)
    large = story.waits(cluster.pod("large", "vision", 8), "Holding")
    story.waits(cluster.pod("sneak", "speech"), "Held", "team vision")
    story.run("filler", "speech", labels=ask(class_="opportunistic"))
    cluster.kubelet.finish(small)
    assert node_of(story.runs(large)) == "n0"
