"""The API on Kubernetes and `kubectl gpuaas`: who a caller is, and what they may see and do."""

import base64
import hashlib
import http.client
import json
import os
import re
import socket
import ssl
import subprocess
from contextlib import ExitStack

import pytest
import yaml

from cluster import CHART, HOME
from kube_site import POLICY, TICKETS
from serving import PATIENCE_S, wait_for
from tunnel import Tunnel

POD_ADDRESS = "192.0.2.10"  # reserved for examples; only the tunnel is ever asked for it


def test_the_probes_answer_before_the_lease_is_held(site):
    site.api.create({"kind": "Lease", "metadata": {"name": "gpuaas", "namespace": HOME},
                     "spec": {"holderIdentity": "another", "leaseDurationSeconds": 600}})
    site.start(wait=False)
    assert site.request("/healthz") == (200, {"status": "ok"})
    assert site.request("/readyz")[0] == 503
    assert site.request("/api/v1/jobs", site.plane.admin_token)[0] == 503
    assert "url" not in site.signpost()
    site.api.patch("Lease", "gpuaas", HOME, {"spec": {"holderIdentity": None}})
    site.service.wait_for(lambda: site.request("/readyz")[0] == 200, "readiness")
    assert site.get("/jobs") == []


def test_callers_see_and_cancel_what_their_namespaces_allow(site):
    site.start()
    own, other = site.run_pod("train", "vision", 2), site.run_pod("secret-plan", "speech", 3)
    reader = site.member("reader", "vision", "list")
    editor = site.member("editor", "vision", "list", "delete")

    for token in (None, "not-a-token", "é"):
        status, answer = site.request("/api/v1/jobs", token)
        assert (status, answer["error"]) == (401, "unidentified")
    assert [job["id"] for job in site.get("/jobs")] == [own, other]
    assert [(job["id"], job["namespace"]) for job in site.get("/jobs?all=true", reader)] == [
        (own, "vision")]
    hidden, absent = (site.request(f"/api/v1/jobs/{job}?events_seen=99", reader)
                      for job in (other, 999))
    assert hidden[0] == 404 and str(hidden).replace(f"job {other}", "job 999") == str(absent)

    status = site.get("/status", reader)
    assert {team["name"]: team["in_use"] for team in status["teams"]} == {"vision": 2, "speech": 3}
    holders = [job for gpu in status["gpus"] for job in gpu["jobs"]]
    assert [job["id"] for job in holders if job["team"] == "vision"] == [own] * 2
    assert [job for job in holders if job["team"] == "speech"] == [
        {"id": None, "team": "speech", "user": None, "share": 1}] * 3

    assert site.request(f"/api/v1/jobs/{own}/cancel", reader, "POST")[0] == 403
    assert site.request(f"/api/v1/jobs/{other}/cancel", editor, "POST")[0] == 404
    assert site.request(f"/api/v1/jobs/{own}/cancel", editor, "POST")[0] == 200
    wait_for(lambda: site.get(f"/jobs/{own}", reader)["state"] == "cancelled", "the cancellation")
    wait_for(lambda: [pod["metadata"]["name"] for pod in site.cluster.pods(phase="Running")] == [
        "secret-plan"], "only its pod to go")

    site.service.stop()
    kept = site.service.log().encode() + b"".join(
        path.read_bytes() for path in site.service.state.iterdir() if path.is_file())
    assert not any(token.encode() in kept for token in (reader, editor, site.plane.admin_token))


def test_a_victim_learns_no_more_than_the_name_of_what_it_gave_way_to(site):
    site.start()
    victim = site.run_pod("train", "vision", 8, labels={"gpuaas.io/class": "standard"})
    site.plane.account("secret-account", site.cluster.namespace("speech"))
    site.run_pod("owner", "speech", 4, serviceAccountName="secret-account")
    reader = site.member("reader", "vision", "list")
    seen = json.dumps([site.get(f"/jobs/{victim}", reader), site.get("/status", reader)])
    assert "team speech is taking back" in seen and "secret" not in seen


def test_status_copes_with_held_pods_of_no_team(site):
    site.start()
    site.cluster.pod("half", "strangers",
                     labels={"gpuaas.io/gang": "g", "gpuaas.io/gang-size": "2"})
    wait_for(lambda: site.get("/jobs"), "the gang's job")
    assert {"vision", "speech"} <= {team["name"] for team in site.get("/status")["teams"]}


