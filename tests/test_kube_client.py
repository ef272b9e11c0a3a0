"""The Kubernetes client against the real API server: credentials, requests, watches, the Lease."""

import base64
import json
import re
import signal
import subprocess
import threading
import time
from contextlib import ExitStack, closing

import pytest

from cluster import HOME, ControlPlane
from kube_api import path_of
from kube_driver import WHO_AM_I, Driver, config_map, creation
from kube_faults import FaultProxy, Tunnel, after, cut_short, forward, lose_reply, reply
from serving import stat_of, wait_for

SERVICE = f"system:serviceaccount:{HOME}:gpuaas"
EXEC_VERSION = "client.authentication.k8s.io/v1"
CONFIG_MAPS = path_of("ConfigMap", None, HOME)
EXPIRED = {"kind": "Status", "code": 410, "reason": "Expired", "message": "too old"}
LABELLED = {"labels": {"watched": "yes"}}


@pytest.fixture
def plane(cluster):
    return cluster.plane


@pytest.fixture
def launch(build, tmp_path):
    with ExitStack() as stack:
        def run(*arguments, **env):
            output = tmp_path / f"driver-{time.monotonic_ns()}.log"
            return stack.enter_context(closing(Driver(build, output, arguments, env)))
        yield run


@pytest.fixture
def drive(plane, launch, tmp_path):
    """A client with these kubeconfig entries; by default the administrator."""
    def run(user=None, **cluster):
        path = tmp_path / f"kubeconfig-{time.monotonic_ns()}"
        cluster = {key.replace("_", "-"): value for key, value in cluster.items()}
        return launch(plane.kubeconfig(path, user or {"token": plane.admin_token}, HOME, cluster))
    return run


@pytest.fixture
def proxy(plane):
    with closing(FaultProxy(plane)) as made:
        yield made


@pytest.fixture
def tunnel(plane):
    with closing(Tunnel(plane)) as made:
        yield made


def encoded(path):
    return base64.b64encode(path.read_bytes()).decode()


def plugin(folder, script, **settings):
    (folder / "plugin").write_text(f"#!/bin/sh\ncd {folder}\necho run >>runs\n{script}\n")
    (folder / "plugin").chmod(0o755)
    return {"exec": {"apiVersion": EXEC_VERSION, "command": "./plugin", **settings}}


def issue(folder, **status):
    """What `cat credential` prints from now on."""
    (folder / "next").write_text(
        json.dumps({"apiVersion": EXEC_VERSION, "kind": "ExecCredential", "status": status}))
    (folder / "next").rename(folder / "credential")


# ---- Credentials ----

@pytest.mark.parametrize("blocking", [False, True])
def test_each_kind_of_credential_identifies_its_user(plane, drive, tmp_path, blocking):
    certificate, key = plane.certificate(tmp_path, "ana")
    (tmp_path / "token").write_text(plane.token() + "\n")
    issue(tmp_path, clientCertificateData=certificate.read_text(), clientKeyData=key.read_text())
    for user, name in [
        ({"token": plane.token()}, SERVICE),
        ({"tokenFile": "token", "token": "outdated"}, SERVICE),
        ({"client-certificate": "ana.crt", "client-key": "./ana.key"}, "ana"),
        ({"client-certificate-data": encoded(certificate), "client-key-data": encoded(key)}, "ana"),
        (plugin(tmp_path, "cat credential"), "ana"),
    ]:
        assert drive(user).user(blocking=blocking) == name


def test_a_pod_follows_its_rotating_token(plane, launch, tmp_path):
    (tmp_path / "ca.crt").write_bytes(plane.authority.read_bytes())
    (tmp_path / "namespace").write_text(HOME)
    (tmp_path / "token").write_text("revoked")
    host, port = plane.api.address.split(":")
    client = launch("--in-cluster", tmp_path, KUBERNETES_SERVICE_HOST=host,
                    KUBERNETES_SERVICE_PORT=port)
    assert [client.request(**WHO_AM_I)["status"] for _ in range(2)] == [401, 401]
    assert client.log().count("does not accept the credentials") == 1

    (tmp_path / "token").write_text(plane.token())
    assert client.user() == SERVICE
    client.order({"do": "lease"})
    client.wait("acquired")
    assert plane.api.get("Lease", "gpuaas", HOME)


