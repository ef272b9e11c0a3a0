"""What every test of the real program shares."""

import os
import subprocess
from pathlib import Path

import pytest

pytest_plugins = ["browser", "cluster", "kube_site"]

ROOT = Path(__file__).resolve().parent.parent
# GLib's slice allocator would hide leaks from the sanitizer.
os.environ["G_SLICE"] = "always-malloc"
# So that no service finds the policy of the machine that runs the tests.
os.environ["GPUAAS_CONFIG_DIR"] = "/dev/null"


@pytest.fixture(scope="session")
def build():
    return Path(os.environ.get("GPUAAS_BUILD", ROOT / "build/strict")).resolve()


@pytest.fixture(scope="session")
def program(build):
    return build / "gpuaas"


@pytest.fixture
def gpuaas(program, tmp_path):
    """Runs the program in the test's folder, and checks its exit status."""
    def run(*arguments, status=0, **options):
        result = subprocess.run([program, *map(str, arguments)], cwd=tmp_path, capture_output=True,
                                text=True, timeout=120, check=False, **options)
        assert result.returncode == status, result.stderr
        return result
    return run
