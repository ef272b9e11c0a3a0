"""The service's ledger as the input of `simulate`. The tests set the service's clock."""

import contextlib
import hashlib
import json
import sqlite3
import subprocess
import time

import pytest

import books
import serving
from bash_session import Bash
from books import ClockedServer, ask, reload
from gpu_machine import GpuMachine
from serving import ANA, RAJ, needs_root, until, wait_for

server, clocked = serving.server, books.clocked

DAY = "2025-05-01"
RULES = {"teams": {"vision": {"guarantee": 4, "users": [ANA]}, "speech": {"guarantee": 4}}}


def at(server, hour):
    server.set_clock(f"{DAY} {hour}Z")


def start(server, rules=RULES, gpus="8xH100"):
    at(server, "00:00")
    server.start(rules, gpus=gpus)
    at(server, "01:00")


def submit(server, team, gpus, *arguments, state="running", status=0, **options):
    script = (f"echo $$ >> pid$GPUAAS_JOB_ID; {until('end$GPUAAS_JOB_ID')}; exit {status}")
    job = server.submit(script, *(["--team", team] if team else []), "--gpus", gpus, *arguments,
                        **options)
    server.wait_state(job, state)
    if state == "running":
        server.wait_pid(f"pid{job}")
    return job


def end(server, job, hour, state="succeeded"):
    server.wait_state(job, "running")
    at(server, hour)
    server.touch(f"end{job}")
    server.wait_state(job, state)


def replay(server, *arguments):
    return ask(server, "simulate", *(arguments or ["--period", "all"]))


def assumed(result):
    return {item["code"]: item["count"] for item in result["replay"]["assumptions"]}


def figures(result, side):
    """Each team's mean wait in hours, GPU-hours and preemptions."""
    return {row["team"]: (round(row[side]["mean_wait_s"] / 3600, 2),
                          round(row[side]["gpu_hours"], 2), row[side]["preemptions"])
            for row in result["replay"]["fidelity"]["teams"]}


def assert_reproduced(result, expected):
    fidelity = result["replay"]["fidelity"]
    assert figures(result, "actual") == expected
    assert figures(result, "replayed") == expected
    assert fidelity["starts"]["on_time"] == fidelity["starts"]["jobs"]
    assert (fidelity["verdict"], fidelity["causes"]) == ("close", [])


def summaries(result):
    return [scenario["summary"] for scenario in result["comparison"]["scenarios"]]


def write_policy(server, rules):
    path = server.folder / "other.yaml"
    path.write_text(json.dumps(rules))
    return path


@pytest.fixture(scope="module")
def day(program):
    """Borrowing, a preemption, and a reload that drops a team, adds one and changes their order."""
    made = ClockedServer(program)
    try:
        start(made, {"teams": {**RULES["teams"], "old": {}}})
        borrower = submit(made, "speech", 8, "--name", "secret-name", env={"TOKEN": "hunter2"})
        at(made, "02:00")
        owner = submit(made, "vision", 4)
        end(made, owner, "04:00")
        end(made, borrower, "07:00")
        reload(made, {"teams": {"new": {}, "speech": {"guarantee": 6},
                                "vision": {"guarantee": 2, "limit": 2, "users": [ANA]}}})
        at(made, "08:00")
        first = submit(made, "vision", 2)
        second = submit(made, "vision", 2, state="waiting")
        end(made, first, "09:00")
        end(made, second, "10:00")
        at(made, "11:00")
        yield made
    finally:
        made.close()


def test_a_day_of_borrowing_preemption_and_a_reload_is_reproduced(day):
    result = replay(day, "--period", "day")
    assert_reproduced(result, {"speech": (2, 32, 1), "vision": (0.33, 12, 0)})
    assert assumed(result) == {"restarted": 1, "policy-changes": 1}
    assert {row["team"]: row["used"] for row in ask(day, "usage")["rows"] if row["used"]} == {
        "speech": 32, "vision": 12}
    text = day.cli("simulate", "--period", "day").stdout
    assert "comes close" in text and "4 of 4 jobs" in text and "Changes of policy (1)" in text


