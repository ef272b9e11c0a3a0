"""The dashboard's shell, overview and jobs, in Chromium against the real service."""

import re
from urllib.parse import urlsplit

import pytest
from selenium.webdriver.common.keys import Keys

import serving
from browser import LISTENING
from serving import ANA, RAJ, STRANGER, Server, needs_root, policy, until
from visiting import Visitor, link_of

server = serving.server
MARKUP = "<script>alert(1)</script><img src=x>"
# Accounts of every Debian, as ANA and RAJ are.
COLLEAGUE, ROBOTICIST = "sys", "games"
TRAINING = "for e in 1 2 3 4 5 6 7 8; do echo epoch $e/40 loss 0.$((93 - 7 * e)); done; sleep 600"


@pytest.fixture(scope="module")
def lab(program):
    """A busy server with two models, which no test changes."""
    rules = {
        "teams": {
            "vision": {"guarantee": {"H100": 6, "A100": 2}, "users": [ANA, COLLEAGUE]},
            "speech": {"guarantee": {"H100": 6}, "users": [RAJ]},
            "robotics": {"guarantee": {"H100": 4, "A100": 4}, "users": [ROBOTICIST]},
            "students": {"guarantee": {"A100": 2}, "budget": {"gpu_hours": 500, "per": "week"}}},
        "prices": {"currency": "EUR", "guaranteed": {"H100": 2.5, "A100": 1.2}}}
    made = Server(program)
    try:
        made.start(rules, gpus="16xH100,8xA100", flags=LISTENING)
        made.wait_state(made.submit("exit 3", "--name", "tokenise", user=ANA), "failed")
        for user, name, gpus, model in [
                (ANA, "vit-pretrain", 6, "H100"), (ANA, "augmentation-sweep", 4, "H100"),
                (RAJ, "whisper-finetune", 4, "H100"), (ROBOTICIST, "grasp-policy", 3, "A100"),
                (COLLEAGUE, "segmentation-eval", 1, "A100"), (ANA, "diffusion-xl", 8, "H100")]:
            made.submit(TRAINING, "--name", name, "--gpus", gpus, "--model", model,
                        "--time-limit", "2h", user=user)
        made.submit(TRAINING, "--name", "thesis", "--team", "students", "--gpus", 0.5,
                    "--model", "A100")
        yield made
    finally:
        made.close()


def listed(browser):
    return [int(row["Job"].split()[0]) for row in browser.rows("Jobs")]


def wait_listed(browser, *ids):
    browser.wait(lambda: listed(browser) == list(ids), f"the jobs {ids}")


def figures(browser):
    titles = ("Owned", "In use", "Borrowed", "Lent", "Waiting")
    return {row["Team"]: " ".join(map(row.get, titles)) for row in browser.rows("Teams")}


def focused(browser):
    return browser.run("const e = document.activeElement;"
                       "return e.id || e.ariaLabel || e.innerText")


@needs_root
def test_the_overview_says_what_would_start_and_who_has_what(lab, browser):
    browser.sign_in(lab, ANA).wait_text("Yes, up to", ".rooms")
    h100, a100 = browser.texts(".room")
    assert re.search(r"H100 · 2 free\s+Yes, up to 2 GPUs\s+It would borrow", h100)
    assert re.search(r"A100 · 3.5 free\s+Yes, up to 3 GPUs\s+Up to 1 GPU on your team’s", a100)
    assert figures(browser) == {
        "vision": "8 11 4 0 8", "vision H100": "6 10 4 0 8", "vision A100": "2 1 0 0 0",
        "speech H100": "6 4 0 1.3 0",
        "robotics": "8 3 0 2.7 0", "robotics H100": "4 0 0 2.7 0", "robotics A100": "4 3 0 0 0",
        "students A100": "2 0.5 0 0 0"}
    browser.wait_text("put to work")
    browser.check_looks("overview")

    assert re.findall(r"\d+% of 24", browser.text()) == ["77% of 24", "23% of 24"]
    shares = re.findall(r"(\d+)%", browser.text(".pool .share-key"))
    assert sum(map(int, shares)) == 100, shares
    browser.choose("Class to ask for", "protected")
    browser.wait_text("Yes, up to 1 GPU\n", ".rooms")
    assert "Not at once" in browser.texts(".room")[0] and browser.fragment == "#/?class=protected"

    browser.sign_in(lab, ROBOTICIST)
    browser.wait(lambda: list(figures(browser))[:1] == ["robotics"], "their own team to be first")
    browser.sign_in(lab).choose("Team to ask for", "robotics")
    browser.wait_text("Your team owns 4 that it isn’t using", ".rooms")
    assert browser.fragment == "#/?team=robotics"
    browser.sign_in(lab, STRANGER).wait_text("You are in no team")


