"""The dashboard's usage, bookings, audit log and policy, in Chromium."""

import csv
import json
import random
import socket
import time
from datetime import datetime, timedelta, timezone

import openpyxl
from selenium.webdriver import Keys

import books
import serving
from books import ledger_in, reload
from browser import LISTENING
from serving import ANA, RAJ, needs_root, policy, wait_for

server = serving.server
clocked = books.clocked

MARKUP = "<img src=x onerror=alert(1)>"
LAB = {
    "teams": {
        "vision": {"guarantee": 12, "users": [ANA], "weight": 2, "leads": ["lee"]},
        "speech": {"guarantee": 8, "groups": [RAJ], "lend_limit": 6, "user_limit": 16},
        "robotics": {"guarantee": 4, "idle": {"after": "20m", "then": "end"}},
        "students": {"limit": 8, "max_time_limit": "48h",
                     "budget": {"gpu_hours": 2000, "per": "week"}}},
    "prices": {"currency": "EUR", "guaranteed": 2.5, "borrowed": 1, "idle": 0.5},
    "priorities": {"urgent": 100}}
DAYS = 10
LARGEST = "largest guaranteed job 1\u00a0×\u00a012"


def start_job(server, team, gpus, name="train"):
    status, job = server.request("POST", "/api/v1/jobs", {
        "command": ["/bin/sleep", "600"], "team": team, "gpus": gpus, "name": name})
    assert status == 200, job
    server.wait_state(job["id"], "running")
    return job["id"]


def cancel(server, *jobs):
    for job in jobs:
        server.request("POST", f"/api/v1/jobs/{job}/cancel")
    for job in jobs:
        server.wait_state(job, "cancelled")


def live_through_days(clocked):
    """Returns the GPUs that each team held on each day. The clock ends at today's midnight."""
    today = datetime.now(timezone.utc).replace(hour=0, minute=0, second=0, microsecond=0)
    dice = random.Random(4)
    days = [{"vision": dice.choice([9, 12, 12, 16]), "speech": dice.choice([4, 6, 8]),
             "students": dice.choice([2, 5, 8])} for _ in range(DAYS)]
    clocked.set_clock((today - timedelta(DAYS)).isoformat())
    clocked.start(LAB, gpus="32xH100", flags=LISTENING)
    for number, day in enumerate(days, 1):
        jobs = [start_job(clocked, team, gpus) for team, gpus in day.items()]
        clocked.set_clock((today - timedelta(DAYS - number)).isoformat())
        cancel(clocked, *jobs)
    return today, days


def test_usage_is_charted_totalled_and_exported(clocked, browser, tmp_path):
    today, days = live_through_days(clocked)
    used = {team: 24 * sum(day[team] for day in days) for team in days[0]}
    browser.sign_in(clocked).visit("#/usage")
    browser.wait_text(f"Used\n{sum(used.values()) / (32 * 24 * DAYS):.0%}\nof capacity")
    totals = {row["Team"]: row for row in browser.rows("Totals")}
    assert {team: totals[team]["Used"] for team in used} == {
        team: f"{hours:,}" for team, hours in used.items()}
    assert totals["students"]["Cost (EUR)"] == str(used["students"])
    browser.wait(lambda: len(browser.texts(".chart canvas")) == 3, "three charts")
    drawn = browser.charted("vision") / browser.charted("speech")
    assert abs(drawn / (used["vision"] / used["speech"]) - 1) < 0.05
    assert totals["speech"]["Of what was owned"] in (  # 72.5 and 27.5
        "73% used, 0% lent, 27% idle", "72% used, 0% lent, 28% idle")
    browser.check_looks("usage")

    browser.run("document.querySelector('.chart [role=img]').focus()")
    browser.press(Keys.HOME, Keys.RIGHT)
    second = today - timedelta(DAYS - 1)
    browser.wait_text(f"{second:%b} {second.day}", ".chart-readout")
    assert f"vision {days[1]['vision']}" in " ".join(browser.text(".chart-readout").split())
    browser.find(".chart summary").click()
    browser.wait(lambda: [(row["speech"], row["Capacity"]) for row in browser.rows("GPUs in use")]
                 == [(str(day["speech"]), "32") for day in days], "the chart's figures")
    browser.check_looks("usage-read")

    browser.choose("Team", "speech")
    browser.choose("Period", "24h")
    browser.click("Models")
    assert browser.fragment == "#/usage?team=speech&period=24h&by=model"
    browser.wait(lambda: [(row["Model"], row["Used"]) for row in browser.rows("Totals")] == [
        (name, str(24 * days[-1]["speech"])) for name in ("H100", "Total")], "one team's day")
    browser.download_to(tmp_path)
    for form in ("csv", "xlsx", "json"):
        browser.click(form.upper())
        wait_for((tmp_path / f"gpuaas-usage.{form}").exists, f"the {form} file")
    sheet = list(csv.DictReader((tmp_path / "gpuaas-usage.csv").open(encoding="utf-8-sig")))
    assert [float(row["used"]) for row in sheet] == [days[-1]["speech"]] * 24
    assert openpyxl.load_workbook(tmp_path / "gpuaas-usage.xlsx").active.max_row == 25
    assert len(json.loads((tmp_path / "gpuaas-usage.json").read_text())["rows"]) == 24
    browser.check_looks("usage-team")

    browser.visit("#/usage?period=2001-01")
    browser.wait_text("No usage in this period")
    browser.visit("#/usage?period=soon")
    browser.wait_text("'soon' is not one such as 2030-01", "[role=alert]")


