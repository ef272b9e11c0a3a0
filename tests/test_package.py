"""The Debian package, installed by dpkg where only this test can see it. No systemd runs."""

import os
import subprocess
from pathlib import Path

import pytest

import mounts as mounting
import serving
from serving import ANA, as_user, needs_root, until, wait_for

server, mounts = serving.server, mounting.mounts

ROOT = Path(__file__).resolve().parent.parent
POLICY, STATE = Path("/etc/gpuaas/policy.yaml"), Path("/var/lib/gpuaas")
EXAMPLES = "/usr/share/doc/gpuaas/examples"


@pytest.fixture
def package(program, server):
    """Of the program under test, in place of an optimised build."""
    subprocess.run(["make", "--old-file=all", "deb", f"PROGRAM={program}",
                    f"PACKAGES={server.folder}"], cwd=ROOT, check=True, umask=0o077,
                   env=os.environ | {"DPKG_DEB_COMPRESSOR_TYPE": "none"})
    made, = server.folder.glob("gpuaas_*.deb")
    return made


class Machine:
    """This one, but with no checkout and no gpuaas, and with every change thrown away."""

    def __init__(self, server, mounts, build):
        self.server = server
        self.environment = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "LANG": "C.UTF-8",
                            "G_SLICE": "always-malloc", "GPUAAS_TEST": str(server.folder)}
        scratch = server.folder / "scratch"
        mounts.small_disk(scratch, "1g")
        for folder in "/usr", "/etc", "/var":
            mounts.overlay(folder, scratch)
        # Hiding /run keeps the package's scripts from the machine's own systemd.
        for folder in "/run", build, ROOT:
            mounts.hide(folder)
        Path(server.program).unlink()
        self.run("dpkg --purge gpuaas; rm -rf /etc/gpuaas /var/lib/gpuaas /usr/sbin/policy-rc.d "
                 "/etc/dpkg/dpkg.cfg.d/*")

    def run(self, line, user=None, status=0):
        done = subprocess.run(["bash", "-c", line], cwd=self.server.work, env=self.environment,
                              stdin=subprocess.DEVNULL, capture_output=True, text=True,
                              timeout=300, check=False, **as_user(user))
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    def serve(self):
        """By the unit's own command. An empty folder keeps it out of the machine's cgroups."""
        unit = Path("/usr/lib/systemd/system/gpuaas.service").read_text()
        command = unit.partition("\nExecStart=")[2].splitlines()[0].split()
        server = self.server
        with server.output.open("w") as output:
            server.process = subprocess.Popen(
                [*command, "--fake-gpus", "8xH100", "--listen", "127.0.0.1:0", "--cgroup-root",
                 server.work], cwd="/", env=self.environment, stderr=output)
        wait_for(lambda: "listening on /" in server.log() or server.process.poll(), "the service")
        assert server.process.poll() is None, server.log()

    def note_calls_to_systemd(self):
        Path("/run/systemd/system").mkdir(parents=True)
        for name in "systemctl", "deb-systemd-invoke":
            stand_in = Path("/usr/bin", name)
            stand_in.write_text('#!/bin/sh\necho "$*" >>/run/calls\n')
            stand_in.chmod(0o755)

    def dpkg(self, words):
        """What it asked of systemd."""
        calls = Path("/run/calls")
        calls.write_text("")
        self.run(f"dpkg --no-triggers --force-unsafe-io {words}")
        return calls.read_text().splitlines()


@needs_root
def test_it_runs_jobs_with_the_checkout_gone_and_its_removal_keeps_the_records(
        package, server, mounts, build):
    machine = Machine(server, mounts, build)
    machine.note_calls_to_systemd()
    assert not [*ROOT.iterdir()]
    assert machine.dpkg(f"--install {package}") == ["--system daemon-reload"]
    depends = machine.run("dpkg-query --show --showformat '${Depends}' gpuaas")
    assert "libsqlite3-0 (>= " in depends and "tzdata" in depends and "node" not in depends
    assert machine.run("dpkg --verify gpuaas") == ""

    machine.run("gpuaas init --no-teams --fake-gpus 8xH100")
    machine.serve()
    assert machine.run("gpuaas run --gpus 2 -- printenv CUDA_VISIBLE_DEVICES", ANA).count(",") == 1
    port = server.log().partition("http://127.0.0.1:")[2].split()[0]
    assert "<html" in machine.run(f"curl -sSf --noproxy '*' http://127.0.0.1:{port}/")
    assert "vision" in machine.run(
        f"gpuaas simulate --policy {EXAMPLES}/policy.yaml --nodes {EXAMPLES}/nodes.csv "
        f"--jobs {EXAMPLES}/synthetic-jobs.csv", ANA)
    assert "gpuaas backup" in machine.run("man --local-file /usr/share/man/man1/gpuaas.1.gz", ANA)
    for line in (". /usr/share/bash-completion/completions/gpuaas; complete",
                 "zsh -fc 'autoload compinit; compinit -u -D; echo $_comps[gpuaas]'"):
        assert "_gpuaas" in machine.run(line, ANA)
    assert machine.run("kubectl-gpuaas --version", ANA).startswith("gpuaas ")

    job = int(machine.run(f"gpuaas submit -- sh -c 'echo $$ > pid; {until('go')}; exit 7'", ANA))
    server.wait_pid("pid")
    rules = POLICY.read_text()
    assert machine.dpkg(f"--install {package}") == ["--system daemon-reload",
                                                    "try-restart gpuaas.service"]
    machine.run("gpuaas run true", ANA)
    server.stop()
    ledger = (STATE / "ledger.db").read_bytes()

    assert machine.dpkg("--purge gpuaas") == ["stop gpuaas.service", "--system daemon-reload"]
    machine.run("gpuaas --version", status=127)
    assert (POLICY.read_text(), (STATE / "ledger.db").read_bytes()) == (rules, ledger)

    machine.dpkg(f"--install {package}")
    machine.serve()
    server.touch("go")
    machine.run(f"gpuaas wait {job}", ANA, status=7)
    server.stop()
