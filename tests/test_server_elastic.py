"""Jobs of several replicas, fixed or elastic, each replica a real process."""

import os
import signal

import pytest

import serving
from serving import is_alive, parent_of, policy, until, wait_for
from test_server_conformance import ENDLESS, assert_waits, end, states, submit

server = serving.server

NOTE_PID = "echo $$ >> pid$GPUAAS_REPLICA"


def pids(server, replicas, start=1):
    return [int(server.wait_lines(f"pid{replica}", start)[-1]) for replica in replicas]


def test_each_replica_has_its_own_gpus_and_knows_its_place(server):
    server.start(gpus="8xH100")
    script = ("echo $GPUAAS_REPLICA $GPUAAS_MIN_REPLICAS $GPUAAS_MAX_REPLICAS $GPUAAS_JOB_ID "
              f"$GPUAAS_GPUS $CUDA_VISIBLE_DEVICES | tee -a seen; {until('done')}")
    job = server.submit(script, "--replicas", "2-3", "--gpus", 2)
    seen = sorted(server.wait_lines("seen", 3))
    assert [line.split()[:5] for line in seen] == [[str(n), "2", "3", "1", "2"] for n in range(3)]
    assert len({gpu for line in seen for gpu in line.split()[5].split(",")}) == 6
    server.touch("done")
    server.wait_state(job, "succeeded")
    assert set(seen) <= set(server.cli("logs", job).stdout.splitlines())
    wait_for(lambda: not server.get("/jobs"), "the extra to end")
    assert not list((server.state / "runs").iterdir())


def test_the_minimum_starts_together_and_ends_when_all_have(server):
    server.start()
    blocker = server.submit(ENDLESS, "--gpus", 3)
    job = server.submit(f"{NOTE_PID}; {until('done$GPUAAS_REPLICA')}", "--replicas", "2-3")
    assert_waits(server, job, "no-idle-gpus")
    assert_waits(server, job + 1, "core-waits")
    team, = server.get("/status")["teams"]
    assert (team["waiting_jobs"], team["waiting_gpus"]) == (1, 3)
    end(server, blocker)
    first, _, extra = pids(server, range(3))
    server.touch("done0")
    wait_for(lambda: not is_alive(first), "the first replica to end")
    assert states(server, [job, job + 1]) == ["running", "running"]
    server.touch("done1")
    server.wait_state(job, "succeeded")
    server.wait_state(job + 1, "cancelled")
    assert not is_alive(extra)


def test_an_owner_takes_the_extras_first_and_they_come_back(server):
    server.start(policy())
    job = submit(server, "vision", 1, "--replicas", "2-4", script=f"{NOTE_PID}; {ENDLESS}")
    before = pids(server, range(4))
    assert "runs 4 of 2-4 replicas" in server.cli("jobs").stdout
    server.kill()
    server.start(policy())

    owner = submit(server, "speech", 2)
    server.wait_state(owner, "running")
    assert [is_alive(pid) for pid in before] == [True, True, False, False]
    listing = server.cli("jobs").stdout
    assert "runs 2 of 2-4 replicas; the next waits: " in listing
    assert listing.count(" running ") == 2 and " waiting " not in listing
    assert f"(replica 2 of job {job}) is preempted" in server.job_log(job)

    end(server, owner)
    after = before[:2] + pids(server, (2, 3), start=2)
    assert all(map(is_alive, after)) and server.job(job)["restarts"] == 0
    end(server, job)
    wait_for(lambda: not server.get("/jobs"), "the extras to end")
    assert not any(map(is_alive, after))


def test_a_preempted_job_stops_whole_and_comes_back_whole(server):
    server.start(policy(vision=0, speech=4))
    job = submit(server, "vision", 1, "--replicas", "3-4", script=f"{NOTE_PID}; {ENDLESS}")
    before = pids(server, range(4))
    owner = submit(server, "speech", 2)
    server.wait_state(owner, "running")
    server.wait_state(job + 1, "waiting")
    assert states(server, [job]) == ["waiting"] and not any(map(is_alive, before))
    end(server, owner)
    assert all(map(is_alive, pids(server, range(4), start=2)))


def test_a_failure_while_the_service_is_down_ends_the_job_with_its_status(server):
    server.start()
    job = server.submit(f"{NOTE_PID}; {until('fail$GPUAAS_REPLICA')}; exit 7", "--replicas", "3-5")
    running = pids(server, range(4))
    supervisor = parent_of(running[1])
    server.kill()
    server.touch("fail1")
    wait_for(lambda: not is_alive(supervisor), "the replica to fail")
    server.start()
    assert server.wait_state(job, "failed")["exit_status"] == 7
    assert "replica 1 of job 1 has not succeeded" in server.job_log(job)
    wait_for(lambda: not server.get("/jobs"), "the extras to end")
    assert not any(map(is_alive, running))


def test_a_job_that_ended_while_the_service_was_down_takes_its_waiting_extras_along(server):
    server.start(gpus="1xH100")
    job = server.submit(f"{NOTE_PID}; {until('done')}", "--replicas", "1-3")
    supervisor = parent_of(pids(server, [0])[0])
    server.kill()
    server.touch("done")
    wait_for(lambda: not is_alive(supervisor), "the job to end")
    server.start(gpus="1xH100")
    assert states(server, range(job, job + 3)) == ["succeeded", "cancelled", "cancelled"]


def test_a_replica_whose_supervisor_is_killed_ends_the_job(server):
    server.start()
    job = server.submit(f"{NOTE_PID}; {ENDLESS}", "--replicas", 2, "--gpus", 0.5)
    running = pids(server, range(2))
    os.kill(parent_of(running[1]), signal.SIGKILL)
    assert server.wait_state(job, "failed")["reason"] == "lost"
    assert not any(map(is_alive, running))


def test_cancelling_one_extra_leaves_the_rest(server):
    server.start()
    job = server.submit(f"{NOTE_PID}; {ENDLESS}", "--replicas", "1-3")
    running = pids(server, range(3))
    end(server, job + 1)
    assert [is_alive(pid) for pid in running] == [True, False, True]
    assert "runs 2 of 1-3 replicas\n" in server.cli("jobs").stdout


@pytest.mark.parametrize("ending_file", ["1", "1.1"])
def test_if_one_replica_cannot_be_started_none_is(server, ending_file):
    server.start(gpus="3xH100")
    (server.state / "runs" / ending_file).mkdir()
    job = server.submit(f"{NOTE_PID}; {ENDLESS}", "--replicas", "2-4")
    assert server.wait_state(job, "failed")["exit_status"] == 126
    assert "cannot be started" in server.job_log(job)
    wait_for(lambda: not server.get("/jobs"), "the extras to end")
    assert not list(server.work.glob("pid[01]"))
