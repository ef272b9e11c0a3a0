"""Jobs in real cgroups, v1 and v2, with device files made by mknod."""

import contextlib
import json
import os
import signal
import stat
import subprocess
from pathlib import Path

import pytest

import cgroups
from serving import (ANA, RAJ, as_user, is_alive, needs_root, parent_of, policy, server, until,
                     wait_for)
from standins.nvml import machine_with

__all__ = ["server"]
pytestmark = needs_root

# Kept for local use, so no driver answers: opening is ENXIO if it is allowed, and EPERM if not.
MAJOR = 60
# By index. As on many real servers, minor numbers are in another order than the bus.
MINORS = [2, 3, 0, 1]
CARDS = [f"H100,81559,0:{bus + 1},minor={minor}" for bus, minor in enumerate(MINORS)]
SHARED = {"nvidiactl": 255, "nvidia-modeset": 254, "nvidia-uvm": 200}
V1 = ["devices", "cpu", "memory", "pids", "systemd"]
TRY_DEVICES = """
for file in ../dev/nvidia* ../dev/nvidia-caps/*; do
    case $(cat $file 2>&1) in *"No such device"*) printf '%s ' ${file##*/};; esac
done
echo "CUDA=$CUDA_VISIBLE_DEVICES"
"""
HOG = "/usr/bin/python3 -c 'bytes(range(256)) * (2 << 20)'"


class Machine:
    """A service whose cgroups are all beneath parents of the test's own."""

    def __init__(self, service, build, hierarchies):
        self.server = service
        self.build = build
        self.outsiders = []
        self.parents = {}
        self.devices = service.folder / "dev"
        self.devices.mkdir()
        for name, minor in {**{f"nvidia{minor}": minor for minor in MINORS}, **SHARED}.items():
            self.add_device(name, minor)
        self.root = service.folder / "cgroup"
        self.root.mkdir()
        for name in hierarchies:
            above = cgroups.mount(name) if name == "unified" else cgroups.folder_of(name)
            self.parents[name] = above / service.folder.name
            self.parents[name].mkdir()
            (self.root / name).symlink_to(self.parents[name])
        if hierarchies == ["unified"]:
            self.root = self.parents["unified"]
        self.hierarchy = hierarchies[0]

    def add_device(self, name, minor):
        os.mknod(self.devices / name, stat.S_IFCHR, os.makedev(MAJOR, minor))
        (self.devices / name).chmod(0o666)

    @property
    def flags(self):
        return ["--cgroup-root", self.root, "--device-dir", self.devices]

    def driver(self, cards=CARDS):
        return {name: value for name, value in machine_with(self.build, *cards).items()
                if name.startswith(("NVML", "LD_"))}

    def start(self, *flags, rules=None, cards=CARDS):
        return self.server.start(rules, gpus=None, env=self.driver(cards),
                                 flags=[*self.flags, *flags])

    def left(self, pattern="gpuaas-*/job-*"):
        return [path for parent in self.parents.values() for path in parent.glob(pattern)]

    def start_in(self, cgroup, *command, **options):
        """Not through the service. It reads a line first, so that it is in place when it acts."""
        process = subprocess.Popen(command, cwd=self.server.work, stdin=subprocess.PIPE,
                                   stdout=subprocess.PIPE, text=True, **options)
        self.outsiders.append(process)
        (cgroup / "cgroup.procs").write_text(str(process.pid))
        return process

    def close(self):
        try:
            if self.server.process:
                self.server.stop()
        finally:
            for parent in self.parents.values():
                wait_for(lambda: cgroups.destroy(parent), "the test's cgroups to empty")
            for process in self.outsiders:
                with process:
                    pass


@contextlib.contextmanager
def make_machine(service, build, hierarchies):
    lacking = [name for name in hierarchies
               if name not in cgroups.of_process() or not os.access(cgroups.mount(name), os.W_OK)]
    if lacking:
        pytest.skip(f"NOT TESTED: this machine has no such cgroups to write: {lacking}")
    made = Machine(service, build, hierarchies)
    try:
        yield made
    finally:
        made.close()


@pytest.fixture(params=[V1, ["unified"]], ids=["v1", "v2"])
def machine(request, server, build):
    with make_machine(server, build, request.param) as made:
        yield made


