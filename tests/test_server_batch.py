"""Following, waiting, holds, priorities, dependencies and reruns, with real processes."""

import contextlib
import json
import sqlite3

import pytest

import serving
from serving import ANA, PATIENCE_S, RAJ, STRANGER, needs_root, policy, until, wait_for

server = serving.server

LEAD = "sys"


def team_of_three():
    """ANA and STRANGER are in vision, which LEAD leads. RAJ is in another team."""
    rules = policy()
    rules["teams"]["vision"].update(users=[ANA, STRANGER], leads=[LEAD], max_priority=50)
    return rules


def audited(server, kind):
    records = json.loads(server.cli("audit", "--all", "--json", "--kind", kind).stdout)
    return [(record["job"], record["actor"]) for record in records]


def reason_of(server, job):
    found = server.job(job)
    assert found["state"] == "waiting"
    return found["reason"]


def read_until(client, text):
    lines = []
    while not lines or text not in lines[-1]:
        lines.append(client.stdout.readline())
        assert lines[-1], lines
    return lines


@needs_root
def test_a_followed_log_goes_on_through_restarts_of_the_job_and_the_service(server):
    server.start(policy())
    job = server.submit(f"echo run $GPUAAS_RESTART_COUNT; {until('a')}; echo unseen; touch b; "
                        f"{until('c')}; printf last", "--gpus", 4, user=ANA)
    follower = server.spawn("logs", "-f", job, user=ANA)
    seen = read_until(follower, "run 0")
    server.submit("true", "--gpus", 2, user=RAJ)
    seen += read_until(follower, "run 1")
    server.kill()
    assert "the service is down" in follower.stderr.readline()
    server.touch("a")
    wait_for((server.work / "b").exists, "the job to go on")
    server.start(policy())
    seen += read_until(follower, "unseen")
    server.touch("c")
    assert follower.wait(PATIENCE_S) == 0
    assert "".join(seen) + follower.stdout.read() == server.job_log(job)
    assert server.job_log(job).endswith("unseen\nlast")
    assert server.cli("logs", "-f", job, user=ANA).stdout == server.job_log(job)
    server.cli("logs", "-f", job, user=RAJ, status=2)


def test_following_ends_when_its_reader_has_gone(server):
    server.start()
    follower = server.spawn("logs", "-f", server.submit("echo only; sleep 600"))
    read_until(follower, "only")
    follower.stdout.close()
    assert follower.wait(PATIENCE_S) == 0


def test_wait_exits_as_the_first_job_that_did_not_succeed(server):
    server.start()
    good, bad, worse = (server.submit(f"exit {status}") for status in (0, 3, 7))
    assert server.cli("wait", good).stderr == ""
    assert f"job {bad} failed with exit status 3" in server.cli("wait", bad, status=3).stderr
    jobs = json.loads(server.cli("wait", "--json", good, worse, bad, status=7).stdout)
    assert [job["exit_status"] for job in jobs] == [0, 7, 3]

    polite = server.submit("trap 'exit 0' TERM; echo >ready; sleep 600 & wait")
    server.wait_lines("ready")
    for timeout in ("0", "0.2s"):
        late = server.cli("wait", "--timeout", timeout, bad, polite, status=124)
        assert f"job {polite} is still running" in late.stderr
    assert "no job 99" in server.cli("wait", polite, 99, status=2).stderr
    assert "takes a duration" in server.cli("wait", "--timeout", "soon", good, status=2).stderr
    server.cli("cancel", polite)
    assert "cancelled" in server.cli("wait", polite, status=1).stderr


def test_wait_outlasts_the_service(server):
    server.start()
    failed = server.wait_state(server.submit("exit 4"), "failed")["id"]
    job = server.submit(f"echo >ready; {until('go')}; exit 5")
    server.wait_lines("ready")
    waiter = server.spawn("wait", "--json", failed, job)
    assert "exit status 4" in waiter.stderr.readline()
    server.kill()
    assert "the service is down" in waiter.stderr.readline()
    server.touch("go")
    server.start()
    out, _ = waiter.communicate(timeout=PATIENCE_S)
    assert (waiter.returncode, json.loads(out)[1]["exit_status"]) == (4, 5)