def test_a_plugin_runs_again_after_a_401_and_before_its_token_expires(plane, drive, tmp_path):
    issue(tmp_path, token="revoked")
    script = 'echo "$1 $WORD $KUBERNETES_EXEC_INFO" >asked; cat credential; mv second credential'
    soon = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() + 3))
    (tmp_path / "second").write_text(json.dumps(
        {"apiVersion": EXEC_VERSION, "status": {"token": plane.token(),
                                                "expirationTimestamp": soon}}))
    client = drive(plugin(tmp_path, script + " || true", args=["$HOME;"], provideClusterInfo=True,
                          env=[{"name": "WORD", "value": "a=b"}]))
    assert client.user() == SERVICE
    argument, word, question = (tmp_path / "asked").read_text().split(" ", 2)
    assert (argument, word) == ("$HOME;", "a=b")
    assert json.loads(question)["spec"]["cluster"]["server"] == plane.server

    issue(tmp_path, token=plane.admin_token)
    wait_for(lambda: client.user() == "admin", "the token to be renewed")
    runs = (tmp_path / "runs").read_text()
    assert client.user() == "admin" and (tmp_path / "runs").read_text() == runs


def test_a_slow_plugin_does_not_stop_the_loop(plane, drive, tmp_path):
    issue(tmp_path, token=plane.token(), expirationTimestamp="2000-01-01T00:00:00Z")
    client = drive(plugin(tmp_path, "while [ -e slow ]; do touch stuck; sleep 0.05; done\n"
                                    "cat credential"))
    assert client.user() == SERVICE
    (tmp_path / "slow").touch()
    try:
        wait_for(lambda: client.user() and (tmp_path / "stuck").exists(), "the plugin to hang")
        assert client.user() == SERVICE
    finally:
        (tmp_path / "slow").unlink()


@pytest.mark.parametrize("script, settings, words", [
    ("echo please log in >&2; exit 1", {}, "please log in"),
    ("echo secret", {}, f"must print an ExecCredential of {EXEC_VERSION}"),
    ("head -c 1500000 /dev/zero", {}, "printed over 1 MiB"),
    ("", {"command": "./absent", "installHint": "ask for the login tool"}, "the login tool"),
    ("", {"interactiveMode": "Always"}, "needs a terminal"),
])
def test_a_failing_plugin_is_explained(drive, tmp_path, script, settings, words):
    client = drive(plugin(tmp_path, script, **settings))
    assert words in client.request(**WHO_AM_I)["problem"]
    assert words in client.log() and "secret" not in client.log()


def test_the_first_of_several_kubeconfigs_wins(plane, launch, tmp_path):
    (tmp_path / "a").mkdir()
    (tmp_path / "a/token").write_text(plane.token())
    (tmp_path / "a/config").write_text("users:\n- name: test\n  user: {tokenFile: token}\n")
    (tmp_path / "empty").touch()
    plane.kubeconfig(tmp_path / "b", {"token": plane.admin_token},
                     cluster={"certificate-authority": "absent", "server": plane.server + "/",
                              "certificate-authority-data": encoded(plane.authority)})
    files = ":".join(str(tmp_path / name) for name in ("absent", "empty", "a/config", "b"))
    assert launch(KUBECONFIG=files).user() == SERVICE


