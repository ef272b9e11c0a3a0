"""Changing the policy of a running server, and asking first what a change would do."""

import contextlib
import json
import os
import signal
import sqlite3

import pytest

import serving
from serving import ANA, needs_root, policy, wait_for
from test_server_conformance import (assert_waits, end, let_a_second_pass, noting, states, submit,
                                     submit_many)

server = serving.server


def write(server, rules, name="policy.yaml"):
    path = server.folder / name
    path.write_text(rules if isinstance(rules, str) else json.dumps(rules, indent=1))
    path.chmod(0o644)
    return path


def reload(server, rules):
    write(server, rules)
    return json.loads(server.cli("policy", "reload", "--json").stdout)


def diff(server, rules):
    return json.loads(server.cli("policy", "diff", write(server, rules, "new.yaml"),
                                 "--json").stdout)


def effects(server, rules):
    return {job["id"]: job["effect"] for job in diff(server, rules)["jobs"]}


def owned(server):
    return {team["name"]: team["owned"] for team in server.get("/status")["teams"]}


def limited_to(gpus):
    return {"teams": {"vision": {"limit": gpus}, "speech": {}}}


def test_a_raised_limit_starts_waiting_jobs_and_restarts_none(server):
    server.start(limited_to(4), gpus="8xH100")
    jobs = submit_many(server, "vision", 6)
    assert states(server, jobs) == ["running"] * 4 + ["waiting"] * 2
    assert effects(server, limited_to(6)) == {job: "started" for job in jobs[4:]}
    write(server, limited_to(6))
    server.process.send_signal(signal.SIGHUP)
    server.wait_state(jobs[-1], "running")
    assert [server.history(job) for job in jobs] == [["submitted", "started"]] * 6
    assert "changed: teams.vision.limit: 4 -> 6\n" in server.log()


def test_a_lowered_guarantee_demotes_standard_jobs_and_spares_protected_ones(server):
    server.start(policy(vision=4, speech=0))
    standard = submit(server, "vision", 2)
    protected = submit(server, "vision", 2, "--class", "protected")
    lowered = policy(vision=1, speech=0)
    assert effects(server, lowered) == {standard: "demoted"}
    assert reload(server, lowered)["changes"] == ["teams.vision.guarantee: 4 -> 1"]
    assert server.history(standard) == ["submitted", "started", "demoted"]
    assert server.history(protected) == ["submitted", "started"]
    assert states(server, [standard, protected]) == ["running"] * 2
    assert effects(server, policy(vision=4, speech=0)) == {standard: "promoted"}


def everything_but_estimates(server):
    jobs = [{**job, "estimate": None} for job in server.get("/jobs")]
    return jobs, server.get("/status"), server.log()


def test_diff_changes_nothing_and_says_what_a_reload_then_does(server):
    server.start(policy(vision=4, speech=0))
    first, second = submit(server, "vision", 2), submit(server, "vision", 2)
    claimant = submit(server, "speech", 2)
    too_large = submit(server, "vision", 4, "--class", "protected", "--priority", "-1")
    before = everything_but_estimates(server)

    assert effects(server, policy(vision=4, speech=0)) == {}
    assert effects(server, policy()) == {second: "preempted", claimant: "started",
                                         too_large: "cannot-run"}
    shown = server.cli("policy", "diff", server.folder / "new.yaml").stdout
    assert "vision: ITS LARGEST GUARANTEED JOB SHRINKS\n" in shown and "speech:\n" in shown
    assert all(words in shown for words in ("be preempted", "be started", "never run"))
    dedicated = {"teams": {"vision": {}, "speech": {"nodes": ["*"]}}}
    assert diff(server, dedicated)["teams"][0]["after"] == []
    assert everything_but_estimates(server) == before

    reload(server, policy())
    server.wait_state(claimant, "running")
    assert "preempted" in server.history(second)
    assert server.history(first) == ["submitted", "started"]
    assert_waits(server, too_large, "cannot-run")


def test_diff_says_whose_replica_it_would_stop(server):
    server.start(policy(vision=4, speech=0))
    job = submit(server, "vision", 2, "--replicas", "1-2")
    submit(server, "speech", 2)
    stopped, started = diff(server, policy())["jobs"]
    assert (stopped["core"], stopped["effect"], started["core"]) == (job, "preempted", None)
    shown = server.cli("policy", "diff", server.folder / "new.yaml").stdout
    assert f"(a replica of job {job})" in shown


def test_diff_preempts_nothing_while_preemption_is_paused(server):
    server.start(policy(vision=4, speech=0))
    running = submit(server, "vision", 4)
    submit(server, "speech", 2)
    server.cli("pause")
    assert effects(server, policy()) == {running: "demoted"}
    assert "paused" in server.cli("policy", "diff", server.folder / "new.yaml").stdout


def test_a_broken_file_is_refused_whole_until_it_is_mended(server):
    server.start(policy())
    path = write(server, "teams:\n  vision: {guarantee: 4}\n  speech: {guarantees: 0}\n")
    told = server.cli("policy", "reload", status=2).stderr
    [warning] = server.get("/status")["warnings"]
    assert warning.startswith(f"{path}:3: ") and "guarantees" in warning and warning in told
    server.process.send_signal(signal.SIGHUP)
    wait_for(lambda: server.log().count(warning) == 2, "the second refusal")
    assert f"{path}:3: " in server.cli("policy", "diff", path, status=2).stderr

    path.unlink()
    assert "cannot read" in server.cli("policy", "reload", status=2).stderr
    os.mkfifo(path)
    assert "not a regular file" in server.cli("policy", "reload", status=2).stderr
    path.unlink()
    assert owned(server) == {"vision": 2, "speech": 2}
    assert reload(server, policy())["changes"] == []
    assert server.get("/status")["warnings"] == []


