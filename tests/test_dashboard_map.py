"""The dashboard's GPU map, in Chromium."""

import subprocess

from selenium.webdriver import ActionChains, Keys

import kube_api
import serving
from browser import LISTENING, PHONE
from gpu_machine import GpuMachine
from serving import ANA, RAJ, as_user, needs_root, policy

server = serving.server

FOREVER = "exec sleep 600"
STUBBORN = "trap '' TERM; echo > ready; exec sleep 600"
MARKUP = "<img src=x onerror=alert(1)>"
CELLS = ".gpu-grid [role=option]"


def labels(browser, which=""):
    return browser.run("""return [...document.querySelectorAll(arguments[0])].map(
        cell => cell.ariaLabel ?? cell.firstChild.textContent)""", CELLS + which)


def wait_label(browser, label):
    browser.wait(lambda: any(each.endswith(label) for each in labels(browser)), label)


def cell(browser, index):
    return browser.find(f"#gpu-0-{index}")


def legend(browser):
    return [" ".join(text.split()) for text in browser.texts(".gpu-legend button")]


@needs_root
def test_a_server_shows_every_state_of_a_gpu_in_words_and_shapes(server, build, browser):
    machine = GpuMachine(server, build)
    quirks = ["load=96"] * 8
    machine.load(*quirks)
    server.start({**policy("10m"), "idle": {"after": "0.2s"}}, gpus=None, env=machine.env,
                 flags=LISTENING)

    def run(user, name, *arguments, script=FOREVER):
        job = server.submit(script, "--name", name, *arguments, user=user)
        return job, machine.place(job)[0]

    train, trained_on = run(ANA, "train-resnet")
    _, unused = run(ANA, "notebook")
    leaving, left = run(ANA, MARKUP, script=STUBBORN)
    _, borrowed = run(RAJ, "secret-sweep", "--class", "opportunistic")
    _, shared = run(RAJ, "secret-half", "--gpus", 0.5)
    broken, taken, drained = set(range(8)) - {trained_on, unused, left, borrowed, shared}
    browser.sign_in(server, ANA).visit("#/gpus")
    browser.wait_text("3 of 8 GPUs free, on 1 node")

    server.wait_lines("ready")
    server.cli("cancel", leaving)
    server.cli("drain", "--gpu", drained)
    stranger = subprocess.Popen(["sleep", "600"], env=server.environment, **as_user(RAJ))
    server.clients.append(stranger)
    quirks[unused], quirks[broken] = "load=0", "ecc=1"
    quirks[drained] = "load=0"
    quirks[taken] = f"load=41,process={stranger.pid}:5000"
    machine.load(*quirks)
    expected = {
        trained_on: "vision, train-resnet, guaranteed", borrowed: "speech, borrowed",
        unused: "vision, notebook, guaranteed, held but idle", broken: "failed",
        left: f"vision, {MARKUP}, borrowed, stopping", drained: "drained",
        shared: "speech, 50%, guaranteed, in fractions", taken: "used outside a job"}
    browser.wait(lambda: labels(browser) == [f"GPU {i}: {expected[i]}" for i in range(8)], expected)
    shapes = browser.run("""
        return [...document.querySelectorAll(".gpu-grid .gpu-chip")].map(chip => JSON.stringify([
            chip.querySelector("path")?.getAttribute("d"), [...chip.querySelectorAll("i")].map(
                slice => [slice.style.width, getComputedStyle(slice).backgroundImage])]))""")
    assert len(set(shapes)) == 8
    assert MARKUP in browser.text() and "secret" not in browser.driver.page_source
    browser.check_looks("gpus")

    ActionChains(browser.driver).move_to_element(cell(browser, taken)).perform()
    browser.wait_text("A process holds 4.9 GiB of its memory", ".gpu-details")
    cell(browser, borrowed).click()
    browser.wait_text("speech", ".gpu-details")
    assert not browser.texts(".gpu-details a")
    browser.press(Keys.HOME, *[Keys.RIGHT] * trained_on)
    browser.wait_text("train-resnet", ".gpu-details a")
    browser.check_looks("gpus-details")
    browser.press(Keys.TAB)
    assert browser.run("return document.activeElement.hash") == f"#/jobs/{train}"
    browser.press(Keys.ESCAPE)
    browser.wait(lambda: not browser.texts(".gpu-details"), "the details to close")

    assert {"speech 2", "vision 3", "Borrowed 2", "Failed 1", "Free 0"} <= set(legend(browser))
    browser.find("[aria-label='Show one team'] button").click()
    browser.wait(lambda: len(labels(browser, ":not([aria-disabled])")) == 2, "the rest to fade")
    browser.click("Table")
    assert browser.fragment == "#/gpus?team=speech&as=table"
    browser.wait(lambda: sorted(row["Held by"] for row in browser.rows("GPUs")) == [
        "speech", "speech · 50%"], "the table")
    browser.visit("#/gpus?as=table")
    browser.check_looks("gpus-table")
    browser.visit("#/gpus?mark=free")
    browser.wait_text("No GPU matches")


