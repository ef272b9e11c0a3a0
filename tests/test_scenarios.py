"""Runs each scenario in scenarios/ through the real program; audit.py judges its events.

A scenario has `teams`, `nodes` and `jobs`, and may set any other section of a policy.
Every job must finish, unless it is expected to be `rejected`. `preemptions` is their exact number.
`expect` gives, for one or more job ids, values of what observe() returns; a time with `_by`
after its name is a deadline.
"""

import csv
import math
from pathlib import Path

import pytest
import yaml

import audit

PINNED = {
    "preemption": {"grace": "10m", "min_runtime": 0, "rebalance_after": "never"},
    "queueing": {"hold_after": "never"},
}
NOT_POLICY = ("nodes", "jobs", "expect", "preemptions")
TIMES = ("start", "last_start", "finish")
SCENARIOS = [
    pytest.param(scenario, id=name)
    for path in sorted((Path(__file__).parent / "scenarios").glob("*.yaml"))
    for name, scenario in yaml.safe_load(path.read_text()).items()
]


def table(text):
    return list(csv.DictReader(text.strip().splitlines(), restval=""))


def observe(run, job):
    def told(field, *kinds):
        return [event[field] for event in run.events
                if event.get("job") == job.id and event["event"] in kinds]

    first, last = (job.starts[0], job.starts[-1]) if job.starts else ({}, {})
    return {
        "start": first.get("time", math.inf),
        "last_start": last.get("time", math.inf),
        "finish": math.inf if job.finished_at is None else job.finished_at,
        "tier": first.get("tier"),
        "tiers": told("tier", "start", "tier"),
        "model": last.get("model"),
        "node": last["placement"][0]["node"] if last else None,
        "nodes": sorted(replica["node"] for replica in last.get("placement", [])),
        "sizes": [len(placement) for placement in told("placement", "start", "resize")],
        "preempted": len(job.notices),
        "notices": told("reason", "preempt"),
        "waits_for": next(iter(told("reason", "wait")), None),
        "last_waits_for": next(reversed(told("reason", "wait")), None),
        "rejected": job.state == "rejected",
        "rejected_for": next(iter(told("reason", "reject")), None),
    }


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_scenario(scenario, program, tmp_path):
    policy = {key: pinned | scenario.get(key, {}) for key, pinned in PINNED.items()}
    sections = {key: value for key, value in scenario.items() if key not in NOT_POLICY}
    run = audit.simulate(program, tmp_path, sections | policy,
                         table(scenario["nodes"]), table(scenario["jobs"]))

    rejected = {name for names, expected in scenario["expect"].items()
                for name in names.split() if expected.get("rejected")}
    assert {job.id: job.state for job in run.jobs.values()} == {
        name: "rejected" if name in rejected else "finished" for name in run.jobs}
    for names, expected in scenario["expect"].items():
        for name in names.split():
            seen = observe(run, run.jobs[name])
            for key, value in expected.items():
                fact = key.removesuffix("_by")
                wanted = audit.seconds(value) if fact in TIMES else value
                assert seen[fact] == wanted if fact == key else seen[fact] <= wanted, (name, key)

    figures = run.figures()
    if "preemptions" in scenario:
        assert figures["preemptions"] == scenario["preemptions"]
    assert {key: run.summary[key] for key in figures} == pytest.approx(figures, abs=0.001)
