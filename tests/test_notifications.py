"""The event stream and webhooks, on a server."""

import json
import os
import signal
from pathlib import Path

import pytest

import observing
import serving
from books import lengthen_log
from observing import Receiver, Stream, outposts, samples, serve
from serving import ANA, RAJ, needs_root, policy, wait_for
from test_server_budgets import with_budget
from test_server_conformance import end, submit
from test_server_idle import Machine, rules as idle_rules
from test_server_reload import reload

server = serving.server
receiver = observing.receiver


def told(events):
    return [(event["job"], event["event"]) for event in events]


def events(server, *arguments, **options):
    lines = server.cli("events", "--json", *arguments, **options).stdout.splitlines()
    return [json.loads(line) for line in lines]


def results(server):
    found = samples(server.request("GET", "/metrics")[1])
    return [found[f'gpuaas_webhook_events_total{{result="{result}"}}']
            for result in ("delivered", "failed", "dropped")]


def test_a_stream_resumes_where_it_left_off_across_a_crash(server):
    server.start(policy())
    submit(server, "vision")
    stream = Stream(server.socket)
    second = submit(server, "vision")
    assert told(stream.take(1)) == [(second, "submitted")]
    stream.close()
    end(server, second)
    server.kill()
    server.start(policy())
    stream = Stream(server.socket, "?after=0", {"Last-Event-ID": stream.last_id})
    third = submit(server, "speech")
    assert told(stream.take(4)) == [(second, "started"), (second, "cancelled"), (second, "ended"),
                                    (third, "submitted")]


@needs_root
def test_another_team_s_events_are_not_shown(server):
    server.start(policy())
    own = submit(server, "vision", 4, user=ANA)
    submit(server, "speech", 2, user=RAJ)
    server.wait_state(own, "waiting")
    seen = events(server, user=ANA)
    assert told(seen) == [(own, kind) for kind in ("submitted", "started", "preempted", "requeued")]
    assert RAJ not in str(seen)


def test_a_quiet_stream_is_kept_alive(server):
    server.start(policy())
    stream = Stream(server.socket)
    assert stream.block() == stream.block() == {"id": stream.last_id}


def test_a_stalled_reader_delays_nobody_and_then_misses_nothing(server):
    backlog = 5000  # which is more than a socket holds
    server.start(policy()).stop()
    lengthen_log(server.state, ["job.ended"] * backlog)
    server.start(policy())
    stalled, gone = Stream(server.socket, "?after=0"), Stream(server.socket, "?after=0")
    gone.close()
    job = submit(server, "vision")
    assert server.job(job)["state"] == "running"
    seen = stalled.take(backlog + 2)
    assert [event["id"] - seen[0]["id"] for event in seen[:backlog]] == list(range(backlog))
    assert told(seen[backlog:]) == [(job, "submitted"), (job, "started")]


def test_a_reader_is_told_when_events_have_expired_since_its_place(server):
    server.start(policy()).stop()
    lengthen_log(server.state, ["job.ended"] * 10)
    server.start({**policy(), "audit": {"retention": "1d"}})
    pruned, = wait_for(lambda: server.get("/audit?kind=audit.pruned")["records"], "the pruning")
    last_gone = server.get("/audit")["records"][0]["seq"] - 1
    assert last_gone < pruned["seq"]
    job = submit(server, "vision")
    for place, missed in (last_gone - 1, True), (last_gone, False), (0, False):
        assert server.get(f"/events?after={place}")["missed"] is missed
        stream = Stream(server.socket, headers={"Last-Event-ID": place})
        if missed:
            assert stream.block() == {"event": "missed", "data": "{}"}
        assert told(stream.take(2)) == [(job, "submitted"), (job, "started")]


@pytest.mark.parametrize("path, headers, words", [
    ("/stream", {"Last-Event-ID": "x"}, "Last-Event-ID"),
    ("/stream?after=99999", {}, "no event 99999 yet"),
    ("?after=-1", {}, "after"),
    ("?wait=yes", {}, "neither true nor false"),
])
def test_a_bad_place_is_refused(server, path, headers, words):
    status, answer = server.start().request("GET", "/api/v1/events" + path, headers=headers)
    assert status == 400 and words in answer["message"]


def test_the_command_follows_across_a_restart(server):
    server.start(policy())
    first = submit(server, "vision")
    submit(server, "speech")
    follower = server.spawn("events", "--follow", "--team", "vision")
    assert f"vision  job {first} was submitted" in follower.stdout.readline()
    assert f"job {first} started" in follower.stdout.readline()
    server.stop()
    assert "waiting for it" in follower.stderr.readline()
    server.start(policy())
    second = submit(server, "vision")
    assert f"job {second} was submitted" in follower.stdout.readline()


