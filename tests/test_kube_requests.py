"""What a pod may ask for beyond GPUs: a longer notice, no second run, a node alone, one rack."""

import json

import pytest

from kube_story import SLOW, Story, annotation, ask, condition, gang, name_of, node_of, policy

RACK = "example.com/rack"
TOPOLOGY = {"topology": {"rack": RACK}}


def test_bad_requests_are_named(cluster):
    story = Story(cluster, 1, policy(vision={}, preemption={"max_grace": "10m"}) | TOPOLOGY)
    pair = gang("pair", 2)
    for number, (labels, reason, words) in enumerate([
            (ask(grace="soon"), "InvalidSetting", "gpuaas.io/grace: "),
            (ask(grace="11m"), "NotAllowed", "max_grace"),
            (ask(requeue="no"), "InvalidSetting", 'gpuaas.io/requeue: give "true" or "false"'),
            (ask(exclusive="1"), "InvalidSetting", 'gpuaas.io/exclusive: give "true" or "false"'),
            (pair | ask(require_topology="row"), "InvalidSetting", "rack"),
            (pair | ask(require_topology="rack", prefer_topology="rack"), "InvalidSetting",
             "not both"),
            (ask(require_topology="rack"), "InvalidSetting", "only a gang's pods"),
            (pair | ask(gang_max=1), "InvalidSetting", "at least gpuaas.io/gang-size, which is 2"),
            (ask(gang_max=3), "InvalidSetting", "needs a name in gpuaas.io/gang")]):
        own_gang = ask(gang=f"g{number}") if "gpuaas.io/gang" in labels else {}
        story.waits(cluster.pod(f"p{number}", "vision", labels=labels | own_gang), reason, words)


def test_notice_is_as_long_as_was_asked_and_as_the_policy_allows(cluster):
    story = Story(cluster, 1, policy(speech=8, guests={}, grace=10, preemption={"max_grace": 600}))
    period = "terminationGracePeriodSeconds"
    cases = {"plain": (10, {}), "short": (10, {"labels": ask(grace=1)}),
             "own-period": (10, {period: 200}),
             "long": (300, {period: 20, "labels": ask(grace="5m")}),
             "self-placed": (600, {"nodeName": "n0", "labels": ask(grace="1d")})}
    pods = {name: story.run(name, "guests", annotations=SLOW, **options)
            for name, (_, options) in cases.items()}
    story.change(pods["plain"], {"metadata": {"labels": ask(grace="9m")}})  # too late to count
    story.scheduler.kill()
    story.restart()
    owner = cluster.pod("owner", "speech", 8)
    for victim in story.signalled(len(cases)):
        wanted, _ = cases[name_of(victim)]
        assert wanted - 9 < victim["metadata"]["deletionGracePeriodSeconds"] <= wanted
    story.waits(owner, "VictimsStopping")


@pytest.mark.parametrize("exit_code", [0, 143])
def test_a_job_that_is_not_to_be_requeued_fails_whatever_retries_it_has(cluster, exit_code):
    story = Story(cluster, 1, policy(speech=8, guests={}, grace=60))
    job = cluster.job("once", "guests", 4, {"backoffLimit": 6}, labels=ask(requeue="false"),
                      annotations=SLOW)
    story.pods(1, "guests")
    bare = story.run("bare", "guests", 4, labels=ask(requeue="false"))
    story.scheduler.kill()
    story.restart()
    owner = cluster.pod("owner", "speech", 8)
    victim, = (pod for pod in story.signalled(2) if name_of(pod) != "bare")
    assert "team speech" in annotation(victim, "gpuaas.io/notice")
    assert victim["metadata"]["deletionGracePeriodSeconds"] > 30
    cluster.kubelet.finish(victim, exit_code)
    story.runs(owner)
    story.goes(bare)
    story.until(job, lambda found: condition(found, "Failed"), "to fail")
    assert [(found["state"], found["reason"]) for found in story.jobs()
            if found["team"] == "guests"] == [("failed", "preempted")] * 2


def test_a_controller_that_insists_gets_a_new_job_at_the_back_of_the_line(cluster):
    story = Story(cluster, 1, policy(speech=8, guests={}))
    ignore = {"action": "Ignore", "onPodConditions": [{"type": "DisruptionTarget"}]}
    cluster.job("once", "guests", 8, {"podFailurePolicy": {"rules": [ignore]}},
                labels=ask(requeue="false"))
    story.pods(1, "guests")
    later = story.waits(cluster.pod("later", "guests", 8), "NoIdleGpus")
    owner = story.run("owner", "speech", 8)
    story.waits(story.pods(1, "guests", "Pending", job="once")[0], "NoIdleGpus")
    cluster.kubelet.finish(owner)
    story.runs(later)
    assert [job["state"] for job in story.jobs() if "once" in job["name"]] == ["failed", "waiting"]


