"""Start estimates in the simulator, on a server and on Kubernetes. tests/latest has the bounds."""

import json
import os
import random

import pytest

from kube_story import Story, ask, node_of, policy
from serving import server, until, wait_for

__all__ = ["server"]

HOUR = 3600
MEMORY_MIB = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") >> 20
# With the default rules: from a time limit to the job being gone, and from room to a start.
TIME_TO_GO = 120 + 30
HANDOVER = 600 + 30


@pytest.fixture
def measure(gpuaas, tmp_path):
    def run(jobs, team="{guarantee: 4}", columns="time_limit", text=False, flag="--estimates"):
        (tmp_path / "policy.yaml").write_text(f"teams: {{a: {team}, b: {{}}}}\n")
        (tmp_path / "nodes.csv").write_text("name,model,gpus\nn1,H100,4\n")
        (tmp_path / "jobs.csv").write_text(
            "\n".join([f"id,team,submit,duration,gpus,{columns}", *jobs]) + "\n")
        output = gpuaas("simulate", "--policy", "policy.yaml", "--nodes", "nodes.csv", "--jobs",
                        "jobs.csv", flag, *([] if text else ["--json"])).stdout
        return output if text else json.loads(output)["estimates"]
    return run


def error_of(report):
    return report["known"]["estimate"]["mean_error_s"]


def test_with_nothing_to_go_by_the_start_is_unknown(measure):
    report = measure(["j1,a,0,1h,4,", "j2,a,10,1h,4,"])
    assert (report["jobs"], report["unknown"], report["bounds"], report["known"]) == (1, 1, 0, {})
    assert report["all"]["estimate"] == report["all"]["team_mean"]
    assert report["all"]["no_wait"]["mean_error_s"] == HOUR - 10


def test_time_limits_give_an_estimate_through_the_whole_line(measure):
    jobs = ["j1,a,0,1h,4,1h", "j2,a,10,1h,4,2h", "j3,a,20,1h,4,1h"]
    report = measure(jobs)
    assert (report["jobs"], report["unknown"], error_of(report)) == (2, 0, HOUR / 2)
    assert (report["bounds"], report["missed_bounds"]) == (2, 0)
    assert measure(jobs, flag="--estimates=2")["jobs"] == 1
    assert "Given a latest start: 2, missed: 0." in " ".join(measure(jobs, text=True).split())


def test_each_users_own_history_counts(measure):
    past = [f"{i},a,{i * 3}h,{'2h,4,ana' if i % 2 else '5m,4,raj'}" for i in range(20)]
    report = measure([*past, "20,a,100h,2h,4,ana", "21,a,6001m,1m,4,lee",
                      "22,a,200h,5m,4,raj", "23,a,12001m,1m,4,lee"], columns="user")
    assert (report["jobs"], report["unknown"], error_of(report)) == (2, 0, 0)


def test_a_job_that_has_outlasted_the_short_ones_is_taken_for_a_long_one(measure):
    past = [f"{i},a,{i * 3}h,{'1m' if i % 4 else '2h'},4," for i in range(12)]
    assert error_of(measure([*past, "20,a,100h,2h,4,", "21,a,6010m,1m,4,"])) == 0
    assert measure([*past, "20,a,100h,9h,4,", "21,a,103h,1m,4,"])["unknown"] == 1


@pytest.mark.parametrize("team, bounds", [
    ("{guarantee: 4}", 1), ("{}", 0), ("{guarantee: 4, user_limit: 4}", 0),
    ("{guarantee: 4, budget: {gpu_hours: 1000, per: week}}", 0)])
def test_only_what_is_certain_gets_a_latest_start(measure, team, bounds):
    report = measure(["j1,a,0,1h,4,1h,ana", "j2,a,10,1h,4,,ana"], team, "time_limit,user")
    assert (report["bounds"], error_of(report)) == (bounds, 0)


def test_a_bound_is_missed_if_the_team_submits_a_higher_priority(measure):
    report = measure(["j1,a,0,1h,4,1h,1", "j2,a,10,1h,4,1h,0", "j3,a,20,5h,4,,1"],
                     columns="time_limit,priority")
    assert (report["bounds"], report["missed_bounds"]) == (2, 1)


def test_futures_with_preemption_and_elastic_jobs_beat_the_teams_mean(measure):
    dice = random.Random(1)
    jobs = [f"{i},{dice.choice('ab')},{i * 700},{600 * size},{size},{dice.choice('1112')},"
            f"{dice.choice(['yes', 'yes', 'no'])},{dice.randrange(60)}"
            for i in range(150) for size in [dice.choice([1, 2, 2, 4])]]
    report = measure(jobs, "{guarantee: 2}", "max_replicas,requeue,stop_delay")
    assert report["jobs"] > 30
    assert error_of(report) < report["known"]["team_mean"]["mean_error_s"]


def test_a_job_beyond_the_front_of_a_long_queue_is_unknown(measure):
    report = measure([f"{i},a,0,1m,4,1m" for i in range(10_000)], flag="--estimates=9999")
    assert (report["jobs"], report["unknown"], report["bounds"]) == (1, 1, 0)