@pytest.fixture
def limiting(machine):
    controllers = machine.root / "cgroup.controllers"
    if controllers.exists() and not {"cpu", "memory"} <= set(controllers.read_text().split()):
        pytest.skip("NOT TESTED: cgroup v2 has no cpu and memory controllers here")
    return machine


def opened(line):
    """The cards that TRY_DEVICES could open, and what CUDA was told."""
    *names, cuda = line.split()
    assert set(SHARED) <= set(names)
    return set(names) - set(SHARED), cuda.removeprefix("CUDA=")


def cards_of(service, job, replica=0):
    return {f"nvidia{MINORS[index]}" for index in service.job(job)["placement"][replica]["gpus"]}


def test_each_job_opens_only_its_own_gpus_and_cuda_counts_only_those(machine):
    service = machine.start(rules=policy())
    first = service.submit(f"({TRY_DEVICES}) > first; {until('end')}", "--gpus", 2, user=ANA)
    cards, cuda = opened(service.wait_lines("first")[0])
    assert len(cards) == 2 and (cards, cuda) == (cards_of(service, first), "0,1")

    done = service.cli("run", "--gpus", 2, "--", "sh", "-c", TRY_DEVICES, user=RAJ)
    assert opened(done.stdout) == ({f"nvidia{minor}" for minor in MINORS} - cards, "0,1")
    assert "advisory" not in done.stderr

    done = service.cli("run", "--gpus", 0, "--", "sh", "-c", TRY_DEVICES, user=RAJ)
    assert opened(done.stdout) == (set(), "")
    service.touch("end")
    service.wait_state(first, "succeeded")
    assert machine.left() == []
    service.stop()
    assert machine.left("gpuaas-*") == []


def test_each_replica_has_a_cgroup_and_a_gpu_of_its_own(machine):
    service = machine.start()
    job = service.submit(f"({TRY_DEVICES}) > $GPUAAS_REPLICA; {until('end')}", "--replicas", "2-3",
                         user=ANA)
    seen = [opened(service.wait_lines(str(replica))[0]) for replica in range(3)]
    assert seen[:2] == [(cards_of(service, job, replica), "0") for replica in range(2)]
    assert sorted(len(cards) for cards, _ in seen) == [1, 1, 1]
    assert len(set.union(*(cards for cards, _ in seen))) == 3
    assert len(machine.left()) == 3 * len(machine.parents)
    service.cli("cancel", job)
    wait_for(lambda: not machine.left(), "the cgroups to go")


def test_a_card_that_has_failed_is_denied_though_it_cannot_tell_its_number(machine):
    service = machine.start(cards=[CARDS[0] + ",open=15", *CARDS[1:]])
    done = service.cli("run", "--gpus", 3, "--", "sh", "-c", TRY_DEVICES, user=ANA)
    assert opened(done.stdout) == ({f"nvidia{minor}" for minor in MINORS[1:]}, "0,1,2")


def test_a_mig_job_opens_its_card_and_only_its_own_instance(machine):
    (machine.devices / "nvidia-caps").mkdir()
    parts = {f"gpu3/gi{instance}{compute}/access": 100 + 2 * instance + bool(compute)
             for instance in range(15) for compute in ("", "/ci0")}
    for minor in parts.values():
        machine.add_device(f"nvidia-caps/nvidia-cap{minor}", minor)
    listing = machine.server.folder / "proc/driver/nvidia-caps/mig-minors"
    listing.parent.mkdir(parents=True)
    listing.write_text("config 1\n" + "".join(f"{part} {minor}\n" for part, minor in parts.items()))
    cards = [CARDS[0], CARDS[1] + ",mig=2"]
    service = machine.start(cards=cards)
    report = json.loads(service.cli("probe-gpus", env=machine.driver(cards)).stdout)
    files = {gpu["uuid"]: {f"nvidia-cap{100 + 2 * gpu['gpu_instance'] + i}" for i in (0, 1)}
             for gpu in report["gpus"] if gpu["uuid"].startswith("MIG-")}
    done = service.cli("run", "--model", "1g.10gb", "--", "sh", "-c", TRY_DEVICES, user=ANA)
    names, uuid = opened(done.stdout)
    assert len(files) == 2
    assert names & {"nvidia2", "nvidia3"}.union(*files.values()) == {"nvidia3"} | files[uuid]


