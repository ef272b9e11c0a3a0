"""Comparing scenarios with each other and with every team alone. Figures are worked out by hand."""

import json
import os
import random
import resource
import signal
import subprocess
import sys
from collections import defaultdict

import pytest

from conftest import ROOT

HEADER = "id,team,submit,duration,gpus"
TWO_NODES = "name,model,gpus\nn1,H100,4\nn2,H100,4\n"
TWO_OWNERS = """
teams: {a: {guarantee: 4}, b: {guarantee: 4}, guest: {}}
preemption: {min_runtime: 0}
"""
PRICES = "prices: {currency: EUR, guaranteed: 2, borrowed: 1, idle: 0.5}\n"
# Alone, a2 follows a1. Shared, it runs at once on b's node.
GAIN = f"{HEADER}\na1,a,0,2h,4\na2,a,0,2h,4\n"
# a2 borrows b's node for 50m and loses that work. It then waits for a1, which ends at 1h, as it
# would have alone. But now it has to restart, which takes 20m.
LOSS = f"{HEADER},restart_cost\na1,a,0,1h,4,\na2,a,0,1h,4,20m\nb1,b,50m,4h,4,\n"
FILES = ("--policy", "policy.yaml", "--nodes", "nodes.csv", "--jobs", "jobs.csv")
EXAMPLES = ROOT / "examples"
EXAMPLE = ("--jobs", EXAMPLES / "synthetic-month.csv", "--policy", EXAMPLES / "policy.yaml",
           "--policy", EXAMPLES / "policy-cautious.yaml", "--nodes", EXAMPLES / "nodes.csv")


@pytest.fixture
def simulate(gpuaas, tmp_path):
    def run(*options, jobs=GAIN, nodes=TWO_NODES, policy=TWO_OWNERS, other=None, **more):
        files = {"jobs.csv": jobs, "nodes.csv": nodes, "policy.yaml": policy, "other.yaml": other}
        for name, text in files.items():
            (tmp_path / name).write_text(text or "")
        return gpuaas("simulate", *FILES, *(("--policy", "other.yaml") if other else ()), *options,
                      **more)
    return run


@pytest.fixture
def compare(simulate):
    def run(*options, **inputs):
        return json.loads(simulate("--compare", "--json", *options, **inputs).stdout)["comparison"]
    return run


def team(outcome, name):
    return next(each for each in outcome["teams"] if each["name"] == name)


def check(figures, **expected):
    assert {key: figures[key] for key in expected} == pytest.approx(expected, abs=0.002)


def loans(scenario):
    return {(loan["lender"], loan["borrower"]): loan["gpu_hours"] for loan in scenario["loans"]}


def test_a_gain(compare):
    result = compare(policy=TWO_OWNERS + PRICES)
    shared, alone = result["scenarios"][0], result["alone"]
    assert result["conclusion"] == (
        "Sharing cuts the mean wait from 1 h to 0 s, and no job is worse off.")
    check(result, from_s=0, until_s=7200, currency="EUR")
    check(alone, mean_wait_s=3600, p99_wait_s=7200, work_gpu_hours=8, capacity_gpu_hours=16)
    check(team(shared, "a"), mean_wait_s=0, mean_delay_s=-3600, better_off=1, worse_off=0,
          work_gpu_hours=16, gained_gpu_hours=8, beyond_owned_gpu_hours=8, lost_gpu_hours=0)
    check(team(shared, "b"), lent_gpu_hours=8, owned_gpu_hours=8, mean_wait_s=None)
    assert [band["jobs"] for band in alone["waits"]] == [1, 0, 0, 1, 0, 0]
    assert loans(shared) == {("b", "a"): 8}
    assert team(shared, "a")["money"] == {"work": 32, "gained": 16, "lost": 0, "charged": 24}
    assert [team(outcome, "b")["money"]["charged"] for outcome in (alone, shared)] == [4, 0]
    assert "8 more GPU-hours (worth 16 EUR) of work get done in 2 h" in shared["findings"][0]