@pytest.mark.parametrize("user, cluster, words", [
    ({"auth-provider": {"name": "oidc"}}, {}, "'auth-provider' is not supported; use a token"),
    ({"token": "t", "as": "ana"}, {}, "'as' is not supported"),
    ({"token": "a\r\nImpersonate-User: b"}, {}, "must be one word"),
    ({"tokenFile": "absent"}, {}, "absent"),
    ({"client-certificate": "ana.crt"}, {}, "add the key"),
    ({"exec": {"command": "c", "apiVersion": "v", "args": "a b"}}, {}, "a list of words"),
    ({}, {"insecure-skip-tls-verify": True}, "set certificate-authority instead"),
    ({}, {"server": "http://127.0.0.1:1"}, "must look like https://"),
    ({}, {"certificate-authority-data": "????"}, "a PEM file in base64"),
])
def test_a_bad_kubeconfig_is_refused(build, control_plane, tmp_path, user, cluster, words):
    path = control_plane.kubeconfig(tmp_path / "config", user, cluster=cluster)
    result = subprocess.run([build / "tests/kube_driver", path], input="", capture_output=True,
                            text=True, check=False)
    assert result.returncode == 2 and words in result.stderr, result.stderr


def test_the_server_is_verified(plane, drive, proxy):
    for wrong in [{"certificate_authority": plane.folder / "client-ca.crt"},
                  {"certificate_authority": None}, {"tls_server_name": "other.invalid"}]:
        client = drive(server=proxy.url, **wrong)
        assert client.request(path="/version", timeout_ms=500)["status"] == 0
        assert client.log().count("check the cluster's certificate-authority") == 1
        assert "certificate-authority" in client.request(path="/version", blocking=True)["problem"]
    assert not proxy.seen


def test_a_proxy_and_another_server_name(drive, tunnel):
    assert drive(tls_server_name="kubernetes.default.svc").user() == "admin"
    assert not tunnel.pipes
    assert drive(tls_server_name="kubernetes.default.svc", proxy_url=tunnel.url).user() == "admin"
    assert tunnel.pipes


def test_a_missing_permission_is_said_once(plane, drive):
    client = drive({"token": plane.token()})
    for name in "ab":
        assert client.request(path=path_of("Secret", name, HOME))["status"] == 403
    assert client.log().count('cannot get resource "secrets"') == 1
    assert "rbac.yaml" in client.log()


# ---- Requests ----

def test_a_name_cannot_reach_another_object(plane, drive):
    plane.api.create(config_map("real"))
    client = drive()
    assert client.request(path=CONFIG_MAPS, name="real")["status"] == 200
    for name in ["", ".", "..", "x/../real", "real/", "real?x", "real#x", "real\r\nX: y", "réal"]:
        assert client.request(path=CONFIG_MAPS, name=name)["status"] == 404, name
    assert client.request(path=CONFIG_MAPS, name="re%61l")["status"] in (400, 404)


def test_a_burst_shares_few_connections_and_urgent_requests_go_first(plane, drive, tunnel):
    client = drive(proxy_url=tunnel.url)
    client.order(*(creation(f"feedback-{n}", feedback=True) for n in range(100)),
                 *(creation(f"urgent-{n}") for n in range(600)))
    client.wait("reply", 700)
    assert len(client.heard("reply", status=201)) == 700
    kinds = [news["body"]["metadata"]["name"].split("-")[0] for news in client.news]
    assert kinds.index("feedback") >= 600 - 64  # all had left, and at most 64 were unanswered
    assert len(tunnel.pipes) <= 4
    plane.api.delete("ConfigMap", None, HOME)


def test_a_429_is_sent_again_no_sooner_than_asked(drive, proxy):
    proxy.spoil("named=a", reply(429, b"Too many requests", ("Retry-After", "1")))
    assert drive(server=proxy.url).request(**creation("a"))["status"] == 201
    first, second = proxy.seen
    assert second.at - first.at >= 1