def test_a_user_cannot_leave_or_loosen_the_cgroup(machine):
    service = machine.start()
    parent = machine.parents[machine.hierarchy]
    script = f"""for file in {parent}/cgroup.procs {parent}/gpuaas-*/cgroup.procs; do
                     echo $$ > $file; done
                 echo a > $(echo {parent}/gpuaas-*/job-*)/devices.allow; {TRY_DEVICES}"""
    done = service.cli("run", "--", "sh", "-c", script, user=ANA)
    assert done.stderr.count("Permission denied") == 3
    assert len(opened(done.stdout)[0]) == 1


def test_a_job_is_killed_whole_even_with_no_supervisor_and_no_trace_of_its_origin(machine):
    service = machine.start()
    hidden = "trap '' TERM; echo \\$\\$ > hidden; while :; do sleep 1; done"
    hopper = "import os, time\nfor _ in range(9999): os.fork() and os._exit(0); time.sleep(0.005)"
    job = service.submit(f"""(env -i setsid /bin/sh -c "{hidden}" &)
                             env -i /usr/bin/python3 -c "{hopper}"
                             echo $$ > main; {until('end')}""", user=ANA)
    pids = [service.wait_pid("hidden"), service.wait_pid("main")]
    os.kill(parent_of(pids[1]), signal.SIGKILL)
    assert service.wait_state(job, "failed")["reason"] == "lost"
    assert not any(map(is_alive, pids)) and machine.left() == []


def test_what_was_put_beneath_a_jobs_cgroup_ends_before_its_gpus_are_free(machine):
    service = machine.start()
    job = service.submit(f"echo $$ > main; {until('end')}", user=ANA)
    inner = cgroups.folder_of(machine.hierarchy, service.wait_pid("main")) / "container"
    assert inner.is_relative_to(machine.parents[machine.hierarchy])
    inner.mkdir()
    guest = machine.start_in(inner, "cat")
    service.touch("end")
    service.wait_state(job, "succeeded")
    assert guest.poll() == -signal.SIGKILL and machine.left() == []


def test_jobs_stay_confined_without_the_service_and_a_restart_removes_what_has_ended(machine):
    service = machine.start()
    ends = service.submit(f"echo $$ > ends; {until('down')}; exit 3", user=ANA)
    stays = service.submit(f"echo > stays; {until('down')}; ({TRY_DEVICES}) > seen; {until('end')}",
                           user=RAJ)
    supervisor = parent_of(service.wait_pid("ends"))
    service.wait_lines("stays")
    own = cards_of(service, stays)
    for hierarchy in machine.parents:
        assert f"/job-{ends}-" in cgroups.of_process(supervisor)[hierarchy]
    service.kill()
    service.touch("down")
    assert opened(service.wait_lines("seen")[0]) == (own, "0")
    wait_for(lambda: not is_alive(supervisor), "the first job to end")
    for home in machine.left("gpuaas-*"):
        (home / "job-99-1").mkdir()  # as of a job that the ledger never heard of

    machine.start()
    assert service.wait_state(ends, "failed")["exit_status"] == 3
    assert {path.name.split("-")[1] for path in machine.left()} == {str(stays)}
    service.cli("cancel", stays)
    service.wait_state(stays, "cancelled")
    assert machine.left() == []


@pytest.mark.parametrize("verb", ["submit", "run"])
def test_a_job_that_cannot_be_confined_does_not_begin(machine, verb):
    service = machine.start()
    for minor in MINORS:
        (machine.devices / f"nvidia{minor}").unlink()
    done = service.cli(verb, "--", "touch", "began", user=ANA, status=int(verb == "run"))
    service.wait_state(1, "failed", "cancelled")
    assert "cannot find the device" in (done.stderr if verb == "run" else service.job_log(1))
    assert not (service.work / "began").exists() and machine.left() == []


def test_no_replica_begins_if_the_cgroups_cannot_be_made(machine):
    service = machine.start()
    for home in machine.left("gpuaas-*"):
        home.rmdir()
    job = service.submit("touch began", "--replicas", 2, user=ANA)
    assert service.wait_state(job, "failed")["exit_status"] == 126
    assert "cannot create the cgroup" in service.job_log(job)
    assert not (service.work / "began").exists()


