"""Bookings and drains that an admin makes by command."""

import json

import pytest

import books
import serving
from serving import ANA, needs_root, policy, until
from standins.nvml import machine_with
from test_server_conformance import assert_waits, serve, states, submit
from test_server_reload import reload, write

server, clocked = serving.server, books.clocked

NINE_UTC = 2180077200  # 2039-01-31 09:00


def answer(server, *arguments, **options):
    return json.loads(server.cli(*arguments, "--json", **options).stdout)


def book(server, *arguments, team="vision", gpus=2, **options):
    return server.cli("book", "--team", team, "--gpus", gpus, *arguments, **options)


def test_booked_gpus_are_lent_until_then_and_kept_for_the_team(server):
    rules = policy(grace="1s", vision=0, speech=0)
    server.start(rules)
    tomorrow = int(book(server, "--from", "+1d", "--for", "1h").stdout)
    borrower = submit(server, "speech", 4)
    assert states(server, [borrower]) == ["running"]
    server.cli("unbook", tomorrow)
    booking = json.loads(book(server, "--from", "+2s", "--for", "1h", "--json").stdout)
    server.kill()
    server.start(rules)
    reload(server, {**rules, "priorities": {}})
    notice = server.wait_state(borrower, "waiting")["events"][-2]
    assert (notice["event"], notice["reason"]) == ("preempted", "booking")
    assert_waits(server, borrower, "booked")

    job = submit(server, "vision", 2)
    serving.wait_for(lambda: server.job(job)["tier"] == "guaranteed", "the booking to begin")
    assert server.get("/status")["teams"][0]["booked"] == 2
    assert answer(server, "bookings") == [booking]
    assert "withdrawn" in server.cli("unbook", booking["id"]).stderr
    assert server.job(job)["tier"] == "borrowed"
    assert "Nothing is booked" in server.cli("bookings").stdout
    assert "no booking 2" in server.cli("unbook", booking["id"], status=2).stderr


def test_past_lists_those_that_have_ended(clocked):
    clocked.set_clock("2039-01-31T09:00:00+00:00")
    clocked.start(policy(vision=0, speech=0))
    for lasts in "1h", "3h":
        book(clocked, "--for", lasts)
        clocked.cli("drain", "--for", lasts)
    assert "None has ended" in clocked.cli("drains", "--past").stdout
    clocked.set_clock("2039-01-31T11:00:00+00:00")
    for command in "bookings", "drains":
        assert [each["until"] - NINE_UTC for each in answer(clocked, command, "--past")] == [3600]
        assert [each["until"] - NINE_UTC for each in answer(clocked, command)] == [3 * 3600]
        assert "10:00" in clocked.cli(command, "--past", env={"TZ": "UTC"}).stdout


def test_a_booking_that_would_break_a_guarantee_is_refused_with_what_could_be_had(server):
    rules = {**policy(vision=1, speech=0), "bookings": [
        {"team": "speech", "gpus": 1, "from": NINE_UTC, "until": NINE_UTC + 3600}]}
    server.start(rules)
    window = ("--from", NINE_UTC, "--for", "1h")
    assert " 2 " in book(server, *window, gpus=3, status=2).stderr
    assert book(server, *window).stdout == "1\n"
    book(server, *window, gpus=1, status=2)
    book(server, "--from", NINE_UTC + 3600, "--for", "1h", gpus=3)
    assert [booking["id"] for booking in answer(server, "bookings")] == [None, 1, 2]
    assert "2039-01-31 10:00 UTC  the policy" in server.cli("bookings", env={"TZ": "UTC"}).stdout


def test_a_booking_whose_team_has_gone_is_out_of_force_until_it_is_back(server):
    server.start(policy(vision=0, speech=0))
    book(server, "--for", "1h", gpus=4)
    job = submit(server, "speech")
    assert_waits(server, job, "booked")
    reload(server, {"teams": {"speech": {}}})
    assert states(server, [job]) == ["running"]
    assert "booking 1" in server.get("/status")["warnings"][0]
    reload(server, policy(vision=0, speech=0))
    server.wait_state(job, "waiting")


def test_times_are_read_as_people_type_them(server):
    server.start()

    def start_of(text):
        return answer(server, "drain", "--from", text, env={"TZ": "CET-1"})[0]["from"]
    assert start_of("2039-01-31 10:00") == start_of("2039-01-31T09:00Z") == NINE_UTC
    assert start_of("2039-01-31T10:00:30") == NINE_UTC + 30
    assert start_of("2039-01-31") == NINE_UTC - 10 * 3600
    now = start_of("now")
    assert start_of("9:30") % 86400 == 8.5 * 3600 and -1 < start_of("09:30") - now <= 86460
    assert now + 7200 <= start_of("+2h") <= start_of("now") + 7200


def test_a_drained_gpu_keeps_its_job_and_gets_no_other(server):
    server.start(gpus="2xH100")
    first = server.submit(until("done"), "--gpus", 2)
    assert [drain["gpu"] for drain in answer(server, "drain", "--gpu", 0, "--gpu", 1)] == [0, 1]
    server.kill()
    server.start(gpus="2xH100")
    assert states(server, [first]) == ["running"]
    server.touch("done")
    server.wait_state(first, "succeeded")
    second = server.submit("echo $CUDA_VISIBLE_DEVICES > got")
    assert_waits(server, second, "drained")
    assert server.cli("status").stdout.count("drained") == 2
    server.cli("undrain", "--gpu", 1)
    assert server.wait_lines("got") == ["1"]
    assert [gpu["drained"] for gpu in server.get("/status")["gpus"]] == [True, False]
    server.cli("undrain")
    assert answer(server, "drains") == []
    assert "no such drain" in server.cli("undrain", status=2).stderr