def test_a_loss_is_told_as_one(compare):
    result = compare(jobs=LOSS, policy=TWO_OWNERS + PRICES)
    shared = result["scenarios"][0]
    assert result["conclusion"] == ("Sharing loses: jobs end 6.7 min later on average than with "
                                    "every team alone, and team a is worse off.")
    check(team(shared, "a"), worse_off=1, worse_off_most_s=1200, worst_job="a2", is_worse_off=True,
          mean_delay_s=600, lost_gpu_hours=4 * 70 / 60, gained_gpu_hours=0)
    check(team(shared, "a")["money"], lost=2 * 4 * 70 / 60)
    check(team(shared, "b"), worse_off=0, is_worse_off=False, lent_gpu_hours=4 * 50 / 60)
    assert "Team a is worse off: its jobs end 10 min later on average than alone." in (
        shared["findings"])


@pytest.mark.parametrize("restart, worse_off", [(300, 0), (301, 1)])
def test_worse_off_means_over_five_minutes(compare, restart, worse_off):
    result = compare(jobs=LOSS.replace("20m", str(restart)))
    assert result["scenarios"][0]["worse_off"] == worse_off


def test_less_work_than_alone_is_a_negative_gain(compare):
    """By 2h, a2 has worked 40m since its restart, and would have finished alone."""
    result = compare("--until", "2h", jobs=LOSS)
    check(team(result["scenarios"][0], "a"), finished=1, compared=1, worse_off=0)
    result = compare("--until", "130m", jobs=LOSS)
    check(team(result["scenarios"][0], "a"), worse_off=1, worse_off_unfinished=1,
          worse_off_most_s=None)
    result = compare(policy="teams: {a: {guarantee: 4, max_time_limit: 1h}}",
                     jobs=f"{HEADER},time_limit\na1,a,0,2h,4,2h\n")
    check(result["scenarios"][0], gained_gpu_hours=-8, worse_off_unfinished=1)
    findings = result["scenarios"][0]["findings"]
    assert "8 fewer GPU-hours of work" in findings[0]
    assert "Team a gets 8 fewer GPU-hours of work done than alone." in findings


def test_a_scenario_gains_nothing_by_leaving_out_the_jobs_that_wait(compare):
    jobs = f"{HEADER}\nsmall,a,0,1h,1\nlarge,a,0,1h,4\nb1,b,0,9h,4\n"
    result = compare(jobs=jobs, other="teams: {a: {guarantee: 2, limit: 2}, b: {guarantee: 4}}")
    first, second = result["scenarios"]
    assert (first["summary"]["mean_wait_s"], second["summary"]["mean_wait_s"]) == (1200, 0)
    for outcome in (result["alone"], first, second):
        check(outcome, compared=2, mean_wait_s=0)
    check(team(second, "a"), worse_off=1, worse_off_unfinished=1, is_worse_off=True)
    assert "It finishes 2 jobs, where A finishes 3." in second["findings"]


def test_a_shorter_time_limit_is_no_early_finish(compare):
    result = compare(other="teams: {a: {guarantee: 4, default_time_limit: 1h}}")
    check(result["scenarios"][1], better_off=0, worse_off=2, worse_off_unfinished=2)


def test_jobs_that_could_never_run_alone_are_counted_apart(compare):
    result = compare(jobs=f"{HEADER},replicas\nwide,a,0,1h,4,2\ng1,guest,1,1h,1,\nhuge,a,0,1h,5,\n")
    check(result["scenarios"][0], impossible_alone=3, made_possible=2, compared=0, better_off=0,
          worse_off=0, mean_wait_s=None, all_jobs_mean_wait_s=3599 / 2)
    assert result["conclusion"] == (
        "No job could run on what its team owns; with sharing, 2 of 3 finish.")


