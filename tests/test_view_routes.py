"""The routes behind the dashboard's map, charts and policy."""

import io

import openpyxl
import pytest

import books
import kube_site
import serving
from books import ask, reload
from serving import ANA, RAJ, needs_root, policy, wait_for

server = serving.server
clocked = books.clocked
site = kube_site.site

FOREVER = "exec sleep 600"


def run(server, team, gpus, *arguments, **options):
    job = server.submit(FOREVER, "--team", team, "--gpus", gpus, *arguments, **options)
    server.wait_state(job, "running")
    return job


def test_the_map_merges_equal_neighbours_and_shows_a_booking(server):
    server.start(policy(), gpus="8xH100")
    job = run(server, "vision", 2, "--name", "train")
    server.cli("book", "--team", "speech", "--gpus", 3, "--for", "1h")
    (node,) = server.get("/map")["nodes"]
    gpus = [run["each"] for run in node["runs"] for _ in range(run["count"])]
    held = [i for i, gpu in enumerate(gpus) if "jobs" in gpu]
    assert len(node["runs"]) < len(gpus) == 8
    assert held == server.job(job)["placement"][0]["gpus"]
    assert gpus[held[0]]["jobs"] == [
        {"team": "vision", "share": 1, "id": job, "name": "train", "user": server.job(job)["user"]}]
    assert [gpu["booked_for"] for gpu in gpus if "booked_for" in gpu] == ["speech"] * 3


def test_on_kubernetes_the_map_and_the_policy_tell_only_of_ones_own(site):
    site.start()
    token = site.member("ana", "vision", "list")
    own = site.run_pod("own", "vision", 2)
    site.run_pod("first", "speech", 4)
    site.run_pod("second", "speech", 1, labels={"gpuaas.io/class": "standard"})
    (node,) = site.get("/map", token)["nodes"]
    assert [(run["count"], job["team"], job.get("id"), job.get("borrowed"))
            for run in node["runs"] for job in run["each"].get("jobs", [])] == [
        (2, "vision", own, None), (4, "speech", None, None), (1, "speech", None, True)]
    assert {team["name"]: team["people"] for team in site.get("/policy", token)["teams"]} == {
        "vision": ["namespaces: vision"], "speech": None}
    site.api.patch("Node", "gpu-1", None, {"spec": {"unschedulable": True}})
    wait_for(lambda: site.get("/map")["nodes"][0].get("closed"), "the node to be closed")


@needs_root
def test_policy_show_says_what_check_does_but_not_who_is_in_other_teams(server):
    rules = {**policy(), "webhooks": {"chat": {"url_env": "SECRET_HOOK"}}}
    server.start(rules, env={"SECRET_HOOK": "http://127.0.0.1:9/secret"})
    (server.folder / "nodes.csv").write_text("name,model,gpus\nx,H100,4\n")
    checked = server.cli("policy", "check", server.folder / "policy.yaml",
                         "--nodes", server.folder / "nodes.csv").stdout
    assert server.cli("policy", "show").stdout.splitlines()[1:] == checked.splitlines()[:-2]
    shown = server.cli("policy", "show", user=ANA).stdout
    assert f"users: {ANA}" in shown and "has 30s to save its work" in shown
    assert RAJ not in shown and "secret" not in shown.lower()


def test_a_refused_policy_is_told_until_a_good_one_comes(server):
    server.start(policy())
    reload(server, {"teams": {"vision": {"gaurantee": 1}}}, status=2)
    assert "unknown key 'gaurantee'" in server.cli("policy", "show").stderr
    assert [team["name"] for team in server.get("/policy")["teams"]] == ["vision", "speech"]
    reload(server, policy(vision=9))
    shown = server.get("/policy")
    assert shown["refused"] is None and shown["warnings"]


def test_with_no_policy_no_user_is_named(server):
    server.start()
    server.submit("true")
    assert (server.get("/policy")["source"], server.get("/policy")["teams"]) == (None, [])


def test_hours_follow_the_zone_and_have_their_capacity(clocked):
    clocked.set_clock("2025-05-01 00:00Z")
    clocked.start({**policy(), "timezone": "Asia/Kolkata"}, gpus="8xH100")
    run(clocked, "vision", 2)
    clocked.set_clock("2025-05-01 01:00Z")
    clocked.cli("drain", "--gpu", 7)
    clocked.set_clock("2025-05-01 02:00Z")
    report = ask(clocked, "usage", "--by", "hour", "--period", "all")
    assert [(each["period"], each["capacity"]) for each in report["periods"]] == [
        ("2025-05-01T05:00+05:30", 4), ("2025-05-01T06:00+05:30", 7.5),
        ("2025-05-01T07:00+05:30", 3.5)]
    assert [row["used"] for row in report["rows"]] == [1, 2, 1]
    assert clocked.get("/usage?model=A100")["periods"] == []

    _, sheet = clocked.request("GET", "/api/v1/usage?by=team,hour&format=csv")
    assert sheet.decode().splitlines() == clocked.cli(
        "usage", "--by", "team,hour", "--format", "csv").stdout.splitlines()
    _, book = clocked.request("GET", "/api/v1/usage?format=xlsx")
    assert [row[:3] for row in openpyxl.load_workbook(io.BytesIO(book)).active.values] == [
        ("team", "owned", "used"), ("speech", 4, 0), ("vision", 4, 4)]
    status, refusal = clocked.request("GET", "/api/v1/usage?format=pdf")
    assert (status, refusal["message"]) == (400, "format: 'pdf' is none of json, csv and xlsx")


@pytest.mark.parametrize("order", ["oldest", "newest"])
def test_small_pages_of_the_audit_log_miss_nothing(server, order):
    server.start(policy())
    run(server, "vision", 1)
    pages = [server.get(f"/audit?order={order}&limit=2")]
    while pages[-1]["next"]:
        pages.append(server.get(f"/audit?order={order}&limit=2&after={pages[-1]['next']}"))
    assert len(pages) > 2
    assert [record for page in pages for record in page["records"]] == server.get(
        f"/audit?order={order}")["records"]
