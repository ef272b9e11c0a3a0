"""Jobs outlive the service, and its ledger is never misread or spoilt."""

import contextlib
import json
import os
import resource
import shutil
import signal
import sqlite3
import subprocess

import pytest

import mounts
import serving
from serving import ANA, PATIENCE_S, RAJ, is_alive, needs_root, policy, until, wait_for

server = serving.server
mounts = mounts.mounts


def query(server, sql):
    with contextlib.closing(sqlite3.connect(server.state / "ledger.db")) as ledger, ledger:
        return ledger.execute(sql).fetchall()


def serve(server, status):
    return server.cli("serve", "--state", server.state, "--fake-gpus", "1xH100",
                      status=status).stderr


def test_jobs_run_and_end_while_the_service_is_dead(server):
    server.start(gpus="2xH100")
    ends = server.submit(f"echo $$ > ends; {until('first')}; echo last words; exit 3")
    stays = server.submit(f"echo $$ >> stays; {until('second')}")
    waits = server.submit("echo $SECRET", "--gpus", 2, env={"SECRET": "kept"})
    supervisor = serving.parent_of(server.wait_pid("ends"))
    server.wait_pid("stays")
    server.kill()
    server.touch("first")
    wait_for(lambda: not is_alive(supervisor), "the job to end")

    server.start(gpus="2xH100")
    assert (server.job(ends)["state"], server.job(ends)["exit_status"]) == ("failed", 3)
    assert "last words" in server.job_log(ends)
    assert (server.job(stays)["state"], server.job(waits)["state"]) == ("running", "waiting")
    server.touch("second")
    server.wait_state(waits, "succeeded")
    assert server.job_log(waits).endswith("kept\n")
    assert len(server.wait_lines("stays")) == 1
    assert server.submit("true") == 4


def test_the_deadline_holds_with_no_service(server):
    server.start(policy(grace="2s"))
    victim = server.submit("""[ $GPUAAS_RESTART_COUNT = 1 ] && exit 0
        trap 'echo > noticed' TERM; echo $$ > main; while :; do sleep 0.1; done""",
                           "--team", "vision", "--gpus", 4)
    main = server.wait_pid("main")
    owner = server.submit("true", "--team", "speech")
    server.wait_lines("noticed")
    server.kill()
    wait_for(lambda: not is_alive(main), "the victim to be killed")
    server.start(policy())
    server.wait_state(owner, "succeeded")
    assert server.wait_state(victim, "succeeded")["restarts"] == 1


def test_each_job_runs_once_wherever_the_service_is_killed(server):
    accepted = []
    for _ in range(8):
        server.start()
        for _ in range(3):
            _, job = server.request("POST", "/api/v1/jobs", {
                "command": ["sh", "-c", "echo $GPUAAS_JOB_ID >> ran"],
                "directory": str(server.work)})
            accepted.append(job["id"])
        server.kill()
    server.start()
    for job in accepted:
        server.wait_state(job, "succeeded")
    assert sorted(map(int, server.wait_lines("ran"))) == accepted == list(range(1, 25))


@needs_root
def test_an_upgrade_disturbs_no_job(server):
    server.start(policy())
    submitted = server.submit(f"echo >> submitted; {until('end')}; exit 3", user=ANA)
    attached = server.spawn("run", "sh", "-c", f"echo >> attached; {until('end')}; exit 4",
                            user=RAJ)
    server.wait_lines("submitted")
    server.wait_lines("attached")
    waiting = server.spawn("run", "--gpus", 4, "echo", "my turn", user=RAJ)
    server.wait_state(3, "waiting")

    # Until it is restarted, the service must use nothing of the new file.
    new = shutil.copy(server.program, server.folder / "new")
    os.replace(shutil.copy("/bin/false", server.folder / "other"), server.program)
    _, job = server.request("POST", "/api/v1/jobs", {"command": ["true"], "team": "vision"})
    server.wait_state(job["id"], "succeeded")
    os.replace(new, server.program)
    server.stop()
    server.start(policy())

    server.touch("end")
    assert server.wait_state(submitted, "failed")["exit_status"] == 3
    assert attached.wait(PATIENCE_S) == 4
    assert waiting.communicate(timeout=PATIENCE_S)[0] == "my turn\n"
    assert server.wait_lines("submitted") == server.wait_lines("attached") == [""]


