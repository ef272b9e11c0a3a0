"""Coming to the service by halves, and leaving it, as docs/operations.md says."""

import json
import subprocess

import serving
from gpu_machine import GpuMachine
from serving import ANA, PATIENCE_S, RAJ, as_user, is_alive, needs_root, policy, until, wait_for

server = serving.server
pytestmark = needs_root


def start_outside(server, script):
    process = subprocess.Popen(["sh", "-c", script], env=server.environment, cwd=server.work,
                               **as_user(RAJ))
    server.clients.append(process)
    return process


def test_work_on_drained_gpus_goes_on_in_the_old_way(server, build):
    machine = GpuMachine(server, build)
    machine.start(policy(vision=2, speech=0), "", "", "", "")
    for gpu in (2, 3):
        server.cli("drain", "--gpu", gpu)
    jobs = [server.submit(until("end"), user=ANA) for _ in range(4)]
    assert sorted(machine.place(job) for job in jobs[:2]) == [[0], [1]]
    old = [start_outside(server, f"echo >> begun; {until('end')}; exit 7") for _ in range(10)]
    server.wait_lines("begun", 10)
    machine.load("", "", *(",".join(f"process={process.pid}:5000" for process in half)
                           for half in (old[:5], old[5:])))
    machine.until_gpus("strangers", 2, 3)
    machine.let_reports_pass()
    assert [server.job(job)["state"] for job in jobs[2:]] == ["waiting"] * 2
    server.touch("end")
    assert [process.wait(PATIENCE_S) for process in old] == [7] * 10


def test_removing_the_service_leaves_jobs_running_and_lists_those_that_wait(server):
    server.start(policy())
    for _ in range(4):
        server.submit(f"echo $$ >> pids; {until('end')}; echo out; echo >> done", user=ANA)
    pids = server.wait_lines("pids", 4)
    for name in ("first", "second"):
        server.submit(f"echo > {name}", user=ANA)
    listed = json.loads(server.cli("jobs", "--json").stdout)
    server.stop()
    (server.folder / "gpuaas").unlink()
    assert all(is_alive(pid) for pid in pids)

    for job in listed:
        if job["state"] == "waiting":
            assert start_outside(server, job["command"]).wait() == 0
    assert (server.work / "first").exists() and (server.work / "second").exists()
    server.touch("end")
    server.wait_lines("done", 4)
    wait_for(lambda: "out" in (server.state / "logs/1.log").read_text().splitlines(), "its output")