def test_ten_thousand_gpus_put_a_bounded_number_in_the_page(site, browser):
    for number in range(2, 159):
        site.cluster.node(f"gpu-{number}", gpus=64)
    site.start()
    browser.open(site.request("/api/v1/session/link", site.plane.admin_token, "POST")[1]["url"])
    browser.find("nav")
    browser.visit("#/gpus")
    browser.wait_text("10,056 of 10,056 GPUs free, on 158 nodes")
    assert sum(len(node["runs"]) for node in site.get("/map")["nodes"]) == 158
    assert 0 < len(labels(browser)) < 3500

    browser.run("""
        window.changed = new Set();
        new MutationObserver(changes => changes.forEach(change => {
            const element = change.target.closest ? change.target : change.target.parentElement;
            changed.add(element.closest("[data-node]")?.dataset.node ?? "the layout");
        })).observe(document.querySelector(".gpu-grid"),
                    {subtree: true, childList: true, attributes: true, characterData: true})""")
    job = site.run_pod("train", "vision", 2, nodeSelector={"kubernetes.io/hostname": "gpu-2"})
    wait_label(browser, "train, guaranteed")
    assert browser.run("return [...changed]") == ["gpu-2"]

    site.api.patch("Node", "gpu-158", None, {"spec": {"unschedulable": True}})
    browser.run("document.querySelector('.gpu-grid').focus()")
    browser.press(Keys.END)
    browser.wait_text("GPU 63 of gpu-158", ".gpu-details")
    browser.wait_text("cordoned", ".gpu-details")
    assert browser.run("return scrollY") > 0 and len(labels(browser)) < 3500
    assert not browser.texts("[data-node=gpu-2]")

    browser.resize(*PHONE)
    browser.visit("#/gpus?q=train")
    browser.wait(lambda: len(labels(browser)) == 64, "the search to leave one node")
    browser.find(f"{CELLS}:not([aria-disabled])").click()
    assert browser.find(".gpu-details a").get_attribute("hash") == f"#/jobs/{job}"
    browser.check_looks("gpus-found")
    browser.press(Keys.ENTER)
    browser.wait(lambda: browser.fragment == f"#/jobs/{job}", "the job's page")


def test_a_cluster_with_no_gpus_says_so(site, browser):
    site.api.delete("Node", "gpu-1")
    site.cluster.create(kube_api.node("cpu-1", gpus=0))
    site.start()
    browser.open(site.request("/api/v1/session/link", site.plane.admin_token, "POST")[1]["url"])
    browser.find("nav")
    browser.visit("#/gpus")
    browser.wait_text("There are no GPUs")
    browser.visit("#/policy")
    browser.wait_text("The policy and the hardware disagree")