def test_a_held_job_is_passed_over_until_it_is_released(server):
    server.start()
    first = server.submit(until("go"), "--gpus", 4)
    held, elastic, other = (server.submit("true", *options)
                            for options in ((), ("--replicas", "1-2"), ()))
    born_held = server.submit("true", "--hold")
    assert "only a waiting job" in server.cli("hold", first, held, elastic, status=2).stderr
    assert "is not held" in server.cli("release", other, status=2).stderr
    assert "only an extra" in server.cli("hold", elastic + 1, status=2).stderr
    server.kill()
    server.start()
    server.touch("go")
    server.cli("wait", other)
    assert [reason_of(server, job) for job in (held, elastic, born_held)] == ["on-hold"] * 3
    assert reason_of(server, elastic + 1) == "core-waits"
    assert "It is held by" in server.cli("why", held).stdout
    server.cli("release", held, elastic, born_held)
    server.cli("wait", held, elastic, born_held)
    assert server.history(held) == ["submitted", "held", "released", "started", "ended"]


@needs_root
def test_a_new_priority_changes_the_order_within_the_teams_terms(server):
    server.start(team_of_three())
    running = server.submit(until("go"), "--gpus", 4, "--priority", 50, user=ANA)
    jobs = [server.submit(f"echo {name} >>order", "--gpus", 4, user=ANA) for name in "abc"]
    for arguments, cause in (((jobs[1], "--to", "urgent"), "max_priority"),
                             ((jobs[1], "--to", "urgnet"), "urgent"),
                             ((jobs[1],), "priority is missing"),
                             ((running, "--to", 1), "only a waiting job")):
        assert cause in server.cli("priority", *arguments, user=ANA, status=2).stderr
    server.cli("priority", "--to", -1, jobs[0], user=ANA)
    server.cli("priority", "--to", 50, jobs[2], user=ANA)
    assert server.get(f"/jobs/{jobs[2]}/why")["place"] == 1
    server.kill()
    server.start(team_of_three())
    server.touch("go")
    assert server.wait_lines("order", 3) == ["c", "b", "a"]


@needs_root
@pytest.mark.parametrize("user, status", [(ANA, 0), (LEAD, 0), (None, 0), (STRANGER, 1), (RAJ, 2)])
def test_only_its_owner_a_lead_or_the_admin_changes_a_job(server, user, status):
    server.start(team_of_three())
    running = server.submit("sleep 600", "--gpus", 4, "--priority", 9, user=ANA)
    job = int(server.cli("submit", "--sweep", "-", "--gpus", 4, feed="true", user=ANA).stdout)
    for command, kind in ((("hold", job), "job.held"), (("release", job), "job.released"),
                          (("priority", "--to", 5, job), "job.reprioritised"),
                          (("checkpoint", running), "checkpoint.reported"),
                          (("cancel", "--sweep", job), "job.ended")):
        server.cli(*command, user=user, status=status)
        assert audited(server, kind) == ([] if status else [(command[-1], user or "root")])
    server.cli("cancel", job)
    server.cli("rerun", job, user=user, status={ANA: 0, RAJ: 2}.get(user, 1))


@needs_root
def test_a_job_follows_others_through_their_preemption_and_a_restart(server):
    server.start(policy())
    first = server.submit(until("one"), "--gpus", 4, user=ANA)
    second = server.submit(until("two"), "--gpus", 0, user=ANA)
    both = ("--after", second, "--after", f"{first},{second}", "--gpus", 0)
    assert f"follows jobs {first}, {second}, which have yet to succeed" in server.cli(
        "submit", "--dry-run", *both, user=ANA).stdout
    last = server.submit("test -e one -a -e two", *both, user=ANA)
    assert server.job(last)["after"] == [first, second]
    server.cli("wait", server.submit("true", "--gpus", 2, user=RAJ))
    assert "requeued" in server.history(first)
    server.touch("one")
    server.cli("wait", first)
    why = server.get(f"/jobs/{last}/why")
    assert why["reason"] == reason_of(server, last) == "dependency"
    assert f"It follows job {second}, which has yet to succeed." in why["explanation"]
    server.kill()
    server.touch("two")
    server.start(policy())
    server.cli("wait", last)
    assert server.history(last) == ["submitted", "unblocked", "started", "ended"]
    server.cli("wait", server.submit("true", "--after", last, user=ANA))