def test_more_nodes_and_another_policy_stand_beside_what_ran(day):
    ran, larger = summaries(replay(day, "--period", "all", "--add-nodes", "1"))
    assert (ran["preemptions"], ran["lost_gpu_hours"]) == (1, 8)
    assert (larger["preemptions"], larger["lost_gpu_hours"], larger["finished"]) == (0, 0, 4)
    other = write_policy(day, {"teams": {"speech": {"guarantee": 8}, "vision": {}}})
    report = day.work / "report.html"
    _, changed = summaries(replay(day, "--period", "all", "--policy", other, "--report", report))
    waits = {team["name"]: team["mean_wait_s"] for team in changed["teams"]}
    assert changed["preemptions"] == 0 and waits == {"speech": 0, "vision": 2 * 3600 / 3}
    assert "comes close" in report.read_text()


def test_fewer_nodes_or_those_of_a_file_stand_beside_what_ran(day):
    nodes = day.folder / "nodes.csv"
    nodes.write_text("name,model,gpus\nx,H100,8\ny,H100,8\n")
    ran, other = summaries(replay(day, "--period", "all", "--nodes", nodes))
    assert (ran["preemptions"], other["preemptions"], other["finished"]) == (1, 0, 4)
    assert "no node would be left" in day.cli("simulate", "--period", "all", "--remove-nodes", 1,
                                              status=2).stderr


def test_the_report_gives_its_dates_and_how_far_to_trust_it(day, browser):
    report = day.work / "dated.html"
    replay(day, "--from", f"{DAY} 01:00", "--until", f"{DAY} 11:00", "--report", report)
    browser.open(report.as_uri())
    assert "1 May 2025 01:00 to 1 May 2025 11:00 UTC" in browser.text("#conclusion")
    assert browser.texts(".x span")[:3] == ["1 May 01:00", "1 May 06:00", "1 May 11:00"]
    assert browser.text("h1 + .trust").startswith("A fair guide.") and not browser.texts(".low")
    assert [" ".join(row.split()) for row in browser.texts("#replay tr")[1:3]] == [
        "All teams Real 4 45 min 44 1", "Replayed 4 45 min 44 1"]
    assert browser.texts("#replay h3") == ["What the replay assumes"]
    browser.check_looks("replay")


def test_a_period_cuts_through_jobs(day):
    result = replay(day, "--from", f"{DAY} 03:00", "--until", f"{DAY} 08:30")
    assert_reproduced(result, {"speech": (1, 24, 0), "vision": (0.17, 5, 0)})
    assert assumed(result) == {"running-at-start": 1, "waiting-at-start": 1, "running-at-end": 1,
                               "waiting-at-end": 1, "unknown-length": 1, "policy-changes": 1}


def test_a_period_in_which_nothing_waited_proves_nothing(day):
    result = replay(day, "--from", f"{DAY} 00:30", "--until", f"{DAY} 01:30")
    assert result["replay"]["fidelity"]["verdict"] == "untested"


def test_teams_that_another_policy_lacks_are_moved(day):
    other = write_policy(day, {"teams": {"eyes": {"guarantee": 4}, "speech": {"guarantee": 4}}})
    arguments = ["simulate", "--period", "all", "--policy", other]
    assert "--move vision=TEAM" in day.cli(*arguments, status=2).stderr
    result = ask(day, *arguments, "--move", "vision=eyes")
    assert {team["name"]: team["jobs"] for team in summaries(result)[1]["teams"]} == {
        "eyes": 3, "speech": 1}
    assert assumed(result)["team-moved"] == 3
    for move, words in (("vision", "old=new"), ("visoin=eyes", "no job of this period"),
                        ("vision=eye", "did you mean 'eyes'")):
        assert words in day.cli(*arguments, "--move", move, status=2).stderr