def test_a_disruption_budget_is_a_verdict_and_no_overload(cluster, drive, proxy):
    cluster.node("n1")
    cluster.wait_phase(cluster.pod("web", "vision", nodeName="n1"))
    cluster.create({"kind": "PodDisruptionBudget", "metadata": {"name": "b", "namespace": "vision"},
                    "spec": {"minAvailable": 1, "selector": {}}})
    eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": "web"}}
    answer = drive(server=proxy.url).request(path=path_of("Pod", "web/eviction", "vision"),
                                             body=eviction, idempotent=True)
    assert answer["status"] == 429 and len(proxy.seen) == 1


@pytest.mark.parametrize("fault, once, repeated", [(lose_reply, 0, 409), (reply(503), 503, 201)])
def test_only_an_idempotent_request_is_repeated(drive, proxy, fault, once, repeated):
    client = drive(server=proxy.url)
    client.user()  # on a connection that has been used, libcurl would resend by itself
    proxy.spoil("named=", fault, fault)
    assert client.request(**creation("a"))["status"] == once
    assert client.request(**creation("b", idempotent=True))["status"] == repeated
    assert [len(proxy.requests(f"named={name}")) for name in "ab"] == [1, 2]


def test_a_silent_connection_times_out_and_is_replaced(drive, tunnel):
    client = drive(proxy_url=tunnel.url)
    client.user()
    tunnel.silence()
    assert client.request(**WHO_AM_I, timeout_ms=300)["status"] == 0
    assert client.user() == "admin"
    assert "answers again" in client.log()


# ---- Informers ----

def inform(client, **options):
    client.order({"do": "inform", "path": CONFIG_MAPS, "labels": "watched in (yes)", **options})
    return client


def add(plane, *names):
    for name in names:
        plane.api.create(config_map(name, **LABELLED))


def test_a_list_comes_in_pages_and_starts_again_if_they_expire(plane, drive, proxy):
    names = [f"m{n:03}" for n in range(260)]
    add(plane, *names)
    proxy.spoil("limit=", cut_short, forward, reply(410, EXPIRED))
    client = inform(drive(server=proxy.url))
    client.wait("synced")
    assert client.story() == [f"changed {name}" for name in names] + ["synced"]
    assert ["continue=&" in seen.path for seen in proxy.requests("limit=")] == [
        True, True, False, True, False]
    plane.api.delete("ConfigMap", None, HOME)
    client.wait("deleted", len(names))


def test_a_watch_tells_of_what_is_selected(plane, drive):
    client = inform(drive({"token": plane.token()}))
    client.wait("synced")
    plane.api.create(config_map("other"))
    plane.api.create({**config_map("a", **LABELLED), "data": {"big": "\0\n" + "x" * 900_000}})
    plane.api.patch("ConfigMap", "a", HOME, {"data": {"key": "value"}})
    plane.api.patch("ConfigMap", "a", HOME, {"metadata": {"labels": None}})
    client.wait("deleted")
    assert client.story() == ["synced", "changed a", "changed a", "deleted a"]


def test_watches_all_keep_up_on_the_connections_of_their_lists(plane, drive, tunnel):
    client = drive(proxy_url=tunnel.url)
    for _ in range(8):
        inform(client, watch_s=3600)  # so that no renewal hides a stall
    client.wait("synced", 8)
    for count, size in enumerate([0, 10, 20_000, 0, 70_000, 300_000, 0] * 4, 1):
        plane.api.create({**config_map(f"m{count}", **LABELLED), "data": {"key": "x" * size}})
        client.wait("changed", 8 * count)
    assert len(tunnel.pipes) <= 8


def test_a_bad_selector_is_refused_and_said_once(drive):
    client = inform(drive(), labels="a&limit=1")
    client.wait("refused", 2, status=400)
    assert client.log().count("cannot read") == 1


@pytest.mark.parametrize("fault", [reply(200, {"type": "ERROR", "object": EXPIRED}),
                                   reply(410, EXPIRED), reply(200, b"<html>\n")],
                         ids=["410 in 200", "410", "nonsense"])
