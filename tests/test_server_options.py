"""A longer notice, no requeueing, the server to itself, and a share by memory."""

import pytest

import serving
from serving import policy, until
from standins.nvml import machine_with
from test_server_conformance import ENDLESS, assert_waits, end, serve, states, submit
from test_server_reload import reload

server = serving.server


def test_a_job_gets_the_longer_notice_that_it_asked_for_even_after_a_restart(server):
    rules = {**policy(), "preemption": {"grace": "0.1s", "max_grace": "5m"}}
    server.start(rules)
    script = f"trap 'echo > told' TERM; echo > ready; {until('saved')}; echo > done"
    borrower = submit(server, "vision", 4, "--grace", "4m", "--no-requeue", script=script)
    assert "4m of notice" in server.job(borrower)["message"]
    server.wait_lines("ready")
    server.kill()
    server.start(rules)
    owner = submit(server, "speech", 2)
    server.wait_lines("told")
    job = server.job(borrower)
    assert (job["grace"], job["retry"]) == (240, False)
    assert job["deadline"] - job["events"][-1]["time"] == pytest.approx(240)
    server.wait_state(submit(server, "vision", 0, "--time-limit", "0.5s"), "failed")
    assert_waits(server, owner, "victims-stopping")

    server.touch("saved")
    ended = server.wait_state(borrower, "failed")
    assert (server.work / "done").exists()
    assert ended["reason"] == "preempted" and "--no-requeue" in ended["message"]
    server.wait_state(owner, "running")


def test_a_cancelled_job_gets_its_notice_as_far_as_the_policy_still_allows(server):
    server.start(policy())
    job = submit(server, "vision", 1, "--grace", "10m", script=f"trap '' TERM; {ENDLESS}")
    reload(server, {**policy(), "preemption": {"max_grace": "2m"}})
    assert "has 2m to stop" in server.cli("cancel", job).stderr


def test_an_exclusive_job_has_the_server_to_itself(server):
    server.start(policy(vision=4, speech=0))
    small = submit(server, "vision", 1)
    alone = submit(server, "vision", 1, "--exclusive", "--class", "opportunistic",
                   script=f"echo $CUDA_VISIBLE_DEVICES $GPUAAS_GPUS > got; {ENDLESS}")
    assert_waits(server, alone, "node-in-use")
    end(server, small)
    assert server.wait_lines("got") == ["0,1,2,3 4"]
    server.kill()
    server.start(policy(vision=4, speech=0))
    assert server.job(alone)["exclusive"]
    assert server.get("/status")["teams"][0]["in_use"] == 4
    assert server.spans()[-1]["gpu_milli"] == 4000
    without_gpu = submit(server, "speech", 0, "--class", "opportunistic")
    assert_waits(server, without_gpu, "node-taken")
    end(server, alone)
    server.wait_state(without_gpu, "running")


def test_a_share_by_memory_is_a_fraction_of_a_card_that_has_it(server, build):
    serve(server, env=machine_with(build, "NVIDIA T4,15360,0:1", "NVIDIA H100,81920,0:2"))
    first = server.cli("submit", "--gpus", "20G", "sh", "-c", f"echo $GPUAAS_GPUS > got; {ENDLESS}")
    assert "0.25 of GPU 1" in first.stderr and "not enforced" in first.stderr
    assert server.wait_lines("got") == ["0.25"]
    jobs = [server.submit(ENDLESS, "--gpus", "30G") for _ in range(3)]
    assert states(server, jobs) == ["running", "running", "waiting"]
    assert "102400 MiB" in server.cli("submit", "--gpus", "100G", "true", status=2).stderr


def test_fake_gpus_have_memory_to_ask_for(server):
    server.start(gpus="1xA100 40GB,1xH100")
    assert "0.125 of fake GPU 1" in server.cli("submit", "--gpus", "10G", "--model", "H100",
                                               "true").stderr
    assert "0.25 of fake GPU 0" in server.cli("submit", "--gpus", "10G", "--model", "A100",
                                              "true").stderr


@pytest.mark.parametrize("arguments, cause", [
    ("--grace 1h", "above the policy's max_grace; ask for 10m or less"),
    ("--grace soon", "grace: 'soon' is not a duration"),
    ("--gpus 0G", "not a number of GPUs"),
    ("--gpus 90G", "is known to have 92160 MiB"),
    ("--gpus 10G --gpu-memory 40G", "leave out --gpu-memory"),
    ("--gpus 0 --exclusive", "ask for --gpus 1 or more"),
    ("--replicas 0", "neither a number from 1 to 1024"),
    ("--replicas=", "neither a number"),
    ("--replicas 4-2", "nor a range"),
    ("--replicas 2-", "nor a range"),
    ("--replicas 5", "could never run"),
    ("--replicas 2 --gpus 99999999999999", "lower --gpus"),
    ("--replicas 1-2 --exclusive", "there can be only one"),
])
def test_a_bad_option_is_refused_with_its_cause(server, arguments, cause):
    server.start()
    assert cause in server.cli("submit", *arguments.split(), "true", status=2).stderr
    assert server.get("/jobs?all=true") == []


@pytest.mark.parametrize("change", ["reload", "drain", "restart"])
def test_what_a_job_has_lost_is_remembered(server, change):
    rules = {**policy(), "preemption": {"stop_borrowing_after": "0.001s"}}
    server.start(rules)
    submit(server, "vision", 2)
    borrower = submit(server, "vision", 2, script=f"echo >> starts; {ENDLESS}")
    for start in (1, 2):
        server.wait_lines("starts", start)
        server.wait_state(submit(server, "speech", 2, script="true"), "succeeded")
    assert_waits(server, borrower, "lost-too-much")
    if change == "reload":
        reload(server, {**rules, "priorities": {"low": -1}})
    elif change == "drain":
        server.cli("drain", "--from", "+9d")
    else:
        server.kill()
        server.start(rules)
    assert_waits(server, borrower, "lost-too-much")
    assert server.job(borrower)["lost"] > 0
