"""`make install`, the unit, and what the service tells systemd. No systemd runs in these tests."""

import configparser
import os
import shlex
import signal
import socket
import subprocess
from pathlib import Path

import pytest

import serving
from serving import PATIENCE_S, policy, until

server = serving.server

ROOT = Path(__file__).resolve().parent.parent
UNIT = "lib/systemd/system/gpuaas.service"


@pytest.fixture
def make(program):
    """With the program under test in place of an optimised build."""
    def run(target, **variables):
        words = [f"{name}={value}" for name, value in variables.items()]
        return subprocess.run(["make", "--old-file=all", target, f"PROGRAM={program}", *words],
                              cwd=ROOT, capture_output=True, text=True, check=False, umask=0o077)
    return run


def read_service(path):
    unit = configparser.ConfigParser(interpolation=None)
    unit.optionxform = str
    unit.read_string(path.read_text())
    return unit["Service"]


def test_an_installation_can_be_staged_and_removed(make, tmp_path):
    stage = tmp_path / "a stage"
    assert make("install", PREFIX="/opt/lab", DESTDIR=stage).returncode == 0
    assert {str(path.relative_to(stage / "opt/lab")): path.stat().st_mode & 0o777
            for path in stage.rglob("*") if path.is_file()} == {
        "bin/gpuaas": 0o755, "bin/kubectl-gpuaas": 0o755, UNIT: 0o644,
        "share/man/man1/gpuaas.1": 0o644, "share/bash-completion/completions/gpuaas": 0o644,
        "share/zsh/site-functions/_gpuaas": 0o644}
    assert (stage / "opt/lab/bin").stat().st_mode & 0o777 == 0o755
    assert read_service(stage / "opt/lab" / UNIT)["ExecStart"] == "/opt/lab/bin/gpuaas serve"
    assert make("uninstall", PREFIX="/opt/lab", DESTDIR=stage).returncode == 0
    assert all(path.is_dir() for path in stage.rglob("*"))
    assert "PREFIX must be" in make("install", PREFIX="/a %b", DESTDIR=stage).stderr


def test_systemd_accepts_the_unit_and_nothing_in_it_confines_jobs(make, tmp_path):
    make("install", PREFIX=tmp_path)
    verdict = subprocess.run(["systemd-analyze", "verify", tmp_path / UNIT], capture_output=True,
                             text=True, check=True)
    assert "gpuaas" not in verdict.stdout + verdict.stderr
    service = read_service(tmp_path / UNIT)
    not_inherited = {"Type", "ExecStart", "ExecReload", "TimeoutStartSec", "Restart", "RestartSec",
                     "RestartPreventExitStatus"}
    assert {key: value for key, value in service.items() if key not in not_inherited} == {
        "KillMode": "process", "OOMPolicy": "continue", "TasksMax": "infinity",
        "KeyringMode": "inherit"}


def test_a_job_outlives_an_upgrade_and_a_restart_as_the_unit_does_them(make, server):
    make("install", PREFIX=server.folder)
    service = read_service(server.folder / UNIT)
    server.program = shlex.split(service["ExecStart"])[0]
    server.start(policy())
    job = server.submit(f"echo $$ > pid; {until('go')}; exit 7", "--team", "vision")
    server.wait_pid("pid")
    old = os.stat(server.program).st_ino
    assert make("install", PREFIX=server.folder).returncode == 0
    assert os.stat(server.program).st_ino != old
    subprocess.run(shlex.split(service["ExecReload"]), env=server.environment, check=True)
    server.wait_state(server.submit("true", "--team", "vision"), "succeeded")
    server.stop()
    server.start(policy())
    server.touch("go")
    assert server.wait_state(job, "failed")["exit_status"] == 7


@pytest.mark.parametrize("prefix", ["", "@"])
def test_readiness_reloads_and_the_stop_are_announced(server, prefix):
    address = f"{prefix}{server.folder}/notify"
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(address.replace("@", "\0"))
        manager.settimeout(PATIENCE_S)

        def heard():
            return dict(line.split("=", 1) for line in manager.recv(4096).decode().splitlines())

        server.start(policy(), env={"NOTIFY_SOCKET": address})
        assert heard() == {"READY": "1", "STATUS": "serving"}
        server.submit("echo $PPID > pid; sleep 600", "--team", "vision")
        assert b"NOTIFY" not in Path(f"/proc/{server.wait_pid('pid')}/environ").read_bytes()

        server.process.send_signal(signal.SIGHUP)
        assert heard().keys() == {"RELOADING", "MONOTONIC_USEC"}
        assert heard() == {"READY": "1", "STATUS": "reloaded the policy"}

        (server.folder / "policy.yaml").write_text('"x\\nSTOPPING=1": 1')
        server.cli("policy", "reload", status=2)
        assert "RELOADING" in heard()
        after = heard()
        assert after.keys() == {"READY", "STATUS"} and "last good policy stays" in after["STATUS"]

        server.stop()
        assert "STOPPING" in heard()

        server.cli("serve", "--state", server.state, "--policy", server.folder / "policy.yaml",
                   env={"NOTIFY_SOCKET": address}, status=2)
        manager.setblocking(False)
        with pytest.raises(BlockingIOError):
            heard()


def test_the_service_runs_even_if_nobody_listens(server):
    server.start(env={"NOTIFY_SOCKET": str(server.folder / "gone")})
    server.wait_state(server.submit("true"), "succeeded")
    assert "cannot write to NOTIFY_SOCKET" in server.log()
