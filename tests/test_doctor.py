"""`gpuaas doctor` on a server that is broken in one way at a time. Its fixes are run."""

import json
import os
import signal
import stat
import subprocess

import pytest

import serving
from serving import ANA, needs_root, policy
from standins.nvml import machine_with

server = serving.server
pytestmark = needs_root

CARDS = [f"NVIDIA H100,81559,0:{minor + 1},minor={minor}" for minor in range(4)]


class Machine:
    def __init__(self, server, build):
        self.server = server
        self.build = build
        self.devices = server.folder / "dev"
        self.devices.mkdir()
        for minor, name in enumerate([*"0123", "ctl", "-uvm"]):
            # A major number that is kept for local use, so that no driver has it.
            os.mknod(self.devices / f"nvidia{name}", stat.S_IFCHR, os.makedev(60, minor))
            (self.devices / f"nvidia{name}").chmod(0o666)

    def run(self, *arguments, cards=CARDS, start="", **options):
        found = machine_with(self.build, *cards, start=start)
        env = {key: value for key, value in found.items() if key.startswith(("NVML", "LD_"))}
        client = self.server.spawn("doctor", "--device-dir", self.devices, *arguments, env=env,
                                   **options)
        out, err = client.communicate(timeout=serving.PATIENCE_S)
        assert not err
        return client.returncode, out

    def findings(self, check, *arguments, **options):
        """Those that are not well."""
        status, out = self.run("--json", *arguments, **options)
        report = json.loads(out)
        results = [finding["result"] for finding in report["findings"]]
        assert (report["problems"], report["warnings"]) == (
            results.count("problem"), results.count("warning"))
        assert status == ("problem" in results)
        assert all(bool(each["fix"]) == (each["result"] != "ok") for each in report["findings"])
        assert any(each["check"] == check for each in report["findings"])
        return [each for each in report["findings"]
                if each["check"] == check and each["result"] != "ok"]

    def only(self, check, *arguments, **options):
        [finding] = self.findings(check, *arguments, **options)
        return f"{finding['result']}: {finding['message']} => {finding['fix']}"

    def mend(self, check, *arguments):
        [finding] = self.findings(check, *arguments)
        assert finding["result"] == "problem" and str(self.server.folder) in finding["fix"]
        subprocess.run(finding["fix"], shell=True, check=True, cwd=self.server.work)
        assert not self.findings(check, *arguments)


@pytest.fixture
def machine(server, build):
    return Machine(server, build)


def test_a_sound_server_passes_every_check(server, machine):
    server.start(policy())
    status, out = machine.run()
    rows = [line.split()[:2] for line in out.splitlines() if line.startswith(("ok", "problem"))]
    if ["problem", "cgroups"] in rows:
        pytest.skip("NOT TESTED: this machine's cgroups cannot be written")
    assert status == 0 and {check for _, check in rows} | {"cgroups"} == {
        "driver", "devices", "cgroups", "state", "socket", "policy", "service"}


def test_before_the_first_start_it_says_what_to_do_and_creates_nothing(server, machine):
    status, out = machine.run()
    assert status == 1 and "fix: gpuaas init" in out and "fix: systemctl enable --now" in out
    assert "NVML finds 4 GPUs" in out and not server.state.exists()


def test_the_driver_and_each_card_are_checked(machine):
    assert "not loaded => run 'modprobe nvidia'" in machine.only("driver", start=9)
    assert "problem: asking the NVIDIA driver" in machine.only("driver", start="crash")
    assert "problem: GPU 1 cannot be used" in machine.only(
        "driver", cards=[CARDS[0], CARDS[1] + ",memory=15"])
    assert not machine.findings("driver", "--fake-gpus", "2xT4", start=9)


def test_device_files_must_be_there_and_open_to_users(machine):
    (machine.devices / "nvidia2").chmod(0o600)
    machine.mend("devices")
    (machine.devices / "nvidia3").unlink()
    assert "dev/nvidia3" in machine.only("devices")
    (machine.devices / "nvidia-uvm").unlink()
    assert "nvidia-uvm, which is missing => run 'nvidia-modprobe" in machine.only(
        "devices", cards=CARDS[:3])


def test_without_cgroups_or_root_it_says_that_gpus_are_advisory(server, machine):
    said = machine.only("cgroups", "--cgroup-root", server.work)
    assert said.startswith("problem") and "only advisory: no cgroups are mounted" in said
    assert "advisory => run the service as root" in machine.only("cgroups", user=ANA)
    server.start(policy())
    assert "=> sudo gpuaas doctor" in machine.only("cgroups", user=ANA)
    assert not machine.findings("policy", user=ANA)


def test_each_fix_for_a_permission_mends_it(server, machine):
    server.state = server.folder / "it's $(touch hacked)"
    server.start(policy())
    for check, path, mode in [
            ("state", server.state, 0o777), ("state", server.state / "ledger.db", 0o644),
            ("state", server.state / "logs", 0o755), ("state", server.folder, 0o775),
            ("socket", server.state, 0o700), ("socket", server.folder, 0o750),
            ("socket", server.socket, 0o600), ("policy", server.folder / "policy.yaml", 0o666)]:
        path.chmod(mode)
        machine.mend(check)
    for check, path in [("policy", server.folder / "policy.yaml"), ("state", server.state)]:
        os.chown(path, 65534, -1)
        machine.mend(check)
    server.cli("status", user=ANA)
    assert not (server.work / "hacked").exists()


@pytest.mark.parametrize("text, said", [
    ("teams: {a: {gaurantee: 1}}", "problem: FILE:1: unknown key 'gaurantee'"),
    ("teams: {a: {guarantee: 5, users: [root]}}", "problem: FILE:1:"),
    ("teams: {a: {groups: [no-such-group]}}", "warning: team a names the group 'no-such-group'"),
    ("teams: {a: {}}", "warning: team a has no members")])
def test_the_policy_is_checked_against_gpus_and_accounts(server, machine, text, said):
    path = server.folder / "p.yaml"
    path.write_text(text)
    assert machine.only("policy", "--policy", path).startswith(said.replace("FILE", str(path)))


def test_the_running_service_is_asked(server, machine):
    server.start(policy())
    (server.folder / "policy.yaml").write_text(json.dumps(policy(vision=3)))
    assert "has changed since the service read it => gpuaas policy reload" in machine.only("policy")
    server.cli("policy", "reload")
    assert not machine.findings("policy")
    assert any("policy.yaml" in each["message"] for each in machine.findings("service"))
    server.stop()
    server.start(policy())
    server.cli("pause")
    assert "=> gpuaas resume" in machine.only("service")
    server.process.send_signal(signal.SIGSTOP)
    try:
        assert "did not answer within" in machine.only("service")
    finally:
        server.process.send_signal(signal.SIGCONT)
    server.kill()
    assert "none is running" in machine.only("service")
