"""Writes this version's ledgers to fixtures/, whose README says when and how to run it."""

import json
import shutil
import subprocess
from pathlib import Path

import books
from kube_story import SLOW, STANDARD, Story, ask, gang, policy
from serving import ANA, RAJ, as_user, wait_for

clocked = books.clocked

FIXTURES = Path(__file__).parent / "fixtures"
SHORT = ["sleep", "2"]
LONG = ["sleep", "30"]
STUBBORN = ["sh", "-c", "trap '' TERM; sleep 30"]
RULES = {
    "timezone": "Europe/Berlin",
    "teams": {"vision": {"guarantee": {"H100": 4}, "users": [ANA]},
              "speech": {"guarantee": {"H100": 2, "A100": 1}, "groups": [RAJ]},
              "guests": {"budget": {"gpu_hours": 14, "per": "month"}}},
    "priorities": {"urgent": 100},
    "preemption": {"grace": "5m"},
    "prices": {"currency": "EUR", "guaranteed": {"H100": 2.5, "A100": 1.2}, "borrowed": 1},
    "audit": {"retention": "30d"},
}


def keep(gpuaas, backend, state, policy_file, **more):
    """`gpuaas` runs a command against the service, and returns its output."""
    def answer(*command):
        return json.loads(gpuaas(*command, "--json"))
    folder = FIXTURES / f"{gpuaas('--version').split()[-1]}-{backend}"
    folder.mkdir()
    answers = {**more, "jobs": answer("jobs", "--all"), "bookings": answer("bookings"),
               "usage": answer("usage", "--period", "all", "--by", "team,user,model"),
               "head": answer("audit", "verify")["head"]}
    gpuaas("backup", "--state", state, folder / "ledger.db")
    (folder / "ledger.db").chmod(0o644)
    shutil.copy(policy_file, folder / "policy.yaml")
    (folder / "answers.json").write_text("{\n" + ",\n".join(
        f"{json.dumps(key)}: {json.dumps(value)}" for key, value in answers.items()) + "\n}\n")
    for file in folder.iterdir():
        assert b"/tmp/" not in file.read_bytes()


def submit(server, command, user=None, state=None, **request):
    """Not with `gpuaas submit`, which would store this machine's directory and environment."""
    request = {"command": command, "environment": ["PATH=/usr/bin:/bin", "DATA=cats"], **request}
    job = json.loads(subprocess.check_output(
        ["curl", "--silent", "--fail", "--unix-socket", server.socket, "--data",
         json.dumps(request), "http://localhost/api/v1/jobs"], **as_user(user)))["id"]
    if state:
        server.wait_state(job, state)
    return job


def start(server, rules):
    (server.work / "policy.yaml").write_text(json.dumps(rules, indent=1) + "\n")
    server.start(gpus="8xH100,2xA100", flags=["--policy", "policy.yaml", "--listen", "none"])


def make_past(server):
    """Its audit records will have expired."""
    server.set_clock("2025-03-30 00:00Z")
    start(server, {**RULES, "prices": {"currency": "EUR", "guaranteed": 3}})
    job = submit(server, SHORT, ANA, "running", gpus=2, name="größe")
    server.set_clock("2025-03-31 12:00Z")
    server.wait_state(job, "succeeded")
    server.stop()


def make_ended_jobs(server):
    submit(server, ["sh", "-c", "exit 3"], RAJ, "failed", gpus=0.5, model="A100")
    borrower = submit(server, LONG, None, "running", team="guests", gpus=3, replicas=2)
    server.set_clock("2025-05-05 09:00Z")
    server.cli("checkpoint", borrower)
    server.set_clock("2025-05-05 10:00Z")
    owner = submit(server, SHORT, ANA, "running", gpus=4, priority="urgent", time_limit="8h")
    server.cli("cancel", borrower)
    server.set_clock("2025-05-05 12:00Z")
    server.wait_state(owner, "succeeded")
    server.cli("cancel", server.cli("rerun", owner, "--hold", user=ANA).stdout.strip())
    sweep = server.request("POST", "/api/v1/sweeps", {
        "commands": [["/bin/true"], ["/bin/true"]], "each": {"team": "speech", "gpus": 0}})[1]
    for job in sweep["jobs"]:
        server.wait_state(job["id"], "succeeded")


def make_calendar(server):
    for day in ("06", "07"):
        server.cli("book", "--team", "guests", "--gpus", 1, "--model", "A100",
                   "--from", f"2025-05-{day}T08:00:00Z", "--for", "4h")
    server.cli("unbook", 2)
    server.cli("drain", "--gpu", 7, "--for", "2d")


def make_live_jobs(server):
    held = submit(server, ["sh", "-c", "echo $DATA"], team="speech", gpus=0, hold=True)
    submit(server, ["true"], team="speech", gpus=0, after=held)
    submit(server, LONG, RAJ, "running", gpus=1, replicas="1-2", model="H100", signal="USR1")
    victim = submit(server, STUBBORN, None, "running", team="speech", gpus=4, model="H100")
    server.set_clock("2025-05-05 14:00Z")
    submit(server, LONG, ANA, gpus=4, **{"class": "protected"})
    server.wait_state(victim, "stopping")
    server.cli("pause")
    return held


def test_a_server(clocked):
    make_past(clocked)
    clocked.set_clock("2025-05-05 08:00Z")
    start(clocked, RULES)
    make_ended_jobs(clocked)
    make_calendar(clocked)
    held = make_live_jobs(clocked)
    wait_for(lambda: books.ask(clocked, "audit", "--kind", "audit.pruned"), "the pruning")
    keep(lambda *command: clocked.cli(*command).stdout, "server", clocked.state,
         clocked.work / "policy.yaml", now="2025-05-05 14:00Z", gpus="8xH100,2xA100", held=held,
         drains=books.ask(clocked, "drains"))


def test_kubernetes(cluster, tmp_path, monkeypatch):
    story = Story(cluster, 2)
    monkeypatch.chdir(tmp_path)
    rules = policy(vision=8, guests={}, grace=300)
    Path("policy.yaml").write_text(json.dumps(rules, indent=1) + "\n")
    story.start(None, "--policy", "policy.yaml")
    story.run("other", "guests", 2, schedulerName="other", nodeName="n0")
    for name, status in (("good", 0), ("bad", 1)):
        cluster.kubelet.finish(story.run(name, "vision", 2, labels=ask(time_limit="1h")), status)
        story.wait(lambda name=name: story.job(name)["ended_at"], f"{name} to end")
    story.delete(story.run("deleted", "vision", 1))
    story.wait(lambda: story.job("deleted")["ended_at"], "the deletion")
    for pod in [cluster.pod(f"pair-{i}", "guests", 3, labels=gang("pair", 2)) for i in range(2)]:
        story.runs(pod)
    story.run("slow", "guests", 8, labels=STANDARD, annotations=SLOW)
    story.gpuaas("book", "--team", "guests", "--gpus", 2, "--from", "2099-01-01", "--for", "4h")
    story.waits(cluster.pod("owner", "vision", 8), "VictimsStopping")
    keep(story.gpuaas, "kubernetes", story.scheduler.state, "policy.yaml")
