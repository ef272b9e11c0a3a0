"""How quickly a server with a long queue and a long history answers, while jobs come and go."""

import http.client
import json
import random
import socket
import sqlite3
import subprocess
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from .figures import Figure, percentile
from .processes import BUILD, PROGRAM, peak_mebibytes, running, wait_until

RECORDS = 10_000_000
WAITING = 100_000
SPARE = 2_000  # which start meanwhile
GPUS = "512xH100,512xA100"
SECONDS = 45
SUBMISSIONS_PER_SECOND = 10
PAGE = 500
TEAMS = [f"team{number}" for number in range(20)]
POLICY: dict[str, Any] = {
    "timezone": "Europe/Berlin",
    "prices": {"currency": "EUR", "guaranteed": {"H100": 2.5, "A100": 1.2}, "borrowed": 1},
    "preemption": {"grace": "2s"},
    # A third own nothing, and have a budget that has to be counted but is never spent.
    "teams": {team: {"guarantee": {"H100": 32, "A100": 32}} if number % 3 else
              {"budget": {"gpu_hours": 1_000_000, "per": "month"}}
              for number, team in enumerate(TEAMS)},
}


class Refused(Exception):
    pass


class Client:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.milliseconds: dict[str, list[float]] = defaultdict(list)

    def ask(self, path: str, body: object = None, timed_as: str = "") -> Any:
        """Timed from connecting until the last byte."""
        began = time.perf_counter()
        with closing(http.client.HTTPConnection("localhost")) as connection:
            connection.sock = socket.socket(socket.AF_UNIX)
            connection.sock.connect(str(self.folder / "gpuaas.sock"))
            connection.request("GET" if body is None else "POST", "/api/v1" + path,
                               None if body is None else json.dumps(body))
            response = connection.getresponse()
            text = response.read()
        if timed_as:
            self.milliseconds[timed_as].append((time.perf_counter() - began) * 1000)
        if response.status != 200:
            raise Refused(text)
        return json.loads(text)

    def query(self, sql: str, *values: object) -> int:
        with closing(sqlite3.connect(f"file:{self.folder}/ledger.db?mode=ro", uri=True)) as ledger:
            return int(ledger.execute(sql, values).fetchone()[0])


def fill(folder: Path) -> None:
    (folder / "policy.yaml").write_text(json.dumps(POLICY))
    subprocess.run([BUILD / "bench" / "api_ledger", folder / "ledger.db", folder / "policy.yaml",
                    GPUS, str(RECORDS), str(WAITING + SPARE)], check=True)
    # Or the service's first commits would wait for the disk to catch up.
    subprocess.run(["sync", folder / "ledger.db"], check=True)


def keep_submitting(client: Client, done: threading.Event) -> None:
    dice = random.Random(1)
    while not done.wait(dice.expovariate(SUBMISSIONS_PER_SECOND)):
        client.ask("/jobs", {"command": ["/bin/sleep", "10"], "team": dice.choice(TEAMS),
                             "gpus": dice.choice([1, 2, 4])}, "a submission")


def keep_asking(client: Client, last_job: int) -> None:
    """One question after another, with no pause."""
    dice = random.Random(2)
    ends_at = time.monotonic() + SECONDS
    while time.monotonic() < ends_at:
        job = last_job - dice.randrange(PAGE, WAITING)
        match dice.randrange(4):
            case 0:
                status = client.ask("/status", timed_as="status")
                assert sum(team["waiting_jobs"] for team in status["teams"]) >= WAITING
                client.ask("/room", timed_as="room, the rest of `gpuaas status`")
            case 1:
                assert client.ask(f"/jobs/{job}/why", timed_as="why")["explanation"]
            case 2:
                page = client.ask(f"/jobs?after={job - PAGE}", timed_as=f"a page of {PAGE} jobs")
                assert len(page) == PAGE
            case 3:
                period = dice.choice(["month", "last-month"])
                by = dice.choice(["team", "team,user,model"])
                assert client.ask(f"/usage?period={period}&by={by}",
                                  timed_as="a month's usage")["rows"]


def check_usage(client: Client) -> None:
    report = client.ask("/usage?period=last-month")
    held = client.query(
        "SELECT sum(gpu_milli * (min(until, ?2) - max(since, ?1))) FROM spans "
        "WHERE until > ?1 AND since < ?2", report["from"] * 1000, report["until"] * 1000)
    assert report["total"]["gpu_microseconds"]["used"] == held > 0


def end_jobs(client: Client) -> None:
    """They would outlive the service."""
    client.ask("/drains", {})
    while jobs := {job["id"] for gpu in client.ask("/status")["gpus"] for job in gpu["jobs"]}:
        # One that has ended just now can't be cancelled.
        for job in jobs:
            with suppress(Refused):
                client.ask(f"/jobs/{job}/cancel", {})


def serve_and_ask(folder: Path) -> Iterator[Figure]:
    client = Client(folder)
    assert client.query("SELECT max(seq) FROM audit") >= RECORDS
    last_job = client.query("SELECT max(id) FROM jobs")
    log = folder / "log"
    began = time.monotonic()
    with running([PROGRAM, "serve", "--state", folder, "--policy", folder / "policy.yaml",
                  "--fake-gpus", GPUS, "--listen", "none"], log) as service:
        wait_until(lambda: "listening on" in log.read_text(), "the service")
        try:
            client.ask("/status")
            yield Figure("start-up", "s", time.monotonic() - began)
            # Every GPU is given out at once, which is not how scheduling goes on.
            time.sleep(5)
            since_ms = time.time() * 1000
            done = threading.Event()
            with ThreadPoolExecutor() as threads:
                submitter = threads.submit(keep_submitting, client, done)
                try:
                    keep_asking(client, last_job)
                finally:
                    done.set()
                submitter.result()
            starts = client.query("SELECT count(*) FROM spans WHERE since > ?", since_ms)
            check_usage(client)
            yield Figure("peak memory", "MiB", peak_mebibytes(service.pid))
        finally:
            end_jobs(client)
    yield Figure("jobs started meanwhile", "a second", starts / SECONDS, at_least=1)
    for what, times in sorted(client.milliseconds.items()):
        yield Figure(f"{what}, p99 of {len(times)} (median {percentile(times, 50):.0f}, "
                     f"longest {max(times):.0f})", "ms", percentile(times, 99),
                     at_most=None if what == "a submission" else 100)


def measure(folder: Path) -> Iterator[Figure]:
    fill(folder)
    yield from serve_and_ask(folder)
