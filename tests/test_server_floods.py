"""No user can exhaust the service, and the others are served meanwhile."""

import contextlib
import json
import os
import pwd
import resource
import select
import socket

import pytest

import serving
from observing import serve
from serving import ANA, PATIENCE_S, RAJ, STRANGER, needs_root, policy, wait_for

server = serving.server
pytestmark = needs_root

FILES = 512
OF_ALL = FILES // 4
OF_ONE = OF_ALL // 4
BEGINNINGS = {
    "idle": b"",
    "slow": b"POST /api/v1/jobs HTTP/1.1\r\nContent-Length: 1000\r\n\r\n{",
    "streaming": b"GET /api/v1/events/stream HTTP/1.1\r\n\r\n",
    "awaiting": b"GET /api/v1/jobs/1?events_seen=99 HTTP/1.1\r\n\r\n",
}


def few_files():
    resource.setrlimit(resource.RLIMIT_NOFILE, (FILES, FILES))


@pytest.fixture
def connect(server):
    """Opens a connection to the test's service as a user, and sends what the service takes."""
    with contextlib.ExitStack() as stack:
        def connect_as(user, sent=b"", name=None):
            connection = stack.enter_context(socket.socket(socket.AF_UNIX))
            if name:
                connection.bind(str(server.work / name))
            os.seteuid(user if isinstance(user, int) else pwd.getpwnam(user).pw_uid)
            try:
                connection.connect(str(server.socket))
            finally:
                os.seteuid(0)
            connection.settimeout(PATIENCE_S)
            with contextlib.suppress(ConnectionError):
                connection.sendall(sent)
            return connection
        yield connect_as


def post(path, body):
    text = json.dumps(body)
    return f"POST {path} HTTP/1.1\r\nContent-Length: {len(text)}\r\n\r\n{text}".encode()


def count_open(connections):
    watcher = select.poll()
    for connection in connections:
        watcher.register(connection, select.POLLRDHUP)
    return len(connections) - len(watcher.poll(0))


def answer_of(connection):
    with connection.makefile("rb") as stream:
        head, _, body = stream.read().partition(b"\r\n\r\n")
    return int(head.split()[1]), json.loads(body)


def assert_others_are_served(server):
    assert server.cli("run", "id", "-un", user=RAJ).stdout == f"{RAJ}\n"
    assert "cannot accept" not in server.log()


@pytest.mark.parametrize("kind", BEGINNINGS)
def test_one_users_connections_leave_room_for_others(server, connect, kind):
    server.start(policy(), preexec_fn=few_files)
    server.submit("sleep 600", user=ANA)
    patient = connect(RAJ, b"GET /api/v1/status HTTP/1.1\r\n")
    flood = [connect(ANA, BEGINNINGS[kind]) for _ in range(FILES + 100)]
    wait_for(lambda: count_open(flood) <= OF_ONE + 16, "the surplus to be closed")
    patient.sendall(b"\r\n")
    assert answer_of(patient)[0] == 200
    assert_others_are_served(server)
    if kind != "awaiting":
        assert "too many connections" in server.cli("status", user=ANA, status=1).stderr
    for connection in flood:
        connection.close()
    wait_for(lambda: server.spawn("status", user=ANA).wait() == 0, "the user to be served again")


def test_many_users_together_leave_the_service_its_descriptors(server, connect):
    server.start(policy(), preexec_fn=few_files)
    patient = connect(RAJ, b"GET /api/v1/status HTTP/1.1\r\n")
    flood = [connect(uid) for uid in range(60000, 60020) for _ in range(OF_ONE)]
    wait_for(lambda: count_open(flood) < OF_ALL, "the oldest to give way")
    patient.sendall(b"\r\n")
    assert answer_of(patient)[0] == 200
    assert_others_are_served(server)


def test_unfinished_requests_hold_little_memory(server, connect):
    server.start(policy())
    begun = b"POST /api/v1/jobs HTTP/1.1\r\nContent-Length: 4000000\r\n\r\n" + b" " * 3_900_000
    flood = [connect(STRANGER, begun) for _ in range(30)]
    wait_for(lambda: count_open(flood) * len(begun) < 72 << 20, "the surplus to be closed")
    assert_others_are_served(server)


