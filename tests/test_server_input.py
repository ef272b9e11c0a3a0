"""Bad input gets its cause and its fix, and changes nothing."""

import json
import os
import resource
import socket

import serving
from serving import needs_root, policy, wait_for

server = serving.server


def connect(server):
    connection = socket.socket(socket.AF_UNIX)
    connection.connect(str(server.socket))
    return connection


def test_a_job_that_can_never_run_is_refused(server):
    rules = policy()
    rules["teams"]["vision"]["limit"] = 3
    server.start(rules)
    for arguments, words in [
        (["--gpus", "1000000000000"], "1000000000000 GPUs, and no node has more than 4; lower"),
        (["--gpus", "9" * 40], "is not a number of GPUs"),
        (["--gpus", "1.5"], "a fraction of one GPU"),
        (["--gpus", "-1"], "is not a number of GPUs"),
        (["--gpus", "4"], "may never use more than 3 GPUs; ask for fewer"),
        (["--gpus", "3", "--class", "protected"], "a protected job never borrows"),
        (["--model", "H200"], "H100"),
        (["--class", "protectd"], "did you mean 'protected'?"),
        (["--priority", "urgnet"], "did you mean 'urgent'?"),
        (["--team", "visoin"], "did you mean 'vision'?"),
        (["--time-limit", "soon"], "not a duration"),
        (["--name", "n" * 1000], "from 1 to 200 bytes"),
    ]:
        refused = server.cli("submit", "--team", "vision", *arguments, "true", status=2)
        assert words in refused.stderr and refused.stdout == ""
    server.cli("run", "--team", "vision", "--gpus", "1000000000000", "true", status=2)
    assert server.get("/jobs?all=true") == []
    assert server.submit("true", "--team", "vision") == 1


def test_wrong_usage_is_explained(server):
    server.start()
    assert "command is missing" in server.cli("run", "--gpus", 1, status=2).stderr
    assert "id is missing" in server.cli("cancel", status=2).stderr
    assert "id is a number" in server.cli("logs", "../1", status=2).stderr
    assert "there is no job 7" in server.cli("cancel", 7, status=2).stderr
    server.wait_state(server.submit("true"), "succeeded")
    assert "already succeeded" in server.cli("cancel", 1, status=2).stderr


def test_no_service_running(server):
    for _ in ("no socket", "a socket that nobody listens on"):
        for command in (["status"], ["run", "true"]):
            told = server.cli(*command, status=1).stderr
            assert f"no service is running at {server.socket}" in told and "gpuaas serve" in told
        server.start().kill()


def test_a_bad_policy_or_gpu_list_leaves_nothing_behind(server):
    path = server.folder / "broken.yaml"
    path.write_text("teams:\n  vision:\n    guarantie: 2\n")
    serve = ["serve", "--state", server.state, "--fake-gpus"]
    assert "broken.yaml:3" in server.cli(*serve, "4xH100", "--policy", path, status=2).stderr
    assert "4xH100" in server.cli(*serve, "four", status=2).stderr
    assert not server.state.exists()


@needs_root
def test_root_refuses_a_state_folder_that_others_control(server):
    server.touch("something")
    serve = ["serve", "--fake-gpus", "1xH100", "--state", server.work]
    assert "other users can write" in server.cli(*serve, status=2).stderr
    os.chown(server.work, 1, 1)
    assert "belongs to another user" in server.cli(*serve, status=2).stderr


def test_a_state_path_too_long_for_a_socket_address_works(server):
    server.state = server.folder / ("long" * 40)
    server.start()
    assert server.cli("run", "echo", "through").stdout == "through\n"


def test_malformed_requests_are_refused(server):
    server.start()
    good = {"command": ["true"]}
    for body in ["{", "[]", '{"command": ["a"], "command": ["b"]}', "[" * 100_000, {},
                 {"command": []}, {"command": "true"}, {"command": [7]},
                 {"command": [{"base64": "AA=="}]}, {"command": [{"base64": "!"}]},
                 {**good, "gpus": [1]}, {**good, "gpus": 1e300}, {**good, "umask": 4096},
                 {**good, "directory": "here"}, {**good, "environment": {"A": "b"}},
                 {**good, "retry": "maybe"}, {**good, "time_limit": 0}]:
        status, answer = server.request("POST", "/api/v1/jobs", body)
        assert (status, answer["error"]) == (400, "input"), body
    for path in ("/api/v1/jobs/1", "/api/v1/jobs/" + "9" * 30, "/api/v1/jobs//log", "/ledger.db"):
        assert server.request("GET", path)[0] == 404
    assert server.request("GET", "/api/v1/jobs?after=x")[0] == 400
    assert server.request("POST", "/api/v1/jobs", None, {"Content-Length": "99999999"})[0] == 413
    assert server.request("GET", "/healthz", None, {"Padding": "x" * 20_000})[0] in (400, 413)
    assert server.get("/jobs?all=true") == []
    for probe in ("/healthz", "/readyz"):
        assert server.request("GET", probe) == (200, {"status": "ok"})


def test_clients_that_hang_up_leak_nothing(server):
    server.start()
    job = server.submit("sleep 600")
    for request in (f"GET /api/v1/jobs/{job}?events_seen=9 HTTP/1.1\r\n\r\n", "GET /api/v1/sta",
                    "GET /api/v1/status HTTP/1.1\r\n\r\n", "\0\xff\r\n\r\n"):
        with connect(server) as connection:
            connection.sendall(request.encode())
    assert server.job(job)["state"] == "running"
    server.stop()


def test_the_service_recovers_from_running_out_of_descriptors(server):
    server.start()
    job = server.submit("echo > ready; sleep 600")
    server.wait_lines("ready")
    resource.prlimit(server.process.pid, resource.RLIMIT_NOFILE, (40, 40))
    connections = [connect(server) for _ in range(40)]
    wait_for(lambda: "cannot accept" in server.log(), "the descriptors to run out")
    for connection in connections:
        connection.close()
    assert server.job(job)["state"] == "running"
    assert server.log().count("cannot accept") < 100


def test_more_jobs_than_a_page_are_all_listed(server):
    server.start(gpus="1xH100")
    server.submit("sleep 600")
    for _ in range(501):
        server.request("POST", "/api/v1/jobs", {"command": ["true"]})
    jobs = json.loads(server.cli("jobs", "--json").stdout)
    assert [job["id"] for job in jobs] == list(range(1, 503))
