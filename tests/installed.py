"""The Debian package, and a machine that only one test can see. No systemd runs."""

import os
import subprocess
from pathlib import Path

import pytest

from serving import as_user, wait_for

ROOT = Path(__file__).resolve().parent.parent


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
