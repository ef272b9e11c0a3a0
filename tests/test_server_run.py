"""`gpuaas run` behaves like the command itself, and can't keep GPUs that it must give up."""

import fcntl
import os
import pty
import select
import signal
import termios

import pytest

import serving
from serving import ANA, PATIENCE_S, RAJ, is_alive, needs_root, policy, until, wait_for

server = serving.server

STUBBORN = "trap '' TERM; echo $$ > main; sleep 600"


def run(server, script, *arguments, **options):
    # In our process group, a suspended client would be hung up on whenever the group is orphaned.
    options = {"start_new_session": True, **options}
    return server.spawn("run", *arguments, "--", "sh", "-c", script, **options)


def hear(client, words):
    wait_for(lambda: words in client.stderr.readline(), words)


def finish(client):
    _, err = client.communicate(timeout=PATIENCE_S)
    assert "Sanitizer" not in err
    return client.returncode, err


class Terminal:
    """`gpuaas run` in the foreground of a terminal of its own."""

    def __init__(self, server, script, *arguments):
        self.master, slave = pty.openpty()
        self.seen = ""
        self.client = run(server, script, *arguments, stdin=slave, stdout=slave, stderr=slave,
                          start_new_session=True, preexec_fn=self.take_terminal)
        os.close(slave)

    @staticmethod
    def take_terminal():
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        signal.signal(signal.SIGHUP, signal.SIG_DFL)
        fcntl.ioctl(0, termios.TIOCSCTTY, 0)

    def expect(self, text):
        while text not in self.seen:
            assert select.select([self.master], [], [], PATIENCE_S)[0], self.seen
            self.seen += os.read(self.master, 4096).decode(errors="replace")

    def type(self, text):
        os.write(self.master, text.encode())


def test_pipes_and_exit_status_are_the_commands(server):
    server.start()
    done = server.cli("run", "--gpus", 2, "sh", "-c", "cat; echo $CUDA_VISIBLE_DEVICES; exit 7",
                      feed="in\n", status=7, env={"CUDA_VISIBLE_DEVICES": "9"})
    assert done.stdout == "in\n0,1\n"
    advisory = server.get("/status")["advisory"] or ""
    note = f". T{advisory[1:]}" if "assignment" in advisory else ""
    assert done.stderr == f"gpuaas: job 1 started on fake GPUs 0,1 (H100){note}\n"
    assert (server.job(1)["state"], server.job(1)["exit_status"]) == ("failed", 7)
    server.cli("run", "sh", "-c", "kill -9 $$", status=137)
    assert "cannot run 'no-such'" in server.cli("run", "no-such", status=127).stderr
    assert "time limit" in server.cli("run", "--time-limit", "0.3", "sleep", 600, status=124).stderr
    assert "has no log" in server.cli("logs", 1, status=2).stderr


def test_the_command_inherits_nothing_of_ours(server):
    server.start()
    probe = "ls /proc/$$/fd; exec grep SigBlk /proc/self/status"
    expected = "0\n1\n2\nSigBlk:\t0000000000000000\n"
    assert server.cli("run", "sh", "-c", probe).stdout == expected
    job = server.wait_state(server.submit(probe), "succeeded")
    assert server.job_log(job["id"]).endswith("(H100)\n" + expected)


def test_the_command_has_the_terminal_and_gets_ctrl_c_once(server):
    server.start()
    terminal = Terminal(server, """exec /usr/bin/python3 -c '
import signal
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT, signal.SIGUSR1])
print("got", open("/dev/tty").readline().strip(), flush=True)
signal.sigwait([signal.SIGINT])
print("interrupted", flush=True)
signal.sigwait([signal.SIGUSR1])
exit(9 if signal.sigpending() else 5)'""")
    terminal.type("hello\n")
    terminal.expect("got hello")
    terminal.type("\x03")
    terminal.expect("interrupted")
    terminal.client.send_signal(signal.SIGUSR1)
    assert terminal.client.wait(PATIENCE_S) == 5
    os.close(terminal.master)


@pytest.mark.parametrize("script, echoes", [
    ("stty raw -echo; exec sleep 600", True),
    ("exec bash --norc -ic 'stty raw -echo; sleep 600; :'", True),
    ("stty raw -echo; kill -9 $$", True),
    ("stty raw -echo", False),
])
def test_the_terminal_is_put_back_after_a_command_that_was_cut_short(server, script, echoes):
    server.start(policy(grace="0.2s"))
    terminal = Terminal(server, script, "--team", "vision", "--gpus", 4)

    def is_echoing():
        return bool(termios.tcgetattr(terminal.master)[3] & termios.ECHO)
    if "sleep" in script:
        wait_for(lambda: not is_echoing(), "the command to change the terminal")
        server.cli("run", "--team", "speech", "true")
    terminal.client.wait(PATIENCE_S)
    assert is_echoing() == echoes
    os.close(terminal.master)


@pytest.mark.parametrize("waiting", [True, False])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGHUP])
def test_ctrl_c_or_a_closed_terminal_ends_the_job(server, waiting, number):
    server.start(gpus="1xH100")
    if waiting:
        server.submit("sleep 600")
    terminal = Terminal(server, "echo ready; exec sleep 600")
    terminal.expect("No H100 is idle." if waiting else "ready")
    if number == signal.SIGINT:
        terminal.type("\x03")
        terminal.client.wait(PATIENCE_S)
    os.close(terminal.master)
    # Dying of SIGINT is what makes a shell leave its loop; it shows as 130 there.
    status = -number if number == signal.SIGINT else 128 + number
    assert terminal.client.wait(PATIENCE_S) == status
    server.wait_state(*((2, "cancelled") if waiting else (1, "failed")))


