"""Shells and reservations: whose GPUs they get, their warnings, extensions and ends."""

import json
import os
import pwd
import signal
import subprocess
import time

import pytest

import observing
import serving
import test_server_idle
from bash_session import Bash
from serving import ANA, PATIENCE_S, RAJ, STRANGER, as_user, needs_root, policy, wait_for

server = serving.server
receiver = observing.receiver
machine = test_server_idle.machine

FOREVER = "exec sleep 600"


def reserve(server, *arguments, length="1h", **options):
    done = server.cli("reserve", "--json", "--for", length, *arguments, **options)
    return json.loads(done.stdout)


def refusal(server, *arguments, status=2, **options):
    done = server.cli(*arguments, status=status, **options)
    assert not done.stdout
    return done.stderr


def teams(**own):
    return {"teams": own, "preemption": {"grace": "5s"}}


# Shells

@needs_root
def test_a_shell_counts_against_its_team_until_it_is_left(server):
    def in_use():
        return [(job["team"], job["gpus"], job["tier"]) for job in server.get("/jobs")]
    server.start(policy())
    bash = Bash(server, ANA)
    bash.enter("gpuaas shell")
    bash.expect("<inner>")
    bash.type("echo $(id -un) has $GPUAAS_GPUS in job $GPUAAS_JOB_ID\n")
    bash.expect(f"{ANA} has 1 in job 1")
    assert in_use() == [("vision", 1, "guaranteed")]
    for key, status in (("\x1a", 148), ("\x03", 130)):
        bash.type("sh -c 'echo be\"\"gun; exec sleep 600'\n")
        bash.expect("begun")
        bash.type(key)
        bash.expect("<inner>")
        bash.type("echo status $?\n")
        bash.expect(f"status {status}")
    bash.type("suspend\n")
    assert bash.ask("$?") == "147"
    bash.enter("fg")
    bash.expect("<inner>")
    bash.type("jobs; exit 5\n")
    assert bash.ask("$?") == "5"
    assert in_use() == []
    bash.close()


def test_a_closed_terminal_ends_a_shell_and_what_it_started(server):
    server.start()
    bash = Bash(server)
    bash.enter("gpuaas shell --gpus 4")
    bash.expect("<inner>")
    bash.type("nohup sleep 600 & echo $! > pid\n")
    pid = server.wait_pid("pid")
    bash.close()
    server.cli("run", "--gpus", 4, "true")
    assert not serving.is_alive(pid)


def test_a_shell_is_warned_in_its_terminal_and_ends_at_its_limit(server):
    server.start(policy(grace="0.2s"))
    bash = Bash(server)
    bash.enter("gpuaas shell --team vision --for 8s")
    bash.expect("\a.*\ngpuaas: job 1, a shell, ends in .*gpuaas extend 1")
    assert bash.ask("$?") == "124"
    bash.close()


def test_an_extended_shell_outlasts_its_first_limit(server):
    server.start(policy(grace="0.2s"))
    bash = Bash(server)
    bash.enter("gpuaas shell --team vision --for 8s")
    bash.expect("<inner>")
    bash.type("gpuaas extend --for 1h\n")
    bash.expect("job 1 was given 1h more")
    # It starts later, and lasts past the old limit, its grace and the service's own sweep.
    server.cli("run", "--team", "speech", "--time-limit", "11s", "sleep", 600, status=124)
    bash.type("exit 5\n")
    assert bash.ask("$?") == "5"
    bash.close()


# Whose GPUs

@needs_root
@pytest.mark.parametrize("command", [("shell", "true"), ("reserve", "--for", "1h")])
def test_a_session_waits_for_its_teams_own_gpus(server, command):
    server.start(policy(vision=4, speech=4), gpus="8xH100")
    own = [server.submit(FOREVER, "--gpus", gpus, user=ANA) for gpus in (3, 1)]
    client = server.spawn(*command, user=ANA)
    wait_for(lambda: "never borrows" in client.stderr.readline(), "the reason")
    assert server.job(3)["state"] == "waiting"
    server.cli("cancel", own[1])
    assert client.wait(PATIENCE_S) == 0
    assert "guaranteed" in client.stderr.read()