@needs_root
def test_a_reused_pid_is_never_signalled(server):
    server.start(policy())
    job = server.submit("echo > ready; sleep 600", user=ANA)
    server.wait_lines("ready")
    server.kill()
    wait_for(server.end_own_processes, "the job to end")
    # The ledger is as it would be if the kernel had given the supervisor's pid to this process.
    with subprocess.Popen(["sleep", "600"], **serving.as_user(ANA)) as heir:
        try:
            handle = json.loads(query(server, "SELECT handle FROM jobs")[0][0])
            _, started, boot = handle["supervisors"][0].split(".")
            handle["supervisors"] = [f"{heir.pid}.{int(started) - 1}.{boot}"]
            query(server, f"UPDATE jobs SET handle = '{json.dumps(handle)}', state = 'stopping',"
                          " cancelled = 1, deadline = 1")
            server.start(policy())
            server.wait_state(job, "cancelled")
            server.stop()
            assert heir.poll() is None
        finally:
            heir.kill()


def cut_power(mains):
    for main in mains:
        os.kill(serving.parent_of(main), signal.SIGKILL)


def shut_down(mains):
    supervisors = [serving.parent_of(main) for main in mains]
    for pid in supervisors + mains:
        os.kill(pid, signal.SIGTERM)
    wait_for(lambda: not any(map(is_alive, supervisors)), "the jobs to end")


@needs_root
@pytest.mark.parametrize("go_down", [cut_power, shut_down])
def test_a_reboot_requeues_the_batch_jobs_that_it_interrupts(server, mounts, go_down):
    script = "[ $GPUAAS_RESTART_COUNT = 1 ] && exit; echo $$ > main$$; exec sleep 600"
    server.start(policy(), gpus="6xH100")
    batch = server.submit(script, user=ANA)
    gang = server.submit(script, "--replicas", 2, user=RAJ)
    once = server.submit(script, "--no-requeue", user=ANA)
    ended = server.submit(f"echo $$ >> ended; {until('end')}; exit 3", user=RAJ)
    server.spawn("run", "--retry", "sh", "-c", "echo > attached; sleep 600", user=ANA)
    server.wait_lines("attached")
    wait_for(lambda: len(list(server.work.glob("main*"))) == 4, "the jobs to begin")
    mains = [server.wait_pid(path.name) for path in server.work.glob("main*")]
    supervisor = serving.parent_of(server.wait_pid("ended"))
    waiting = server.submit("true", "--gpus", 6, user=ANA)
    server.kill()
    server.touch("end")
    wait_for(lambda: not is_alive(supervisor), "a job to end by itself")
    go_down(mains)
    for pid in sorted(server.own_processes()):
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    wait_for(server.end_own_processes, "the machine to be down")
    mounts.change_boot_id(server.folder)

    server.start(policy(), gpus="6xH100")
    for job in (batch, gang):
        events = server.wait_state(job, "succeeded")["events"]
        assert [event["reason"] for event in events if event["event"] == "requeued"] == ["rebooted"]
    assert "interrupted by a restart of the machine" in server.job_log(batch)
    assert server.wait_state(once, "failed")["reason"] == "lost"
    assert server.wait_state(ended, "failed")["exit_status"] == 3
    assert server.wait_state(ended + 1, "failed", "cancelled")["restarts"] == 0
    assert server.wait_state(waiting, "succeeded")["restarts"] == 0
    assert len(server.wait_lines("ended")) == 1


@needs_root
def test_with_no_reboot_sigterm_is_an_ordinary_end(server):
    server.start(policy())
    job = server.submit("echo $$ > main; exec sleep 600", user=ANA)
    shut_down([server.wait_pid("main")])
    assert server.wait_state(job, "failed")["exit_status"] == 128 + signal.SIGTERM


