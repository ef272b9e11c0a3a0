"""Watching a cluster that the real kube-scheduler runs, under the chart's read-only rights."""

import contextlib
import json
import os
import subprocess
import time

import pytest
import yaml

import kube_api
import kube_dra
from cluster import HOME
from kube_api import Api
from kube_installed import ACCOUNT, Installation, audited_plane, helm
from kube_story import STANDARD, Story, node_of, policy
from serving import PATIENCE_S
from standins.dcgm import Prometheus, sample
from test_kube_idle import tls  # noqa: F401 (a fixture)
from visiting import Visitor

READY = "watching the cluster"
REFUSAL = "only watches the cluster"
THEIRS = {"schedulerName": "default-scheduler"}
# Under it a scheduler would preempt, and end whatever idles.
POLICY = policy(vision=8, speech=4, guests={}) | {
    "idle": {"after": "0.5s", "warning": "0.5s", "then": "end", "protected": "include"}}
WAIT_S = 4


@pytest.fixture(scope="module")
def plane(kubernetes_path, tmp_path_factory):
    with audited_plane(tmp_path_factory.mktemp("watched"), kubernetes_path) as made:
        yield made


@pytest.fixture(scope="module")
def prometheus(tmp_path_factory, tls):  # noqa: F811
    with contextlib.closing(Prometheus(tmp_path_factory.mktemp("prometheus"), tls)) as made:
        yield made


@pytest.fixture(scope="module")
def watcher(program, plane, prometheus, tls, tmp_path_factory):  # noqa: F811
    """Ten pods hold all 16 GPUs, and one of ours waits for the GPUs that its team owns."""
    made = Installation(program, plane, tmp_path_factory.mktemp("watcher"), watchOnly=True,
                        policy=POLICY)
    theirs = subprocess.Popen(["kube-scheduler", "--kubeconfig", plane.environment["KUBECONFIG"],
                               "--leader-elect=false", "--secure-port=0"], env=plane.environment,
                              stderr=subprocess.DEVNULL)
    try:
        for name in "n0", "n1":
            made.cluster.node(name)
        made.run("big", "speech", 7, **THEIRS)
        made.run("once-ours", "guests", nodeName="n1" if node_of(made.cluster.pods("speech")[0])
                 == "n0" else "n0", labels=STANDARD, annotations={"gpuaas.io/notice": "go"})
        made.cluster.pod("ours", "vision", 8)
        made.run_pod(READY, "--prometheus", prometheus.url, "--prometheus-ca", tls[0],
                     "--prometheus-interval", "0.4s")
        for number in range(8):
            made.run(f"small-{number}", "guests", **THEIRS)
        made.wait(lambda: len(made.jobs()) == 10, "every pod to be seen")
        yield made
    finally:
        theirs.kill()
        theirs.wait()
        made.close()


def ask(watcher, *arguments, **options):
    socket = watcher.scheduler.state / "gpuaas.sock"
    return subprocess.run([watcher.cluster.program, *map(str, arguments)], capture_output=True,
                          env={**os.environ, "GPUAAS_SOCKET": str(socket)}, text=True,
                          timeout=PATIENCE_S, check=False, **options)


def answer(watcher, *arguments):
    return json.loads(watcher.gpuaas(*arguments, "--json"))


def assert_has_only_read(watcher):
    assert {verb for verb, _ in watcher.requests()} == {"list", "watch"}
    assert watcher.requests(403) == set(), "the role covers all that it watches"


def test_the_chart_grants_only_reading(plane):
    rendered = list(filter(None, yaml.safe_load_all(
        helm(plane, "template", values={"watchOnly": True}).stdout)))
    assert {verb for item in rendered for rule in item.get("rules", [])
            for verb in rule["verbs"]} <= {"get", "list", "watch"}
    assert {(subject["kind"], subject["name"]) for item in rendered
            for subject in item.get("subjects", [])} == {("ServiceAccount", "gpuaas")}
    assert not [item for item in rendered if "admission" in item["apiVersion"]]
    for clash in ({"admission": {"route": True}}, {"admission": {"bypass": "warn"}},
                  {"admission": {"webhook": {"enabled": True}}},
                  {"confine": {"namespaces": ["a"]}}):
        assert "with watchOnly" in helm(plane, "template", values={"watchOnly": True, **clash},
                                        status=1).stderr


