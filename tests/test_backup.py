"""`gpuaas backup` and `restore`, and what the service does with a damaged ledger."""

import contextlib
import json
import shutil
import sqlite3
import subprocess

import pytest

import kube_site
import mounts as mounting
import serving
from serving import ANA, RAJ, needs_root, policy, until, wait_for

server, site, mounts = serving.server, kube_site.site, mounting.mounts

PAGE = 4096


def back_up(server, target, *flags, **options):
    return server.cli("backup", "--state", server.state, target, *flags, **options)


def restore(server, source, **options):
    return server.cli("restore", "--state", server.state, source, **options)


def ledger_files(folder):
    """But for the shared memory, which is only an index of the log."""
    return {path.name: path.read_bytes() for path in folder.glob("ledger.db*")
            if path.stat().st_size and not path.name.endswith("-shm")}


@needs_root
def test_a_backup_of_a_running_service_brings_back_ended_and_waiting_jobs(server):
    server.start(policy())
    for _ in range(10):
        server.wait_state(server.submit("true", user=ANA), "succeeded")
    server.cli("drain")
    waiting = [server.submit("echo $WORD", user=RAJ, env={"WORD": "kept"}) for _ in range(5)]
    used = server.get("/usage?period=all")["total"]["gpu_microseconds"]["guaranteed"]
    backup = server.work / "a backup?.db"
    assert "10 ended, 5 waiting" in back_up(server, backup.name).stderr
    assert backup.stat().st_mode & 0o777 == 0o600 and [*server.work.iterdir()] == [backup]
    assert "Permission denied" in back_up(server, "mine.db", user=ANA, status=2).stderr
    assert "stop it" in restore(server, backup, status=1).stderr
    server.kill()
    shutil.rmtree(server.state)

    restore(server, backup)
    server.start(policy())
    assert [server.job(job)["state"] for job in range(1, 16)] == ["succeeded"] * 10 + [
        "waiting"] * 5
    assert server.get("/usage?period=all")["total"]["gpu_microseconds"]["guaranteed"] == used > 0
    server.cli("audit", "verify")
    server.cli("undrain")
    server.cli("wait", *waiting)
    assert "kept" in server.job_log(waiting[-1]).splitlines()


