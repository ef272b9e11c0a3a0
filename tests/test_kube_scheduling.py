"""Teams, limits, hardware and the policy on Kubernetes, and what a pod's user is told."""

import contextlib
import json
import subprocess

import pytest

from cluster import HOME, Cluster, ControlPlane
from kube_api import GPU
from kube_story import STANDARD, Story, annotation, ask, condition, name_of, node_of, policy
from kubelet import Kubelet


def test_a_pod_waits_is_told_why_once_and_starts_by_itself(cluster):
    story = Story(cluster, 1, policy(vision=4, guests={}))
    owned = story.run("owned", "vision", 4, tier="guaranteed")
    lent = story.run("lent", "guests", 4, tier="borrowed")
    assert annotation(owned, "cluster-autoscaler.kubernetes.io/safe-to-evict") == "false"
    assert not annotation(lent, "cluster-autoscaler.kubernetes.io/safe-to-evict")

    job = cluster.job("train", "guests")
    pod = story.waits(story.pods(1, "guests", "Pending")[0], "NoIdleGpus", "with none idle")
    assert condition(pod, "PodScheduled")["reason"] == "Unschedulable"
    assert "NoIdleGpus" in cluster.kubectl("get", "pods", "-n", "guests")
    assert "with none idle" in story.event(job, "NoIdleGpus")[0]["message"]
    story.scheduler.stop()
    story.restart()
    assert cluster.fresh(pod)["metadata"]["resourceVersion"] == pod["metadata"]["resourceVersion"]

    cluster.kubelet.finish(lent, 3)
    status = story.runs(pod, "borrowed")["status"]
    assert "reason" not in status and "message" not in status
    assert "can be preempted" in story.event(pod, "Scheduled")[0]["message"]
    assert sorted(event["reason"] for event in cluster.events(pod)) == ["NoIdleGpus", "Scheduled"]
    cluster.kubelet.finish(owned)
    story.wait(lambda: [(job["state"], job["exit_status"]) for job in story.jobs()]
               == [("succeeded", 0), ("failed", 3), ("running", None)], "each job's state")
    assert not any("--" in job["message"] for job in story.jobs())


def test_the_binding_is_the_only_write_to_a_pod_where_it_can_carry_labels(program, kubernetes_path,
                                                                          tmp_path):
    with contextlib.ExitStack() as stack:
        plane = ControlPlane(tmp_path / "plane", kubernetes_path, CONTROLLERS="0",
                             APISERVER_FLAGS="--feature-gates=PodTopologyLabelsAdmission=true")
        stack.callback(plane.down)
        plane.install_rbac()
        cluster = Cluster(program, plane, tmp_path)
        stack.callback(cluster.kubelet.close)
        story = Story(cluster, 1, policy(vision=4))
        stack.callback(story.scheduler.close)
        pod = story.run("owned", "vision", 4, tier="guaranteed")
        assert "gpuaas" not in [entry["manager"] for entry in pod["metadata"]["managedFields"]]


def test_no_gpu_is_given_twice(cluster):
    story = Story(cluster, 1, policy(vision=4))
    for number in range(20):
        cluster.pod(f"p{number}", "vision", 1 + number % 2, labels=STANDARD)

    def all_have_run():
        for pod in cluster.pods("vision", "Running"):
            cluster.kubelet.finish(pod)
        return len(cluster.pods("vision", "Succeeded")) + len(cluster.kubelet.rejected) == 20
    story.wait(all_have_run, "20 pods to run")
    assert not cluster.kubelet.rejected


def test_a_teams_jobs_start_in_order_of_priority(cluster):
    story = Story(cluster, 1, policy(vision=8))
    running = story.run("first", "vision", 8)
    pods = {name: cluster.pod(name, "vision", 8, labels=ask(priority=priority))
            for name, priority in [("low", 1), ("high", 3), ("medium", 2)]}
    story.waits(pods["medium"], "GuaranteeInUse")
    for name in ("high", "medium", "low"):
        cluster.kubelet.finish(running)
        running = story.runs(pods[name])


