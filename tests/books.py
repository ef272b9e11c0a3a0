"""A server whose clock a test sets, and sums made from the audit log with none of its code."""

import collections
import contextlib
import glob
import hashlib
import json
import os
import sqlite3
from datetime import datetime

import pytest

from serving import Server

HOUR = 3600 * 1000 * 1000  # of one GPU, in the unit of `gpu_microseconds`
HASHED = ("seq", "at", "kind", "actor", "team", "user", "job", "reason", "policy", "message",
          "details")


class ClockedServer(Server):
    """The service's wall clock stands still between calls of set_clock()."""

    is_starting = False

    @property
    def environment(self):
        if not self.is_starting:
            return super().environment
        return {**super().environment, "TZ": "UTC", "ASAN_OPTIONS": "verify_asan_link_order=0",
                "LD_PRELOAD": glob.glob("/usr/lib/*/faketime/libfaketime.so.1")[0],
                "FAKETIME_TIMESTAMP_FILE": str(self.folder / "clock"), "FAKETIME_FMT": "%s",
                "FAKETIME_NO_CACHE": "1", "FAKETIME_DONT_FAKE_MONOTONIC": "1",
                # Shifted file times would read as checkpoints.
                "NO_FAKE_STAT": "1", "FAKE_UTIME": "0"}

    def start(self, *arguments, **options):
        self.is_starting = True
        try:
            super().start(*arguments, **options)
        finally:
            self.is_starting = False
        self.get("/status")
        return self

    def set_clock(self, moment):
        (self.folder / "next").write_text(f"{int(datetime.fromisoformat(moment).timestamp())}\n")
        os.replace(self.folder / "next", self.folder / "clock")
        if self.process:
            self.get("/status")


@pytest.fixture
def clocked(program):
    made = ClockedServer(program)
    yield made
    made.close()


def ask(server, *arguments, **options):
    return json.loads(server.cli(*arguments, "--json", **options).stdout)


def reload(server, rules, status=0):
    (server.folder / "policy.yaml").write_text(json.dumps(rules))
    server.cli("policy", "reload", status=status)


def seal(previous, row):
    """The hash as docs/audit.md defines it."""
    fields = [previous, *(row[name] for name in HASHED)]
    data = [None if field is None else str(field).encode() for field in fields]
    return hashlib.sha256(b"".join(b"-" if field is None else b"%d:%s" % (len(field), field)
                                   for field in data)).hexdigest()


@contextlib.contextmanager
def ledger_in(state):
    with contextlib.closing(sqlite3.connect(state / "ledger.db")) as ledger, ledger:
        ledger.row_factory = sqlite3.Row
        yield ledger


def reseal(ledger):
    previous = ""
    for row in ledger.execute("SELECT * FROM audit ORDER BY seq").fetchall():
        previous = seal(previous, row)
        ledger.execute("UPDATE audit SET hash = ? WHERE seq = ?", (previous, row["seq"]))
    return previous


def lengthen_log(state, kinds):
    """Of a service that is stopped. Every record is then from 1970."""
    with ledger_in(state) as ledger:
        ledger.execute("UPDATE audit SET at = 1000")
        ledger.executemany(
            "INSERT INTO audit VALUES (NULL, 1000, ?, NULL, NULL, NULL, 0, NULL, 1, '', '{}', '')",
            [(kind,) for kind in kinds])
        reseal(ledger)


def assert_tampering_shows(gpuaas, state, folder):
    """In copies of a log of at least 100 records."""
    tamperings = {
        "intact": "",
        "edited": "UPDATE audit SET actor = 'someone' WHERE seq = 50",
        "removed": "DELETE FROM audit WHERE seq = 50",
        "swapped": "UPDATE audit SET seq = -seq WHERE seq IN (50, 51);"
                   "UPDATE audit SET seq = 101 + seq WHERE seq < 0"}
    for name, tampering in tamperings.items():
        (folder / name).mkdir()
        with ledger_in(state) as source, ledger_in(folder / name) as copy:
            source.backup(copy)
            assert copy.execute("SELECT count(*) FROM audit").fetchone()[0] >= 100
            copy.executescript(tampering)
        verdict = gpuaas("audit", "verify", "--state", folder / name, status=int(bool(tampering)))
        assert "record 50 " in verdict.stderr if tampering else "intact" in verdict.stdout


def held_by_job_records(records, start, end):
    """What each team and user held in each tier, from the records of the jobs' own steps."""
    sums = collections.Counter()
    steps = collections.defaultdict(list)
    for record in records:
        if record["kind"].startswith("job."):
            steps[record["job"]].append(record)
    for job in steps.values():
        for step, until in zip(job, [step["time"] for step in job[1:]] + [end]):
            if "tier" in step["details"]:
                sums[step["team"], step["user"], step["details"]["tier"]] += overlap(
                    step["details"]["gpus"], step["time"], until, start, end)
    return +sums


def held_by_usage_records(records, start, end):
    latest = {(record["job"], record["details"]["from"]): record for record in records
              if record["kind"].startswith("usage.")}
    sums = collections.Counter()
    for record in latest.values():
        span = record["details"]
        sums[record["team"], record["user"], span["tier"]] += overlap(
            span["gpus"], span["from"], span["until"] or end, start, end)
    return +sums


def overlap(gpus, since, until, start, end):
    return round(gpus * 1000) * max(round(min(until, end) * 1000) - round(max(since, start) * 1000),
                                    0)


def held_by_report(report):
    sums = collections.Counter()
    for row in report["rows"]:
        for tier in ("guaranteed", "borrowed"):
            sums[row["team"], row["user"], tier] += row["gpu_microseconds"][tier]
    return +sums
