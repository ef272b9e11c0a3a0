"""Runs each bench/measure_NAME.py, whose measure(folder) yields figures."""

import argparse
import importlib
import os
import sys
import tempfile
from pathlib import Path

from .figures import Unavailable

NAMES = sorted(path.stem.removeprefix("measure_")
               for path in Path(__file__).parent.glob("measure_*.py"))


def run(name: str) -> bool:
    """Whether it ran and met all of its targets."""
    print(f"== {name}", flush=True)
    met = True
    with tempfile.TemporaryDirectory(prefix="gpuaas-bench-") as folder:
        try:
            for figure in importlib.import_module(f"bench.measure_{name}").measure(Path(folder)):
                print(figure, flush=True)
                met &= figure.met
        except Unavailable as reason:
            print(f"NOT MEASURED: {reason}", flush=True)
            return False
    return met


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m bench")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of: {' '.join(NAMES)}")
    names = parser.parse_args().names or NAMES
    for unknown in sorted(set(names) - set(NAMES)):
        parser.error(f"there is no benchmark {unknown!r}; there are: {' '.join(NAMES)}")
    # This machine's own settings must not steer a benchmark to a service that is in use.
    for variable in ("KUBECONFIG", "GPUAAS_SOCKET", "GPUAAS_CONFIG_DIR"):
        os.environ[variable] = os.devnull
    short = [name for name in names if not run(name)]
    if short:
        print(f"Missed a target, or not measured: {' '.join(short)}", file=sys.stderr)
    return 1 if short else 0


sys.exit(main())