def backup(day, folder):
    with contextlib.closing(sqlite3.connect(day.state / "ledger.db")) as ledger, \
            contextlib.closing(sqlite3.connect(folder / "ledger.db")) as copy:
        ledger.backup(copy)
    return folder / "ledger.db"


def test_the_time_before_the_nodes_were_read_is_no_part_of_the_period(day, tmp_path):
    with contextlib.closing(sqlite3.connect(backup(day, tmp_path))) as ledger:
        ledger.executescript("UPDATE history SET since = since - 36000000 WHERE rowid = "
                             "(SELECT min(rowid) FROM history WHERE subject = 'policy')")
    comparison = replay(day, "--state", tmp_path, "--period", "all", "--compare")["comparison"]
    hours = (comparison["until_s"] - comparison["from_s"]) / 3600
    assert comparison["scenarios"][0]["capacity_gpu_hours"] == pytest.approx(8 * hours, rel=0.001)


def test_the_file_a_backup_and_the_service_say_the_same(day, tmp_path):
    period = ["--from", f"{DAY} 00:30", "--until", f"{DAY} 09:30"]
    copy = backup(day, tmp_path)
    before = hashlib.sha256(copy.read_bytes()).digest(), ask(day, "audit")
    expected = replay(day, *period)
    with contextlib.closing(sqlite3.connect(day.state / "ledger.db")) as writer:
        writer.execute("BEGIN IMMEDIATE")
        assert replay(day, "--state", day.state, *period) == expected
    assert replay(day, "--state", tmp_path, *period) == replay(day, "--state", copy, *period)
    assert replay(day, "--state", copy, *period) == expected
    assert figures(replay(day, "--state", copy), "actual")["speech"] == (2, 32, 1)
    assert "overwrite" in day.cli("simulate", "--state", tmp_path, "--report", copy,
                                  status=2).stderr
    assert (hashlib.sha256(copy.read_bytes()).digest(), ask(day, "audit")) == before


def test_the_history_has_no_secrets(day):
    text = json.dumps(day.get("/history"))
    assert "speech" in text
    assert not any(secret in text for secret in ("hunter2", "secret-name", "GPUAAS_JOB_ID"))


@needs_root
def test_only_an_admin_may_replay(day):
    assert "admin" in day.cli("simulate", "--period", "all", user=ANA, status=1).stderr
    refusal = day.cli("simulate", "--state", day.state, user=ANA, status=2).stderr
    assert "ledger.db" in refusal and "Permission denied" in refusal


@pytest.mark.parametrize("arguments, words", [
    (["--period", "2024-01"], "it reaches from 2025-05-01T00:00"),
    (["--from", f"{DAY} 07:10", "--until", f"{DAY} 07:50"], "no job ran or waited"),
    (["--period", "yesteryear"], "last-month"),
    (["--period", "all", "--from", "-1h"], "not both"),
    (["--period", "all", "--jobs", "jobs.csv"], "--jobs"),
    (["--period", "all", "--tolerance", "soon"], "--tolerance"),
    (["--state", "nowhere"], "nowhere/ledger.db"),
])
def test_a_wrong_question_is_refused(day, arguments, words):
    assert words in day.cli("simulate", *arguments, status=2).stderr


@pytest.mark.parametrize("damage, words", [
    ("PRAGMA user_version = 99", "a newer gpuaas"),
    ("PRAGMA application_id = 1", "not a gpuaas ledger"),
    ("DROP TABLE events", "events"),
    ("DELETE FROM history", "no history"),
    ("UPDATE history SET value = '{' WHERE subject = 'node'", "damaged"),
    ("UPDATE history SET value = json_set(value, '$.text', 'teams: [') WHERE subject = 'policy'",
     "a policy in the ledger"),
    ("UPDATE jobs SET gpu_milli = -8000", "job 1 is damaged"),
    ("UPDATE jobs SET least_replicas = 0", "job 1 is damaged"),
    (b"this is some other file", "not a database"),
    (b"", "empty"),
])
def test_a_ledger_that_cannot_be_used_is_named(day, tmp_path, damage, words):
    copy = backup(day, tmp_path)
    if isinstance(damage, bytes):
        copy.write_bytes(damage)
    else:
        with contextlib.closing(sqlite3.connect(copy)) as ledger:
            ledger.executescript(damage)
    client = day.spawn("simulate", "--state", tmp_path)
    out, err = client.communicate()
    assert client.returncode in (1, 2) and not out and words in err and "Sanitizer" not in err, err


