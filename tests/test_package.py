"""The Debian package, installed by dpkg with the checkout gone."""

from pathlib import Path

import installed
import mounts as mounting
import serving
from installed import ROOT, Machine
from manual import broken_links
from serving import ANA, needs_root, until

server, mounts, package = serving.server, mounting.mounts, installed.package

POLICY, STATE = Path("/etc/gpuaas/policy.yaml"), Path("/var/lib/gpuaas")
DOCS = Path("/usr/share/doc/gpuaas")
EXAMPLES = DOCS / "examples"


@needs_root
def test_it_runs_jobs_with_the_checkout_gone_and_its_removal_keeps_the_records(
        package, server, mounts, build):
    machine = Machine(server, mounts, build)
    machine.note_calls_to_systemd()
    assert not [*ROOT.iterdir()]
    assert machine.dpkg(f"--install {package}") == ["--system daemon-reload"]
    depends = machine.run("dpkg-query --show --showformat '${Depends}' gpuaas")
    assert "libsqlite3-0 (>= " in depends and "tzdata" in depends and "node" not in depends
    assert "libcurl4 (>= " in depends
    assert machine.run("dpkg --verify gpuaas") == ""
    assert not broken_links(DOCS)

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