def test_backups_taken_amid_writes_are_each_of_one_moment(server):
    server.start()
    sweeps = subprocess.Popen(
        ["sh", "-c", 'until [ -e stop ]; do yes true | head -7 | "$0" submit --hold --sweep -; '
         'done', server.program], cwd=server.work, env=server.environment,
        stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    server.clients.append(sweeps)
    counts = set()

    def take_one():
        back_up(server, "copy.db", "--force")
        with contextlib.closing(sqlite3.connect(server.work / "copy.db")) as copy:
            jobs, launches, records = copy.execute(
                "SELECT (SELECT count(*) FROM jobs), (SELECT count(*) FROM launches),"
                "(SELECT count(*) FROM audit WHERE kind = 'job.submitted')").fetchone()
        assert jobs == launches == records and jobs % 7 == 0
        counts.add(jobs)
        return len(counts) == 5

    wait_for(take_one, "five different backups")
    server.touch("stop")
    assert sweeps.wait() == 0


def test_a_restore_keeps_the_later_ledger_and_gives_no_job_the_log_of_another(server):
    server.start()
    running = server.submit(f"{until('go')}; exit 7")
    with (server.work / "piped.db").open("wb") as piped:
        back_up(server, "-", stdout=piped)
    later = server.submit("echo secret")
    server.wait_state(later, "succeeded")
    server.kill()
    before = ledger_files(server.state)
    with (server.work / "piped.db").open("rb") as piped:
        said = server.spawn("restore", "--state", server.state, "-", stdin=piped).communicate()[1]
    kept, = server.state.glob("replaced-*")
    assert str(kept) in said and ledger_files(kept) == before and "ledger.db-wal" in before
    assert not [*server.state.glob("*partial*")]

    server.start()
    assert server.request("GET", f"/api/v1/jobs/{later}")[0] == 404
    assert server.submit("true") == later + 1
    server.touch("go")
    assert server.wait_state(running, "failed")["exit_status"] == 7


def test_a_restore_is_audited_and_holds_the_waiting_jobs_that_have_gone_on_since(server):
    server.start()
    server.submit(until("go"), "--gpus", 3)
    blocker = server.submit(until("next"))
    fresh, with_a_log, cancelled = (server.submit("true", "--gpus", 4) for _ in range(3))
    ran = server.submit("echo once >> runs")
    server.cli("hold", with_a_log)
    server.cli("release", with_a_log)
    back_up(server, "copy.db")
    server.cli("cancel", cancelled)
    server.touch("next")
    server.wait_state(blocker, "succeeded")
    server.wait_state(ran, "succeeded")
    server.stop()

    restore(server, "copy.db")
    server.start().touch("go")
    server.cli("wait", fresh, with_a_log)
    for job in ran, cancelled:
        assert server.job(job)["reason"] == "on-hold"
        assert "since the backup" in server.job_log(job)
    assert server.wait_lines("runs") == ["once"]
    server.cli("drain")
    server.cli("release", ran)
    server.stop()
    with (server.state / f"logs/{ran}.log").open("a") as log:
        log.write("only the first start looks at this\n")
    server.start().cli("undrain")
    server.cli("wait", ran)
    kinds = [record["kind"] for record in server.get("/audit?order=oldest&limit=200")["records"]]
    assert kinds.count("ledger.restored") == 1
    assert kinds[kinds.index("ledger.restored") + 1] == "service.started"
    server.cli("audit", "verify")


def test_a_job_that_ended_between_the_backup_and_a_reboot_is_not_run_again(server, mounts):
    server.start()
    job = server.submit(f"echo once >> runs; {until('go')}")
    server.wait_lines("runs")
    back_up(server, "copy.db")
    server.touch("go")
    server.wait_state(job, "succeeded")
    server.stop()
    mounts.change_boot_id(server.folder)
    restore(server, "copy.db")
    assert server.start().job(job)["reason"] == "on-hold"


def problems_of_state(server):
    doctor = server.spawn("doctor", "--state", server.state, "--fake-gpus", "1xH100", "--json")
    return [f"{found['message']} => {found['fix']}"
            for found in json.loads(doctor.communicate()[0])["findings"]
            if found["check"] == "state" and found["result"] != "ok"]


def overwrite_a_page(ledger):
    """One that nothing reads at the start, and that the log doesn't replace."""
    with contextlib.closing(sqlite3.connect(f"file:{ledger}?immutable=1", uri=True)) as reader:
        page, = reader.execute("SELECT rootpage FROM sqlite_master WHERE name = 'dependencies'")
    with ledger.open("r+b") as file:
        file.seek((page[0] - 1) * PAGE)
        file.write(b"\xff" * PAGE)


DAMAGES = {
    "a page": overwrite_a_page,
    "cut short": lambda ledger: ledger.write_bytes(ledger.read_bytes()[:3 * PAGE]),
    "emptied": lambda ledger: ledger.write_bytes(b""),
    "deleted": lambda ledger: ledger.unlink(),
}


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_ledger_is_refused_untouched_and_can_be_restored(server, damage):
    server.start()
    server.wait_state(server.submit("true"), "succeeded")
    back_up(server, "good.db")
    good = (server.work / "good.db").read_bytes()
    server.stop()
    server.start().submit("true", "--hold")
    server.kill()
    DAMAGES[damage](server.state / "ledger.db")
    before = ledger_files(server.state)
    said = server.cli("serve", "--state", server.state, "--fake-gpus", "1xH100", status=1).stderr
    assert "is damaged" in said and "'gpuaas restore FILE'" in said
    problem, = problems_of_state(server)
    assert "is damaged" in problem and "'gpuaas restore FILE'" in problem.partition("=>")[2]
    back_up(server, "good.db", "--force", status=2 if damage == "deleted" else 1)
    assert ledger_files(server.state) == before
    assert [path.read_bytes() for path in server.work.iterdir()] == [good]
    restore(server, "good.db")
    assert server.start().job(1)["state"] == "succeeded"
    assert not problems_of_state(server)
    server.stop()
    files = {*server.state.iterdir()}
    assert not problems_of_state(server) and {*server.state.iterdir()} == files


def test_a_wrong_file_or_place_is_refused_and_nothing_is_lost(server):
    server.start().stop()
    back_up(server, "good.db")
    good = (server.work / "good.db").read_bytes()
    before = ledger_files(server.state)
    for target, cause in [("good.db", "add --force"), (".", "not a plain file"),
                          ("/dev/null", "not a plain file"), ("", "is missing"),
                          (server.state / "ledger.db", "in the state folder")]:
        flags = [] if target == "good.db" else ["--force"]
        assert cause in back_up(server, target, *flags, status=2).stderr
    assert "No such file" in back_up(server, "none/copy.db", status=1).stderr
    with open("/dev/full", "wb") as full:
        assert "not whole" in back_up(server, "-", stdout=full, status=1).stderr

    newer = good[:60] + (999).to_bytes(4, "big") + good[64:]
    for content, cause in [(b"", "empty"), (b"teams: {}\n" * 99, "not from 'gpuaas backup'"),
                           (b"\x1f\x8b" + good, "compressed"), (good[:-PAGE], "damaged"),
                           (good[:-100], "cut short"), (newer, "a newer gpuaas")]:
        (server.work / "bad.db").write_bytes(content)
        for source in "bad.db", "-":
            with (server.work / "bad.db").open("rb") as piped:
                result = server.spawn("restore", "--state", server.state, source, stdin=piped)
            said = result.communicate()[1]
            assert result.returncode in (1, 2) and cause in said, said
    assert not [*server.state.glob("*partial*")]
    assert "No such file" in restore(server, "none.db", status=2).stderr
    assert ledger_files(server.state) == before and not [*server.state.glob("replaced-*")]


def test_the_state_follows_the_socket_and_a_stopped_services_ledger_will_do_as_a_backup(server):
    job = server.start().submit("true", "--hold")
    assert str(server.state) in server.cli("backup", "copy.db").stderr
    server.stop()
    shutil.move(server.state / "ledger.db", server.work / "plain.db")
    server.cli("restore", "plain.db")
    assert {path.name for path in server.work.iterdir()} == {"copy.db", "plain.db"}
    assert server.start().job(job)["state"] == "waiting"


def test_a_backup_that_does_not_fit_leaves_the_last_one(server, mounts):
    server.start()
    disk = server.folder / "small"
    mounts.small_disk(disk, "64k")
    (disk / "copy.db").write_text("the last one")
    said = back_up(server, disk / "copy.db", "--force", status=1).stderr
    assert f"cannot write {disk}/copy.db" in said and "full" in said
    assert [path.read_text() for path in disk.iterdir()] == ["the last one"]


def test_a_clusters_history_and_queue_come_back(site, gpuaas, program):
    cluster = site.start().cluster
    for number in range(10):
        pod = cluster.pod(f"ended-{number}", "vision", 1)
        cluster.wait_phase(pod)
        site.api.delete("Pod", f"ended-{number}", "vision")
    running = site.run_pod("running", "vision", 4)
    for number in range(5):
        cluster.pod(f"waiting-{number}", "vision", 4)

    def listed():
        return {job["id"]: (job["name"], job["state"]) for job in site.get("/jobs?all=true")}

    before = site.service.wait_for(lambda: len(listed()) == 16 and listed(), "all the jobs")
    assert before[running][1] == "running"
    state = site.service.state
    copy = subprocess.check_output([program, "backup", "--state", state, "-"])
    site.service.stop()
    shutil.rmtree(state)
    subprocess.run([program, "restore", "--state", state, "-"], input=copy, check=True)
    site.start()
    assert listed() == before
    assert len(site.get("/audit?kind=ledger.restored")["records"]) == 1
    assert json.loads(gpuaas("audit", "verify", "--state", state, "--json").stdout)["done"]
