"""Our own column, and the check that ends `make test`, on reports from real pytest and CTest."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

TESTS = Path(__file__).parent
COLUMN = "requirements/technologies/gpuaas.yaml"
PRELUDE = """
import os, pytest
def play(name):
    action = os.environ.get(name)
    if action:
        getattr(pytest, action)("<on purpose> & \\x1b")
"""
SUITE = {
    "test_a.py": """
def test_server(): play("server")
@pytest.mark.parametrize("name", ["a.b/c", "other"])
def test_scenario(name): play(name)
""",
    "test_b.py": """
assert "unloadable" not in os.environ
class TestCluster:
    def test_pods(self): play("pods")
""",
}
UNIT = """
#include <stdlib.h>
#include <string.h>
#include "unit.h"
static int is(const char *action) { return getenv("unit") && !strcmp(getenv("unit"), action); }
TEST(first) { if (is("crash")) _Exit(3); }
TEST(holds) { if (is("skip")) skip(); assert_false(is("fail")); }
int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(first), cmocka_unit_test(holds)};
    return cmocka_run_group_tests(tests, NULL, NULL) || is("leak");
}
"""
ALL_PASS = {"OWN-01": "supported", "OWN-02": "partial", "OWN-03": "not-supported",
            "SEC-01": "supported", "SEC-02": "not-supported"}


class Project:
    """A small project that has the sample's requirements and the tests that its proofs name."""

    def __init__(self, folder, program):
        self.folder, self.program = folder, program
        self.results = folder / "results"

    def run(self, *command, **settings):
        environment = {name: value for name, value in os.environ.items()
                       if name != "CI" and not name.startswith(("PYTEST_", "CMOCKA_"))}
        return subprocess.run(command, cwd=self.folder, env=environment | settings, text=True,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=120,
                              check=False)

    def test(self, *options, **settings):
        self.run(sys.executable, "-m", "pytest", "--junitxml", self.results / "pytest.xml",
                 "--continue-on-collection-errors", *options,
                 PYTEST_DISABLE_PLUGIN_AUTOLOAD="1", **settings)
        self.run("ctest", "--output-junit", self.results / "ctest.xml", **settings)
        (self.results / "complete").touch()

    def make(self, mode, status=0, **settings):
        result = self.run("scripts/requirements", mode, self.program, self.results, **settings)
        assert result.returncode == status, result.stdout
        return result.stdout

    def edit(self, name, old, new):
        text = (self.folder / name).read_text()
        assert old in text
        (self.folder / name).write_text(text.replace(old, new, 1))

    def ratings(self, field="status"):
        ratings = yaml.safe_load((self.folder / COLUMN).read_text())["ratings"]
        return {number: rating[field] for number, rating in ratings.items()}


