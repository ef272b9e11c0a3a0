"""What the tests of scheduling on Kubernetes have in common."""

import contextlib
import json
import os
import subprocess

from kube_api import address_of
from serving import wait_for

SLOW = {"test/stop-delay-s": "600"}  # it ignores SIGTERM


def policy(grace=5, preemption=None, queueing=None, **teams):
    """Each team has the namespace of its name. A number is its guarantee."""
    teams = {name: {"namespaces": [name], **({"guarantee": team} if type(team) is int else team)}
             for name, team in teams.items()}
    return {"teams": teams, "preemption": {"grace": grace, **(preemption or {})},
            "queueing": queueing or {}}


def ask(**settings):
    """Labels: ask(time_limit="1h")."""
    return {f"gpuaas.io/{name.rstrip('_').replace('_', '-')}": str(value)
            for name, value in settings.items()}


STANDARD = ask(class_="standard")


def name_of(item):
    return item["metadata"]["name"]


def node_of(pod):
    return pod["spec"].get("nodeName")


def tier_of(pod):
    return pod["metadata"].get("labels", {}).get("gpuaas.io/tier")


def annotation(pod, name):
    return pod["metadata"].get("annotations", {}).get(name)


def condition(item, kind):
    return next((found for found in item["status"].get("conditions", [])
                 if found["type"] == kind), {})


def gang(name, size):
    return ask(gang=name, gang_size=size, class_="standard")


@contextlib.contextmanager
def bindings_refused(cluster, pod, when="true"):
    """The administrator's admission policy forbids binding the pod of this name."""
    base = "/apis/admissionregistration.k8s.io/v1/validatingadmissionpolic"
    rule = {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"],
            "resources": ["pods/binding"]}
    specs = {"ies": {"matchConstraints": {"resourceRules": [rule]}, "validations": [
        {"expression": f"!(request.name == '{pod}' && {when})", "message": "not that one"}]},
        "ybindings": {"policyName": "no-binding", "validationActions": ["Deny"]}}
    for ending, spec in specs.items():
        cluster.api.call("POST", base + ending, {"metadata": {"name": "no-binding"}, "spec": spec})

    def is_in_force():
        _, answer = cluster.api.request(
            "POST", f"/api/v1/namespaces/default/pods/{pod}/binding",
            {"metadata": {"name": pod}, "target": {"name": "n0"}})
        return "not that one" in answer["message"]
    try:
        wait_for(is_in_force, "the admission policy to be in force")
        yield
    finally:
        for ending in specs:
            cluster.api.call("DELETE", f"{base}{ending}/no-binding")
    wait_for(lambda: not is_in_force(), "the admission policy to be lifted")


class Story:
    """A cluster of 8-GPU nodes with its scheduler. Every wait fails at once if that ends."""

    def __init__(self, cluster, nodes, rules=None, *arguments, **node_options):
        self.cluster = cluster
        self.kubelet = cluster.kubelet
        for number in range(nodes):
            cluster.node(f"n{number}", **node_options)
        self.scheduler = cluster.scheduler()
        if rules:
            self.start(rules, *arguments)

    def start(self, rules, *arguments):
        self.scheduler.start(rules, *arguments, wait=False).wait_log("scheduling pods")

    def restart(self):
        self.start(None, *self.scheduler.arguments)

    def lose_ledger(self):
        for file in self.scheduler.state.glob("ledger.db*"):
            file.unlink()

    def wait(self, reached, what):
        return (self.scheduler.wait_for if self.scheduler.process else wait_for)(reached, what)

    def until(self, item, holds, what):
        def reached():
            found = self.cluster.fresh(item)
            return found and holds(found) and found
        return self.wait(reached, f"{name_of(item)} {what}")

    def runs(self, pod, tier=None):
        return self.until(pod, lambda found: found["status"]["phase"] == "Running"
                          and tier in (None, tier_of(found)), f"to run, as {tier}")

    def run(self, *arguments, tier=None, **options):
        return self.runs(self.cluster.pod(*arguments, **options), tier)

    def waits(self, pod, reason, words=""):
        found = self.until(pod, lambda found: found["status"].get("reason") == reason
                           and words in found["status"]["message"], f"to say {reason}: {words}")
        assert not node_of(found)
        return found

    def goes(self, pod):
        def is_gone():
            found = self.cluster.fresh(pod)
            return not found or found["metadata"]["uid"] != pod["metadata"]["uid"]
        self.wait(is_gone, f"{name_of(pod)} to be gone")

    def pods(self, count, namespace, phase="Running", job=None):
        """Waits until exactly so many are in that phase and not terminating."""
        def reached():
            found = [pod for pod in self.cluster.pods(namespace, phase, job)
                     if "deletionTimestamp" not in pod["metadata"]]
            return len(found) == count and [found]
        return self.wait(reached, f"{count} pods of {namespace} to be {phase}")[0]

    def signalled(self, count):
        self.wait(lambda: len(self.kubelet.signalled) >= count, f"{count} pods to get SIGTERM")
        return list(self.kubelet.signalled)

    def event(self, item, reason):
        return self.wait(lambda: [event for event in self.cluster.events(item)
                                  if event["reason"] == reason], f"the event {reason}")

    def change(self, item, change, part=""):
        name, namespace = address_of(item)
        return self.cluster.api.patch(item.get("kind", "Pod"), name + part, namespace, change)

    def delete(self, item, **options):
        self.cluster.api.delete(item.get("kind", "Pod"), *address_of(item), **options)

    def gpuaas(self, *arguments, check=True):
        socket = self.scheduler.state / "gpuaas.sock"
        done = subprocess.run([self.cluster.program, *map(str, arguments)], capture_output=True,
                              env={**os.environ, "GPUAAS_SOCKET": str(socket)},
                              text=True, timeout=60, check=False)
        assert done.returncode == 0 or not check, done.stderr
        return done.stdout

    def jobs(self):
        return json.loads(self.gpuaas("jobs", "--all", "--json"))

    def job(self, name):
        """The service's latest job whose name begins so."""
        return [job for job in self.jobs() if job["name"].startswith(name)][-1]

    def warnings(self):
        return "\n".join(json.loads(self.gpuaas("status", "--json"))["warnings"])
