"""Workloads that were written for Kueue, KAI, Volcano or the coscheduling plugin."""

import json
import socket

import pytest
import yaml

import kube_api
import kube_owners as owners
from cluster import CHART, HOME
from kube_api import template
from kube_owners import (COSCHEDULING_GROUP, JOB_SET, KAI_GROUP, KUEUE_PRIORITY, OLD_KUEUE_PRIORITY,
                         OLD_VOLCANO_GROUP, VOLCANO_GROUP, VOLCANO_JOB, Kind, job_id, run_as_one)
from kube_story import Story, annotation, ask, condition, name_of, node_of, policy

KUEUE = "kueue.x-k8s.io/"
QUEUE = KUEUE + "queue-name"
VOLCANO_GROUP_NAME = "scheduling.k8s.io/group-name"
# Namespace `lab` is in two teams, and `speech` is another's.
LAB = {**policy(vision={"namespaces": ["lab"]},
                robots={"namespaces": ["l*"], "queues": ["fast", "lab/slow"]},
                speech={"queues": ["talk", "slow"]}), "priorities": {"urgent": 70}}

definitions, define = owners.definitions, owners.define


def relabelled_job(cluster, name, namespace, on_job, gpus=1, job_spec=None, **options):
    """With labels on the Job itself."""
    made = kube_api.job(name, namespace, gpus, job_spec, **options)
    made["metadata"]["labels"] = on_job
    return cluster.create(made)


def test_each_dialect_gives_team_priority_class_and_time_limit(cluster, define):
    define(VOLCANO_GROUP, KUEUE_PRIORITY)
    story = Story(cluster, 3, {**LAB, "teams": {
        **LAB["teams"], "vision": {"namespaces": ["lab"], "guarantee": 16}}})
    cluster.create({"kind": "PriorityClass", "metadata": {"name": "train"}, "value": 50})
    KUEUE_PRIORITY.create(cluster, "high", None, value=900)
    VOLCANO_GROUP.create(cluster, "solo", "lab",
                         {"minMember": 1, "queue": "fast", "priorityClassName": "train"})
    robots = {"team": "robots"}
    on_job = [
        ({QUEUE: "fast"}, robots),
        ({QUEUE: "slow"}, robots),
        ({QUEUE: "robots"}, robots),
        ({QUEUE: "user-queue"}, {"team": "vision"}),
        ({QUEUE: "fast", **ask(team="vision")}, {"team": "vision"}),
        ({"kai.scheduler/queue": "fast", "priorityClassName": "train"}, {**robots, "priority": 50}),
        ({KUEUE + "priority-class": "high"}, {"priority": 900}),
        ({KUEUE + "priority-class": "urgent"}, {"priority": 70}),
        ({KUEUE + "max-exec-time-seconds": "5400"}, {"time_limit": 5400}),
        ({"kai.scheduler/preemptibility": "non-preemptible"}, {"class": "protected"})]
    on_pod = [
        ({"volcano.sh/queue-name": "fast"}, robots),
        ({"scheduling.volcano.sh/queue-name": "fast"}, robots),
        ({VOLCANO_GROUP_NAME: "solo"}, {**robots, "priority": 50}),
        ({"volcano.sh/preemptable": "true"}, {"class": "standard"}),
        ({"kai.scheduler/preemptibility": "preemptible"}, {"class": "standard"}),
        ({KUEUE + "podset-required-topology": "no-gang-so-no-matter"}, {"class": "protected"})]
    for number, (labels, _) in enumerate(on_job):
        relabelled_job(cluster, f"job{number}x", "lab", labels)
    for number, (annotations, _) in enumerate(on_pod):
        cluster.pod(f"pod{number}x", "lab", annotations=annotations)
    cluster.create({"kind": "Deployment", "metadata": {
        "name": "server0x", "namespace": "lab", "labels": {QUEUE: "fast"}}, "spec": {
            "selector": {"matchLabels": {"app": "a"}}, "template": template(1, {"app": "a"})}})
    story.pods(len(on_job) + len(on_pod) + 1, "lab")
    jobs = {job["name"].split("x")[0]: job for job in story.jobs()}
    for prefix, cases in ("job", on_job), ("pod", on_pod), ("server", [("Deployment", robots)]):
        for number, (given, expected) in enumerate(cases):
            assert {key: jobs[f"{prefix}{number}"][key] for key in expected} == expected, given


def test_the_older_priority_classes_of_kueue_are_read_too(cluster, define):
    define(OLD_KUEUE_PRIORITY)
    OLD_KUEUE_PRIORITY.create(cluster, "high", None, value=-900)
    story = Story(cluster, 1, policy(vision={}))
    story.run("ranked", "vision", labels={KUEUE + "priority-class": "high"})
    assert story.job("ranked")["priority"] == -900