def test_borrowing_is_asked_for_and_ends_when_the_owner_returns(server):
    server.start(policy())
    told = refusal(server, "reserve", "--team", "vision", "--gpus", 3, "--for", "1h")
    assert "team vision owns too few GPUs for it" in told and "add --borrow" in told
    job = reserve(server, "--team", "vision", "--gpus", 3, "--borrow")
    assert (job["tier"], job["preemptible"]) == ("borrowed", True)
    server.cli("run", "--team", "speech", "--gpus", 2, "true")
    assert (server.job(1)["state"], server.job(1)["reason"]) == ("failed", "preempted")


def test_the_policy_can_let_sessions_borrow(server):
    server.start(teams(a={"guarantee": 4}, b={"service_class": "standard"}))
    assert reserve(server, "--team", "b")["tier"] == "borrowed"


def test_a_team_that_owns_nothing_gets_only_what_nobody_owns(server):
    server.start(teams(a={"guarantee": 3}, guests={}))
    batch = server.submit(FOREVER, "--team", "guests", "--gpus", 2)
    job = reserve(server, "--team", "guests")
    assert "nobody owns" in job["message"]
    told = refusal(server, "shell", "--team", "guests", "true")
    assert "guests owns no such GPUs, and of those that nobody owns it could have none" in told
    # The reservation is smaller and younger, so it would have been the cheaper victim.
    server.cli("run", "--team", "a", "--gpus", 2, "true")
    assert "preempted" in server.history(batch)
    assert server.history(job["id"]) == ["submitted", "started"]


def test_it_keeps_to_a_model_that_has_no_owner(server):
    server.start(teams(a={"guarantee": {"H100": 2}}, guests={}), gpus="2xH100,1xA100")
    assert reserve(server, "--team", "guests")["placement"][0]["model"] == "A100"
    assert reserve(server, "--team", "guests", "--no-wait")["state"] == "waiting"


@needs_root
def test_with_no_policy_users_take_turns(server):
    server.start(gpus="1xH100")
    assert not reserve(server, user=ANA)["preemptible"]
    waiting = reserve(server, "--no-wait", user=RAJ)
    assert waiting["environment"]["CUDA_VISIBLE_DEVICES"] == ""
    client = server.spawn("reserve", "--show", user=RAJ)
    server.cli("release", user=ANA)
    assert "CUDA_VISIBLE_DEVICES='0'" in client.communicate(timeout=PATIENCE_S)[0]


# Reservations

@needs_root
def test_a_reservation_from_eval_to_release(server):
    server.start(policy())
    bash = Bash(server, ANA)
    bash.enter("eval $(gpuaas reserve --gpus 2 --for 4h)")
    python = bash.expect("before anything uses CUDA: (.*)\r")[1]
    gpus = ",".join(map(str, server.job(1)["placement"][0]["gpus"]))
    assert bash.ask("$(printenv CUDA_VISIBLE_DEVICES) $GPUAAS_GPUS") == f"{gpus} 2"
    assert subprocess.check_output(
        ["/usr/bin/python3", "-c", python + "; print(os.environ['CUDA_VISIBLE_DEVICES'])"],
        text=True) == gpus + "\n"
    bash.close()
    bash.process.wait(PATIENCE_S)
    server.kill()
    server.start(policy())
    assert server.other_processes() == []
    listing = server.cli("jobs", user=ANA).stdout
    assert "(reservation)" in listing and "until 20" in listing
    for command in (("extend", 1, "--for", "1h"), ("release", 1), ("reserve", "--show", 1)):
        assert "there is no job 1" in refusal(server, *command, user=RAJ)
    server.cli("extend", "--for", "1h", user=ANA)
    assert server.job(1)["time_limit"] == 5 * 3600
    server.cli("release", user=ANA)
    assert server.wait_state(1, "succeeded")["reason"] == "released"
    assert "nothing is reserved" in refusal(server, "reserve", "--show", 1, status=1)


