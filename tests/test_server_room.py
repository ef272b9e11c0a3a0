"""What is free, what is lent, and the largest job that would start at once."""

import json
import re

import serving
from serving import ANA, RAJ, STRANGER, needs_root, policy

server = serving.server


def room_of(server, team):
    room = server.get(f"/room?team={team}")
    assert room["all_tried"]
    return {each.pop("model"): each for each in room["models"]}


def sizes(server, team):
    room = room_of(server, team)["H100"]
    return [room[key] and room[key]["gpus"] for key in ("largest", "largest_guaranteed")]


def test_the_largest_job_is_the_one_that_then_starts(server):
    server.start(policy(vision=3, speech=5), gpus="8xH100")
    assert sizes(server, "vision") == [8, 3]
    server.submit("sleep 600", "--team", "speech", "--gpus", 2)
    assert sizes(server, "vision") == [6, 3]
    too_large = server.submit("sleep 600", "--team", "vision", "--gpus", 7)
    assert server.job(too_large)["state"] == "waiting"
    server.cli("cancel", too_large)
    largest = server.submit("sleep 600", "--team", "vision", "--gpus", 6)
    assert (server.job(largest)["state"], server.job(largest)["tier"]) == ("running", "borrowed")
    assert room_of(server, "speech")["H100"] == {
        "free": 0, "unused_guarantee": 3, "largest": None, "largest_guaranteed": None,
        "obstacle": None}
    assert server.history(largest) == ["submitted", "started"]


def test_free_gpus_that_the_policy_keeps_from_a_team_are_no_room(server):
    rules = policy(vision=2, speech=6)
    rules["teams"]["vision"]["limit"] = 3
    server.start(rules, gpus="8xH100")
    assert sizes(server, "vision") == [3, 2]
    server.submit("sleep 600", "--team", "vision", "--gpus", 2)
    server.submit("sleep 600", "--team", "vision", "--gpus", 1)
    room = room_of(server, "vision")["H100"]
    assert (room["free"], room["largest"]) == (5, None) and "limit" in room["obstacle"]


def test_the_room_depends_on_the_class(server):
    rules = policy(vision=3, speech=5)
    rules["teams"]["speech"] |= {"classes": ["protected"], "default_class": "protected"}
    server.start(rules, gpus="8xH100")
    assert [sizes(server, f"vision&class={name}")
            for name in ("standard", "protected", "opportunistic")] == [[8, 3], [3, 3], [8, None]]
    room = server.get("/room?team=speech")
    assert (room["class"], room["classes"], sizes(server, "speech")) == (
        "protected", ["protected"], [5, 5])
    for name, told in ("standard", "may not run standard jobs"), ("spot", "no class 'spot'"):
        status, refusal = server.request("GET", f"/api/v1/room?team=speech&class={name}")
        assert status == 400 and told in refusal["message"]


def test_a_try_that_would_preempt_does_not_end_the_search(server):
    rules = policy(vision=4, speech=4)
    server.start(rules, gpus="8xH100")
    server.submit("sleep 600", "--team", "speech", "--gpus", 1, "--class", "opportunistic")
    server.submit("sleep 600", "--team", "speech", "--gpus", 1)
    assert sizes(server, "vision") == [6, 4]


def test_the_status_has_what_each_team_lends_and_waits_for_by_model(server):
    rules = {"teams": {"vision": {"guarantee": {"H100": 1}}, "speech": {"guarantee": {"H100": 3}},
                       "robots": {"guarantee": {"A100": 2}}}}
    server.start(rules, gpus="4xH100,2xA100")
    for gpus, model in ((3, "H100"), (4, "H100"), (0.5, "A100")):
        server.submit("sleep 600", "--team", "vision", "--gpus", gpus, "--model", model)
    status = server.get("/status?gpus=false")
    assert status["gpus"] == [] and status == server.get("/status") | {"gpus": []}
    assert status["pools"] == [{"model": "H100", "gpus": 4, "healthy": 4, "free": 1},
                               {"model": "A100", "gpus": 2, "healthy": 2, "free": 1.5}]
    assert {team["name"]: [(pool["lent"], pool["waiting_gpus"]) for pool in team["pools"]]
            for team in status["teams"]} == {
        "vision": [(0, 4), (0, 0)], "speech": [(2, 0), (0, 0)], "robots": [(0, 0), (0.5, 0)]}
    assert re.search(r"\nspeech +3 H100 +0 +0 +2 H100 +0\n", server.cli("status").stdout)
    assert server.request("GET", "/api/v1/status?gpus=no")[1]["message"] == (
        "gpus: 'no' is neither true nor false")


@needs_root
def test_each_user_is_told_the_room_of_their_own_team(server):
    server.start(policy(vision=1, speech=3))
    for user, team, own in ((ANA, "vision", 1), (RAJ, "speech", 3)):
        assert re.search(rf"job of {team} that would start at once:\n.*\nH100 +4 +4 +{own}\n",
                         server.cli("status", user=user).stdout)
    assert json.loads(server.cli("status", "--json", user=STRANGER).stdout)["room"] == {
        "team": None, "teams": [], "class": None, "classes": [], "models": [], "all_tried": True}
    assert server.request("GET", "/api/v1/room?team=nobody")[0] == 403


def test_asking_for_room_makes_nobody_a_team(server):
    server.start()
    assert server.get("/room")["models"][0]["largest"] == {"gpus": 4, "replicas": 1}
    assert server.get("/status")["teams"] == []
