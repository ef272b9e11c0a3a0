"""Jobs outlive the service, and its ledger is never misread or spoilt."""

import contextlib
import resource
import sqlite3

import pytest

import serving
from serving import PATIENCE_S, is_alive, policy, until, wait_for

server = serving.server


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