def test_a_queue_gives_no_namespace_another_team(cluster, define):
    story = Story(cluster, 1, LAB)
    KAI_GROUP.create(cluster, "solo", "lab", {"minMember": 1, "queue": "talk"})
    job = relabelled_job(cluster, "by-owner", "lab", {QUEUE: "talk"})
    by_owner, = story.pods(1, "lab", "Pending")
    for pod in (by_owner, cluster.pod("by-label", "lab", labels={"kai.scheduler/queue": "talk"}),
                cluster.pod("by-group", "lab", annotations={"pod-group-name": "solo"})):
        story.waits(pod, "NoTeam", "the queue 'talk' means team 'speech', which namespace lab")
    story.waits(cluster.pod("teamless", "other", labels={QUEUE: "talk"}), "NoTeam", "no team")
    story.run("namesake", "lab", labels={QUEUE: "speech"})
    story.run("self-placed", "lab", labels={QUEUE: "talk"}, nodeName="n0")
    story.wait(lambda: len(story.jobs()) == 6, "every pod to have a job")
    assert "speech" not in {job["team"] for job in story.jobs()}
    story.change(job, {"metadata": {"labels": {QUEUE: "fast"}}})
    story.runs(by_owner)
    assert story.job("by-owner")["team"] == "robots"


def test_what_cannot_be_honoured_is_refused_by_name(cluster, define):
    define(VOLCANO_GROUP)
    story = Story(cluster, 1, policy(vision={}))
    VOLCANO_GROUP.create(cluster, "near", "vision",
                         {"minMember": 2, "networkTopology": {"mode": "hard"}})
    VOLCANO_GROUP.create(cluster, "huge", "vision", {"minMember": 2 ** 40})
    pair = {KUEUE + "pod-group-total-count": "2"}
    cases = [
        ({"gpu-fraction": "0.5"}, "gpu-fraction: gpuaas doesn't share"),
        ({"gpu-memory": "2000"}, "gpu-memory: gpuaas doesn't share"),
        ({KUEUE + "priority-class": "nope"}, "priority-class: the policy has no priority 'nope'"),
        ({KUEUE + "priority-class": "../x"}, "no priority '../x'"),
        ({KUEUE + "max-exec-time-seconds": "soon"}, "max-exec-time-seconds: 'soon'"),
        ({KUEUE + "pod-group-name": "a"}, "needs " + KUEUE + "pod-group-total-count"),
        ({KUEUE + "pod-group-name": "b", KUEUE + "pod-group-total-count": "x"}, "total-count: "),
        ({KUEUE + "pod-group-name": "c", **pair, KUEUE + "podset-required-topology": "a/row"},
         "no level has the node label 'a/row'"),
        (ask(class_="\x1b[2J"), "gpuaas.io/class: "),
        ({VOLCANO_GROUP_NAME: "near"}, "spec.networkTopology.mode: "),
        ({VOLCANO_GROUP_NAME: "huge"}, "spec.minMember: "),
        ({VOLCANO_GROUP_NAME: "../?x=\x1b"}, "there is no PodGroup")]
    pods = [cluster.pod(f"p{number}", "vision", 0, annotations=annotations)
            for number, (annotations, _) in enumerate(cases)]
    for pod, (_, words) in zip(pods, cases):
        assert "\x1b" not in story.waits(pod, "InvalidSetting", words)["status"]["message"]


def test_each_kind_of_pod_group_starts_whole_and_then_grows(cluster, define):
    define(VOLCANO_GROUP, COSCHEDULING_GROUP)
    story = Story(cluster, 3, policy(vision={}))
    for kind, name in ((KAI_GROUP, "kai"), (VOLCANO_GROUP, "one"), (VOLCANO_GROUP, "two"),
                       (COSCHEDULING_GROUP, "plugin")):
        kind.create(cluster, name, "vision", {"minMember": 2})
    cases = [
        {"labels": {KUEUE + "pod-group-name": "kueue"},
         "annotations": {KUEUE + "pod-group-total-count": "2"}},
        {"annotations": {"pod-group-name": "kai"}},
        {"annotations": {VOLCANO_GROUP_NAME: "one"}},
        {"annotations": {"scheduling.volcano.sh/group-name": "two"}},
        {"labels": {"scheduling.x-k8s.io/pod-group": "plugin"}},
        {"labels": {"pod-group.scheduling.sigs.k8s.io/name": "old",
                    "pod-group.scheduling.sigs.k8s.io/min-available": "2"}}]
    for number, case in enumerate(cases):
        first = story.waits(cluster.pod(f"a{number}", "vision", **case), "GangIncomplete", "1 of 2")
        core = run_as_one(story, [first, cluster.pod(f"b{number}", "vision", **case)])
        assert annotation(story.run(f"c{number}", "vision", **case), "gpuaas.io/extra-of") == core


