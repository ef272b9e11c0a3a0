"""The dashboard's side of a server: its port, its files, and who is let in."""

import contextlib
import glob
import hashlib
import json
import os
import pwd
import re
import resource
import socket
import ssl
import subprocess
from urllib.parse import urlsplit

import pytest

import books
import serving
from observing import outposts
from serving import ANA, RAJ, STRANGER, needs_root, policy, wait_for
from visiting import Visitor, link_of

server = serving.server
clocked = books.clocked

LISTEN = ["--listen", "127.0.0.1:0"]


def port_of(server):
    return int(re.search(r"listening on https?://127.0.0.1:(\d+)", server.log())[1])


def signed_in(server, user=None, **options):
    return Visitor.following(link_of(server, user), **options)


def wait_for_end(stream):
    with contextlib.closing(stream):
        wait_for(lambda: not stream.response.readline(), "the stream to end")


@pytest.fixture(scope="module")
def shared(program):
    """For tests that change nothing."""
    made = serving.Server(program)
    yield made.start(policy(), flags=[*LISTEN, "--host-names", "GPUs.example.org, gpus"])
    made.close()


def test_two_services_listen_on_loopback_without_being_asked(server, program):
    with contextlib.closing(serving.Server(program)) as second:
        links = [link_of(each.start()) for each in (server, second)]
        assert links[0]["port"] != links[1]["port"]
        for link in links:
            assert link["url"] == f"http://127.0.0.1:{link['port']}/#/sign-in?code={link['code']}"
            assert Visitor.following(link).call("/status")["backend"] == "server"


def test_it_can_have_no_port(server):
    server.start(flags=["--listen", "none"])
    assert "listens on no port" in server.cli("web", status=2).stderr
    assert "http" not in server.log() and not outposts(server, "relay")


@needs_root
def test_an_ordinary_users_service_has_a_dashboard_for_them_alone(server):
    server.state = server.work / "state"
    server.start(user=ANA, flags=LISTEN)
    assert signed_in(server, ANA).call("/session")["user"] == ANA
    assert "serves only" in server.cli("web", status=1).stderr


@pytest.mark.parametrize("path, media", [
    ("/", "text/html"), ("/assets/app.js", "text/javascript"), ("/assets/app.css", "text/css"),
    ("/assets/icon.svg", "image/svg+xml")])
def test_a_file_has_its_type_a_validator_and_a_strict_policy(shared, path, media):
    visitor = Visitor(port_of(shared))
    response = visitor.fetch(path)
    assert response.status == 200 and response.headers.get_content_type() == media
    assert int(response.headers["Content-Length"]) == len(response.content) > 0
    assert response.headers["ETag"] == f'"{hashlib.sha256(response.content).hexdigest()[:32]}"'
    rules = response.headers["Content-Security-Policy"]
    assert "default-src 'none'" in rules and "frame-ancestors 'none'" in rules
    assert "script-src 'self';" in rules and "unsafe" not in rules
    for name, value in [("X-Content-Type-Options", "nosniff"), ("X-Frame-Options", "DENY"),
                        ("Referrer-Policy", "no-referrer"), ("Cache-Control", "no-cache")]:
        assert response.headers.get_all(name) == [value]
    again = visitor.fetch(path, headers={"If-None-Match": "W/" + response.headers["ETag"]})
    assert (again.status, again.content) == (304, b"")
    assert visitor.fetch(path, headers={"If-None-Match": '"old"'}).content == response.content


def test_nothing_else_is_served_without_signing_in(shared):
    visitor = Visitor(port_of(shared))
    for path in "/assets/", "/assets/../ledger.db", "/assets/%2e%2e/ledger.db", "/ledger.db":
        assert visitor.fetch(path).status == 404
    code = link_of(shared)["code"]
    for route in shared.get(""):
        path = route["path"].replace("{id}", "1")
        if path.startswith("/api/v1") and not path.endswith((".yaml", "/session")):
            for token in "", code, "gpuaas_" + code:
                response = visitor.fetch(path, {} if route["method"] == "POST" else None,
                                         {"Authorization": f"Bearer {token}"})
                assert response.status == 401, path
    assert visitor.call("/session", status=401)["ways"] == ["link"]
    visitor.call("/session", {"cluster_token": "x"}, status=401)


