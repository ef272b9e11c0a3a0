"""Workloads that were written for Kueue, KAI, Volcano or the coscheduling plugin."""

import contextlib
import json
import socket

import pytest
import yaml

import kube_api
import kube_owners as owners
from cluster import CHART, HOME
from kube_api import template
from kube_owners import (COSCHEDULING_GROUP, JOB_SET, KAI_GROUP, KUEUE_PRIORITY, LEADER_WORKER_SET,
                         MPI_JOB, OLD_KUEUE_PRIORITY, OLD_MPI_JOB, OLD_VOLCANO_GROUP, PYTORCH_JOB,
                         RAY_CLUSTER, RAY_JOB, TRAIN_JOB, VOLCANO_GROUP, VOLCANO_JOB, Kind)
from kube_story import Story, annotation, ask, condition, name_of, node_of, policy

KUEUE = "kueue.x-k8s.io/"
QUEUE = KUEUE + "queue-name"
SUSPENDED = {"suspend": True, "shutdownAfterJobFinishes": True}  # KubeRay wants both
VOLCANO_GROUP_NAME = "scheduling.k8s.io/group-name"
ALWAYS_DEFINED = [JOB_SET, TRAIN_JOB, LEADER_WORKER_SET, PYTORCH_JOB, MPI_JOB, RAY_CLUSTER, RAY_JOB,
                  VOLCANO_JOB, KAI_GROUP]
# Namespace `lab` is in two teams, and `speech` is another's.
LAB = {**policy(vision={"namespaces": ["lab"]},
                robots={"namespaces": ["l*"], "queues": ["fast", "lab/slow"]},
                speech={"queues": ["talk", "slow"]}), "priorities": {"urgent": 70}}


@pytest.fixture(scope="module")
def definitions(control_plane):
    for kind in ALWAYS_DEFINED:
        kind.define(control_plane.api)
    yield
    for kind in ALWAYS_DEFINED:
        kind.undefine(control_plane.api)


@pytest.fixture
def define(definitions, cluster):
    """Defines further kinds for one test."""
    with contextlib.ExitStack() as undoing:
        def add(*kinds):
            for kind in kinds:
                undoing.callback(kind.undefine, cluster.api)
                kind.define(cluster.api)
        for kind in ALWAYS_DEFINED:
            undoing.callback(kind.clear, cluster.api)
        yield add


def job_id(pod):
    return annotation(pod, "gpuaas.io/job")


def label_of(pod, key):
    return pod["metadata"].get("labels", {}).get(key)


def run_as_one(story, pods):
    """The id of their job."""
    job, = {job_id(story.runs(pod)) for pod in pods}
    return job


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


def preempt(story, victims, gpus=8):
    """Returns the victims as they were when they got SIGTERM, and the pod that took their place."""
    owner = story.run("owner", "speech", gpus)
    for pod in victims:
        story.goes(pod)
    return story.signalled(len(victims)), owner


def test_a_train_jobs_job_set_is_one_gang_that_survives_preemption(cluster, define):
    story = Story(cluster, 1, policy(speech=8, vision={}, robots={
        "namespaces": ["v*"], "queues": ["fast"]}))
    train = TRAIN_JOB.create(cluster, "train", "vision", labels={QUEUE: "fast"})
    job_set = JOB_SET.create(cluster, "train", "vision", {"replicatedJobs": [
        owners.replicated_job("launcher", 1, 1, 0), owners.replicated_job("node", 2, 2, 2)]},
        owner=train)
    jobs = owners.start_replicated_job(cluster, job_set, "node")
    story.waits(story.pods(4, "vision", "Pending")[0], "GangIncomplete", "4 of 5")
    jobs += owners.start_replicated_job(cluster, job_set, "launcher")
    first = story.pods(5, "vision")
    job = run_as_one(story, first)
    assert story.job("train")["team"] == "robots"
    _, owner = preempt(story, first)
    story.waits(story.pods(5, "vision", "Pending")[0], "NoIdleGpus")
    story.scheduler.kill()
    story.restart()
    cluster.kubelet.finish(owner)
    second = story.pods(5, "vision")
    assert run_as_one(story, second) == job
    for pod in second:
        cluster.kubelet.finish(pod)
    for each in jobs:
        done = story.until(each, lambda found: condition(found, "Complete"), "to complete")
        assert not done["status"].get("failed")


