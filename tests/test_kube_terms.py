"""What a policy lets a team ask for, and which nodes it gets, on Kubernetes."""

import pytest

from kube_story import Story, ask, condition, node_of, policy, tier_of


def test_a_team_gets_only_the_priorities_and_classes_that_it_may_use(cluster):
    story = Story(cluster, 1, policy(
        a={"guarantee": 4, "max_priority": 10, "classes": "standard"}, b=4))
    story.waits(cluster.pod("high", "a", labels=ask(priority=11)), "NotAllowed", "max_priority")
    story.waits(cluster.pod("safe", "a", labels=ask(class_="protected")), "NotAllowed", "protected")
    story.run("high", "b", labels=ask(priority=11))
    plain = story.run("plain", "a")
    assert story.job("plain")["class"] == "standard"

    story.change(plain, {"metadata": {"labels": ask(priority=99, class_="protected")}})
    story.wait(lambda: story.job("plain")["priority"] == 10, "the priority to be cut")
    assert story.job("plain")["class"] == "standard"


def test_no_pod_runs_longer_than_its_team_may(cluster):
    story = Story(cluster, 1, policy(a={"max_time_limit": "2s"}))
    story.waits(cluster.pod("long", "a", labels=ask(time_limit="1h")), "NotAllowed", "max_time")
    story.goes(story.run("endless", "a"))
    story.wait(lambda: story.job("endless")["reason"] == "time-limit", "the job to end")


def test_dedicated_and_drained_nodes_take_nobody_else(cluster):
    story = Story(cluster, 3, policy(a={"nodes": "n0"}, b={}) | {"drains": [{"nodes": "n1"}]})
    assert node_of(story.run("first", "b", 8)) == "n2"
    story.waits(cluster.pod("second", "b", 8), "Drained")
    own = story.run("own", "a", 8, tier="guaranteed")
    assert (node_of(own), tier_of(own)) == ("n0", "guaranteed")


def test_an_idle_dedicated_node_is_not_had_by_asking_for_it(cluster):
    story = Story(cluster, 4, policy(a={"nodes": "n0"}, b={}))
    named = cluster.pod("named", "b", nodeSelector={"kubernetes.io/hostname": "n0"})
    story.until(named, lambda found: found["status"].get("reason"), "to be told why it waits")
    cluster.job("flood", "b", 1, {"parallelism": 32, "completions": 32})
    assert set(map(node_of, story.pods(24, "b"))) == {"n1", "n2", "n3"}
    for pod in story.pods(8, "b", "Pending", job="flood"):
        story.waits(pod, "NoIdleGpus")
    assert not node_of(cluster.fresh(named))


def test_a_pod_that_names_its_node_has_its_teams_time_limits(cluster):
    story = Story(cluster, 1, policy(a={"max_time_limit": "2s"}, b={"default_time_limit": "2s"}))
    other = story.run("other", "a", nodeName="n0", schedulerName="other")
    for pod in [cluster.pod("endless", "a", nodeName="n0"),
                cluster.pod("long", "a", nodeName="n0", labels=ask(time_limit="1h")),
                cluster.pod("plain", "b", nodeName="n0")]:
        story.goes(pod)
    assert cluster.fresh(other) == other and story.job("other")["state"] == "running"


@pytest.mark.parametrize("is_cancelled", [False, True], ids=["time-limit", "cancel"])
def test_a_job_that_is_ended_fails_even_if_it_exits_0(cluster, is_cancelled):
    story = Story(cluster, 1, policy(a={} if is_cancelled else {"max_time_limit": "1s"}))
    cluster.kubelet.exit_code = 0
    # With this policy the Job always waits for the pod's last phase.
    job = cluster.job("train", "a", 8, {"podReplacementPolicy": "Failed"})
    if is_cancelled:
        story.pods(1, "a")
        story.gpuaas("cancel", story.job("train")["id"])
    story.until(job, lambda found: condition(found, "Failed"), "to fail")
    assert len(cluster.kubelet.started) == 1
