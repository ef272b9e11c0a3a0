"""Idle GPUs on a server, through the stand-in for NVML."""

import json
import re
import signal

import pytest

import serving
from gpu_machine import GpuMachine
from serving import is_alive, parent_of, wait_for

server = serving.server

FOREVER = "exec sleep 600"
BUSY, UNUSED, UNKNOWN = "load=90", "load=0", "rates=3"


def rules(own=None, **idle):
    return {"teams": {"a": {"guarantee": 2, **({"idle": own} if own else {})}, "b": {}},
            "idle": {"after": "0.3s", "warning": "0.3s", **idle}, "preemption": {"grace": "5s"}}


class Machine(GpuMachine):
    """A service on cards whose load the test sets."""

    def run(self, *arguments, team="a"):
        job = self.server.submit(FOREVER, "--team", team, *arguments)
        self.server.wait_state(job, "running")
        return job

    def story(self, job):
        return [event["reason"] for event in self.server.job(job)["events"]
                if event["event"] in ("idle", "active")]

    def until(self, job, **fields):
        def reached():
            found = self.server.job(job)
            found["stage"] = found["idle"] and found["idle"]["stage"]
            return all(found[key] == value for key, value in fields.items()) and found
        return wait_for(reached, f"job {job} to have {fields}")

    def idles_for(self, job, seconds):
        wait_for(lambda: (self.server.job(job)["idle"] or {}).get("seconds", 0) >= seconds,
                 f"job {job} to be idle for {seconds} s")

    def helpers(self):
        def is_helper(pid):
            try:
                with open(f"/proc/{pid}/cmdline", "rb") as words:
                    return b"probe-gpus" in words.read()
            except OSError:
                return False
        return list(filter(is_helper, self.server.own_processes()))


@pytest.fixture
def machine(server, build):
    return Machine(server, build)


def test_by_default_an_idle_job_is_only_reported(machine):
    service = machine.start(rules(), "load=4", "load=4")
    client = service.spawn("run", "--team", "a", "--gpus", 2, "--", "sleep", 600)
    service.wait_state(1, "running")
    machine.idles_for(1, 1.2)
    job = machine.until(1, stage="warned", state="running", tier="guaranteed", utilisation=4)
    assert (job["idle"]["then"], job["idle"]["seconds_left"]) == ("report", None)
    assert machine.story(1) == ["warned"]
    assert re.search(r"idle for \d+s", service.cli("jobs").stdout)
    status = service.cli("status").stdout
    assert re.search(r"job 1 .* 4%\n", status) and re.search(r"IN IDLE JOBS\na .* 2\n", status)

    machine.load("load=5", UNUSED)
    machine.until(1, idle=None, utilisation=5)
    assert machine.story(1) == ["warned", "working"]
    assert service.get("/status")["teams"][0]["idle_gpus"] == 0
    service.cli("cancel", 1)
    assert "job 1 is idle: its GPUs have stayed below 5%" in client.communicate()[1]


def test_an_idle_job_is_warned_and_then_ended(machine):
    service = machine.start(rules(then="end", warning="1s"), UNUSED, UNUSED)
    job = service.submit(FOREVER, "--team", "a")
    events = service.wait_state(job, "cancelled")["events"]
    warning, ending = [event for event in events if event["event"] == "idle"]
    assert "within 1s, it is ended" in warning["message"]
    assert ending["time"] - warning["time"] > 0.99


def test_why_tells_an_idle_job_what_follows(machine):
    service = machine.start(rules(then="end", warning="1h"), UNUSED, BUSY)
    jobs = [machine.run(), machine.run()]
    idler, worker = sorted(jobs, key=lambda job: service.job(job)["placement"][0]["gpus"])
    machine.until(idler, stage="warned")
    assert re.search(r"\nIts GPUs have been idle.*\. Unless it uses them within (1h|59m), it is "
                     r"ended\.\n", service.cli("why", idler).stdout)
    assert "idle" not in service.cli("why", worker).stdout


def test_why_does_not_tell_a_demoted_job_that_it_is_safe(machine):
    service = machine.start(rules({"then": "demote", "protected": "include"}), UNUSED, UNUSED)
    job = machine.run("--class", "protected", "--gpus", 2)
    machine.until(job, stage="demoted", tier="borrowed")
    told = service.cli("why", job).stdout
    assert "It is borrowing, because it is treated as opportunistic until it uses" in told
    assert "by any job that isn't opportunistic" in told and "protected" not in told

    machine.run("--gpus", 2, team="b")
    machine.until(job, state="waiting")
    told = service.cli("why", job).stdout
    assert "It left its GPUs idle, so it is treated as opportunistic" in told
    assert "It can't borrow: no H100 is idle." in told and "protected" not in told