def test_pods_that_a_job_set_makes_later_are_not_waited_for(cluster, define):
    story = Story(cluster, 2, policy(vision={}))
    first, then = (owners.replicated_job(name, 2, 1, 1) for name in ("first", "then"))
    KAI_GROUP.create(cluster, "all", "vision", {"minMember": 4})
    grouped = [owners.replicated_job(name, 2, 1, 1, {"pod-group-name": "all"})
               for name in ("first", "then")]
    in_order = {"startupPolicy": {"startupPolicyOrder": "InOrder"}}
    specs = {
        "ordered": {**in_order, "replicatedJobs": [first, then]},
        "grouped": {**in_order, "replicatedJobs": grouped},
        "depending": {"replicatedJobs": [
            first, {**then, "dependsOn": [{"name": "first", "status": "Complete"}]}]}}
    count = 0
    for name, spec in specs.items():
        job_set = JOB_SET.create(cluster, name, "vision", spec)
        for stage in "first", "then":
            owners.start_replicated_job(cluster, job_set, stage)
            count += 2
            assert len(set(map(job_id, story.pods(count, "vision")))) == count / 2
    led = JOB_SET.create(cluster, "led", "vision", {"replicatedJobs": [first, then]},
                         annotations={"alpha.jobset.sigs.k8s.io/exclusive-topology": "rack"})
    owners.start_replicated_job(cluster, led, "first")
    story.pods(count + 2, "vision")


def test_each_group_of_a_leader_worker_set_is_a_gang(cluster, define):
    story = Story(cluster, 2, policy(speech=16, vision={}))
    pattern = {"leaderWorkerTemplate": {"size": 3, "workerTemplate": template(1)}}

    def leader(owner, group):
        name = name_of(owners.start_group(cluster, owner, group)) + "-0"
        return story.wait(lambda: cluster.api.get("Pod", name, "vision"), f"{name} to be made")
    together = LEADER_WORKER_SET.create(cluster, "llm", "vision", pattern)
    leaders = [story.waits(leader(together, group), "GangIncomplete", "1 of 3") for group in (0, 1)]
    owners.start_group(cluster, together, 0, leaders[0])
    group_job = run_as_one(story, story.pods(3, "vision"))
    story.waits(leaders[1], "GangIncomplete", "1 of 3")
    in_turn = LEADER_WORKER_SET.create(cluster, "ready", "vision",
                                       {**pattern, "startupPolicy": "LeaderReady"})
    owners.start_group(cluster, in_turn, 0, story.runs(leader(in_turn, 0)))
    running = story.pods(6, "vision")
    assert len(set(map(job_id, running))) == 3
    other = story.run("other", "speech", 8)
    _, owner = preempt(story, running)
    for pod in other, owner:
        cluster.kubelet.finish(pod)
    story.wait(lambda: not cluster.api.get("StatefulSet", "llm-0-workers", "vision"),
               "the workers' StatefulSet to go with their leader")
    again = story.waits(leaders[0], "GangIncomplete", "1 of 3")
    owners.start_group(cluster, together, 0, again)
    assert job_id(story.runs(again)) == group_job


def test_a_pytorch_job_is_a_gang_whose_controller_never_sees_a_victim_end(cluster, define):
    story = Story(cluster, 1, policy(speech=8, vision={}, robots={
        "namespaces": ["v*"], "queues": ["fast"]}))
    pattern = template(2, restartPolicy="Never")
    job = PYTORCH_JOB.create(cluster, "train", "vision", {
        "runPolicy": {"schedulingPolicy": {"queue": "fast"}},
        "pytorchReplicaSpecs": {"Master": {"template": pattern},
                                "Worker": {"replicas": 2, "template": pattern}}})

    def start():
        workers = [owners.kubeflow_pod(cluster, job, "Worker", index) for index in range(2)]
        story.waits(workers[0], "GangIncomplete", "2 of 3")
        return [*workers, owners.kubeflow_pod(cluster, job, "Master")]
    first = start()
    job_before = run_as_one(story, first)
    assert story.job("train")["team"] == "robots"
    victims, owner = preempt(story, first)
    for victim in victims:
        assert not label_of(victim, "training.kubeflow.org/job-name")
        assert victim["metadata"]["ownerReferences"] == owners.references(job)
    cluster.kubelet.finish(owner)
    second = start()
    assert run_as_one(story, second) == job_before
    story.scheduler.kill()
    story.lose_ledger()
    story.restart()
    assert [sorted(found["pods"]) for found in story.jobs()] == [sorted(map(name_of, second))]


