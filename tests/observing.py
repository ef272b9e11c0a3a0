"""What watches the service from outside: a real Prometheus, event streams and webhook receivers."""

import contextlib
import http.client
import http.server
import json
import re
import socket
import subprocess
import threading
import time
import urllib.parse

import pytest

from serving import PATIENCE_S, wait_for


def check_metrics(text):
    """The samples by name and labels, once promtool has found no fault."""
    checked = subprocess.run(["promtool", "check", "metrics"], input=text, capture_output=True,
                             timeout=PATIENCE_S, check=False)
    assert (checked.returncode, checked.stdout + checked.stderr) == (0, b"")
    return samples(text)


def samples(text):
    lines = [line.rpartition(" ") for line in text.decode().splitlines() if line[0] != "#"]
    assert len({name for name, _, _ in lines}) == len(lines)
    return {name: float(value) for name, _, value in lines}


@contextlib.contextmanager
def scraping(folder, port, **settings):
    """Starts Prometheus on our port, and gives a function that queries it."""
    configuration = folder / "scraper.json"
    configuration.write_text(json.dumps({"scrape_configs": [{
        "job_name": "gpuaas", "scrape_interval": "500ms",
        "static_configs": [{"targets": [f"127.0.0.1:{port}"]}], **settings}]}))
    with socket.create_server(("127.0.0.1", 0)) as probe:
        own_port = probe.getsockname()[1]

    def query(expression):
        connection = http.client.HTTPConnection("127.0.0.1", own_port, timeout=PATIENCE_S)
        with contextlib.closing(connection), contextlib.suppress(ConnectionRefusedError):
            connection.request("GET", "/api/v1/query?query=" + urllib.parse.quote(expression))
            response = connection.getresponse()
            text = response.read()
            assert response.status in (200, 503), text
            if response.status == 200:
                return [float(row["value"][1]) for row in json.loads(text)["data"]["result"]]
        return []
    with subprocess.Popen(["prometheus", f"--config.file={configuration}", "--log.level=error",
                           f"--storage.tsdb.path={folder}/scraped",
                           f"--web.listen-address=127.0.0.1:{own_port}"]) as process:
        try:
            yield query
        finally:
            process.kill()


def serve(server, *arguments, rules=None, gpus="4xH100", **options):
    """Like Server.start(), with further arguments. Returns the port of --listen, if any."""
    if rules:
        (server.folder / "policy.yaml").write_text(json.dumps(rules))
        arguments += ("--policy", server.folder / "policy.yaml")
    with server.output.open("w") as output:
        server.process = server.spawn("serve", "--state", server.state, "--fake-gpus", gpus,
                                      *arguments, stderr=output, **options)
    wait_for(lambda: f"listening on {server.socket}" in server.log() or server.process.poll(),
             "the service")
    assert server.process.poll() is None, server.log()
    port = re.search(r"listening on https?://[\d.]+:(\d+)", server.log())
    return port and int(port[1])


def outposts(server, command):
    """The pids of the service's children that run this command."""
    found = subprocess.run(["pgrep", "--parent", str(server.process.pid), "--full", "--exact",
                            f"gpuaas {command}"], capture_output=True, check=False)
    return [int(pid) for pid in found.stdout.split()]


class Stream:
    """A client of server-sent events, by a socket's path or an open connection."""

    def __init__(self, way, query="", headers=None, prefix=""):
        self.connection = way
        if not isinstance(way, http.client.HTTPConnection):
            self.connection = http.client.HTTPConnection("localhost")
            self.connection.sock = socket.socket(socket.AF_UNIX)
            self.connection.sock.settimeout(PATIENCE_S)
            self.connection.sock.connect(str(way))
        self.connection.request("GET", f"{prefix}/api/v1/events/stream{query}",
                                headers=headers or {})
        self.response = self.connection.getresponse()
        assert self.response.getheader("Content-Type") == "text/event-stream"
        self.last_id = None

    def block(self):
        fields = {}
        while (line := self.response.readline().decode()) != "\n":
            assert line, "the stream has ended"
            name, _, value = line.rstrip("\n").partition(": ")
            fields[name] = value
        self.last_id = fields.get("id", self.last_id)
        return fields

    def take(self, count):
        return [json.loads(wait_for(lambda: self.block().get("data"), "an event"))
                for _ in range(count)]

    def close(self):
        self.response.close()
        self.connection.close()


class Receiver(http.server.ThreadingHTTPServer):
    """Keeps what is posted to each path. It answers with the path's `statuses` in turn, the last
    for good; a status of None never answers."""

    SECRET = "T0-s3cr3t-token"

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), Handler)
        self.folder = folder
        self.statuses = {}
        self.headers = {}
        self.posts = []
        self.times = []
        self.closing = threading.Event()

    def url(self, path):
        return f"http://127.0.0.1:{self.server_port}/{self.SECRET}/{path}"

    def hook(self, path, **settings):
        """An entry for the policy's webhooks."""
        file = self.folder / f"{path}.url"
        file.write_text(self.url(path) + "\n")
        file.chmod(0o600)
        return {"url_file": str(file), **settings}

    def got(self, path, status=200):
        return [body for at, answer, body in self.posts if (at, answer) == (path, status)]

    def wait(self, path, count, status=200):
        wait_for(lambda: len(self.got(path, status)) >= count, f"{count} posts to {path}")
        return self.got(path, status)


class Handler(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        path = self.path.rpartition("/")[2]
        assert self.headers["Content-Type"] == "application/json"
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        statuses = self.server.statuses.get(path, [200])
        status = statuses.pop(0) if statuses[1:] else statuses[0]
        self.server.times.append(time.monotonic())
        self.server.posts.append((path, status, body))
        if status is None:
            self.server.closing.wait()
            return
        self.send_response(status)
        for name, value in {"Content-Length": "0", **self.server.headers}.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def receiver(tmp_path):
    with Receiver(tmp_path) as made:
        threading.Thread(target=made.serve_forever, args=(0.02,)).start()
        yield made
        made.closing.set()
        made.shutdown()
