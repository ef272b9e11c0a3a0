"""Sweeps from a file of commands."""

import json

import pytest

import serving
from serving import ANA, RAJ, needs_root, policy, until

server = serving.server

COMMANDS = '''# two of them
echo "é #1" >a  # the first

  echo b \\
     c | tr b B >b
'''


def sweep(server, text, *options, **more):
    (server.work / "runs.txt").write_bytes(text if isinstance(text, bytes) else text.encode())
    return server.cli("submit", "--sweep", "runs.txt", *options, **more)


def ids_of(result):
    return [int(line) for line in result.stdout.splitlines()]


def test_a_file_is_read_however_it_was_saved(server):
    server.start()
    for text in (COMMANDS, "\ufeff" + COMMANDS.replace("\n", "\r\n"), COMMANDS.replace("\n", "\r"),
                 COMMANDS.encode("utf-16"), COMMANDS.strip(), COMMANDS.replace("\n", " \t\n"),
                 COMMANDS.replace("\n\n", "\n\u00a0\n\ufeff"), COMMANDS + "\x1a"):
        ids = ids_of(sweep(server, text))
        assert len(ids) == 2
        server.cli("wait", "--sweep", ids[1])
        for name, content in (("a", "é #1\n"), ("b", "B c\n")):
            assert (server.work / name).read_text() == content, text
            (server.work / name).unlink()


@pytest.mark.parametrize("text, options, cause", [
    ("true\n\necho 'open\n", (), "runs.txt:3: this is not a whole command"),
    ("for i in 1 2; do\n true\ndone\n", (), "runs.txt:1: this is not a whole command"),
    ("true\ntrue \\\n", (), "runs.txt:2: this line ends in a backslash"),
    (b"true\necho \xe9\n", (), "runs.txt:2: byte 0xe9"),
    ("# nothing\n\n", (), "has no command"),
    ("true\ntrue\n", ("--gpus", 5), "could never run"),
    ("true\n" * 11, ("--gpus", 0, "--replicas", 1000), "11000 replicas in all"),
    pytest.param("true\n" * 1002, (), "runs.txt:1001: a sweep has at most", id="long"),
    ("true\n", ("--", "false"), "not both"),
])
def test_a_faulty_sweep_is_refused_whole(server, text, options, cause):
    server.start()
    refusal = sweep(server, text, *options, status=2)
    assert cause in refusal.stderr and not refusal.stdout
    assert server.get("/jobs?all=true") == []


def test_the_api_takes_all_of_a_sweep_or_none(server):
    server.start()
    for body, cause in (({"commands": [["true"], []]}, "command 2 of the sweep"),
                        ({"commands": [["true"]] * 1001}, "this has 1001"),
                        ({"commands": [["true"]], "each": []}, "each: give an object"),
                        ({"commands": [["true"]], "each": {"attached": True}}, "terminal")):
        status, answer = server.request("POST", "/api/v1/sweeps", body)
        assert status == 400 and cause in answer["message"]
    assert server.get("/jobs?all=true") == []


@needs_root
def test_a_sweep_is_cancelled_as_one_after_a_restart(server):
    server.start(policy())
    done, running, *waiting = ids_of(sweep(server, "true\n" + "echo >>ran; sleep 600\n" * 20,
                                           "--gpus", 4, user=ANA))
    bystander = server.submit("true", "--hold", user=ANA)
    server.wait_lines("ran")
    server.kill()
    server.start(policy())
    server.cli("cancel", "--sweep", running, user=RAJ, status=2)
    assert "not part of a sweep" in server.cli("cancel", "--sweep", bystander, status=2).stderr
    said = server.cli("cancel", "--sweep", waiting[-1], user=ANA).stderr
    assert f"sweep {done}: 19 cancelled, 1 stopping, 1 had already ended" in said
    jobs = json.loads(server.cli("wait", "--json", "--sweep", done, user=ANA, status=143).stdout)
    assert [job["state"] for job in jobs] == ["succeeded"] + ["cancelled"] * 20
    assert len(server.wait_lines("ran")) == 1
    assert server.job(bystander)["state"] == "waiting"


def test_a_sweep_is_held_reordered_and_followed_as_one(server):
    server.start(policy())
    team = ("--team", "vision")
    made = server.cli("submit", "--sweep", "-", *team, "--hold", "--replicas", "1-2",
                      feed=f"{until('go')}; touch a\ntouch b\n")
    first, second = ids_of(made)
    report = server.submit("test -e a -a -e b", *team, "--after", made.stdout)
    jobs = json.loads(server.cli("priority", "--json", "--to", 3, "--sweep", first).stdout)
    assert [(job["id"], job["priority"], job["sweep"]) for job in jobs] == [
        (first, 3, first), (second, 3, first)]
    server.cli("release", "--sweep", first)
    assert "no job of that sweep is held" in server.cli("release", "--sweep", first,
                                                        status=2).stderr
    server.cli("wait", second)
    server.cli("wait", "--sweep", second, "--timeout", 0, status=124)
    server.touch("go")
    server.cli("wait", report)
