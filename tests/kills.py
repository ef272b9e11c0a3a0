"""Kills a service at seeded moments, and judges its books with none of its code.

GPUAAS_SEED=N draws the same work and delays again, though the machine has its say in how they
interleave. GPUAAS_SOAK=1 makes the run a long one.
"""

import collections
import contextlib
import json
import os
import random
import threading
import time

from books import held_by_report, held_by_usage_records, ledger_in, seal

SEED = int(os.environ.get("GPUAAS_SEED", 1))
IS_SOAK = os.environ.get("GPUAAS_SOAK") == "1"
CLASSES = ("standard", "standard", "opportunistic", "protected")
TEAMS = ("vision", "speech", "guests")  # the last owns nothing
MOST_LIVE_JOBS = 14
LONGEST_SILENCE_S = 0.3


def lives(quick, soak):
    """Dice for each life of the service, so that what one life drew doesn't shift the next."""
    for life in range(soak if IS_SOAK else quick):
        yield random.Random(f"{SEED}/{life}")


def draw_terms(dice):
    team = dice.choice(TEAMS)
    return team, dice.choice(CLASSES[:-1] if team == "guests" else CLASSES)


@contextlib.contextmanager
def doomed(service, dice):
    """Kills it during the block or soon after. It logs a decision between committing and acting, so
    counting its lines aims at the moments when most is unfinished."""
    lines = service.log().count("\n") + dice.randrange(8)
    delay_s = 10 ** dice.uniform(-4.5, -1)

    def strike():
        latest = time.monotonic() + LONGEST_SILENCE_S
        while service.log().count("\n") < lines and time.monotonic() < latest:
            time.sleep(0.0002)
        time.sleep(delay_s)
        service.process.kill()
    killer = threading.Thread(target=strike)
    killer.start()
    try:
        yield
    finally:
        killer.join()
    service.kill()


def live_and_die(service, launch, is_ready, work, dice):
    """One life in six is cut short as it starts, while it catches up with the last."""
    launch()
    if dice.randrange(6):
        service.wait_for(is_ready, "the service")
        if dice.randrange(3):
            work()
            time.sleep(dice.random() / 5)
        with doomed(service, dice):
            work()
    else:
        service.wait_for(service.log, "the service's first words")
        with doomed(service, dice):
            pass


class Books:
    """What the service says, once every job has ended. `ask` runs a command for its JSON."""

    def __init__(self, state, ask):
        self.ask = ask
        with ledger_in(state) as ledger:
            assert ledger.execute("PRAGMA integrity_check").fetchone()[0] == "ok"
            self.rows = ledger.execute("SELECT * FROM audit ORDER BY seq").fetchall()
        self.records = [{**row, "time": row["at"] / 1000, "details": json.loads(row["details"])}
                        for row in map(dict, self.rows)]
        self.steps = collections.defaultdict(list)
        for record in self.records:
            if record["job"]:
                self.steps[record["job"]].append(record)
        self.names = {job: steps[0]["details"]["name"] for job, steps in self.steps.items()}

    def of(self, job, *kinds):
        return [step for step in self.steps[job] if step["kind"] in kinds]

    def story(self, job):
        return "\n".join(f"{step['seq']} {step['at']} {step['kind']} {step['message']}"
                         for step in self.steps[job])

    def runs(self, job):
        """The records of each run, from its start to the one that says that it is over."""
        runs, is_running = [], False
        for step in self.steps[job]:
            if step["kind"] in ("job.started", "job.found"):
                assert not is_running, f"started while it ran:\n{self.story(job)}"
                runs.append([])
                is_running = True
            if is_running:
                runs[-1].append(step)
            is_running &= step["kind"] not in ("job.requeued", "job.ended")
        assert not is_running, f"a run has no end:\n{self.story(job)}"
        return runs

    def check(self, gpus):
        self.check_chain()
        for job in self.steps:
            steps = [step["kind"] for step in self.steps[job]]
            assert steps.count("job.submitted") == steps.count("job.ended") == 1, self.story(job)
            self.check_charges(job)
        self.check_usage(gpus)

    def check_chain(self):
        previous = ""
        for seq, row in enumerate(self.rows, 1):
            previous = seal(previous, row)
            assert (row["seq"], row["hash"]) == (seq, previous), f"the chain breaks at {seq}"
        self.ask("audit", "verify")

    def stretches(self, job):
        return [step["details"] for step in self.of(job, "usage.ended")]

    def check_charges(self, job):
        """Each run is charged once, from its start, with no gap."""
        stretches = self.stretches(job)
        starts = {run[0]["time"] for run in self.runs(job)}
        assert len(stretches) == len(self.of(job, "usage.began")), self.story(job)
        assert starts <= {stretch["from"] for stretch in stretches}, self.story(job)
        for earlier, later in zip(stretches, stretches[1:]):
            assert later["from"] == earlier["until"] or (
                later["from"] in starts and later["from"] > earlier["until"]), self.story(job)

    def check_usage(self, gpus):
        report = self.ask("usage", "--period", "all", "--by", "team,user")
        charged = held_by_usage_records(self.records, 0, time.time())
        assert held_by_report(report) == charged != {}, "the report differs from the audit log"
        whole = report["total"]["gpu_microseconds"]
        assert whole["owned"] == whole["used"] + whole["idle"], whole
        changes = collections.Counter()
        for job in self.steps:
            for stretch in self.stretches(job):
                changes[stretch["from"]] += stretch["gpus"]
                changes[stretch["until"]] -= stretch["gpus"]
        held = 0
        for moment in sorted(changes):
            held += changes[moment]
            assert held <= gpus, f"{held} GPUs are charged for at {moment}"

    def summarise(self):
        counts = collections.Counter(record["kind"] for record in self.records)
        print(f"seed {SEED}: {len(self.records)} audit records; {dict(counts)}")
        return counts