@needs_root
def test_a_teammate_cannot_extend_or_release_it(server):
    server.start(teams(a={"guarantee": 4, "users": [ANA, STRANGER]}))
    reserve(server, user=ANA)
    for command in (("extend", 1, "--for", "1h"), ("release", 1)):
        assert f"belongs to {ANA}" in refusal(server, *command, user=STRANGER, status=1)
    assert "you have no reservation" in refusal(server, "release", user=STRANGER)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGHUP])
def test_giving_up_withdraws_it(server, number):
    server.start(gpus="1xH100")
    reserve(server)
    client = server.spawn("reserve", "--for", "1h",
                          preexec_fn=lambda: signal.signal(number, signal.SIG_DFL))
    server.wait_state(2, "waiting")
    client.send_signal(number)
    assert client.communicate(timeout=PATIENCE_S)[0] == "" and client.returncode == -number
    assert server.job(2)["state"] == "cancelled"


def test_it_is_warned_once_and_expires(server, receiver):
    server.start({**policy(), "webhooks": {"chat": receiver.hook("chat")}})
    reserve(server, "--team", "vision", length="8s")
    assert server.wait_state(1, "succeeded")["reason"] == "expired"
    assert server.history(1) == ["submitted", "started", "expiring", "stopping", "ended"]
    assert "gpuaas extend 1" in receiver.wait("chat", 2)[1]["message"]
    assert "is not extended: it has ended" in refusal(server, "extend", 1, "--for", "1h")


def test_one_that_was_due_while_the_service_was_down_ends_when_it_is_back(server):
    server.start(gpus="1xH100")
    job = reserve(server, length="3s")
    server.kill()
    wait_for(lambda: time.time() > job["started_at"] + 3, "its end")
    server.start(gpus="1xH100")
    assert server.wait_state(1, "succeeded")["reason"] == "expired"


@pytest.mark.parametrize("arguments, words", [
    ("reserve", "needs an end"),
    ("reserve 4h", "as in --for 4h"),
    ("reserve --for soon", "'soon'"),
    ("reserve --for 1h --gpus 0", "nothing to reserve"),
    ("reserve --for 1h --gpus 9", "could never run"),
    ("reserve --for 1h --borrow --class protected", "leave out --borrow"),
    ("reserve --show --for 1h", "--show changes nothing"),
    ("reserve --show 1", "not a reservation"),
    ("extend", "how much longer"),
    ("extend 2h", "a time with --for"),
    ("extend --for 1h", "give one of the ids 2, 3"),
    ("extend 1 --for 1h", "only shells and reservations"),
    ("extend 2 --for -1h", "'-1h'"),
    ("logs 2", "is a reservation"),
])
def test_bad_input_is_refused_with_its_cause(server, arguments, words):
    server.start(teams(a={"guarantee": 4, "users": [pwd.getpwuid(os.getuid()).pw_name]}))
    server.submit(FOREVER, "--time-limit", "1h")
    reserve(server)
    reserve(server)
    assert words in " ".join(refusal(server, *arguments.split()).split())
    assert [job["time_limit"] for job in server.get("/jobs")] == [3600] * 3


# Extensions

def test_an_extension_keeps_within_the_teams_limit_and_moves_estimates(server):
    server.start(teams(a={"guarantee": 4, "max_time_limit": "3h"}))
    job = reserve(server, "--team", "a", "--gpus", 4)
    waiting = server.submit("true", "--team", "a")

    def hours_to_wait():
        estimate = server.get(f"/jobs/{waiting}/why")["estimate"]
        return round(((estimate["expected_at"] or 0) - job["started_at"]) / 3600)
    wait_for(lambda: hours_to_wait() == 1, "an estimate")
    told = refusal(server, "extend", "--for", "3h")
    assert "the max_time_limit of team a is 3h; ask for 2h or less" in told
    server.cli("extend", "--for", "2h")
    wait_for(lambda: hours_to_wait() == 3, "a new estimate")
    assert server.job(1)["tier"] == "guaranteed"