def test_a_link_works_once(shared):
    link = link_of(shared)
    visitor = Visitor.following(link)
    assert visitor.call("/session")["user"] == pwd.getpwuid(os.geteuid()).pw_name
    for code in link["code"], visitor.token, "":
        assert "has been used" in visitor.call("/session", {"code": code}, status=401)["message"]
    for body in {}, {"code": 7}, {"code": "a", "cluster_token": "b"}, {"user": "root"}, "[":
        visitor.call("/session", body, status=400)
    assert visitor.fetch("/api/v1/jobs").headers["Cache-Control"] == "no-store"


def test_web_prints_only_the_link_and_says_how_to_reach_it(shared):
    port = port_of(shared)
    shown = shared.cli("web")
    assert re.fullmatch(rf"http://127.0.0.1:{port}/#/sign-in\?code=\w+\n", shown.stdout)
    assert f"ssh -N -L {port}:127.0.0.1:{port} {socket.gethostname()}\n" in shown.stderr
    moved = shared.cli("web", "--port", 8000)
    assert moved.stdout.startswith("http://127.0.0.1:8000/#/") and "-L 8000:127" in moved.stderr
    forwarded = {"Host": "127.0.0.1:8000", "Origin": "http://127.0.0.1:8000"}
    Visitor(port, headers=forwarded).sign_in(code=moved.stdout.strip().rpartition("=")[2])
    for words in ["--port", "0"], ["--user", ANA], ["--sign-out", "--port", "80"]:
        assert words[-2] in shared.cli("web", *words, status=2).stderr


@pytest.mark.parametrize("host, status", [
    ("localhost:8000", 200), ("[::1]:1", 200), ("10.0.0.7", 200), (socket.gethostname(), 200),
    ("gpus.Example.org.:443", 200), ("gpus", 200), ("other.example", 403), ("", 403),
    ("localhost.other.example", 403), ("127.0.0.1.other.example", 403), ("a@localhost", 403),
    ("gpus.example.org.other.example", 403)])
def test_a_browser_must_ask_by_one_of_the_services_names(shared, host, status):
    visitor, named = signed_in(shared), {"Host": host}
    assert visitor.fetch("/", headers=named).status == status
    visitor.call("/jobs", headers=named, status=status)
    visitor.call("/session", {"code": link_of(shared)["code"]}, named, status)
    assert visitor.fetch("/metrics", headers=named | {"Accept-Language": "en"}).status == status
    for path in "/metrics", "/healthz", "/readyz":
        assert Visitor(visitor.port).fetch(path, headers=named).status == 200


@pytest.mark.parametrize("headers", [
    {"Sec-Fetch-Site": "cross-site"}, {"Sec-Fetch-Site": "same-site"}, {"Origin": "null"},
    {"Origin": "http://127.0.0.1:1"}, {"Origin": "https://other.example"},
    {"Content-Type": "text/plain"}, {"Content-Type": "text/plain; application/json"}], ids=str)
def test_another_sites_request_changes_nothing(shared, headers):
    link = link_of(shared)
    visitor = Visitor(link["port"])
    visitor.call("/session", {"code": link["code"]}, headers, 403)
    response = visitor.sign_in(code=link["code"]).fetch("/api/v1/session/end", {}, headers)
    assert response.status == 403 and "Access-Control" not in str(response.headers)
    visitor.call("/session", headers={"Sec-Fetch-Site": "same-origin"})


