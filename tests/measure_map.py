"""Times the dashboard's map of 10,000 GPUs, for docs/dashboard.md. It is run by hand:

    GPUAAS_BUILD=build python3 -m pytest -s tests/measure_map.py
"""

import os
import random
import statistics

NODES = 1250
TEAMS = ["vision", "speech", "language", "robotics", "biology", "climate"]

OPEN = """
    const done = arguments[0], began = performance.now();
    location.hash = "#/gpus";
    const look = () => document.querySelector("[role=option]")
        ? requestAnimationFrame(() => done(performance.now() - began)) : setTimeout(look);
    look();"""
# Down and up again, by 20 pixels a frame.
SCROLL = """
    const done = arguments[0], gaps = [];
    let last, step = 20;
    const began = performance.now();
    requestAnimationFrame(function frame(now) {
        if (last) gaps.push(now - last);
        last = now;
        const before = scrollY;
        scrollBy(0, step);
        if (scrollY === before) step = -step;
        now - began < 15000 ? requestAnimationFrame(frame) : done(gaps);
    });"""
ANSWERS = """
    return performance.getEntriesByType("resource").filter(each => each.name.endsWith("/map"))
        .map(each => [each.duration, each.decodedBodySize])"""


def processor_ms(browser):
    """Of the page's main thread, which other work on the machine hardly changes."""
    metrics = browser.driver.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
    return 1000 * next(each["value"] for each in metrics if each["name"] == "ThreadTime")


def fill(cluster, dice):
    """Returns the pods."""
    pods = []
    for number in range(1, NODES + 1):
        if number % 9 == 1:
            team = dice.choice(TEAMS)
        for gpus in dice.choices([[8], [4, 4], [4, 2, 1], [2], []], [12, 2, 1, 1, 1])[0]:
            pods.append(cluster.pod(
                f"train-{len(pods)}", team if gpus == 8 else dice.choice(TEAMS), gpus,
                nodeName=f"gpu-{number}", labels={"gpuaas.io/class": "standard"}))
    return pods


def test_measure(site, browser):
    dice = random.Random(1)
    site.cluster.kubelet.admit = lambda pod: None  # a bound pod holds its GPUs without it
    site.plane.reset = lambda kept: None  # the control plane ends with this test
    for number in range(2, NODES + 1):
        site.cluster.node(f"gpu-{number}", unschedulable=dice.random() < 0.01)
    site.start(rules={"teams": {team: {"guarantee": 1280, "namespaces": [team]} for team in TEAMS}})
    pods = fill(site.cluster, dice)
    browser.open(site.request("/api/v1/session/link", site.plane.admin_token, "POST")[1]["url"])
    browser.find("nav")
    browser.visit("#/policy")
    browser.find(".policy-team")
    browser.driver.execute_cdp_cmd("Performance.enable", {})
    at_first = processor_ms(browser)
    opening = browser.driver.execute_async_script(OPEN)
    once_open = processor_ms(browser)
    browser.wait_text("of 10,000 GPUs free")
    before = browser.text(".page-summary")

    browser.driver.execute_script(
        f"window.gaps = new Promise(function () {{ {SCROLL} }})")
    for pod in pods[:600:20]:
        site.api.delete("Pod", pod["metadata"]["name"], pod["metadata"]["namespace"],
                        gracePeriodSeconds=0)
        browser.driver.execute_async_script("setTimeout(arguments[0], 400)")
    gaps = browser.driver.execute_async_script("gaps.then(arguments[0])")
    per_frame = (processor_ms(browser) - once_open) / len(gaps)
    assert browser.text(".page-summary") != before

    answers = browser.run(ANSWERS)
    print(f"\n{len(pods)} jobs, load {os.getloadavg()[0]:.1f}; opened in {opening:.0f} ms; "
          f"{len(answers)} answers of {answers[0][1] / 1000:.0f} kB, in a median of "
          f"{statistics.median(time for time, _ in answers):.0f} ms; {len(gaps)} frames: median "
          f"{statistics.median(gaps):.1f} ms, 95% within "
          f"{statistics.quantiles(gaps, n=20)[-1]:.1f} ms, the longest {max(gaps):.0f} ms; "
          f"processor: {once_open - at_first:.0f} ms to open, {per_frame:.1f} ms a frame")
    if folder := os.environ.get("GPUAAS_SCREENSHOTS"):
        browser.run("scrollTo(0, 0)")
        browser.settle()
        browser.driver.save_screenshot(f"{folder}/gpus-many.png")
