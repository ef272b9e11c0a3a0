"""Accounting and the inventory on a server. Where hours matter, the test sets the clock."""

import csv
import json
import os
import signal

import openpyxl
import pytest

import books
import serving
from books import HOUR, ask, held_by_job_records, held_by_report, held_by_usage_records, reload
from serving import ANA, RAJ, is_alive, needs_root, parent_of, policy, until, wait_for

server = serving.server
clocked = books.clocked

FIGURES = ("owned", "guaranteed", "borrowed", "lent", "idle", "lost")


def run(server, team, gpus, *arguments):
    job = server.submit(f"echo $$ > pid$GPUAAS_JOB_ID; {until('end$GPUAAS_JOB_ID')}",
                        "--team", team, "--gpus", gpus, *arguments)
    server.wait_state(job, "running")
    server.wait_pid(f"pid{job}")
    return job


def end(server, job):
    server.touch(f"end{job}")
    server.wait_state(job, "succeeded")


def hours(server, *arguments, key="team", figures=FIGURES, **options):
    return {row[key]: tuple(row["gpu_microseconds"][figure] / HOUR for figure in figures)
            for row in ask(server, "usage", *arguments, **options)["rows"]}


def test_owned_borrowed_lent_idle_and_lost_hours_and_their_cost(clocked):
    rules = {"teams": {"vision": {"guarantee": 4}, "speech": {"guarantee": 2},
                       "hoard": {"guarantee": 1, "lend_limit": 0}, "guests": {}},
             "prices": {"currency": "EUR", "guaranteed": {"H100": 2}, "borrowed": 0.5, "idle": 1}}
    clocked.set_clock("2025-05-01 00:00Z")
    clocked.start(rules, gpus="8xH100")
    clocked.set_clock("2025-05-01 01:00Z")
    guest = run(clocked, "guests", 4)  # one that nobody owns, two of vision's, one of speech's
    clocked.set_clock("2025-05-01 03:00Z")
    run(clocked, "speech", 1)
    owner = run(clocked, "vision", 4)
    assert "preempted" in clocked.history(guest)
    clocked.cli("cancel", guest)
    clocked.set_clock("2025-05-01 04:00Z")
    reload(clocked, {**rules, "prices": {"currency": "EUR", "guaranteed": 10}})
    clocked.set_clock("2025-05-01 05:00Z")
    end(clocked, owner)
    assert hours(clocked) == {"vision": (20, 8, 0, 4, 8, 0), "speech": (10, 2, 0, 2, 6, 0),
                              "hoard": (5, 0, 0, 0, 5, 0), "guests": (0, 0, 8, 0, 0, 8)}
    report = ask(clocked, "usage")
    assert report["currency"] == "EUR"
    assert {row["team"]: row["cost"] for row in report["rows"]} == {
        "vision": 4 * 2 + 4 * 10 + 8, "speech": 2 + 10 + 5, "hoard": 4, "guests": 4}
    assert hours(clocked, "--from", "-210m", "--until", "02:00", "--team", "guests") == {
        "guests": (0, 0, 2, 0, 0, 0)}
    reload(clocked, {**rules, "prices": {"currency": "USD", "guaranteed": {"A100": 1}}})
    run(clocked, "vision", 1)
    clocked.set_clock("2025-05-01 06:00Z")
    assert "currency changed" in clocked.cli("usage", status=2).stderr
    assert "H100 had no price" in clocked.cli("usage", "--from", "-30m").stderr