def test_bookings_and_drains_appear_on_the_timeline_and_the_map(server, browser):
    server.start(LAB, gpus="32xH100", flags=LISTENING)
    browser.sign_in(server).visit("#/bookings")
    browser.wait_text("No GPUs are booked")
    browser.check_looks("bookings-empty")

    def later(days):
        return int(time.time()) + days * 86400

    server.cli("book", "--team", "robotics", "--gpus", 4, "--for", "30h")
    server.cli("book", "--team", "students", "--gpus", 8, "--from", later(2), "--for", "24h")
    server.cli("book", "--team", "vision", "--gpus", 6, "--from", later(4), "--for", "48h")
    server.cli("book", "--team", "speech", "--gpus", 2, "--from", later(20), "--for", "8h")
    server.cli("drain", "--gpu", 31)
    browser.wait_text("No end")
    browser.wait_text("The lists below have 1 more")
    assert [(row["Team"], row["Length"], row["Begins"] == "In force")
            for row in browser.rows("Bookings")] == [
        ("robotics", "1d 6h", True), ("students", "1d", False), ("vision", "2d", False),
        ("speech", "8h", False)]
    _, students, vision, _ = browser.run("""
        return [...document.querySelectorAll(".calendar-track span")].map(
            bar => bar.getBoundingClientRect())""")
    assert abs(vision["width"] - 2 * students["width"]) < 1
    assert abs(vision["x"] - students["x"] - 2 * students["width"]) < 1
    browser.check_looks("bookings")
    browser.click("Month")
    browser.wait_text("speech", ".calendar")
    assert browser.fragment == "#/bookings?ahead=month"

    browser.visit("#/gpus?mark=booked")
    browser.wait(lambda: browser.text("[role=option]:not([aria-disabled])").count(
        "booked, robotics") == 4, "the booked GPUs")
    browser.check_looks("gpus-booked")