def test_an_extension_delays_no_hold(server):
    server.start({**teams(a={}, b={}), "queueing": {"hold_after": "0.2s"}})
    longer = reserve(server, "--team", "a", "--gpus", 2, length="2h")["id"]
    large = server.submit("true", "--team", "b", "--gpus", 4)
    wait_for(lambda: server.job(large)["reason"] == "holding", "the hold")
    filler = reserve(server, "--team", "a", length="10m")["id"]
    assert "are held for a job" in refusal(server, "extend", longer, "--for", "1m")
    assert "ask for 1h4" in refusal(server, "extend", filler, "--for", "2h")
    server.cli("extend", filler, "--for", "1h")
    assert server.job(large)["reason"] == "holding"


def test_an_extension_leaves_a_held_reservation_held(server):
    server.start(gpus="1xH100")
    reserve(server)
    reserve(server, "--no-wait")
    server.cli("hold", 2)
    server.cli("extend", 2, "--for", "1h")
    server.cli("release", 1)
    server.wait_state(1, "succeeded")
    assert server.job(2)["reason"] == "on-hold"
    server.cli("release", 2)
    assert server.wait_state(2, "running")["time_limit"] == 7200


def test_an_extension_stops_short_of_a_drain(server):
    server.start()
    reserve(server)
    server.cli("drain", "--from", "+2h")
    assert "to be drained" in refusal(server, "extend", "--for", "2h")
    server.cli("extend", "--for", "30m")


# The reserver's processes

def kernel(server, user, script=FOREVER):
    process = subprocess.Popen(["sh", "-c", script], env=server.environment, cwd=server.work,
                               **as_user(user))
    server.clients.append(process)
    return process


def on_card(*processes, kind="process"):
    return ",".join(f"{kind}={process.pid}:2000" for process in processes)


@needs_root
@pytest.mark.parametrize("end", ["release", "cancel", "restart"])
def test_the_reservers_processes_end_with_it_and_no_others(server, machine, end):
    rules = {**teams(a={"guarantee": 2, "users": [ANA]}), "preemption": {"grace": "1s"}}
    machine.start(rules, "load=0", "load=0")
    gpu, = reserve(server, user=ANA)["placement"][0]["gpus"]
    polite, desktop, elsewhere, others = (kernel(server, user) for user in (ANA, ANA, ANA, RAJ))
    stubborn = kernel(server, ANA, "trap '' TERM; echo > ready; " + FOREVER)
    server.wait_lines("ready")
    cards = [on_card(elsewhere)] * 2
    cards[gpu] = on_card(polite, stubborn, others) + "," + on_card(desktop, kind="display")
    machine.load(*cards)
    server.cli("cancel" if end == "cancel" else "release", 1, user=ANA)
    if end == "restart":
        server.kill()
        machine.start(rules, *cards)
    server.wait_state(1, "cancelled" if end == "cancel" else "succeeded")
    assert polite.poll() in (-signal.SIGTERM, *[-signal.SIGKILL] * (end == "restart"))
    assert stubborn.poll() == -signal.SIGKILL
    assert [process.poll() for process in (desktop, elsewhere, others)] == [None] * 3


@needs_root
def test_a_job_that_shares_the_gpu_is_spared(server, machine):
    machine.start(teams(a={"guarantee": 1, "users": [ANA]}), "load=0")
    reserve(server, "--gpus", 0.5, user=ANA)
    server.submit("echo $$ > pid; " + FOREVER, "--gpus", 0.5, user=ANA)
    pid, own = server.wait_pid("pid"), kernel(server, ANA)
    machine.load(f"process={pid}:2000,{on_card(own)}")
    server.cli("release", user=ANA)
    server.wait_state(1, "succeeded")
    assert own.poll() == -signal.SIGTERM and serving.is_alive(pid)


@needs_root
def test_a_kernels_load_counts_as_use_and_it_is_ended_once_it_idles(server, machine):
    rules = test_server_idle.rules(then="end", protected="include")
    rules["teams"]["a"] |= {"guarantee": 1, "users": [ANA]}
    machine.start(rules, "load=90")
    reserve(server, user=ANA)
    own = kernel(server, ANA)
    machine.load("load=77," + on_card(own))
    machine.until(1, utilisation=77, stage=None)
    assert server.get("/status")["gpus"][0]["strangers"] == []
    machine.load("load=0," + on_card(own))
    server.wait_state(1, "cancelled")
    assert own.poll() == -signal.SIGTERM