def test_a_policy_that_disagrees_with_the_hardware_is_applied_with_its_warnings(server):
    server.start(policy())
    rules = {"teams": {"vision": {"guarantee": 3}, "audio": {"guarantee": {"A100": 1}}}}
    assert "A100" in diff(server, rules)["warnings"][0]
    answer = reload(server, rules)
    assert "teams.audio: (absent) -> {guarantee: {A100: 1}}" in answer["changes"]
    assert "teams.vision.users: [nobody] -> (absent)" in answer["changes"]
    [warning] = answer["warnings"]
    assert warning in server.log() and server.get("/status")["warnings"] == [warning]
    assert owned(server) == {"vision": 3, "audio": 0}


def test_a_server_with_no_policy_can_try_one_but_not_reload(server):
    server.start()
    job = submit(server, "vision", 2)
    server.process.send_signal(signal.SIGHUP)
    wait_for(lambda: "no policy file to read" in server.log(), "the refusal")
    assert "--policy FILE" in server.cli("policy", "reload", status=2).stderr
    assert effects(server, policy()) == {job: "promoted"}


@needs_root
def test_a_user_cannot_raise_their_teams_guarantee(server):
    server.start(policy(vision=4, speech=0), gpus="8xH100")
    raised = write(server, policy(vision=8, speech=0))
    for arguments in (["reload"], ["diff", raised]):
        assert "only the admin" in server.cli("policy", *arguments, user=ANA, status=1).stderr
    server.cli("submit", "--gpus", 8, "--class", "protected", "true", user=ANA, status=2)
    assert owned(server)["vision"] == 4
    server.cli("policy", "reload")
    assert owned(server)["vision"] == 8


def test_the_service_takes_only_the_text_of_a_policy(server):
    server.start(policy())
    path = str(server.folder / "policy.yaml")
    for body in ({}, {"name": path}, {"text": 1}, {"text": "", "name": path}, "[",
                 {"text": "teams: {a: {}}", "path": path}, {"text": "teams: {a: {}}\0"}):
        status, answer = server.request("POST", "/api/v1/policy/diff", body)
        assert (status, answer["error"]) == (400, "input"), body
    assert server.request("POST", "/api/v1/policy/diff", {"text": "teams: {a: {}}"})[0] == 200


def test_two_files_are_compared_with_no_service(server):
    nodes = write(server, "name,model,gpus\n" + "".join(f"n{i},H100,8\n" for i in range(6)),
                  "nodes.csv")

    def owning(name, **teams):
        return write(server, {"teams": {team: {"guarantee": gpus} for team, gpus in teams.items()}},
                     name)

    old = owning("old.yaml", halved=16, trimmed=12, grown=4, gone=2)
    new = owning("new.yaml", halved=15, trimmed=8, grown=8, added=1)
    found = json.loads(server.cli("policy", "diff", old, new, "--nodes", nodes, "--json").stdout)
    teams = {team["name"]: team for team in found["teams"]}
    assert {name: team["largest_job_shrinks"] for name, team in teams.items()} == {
        "halved": True, "trimmed": False, "grown": False, "gone": True, "added": False}
    assert [teams["halved"][side][0]["largest_job"] for side in ("before", "after")] == [
        {"replicas": 2, "gpus": 8}, {"replicas": 1, "gpus": 8}]
    assert teams["gone"]["after"] is teams["added"]["before"] is None
    assert "jobs" not in found
    for wrong in ([old, new], [new, "--nodes", nodes], []):
        assert "use it as" in server.cli("policy", "diff", *wrong, status=2).stderr


def saved_teams(server):
    server.get("/status")
    with contextlib.closing(sqlite3.connect(server.state / "ledger.db")) as ledger:
        return [team for team, in ledger.execute("SELECT team FROM recent_borrowing")]


@pytest.mark.parametrize("change", ["reload", "regrouping", "restart", "crash", "no policy"])
def test_the_team_that_has_just_borrowed_still_goes_second(server, change):
    teams = {"vision": {}, "speech": {}, "audio": {}}
    half_life = "100s" if change == "crash" else "1d"
    rules = None if change == "no policy" else {"teams": teams,
                                                "fairness": {"half_life": half_life}}
    server.start(rules)
    earlier = submit(server, "vision", 4)
    let_a_second_pass(server)
    end(server, earlier)
    if change == "reload":
        reload(server, {"teams": dict(reversed(teams.items()))})
    elif change == "regrouping":
        reload(server, {"teams": {**teams, "lab": {}, "vision": {"parent": "lab"}}})
    elif change == "crash":
        wait_for(lambda: saved_teams(server) == ["vision"], "the save")
        server.kill()
        server.start(rules)
    else:
        server.stop()
        server.start(rules)
    in_the_way = submit(server, "audio", 4)
    submit(server, "vision", 4, script=noting("vision"))
    submit(server, "speech", 4, script=noting("speech"))
    end(server, in_the_way)
    assert server.wait_lines("order", 2) == ["speech", "vision"]
