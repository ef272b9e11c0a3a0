"""Searching jobs, a page at a time."""

import contextlib
import sqlite3
from urllib.parse import urlencode

import pytest

import serving
from browser import LISTENING
from serving import ANA, RAJ, needs_root, policy
from visiting import Visitor, link_of

server = serving.server


def found(server, **query):
    page = server.get(f"/jobs/search?{urlencode(query)}")
    return [job["id"] for job in page["jobs"]], page["next"]


def copy_job(server, job, count):
    """Gives the ledger a long past, in which each job is named after its id."""
    with contextlib.closing(sqlite3.connect(server.state / "ledger.db")) as ledger, ledger:
        columns = ", ".join(row[1] for row in ledger.execute("PRAGMA table_info(jobs)")
                            if row[1] not in ("id", "name"))
        ledger.execute(f"""
            WITH RECURSIVE ids(n) AS (SELECT :job + 1 UNION ALL SELECT n + 1 FROM ids LIMIT :count)
            INSERT INTO jobs (id, name, {columns})
            SELECT n, 'past-' || n || '.', {columns} FROM ids, jobs WHERE id = :job""",
                       {"job": job, "count": count})


def test_words_and_filters_narrow_the_jobs(server):
    server.start(policy())
    server.wait_state(server.submit("false", "--team", "vision", "--name", "Train 100%"), "failed")
    server.submit("sleep 600", "--team", "speech", "--name", "train-asr", "--gpus", 4)
    server.submit("sleep 601", "--team", "speech", "--gpus", 4)
    for query, ids in [({}, [3, 2, 1]), ({"q": "TRAIN"}, [2, 1]), ({"q": " train  speech"}, [2]),
                       ({"q": "%"}, [1]), ({"q": "601"}, [3]), ({"q": "2"}, [2]), ({"q": "é'"}, []),
                       ({"state": "waiting,failed"}, [3, 1]), ({"state": "running"}, [2]),
                       ({"team": "vision"}, [1]), ({"user": "someone"}, []),
                       ({"before": 3}, [2, 1]), ({"limit": 3}, [3, 2, 1])]:
        assert found(server, **query) == (ids, None), query
    assert found(server, limit=2) == ([3, 2], 2)
    for query, cause in [("state=done", "'done' is none of"), ("limit=0", "from 1 to 500"),
                         ("limit=501", "from 1 to 500"), ("before=x", "before:"),
                         ("q=" + "x" * 201, "at most 200")]:
        status, answer = server.request("GET", f"/api/v1/jobs/search?{query}")
        assert status == 400 and cause in answer["message"]


def test_a_parameter_with_no_value_does_not_void_the_others(server):
    server.start(policy())
    for team in "vision", "speech":
        server.submit("true", "--team", team, "--name", f"a {team}")
    for query in "team=vision&q", "q&team=vision", "&team=vision", "q=%61+visio%6e&&=1":
        assert [job["id"] for job in server.get(f"/jobs/search?{query}")["jobs"]] == [1], query
    status, answer = server.request("GET", "/api/v1/jobs?all")
    assert (status, answer["message"]) == (400, "all: '' is neither true nor false")


def test_an_unknown_parameter_is_refused_before_anything_is_done(server):
    server.start(policy(), flags=LISTENING)
    status, answer = server.request("GET", "/api/v1/usage?by=user&teams=vision")
    assert (status, answer["message"]) == (
        400, "unknown parameter 'teams' (did you mean 'team'?); this route takes by, team, user, "
             "model, period, from, until, format")
    status, answer = server.request("GET", "/api/v1/usage?team=vision&Team=speech")
    assert (status, answer["message"]) == (400, "the parameter 'team' is given twice")
    for query in "tea", "team=vision&x", "%74eam=vision", "%ff=1", "x" * 5000 + "=1":
        assert server.request("GET", f"/api/v1/room?{query}")[0] == 400, query
    for query in "", "&", "TEAM=vision&", "team=a%26b=c":
        assert server.request("GET", f"/api/v1/usage?{query}")[0] == 200, query
    assert server.request("POST", "/api/v1/pause?dry_run=true")[0] == 400
    assert not server.get("/status")["paused"]
    visitor = Visitor.following(link_of(server, None))
    assert "'teams'" in visitor.call("/usage?teams=vision", status=400)["message"]


def test_pages_are_whole_among_a_hundred_thousand_jobs(server):
    server.start(policy())
    server.wait_state(server.submit("true", "--team", "vision", "--name", "first"), "succeeded")
    server.stop()
    copy_job(server, 1, 99_999)
    server.start(policy())
    assert found(server) == (list(range(100_000, 99_950, -1)), 99_951)
    assert found(server, q="first") == ([1], None)
    assert found(server, q="0000.", limit=6) == (list(range(100_000, 40_000, -10_000)), 50_000)
    assert found(server, q="0000.", before=50_000) == ([40_000, 30_000, 20_000, 10_000], None)


@needs_root
@pytest.mark.parametrize("user, by_name, by_command",
                         [(ANA, [1], [1]), ("sys", [1], []), (RAJ, [], [])])
def test_a_search_finds_nothing_by_what_the_caller_may_not_read(server, user, by_name, by_command):
    rules = policy()
    rules["teams"]["vision"]["users"].append("sys")
    server.start(rules, flags=LISTENING).submit("echo hunter2", "--name", "tuning", user=ANA)
    visitor = Visitor.following(link_of(server, user))
    assert [[job["id"] for job in visitor.call(f"/jobs/search?q={word}")["jobs"]]
            for word in ("tuning", "hunter2")] == [by_name, by_command]
