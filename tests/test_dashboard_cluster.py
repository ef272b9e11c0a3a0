"""The dashboard on Kubernetes, with many teams and the long names that real clusters have."""

import json

from selenium.webdriver import Keys

TEAMS = ["recommendation-systems", "speech", *(f"team-{number}" for number in range(27)), "vision"]
RULES = {"teams": {team: {"namespaces": [team]} for team in TEAMS},
         "prices": {"currency": "EUR", "guaranteed": 2.5, "borrowed": 1}}
RULES["teams"]["vision"]["guarantee"] = {"H100": 4}
LONG_NAME = "pretrain-ranker-v2-7f9c6"


def post(site, path, **body):
    status, answer = site.request("/api/v1" + path, site.plane.admin_token, "POST",
                                  {"Content-Type": "application/json"}, json.dumps(body))
    assert status == 200, answer
    return answer


def test_every_view_works_for_an_admin_and_for_a_member(site, browser):
    site.cluster.node("a100-1", product="NVIDIA-A100-SXM4-80GB")
    site.start(rules=RULES)
    other = site.run_pod(LONG_NAME, TEAMS[0], 2)
    own = site.run_pod("train", "vision", 4)
    post(site, "/bookings", team="speech", gpus=2, model="H100", **{"from": "+1d", "for": "8h"})
    post(site, "/drains", node="a100-1")
    browser.open(post(site, "/session/link")["url"])

    browser.wait_text("shared by 30 teams")
    colours = browser.run("return [...document.querySelectorAll('.teams .swatch')]"
                          ".map(swatch => getComputedStyle(swatch).backgroundColor)")
    assert len(set(colours)) == len(TEAMS)
    browser.check_looks("cluster-overview")

    browser.visit("#/jobs")
    browser.wait_text(LONG_NAME)
    assert browser.run("return [...document.querySelectorAll('.job-title a')]"
                       ".every(name => name.scrollWidth <= name.clientWidth)")
    assert "Only mine" not in browser.text()
    browser.check_looks("cluster-jobs")

    browser.visit("#/usage")
    browser.wait(lambda: len(browser.texts(".chart canvas")) == 3, "three charts")
    assert browser.charted("vision") > 0 and browser.charted(TEAMS[0]) > 0
    assert {row["Team"] for row in browser.rows("Totals") if row["Used"] != "0"} == {
        TEAMS[0], "vision", "Total"}
    browser.check_looks("cluster-usage")

    browser.visit("#/bookings")
    browser.wait(lambda: [(row["Team"], row["GPUs"], row["Length"])
                          for row in browser.rows("Bookings")] == [("speech", "2 × H100", "8h")],
                 "the booking")
    assert [(row["Node"], row["Begins"]) for row in browser.rows("Drains")] == [
        ("a100-1", "In force")]

    def audited_jobs():
        return {int(row["Job"]) for row in browser.rows("Audit records") if row["Job"]}
    browser.visit("#/audit")
    browser.wait(lambda: audited_jobs() == {own, other}, "both teams' records")
    browser.click("Check for tampering")
    browser.wait_text("are intact")
    browser.check_looks("cluster-audit")

    browser.click("Sign out")
    browser.find("#cluster-token").send_keys(site.member("ana", "vision", "list"), Keys.ENTER)
    browser.wait_text("vision/ana", ".account")
    browser.wait(lambda: audited_jobs() == {own}, "her own team's records")
    browser.visit("#/usage?by=user")
    browser.wait(lambda: {row["User"] for row in browser.rows("Totals")} == {
        "vision/default", "Users you may not see", "Total"}, "her own team's users")
    browser.visit(f"#/jobs/{own}")
    browser.wait_text("Timeline")
    assert "Cancel job" not in browser.text()