@pytest.fixture(scope="module")
def passed(program, tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    shutil.copytree(TESTS / "requirements/sample", folder / "requirements")
    for name in ("tests", "scripts", "docs"):
        (folder / name).mkdir()
    shutil.copy(TESTS.parent / "scripts/requirements", folder / "scripts")
    (folder / "pytest.ini").write_text("[pytest]\n")
    for name, text in SUITE.items():
        (folder / "tests" / name).write_text(PRELUDE + text)
    subprocess.run([os.environ.get("CC", "cc"), "-xc", "-", "-I", TESTS / "unit", "-lcmocka", "-o",
                    folder / "test_unit"], input=UNIT, text=True, check=True)
    (folder / "CTestTestfile.cmake").write_text("add_test(test_unit ./test_unit)\n")
    project = Project(folder, program)
    project.test()
    project.make("write")
    return folder


@pytest.fixture
def project(passed, program, tmp_path):
    """All of its tests have passed, and its generated files are fresh."""
    return Project(shutil.copytree(passed, tmp_path / "project"), program)


def test_support_needs_tests_on_every_backend_that_applies(project):
    assert project.ratings() == ALL_PASS
    assert project.ratings("note") == {
        "OWN-01": "Tests pass on a server. Tests pass on Kubernetes. Tests pass in the engine.",
        "OWN-02": "Tests pass on a server. No test on Kubernetes.",
        "OWN-03": "No test on a server. No test on Kubernetes. Tests pass in the engine.",
        "SEC-01": "Tests pass on Kubernetes.",
        "SEC-02": "No test on a server. No test on Kubernetes."}
    assert "| gpuaas | " in (project.folder / "docs/PRD.md").read_text()
    project.test()
    project.make("check", CI="true")


@pytest.mark.parametrize("settings, red", [
    ({"server": "fail"}, ["OWN-01"]),
    ({"server": "xfail"}, ["OWN-01"]),
    ({"server": "fail", "unit": "skip"}, ["OWN-01"]),
    ({"other": "fail"}, ["OWN-02"]),
    ({"unloadable": "1"}, ["OWN-01", "SEC-01"]),
    ({"unit": "fail"}, ["OWN-01"]),
    ({"unit": "crash"}, ["OWN-01"]),
    ({"unit": "leak"}, ["OWN-01"]),
])
def test_a_failure_turns_its_rows_red(project, settings, red):
    project.test(**settings)
    output = project.make("check", status=1)
    assert [line.split()[0] for line in output.splitlines() if "-> Not Supported" in line] == red
    assert "make requirements" in output
    assert project.ratings() == ALL_PASS
    project.make("write")
    assert project.ratings() == ALL_PASS | dict.fromkeys(red, "not-supported")
    assert "Failed: " in project.ratings("note")[red[0]]


@pytest.mark.parametrize("settings, lowered", [
    ({"pods": "skip"}, {"OWN-01": "partial", "SEC-01": "not-supported"}),
    ({"unit": "skip"}, {"OWN-01": "partial"}),
    ({"other": "skip"}, {"OWN-02": "not-supported"}),
])
def test_a_skip_proves_nothing_but_fails_only_in_ci(project, settings, lowered):
    project.test(**settings)
    output = project.make("check")
    assert [line.split()[2] for line in output.splitlines()
            if line.startswith("SKIPPED HERE")] == list(lowered)
    project.make("check", status=1, CI="true")
    assert "left as it was" in project.make("write", status=1)
    assert project.ratings() == ALL_PASS
    project.make("write", CI="true")
    assert project.ratings() == ALL_PASS | lowered


def test_a_skip_excuses_no_other_row(project):
    project.test(pods="skip", other="fail")
    assert "Owned work is safe: Partially Supported -> Not" in project.make("check", status=1)


@pytest.mark.parametrize("file, old, new, message", [
    (COLUMN, "OWN-02: {status: partial", "OWN-02: {status: supported",
     "OWN-02 Owned work is safe: Supported -> Partially Supported"),
    (COLUMN, "ratings:", "<<<<<<< ours\nratings:", "gpuaas.yaml is not what these results give"),
    ("docs/PRD.md", "Runs are long", "Runs are short", "docs/PRD.md is stale"),
    ("requirements/technologies/acme.yaml", "No calendar", "None", "docs/comparison.md is stale"),
    ("requirements/proofs/server.yaml", "OWN-02", "SEC-02", "Private jobs: Not Supported ->"),
])
def test_stale_files_fail_until_they_are_regenerated(project, file, old, new, message):
    project.edit(file, old, new)
    assert message in project.make("check", status=1)
    project.make("write")
    project.make("check")


@pytest.mark.parametrize("old, new", [("holds", "hold"), ("test_unit", "test_none"),
                                      ("[a.b/c]", "[a]"), ("test_scenario[a.b/c]", "test_scen")])
def test_a_proof_must_name_a_test_that_exists(project, old, new):
    project.edit("requirements/proofs/engine.yaml", old, new)
    for mode in ("check", "write"):
        assert "which is not in the results" in project.make(mode, status=1)
    assert project.ratings() == ALL_PASS


@pytest.mark.parametrize("spoil, message", [
    (lambda project: project.test("-k", "server"), "not in the results"),
    (lambda project: (project.results / "ctest.xml").unlink(), "ctest.xml is missing"),
    (lambda project: (project.results / "complete").unlink(), "one whole run"),
    (lambda project: (project.results / "pytest.xml").touch(), "one whole run"),
    (lambda project: (project.edit("results/pytest.xml", "</testsuites>", ""),
                      (project.results / "complete").touch()), "not a whole JUnit report"),
], ids=["selected", "one-report", "interrupted", "rerun", "cut-short"])
def test_partial_results_are_refused(project, spoil, message):
    spoil(project)
    assert message in project.make("write", status=1)
    assert project.ratings() == ALL_PASS