def test_usage_adds_up_with_the_audit_log_across_restarts_month_ends_and_daylight_saving(clocked):
    rules = {**policy(), "timezone": "Europe/Berlin"}
    clocked.set_clock("2025-03-29 00:00+01:00")
    clocked.start(rules)
    long = run(clocked, "vision", 2)
    clocked.set_clock("2025-03-30 01:30:07+01:00")
    share = run(clocked, "vision", 0.333)
    clocked.kill()
    clocked.set_clock("2025-03-31 23:59:59+02:00")
    clocked.start(rules)
    short = run(clocked, "speech", 1)
    clocked.stop()
    clocked.set_clock("2025-04-01 00:00:01+02:00")
    clocked.start(rules)
    end(clocked, short)
    clocked.set_clock("2025-10-27 00:00+01:00")
    end(clocked, long)
    wait_for(lambda: "promoted" in clocked.history(share), "the promotion")
    clocked.set_clock("2025-11-01 00:00:11+01:00")

    days = hours(clocked, "--period", "all", "--by", "day", "--team", "vision", key="period")
    assert [days[day][:2] for day in ("2025-03-29", "2025-03-30", "2025-03-31", "2025-10-26")] == [
        (48, 48), (46, 46), (48, 48), (50, 50)]
    records = ask(clocked, "audit")
    for period in ("2025-03", "2025-04", "last-month", "month", "2025-03-30", "last-week", "all"):
        report = ask(clocked, "usage", "--period", period, "--by", "team,user")
        limits = report["from"], report["until"]
        assert (held_by_report(report) == held_by_job_records(records, *limits)
                == held_by_usage_records(records, *limits) != {})
    for month in ("2025-03", "2025-04"):
        assert hours(clocked, "--period", month, "--team", "speech")["speech"][1] == 1 / 3600
    whole = ask(clocked, "usage", "--period", "all")["total"]["gpu_microseconds"]
    assert whole["owned"] == whole["used"] + whole["idle"] and whole["lent"] == whole["borrowed"]
    for by in ("day", "week,user", "month,model,team"):
        rows = ask(clocked, "usage", "--period", "all", "--by", by)["rows"]
        assert {name: sum(row["gpu_microseconds"][name] for row in rows) for name in whole} == whole
    clocked.cli("audit", "verify")


@needs_root
def test_each_user_has_their_gpu_hours_also_after_a_restart(clocked):
    clocked.set_clock("2025-05-01 09:00Z")
    clocked.start(policy(vision=2, speech=4), gpus="8xH100")
    jobs = [clocked.submit(until("end$GPUAAS_JOB_ID"), "--gpus", gpus, user=user)
            for user, gpus in ((RAJ, 4), (ANA, 2))]
    for job, moment in zip(jobs, ("09:15", "09:30")):
        clocked.set_clock(f"2025-05-01 {moment}Z")
        end(clocked, job)
    for _ in range(2):
        assert hours(clocked, "--period", "2025-05-01", "--by", "user", key="user",
                     figures=["used"]) == {None: (0,), ANA: (1,), RAJ: (1,)}
        clocked.stop()
        clocked.start(policy(vision=2, speech=4), gpus="8xH100")


def test_ownership_follows_the_policy_bookings_and_the_hardware(clocked):
    clocked.set_clock("2025-05-01 00:00Z")
    clocked.start(policy(vision="50%", speech=1))
    clocked.cli("book", "--team", "speech", "--gpus", 1, "--from", "2025-05-01T01:00:00Z",
                "--until", "2025-05-01T01:30:00Z")
    for moment in ("01:10", "02:00"):
        clocked.set_clock(f"2025-05-01 {moment}Z")
    clocked.stop()
    clocked.start(policy(vision="50%", speech=1), gpus="8xH100")
    clocked.set_clock("2025-05-01 03:00Z")
    reload(clocked, {"teams": {"vision": {"guarantee": 1}}})
    clocked.set_clock("2025-05-01 04:00Z")
    assert hours(clocked, figures=["owned"]) == {"vision": (2 * 2 + 4 + 1,), "speech": (3.5,)}


def test_an_end_that_nobody_saw_is_estimated_as_the_last_moment_that_was_watched(clocked):
    clocked.set_clock("2025-05-01 00:00Z")
    clocked.start(policy())
    lost, seen = run(clocked, "vision", 2), run(clocked, "speech", 1)
    clocked.set_clock("2025-05-01 02:00Z")
    end(clocked, seen)
    clocked.kill()
    pid = clocked.wait_pid(f"pid{lost}")
    for process in (parent_of(pid), pid):
        os.kill(process, signal.SIGKILL)
        wait_for(lambda: not is_alive(process), "the process to die")
    clocked.set_clock("2025-05-09 00:00Z")
    clocked.start(policy())
    clocked.wait_state(lost, "failed")
    assert hours(clocked, figures=["used", "estimated"]) == {"vision": (4, 4), "speech": (2, 0)}
    assert {record["job"]: record["details"]["estimated"]
            for record in ask(clocked, "audit", "--kind", "usage.ended")} == {lost: True,
                                                                              seen: False}


