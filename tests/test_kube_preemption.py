"""Owners get their GPUs back on Kubernetes, at no needless cost to those who borrowed them."""

import random

import pytest

from kube_story import (SLOW, STANDARD, Story, annotation, ask, condition, name_of, node_of, policy,
                        tier_of)


def fill_with_churn(story, rounds):
    """Team vision holds all 32 GPUs with 1-GPU Jobs, of which many have come and gone."""
    cluster = story.cluster
    for number in range(32):
        cluster.job(f"first-{number}", "vision")
    chance = random.Random(4)
    for turn in range(rounds):
        for number, pod in enumerate(chance.sample(story.pods(32, "vision"), 8)):
            cluster.kubelet.finish(pod)
            cluster.job(f"later-{turn}-{number}", "vision")
    return story.pods(32, "vision")


def check_eight_evictions_on_one_node(story, owner):
    owner = story.runs(owner, "guaranteed")
    victims = story.kubelet.signalled
    assert [node_of(victim) for victim in victims] == [node_of(owner)] * 8
    assert all(annotation(victim, "gpuaas.io/tier") == "borrowed" for victim in victims)
    assert not story.kubelet.rejected
    story.pods(24, "vision")
    story.pods(8, "vision", "Pending")
    story.wait(lambda: [(job["state"], job["restarts"]) for job in story.jobs()].count(
        ("waiting", 1)) == 8, "the victims' jobs to be back in the queue")
    assert not any(job["status"].get("failed") for job in story.cluster.api.list("Job", "vision"))


def test_an_owner_gets_a_whole_node_for_eight_evictions_after_churn(cluster):
    story = Story(cluster, 4, policy(vision=16, speech=16))
    fill_with_churn(story, rounds=3)
    check_eight_evictions_on_one_node(story, cluster.pod("big", "speech", 8))


def test_eight_evictions_also_when_the_scheduler_is_killed_in_the_middle(cluster):
    story = Story(cluster, 4, policy(vision=16, speech=16, grace=60))
    fill_with_churn(story, rounds=1)
    cluster.kubelet.stop_delay_s = 600
    owner = cluster.pod("big", "speech", 8)
    while "is preempted" not in story.scheduler.log():  # no pause, so that few steps are done
        assert story.scheduler.process.poll() is None
    story.scheduler.kill()
    story.restart()
    victims = story.signalled(8)
    for victim in victims[:4]:
        cluster.kubelet.finish(victim, 143)
    story.scheduler.kill()
    story.restart()
    assert story.waits(owner, "VictimsStopping")["status"]["nominatedNodeName"] == node_of(victim)
    for victim in victims[4:]:
        cluster.kubelet.finish(victim, 0)
    check_eight_evictions_on_one_node(story, owner)


FAIL_ON_ANY_CODE = {"podFailurePolicy": {"rules": [
    {"action": "FailJob", "onExitCodes": {"operator": "NotIn", "values": [0]}}]}}


@pytest.mark.parametrize("exit_code, job_spec", [
    (0, {}), (143, FAIL_ON_ANY_CODE), (1, {"completionMode": "Indexed", "completions": 1})])
def test_a_job_is_told_loses_no_retry_and_comes_back_in_its_place(cluster, exit_code, job_spec):
    story = Story(cluster, 1, policy(speech=8, guests={}, grace=60))
    job = cluster.job("train", "guests", 8, job_spec, annotations=SLOW)
    victim, = story.pods(1, "guests")
    later = story.waits(cluster.pod("later", "guests", 8), "NoIdleGpus")
    owner = cluster.pod("owner", "speech", 8)

    told, = story.signalled(1)
    notice = annotation(told, "gpuaas.io/notice")
    assert "team speech is taking back" in notice and "speech/owner" not in notice
    assert "deadline 20" in notice and 50 < told["metadata"]["deletionGracePeriodSeconds"] <= 60
    assert told["status"]["reason"] == "Preempted"
    assert condition(told, "DisruptionTarget")["status"] == "True"
    assert "team speech" in story.event(job, "Preempted")[0]["message"]
    assert story.waits(owner, "VictimsStopping")["status"]["nominatedNodeName"] == "n0"

    cluster.kubelet.finish(victim, exit_code)
    assert "nominatedNodeName" not in story.runs(owner, "guaranteed")["status"]
    story.pods(2, "guests", "Pending")
    story.until(job, lambda _: story.job("train")["reason"] == "no-idle-gpus", "to be queued")
    cluster.kubelet.finish(owner)
    again, = story.pods(1, "guests", job="train")
    assert annotation(again, "gpuaas.io/job") == annotation(victim, "gpuaas.io/job")
    assert not node_of(cluster.fresh(later))
    assert not condition(cluster.fresh(job), "Complete")
    cluster.kubelet.finish(again)
    done = story.until(job, lambda found: condition(found, "Complete"), "to complete")
    assert done["status"]["succeeded"] == 1 and not done["status"].get("failed")
    assert not cluster.kubelet.rejected