def test_a_job_with_retries_by_index_loses_only_that_index(cluster):
    story = Story(cluster, 1, policy(speech=4, guests={}))
    job = cluster.job("sweep", "guests", 4, {
        "completionMode": "Indexed", "completions": 2, "parallelism": 2, "backoffLimit": 9,
        "backoffLimitPerIndex": 0}, labels=ask(requeue="false"))
    story.pods(2, "guests")
    story.run("owner", "speech", 4)
    story.until(job, lambda found: found["status"].get("failedIndexes"), "to lose an index")
    cluster.kubelet.finish(story.pods(1, "guests")[0])
    story.until(job, lambda found: found["status"].get("succeeded"), "to finish the other")


@pytest.mark.parametrize("loses_ledger", [False, True])
def test_an_exclusive_pod_has_its_node_to_itself(cluster, loses_ledger):
    story = Story(cluster, 1, policy(vision={}))
    story.run("agent", "vision", 0, nodeName="n0", schedulerName="other", limits={"cpu": "1"})
    foreign = story.run("foreign", "vision", nodeName="n0", schedulerName="other")
    story.wait(story.jobs, "the other scheduler's GPU pod to be counted")
    bench = story.waits(cluster.pod("bench", "vision", labels=ask(exclusive="true")), "NodeInUse")
    cluster.kubelet.finish(foreign)
    story.runs(bench)
    story.scheduler.kill()
    if loses_ledger:
        story.lose_ledger()
    story.restart()
    others = [story.waits(cluster.pod("no-gpu", "vision", 0), "NodeTaken", "vision/bench"),
              story.until(cluster.pod("small", "vision"),
                          lambda found: found["status"].get("reason"), "to wait")]
    cluster.kubelet.finish(bench)
    for pod in others:
        story.runs(pod)


def test_an_owners_exclusive_gang_clears_a_node_for_each_pod(cluster):
    story = Story(cluster, 2, policy(vision=16, guests={}))
    story.run("borrower", "guests")
    cluster.node("cpu", 0)
    story.run("neighbour", "guests", 0, nodeName="cpu")
    cluster.pod("launcher", "vision", 0, labels=gang("bench", 3) | ask(exclusive="true"))
    pods = [cluster.pod(name, "vision", labels=gang("bench", 3))
            for name in ("one", "two")]
    assert {node_of(story.runs(pod, "guaranteed")) for pod in pods} == {"n0", "n1"}
    assert list(map(name_of, cluster.kubelet.signalled)) == ["borrower"]


def racks(cluster, **nodes):
    return {name: cluster.node(name, labels={RACK: rack} if rack else {})
            for name, rack in nodes.items()}


def pair(cluster, name, **settings):
    return [cluster.pod(f"{name}{number}", "vision", 8, labels=gang(name, 2) | ask(**settings))
            for number in range(2)]


def test_a_gang_that_requires_a_rack_waits_for_one_as_labels_change(cluster):
    nodes = racks(cluster, a1="a", b1="b", spare=None, loose=None)
    story = Story(cluster, 0, policy(vision={}) | TOPOLOGY)
    story.run("blocker", "vision", 8, nodeSelector={"kubernetes.io/hostname": "b1"})
    pods = pair(cluster, "train", require_topology="rack")
    story.waits(pods[0], "LargerThanDomain", "rack")
    story.change(nodes["spare"], {"metadata": {"labels": {RACK: "b"}}})
    assert condition(story.waits(pods[0], "Topology", "rack"),
                     "PodScheduled")["reason"] == "Unschedulable"
    story.scheduler.kill()
    story.restart()
    story.change(nodes["spare"], {"metadata": {"labels": {RACK: "a"}}})
    assert {node_of(story.runs(pod)) for pod in pods} == {"a1", "spare"}

    story.change(nodes["spare"], {"metadata": {"labels": {RACK: None}}})
    story.run("later", "vision", 8)
    assert not cluster.kubelet.signalled


def test_a_gang_that_prefers_a_rack_takes_one_if_it_can_and_never_waits_for_it(cluster):
    racks(cluster, n0="a", n1="b", n2="c", n3="b")
    story = Story(cluster, 0, policy(vision={}) | TOPOLOGY)
    for name, nodes in (("first", {"n1", "n3"}), ("second", {"n0", "n2"})):
        assert {node_of(story.runs(pod))
                for pod in pair(cluster, name, prefer_topology="rack")} == nodes


def test_a_new_policy_can_give_a_level_another_label(cluster):
    racks(cluster, n0="a", n1="a")
    story = Story(cluster, 0, policy(vision={}))
    pods = pair(cluster, "train", require_topology="rack")
    story.waits(pods[0], "LargerThanDomain", "check that the nodes have its label")
    story.scheduler.policy.write_text(json.dumps(policy(vision={}) | TOPOLOGY))
    story.runs(pods[0])


def test_an_elastic_gang_grows_only_within_its_rack(cluster):
    nodes = racks(cluster, a1="a", a2="a", b1="b")
    story = Story(cluster, 0, policy(vision={}) | TOPOLOGY)
    settings = {"require_topology": "rack", "gang_max": 3}
    for pod in pair(cluster, "train", **settings):
        story.runs(pod)
    extra = cluster.pod("extra", "vision", 8, labels=gang("train", 2) | ask(**settings))
    story.waits(extra, "Topology")
    story.change(nodes["b1"], {"metadata": {"labels": {RACK: "a"}}})
    story.runs(extra)
