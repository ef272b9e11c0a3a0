"""Processes that use GPUs outside any job. The stand-in lists only those that a test started."""

import json
import os
import pty
import select
import signal
import subprocess
import time

import pytest

import serving
from gpu_machine import GpuMachine
from serving import ANA, RAJ, as_user, is_alive, needs_root, wait_for

server = serving.server
pytestmark = needs_root

FOREVER = "exec sleep 600"
STUBBORN = "trap 'echo > notice' TERM; echo > ready; while :; do sleep 0.05; done"


class Machine(GpuMachine):
    def bypass(self, user=ANA, script=FOREVER, **options):
        process = subprocess.Popen(["sh", "-c", script], env=self.server.environment,
                                   cwd=self.server.work, **as_user(user), **options)
        self.server.clients.append(process)
        return process


@pytest.fixture
def machine(server, build):
    return Machine(server, build)


def on(process, mib=5000):
    return f"process={process.pid}:{mib}"


def rules(grace="30s", vision=1, speech=1, **strangers):
    return serving.policy(grace, vision, speech) | ({"strangers": strangers} if strangers else {})


def test_installing_on_a_busy_server_stops_nothing(machine):
    old = [machine.bypass(RAJ) for _ in range(6)]
    service = machine.start(rules(vision=4, speech=4), *map(on, old), "", "")
    jobs = [service.submit(FOREVER, user=ANA) for _ in range(4)]
    assert [machine.place(job) for job in jobs[:2]] == [[6], [7]]
    machine.let_reports_pass()
    assert [service.job(job)["state"] for job in jobs[2:]] == ["waiting"] * 2
    assert all(process.poll() is None for process in old)
    assert "gpuaas_taken_gpus 6" in machine.metrics() and len(machine.audit("stranger")) == 6

    machine.load(*map(on, old[:5]), "", "", "")
    assert machine.place(jobs[2]) == [5]


def test_a_stranger_is_named_only_to_its_owner_and_the_admin(machine):
    before = time.time()
    process = machine.bypass()
    wait_for(lambda: open(f"/proc/{process.pid}/comm").read() == "sleep\n", "its program")
    service = machine.start(rules(), "", on(process))
    machine.until_gpus("strangers", 1)

    def seen_by(user):
        [stranger] = json.loads(service.cli("status", "--json", user=user).stdout)["gpus"][1][
            "strangers"]
        assert before - 2 < stranger.pop("started_at") < time.time() + 2
        return stranger

    whole = {"pid": process.pid, "user": ANA, "name": "sleep", "memory_mib": 5000, "ends_at": None}
    assert seen_by(None) == seen_by(ANA) == whole
    assert seen_by(RAJ) == whole | {"pid": None, "user": None, "name": None}
    row = ["1", str(process.pid), ANA, "sleep", "5000", "MiB"]
    assert row in [line.split()[:6] for line in service.cli("status").stdout.splitlines()]


def test_a_small_leftover_blocks_nothing_and_is_left_alone(machine):
    small, other, busy, unknown = (machine.bypass() for _ in range(4))
    service = machine.start(rules(), on(small, 642), f"{on(small, 642)},{on(other, 642)}",
                            f"{on(busy, 300)},load=95", on(unknown, -1), "used=9000", "used=700")
    machine.until_gpus("taken", 1, 2, 3, 4)
    assert machine.place(service.submit(FOREVER, "--gpus", 2, user=RAJ)) == [0, 5]


def test_on_a_held_gpu_only_what_is_not_the_holders_is_a_stranger(machine):
    service = machine.start(rules(speech=0), "")
    job = service.submit("echo $$ > pid; " + FOREVER, user=ANA)
    own, other = machine.bypass(), machine.bypass(RAJ)
    machine.load(f"process={service.wait_pid('pid')}:9000,{on(own)},{on(other)},used=19000")
    machine.until_gpus("taken", 0)
    assert [stranger["pid"] for stranger in machine.gpus("strangers")[0]] == [other.pid]
    assert service.history(job) == ["submitted", "started"]


def test_a_stranger_takes_only_its_own_mig_instance(machine):
    machine.start({"teams": {"a": {}}}, f"mig=3,{on(machine.bypass())}:1")
    machine.until_gpus("taken", 1)


def test_a_gpu_is_handed_on_only_when_the_driver_says_that_it_is_empty(machine):
    # With no report due for an hour, only a look of its own can tell the service.
    service = machine.start(rules(speech=0), "", GPUAAS_PROBE_INTERVAL="1h")
    first = service.submit(FOREVER, user=RAJ)
    machine.place(first)
    machine.load(on(machine.bypass(RAJ)))
    owner = service.submit(FOREVER, user=ANA)
    service.wait_state(first, "waiting")
    machine.until_gpus("taken", 0)
    assert service.history(owner) == ["submitted"]


