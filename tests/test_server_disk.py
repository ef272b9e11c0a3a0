"""A full disk refuses new work and harms nothing, and no job's log can fill it."""

import contextlib
import errno
import os
import sqlite3
import subprocess

import pytest

import mounts
import serving
from serving import ANA, RAJ, needs_root, policy, until, wait_for

server = serving.server
mounts = mounts.mounts
pytestmark = needs_root
MIB = 1 << 20


@pytest.fixture
def disk(server, mounts):
    folder = server.folder / "disk"
    mounts.small_disk(folder, "64m")
    server.state = folder / "state"
    return folder


def fill(disk):
    with pytest.raises(OSError) as refusal, open(disk / "filler", "ab", buffering=0) as filler:
        for _ in range(65):
            filler.write(bytes(MIB))
    assert refusal.value.errno == errno.ENOSPC


@contextlib.contextmanager
def kept_full(disk):
    """As by a runaway program, which takes whatever room appears."""
    fill(disk)
    script = "for i in $(seq 5000); do head -c 1M /dev/zero >> filler; sleep 0.01; done"
    with subprocess.Popen(["sh", "-c", script], cwd=disk, stderr=subprocess.DEVNULL) as writer:
        try:
            yield
        finally:
            writer.kill()


def assert_sound(server):
    with contextlib.closing(sqlite3.connect(server.state / "ledger.db")) as ledger:
        assert ledger.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    server.cli("audit", "verify")


def log_path(server, job):
    return server.state / "logs" / f"{job}.log"


def taken(path):
    return path.stat().st_blocks * 512


def test_a_full_disk_refuses_new_work_and_the_service_recovers(server, disk):
    server.start(policy())
    ends = server.submit(f"echo > ends; {until('end')}; echo lost; exit 3", "--gpus", 2, user=ANA)
    stays = server.submit("echo > stays; sleep 600", "--gpus", 2, user=RAJ)
    waits = server.submit("echo >> ran", user=ANA)
    unwanted = server.submit("echo >> ran", user=ANA)
    server.wait_lines("ends")
    server.wait_lines("stays")
    with kept_full(disk):
        for user, words in ((ANA, ["submit"]), (RAJ, ["run"]), (None, ["submit", "--team=speech"])):
            refused = server.cli(*words, "true", user=user, status=1)
            assert refused.stdout == "" and f"the disk of {server.state} is full" in refused.stderr
        server.touch("end")
        assert server.wait_state(ends, "failed")["exit_status"] == 3
        server.cli("cancel", unwanted, user=ANA)
        server.cli("cancel", stays, user=RAJ)
        server.wait_state(stays, "cancelled")
        status = server.cli("status", user=ANA)
        assert "is full" in status.stdout + status.stderr
        for question in (["jobs"], ["why", waits], ["logs", ends], ["usage"]):
            server.cli(*question, user=ANA)
        assert server.job(waits)["state"] == "waiting"
        assert 0 < (server.state / "reserve").stat().st_size < 16 * MIB
    os.unlink(disk / "filler")
    assert server.wait_lines("ran") == [""]
    server.wait_state(server.submit("true", user=RAJ), "succeeded")
    assert [job["state"] for job in server.get("/jobs?all=true")][:4] == [
        "failed", "cancelled", "succeeded", "cancelled"]
    assert taken(server.state / "reserve") == 16 * MIB
    assert "is full" not in str(server.get("/status"))
    assert_sound(server)


@pytest.mark.parametrize("end", [serving.Server.stop, serving.Server.kill])
def test_the_service_starts_again_on_a_full_disk(server, disk, end):
    server.start(policy())
    job = server.submit(f"echo $$ > main; {until('end')}; exit 3", "--gpus", 4, user=ANA)
    waits = server.submit("true", "--gpus", 4, user=ANA)
    supervisor = serving.parent_of(server.wait_pid("main"))
    end(server)
    fill(disk)
    server.touch("end")
    wait_for(lambda: not serving.is_alive(supervisor), "the job to end")
    server.start(policy())
    assert server.wait_state(job, "failed")["exit_status"] == 3
    for question in (["jobs"], ["status"], ["why", waits]):
        server.cli(*question, user=ANA)
    assert server.job(waits)["state"] == "waiting"
    os.unlink(disk / "filler")
    server.wait_state(waits, "succeeded")
    assert_sound(server)


def test_output_stops_before_the_disk_is_full(server, disk):
    server.start(policy())
    job = server.submit("yes | head -c 100M", user=ANA)
    server.wait_state(job, "succeeded")
    assert log_path(server, job).read_text().count("as the disk is nearly full") == 1
    server.wait_state(server.submit("true", user=RAJ), "succeeded")
    assert "is full" not in server.log()


def test_a_long_log_keeps_its_start_and_its_end(server):
    server.start(policy(), env={"GPUAAS_JOB_LOG": "1M"})
    job = server.submit("seq 2000000", user=ANA)
    server.wait_state(job, "succeeded")
    assert taken(log_path(server, job)) < 1.25 * MIB
    head, _, rest = server.cli("logs", job, user=ANA).stdout.rpartition("\ngpuaas: ")
    note, _, tail = rest.partition("\n")
    whole = "".join(f"{number}\n" for number in range(1, 2000001))
    head = head.partition("\n")[2]
    assert len(head) > MIB / 5 and whole.startswith(head)
    assert len(tail) >= MIB / 2 and whole.endswith(tail)
    assert note.startswith(f"{len(whole) - len(head) - len(tail)} bytes were dropped here")


def test_a_user_with_too_many_logs_loses_their_own_oldest(server):
    server.start(policy(), env={"GPUAAS_USER_LOGS": "5M"})
    jobs = []
    for user in (RAJ, ANA, ANA, ANA):
        jobs.append(server.submit("yes | head -c 2M", user=user))
        server.wait_state(jobs[-1], "succeeded")
    wait_for(lambda: not log_path(server, jobs[1]).exists(), "the oldest log to go")
    assert [log_path(server, job).exists() for job in jobs] == [True, False, True, True]
    assert "has no log any more" in server.cli("logs", jobs[1], user=ANA, status=2).stderr

    live = server.submit("yes | head -c 9M; echo > wrote; sleep 600", user=ANA)
    server.wait_lines("wrote")
    server.submit("true", user=RAJ)
    wait_for(lambda: taken(log_path(server, live)) < 5 * MIB, "the running job's log to shrink")
    assert log_path(server, jobs[0]).exists()


def test_the_logs_of_ended_jobs_expire(server):
    server.start(policy())
    old, recent = (server.submit("echo words", user=ANA) for _ in range(2))
    live = server.submit("echo > ready; sleep 600", user=RAJ)
    for job in (old, recent):
        server.wait_state(job, "succeeded")
    server.wait_lines("ready")
    server.stop()
    for job, days in ((live, 100), (old, 91), (recent, 89)):
        written = log_path(server, job).stat().st_mtime - days * 86400
        os.utime(log_path(server, job), (written, written))
    server.start(policy())
    wait_for(lambda: not log_path(server, old).exists(), "the old log to go")
    server.stop()
    assert log_path(server, recent).exists() and log_path(server, live).exists()