def test_a_drain_by_a_pattern_is_withdrawn_with_no_node_named(server):
    server.start()
    for gpu in (0, 1):
        server.cli("drain", "*", "--gpu", gpu)
    server.cli("undrain", "--gpu", 1)
    assert [drain["gpu"] for drain in answer(server, "drains")] == [0]
    server.cli("undrain")
    assert answer(server, "drains") == []


def test_a_pattern_withdraws_the_drains_of_its_nodes_and_not_those_that_read_alike(server):
    def withdrawn(pattern):
        return [drain["node"] for drain in answer(server, "undrain", pattern)]

    node = answer(server.start(), "drain")[0]["node"]
    server.cli("drain", f"{node}*")
    assert "no such drain" in server.cli("undrain", f"{node}?", status=2).stderr
    assert withdrawn("?" * len(node)) == [node, f"{node}*"]

    gone = ["old-7", "old-*", "old-[12]", "old-a*"]
    ids = [answer(server, "drain")[0]["id"] for _ in gone]
    server.stop()
    with books.ledger_in(server.state) as ledger:
        ledger.executemany("UPDATE arrangements SET node = ? WHERE id = ?", zip(gone, ids))
    server.start()
    assert withdrawn("old-?") == ["old-7"]
    assert withdrawn("old-[12]") == ["old-[12]"]
    assert withdrawn("old-*") == ["old-*", "old-a*"]


def test_a_gpu_that_is_lost_keeps_the_indexes_of_the_others(server, build):
    path = write(server, {"teams": {"vision": {}}, "drains": [{"nodes": "*", "gpus": [2]}]})
    serve(server, "--policy", path,
          env=machine_with(build, "T4,1,0:1", "T4,1,0:2,name=15", "T4,1,0:3"))
    assert "to drain" not in server.cli("status").stdout
    server.cli("drain", "--gpu", 2)
    assert "there are 3" in server.cli("drain", "--gpu", 3, status=2).stderr
    assert states(server, [submit(server, "vision") for _ in range(2)]) == ["running", "waiting"]


def test_a_job_keeps_off_a_gpu_that_is_drained_before_its_time_limit(server):
    server.start(gpus="2xH100")
    server.cli("drain", "--gpu", 0, "--from", "+1h")
    for limit, gpu in (("2h", 1), ("30m", 0)):
        job = server.submit(f"echo $CUDA_VISIBLE_DEVICES > {limit}", "--time-limit", limit)
        assert server.wait_lines(limit) == [str(gpu)]
        server.wait_state(job, "succeeded")


def test_a_drain_ends_by_itself(server):
    server.start()
    [drain] = answer(server, "drain", "--for", "1s")
    job = server.submit("echo > started")
    server.wait_lines("started")
    assert server.job(job)["started_at"] >= drain["until"]
    assert answer(server, "drains") == []


def test_a_bad_request_is_refused_with_its_cause_and_changes_nothing(server):
    server.start(policy(vision=0))
    for line, cause in {
        "book --gpus 1 --for 1h": "needs 'team'",
        "book --team vision --for 1h": "needs 'gpus'",
        "book --team vision --gpus 1": "needs 'until' or 'for'",
        "book --team visoin --gpus 1 --for 1h": "did you mean 'vision'",
        "book --team vision --gpus 0.5 --for 1h": "gpus: '0.5' is not a whole number",
        "book --team vision --gpus 1 --model T4 --for 1h": "T4",
        "drain --for 1h --until +2h": "not both",
        "drain --from 2039-02-30": "from: '2039-02-30' is not a time",
        "drain --until 2020-01-01": "which is past",
        "drain --from +2h --until +1h": "not after its start",
        "drain --gpu 1 --gpu 4": "there is no GPU 4",
        "drain --gpu all": "takes one index",
        "drain elsewhere": "no node with GPUs is called 'elsewhere'",
        "unbook soon": "a booking's id is a number",
    }.items():
        assert cause in server.cli(*line.split(), status=2).stderr
    assert server.request("POST", "/api/v1/drains", {"gpus": 1})[0] == 400
    assert server.request("POST", "/api/v1/drains", {"gpus": []})[0] == 400
    assert server.request("POST", "/api/v1/drains", {"gpu": 1})[0] == 400
    assert answer(server, "bookings") == answer(server, "drains") == []


@needs_root
@pytest.mark.parametrize("line", ["book --team vision --gpus 1 --for 1h", "unbook 1", "drain",
                                  "undrain"])
def test_only_the_admin_changes_the_calendar(server, line):
    server.start(policy(vision=0))
    book(server, "--for", "1h", gpus=1)
    server.cli("drain", "--gpu", 0)
    assert "admin" in server.cli(*line.split(), user=ANA, status=1).stderr
    assert len(answer(server, "bookings", user=ANA)) == len(answer(server, "drains")) == 1
