"""SIGKILL at random moments under load, on a server. The jobs themselves are the witnesses."""

import collections
import contextlib
import http.client
import json
import signal
import sys
import time
from pathlib import Path

import pytest

import books
import kills
import serving
from serving import ENDED, PATIENCE_S, wait_for

server = serving.server

GPUS = 8
# No victim is ever killed, so one that had no notice stays for the checks to find.
POLICY = {"teams": {"vision": {"guarantee": 4}, "speech": {"guarantee": 4}, "guests": {}},
          "preemption": {"grace": "1h"}}
JOB = Path(__file__).with_name("kills_job.py")
UNTIL_TOLD_S = 86400
Entry = collections.namedtuple("Entry", "what name job replica restarts at")


class Load:
    """What was asked of the service, and what it answered."""

    def __init__(self, server):
        self.server = server
        self.asked = {}  # by name, whether or not an answer came
        self.accepted = {}  # name: id
        self.cancels = {}  # id: whether it was confirmed

    def submit(self, work_s, stop_s=0, status=0, **fields):
        name = f"job{len(self.asked)}"
        self.asked[name] = {"status": status, "retry": True, "replicas": 1, **fields}
        code, job = self.server.request("POST", "/api/v1/jobs", {
            "command": [sys.executable, "-IS", *map(str, (JOB, name, work_s, stop_s, status))],
            "name": name, "directory": str(self.server.work), **fields})
        assert code == 200, job
        self.accepted[name] = job["id"]
        return job["id"]

    def submit_any(self, dice):
        team, class_ = kills.draw_terms(dice)
        gpus, replicas = dice.choice([(0.5, 1), (1, 1), (1, 1), (2, 1), (4, 1), (1, 2), (2, 2),
                                      (1, 4), (1, "2-3")])
        self.submit(dice.choice([0, dice.random(), 3 * dice.random(), UNTIL_TOLD_S]),
                    dice.choice([0, dice.random() / 2]),
                    dice.choice([0, 0, 3]) if replicas == 1 else 0, team=team, gpus=gpus,
                    replicas=replicas, retry=dice.random() < 0.8, priority=dice.choice([0, 0, 5]),
                    **{"class": class_})

    def cancel(self, job):
        self.cancels.setdefault(job, False)
        code, answer = self.server.request("POST", f"/api/v1/jobs/{job}/cancel")
        assert code == 200 or "has already" in answer["message"], answer
        self.cancels[job] |= code == 200

    def work(self, dice):
        with contextlib.suppress(ConnectionError, http.client.HTTPException):
            # To cancel a victim could finish a preemption that the service had left half done.
            live = [job["id"] for job in self.server.get("/jobs")
                    if job["core"] is None and job["state"] != "stopping"]
            for _ in range(dice.randint(1, 4)):
                if dice.random() * kills.MOST_LIVE_JOBS < len(live) - kills.MOST_LIVE_JOBS / 2:
                    self.cancel(live.pop(dice.randrange(len(live))))
                else:
                    self.submit_any(dice)

    def journal(self):
        lines = (line.split() for line in self.server.wait_lines("journal"))
        return [Entry(what, name, int(job), int(replica), int(restarts), float(at))
                for what, name, job, replica, restarts, at in lines]


def check_job(load, ledger, job, entries):
    """Of a job that is no extra."""
    asked = load.asked[ledger.names[job]]
    size = int(str(asked["replicas"]).partition("-")[0])
    story = "\n".join([json.dumps(asked), ledger.story(job), *map(str, entries)])
    end, = ledger.of(job, "job.ended")
    runs = [run for run in ledger.runs(job) if run[-1]["reason"] != "unstarted"]
    began = [(entry.restarts, entry.replica) for entry in entries if entry.what == "began"]
    assert len(began) == len(set(began)), f"it ran twice:\n{story}"
    assert all(restarts < len(runs) for restarts, _ in began), f"it ran unrecorded:\n{story}"
    for run in runs[:-1]:
        assert asked["retry"] and any(step["kind"] == "job.preempted" for step in run), (
            f"it ran again with no cause:\n{story}")
    assert len(began) == sum(entry.what in ("stopped", "finished") for entry in entries), (
        f"it was killed with no notice:\n{story}")
    if end["reason"] == "cancelled":
        assert job in load.cancels, f"nobody cancelled it:\n{story}"
    elif end["reason"] == "preempted":
        assert not asked["retry"] and ledger.of(job, "job.preempted"), story
    else:
        finished = [entry.replica for entry in entries
                    if (entry.what, entry.restarts) == ("finished", len(runs) - 1)]
        assert (end["reason"], end["details"].get("exit_status"), sorted(finished)) == (
            "exited", asked["status"], list(range(size))), f"its result is wrong:\n{story}"
    if load.cancels.get(job):
        assert end["reason"] == "cancelled" or ledger.of(job, "job.cancelled"), (
            f"its cancellation was lost:\n{story}")


