"""The commands of the README and of docs/server.md, in order, and the links between the pages.

test_kube_guide.py runs docs/kubernetes.md, and test_demo.py what `make demo` starts.
"""

import os
import shutil
import subprocess

import installed
import mounts as mounting
import serving
from installed import Machine
from manual import ROOT, broken_links, links, pages, shell_blocks
from serving import ANA, as_user, needs_root, wait_for

server, mounts, package = serving.server, mounting.mounts, installed.package

# The test is root already, and has no GPUs. For that, the guide gives two commands an option.
SUDO = """sudo() {
    case "$1 $2" in "gpuaas init" | "gpuaas doctor") "$@" --fake-gpus 8xH100 ;; *) "$@" ;; esac
}
"""


def test_every_link_leads_to_a_file_and_a_heading():
    assert not broken_links(ROOT)


def test_the_readme_leads_to_every_page():
    readme, *others = pages(ROOT)
    assert set(others) <= {file for file, _ in links(readme)}


def test_make_knows_the_readmes_targets(tmp_path):
    """Dry, since they build what is being tested."""
    shutil.copy(ROOT / "Makefile", tmp_path)
    plans = subprocess.run(["bash", "-eu", "-c", shell_blocks("README.md")[0]], cwd=tmp_path,
                           env=os.environ | {"MAKEFLAGS": "n"}, check=True, capture_output=True,
                           text=True).stdout
    assert all(step in plans for step in ("scripts/demo", "pytest", "cmake --build build "))


@needs_root
def test_the_readme_serves_runs_and_simulates_for_an_ordinary_user(server, mounts, build):
    _, serve, use, simulate = shell_blocks("README.md")
    shutil.copytree(ROOT / "examples", server.work / "examples")
    (server.work / "build").mkdir()
    shutil.copy(server.program, server.work / "build")
    subprocess.run(["chmod", "-R", "a+rX", server.work], check=True)
    machine = Machine(server, mounts, build)
    machine.environment["HOME"] = str(server.work)

    *preparation, command = serve.splitlines()
    machine.run("\n".join(preparation), ANA)
    with server.output.open("w") as output:
        server.process = subprocess.Popen(command.split(), cwd=server.work, stderr=output,
                                          env=machine.environment, **as_user(ANA))
    wait_for(lambda: "listening on /" in server.log() or server.process.poll(), "the service")
    shown = machine.run("set -eu\n" + use, ANA)
    assert shown.splitlines()[0].count(",") == 1
    assert all(words in shown for words in ("Job 3 waits", "Expected start", "6 in 1 job"))
    server.stop()

    assert "worse off" in machine.run("set -eu\n" + simulate, ANA)
    assert "<svg" in (server.work / "what-if.html").read_text()


@needs_root
def test_the_server_guide_installs_starts_runs_and_shares(package, server, mounts, build):
    install, start, run, share = shell_blocks("docs/server.md")
    machine = Machine(server, mounts, build)
    machine.run("groupadd --force vision; groupadd --force speech")

    def follow(commands):
        return machine.run("set -eu\n" + SUDO + commands)

    make, install = install.split("\n", 1)
    assert make == "make deb"  # which the fixture has run
    (server.work / "build").mkdir()
    shutil.copy(package, server.work / "build")
    follow(install)

    before, after = start.split("sudo systemctl enable --now gpuaas\n")
    follow(before)
    machine.serve()
    follow(after)
    assert follow(run).splitlines()[0].count(",") == 1
    follow(share)
    assert "borrowed" in machine.run("gpuaas audit")
    server.stop()
