"""Metrics, alerts, the Grafana dashboard and logs, on a server."""

import http.client
import json
import os
import re
import signal
import socket
import ssl
import subprocess
from pathlib import Path

import pytest
import yaml

import serving
from conftest import ROOT
from observing import check_metrics, outposts, samples, scraping, serve
from serving import ANA, PATIENCE_S, is_alive, needs_root, policy, until, wait_for
from test_server_conformance import end, let_a_second_pass, submit

server = serving.server

MONITORING = ROOT / "deploy/monitoring"
LISTEN = "--listen", "127.0.0.1:0"
VISION = '{team="vision"}'


def metrics(server):
    return samples(server.request("GET", "/metrics")[1])


def fetch(port, path, method="GET", tls=None):
    connection = (http.client.HTTPSConnection("127.0.0.1", port, context=tls, timeout=PATIENCE_S)
                  if tls else http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE_S))
    try:
        connection.request(method, path)
        response = connection.getresponse()
        return response.status, response.read()
    finally:
        connection.close()


def dashboard_queries():
    dashboard = json.loads((MONITORING / "dashboard.json").read_text())
    for variable in dashboard["templating"]["list"][1:]:
        metric, label = re.fullmatch(r"label_values\((\w+), (\w+)\)", variable["query"]).groups()
        yield f'{metric}{{{label}!=""}}'
    for panel in dashboard["panels"]:
        for target in panel["targets"]:
            yield re.sub(r"\$(job|team)\b", ".*", target["expr"])


def test_prometheus_collects_allocation_and_waiting_and_answers_the_dashboard(server, tmp_path):
    rules = policy(vision=4)
    rules["teams"]["vision"]["budget"] = {"gpu_hours": 100, "per": "week", "then": "stop-starting"}
    port = serve(server, *LISTEN, rules=rules, gpus="6xH100")
    for team, gpus in ("vision", 4), ("speech", 2), ("vision", 1), ("speech", 2):
        submit(server, team, gpus)
    with scraping(tmp_path, port) as query:
        assert wait_for(lambda: query("sum(gpuaas_allocated_gpus)"), "a scrape") == [6]
        assert query('sum(gpuaas_jobs{state="waiting"})') == [2]
        assert query("sum(gpuaas_waiting_gpus)") == [3]
        for expression in dashboard_queries():
            wait_for(lambda expression=expression: query(expression), expression)


def test_the_alerts_pass_their_tests_and_each_has_one():
    subprocess.run(["promtool", "test", "rules", "alerts.test.yaml"], cwd=MONITORING, check=True,
                   timeout=PATIENCE_S)
    rules = yaml.safe_load((MONITORING / "alerts.yaml").read_text())["groups"][0]["rules"]
    tests = yaml.safe_load((MONITORING / "alerts.test.yaml").read_text())["tests"]
    assert [rule["alert"] for rule in rules] == [test["alert_rule_test"][1]["alertname"]
                                                 for test in tests]


def test_the_manual_and_the_alerts_name_the_metrics_that_there_are(server):
    def named(text):
        return set(re.findall(r"\bgpuaas_[a-z_]+", text.replace("_bucket", "")))
    server.start(policy())
    served = set(re.findall(r"# TYPE (\w+)", server.request("GET", "/metrics")[1].decode()))
    assert named((ROOT / "docs/monitoring.md").read_text()) == served
    assert named((MONITORING / "alerts.yaml").read_text()) <= served


def test_an_owner_s_wait_counts_only_while_its_gpus_are_owed(server):
    server.start(policy())
    own = submit(server, "vision", 2)
    beyond = submit(server, "vision", 2, script=f"trap '' TERM; echo >ready; {until('go')}")
    server.wait_lines("ready")
    submit(server, "vision", 2, "--class", "protected")
    owner = submit(server, "speech", 2)
    server.wait_state(beyond, "stopping")
    let_a_second_pass(server)
    found = check_metrics(server.request("GET", "/metrics")[1])
    assert found['gpuaas_longest_owner_wait_seconds{team="speech"}'] >= 1
    assert found["gpuaas_longest_owner_wait_seconds" + VISION] == 0
    assert found["gpuaas_longest_wait_seconds" + VISION] >= 1
    assert found['gpuaas_preemptions_total{team="vision",reason="reclaim"}'] == 1
    assert found['gpuaas_allocated_gpus{team="vision",model="H100",tier="borrowed"}'] == 2
    assert found['gpuaas_allocated_gpus{team="speech",model="H100",tier="guaranteed"}'] == 0
    server.touch("go")
    job = server.wait_state(owner, "running")
    end(server, beyond)
    end(server, own)
    found = metrics(server)
    assert found['gpuaas_owner_wait_seconds_sum{team="speech"}'] == pytest.approx(
        job["started_at"] - job["submitted_at"], abs=0.5)
    assert found['gpuaas_owner_wait_seconds_bucket{team="speech",le="1"}'] == 0
    assert found['gpuaas_owner_wait_seconds_bucket{team="speech",le="+Inf"}'] == 1
    assert found['gpuaas_longest_owner_wait_seconds{team="speech"}'] == 0
    assert found["gpuaas_owner_wait_seconds_count" + VISION] == 2
    assert found["gpuaas_owner_wait_seconds_sum" + VISION] == 0
    assert found["gpuaas_wait_seconds_sum" + VISION] >= 1
    assert found['gpuaas_jobs_ended_total{team="vision",state="cancelled"}'] == 2