@needs_root
def test_jobs_are_searched_and_filtered_through_the_address(lab, browser):
    browser.sign_in(lab, ANA).click("Jobs")
    wait_listed(browser, 7, 6, 3, 2)
    browser.click("All")
    wait_listed(browser, 7, 6, 3, 2, 1)
    browser.check_looks("jobs")
    browser.choose("User", ANA)
    browser.find("input[type=search]").send_keys("TION")
    wait_listed(browser, 3)
    assert browser.fragment == f"#/jobs?state=all&user={ANA}&q=TION"
    browser.driver.refresh()
    wait_listed(browser, 3)
    assert browser.find("input[type=search]").get_property("value") == "TION"

    browser.visit("#/jobs?q=tokenise")
    browser.click("Look in all states")
    wait_listed(browser, 1)
    for fragment, words in [("#/jobs?q=whisper&state=all", "No jobs match"),
                            ("#/jobs?state=done", "'done' is none of"),
                            ("#/jobs/4", "There is no job 4"), ("#/nowhere", "No such page")]:
        browser.visit(fragment)
        browser.wait_text(words)


@needs_root
def test_a_jobs_page_has_its_story_and_offers_only_what_is_allowed(lab, browser):
    browser.sign_in(lab, ANA).visit("#/jobs/7")
    browser.wait(lambda: re.search(r"Expected start\s+in \d", browser.text()), "an estimate")
    assert "Why it waits" in browser.text() and "Ask for 2 GPUs" in browser.text()
    browser.check_looks("job-waiting")
    browser.visit("#/jobs/3")
    browser.wait_text("epoch 8/40", ".log")
    assert browser.texts(".timeline strong") == ["Submitted", "Started"]
    browser.check_looks("job-running")

    browser.visit("#/jobs/6")
    browser.wait_text("only they or the admin may read its log")
    assert "Cancel job" not in browser.text() and "epoch" not in browser.text()


@needs_root
def test_the_keyboard_reaches_everything_and_the_theme_is_kept(lab, browser):
    browser.sign_in(lab, ANA).press(Keys.TAB)
    assert focused(browser) == "Skip to content"
    browser.press(Keys.ENTER)
    assert (focused(browser), browser.fragment) == ("main", "#/")
    browser.press("/")
    browser.wait(lambda: focused(browser) == "Search jobs", "the search to have the focus")
    browser.press("vit/")
    browser.wait(lambda: browser.fragment == "#/jobs?q=vit%2F", "a slash to be typed")
    browser.press(Keys.BACKSPACE)
    wait_listed(browser, 2)
    browser.find("td a").send_keys(Keys.ENTER)
    browser.wait(lambda: browser.driver.title == "vit-pretrain · gpuaas", "the job's title")
    assert focused(browser) == "main"

    def theme():
        return browser.run("return getComputedStyle(document.documentElement).colorScheme")
    browser.prefer("dark")
    assert theme() == "dark"
    browser.click("Use the light theme")
    browser.driver.refresh()
    assert theme() == "light"


def test_a_link_signs_in_once_and_signing_out_ends_the_session(server, browser):
    server.start(policy(), flags=LISTENING).submit("true", "--team", "vision")
    link = link_of(server)["url"]
    browser.open(link.partition("#")[0] + "#/jobs/1")
    browser.wait_text("gpuaas web")
    assert "vision" not in browser.text("body") and not browser.texts("input")
    browser.check_looks("sign-in")

    browser.open(link)
    browser.wait_text("vision")
    assert browser.fragment == "#/"
    token = browser.run("return Object.values(localStorage)[0]")
    visitor = Visitor(urlsplit(link).port, headers={"Authorization": f"Bearer {token}"})
    visitor.call("/status")
    browser.click("Sign out")
    browser.wait_text("gpuaas web")
    visitor.call("/status", status=401)
    browser.open(link)
    browser.wait_text("link", "[role=alert]")

    browser.sign_in(server)
    token = browser.run("return Object.values(localStorage)[0]")
    visitor.call("/session/end", {}, {"Authorization": f"Bearer {token}"})
    browser.wait_text("Your session has ended")


def test_jobs_and_each_teams_use_appear_by_themselves(server, browser):
    browser.sign_in(server.start(policy(), flags=LISTENING)).wait_text("Yes, up to 4 GPUs")
    browser.click("Jobs")
    browser.wait_text("No jobs are running or waiting")
    for team, gpus in (("vision", 1), ("vision", 1), ("speech", 2), ("speech", 2)):
        server.submit("sleep 600", "--team", team, "--gpus", gpus)
    wait_listed(browser, 4, 3, 2, 1)
    assert [row["State"] for row in browser.rows("Jobs")] == ["Waiting"] + ["Running"] * 3
    browser.click("Overview")
    browser.wait(lambda: figures(browser) == {"vision": "2 2 0 0 0", "speech": "2 2 0 0 2"},
                 "each team's use")
    browser.wait_text("Not at once")


