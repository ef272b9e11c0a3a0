"""Finding GPUs, through the stand-in for NVML in standins/nvidia-ml.c."""

import json
import os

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
        "utilisation": 0}]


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


def test_mig_is_a_fault(probe):
    gpus = probe("A100,40960,0:1,mig", "A100,40960,0:2")
    assert "MIG is not supported yet" in gpus[0]["fault"]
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
