"""`gpuaas why` and --dry-run on a server. Each kind of suggestion is followed to a start."""

import contextlib
import json
import re
import sqlite3

import pytest

import serving
from serving import ANA, RAJ, needs_root, policy, wait_for
from standins.nvml import machine_with
from test_server_budgets import budget, with_budget
from test_server_conformance import ENDLESS, end, owning_nothing, serve, submit

server = serving.server


def why(server, job, **options):
    return json.loads(server.cli("why", "--json", job, **options).stdout)


def told(server, job, **options):
    """With spans of seconds made alike."""
    return re.sub(r"\b\d+s\b", "Ns", server.cli("why", job, **options).stdout).splitlines()


def suggested(answer):
    return [(found["change"], found["value"]) for found in answer["suggestions"]]


def follow(server, team, request, expected):
    """Queues the request, and then does what each suggestion says in its place."""
    def send(fields):
        status, job = server.request("POST", "/api/v1/jobs", {
            "command": ["/bin/sleep", "600"], "team": team, **fields})
        assert status == 200, job
        return job
    foreseen = server.request("POST", "/api/v1/jobs/dry-run", {"team": team, **request})[1]
    job = send(request)["id"]
    answer = why(server, job)
    assert suggested(answer) == suggested(foreseen) == expected and answer["all_tried"]
    line = told(server, job)[-1]
    end(server, job)
    for change, value in expected:
        changed = send({**request, change: value})
        assert changed["state"] == "running", changed
        end(server, changed["id"])
    return line


def test_a_waiting_job_is_told_its_place_who_has_the_gpus_and_what_is_idle(server):
    server.start(policy(vision=4, speech=4), gpus="8xH100")
    sweep = submit(server, "vision", 3, "--name", "sweep-7", "--time-limit", "35m")
    submit(server, "vision", 1)
    submit(server, "speech", 2)
    submit(server, "vision", 4)
    job = submit(server, "vision", 4, "--name", "train-42")
    first, *rest = told(server, "train-42")
    assert re.fullmatch(r"train-42 \(job 5\) (waits|has waited Ns) for 4 × H100\. "
                        r"It is 2nd in vision's line\.", first)
    user = server.job(sweep)["user"]
    assert rest[:2] == [
        f"vision owns 4 and is using 4 (sweep-7: 3, {user}, at most 35m more; job 2: 1, {user}).",
        "It can't borrow: only 2 × H100 are idle."]
    assert rest[2].startswith("Expected start: ")
    assert rest[3:] == ["To start now: ask for 2 GPUs."]

    submit(server, "speech", 1)
    submit(server, "vision", 4, "--priority", "-1")
    answer = why(server, job)
    assert (answer["place"], answer["reason"], answer["ownership"]) == (
        2, "no-idle-gpus", "guarantee-in-use")
    assert answer["idle"] == [{"model": "H100", "gpus": 1, "nodes": 1, "most_on_a_node": 1}]
    assert [(held["id"], held["gpus"]) for held in answer["guarantee"]["jobs"]] == [(1, 3), (2, 1)]
    end(server, 4)
    assert why(server, job)["place"] == 1


def test_equal_jobs_are_told_their_places_and_start_in_that_order(server):
    server.start(policy(vision=4, speech=0))
    running = submit(server, "vision", 4)
    line = [submit(server, "vision", 4) for _ in range(3)]
    for job, place in zip(line, ("1st", "2nd", "3rd")):
        assert told(server, job)[0].endswith(f"It is {place} in vision's line.")
    for job in line:
        end(server, running)
        running = server.wait_state(job, "running")["id"]


@pytest.mark.parametrize("owner, before, after", [
    ({}, "with 5 idle to borrow", "with 3 idle to borrow"),
    ({"guarantee": 3, "lend_limit": 0}, "lend 4 of what is idle", "lend 2 of what is idle"),
])
def test_a_waiting_jobs_numbers_follow_what_others_take(server, owner, before, after):
    server.start({"teams": {"vision": {}, "speech": {}, "owner": owner}}, gpus="8xH100")
    submit(server, "speech", 1 if owner else 3)
    job = submit(server, "vision", 5 if owner else 6)
    assert before in server.job(job)["message"]
    submit(server, "speech", 2)
    assert after in " ".join(server.cli("jobs").stdout.split())


def test_a_wait_beside_idle_gpus_of_another_model_is_put_down_to_its_limit(server):
    server.start({"teams": {"vision": {"limit": {"H100": 1}}, "speech": {}}}, gpus="4xH100,4xA100")
    submit(server, "speech", 4, "--model", "A100")
    job = server.job(submit(server, "vision", 2))
    assert job["reason"] == "team-limit" and "limit of 1 GPU" in job["message"]


def test_an_elastic_job_is_told_of_the_model_that_it_runs_on(server):
    server.start({"teams": {"vision": {"guarantee": {"H100": 4}}}}, gpus="4xH100,2xA100")
    submit(server, "vision", 3)
    submit(server, "vision", 4, "--model", "H100")
    core = submit(server, "vision", 1, "--model", "A100|H100", "--replicas", "1-3")
    assert told(server, core)[1] == (
        "It is borrowing, because team vision owns no GPUs (A100) that it could use.")
    assert "It can't borrow: no A100 is idle." in told(server, core + 2)