def test_a_follower_gets_the_gpus_before_a_later_job(server):
    server.start()
    first = server.submit(until("go"), "--gpus", 4)
    server.submit("echo follower >>order", "--gpus", 4, "--after", first)
    server.submit("echo later >>order", "--gpus", 4)
    server.touch("go")
    assert server.wait_lines("order", 2) == ["follower", "later"]


@pytest.mark.parametrize("ending", ["has failed", "was cancelled"])
def test_a_failure_cancels_the_whole_chain(server, ending):
    server.start()
    endless, first = server.submit("sleep 600"), server.submit(f"{until('go')}; false")
    second = server.submit("touch ran", "--after", f"{endless},{first}", "--replicas", "1-2")
    third = server.submit("touch ran", "--after", second, "--hold")
    tidy = server.submit("true", "--after", third, "--regardless")
    if ending == "has failed":
        server.touch("go")
    else:
        server.cli("cancel", first)
    server.cli("wait", tidy)
    said = server.cli("wait", second, third, status=1).stderr
    assert f"{second} was cancelled because job {first}, which it was to follow, {ending}" in said
    assert f"job {third} was cancelled because job {second}" in said
    assert not (server.work / "ran").exists()
    assert "would never run" in server.cli("submit", "--after", first, "true", status=2).stderr


def test_run_can_follow_a_job(server):
    server.start()
    client = server.spawn("run", "--after", server.submit(until("go")), "test", "-e", "go")
    server.wait_state(2, "waiting")
    server.touch("go")
    assert client.wait(PATIENCE_S) == 0
    assert "type it again" in server.cli("rerun", 2, status=2).stderr


@needs_root
def test_after_tells_nothing_of_another_team_and_allows_no_cycle(server):
    server.start(policy())
    running, failed = server.submit("sleep 600", user=RAJ), server.submit("false", user=RAJ)
    server.wait_state(failed, "failed")
    itself = failed + 1
    answers = {server.cli("submit", *dry, "--after", job, "true", user=ANA, status=2)
               .stderr.replace(str(job), "N")
               for job in (running, failed, itself) for dry in ((), ("--dry-run",))}
    assert answers == {f"gpuaas: after: there is no job N in the teams of {ANA}\n"}
    for options, cause in ((("--after", running), "only follow its own team's"),
                           (("--after", ""), "is empty"), (("--after", " ,"), "no job is named"),
                           (("--after", "1x"), "'1x' is not the id"),
                           (("--regardless",), "--after")):
        assert cause in server.cli("submit", "--team", "vision", *options, "true", status=2).stderr
    assert len(server.get("/jobs?all=true")) == 2


@needs_root
def test_a_rerun_has_the_old_request_and_the_new_environment(server):
    server.start(team_of_three())
    first = server.submit("true", user=ANA)
    script = f'echo "$(id -un) $PWD $(umask) $TOKEN $GPUAAS_GPUS" >>seen; exit 3 # {"x" * 5000}'
    job = server.submit(script, "--gpus", 2, "--name", "n", "--signal", "USR2", "--hold",
                        "--after", first, user=ANA, env={"TOKEN": "old-secret"}, umask=0o027)
    assert "is waiting" in server.cli("rerun", job, user=ANA, status=2).stderr
    server.cli("priority", "--to", 7, job, user=ANA)
    server.cli("release", job, user=ANA)
    server.cli("wait", job, status=3)
    with contextlib.closing(sqlite3.connect(server.state / "ledger.db")) as ledger:
        assert "old-secret" not in "".join(ledger.iterdump())
    server.kill()
    server.start(team_of_three())

    again = int(server.cli("rerun", job, user=ANA, env={"TOKEN": "new"}, cwd="/").stdout)
    found = json.loads(server.cli("wait", "--json", again, status=3).stdout)
    assert [found[key] for key in ("name", "signal", "priority", "rerun_of", "after")] == [
        "n", "USR2", 7, job, []]
    server.cli("wait", int(server.cli("rerun", "--gpus", 1, again, user=ANA).stdout), status=3)
    assert server.wait_lines("seen", 3) == [f"{ANA} {server.work} 0027 {rest}"
                                            for rest in ("old-secret 2", "new 2", " 1")]
    assert "max_priority" in server.cli("rerun", "--priority", 51, job, user=ANA, status=2).stderr
    assert (again, ANA) in audited(server, "job.submitted")
