"""`gpuaas simulate`: its inputs, summary and events. test_scenarios.py has what it decides."""

import json
import os
import pty
import random
import subprocess

import pytest

import audit
from conftest import ROOT

POLICY = "teams: {owner: {guarantee: 4}, guest: {}}\npriorities: {urgent: 100}\n"
NODES = "name,model,gpus\nn1,NVIDIA H100 80GB HBM3,4\n"
HEADER = "id,team,submit,duration,gpus"
# The guest runs 90m and has saved 1h, stops for 1m, waits 1h, restarts for 6m, and runs 1h more.
STORY = f"""{HEADER},checkpoint,stop_delay,restart_cost
g1,guest,0,2h,4,1h,1m,6m
o1,owner,90m,1h,2,,,
"""
FILES = ("--policy", "policy.yaml", "--nodes", "nodes.csv", "--jobs", "jobs.csv")


@pytest.fixture
def write(tmp_path):
    def files(jobs=STORY, nodes=NODES, policy=POLICY):
        for name, text in (("jobs.csv", jobs), ("nodes.csv", nodes), ("policy.yaml", policy)):
            (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return files


@pytest.fixture
def simulate(gpuaas, write):
    def run(*options, status=0, **inputs):
        write(**inputs)
        return gpuaas("simulate", *FILES, *options, status=status)
    return run


@pytest.fixture
def events(simulate, tmp_path):
    def run(*options, **inputs):
        simulate("--events", "events.jsonl", *options, **inputs)
        return [json.loads(line) for line in (tmp_path / "events.jsonl").read_text().splitlines()]
    return run


def test_the_table(simulate):
    result = simulate()
    assert [line.split() for line in result.stdout.splitlines()[1:4]] == [
        ["owner", "1", "1", "1m", "1m", "2.0", "0.0", "0", "0.0"],
        ["guest", "1", "1", "1h", "1h", "0.0", "10.5", "1", "2.5"],
        ["TOTAL", "2", "2", "30m30s", "1h", "2.0", "10.5", "1", "2.5"]]
    assert result.stderr == ""


def test_the_json(simulate):
    summary = json.loads(simulate("--json").stdout)
    assert summary["teams"][1] == {
        "name": "guest", "jobs": 1, "finished": 1, "rejected": 0, "unfinished": 0,
        "mean_wait_s": 3600, "p99_wait_s": 3600, "guaranteed_gpu_hours": 0,
        "borrowed_gpu_hours": 10.467, "preemptions": 1, "lost_gpu_hours": 2.467,
        "lost_percent": 23.567}
    assert (summary["jobs"], summary["mean_wait_s"], summary["end_time_s"]) == (2, 1830, 13020)


def test_gpu_hours_follow_a_change_of_tier(simulate):
    summary = json.loads(simulate("--json", nodes="name,model,gpus\nn1,T4,8\n",
                                  jobs=f"{HEADER}\na,owner,0,1h,4\nb,owner,0,3h,4\n").stdout)
    assert (summary["guaranteed_gpu_hours"], summary["borrowed_gpu_hours"]) == (12, 4)


def test_gpu_hours_count_further_replicas_and_whole_nodes(simulate):
    summary = json.loads(simulate("--json", nodes="name,model,gpus\nn1,T4,4\nn2,T4,4\n", jobs=(
        f"{HEADER},max_replicas,exclusive\ne,owner,0,4h,2,4,\nx,guest,2h,1h,1,,yes\n")).stdout)
    assert [(team["guaranteed_gpu_hours"], team["borrowed_gpu_hours"])
            for team in summary["teams"]] == [(4, 4), (0, 4)]


def test_a_resize_says_who_took_the_replicas(events):
    seen = [event for event in events(jobs=f"{HEADER},max_replicas\ne,guest,0,9h,1,4\n"
                                           "o,owner,1h,1h,2,\n") if event["event"] == "resize"]
    assert [(event["time"], len(event["placement"]), event.get("for"), event.get("reason"))
            for event in seen] == [(0, 4, None, None), (3600, 2, "o", "reclaim"),
                                   (7200, 4, None, None)]
    assert {replica["tier"] for replica in seen[0]["placement"]} == {"borrowed"}


@pytest.mark.parametrize("columns, cells, words", [
    ("exclusive", "1,maybe", "column 'exclusive': 'maybe' is neither yes nor no"),
    ("replicas,max_replicas", "1,4,2", "column 'max_replicas': '2' is out of range"),
    ("require_topology", "1,rakc", "did you mean 'rack'"),
    ("require_topology,prefer_topology", "1,zone,rack", "but not both"),
    ("gpu_memory_mib", "10G,5", "gives the memory already"),
    ("grace", "0G,", "at least 1M"),
    ("grace", "1,soon", "column 'grace'"),
])
def test_mistakes_in_further_columns_are_explained(simulate, columns, cells, words):
    said = simulate(jobs=f"{HEADER},{columns}\nj,guest,0,1h,{cells}\n", status=2).stderr
    assert "jobs.csv:2:" in said and words in said


def test_a_level_cannot_take_the_name_of_a_column(simulate):
    assert "rename the level" in simulate(policy=POLICY + "topology: {model: a/b}", status=2).stderr


def test_the_events(events):
    seen = [event for event in events() if event["event"] != "wait"]
    assert [(event["time"], event["event"], event["job"]) for event in seen] == [
        (0, "start", "g1"), (5400, "preempt", "g1"), (5460, "stop", "g1"), (5460, "start", "o1"),
        (9060, "finish", "o1"), (9060, "start", "g1"), (13020, "finish", "g1")]
    assert seen[0]["placement"] == [{"node": "n1", "gpus": [0, 1, 2, 3]}]
    assert (seen[1]["for"], seen[1]["reason"]) == ("o1", "reclaim")
    assert seen[1]["message"] == "team owner is taking back GPUs that it owns: job o1 needs 2 GPUs"


def test_a_failed_node_and_its_shortfall_are_told(events):
    seen = events(nodes="name,model,gpus,down_at,up_at\nn1,T4,4,10,20\n",
                  jobs=f"{HEADER}\na,owner,0,1h,4\n")
    assert [(event["event"], event.get("healthy_gpus")) for event in seen
            if event["time"] == 10 and event["event"] != "wait"] == [
        ("node-down", None), ("preempt", None), ("stop", None), ("shortfall", 0)]
    assert "whole again" in [event for event in seen if event["event"] == "shortfall"][1]["message"]
    assert not any("for" in event for event in seen)


def test_named_priorities_and_parts_of_model_names(events):
    seen = events(jobs=f"{HEADER},priority,model\na,owner,0,1,4,,\nb,owner,0,1,4,urgent,B200|h100")
    assert [event["job"] for event in seen if event["event"] == "start"] == ["b", "a"]


def test_jobs_that_do_not_finish_are_explained(simulate):
    inputs = {"jobs": f"""{HEADER},model
        odd1,guest,0,1h,1,H10
        odd2,guest,0,1h,1,B200
        runs,guest,0,9h,4,
        waits,guest,1,1h,1,
        late,guest,3h,1h,1,
        """}
    text = simulate("--until", "2h", **inputs).stdout
    assert ("2 jobs rejected (no-such-model), such as odd1: no GPU is of model 'H10'; "
            "did you mean 'H100'?") in text
    summary = json.loads(simulate("--until", "2h", "--json", **inputs).stdout)
    assert [(entry["outcome"], entry["reason"], entry["jobs"])
            for entry in summary["not_finished"]] == [
        ("rejected", "no-such-model", 2), ("unfinished", "still-running", 1),
        ("unfinished", "no-idle-gpus", 1), ("unfinished", "not-yet-submitted", 1)]
    assert (summary["jobs"], summary["finished"], summary["borrowed_gpu_hours"]) == (5, 0, 8)


def test_until_includes_its_instant(events):
    assert events("--until", "9060")[-1]["time"] == 9060
    assert events("--until", "9059")[-1]["time"] == 5460


def test_the_run_ends_when_a_node_never_returns(simulate):
    summary = json.loads(simulate("--json", nodes="name,model,gpus,down_at\nn1,T4,4,1h\n").stdout)
    assert (summary["finished"], summary["unfinished"]) == (0, 2)


def test_no_jobs(simulate):
    assert json.loads(simulate("--json", jobs=HEADER).stdout)["jobs"] == 0


PLAIN = f"{HEADER},time_limit\na,owner,0.5,90.25,0.5,1h\nb,guest,1,60,4,\n"


@pytest.mark.parametrize("saved", [
    pytest.param(PLAIN.encode("utf-8-sig"), id="bom"),
    pytest.param(PLAIN.replace(",", "\t").encode("utf-16"), id="utf-16-tabs"),
    pytest.param(PLAIN.replace("\n", "\r\n"), id="crlf"),
    pytest.param(PLAIN.replace("\n", "\r"), id="cr"),
    pytest.param(PLAIN.replace(",", ";").replace(".", ","), id="decimal-commas"),
    pytest.param(PLAIN.replace("0.5", '"0,5"'), id="quoted-decimal-commas"),
    pytest.param(PLAIN.replace(",", " ,\u00a0"), id="spaces"),
    pytest.param(PLAIN.replace("\n", ",,\n\n,,,\n"), id="blank-rows-and-columns"),
    pytest.param(f'Jobs of "May", by team\n\n{PLAIN}', id="title"),
    pytest.param("Time Limit,GPUs,Duration,Submit,Team,ID\n1h,.5,90.25,.5,owner,a\n,4,1m,1,guest,b",
                 id="other-headings"),
])
def test_however_the_jobs_are_saved(events, saved):
    assert events(jobs=saved) == events(jobs=PLAIN)


def test_what_is_passed_over_gets_a_warning(simulate):
    warnings = simulate(jobs=f"{HEADER},comment\na,owner,0,1,1\nb,owner,0,1,1\n").stderr
    assert warnings.splitlines() == [
        "gpuaas: warning: jobs.csv:1: ignoring the unknown column 'comment'",
        "gpuaas: warning: jobs.csv:2: the row has 5 cells and the header 6; in such rows the last "
        "columns are taken as empty"]


@pytest.mark.parametrize("name, text, words", [
    ("jobs", "", "1: there is no header; the file needs a header with at least " + HEADER),
    ("jobs", "id,team,submit,gpus\n", "1: there is no column 'duration'"),
    ("jobs", f"{HEADER},replica\n", "1: unknown column 'replica'; did you mean 'replicas'?"),
    ("jobs", f"{HEADER},GPUs\n", "1: there are two columns 'gpus'"),
    ("jobs", f"{HEADER}\na,ownr,0,1,1", "2: column 'team': the policy has no team 'ownr'; did you"),
    ("jobs", f"{HEADER}\na,owner,0,1,1\n\na,owner,0,1,1", "4: column 'id': 'a' is on line 2 too"),
    ("jobs", f"{HEADER}\na,owner,0,1,{10**12}", "2: column 'gpus': '1000000000000' is out of"),
    ("jobs", f"{HEADER}\na,owner,0,1,1.5", "2: column 'gpus': a replica cannot have 1.5 GPUs"),
    ("jobs", f"{HEADER}\na,owner,0,1", "2: column 'gpus': it is empty"),
    ("jobs", f"{HEADER}\na,owner,0,1,0,5", "2: the row has 6 cells and the header 5"),
    ("jobs", f"{HEADER}\na,owner,-1,1,1", "2: column 'submit': '-1' is not a duration"),
    ("jobs", f'{HEADER}\n"a\nb",owner,0,1,1\nc,owner,0,x,1', "4: column 'duration'"),
    ("jobs", f'{HEADER}\n"a,owner,0,1,1\nb,owner,0,1,1', "2: a quote is misplaced"),
    ("jobs", f'{HEADER}\na,owner,0,"1,500",1', "2: column 'duration': the ',' in '1,500' could"),
    ("jobs", "id;team;submit;duration;gpus\na;owner;0;1.500;1", "2: column 'duration': the '.'"),
    ("jobs", f"{HEADER},memory_mib\na,owner,0,1,1,16.000", "2: column 'memory_mib': the '.'"),
    ("jobs", f"{HEADER},replicas\na,owner,0,1,1,0", "2: column 'replicas': '0' is out of range"),
    ("jobs", f"{HEADER},class\na,owner,0,1,1,protect", "2: column 'class': there is no class"),
    ("jobs", f"{HEADER},priority\na,owner,0,1,1,urgnt", "2: column 'priority': the policy has no"),
    ("jobs", f"{HEADER},checkpoint\na,owner,0,9d,1,0.001", "2: column 'checkpoint': the job would"),
    ("jobs", f"{HEADER}\r\n\r\n\xe9,owner,0,1,1".encode("latin-1"), "3: byte 0xe9 is not valid"),
    ("nodes", "name,model,gpus\nn,T4,4\nn,T4,4", "3: column 'name': 'n' is on line 2 too"),
    ("nodes", "name,model,gpus\nn,,4", "2: column 'model': a node with GPUs needs one model"),
    ("nodes", "name,model,gpus\nn,T4,4.5", "2: column 'gpus': '4.5' is not a whole number"),
    ("nodes", "name,model,gpus,up_at\nn,T4,4,1h", "2: column 'up_at': a node can return only"),
])
def test_bad_input_is_explained_and_changes_nothing(simulate, tmp_path, name, text, words):
    (tmp_path / "events.jsonl").write_text("earlier")
    result = simulate("--events", "events.jsonl", status=2, **{name: text})
    assert result.stderr.startswith(f"gpuaas: {name}.csv:{words}")
    assert result.stdout == ""
    assert (tmp_path / "events.jsonl").read_text() == "earlier"


def test_a_policy_that_promises_too_much_is_refused(simulate):
    assert "the hardware has 2" in simulate(nodes="name,model,gpus\nn,T4,2", status=2).stderr


def test_wrong_usage(simulate, gpuaas, tmp_path):
    assert "--policy FILE is required" in gpuaas("simulate", status=2).stderr
    assert "--until needs a time" in simulate("--until", "soon", status=2).stderr
    assert "cannot write events to no/e" in simulate("--events", "no/e", status=2).stderr
    assert "would overwrite the --jobs file" in simulate("--events", "./jobs.csv", status=2).stderr
    assert (tmp_path / "jobs.csv").read_text() == STORY


def test_a_full_disk_is_a_failure(simulate):
    assert "No space left" in simulate("--events", "/dev/full", status=1).stderr


def test_names_cannot_steer_the_terminal(simulate, events):
    jobs = f"{HEADER}\n\x1b[2J,guest,0,1,9\n"
    assert "Job \\x1b[2J rejected" in simulate(jobs=jobs).stdout
    assert events(jobs=jobs)[0]["job"] == "\x1b[2J"


def test_a_terminal_gets_a_progress_bar_that_is_then_erased(program, write, tmp_path):
    write()
    screen, terminal = pty.openpty()
    subprocess.run([program, "simulate", *FILES], cwd=tmp_path, stdout=subprocess.DEVNULL,
                   stderr=terminal, env=os.environ | {"TERM": "xterm"}, timeout=120, check=True)
    os.close(terminal)
    shown = os.read(screen, 65536)
    os.close(screen)
    assert b"0 of 2 jobs" in shown
    assert shown.endswith(b"\r\x1b[K")


def test_the_example(gpuaas):
    examples = ROOT / "examples"
    summary = json.loads(gpuaas(
        "simulate", "--policy", examples / "policy.yaml", "--nodes", examples / "nodes.csv",
        "--jobs", examples / "synthetic-jobs.csv", "--json").stdout)
    assert summary["finished"] == summary["jobs"] == 20
    assert summary["preemptions"] > 0


@pytest.mark.parametrize("seed", range(8))
def test_the_summary_agrees_with_an_audit_of_the_events(program, tmp_path, seed):
    pick = random.Random(seed).choice
    policy = {"teams": {"a": {"guarantee": 12}, "b": {"guarantee": 8}, "c": {}},
              "preemption": {"grace": 60, "min_runtime": pick([0, 100])}}
    nodes = [{"name": f"n{n}", "model": "T4", "gpus": 8} for n in range(3)]
    nodes[0] |= {"down_at": pick(range(0, 5000, 50)), "up_at": 6000}
    jobs = [{"id": f"j{n}", "team": pick("abc"), "submit": pick(range(0, 10000, 50)),
             "duration": pick(range(0, 1000, 50)), "gpus": pick([0.5, 1, 2, 4, 8]),
             "replicas": pick([1, 1, 2]), "priority": pick([0, 0, 1]),
             "time_limit": pick(["", 500]), "stop_delay": pick([0, 50, 500]),
             "checkpoint": pick(["", 100]), "restart_cost": pick([0, 50]),
             "max_wait": pick(["", "", 0, 200])} for n in range(150)]
    run = audit.simulate(program, tmp_path, policy, nodes, jobs)
    figures = run.figures()
    assert figures["preemptions"] > 0
    assert run.summary["unfinished"] == 0
    assert {key: run.summary[key] for key in figures} == pytest.approx(figures, abs=0.001)


@pytest.mark.parametrize("seed", range(12))
def test_an_audit_passes_features_combined_at_random(program, tmp_path, seed):
    pick = random.Random(seed).choice
    times = range(1, 20000)
    budget = {"gpu_hours": pick(range(1, 40)), "per": "week",
              "then": pick(["stop-borrowing", "stop-starting"])}
    policy = {"teams": {"a": {"guarantee": pick([12, "1x8", "2x4"])}, "b": {"guarantee": 8},
                        "c": {}},
              "bookings": [{"team": pick("abc"), "gpus": pick([2, 8, 12]), "from": pick(times),
                            "until": 20000 + pick(times)}]}
    policy["teams"][pick("abc")]["budget"] = budget
    nodes = [{"name": f"n{n}", "model": "H100", "gpus": gpus, "gpu_memory_mib": 81920,
              "rack": pick("xy")} for n, gpus in enumerate([8, 8, 8, 8, 4])]
    pick(nodes).update(down_at=pick(times), up_at=30000)
    jobs = [{"id": f"j{n}", "team": pick("abc"), "submit": pick(times), "duration": pick(times),
             "gpus": pick([0, 1, 2, 4, 8, "10G"]), "replicas": pick([1, 1, 2]),
             "max_replicas": pick(["", 2, 6]), "exclusive": pick(["yes", *7 * [""]]),
             "requeue": pick(["no", "", "", ""]), "grace": pick(["", 300, 600]),
             "stop_delay": pick([0, 60, 900]), "checkpoint": pick([0, 1000]),
             "restart_cost": pick([0, 100]), "priority": pick([0, 0, 5]),
             "class": pick(["", "", "", "opportunistic", "protected"]),
             pick(["require_topology", "prefer_topology"]): pick(["", "", "rack"])}
            for n in range(30)]
    run = audit.simulate(program, tmp_path, policy, nodes, jobs)
    figures = run.figures()
    assert any(event["event"] == "resize" for event in run.events)
    assert run.summary["unfinished"] == 0
    assert {key: run.summary[key] for key in figures} == pytest.approx(figures, abs=0.001)
