"""The server's features together: cgroups, strangers, sessions, batch work and restarts."""

import json
import os
import signal
import subprocess
import time

import pytest

import serving
import test_server_enforcement as enforcement
import test_server_idle
from gpu_machine import GpuMachine
from serving import (ANA, PATIENCE_S, RAJ, as_user, is_alive, needs_root, parent_of, policy, until,
                     wait_for)

server = serving.server
confined = enforcement.machine
pytestmark = needs_root

FOREVER = "exec sleep 600"


@pytest.fixture
def machine(server, build):
    return GpuMachine(server, build)


def bypass(server, user, script=FOREVER):
    process = subprocess.Popen(["sh", "-c", script], env=server.environment, cwd=server.work,
                               **as_user(user))
    server.clients.append(process)
    return process


def on(pid):
    return f"process={pid}:5000"


def reserve(server, user, *options):
    return json.loads(server.cli("reserve", "--json", "--for", "1h", *options, user=user).stdout)


@pytest.mark.parametrize("outcome, state", [("exited", "succeeded"), ("unstarted", "failed")])
def test_a_wrong_ending_under_run_saves_no_hours_and_no_place_in_line(server, outcome, state):
    server.start(policy())
    server.spawn("run", "--", "sh", "-c",
                 "echo ${GPUAAS_DEADLINE_FILE%.*} > path; echo $$ > pid; " + FOREVER, user=ANA)
    supervisor = parent_of(server.wait_pid("pid"))
    ending = json.dumps({"outcome": outcome, "exit_status": 0, "at_ms": 0})
    assert bypass(server, ANA, f"echo '{ending}' > $(cat path)").wait() == 0
    still_running = time.time()
    os.kill(supervisor, signal.SIGKILL)
    assert server.wait_state(1, state)["ended_at"] >= still_running - 0.001
    assert "requeued" not in server.history(1)


@pytest.mark.parametrize("end", ["preemption", "time-limit", "no-service"])
def test_the_children_of_an_adopted_script_have_their_grace_and_no_more(machine, end):
    server = machine.server
    (server.work / "train").write_text(
        "trap 'sleep 0.3; echo > saved' TERM; echo $$ > child; while :; do sleep 0.05; done")
    script = bypass(server, RAJ, "sh train; true")
    child = server.wait_pid("child")
    machine.start(policy("3s", 1, 0), on(child))
    machine.until_gpus("taken", 0)
    server.cli("adopt", script.pid, *["--time-limit", "3s"] * (end == "time-limit"), user=RAJ)
    wait_for(lambda: "following process" in server.job_log(1), "its start")
    if end != "time-limit":
        server.submit(FOREVER, user=ANA)
    assert script.wait(PATIENCE_S) == -signal.SIGTERM
    if end == "no-service":
        server.kill()
    wait_for(lambda: not is_alive(child), "the child to be killed")
    assert (server.work / "saved").exists()


def test_adopting_is_no_way_round_a_limit_or_a_drain(machine):
    server = machine.server
    rules = policy(vision=1, speech=1)
    rules["teams"]["vision"]["limit"] = 1
    anas, rajs = bypass(server, ANA), bypass(server, RAJ)
    machine.start(rules, "", on(anas.pid), on(rajs.pid))
    machine.until_gpus("taken", 1, 2)
    job = server.submit(FOREVER, user=ANA)
    machine.place(job)
    assert "limit" in server.cli("adopt", anas.pid, user=ANA, status=2).stderr
    server.cli("drain", "--gpu", 2)
    assert "drain" in server.cli("adopt", rajs.pid, user=RAJ, status=2).stderr
    server.cli("cancel", job)
    server.wait_state(job, "cancelled")
    assert machine.place(int(server.cli("adopt", anas.pid, user=ANA).stdout)) == [1]
    assert rajs.poll() is None


def test_an_adopted_process_counts_among_its_users_jobs(machine):
    server = machine.server
    first, second = bypass(server, ANA), bypass(server, ANA)
    machine.start(policy(vision=1, speech=1), on(first.pid), on(second.pid), GPUAAS_USER_JOBS="1")
    machine.until_gpus("taken", 0, 1)
    server.cli("adopt", first.pid, user=ANA)
    assert "GPUAAS_USER_JOBS" in server.cli("adopt", second.pid, user=ANA, status=1).stderr


def test_a_team_whose_budget_is_spent_cannot_adopt(machine):
    server = machine.server
    rules = policy(vision=1, speech=1)
    rules["teams"]["vision"]["budget"] = {"gpu_hours": 0.001, "per": "week",
                                          "then": "stop-starting"}
    process = bypass(server, ANA)
    machine.start(rules, "", on(process.pid))
    server.submit(FOREVER, user=ANA)
    wait_for(lambda: server.get("/status")["teams"][0]["budget"]["spent"], "the budget")
    server.submit("true", user=ANA)
    assert "budget" in server.cli("adopt", process.pid, user=ANA, status=2).stderr