def test_borrowers_share_by_weight_whatever_their_priority(cluster):
    story = Story(cluster, 0)
    cluster.node("n0")
    for number in range(8):
        for team in ("light", "heavy"):
            cluster.pod(f"p{number}", team, labels=ask(priority=1000 * (team == "light")))
    story.start(policy(heavy={"weight": 3}, light={"weight": 1}))
    story.pods(6, "heavy")
    story.pods(2, "light")


def test_an_owner_gets_its_share_from_any_priority_and_keeps_it(cluster):
    story = Story(cluster, 1, policy(vision=4, speech=4))
    for number in range(10):
        cluster.job(f"j{number}", "vision", labels=ask(priority=1000))
    story.pods(8, "vision")
    modest = story.run("modest", "speech", 4, labels=ask(class_="standard", priority=0))
    assert len(cluster.kubelet.signalled) == 4
    story.waits(cluster.pod("pushy", "vision", 8, labels=ask(class_="standard", priority=9999)),
                "NoIdleGpus")
    story.runs(modest, "guaranteed")
    assert len(cluster.kubelet.signalled) == 4


@pytest.mark.parametrize("teams, reason", [
    ({"vision": {"limit": 6}}, "TeamLimit"),
    ({"vision": {"user_limit": 6}}, "UserLimit"),
    ({"vision": {}, "speech": {"guarantee": 8, "lend_limit": 6}}, "LendLimit")])
def test_a_limit_holds_and_calls_no_autoscaler(cluster, teams, reason):
    story = Story(cluster, 1, policy(**teams))
    pods = [cluster.pod(f"p{number}", "vision") for number in range(8)]
    story.pods(6, "vision")
    for pod in pods[6:]:
        assert condition(story.waits(pod, reason), "PodScheduled")["reason"] == reason


def test_the_team_follows_from_the_namespace(cluster):
    story = Story(cluster, 1, policy(vision={"guarantee": 4, "namespaces": ["vision*", "both"]},
                                     speech={"guarantee": 4, "namespaces": ["both"]},
                                     guests={"namespaces": ["vis*"]}))
    story.waits(cluster.pod("thief", "vision", labels=ask(team="speech")), "NoTeam", "from vision")
    story.waits(cluster.pod("stray", "guests"), "NoTeam", "guests belongs to no team")
    unclear = story.waits(cluster.pod("unclear", "both"), "NoTeam", "vision, speech")
    story.change(unclear, {"metadata": {"labels": ask(team="speech")}})
    story.runs(unclear)
    story.run("globbed", "vision-dev")
    assert {job["name"]: job["team"] for job in story.jobs() if job["state"] == "running"} == {
        "unclear": "speech", "globbed": "vision"}


def test_a_bad_setting_is_named_and_can_be_mended(cluster):
    story = Story(cluster, 1, policy(vision=8))
    for number, (settings, words) in enumerate([
            (ask(class_="standrad"), "gpuaas.io/class: there is no class"),
            (ask(priority="9" * 30), "gpuaas.io/priority"),
            (ask(time_limit="0"), "gpuaas.io/time-limit"),
            (ask(gpu_memory="B"), "gpuaas.io/gpu-memory"),
            (ask(models="x" * 5000), "at most 256 bytes"),
            (ask(gang="g", gang_size="-1"), "gpuaas.io/gang-size"),
            (ask(gang="é\n" * 500), "needs gpuaas.io/gang-size"),
            (ask(gang_size="2"), "needs a name")]):
        pod = story.waits(cluster.pod(f"p{number}", "vision", annotations=settings),
                          "InvalidSetting", words)
        story.change(pod, {"metadata": {"annotations": dict.fromkeys(settings)}})
        story.runs(pod)
    story.waits(cluster.pod("huge", "vision", 10 ** 12), "LargerThanNode")