def test_an_idle_job_loses_its_gpu_to_one_that_waits_and_a_working_one_runs_on(machine):
    service = machine.start(rules({"then": "demote"}), BUSY, BUSY)
    jobs = [machine.run(), machine.run()]
    idler, worker = sorted(jobs, key=lambda job: service.job(job)["placement"][0]["gpus"])
    first, second = [service.submit(FOREVER, "--team", "b") for _ in range(2)]
    machine.load(UNUSED, "load=50")
    service.wait_state(first, "running")
    machine.idles_for(first, 1)
    assert [service.job(job)["state"] for job in (idler, second)] == ["waiting"] * 2
    assert service.history(worker) == ["submitted", "started"]


def test_a_demoted_job_is_guaranteed_again_when_it_works(machine):
    machine.start(rules(then="demote"), UNUSED, UNUSED)
    job = machine.run("--gpus", 2)
    found = machine.until(job, stage="demoted", tier="borrowed", preemptible=True)
    assert found["class"] == "standard"
    machine.load(UNUSED, BUSY)
    machine.until(job, idle=None, tier="guaranteed", restarts=0)
    assert machine.story(job) == ["warned", "demoted", "working"]


def test_a_demoted_job_yields_to_a_borrower_and_does_not_strike_back(machine):
    service = machine.start(rules({"then": "demote"}), UNUSED, UNUSED)
    idler = machine.run("--gpus", 2)
    borrower = machine.run("--gpus", 2, team="b")
    machine.until(idler, state="waiting", stage="demoted")
    service.stop()
    machine.start(rules({"then": "demote"}), UNUSED, UNUSED)
    machine.idles_for(borrower, 0.8)
    assert "preempted" not in service.history(borrower)

    service.cli("cancel", borrower)
    machine.until(idler, state="running", tier="borrowed")
    machine.load(BUSY, BUSY)
    machine.until(idler, tier="guaranteed", idle=None)


def test_a_protected_job_is_spared_unless_the_policy_includes_it(machine):
    service = machine.start(rules(then="end"), UNUSED, UNUSED)
    job = machine.run("--class", "protected")
    machine.idles_for(job, 1)
    assert machine.until(job, state="running")["idle"]["then"] == "report"

    (service.folder / "policy.yaml").write_text(json.dumps(rules(then="end", protected="include")))
    service.process.send_signal(signal.SIGHUP)
    service.wait_state(job, "cancelled")
    assert machine.story(job) == ["warned", "warned", "ending"]


def test_a_protected_job_is_safe_again_only_with_its_guarantee(machine):
    service = machine.start(rules(then="demote", protected="include"), *[UNUSED] * 4)
    job = machine.run("--class", "protected", "--gpus", 2)
    held = machine.until(job, stage="demoted")["placement"][0]["gpus"]
    machine.load(*[UNUSED if index in held else BUSY for index in range(4)])
    other = machine.run("--class", "protected", "--gpus", 2)
    machine.load(*[BUSY] * 4)
    machine.until(job, idle=None, tier="borrowed", preemptible=True)
    service.cli("cancel", other)
    machine.until(job, tier="guaranteed", preemptible=False, restarts=0)


@pytest.mark.parametrize("other", [BUSY, UNKNOWN, "rates=15", "mig"])
def test_a_job_is_idle_only_if_all_its_gpus_are_seen_to_be(machine, other):
    machine.start(rules({"then": "end"}), BUSY, BUSY, BUSY)
    job = machine.run("--gpus", 2)
    witness = machine.run(team="b")
    second = machine.server.job(job)["placement"][0]["gpus"][1]
    machine.load(*[other if index == second else UNUSED for index in range(3)])
    machine.idles_for(witness, 1)
    machine.until(job, state="running", idle=None)


def test_jobs_that_share_a_gpu_are_idle_only_together(machine):
    machine.start(rules(), BUSY)
    jobs = [machine.run("--gpus", 0.5), machine.run("--gpus", 0.5, team="b")]
    for job in jobs:
        machine.until(job, utilisation=90, idle=None)
    machine.load(UNUSED)
    for job in jobs:
        machine.until(job, stage="warned")


def test_an_elastic_job_is_judged_as_a_whole(machine):
    service = machine.start(rules({"then": "end"}), BUSY, BUSY, BUSY)
    witness = machine.run(team="b")
    core = machine.run("--replicas", "1-2")
    [busy] = service.wait_state(core + 1, "running")["placement"][0]["gpus"]
    machine.load(*[BUSY if index == busy else UNUSED for index in range(3)])
    machine.idles_for(witness, 1)
    machine.until(core, state="running", idle=None, utilisation=0)
    machine.load(UNUSED, UNUSED, UNUSED)
    service.wait_state(core + 1, "cancelled")
    assert (machine.story(core), machine.story(core + 1)) == (["warned", "ending"], [])


