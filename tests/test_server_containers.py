"""`gpuaas container`, with real Podman. Its service stands for Docker's, which likewise starts
containers outside the job."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

import serving
from gpu_machine import GpuMachine
from serving import is_alive, wait_for

server = serving.server

IGNORES_NOTICE = "trap 'echo > /notice' TERM; echo > /ready; while :; do sleep 0.1; done"
HEEDS_NOTICE = IGNORES_NOTICE.replace("/notice", "/notice; exit")


class Podman:
    """With storage of its own, and busybox for an image."""

    def __init__(self, server):
        self.server = server
        self.root = server.work / "root"
        (self.root / "bin").mkdir(parents=True)
        self.root.chmod(0o777)
        shutil.copy(shutil.which("busybox"), self.root / "bin/sh")
        (self.root / "bin/sleep").symlink_to("sh")
        folder = server.folder / "podman"
        self.local = ["podman", "--runtime=runc", f"--root={folder}/s", f"--runroot={folder}/r",
                      f"--tmpdir={folder}/t", "--storage-driver=vfs", "--cgroup-manager=cgroupfs",
                      "--events-backend=file"]
        self.remote = ["podman", f"--url=unix://{server.folder}/podman.sock"]
        self.environment = server.environment | {"PATH": "/usr/bin:/usr/sbin:/bin"}

    def serve(self):
        socket = self.server.folder / "podman.sock"
        self.server.clients.append(subprocess.Popen(
            [*self.local, "system", "service", "--time=0", f"unix://{socket}"],
            env=self.environment))
        wait_for(socket.exists, "Podman's service")

    def ask(self, *words):
        return subprocess.run([*self.local, *words], env=self.environment, capture_output=True,
                              text=True, check=False, timeout=120)

    def run(self, script, *options):
        return ["run", "--network=none", "--ulimit=nofile=1024", "--ulimit=nproc=1024", *options,
                "--rootfs", str(self.root), "/bin/sh", "-c", script]

    def start_job(self, script, *options):
        """Returns the client and the container's first process."""
        self.serve()
        client = self.server.spawn(
            "run", "--", "sh", "-c", '"$@" & echo $! > client; exec sleep 600', "sh", "env",
            "GPUAAS_FAKE_GPUS=1", self.server.program, "container", *self.remote,
            *self.run(script, *options), env=self.environment)
        self.server.wait_lines("root/ready")
        return client, int(self.ask("inspect", "--latest", "--format={{.State.Pid}}").stdout)

    def until_none_is_left(self):
        wait_for(lambda: not self.ask("ps", "-aq").stdout, "the container to be removed")


@pytest.fixture
def podman(server):
    if os.geteuid() != 0 or not all(map(shutil.which, ("podman", "runc", "busybox"))):
        pytest.skip("NOT TESTED: containers need root, podman, runc and busybox")
    made = Podman(server)
    trial = made.ask(*made.run("exit", "--rm"))
    if trial.returncode:
        pytest.skip(f"NOT TESTED: no container can run here: {trial.stderr}")
    yield made
    made.ask("rm", "--all", "--force", "--time=0")


def rules(grace):
    return {"teams": {"a": {"users": ["root"]}}, "preemption": {"grace": grace}}


def test_a_container_has_the_jobs_variables_and_gives_its_exit_status(server, podman):
    server.start(rules("30s"))
    podman.serve()
    result = server.cli("run", "--", server.program, "container", *podman.remote,
                        *podman.run("echo $GPUAAS_JOB_ID; exit 7"), status=7)
    assert result.stdout == "1\n"
    podman.until_none_is_left()


def test_a_container_reads_its_deadline_and_reports_a_checkpoint(server, podman):
    server.start(rules("10m"))
    client, _ = podman.start_job(
        "trap 'read at < $GPUAAS_DEADLINE_FILE; echo $at > /notice; exit' TERM; "
        "echo > $GPUAAS_CHECKPOINT_FILE; echo > /ready; while :; do sleep 0.1; done")
    server.submit("true", "--gpus", 0)
    wait_for(lambda: server.job(1)["saved_at"], "the checkpoint")
    server.cli("cancel", 1)
    assert int(server.wait_lines("root/notice")[0]) > server.job(1)["started_at"] + 590
    client.wait(serving.PATIENCE_S)


@pytest.mark.parametrize("options", [[], ["--detach"]])
def test_a_container_stops_with_its_job_after_the_clients_are_killed(server, podman, options):
    server.start(rules("10m"))
    client, pid = podman.start_job(HEEDS_NOTICE, *options)
    if not options:
        os.kill(server.wait_pid("client"), signal.SIGKILL)
    assert is_alive(pid)
    client.kill()
    server.wait_state(1, "cancelled")
    assert (podman.root / "notice").exists() and not is_alive(pid)
    podman.until_none_is_left()


def test_a_container_counts_as_its_jobs_and_is_killed_at_the_deadline(server, podman, build):
    machine = GpuMachine(server, build)
    machine.start(rules("1s") | {"teams": {"a": {}}}, "")
    client, pid = podman.start_job(IGNORES_NOTICE, "--user=1234")
    assert "\nUid:\t1234" in Path(f"/proc/{pid}/status").read_text()
    machine.load(f"process={pid}:9000")
    machine.let_reports_pass(3)
    assert machine.gpus("strangers") == [[]]
    server.cli("cancel", 1)
    client.wait(serving.PATIENCE_S)
    wait_for(lambda: not is_alive(pid), "the container to be killed")
    podman.until_none_is_left()


@pytest.mark.parametrize("engine, flags", [
    ("docker", ['--gpus="device={0},{1}"']),
    ("podman", ["--device=nvidia.com/gpu={0}", "--device=nvidia.com/gpu={1}"])])
def test_only_the_jobs_gpus_are_passed(server, build, engine, flags):
    """No engine here has NVIDIA's toolkit, so this one only prints what it is asked."""
    machine = GpuMachine(server, build)
    machine.start(None, "used=9000", "", "", "")
    (server.work / engine).write_text('#!/bin/sh\n[ "$1" = ps ] || printf "%s\\n" "$@"\n')
    (server.work / engine).chmod(0o755)
    words = server.cli("run", "--gpus", 2, "--", server.program, "container", f"./{engine}", "run",
                       "image", "a b").stdout.splitlines()
    assert [word for word in words if word.startswith(("--gpus", "--device"))] == [
        flag.format(*machine.gpus("uuid")[1:]) for flag in flags]
    assert words[0] == "run" and words[-2:] == ["image", "a b"]


@pytest.mark.parametrize("words, complaint", [
    ("docker run image", "inside a job"), ("docker ps", "docker run"), ("", "missing"),
    ("docker run --gpus all image", "leave out")])
def test_a_wrong_use_is_refused(gpuaas, words, complaint):
    assert complaint in gpuaas("container", *words.split(), status=2, env={}).stderr