def test_a_user_is_told_of_start_and_preemption_as_json_and_in_slack(server, receiver):
    hooks = {"team": receiver.hook("team", teams="vision"),
             "chat": {"url_env": "CHAT", "format": "slack", "events": "started"},
             "other": receiver.hook("other", users=["somebody"])}
    serve(server, rules={**policy(), "webhooks": hooks}, env={"CHAT": receiver.url("chat")})
    borrower = submit(server, "vision", 4, "--name", "<!channel>&*x*")
    server.wait_state(borrower, "running")
    submit(server, "speech", 2)
    posts = receiver.wait("team", 2)
    assert told(posts) == [(borrower, "started"), (borrower, "preempted")]
    assert posts[1]["reason"] == "reclaim" and posts[1] in events(server)
    slack = receiver.wait("chat", 2)[0]
    assert slack["text"].startswith("&lt;!channel&gt;&amp;*x* (") and slack["mrkdwn"] is False
    assert f"job {borrower} started" in slack["text"]
    assert receiver.got("other") == [] and len(receiver.got("team")) == 2


@needs_root
def test_a_webhook_can_be_a_user_s_or_a_parent_s_and_root_does_not_post(server, receiver):
    rules = policy()
    rules["teams"]["lab"] = {"guarantee": 2}
    rules["teams"]["speech"]["parent"] = "lab"
    rules["webhooks"] = {"ana": receiver.hook("ana", users=ANA),
                         "lab": receiver.hook("lab", teams="lab")}
    server.start(rules)
    submit(server, "vision")
    of_raj, of_ana = submit(server, "speech", user=RAJ), submit(server, "vision", user=ANA)
    assert told(receiver.wait("ana", 1)) == [(of_ana, "started")]
    assert told(receiver.wait("lab", 1)) == [(of_raj, "started")]
    courier, = outposts(server, "courier")
    assert "\nUid:\t0" not in Path(f"/proc/{courier}/status").read_text()


def test_an_idle_job_is_announced_and_counted(server, build, receiver):
    machine = Machine(server, build)
    machine.start({**idle_rules(), "webhooks": {"a": receiver.hook("a", events="idle")}},
                  "load=0", "load=90", "rates=3")
    jobs = [machine.run() for _ in range(3)]
    post = receiver.wait("a", 1)[0]
    assert post["reason"] == "warned" and server.job(post["job"])["utilisation"] == 0
    wait_for(lambda: 90 in [server.job(job)["utilisation"] for job in jobs], "a reading")
    found = samples(server.request("GET", "/metrics")[1])
    assert [found[f'gpuaas_{name}_gpus{{team="a"}}']
            for name in ("idle", "measured", "busy")] == [1, 2, 0.9]


def test_a_budget_is_announced_once_at_each_stage(server, receiver):
    rules = with_budget(0.002, webhooks={"money": receiver.hook("money", events="budget")})
    server.start(rules)
    job = submit(server, "vision", 4)
    nearly, spent = receiver.wait("money", 2)
    assert (nearly["reason"], spent["reason"]) == ("nearly-spent", "spent")
    assert nearly["at"] >= server.job(job)["started_at"] + 1.44
    assert "team vision has used all its 0.002 GPU-hours for this week" in spent["message"]
    server.stop()
    server.start(rules)
    reload(server, rules)
    assert [event for event in events(server) if event["event"] == "budget"] == [nearly, spent]
    reload(server, with_budget(5))
    reload(server, with_budget(0.001))
    assert [event["reason"] for event in events(server) if event["event"] == "budget"] == [
        "nearly-spent", "spent", "spent"]


def test_bad_receivers_are_retried_in_order_and_hold_up_no_other(server, receiver):
    receiver.statuses = {"silent": [None], "flaky": [500, 429, 200], "picky": [400, 200]}
    names = "silent", "flaky", "picky", "good"
    server.start({**policy(), "webhooks": {name: receiver.hook(name) for name in names}})
    jobs = [(submit(server, "vision"), "started") for _ in range(3)]
    assert told(receiver.wait("good", 3)) == jobs
    assert told(receiver.wait("picky", 2)) == jobs[1:]
    assert told(receiver.wait("flaky", 3)) == jobs
    assert set(told(receiver.got("silent", None))) == {jobs[0]}
    wait_for(lambda: results(server)[0::2] == [8, 1], "the counts")
    assert "webhook flaky is failing: it answers HTTP 500" in server.log()
    assert not [line for line in server.get("/status")["warnings"] if "flaky" in line]


def test_a_receiver_is_left_alone_for_as_long_as_it_asks(server, receiver):
    receiver.statuses = {"busy": [429, 200]}
    receiver.headers = {"Retry-After": "4"}
    server.start({**policy(), "webhooks": {"busy": receiver.hook("busy")}})
    job = submit(server, "vision")
    assert told(receiver.wait("busy", 1)) == [(job, "started")]
    refused_at, taken_at = receiver.times
    assert taken_at - refused_at > 3.9


