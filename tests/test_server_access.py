"""Who a caller is, what they may do, and what a job gets of their surroundings."""

import grp
import json
import os
import pty
import pwd
import subprocess

import serving
from serving import ANA, PATIENCE_S, RAJ, STRANGER, needs_root, policy

server = serving.server

POST = """
import http.client, os, socket, sys
connection = http.client.HTTPConnection("localhost")
connection.sock = socket.socket(socket.AF_UNIX)
connection.sock.connect(os.environ["GPUAAS_SOCKET"])
connection.request("POST", sys.argv[1], sys.argv[2], {"X-Remote-User": "root"})
print(connection.getresponse().read().decode())
"""


def run_as(server, user, *command):
    return subprocess.run(command, env={**server.environment, "USER": "root", "LOGNAME": "root"},
                          cwd=server.work, capture_output=True, text=True, check=False,
                          **serving.as_user(user))


def post_as(server, user, path, body):
    done = run_as(server, user, "/usr/bin/python3", "-c", POST, path, json.dumps(body))
    return json.loads(done.stdout)


@needs_root
def test_a_request_cannot_choose_who_it_is(server):
    server.start(policy())
    for forged in ({"user": "root"}, {"uid": 0}, {"gid": 0}, {"groups": [0]}):
        answer = post_as(server, ANA, "/api/v1/jobs", {"command": ["id"], **forged})
        assert "unknown field" in answer["message"]
    answer = post_as(server, ANA, "/api/v1/jobs", {"command": ["id"], "team": "speech"})
    assert answer["error"] == "denied"
    answer = post_as(server, ANA, "/api/v1/jobs?user=root", {"command": ["id"]})
    assert "unknown parameter" in answer["message"]
    job = post_as(server, ANA, "/api/v1/jobs",
                  {"command": ["id", "-un"], "environment": ["USER=root"]})
    assert (job["id"], job["user"]) == (1, ANA)
    server.wait_state(1, "succeeded")
    assert server.job_log(1).endswith(f"\n{ANA}\n")


@needs_root
def test_only_its_owner_and_root_control_a_job(server):
    server.start(policy())
    job = server.submit("echo hunter2; sleep 600", user=ANA)
    for command in ("cancel", "logs"):
        assert f"no job {job} in the teams" in server.cli(command, job, user=RAJ, status=2).stderr
    assert post_as(server, RAJ, f"/api/v1/jobs/{job}/supervisor", {})["error"] == "denied"
    assert "hunter2" not in server.cli("jobs", "--json", user=RAJ).stdout
    assert "hunter2" in server.cli("jobs", user=ANA).stdout
    for private in ("ledger.db", "ledger.db-wal", "ledger.db-shm", "logs/1.log", "runs/1"):
        assert "Permission denied" in run_as(server, RAJ, "cat", server.state / private).stderr
    assert json.loads(server.cli("cancel", "--json", job).stdout)["state"] == "stopping"
    server.wait_state(job, "cancelled")


@needs_root
def test_the_team_is_the_callers_only_one(server):
    rules = policy()
    rules["teams"]["guests"] = {"users": [RAJ]}
    server.start(rules)
    assert server.job(server.submit("true", user=ANA))["team"] == "vision"
    assert "--team: speech, guests" in server.cli("submit", "true", user=RAJ, status=2).stderr
    assert "--team: vision, speech, guests" in server.cli("submit", "true", status=2).stderr
    refusal = server.cli("submit", "true", user=STRANGER, status=1).stderr
    assert "is in no team" in refusal and "vision, speech, guests" in refusal
    by_group = server.submit("true", user=STRANGER, extra_groups=[grp.getgrnam(RAJ).gr_gid])
    assert server.job(by_group)["team"] == "speech"