@pytest.mark.parametrize("columns, rows, waits", [
    ("", ["0,1h,3", "1m,1h,2", "2m,1h,1"], [0, 59, 58]),
    (",priority", ["0,1h,4,", "1m,1h,4,", "2m,2h,4,1"], [0, 179, 58]),
    (",class", ["0,1h,4,", "1m,1h,4,opportunistic", "2m,2h,4,"], [0, 179, 58]),
    ("", ["0,1h,3", "0,1h,0.6", "0,2h,0.4", "0,1h,0.1"], [0, 0, 0, 60]),
    (",cpus", ["0,1h,1,10", "0,1h,1,7"], [0, 60]),
    (",exclusive", ["0,1h,1,yes", "0,1h,1,"], [0, 60]),
    (",time_limit", ["0,9h,4,1h", "0,1h,4,"], [0, 60]),
    (",max_wait", ["0,1h,3,", "0,1h,4,10m", "0,1h,1,"], [0, 10]),
    (",model", ["0,1h,4,H100", "0,1h,4,H100", "0,1h,2,T4"], [0, 60, 0]),
], ids="in-order priority opportunistic fractions cpus exclusive limit giving-up pools".split())
def test_alone(compare, columns, rows, waits):
    """The team has half of the large node, so 4 GPUs and 16 CPUs. Waits are in minutes."""
    jobs = f"{HEADER}{columns}\n" + "".join(f"j{n},a,{row}\n" for n, row in enumerate(rows))
    nodes = "name,model,gpus,cpus\nn1,H100,8,32\n" + ("n2,T4,2,\n" if "model" in columns else "")
    owned = "{H100: 4, T4: 2}" if "model" in columns else 4
    alone = compare(jobs=jobs, nodes=nodes, policy=f"teams: {{a: {{guarantee: {owned}}}}}")["alone"]
    check(alone, compared=len(waits), mean_wait_s=60 * sum(waits) / len(waits),
          p99_wait_s=60 * max(waits))


def test_a_group_that_owns_nothing_is_alone_on_its_departments_machines(compare):
    result = compare(policy="teams: {lab: {guarantee: 4}, a: {parent: lab}}")
    check(team(result["alone"], "a"), impossible_alone=0, mean_wait_s=3600)


def test_loans_come_from_unowned_gpus_and_then_in_proportion(compare):
    """Of the 8 GPUs borrowed, 2 are nobody's; a could lend 8 and b 4, so they lend 4 and 2."""
    result = compare(
        nodes="name,model,gpus\nn1,H100,16\n", jobs=f"{HEADER}\nx1,x,0,1h,6\ny1,y,0,1h,2\n",
        policy="teams: {a: {guarantee: 8}, b: {guarantee: 6, lend_limit: 4}, x: {}, y: {}}")
    assert loans(result["scenarios"][0]) == {
        (None, "x"): 1.5, ("a", "x"): 3, ("b", "x"): 1.5,
        (None, "y"): 0.5, ("a", "y"): 1, ("b", "y"): 0.5}


def test_work_is_worth_no_more_on_a_dearer_model(compare):
    result = compare(
        nodes="name,model,gpus\nn1,T4,4\nn2,H100,4\n", jobs=f"{HEADER},model\nj,a,0,1h,4,T4|H100\n",
        policy="teams: {a: {guarantee: {T4: 4}}}", other="teams: {a: {guarantee: {H100: 4}}}\n"
        "prices: {currency: USD, guaranteed: {T4: 1, H100: 5}}")
    assert [each["money"] for each in result["scenarios"]] == [
        {"work": 4, "gained": 0, "lost": 0, "charged": charged} for charged in (4, 20)]


@pytest.mark.parametrize("seed", range(3))
def test_the_books_balance_and_comparing_changes_no_run(simulate, tmp_path, seed):
    pick = random.Random(seed).choice
    inputs = {
        "policy": "teams: {a: {guarantee: 12}, b: {guarantee: 8, lend_limit: 6}, c: {}}",
        "nodes": "name,model,gpus,down_at,up_at\nn1,T4,8,2000,4000\nn2,T4,8,,\nn3,T4,8,,\n",
        "jobs": f"{HEADER},max_replicas,checkpoint,stop_delay\n" + "".join(
            f"j{n},{pick('abc')},{pick(range(0, 8000, 50))},{pick(range(0, 1000, 50))},"
            f"{pick([0, 0.5, 1, 2, 4, 8])},{pick(['', '', 3])},{pick(['', 100])},{pick([0, 20])}\n"
            for n in range(150)) + "last,a,9d,0,1,,,\n"}
    plain = json.loads(simulate("--json", "--events", "plain", **inputs).stdout)
    both = json.loads(simulate("--json", "--events", "both", "--compare", **inputs).stdout)
    shared = both.pop("comparison")["scenarios"][0]
    assert both == plain == shared["summary"]
    assert (tmp_path / "plain").read_text() == (tmp_path / "both").read_text()
    lent, borrowed = defaultdict(float), defaultdict(float)
    for (lender, borrower), hours in loans(shared).items():
        assert lender != borrower
        lent[lender] += hours
        borrowed[borrower] += hours
    for name in "abc":
        summary = team(plain, name)
        held = summary["guaranteed_gpu_hours"] + summary["borrowed_gpu_hours"]
        check(team(shared, name), held_gpu_hours=held, lost_gpu_hours=summary["lost_gpu_hours"],
              work_gpu_hours=held - summary["lost_gpu_hours"], lent_gpu_hours=lent[name],
              beyond_owned_gpu_hours=borrowed[name], all_jobs_mean_wait_s=summary["mean_wait_s"])
    check(team(shared, "c"), beyond_owned_gpu_hours=team(shared, "c")["held_gpu_hours"])