def budget(cluster, namespace, labels):
    return cluster.create({"kind": "PodDisruptionBudget",
                           "metadata": {"name": "keep", "namespace": namespace},
                           "spec": {"minAvailable": 1, "selector": {"matchLabels": labels}}})


def test_a_budget_is_respected_where_it_can_be_and_keeps_no_owner_out(cluster):
    story = Story(cluster, 2, policy(speech=16, guests={}))
    story.run("plain", "guests", 8)
    story.run("kept", "guests", 8, labels={"app": "kept"})  # younger, so otherwise the cheaper
    story.until(budget(cluster, "guests", {"app": "kept"}),
                lambda found: found["status"].get("currentHealthy"), "to be worked out")
    story.run("first", "speech", 8)
    assert list(map(name_of, cluster.kubelet.signalled)) == ["plain"]
    story.run("second", "speech", 8)
    assert list(map(name_of, cluster.kubelet.signalled)) == ["plain", "kept"]
    assert "use a Job" in story.job("kept")["message"]


def test_no_finalizer_or_long_termination_period_keeps_an_owner_out(cluster):
    story = Story(cluster, 1, policy(speech=8, guests={}, grace=1))
    stubborn = {"annotations": SLOW, "terminationGracePeriodSeconds": 3600}
    story.change(story.run("final", "guests", 4, **stubborn),
                 {"metadata": {"finalizers": ["example.com/keep"]}})
    story.delete(story.run("leaving", "guests", 4, **stubborn))
    story.waits(cluster.pod("next", "guests", 4), "NoIdleGpus")
    story.run("owner", "speech", 8)
    assert not cluster.kubelet.rejected


def test_an_owner_waits_for_a_pod_that_is_leaving_anyway(cluster):
    story = Story(cluster, 2, policy(speech=8, guests={}, grace=60))
    leaving = story.run("leaving", "guests", 8, annotations=SLOW)
    story.run("young", "guests", 8)
    story.delete(leaving)
    owner = story.waits(cluster.pod("owner", "speech", 8), "VictimsStopping")
    cluster.kubelet.finish(leaving)
    assert node_of(story.runs(owner)) == node_of(leaving)
    assert list(map(name_of, cluster.kubelet.signalled)) == ["leaving"]
    assert story.job("leaving")["reason"] == "deleted"


def test_priority_counts_within_a_team_only(cluster):
    cluster.create({"kind": "PriorityClass", "metadata": {"name": "high"}, "value": 1000})
    cluster.create({"kind": "PriorityClass", "metadata": {"name": "polite"}, "value": 2000,
                    "preemptionPolicy": "Never"})
    story = Story(cluster, 1, {**policy(vision=8, guests={}), "priorities": {"urgent": 5000}})
    story.run("low", "vision", 8, labels=STANDARD)
    story.waits(cluster.pod("loud", "guests", 8, labels=ask(priority="urgent")), "NoIdleGpus")
    polite = cluster.pod("polite", "vision", 8, labels=STANDARD, priorityClassName="polite")
    story.waits(polite, "NoIdleGpus")
    assert not cluster.kubelet.signalled
    story.delete(polite)
    story.run("high", "vision", 8, labels=STANDARD, priorityClassName="high")
    story.run("urgent", "vision", 8, labels=ask(priority="urgent"))
    assert list(map(name_of, cluster.kubelet.signalled)) == ["low", "high"]