def test_a_session_can_only_read_and_cancel_even_for_the_admin(shared):
    visitor = signed_in(shared)
    posts = {route["path"].removeprefix("/api/v1").replace("{id}", "999")
             for route in shared.get("") if route["method"] == "POST"}
    allowed = {path for path in posts - {"/session", "/session/end"}
               if b"look and cancel" not in visitor.fetch("/api/v1" + path, {}).content}
    assert allowed == {"/jobs/999/cancel", "/sweeps/999/cancel", "/bookings/999/cancel"}
    visitor.call("/jobs", {"command": ["true"]}, status=403)
    visitor.call("/session/end", {"user": ANA}, status=403)
    assert shared.get("/jobs?all=true") == []


@needs_root
def test_a_session_is_its_user_and_follows_their_rights(server):
    server.start(policy(), flags=LISTEN)
    own, other = (server.submit("echo hello; exec sleep 600", user=user) for user in (ANA, RAJ))
    ana, raj = signed_in(server, ANA), signed_in(server, RAJ)
    assert [(each["user"], each["admin"], each["teams"])
            for each in (ana.call("/session"), raj.call("/session"))] == [
        (ANA, False, ["vision"]), (RAJ, False, ["speech"])]
    assert [job["id"] for job in ana.call("/jobs?all=true")] == [own]
    wait_for(lambda: "hello" in ana.call(f"/jobs/{own}/log?offset=0")["data"], "the log")
    ana.call(f"/jobs/{other}/cancel", {}, status=404)
    ana.call("/session/end", {"user": RAJ}, status=403)
    ana.call(f"/jobs/{own}/cancel", {})
    server.wait_state(own, "cancelled")
    assert re.search(rf"{ANA}.*cancel", server.cli("audit").stdout)

    rules = policy()
    rules["teams"]["speech"]["users"] = rules["teams"]["vision"].pop("users")
    (server.folder / "policy.yaml").write_text(json.dumps(rules))
    server.cli("policy", "reload")
    assert ana.call("/session")["teams"] == ["speech"]
    assert ana.call(f"/jobs/{other}")["user"] == RAJ

    server.cli("web", "--sign-out", "--user", RAJ, user=STRANGER, status=1)
    assert "ended 1 session of" in server.cli("web", "--sign-out", "--user", RAJ).stderr
    raj.call("/jobs", status=401)
    ana.call("/jobs")


@needs_root
def test_a_session_loses_a_group_that_the_account_loses(server):
    def list_members(names):
        (server.folder / "group").write_text(f"{RAJ}:x:1:{names}\n")
    list_members(ANA)
    server.start(policy(), flags=LISTEN, env={
        "LD_PRELOAD": glob.glob("/usr/lib/*/libnss_wrapper.so")[0],
        "ASAN_OPTIONS": "verify_asan_link_order=0", "NSS_WRAPPER_DISABLE_DEEPBIND": "1",
        "NSS_WRAPPER_PASSWD": "/etc/passwd", "NSS_WRAPPER_GROUP": str(server.folder / "group")})
    ana = signed_in(server, ANA)
    assert ana.call("/session")["teams"] == ["vision", "speech"]
    list_members("")
    os.utime(server.folder / "group", (0, 0))  # by which the wrapper notices
    assert ana.call("/session")["teams"] == ["vision"]


def test_sessions_outlive_a_restart_as_hashes_unless_they_were_ended(server):
    server.start(flags=LISTEN)
    link = link_of(server)
    kept, ended, unused = Visitor.following(link), signed_in(server), link_of(server)
    stream = ended.stream()
    assert ended.call("/session/end", {})["ended"] == 1
    wait_for_end(stream)
    stored = b"".join(path.read_bytes() for path in (server.output, *server.state.iterdir())
                      if path.is_file())
    assert hashlib.sha256(kept.token.encode()).hexdigest().encode() in stored
    for secret in kept.token, ended.token, link["code"], unused["code"]:
        assert secret.encode() not in stored
    assert (server.state / "sessions.json").stat().st_mode & 0o077 == 0
    server.kill()

    kept.port = ended.port = port_of(server.start(flags=LISTEN))
    kept.call("/status")
    ended.call("/status", status=401)
    unused = link_of(server)
    assert json.loads(server.cli("web", "--sign-out", "--json").stdout)["ended"] == 1
    kept.call("/status", status=401)
    kept.call("/session", {"code": unused["code"]}, status=401)


