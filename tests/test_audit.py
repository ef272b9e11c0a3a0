"""The audit log of a server: what is in it, who sees it, and what tampering shows."""

import csv
import json
import shutil
from datetime import datetime

import openpyxl
import pytest

import books
import serving
from books import HASHED, ask, ledger_in, lengthen_log, reload, reseal, seal
from serving import ANA, RAJ, STRANGER, Server, needs_root, policy, wait_for

server = serving.server
clocked = books.clocked

SECRET = "hunter2-not-for-the-log"


@pytest.fixture(scope="module")
def day(program):
    """A service on which one of everything has happened."""
    made = Server(program)
    try:
        made.start(policy(vision=2, speech=1))
        borrower = made.submit(f"sleep 300 # --token {SECRET}", "--gpus", 4, "--name", "=1+1",
                               user=RAJ, env={"API_TOKEN": SECRET})
        made.wait_state(borrower, "running")
        owner = made.submit("sleep 300", "--gpus", 2, user=ANA)
        made.wait_state(owner, "running")
        made.cli("cancel", borrower, user=RAJ)
        made.cli("cancel", owner)
        made.wait_state(owner, "cancelled")
        made.cli("submit", "--gpus", 9, "--", "echo", SECRET, user=ANA, status=2)
        for command in (["pause"], ["resume"], ["drain", "--gpu", 3], ["undrain"],
                        ["book", "--team", "speech", "--gpus", 1, "--for", "1h"], ["unbook", 2]):
            made.cli(*command)
        reload(made, {"teams": {"vision": {"password": SECRET}}}, status=2)
        reload(made, policy(vision=1, speech=1))
        made.stop()
        made.start(policy(vision=1, speech=1), gpus="3xH100")
        yield made
    finally:
        made.close()


@pytest.fixture
def copy(day, tmp_path):
    with ledger_in(day.state) as source, ledger_in(tmp_path) as target:
        source.backup(target)
    return tmp_path


@needs_root
def test_submissions_decisions_and_admin_actions_are_recorded_with_their_actor(day):
    records = ask(day, "audit")
    assert [record["seq"] for record in records] == list(range(1, len(records) + 1))
    assert {(record["kind"], record["actor"]) for record in records} >= {
        ("job.submitted", RAJ), ("job.submitted", ANA), ("job.started", None),
        ("job.preempted", None), ("job.cancelled", "root"), ("job.ended", None),
        ("submission.refused", ANA), ("preemption.paused", "root"), ("preemption.resumed", "root"),
        ("drain.made", "root"), ("drain.withdrawn", "root"), ("booking.made", "root"),
        ("booking.withdrawn", "root"), ("policy.refused", "root"), ("policy.changed", "root"),
        ("service.started", None), ("service.stopped", None), ("ownership.changed", None)}
    notice, = ask(day, "audit", "--kind", "job.preempted")
    assert (notice["job"], notice["details"]["for"], notice["policy_version"]) == (1, 2, 1)
    assert notice["reason"] and notice["time"] == day.job(1)["events"][2]["time"]
    changes = ask(day, "audit", "--kind", "policy.changed")
    assert [(change["policy_version"], json.loads(change["details"]["text"]))
            for change in changes[:2]] == [(1, policy(vision=2, speech=1)),
                                           (2, policy(vision=1, speech=1))]
    assert [len(record["details"]["node"]["gpus"])
            for record in ask(day, "audit", "--kind", "node")] == [4, 3]


def test_a_day_and_a_restart_later_each_step_has_its_time_and_actor(clocked):
    def at(minute):
        clocked.set_clock(f"2025-05-01 00:0{minute}Z")
        return datetime.fromisoformat(f"2025-05-01 00:0{minute}Z").timestamp()
    first = at(0)
    clocked.start(policy())
    job = clocked.submit("sleep 300", "--team", "vision", "--gpus", 4)
    user = clocked.wait_state(job, "running")["user"]
    second = at(1)
    clocked.wait_state(clocked.submit("sleep 300", "--team", "speech"), "running")
    third = at(2)
    reload(clocked, policy(vision=1))
    clocked.cli("cancel", job)
    clocked.stop()
    clocked.start(policy(vision=1))
    clocked.set_clock("2025-05-02 01:00Z")
    assert {(record["kind"], record["time"], record["actor"]) for record in ask(clocked, "audit")
            if record["job"] in (job, None)} >= {
        ("job.submitted", first, user), ("job.started", first, None),
        ("job.preempted", second, None), ("policy.changed", third, user)}


