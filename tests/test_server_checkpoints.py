"""How a job hears of its notice, says that it has saved, and resumes."""

import json
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

import serving
from serving import ANA, PATIENCE_S, RAJ, needs_root, policy, until, wait_for

server = serving.server

EXAMPLE = Path(__file__).resolve().parent.parent / "examples/train.py"

LISTENER = """
trap 'echo TERM >>heard' TERM
trap 'echo USR1 $(cat "$GPUAAS_DEADLINE_FILE") >>heard; exit' USR1
echo "$GPUAAS_RESTART_COUNT,$GPUAAS_DEADLINE,$(cat "$GPUAAS_DEADLINE_FILE")" >>began
while :; do sleep 600 & wait; done
"""


@needs_root
@pytest.mark.parametrize("command", [("submit",), ("run", "--retry")])
def test_notice_comes_by_the_chosen_signal_with_its_deadline(server, command):
    server.start(policy())
    server.spawn(*command, "--signal", "sigusr1", "--gpus", 4, "sh", "-c", LISTENER, user=ANA,
                 env={"GPUAAS_DEADLINE": "inherited"})
    server.wait_lines("began")
    server.kill()
    server.start(policy())
    for name in ("deadline", "checkpoint"):
        peek = subprocess.run(["cat", server.state / f"runs/1.{name}"], capture_output=True,
                              check=False, **serving.as_user(RAJ))
        assert b"Permission denied" in peek.stderr
    server.submit("true", "--gpus", 2, user=RAJ)
    assert server.wait_lines("began", 2) == ["0,,", "1,,"]
    (name, deadline), = map(str.split, server.wait_lines("heard"))
    notice, = (event for event in server.job(1)["events"] if event["event"] == "preempted")
    assert name == "USR1"
    assert notice["time"] + 28 < int(deadline) < time.time() + 31
    server.cli("cancel", 1)
    assert server.wait_lines("heard", 2)[1].startswith("USR1")
    server.wait_state(1, "cancelled")
    wait_for(lambda: not list(server.state.glob("runs/1*")), "its files to be removed")


def test_a_job_knows_its_time_limit_and_hears_of_it_with_no_service(server):
    server.start()
    job = server.job(server.submit(LISTENER, "--signal", "USR1", "--time-limit", "4s"))
    began = server.wait_lines("began")
    server.kill()
    limit = int(job["started_at"] + 4)
    assert began == [f"0,{limit},"]
    name, deadline = server.wait_lines("heard")[0].split()
    assert name == "USR1" and limit + 119 <= int(deadline) < time.time() + 121


def test_a_signal_that_cannot_give_notice_is_refused(server):
    server.start()
    for name in ("KILL", "STOP", "9", "0", "", "USR3"):
        assert "notice cannot be given" in server.cli("submit", "--signal", name, "true",
                                                      status=2).stderr
    assert "not inside a job" in server.cli("checkpoint", status=2).stderr
    held = server.submit("true", "--hold")
    assert "only a running job" in server.cli("checkpoint", held, status=2).stderr


@needs_root
@pytest.mark.parametrize("report, restart", [
    (None, None),
    ('touch "$GPUAAS_CHECKPOINT_FILE"', None),
    ('touch -d tomorrow "$GPUAAS_CHECKPOINT_FILE"', "during"),
    ("../gpuaas checkpoint", "during"),
    ("../gpuaas checkpoint $GPUAAS_JOB_ID", "after"),
])
def test_the_job_that_has_just_saved_is_the_victim(server, report, restart):
    rules = policy(vision=0, speech=4)
    server.start(rules)
    older = server.submit(f"echo >ready; {until('save')}; {report or ':'}; echo $? >saved; "
                          "sleep 600", "--gpus", 2, user=ANA)
    server.wait_lines("ready")
    younger = server.job(server.submit("sleep 600", "--gpus", 2, user=ANA))
    wait_for(lambda: time.time() > younger["started_at"] + 1.1, "both to have work to lose")
    if restart == "during":
        server.kill()
    before = time.time()
    server.touch("save")
    assert server.wait_lines("saved") == ["0"]
    after = time.time()
    if restart == "after":
        server.kill()
    if restart:
        server.start(rules)
    server.wait_state(server.submit("sleep 600", "--gpus", 2, user=RAJ), "running")
    victims = [job for job in (older, younger["id"]) if "preempted" in server.history(job)]
    assert victims == [older if report else younger["id"]]
    saved_at = server.job(older)["saved_at"]
    assert before - 0.1 < saved_at <= after if report else saved_at is None


def test_a_file_that_a_killed_service_left_half_made_is_no_checkpoint(server):
    server.start(gpus="1xH100")
    server.submit(until("done"))
    client = server.spawn("run", "true")
    server.wait_state(2, "waiting")
    client.send_signal(signal.SIGSTOP)
    server.touch("done")
    started_at = server.wait_state(2, "running")["started_at"]
    server.kill()
    wait_for(lambda: time.time() > started_at + 0.05, "file times to pass the start")
    (server.state / "runs/2.checkpoint").touch()
    server.start(gpus="1xH100")
    client.send_signal(signal.SIGCONT)
    assert server.wait_state(2, "succeeded")["saved_at"] is None
    assert "checkpoint.reported" not in server.cli("audit", "--all").stdout


@needs_root
def test_the_example_resumes_after_a_preemption_and_loses_no_step(server):
    server.start(policy())
    shutil.copy(EXAMPLE, server.work)
    train = ["/usr/bin/python3", "train.py", "--steps", "150", "--save-every", "7"]
    job = int(server.cli("submit", "--gpus", 4, "--signal", "USR1", "--", *train,
                         "--step-seconds", 0.03, user=ANA).stdout)
    wait_for(lambda: server.job(job)["saved_at"], "its first checkpoint")
    server.submit("true", "--gpus", 2, user=RAJ)
    assert json.loads(server.cli("wait", "--json", job, user=ANA).stdout)["restarts"] == 1

    log = server.job_log(job)
    step = re.search(r"given notice; saved at step (\d+)", log)[1]
    assert f"starting at step {step}, after 1 restarts" in log
    undisturbed = subprocess.run([*train, "--state", "other.json", "--step-seconds", "0"],
                                 cwd=server.work, capture_output=True, text=True, check=True,
                                 timeout=PATIENCE_S)
    assert log.splitlines()[-1] == undisturbed.stdout.splitlines()[-1]