def test_what_a_job_leaves_behind_blocks_its_gpu_however_small(machine):
    service = machine.start(rules(speech=0), "")
    first = service.submit("echo $$ > pid; " + FOREVER, user=ANA)
    second = service.submit(FOREVER, user=ANA)
    machine.load(f"process={service.wait_pid('pid')}:100")
    machine.let_reports_pass(2)
    service.cli("cancel", first)
    wait_for(lambda: "last job" in (machine.gpus("taken")[0] or ""), "the leftover")
    assert service.job(second)["state"] == "waiting"
    machine.load("")
    assert machine.place(second) == [0]


def test_a_warning_reaches_the_terminal_and_ends_nothing(machine):
    ours, theirs = pty.openpty()
    os.fchown(theirs, 65534, -1)
    process = machine.bypass(stderr=theirs)
    machine.start(rules(then="warn", warning="0"), "", on(process))
    assert select.select([ours], [], [], serving.PATIENCE_S)[0]
    assert f"gpuaas adopt {process.pid}" in os.read(ours, 1000).decode()
    machine.let_reports_pass()
    assert process.poll() is None
    assert [record["kind"] for record in machine.audit("stranger")] == [
        "stranger.seen", "stranger.warned"]
    os.close(ours)
    os.close(theirs)


def test_the_policy_ends_a_persons_process_and_spares_the_rest(machine):
    stubborn = machine.bypass(script=STUBBORN)
    machine.server.wait_lines("ready")
    root, system, small, desktop = (machine.bypass(user) for user in (None, RAJ, ANA, ANA))
    cards = [on(root), on(system), on(small, 600), f"display={desktop.pid}:5000", on(stubborn)]
    policy = rules("1s", then="end", warning="0.3s")
    service = machine.start(policy, *cards)
    assert stubborn.wait(serving.PATIENCE_S) == -signal.SIGKILL
    assert (service.work / "notice").exists()
    assert [process.poll() for process in (root, system, small, desktop)] == [None] * 4
    assert [record["details"]["pid"] for record in machine.audit("stranger.ended")] == [
        stubborn.pid]

    service.stop()
    policy["strangers"]["system_users"] = "include"
    machine.start(policy, *cards[:4])
    assert [process.wait(serving.PATIENCE_S) for process in (root, system)] == [-signal.SIGTERM] * 2


def test_an_adopted_process_is_a_job_until_it_ends(machine):
    parent = machine.bypass(script="sleep 600 & echo $! > child; wait")
    child = f"process={machine.server.wait_pid('child')}:5000"
    service = machine.start(rules(vision=2, then="end", warning="1h"), "", child, child)
    wait_for(lambda: machine.audit("stranger.warned"), "the warning")
    job = int(service.cli("adopt", parent.pid, "--name", "old", user=ANA).stdout)
    assert machine.place(job) == [1, 2]
    wait_for(lambda: service.job(job)["tier"] == "guaranteed", "its promotion")
    machine.until_gpus("strangers")
    machine.until_gpus("taken")
    assert "a job has already" in service.cli("adopt", parent.pid, user=ANA, status=2).stderr

    service.kill()
    machine.start(rules(vision=2), "", child, child)
    assert service.job(job)["state"] == "running" and parent.poll() is None
    os.kill(service.wait_pid("child"), signal.SIGTERM)
    service.wait_state(job, "succeeded")


def test_an_adopted_borrower_is_preempted_like_any_other(machine):
    process = machine.bypass(RAJ, STUBBORN)
    service = machine.start(rules("3s", speech=0), on(process))
    service.wait_lines("ready")
    machine.until_gpus("taken", 0)
    job = int(service.cli("adopt", process.pid, user=RAJ).stdout)
    wait_for(lambda: "following process" in service.job_log(job), "its start")
    owner = service.submit(FOREVER, user=ANA)
    assert process.wait(serving.PATIENCE_S) == -signal.SIGKILL
    assert (service.work / "notice").exists()
    assert service.wait_state(job, "failed")["reason"] == "preempted"
    machine.load("")
    assert machine.place(owner) == [0]


def test_an_adoption_that_makes_no_sense_is_refused(machine):
    process, idle = machine.bypass(), machine.bypass()
    service = machine.start(rules(), on(process), "")
    service.submit("echo $$ > pid; " + FOREVER, user=ANA)
    for user, arguments, words in [
            (RAJ, [process.pid], "only its owner"), (ANA, [idle.pid], "uses a GPU"),
            (ANA, [service.wait_pid("pid")], "part of job 1"), (ANA, ["x"], "number"),
            (ANA, [process.pid, "--class", "protected"], "cannot be protected")]:
        assert words in service.cli("adopt", *arguments, user=user, status=2).stderr
    service.cli("adopt", process.pid, "--team", "speech", user=ANA, status=1)
    assert is_alive(process.pid) and len(service.get("/jobs")) == 1


@pytest.mark.parametrize("section, words", [
    ("{then: kill}", "then cannot be 'kill'"), ("{leftover: lots}", "leftover"),
    ("{warning: never}", "then: warn"), ("{system_users: yes}", "spare")])
def test_a_bad_rule_is_refused(gpuaas, tmp_path, section, words):
    (tmp_path / "p.yaml").write_text(f"teams: {{a: {{}}}}\nstrangers: {section}\n")
    assert words in gpuaas("policy", "check", "p.yaml", status=2).stderr
