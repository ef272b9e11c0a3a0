"""Today's service opens the ledger of every released version, and loses nothing of it."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import books
from kube_story import Story
from serving import ENDED, needs_root

clocked = books.clocked

FIXTURES = Path(__file__).parent / "fixtures"
# Of a live job. The rest follows from its processes or pods, which are gone.
LASTING = ("id", "name", "namespace", "team", "user", "command", "gpus", "model", "class",
           "priority", "time_limit", "core", "replicas", "after", "held_by", "signal",
           "unmanaged", "submitted_at")


def released(backend):
    folders = sorted(FIXTURES.glob(f"*-{backend}"))
    assert folders
    return pytest.mark.parametrize("folder", folders, ids=lambda folder: folder.name)


def install(folder, state):
    state.mkdir()
    shutil.copy(folder / "ledger.db", state)
    return json.loads((folder / "answers.json").read_text())


def as_far_as(now, then):
    """`now` without the fields that have been added since."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: as_far_as(now[key], then[key]) for key in then}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(as_far_as, now, then))
    return pytest.approx(now) if isinstance(now, float) and abs(now) < 1e9 else now


def assert_whole(gpuaas, answers):
    """`gpuaas` runs a command against the service, and returns its output."""
    def answer(*command):
        return json.loads(gpuaas(*command, "--json"))
    gpuaas("audit", "verify", "--head", answers["head"])
    jobs = [job if job["state"] in ENDED else {key: job[key] for key in LASTING}
            for job in answers["jobs"]]
    assert as_far_as(answer("jobs", "--all"), jobs) == jobs
    assert as_far_as(answer("bookings"), answers["bookings"]) == answers["bookings"]
    replayed = answer("simulate", "--from", "2000-01-01", "--until", answers["usage"]["until"])
    assert replayed["replay"]["fidelity"]["starts"]["jobs"] >= 4


def assert_same_usage(gpuaas, answers, figures):
    then = answers["usage"]
    now = json.loads(gpuaas("usage", "--until", then["until"], "--by", "team,user,model", "--json"))
    rows = [{key: row[key] for key in ("team", "user", "model", *figures)} for row in then["rows"]]
    assert as_far_as(now["rows"], rows) == rows != []


def schema_of(state):
    with books.ledger_in(state) as ledger:
        return sorted(tuple(row) for row in ledger.execute("SELECT name, sql FROM sqlite_master"))


@needs_root
@released("server")
def test_a_servers_ledger_is_whole_and_its_queue_goes_on(clocked, folder):
    answers = install(folder, clocked.state)
    with books.ledger_in(clocked.state) as ledger:
        tables = [name for name, in ledger.execute(
            "SELECT name FROM sqlite_master WHERE type = 'table'")]
        assert all(ledger.execute(f"SELECT 1 FROM {name}").fetchone() for name in tables)
    assert {job["state"] for job in answers["jobs"]} == {"waiting", "running", "stopping", *ENDED}
    clocked.set_clock(answers["now"])
    clocked.start(gpus=answers["gpus"], flags=["--policy", folder / "policy.yaml"])

    def gpuaas(*command):
        return clocked.cli(*command).stdout
    assert_whole(gpuaas, answers)
    assert_same_usage(gpuaas, answers, ["owned", "guaranteed", "borrowed", "lent", "idle", "cost"])
    assert as_far_as(books.ask(clocked, "drains"), answers["drains"]) == answers["drains"]
    assert clocked.get("/status")["paused"]

    clocked.cli("release", answers["held"])
    clocked.wait_state(answers["held"] + 1, "succeeded")
    assert "\ncats\n" in clocked.job_log(answers["held"])
    assert int(gpuaas("rerun", answers["held"])) == answers["jobs"][-1]["id"] + 1
    for job in clocked.get("/jobs"):
        clocked.request("POST", f"/api/v1/jobs/{job['id']}/cancel")


@released("kubernetes")
def test_a_clusters_ledger_is_whole(cluster, folder):
    story = Story(cluster, 2)
    answers = install(folder, story.scheduler.state)
    story.start(None, "--policy", folder / "policy.yaml")
    assert_whole(story.gpuaas, answers)
    # Its pods are taken to have ended at its last write, a little before the report.
    assert_same_usage(story.gpuaas, answers, ["owned"])
    story.run("new", "vision", 8, tier="guaranteed")
    assert story.job("new")["id"] == answers["jobs"][-1]["id"] + 1


@released("server")
def test_an_upgraded_ledger_has_the_tables_of_a_new_one(clocked, folder):
    """It fails if a released migration is edited, instead of followed by another."""
    clocked.set_clock("2025-06-01 00:00Z")
    clocked.start().stop()
    new = schema_of(clocked.state)
    shutil.rmtree(clocked.state)
    install(folder, clocked.state)
    clocked.start(gpus="1xT4").stop()
    assert schema_of(clocked.state) == new


@released("server")
def test_a_later_format_is_refused_untouched_even_after_a_crash(gpuaas, tmp_path, folder):
    state = tmp_path / "state"
    install(folder, state)
    crash = ("import os, sqlite3; ledger = sqlite3.connect('ledger.db');"
             "ledger.executescript('PRAGMA journal_mode = WAL; PRAGMA user_version = 999');"
             "os._exit(0)")
    subprocess.run([sys.executable, "-c", crash], cwd=state, check=True)
    files = [state / "ledger.db", state / "ledger.db-wal"]
    before = [file.read_bytes() for file in files]
    refusal = gpuaas("serve", "--state", state, "--fake-gpus", "1xT4", status=1).stderr
    assert "a newer gpuaas wrote this ledger (format 999" in refusal and "upgrade gpuaas" in refusal
    assert [file.read_bytes() for file in files] == before