def test_a_gain_from_gpus_that_nobody_owns_is_told_as_one(compare):
    told = "The GPUs that nobody owns, 2 of 10, stand idle when every team is alone."
    assert told in compare(nodes=TWO_NODES + "n3,H100,2\n")["scenarios"][0]["findings"]
    assert "nobody owns" not in str(compare())


def test_a_cluster_that_rejects_every_job_still_has_its_gpus(compare):
    comparison = compare("--remove-nodes", 1, jobs=f"{HEADER},replicas\nj,a,0,1h,4,2\n")
    check(comparison["scenarios"][1], finished=0, capacity_gpu_hours=4)


def test_more_and_fewer_nodes(simulate):
    result = simulate("--add-nodes", "1", "--remove-nodes", "1xh100", "--add-nodes", "2x2xB200",
                      "--json", jobs=GAIN + "a3,a,0,2h,4\n")
    scenarios = json.loads(result.stdout)["comparison"]["scenarios"]
    assert [(each["label"].removeprefix("policy.yaml on nodes.csv"), each["capacity_gpu_hours"],
             each["mean_wait_s"]) for each in scenarios] == [
        ("", 16, 2400), (" with 1 more node", 24, 0), (" with 1 fewer h100 node", 8, 7200),
        (" with 2 more 2 × B200 nodes", 24, 2400)]
    assert "It adds 8 GPU-hours, and further work fills 100% of them." in scenarios[1]["findings"]
    assert "It adds 8 GPU-hours, and further work fills none of them." in scenarios[3]["findings"]
    assert "It has 4 GPUs, in use 100% of the time; A has 8, in use 100%." in (
        scenarios[2]["findings"])
    assert "warning: with 1 fewer h100 node: policy.yaml:2:" in result.stderr
    assert "warning: the cluster has no B200 yet" in result.stderr


@pytest.mark.parametrize("options, words", [
    (["--add-nodes", "0"], "--add-nodes: '0'"),
    (["--add-nodes", "H100"], "expected a number of nodes"),
    (["--add-nodes", "2x"], "expected a number of nodes"),
    (["--add-nodes", "2x2000xH100"], "'2000'"),
    (["--add-nodes", "2"], "say which, as in '2x4xH100' or '2x2xT4'"),
    (["--add-nodes", "2xB200"], "give the GPUs of each, as in '2x8xB200'"),
    (["--remove-nodes", "3xH100"], "3 fewer H100 nodes: the cluster has only 2 of that kind"),
    (["--add-nodes", "1xT4", "--events", "e"], "--events is for one policy on one cluster"),
    (["--add-nodes", "1xT4", "--estimates"], "--estimates is for one policy on one cluster"),
    (["--policy", "p"] * 3 + ["--nodes", "n"] * 3, "makes 16 scenarios; compare at most 12"),
    (["--nodes", "n"] * 12, "compare at most 12"),
    (["--jobs", "more.csv"], "give --jobs once"),
    (["--nodes", "missing.csv"], "that is in the scenario policy.yaml on missing.csv"),
    (["--report", "nodes.csv"], "--report would overwrite the --nodes file"),
    (["--report", "x", "--events", "x"], "need a file each"),
    (["--report", "."], "is a folder"),
])
def test_wrong_usage(simulate, options, words):
    result = simulate(*options, nodes=TWO_NODES + "n3,T4,2\n", policy="teams: {a: {}}", status=2)
    assert words in result.stderr and not result.stdout


def test_a_pipe_can_serve_only_one_scenario(simulate, gpuaas):
    simulate()
    piped = ("simulate", *FILES[:4], "--jobs", "/dev/stdin")
    assert "Sharing cuts" in gpuaas(*piped, "--compare", input=GAIN).stdout
    assert "save it to a file" in gpuaas(*piped, "--add-nodes", 1, input=GAIN, status=2).stderr