def test_older_jobs_are_on_further_pages(server, browser):
    server.start(policy(), flags=LISTENING)
    sweep = {"commands": [["true"]] * 52, "each": {"team": "vision", "hold": True}}
    assert server.request("POST", "/api/v1/sweeps", sweep)[0] == 200
    browser.sign_in(server).visit("#/jobs")
    wait_listed(browser, *range(52, 2, -1))
    browser.click("Older")
    wait_listed(browser, 2, 1)
    assert browser.fragment == "#/jobs?before=3"
    browser.click("Newest")
    wait_listed(browser, *range(52, 2, -1))


def test_a_log_is_followed_as_plain_text_and_cancelling_asks_first(server, browser):
    server.start(policy(), flags=LISTENING)
    noise = r"\033[31mred\033[0m \033]0;title\007<b>x</b>\r\n10%%\r99%%\n\377\010\342\200\256end\n"
    halves = rf"printf 'half \342\202'; {until('rest')}; printf '\254\n'"
    job = server.submit(f"printf '{noise}'; {until('half')}; {halves}; {until('more')};"
                        "seq 100000; sleep 600", "--team", "vision", "--name", MARKUP)
    browser.sign_in(server).visit("#/jobs")
    browser.click(f"{job} {MARKUP}")
    browser.wait_text("end", ".log")
    assert browser.text(".log pre").endswith("\nred <b>x</b>\n99%\n\ufffd\ufffd\ufffdend\n")
    assert browser.text("h1") == MARKUP and not browser.texts("main :is(script, img, b)")

    server.touch("half")
    browser.wait_text("half ", ".log")
    server.touch("rest")
    browser.wait_text("half €\n", ".log")

    server.touch("more")
    browser.wait_text("\n100000\n", ".log")
    assert "Only its end is shown" in browser.text()
    assert browser.run("const e = document.querySelector('.log pre');"
                       "return e.scrollHeight - e.scrollTop - e.clientHeight") < 2

    browser.click("Cancel job…")
    assert focused(browser) == "Keep it"
    browser.check_looks("cancel")
    browser.press(Keys.ENTER)
    assert server.job(job)["state"] == "running"
    browser.click("Cancel job…")
    browser.click("Cancel the job")
    browser.wait_text("Cancelled", ".job-badges")
    assert server.job(job)["state"] == "cancelled" and "Cancel job" not in browser.text()


def test_stale_data_is_marked_until_the_service_is_back(server, browser):
    server.start(policy(), flags=LISTENING).submit("sleep 600", "--team", "vision")
    browser.sign_in(server).visit("#/jobs")
    wait_listed(browser, 1)
    address = urlsplit(browser.driver.current_url).netloc
    server.stop()
    browser.wait_text("Disconnected", ".connection")
    browser.wait_text("This is how things stood at")
    assert listed(browser) == [1]
    browser.check_looks("disconnected")
    browser.visit("#/jobs/1")
    browser.wait_text("Not connected")

    server.start(policy(), flags=("--listen", address)).submit("sleep 600", "--team", "speech")
    browser.wait_text("Live", ".connection")
    browser.wait_text("Timeline")
    browser.visit("#/jobs")
    wait_listed(browser, 2, 1)
    assert "how things stood" not in browser.text()


def test_on_kubernetes_a_cluster_token_signs_in_to_see_and_cancel(site, browser):
    site.cluster.node("gpu-2")
    site.start()
    token = site.member("ana", "vision", "list", "delete")
    browser.open(f"http://127.0.0.1:{site.port}/")
    browser.find("#cluster-token").send_keys("wrong", Keys.ENTER)
    browser.find("form [role=alert]")
    browser.check_looks("sign-in-kubernetes")
    browser.find("#cluster-token").clear()
    browser.find("#cluster-token").send_keys(token, Keys.ENTER)
    browser.wait_text("Yes, up to 2 × 8 GPUs")
    assert token not in browser.run("return JSON.stringify(localStorage)")

    own = site.run_pod("train", "vision", 2)
    site.run_pod("transcribe", "speech", 3)
    browser.wait_text("Up to 2 GPUs on your team’s guarantee")
    browser.check_looks("overview-kubernetes")
    browser.click("Jobs")
    wait_listed(browser, own)
    browser.click(f"{own} train")
    browser.wait_text("kubectl logs --namespace vision train")
    browser.click("Cancel job…")
    browser.click("Cancel the job")
    browser.wait_text("Cancelled", ".job-badges")


def test_on_kubernetes_jobs_and_each_teams_use_are_shown(site, browser):
    site.start()
    browser.open(site.request("/api/v1/session/link", site.plane.admin_token, "POST")[1]["url"])
    browser.click("Jobs")
    for name, team, gpus in (("a", "vision", 2), ("b", "vision", 2), ("c", "speech", 4)):
        site.run_pod(name, team, gpus)
    site.cluster.pod("d", "speech", 1)
    wait_listed(browser, 4, 3, 2, 1)
    assert [row["State"] for row in browser.rows("Jobs")] == ["Waiting"] + ["Running"] * 3
    browser.click("Overview")
    browser.wait(lambda: figures(browser) == {"vision": "4 4 0 0 0", "speech": "4 4 0 0 1"},
                 "each team's use")
