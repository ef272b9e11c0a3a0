"""Teams borrow and reclaim GPUs on one server, with real processes of several Unix users."""

import json
import os
import pwd
import signal

import serving
from serving import ANA, RAJ, STRANGER, is_alive, needs_root, policy, until

server = serving.server

# Saves on notice, and finishes when it is run again.
RESUMABLE = """
trap 'echo saving > /dev/stderr; exit 0' TERM
echo "run $GPUAAS_RESTART_COUNT as $(id -un) on $CUDA_VISIBLE_DEVICES, $GPUAAS_TIER"
[ $GPUAAS_RESTART_COUNT = 1 ] && exit 0
echo $$ > borrower
sleep 600 & wait
"""


def reclaim(server, script="true", **options):
    return server.submit(script, "--team", "speech", "--gpus", 2, **options)


def borrow_all(server, script, **options):
    return server.submit(script, "--team", "vision", "--gpus", 4, **options)


@needs_root
def test_two_users_borrow_reclaim_and_resume(server):
    server.start(policy())
    told = server.cli("submit", "--gpus", 4, "--", "sh", "-c", RESUMABLE, user=ANA)
    assert told.stdout == "1\n"
    assert "fake GPUs 0,1,2,3 (H100), borrowed" in told.stderr
    borrower = server.wait_pid("borrower")

    owner = server.submit(f"id -u > owner; {until('done')}", "--gpus", 2, user=RAJ)
    assert server.wait_pid("owner") == pwd.getpwnam(RAJ).pw_uid
    assert not is_alive(borrower)
    jobs = json.loads(server.cli("jobs", "--json").stdout)
    assert [(job["team"], job["user"], job["state"], job["tier"]) for job in jobs] == [
        ("vision", ANA, "waiting", None), ("speech", RAJ, "running", "guaranteed")]
    assert "it needs 4 GPUs (H100), with 2 idle" in server.cli("jobs").stdout

    server.touch("done")
    server.wait_state(owner, "succeeded")
    job = server.wait_state(1, "succeeded")
    assert server.history(1) == ["submitted", "started", "preempted", "requeued", "started",
                                 "ended"]
    assert (job["events"][2]["for"], job["events"][2]["reason"]) == (owner, "reclaim")
    log = server.cli("logs", 1, user=ANA).stdout.splitlines()
    assert "can be preempted with 30s of notice; to avoid that" in log[0]
    assert log[1] == f"run 0 as {ANA} on 0,1,2,3, borrowed"
    assert "team speech is taking back GPUs that it owns: " in log[2]
    assert log[3] == "saving"
    assert "back in the queue" in log[4]
    assert log[6:] == [f"run 1 as {ANA} on 0,1,2,3, borrowed"]


def test_a_victim_that_ignores_notice_is_killed_whole_after_grace(server):
    server.start(policy(grace="1s"))
    borrow_all(server, """
        [ $GPUAAS_RESTART_COUNT = 1 ] && exit 0
        trap '' TERM
        (setsid env -i sh -c 'echo $$ >> tree; exec sleep 60' &)
        echo $$ >> tree
        sleep 600""")
    tree = server.wait_lines("tree", 2)
    owner = reclaim(server, f"[ ! -e /proc/{tree[0]} ] && [ ! -e /proc/{tree[1]} ]")
    started = server.wait_state(owner, "succeeded")["started_at"]
    assert started - server.job(1)["events"][2]["time"] >= 0.99
    assert server.wait_state(1, "succeeded")["restarts"] == 1


def test_notice_reaches_a_child_that_left_the_session(server):
    server.start(policy(grace="10m"))
    job = borrow_all(server, """
        (setsid sh -c 'trap "echo > noticed; exit" TERM; echo > ready; sleep 600 & wait' &)
        sleep 600""")
    server.wait_lines("ready")
    server.cli("cancel", job)
    assert server.wait_state(job, "cancelled")["exit_status"] == 128 + signal.SIGTERM
    assert (server.work / "noticed").exists()


def test_notice_reaches_children_that_are_forked_as_it_is_sent(server):
    server.start(policy(grace="10m"))
    for attempt in range(3):
        job = borrow_all(server, f"""
            echo > ready{attempt}
            for i in $(seq 1000); do sleep 600 & sleep 0.001; done; wait""")
        server.wait_lines(f"ready{attempt}")
        server.cli("cancel", job)
        server.wait_state(job, "cancelled")


def test_gpus_are_taken_until_what_a_job_left_behind_is_gone(server):
    server.start(policy(grace="10m"))
    job = borrow_all(server, f"""
        setsid sh -c 'trap "echo > noticed" TERM; echo > ready; {until("leave")}' &
        {until("ready")}; exit 3""")
    server.wait_lines("noticed")
    owner = reclaim(server)
    assert server.job(owner)["state"] == "waiting"
    assert [(team["in_use"], team["borrowed"], team["waiting_gpus"])
            for team in server.get("/status")["teams"]] == [(4, 4, 0), (0, 0, 2)]
    server.touch("leave")
    server.wait_state(owner, "succeeded")
    # It had ended by itself before the notice, so it doesn't run again.
    ended = server.job(job)
    assert (ended["state"], ended["exit_status"], ended["restarts"]) == ("failed", 3, 0)


