"""Drives real Chromium through the dashboard of a real service."""

import base64
import contextlib
import json
import os
import shutil
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from selenium import webdriver
from selenium.common.exceptions import (NoSuchElementException, StaleElementReferenceException,
                                        TimeoutException)
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

from serving import PATIENCE_S
from visiting import link_of

ROOT = Path(__file__).resolve().parent.parent
# The flags of a server whose dashboard is on a free port.
LISTENING = ("--listen", "127.0.0.1:0")
DESKTOP = (1280, 800)
TABLET = (820, 800)
PHONE = (360, 800)
CHROMIUM_FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
                  "--disable-background-networking", "--disable-component-update", "--disable-sync",
                  "--disable-dev-shm-usage", "--no-proxy-server", "--hide-scrollbars"]


class Browser:
    """One tab. Whatever finds something waits for it, since the page is live."""

    def __init__(self, driver):
        self.driver = driver
        self.origins = set()
        self.resize(*DESKTOP)
        self.prefer("light")

    def open(self, address):
        self.origins.add(urlsplit(address).netloc)
        self.driver.get(address)

    def sign_in(self, server, user=None):
        self.open(link_of(server, user)["url"])
        self.find("nav")
        return self

    def visit(self, fragment):
        """Such as "#/jobs?team=vision". It returns once the view has taken over."""
        self.driver.execute_async_script("""
            const [fragment, done] = arguments;
            if (location.hash === fragment) return done();
            addEventListener("hashchange", () => setTimeout(done), {once: true});
            location.hash = fragment;""", fragment)

    @property
    def fragment(self):
        return self.run("return location.hash")

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def wait(self, condition, what):
        passing = (NoSuchElementException, StaleElementReferenceException)
        try:
            return WebDriverWait(self.driver, PATIENCE_S, 0.1, passing).until(lambda _: condition())
        except TimeoutException:
            pytest.fail(f"gave up waiting for {what}; the page says:\n{self.text('body')}")

    def find(self, selector):
        return self.wait(lambda: self.driver.find_element(By.CSS_SELECTOR, selector), selector)

    def texts(self, selector):
        return self.run("return [...document.querySelectorAll(arguments[0])].map(e => e.innerText)",
                        selector)

    def text(self, selector="main"):
        return "\n".join(self.texts(selector))

    def wait_text(self, text, selector="main"):
        self.wait(lambda: text in self.text(selector), f"{text!r} in {selector}")

    def rows(self, label):
        """Of the table with this label, each as its columns' titles and cells."""
        titles, *rows = self.run("""
            const table = document.querySelector(`table[aria-label="${arguments[0]}"]`);
            const words = cell => cell.innerText.replace(/\\s+/g, " ").trim();
            return table ? [...table.rows].map(row => [...row.cells].map(words)) : [[]];""", label)
        return [dict(zip(titles, row)) for row in rows]

    def charted(self, label):
        """How many pixels of the first chart have the colour that its legend gives this label."""
        return self.run("""
            const chart = document.querySelector(".chart"), canvas = chart.querySelector("canvas");
            const entry = [...chart.querySelectorAll("li")].find(e => e.innerText === arguments[0]);
            const sample = new OffscreenCanvas(1, 1).getContext("2d");
            sample.fillStyle = getComputedStyle(entry.firstChild).backgroundColor;
            sample.fillRect(0, 0, 1, 1);
            const pixels = pen => new Uint32Array(
                pen.getImageData(0, 0, pen.canvas.width, pen.canvas.height).data.buffer);
            const [wanted] = pixels(sample);
            return pixels(canvas.getContext("2d")).filter(pixel => pixel === wanted).length""",
                        label)

    def click(self, label, within="body"):
        """The link or button with this text or accessible name."""
        def clicked():
            found = self.run("""
                return [...document.querySelectorAll(`${arguments[1]} :is(a, button, summary)`)]
                    .find(e => [e.innerText.trim(), e.ariaLabel].includes(arguments[0]) &&
                               e.checkVisibility() && !e.disabled)""", label, within)
            return found and found.click() is None
        self.wait(clicked, f"{label!r} to click")

    def choose(self, label, value):
        self.find(f'select[aria-label="{label}"] option[value="{value}"]')
        Select(self.find(f'select[aria-label="{label}"]')).select_by_value(value)

    def press(self, *keys):
        webdriver.ActionChains(self.driver).send_keys(*keys).perform()

    def resize(self, width, height):
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})
        self.settle()

    def prefer(self, theme):
        """As the system's setting."""
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {
            "features": [{"name": "prefers-color-scheme", "value": theme}]})
        self.settle()

    def settle(self):
        self.driver.execute_async_script(
            "requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")

    @contextlib.contextmanager
    def sending(self, headers):
        """With every request, as the browser would a password that it was given."""
        self.driver.execute_cdp_cmd("Network.setExtraHTTPHeaders", {"headers": headers})
        try:
            yield
        finally:
            self.driver.execute_cdp_cmd("Network.setExtraHTTPHeaders", {"headers": {}})

    def download_to(self, folder):
        self.driver.execute_cdp_cmd("Browser.setDownloadBehavior",
                                    {"behavior": "allow", "downloadPath": str(folder)})

    def screenshot(self, path):
        """Of the whole page."""
        width, height, whole = self.run(
            "return [innerWidth, innerHeight, document.documentElement.scrollHeight]")
        self.resize(width, whole)
        shot = self.driver.execute_cdp_cmd("Page.captureScreenshot", {})
        Path(path).write_bytes(base64.b64decode(shot["data"]))
        self.resize(width, height)

    def accessibility_faults(self):
        if self.run("return !window.axe"):
            self.run((ROOT / "web/node_modules/axe-core/axe.min.js").read_text())
        return self.driver.execute_async_script("""
            axe.run({resultTypes: ["violations"], preload: false}).then(
                found => arguments[0](found.violations.flatMap(fault => fault.nodes.map(
                    node => `${fault.id}: ${node.html}: ${node.failureSummary}`))),
                error => arguments[0]([String(error)]));""")

    def too_wide(self):
        """A chart's figures are let off, as they have a column for each team."""
        return self.run("""
            return [...document.querySelectorAll("html, nav, .table:not(.chart *)")]
                .filter(e => e.scrollWidth > e.clientWidth).map(e => e.ariaLabel ?? "the page")""")

    def check_looks(self, name):
        """What is shown passes axe-core in light, in dark and on a phone, and nothing has to be
        scrolled sideways. With GPUAAS_SCREENSHOTS=FOLDER, each is also kept there as a picture."""
        self.wait(lambda: not self.texts(".loading"), "everything to load")
        for look, theme, size in (("dark", "dark", DESKTOP), ("phone", "light", PHONE),
                                  ("tablet", "light", TABLET), ("light", "light", DESKTOP)):
            self.prefer(theme)
            self.resize(*size)
            if folder := os.environ.get("GPUAAS_SCREENSHOTS"):
                self.screenshot(Path(folder) / f"{name}-{look}.png")
            assert size == TABLET or self.accessibility_faults() == [], f"{name}, {look}"
            assert self.too_wide() == [], f"{name}, {look}"

    def close(self):
        """The console may only have said that the API refused a call or did not answer."""
        self.driver.get("about:blank")
        errors = [entry["message"] for entry in self.driver.get_log("browser")
                  if entry["level"] == "SEVERE"
                  and not (entry["source"] == "network" and "/api/v1/" in entry["message"])]
        events = [json.loads(entry["message"])["message"]
                  for entry in self.driver.get_log("performance")]
        requested = {urlsplit(event["params"]["request"]["url"]) for event in events
                     if event["method"] == "Network.requestWillBeSent"}
        assert errors == []
        assert {url.netloc for url in requested if url.scheme.startswith("http")} <= self.origins


@pytest.fixture(scope="session")
def chromium():
    program, driver_program = shutil.which("chromium"), shutil.which("chromedriver")
    if not (program and driver_program):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(
            "NOT TESTED: the dashboard's tests need chromium and chromedriver")
    subprocess.run([ROOT / "scripts/web-tools"], check=True)
    options = webdriver.ChromeOptions()
    options.binary_location = program
    for flag in CHROMIUM_FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else []):
        options.add_argument(flag)
    options.accept_insecure_certs = True  # the tests' own, which are self-signed
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with webdriver.Chrome(service=Service(driver_program), options=options) as driver:
        driver.set_script_timeout(PATIENCE_S)
        yield driver


@pytest.fixture
def browser(chromium):
    made = Browser(chromium)
    yield made
    made.close()
