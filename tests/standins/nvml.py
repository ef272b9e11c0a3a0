"""Steers the stand-in for NVML; nvidia-ml.c says how cards are written."""

import os


def machine_with(build, *cards, start=""):
    """The environment in which the program finds these cards, whatever the machine really has."""
    return os.environ | {"LD_LIBRARY_PATH": str(build / "tests/standins"),
                         "NVML_STANDIN_GPUS": ";".join(cards),
                         "NVML_STANDIN_DRIVER": str(start)}