def test_a_night_without_the_service_cannot_be_reproduced_and_the_verdict_says_so(clocked):
    start(clocked)
    first = submit(clocked, "vision", 8)
    second = submit(clocked, "vision", 8, state="waiting")
    supervisor = serving.parent_of(clocked.wait_pid(f"pid{first}"))
    clocked.stop()
    at(clocked, "02:00")
    clocked.touch(f"end{first}")
    wait_for(lambda: not serving.is_alive(supervisor), "its end")
    at(clocked, "09:00")
    clocked.start(RULES, gpus="8xH100")
    end(clocked, second, "10:00")
    clocked.stop()
    result = replay(clocked, "--state", clocked.state)
    fidelity = result["replay"]["fidelity"]
    assert (figures(result, "actual"), figures(result, "replayed")) == (
        {"vision": (4, 16, 0)}, {"vision": (0.5, 16, 0)})
    assert fidelity["verdict"] == "poor" and "don't rely" in fidelity["summary"]
    text = clocked.cli("simulate", "--state", clocked.state, "--add-nodes", 1, "--report", "r.html")
    assert text.stdout.splitlines()[1].startswith("Not reliable.")
    assert '<p class="trust low"><b>Not reliable.' in (clocked.work / "r.html").read_text()
    assert fidelity["starts"] == {"jobs": 2, "on_time": 1, "waiters": 1, "waiters_on_time": 0}
    assert f"earlier in the replay (1; job {second} by 7h)" in fidelity["causes"][0]


def test_cancelled_failed_held_and_dependent_jobs(clocked):
    start(clocked)
    failing = submit(clocked, "vision", 4, status=3)
    cancelled = submit(clocked, "speech", 4)
    impatient = submit(clocked, "speech", 4, state="waiting")
    follower = submit(clocked, "vision", 1, "--after", failing, "--regardless", state="waiting")
    held = submit(clocked, "vision", 0.5, "--hold", state="waiting")
    submit(clocked, "vision", 1, "--hold", state="waiting")
    at(clocked, "02:00")
    clocked.cli("cancel", impatient)
    end(clocked, failing, "03:00", "failed")
    clocked.wait_state(follower, "running")
    at(clocked, "04:00")
    clocked.cli("release", held)
    clocked.cli("cancel", cancelled)
    clocked.wait_state(cancelled, "cancelled")
    end(clocked, follower, "05:00")
    end(clocked, held, "06:00")
    at(clocked, "07:00")
    result = replay(clocked)
    assert_reproduced(result, {"vision": (0, 11, 0), "speech": (0.5, 12, 0)})
    assert assumed(result) == {"cancelled-waiting": 1, "cancelled-running": 1, "failed": 1,
                               "unknown-length": 1, "held": 2, "never-queued": 1}


def test_jobs_that_resume_and_one_that_is_not_requeued(clocked):
    start(clocked, {"teams": {"vision": {"guarantee": 8}, "guests": {}}})
    silent, saver = submit(clocked, "guests", 2), submit(clocked, "guests", 2)
    dropped = submit(clocked, "guests", 4, "--no-requeue")
    at(clocked, "03:00")
    clocked.cli("checkpoint", saver)
    at(clocked, "04:00")
    end(clocked, submit(clocked, "vision", 8), "05:00")
    clocked.wait_state(saver, "running")
    end(clocked, silent, "06:00")
    end(clocked, saver, "09:00")
    at(clocked, "10:00")
    assert clocked.job(dropped)["state"] == "failed"
    result = replay(clocked, "--period", "all", "--add-nodes", 1)
    assert_reproduced(result, {"vision": (0, 8, 0), "guests": (0.67, 34, 3)})
    assert assumed(result) == {"resumed": 2, "not-requeued": 1, "unknown-length": 1}
    assert summaries(result)[0]["lost_gpu_hours"] == 2 * 1 + 4 * 3