@needs_root
def test_a_preempted_run_says_who_and_why(server):
    server.start(policy())
    client = run(server, "trap 'exit 0' TERM; id -u > main; sleep 600 & wait", "--gpus", 4,
                 user=ANA)
    assert server.wait_pid("main") != 0
    server.cli("run", "--gpus", 2, "true", user=RAJ)
    status, told = finish(client)
    assert status == 75
    assert "borrowed" in told and "to avoid that" in told
    assert "team speech is taking back GPUs that it owns: " in told
    assert (server.job(1)["state"], server.job(1)["reason"]) == ("failed", "preempted")


def test_retry_runs_the_command_again(server):
    server.start(policy())
    client = run(server, "[ $GPUAAS_RESTART_COUNT = 1 ] && exit 4; echo > ready; sleep 600",
                 "--team", "vision", "--gpus", 4, "--retry")
    server.wait_lines("ready")
    server.submit("true", "--team", "speech")
    status, told = finish(client)
    assert status == 4 and "started again" in told


def test_a_run_that_is_ended_during_its_notice_does_not_retry(server):
    server.start(policy(grace="10m"))
    client = run(server, "trap : TERM; trap exit USR2; echo > ready; while :; do sleep 0.1; done",
                 "--team", "vision", "--gpus", 4, "--retry")
    server.wait_lines("ready")
    server.submit("true", "--team", "speech")
    wait_for(lambda: "is preempted" in client.stderr.readline(), "the notice")
    client.send_signal(signal.SIGUSR2)
    assert finish(client)[0] == 128 + signal.SIGUSR2
    server.wait_state(1, "cancelled")


@pytest.mark.parametrize("number", [signal.SIGSTOP, signal.SIGKILL])
@pytest.mark.parametrize("supervisor_too", [False, True])
def test_a_stopped_or_killed_run_keeps_no_gpus(server, number, supervisor_too):
    server.start(policy(grace="0.3s"))
    client = run(server, STUBBORN, "--team", "vision", "--gpus", 4)
    main = server.wait_pid("main")
    supervisor = serving.parent_of(main)
    client.send_signal(number)
    if supervisor_too:
        os.kill(supervisor, number)
    server.cli("run", "--team", "speech", "test", "!", "-e", f"/proc/{main}/cwd")
    client.send_signal(signal.SIGCONT)
    assert finish(client)[0] == (75 if number == signal.SIGSTOP else -signal.SIGKILL)


def test_a_supervisor_stopped_after_notice_keeps_no_gpus(server):
    server.start(policy(grace="1s"))
    client = run(server, "trap 'kill -STOP $PPID' TERM; echo $$ > main; while :; do sleep 1; done",
                 "--team", "vision", "--gpus", 4)
    main = server.wait_pid("main")
    server.cli("run", "--team", "speech", "true")
    assert not is_alive(main)
    assert finish(client)[0] == 75


def test_a_run_suspended_while_it_waits_keeps_no_owner_out(server):
    server.start(policy())
    server.submit(until("done"), "--team", "speech")
    client = run(server, "exit 6", "--team", "vision", "--gpus", 4)
    server.wait_state(2, "waiting")
    client.send_signal(signal.SIGSTOP)
    server.touch("done")
    server.wait_state(2, "running")
    server.cli("run", "--team", "speech", "true")
    client.send_signal(signal.SIGCONT)
    assert finish(client)[0] == 6


def test_cancel_ends_a_run_whether_it_waits_or_runs(server):
    server.start(gpus="1xH100")
    running = run(server, "echo > ready; sleep 600")
    server.wait_lines("ready")
    waiting = run(server, "true")
    server.wait_state(2, "waiting")
    for job, client in ((2, waiting), (1, running)):
        server.cli("cancel", job)
        status, told = finish(client)
        assert status == 1 and f"job {job} was cancelled by" in told
        assert server.job(job)["state"] == "cancelled"


def test_runs_survive_a_restart_of_the_service(server):
    server.start(gpus="2xH100")
    ends_meanwhile = run(server, f"echo >> ready; {until('first')}; exit 3")
    server.wait_lines("ready")
    outlasts = run(server, f"echo >> ready; {until('second')}; exit 4")
    server.wait_lines("ready", 2)
    waits = run(server, "exit 5", "--gpus", 2)
    hear(waits, "Expected start")
    gives_up = run(server, "touch never", "--gpus", 2)
    hear(gives_up, "Expected start")
    server.kill()
    hear(waits, "the service is down; job 3 keeps its place")
    server.touch("first")
    gives_up.terminate()
    assert (finish(ends_meanwhile)[0], finish(gives_up)[0]) == (3, 143)
    server.start(gpus="2xH100")
    assert [server.job(job)["state"] for job in (1, 2, 3, 4)] == [
        "failed", "running", "waiting", "cancelled"]
    server.touch("second")
    assert (finish(outlasts)[0], finish(waits)[0]) == (4, 5)
    assert [server.job(job)["exit_status"] for job in (1, 2, 3, 4)] == [3, 4, 5, None]
    wait_for(lambda: not server.other_processes(), "only the service to be left")