def test_an_exclusive_job_is_told_that_its_team_owns_no_whole_node(server):
    server.start({"teams": {"vision": {"guarantee": {"H100": 4}}}}, gpus="8xH100,2xA100")
    submit(server, "vision")
    assert told(server, submit(server, "vision", 1, "--exclusive"))[1:3] == [
        "It is exclusive, and vision owns too few whole nodes that it fits on.",
        "It can't borrow: it needs a node (A100) to itself, and too few are empty."]


def test_fewer_gpus_or_another_model_start_a_job(server):
    server.start(owning_nothing(), gpus="4xH100,4xA100,2xT4")
    submit(server, "speech", 1, "--model", "H100")
    line = follow(server, "vision", {"gpus": 4, "model": "H100"}, [("gpus", 3), ("model", "A100")])
    assert line == "To start now: ask for 3 GPUs, or use --model A100."


def test_fewer_or_smaller_replicas_start_a_job(server):
    server.start(owning_nothing(), gpus="8xH100")
    submit(server, "speech", 3)
    line = follow(server, "vision", {"gpus": 2, "replicas": 4}, [("gpus", 1), ("replicas", 2)])
    assert line == "To start now: ask for 1 GPU per replica, or ask for 2 replicas."


def test_dropping_a_constraint_starts_a_job(server, build):
    serve(server, env=machine_with(build, "NVIDIA T4,15360,0:1", "NVIDIA T4,15360,0:2",
                                   "NVIDIA L40S,46068,0:3"))
    submit(server, "speech", 1, "--model", "L40S")
    assert follow(server, "vision", {"gpu_memory": "40G"}, [("gpu_memory", None)]) == (
        "To start now: drop --gpu-memory.")
    follow(server, "vision", {"exclusive": True}, [("exclusive", None)])


def test_a_protected_job_is_offered_borrowing(server):
    server.start(policy())
    submit(server, "vision", 2)
    follow(server, "vision", {"class": "protected"}, [("class", "standard")])


@pytest.mark.parametrize("terms, expected", [
    ({}, [("time_limit", "45m"), ("class", "opportunistic")]),
    ({"classes": ["standard"]}, [("time_limit", "45m")]),
])
def test_a_hold_is_filled_in_the_ways_that_the_team_may(server, terms, expected):
    server.start({"teams": {"vision": terms, "speech": {}}, "queueing": {"hold_after": "0.2s"}})
    submit(server, "vision", 2, "--time-limit", "1h")
    large = submit(server, "speech", 4)
    wait_for(lambda: server.job(large)["reason"] == "holding", "the hold")
    follow(server, "vision", {"gpus": 2}, expected)
    assert server.job(large)["reason"] == "holding"


def test_idle_gpus_that_a_limit_forbids_are_not_suggested(server):
    server.start({"teams": {"vision": {"limit": 4}}}, gpus="8xH100")
    submit(server, "vision", 3)
    follow(server, "vision", {"gpus": 4}, [("gpus", 1)])
    job = submit(server, "vision", 4)
    submit(server, "vision", 1)
    assert "team vision has none left under its limit of 4 GPUs." in told(server, job)[2]
    follow(server, "vision", {"gpus": 4}, [])


def test_what_would_first_preempt_is_not_offered_as_starting_now(server):
    server.start({"teams": {"vision": {"guarantee": 4}, "speech": {}}})
    submit(server, "vision", 2)
    borrower = submit(server, "speech", 1)
    follow(server, "vision", {"gpus": 4}, [("gpus", 1)])
    assert server.history(borrower) == ["submitted", "started"]


@needs_root
def test_a_borrower_is_told_who_can_preempt_it_and_then_who_did(server):
    server.start(policy())
    job = server.submit(ENDLESS, "--gpus", 4, user=ANA)
    _, cause, who = told(server, job, user=ANA)
    assert cause.startswith("It is borrowing")
    assert who.startswith("It can be preempted, with Ns of notice, by an owner "
                          "(vision has 2 unused, speech 2), a higher priority in vision, or ")
    assert {"team": "speech", "unused": 2} in why(server, job)["lenders"]

    owner = server.submit(ENDLESS, "--gpus", 2, user=RAJ)
    server.wait_state(owner, "running")
    assert told(server, owner)[1:] == [
        "It is guaranteed: only a higher priority in speech can preempt it."]
    events = {event["event"]: event["time"] for event in server.job(job)["events"]}
    assert why(server, job)["preempted"] == {
        "times": 1, "rule": "reclaim", "for": owner, "team": "speech", "at": events["preempted"],
        "lost": pytest.approx(events["preempted"] - events["started"], abs=0.002)}
    assert (f"It was preempted Ns ago for job {owner} of team speech "
            "(reclaim: an owner takes back its GPUs).") in told(server, job)
    assert why(server, job, user=ANA)["preempted"]["for"] is None
    assert "for a job of team speech (reclaim" in server.cli("why", job, user=ANA).stdout
    server.cli("why", owner, user=ANA, status=2)
    end(server, job)
    assert why(server, job)["preempted"]["rule"] == "reclaim"