def test_a_preempted_job_keeps_its_place_in_line(server):
    server.start(policy())
    first = borrow_all(server, RESUMABLE)
    server.wait_pid("borrower")
    later = borrow_all(server, "true")
    reclaim(server)
    assert server.wait_state(later, "succeeded")["started_at"] >= server.job(first)["ended_at"]


def test_a_borrower_is_promoted_and_priority_takes_the_guarantee(server):
    server.start(policy())
    first = server.submit(until("done"), "--team", "vision", "--gpus", 2)
    second = server.submit("sleep 600", "--team", "vision", "--gpus", 2)
    assert server.job(second)["tier"] == "borrowed"
    assert "--class protected" in server.job_log(second)
    server.touch("done")
    server.wait_state(first, "succeeded")
    assert server.job(second)["tier"] == "guaranteed"
    urgent = server.submit("sleep 600", "--team", "vision", "--gpus", 2, "--priority", "urgent")
    assert server.job(urgent)["tier"] == "guaranteed"
    assert server.history(second) == ["submitted", "started", "promoted", "demoted"]


def test_a_job_is_ended_at_its_time_limit(server):
    server.start()
    job = server.submit("trap 'exit 0' TERM; sleep 600 & wait", "--time-limit", "0.5s")
    assert server.wait_state(job, "failed")["reason"] == "time-limit"
    assert "time limit of 0.5s" in server.job_log(job)


def test_a_killed_supervisor_leaves_nothing_on_the_gpus(server):
    server.start()
    job = server.submit("(setsid sh -c 'echo $$ >> tree; exec sleep 600' &); echo $$ > main;"
                        "echo $$ >> tree; sleep 600")
    tree = server.wait_lines("tree", 2)
    os.kill(serving.parent_of(server.wait_pid("main")), signal.SIGKILL)
    assert server.wait_state(job, "failed")["reason"] == "lost"
    assert not any(map(is_alive, tree))


def test_status_shows_gpus_and_teams(server):
    server.start({"teams": {"vision": {"guarantee": {"H100": 1}}, "speech": {"guarantee": {
        "H100": 1, "B200": 2}}}}, gpus="2xH100,1xA100")
    server.submit("sleep 600", "--team", "vision", "--model", "h100")
    server.submit("sleep 600", "--team", "vision", "--model", "A100", "--gpus", "0.25")
    server.submit("sleep 600", "--team", "vision", "--model", "H100", "--gpus", 2)
    status = json.loads(server.cli("status", "--json").stdout)
    vision = status["teams"][0]
    assert [vision[key] for key in ("name", "owned", "in_use", "borrowed", "waiting_gpus")] == [
        "vision", 1, 1.25, 0.25, 2]
    assert status["fake_gpus"] and all(gpu["fake"] for gpu in status["gpus"])
    assert "B200" in status["warnings"][0] and status["warnings"][0] in server.log()
    text = server.cli("status").stdout
    assert "fake A100  0.25 for job 2" in text and "2 in 1 job" in text and "Warning:" in text
    heading, *teams = text.split("\n\n")[1].splitlines()
    assert heading.endswith("WAITING") and {len(row.rstrip()) for row in teams} == {len(heading)}
    heading, *rows, why = server.cli("jobs").stdout.splitlines()
    assert "1 fake H100" in rows[0] and {len(row) for row in rows} == {len(heading)}
    assert "waiting" in rows[-1] and why.startswith("    a job ") and "it needs 2 GPUs" in why
    assert "fake GPUs: 2 × H100" in server.log()


@needs_root
def test_with_no_policy_users_are_teams_and_only_opportunists_yield(server):
    server.start()
    filler = server.submit("sleep 600", "--gpus", 2, "--class", "opportunistic", user=RAJ)
    assert "can be preempted" in server.job_log(filler)
    hog = server.submit("sleep 600", "--gpus", 4, user=ANA)
    assert server.wait_state(hog, "running")["team"] == ANA
    assert "borrowed" not in server.job_log(hog) + server.cli("jobs").stdout
    other = server.submit("true", user=STRANGER)
    assert (server.job(other)["state"], server.job(hog)["state"]) == ("waiting", "running")
    assert "no priorities" in server.cli("submit", "--priority", 5, "true", user=ANA,
                                         status=2).stderr
    assert "leave out --team" in server.cli("submit", "--team", RAJ, "true", user=ANA,
                                            status=1).stderr


def test_a_pause_stops_preemption_across_a_restart_until_it_is_resumed(server):
    server.start(policy())
    borrower = borrow_all(server, "sleep 600")
    assert "paused" in server.cli("pause").stderr
    owner = reclaim(server)
    server.kill()
    server.start(policy())
    assert "Preemption is paused" in server.cli("status").stdout
    assert [server.job(job)["state"] for job in (borrower, owner)] == ["running", "waiting"]
    assert json.loads(server.cli("resume", "--json").stdout) == {"paused": False}
    server.wait_state(owner, "succeeded")
    assert "preempted" in server.history(borrower)
    assert "paused" not in server.cli("status").stdout


@needs_root
def test_only_the_admin_pauses_and_resumes(server):
    server.start(policy())
    assert "only the admin may pause" in server.cli("pause", user=ANA, status=1).stderr
    assert not server.get("/status")["paused"]
    server.cli("pause")
    assert "only the admin may resume" in server.cli("resume", user=ANA, status=1).stderr
    assert server.get("/status")["paused"]