def test_the_victim_that_loses_least_goes_and_opportunistic_ones_first(cluster):
    story = Story(cluster, 1, policy(speech=8, guests={}))
    story.run("filler", "guests", 2, labels=ask(class_="opportunistic"))
    for name in ("old", "middle", "young"):
        story.run(name, "guests", 2)
    story.run("first", "speech", 2)
    story.run("second", "speech", 2)
    assert list(map(name_of, cluster.kubelet.signalled)) == ["filler", "young"]


def test_a_borrower_is_safe_for_its_minimum_run_time(cluster):
    story = Story(cluster, 1, policy(speech=8, guests={}, preemption={"min_runtime": 2}))
    story.run("borrower", "guests", 8)
    story.run("owner", "speech", 8)
    assert story.job("borrower")["ended_at"] - story.job("borrower")["started_at"] >= 2


def test_long_borrowing_is_rebalanced(cluster):
    story = Story(cluster, 1, policy(early={}, late={}, preemption={"rebalance_after": 1}))
    for name in ("one", "two"):
        story.run(name, "early", 4)
    story.run("newcomer", "late", 4)
    victim, = cluster.kubelet.signalled
    assert "more than its share" in annotation(victim, "gpuaas.io/notice")


def test_nothing_is_preempted_while_paused_even_after_a_restart(cluster):
    story = Story(cluster, 1, policy(speech=8, guests={}))
    story.run("borrower", "guests", 8)
    story.gpuaas("pause")
    story.scheduler.kill()
    story.restart()
    owner = cluster.pod("owner", "speech", 8)
    story.waits(owner, "Paused", "an admin has paused preemption")
    assert story.job("borrower")["state"] == "running"
    story.gpuaas("resume")
    story.runs(owner)


def test_what_a_user_writes_on_a_borrowed_pod_does_not_protect_it(cluster):
    story = Story(cluster, 1, policy(speech=8, guests={}))
    forged = ask(class_="protected", tier="guaranteed", team="speech")
    edited = story.run("edited", "guests", 4, tier="borrowed")
    story.change(edited, {"metadata": {"labels": forged, "annotations": forged}})
    placed = cluster.pod("self-placed", "guests", 4, labels=forged, annotations=forged,
                         nodeName="n0")
    for pod in (edited, placed):
        assert tier_of(story.runs(pod, "borrowed")) == "borrowed"
    story.run("owner", "speech", 8)
    assert {job["team"] for job in story.jobs() if job["namespace"] == "guests"} == {"guests"}


def test_equal_claims_never_preempt_each_other(cluster):
    story = Story(cluster, 1, policy(early={}, late={}, preemption={"rebalance_after": 0}))
    cluster.job("endless", "early", 8)
    story.pods(1, "early")
    cluster.job("rival", "late", 8)
    story.waits(story.pods(1, "late", "Pending")[0], "NoIdleGpus")
    assert [(job["state"], job["restarts"]) for job in story.jobs()] == [("running", 0),
                                                                         ("waiting", 0)]


def test_borrowed_work_is_promoted_where_it_stands_and_is_then_safe(cluster):
    story = Story(cluster, 1, policy(vision=4, speech=4))
    first = story.run("first", "vision", 4, labels=STANDARD, tier="guaranteed")
    second = story.run("second", "vision", 4, labels=STANDARD, tier="borrowed")
    cluster.kubelet.finish(first)
    story.event(story.runs(second, "guaranteed"), "Promoted")
    pods = [cluster.pod(f"p{number}", "speech", labels=STANDARD) for number in range(8)]
    story.waits(pods[-1], "NoIdleGpus")
    assert not cluster.kubelet.signalled


def test_no_priority_preempts_a_protected_pod(cluster):
    story = Story(cluster, 1, policy(vision=4, speech=4))
    story.run("marked", "vision", 4, labels=ask(class_="protected"))
    story.run("theirs", "speech", 4, labels=STANDARD)
    urgent = ask(class_="standard", priority=10 ** 9)
    ours = story.waits(cluster.pod("urgent", "vision", 4, labels=urgent), "NoIdleGpus")
    story.run("urgent", "speech", 4, labels=urgent)
    assert list(map(name_of, cluster.kubelet.signalled)) == ["theirs"]
    story.waits(ours, "NoIdleGpus")