def test_it_reports_use_and_idleness_and_changes_nothing(watcher, prometheus):
    before = [pod for pod in watcher.cluster.pods() if pod["metadata"]["namespace"] != HOME]
    prometheus.plain.text = "".join(
        [sample(0, UUID=f"GPU-{gpu}", pod="big", namespace="speech") for gpu in range(7)]
        + [sample(90, UUID="GPU-9", pod="small-0", namespace="guests")])
    watcher.wait(lambda: (watcher.job("big")["idle"] or {}).get("seconds", 0) >= 2, "idleness")
    assert (watcher.job("big")["idle"]["then"], watcher.job("small-0")["utilisation"]) == (
        "report", 90)
    status = answer(watcher, "status")
    assert status["watch_only"] and status["warnings"] == []
    assert {team["name"]: (team["in_use"], team["idle_gpus"]) for team in status["teams"]} == {
        "vision": (0, 0), "speech": (7, 7), "guests": (9, 0)}
    assert [(pool["model"], pool["gpus"], pool["free"]) for pool in status["pools"]] == [
        (kube_api.H100, 16, 0)]
    shown = watcher.gpuaas("status")
    assert "only watches" in shown and "would start" not in shown
    assert watcher.gpuaas("inventory").count("speech (job") == 7
    used = {row["team"]: row["used"] for row in answer(watcher, "usage")["rows"]}
    assert used["speech"] > 0 and used["guests"] > 0 and used["vision"] == 0

    # A scheduler would tell of this in an Event.
    for rules, is_warned_of in ("teams: 7", True), (POLICY, False):
        watcher.upgrade(watchOnly=True, policy=rules)
        watcher.wait(lambda: ("last good policy" in watcher.warnings()) == is_warned_of, "the news")
    assert [watcher.cluster.fresh(pod) for pod in before] == [
        {"apiVersion": "v1", "kind": "Pod", **pod} for pod in before]
    assert not watcher.plane.api.list("Lease", HOME)
    assert_has_only_read(watcher)


@pytest.mark.parametrize("command", [
    "cancel 1", "pause", "resume", "drain n0", "undrain n0", "unbook 1", "checkpoint 1",
    "book --team vision --gpus 1 --from 2099-01-01T00:00:00Z --for 1h", "submit -- true"])
def test_a_command_that_would_change_something_is_refused(watcher, command):
    done = ask(watcher, *command.split())
    assert done.returncode != 0 and REFUSAL in done.stderr and "--watch-only" in done.stderr


def test_the_dashboard_opens_by_a_link_from_the_socket(watcher):
    visitor = Visitor(watcher.port("listening on")).sign_in(code=answer(watcher, "web")["code"])
    assert visitor.call("/session")["admin"] and visitor.call("/status")["watch_only"]
    assert {job["name"] for job in visitor.call("/jobs")} >= {"big", "small-7"}
    assert REFUSAL in visitor.call("/jobs/1/cancel", {}, status=403)["message"]
    stranger = Visitor(visitor.port)
    stranger.call("/jobs", status=401)
    assert "no tickets" in stranger.call("/jobs", headers={"Gpuaas-Ticket": "x"},
                                         status=403)["message"]
    assert "kubectl exec" in ask(watcher, "status", "--kubeconfig",
                                 watcher.plane.environment["KUBECONFIG"]).stderr
    assert_has_only_read(watcher)


def test_the_overview_says_that_it_only_watches(watcher, browser):
    browser.open(answer(watcher, "web")["url"])
    browser.wait_text("This service only watches.")
    browser.wait_text("16 of 16 in use")
    assert "Can I start a job now?" not in browser.text()
    browser.check_looks("watching")


def test_its_history_outlasts_a_restart_and_is_replayed_with_the_real_waits(watcher):
    late = watcher.cluster.pod("late", "vision", 4, **THEIRS)
    time.sleep(WAIT_S)
    watcher.scheduler.stop()
    watcher.scheduler.start(None, *watcher.scheduler.arguments, wait=False).wait_log(READY)
    watcher.kubelet.finish(watcher.cluster.pods("speech")[0])
    watcher.runs(late)
    watcher.wait(lambda: len(watcher.jobs()) == 11, "the late pod to be seen")
    assert watcher.job("big")["state"] == "succeeded"

    # As through `kubectl exec -i`, where no file of the admin's is at hand.
    proposal = json.dumps(policy(grace=0, vision=16, speech={}, guests={}))
    done = ask(watcher, "simulate", "--period", "all", "--policy", "/dev/stdin", "--json",
               input=proposal)
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)
    fidelity = result["replay"]["fidelity"]
    assert fidelity["verdict"] == "other-scheduler"
    [vision] = [team for team in fidelity["teams"] if team["team"] == "vision"]
    assert vision["actual"]["mean_wait_s"] >= WAIT_S - 1
    proposed = result["comparison"]["scenarios"][-1]["summary"]
    assert proposed["finished"] == 11 and proposed["preemptions"] >= 1
    assert "No job would be affected" in ask(watcher, "policy", "diff", "/dev/stdin",
                                             input=proposal).stdout
    assert_has_only_read(watcher)