def test_a_required_topology_is_known_by_its_node_label(cluster, define):
    zone = "topology.kubernetes.io/zone"
    for name, place in ("a0", "a"), ("b0", "b"), ("c0", "c"):
        cluster.node(name, labels={zone: place})
    story = Story(cluster, 0, policy(vision={}))
    relabelled_job(cluster, "train", "vision", {QUEUE: "q"}, 8, {"parallelism": 2},
                   annotations={KUEUE + "podset-required-topology": zone})
    story.waits(story.pods(2, "vision", "Pending")[0], "LargerThanDomain")
    cluster.node("b1", labels={zone: "b"})
    assert set(map(node_of, story.pods(2, "vision"))) == {"b0", "b1"}


def test_a_definition_may_come_and_go_while_the_service_runs(cluster, define):
    story = Story(cluster, 1, policy(vision={}))

    def pair(group):
        return [cluster.pod(f"{group}{number}", "vision",
                            labels={"scheduling.x-k8s.io/pod-group": group}) for number in range(2)]
    early = pair("early")
    story.waits(early[0], "InvalidSetting", "the cluster has no PodGroups of scheduling.x-k8s.io")
    story.run("unaffected", "vision")
    define(COSCHEDULING_GROUP)
    story.waits(early[0], "InvalidSetting", "there is no PodGroup 'early'")
    group = COSCHEDULING_GROUP.create(cluster, "early", "vision", {"minMember": 3})
    story.waits(early[0], "GangIncomplete", "2 of 3")
    COSCHEDULING_GROUP.change(cluster, group, {"spec": {"minMember": 2}})
    run_as_one(story, early)
    COSCHEDULING_GROUP.undefine(cluster.api)
    late = pair("late")
    story.waits(late[0], "InvalidSetting", "the cluster has no PodGroups")
    COSCHEDULING_GROUP.define(cluster.api)
    COSCHEDULING_GROUP.create(cluster, "late", "vision", {"minMember": 2})
    run_as_one(story, late)
    assert not cluster.kubelet.signalled and "cannot" not in story.scheduler.log()


def test_a_right_that_is_lacking_holds_up_only_those_that_need_it(cluster, define):
    rules = cluster.api.get("ClusterRole", "gpuaas")["rules"]
    fewer = [rule for rule in rules if rule["apiGroups"] != [KAI_GROUP.group]]
    KAI_GROUP.create(cluster, "solo", "vision", {"minMember": 1})
    grouped = cluster.pod("grouped", "vision", annotations={"pod-group-name": "solo"})
    try:
        cluster.api.patch("ClusterRole", "gpuaas", None, {"rules": fewer})
        story = Story(cluster, 1, policy(vision={}))
        story.waits(grouped, "InvalidSetting", "can't read the PodGroups of scheduling.run.ai")
        story.run("unaffected", "vision")
        assert 'cannot list resource "podgroups"' in story.scheduler.log()
    finally:
        cluster.api.patch("ClusterRole", "gpuaas", None, {"rules": rules})
    story.runs(grouped)


def test_an_owner_that_no_watch_has_shown_is_asked_for(cluster, define):
    rules = cluster.api.get("ClusterRole", "gpuaas")["rules"]
    blind = [{**rule, "verbs": ["get"]} if rule["apiGroups"] == [JOB_SET.group] else rule
             for rule in rules]
    try:
        cluster.api.patch("ClusterRole", "gpuaas", None, {"rules": blind})
        story = Story(cluster, 1, policy(vision={}, speech={}))
        job_set = JOB_SET.create(cluster, "train", "vision", {"replicatedJobs": [
            owners.replicated_job(name, 1, 1, 1) for name in "ab"]})
        owners.start_replicated_job(cluster, job_set, "a")
        story.waits(story.pods(1, "vision", "Pending")[0], "GangIncomplete", "1 of 2")
        assert 'cannot list resource "jobsets"' in story.scheduler.log()
        cluster.namespace("speech")
        stranger = kube_api.pod("stranger", "speech")
        anchor = {**owners.references(cluster.api.get("Namespace", "speech"))[0],
                  "controller": False}  # or the pod would be collected as garbage
        stranger["metadata"]["ownerReferences"] = [*owners.references(job_set), anchor]
        assert story.job(name_of(story.runs(cluster.create(stranger))))["team"] == "speech"
        assert "GangIncomplete" not in {event["reason"] for event in cluster.events(
            story.pods(1, "speech")[0])}
    finally:
        cluster.api.patch("ClusterRole", "gpuaas", None, {"rules": rules})


