"""A real control plane for a benchmark, and the two schedulers that take turns on it."""

import http.client
import json
import os
import shutil
import ssl
import subprocess
import time
from collections.abc import Generator, Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

from .figures import Unavailable
from .kube_objects import SCHEDULER_NAME, Json, Request, namespace
from .processes import BUILD, PROGRAM, ROOT, cpu_seconds, running

HOME = "gpuaas-system"
PEER = "kube-scheduler"
PATIENCE_S = 120
LONGEST_IDLE_S = 60  # the API server closes a connection after 90
ONLY_METADATA = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1"

Scheduler = AbstractContextManager["subprocess.Popen[bytes]"]


class Change(NamedTuple):
    is_binding: bool
    pod: Json  # its metadata


def search_path() -> str:
    found = subprocess.run([ROOT / "scripts/kubernetes-tools", "--peer"], capture_output=True,
                           text=True, check=False)
    if found.returncode:
        raise Unavailable(found.stderr.strip())
    return found.stdout.strip()


class Cluster:
    """etcd and the API server, with no controllers and no kubelets. It lives in `folder`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.environment = {"PATH": search_path(), "CONTROLLERS": "0",
                            "KUBECONFIG": str(folder / "kubeconfig"),
                            "KUBECACHEDIR": str(folder / "cache")}

    def __enter__(self) -> "Cluster":
        self.run(ROOT / "scripts/control-plane", "up", self.folder)
        self.server = (self.folder / "server").read_text().strip()
        self.token = (self.folder / "admin.token").read_text().strip()
        self.connection = self.connect()
        self.called_at = time.monotonic()
        return self

    def __exit__(self, *exception: object) -> None:
        self.connection.close()
        self.run(ROOT / "scripts/control-plane", "down", self.folder)

    def copy(self, folder: Path) -> "Cluster":
        """Of one that is stopped, so that each contender starts from the same state."""
        return Cluster(shutil.copytree(self.folder, folder))

    def run(self, *command: str | Path, feed: str = "") -> str:
        return subprocess.run(command, env={**os.environ, **self.environment}, input=feed,
                              stdout=subprocess.PIPE, text=True, check=True).stdout

    # ---- Requests, as the administrator ----

    def connect(self) -> http.client.HTTPSConnection:
        return http.client.HTTPSConnection(
            urlsplit(self.server).netloc, timeout=PATIENCE_S,
            context=ssl.create_default_context(cafile=self.folder / "ca.crt"))

    def call(self, verb: str, path: str, body: Json | None = None) -> Json:
        if time.monotonic() > self.called_at + LONGEST_IDLE_S:
            self.connection.close()
        self.called_at = time.monotonic()
        form = "application/merge-patch+json" if verb == "PATCH" else "application/json"
        self.connection.request(verb, path, json.dumps(body).encode() if body else None,
                                {"Authorization": f"Bearer {self.token}", "Content-Type": form})
        response = self.connection.getresponse()
        answer: Json = json.load(response)
        if response.status >= 300:
            raise RuntimeError(f"{verb} {path}: {answer['message']}")
        return answer

    def pods(self, **query: str | int) -> Json:
        return self.call("GET", f"/api/v1/pods?{urlencode(query)}")

    def watch_bound_pods(self) -> "closing[Generator[Change, None, None]]":
        """Each change from now on. Only metadata is asked for, which is cheap, and is not an
        encoding that the API server could share with either scheduler's watch."""
        return closing(self.changes_since(self.pods(limit=1)["metadata"]["resourceVersion"]))

    def changes_since(self, version: str) -> Generator[Change, None, None]:
        while True:  # the API server ends a watch that falls behind
            query = urlencode({"watch": 1, "fieldSelector": "spec.nodeName!=",
                               "resourceVersion": version})
            with closing(self.connect()) as connection:
                connection.request("GET", f"/api/v1/pods?{query}", headers={
                    "Authorization": f"Bearer {self.token}", "Accept": ONLY_METADATA})
                for event in map(json.loads, connection.getresponse()):
                    if event.get("type", "ERROR") == "ERROR":
                        raise RuntimeError(f"the watch has failed: {event}")
                    version = event["object"]["metadata"]["resourceVersion"]
                    yield Change(event["type"] == "ADDED", event["object"]["metadata"])

    def sender(self, requests: Iterable[Request], kubeconfig: str = "kubeconfig") -> Scheduler:
        """A process that sends them all, hundreds at a time, once it is entered."""
        lines = self.folder / "requests"
        with lines.open("w") as output:
            for verb, path, body in requests:
                print(verb, path, json.dumps(body), file=output)
        return sending(lines, self.folder / kubeconfig)

    def send(self, requests: Iterable[Request]) -> None:
        with self.sender(requests):
            pass

    # ---- Schedulers ----

    def add_accounts(self) -> None:
        """A service account for each scheduler, with its usual rights. API Priority and Fairness
        puts both in the same priority level."""
        self.call(*namespace(HOME))
        self.run("kubectl", "create", "--filename=-", feed=self.run(
            "helm", "template", "gpuaas", ROOT / "deploy/chart", "--namespace", HOME,
            "--show-only", "templates/rbac.yaml"))
        accounts = f"/api/v1/namespaces/{HOME}/serviceaccounts"
        self.call("POST", accounts, {"metadata": {"name": PEER}})
        for role in ("system:kube-scheduler", "system:volume-scheduler"):
            self.call("POST", "/apis/rbac.authorization.k8s.io/v1/clusterrolebindings", {
                "metadata": {"name": f"peer:{role}"},
                "roleRef": {"kind": "ClusterRole", "name": role},
                "subjects": [{"kind": "ServiceAccount", "name": PEER, "namespace": HOME}]})
        for account in ("gpuaas", PEER):
            token = self.call("POST", f"{accounts}/{account}/token",
                              {"spec": {"expirationSeconds": 86400}})["status"]["token"]
            (self.folder / f"{account}.kubeconfig").write_text(json.dumps({
                "apiVersion": "v1", "kind": "Config", "current-context": "bench",
                "contexts": [{"name": "bench", "context": {
                    "cluster": "bench", "user": account, "namespace": HOME}}],
                "clusters": [{"name": "bench", "cluster": {
                    "server": self.server, "certificate-authority": "ca.crt"}}],
                "users": [{"name": account, "user": {"token": token}}]}))

    def gpuaas(self, policy: Json) -> Scheduler:
        """With its default settings."""
        path = self.folder / "policy.yaml"
        path.write_text(json.dumps(policy))
        return running([PROGRAM, "serve", "--state", self.folder / "state", "--policy", path,
                        "--kubeconfig", self.folder / "gpuaas.kubeconfig"],
                       self.folder / "gpuaas.log")

    def kube_scheduler(self) -> Scheduler:
        """With no limit on its rate of requests, no election to wait for, and no port."""
        path = self.folder / f"{PEER}.yaml"
        path.write_text(json.dumps({
            "apiVersion": "kubescheduler.config.k8s.io/v1", "kind": "KubeSchedulerConfiguration",
            "clientConnection": {"kubeconfig": str(self.folder / f"{PEER}.kubeconfig"),
                                 "qps": 100_000, "burst": 100_000},
            "leaderElection": {"leaderElect": False},
            "profiles": [{"schedulerName": SCHEDULER_NAME}]}))
        return running([PEER, "--config", path, "--secure-port=0"], self.folder / f"{PEER}.log",
                       self.environment)

    def settle(self, *processes: "subprocess.Popen[bytes]") -> None:
        """Waits until these and the API server have nothing left to do."""
        pids = [int((self.folder / "kube-apiserver.pid").read_text()),
                *(process.pid for process in processes)]
        for _ in range(PATIENCE_S * 2):
            before = sum(map(cpu_seconds, pids))
            time.sleep(0.5)
            if any(process.poll() is not None for process in processes):
                raise RuntimeError("the scheduler has ended")
            if sum(map(cpu_seconds, pids)) - before < 0.075:
                return
        raise TimeoutError("the cluster does not come to rest")


def await_binding(changes: Iterator[Change], name: str) -> None:
    next(change for change in changes if change.is_binding and change.pod["name"] == name)


@contextmanager
def sending(lines: Path, kubeconfig: Path) -> Iterator["subprocess.Popen[bytes]"]:
    with lines.open() as feed, subprocess.Popen([BUILD / "bench/kube_requests", kubeconfig],
                                                stdin=feed) as process:
        yield process
    lines.unlink()
    if process.returncode:
        raise RuntimeError("the API server has refused a request")