def test_a_volcano_job_and_an_old_mpi_job_take_no_victim_for_a_failure(cluster, define):
    MPI_JOB.undefine(cluster.api)
    try:
        OLD_MPI_JOB.define(cluster.api)
        story = Story(cluster, 1, policy(speech=8, vision={}))
        mpi = OLD_MPI_JOB.create(cluster, "mpi", "vision", {"mpiReplicaSpecs": {
            role: {"template": template(2)} for role in ("Launcher", "Worker")}})
        volcano = VOLCANO_JOB.create(cluster, "volcano", "vision", {
            "policies": [{"event": "PodEvicted", "action": "TerminateJob"}]})

        def start():
            return [owners.kubeflow_pod(cluster, mpi, role) for role in ("Launcher", "Worker")]
        first = start()
        job_before = run_as_one(story, first)
        task = story.runs(owners.pod_for(cluster, volcano, "task", template(
            4, annotations={"volcano.sh/job-version": "0"})))
        victims, owner = preempt(story, [*first, task])
        *ranks, task = sorted(victims, key=name_of)
        assert int(annotation(task, "volcano.sh/job-version")) < 0
        assert task["metadata"]["ownerReferences"] == owners.references(volcano)
        for rank in ranks:
            assert not rank["metadata"].get("ownerReferences")
            assert not label_of(rank, "training.kubeflow.org/job-name")
        cluster.kubelet.finish(owner)
        assert run_as_one(story, start()) == job_before
    finally:
        OLD_MPI_JOB.undefine(cluster.api)
        MPI_JOB.define(cluster.api)


def test_only_the_pods_that_will_come_to_us_at_first_are_waited_for(cluster, define):
    kin = {f"{prefix}ReplicaSpecs": Kind("kubeflow.org/v1", name) for prefix, name in (
        ("tf", "TFJob"), ("jax", "JAXJob"), ("xgb", "XGBoostJob"), ("paddle", "PaddleJob"))}
    define(*kin.values())
    story = Story(cluster, 1, policy(vision={}), "--answer-to", "kai-scheduler")

    def roles(scheduler, workers_scheduler, first="Master"):
        return {first: {"template": template(0, schedulerName=scheduler)},
                "Worker": {"replicas": 4, "template": template(1, schedulerName=workers_scheduler)}}
    ours, unnamed = roles("gpuaas", "gpuaas"), roles(None, None)
    cases = [  # its kind and spec, the name that its pods have in the end, and the gang's size
        (PYTORCH_JOB, {"pytorchReplicaSpecs": ours}, "gpuaas", 5),
        (PYTORCH_JOB, {"pytorchReplicaSpecs": roles(None, "gpuaas")}, "gpuaas", 4),
        (PYTORCH_JOB, {"pytorchReplicaSpecs": unnamed}, "gpuaas", 4),
        (PYTORCH_JOB, {"pytorchReplicaSpecs": unnamed}, "kai-scheduler", 5),
        (PYTORCH_JOB, {"pytorchReplicaSpecs": ours, "elasticPolicy": {"minReplicas": 2}},
         "gpuaas", 3),
        (PYTORCH_JOB, {"pytorchReplicaSpecs": ours,
                       "runPolicy": {"schedulingPolicy": {"minAvailable": 2}}}, "gpuaas", 2),
        (MPI_JOB, {"mpiReplicaSpecs": roles("gpuaas", "gpuaas", "Launcher")}, "gpuaas", 5),
        (MPI_JOB, {"mpiReplicaSpecs": roles("gpuaas", "gpuaas", "Launcher"),
                   "launcherCreationPolicy": "WaitForWorkersReady"}, "gpuaas", 4)]
    cases += [(kind, {field: ours}, "gpuaas", 5) for field, kind in kin.items()]
    for number, (kind, spec, scheduler, size) in enumerate(cases):
        job = kind.create(cluster, f"j{number}", "vision", spec)
        pod = owners.pod_for(cluster, job, f"p{number}", template(1, schedulerName=scheduler))
        story.waits(pod, "GangIncomplete", f"1 of {size} pods")
    odd = [{"pytorchReplicaSpecs": 7}, {"pytorchReplicaSpecs": {"Worker": {"replicas": -3}}},
           {"pytorchReplicaSpecs": {"Worker": {"replicas": "many", "template": []}}}]
    for number, spec in enumerate(odd):
        job = PYTORCH_JOB.create(cluster, f"odd{number}", "vision", spec)
        story.runs(owners.pod_for(cluster, job, f"odd{number}", template(1)))


def ray_spec(**workers):
    return {"headGroupSpec": {"template": template(0)},
            "workerGroupSpecs": [{"template": template(2), **workers}]}


def test_a_ray_cluster_starts_whole_grows_and_outlasts_a_lost_worker(cluster, define):
    serving = Kind("ray.io/v1", "RayService")
    define(serving)
    story = Story(cluster, 1, LAB)
    service = serving.create(cluster, "llm", "lab", labels={QUEUE: "fast"})
    ray = RAY_CLUSTER.create(cluster, "ray", "lab", {
        **ray_spec(replicas=3, minReplicas=2, maxReplicas=4), "enableInTreeAutoscaling": True},
        owner=service)
    head, lost = (owners.ray_pod(cluster, ray, number) for number in (None, 0))
    story.waits(head, "GangIncomplete", "2 of 3")
    core = run_as_one(story, [head, lost, owners.ray_pod(cluster, ray, 1)])
    assert story.job("ray")["team"] == "robots"
    story.delete(lost)
    story.goes(lost)
    for number in 2, 3:  # a broken gang would take in neither
        worker = story.runs(owners.ray_pod(cluster, ray, number))
        assert annotation(worker, "gpuaas.io/extra-of") == core
        story.scheduler.kill()
        story.restart()
    assert list(map(name_of, cluster.kubelet.signalled)) == [name_of(lost)]