def test_pages_are_whole_past_the_jobs_of_others(site):
    for number in range(505):
        site.cluster.pod(f"too-large-{number}", "speech", 16)
    site.start()
    wait_for(lambda: site.get("/jobs?after=504"), "the other team's jobs")
    for name in ("first", "second"):
        site.cluster.pod(name, "vision")
    wait_for(lambda: site.get("/jobs?after=506"), "the team's own jobs")
    reader = site.member("reader", "vision", "list")
    assert [job["id"] for job in site.get("/jobs", reader)] == [506, 507]
    assert site.get("/jobs?after=507", reader) == []
    listed = json.loads(site.kubectl({"token": site.plane.admin_token}, "jobs", "--json").stdout)
    assert [job["id"] for job in listed] == list(range(1, 508))
    site.service.stop()
    site.api.delete("Pod", None, "speech", gracePeriodSeconds=0)


def test_a_revoked_right_ends_and_a_failed_review_refuses(site):
    site.start()
    site.run_pod("train", "vision")
    reader = site.member("reader", "vision", "list")
    assert site.get("/jobs", reader)
    site.api.delete("RoleBinding", "pods-reader", "vision")
    wait_for(lambda: not site.get("/jobs", reader), "the right to end")

    rules = site.api.get("ClusterRole", "gpuaas")["rules"]
    try:
        for review in ("subjectaccessreviews", "tokenreviews"):
            site.api.patch("ClusterRole", "gpuaas", None,
                           {"rules": [rule for rule in rules if review not in rule["resources"]]})
            token = site.member(review, "vision", "list")
            status, answer = site.request("/api/v1/jobs", token)
            assert status == 503 and review in answer["message"]
    finally:
        site.api.patch("ClusterRole", "gpuaas", None, {"rules": rules})


def test_kubectl_gpuaas_knows_token_plugin_and_certificate_users(site):
    site.start()
    own = site.run_pod("train", "vision", 2)
    site.run_pod("secret-plan", "speech", 3)
    token = site.member("reader", "vision", "list")
    credential = {"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential",
                  "status": {"token": token}}
    plugin = {"apiVersion": credential["apiVersion"], "command": "echo",
              "args": [json.dumps(credential)], "interactiveMode": "Never"}
    site.grant("vision", {"kind": "Group", "name": "seers"}, "list", "delete")
    ana = site.certified("ana", "seers")
    for user in ({"token": token}, {"exec": plugin}, ana):
        assert [job["id"] for job in json.loads(site.kubectl(user, "jobs", "--json").stdout)] == [
            own]
    assert re.search(r"NAMESPACE.*\n.*train +vision +vision",
                     site.kubectl(ana, "--context", "test", "jobs").stdout)
    shown = site.kubectl(ana, "status").stdout
    assert re.search(r"gpu-1 +8 \S+ +2 vision, 3 speech +3 idle", shown)

    for command in ("run", "submit"):
        assert "schedulerName: gpuaas" in site.kubectl(ana, command, "true", status=2).stderr
    assert "kubectl logs --namespace vision" in site.kubectl(ana, "logs", own, status=2).stderr
    site.kubectl(ana, "cancel", own)
    assert "cancelled by ana" in site.history(own)
    wait_for(lambda: not site.tickets(), "the tickets to be deleted")

    site.service.stop()
    assert "cannot reach gpuaas" in site.kubectl(ana, "jobs", status=1).stderr
    assert not site.tickets()
    site.api.delete("ConfigMap", "gpuaas", "kube-public")
    assert "cannot find gpuaas" in site.kubectl(ana, "jobs", status=1).stderr


def test_only_admins_pause(site, gpuaas):
    site.start()
    raj = site.certified("raj")
    told = site.kubectl(site.certified("ana"), "pause", status=1).stderr
    assert "ana would need the right to update schedulers.gpuaas.io" in told
    assert not site.get("/status")["paused"]
    site.api.create({"kind": "ClusterRoleBinding", "metadata": {"name": "raj"},
                     "subjects": [{"kind": "User", "name": "raj"}],
                     "roleRef": {"kind": "ClusterRole", "name": "gpuaas-admin"}})
    assert json.loads(site.kubectl(raj, "pause", "--json").stdout) == {"paused": True}
    shown = gpuaas("status", "--kubeconfig", site.plane.folder / "kubeconfig").stdout
    assert "Preemption is paused" in shown

    on_socket = {"env": {**os.environ, "GPUAAS_SOCKET": str(site.service.state / "gpuaas.sock")}}
    gpuaas("resume", **on_socket)
    assert not site.get("/status")["paused"]
    assert "schedulerName: gpuaas" in gpuaas("submit", "true", status=2, **on_socket).stderr


