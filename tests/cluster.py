"""A real Kubernetes control plane, and the real service as its scheduler."""

import json
import os
import signal
import subprocess
from pathlib import Path

import pytest
import yaml

import kube_api
import tunnel
from kube_api import Api, address_of
from kubelet import Kubelet
from serving import PATIENCE_S, wait_for

ROOT = Path(__file__).resolve().parent.parent
CHART = ROOT / "deploy/chart"
HOME = "gpuaas-system"  # the service's own namespace

MUTATING_POLICIES = ("--feature-gates=MutatingAdmissionPolicy=true "
                     "--runtime-config=admissionregistration.k8s.io/v1beta1=true")
# Owners come before what they would recreate. Namespaces stay, since deleting one takes seconds.
SWEPT = ("Deployment StatefulSet ReplicaSet Job Pod PodDisruptionBudget PersistentVolumeClaim "
         "PersistentVolume StorageClass PriorityClass RuntimeClass Node Lease ConfigMap Secret "
         "ResourceClaimTemplate ResourceClaim ResourceSlice DeviceClass "
         "Service RoleBinding Role ClusterRoleBinding ClusterRole").split()


class ControlPlane:
    """Further arguments are the settings of scripts/control-plane."""

    def __init__(self, folder, search_path, **settings):
        self.folder = folder
        self.environment = {**os.environ, "PATH": search_path, **settings,
                            "KUBECONFIG": str(folder / "kubeconfig"),
                            "KUBECACHEDIR": str(folder / "cache")}
        self.up()
        self.server = (folder / "server").read_text().strip()
        self.authority = folder / "ca.crt"
        self.admin_token = (folder / "admin.token").read_text().strip()
        self.api = Api(self.server, self.authority, self.admin_token)

    def run(self, *command, status=0, feed=None):
        """Runs kubectl or helm, say, as the administrator."""
        result = subprocess.run(list(map(str, command)), env=self.environment, input=feed,
                                capture_output=True, text=True, timeout=180, check=False)
        assert result.returncode == status, result.stderr
        return result

    def up(self):
        self.run(ROOT / "scripts/control-plane", "up", self.folder)

    def down(self, *program):
        self.run(ROOT / "scripts/control-plane", "down", self.folder, *program)

    def namespace(self, name, labels=None):
        """Ready for pods. An earlier test may have made it."""
        self.api.create({"kind": "Namespace", "metadata": {"name": name}}, tolerate=[409])
        self.account("default", name)
        if labels:
            self.api.patch("Namespace", name, None, {"metadata": {"labels": labels}})
        return name

    def account(self, name, namespace):
        self.api.create({"kind": "ServiceAccount",
                         "metadata": {"name": name, "namespace": namespace}}, tolerate=[409])

    def token(self, account="gpuaas", namespace=HOME):
        """Of a service account, which is made if need be; by default the chart's."""
        self.account(account, namespace)
        path = kube_api.path_of("ServiceAccount", f"{account}/token", namespace)
        return self.api.call("POST", path, {"spec": {}})["status"]["token"]

    def certificate(self, folder, user, *groups):
        """The files of a client certificate and its key."""
        certificate, key = folder / f"{user}.crt", folder / f"{user}.key"
        self.run("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
                 "-nodes", "-subj", "".join(f"/O={group}" for group in groups) + f"/CN={user}",
                 "-CA", self.folder / "client-ca.crt", "-CAkey", self.folder / "client-ca.key",
                 "-addext", "basicConstraints=critical,CA:FALSE",
                 "-keyout", key, "-out", certificate)
        return certificate, key

    def kubeconfig(self, path, user, namespace=HOME, cluster=None):
        """`user` and `cluster` hold fields of those entries, such as {"token": ...}."""
        cluster = {"server": self.server, "certificate-authority": self.authority,
                   **(cluster or {})}
        path.write_text(json.dumps({
            "apiVersion": "v1", "kind": "Config", "current-context": "test",
            "contexts": [{"name": "test",
                          "context": {"cluster": "test", "user": "test", "namespace": namespace}}],
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": "test", "user": user}]}, indent=1, default=str))
        return path

    def install_rbac(self):
        self.namespace(HOME)
        rendered = self.run("helm", "template", "gpuaas", CHART, "--namespace", HOME,
                            "--show-only", "templates/rbac.yaml").stdout
        for item in filter(None, yaml.safe_load_all(rendered)):
            self.api.create(item)

    def contents(self):
        return [(kind, item) for kind in SWEPT for item in self.api.list(kind)
                if item["metadata"]["name"] != "kube-root-ca.crt"
                and item["metadata"].get("namespace") != "kube-system"]

    def sweep(self, kept_uids):
        """Deletes all else, and says whether there was nothing to delete."""
        extra = [(kind, item) for kind, item in self.contents()
                 if item["metadata"]["uid"] not in kept_uids]
        for kind, item in extra:
            # A ResourceClaim may refuse the patch, and loses its finalizer with its pods.
            if item["metadata"].get("finalizers"):
                self.api.patch(kind, *address_of(item), {"metadata": {"finalizers": None}},
                               tolerate=[404, 422])
            self.api.delete(kind, *address_of(item), gracePeriodSeconds=0)
        return not extra

    def reset(self, kept_uids):
        wait_for(lambda: self.sweep(kept_uids), "the cluster to be empty")
        for namespace in {address_of(event)[1] for event in self.api.list("Event")}:
            self.api.delete("Event", None, namespace)
        for namespace in self.api.list("Namespace"):
            metadata = namespace["metadata"]
            if len(metadata["labels"]) > 1 or "annotations" in metadata:  # one label is its name
                self.api.patch("Namespace", metadata["name"], None,
                               {"metadata": {"labels": None, "annotations": None}})


class Scheduler:
    """One `gpuaas serve` under the chart's service account. Its state outlasts a restart."""

    def __init__(self, program, plane, folder):
        folder.mkdir()
        self.program = program
        self.api = plane.api
        self.state = folder / "state"
        self.policy = folder / "policy.yaml"
        self.output = folder / "service.log"
        self.kubeconfig = plane.kubeconfig(folder / "kubeconfig", {"token": plane.token()})
        self.arguments = []
        self.process = None

    def start(self, rules=None, *arguments, wait=True):
        """Waits until it has taken the Lease. The log is that of this start only."""
        if rules:
            self.policy.write_text(json.dumps(rules, indent=1))
            arguments = ("--policy", self.policy, *arguments)
        self.arguments = arguments
        before = self.acquired_at()
        with self.output.open("w") as output:
            self.process = subprocess.Popen(
                [self.program, "serve", "--state", self.state, "--kubeconfig", self.kubeconfig,
                 *map(str, arguments)], stdin=subprocess.DEVNULL, stderr=output)
        if wait:
            self.wait_for(lambda: self.acquired_at() != before, "the Lease to be taken")
        return self

    def restart(self):
        """As it was last started, after kill() or stop()."""
        return self.start(None, *self.arguments)

    def stop(self):
        """Its exit status also says whether the sanitizers found anything."""
        process, self.process = self.process, None
        try:
            process.terminate()
            assert process.wait(PATIENCE_S) == 0, self.log()
        finally:
            process.kill()

    def kill(self):
        process, self.process = self.process, None
        process.kill()
        assert process.wait() == -signal.SIGKILL, self.log()

    def log(self):
        return self.output.read_text()

    def wait_for(self, condition, what):
        """Fails at once if the service ends."""
        def reached():
            assert self.process.poll() is None, self.log()
            return condition()
        return wait_for(reached, what)

    def wait_log(self, text):
        self.wait_for(lambda: text in self.log(), f"the log to say {text!r}")

    def acquired_at(self):
        lease = self.api.get("Lease", "gpuaas", HOME)
        return lease and lease["spec"].get("acquireTime")

    def close(self):
        if self.output.exists():
            print(self.log())  # pytest shows it if the test failed
        if self.process:
            self.stop()


class Cluster:
    """What one test does to the control plane. kube_api.py has the options of node, pod and job."""

    def __init__(self, program, plane, folder):
        self.program = program
        self.plane = plane
        self.api = plane.api
        self.folder = folder
        self.kubelet = Kubelet(plane.api)
        self.namespaces = set()
        self.schedulers = []

    def scheduler(self):
        """Not started yet."""
        folder = self.folder / f"scheduler-{len(self.schedulers)}"
        self.schedulers.append(Scheduler(self.program, self.plane, folder))
        return self.schedulers[-1]

    def serve(self, rules=None, *arguments, **options):
        return self.scheduler().start(rules, *arguments, **options)

    def namespace(self, name, labels=None):
        if labels or name not in self.namespaces:
            self.namespaces.add(self.plane.namespace(name, labels))
        return name

    def create(self, item):
        """And its namespace, if need be."""
        if "namespace" in item["metadata"]:
            self.namespace(item["metadata"]["namespace"])
        return self.api.create(item)

    def node(self, *arguments, **options):
        return self.create(kube_api.node(*arguments, **options))

    def pod(self, *arguments, **options):
        return self.create(kube_api.pod(*arguments, **options))

    def job(self, *arguments, **options):
        return self.create(kube_api.job(*arguments, **options))

    def fresh(self, item):
        """As it is now; None if it is gone. Items of a list, which have no kind, must be pods."""
        return self.api.get(item.get("kind", "Pod"), *address_of(item))

    def pods(self, namespace=None, phase=None, job=None):
        return self.api.list("Pod", namespace, labelSelector=f"job-name={job}" if job else "",
                             fieldSelector=f"status.phase={phase}" if phase else "")

    def events(self, item):
        metadata = item["metadata"]
        return self.api.list("Event", metadata.get("namespace"),
                             fieldSelector=f"involvedObject.uid={metadata['uid']}")

    def wait_phase(self, pod, phase="Running"):
        def reached():
            found = self.fresh(pod)
            assert found and found["status"]["phase"] in (phase, "Pending", "Running"), found
            return found["status"]["phase"] == phase and found
        return wait_for(reached, f"pod {pod['metadata']['name']} to be {phase}")

    def kubectl(self, *arguments, **options):
        return self.plane.run("kubectl", *arguments, **options).stdout


@pytest.fixture(scope="session")
def kubernetes_path():
    """A PATH that has the Kubernetes programs."""
    found = subprocess.run([ROOT / "scripts/kubernetes-tools"], capture_output=True, text=True,
                           check=False)
    if found.returncode:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(found.stderr)
    return found.stdout.strip()


@pytest.fixture(scope="session")
def control_plane(kubernetes_path, tmp_path_factory):
    """With the chart's RBAC. A test that changes anything in it should ask for `cluster`."""
    folder = tmp_path_factory.mktemp("control-plane")
    plane = ControlPlane(folder, kubernetes_path,
                         APISERVER_FLAGS=f"{MUTATING_POLICIES} {tunnel.apiserver_flag(folder)}")
    try:
        plane.install_rbac()
        yield plane
    finally:
        plane.down()


@pytest.fixture(scope="session")
def permanent_uids(control_plane):
    return {item["metadata"]["uid"] for _, item in control_plane.contents()}


@pytest.fixture
def cluster(request, program, control_plane, permanent_uids, tmp_path):
    """Empty, with a stand-in kubelet and no scheduler."""
    request.addfinalizer(lambda: control_plane.reset(permanent_uids))
    made = Cluster(program, control_plane, tmp_path)
    request.addfinalizer(made.kubelet.close)
    yield made
    for scheduler in made.schedulers:
        request.addfinalizer(scheduler.close)