def settled_estimate(show):
    return wait_for(lambda: (found := show()["estimate"])["unknown"] != "busy" and found,
                    "an estimate")


def test_a_server_shows_the_expected_and_the_latest_start(server):
    server.start({"teams": {"a": {"guarantee": 4}}})
    first = server.submit(until("never"), "--team", "a", "--gpus", 4, "--time-limit", "1h")
    started_at = server.wait_state(first, "running")["started_at"]
    second = server.submit("true", "--team", "a", "--gpus", 4)
    third = server.submit("true", "--team", "a", "--gpus", 4)

    estimate = settled_estimate(lambda: server.job(second))
    assert estimate["expected_at"] == pytest.approx(started_at + HOUR, abs=0.01)
    latest_at = wait_for(lambda: server.job(second)["estimate"]["latest_at"], "a bound")
    assert latest_at == pytest.approx(started_at + HOUR + TIME_TO_GO + HANDOVER, abs=0.01)
    behind = settled_estimate(lambda: server.job(third))
    assert (behind["unknown"], behind["expected_at"], behind["latest_at"]) == (
        "no-history", None, None)
    assert server.job(first)["estimate"] is None

    def shows(words, *command):
        return wait_for(lambda: words in " ".join(server.cli(*command).stdout.split()), words)
    shows("Expected start: about", "jobs")
    shows("Expected start: unknown", "jobs")
    server.cli("cancel", third)
    server.cli("cancel", second)
    shows("at the latest", "submit", "--dry-run", "--team", "a", "--gpus", 4, "--", "true")


@pytest.mark.parametrize("field, amount", [("cpus", 6 * os.cpu_count() / 10),
                                           ("memory", MEMORY_MIB * 6 // 10)])
def test_a_dry_run_does_not_get_the_estimate_of_another_request(server, field, amount):
    def estimate(**more):
        return server.request("POST", "/api/v1/jobs/dry-run", {"gpus": 3, **more})[1]["estimate"]
    server.start()
    short = server.submit(until("never"), "--gpus", 3, "--time-limit", "1h")
    long = server.submit(until("never"), "--gpus", 1, "--time-limit", "5h", f"--{field}", amount)
    ends = [server.wait_state(job, "running")["started_at"] + hours * HOUR
            for job, hours in [(short, 1), (long, 5)]]
    assert wait_for(lambda: estimate()["expected_at"], "one") == pytest.approx(ends[0], abs=0.01)
    assert wait_for(lambda: estimate(**{field: amount})["expected_at"],
                    "the other") == pytest.approx(ends[1], abs=0.01)


def test_a_pause_withdraws_a_latest_start_at_once(server):
    server.start({"teams": {"a": {"guarantee": 4}}})
    server.submit(until("never"), "--team", "a", "--gpus", 4, "--time-limit", "1h")
    job = server.submit("true", "--team", "a", "--gpus", 4)
    wait_for(lambda: server.job(job)["estimate"]["latest_at"], "a bound")
    assert server.request("POST", "/api/v1/pause")[0] == 200
    assert server.job(job)["estimate"]["latest_at"] is None


@pytest.mark.parametrize("restarts", [False, True], ids=["as-jobs-end", "from-the-ledger"])
def test_a_server_learns_how_long_jobs_run(server, restarts):
    server.start()
    past = server.wait_state(server.submit("sleep 3", "--name", "train-1"), "succeeded")
    if restarts:
        server.stop()
        server.start()
    for attempt in range(10):
        holder = server.submit(until("never"), "--name", f"train-{attempt}", "--gpus", 1)
        waiter = server.submit("true", "--gpus", 4)
        estimate = settled_estimate(lambda job=waiter: server.job(job))
        started_at = server.job(holder)["started_at"]
        # On a slow machine, the job may have outlasted its one predecessor already.
        if estimate["made_at"] - started_at < 3:
            break
        server.cli("cancel", waiter)
        server.cli("cancel", holder)
    assert estimate["expected_at"] >= started_at + past["ended_at"] - past["started_at"] - 0.01


def test_pods_get_estimates_within_their_constraints(cluster):
    story = Story(cluster, 2, policy(a=16))
    story.run("short", "a", 8, labels=ask(time_limit="1h"))
    long = story.run("long", "a", 8, labels=ask(time_limit="5h"))
    cluster.pod("any", "a", 8, labels=ask(time_limit="9h"))
    story.wait(lambda: len(story.jobs()) == 3, "the third job")
    cluster.pod("picky", "a", 8, nodeSelector={"kubernetes.io/hostname": node_of(long)})
    story.wait(lambda: len(story.jobs()) == 4, "every job")

    short_ends_at = story.job("short")["started_at"] + HOUR
    assert settled_estimate(lambda: story.job("any"))["expected_at"] == pytest.approx(
        short_ends_at, abs=0.01)
    assert wait_for(lambda: story.job("any")["estimate"]["latest_at"], "a bound") > short_ends_at
    picky = settled_estimate(lambda: story.job("picky"))
    assert picky["expected_at"] == pytest.approx(story.job("long")["started_at"] + 5 * HOUR,
                                                 abs=0.01)
    assert picky["latest_at"] is None