def check_witnesses(load, ledger):
    journal = load.journal()
    extras = {job: core for job in ledger.steps
              if (core := ledger.steps[job][0]["details"]["core"])}
    jobs = {name: job for job, name in ledger.names.items() if job not in extras}
    assert len(jobs) + len(extras) == len(ledger.steps), "a submission became two jobs"
    assert not load.accepted.items() - jobs.items(), "an accepted job was lost"
    assert not [entry for entry in journal if entry.what == "clashed"], "a GPU was given out twice"
    entries = collections.defaultdict(list)
    for entry in journal:
        assert jobs.get(entry.name) == entry.job, f"the ledger knows nothing of {entry}"
        entries[entry.job, entry.replica == 2 and load.asked[entry.name]["replicas"] == "2-3"
                ].append(entry)
    for job in jobs.values():
        check_job(load, ledger, job, entries[job, False])
    for job in ledger.steps:
        own = entries[extras.get(job, job), job in extras]
        began = [(entry.restarts, entry.replica) for entry in own if entry.what == "began"]
        assert len(began) == len(set(began)), f"it ran twice:\n{ledger.story(job)}"
        for entry in own:
            assert any(stretch["from"] <= entry.at <= stretch["until"] + 0.001
                       for stretch in ledger.stretches(job)), (
                f"{entry} was not charged for:\n{ledger.story(job)}")


def test_nothing_is_lost_or_done_twice_however_a_server_is_killed(server):
    load = Load(server)
    # However slow the machine, one gang borrows and is preempted.
    server.start(POLICY, f"{GPUS}xH100")
    load.submit(UNTIL_TOLD_S, 0.5, team="guests", gpus=GPUS // 2, replicas=2)
    server.wait_lines("journal", 2)
    server.kill()
    server.start(POLICY, f"{GPUS}xH100")
    load.submit(0, team="vision", gpus=2)
    server.kill()

    for dice in kills.lives(quick=20, soak=1000):
        kills.live_and_die(server, lambda: server.start(POLICY, f"{GPUS}xH100", wait=False),
                           server.is_listening, lambda: load.work(dice), dice)
        time.sleep(dice.choice([0, 0, dice.random() / 3]))

    def states():
        return {job["state"] for job in server.get("/jobs")}
    server.start(POLICY, f"{GPUS}xH100")
    server.wait_for(lambda: "stopping" not in states(), "every preemption to be finished")
    server.touch("finish")
    server.wait_for(lambda: states() <= set(ENDED), "every job to end")
    server.wait_for(lambda: not server.other_processes(), "every process to end")

    ledger = kills.Books(server.state, lambda *words: books.ask(server, *words))
    assert ledger.summarise()["job.preempted"]
    check_witnesses(load, ledger)
    ledger.check(GPUS)


@pytest.mark.parametrize("reached", [0, 1, 2])
def test_a_gang_begins_whole_or_not_at_all_if_the_service_dies_releasing_it(server, build, reached):
    server.start(env={"LD_PRELOAD": str(build / "tests/standins/libsudden_death.so.1"),
                      "ASAN_OPTIONS": "verify_asan_link_order=0",
                      "DIE_AT_SENDMSG": str(reached + 1)})
    server.spawn("submit", "--replicas", 3, "--no-requeue", "--",
                 "sh", "-c", "echo $GPUAAS_REPLICA >> ran").wait(PATIENCE_S)
    assert server.process.wait(PATIENCE_S) == -signal.SIGKILL
    wait_for(lambda: not server.other_processes(), "the supervisors to leave")
    server.start()
    server.wait_state(1, "succeeded")
    assert sorted(server.wait_lines("ran")) == ["0", "1", "2"]


def test_a_gang_that_ran_in_part_is_not_taken_for_one_that_never_began(server):
    server.start()
    job = server.submit(f"echo $PPID >> ran; {serving.until('end')}", "--replicas", 2)
    supervisors = list(map(int, server.wait_lines("ran", 2)))
    server.kill()
    server.touch("end")
    wait_for(lambda: not any(map(serving.is_alive, supervisors)), "the job to end")
    # As a supervisor leaves it that could not start its command.
    next(path for path in server.state.rglob(f"{job}*")
         if b'"outcome"' in path.read_bytes()).write_text("")
    server.start()
    assert server.wait_state(job, "failed")["exit_status"] == 126
    assert len(server.wait_lines("ran")) == 2


@pytest.mark.parametrize("cancelled", [0, 1])
def test_notice_that_was_decided_but_never_sent_has_its_whole_grace(server, cancelled):
    server.start(POLICY, f"{GPUS}xH100")
    job = server.submit("""trap 'cp $GPUAAS_DEADLINE_FILE deadline; exit' TERM
        echo > ready; while :; do sleep 0.1; done""", "--team", "guests", "--no-requeue")
    server.wait_lines("ready")
    server.kill()
    # As if it had died just after the commit, and had been down for longer than the grace.
    with books.ledger_in(server.state) as ledger:
        ledger.execute("UPDATE jobs SET state = 'stopping', deadline = 1, cancelled = ?",
                       (cancelled,))
    restarted_at = time.time()
    server.start(POLICY, f"{GPUS}xH100")
    server.wait_state(job, "cancelled" if cancelled else "failed")
    assert int(server.wait_lines("deadline")[0]) >= int(restarted_at) + 3600
