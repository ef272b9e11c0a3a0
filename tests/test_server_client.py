"""The client's own side of the socket: long requests, and answers that are cut short or foreign."""

import socket
from pathlib import Path

import pytest

import serving
from serving import PATIENCE_S

server = serving.server


@pytest.fixture
def impostor(server):
    """Listens in the service's place."""
    server.state.mkdir()
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(server.socket))
        listener.listen(0)
        listener.settimeout(PATIENCE_S)
        yield listener


@pytest.mark.parametrize("answer, said", [
    (b"", "did not answer"),
    (b"HTTP/1.0 200 OK\r\nContent-Le", "did not answer"),
    (b"HTTP/1.0 200 OK\r\ncontent-length: 3\r\n\r\n[]", "did not answer"),
    (b"SSH-2.0 200\r\n\r\n[]", "did not answer"),
    (b"HTTP/1.1 404 Not Found\r\n\r\n<html>", "the answer (HTTP 404) is not from gpuaas"),
])
def test_only_a_whole_answer_is_believed(server, impostor, answer, said):
    client = server.spawn("jobs")
    with impostor.accept()[0] as connection:
        assert connection.recv(4096).startswith(b"GET /api/v1/jobs?")
        connection.sendall(answer)
    assert said in client.communicate(timeout=PATIENCE_S)[1] and client.returncode == 1


def test_a_full_backlog_is_waited_for(server, impostor):
    with socket.socket(socket.AF_UNIX) as earlier:
        earlier.connect(str(server.socket))
        client = server.spawn("jobs", "--json")
        serving.wait_for(lambda: "poll" in Path(f"/proc/{client.pid}/wchan").read_text()
                         or client.poll() is not None, "the client to try")
        impostor.accept()[0].close()
    with impostor.accept()[0] as connection:
        connection.recv(4096)
        connection.sendall(b"HTTP/1.0 200 OK\r\n\r\n[]")
    assert client.communicate(timeout=PATIENCE_S) == ("[]\n", "")


def test_a_long_request_arrives_whole_and_one_too_long_is_refused(server):
    server.start()
    environment = {f"V{number}": "x" * 100_000 for number in range(5)}
    server.submit('echo "$V0$V4" | wc -c >count', env=environment)
    assert server.wait_lines("count") == ["200001"]
    escaped = {f"V{number}": "\1" * 100_000 for number in range(15)}  # six bytes each in JSON
    assert "too large" in server.cli("submit", "true", env=escaped, status=2).stderr


def test_a_server_without_webhooks_never_loads_libcurl(server):
    server.start()
    client = server.spawn("run", "sh", "-c", "echo >ready; sleep 600")
    server.wait_lines("ready")
    for process in (client, server.process):
        libraries = Path(f"/proc/{process.pid}/maps").read_text()
        assert "libglib" in libraries and "libcurl" not in libraries
