"""Runs the real service on fake GPUs, and its clients as several Unix users."""

import contextlib
import http.client
import json
import os
import pwd
import shutil
import signal
import socket
import sqlite3
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

import api_description
import cgroups

PATIENCE_S = 40
ENDED = ("succeeded", "failed", "cancelled")

# Accounts that every Debian has.
ANA = "nobody"
RAJ = "daemon"
STRANGER = "bin"

needs_root = pytest.mark.skipif(
    os.geteuid() != 0, reason="NOT TESTED: acting as several Unix users needs root")


def policy(grace="30s", vision=2, speech=2):
    return {
        "teams": {
            "vision": {"guarantee": vision, "users": [ANA]},
            "speech": {"guarantee": speech, "groups": [RAJ]},
        },
        "priorities": {"urgent": 100},
        "preemption": {"grace": grace},
    }


def wait_for(condition, what):
    deadline = time.monotonic() + PATIENCE_S
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return result


def stat_of(pid):
    """The fields after the name: state, parent and so on; none if the process is gone."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except (FileNotFoundError, ProcessLookupError):
        return []


def is_alive(pid):
    return stat_of(pid)[:1] not in ([], ["Z"])


def parent_of(pid):
    return int(stat_of(pid)[1])


def as_user(user):
    if user is None:
        return {}
    return {"user": user, "group": pwd.getpwnam(user).pw_gid, "extra_groups": []}


class Server:
    """One service, with a folder in which every user can run the program and write."""

    def __init__(self, program):
        self.folder = Path(tempfile.mkdtemp(prefix="gpuaas-test-", dir="/tmp"))
        self.folder.chmod(0o755)
        self.program = shutil.copy(program, self.folder)
        os.chmod(self.program, 0o755)
        self.work = self.folder / "work"
        self.work.mkdir()
        self.work.chmod(0o1777)
        self.state = self.folder / "state"
        self.output = self.folder / "service.log"
        self.process = None
        self.clients = []
        # Every process of this test inherits it, which is how close() finds what is left.
        self.mark = f"GPUAAS_TEST={self.folder}"

    @property
    def socket(self):
        return self.state / "gpuaas.sock"

    @property
    def environment(self):
        return {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "G_SLICE": "always-malloc",
                "GPUAAS_CONFIG_DIR": str(self.folder / "etc"),
                "GPUAAS_SOCKET": str(self.socket), "GPUAAS_TEST": str(self.folder)}

    def start(self, rules=None, gpus="4xH100", user=None, env=None, flags=(), wait=True,
              **options):
        """With no `gpus` it asks the driver."""
        arguments = [self.program, "serve", "--state", self.state, *flags]
        arguments += ["--fake-gpus", gpus] if gpus else []
        if rules:
            path = self.folder / "policy.yaml"
            path.write_text(json.dumps(rules, indent=1))
            path.chmod(0o644)
            arguments += ["--policy", path]
        with self.output.open("w") as output:
            self.process = subprocess.Popen(arguments, stderr=output, cwd=self.work,
                                            env=self.environment | (env or {}),
                                            **as_user(user), **options)
        if wait:
            self.wait_for(self.is_listening, "the service")
        return self

    def is_listening(self):
        return "listening on /" in self.log()

    def wait_for(self, condition, what):
        """Fails at once if the service ends."""
        def reached():
            assert self.process.poll() is None, self.log()
            return condition()
        return wait_for(reached, what)

    def stop(self):
        """Its exit status also says whether the sanitizers found anything."""
        process, self.process = self.process, None
        process.terminate()
        assert process.wait(PATIENCE_S) == 0, self.log()

    def kill(self):
        process, self.process = self.process, None
        process.kill()
        assert process.wait() == -signal.SIGKILL, self.log()

    def log(self):
        return self.output.read_text()

    def spawn(self, *arguments, user=None, env=None, **options):
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "cwd": self.work,
                   "stderr": subprocess.PIPE, "text": True, **as_user(user), **options}
        words = [word if isinstance(word, bytes) else str(word) for word in arguments]
        client = subprocess.Popen([self.program, *words], env={**self.environment, **(env or {})},
                                  **options)
        self.clients.append(client)
        return client

    def cli(self, *arguments, status=0, feed=None, **options):
        client = self.spawn(*arguments, stdin=subprocess.PIPE, **options)
        out, err = client.communicate(feed, timeout=PATIENCE_S)
        assert client.returncode == status, err
        return subprocess.CompletedProcess(arguments, client.returncode, out, err)

    def submit(self, script, *arguments, **options):
        return int(self.cli("submit", *arguments, "--", "sh", "-c", script, **options).stdout)

    def request(self, method, path, body=None, headers=None):
        connection = http.client.HTTPConnection("localhost", timeout=PATIENCE_S)
        connection.sock = socket.socket(socket.AF_UNIX)
        try:
            connection.sock.connect(str(self.socket))
            connection.request(method, path, json.dumps(body) if isinstance(body, dict) else body,
                               headers or {})
            response = connection.getresponse()
            text = response.read()
        finally:
            connection.close()
        api_description.check_response(method, path, response, text)
        is_json = response.getheader("Content-Type") == "application/json"
        return response.status, json.loads(text) if is_json else text

    def get(self, path):
        status, answer = self.request("GET", "/api/v1" + path)
        assert status == 200, answer
        return answer

    def job(self, job):
        return self.get(f"/jobs/{job}")

    def history(self, job):
        return [event["event"] for event in self.job(job)["events"]]

    def job_log(self, job):
        return self.get(f"/jobs/{job}/log")["data"]

    def spans(self):
        """The ledger's rows, in order of job and time."""
        with contextlib.closing(sqlite3.connect(self.state / "ledger.db")) as ledger:
            ledger.row_factory = sqlite3.Row
            return [dict(row) for row in ledger.execute("SELECT * FROM spans ORDER BY job, since")]

    def wait_state(self, job, *states):
        def reached():
            status, found = self.request("GET", f"/api/v1/jobs/{job}")
            assert status == 404 or found["state"] in states or found["state"] not in ENDED, found
            return status == 200 and found["state"] in states and found
        return wait_for(reached, f"job {job} to be {states}")

    def wait_lines(self, name, count=1):
        """The lines of a file that a job writes."""
        path = self.work / name
        wait_for(lambda: path.exists() and path.read_text().count("\n") >= count, name)
        return path.read_text().splitlines()

    def wait_pid(self, name):
        return int(self.wait_lines(name)[0])

    def touch(self, name):
        (self.work / name).touch()

    def own_processes(self):
        def is_ours(path):
            try:
                return self.mark.encode() in path.read_bytes().split(b"\0")
            except OSError:
                return False
        return [int(path.parent.name) for path in Path("/proc").glob("[0-9]*/environ")
                if is_ours(path)]

    def other_processes(self):
        """Besides the service and its relay."""
        def is_relay(pid):
            with contextlib.suppress(OSError):
                return Path(f"/proc/{pid}/cmdline").read_bytes() == b"gpuaas\0relay\0"
        return [pid for pid in self.own_processes()
                if pid != self.process.pid and not is_relay(pid)]

    def end_own_processes(self):
        left = self.own_processes()
        for pid in left:
            try:
                os.kill(pid, signal.SIGKILL)
            except ProcessLookupError:
                pass
        return not left

    def close(self):
        try:
            if self.process:
                self.stop()
            for log in self.state.glob("logs/*.log"):
                assert b"Sanitizer" not in log.read_bytes(), log.read_bytes()
        finally:
            wait_for(self.end_own_processes, "the test's processes to end")
            for client in self.clients:
                with client:
                    pass
            for home in cgroups.homes_of(self.state):
                wait_for(lambda: cgroups.destroy(home), "the test's cgroups to empty")
            shutil.rmtree(self.folder)


def until(name):
    """A piece of shell that waits for a file."""
    return f"while [ ! -e {name} ]; do sleep 0.05; done"


@pytest.fixture
def server(program):
    """Not started yet."""
    made = Server(program)
    yield made
    made.close()
