"""One server beside Slurm: the same scripts, given to `gpuaas submit` and to `sbatch`.

Each time runs from just before the client is started until a line that the script has written to a
pipe is read here.
"""

import json
import os
import select
import statistics
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, Protocol

from .figures import Figure
from .processes import PROGRAM, running, wait_until
from .slurm import GPUS, private_network, running_slurm

STARTS = 15
PREEMPTIONS = 11
SHORT_JOBS = 300
PATIENCE_S = 60

POLICY = f"teams:\n  owner: {{guarantee: {GPUS}}}\n  borrower: {{}}\n"
SCRIPTS = {
    "short": 'echo "$1" >news',
    # It leaves a mark, so that it keeps quiet if it is run again before it has been cancelled.
    "victim": """[ -e "$1" ] && exit
trap 'echo told >news; : >"$1"; exit 1' TERM
sleep 100 &
echo running >news
wait""",
}


class Scheduler(Protocol):
    env: dict[str, str]

    def submit_command(self, team: str, gpus: int) -> list[str]:
        """It takes a script with its arguments, and prints the job's id."""

    def cancel(self, job: str) -> None: ...

    def is_idle(self) -> bool: ...


class Gpuaas:
    def __init__(self, folder: Path) -> None:
        self.env = {"GPUAAS_SOCKET": str(folder / "gpuaas.sock")}

    def submit_command(self, team: str, gpus: int) -> list[str]:
        return [str(PROGRAM), "submit", f"--team={team}", f"--gpus={gpus}", "--"]

    def cancel(self, job: str) -> None:
        subprocess.run([PROGRAM, "cancel", job], env=self.env, capture_output=True)

    def is_idle(self) -> bool:
        return not json.loads(subprocess.check_output([PROGRAM, "jobs", "--json"], env=self.env))


@contextmanager
def running_gpuaas(folder: Path) -> Iterator[Gpuaas]:
    folder.mkdir()
    (folder / "policy.yaml").write_text(POLICY)
    log = folder / "log"
    with running([PROGRAM, "serve", "--state", folder, "--policy", folder / "policy.yaml",
                  "--fake-gpus", f"{GPUS}xH100"], log):
        wait_until(lambda: "listening on" in log.read_text(), "the service", 10)
        yield Gpuaas(folder)


class Desk:
    """A folder from which scripts are submitted, with the pipe that they write to."""

    def __init__(self, scheduler: Scheduler, folder: Path) -> None:
        self.scheduler = scheduler
        self.folder = folder
        folder.mkdir()
        for name, text in SCRIPTS.items():
            (folder / name).write_text(f"#!/bin/sh\n{text}\n")
            (folder / name).chmod(0o755)
        os.mkfifo(folder / "news")
        self.news = open(folder / "news", "r+b", buffering=0)

    def submit(self, team: str, gpus: int, script: str, word: str) -> "subprocess.Popen[str]":
        return subprocess.Popen(
            [*self.scheduler.submit_command(team, gpus), str(self.folder / script), word],
            cwd=self.folder, env={"PATH": os.defpath, **self.scheduler.env}, text=True,
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE)

    def has_news(self, patience_s: float) -> bool:
        return bool(select.select([self.news], [], [], patience_s)[0])

    def hear(self) -> str:
        if not self.has_news(PATIENCE_S):
            raise TimeoutError(f"no job has written for {PATIENCE_S} s")
        return self.news.readline().decode().strip()

    def expect(self, word: str) -> None:
        if (heard := self.hear()) != word:
            raise RuntimeError(f"a job wrote {heard!r}, and not {word!r}")

    def settle(self) -> None:
        wait_until(self.scheduler.is_idle, "the queue to empty")
        if self.has_news(0):
            raise RuntimeError(f"a job wrote {self.hear()!r} once too often")


def job_of(client: "subprocess.Popen[str]") -> str:
    job, complaint = client.communicate()
    if client.returncode:
        raise RuntimeError(f"a job was refused: {complaint}")
    return job.strip()


def pauses(count: int) -> list[float]:
    """Slurm does its rounds once a second, so submissions are spread evenly over one."""
    return [(index + 0.5) / count for index in range(count)]


def time_start(desk: Desk, pause_s: float) -> float:
    time.sleep(pause_s)
    began = time.monotonic()
    client = desk.submit("owner", 1, "short", "started")
    desk.expect("started")
    took = time.monotonic() - began
    job_of(client)
    desk.settle()
    return took


def time_preemption(desk: Desk, pause_s: float) -> float:
    victim = job_of(desk.submit("borrower", GPUS, "victim", f"mark-{pause_s}"))
    desk.expect("running")
    time.sleep(pause_s)
    began = time.monotonic()
    client = desk.submit("owner", GPUS, "short", "started")
    desk.expect("told")
    took = time.monotonic() - began
    job_of(client)
    desk.scheduler.cancel(victim)
    desk.expect("started")
    desk.settle()
    return took


def time_short_jobs(desk: Desk) -> float:
    """Submitted one after another, until the last has run."""
    words = [str(number) for number in range(SHORT_JOBS)]
    began = time.monotonic()
    for word in words:
        job_of(desk.submit("owner", 1, "short", word))
    heard = [desk.hear() for _ in words]
    took = time.monotonic() - began
    desk.settle()
    if sorted(heard) != sorted(words):
        raise RuntimeError("not every job has run once")
    return took


class Result(NamedTuple):
    start_ms: float
    notice_ms: float
    jobs_per_s: float


def put_to_work(scheduler: Scheduler, folder: Path) -> Result:
    desk = Desk(scheduler, folder)
    with desk.news:
        time_start(desk, 0)  # to warm up
        return Result(
            1000 * statistics.median(time_start(desk, pause) for pause in pauses(STARTS)),
            1000 * statistics.median(time_preemption(desk, pause) for pause in pauses(PREEMPTIONS)),
            SHORT_JOBS / time_short_jobs(desk))


def measure(folder: Path) -> Iterator[Figure]:
    folder.chmod(0o755)
    with private_network():
        with running_slurm(folder / "slurm") as slurm:
            theirs = put_to_work(slurm, folder / "their-jobs")
        with running_gpuaas(folder / "gpuaas") as gpuaas:
            ours = put_to_work(gpuaas, folder / "our-jobs")
    yield Figure("submit to first instruction, median", "ms", ours.start_ms,
                 "Slurm", theirs.start_ms, at_most=0.1)
    yield Figure("submit to the victim's SIGTERM, median", "ms", ours.notice_ms,
                 "Slurm", theirs.notice_ms, at_most=0.1)
    yield Figure(f"{SHORT_JOBS} short jobs", "a second", ours.jobs_per_s,
                 "Slurm", theirs.jobs_per_s, at_least=10)