def test_a_client_may_have_a_long_address_of_its_own(server, connect):
    server.start(policy())
    named = connect(ANA, b"GET /api/v1/status HTTP/1.1\r\n\r\n", name="client-" + "x" * 50)
    assert answer_of(named)[0] == 200


def test_plain_http_has_a_limit_too(server):
    address = "127.0.0.1", serve(server, "--listen", "127.0.0.1:0", preexec_fn=few_files)
    with contextlib.ExitStack() as stack:
        flood = [stack.enter_context(socket.create_connection(address, PATIENCE_S))
                 for _ in range(2 * OF_ALL)]
        probe = stack.enter_context(socket.create_connection(address, PATIENCE_S))
        probe.sendall(b"GET /readyz HTTP/1.1\r\n\r\n")
        assert answer_of(probe) == (200, {"status": "ok"})
        assert count_open(flood) <= OF_ALL


def test_costly_questions_wait_behind_other_users(server, connect):
    server.start(policy())
    server.submit("sleep 600", "--gpus", 4, user=ANA)
    request = post("/api/v1/jobs", {"command": ["true", "x" * 4000], "gpus": 4})
    for connection in [connect(ANA, request) for _ in range(100)]:
        assert answer_of(connection)[0] == 200
    flood = [connect(ANA, b"GET /api/v1/jobs HTTP/1.1\r\n\r\n") for _ in range(250)]
    assert select.select(flood, [], [], PATIENCE_S)[0]
    assert answer_of(connect(RAJ, b"GET /api/v1/status HTTP/1.1\r\n\r\n"))[0] == 200
    assert len(select.select(flood, [], [], 0)[0]) < len(flood)


@pytest.mark.parametrize("variable, limit, options, padding", [
    ("GPUAAS_USER_JOBS", "3", [], 0),
    ("GPUAAS_USER_LIGHT_JOBS", "3", ["--gpus", 0], 0),
    ("GPUAAS_USER_COMMANDS", "1M", [], 3),
])
def test_each_user_may_have_only_so_much_in_the_queue(server, variable, limit, options, padding):
    def refusal():
        return server.cli("submit", *options, "true", user=ANA, env=env, status=1).stderr

    env = {f"PADDING{number}": "x" * 100_000 for number in range(padding)}
    server.start(policy(), env={variable: limit})
    jobs = [server.submit("sleep 600", *options, user=ANA, env=env) for _ in range(3)]
    assert variable in refusal()
    server.submit("true", *options, user=RAJ, env=env)
    server.kill()
    server.start(policy(), env={variable: limit})
    assert variable in refusal()
    server.cli("cancel", jobs[0], user=ANA)
    server.wait_state(jobs[0], "cancelled")
    server.submit("true", *options, user=ANA, env=env)


def test_replicas_count_as_jobs_and_a_sweep_is_refused_whole(server, connect):
    server.start(policy(), env={"GPUAAS_USER_JOBS": "3"})
    refused = server.cli("submit", "--replicas", "1-4", "true", user=ANA, status=1)
    assert "you would have 4 jobs" in refused.stderr
    sweep = post("/api/v1/sweeps", {"commands": [["true"]] * 5})
    assert "you would have 5 jobs" in answer_of(connect(ANA, sweep))[1]["message"]
    assert server.get("/jobs?all=true") == []


def test_one_user_adds_only_so_much_to_the_history(server):
    server.start(policy(), env={"GPUAAS_USER_CHANGES": "5"})
    job = server.submit("sleep 600", user=ANA)
    for _ in range(3):
        server.cli("submit", "--gpus", 99, "true", user=ANA, status=2)
    assert "GPUAAS_USER_CHANGES" in server.cli("submit", "true", user=ANA, status=1).stderr
    server.cli("cancel", job, user=ANA)
    assert_others_are_served(server)


@pytest.mark.parametrize("variable, value", [
    ("GPUAAS_USER_JOBS", "0"), ("GPUAAS_JOB_LOG", "lots"), ("GPUAAS_LOG_RETENTION", "-1")])
def test_a_bad_limit_is_refused(server, variable, value):
    refused = server.cli("serve", "--state", server.state, "--fake-gpus", "1xH100",
                         env={variable: value}, status=2)
    assert f"{variable}: " in refused.stderr and not server.state.exists()