@needs_root
def test_no_command_environment_or_refused_policy_enters_the_log(day):
    assert SECRET in day.job(1)["command"]
    with ledger_in(day.state) as ledger:
        everything = str([tuple(row) for row in ledger.execute("SELECT * FROM audit")])
    assert "job.submitted" in everything
    assert SECRET not in everything and "API_TOKEN" not in everything


@needs_root
def test_filters_choose_records(day):
    records = ask(day, "audit")
    middle = records[len(records) // 2]["time"]
    for arguments, wanted in [
            (["--job", 2], lambda record: record["job"] == 2),
            (["--team", "speech"], lambda record: record["team"] == "speech"),
            (["--user", "root"], lambda record: record["actor"] == "root"),
            (["--kind", "drain"], lambda record: record["kind"].startswith("drain.")),
            (["--from", middle], lambda record: record["time"] >= middle),
            (["--until", middle], lambda record: record["time"] < middle),
            (["--after", 7], lambda record: record["seq"] > 7),
            (["--last", 3], lambda record: record["seq"] > len(records) - 3)]:
        assert ask(day, "audit", *arguments) == list(filter(wanted, records)) != []
    assert ask(day, "audit", "--kind", "jo") == []
    assert "job.preempted" in day.cli("audit", "--job", 1).stdout
    for wrong in (["--from", "soon"], ["--job", "x"], ["--last", 0], ["--format", "pdf"],
                  ["-o", "log.txt"], ["--period", "2030-13"], ["verify", "--head", "7"]):
        assert day.cli("audit", *wrong, status=2).stderr


@needs_root
def test_a_member_reads_only_their_own_teams_records(day):
    seen = ask(day, "audit", user=RAJ)
    assert {record["team"] for record in seen} == {"speech"}
    assert "job.preempted" in {record["kind"] for record in seen}
    assert not any("for" in record["details"] for record in seen)
    assert ANA not in json.dumps(seen) and "job 2" not in json.dumps(seen)
    assert ask(day, "audit", "--job", 2, user=RAJ) == ask(day, "audit", user=STRANGER) == []
    assert "only the admin" in day.cli("audit", "verify", user=ANA, status=1).stderr


@needs_root
def test_an_export_is_whole_and_can_be_checked_without_the_program(day, tmp_path):
    previous = ""
    records = ask(day, "audit")
    for record in records:
        details = json.dumps(record["details"], separators=(",", ":"), ensure_ascii=False)
        previous = seal(previous, {**record, "at": round(record["time"] * 1000), "details": details,
                                   "job": record["job"] or 0, "policy": record["policy_version"]})
        assert previous == record["hash"]
    assert ask(day, "audit", "verify")["head"] == f"{len(records)}:{previous}"
    for name in ("log.csv", "log.xlsx", "log.json"):
        day.cli("audit", "-o", tmp_path / name)
    assert json.loads((tmp_path / "log.json").read_text()) == records
    with (tmp_path / "log.csv").open(encoding="utf-8-sig") as file:
        assert [row["hash"] for row in csv.DictReader(file)] == [one["hash"] for one in records]
    rows = list(openpyxl.load_workbook(tmp_path / "log.xlsx").active.rows)
    assert [row[0].value for row in rows[1:]] == [record["seq"] for record in records]


@needs_root
@pytest.mark.parametrize("tampering, verdict", [
    *((f"UPDATE audit SET {column} = coalesce({column}, '') || '1' WHERE seq = 6",
       "record 6 does not match") for column in (*HASHED[1:], "hash")),
    ("DELETE FROM audit WHERE seq = 6", "record 6 is missing"),
    ("DELETE FROM audit WHERE seq <= 3", "record 1 is missing"),
    ("DELETE FROM audit", "no records"),
    ("UPDATE audit SET seq = 0 WHERE seq = 6; UPDATE audit SET seq = 6 WHERE seq = 7;"
     "UPDATE audit SET seq = 7 WHERE seq = 0", "record 6 does not match"),
    ("INSERT INTO audit VALUES (0, 1, 'job.ended', '', '', '', 0, '', 1, '', '{}', '')",
     "before the start")])
def test_verify_finds_an_edited_removed_or_reordered_record(day, copy, tampering, verdict):
    assert "intact" in day.cli("audit", "verify", "--state", copy).stdout
    with ledger_in(copy) as ledger:
        ledger.executescript(tampering)
    assert verdict in day.cli("audit", "verify", "--state", copy, status=1).stderr


@needs_root
@pytest.mark.parametrize("tampering, verdict", [
    ("UPDATE audit SET actor = 'someone' WHERE seq = 6", "rewritten"),
    ("DELETE FROM audit WHERE seq > 6", "shortened")])
def test_only_a_saved_head_shows_a_rewritten_or_shortened_log(day, copy, tampering, verdict):
    head = ask(day, "audit", "verify", "--state", day.state)["head"]
    day.cli("audit", "verify", "--state", copy, "--head", head)
    with ledger_in(copy) as ledger:
        ledger.execute(tampering)
        reseal(ledger)
    day.cli("audit", "verify", "--state", copy)
    assert verdict in day.cli("audit", "verify", "--state", copy, "--head", head, status=1).stderr


@needs_root
def test_an_archived_ledger_is_verified_without_writing_to_it(day, copy):
    archive = day.folder / "archive"
    archive.mkdir(mode=0o755)
    shutil.copy(copy / "ledger.db", archive)
    assert "intact" in day.cli("audit", "verify", "--state", archive, user=STRANGER).stdout
    assert "No such file" in day.cli("audit", "verify", "--state", day.work, status=2).stderr
    assert not (day.work / "ledger.db").exists()


def test_tampering_shows_in_a_log_of_100_records(server, gpuaas, tmp_path):
    server.start(policy())
    for action in ("pause", "resume") * 50:
        server.request("POST", f"/api/v1/{action}")
    books.assert_tampering_shows(gpuaas, server.state, tmp_path)


def test_a_long_log_is_paged_verified_and_pruned(server):
    server.start()
    server.stop()
    lengthen_log(server.state, ["filler" if number % 2500 else "rare" for number in range(6000)])
    server.start(policy())
    records = ask(server, "audit")
    assert [record["seq"] for record in records] == list(range(1, len(records) + 1))
    assert ask(server, "audit", "--last", 2100) == records[-2100:]
    assert len(ask(server, "audit", "--kind", "rare")) == 3
    verdict = ask(server, "audit", "verify", "--head", f"5500:{records[5499]['hash']}")
    assert verdict["last"] == len(records) > 6000
    server.cli("audit", "verify", "--head", f"5500:{records[0]['hash']}", status=1)
    reload(server, {**policy(), "audit": {"retention": "1d"}})
    wait_for(lambda: not ask(server, "audit", "--kind", "filler", "--last", 1), "the pruning")
    assert ask(server, "audit", "verify", "--head", verdict["head"])["first"] > 6000


def test_retention_keeps_the_chain_verifiable_and_never_removes_evidence(clocked):
    rules = {**policy(), "audit": {"retention": "30d"}}
    clocked.set_clock("2025-01-01 00:00Z")
    clocked.start(rules)
    reload(clocked, {**policy(), "audit": {"retention": 400}}, status=2)
    old = ask(clocked, "audit", "verify")
    clocked.cli("pause")
    clocked.set_clock("2025-01-20 00:00Z")
    clocked.cli("resume")
    clocked.cli("pause")
    recent = ask(clocked, "audit", "verify")
    clocked.set_clock("2025-02-01 00:00Z")
    assert [record["kind"] for record in ask(clocked, "audit")] == [
        "preemption.resumed", "preemption.paused", "audit.pruned"]
    assert ask(clocked, "audit", "verify", "--head", recent["head"])["first"] == old["last"] + 2
    assert "expired" in clocked.cli("audit", "verify", "--head", old["head"], status=1).stderr
    assert ask(clocked, "usage", "--period", "2025-01")["total"]["owned"] == 4 * 31 * 24

    clocked.stop()
    with ledger_in(clocked.state) as ledger:
        ledger.execute("UPDATE audit SET actor = 'someone' WHERE seq = ?", (recent["last"],))
    clocked.set_clock("2025-06-01 00:00Z")
    clocked.start(rules)
    assert "no longer removed" in str(clocked.get("/status")["warnings"])
    assert f"record {recent['last']} " in clocked.cli("audit", "verify", status=1).stderr


def test_a_kill_leaves_the_log_and_the_jobs_in_agreement(server):
    for _ in range(3):
        server.start()
        clients = [server.spawn("submit", "--", "true") for _ in range(4)]
        clients[0].wait()
        server.kill()
        for client in clients:
            client.wait()
    server.cli("audit", "verify", "--state", server.state)
    with ledger_in(server.state) as ledger:
        events = list(map(tuple, ledger.execute(
            "SELECT job, at, 'job.' || kind, message FROM events ORDER BY id")))
        assert events and events == list(map(tuple, ledger.execute(
            "SELECT job, at, kind, message FROM audit WHERE kind LIKE 'job.%' ORDER BY seq")))
