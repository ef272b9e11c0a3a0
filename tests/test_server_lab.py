"""Users as teams of their own, and the policy that `gpuaas init` writes for a lab without teams."""

import json

import pytest

import audit
import serving
from serving import ANA, RAJ, STRANGER, needs_root, until, wait_for

server = serving.server

ENDLESS = "exec sleep 600"
HOUR = 3600
DAY = 24 * HOUR


def start_lab(server, may_raise=""):
    server.cli("init", "--no-teams", "--fake-gpus", "4xH100")
    path = server.folder / "etc/policy.yaml"
    path.write_text(path.read_text().replace("users: []", f"users: [{may_raise}]"))
    return server.start()


@needs_root
def test_users_take_turns_even_across_a_restart(server):
    start_lab(server)
    first = server.submit(until("go"), "--gpus", 4, user=ANA)
    jobs = [server.submit("id -un >> turns; sleep 0.2", "--gpus", 4, user=user)
            for user in (ANA, ANA, RAJ, STRANGER)]
    assert [server.job(job)["team"] for job in jobs] == [ANA, ANA, RAJ, STRANGER]
    server.stop()
    server.start()
    assert server.job(first)["state"] == "running"
    (server.work / "turns").touch()
    (server.work / "turns").chmod(0o666)
    server.touch("go")
    assert server.wait_lines("turns", 4) == [RAJ, STRANGER, ANA, ANA]


@needs_root
def test_raising_a_priority_needs_permission_and_goes_ahead_of_other_users(server):
    start_lab(server, may_raise=ANA)
    running = server.submit(ENDLESS, "--gpus", 4, user=RAJ)
    waiting = server.submit(ENDLESS, "--gpus", 4, user=STRANGER)
    for arguments, cause in [("--priority 1", "add daemon to team urgent"),
                             ("--priority urgent --team urgent", "in no team 'urgent'"),
                             (f"--team {ANA}", f"in no team '{ANA}'")]:
        assert cause in server.cli("submit", *arguments.split(), "true", user=RAJ, status=1).stderr
    assert "max_priority of each user" in server.cli("submit", "--team", RAJ, "--priority", 1,
                                                     "true", user=RAJ, status=2).stderr
    assert "below the min_priority" in server.cli("submit", "--team", "urgent", "true", user=ANA,
                                                  status=2).stderr
    usual = server.submit(ENDLESS, "--gpus", 4, user=ANA)
    assert server.job(usual)["team"] == ANA and "preempted" not in server.history(running)

    urgent = server.submit(ENDLESS, "--gpus", 4, "--priority", "urgent", user=ANA)
    assert server.wait_state(urgent, "running")["team"] == "urgent"
    assert [server.job(job)["state"] for job in (running, waiting, usual)] == ["waiting"] * 3


@needs_root
def test_a_shell_needs_no_leave_to_borrow(server):
    start_lab(server)
    shell = server.cli("shell", "--gpus", 2, "--", "sh", "-c", "echo $GPUAAS_GPUS", user=RAJ)
    assert shell.stdout == "2\n"


def simulate_lab(gpuaas, tmp_path, *jobs):
    """Each job is (id, user, submit, duration, gpus). Returns the times of each one's events."""
    gpuaas("init", "--no-teams", "--fake-gpus", "8xH100", "--output", "lab.yaml")
    audit.write_csv(tmp_path / "nodes.csv", [{"name": "n", "model": "H100", "gpus": 8}])
    audit.write_csv(tmp_path / "jobs.csv", [
        dict(zip(("id", "user", "submit", "duration", "gpus"), job), team=job[1]) for job in jobs])
    summary = gpuaas("simulate", "--policy", "lab.yaml", "--nodes", "nodes.csv", "--jobs",
                     "jobs.csv", "--events", "events", "--json").stdout
    assert "each_user" not in summary
    events = map(json.loads, (tmp_path / "events").read_text().splitlines())
    return {(event["job"], event["event"]): event["time"] for event in reversed(list(events))}