def test_what_is_undelivered_survives_a_crash_of_the_service_or_its_courier(server, receiver):
    receiver.statuses = {"hook": [200, None]}
    rules = {**policy(), "webhooks": {"hook": receiver.hook("hook")}}
    server.start(rules)
    jobs = [(submit(server, "vision"), "started") for _ in range(3)]
    receiver.wait("hook", 1, None)
    os.kill(outposts(server, "courier")[0], signal.SIGKILL)
    receiver.wait("hook", 2, None)
    server.get("/status")
    server.kill()
    receiver.statuses = {}
    server.start(rules)
    assert told(receiver.wait("hook", 3)) == jobs


def test_old_events_are_given_up_and_a_new_webhook_hears_only_news(server, receiver):
    receiver.statuses = {"hook": [503]}
    server.start(policy())
    submit(server, "vision")
    reload(server, {**policy(), "webhooks": {"hook": receiver.hook("hook", give_up_after="2s")}})
    lost = submit(server, "vision")
    wait_for(lambda: results(server)[2], "it to give up")
    assert set(told(receiver.got("hook", 503))) == {(lost, "started")}
    receiver.statuses = {}
    job = submit(server, "vision")
    assert told(receiver.wait("hook", 1)) == [(job, "started")]
    reload(server, policy())
    assert server.get("/status")["warnings"] == []


def test_an_address_is_shown_nowhere_and_may_be_mended_in_place(server, receiver):
    receiver.statuses = {"gone": [404]}
    hooks = {"gone": receiver.hook("gone"), "odd": receiver.hook("odd"),
             "unset": {"url_env": "ABSENT"}}
    Path(hooks["odd"]["url_file"]).write_text(f"file:///{Receiver.SECRET}")
    server.start({**policy(), "webhooks": hooks})
    job = submit(server, "vision")
    wait_for(lambda: len(server.get("/status")["warnings"]) == 3, "the warnings")
    status = server.cli("status").stdout
    assert "HTTP 404" in status and "no variable ABSENT" in status and "one http://" in status
    receiver.hook("odd")
    assert told(receiver.wait("odd", 1)) == [(job, "started")]
    kept = b"".join(path.read_bytes() for path in server.state.glob("ledger.db*"))
    for text in status, server.log(), str(server.request("GET", "/metrics")), str(kept):
        assert Receiver.SECRET not in text


@needs_root
def test_only_an_admin_is_told_of_a_failing_webhook(server):
    server.start({**policy(), "webhooks": {"private": {"url_env": "ABSENT"}}})
    assert "webhook private is failing" in server.cli("status").stdout
    assert json.loads(server.cli("status", "--json", user=ANA).stdout)["warnings"] == []
    assert samples(server.request("GET", "/metrics")[1])["gpuaas_warnings"] == 1


@needs_root
def test_a_job_does_not_inherit_an_address(server, receiver):
    serve(server, rules={**policy(), "webhooks": {"a": {"url_env": "HOOK"}}},
          env={"HOOK": receiver.url("a")})
    job = submit(server, "vision", script="env; cat /proc/$PPID/environ; true", user=ANA)
    server.wait_state(job, "succeeded")
    assert "PATH=" in server.job_log(job) and Receiver.SECRET not in server.job_log(job)


@pytest.mark.parametrize("webhooks, words", [
    ("{a: {url: 'https://h/SECRET'}}", "is a secret"),
    ("{a: 'https://h/SECRET'}", "is a secret"),
    ("'https://h/SECRET'", "must be a map"),
    ("{'https://h/SECRET': {}}", "needs a name"),
    ("{a: {url_file: 'https://h/SECRET'}}", "absolute path"),
    ("{a: {url_env: 'https://h/SECRET'}}", "name of an environment variable"),
    ("{a: {teams: vision}}", "one of url_file and url_env"),
    ("{a: {url_env: A, url_file: /a}}", "one of url_file and url_env"),
    ("{a: {url_env: A, teams: visoin}}", "did you mean 'vision'"),
    ("{a: {url_env: A, users: []}}", "users is empty"),
    ("{a: {url_env: A, events: [startd]}}", "did you mean 'started'"),
    ("{a: {url_env: A, format: slak}}", "did you mean 'slack'"),
    ("{a: {url_env: A, give_up_after: never}}", "from 1s to 7d"),
])
def test_a_bad_webhook_is_refused_without_quoting_an_address(gpuaas, tmp_path, webhooks, words):
    (tmp_path / "policy.yaml").write_text(f"teams: {{vision: {{}}}}\nwebhooks: {webhooks}\n")
    message = gpuaas("policy", "check", "policy.yaml", status=2).stderr
    assert "policy.yaml:2" in message and words in message and "SECRET" not in message
