"""Finding GPUs, through the stand-in for NVML in standins/nvidia-ml.c."""

import json
import os

import pytest

NOT_SUPPORTED, NO_PERMISSION, NOT_LOADED, LOST, MISMATCH, UNKNOWN = 3, 4, 9, 15, 18, 999


@pytest.fixture
def driver(build):
    """The environment of a machine with these cards."""
    def environment(*cards, start=""):
        return os.environ | {"LD_LIBRARY_PATH": str(build / "tests/standins"),
                             "NVML_STANDIN_GPUS": ";".join(cards),
                             "NVML_STANDIN_DRIVER": str(start)}
    return environment


@pytest.fixture
def probe(gpuaas, driver):
    def run(*cards, **options):
        return json.loads(gpuaas("probe-gpus", env=driver(*cards, **options)).stdout)["gpus"]
    return run


def column(gpus, key):
    return [gpu[key] for gpu in gpus]


def test_a_card_is_described(probe):
    assert probe("NVIDIA H100 80GB HBM3,81559,0:1b") == [{
        "index": 0, "uuid": "GPU-00000000-001b-0000-0000-000000000000",
        "model": "NVIDIA H100 80GB HBM3", "memory_mib": 81559, "fault": None}]


def test_indexes_follow_the_pci_bus(probe):
    gpus = probe("d,1,10000:01", "b,1,0:c1", "c,1,1:00", "a,1,0:0a")
    assert column(gpus, "model") == ["a", "b", "c", "d"]
    assert column(gpus, "index") == [0, 1, 2, 3]


@pytest.mark.parametrize("call", ["open", "uuid", "name", "pci", "memory", "mode"])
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


def test_the_drivers_own_output_stays_out_of_the_report(probe):
    assert column(probe("T4,15360,0:1", start="chatter"), "model") == ["T4"]


def test_a_name_that_is_not_utf8_is_kept(probe):
    assert column(probe(os.fsdecode(b"T4\xff,1,0:1")), "model") == ["T4\ufffd"]


@pytest.mark.parametrize("start, advice", [
    ("", "--fake-gpus"), (NOT_LOADED, "--fake-gpus"), (NOT_LOADED, "driver is not loaded"),
    (MISMATCH, "reboot"), (NO_PERMISSION, "/dev/nvidia"), (UNKNOWN, "nvidia-smi")])
def test_a_driver_with_no_gpus_to_give_is_explained(gpuaas, driver, start, advice):
    result = gpuaas("probe-gpus", env=driver(start=start), status=1)
    assert advice in json.loads(result.stdout)["error"]
