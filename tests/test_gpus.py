"""Finding GPUs, through the stand-in for NVML in standins/nvidia-ml.c."""

import json
import os
import subprocess

import pytest

from standins.nvml import machine_with

NOT_SUPPORTED, NO_PERMISSION, NOT_LOADED, LOST, MISMATCH, UNKNOWN = 3, 4, 9, 15, 18, 999


@pytest.fixture
def probe(gpuaas, build):
    def run(*cards, **options):
        result = gpuaas("probe-gpus", env=machine_with(build, *cards, **options))
        return json.loads(result.stdout)["gpus"]
    return run


def column(gpus, key):
    return [gpu[key] for gpu in gpus]


def test_a_card_is_described(probe):
    assert probe("NVIDIA H100 80GB HBM3,81559,0:1b") == [{
        "index": 0, "uuid": "GPU-00000000-001b-0000-0000-000000000000",
        "model": "NVIDIA H100 80GB HBM3", "memory_mib": 81559, "fault": None,
        "utilisation": 0, "card": "GPU-00000000-001b-0000-0000-000000000000", "minor": 0,
        "gpu_instance": None, "compute_instance": None, "xid": None, "used_mib": 0, "doubt": None,
        "islands": [1, 1, 1], "processes": []}]


def test_indexes_follow_the_pci_bus(probe):
    gpus = probe("d,1,10000:01", "b,1,0:c1", "c,1,1:00", "a,1,0:0a")
    assert column(gpus, "model") == ["a", "b", "c", "d"]
    assert column(gpus, "index") == [0, 1, 2, 3]


@pytest.mark.parametrize("call", ["open", "uuid", "name", "pci", "memory", "mode", "rates"])
def test_a_lost_card_keeps_its_place_and_hides_no_other(probe, call):
    gpus = probe("c,1,0:3", f"b,1,0:2,{call}={LOST}", "a,1,0:1")
    assert column(gpus, "fault") == [None, f"the driver reports: error {LOST}", None]
    assert column(gpus, "model")[::2] == ["a", "c"]


def test_cards_that_do_not_answer_can_still_be_told_apart(probe):
    gpus = probe(f"a,1,0:1,open={UNKNOWN}", f"b,1,0:2,open={UNKNOWN}")
    assert column(gpus, "uuid") == ["UNKNOWN-GPU-0", "UNKNOWN-GPU-1"]
    assert column(gpus, "model") == [None, None]


def test_a_denied_card_takes_no_index_from_the_usable_ones(probe):
    gpus = probe(f"a,1,0:1,open={NO_PERMISSION}", "b,1,0:2", "c,1,0:3")
    assert column(gpus, "model") == ["b", "c", None]
    assert gpus[2]["fault"]


@pytest.mark.parametrize("result", [NOT_SUPPORTED, NO_PERMISSION, UNKNOWN])
def test_a_card_that_keeps_its_details_to_itself_is_usable(probe, result):
    [gpu] = probe(f"NVIDIA GB10,128,0:1,memory={result},pci={result},mode={result},mig")
    assert (gpu["model"], gpu["memory_mib"], gpu["fault"]) == ("NVIDIA GB10", None, None)


def test_mig_instances_leave_whole_cards_their_numbers(probe):
    gpus = probe("A100,81920,0:1,mig=2,minor=5", "T4,15360,0:2", "A30,24576,0:3,mig=1,plain")
    assert column(gpus, "model") == ["A100 MIG 1g.10gb", "T4", "A30 MIG 10gb", "A100 MIG 1g.10gb"]
    assert [uuid[:3] for uuid in column(gpus, "uuid")] == ["MIG", "GPU", "MIG", "MIG"]
    assert column(gpus, "minor") == [5, 1, 2, 5]
    assert column(gpus, "gpu_instance") == [7, None, 7, 8]
    assert column(gpus, "utilisation") == [None, 0, None, None]


@pytest.mark.parametrize("entries", ["", ",long"])
def test_processes_are_listed_once_each(probe, entries):
    sleepers = [subprocess.Popen(["sleep", "600"]) for _ in range(3)]
    try:
        a, b, gone = (sleeper.pid for sleeper in sleepers)
        sleepers[2].kill()
        os.waitid(os.P_PID, gone, os.WEXITED | os.WNOWAIT)
        [gpu] = probe(f"T4,1,0:1,process={a}:70,process={b}:-1,process={gone}:5,display={a}:70"
                      + entries)
    finally:
        for sleeper in sleepers:
            sleeper.kill()
            sleeper.wait()
    assert [(int(found["id"].split(".")[0]), found["memory_mib"], found["name"])
            for found in gpu["processes"]] == [(a, 70, "sleep"), (b, None, "sleep"),
                                               (gone, 5, None)]


def test_mig_with_no_instances_is_a_fault(probe):
    gpus = probe("A100,40960,0:1,mig", "A100,40960,0:2")
    assert "it has no instances" in gpus[0]["fault"]
    assert gpus[1]["fault"] is None


def test_utilisation_is_unknown_unless_the_driver_vouches_for_it(probe):
    gpus = probe("a,1,0:1,load=87", f"b,1,0:2,rates={NOT_SUPPORTED}", "c,1,0:3,mig",
                 "d,1,0:4,load=101")
    assert column(gpus, "utilisation") == [87, None, None, None]
    assert gpus[1]["fault"] is None


def test_the_drivers_own_output_stays_out_of_the_report(probe):
    assert column(probe("T4,15360,0:1", start="chatter"), "model") == ["T4"]


def test_a_name_that_is_not_utf8_is_kept(probe):
    assert column(probe(os.fsdecode(b"T4\xff,1,0:1")), "model") == ["T4\ufffd"]


def refusal(gpuaas, environment, status=1):
    """What a service says when it can't start on this machine."""
    return gpuaas("serve", "--state", "state", env=environment, status=status).stderr


@pytest.mark.parametrize("start, words", [
    ("", ["no GPU", "--fake-gpus"]),
    (NOT_LOADED, ["not loaded", "--fake-gpus"]),
    (MISMATCH, ["upgraded", "reboot"]),
    (NO_PERMISSION, ["/dev/nvidia"]),
    (UNKNOWN, [f"error {UNKNOWN}", "nvidia-smi"]),
    ("crash", ["crashed (Aborted)", "dmesg"])])
def test_a_driver_with_no_gpus_to_give_is_explained(gpuaas, build, start, words):
    message = refusal(gpuaas, machine_with(build, start=start))
    assert all(word in message for word in words), message


def test_no_driver_points_to_fake_gpus(gpuaas, tmp_path):
    # A library that can't be loaded ends the search, also on a machine that has a real one.
    (tmp_path / "libnvidia-ml.so.1").touch()
    message = refusal(gpuaas, os.environ | {"LD_LIBRARY_PATH": str(tmp_path)})
    assert "no NVIDIA driver" in message and "--fake-gpus" in message


def test_a_driver_that_hangs_costs_only_an_error(gpuaas, build):
    # The probe shares stderr, so this returns only once the probe is gone too.
    hanging = machine_with(build, start="hang") | {"GPUAAS_PROBE_TIMEOUT": "0.5"}
    assert "did not answer within 0.5s" in refusal(gpuaas, hanging)


def test_a_bad_time_limit_is_refused(gpuaas, build):
    environment = machine_with(build, "T4,15360,0:1") | {"GPUAAS_PROBE_TIMEOUT": "soon"}
    assert "GPUAAS_PROBE_TIMEOUT: 'soon'" in refusal(gpuaas, environment, status=2)