def test_bookings_and_drains_that_are_over_are_listed_and_told_in_words(clocked, browser):
    clocked.set_clock("2020-01-01T00:00:00+00:00")
    clocked.start({**LAB, "bookings": [{"team": "speech", "gpus": 1, "from": "2020-04-02T00:00:00Z",
                                        "until": "2020-04-02T03:00:00Z"}]},
                  gpus="32xH100", flags=LISTENING)
    clocked.cli("book", "--team", "vision", "--gpus", 1, "--for", "1h")  # too long ago
    clocked.set_clock("2020-04-01T00:00:00+00:00")
    clocked.cli("book", "--team", "robotics", "--gpus", 4, "--model", "H100", "--for", "2h")
    clocked.cli("book", "--team", "students", "--gpus", 2, "--for", "30d")  # not over
    never = clocked.cli("book", "--team", "vision", "--gpus", 1, "--from", "+1h", "--for", "1h")
    clocked.cli("unbook", never.stdout.strip())
    clocked.cli("drain", "--gpu", 31)
    clocked.set_clock("2020-04-05T00:00:00+00:00")
    clocked.cli("undrain")
    assert clocked.request("GET", "/api/v1/drains?past=yes")[0] == 400

    browser.sign_in(clocked).visit("#/bookings")
    browser.click("Past")
    browser.wait(lambda: [(row["GPUs"], row["Length"], row["Made by"] == "The policy")
                          for row in browser.rows("Past bookings and drains")] == [
        ("GPU 31", "4d", False), ("1 GPU", "3h", True), ("4 × H100", "2h", False)], "the past")
    assert browser.fragment == "#/bookings?show=past"
    browser.check_looks("bookings-past")
    browser.visit("#/audit")
    browser.wait_text("makes booking 2: 4 H100 GPUs for team robotics, from 2020-04-01T00:00:00Z "
                      "until 2020-04-01T02:00:00Z")
    assert f"withdraws drain 5: GPU 31 of {socket.gethostname()}, from" in browser.text()


@needs_root
def test_the_audit_log_is_filtered_paged_and_checked(server, browser):
    server.start(policy(), flags=LISTENING)
    for number in range(10):
        cancel(server, start_job(server, "speech", 1, f"secret-{number}"))
    browser.sign_in(server).visit("#/audit")
    browser.find("tbody")
    own = server.submit("true", "--name", MARKUP, user=ANA)
    server.wait_state(own, "succeeded")
    last = server.get("/audit?order=newest&limit=1")["records"][0]["seq"]

    def wait_numbers(numbers):
        browser.wait(lambda: [int(row["No."]) for row in browser.rows("Audit records")] ==
                     list(numbers), numbers)

    wait_numbers(range(last, last - 50, -1))
    browser.click("Older")
    wait_numbers(range(last - 50, 0, -1))
    browser.click("Check for tampering")
    browser.wait_text(f"Records 1 to {last} are intact")
    browser.check_looks("audit")
    browser.choose("Kind", "job.submitted")
    browser.choose("Team", "vision")
    assert browser.fragment == "#/audit?kind=job.submitted&team=vision"
    browser.wait(lambda: [(row["Job"], row["By"]) for row in browser.rows("Audit records")] == [
        (str(own), ANA)], "one record")
    browser.find("tbody summary").click()
    browser.wait_text(MARKUP, "tbody pre")
    browser.check_looks("audit-record")
    with ledger_in(server.state) as ledger:
        ledger.execute("UPDATE audit SET actor = 'someone' WHERE seq = 7")
    browser.click("Check for tampering")
    browser.wait_text("ecord 7 ", "[role=alert]")

    browser.sign_in(server, ANA)
    browser.wait_text(ANA, ".account")
    browser.visit("#/audit")
    browser.wait(lambda: {row["Team"] for row in browser.rows("Audit records")} == {"vision"},
                 "her own team's records")
    assert "tampering" not in browser.text()
    browser.visit("#/audit?team=speech")
    browser.wait_text("No record matches")


@needs_root
def test_the_policy_is_told_in_words_and_follows_a_reload(server, browser):
    server.start(LAB, gpus="32xH100", flags=LISTENING)
    browser.sign_in(server, ANA).visit("#/policy")
    browser.wait_text(f"12 GPUs\n{LARGEST}")
    for words in ("Stops borrowing after 2000 GPU-hours a week.", "leads: lee",
                  "has 2m to save its work", "A borrowed GPU-hour costs 1 EUR.",
                  "zone (topology.kubernetes.io/zone), rack (gpuaas.io/rack) or nvlink"):
        assert words in browser.text()
    assert RAJ not in browser.text()
    browser.check_looks("policy")

    reload(server, {**LAB, MARKUP: 1}, status=2)
    browser.wait_text(MARKUP, "[role=alert]")
    assert LARGEST in browser.text()
    browser.check_looks("policy-refused")
    reload(server, {**LAB, "preemption": {"grace": "5m"}})
    browser.wait_text("has 5m to save its work")
    assert not browser.texts("[role=alert]")
    browser.visit("#/policy?q=robot")
    browser.wait(lambda: browser.texts(".policy-team h3") == ["robotics"], "one team")