@pytest.mark.parametrize("change, warns", [
    (lambda text: text[:40], True), (lambda text: "[7]", True),
    (lambda text: text.replace('"name":"', '"name":"former-'), False)],
    ids=["cut-short", "wrong-form", "account-renamed"])
def test_a_stored_session_that_no_longer_fits_is_void(server, change, warns):
    visitor = signed_in(server.start(flags=LISTEN))
    server.stop()
    path = server.state / "sessions.json"
    path.write_text(change(path.read_text()))
    visitor.port = port_of(server.start(flags=LISTEN))
    visitor.call("/status", status=401)
    assert ("is damaged" in server.log()) == warns
    signed_in(server).call("/status")


def test_links_sessions_and_their_streams_expire(server):
    server.start(flags=[*LISTEN, "--session-life", "4s"])
    unused, visitor = link_of(server), signed_in(server)
    wait_for_end(visitor.stream())
    assert "session has ended" in visitor.call("/status", status=401)["message"]
    visitor.call("/session", {"code": unused["code"]}, status=401)


def test_a_users_oldest_session_gives_way(shared):
    def link():
        return shared.request("POST", "/api/v1/session/link")[1]
    visitors = [Visitor.following(link()) for _ in range(17)]
    assert [each.fetch("/api/v1/session").status for each in visitors] == [401] + [200] * 16
    links = [link() for _ in range(17)]
    visitors[0].call("/session", {"code": links[0]["code"]}, status=401)
    Visitor.following(links[1])


def test_sessions_are_limited_in_all_until_some_expire(clocked):
    clocked.set_clock("2030-01-01T00:00:00+00:00")
    first = signed_in(clocked.start(flags=LISTEN))
    clocked.stop()
    path = clocked.state / "sessions.json"
    own, = json.loads(path.read_text())
    others = [own | {"sha256": f"{number:064x}", "user": f"user-{number}",
                     "expires_at_ms": own["expires_at_ms"] - 3600_000} for number in range(8190)]
    path.write_text(json.dumps([own, *others]))
    last = signed_in(clocked.start(flags=LISTEN))
    assert "8192 sessions are open" in clocked.cli("web", status=1).stderr
    first.port = last.port
    assert first.call("/jobs") == last.call("/jobs") == []
    clocked.set_clock("2030-01-01T11:30:00+00:00")
    signed_in(clocked)
    assert len(json.loads(path.read_text())) == 3


@needs_root
def test_one_users_tabs_leave_room_for_all_else(server):
    server.start(policy(), flags=LISTEN)
    ana, raj = signed_in(server, ANA), signed_in(server, RAJ)
    with contextlib.ExitStack() as stack:
        streams = [stack.enter_context(contextlib.closing(visitor.stream()))
                   for visitor in [ana] * 16 + [raj]]
        assert "close some tabs" in ana.call("/events/stream", status=503)["message"]
        assert [ana.fetch(path).status for path in ("/metrics", "/healthz", "/")] == [200] * 3
        job = server.submit("true", user=ANA)
        assert {stream.take(1)[0]["job"] for stream in streams[:16]} == {job}
        assert ana.call("/events?after=0&wait=true")["events"][0]["job"] == job

    def reopen():
        """The stream itself, since a mere probe could take the only place that is free yet."""
        with contextlib.suppress(AssertionError):
            return ana.stream(headers={"Last-Event-ID": "0"})
    with contextlib.closing(wait_for(reopen, "closed streams to be forgotten")) as stream:
        assert stream.take(1)[0]["job"] == job