def test_an_idle_shell_and_an_idle_adopted_process_are_ended_after_a_restart(machine):
    server = machine.server
    rules = test_server_idle.rules(then="end", protected="include")
    rules["teams"]["a"] |= {"guarantee": 2, "users": [ANA]}
    process = bypass(server, ANA)
    machine.start(rules, "load=90", "load=90," + on(process.pid))
    machine.until_gpus("taken", 1)
    server.cli("adopt", process.pid, user=ANA)
    shell = server.spawn("shell", "--", "sh", "-c", "echo > ready; " + FOREVER, user=ANA)
    server.wait_lines("ready")
    wait_for(lambda: "following process" in server.job_log(1), "its start")
    server.kill()
    machine.start(rules, "load=0", "load=0," + on(process.pid))
    assert process.wait(PATIENCE_S) == -signal.SIGTERM and shell.wait(PATIENCE_S) == 1
    assert "idle" in shell.stderr.read()
    server.wait_state(1, "cancelled")


def test_a_borrowed_reservation_is_cleared_for_its_owner_across_a_restart(machine):
    server = machine.server
    rules = policy("1s", 1, 0) | {"strangers": {"then": "end", "warning": "0",
                                                "system_users": "include"}}
    machine.start(rules, "")
    reserve(server, RAJ, "--borrow")
    kernel = bypass(server, RAJ, "trap '' TERM; echo > ready; " + FOREVER)
    server.wait_lines("ready")
    machine.load(on(kernel.pid))
    server.kill()
    machine.start(rules, on(kernel.pid))
    machine.let_reports_pass()
    assert kernel.poll() is None and not machine.audit("stranger")
    owner = server.submit(FOREVER, user=ANA)
    assert kernel.wait(PATIENCE_S) == -signal.SIGKILL
    assert server.wait_state(1, "failed")["reason"] == "preempted"
    assert server.job(owner)["state"] == "waiting"
    machine.load("")
    assert machine.place(owner) == [0]


def test_nobody_is_preempted_for_a_gpu_that_a_stranger_would_still_block(machine):
    server = machine.server
    machine.start(policy("1s", 1, 0), "", "")
    borrowers = {machine.place(job)[0]: job
                 for job in (server.submit(FOREVER, user=RAJ) for _ in range(2))}
    machine.load("", on(bypass(server, serving.STRANGER).pid))
    machine.until_gpus("taken", 1)
    assert machine.place(server.submit(FOREVER, user=ANA)) == [0]
    assert "preempted" not in server.history(borrowers[1])


def test_a_held_sweep_of_elastic_jobs_follows_its_job_through_a_restart(confined):
    server = confined.start(rules=policy())
    (server.work / "try").write_text(enforcement.TRY_DEVICES)
    first = server.submit(until("go"), "--gpus", 0, user=ANA)
    line = f"echo $(sh try) >> seen; {until('end')}\n"
    ids = server.cli("submit", "--sweep", "-", "--after", first, "--hold", "--replicas", "1-2",
                     feed=line * 2, user=ANA).stdout.split()
    server.kill()
    server.touch("go")
    confined.start(rules=policy())
    server.wait_state(first, "succeeded")
    assert {job["state"] for job in server.get("/jobs") if job["id"] != first} == {"waiting"}
    server.cli("release", "--sweep", ids[0], user=RAJ, status=2)
    server.cli("release", "--sweep", ids[0], user=ANA)
    cards = [enforcement.opened(seen)[0] for seen in server.wait_lines("seen", 4)]
    assert sorted(map(sorted, cards)) == [[f"nvidia{minor}"] for minor in range(4)]
    server.touch("end")
    server.cli("wait", "--sweep", ids[0], user=ANA)
    again = int(server.cli("rerun", ids[1], user=ANA).stdout)
    server.wait_state(again, "succeeded")
    wait_for(lambda: not confined.left(), "the cgroups to be removed")


def test_a_job_that_clears_its_environment_opens_one_gpu_of_eight(confined):
    for minor in range(4, 8):
        confined.add_device(f"nvidia{minor}", minor)
    server = confined.start(cards=[f"H100,81559,0:{minor + 1},minor={minor}" for minor in range(8)])
    seen = server.cli("run", "--", "env", "-i", "/bin/sh", "-c", enforcement.TRY_DEVICES, user=ANA)
    index, = server.job(1)["placement"][0]["gpus"]
    assert enforcement.opened(seen.stdout) == ({f"nvidia{index}"}, "")


def test_a_run_inside_a_shell_has_its_own_gpu_and_a_reservation_there_is_refused(confined):
    server = confined.start(rules=policy())
    (server.work / "try").write_text(enforcement.TRY_DEVICES)
    shell = server.cli("shell", "--", "sh", "-c", f"{server.program} run sh try; sh try; "
                       f"{server.program} reserve --for 1h", user=ANA, status=2)
    assert [enforcement.opened(line)[0] for line in shell.stdout.splitlines()] == [
        enforcement.cards_of(server, 2), enforcement.cards_of(server, 1)]
    assert "inside job 1" in shell.stderr
