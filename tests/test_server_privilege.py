"""Root uses nothing that a user gave it, and shows it to nobody else."""

import os
import socket
import ssl
import subprocess
from pathlib import Path

import serving
from observing import serve
from serving import ANA, PATIENCE_S, RAJ, needs_root, policy, wait_for

server = serving.server
pytestmark = needs_root


def shown(pid, what):
    try:
        return Path(f"/proc/{pid}/{what}").read_bytes()
    except (FileNotFoundError, ProcessLookupError):
        return b""


def test_a_users_environment_and_paths_are_not_used_as_root(server):
    private = server.folder / "private"
    private.mkdir(mode=0o700)
    (private / "tool").write_text("#!/bin/sh\necho ran\n")
    (private / "tool").chmod(0o755)
    server.start(policy())
    for command, env in ((private / "tool", {}), ("tool", {"PATH": str(private)})):
        job = int(server.cli("submit", command, user=ANA, env=env).stdout)
        assert server.wait_state(job, "failed")["exit_status"] == 126
        assert "Permission denied" in server.job_log(job)

    server.submit("echo $$ > main; sleep 600", user=ANA, env={"TOKEN": "hunter2"})
    main = server.wait_pid("main")
    supervisor = serving.parent_of(main)
    assert b"hunter2" in shown(main, "environ")
    assert b"hunter2" not in shown(supervisor, "environ")
    assert os.readlink(f"/proc/{supervisor}/cwd") == "/"
    assert sorted(os.listdir(f"/proc/{main}/fd")) == ["0", "1", "2"]
    assert b"CapEff:\t0000000000000000" in shown(main, "status")


def test_no_process_of_ours_shows_a_command_line(server):
    server.start(policy())
    server.submit("echo > submitted; exec sleep 600 # hunter2", "--gpus", 2, user=RAJ)
    running = server.spawn("run", "--gpus", 2, "--name", "hunter2", "sh", "-c",
                           "echo > running; exec sleep 600 # hunter2", user=ANA)
    server.wait_lines("submitted")
    server.wait_lines("running")
    waiting = server.spawn("run", "echo", "hunter2", user=ANA)
    server.wait_state(3, "waiting")
    for client in (running, waiting):
        assert shown(client.pid, "cmdline").rstrip(b"\0").endswith(b"gpuaas\0run")
    wait_for(lambda: not any(b"hunter2" in shown(pid, "cmdline") for pid in server.own_processes()),
             "the commands themselves to drop it")


def test_a_secret_is_in_no_record(server):
    server.start(policy())
    job = server.submit('[ "$TOKEN" ]', user=ANA, env={"TOKEN": "hunter2"})
    server.wait_state(job, "succeeded")
    records = [server.log(), str(server.request("GET", "/metrics")[1]), str(server.job(job))]
    for words in (["jobs", "--all"], ["logs", job], ["audit"], ["usage"], ["status"], ["why", job]):
        records.append(server.cli(*words, "--json").stdout)
    assert all(records) and "hunter2" not in "".join(records)


def listening_ports(server):
    files = {os.path.basename(os.path.realpath(path)) for pid in server.own_processes()
             for path in Path(f"/proc/{pid}/fd").iterdir()}
    rows = [line.split() for table in ("tcp", "tcp6", "udp", "udp6")
            for line in shown("net", table).decode().splitlines()[1:]]
    return {int(row[1].rpartition(":")[2], 16) for row in rows if f"socket:[{row[9]}]" in files}


def test_the_only_network_port_can_be_encrypted(server):
    server.start(policy(), flags=["--listen", "none"])
    assert listening_ports(server) == set()
    server.stop()
    certificate, key = server.folder / "tls.crt", server.folder / "tls.key"
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj",
                    "/CN=localhost", "-keyout", key, "-out", certificate],
                   check=True, capture_output=True)
    port = serve(server, "--listen", "127.0.0.1:0", "--tls-cert", certificate, "--tls-key", key,
                 rules=policy())

    def ask(wrap):
        with wrap(socket.create_connection(("127.0.0.1", port), PATIENCE_S)) as connection:
            connection.sendall(b"GET /metrics HTTP/1.1\r\n\r\n")
            try:
                return connection.recv(4096)
            except ConnectionResetError:
                return b""
    trust = ssl.create_default_context(cafile=certificate)
    assert b"200 OK" in ask(lambda plain: trust.wrap_socket(plain, server_hostname="localhost"))
    assert b"HTTP" not in ask(lambda plain: plain)
    assert listening_ports(server) == {port}