def test_a_broken_api_delays_the_start_but_does_not_prevent_it(cluster):
    stored = Kind("scheduling.x-k8s.io/v0", "PodGroup")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        webhook = {"clientConfig": {"url": f"https://127.0.0.1:{deaf.getsockname()[1]}/"},
                   "conversionReviewVersions": ["v1"]}
        wanted = {**COSCHEDULING_GROUP.version_entry(), "storage": False}
        stored.define(cluster.api, versions=[stored.version_entry(), wanted],
                      conversion={"strategy": "Webhook", "webhook": webhook})
        try:
            stored.create(cluster, "solo", "vision", {"minMember": 1})
            grouped = cluster.pod("a", "vision", labels={"scheduling.x-k8s.io/pod-group": "solo"})
            story = Story(cluster, 1, policy(vision={}))
            story.run("unaffected", "vision")
            story.waits(grouped, "InvalidSetting", "can't read the PodGroups")
            assert "cannot list the podgroups of scheduling.x-k8s.io" in story.scheduler.log()
        finally:
            stored.undefine(cluster.api)


def test_one_label_makes_a_job_a_gang_and_its_rounds_start_whole(cluster):
    story = Story(cluster, 2, policy(vision={}))
    blocker = story.run("blocker", "vision", 8)
    job = relabelled_job(cluster, "rounds", "vision", ask(gang="true"), 8,
                         {"parallelism": 2, "completions": 5, "completionMode": "Indexed"})
    for pod in story.pods(2, "vision", "Pending"):
        story.waits(pod, "NoIdleGpus")
    cluster.kubelet.finish(blocker)
    for size in 2, 2, 1:
        pods = story.pods(size, "vision", job="rounds")
        run_as_one(story, pods)
        for pod in pods:
            cluster.kubelet.finish(pod)
    story.until(job, lambda found: condition(found, "Complete"), "to complete")
    assert not cluster.kubelet.signalled


def test_which_jobs_are_gangs(cluster):
    story = Story(cluster, 4, policy(vision={}))
    three = {"parallelism": 3, "completions": 3}
    cases = [  # on the Job, on its pods, its spec, and how many jobs its three pods make
        ({}, ask(gang="true"), {"parallelism": 3}, 1),
        ({}, ask(gang="true"), three, 1),
        ({}, ask(gang="named"), three, 1),
        ({QUEUE: "q"}, {}, three, 1),
        ({QUEUE: "q"}, {}, {"parallelism": 3, "completions": 9}, 3),
        ({QUEUE: "q", **ask(gang="false")}, {}, three, 3),
        ({"kai.scheduler/queue": "q"}, {}, three, 3),
        ({"kai.scheduler/batch-min-member": "2"}, {}, three, 2),
        ({QUEUE: "q", KUEUE + "job-min-parallelism": "2"}, {}, three, 2)]
    for number, (on_job, on_pods, spec, _) in enumerate(cases):
        relabelled_job(cluster, f"j{number}", "vision", on_job, 1, spec, labels=on_pods)
    for number, case in enumerate(cases):
        assert len(set(map(job_id, story.pods(3, "vision", job=f"j{number}")))) == case[-1], case
    cluster.create({"kind": "Deployment", "metadata": {
        "name": "server", "namespace": "vision",
        "annotations": {"scheduling.volcano.sh/group-min-member": "2"}}, "spec": {
            "selector": {"matchLabels": {"app": "a"}}, "template": template(1, {"app": "a"})}})
    story.waits(story.pods(1, "vision", "Pending")[0], "GangIncomplete", "1 of 2")
    for name in "ab":
        cluster.job(name, "vision", 8, {"parallelism": 2}, labels=ask(gang="shared"))
    story.waits(story.pods(2, "vision", "Pending", "a")[0], "InvalidSetting", "gpuaas.io/gang-size")