@needs_root
def test_streams_get_only_half_of_the_connections(server):
    server.start(policy(), flags=LISTEN,
                 preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256)))
    ana, raj = signed_in(server, ANA), signed_in(server, RAJ)
    with contextlib.ExitStack() as stack:
        for visitor in [ana, raj] * 4:  # of the 16 connections that the relay may then have
            stack.enter_context(contextlib.closing(visitor.stream()))
        assert "8 event streams are open" in raj.call("/events/stream", status=503)["message"]
        assert raj.call("/jobs") == [] and raj.fetch("/metrics").status == 200
        server.stop()


def test_the_relay_lets_go_of_clients_that_stall_and_leave(server):
    def descriptors():
        return len(os.listdir(f"/proc/{relay}/fd"))
    visitor = signed_in(server.start(flags=LISTEN))
    job = server.submit("seq 400000")
    server.wait_state(job, "succeeded")
    relay, = outposts(server, "relay")
    before = descriptors()
    with contextlib.ExitStack() as stack:
        for path in [f"/api/v1/jobs/{job}/log", "/assets/app.js", "/api/v1/events/stream"] * 4:
            client = stack.enter_context(socket.socket())
            client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
            client.connect(("127.0.0.1", visitor.port))
            client.sendall(f"GET {path} HTTP/1.1\r\nAuthorization: Bearer {visitor.token}\r\n\r\n"
                           .encode())
            assert client.recv(12) == b"HTTP/1.1 200"
        visitor.call("/status")
    wait_for(lambda: descriptors() <= before, "the relay to close them")
    assert outposts(server, "relay") == [relay]


def test_long_answers_and_odd_queries_cross_the_relay_whole_over_tls(server):
    certificate, key = server.folder / "tls.crt", server.folder / "tls.key"
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj",
                    "/CN=gpuaas", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out",
                    certificate], check=True, capture_output=True)
    server.start(flags=[*LISTEN, "--tls-cert", certificate, "--tls-key", key])
    link = link_of(server)
    assert urlsplit(link["url"]).scheme == "https"
    visitor = Visitor.following(link, tls=ssl.create_default_context(cafile=certificate))
    job = server.submit("seq 400000")
    server.wait_state(job, "succeeded")
    log = visitor.call(f"/jobs/{job}/log")
    assert log == server.get(f"/jobs/{job}/log") and len(log["data"]) > 200_000
    odd = "/usage?by=%C3%A9+%26%25"
    assert "é &%" in visitor.call(odd, status=400)["message"]
    with contextlib.closing(visitor.stream("?after=0")) as stream:
        assert stream.take(1)[0]["job"] == job


def test_a_published_address_is_in_the_link_and_is_a_name_of_the_service(server):
    server.start(flags=[*LISTEN, "--dashboard-url", "https://lab.example.org/gpus"])
    shown = server.cli("web")
    address, _, code = shown.stdout.strip().partition("#/sign-in?code=")
    assert address == "https://lab.example.org/gpus/" and "ssh" not in shown.stderr
    visitor = Visitor(port_of(server), headers={"Origin": "https://lab.example.org"})
    visitor.sign_in(code=code).call("/jobs", headers={"Host": "lab.example.org"})
    visitor.call("/jobs", headers={"Origin": "https://lab.example"}, status=403)


@pytest.mark.parametrize("arguments", [
    ("--host-names", "https://gpus"), ("--host-names", "a,,b"), ("--dashboard-url", "gpus"),
    ("--dashboard-url", "https://gpus/#/"), ("--session-life", "0s"), ("--session-life", "31d"),
    ("--listen", "none", "--host-names", "gpus")], ids=" ".join)
def test_a_bad_option_is_named_and_leaves_nothing(server, arguments):
    assert arguments[-2] in server.cli("serve", "--state", server.state, "--fake-gpus", "1xH100",
                                       *arguments, status=2).stderr
    assert not server.state.exists()
