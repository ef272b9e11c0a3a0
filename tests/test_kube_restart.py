"""It is safe to start gpuaas on a busy cluster, to kill it, to lose its ledger, and to leave."""

import json
import subprocess

import pytest

from kube_story import (SLOW, STANDARD, Story, annotation, ask, bindings_refused, condition, gang,
                        name_of, node_of, policy, tier_of)


@pytest.mark.parametrize("loses_ledger", [False, True])
def test_a_restart_changes_nothing_for_running_pods(cluster, loses_ledger):
    story = Story(cluster, 2, policy(vision=8, speech=8))
    story.run("early", "vision", 8, labels=ask(class_="opportunistic"))
    story.run("protected", "vision", 4)
    for number in range(2):
        cluster.pod(f"member{number}", "vision", 2, labels=gang("pair", 2))
    story.runs(story.pods(4, "vision")[1], "guaranteed")
    story.waits(cluster.pod("urgent", "vision", 8, labels=ask(priority=9)), "GuaranteeInUse")

    def summary():
        return sorted((job["name"], job["state"], job["class"], job["tier"] or "", job["restarts"])
                      for job in story.jobs())
    before = summary()
    story.scheduler.kill()
    if loses_ledger:
        story.lose_ledger()
    story.restart()
    assert summary() == before
    assert not cluster.kubelet.signalled


def test_a_first_start_believes_no_more_tier_than_the_policy_allows(cluster):
    story = Story(cluster, 1)
    for name in ("one", "two"):
        story.run(name, "vision", 4, nodeName="n0", annotations=ask(tier="guaranteed"))
    story.start(policy(vision=4, speech=4))
    assert [job["tier"] for job in story.jobs()] == ["guaranteed", "borrowed"]
    assert not cluster.kubelet.signalled
    story.run("owner", "speech", 4)
    assert list(map(name_of, cluster.kubelet.signalled)) == ["two"]


def test_a_preemption_is_finished_even_with_the_ledger_lost(cluster):
    story = Story(cluster, 2, policy(speech=8, guests={}, grace=60))
    for name in ("one", "two"):
        cluster.job(name, "guests", 8, annotations=SLOW)
    story.pods(2, "guests")
    owner = cluster.pod("owner", "speech", 8)
    victim, = story.signalled(1)
    story.scheduler.kill()
    story.lose_ledger()
    story.restart()
    assert story.waits(owner, "VictimsStopping")["status"]["nominatedNodeName"] == node_of(victim)
    cluster.kubelet.finish(victim, 143)
    story.runs(owner)
    assert len(cluster.kubelet.signalled) == 1 and not cluster.kubelet.rejected


def test_no_pod_is_lost_or_counted_twice_however_often_it_is_killed(cluster):
    story = Story(cluster, 1, policy(vision=4))
    for turn in range(8):
        for number in range(3):
            cluster.pod(f"p{turn}-{number}", "vision", 2, labels=STANDARD)
        story.scheduler.kill()
        for pod in cluster.pods("vision", "Running"):
            cluster.kubelet.finish(pod)
        story.restart()

    def all_have_run():
        for pod in cluster.pods("vision", "Running"):
            cluster.kubelet.finish(pod)
        return [job["state"] for job in story.jobs()] == ["succeeded"] * 24
    story.wait(all_have_run, "24 jobs to succeed")
    assert len(cluster.kubelet.started) == 24


def test_a_gang_that_was_half_bound_is_completed(cluster):
    story = Story(cluster, 2, policy(vision={}))
    with bindings_refused(cluster, "slow", when="!request.dryRun"):
        quick, slow = (cluster.pod(name, "vision", 8, labels=gang("pair", 2))
                       for name in ("quick", "slow"))
        while not cluster.kubelet.started:  # no pause, since it would soon give up
            assert story.scheduler.process.poll() is None
        story.scheduler.kill()
    story.restart()
    assert annotation(story.runs(slow), "gpuaas.io/job") == annotation(story.runs(quick),
                                                                       "gpuaas.io/job")


def test_a_second_instance_does_nothing_until_the_first_has_stopped(cluster):
    story = Story(cluster, 1, policy(vision=8))
    second = cluster.serve(policy(vision={"limit": 8}), wait=False)
    second.wait_log("Lease")
    story.run("first", "vision", tier="guaranteed")
    assert "job" not in second.log()
    story.scheduler.stop()
    story.run("second", "vision", tier="borrowed")


def test_leaving_takes_off_every_mark_and_kube_scheduler_takes_the_rest(cluster, tmp_path):
    story = Story(cluster, 1, policy(vision={"guarantee": 4, "limit": 4}))
    running = story.run("running", "vision", 4, tier="guaranteed")
    pending = story.waits(cluster.pod("pending", "vision", 4), "GuaranteeInUse")
    leave = [cluster.program, "leave"]
    assert "still holds its Lease" in cluster.plane.run(*leave, status=1).stderr
    story.scheduler.stop()
    assert "pods still pending: 1" in cluster.plane.run(*leave).stdout
    assert "pods cleaned: 0" in cluster.plane.run(*leave).stdout
    running = cluster.fresh(running)
    assert not tier_of(running) and not running["metadata"].get("annotations")
    assert condition(pending, "PodScheduled")
    assert not {"reason", "message", "conditions"} & set(cluster.fresh(pending)["status"])

    config = tmp_path / "stand-in.yaml"
    config.write_text(json.dumps({
        "apiVersion": "kubescheduler.config.k8s.io/v1", "kind": "KubeSchedulerConfiguration",
        "clientConnection": {"kubeconfig": cluster.plane.environment["KUBECONFIG"]},
        "leaderElection": {"leaderElect": False}, "profiles": [{"schedulerName": "gpuaas"}]}))
    with subprocess.Popen(["kube-scheduler", "--config", config, "--secure-port=0"],
                          env=cluster.plane.environment) as heir:
        try:
            story.runs(pending)
        finally:
            heir.kill()
    assert not cluster.kubelet.signalled