def test_models_have_their_own_quota_and_are_chosen_by_name_or_memory(cluster):
    cluster.node("small", 4, "Tesla-T4", {f"{GPU}.memory": "15109"})
    story = Story(cluster, 1, policy(vision={"limit": {"T4": 1, "H100": 2}}))
    assert node_of(story.run("t4", "vision", labels=ask(models="t4", gpu_memory="16G"))) == "small"
    story.waits(cluster.pod("another", "vision", labels=ask(models="T4")), "TeamLimit")
    assert node_of(story.run("large", "vision", labels=ask(gpu_memory="80GB"))) == "n0"
    assert node_of(story.run("either", "vision", annotations=ask(models="T4,H100"))) == "n0"
    story.waits(cluster.pod("vast", "vision", labels=ask(gpu_memory="100G")), "NoSuchModel")


def test_a_pod_that_no_node_can_hold_starts_when_one_comes(cluster):
    story = Story(cluster, 0, policy(vision={}))
    first = story.waits(cluster.pod("first", "vision"), "NoSuchModel", f"no node offers {GPU}")
    assert condition(first, "PodScheduled")["reason"] == "Unschedulable"
    cluster.node("narrow", 4, labels={"zone": "a"})
    story.runs(first)
    wide = story.waits(cluster.pod("wide", "vision", 8), "LargerThanNode")
    picky = story.waits(cluster.pod("picky", "vision", nodeSelector={"zone": "b"}), "NoNodeFits",
                        "nodeSelector")
    cluster.node("wide")
    story.runs(wide)
    cluster.api.patch("Node", "narrow", None, {"metadata": {"labels": {"zone": "b"}}})
    story.runs(picky)


@pytest.mark.parametrize("limits", [{"cpu": "100"}, {"memory": "600Gi"}])
def test_cpus_and_memory_count_whoever_has_scheduled_them(cluster, limits):
    story = Story(cluster, 1, policy(vision={}))
    other = story.run("other", "speech", 0, limits=limits, schedulerName="other", nodeName="n0")
    first = story.waits(cluster.pod("first", "vision", limits=limits), "CpuOrMemory")
    cluster.kubelet.finish(other)
    story.runs(first)
    story.waits(cluster.pod("second", "vision", limits=limits), "CpuOrMemory")


def test_other_schedulers_gpu_pods_are_charged_and_never_touched(cluster):
    story = Story(cluster, 1, policy(vision={"limit": 7}, speech=8))
    other = story.run("other", "vision", 6, schedulerName="other", nodeName="n0")
    story.waits(cluster.pod("more", "vision", 2), "TeamLimit")
    owner = cluster.pod("owner", "speech", 4)
    story.until(owner, lambda found: found["status"].get("reason"), "to be looked at")
    story.gpuaas("cancel", story.job("other")["id"], check=False)
    assert (story.job("other")["team"], story.job("other")["state"]) == ("vision", "running")
    assert cluster.fresh(other) == other and not cluster.events(other)
    cluster.kubelet.finish(other)
    story.runs(owner)


def test_failed_gpus_are_avoided_even_when_more_were_in_use(cluster):
    story = Story(cluster, 1, policy(vision={}))
    pods = [story.run(f"p{number}", "vision", 2) for number in range(4)]
    cluster.api.patch("Node", "n0/status", None, {"status": {"allocatable": {GPU: "5"}}})
    story.wait(lambda: "not allocatable" in story.warnings(), "the failure to be seen")
    waiting = [cluster.pod(f"w{number}", "vision") for number in range(2)]
    for pod in pods[:2]:
        cluster.kubelet.finish(pod)
    story.runs(waiting[0])
    story.waits(waiting[1], "NoIdleGpus")
    cluster.api.patch("Node", "n0/status", None, {"status": {"allocatable": {GPU: "8"}}})
    story.runs(waiting[1])
    assert not cluster.kubelet.rejected and not cluster.kubelet.signalled


def test_gpus_that_come_back_are_still_held_by_their_pods(cluster):
    story = Story(cluster, 1, policy(vision=8))
    story.run("holder", "vision", 8, tier="guaranteed")
    story.scheduler.stop()
    for count in ("0", "8"):
        cluster.api.patch("Node", "n0/status", None,
                          {"status": {"allocatable": {GPU: count}, "capacity": {GPU: count}}})
        if not story.scheduler.process:
            story.restart()
    story.waits(cluster.pod("next", "vision"), "GuaranteeInUse")


