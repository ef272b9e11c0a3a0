"""`gpuaas why` for pods and gangs."""

import json
import time

from kube_story import STANDARD, Story, ask, gang, name_of, policy
from serving import wait_for


def suggested(story, name):
    answer = json.loads(story.gpuaas("why", name, "--json"))
    return [(found["change"], found["value"]) for found in answer["suggestions"]]


def test_a_pod_is_told_that_the_idle_gpus_are_spread_and_what_would_start(cluster):
    story = Story(cluster, 3, policy(vision={}))
    for number, gpus in enumerate((6, 6, 5)):
        story.run(f"filler{number}", "vision", gpus, labels=STANDARD)
    pod = cluster.pod("train", "vision", 4, labels=STANDARD)
    story.waits(pod, "Fragmented")
    lines = story.gpuaas("why", "vision/train").splitlines()
    assert lines[0].startswith("train (job 4) ") and lines[0].endswith("1st in vision's line.")
    assert lines[2].startswith("It can't borrow: the idle 7 × ")
    assert lines[2].endswith(" are spread over 3 nodes.")
    assert lines[-1] == "To start now: ask for 3 GPUs."
    story.delete(pod)
    story.run("smaller", "vision", 3, labels=STANDARD)
    assert "It can be preempted" in story.gpuaas("why", "smaller")


def test_equal_pods_are_told_their_places_and_start_in_that_order(cluster):
    story = Story(cluster, 1, policy(vision=8))
    running = story.run("running", "vision", 8)
    line = [story.waits(cluster.pod(name, "vision", 8), "GuaranteeInUse") for name in "cab"]
    for pod, place in zip(line, ("1st", "2nd", "3rd")):
        assert f"It is {place} in vision's line." in story.gpuaas("why", f"vision/{name_of(pod)}")
    for pod in line:
        story.delete(running)
        running = story.runs(pod)


def test_a_gang_goes_by_any_of_its_pods(cluster):
    story = Story(cluster, 1, policy(vision={}))
    labels = {**gang("train", 2), **ask(gang_max=3)}
    first = story.waits(cluster.pod("w0", "vision", 4, labels=labels), "GangIncomplete")
    assert story.gpuaas("why", "vision/w0").startswith("train (job 1) ")
    story.run("w1", "vision", 4, labels=labels)
    story.runs(first)
    for name in ("vision/train", "vision/w0", "w1"):
        assert story.gpuaas("why", name).startswith("train (job 1) has run for ")
    story.waits(cluster.pod("w2", "vision", 4, labels=labels), "NoIdleGpus")
    assert json.loads(story.gpuaas("why", "vision/w2", "--json"))["state"] == "waiting"
    assert [sorted(job["pods"]) for job in story.jobs()] == [["w0", "w1"], ["w2"]]
    assert not story.gpuaas("why", "speech/w0", check=False)


def test_a_pod_is_not_told_of_idle_gpus_that_others_have_taken(cluster):
    story = Story(cluster, 2, policy(vision={}))
    for number in range(2):
        story.run(f"filler{number}", "vision", 5, labels=STANDARD)
    pod = cluster.pod("train", "vision", 4, labels=STANDARD)
    story.waits(pod, "Fragmented", "the 6 idle")
    story.run("small", "vision", 3, labels=STANDARD)
    story.waits(pod, "NoIdleGpus", "with 3 idle")


def test_a_gang_is_offered_fewer_pods_or_no_topology(cluster):
    for rack in "ab":
        for number in range(2):
            cluster.node(f"{rack}{number}", labels={"gpuaas.io/rack": rack, "n": str(number)})
    story = Story(cluster, 0, policy(vision={}))
    for number in range(2):
        story.run(f"filler{number}", "vision", 8, labels=STANDARD, nodeSelector={"n": "0"})
    labels = {**gang("train", 2), **ask(require_topology="rack")}
    pods = [cluster.pod("train0", "vision", 8, labels=labels)]
    story.waits(pods[0], "GangIncomplete")
    assert "has 1 of 2 pods" in story.gpuaas("why", "vision/train")
    pods.append(cluster.pod("train1", "vision", 8, labels=labels))
    story.waits(pods[1], "Topology")
    assert suggested(story, "vision/train") == [
        ("gpus", 4), ("replicas", 1), ("require_topology", None)]
    for pod in pods:
        story.change(pod, {"metadata": {"labels": {"gpuaas.io/require-topology": None}}})
    for pod in pods:
        story.runs(pod)


def test_suggestions_respect_the_pods_node_selector(cluster):
    cluster.node("chosen", labels={"kind": "chosen"})
    story = Story(cluster, 1, policy(vision={}))
    options = {"labels": STANDARD, "nodeSelector": {"kind": "chosen"}}
    story.run("filler", "vision", 6, **options)
    story.waits(cluster.pod("train", "vision", 8, **options), "Constraints")
    assert suggested(story, "train") == [("gpus", 2)]
    story.run("smaller", "vision", 2, **options)


def test_a_pod_is_offered_the_labels_that_fill_a_hold(cluster):
    story = Story(cluster, 1, policy(queueing={"hold_after": "0.2s"}, vision={}, speech={}))
    story.run("running", "vision", 4, labels={**STANDARD, **ask(time_limit="1h")})
    story.waits(cluster.pod("large", "speech", 8, labels=STANDARD), "Holding")
    pods = [cluster.pod(name, "vision", 1, labels=STANDARD) for name in ("short", "meek")]
    for pod, label in zip(pods, (ask(time_limit="45m"), ask(class_="opportunistic"))):
        story.waits(pod, "Held")
        assert story.gpuaas("why", name_of(pod)).endswith(
            "To start now: set gpuaas.io/time-limit: 45m, or set gpuaas.io/class: opportunistic.\n")
        story.change(pod, {"metadata": {"labels": label}})
        story.runs(pod)


def test_the_pod_that_has_just_saved_is_the_victim_and_is_told_what_it_lost(cluster):
    story = Story(cluster, 1, policy(vision=8, guests={}))
    older, younger = [story.run(name, "guests", 4, labels=STANDARD) for name in ("old", "young")]
    wait_for(lambda: time.time() > story.job("young")["started_at"] + 2, "work to lose")
    saved_at = json.loads(story.gpuaas("checkpoint", 1, "--json"))["saved_at"]
    story.scheduler.kill()
    story.restart()
    story.run("owner", "vision", 4)
    story.goes(older)
    story.runs(younger, "borrowed")
    notice = json.loads(story.gpuaas("why", 1, "--json"))["preempted"]
    assert abs(notice["lost"] - (notice["at"] - saved_at)) < 0.01
    assert "beyond the checkpoints that it reported" in story.gpuaas("why", 1)
    story.wait(lambda: story.job("old")["tier"] is None, "its GPUs to be free")
    assert not story.gpuaas("checkpoint", 1, "--json", check=False)