def test_a_job_that_waits_for_kueue_is_resumed_only_where_kueue_is_absent(cluster, define):
    def suspended(name, labels, **options):
        return relabelled_job(cluster, name, "vision", labels, 1, {"suspend": True}, **options)
    left = [suspended("no-queue", {}), suspended("others", {QUEUE: "q"}, schedulerName="other"),
            relabelled_job(cluster, "outside", "speech", {QUEUE: "q"}, 1, {"suspend": True})]
    resumed = suspended("resumed", {QUEUE: "q"})
    story = Story(cluster, 1, policy(vision={}, speech={}), "--namespaces", "vision")
    story.pods(1, "vision", job="resumed")
    left.append(story.change(resumed, {"spec": {"suspend": True}}))
    suspended("later", {QUEUE: "q"})
    story.pods(1, "vision", job="later")
    story.scheduler.stop()
    define(KUEUE_PRIORITY, VOLCANO_GROUP)
    left.append(suspended("for-kueue", {QUEUE: "q"}))
    story.start(None, *story.scheduler.arguments, "--answer-to", "volcano")
    for name in "ab":  # by the second, it has been round all that are held
        enqueued(story, VOLCANO_GROUP.create(cluster, name, "vision"))
    assert all(cluster.fresh(job)["spec"]["suspend"] for job in left)


def enqueued(story, group):
    story.wait(lambda: VOLCANO_GROUP.fresh(story.cluster, group).get("status") == {
        "phase": "Inqueue"}, f"{name_of(group)} to be enqueued")


@pytest.mark.parametrize("kind", [VOLCANO_GROUP, OLD_VOLCANO_GROUP], ids=["status", "no-status"])
def test_a_volcano_job_that_names_us_is_let_to_make_its_pods(cluster, define, kind):
    define(kind)
    story = Story(cluster, 1, LAB)

    def submit(name, scheduler):
        job = VOLCANO_JOB.create(cluster, name, "lab", {"schedulerName": scheduler})
        return job, kind.create(cluster, name, "lab", {"minMember": 2, "queue": "fast"}, owner=job)
    _, others = submit("others", "volcano")
    job, group = submit("train", "gpuaas")
    enqueued(story, group)
    pattern = template(1, annotations={VOLCANO_GROUP_NAME: "train"})
    run_as_one(story, [owners.pod_for(cluster, job, name, pattern) for name in "ab"])
    assert story.job("train")["team"] == "robots"
    assert "status" not in kind.fresh(cluster, others)


def test_it_answers_to_old_names_only_if_told_and_leaves_no_mark(cluster, gpuaas):
    story = Story(cluster, 1, policy(vision={}))
    old = [cluster.pod(name, "vision", 3, schedulerName=name)
           for name in ("volcano", "kai-scheduler")]
    other = cluster.pod("other", "vision", schedulerName="yunikorn")
    story.run("ours", "vision")
    assert [cluster.fresh(pod) for pod in old] == old
    story.scheduler.stop()
    story.start(None, *story.scheduler.arguments, "--answer-to", "volcano, kai-scheduler")
    for pod in old:
        story.runs(pod, "borrowed")
    story.waits(cluster.pod("large", "vision", 8, schedulerName="volcano"), "NoIdleGpus")
    assert cluster.fresh(other) == other
    story.scheduler.stop()
    gpuaas("leave", "--kubeconfig", cluster.plane.folder / "kubeconfig")
    for pod in cluster.pods("vision"):
        assert "gpuaas" not in json.dumps([pod["metadata"].get("labels"), pod["status"],
                                           pod["metadata"].get("annotations")])


@pytest.mark.parametrize("arguments, words", [
    (["default-scheduler"], "kube-scheduler would bind"), ([""], "no scheduler's name"),
    (["a,,b"], "no scheduler's name"), (["Volcano"], "'Volcano' is no scheduler's name"),
    (["volcano", "--watch-only"], "leave out --answer-to")])
def test_a_bad_old_name_is_refused(gpuaas, tmp_path, arguments, words):
    (tmp_path / "policy.yaml").write_text(json.dumps(policy(vision={})))
    assert words in gpuaas("serve", "--kubeconfig", "none", "--policy", "policy.yaml", "--state",
                           "state", "--answer-to", *arguments, status=2).stderr


def test_the_chart_passes_old_names_on_and_admits_their_pods(cluster):
    def render(names, **options):
        return cluster.plane.run("helm", "template", "gpuaas", CHART, "--namespace", HOME, "--set",
                                 f"answerTo={{{names}}},admission.bypass=deny", **options)
    rendered = {item["kind"]: item
                for item in filter(None, yaml.safe_load_all(render("volcano,kai").stdout))}
    container, = rendered["Deployment"]["spec"]["template"]["spec"]["containers"]
    assert "--answer-to=volcano,kai" in container["args"]
    assert 'in ["gpuaas","volcano","kai"]' in rendered["ValidatingAdmissionPolicy"]["spec"][
        "validations"][1]["expression"]
    assert "answerTo" in render("default-scheduler", status=1).stderr