def test_nothing_is_reclaimed_while_preemption_is_paused(machine):
    service = machine.start(rules(then="end"), UNUSED, UNUSED)
    service.cli("pause")
    job = machine.run()
    machine.idles_for(job, 1)
    assert "within 0s, it is ended" in service.cli("jobs").stdout
    service.cli("resume")
    service.wait_state(job, "cancelled")


def test_a_restart_keeps_a_demotion_and_a_new_policy_lifts_it(machine):
    service = machine.start(rules(then="demote"), UNUSED, UNUSED)
    job = machine.run()
    machine.until(job, stage="demoted", tier="borrowed")
    [helper] = machine.helpers()
    service.kill()
    wait_for(lambda: not is_alive(helper), "the helper to end with the service")
    machine.start(rules(then="demote"), UNUSED, UNUSED, GPUAAS_PROBE_INTERVAL="0.5")
    machine.until(job, stage="demoted", tier="borrowed", utilisation=0)
    service.stop()
    machine.start(rules(after="never"), UNUSED, UNUSED)
    machine.until(job, tier="guaranteed")
    assert machine.story(job) == ["warned", "demoted", "policy"]


def test_after_a_restart_a_job_is_warned_anew(machine):
    service = machine.start(rules(then="end", warning="1h"), UNUSED, UNUSED)
    job = machine.run()
    machine.until(job, stage="warned")
    service.kill()
    machine.start(rules(then="end"), UNUSED, UNUSED)
    service.wait_state(job, "cancelled")
    assert machine.story(job)[-2:] == ["warned", "ending"]
    assert machine.story(job).count("warned") == 2


@pytest.mark.parametrize("fault, words", [("hang", "did not answer within 2s"), ("crash", "died")])
def test_a_failed_helper_means_no_readings_and_is_replaced(machine, fault, words):
    service = machine.start(rules(then="demote"), UNUSED, UNUSED, GPUAAS_PROBE_TIMEOUT="2")
    job = machine.run()
    machine.until(job, stage="demoted")
    [first] = machine.helpers()
    assert parent_of(first) == service.process.pid
    with open(f"/proc/{service.process.pid}/maps") as maps:
        assert "nvidia-ml" not in maps.read()

    machine.load(fault, UNUSED)
    wait_for(lambda: words in machine.warnings(), "the warning")
    machine.until(job, idle=None, utilisation=None, tier="guaranteed")
    assert machine.story(job) == ["warned", "demoted", "unmeasured"]
    assert [gpu["utilisation"] for gpu in service.get("/status")["gpus"]] == [None, None]

    machine.load(BUSY, BUSY)
    machine.until(job, utilisation=90)
    assert not is_alive(first) and len(machine.helpers()) == 1 and not machine.warnings()


def test_fake_gpus_are_never_idle_and_the_status_says_so(machine):
    machine.server.start(rules(then="end"))
    job = machine.run()
    wait_for(lambda: "fake GPUs have no utilisation" in machine.warnings(), "the warning")
    machine.until(job, utilisation=None, idle=None)
    assert not machine.helpers()


def test_a_team_overrides_the_rules_key_by_key(gpuaas, tmp_path):
    (tmp_path / "p.yaml").write_text(
        "teams: {a: {idle: {then: end, below: 0.5%}}, b: {}}\nidle: {after: 2h, then: demote}")
    a, b = [team["idle"] for team in
            json.loads(gpuaas("policy", "check", "p.yaml", "--json").stdout)["teams"]]
    assert b == {"after_s": 7200, "below_percent": 5, "warning_s": 900, "then": "demote",
                 "protected": "spare"}
    assert a == b | {"then": "end", "below_percent": 0.5}
    assert "all below 0.5% for 2h is warned, and 15m later ended" in gpuaas(
        "policy", "check", "p.yaml").stdout


@pytest.mark.parametrize("section, words", [
    ("{after: 0}", "more than 0"), ("{below: 0.05}", "such as 5%"), ("{below: 0%}", "above 0%"),
    ("{below: 101%}", "up to 100%"), ("{warning: never}", "then: report"),
    ("{then: demot}", "'demote'"), ("{protected: yes}", "spare"), ("{aftr: 1h}", "'after'"),
    ("1h", "a map")])
def test_bad_rules_are_explained(gpuaas, tmp_path, section, words):
    (tmp_path / "p.yaml").write_text(f"teams: {{a: {{}}}}\nidle: {section}")
    message = gpuaas("policy", "check", "p.yaml", status=2).stderr
    assert "p.yaml:2:" in message and words in message