def test_a_lost_watch_is_made_good_by_a_list(plane, drive, proxy, fault):
    add(plane, "edited", "gone", "reborn", "same")
    changes_made = threading.Event()
    proxy.spoil("watch=", after(changes_made, fault))
    client = inform(drive(server=proxy.url))
    client.wait("synced")
    plane.api.patch("ConfigMap", "edited", HOME, {"data": {"key": "value"}})
    plane.api.delete("ConfigMap", "gone", HOME)
    plane.api.delete("ConfigMap", "reborn", HOME)
    add(plane, "new", "reborn")
    changes_made.set()
    client.wait("synced", 2)
    assert client.story()[5:] == ["changed edited", "changed new", "missed reborn",
                                  "changed reborn", "missed gone", "synced"]


def test_a_watch_resumes_after_a_cut_a_429_and_a_bookmark(plane, drive, proxy):
    proxy.spoil("watch=", cut_short, reply(429, {}, ("Retry-After", "1")))
    client = inform(drive(server=proxy.url), watch_s=4)
    client.wait("synced")
    add(plane, "a")
    client.wait("changed")
    versions = []

    def uses_bookmark():
        """Only a bookmark can tell it of the version of an object that it doesn't watch."""
        versions.append(plane.api.patch("ConfigMap", "other", HOME, {"data": {
            "n": str(len(versions))}})["metadata"]["resourceVersion"])
        latest = re.search(r"resourceVersion=(\d+)", proxy.requests("watch=")[-1].path)[1]
        return int(latest) >= int(versions[0])
    plane.api.create(config_map("other"))
    wait_for(uses_bookmark, "a bookmark to be used")
    assert client.story() == ["synced", "changed a"]
    _, refused, resumed, *_ = proxy.requests("watch=")
    assert resumed.at - refused.at >= 1


def test_a_stalled_watch_is_replaced(plane, drive, tunnel):
    client = inform(drive(proxy_url=tunnel.url), watch_s=1)
    client.wait("synced")
    tunnel.silence()
    add(plane, "a")
    client.wait("changed", name="a")


def test_a_watch_outlasts_a_restart_of_the_api_server(kubernetes_path, launch, tmp_path):
    plane = ControlPlane(tmp_path / "plane", kubernetes_path, CONTROLLERS="0")
    try:
        plane.namespace(HOME)
        add(plane, "a")
        client = inform(launch(plane.folder / "kubeconfig"))
        client.wait("synced")
        plane.down("kube-apiserver")
        client.process.send_signal(signal.SIGSTOP)
        plane.up()
        plane.api.delete("ConfigMap", "a", HOME)
        add(plane, "b")
        client.process.send_signal(signal.SIGCONT)
        client.wait("changed", name="b")
        wait_for(lambda: {"deleted a", "missed a"} & set(client.story()), "the deletion")
    finally:
        plane.down()


# ---- The Lease ----

def contend(client, **options):
    client.order({"do": "lease", "duration_s": 3, **options})
    return client


def wait_renewals(plane, count):
    seen = set()
    wait_for(lambda: seen.add(plane.api.get("Lease", "gpuaas", HOME)["spec"]["renewTime"])
             or len(seen) > count, "the Lease to be renewed")


def test_one_instance_writes_and_the_next_starts_when_it_leaves(plane, drive):
    first = contend(drive({"token": plane.token()}), identity="first", duration_s=3600)
    first.wait("acquired")
    second = contend(drive())
    wait_for(lambda: "which first holds" in second.log(), "the second to see the first")
    assert second.request(**creation("a"))["status"] == -1
    assert second.request(path=CONFIG_MAPS)["status"] == 200
    first.close()
    second.wait("acquired")
    assert second.request(**creation("a"))["status"] == 201