def test_a_node_that_keeps_failing_pods_is_not_fed(cluster, monkeypatch):
    monkeypatch.setattr(Kubelet, "admit", lambda kubelet, pod: kubelet.report(
        pod, phase="Failed", reason="UnexpectedAdmissionError"))
    story = Story(cluster, 1, policy(vision={}))
    for number in range(3):
        story.until(cluster.pod(f"p{number}", "vision"),
                    lambda found: found["status"]["phase"] == "Failed", "to fail")
    story.waits(cluster.pod("spared", "vision"), "NoIdleGpus")
    assert "node n0 has failed 3 pods in a row" in story.warnings()


def test_it_can_be_confined_to_nodes_and_namespaces(cluster):
    cluster.node("ours", labels={"pool": "trial"})
    story = Story(cluster, 1, policy(vision={"limit": 9}, speech={}),
                  "--node-selector", "pool=trial", "--namespaces", "vis*")
    outside = cluster.pod("outside", "speech")
    story.run("elsewhere", "vision", 4, schedulerName="other", nodeName="n0")
    assert node_of(story.run("inside", "vision", 8)) == "ours"
    story.waits(cluster.pod("more", "vision"), "NoIdleGpus")
    assert cluster.fresh(outside) == outside
    assert [job["name"] for job in story.jobs()] == ["inside", "more"]


def test_a_new_policy_file_applies_and_a_bad_one_does_not(cluster):
    story = Story(cluster, 1, policy(vision={"guarantee": 4, "limit": 4}))
    first = story.run("first", "vision", 4, labels=STANDARD, tier="guaranteed")
    second = story.waits(cluster.pod("second", "vision", 2, labels=STANDARD), "TeamLimit")
    story.scheduler.policy.write_text("teams: {vision: {limmit: 6}}")
    story.wait(lambda: "did you mean 'limit'" in story.warnings(), "the mistake to be shown")
    story.waits(second, "TeamLimit")
    story.scheduler.policy.write_text(json.dumps(policy(vision={"limit": 6})))
    story.runs(second)
    assert not annotation(story.runs(first, "borrowed"), "karpenter.sh/do-not-disrupt")
    assert not story.warnings() and not cluster.kubelet.signalled


def test_the_policy_can_be_a_config_map_whose_last_good_version_outlasts_a_restart(cluster):
    story = Story(cluster, 1)
    story.scheduler.start(None, "--policy-configmap", "rules").wait_log("there is no ConfigMap")
    rules = cluster.create({"kind": "ConfigMap", "metadata": {"name": "rules", "namespace": HOME},
                            "data": {"policy.yaml": json.dumps(policy(vision=8))}})
    story.run("first", "vision")
    story.change(rules, {"data": {"policy.yaml": "teams: ["}})
    assert "last good policy stays" in story.event(rules, "InvalidPolicy")[0]["message"]
    story.scheduler.kill()
    story.restart()
    story.run("second", "vision")
    assert "last good policy stays" in story.warnings()
    guest = story.waits(cluster.pod("guest", "guests"), "NoTeam")
    story.change(rules, {"data": {"policy.yaml": json.dumps(policy(vision=8, guests={}))}})
    assert name_of(story.runs(guest)) == "guest"


@pytest.mark.parametrize("arguments, words", [
    ("--kubeconfig k", "give one of --policy FILE and --policy-configmap"),
    ("--policy-configmap p", "give one of --kubeconfig FILE"),
    ("--kubeconfig k --policy-configmap p --fake-gpus 1xT4", "leave out --fake-gpus"),
    ("--kubeconfig k --policy-configmap p --node-selector (", "--node-selector: "),
    ("--kubeconfig k --policy-configmap p --namespaces a,,b", "--namespaces: ")])
def test_wrong_options_say_what_to_change(program, tmp_path, arguments, words):
    done = subprocess.run([program, "serve", "--state", "state", *arguments.split()], cwd=tmp_path,
                          capture_output=True, text=True, timeout=60, check=False)
    assert done.returncode == 2 and words in done.stderr
    assert not (tmp_path / "state").exists()
