"""The service's memory depends on the jobs that it has now, and not on how many it has had."""

import contextlib
import http.client
import json
import random
import re
import socket
from pathlib import Path

import serving
from books import ledger_in
from kills import IS_SOAK, SEED
from serving import policy, wait_for

server = serving.server

WARM_UP, EVENTS = (20_000, 1_000_000) if IS_SOAK else (3_000, 5_000)
MOST_GROWTH_KIB = 2048
SWEEP = 250
# The sanitiser would otherwise keep what has been freed, and the stack of every allocation.
FORGETFUL = "quarantine_size_mb=0:thread_local_quarantine_size_kb=0:malloc_context_size=0"
QUESTIONS = ["/status", "/jobs", "/room", "/map", "/events", "/inventory"]


def memory_kib(server):
    """Without the program's code and other files, which the kernel reads in as they are needed."""
    return int(re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{server.process.pid}/status").read_text())[1])


def count_events(server):
    with ledger_in(server.state) as ledger:
        return ledger.execute("SELECT coalesce(max(rowid), 0) FROM events").fetchone()[0]


def call(server, method, path, body=None):
    """Checking the answer against the API's description would take most of the time."""
    with contextlib.closing(http.client.HTTPConnection("localhost")) as connection:
        connection.sock = socket.socket(socket.AF_UNIX)
        connection.sock.connect(str(server.socket))
        connection.request(method, "/api/v1" + path, body and json.dumps(body))
        response = connection.getresponse()
        answer = json.load(response)
    assert response.status == 200, answer
    return answer


def play_round(server, chance):
    """A borrower runs, a sweep queues behind it and is cancelled, and an owner takes its GPUs."""
    def fields(team, gpus):
        return {"team": team, "gpus": gpus, "name": f"run-{chance.getrandbits(64):x}",
                "environment": ["PATH=/usr/bin:/bin"]}
    borrower = call(server, "POST", "/jobs", {"command": ["sleep", "600"], "retry": False,
                                      **fields("vision", 4)})["id"]
    sweep = call(server, "POST", "/sweeps", {"commands": [["echo", str(chance.random())] for _ in range(SWEEP)],
                                     "each": fields("vision", chance.choice([3, 4]))})["id"]
    call(server, "GET", chance.choice(QUESTIONS))
    call(server, "GET", f"/jobs/{sweep + chance.randrange(SWEEP)}/why")
    call(server, "POST", f"/sweeps/{sweep}/cancel")
    call(server, "POST", "/jobs", {"command": ["true"], **fields("speech", 2)})
    wait_for(lambda: "preempted" in server.history(borrower), "the notice")
    server.request("POST", f"/api/v1/jobs/{borrower}/cancel")
    wait_for(lambda: not call(server, "GET", "/jobs"), "the queue to be empty")


def test_memory_stays_flat(server):
    chance = random.Random(SEED)
    # Tidying the logs takes a few bytes for each that is kept.
    server.start(policy(), env={"ASAN_OPTIONS": FORGETFUL, "GPUAAS_USER_CHANGES": "1000000000",
                                "GPUAAS_USER_LOGS": "4M"})

    def play_until(goal):
        while count_events(server) < goal:
            play_round(server, chance)
        print(f"{count_events(server)} events: {memory_kib(server)} KiB", flush=True)
        return memory_kib(server)
    warm = play_until(WARM_UP)
    later = [play_until(WARM_UP + EVENTS * part // 20) for part in range(1, 21)]
    # The least of the last few, since a single reading may catch a worker in mid-task.
    assert min(later[-5:]) - warm < MOST_GROWTH_KIB
