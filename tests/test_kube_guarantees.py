"""Nothing that a borrower writes on its pods keeps an owner from its GPUs."""

from kube_story import STANDARD, Story, name_of, node_of, policy, tier_of


def test_a_tier_that_pods_only_claim_must_fit_their_private_cluster(cluster):
    story = Story(cluster, 4)
    for number in range(4):
        story.runs(cluster.pod(f"forged-{number}", "a", nodeName=f"n{number}", labels=STANDARD,
                               annotations={"gpuaas.io/tier": "guaranteed"}))
    story.start(policy(a=16, b=16))
    for name in ("first", "second"):
        story.run(name, "b", 8, tier="guaranteed")
    assert [tier_of(pod) for pod in story.pods(2, "a")] == ["guaranteed"] * 2


def test_a_borrowers_anti_affinity_does_not_keep_an_owner_out(cluster):
    story = Story(cluster, 2, policy(owner=16, guests={}))
    alone = {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [
        {"labelSelector": {}, "namespaceSelector": {}, "topologyKey": "kubernetes.io/hostname"}]}}
    hermits = [story.run(name, "guests", affinity=alone) for name in ("old", "young")]
    owner = story.run("owner", "owner", 4, tier="guaranteed")
    assert [name_of(pod) for pod in story.kubelet.signalled] == ["young"]
    assert node_of(owner) == node_of(hermits[1])


def test_a_pod_of_another_scheduler_is_not_cancelled(cluster):
    story = Story(cluster, 1, policy(a=8))
    story.runs(cluster.pod("foreign", "a", nodeName="n0", schedulerName="default-scheduler"))
    job = story.wait(story.jobs, "the pod to be seen")[0]
    assert job["unmanaged"]
    socket = f"GPUAAS_SOCKET={story.scheduler.state}/gpuaas.sock"
    refusal = cluster.plane.run("env", socket, cluster.program, "cancel", job["id"], status=2)
    assert "another scheduler" in refusal.stderr