def test_only_admins_try_a_policy_and_it_changes_nothing(site):
    site.start()
    job = site.run_pod("train", "vision", 4, annotations={"gpuaas.io/class": "standard"})
    before = site.get(f"/jobs/{job}")
    lowered = site.cluster.folder / "lowered.yaml"
    lowered.write_text(json.dumps(
        {"teams": {**POLICY["teams"], "vision": {"guarantee": 2, "namespaces": ["vision"]}}}))
    told = site.kubectl(site.certified("ana"), "policy", "diff", lowered, status=1).stderr
    assert "ana would need the right to update schedulers.gpuaas.io" in told

    admin = {"token": site.plane.admin_token}
    diff = json.loads(site.kubectl(admin, "policy", "diff", lowered, "--json").stdout)
    assert [(team["name"], team["largest_job_shrinks"]) for team in diff["teams"]] == [
        ("vision", True), ("speech", False)]
    assert [(found["id"], found["namespace"], found["effect"]) for found in diff["jobs"]] == [
        (job, "vision", "demoted")]
    assert site.get(f"/jobs/{job}") == before and before["tier"] == "guaranteed"
    assert "by itself" in site.kubectl(admin, "policy", "reload", status=2).stderr


def test_only_a_tickets_own_secret_and_record_identify(site):
    site.start()
    request = site.plane.run("openssl", "req", "-new", "-newkey", "ec", "-pkeyopt",
                             "ec_paramgen_curve:P-256", "-nodes", "-subj", "/CN=unused", "-keyout",
                             site.cluster.folder / "unused.key").stdout

    def record(secret, signer):
        name = "gpuaas-" + hashlib.sha256(secret.encode()).hexdigest()
        site.api.call("POST", TICKETS, {"metadata": {"name": name}, "spec": {
            "signerName": signer, "usages": ["digital signature"],
            "request": base64.b64encode(request.encode()).decode()}})
        return name

    def status_with(ticket):
        return site.request("/api/v1/status", headers={"Gpuaas-Ticket": ticket})[0]

    foreign, name = record("one", "example.com/other"), record("two", "gpuaas.io/ticket")
    assert [status_with(ticket) for ticket in ("one", name, "", "two")] == [401, 401, 401, 200]
    wait_for(lambda: [item["metadata"]["name"] for item in site.tickets()] == [foreign],
             "only the ticket to be deleted")


def test_tls_follows_its_files_and_the_plugin_insists_on_the_key(site):
    site.start(*site.secure())
    admin = {"token": site.plane.admin_token}
    assert site.get("/jobs") == []
    with socket.create_connection(("127.0.0.1", site.port), PATIENCE_S) as plain:
        plain.sendall(b"GET /healthz HTTP/1.1\r\n\r\n")
        with pytest.raises((ConnectionError, http.client.BadStatusLine)):
            http.client.HTTPResponse(plain).begin()

    (site.cluster.folder / "tls.crt").write_text("half-written")
    site.service.wait_log("keeping the old certificate")
    assert site.get("/jobs") == []
    old = site.signpost()["public-key-sha256"]
    site.secure()
    wait_for(lambda: site.signpost()["public-key-sha256"] != old, "the new key to be published")
    assert site.get("/jobs") == []
    site.kubectl(admin, "jobs")

    site.rewrite_signpost({"public-key-sha256": old})
    assert "pinned public key" in site.kubectl(admin, "jobs", status=1).stderr
    site.rewrite_signpost({"url": f"http://127.0.0.1:{site.port}", "host": None})
    assert "not an https address" in site.kubectl(admin, "jobs", status=1).stderr


def test_other_addresses_get_a_certificate_that_is_made_once(site):
    # The one address that only this machine can reach and that doesn't count as loopback.
    mapped = "::ffff:127.0.0.1"
    try:
        socket.create_server((mapped, 0), family=socket.AF_INET6, dualstack_ipv6=True).close()
    except (OSError, ValueError):
        pytest.skip("NOT TESTED: the self-signed certificate's test needs IPv6 sockets")
    site.start(listen=f"[{mapped}]:0")
    made = site.service.state / "tls.pem"
    assert made.stat().st_mode & 0o777 == 0o600
    site.tls = ssl.create_default_context(cafile=made)
    site.service.stop()
    site.start(listen=f"[{mapped}]:0")
    assert site.get("/jobs") == []