@pytest.mark.parametrize("saves, lost", [(["03:00", "05:00"], 4 * 1), (["01:30"], 4 * 3)])
def test_a_job_that_was_never_preempted_loses_its_work_since_a_checkpoint(clocked, saves, lost):
    start(clocked, {"teams": {"vision": {"guarantee": 4}, "guests": {"guarantee": 4}}})
    saver = submit(clocked, "guests", 4)
    for hour in sorted([*saves, "04:00"]):
        at(clocked, hour)
        if hour in saves:
            clocked.cli("checkpoint", saver)
        else:
            owner = submit(clocked, "vision", 4)
    end(clocked, saver, "06:00")
    end(clocked, owner, "07:00")
    at(clocked, "08:00")
    nodes = clocked.folder / "nodes.csv"
    nodes.write_text("name,model,gpus\nsmall,H100,4\n")
    other = write_policy(clocked, {"teams": {"vision": {"guarantee": 4}, "guests": {}}})
    result = replay(clocked, "--period", "all", "--policy", other, "--nodes", nodes)
    assert assumed(result) == {"checkpoints": 1}
    assert [summary["lost_gpu_hours"] for summary in summaries(result)[::3]] == [0, lost]


def test_shells_and_reservations(clocked):
    start(clocked)
    bash = Bash(clocked)
    bash.enter("gpuaas shell --team vision --gpus 4 --for 8h")
    bash.expect("<inner>")
    reserve = ["reserve", "--team", "speech", "--gpus", 4]
    clocked.cli(*reserve, "--for", "1h")
    clocked.cli("extend", 2, "--for", "2h")
    clocked.cli(*reserve, "--for", "4h", "--no-wait")
    at(clocked, "03:00")
    clocked.cli("release", 2)
    clocked.wait_state(3, "running")
    at(clocked, "04:00")
    bash.type("exit\n")
    clocked.wait_state(1, "succeeded")
    bash.close()
    at(clocked, "05:00")
    clocked.cli("release", 3)
    at(clocked, "06:00")
    result = replay(clocked)
    assert_reproduced(result, {"vision": (0, 12, 0), "speech": (1, 16, 0)})
    assert assumed(result)["interactive"] == 3


def test_gangs_and_elastic_jobs_on_a_server_with_two_models(clocked):
    rules = {"teams": {"vision": {"guarantee": {"H100": 4}}, "speech": {"guarantee": {"A100": 2}}}}
    start(clocked, rules, "4xH100,2xA100")
    elastic = submit(clocked, "speech", 1, "--model", "H100", "--replicas", "1-4")
    clocked.wait_lines(f"pid{elastic}", 4)
    small = submit(clocked, "speech", 2, "--model", "A100")
    queued = submit(clocked, "speech", 2, "--model", "A100", state="waiting")
    at(clocked, "02:00")
    gang = submit(clocked, "vision", 1, "--model", "H100", "--replicas", 2)
    end(clocked, small, "03:00")
    end(clocked, queued, "04:00")
    end(clocked, elastic, "05:00")
    wait_for(lambda: not clocked.get("/status")["gpus"][1]["jobs"], "its other replica to end")
    end(clocked, gang, "06:00")
    at(clocked, "07:00")
    result = replay(clocked)
    assert_reproduced(result, {"vision": (0, 8, 0), "speech": (0.67, 16, 0)})
    assert assumed(result) == {"elastic": 1}
    assert "several kinds" in clocked.cli("simulate", "--period", "all", "--add-nodes", 1,
                                          status=2).stderr
    _, larger = summaries(replay(clocked, "--period", "all", "--add-nodes", "1x2xA100"))
    assert larger["mean_wait_s"] == 0