@needs_root
def test_of_other_teams_only_totals_are_reported(server):
    server.start(policy())
    for user in (ANA, RAJ):
        server.wait_state(server.submit("sleep 300", user=user), "running")
    period = "--until", ask(server, "usage")["until"]
    everything = ask(server, "usage", "--by", "team,user", *period)
    seen = ask(server, "usage", "--by", "team,user", *period, user=ANA)
    assert [(row["team"], row["user"]) for row in seen["rows"]] == [
        ("speech", None), ("vision", None), ("vision", ANA)]
    assert seen["total"] == everything["total"] and RAJ in json.dumps(everything)
    assert ask(server, "usage", "--user", RAJ, user=ANA)["rows"] == []
    assert ask(server, "usage", "--user", RAJ, user=RAJ)["total"]["used"] > 0
    for command in (["usage", "--by", "user", "--format", "csv"], ["inventory"]):
        shown = server.cli(*command, user=ANA).stdout
        assert ANA in shown and RAJ not in shown


def test_exports_hold_the_same_figures_and_no_formula(clocked, tmp_path):
    clocked.set_clock("2025-05-01 00:00Z")
    clocked.start({"teams": {"=1+1": {"guarantee": 3}},
                   "prices": {"currency": "@x", "guaranteed": 2}})
    run(clocked, "=1+1", 1)
    clocked.set_clock("2025-05-01 01:30Z")
    for name in ("usage.csv", "usage.xlsx"):
        clocked.cli("usage", "-o", tmp_path / name)
    with (tmp_path / "usage.csv").open(encoding="utf-8-sig") as file:
        row, = csv.DictReader(file)
    assert (row["team"], float(row["owned"]), float(row["cost"]), row["currency"]) == (
        "'=1+1", 4.5, 3, "'@x")
    _, cells = openpyxl.load_workbook(tmp_path / "usage.xlsx").active.rows
    assert [(cell.value, cell.data_type) for cell in cells[:3]] == [
        ("=1+1", "s"), (4.5, "n"), (1.5, "n")]
    assert "4.5000" in clocked.cli("usage").stdout


@pytest.mark.parametrize("prices, cause", [
    ({"guaranteed": 1}, "currency"), ({"currency": "EUR", "guaranteed": -1}, "guaranteed"),
    ({"currency": "EUR", "guaranteed": 1, "borowed": 1}, "did you mean 'borrowed'")])
def test_wrong_prices_are_refused(gpuaas, tmp_path, prices, cause):
    (tmp_path / "policy.yaml").write_text(json.dumps({**policy(), "prices": prices}))
    assert cause in gpuaas("policy", "check", "policy.yaml", status=2).stderr


def test_wrong_questions_are_refused_and_odd_ones_answered(server):
    server.start()
    for wrong, cause in [(["--by", "colour"], "colour"), (["--by", "day,month"], "one of"),
                         (["--period", "may"], "2030-01"), (["--from", "-1h", "--until", "-2h"],
                                                            "later"),
                         (["--period", "day", "--from", "-1h"], "not both"),
                         (["--team", "a", "--team", "b"], "twice")]:
        assert cause in server.cli("usage", *wrong, status=2).stderr
    for odd in (["--period", "2999-12"], ["--from", "9999-12-30"], ["--until", "-9999d"],
                ["--team", "a&b=%"]):
        assert ask(server, "usage", *odd)["rows"] == []
    assert "check the names" in server.cli("usage", "--team", "visoin").stderr


def test_the_inventory_lists_every_gpu_with_its_health_and_holder(server):
    server.start(policy(vision=2, speech=1))
    server.cli("drain", "--gpu", 3)
    job = run(server, "vision", 0.5)
    gpus = ask(server, "inventory")
    assert [(gpu["index"], gpu["model"], gpu["health"]) for gpu in gpus] == [
        (0, "H100", "healthy"), (1, "H100", "healthy"), (2, "H100", "healthy"),
        (3, "H100", "drained")]
    assert [(held["id"], held["share"]) for gpu in gpus for held in gpu["jobs"]] == [(job, 0.5)]
    assert f"vision (job {job}, " in server.cli("inventory").stdout
