"""GPU-hour budgets, and the spans that they are counted from."""

import struct
import time

import pytest

import serving
from serving import is_alive, parent_of, policy, until, wait_for
from test_server_conformance import assert_waits, end, serve, states, submit
from test_server_reload import effects, reload, write

server = serving.server

WEEK_S = 7 * 86400
FIRST_MONDAY_S = 4 * 86400


def with_budget(gpu_hours, then="stop-starting", **settings):
    rules = {**policy(), **settings}
    rules["teams"]["vision"]["budget"] = {"gpu_hours": gpu_hours, "per": "week", "then": then}
    return rules


def budget(server):
    return server.get("/status")["teams"][0]["budget"]


def write_zone(server, name, monday):
    """A time zone with whatever offset makes a week begin at that second."""
    offset = (FIRST_MONDAY_S - monday) % WEEK_S
    block = b"TZif2" + bytes(15) + struct.pack(">6llBB", 0, 0, 0, 0, 1, 4, offset, 0, 0) + b"ODD\0"
    (server.folder / name).write_bytes(block * 2 + b"\n\n")


def test_a_team_that_has_spent_its_budget_stops_borrowing(server):
    server.start(with_budget(0.001, "stop-borrowing"))
    first = submit(server, "vision", 4)
    assert budget(server)["runs_out_at"] == pytest.approx(
        server.job(first)["started_at"] + 0.9, abs=0.01) or budget(server)["spent"]
    wait_for(lambda: budget(server)["spent"], "the budget to be spent")
    assert states(server, [first]) == ["running"]
    end(server, first)
    owned, borrower = submit(server, "vision", 2), submit(server, "vision", 1)
    assert states(server, [owned]) == ["running"]
    assert_waits(server, borrower, "budget-spent")
    assert "of 0.001 GPU-hours this week, and borrows nothing more" in server.cli("status").stdout
    assert effects(server, with_budget(0.001, "stop-borrowing")) == {}
    assert effects(server, with_budget(5)) == {borrower: "started"}
    reload(server, with_budget(5))
    assert states(server, [borrower]) == ["running"]


def test_a_spent_budget_outlasts_a_kill_and_is_whole_again_in_the_next_week(server):
    path = write(server, with_budget(0.001))
    serve(server, "--fake-gpus", "4xH100", "--policy", path)
    first = submit(server, "vision", 4)
    wait_for(lambda: budget(server)["spent"], "the budget to be spent")
    end(server, first)
    second = submit(server, "vision", 1, script="echo > started")
    server.kill()
    serve(server, "--fake-gpus", "4xH100", "--policy", path, env={"TZDIR": str(server.folder)})
    assert_waits(server, second, "budget-spent")

    monday = int(time.time()) + 3
    write_zone(server, "Odd", monday)
    reload(server, with_budget(0.001, timezone="Odd"))
    server.wait_lines("started")
    assert server.job(second)["started_at"] >= monday
    assert budget(server)["renews_at"] == monday + WEEK_S


def test_hours_are_exact_across_a_kill_and_a_reload(server):
    server.start(with_budget(100))
    job = submit(server, "vision", 2, script=f"echo $$ > pid; {until('done')}")
    supervisor = parent_of(server.wait_pid("pid"))
    reload(server, with_budget(200))
    server.kill()
    server.touch("done")
    wait_for(lambda: not is_alive(supervisor), "the job to end")
    server.start(with_budget(200))
    ended = server.wait_state(job, "succeeded")
    assert budget(server)["used_gpu_hours"] * 3600 == pytest.approx(
        2 * (ended["ended_at"] - ended["started_at"]), abs=1e-4)


def test_there_is_a_span_for_each_stretch_of_a_job_in_one_tier(server):
    server.start(policy())
    first, second = submit(server, "vision", 2), submit(server, "vision", 2)
    server.wait_state(submit(server, "speech", 1, script="true"), "succeeded")
    server.wait_state(second, "running")
    end(server, first)
    spans = [span for span in server.spans() if span["job"] == second]
    assert [span["tier"] for span in spans] == ["borrowed", "borrowed", "guaranteed"]
    assert {(span["team"], span["model"], span["gpu_milli"]) for span in spans} == {
        ("vision", "H100", 2000)}
    assert [span["since"] / 1000 for span in spans] == [
        event["time"] for event in server.job(second)["events"]
        if event["event"] in ("started", "promoted")]
    assert spans[0]["until"] < spans[1]["since"] < spans[1]["until"] == spans[2]["since"]
    assert spans[2]["until"] is None
