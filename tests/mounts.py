"""A mount namespace for one test, in which it can have a small disk or another boot id."""

import ctypes
import os
import subprocess
import uuid

import pytest

CLONE_NEWNS = 0x20000


class Mounts:
    def small_disk(self, folder, size):
        folder.mkdir()
        self.mount("-t", "tmpfs", "-o", f"size={size},mode=755", "tmpfs", folder)

    def overlay(self, folder, scratch):
        """From now on, changes to `folder` go to `scratch`, which should be a small_disk()."""
        changes, work = (scratch / f"{folder.strip('/')}-{part}" for part in ("changes", "work"))
        changes.mkdir(0o755)
        work.mkdir()
        layers = f"lowerdir={folder},upperdir={changes},workdir={work}"
        try:
            self.mount("-t", "overlay", "-o", layers, "overlay", folder)
        except subprocess.CalledProcessError:
            pytest.skip(f"NOT TESTED: this machine cannot put an overlay on {folder}")

    def hide(self, folder):
        self.mount("-t", "tmpfs", "-o", "mode=755", "tmpfs", folder)

    def change_boot_id(self, folder):
        path = folder / f"boot-{uuid.uuid4()}"
        path.write_text(f"{uuid.uuid4()}\n")
        path.chmod(0o444)
        self.mount("--bind", path, "/proc/sys/kernel/random/boot_id")

    @staticmethod
    def mount(*arguments):
        subprocess.run(["mount", "--no-mtab", *arguments], check=True)


@pytest.fixture
def mounts(server):
    """It is left before the server's folder is removed."""
    libc = ctypes.CDLL(None, use_errno=True)
    directory = os.getcwd()
    with open("/proc/thread-self/ns/mnt") as original:
        if libc.unshare(CLONE_NEWNS) != 0:
            pytest.skip("NOT TESTED: a mount namespace needs root")
        try:
            if subprocess.run(["mount", "--make-rprivate", "/"], check=False).returncode != 0:
                pytest.skip("NOT TESTED: this machine does not let root mount anything")
            yield Mounts()
        finally:
            assert libc.setns(original.fileno(), CLONE_NEWNS) == 0, os.strerror(ctypes.get_errno())
            os.chdir(directory)