def test_a_pause_shows_as_owners_waiting(server):
    server.start(policy())
    submit(server, "vision", 4)
    server.cli("pause")
    submit(server, "speech", 2)
    wait_for(lambda: metrics(server)['gpuaas_longest_owner_wait_seconds{team="speech"}'], "a wait")
    assert metrics(server)["gpuaas_preemption_paused"] == 1


@needs_root
def test_users_and_jobs_add_no_series_even_where_each_user_is_a_team(server):
    server.start()
    before = metrics(server)
    server.submit("exec sleep 600", "--name", "my-model", user=ANA)
    server.submit("exec sleep 600")
    after = check_metrics(server.request("GET", "/metrics")[1])
    assert after.keys() == before.keys()
    assert after['gpuaas_jobs{team="(undeclared)",state="running"}'] == 2


def test_any_name_of_a_team_stays_a_label(server):
    server.start({"teams": {'a"} 1\n\\é': {"guarantee": 3}}})
    found = check_metrics(server.request("GET", "/metrics")[1])
    assert found['gpuaas_owned_gpus{team="a\\"} 1\\n\\\\é",model="H100"}'] == 3


def test_the_network_gets_health_and_metrics_and_nothing_else(server):
    port = serve(server, *LISTEN)
    assert [fetch(port, path)[0] for path in ("/healthz", "/readyz", "/metrics")] == [200] * 3
    for path in "/api/v1/status", "/api/v1/events/stream", "/api/v1/jobs":
        status, text = fetch(port, path)
        assert status == 401 and b"'gpuaas web'" in text
    assert fetch(port, "/metrics/../api/v1/jobs")[0] == 404
    assert fetch(port, "/api/v1/pause", "POST")[0] == 401
    assert not server.get("/status")["paused"]


@needs_root
def test_root_does_not_answer_tcp_and_the_relay_comes_back_and_ends_with_the_service(server):
    port = serve(server, *LISTEN)
    assert fetch(port, "/healthz")[0] == 200
    relay, = outposts(server, "relay")
    identity = re.findall(r"^(?:Uid|Gid|Groups):(.*)", Path(f"/proc/{relay}/status").read_text(),
                          re.M)
    assert len(identity) == 3 and "0" not in " ".join(identity).split()
    os.kill(relay, signal.SIGKILL)
    wait_for(lambda: not is_alive(relay), "the relay to end")
    assert fetch(port, "/healthz")[0] == 200
    relay, = outposts(server, "relay")
    server.kill()

    def is_closed():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port))
    wait_for(lambda: is_closed() and not is_alive(relay), "the relay to follow")


def test_a_private_key_is_served_and_renewed(server):
    certificate, key = server.folder / "tls.crt", server.folder / "tls.key"

    def renew():
        subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                        "ec_paramgen_curve:P-256", "-nodes", "-subj", "/CN=gpuaas", "-addext",
                        "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate],
                       check=True, capture_output=True)
        key.chmod(0o600)
        return ssl.create_default_context(cafile=certificate)
    trust = renew()
    port = serve(server, *LISTEN, "--tls-cert", certificate, "--tls-key", key)
    assert fetch(port, "/metrics", tls=trust)[0] == 200
    assert fetch(port, "/api/v1/jobs", tls=trust)[0] == 401
    with pytest.raises((ConnectionError, http.client.HTTPException)):
        fetch(port, "/metrics")
    trust = renew()
    wait_for(lambda: "serving the new certificate" in server.log(), "the renewal")
    assert fetch(port, "/metrics", tls=trust)[0] == 200


@pytest.mark.parametrize("arguments, words", [
    (("--listen", "9400"), "an IP address and a port"),
    (("--tls-cert", "a"), "both --tls-cert and --tls-key"),
    ((*LISTEN, "--tls-cert", "a", "--tls-key", "a"), "cannot read a PEM certificate"),
    (("--log-format", "xml"), "text or json"),
])
def test_bad_options_are_refused(server, arguments, words):
    assert words in server.cli("serve", "--state", server.state, "--fake-gpus", "1xH100",
                               *arguments, status=2).stderr


def test_every_line_of_a_json_log_is_an_object(server):
    team = 'vi"sion\n\x1b'
    serve(server, "--log-format", "json", rules={"teams": {team: {"guarantee": 9}}})
    job = submit(server, team, script="exit 3")
    server.wait_state(job, "failed")
    server.stop()
    lines = [json.loads(line) for line in server.log().splitlines()]
    assert {line["level"] for line in lines} == {"info", "warning"}
    assert all(re.fullmatch(r"[\d-]{10}T[\d:.]+Z", line["time"]) for line in lines)
    assert [(line["event"], line["team"]) for line in lines if line.get("job") == job] == [
        ("submitted", team), ("started", team), ("ended", team)]
    failure = server.cli("serve", "--state", server.state, "--log-format", "json", "--policy",
                         "absent.yaml", status=2).stderr
    assert json.loads(failure)["level"] == "error"