@needs_root
def test_a_job_has_its_users_account_and_no_more(server):
    server.start(policy())
    job = server.submit("id -u; id -G; umask", user=ANA, extra_groups=[4242], umask=0o027)
    server.wait_state(job, "succeeded")
    account = pwd.getpwnam(ANA)
    assert server.job_log(job).splitlines()[1:] == [
        str(account.pw_uid), f"{account.pw_gid} 4242", "0027"]

    private = server.folder / "private"
    private.mkdir(mode=0o700)
    job = post_as(server, ANA, "/api/v1/jobs", {"command": ["ls"], "directory": str(private)})
    assert server.wait_state(job["id"], "failed")["exit_status"] == 126
    assert "cannot enter the directory" in server.job_log(job["id"])


@needs_root
def test_a_service_that_is_not_root_serves_only_its_user(server):
    server.state = server.work / "state"
    server.start(policy(), user=ANA)
    assert server.cli("run", "--team", "speech", "id", "-un", user=ANA).stdout == f"{ANA}\n"
    server.submit("id -un > who", user=ANA)
    assert server.wait_lines("who") == [ANA]
    for other in (RAJ, None):
        assert f"serves only {ANA}" in server.cli("status", user=other, status=1).stderr


def test_arguments_environment_directory_and_output_are_bytes(server):
    server.start()
    folder = os.fsencode(server.work) + b"/d\xff \n"
    os.mkdir(folder)
    script = b'printf "%s|%s|%s|\\0\\376" "$1" "$ODD" "$(pwd; echo .)"'
    options = {"cwd": folder, "env": {"ODD": os.fsdecode(b"\xc3(")}, "text": False}
    expected = b"a\xfe 'b|\xc3(|" + folder + b"\n.|\0\xfe"
    server.cli("submit", "sh", "-c", script, "sh", b"a\xfe 'b", **options)
    server.wait_state(1, "succeeded")
    assert server.cli("logs", 1, text=False).stdout.endswith(b"\n" + expected)
    assert json.loads(server.cli("logs", "--json", 1).stdout)["log"].endswith("\ufffd")
    assert server.cli("run", "sh", "-c", script, "sh", b"a\xfe 'b", **options).stdout == expected


def test_a_job_is_told_its_gpus(server):
    server.start()
    server.submit("sleep 600")
    inherited = {"CUDA_VISIBLE_DEVICES": "0", "CUDA_DEVICE_ORDER": "FASTEST_FIRST",
                 "GPUAAS_JOB_ID": "99", "LARGE": "x" * 100_000}
    for gpus in ("2", "0.5", "0"):
        job = server.wait_state(server.submit("env", "--gpus", gpus, env=inherited), "succeeded")
        seen = dict(line.split("=", 1) for line in server.job_log(job["id"]).splitlines()[1:])
        place = job["placement"][0]
        assert len(place["gpus"]) == {"2": 2, "0.5": 1, "0": 0}[gpus]
        assert not set(place["gpus"]) & set(server.job(1)["placement"][0]["gpus"])
        assert seen["CUDA_VISIBLE_DEVICES"] == ",".join(map(str, place["gpus"]))
        assert seen["GPUAAS_GPU_UUIDS"] == ",".join(place["uuids"])
        assert (seen["CUDA_DEVICE_ORDER"], seen["GPUAAS_JOB_ID"], seen["GPUAAS_GPUS"]) == (
            "PCI_BUS_ID", str(job["id"]), gpus)
        assert seen["LARGE"] == inherited["LARGE"]


def test_a_long_log_comes_whole(server):
    server.start()
    server.wait_state(server.submit("seq 200000"), "succeeded")
    assert server.cli("logs", 1).stdout.splitlines()[1:] == [str(n) for n in range(1, 200001)]


def test_text_from_users_cannot_steer_a_terminal(server):
    server.start()
    job = server.submit(r"printf '\033]0;title\007\033[31mred\n'", "--name", "a\x1b[2Jb")
    server.wait_state(job, "succeeded")
    assert r"a\x1b[2Jb" in server.cli("jobs", "--all").stdout
    master, slave = pty.openpty()
    assert server.spawn("logs", job, stdout=slave).wait(PATIENCE_S) == 0
    shown = b""
    while not shown.endswith(b"\x1b[0m"):
        shown += os.read(master, 4096)
    os.close(slave)
    os.close(master)
    assert rb"\x1b]0;title\x07" + b"\x1b[31mred" in shown