def test_a_user_who_reaches_only_the_api_server_goes_through_its_proxy(site):
    site.start(*site.secure())
    own = site.run_pod("train", "vision")
    site.run_pod("secret-plan", "speech")
    site.grant("vision", {"kind": "User", "name": "ana"}, "list", "delete")
    ana = site.certified("ana")
    site.rewrite_signpost({"url": None})
    rendered = site.plane.run("helm", "template", "gpuaas", CHART, "--namespace", HOME,
                              "--show-only", "templates/service.yaml").stdout
    service = yaml.safe_load(rendered)
    del service["spec"]["selector"]
    site.api.create(service)
    assert "through the API server" in site.kubectl(ana, "jobs", status=1).stderr

    site.cluster.pod("gpuaas", HOME, 0, schedulerName="none")
    site.api.patch("Pod", "gpuaas/status", HOME, {"status": {"podIP": POD_ADDRESS}})
    endpoints = f"/api/v1/namespaces/{HOME}/endpoints"
    site.api.call("POST", endpoints, {"metadata": {"name": "gpuaas"}, "subsets": [{
        "addresses": [{"ip": POD_ADDRESS,
                       "targetRef": {"kind": "Pod", "name": "gpuaas", "namespace": HOME}}],
        "ports": [{"name": service["spec"]["ports"][0]["name"], "port": 8443}]}]})
    with Tunnel(site.plane.folder, site.port) as tunnel:
        jobs = json.loads(site.kubectl(ana, "jobs", "--all", "--json").stdout)
        assert [job["id"] for job in jobs] == [own]
        assert "only an admin" in site.kubectl(ana, "pause", status=1).stderr
        site.kubectl(ana, "cancel", own)
        link = site.kubectl(ana, "web", "--port", "8000")
    assert link.stdout.startswith("https://127.0.0.1:8000/#/sign-in?code=")
    assert f"kubectl port-forward --namespace {HOME} service/gpuaas 8000:https\n" in link.stderr
    assert "cancelled by ana" in site.history(own)
    assert set(tunnel.asked_for) == {f"{POD_ADDRESS}:8443"}


def test_stalled_and_oversized_requests_cost_little(site):
    site.start(*site.secure())
    descriptors = f"/proc/{site.service.process.pid}/fd"
    before = len(os.listdir(descriptors))
    with ExitStack() as stalled:
        for _ in range(400):
            stalled.enter_context(socket.create_connection(("127.0.0.1", site.port), PATIENCE_S))
        assert site.request("/readyz")[0] == 200
        assert len(os.listdir(descriptors)) < before + 270
    assert site.request("/healthz", headers={"Padding": "x" * 20_000})[0] in (400, 413)
    assert site.request("/api/v1/pause", None, "POST", {"Content-Length": "70000"})[0] == 413
    with site.tls.wrap_socket(socket.create_connection(("127.0.0.1", site.port)),
                              server_hostname="127.0.0.1") as unfinished:
        unfinished.sendall(b"GET /api/v1/sta")
        site.service.stop()


def test_mistakes_in_the_listeners_options_are_named(site):
    service = site.cluster.scheduler()
    service.policy.write_text(json.dumps(POLICY))
    _, certificate, _, key = site.secure()
    _, other_key = site.plane.certificate(site.cluster.folder, "other")
    listen = ["--listen", "127.0.0.1:0"]
    for arguments, told in [
            (["--listen", "8080"], "an IP address and a port"),
            (["--listen", "127.0.0.1:65536"], "an IP address and a port"),
            ([*listen, "--tls-cert", certificate], "both --tls-cert and --tls-key"),
            ([*listen, "--tls-cert", "absent", "--tls-key", key], "absent: No such file"),
            ([*listen, "--tls-cert", certificate, "--tls-key", other_key], "mismatch")]:
        result = subprocess.run(
            [service.program, "serve", "--state", service.state, "--policy", service.policy,
             "--kubeconfig", service.kubeconfig, *arguments],
            capture_output=True, text=True, timeout=PATIENCE_S, check=False)
        assert result.returncode == 2 and told in result.stderr, result.stderr