def test_the_terminal(simulate):
    plain = simulate().stdout
    assert "Alone" not in plain and simulate("--compare").stdout.startswith(plain)
    result = simulate("--add-nodes", 1, jobs=f"{HEADER},colour\na1,a,0,2h,4,\na2,a,0,2h,4,\n")
    lines = [" ".join(line.split()) for line in result.stdout.splitlines()]
    assert lines[0].startswith("Sharing cuts") and "Mean wait 1 h 0 s 0 s" in lines
    assert "a B 2 0 s 0 s 1 0 - +8 0" in lines
    assert lines[1].endswith("No other finishes as many jobs with a shorter wait.")
    assert result.stderr.count("colour") == 1
    assert ("Jobs wait least in B, policy.yaml on nodes.csv with 1 more node. The mean wait is 0 s "
            "there and 40 min in A.") in simulate(
                "--add-nodes", 1, jobs=GAIN + "a3,a,0,2h,4\n").stdout


@pytest.mark.parametrize("options, inputs", [
    ([], {"jobs": f"{HEADER}\n"}),
    ([], {"jobs": f"{HEADER}\nj,a,0,0,1\n"}),
    ([], {"jobs": f"{HEADER}\nj,a,0,1h,99\n"}),
    (["--until", "1"], {"jobs": f"{HEADER}\nj,a,5,1h,1\n"}),
    ([], {"jobs": f"{HEADER}\nj,a,0,1h,0\n", "nodes": "name,gpus\nn,0\n",
          "policy": "teams: {a: {}}\n" + PRICES}),
], ids=["no-jobs", "no-time", "all-rejected", "ends-first", "no-gpus"])
def test_nothing_to_compare(simulate, tmp_path, options, inputs):
    text = simulate("--report", "r.html", *options, **inputs).stdout
    words = (text + (tmp_path / "r.html").read_text()).lower()
    assert "nan" not in words and "inf" not in words
    assert simulate("--compare", "--json", *options, **inputs).stdout.count("conclusion") == 1


def test_a_failure_leaves_the_report_as_it_was(simulate, tmp_path):
    def fill_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
    report = tmp_path / "r.html"
    report.write_text("old")
    report.chmod(0o600)
    simulate("--report", "r.html", jobs=f"{HEADER}\nj,nobody,0,1,1\n", status=2)
    assert "cannot write r.html" in simulate("--report", "r.html", preexec_fn=fill_disk,
                                             status=1).stderr
    assert report.read_text() == "old" and list(tmp_path.glob("r.html*")) == [report]
    assert not simulate("--report", "nowhere/r.html", status=1).stdout
    simulate("--report", "r.html")
    assert report.read_text().startswith("<!DOCTYPE") and os.stat(report).st_mode & 0o777 == 0o600


def test_the_report_is_written_though_nobody_reads_the_text(simulate, program, tmp_path):
    simulate()
    reading, writing = os.pipe()
    os.close(reading)
    subprocess.run([program, "simulate", *FILES, *["--add-nodes", "1"] * 5, "--json", "--report",
                    "r.html"], cwd=tmp_path, stdout=writing, timeout=120, check=False)
    os.close(writing)
    assert (tmp_path / "r.html").read_text().endswith("</html>\n")


def test_the_example(gpuaas):
    generated = subprocess.check_output([sys.executable, EXAMPLES / "synthetic_month.py"])
    assert generated == (EXAMPLES / "synthetic-month.csv").read_bytes()
    result = gpuaas("simulate", *EXAMPLE, "--nodes", EXAMPLES / "nodes-larger.csv", "--json")
    comparison = json.loads(result.stdout)["comparison"]
    today, cautious, larger, _ = comparison["scenarios"]
    assert today["finished"] == today["jobs"] > 1000 and not result.stderr
    assert larger["mean_wait_s"] < today["mean_wait_s"] < comparison["alone"]["mean_wait_s"]
    assert cautious["lent_gpu_hours"] < today["lent_gpu_hours"]
    added = json.loads(gpuaas("simulate", *EXAMPLE, "--add-nodes", "2xH100", "--json").stdout)
    assert added["comparison"]["scenarios"][2]["summary"] == larger["summary"]