@pytest.mark.parametrize("width, wanted, arrival, longest_wait", [
    (8, 1, 60, DAY), (8, 8, 60, DAY), (1, 1, 60, HOUR), (1, 4, 60, HOUR), (1, 1, 5 * HOUR, DAY),
    (2, 2, 3 * DAY + 5 * HOUR, DAY)])
def test_nobody_holds_every_gpu_for_days_while_another_waits(gpuaas, tmp_path, width, wanted,
                                                             arrival, longest_wait):
    hog = [(f"h{i}", "hog", i, 30 * DAY, width) for i in range(50)]
    times = simulate_lab(gpuaas, tmp_path, *hog, ("late", "raj", arrival, HOUR, wanted))
    assert 0 < times["late", "start"] - arrival <= longest_wait + 120


@needs_root
def test_the_common_terms_hold_for_each_user_by_themselves(server):
    server.start({"each_user": {"limit": 1, "max_time_limit": "1h"},
                  "teams": {"vision": {"users": [STRANGER]}}})
    asked = server.cli("submit", "--dry-run", "--gpus", 2, "true", user=ANA, status=2)
    assert "limit" in asked.stderr
    assert [team["name"] for team in server.get("/status")["teams"]] == ["vision"]
    jobs = [server.submit(ENDLESS, user=user) for user in (ANA, ANA, RAJ)]
    assert [server.job(job)["state"] for job in jobs] == ["running", "waiting", "running"]
    assert server.job(jobs[1])["reason"] == "team-limit"
    assert server.job(jobs[0])["time_limit"] == HOUR
    assert [job["id"] for job in json.loads(server.cli("jobs", "--json", user=RAJ).stdout)] == [
        jobs[2]]
    assert server.job(server.submit(ENDLESS, "--gpus", 2, user=STRANGER))["team"] == "vision"
    assert "no team" in server.cli("submit", "--team", STRANGER, "true", user=STRANGER,
                                   status=2).stderr


@needs_root
def test_each_user_has_a_budget_of_their_own(server):
    rules = {"each_user": {"budget": {"gpu_hours": 0.001, "per": "month"}}}
    server.start(rules)
    first = server.submit(until("go"), "--gpus", 4, user=ANA)
    wait_for(lambda: server.get("/status")["teams"][0]["budget"]["spent"], "the budget")
    server.touch("go")
    server.wait_state(first, "succeeded")
    server.stop()
    server.start(rules)
    assert server.job(server.submit("true", user=ANA))["reason"] == "budget-spent"
    server.wait_state(server.submit("true", user=RAJ), "succeeded")


@needs_root
def test_a_user_does_not_get_into_a_team_by_having_its_name(server):
    server.start({"each_user": {}, "teams": {ANA: {"guarantee": 4, "users": [RAJ]}}})
    server.submit(ENDLESS, user=RAJ)
    assert "in no team" in server.cli("submit", "true", user=ANA, status=1).stderr
    assert json.loads(server.cli("jobs", "--json", user=ANA).stdout) == []


@pytest.mark.parametrize("text, cause", [
    ("each_user: {guarantee: 1}", "unknown key 'guarantee' in each_user"),
    ("each_user: {default_time_limit: 2h, max_time_limit: 1h}", "above its max_time_limit"),
    ("teams: {a: {min_priority: 0}}", "min_priority must be above 0"),
    ("teams: {a: {min_priority: 5, max_priority: 4}}", "above its max_priority")])
def test_terms_that_cannot_hold_are_refused(gpuaas, tmp_path, text, cause):
    (tmp_path / "p.yaml").write_text(text)
    assert cause in gpuaas("policy", "check", "p.yaml", status=2).stderr


def test_a_cluster_refuses_each_user(gpuaas, tmp_path):
    (tmp_path / "p.yaml").write_text("each_user: {}")
    assert "p.yaml:1: each_user is for a server" in gpuaas(
        "serve", "--state", "state", "--policy", "p.yaml", "--kubeconfig", "none", status=2).stderr
