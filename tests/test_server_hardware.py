"""MIG, links, failed GPUs and a failing driver, through the stand-in for NVML."""

import pytest

import serving
from gpu_machine import GpuMachine
from serving import is_alive, wait_for

server = serving.server

FOREVER = "exec sleep 600"
LOST, MISMATCH, UNKNOWN = 15, 18, 999


@pytest.fixture
def machine(server, build):
    return GpuMachine(server, build)


def owning(gpus):
    return {"teams": {"a": {"guarantee": gpus}}}


def submit(server, *arguments, script=FOREVER):
    return server.submit(script, "--team", "a", *arguments)


def test_each_mig_instance_goes_to_a_job_of_its_own(machine):
    service = machine.start({"teams": {"a": {}}}, "mig=7", "")
    script = "echo $CUDA_VISIBLE_DEVICES >> seen; " + FOREVER
    jobs = [submit(service, "--model", "1g.10gb", script=script) for _ in range(8)]
    slices = [uuid for uuid in machine.gpus("uuid") if uuid.startswith("MIG-")]
    assert sorted(service.wait_lines("seen", 7)) == sorted(slices) and len(slices) == 7
    assert machine.place(submit(service, "--model", "H100")) == [1]
    assert service.job(jobs[7])["state"] == "waiting"


def test_partitioning_a_card_needs_no_restart(machine):
    service = machine.start({"teams": {"a": {}}}, "", "")
    first, second = submit(service), submit(service)
    assert [machine.place(first), machine.place(second)] == [[0], [1]]
    service.cli("cancel", first)
    service.wait_state(first, "cancelled")
    machine.load("mig", "")
    machine.until_gpus("fault", 0)
    machine.load("mig=2", "")
    wait_for(lambda: len(machine.gpus("model")) == 3, "the instances")
    assert [machine.place(submit(service)) for _ in range(2)] == [[0], [2]]
    assert service.history(second) == ["submitted", "started"]


@pytest.mark.parametrize("link", ["nvlink", "switch", "numa"])
def test_a_job_gets_gpus_that_are_close_and_leaves_the_others_together(machine, link):
    service = machine.start(owning(6), *(f"{link}={island}" for island in (1, 2, 3, 1, 2, 3)))
    assert [machine.place(submit(service, "--gpus", gpus)) for gpus in (1, 2, 1, 2)] == [
        [0], [1, 4], [3], [2, 5]]


def test_nvlink_counts_most_and_closeness_makes_nobody_wait(machine):
    service = machine.start(owning(4), "nvlink=1,switch=1", "switch=1", "nvlink=1", "")
    assert [machine.place(submit(service, "--gpus", 2)) for _ in range(2)] == [[0, 2], [1, 3]]


def test_a_failed_gpu_is_avoided_until_it_is_well(machine):
    service = machine.start(owning(8), *[""] * 8)
    machine.load(*["ecc=1" if index == 2 else "" for index in range(8)])
    machine.until_gpus("fault", 2)
    jobs = [submit(service) for _ in range(8)]
    assert sorted(machine.place(job)[0] for job in jobs[:7]) == [0, 1, 3, 4, 5, 6, 7]
    assert service.job(jobs[7])["state"] == "waiting"
    assert "GPU 2 is taken out of use" in service.log() and "ECC" in machine.warnings()
    assert "gpuaas_failed_gpus 1" in machine.metrics()

    machine.load(*[""] * 8)
    assert machine.place(jobs[7]) == [2]
    assert [(record["kind"], record["details"]["index"]) for record in machine.audit("gpu")] == [
        ("gpu.failed", 2), ("gpu.recovered", 2)]
    assert "gpuaas_failed_gpus 0" in machine.metrics()


@pytest.mark.parametrize("quirk, words", [
    (None, "no longer lists it"), (f"open={LOST}", "error 15"), (f"open={UNKNOWN}", "error 999"),
    (f"name={LOST}", "error 15"), ("unmapped", "replaced"), ("xid=79", "Xid 79")])
def test_a_job_on_a_gpu_that_fails_is_told_and_left_running(machine, quirk, words):
    service = machine.start({"teams": {"a": {}}}, "", "", "", GPUAAS_XID_REST="2s")
    uuids, models = machine.gpus("uuid"), machine.gpus("model")
    job = submit(service, "--gpus", 2)
    assert machine.place(job) == [0, 1]
    machine.load("", quirk, "")
    wait_for(lambda: "gpu-failed" in service.history(job), "the news")
    assert words in machine.audit("gpu.failed")[0]["message"]
    assert (machine.gpus("uuid"), machine.gpus("model")) == (uuids, models)

    machine.load("", "", "")
    machine.until_gpus("fault")
    assert service.history(job) == ["submitted", "started", "gpu-failed"]
    assert machine.place(submit(service)) == [2]


def test_only_a_fatal_xid_counts_and_a_new_helper_does_not_forget_it(machine):
    machine.start(owning(1), "", "", "")
    machine.let_reports_pass(1)
    machine.load("", "xid=31", "xid=48")
    machine.until_gpus("fault", 2)
    machine.tell_driver(str(UNKNOWN))
    machine.until_gpus("taken", 0, 1, 2)
    machine.load("", "", "")
    machine.until_gpus("taken")
    assert "Xid 48" in machine.gpus("fault")[2]


@pytest.mark.parametrize("driver, words", [
    (str(MISMATCH), "upgraded"), (f"H100,1,0:0,open={UNKNOWN}", "error 999"),
    ("H100,81559,0:0,hang", "late"), ("H100,81559,0:0,crash", "died")])
def test_trouble_with_the_driver_only_stops_new_placements(machine, driver, words):
    rules = {"teams": {"a": {"guarantee": 3}, "b": {}}}
    service = machine.start(rules, "", "", "", GPUAAS_PROBE_TIMEOUT="5")
    running = [submit(service), service.submit(FOREVER, "--team", "b")]
    for job in running:
        machine.place(job)
    machine.tell_driver(driver)
    wait_for(lambda: words in machine.warnings(), "the warning")
    waiting, claimant = submit(service), submit(service)
    service.wait_state(submit(service, "--gpus", 0, script="true"), "succeeded")
    assert service.job(waiting)["state"] == "waiting"
    assert "not known to be empty" in service.cli("why", waiting).stdout.replace("\n", " ")
    assert [service.history(job) for job in running] == [["submitted", "started"]] * 2
    assert machine.gpus("fault") == [None] * 3

    machine.load("", "", "")
    assert machine.place(waiting) == [2] and machine.place(claimant) == [1]


def test_a_gpu_whose_processes_cannot_be_listed_is_not_given_out(machine):
    service = machine.start(owning(2), f"list={UNKNOWN}", "list=3")
    assert machine.place(submit(service)) == [1]
    assert "cannot list its processes" in machine.gpus("taken")[0]


@pytest.mark.parametrize("driver", ["hang", str(MISMATCH)])
def test_a_service_starts_and_keeps_its_jobs_while_the_driver_is_unwell(machine, driver):
    service = machine.start(owning(2), "", "")
    job = submit(service, script="echo $$ > pid; " + FOREVER)
    pid = service.wait_pid("pid")
    service.kill()
    machine.start(owning(2), "", "", NVML_STANDIN_DRIVER=driver, GPUAAS_PROBE_TIMEOUT="1h")
    waiting = submit(service)
    machine.until_gpus("taken", 0, 1)
    assert is_alive(pid) and service.job(job)["tier"] == "guaranteed"
    service.cli("cancel", job)
    service.wait_state(job, "cancelled")
    assert service.job(waiting)["state"] == "waiting"
