"""TLS, the renewal of streams and the guards against other sites, as Chromium meets them."""

import http.server
import itertools
import subprocess
import threading
from datetime import datetime, timedelta, timezone
from urllib.parse import urlsplit

import pytest

import books
import serving
from browser import LISTENING
from serving import policy
from visiting import link_of

server = serving.server
clocked = books.clocked
START = datetime(2030, 1, 1, tzinfo=timezone.utc)


class BlankPage(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def other_site():
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), BlankPage) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{site.server_port}/"
        site.shutdown()


def test_over_tls_the_page_stays_live_when_its_stream_is_renewed(clocked, browser):
    def streams_ended():
        return browser.run("return performance.getEntriesByType('resource')"
                           ".filter(entry => entry.name.endsWith('/events/stream')).length")
    certificate, key = clocked.folder / "tls.crt", clocked.folder / "tls.key"
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                    "ec_paramgen_curve:P-256", "-nodes", "-subj", "/CN=gpuaas", "-keyout", key,
                    "-out", certificate], check=True, capture_output=True)
    clocked.set_clock(START.isoformat())
    clocked.start(policy(), flags=[*LISTENING, "--tls-cert", certificate, "--tls-key", key,
                                   "--session-life", "30d"])
    browser.sign_in(clocked).visit("#/jobs")
    assert browser.driver.current_url.startswith("https://")
    browser.wait_text("Live", ".connection")
    browser.run("""
        const state = document.querySelector(".connection");
        window.wavered = false;
        new MutationObserver(() => wavered = true).observe(state, {attributes: true})""")
    assert streams_ended() == 0

    def ended_after_a_minute():
        clocked.set_clock((START + timedelta(minutes=next(minutes))).isoformat())
        return streams_ended()
    minutes = itertools.count(1)
    browser.wait(lambda: ended_after_a_minute() >= 2, "a stream to end, and the next too")
    clocked.submit("sleep 600", "--team", "vision", "--name", "afterwards")
    browser.wait_text("afterwards")
    assert not browser.run("return wavered")


def test_another_site_or_name_gets_nothing_from_a_signed_in_browser(server, browser, other_site):
    job = server.start(policy(), flags=LISTENING).submit("sleep 600", "--team", "vision")
    browser.sign_in(server)
    token = browser.run("return Object.values(localStorage)[0]")
    link = link_of(server)
    port = urlsplit(link["url"]).port

    def outcome(address, **options):
        return browser.driver.execute_async_script("""
            const [address, options, done] = arguments;
            fetch(address, options).then(answer => done(answer.status), () => done("refused"))
            """, address, options)

    api = f"http://127.0.0.1:{port}/api/v1"
    as_user = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    assert outcome(f"{api}/jobs", headers=as_user) == 200
    browser.open(other_site)
    assert browser.run("return localStorage.length") == 0
    assert outcome(f"{api}/jobs", headers=as_user) == "refused"
    assert outcome(f"{api}/jobs/{job}/cancel", method="POST", headers=as_user) == "refused"
    outcome(f"{api}/session", method="POST", mode="no-cors", body=f'{{"code": "{link["code"]}"}}')
    assert server.job(job)["state"] == "running"

    # Chromium itself takes any name under localhost to be loopback, as a rebound name would be.
    browser.open(f"http://rebound.localhost:{port}/")
    browser.wait_text("does not go by the name 'rebound.localhost'", "body")
    browser.open(f"http://rebound.localhost:{port}/metrics")
    assert "gpuaas_" not in browser.text("body")
    browser.driver.get_log("browser")  # which has these refusals

    browser.open(link["url"].partition("#")[0])
    browser.click("Sign out")
    browser.wait_text("gpuaas web")
    browser.open(link["url"])  # the other site's call has not used it up
    browser.wait_text("vision")
