"""On either backend, team speech preempts and blocks team vision. All that is private about
speech's jobs bears a marker."""

import json
import subprocess
from dataclasses import dataclass

import pytest

import serving
from serving import ANA, PATIENCE_S, RAJ, wait_for

server = serving.server

BACKENDS = [pytest.param("server", marks=serving.needs_root), "kubernetes"]


@dataclass
class Answer:
    status: int
    content_type: str
    body: bytes

    def json(self):
        return json.loads(self.body)


def read_stream(stream):
    """Up to the first event that has only an id, with which a stream marks that it is idle."""
    events = []
    while not events or b"data:" in events[-1]:
        events.append(b"".join(iter(lambda: stream.readline().removeprefix(b"\n"), b"")) + b"\n")
    return b"".join(events)


def fetch(method, url, body, *arguments, **options):
    """Through curl, since the kernel says who is calling a socket."""
    data = () if body is None else ("--data-binary", json.dumps(body))
    with subprocess.Popen(["curl", "--silent", "--include", "--no-buffer", "--noproxy", "*",
                           "--max-time", str(PATIENCE_S), "--request", method, *data, *arguments,
                           url], stdout=subprocess.PIPE, **options) as curl:
        status = int(curl.stdout.readline().split()[1])
        headers = dict(line.decode().strip().split(": ", 1)
                       for line in iter(curl.stdout.readline, b"\r\n"))
        is_stream = headers["Content-Type"] == "text/event-stream"
        content = read_stream(curl.stdout) if is_stream else curl.stdout.read()
        curl.terminate()
    return Answer(status, headers["Content-Type"], content)


class Rivals:
    """`victim` and `admin` say who is calling, in the form that the backend needs."""

    markers = victim = admin = None

    def get(self, path, caller):
        answer = self.call("GET", "/api/v1" + path, caller)
        assert answer.status == 200, answer
        return answer.json()

    def wait_job(self, job, *states):
        wait_for(lambda: self.get(f"/jobs/{job}", self.admin)["state"] in states,
                 f"job {job} to be {states}")
        return job

    def play(self):
        """Each team owns 3 of 8 GPUs."""
        reclaimed = self.wait_job(self.start_own("large", 8, "standard"), "running")
        ended = self.wait_job(self.start_secret("first", 3), "running")
        self.cancel(reclaimed)
        yielding = self.wait_job(self.start_own("spare", 2, "opportunistic"), "running")
        self.cancel(ended)
        running = self.wait_job(self.start_secret("second", 8), "running")
        waiting = self.start_secret("third", 8)
        blocked = self.start_own("blocked", 6, "standard")
        self.own_jobs = [reclaimed, yielding, blocked]
        self.secret_jobs = [ended, running, waiting]
        booking = {"team": "speech", "gpus": 1, "from": "2100-01-01T00:00:00Z", "for": "1h"}
        answer = self.call("POST", "/api/v1/bookings", self.admin, booking)
        assert answer.status == 200, answer
        return self

    def cancel(self, job):
        """Unless its preemption has ended it."""
        self.call("POST", f"/api/v1/jobs/{job}/cancel", self.admin)
        self.wait_job(job, *serving.ENDED)


class OnServer(Rivals):
    backend = "server"
    markers = ["hush-name", "hush-command", "hush-output", RAJ]
    secret_user = RAJ
    victim = ANA

    def __init__(self, machine):
        self.server = machine.start(serving.policy("2s", 3, 3), gpus="8xH100")
        self.folder = machine.work

    def call(self, method, target, caller, body=None):
        return fetch(method, "http://localhost" + target, body, "--unix-socket", self.server.socket,
                     cwd=self.server.work, **serving.as_user(caller))

    def command(self, caller, *arguments):
        """All that it prints, whether or not it succeeds."""
        client = self.server.spawn(*arguments, user=caller, stderr=subprocess.STDOUT, text=False)
        return client.communicate(timeout=PATIENCE_S)[0]

    def start_own(self, name, gpus, job_class):
        return self.server.submit("sleep 600", "--name", name, "--gpus", gpus, "--class", job_class,
                                  user=ANA)

    def start_secret(self, name, gpus):
        return int(self.server.cli(
            "submit", "--sweep", "-", "--name", f"hush-name-{name}", "--gpus", gpus, user=RAJ,
            feed="printf hush-%s output; sleep 600 # hush-command").stdout)


class OnKubernetes(Rivals):
    backend = "kubernetes"
    markers = ["hush-name", "hush-account", "hush-space"]
    secret_user = "hush-account"

    def __init__(self, site):
        self.site = site.start(rules={
            "teams": {"vision": {"guarantee": 3, "namespaces": ["vision"]},
                      "speech": {"guarantee": 3, "namespaces": ["hush-space"]}},
            "preemption": {"grace": "2s"}})
        self.folder = site.cluster.folder
        self.victim = site.member("ana", "vision", "list", "delete")
        self.admin = site.plane.admin_token
        site.plane.account("hush-account", site.cluster.namespace("hush-space"))

    def call(self, method, target, caller, body=None):
        identity = ("--header", f"Authorization: Bearer {caller}") if caller else ()
        return fetch(method, f"http://127.0.0.1:{self.site.port}{target}", body, *identity)

    def command(self, caller, *arguments):
        path = self.site.plane.kubeconfig(self.folder / "user.kubeconfig", {"token": caller})
        return subprocess.run([self.site.cluster.program, "--kubeconfig", path,
                               *map(str, arguments)], stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT, timeout=PATIENCE_S, check=False).stdout

    def start(self, name, namespace, gpus, job_class, **spec):
        self.site.cluster.pod(name, namespace, gpus, labels={"gpuaas.io/class": job_class}, **spec)
        return wait_for(lambda: [job["id"] for job in self.site.get("/jobs")
                                 if job["name"] == name], f"the job of {name}")[0]

    def start_own(self, name, gpus, job_class):
        return self.start(name, "vision", gpus, job_class)

    def start_secret(self, name, gpus):
        return self.start(f"hush-name-{name}", "hush-space", gpus, "standard",
                          serviceAccountName="hush-account")


@pytest.fixture(params=BACKENDS)
def rivals(request):
    if request.param == "server":
        return OnServer(request.getfixturevalue("server")).play()
    return OnKubernetes(request.getfixturevalue("site")).play()
