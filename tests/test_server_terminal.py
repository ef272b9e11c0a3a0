"""A command at an interactive bash does the same with `gpuaas run` before it as without."""

import os
import signal

import pytest

import serving
from bash_session import Bash
from serving import PATIENCE_S, is_alive, parent_of, policy, stat_of, wait_for

server = serving.server

ECHOES = "echo $$ > pid; while read -r line; do echo \"got $line\"; done; exit 3"


@pytest.fixture(params=["", "gpuaas run"], ids=["bare", "run"])
def way(request):
    return request.param


@pytest.fixture
def bash(server):
    server.start()
    made = Bash(server)
    yield made
    made.close()


def start(server, bash, way, script, after=""):
    (server.work / "script").write_text(script)
    bash.enter(f"{way} bash script {after}")
    return server.wait_pid("pid")


def is_suspended(pid):
    return stat_of(pid)[0] == "T"


def converse(bash):
    bash.type("hello\n")
    bash.expect("got hello")
    bash.type("\x04")
    assert bash.ask("$?") == "3"


def test_ctrl_z_and_fg(server, bash, way):
    pid = start(server, bash, way, ECHOES)
    for word in ("one", "two"):
        bash.type("\x1a")
        assert bash.ask("$?") == "148"
        assert is_suspended(pid)
        bash.enter("fg")
        wait_for(lambda: not is_suspended(pid), "the command to go on")
        bash.type(word + "\n")
        bash.expect("got " + word)
    converse(bash)


def test_a_command_that_handles_ctrl_z_keeps_the_terminal(server, bash, way):
    start(server, bash, way, """exec /usr/bin/python3 -c '
import os, signal, sys
signal.signal(signal.SIGTSTP, lambda *_: os.write(1, b"not now"))
print(os.getpid(), file=open("pid", "w"), flush=True)
for line in sys.stdin: print("got", line)
exit(3)'""")
    bash.type("\x1a")
    bash.expect("not now")
    converse(bash)


@pytest.mark.parametrize("name, status", [("TSTP", "148"), ("STOP", "147")])
def test_a_command_that_suspends_itself_gives_the_prompt_back(server, bash, way, name, status):
    start(server, bash, way, f"echo $$ > pid; kill -{name} $$; {ECHOES}")
    assert bash.ask("$?") == status
    bash.enter("fg")
    converse(bash)


@pytest.mark.parametrize("first", ["", "stty -echoctl;"], ids=["reads", "sets modes"])
def test_a_background_command_stops_for_the_terminal(server, bash, way, first):
    start(server, bash, way, f"echo $$ > pid; {first} {ECHOES}", "&")
    job = int(bash.ask("$!"))
    wait_for(lambda: is_suspended(job), "the job to be stopped")
    wait_for(lambda: "Stopped" in bash.ask("$(jobs)"), "bash to see that")
    bash.enter("fg")
    converse(bash)


def test_bg_lets_it_go_on_and_kill_ends_a_suspended_one(server, bash, way):
    pid = start(server, bash, way, "echo $$ > pid; exec sleep 600")
    bash.type("\x1a")
    assert bash.ask("$?") == "148"
    bash.enter("bg")
    wait_for(lambda: not is_suspended(pid), "the command to go on")
    bash.enter("kill -TSTP %1")
    wait_for(lambda: "Stopped" in bash.ask("$(jobs)"), "bash to see it stopped")
    bash.enter("kill %1")
    wait_for(lambda: not is_alive(pid), "the command to end")


def test_ctrl_z_does_nothing_where_no_shell_could_undo_it(server, way):
    """As under `ssh -t host COMMAND`."""
    server.start()
    terminal = Bash(server, command=["sh", "-c", f"exec {way} bash -c '{ECHOES}'"])
    pid = server.wait_pid("pid")
    wait_for(lambda: os.getsid(parent_of(pid)) != os.getsid(pid), "its parent to step aside")
    terminal.type("\x1a")
    terminal.expect(r"\^Z")
    terminal.type("hello\n\x04")
    assert terminal.process.wait(PATIENCE_S) == 3
    terminal.close()


