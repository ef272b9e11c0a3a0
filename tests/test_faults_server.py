"""A server whose clock jumps, or whose service runs out of descriptors, loses no work."""

import contextlib
import os
import random
import re
import resource
from collections import Counter
from datetime import datetime, timedelta, timezone

import pytest

import books
import serving
from books import ask
from kills import IS_SOAK, SEED
from serving import policy, stat_of, until, wait_for

clocked = books.clocked
server = serving.server

START = datetime(2030, 5, 15, tzinfo=timezone.utc)
STEPS = [timedelta(seconds=5), timedelta(hours=1), timedelta(days=400)]
GRACE_S = 600


def set_clock(clocked, moment):
    clocked.set_clock(moment.isoformat())


def submit(server, script, **fields):
    status, job = server.request("POST", "/api/v1/jobs", {
        "command": ["sh", "-c", script], "directory": str(server.work),
        "environment": ["PATH=/usr/bin:/bin"], **fields})
    assert status == 200, job
    return job["id"]


def reclaim(server, name, before_owner=lambda: None):
    """A borrower of every GPU gets notice, with the whole grace period and no more."""
    script = f"trap '{until(f'{name}.go')}; exit' TERM; echo > {name}; {until('never')}"
    victim = submit(server, script, team="vision", gpus=4, retry=False)
    server.wait_lines(name)
    before_owner()
    owner = submit(server, "true", team="speech", gpus=2)
    notice = server.wait_state(victim, "stopping")
    server.touch(f"{name}.go")
    server.wait_state(owner, "succeeded")
    return notice["deadline"]


@pytest.mark.parametrize("while_stopped", [False, True])
def test_notice_lasts_its_grace_period_wherever_the_clock_jumps(clocked, while_stopped):
    chance, rules, now = random.Random(SEED), policy(grace=GRACE_S), START
    jumps = [sign * step for step in STEPS for sign in (1, -1)] * (20 if IS_SOAK else 1)
    chance.shuffle(jumps)
    set_clock(clocked, now)
    clocked.start(rules)

    def jump():
        if while_stopped:
            clocked.stop()
        set_clock(clocked, now)
        if while_stopped:
            clocked.start(rules)
    for number, step in enumerate(jumps):
        now += step
        assert reclaim(clocked, f"victim{number}", jump) == now.timestamp() + GRACE_S, step
    assert "intact" in clocked.cli("audit", "verify").stdout
    assert all(span["until"] > span["since"] for span in clocked.spans())


def test_jobs_keep_their_order_and_their_usage_when_the_clock_is_set_back(clocked):
    set_clock(clocked, START)
    clocked.start(policy(vision=4, speech=0))
    running = submit(clocked, until("go"), team="vision", gpus=4, time_limit="3h")
    waiting = [submit(clocked, "echo first >> order", team="vision", gpus=4)]
    for hours in (1, -24):
        set_clock(clocked, START + timedelta(hours=hours))
        clocked.cli("pause" if hours > 0 else "resume")
    assert "the clock has been set back by 1d1h" in clocked.log()
    set_clock(clocked, START - timedelta(hours=22))
    waiting.append(submit(clocked, "echo second >> order", team="vision", gpus=4))
    clocked.touch("go")
    for job in (running, *waiting):
        clocked.wait_state(job, "succeeded")
    assert clocked.wait_lines("order") == ["first", "second"]
    assert sum(span["until"] - span["since"] for span in clocked.spans()) == 3 * 3600 * 1000


def test_a_pause_holds_when_the_clock_is_set_back(clocked):
    set_clock(clocked, START)
    clocked.start(policy())
    borrower = submit(clocked, until("never"), team="vision", gpus=4)
    clocked.cli("pause")
    submit(clocked, "true", team="speech", gpus=2)
    set_clock(clocked, START - timedelta(hours=1))
    assert clocked.history(borrower) == ["submitted", "started"]
    clocked.cli("resume")
    assert "preempted" in clocked.history(borrower)


def test_a_drain_is_back_in_force_when_a_wrong_clock_is_corrected(clocked):
    set_clock(clocked, START)
    clocked.start(policy())
    node = ask(clocked, "inventory")[0]["node"]
    clocked.cli("drain", node, "--until", "+2h")
    set_clock(clocked, START + timedelta(days=400))
    clocked.wait_state(submit(clocked, "true", team="vision"), "succeeded")
    set_clock(clocked, START + timedelta(hours=1))
    job = submit(clocked, "true", team="vision")
    assert clocked.job(job)["state"] == "waiting"
    set_clock(clocked, START + timedelta(hours=2))
    clocked.cli("pause")
    clocked.wait_state(job, "succeeded")


@contextlib.contextmanager
def descriptors_left(server, count):
    pid = server.process.pid
    taken = set(map(int, os.listdir(f"/proc/{pid}/fd")))
    limit = [number for number in range(len(taken) + count + 1) if number not in taken][count]
    usual = resource.prlimit(pid, resource.RLIMIT_NOFILE)
    resource.prlimit(pid, resource.RLIMIT_NOFILE, (limit, usual[1]))
    try:
        yield
    finally:
        resource.prlimit(pid, resource.RLIMIT_NOFILE, usual)


def test_no_job_fails_or_runs_twice_for_want_of_descriptors(server):
    """One job ends and makes room for eight, with ever more descriptors to start them."""
    chance = random.Random(SEED)
    counts = range(64) if IS_SOAK else [0, chance.randrange(3, 12), chance.randrange(12, 18)]
    server.start(gpus="8xH100")
    for count in counts:
        first = submit(server, f"echo $PPID > ready{count}; {until(f'go{count}')}; exit 7", gpus=8)
        jobs = [submit(server, f"echo {count}.{number} >> ran", gpus=1) for number in range(8)]
        supervisor = server.wait_pid(f"ready{count}")
        said = len(server.log())
        with descriptors_left(server, count):
            server.touch(f"go{count}")
            wait_for(lambda: not stat_of(supervisor), "the service to see the end")
            # With next to none it can't even read how that job ended.
            wait_for(lambda: count < 3 or "descriptors" in server.log()[said:]
                     or all(re.search(f"job {job} (succeeded|failed)", server.log())
                            for job in jobs), "it to cope, or to say that it can't")
        assert server.wait_state(first, "failed")["exit_status"] == 7
        for job in jobs:
            server.wait_state(job, "succeeded")
    assert Counter(server.wait_lines("ran")) == {f"{count}.{number}": 1 for count in counts
                                                 for number in range(8)}
    assert "descriptors" not in str(server.get("/status")["warnings"])


def test_notice_that_finds_no_descriptor_is_given_once_there_is_one(server):
    server.start()
    job = submit(server, f"if [ $GPUAAS_REPLICA = 0 ]; then {until('go')}; exit 3; fi; "
                 f"trap 'echo > told; exit' TERM; echo > ready; {until('never')}", replicas=2)
    server.wait_lines("ready")
    with descriptors_left(server, 1):
        server.touch("go")
        wait_for(lambda: "notice" in server.log() or (server.work / "told").exists(), "an attempt")
    server.wait_lines("told")
    assert server.wait_state(job, "failed")["exit_status"] == 3