@needs_root
def test_another_teams_job_is_known_only_by_its_team(server):
    server.start({**policy(vision=0, speech=0), "queueing": {"hold_after": "0.2s"}})
    server.submit(ENDLESS, "--gpus", 2, user=ANA)
    large = server.submit(ENDLESS, "--gpus", 4, "--name", "secret", user=RAJ)
    wait_for(lambda: server.job(large)["reason"] == "holding", "the hold")
    foreseen = server.cli("run", "--dry-run", user=ANA).stdout
    for text in (foreseen, server.cli("why", server.submit(ENDLESS, user=ANA), user=ANA).stdout):
        assert "is held for a job of team speech." in text
    assert "no job is called" in server.cli("why", "secret", user=ANA, status=2).stderr
    server.cli("run", "--dry-run", "--team", "speech", user=ANA, status=1)


def test_ended_jobs_and_names(server):
    server.start(gpus="2xH100")
    for status in (0, 3):
        server.wait_state(server.submit(f"exit {status}", "--name", "ab"),
                          *serving.ENDED)
    assert told(server, "ab") == ["ab (job 2) failed with exit status 3.",
                                  "It ended Ns ago, after running for Ns on 1 × H100."]
    live = server.submit(ENDLESS, "--name", "ab")
    assert why(server, "ab")["id"] == live
    server.submit(ENDLESS, "--name", "ab")
    assert "2 jobs are called 'ab'" in server.cli("why", "ab", status=2).stderr
    assert "no job is called 'c'" in server.cli("why", "c", status=2).stderr
    assert "no job 99" in server.cli("why", 99, status=2).stderr


def dump(server):
    with contextlib.closing(sqlite3.connect(server.state / "ledger.db")) as ledger:
        return [line for line in ledger.iterdump() if "recent_borrowing" not in line]


def test_a_dry_run_foretells_and_leaves_no_trace(server):
    server.start(policy(grace="10m"))
    borrower = server.submit(f"echo >ready; {ENDLESS}", "--team", "speech", "--gpus", 3)
    server.wait_lines("ready")
    before = dump(server)

    def dry_run(command, *arguments, **options):
        return server.cli(command, "--dry-run", "--team", "vision", *arguments, **options)
    assert dry_run("run", "--", "touch", "ran").stdout.startswith(
        "It would start now, on 1 × H100.\nIt would be guaranteed")
    assert "Other jobs would be preempted for it, and have 10m to stop." in dry_run(
        "submit", "--gpus", 2).stdout
    answer = json.loads(dry_run("submit", "--gpus", 3, "--json").stdout)
    assert (answer["id"], answer["state"], suggested(answer)) == (None, "waiting", [("gpus", 1)])
    assert "could never run" in dry_run("run", "--gpus", 5, status=2).stderr
    assert dump(server) == before and not (server.work / "ran").exists()
    assert submit(server, "vision", 1) == borrower + 1


def test_a_dry_run_with_no_policy_makes_no_team(server):
    server.start(gpus="2xH100")
    assert server.cli("run", "--dry-run", "--exclusive").stdout.startswith(
        "It would start now, on 2 × H100.")
    submit(server, "first", 1)
    lines = server.cli("run", "--dry-run", "--team", "second", "--gpus", 2).stdout.splitlines()
    assert lines[:2] == ["It would wait for 2 × H100.", "Only 1 × H100 is idle."]
    assert [team["name"] for team in server.get("/status")["teams"]] == ["first"]


def test_a_first_dry_run_of_a_user_knows_of_a_pause(server):
    server.start()
    submit(server, "first", 4, "--class", "opportunistic")

    def reason():
        return json.loads(server.cli("submit", "--dry-run", "--json").stdout)["reason"]
    assert reason() == "victims-stopping"
    server.cli("pause")
    assert reason() == "no-idle-gpus"


def test_a_first_dry_run_of_a_user_knows_of_spent_budgets(server):
    server.start(with_budget(0.001, each_user={}))
    spender = submit(server, "vision", 4)
    wait_for(lambda: budget(server)["spent"], "the budget to be spent")
    end(server, spender)
    assert server.job(submit(server, "vision", 2))["reason"] == "budget-spent"
    assert server.cli("run", "--dry-run", "--gpus", 4).stdout.startswith("It would start now")


def test_run_explains_its_wait_once(server):
    server.start(policy())
    holder = submit(server, "vision", 3)
    client = server.spawn("run", "--team", "vision", "--gpus", 3, "true")
    lines = [client.stderr.readline() for _ in range(5)]
    assert "It is 1st in vision's line." in lines[0]
    assert lines[-1] == "gpuaas: To start now: ask for 1 GPU.\n"
    end(server, holder)
    assert client.stderr.readline().startswith("gpuaas: job 2 started")
    assert client.wait(serving.PATIENCE_S) == 0
