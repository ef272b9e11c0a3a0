"""The page that `simulate --report` writes, in real Chromium."""

import json

import test_what_if
from browser import PHONE
from test_what_if import EXAMPLE, HEADER, LOSS, PRICES, TWO_OWNERS

simulate = test_what_if.simulate


def cells(browser, section):
    return browser.run("""
        return [...document.querySelectorAll(`#${arguments[0]} tr`)]
            .map(row => [...row.cells].map(cell => cell.innerText.trim()))""", section)


def test_the_example(gpuaas, browser, tmp_path):
    result = gpuaas("simulate", *EXAMPLE, "--add-nodes", "2xH100", "--report", "r.html", "--json")
    browser.open((tmp_path / "r.html").as_uri())
    conclusion = json.loads(result.stdout)["comparison"]["conclusion"]
    assert browser.text("h1").split() == conclusion.split()
    assert "synthetic-month.csv" in browser.text("#conclusion")
    assert len(browser.texts("#allocation svg")) == 5
    assert not browser.texts("script, link, img, [src]")
    browser.check_looks("what-if")


def test_the_charts_show_the_figures(simulate, browser, tmp_path):
    simulate("--report", "r.html", policy=TWO_OWNERS + PRICES)
    browser.open((tmp_path / "r.html").as_uri())
    heights = browser.run("""return [...document.querySelectorAll("svg .team0")].map(
        layer => layer.getBBox().height / layer.ownerSVGElement.viewBox.baseVal.height)""")
    assert heights == [4 / 8, 8 / 8] and browser.texts(".y span")[:3] == ["8", "4", "0"]
    waits = cells(browser, "waits")
    assert ["Under 1 min", "50%", "100%"] in waits and ["1 to 6 h", "50%", "0%"] in waits
    assert cells(browser, "loans") == [["Lender", "to a", "Lent"], ["b", "8", "8"],
                                       ["Borrowed", "8", "8"]]
    assert ["A", "32 EUR", "16 EUR", "0 EUR", "24 EUR"] in cells(browser, "money")


def test_it_opens_with_bad_news_and_names_stay_text(simulate, browser, tmp_path):
    name = "<img src=x onerror=\"alert(1)\">&amp;'%s.yaml"
    (tmp_path / name).write_text(TWO_OWNERS)
    simulate("--report", "r.html", "--policy", name, jobs=LOSS)
    browser.open((tmp_path / "r.html").as_uri())
    assert browser.text("h1").startswith("Sharing loses") and not browser.texts("img, #money")
    assert cells(browser, "teams")[2] == [
        "A: worse off", "2", "5 min", "10 min", "0", "1", "20 min", "0", "4.7"]
    assert f"B {name} on nodes.csv" in browser.texts("article h2")


def test_many_teams_stay_readable_and_more_jobs_make_it_no_larger(simulate, browser, tmp_path):
    teams = [f"department-of-something-{n}" for n in range(200)]
    sizes = []
    for count in (300, 1500):
        simulate("--report", "r.html",
                 policy=json.dumps({"teams": {name: {"guarantee": 1} for name in teams}}),
                 nodes="name,model,gpus\n" + "".join(f"n{n},T4,8\n" for n in range(25)),
                 jobs=f"{HEADER}\n" + "".join(
                     f"j{n},{teams[n // 3 % 200]},{n}m,{20 + n % 7}m,1\n" for n in range(count)))
        sizes.append((tmp_path / "r.html").stat().st_size)
    assert sizes[1] < 1.1 * sizes[0] < 150_000
    browser.open((tmp_path / "r.html").as_uri())
    assert browser.texts(".legend li")[7:] == ["193 other teams", "All GPUs"]
    assert len(cells(browser, "loans")) == 10 and browser.text("summary") == "184 more teams"
    assert len(cells(browser, "teams")) == 2 + 2 * 200
    browser.resize(*PHONE)
    assert browser.run("return document.documentElement.scrollWidth") <= PHONE[0]