def test_jobs_that_are_cancelled_while_they_start_leave_no_cgroup(machine):
    service = machine.start()
    for _ in range(10):
        job = service.request("POST", "/api/v1/jobs", {"command": ["sleep", "600"], "gpus": 0})[1]
        service.request("POST", f"/api/v1/jobs/{job['id']}/cancel")
        service.wait_state(job["id"], "cancelled")
    wait_for(lambda: not machine.left(), "the cgroups to go")
    assert "cannot be started" not in service.log()


def test_the_fence_refuses_gpus_to_whoever_skips_the_queue(machine):
    logins = machine.parents[machine.hierarchy] / "user.slice"
    session = logins / "session.scope"
    session.mkdir(parents=True)

    def log_in(script):
        shell = machine.start_in(session, "sh", "-c", f"read go; {script}", **as_user(ANA),
                                 env=machine.server.environment)
        return opened(shell.communicate("\n")[0])[0]

    rules = policy()
    rules["teams"]["vision"]["limit"] = 2
    assert len(log_in(TRY_DEVICES)) == 4
    service = machine.start("--fence", logins, rules=rules)
    (service.work / "try").write_text(TRY_DEVICES)
    assert len(log_in(f"{service.program} run -- sh try")) == 1
    service.wait_state(service.submit(until("end"), "--gpus", 2, user=ANA), "running")
    assert log_in(TRY_DEVICES) == set()
    log_in(f"{service.program} reserve --for 1h 2> {service.work}/refusal; {TRY_DEVICES}")
    assert "use 'gpuaas shell'" in (service.work / "refusal").read_text()
    service.kill()
    assert log_in(TRY_DEVICES) == set()
    machine.start("--fence", logins, rules=rules).stop()
    assert len(log_in(TRY_DEVICES)) == 4


def test_a_fence_that_cannot_work_is_refused(machine):
    def refusal(*flags):
        return machine.server.cli("serve", "--state", machine.server.state, *machine.flags, *flags,
                                  env=machine.driver(), status=2).stderr

    parent = machine.parents[machine.hierarchy]
    assert "would be inside" in refusal("--fence", parent)
    assert "is not a cgroup" in refusal("--fence", machine.devices)
    assert "there is no folder" in refusal("--fence", parent / "absent")
    assert "they are fake" in refusal("--fence", parent, "--fake-gpus", "1xT4")
    assert machine.left("gpuaas-*") == []


def test_running_out_of_memory_is_reported_as_such_and_spares_the_neighbour(limiting):
    service = limiting.server.start(flags=limiting.flags)
    neighbour = service.submit(f"{HOG}; {until('end')}", "--memory", "1G", user=RAJ)
    ended = service.wait_state(service.submit(HOG, "--memory", "128M", user=ANA), "failed")
    assert (ended["reason"], ended["exit_status"]) == ("out-of-memory", 137)
    assert "128 MiB" in ended["message"] and ended["message"] in service.job_log(ended["id"])

    done = service.cli("run", "--memory", "128M", "--", "sh", "-c", HOG, user=ANA, status=137)
    assert "ran out of memory" in done.stderr
    killed = service.submit("kill -9 $$", "--memory", "128M", user=ANA)
    assert service.wait_state(killed, "failed")["reason"] == "exited"
    service.touch("end")
    service.wait_state(neighbour, "succeeded")
    assert "Killed" not in service.job_log(neighbour)


def test_a_job_is_throttled_to_its_cpus(limiting):
    service = limiting.server.start(flags=limiting.flags)
    service.submit("echo $$ > main; while :; do :; done", "--cpus", "0.05", user=ANA)
    is_v1 = "cpu" in limiting.parents
    cgroup = cgroups.folder_of("cpu" if is_v1 else "unified", service.wait_pid("main"))
    assert (cgroup / ("cpu.cfs_quota_us" if is_v1 else "cpu.max")).read_text().split()[0] == "5000"
    wait_for(lambda: "nr_throttled 0" not in (cgroup / "cpu.stat").read_text(), "throttling")


def size_of_machine():
    mib = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE") >> 20
    return {"--memory": mib, "--cpus": os.cpu_count()}