@pytest.mark.parametrize("script, key, status, rounds", [
    ("exec sleep 600", "\x03", "130", ""),
    ("trap 'exit 130' INT; read", "\x03", "0", "x"),
    ("exec sleep 600", "\x1c", "0", "x"),
])
def test_ctrl_c_leaves_a_loop_only_if_the_command_dies_of_it(server, bash, way, script, key, status,
                                                             rounds):
    setup, _, rest = script.rpartition("; ")
    pid = start(server, bash, f"ulimit -c 0; for i in 1; do {way}",
                f"{setup}\necho $$ > pid; {rest}", "; rounds=x; done")
    if "sleep" in script:
        wait_for(lambda: os.readlink(f"/proc/{pid}/exe").endswith("sleep"), "sleep")
    bash.type(key)
    assert bash.ask("$? $rounds") == f"{status} {rounds}"


def test_keys_reach_a_command_that_makes_its_own_group(server, bash, way):
    pid = start(server, bash, f"{way} timeout 600", "echo $$ > pid; exec sleep 600")
    bash.type("\x1a")
    assert bash.ask("$?") == "148"
    wait_for(lambda: is_suspended(pid), "the command to be stopped")
    bash.enter("fg")
    wait_for(lambda: not is_suspended(pid), "the command to go on")
    bash.type("\x03")
    assert bash.ask("$?") == "130"


def test_the_window_size_and_its_changes(server, bash, way):
    bash.resize(24, 80)
    start(server, bash, way,
          "trap 'stty size; exit' WINCH; stty size; echo $$ > pid; while :; do sleep 0.05; done")
    bash.expect("24 80")
    bash.resize(50, 132)
    bash.expect("50 132")


@pytest.mark.parametrize("line, expected", [
    ("seq 100000 | WAY cat | tail -1 > out", "0 0 0 100000"),
    ("WAY yes | head -1 > out", "141 0 y"),
    ("yes | WAY head -1 > out", "141 0 y"),
    ("WAY sh -c 'test -t 0 && test -t 2 && ! test -t 1 && echo ok; exit 42' > out", "42 ok"),
    ("WAY sh -c 'echo three >&3' 3> out", "0 three"),
    ("WAY no-such-command > out", "127 "),
    ("WAY /etc/passwd > out", "126 "),
])
def test_pipes_and_exit_status(bash, way, line, expected):
    bash.enter(line.replace("WAY", way))
    assert bash.ask("${PIPESTATUS[*]} $(cat out)") == expected


def test_a_crash_is_named(bash, way):
    bash.enter(f"ulimit -c 0; {way} sh -c 'kill -SEGV $$'")
    bash.expect("Segmentation fault")
    assert bash.ask("$?") == "139"


def test_ctrl_z_and_ctrl_c_while_it_waits(server, bash):
    server.submit("sleep 600", "--gpus", 4)
    bash.enter("gpuaas run true")
    bash.expect("Expected start")
    bash.type("\x1a")
    assert bash.ask("$?") == "148"
    bash.enter("fg")
    bash.expect("gpuaas run true")
    client, = (pid for pid in server.own_processes() if parent_of(pid) == bash.process.pid)
    wait_for(lambda: not is_suspended(client), "it to go on")
    bash.type("\x03")
    assert bash.ask("$?") == "130"
    server.wait_state(2, "cancelled")


@pytest.mark.parametrize("how", ["plain", "suspended", "deaf"])
def test_a_closed_terminal_frees_the_gpus(server, how):
    server.start()
    bash = Bash(server)
    trap = "trap '' HUP;" if how == "deaf" else ""
    pid = start(server, bash, "gpuaas run --gpus 4", f"{trap} echo $$ > pid; exec sleep 600")
    if how == "suspended":
        bash.type("\x1a")
        assert bash.ask("$?") == "148"
    bash.close()
    server.cli("run", "--gpus", 4, "true")
    assert not is_alive(pid)


def test_nohup_outlasts_the_terminal(server):
    server.start()
    bash = Bash(server)
    start(server, bash, "nohup gpuaas run", f"echo $$ > pid; {serving.until('done')}")
    bash.close()
    assert bash.process.wait(PATIENCE_S) == -signal.SIGHUP
    server.touch("done")
    server.wait_state(1, "succeeded")


def test_a_suspended_job_that_is_preempted_says_so_unprompted(server):
    server.start(policy())
    bash = Bash(server)
    start(server, bash, "gpuaas run --team vision --gpus 4", "echo $$ > pid; exec sleep 600")
    bash.type("\x1a")
    assert bash.ask("$?") == "148"
    server.cli("run", "--team", "speech", "true")
    bash.expect("is preempted because")
    bash.close()