def test_a_drain_a_booking_and_a_pause_that_are_over(clocked):
    start(clocked, {"teams": {"vision": {"guarantee": 2}, "speech": {}, "guests": {}}}, "4xH100")
    clocked.cli("drain", "--gpu", 0)
    wide = submit(clocked, "guests", 4, state="waiting")
    at(clocked, "02:00")
    clocked.cli("undrain", "--gpu", 0)
    clocked.wait_state(wide, "running")
    clocked.cli("pause")
    at(clocked, "03:00")
    owner = submit(clocked, "vision", 2, state="waiting")
    end(clocked, wide, "04:00")
    clocked.cli("resume")
    clocked.cli("book", "--team", "speech", "--gpus", 2, "--for", "9h")
    booked = submit(clocked, "speech", 2)
    end(clocked, owner, "05:00")
    end(clocked, booked, "06:00")
    clocked.cli("unbook", 2)
    at(clocked, "07:00")
    result = replay(clocked)
    assert_reproduced(result, {"guests": (1, 8, 0), "vision": (1, 2, 0), "speech": (0, 4, 0)})
    assert assumed(result) == {"arrangements": 2, "pauses": 1}
    assert result["guaranteed_gpu_hours"] == 2 + 4


@needs_root
def test_a_lab_with_no_policy_tries_one_with_teams(clocked):
    start(clocked, None, "2xH100")
    first = submit(clocked, None, 2, user=ANA)
    second = submit(clocked, None, 1, user=RAJ, state="waiting")
    end(clocked, first, "03:00")
    end(clocked, second, "04:00")
    at(clocked, "05:00")
    other = write_policy(clocked, {"teams": {"vision": {"users": [ANA]},
                                             "speech": {"guarantee": 1, "users": [RAJ]}}})
    result = replay(clocked, "--period", "all", "--policy", other)
    assert_reproduced(result, {ANA: (0, 4, 0), RAJ: (2, 1, 0)})
    assert assumed(result) == {"team-derived": 2}
    assert {team["name"]: (team["jobs"], team["mean_wait_s"])
            for team in summaries(result)[1]["teams"]} == {"vision": (1, 3600), "speech": (1, 0)}


@needs_root
@pytest.mark.parametrize("quirk, code",
                         [("ecc=1", "node-changes"), ("process=PID:5000", "strangers")])
def test_a_gpu_that_failed_or_that_a_stranger_took_holds_a_job_back(server, build, quirk, code):
    machine = GpuMachine(server, build)
    other = subprocess.Popen(["sleep", "600"], env=server.environment)
    server.clients.append(other)
    machine.start({"teams": {"a": {}}}, quirk.replace("PID", str(other.pid)), "")
    job = submit(server, "a", 2, state="waiting")
    time.sleep(2)  # beyond the tolerance
    machine.load("", "")
    server.wait_state(job, "running")
    result = replay(server, "--period", "all", "--tolerance", "1s")
    assert assumed(result)[code] == 1
    assert result["replay"]["fidelity"]["starts"] == {"jobs": 1, "on_time": 1, "waiters": 1,
                                                      "waiters_on_time": 1}


def test_a_long_history_comes_in_pages(clocked):
    start(clocked)
    running = submit(clocked, "vision", 8)
    (clocked.work / "sweep.txt").write_text("true\n" * 450)
    clocked.cli("submit", "--team", "vision", "--gpus", 8, "--sweep", "sweep.txt")
    at(clocked, "02:00")
    page = clocked.get("/history")
    assert [len(page["jobs"]), page["jobs"][0]["id"]] == [200, running] and page["next"]
    period = ["--from", f"{DAY} 00:30", "--until", f"{DAY} 02:00"]
    result = replay(clocked, *period)
    assert assumed(result)["waiting-at-end"] == 450 and result["replay"]["jobs"] == 451
    assert replay(clocked, "--state", clocked.state, *period) == result