def test_a_paused_instance_is_replaced_and_writes_nothing_when_it_wakes(plane, drive):
    first = contend(drive())
    first.wait("acquired")
    second = contend(drive())
    wait_renewals(plane, 10)  # longer than the duration
    assert not second.heard("acquired")

    first.order(creation("queued"), {"do": "freeze"})
    wait_for(lambda: stat_of(first.process.pid)[0] == "T", "the first to be paused")
    second.wait("acquired")
    first.process.send_signal(signal.SIGCONT)
    first.wait("lost")
    assert first.wait("reply")["status"] == -1
    assert not plane.api.get("ConfigMap", "queued", HOME)
    first.close()
    assert second.request(**creation("a"))["status"] == 201
    assert not second.heard("lost")


def frozen_past_its_lease(client):
    """With a write in its queue."""
    contend(client, duration_s=6).wait("acquired")
    client.order(creation("queued"), {"do": "freeze"})
    wait_for(lambda: stat_of(client.process.pid)[0] == "T", "it to be paused")
    time.sleep(4.5)
    return client


def test_a_stalled_instance_that_nobody_replaced_renews_and_then_writes(plane, drive, proxy):
    client = frozen_past_its_lease(drive(server=proxy.url))
    renewal = threading.Event()
    proxy.spoil("leases", after(renewal))
    client.process.send_signal(signal.SIGCONT)
    wait_for(lambda: "was not renewed in time" in client.log(), "it to notice")
    assert not proxy.requests("named=queued")
    renewal.set()
    assert client.wait("reply")["status"] == 201 and not client.heard("lost")


@pytest.mark.parametrize("is_deleted", [False, True])
def test_a_stalled_instance_gives_up_if_another_may_have_come_and_gone(plane, drive, is_deleted):
    client = frozen_past_its_lease(drive())
    if is_deleted:
        plane.api.delete("Lease", "gpuaas", HOME)
    else:
        plane.api.patch("Lease", "gpuaas", HOME, {"spec": {"holderIdentity": None}})
    client.process.send_signal(signal.SIGCONT)
    assert "no longer in our name" in client.wait("lost")["why"]
    assert client.wait("reply")["status"] == -1 and not plane.api.get("ConfigMap", "queued", HOME)


def test_a_lease_that_cannot_be_renewed_is_lost(drive, proxy):
    client = contend(drive(server=proxy.url))
    client.wait("acquired")
    proxy.spoil("leases", *[lose_reply] * 1000)
    assert "could not be renewed" in client.wait("lost")["why"]
    assert client.request(**creation("a"))["status"] == -1


def test_a_write_that_waits_for_a_connection_is_fenced_too(plane, drive, proxy):
    client = contend(drive(server=proxy.url))
    client.wait("acquired")
    lease_lost = threading.Event()
    proxy.spoil("named=slow", *[after(lease_lost)] * 4)  # one for each connection
    client.order(*(creation(f"slow-{n}") for n in range(4)), creation("late", id=1))
    wait_for(lambda: len(proxy.requests("named=slow")) == 4, "the connections to be busy")
    plane.api.patch("Lease", "gpuaas", HOME, {"spec": {"holderIdentity": "another"}})
    assert client.wait("lost")["why"] == "another has taken the Lease"
    lease_lost.set()
    assert client.wait("reply", id=1)["status"] == -1
    assert not proxy.requests("named=late")


def test_a_restart_under_the_same_identity_need_not_wait(drive):
    first = contend(drive(), identity="ledger", duration_s=3600)
    first.wait("acquired")
    first.kill()
    contend(drive(), identity="ledger").wait("acquired")


def test_a_lease_outlasts_a_lost_reply_and_its_deletion(plane, drive, proxy):
    client = contend(drive(server=proxy.url), duration_s=6)
    client.wait("acquired")
    proxy.spoil("leases", lose_reply)
    wait_renewals(plane, 2)
    plane.api.delete("Lease", "gpuaas", HOME)
    wait_for(lambda: plane.api.get("Lease", "gpuaas", HOME), "the Lease to be back")
    assert client.request(**creation("a"))["status"] == 201