@pytest.mark.parametrize("shuts_down", [True, False])
def test_a_preempted_ray_job_is_suspended_and_resumed_with_its_place(cluster, define, shuts_down):
    story = Story(cluster, 1, policy(speech=8, vision={}))
    job = RAY_JOB.create(cluster, "tune", "vision", {"shutdownAfterJobFinishes": shuts_down})
    by_user = RAY_JOB.create(cluster, "paused", "vision", {"suspend": True})
    suspended = {"status": {"jobDeploymentStatus": "Suspended"}}
    RAY_JOB.change(cluster, by_user, suspended, "/status")

    def start(name):
        ray = RAY_CLUSTER.create(cluster, name, "vision", ray_spec(replicas=1), owner=job)
        return [owners.ray_pod(cluster, ray, number) for number in (None, 0)]
    first = start("tune-abcde")
    job_before = run_as_one(story, first)
    _, owner = preempt(story, first)
    assert RAY_JOB.fresh(cluster, job)["spec"] == SUSPENDED
    story.scheduler.kill()
    RAY_JOB.change(cluster, job, suspended, "/status")
    story.restart()
    story.wait(lambda: not RAY_JOB.fresh(cluster, job)["spec"]["suspend"], "it to be resumed")
    assert not RAY_JOB.fresh(cluster, job)["metadata"].get("annotations")
    assert RAY_JOB.fresh(cluster, job)["spec"]["shutdownAfterJobFinishes"] == shuts_down
    cluster.kubelet.finish(owner)
    assert run_as_one(story, start("tune-fghij")) == job_before
    assert RAY_JOB.fresh(cluster, by_user)["spec"]["suspend"]


def test_leaving_spares_a_ray_head_that_has_only_had_notice(cluster, define, gpuaas):
    story = Story(cluster, 1, policy(vision={}))
    ray = RAY_CLUSTER.create(cluster, "tune-abcde", "vision", ray_spec(replicas=1),
                             owner=RAY_JOB.create(cluster, "tune", "vision", {}))
    head, worker = pods = [owners.ray_pod(cluster, ray, number) for number in (None, 0)]
    run_as_one(story, pods)
    story.scheduler.stop()
    for pod in pods:
        story.change(pod, {"metadata": {"annotations": {"gpuaas.io/notice": "it is preempted"}}})
    gpuaas("leave", "--kubeconfig", cluster.plane.folder / "kubeconfig")
    assert list(map(name_of, story.signalled(1))) == [name_of(worker)]
    spared = cluster.fresh(head)
    assert "deletionTimestamp" not in spared["metadata"]
    assert not annotation(spared, "gpuaas.io/notice")


def test_only_our_own_suspension_of_a_ray_job_is_ended_and_none_is_left(cluster, define, gpuaas):
    story = Story(cluster, 1, policy(speech=8, vision={}))
    keeps = {"suspend": False, "shutdownAfterJobFinishes": False}
    ruled = {**keeps, "deletionStrategy": {"deletionRules": []}}
    specs = {"by-user": SUSPENDED, "ruled": ruled, "ended": keeps, "ends-meanwhile": keeps,
             "resumed-by-hand": keeps, "left": keeps}
    jobs = {name: RAY_JOB.create(cluster, name, "vision", spec) for name, spec in specs.items()}
    complete = {"status": {"jobDeploymentStatus": "Complete"}}
    RAY_JOB.change(cluster, jobs["ended"], complete, "/status")
    heads = [story.runs(owners.ray_pod(cluster, RAY_CLUSTER.create(
        cluster, name, "vision", {"headGroupSpec": {"template": template(1)}}, owner=job)))
        for name, job in jobs.items()]

    def is_as_written(name):
        found = RAY_JOB.fresh(cluster, jobs[name])
        return found["spec"] == specs[name] and not found["metadata"].get("annotations")
    preempt(story, heads)
    assert list(filter(is_as_written, jobs)) == ["by-user", "ruled", "ended"]
    RAY_JOB.change(cluster, jobs["ends-meanwhile"], complete, "/status")
    RAY_JOB.change(cluster, jobs["resumed-by-hand"], {"spec": {"suspend": False}})
    story.wait(lambda: is_as_written("ends-meanwhile") and is_as_written("resumed-by-hand"),
               "our marks to go")
    story.scheduler.stop()
    assert "RayJobs resumed: 1" in gpuaas("leave", "--kubeconfig",
                                          cluster.plane.folder / "kubeconfig").stdout
    assert all(map(is_as_written, jobs))