@pytest.mark.parametrize("rules, gpus", [
    ({"teams": {"speech": {"guarantee": 4}}}, "4xH100"),
    ({"teams": {"vision": {"limit": 1}, "speech": {}}}, "4xH100"),
    (policy(), "1xH100"),
    (None, "1xA100,3xT4"),
], ids=["team-gone", "limit-lowered", "gpus-gone", "other-models"])
def test_another_policy_or_other_gpus_lose_no_job(server, rules, gpus):
    server.start(policy())
    running = server.submit(f"echo $$ > main; {until('done')}", "--team", "vision", "--gpus", 2)
    waiting = server.submit("true", "--team", "vision", "--gpus", 4, "--model", "H100")
    cancelled = server.submit("true", "--team", "vision", "--gpus", 4, "--model", "H100")
    main = server.wait_pid("main")
    server.stop()

    server.start(rules, gpus)
    assert server.job(running)["state"] == "running" and is_alive(main)
    assert (server.job(waiting)["state"], server.job(waiting)["reason"]) == ("waiting",
                                                                             "cannot-run")
    assert "vision" in server.cli("status").stdout
    server.cli("cancel", cancelled)
    server.touch("done")
    server.wait_state(running, "succeeded")
    server.stop()

    server.start(policy())
    server.wait_state(waiting, "succeeded")
    assert server.job(cancelled)["state"] == "cancelled"


def test_a_job_of_a_dropped_team_yields_to_the_new_owner(server):
    server.start(policy())
    old = server.submit("sleep 600", "--team", "vision", "--gpus", 2)
    server.stop()
    server.start({"teams": {"speech": {"guarantee": 4}}})
    assert "no team 'vision'" in server.cli("submit", "--team", "vision", "true", status=2).stderr
    server.wait_state(server.submit("true", "--gpus", 4), "succeeded")
    assert server.job(old)["reason"] == "cannot-run"


def test_an_environment_is_kept_only_while_its_job_can_run(server):
    server.start()
    job = server.submit(until("done"), env={"TOKEN": "s3cret-value"})
    assert "s3cret-value" in query(server, "SELECT launch FROM launches")[0][0]
    server.touch("done")
    server.wait_state(job, "succeeded")
    assert query(server, "SELECT * FROM launches") == []
    server.stop()
    assert not any(b"s3cret-value" in path.read_bytes() for path in server.state.rglob("*")
                   if path.is_file())


def test_a_ledger_that_cannot_be_written_accepts_nothing_and_loses_nothing(server):
    server.start()
    running = server.submit("echo > ready; sleep 600")
    server.wait_lines("ready")
    size = (server.state / "ledger.db-wal").stat().st_size
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (size, size))
    refused = server.cli("submit", "true", status=1)
    assert refused.stdout == "" and "cannot write its ledger" in refused.stderr
    assert server.process.wait(PATIENCE_S) == 1
    assert "Sanitizer" not in server.log()
    server.start()
    assert [(job["id"], job["state"]) for job in server.get("/jobs?all=true")] == [
        (running, "running")]


def test_a_second_service_on_the_same_folder_is_refused(server):
    server.start()
    assert f"another gpuaas serve (pid {server.process.pid})" in serve(server, status=1)
    server.cli("status")


@pytest.mark.parametrize("sql, cause", [
    ("PRAGMA user_version = 999", "a newer gpuaas wrote this ledger"),
    ("PRAGMA application_id = 7", "not a gpuaas ledger"),
    (None, "not a database"),
])
def test_a_newer_or_foreign_ledger_is_left_untouched(server, sql, cause):
    server.start().stop()
    ledger = server.state / "ledger.db"
    if sql:
        query(server, sql)
    else:
        ledger.write_text("someone's notes\n" * 100)
    before = ledger.read_bytes()
    assert cause in serve(server, status=1)
    assert ledger.read_bytes() == before
