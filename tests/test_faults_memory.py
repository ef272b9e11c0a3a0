"""The service's memory depends on the jobs that it has now, and not on how many it has had."""

import contextlib
import http.client
import json
import random
import socket

import serving
from books import ledger_in
from kills import IS_SOAK, SEED
from serving import policy, wait_for

server = serving.server

EVENTS = 1_000_000 if IS_SOAK else 3_000
SWEEP = 250 if IS_SOAK else 100
READINGS = 10
# The last forecast is kept, and takes up to 200 kB with the short sweeps.
MOST_GROWTH = 4_000_000 if IS_SOAK else 250_000
MOST_OF_SQLITE = 8 << 20  # its cache fills as the ledger grows, but only so far
QUESTIONS = ["/status", "/jobs", "/room", "/map", "/events", "/inventory"]


def read_heap(gauge):
    """Resident memory would also count what the sanitiser holds back after it has been freed."""
    gauge.send(b"?")
    allocated, of_sqlite = map(int, gauge.recv(100).split())
    assert 0 < of_sqlite < min(allocated, MOST_OF_SQLITE)
    return allocated - of_sqlite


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


def play_round(server, chance, question):
    """A borrower runs, a sweep queues behind it and is cancelled, and an owner takes its GPUs."""
    def fields(team, gpus):
        return {"team": team, "gpus": gpus, "name": f"run-{chance.getrandbits(64):x}",
                "environment": ["PATH=/usr/bin:/bin"]}
    borrower = call(server, "POST", "/jobs",
                    {"command": ["sleep", "600"], "retry": False, **fields("vision", 4)})["id"]
    commands = [["echo", str(chance.random())] for _ in range(SWEEP)]
    sweep = call(server, "POST", "/sweeps",
                 {"commands": commands, "each": fields("vision", chance.choice([3, 4]))})["id"]
    call(server, "GET", question)
    call(server, "GET", f"/jobs/{sweep + chance.randrange(SWEEP)}/why")
    call(server, "POST", f"/sweeps/{sweep}/cancel")
    call(server, "POST", "/jobs", {"command": ["true"], **fields("speech", 2)})
    wait_for(lambda: "preempted" in server.history(borrower), "the notice")
    # If notice came before it had begun, it is back in the queue.
    server.request("POST", f"/api/v1/jobs/{borrower}/cancel")
    wait_for(lambda: not call(server, "GET", "/jobs"), "the queue to be empty")


def test_memory_stays_flat(server, build):
    chance = random.Random(SEED)
    gauge, its_end = socket.socketpair()
    with gauge, its_end:
        server.start(policy(), pass_fds=[its_end.fileno()], env={
            "LD_PRELOAD": str(build / "tests/standins/libheap_gauge.so.1"),
            "HEAP_GAUGE": str(its_end.fileno()),
            "ASAN_OPTIONS": "verify_asan_link_order=0:malloc_context_size=0",
            "GPUAAS_USER_CHANGES": "1000000000", "GPUAAS_USER_LOGS": "4M"})
        # Whatever is made once, or grows to the size of the longest queue, has done so after this.
        for question in QUESTIONS:
            play_round(server, chance, question)
        warm = read_heap(gauge)
        begun = count_events(server)
        print(f"{begun} events: {warm} bytes")
        for part in range(1, READINGS + 1):
            while count_events(server) < begun + EVENTS * part // READINGS:
                play_round(server, chance, chance.choice(QUESTIONS))
            print(f"{count_events(server)} events: {read_heap(gauge)} bytes", flush=True)
        last = wait_for(lambda: (heap := read_heap(gauge)) < warm + MOST_GROWTH and heap,
                        "memory to be back where it was")
        print(f"at rest: {last} bytes")
