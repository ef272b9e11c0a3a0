"""The story behind `make demo`, without its pauses. The script itself checks each step of it."""

import os
import pty
import pwd
import re
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest

from serving import wait_for
from standins.nvml import machine_with
from visiting import Visitor

SCRIPTS = Path(__file__).resolve().parent.parent / "scripts"
H100 = "NVIDIA H100 80GB HBM3,81559"


def processes_with(setting):
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if setting.encode() in (process / "environ").read_bytes().split(b"\0"):
                found.append(int(process.name))
        except OSError:
            continue
    return found


class Stage:
    """A copy of the demo that any user can run, in a folder short enough for a socket's path."""

    def __init__(self, folder, build):
        self.folder = folder
        self.temporary = folder / "tmp"
        folder.chmod(0o755)
        self.temporary.mkdir()
        self.temporary.chmod(0o1777)
        (folder / "tests/standins").mkdir(parents=True)
        shutil.copy(build / "tests/standins/libnvidia-ml.so.1", folder / "tests/standins")
        for file in [build / "gpuaas", SCRIPTS / "demo", SCRIPTS / "demo-train"]:
            shutil.copy(file, folder)

    def environment(self, *cards):
        return machine_with(self.folder, *cards) | {
            "TMPDIR": str(self.temporary), "HOME": str(self.temporary), "NO_COLOR": "1"}

    def start(self, *cards, **options):
        streams = dict(stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        return subprocess.Popen([self.folder / "demo", "--fast", self.folder], cwd=self.folder,
                                env=self.environment(*cards), text=True, start_new_session=True,
                                **streams | options)

    def finish(self, demo, status=0):
        output = demo.communicate(timeout=300)[0]
        assert demo.returncode == status, output
        assert list(self.temporary.iterdir()) == []
        wait_for(lambda: not self.processes(), "the demo's processes to end")
        return output

    def processes(self):
        return processes_with(f"TMPDIR={self.temporary}")


@pytest.fixture
def stage(build):
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        stage = Stage(Path(folder), build)
        yield stage
        for process in stage.processes():
            os.kill(process, signal.SIGKILL)


def read_until(stream, words):
    text = ""
    while words not in text:
        letter = stream.read(1)
        assert letter, text
        text += letter
    return text


def heed_ctrl_c():
    """Tests that were started in the background would hand down an ignored SIGINT."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def assert_story_told(output):
    saved = re.search(r"translator: got SIGTERM, saved step (\d+)", output)
    assert saved and int(saved[1]) > 0, output
    assert f"translator: resuming from step {saved[1]} " in output
    assert "Your turn" in output and "/#/sign-in?code=" in output


def test_without_gpus_it_plays_on_fake_ones_for_an_ordinary_user(stage):
    nobody = pwd.getpwnam("nobody")
    user = dict(user=nobody.pw_uid, group=nobody.pw_gid, extra_groups=[])
    output = stage.finish(stage.start(**user if os.geteuid() == 0 else {}))
    assert_story_told(output)
    assert "--fake-gpus 8xH100" in output


@pytest.mark.parametrize("cards, borrowed_gpus", [
    ([f"{H100},0:1"], "0"),
    (["Tesla T4,15360,0:1", f"{H100},0:2,open=15", f"{H100},0:3", f"{H100},0:4,mig", f"{H100},0:5",
      f"{H100},0:6"], "[245],[245]")], ids=["one", "mixed-and-faulty"])
def test_it_plays_on_the_gpus_that_are_there(stage, cards, borrowed_gpus):
    output = stage.finish(stage.start(*cards))
    assert_story_told(output)
    assert "fake" not in output.lower()
    assert re.search(f"translator: starting from step 0 on GPU {borrowed_gpus}\n", output)


def test_ctrl_c_leaves_nothing_behind(stage):
    # A job that never reports a step holds the story half-way.
    (stage.folder / "demo-train").write_text("#!/bin/sh\nexec sleep 600\n")
    demo = stage.start(preexec_fn=heed_ctrl_c)
    read_until(demo.stdout, "./train translator")
    os.killpg(demo.pid, signal.SIGINT)
    stage.finish(demo, status=130)


def test_a_story_that_does_not_happen_is_a_failure(stage):
    (stage.folder / "demo-train").write_text("#!/bin/sh\nexit 3\n")
    assert "The demo failed" in stage.finish(stage.start(), status=1)


def test_on_a_terminal_it_stays_until_ctrl_c_and_what_it_offers_works(stage):
    keyboard, terminal = pty.openpty()
    demo = stage.start(stdin=terminal, stdout=terminal, preexec_fn=heed_ctrl_c)
    os.close(terminal)
    with open(keyboard, encoding="utf-8") as screen:
        offer = read_until(screen, "The dashboard:").split("this into another terminal:")[1]
        read_until(screen, "Press Enter")
        os.write(keyboard, b"\n")
        port, code = re.search(r"http://127.0.0.1:(\d+)/#/sign-in\?code=(\w+)",
                               read_until(screen, "Press Enter")).groups()
        visitor = Visitor(int(port)).sign_in(code=code)
        assert {job["tier"] or job["state"] for job in visitor.call("/jobs")} == {
            "guaranteed", "borrowed", "waiting"}
        assert visitor.call("/drains")
        pasted = subprocess.run(["bash", "-ec", offer.removesuffix("The dashboard:")], text=True,
                                env=stage.environment(), capture_output=True, timeout=120,
                                check=False)
        assert re.fullmatch(r"[0-7]\n", pasted.stdout), pasted.stderr
        os.killpg(demo.pid, signal.SIGINT)
        stage.finish(demo)
