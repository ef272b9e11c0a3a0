"""Finds and removes the cgroups that a test, or its service, has made."""

import contextlib
import hashlib
import os
import signal
from pathlib import Path

ROOT = Path("/sys/fs/cgroup")


def of_process(pid="self"):
    """Its path in each hierarchy, by the name of that one's folder."""
    lines = [line.split(":", 2) for line in Path(f"/proc/{pid}/cgroup").read_text().splitlines()]
    return {name.removeprefix("name=") or "unified": path
            for _, names, path in lines for name in names.split(",")}


def mount(hierarchy):
    is_all_v2 = (ROOT / "cgroup.controllers").exists()
    return ROOT if is_all_v2 and hierarchy == "unified" else ROOT / hierarchy


def folder_of(hierarchy, pid="self"):
    return mount(hierarchy) / of_process(pid)[hierarchy].lstrip("/")


def homes_of(state):
    """Those of the service with this state folder, which are beside or above our own."""
    name = "gpuaas-" + hashlib.sha256(os.fsencode(state.resolve())).hexdigest()[:12]
    own = [folder_of(hierarchy) for hierarchy in of_process()]
    return {above / name for folder in own for above in (folder, *folder.parents)
            if above.is_relative_to(ROOT) and (above / name).is_dir()}


def destroy(folder):
    """Kills what is in it and beneath it. Returns whether it is gone."""
    for path, _, _ in os.walk(folder, topdown=False):
        with contextlib.suppress(OSError):
            for pid in Path(path, "cgroup.procs").read_text().split():
                os.kill(int(pid), signal.SIGKILL)
            os.rmdir(path)
    return not folder.exists()