def test_gpus_that_the_other_scheduler_gives_to_a_claim_are_counted(watcher):
    def create(kind, spec, **metadata):
        watcher.cluster.create({"kind": kind, "metadata": {"name": "t4", **metadata}, "spec": spec})
    watcher.cluster.node("n2", 0)
    create("DeviceClass", {})
    create("ResourceSlice", {"driver": kube_dra.DRIVER, "nodeName": "n2",
                             "pool": {"name": "n2", "generation": 1, "resourceSliceCount": 1},
                             "devices": kube_dra.gpus(4, kube_dra.T4)})
    create("ResourceClaim", kube_dra.wants(kube_dra.request(3, of="t4")), namespace="speech")
    watcher.run("claimant", "speech", 0, **THEIRS,
                resourceClaims=[{"name": "gpus", "resourceClaimName": "t4"}])
    watcher.wait(lambda: [(4, 1)] == [
        (pool["gpus"], pool["free"]) for pool in answer(watcher, "status")["pools"]
        if "T4" in pool["model"]], "the claim to be counted")
    assert (watcher.job("claimant")["gpus"], watcher.job("claimant")["team"]) == (3, "speech")
    assert_has_only_read(watcher)


def test_the_audit_log_would_show_a_write_and_the_api_server_refuse_it(watcher):
    account = Api(watcher.plane.server, watcher.plane.authority, watcher.plane.token())
    path = kube_api.path_of("Pod", "ours", "vision")
    assert account.request("DELETE", path)[0] == 403
    watcher.wait(lambda: ("delete", path) in watcher.requests(403), "the attempt to be logged")


def test_once_it_may_review_tokens_users_sign_in_as_themselves(watcher):
    token = watcher.plane.token("ana", "vision")
    visitor = Visitor(watcher.port("listening on"))
    visitor.call("/session", {"cluster_token": token}, status=503)
    watcher.cluster.kubectl("create", "clusterrolebinding", "gpuaas-sign-in", "--clusterrole",
                            "system:auth-delegator", "--user", ACCOUNT)
    watcher.wait(lambda: watcher.plane.run(
        "sh", "-c", f"kubectl auth can-i create tokenreviews --as {ACCOUNT} || true"
    ).stdout.startswith("yes"), "the right")
    assert not visitor.sign_in(cluster_token=token).call("/session")["admin"]
    assert visitor.call("/jobs") == []


def test_an_upgrade_lets_it_schedule_and_keeps_the_history(watcher):
    visitor = Visitor(watcher.port("listening on")).sign_in(code=answer(watcher, "web")["code"])
    watcher.scheduler.stop()
    watcher.plane.api.delete("Pod", "ours", "vision")
    watcher.upgrade(policy=POLICY)
    watcher.run_pod("scheduling pods")
    watcher.run("first", "vision", tier="guaranteed")
    assert watcher.job("big")["id"] < watcher.job("late")["id"] < watcher.job("first")["id"]
    visitor.port = watcher.port("listening on")
    visitor.call("/jobs", status=401)


def test_it_needs_no_policy_and_leaves_a_running_scheduler_alone(cluster):
    story = Story(cluster, 1, policy(vision=8))
    story.run("train", "vision", 2)
    onlooker = Story(cluster, 0)
    onlooker.scheduler.start(None, "--watch-only", wait=False).wait_log(READY)
    story.run("more", "vision", 4)
    onlooker.wait(lambda: len(onlooker.jobs()) == 2, "both pods to be seen")
    assert [(job["team"], job["unmanaged"]) for job in onlooker.jobs()] == [("everyone", True)] * 2


@pytest.mark.parametrize("arguments, words", [
    ("", "for a cluster"),
    ("--kubeconfig none --namespaces a", "leave out --namespaces"),
    ("--kubeconfig none --answer-to volcano", "leave out --answer-to"),
    ("--kubeconfig none --admission-listen 127.0.0.1:0", "leave out --admission-listen"),
    ("--kubeconfig none --policy a --policy-configmap b", "give one of")])
def test_flags_that_make_no_sense_with_it_are_refused(gpuaas, arguments, words):
    assert words in gpuaas("serve", "--state", "state", "--watch-only", *arguments.split(),
                           status=2).stderr