@pytest.mark.parametrize("option", ["--memory", "--cpus"])
def test_a_job_waits_until_its_cpus_and_memory_are_free_too(server, option):
    whole = size_of_machine()[option]
    most = whole * 5 // 8 if option == "--memory" else whole * 5 / 8
    server.start(gpus="8xH100")
    first, second = [server.submit(until("end"), option, most, user=user) for user in (ANA, RAJ)]
    server.wait_state(first, "running")
    for _ in range(2):
        waiting = server.job(second)
        assert (waiting["state"], waiting["reason"]) == ("waiting", "cpu-or-memory")
        assert waiting["memory_mib" if option == "--memory" else "cpus"] == most
        server.stop()
        server.start(gpus="8xH100")
    server.touch("end")
    assert server.wait_state(second, "succeeded")["started_at"] >= server.job(first)["ended_at"]
    refusal = server.cli("submit", option, whole + 1, "--", "true", status=2).stderr
    assert "CPUs" in refusal and "memory" in refusal


def test_requests_that_make_no_sense_are_refused(server):
    server.start()
    for option, value, cause in [("--cpus", "0", "0.01 or more"), ("--cpus", "many", "of CPUs"),
                                 ("--memory", "4", "too little"), ("--memory", "4X", "4X")]:
        assert cause in server.cli("submit", option, value, "--", "true", status=2).stderr
    assert server.get("/jobs") == []


def test_by_default_a_job_is_outside_the_services_own_cgroup(server):
    server.start()
    if "assignment" in (server.get("/status")["advisory"] or ""):
        pytest.skip("NOT TESTED: cgroups cannot be written here")
    server.submit(f"echo $$ > main; {until('end')}", user=ANA)
    supervisor = parent_of(server.wait_pid("main"))
    homes = cgroups.homes_of(server.state)
    assert homes
    for home in homes:
        assert str(supervisor) in (home / f"job-1-{supervisor}/cgroup.procs").read_text().split()
        assert not any(part.endswith((".slice", ".service", ".scope")) for part in home.parts)


def test_jobs_leave_the_systemd_unit_of_the_service(server, build):
    with make_machine(server, build, ["systemd"]) as machine:
        unit = machine.parents["systemd"] / "system.slice/gpuaas.service"
        unit.mkdir(parents=True)
        server.start(preexec_fn=lambda: (unit / "cgroup.procs").write_text("0"))
        server.submit(f"echo $$ > main; {until('end')}", user=ANA)
        supervisor = parent_of(server.wait_pid("main"))
        path = cgroups.of_process(supervisor)["systemd"]
    assert Path(path).match("gpuaas-*/job-1-*") and ".slice" not in path


def assert_advisory(service, cause, user):
    words = "assignment is only advisory: "
    script = "echo $CUDA_VISIBLE_DEVICES"
    service.submit(f"echo > began; {until('end')}", "--gpus", 2, user=user)
    service.wait_lines("began")
    done = service.cli("run", "--gpus", 2, "--", "sh", "-c", script, user=user)
    assert done.stdout == "2,3\n"
    for text in (service.log(), service.cli("status", user=user).stdout, done.stderr,
                 service.cli("logs", 1, user=user).stdout,
                 json.loads(service.cli("status", "--json", user=user).stdout)["advisory"]):
        assert cause in text.partition(words)[2].partition("\n")[0]


def test_without_root_it_works_and_says_that_it_is_advisory(server):
    server.state = server.work / "state"
    assert_advisory(server.start(user=ANA), "does not run as root", ANA)


def test_without_cgroups_it_works_and_says_that_it_is_advisory(server):
    assert_advisory(server.start(flags=["--cgroup-root", server.work]), "no cgroups", ANA)


def test_without_a_device_file_it_keeps_the_machines_indexes_and_says_so(machine):
    (machine.devices / "nvidia3").unlink()
    assert_advisory(machine.start(), "dev/nvidia3", ANA)


def test_a_missing_controller_is_told_to_the_jobs_that_it_concerns(server, build):
    with make_machine(server, build, ["devices"]) as machine:
        machine.start()
        plain = server.cli("run", "--", "true", user=ANA).stderr
        limited = server.cli("run", "--memory", "1G", "--", "true", user=ANA).stderr
        status = server.get("/status")["advisory"]
    assert "advisory" not in plain
    assert "The memory request is only advisory" in limited and "CPU" not in limited
    assert "CPU request" in status and "memory request" in status and "assignment" not in status
