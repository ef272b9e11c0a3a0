"""Other programs' files as the jobs and nodes of `gpuaas simulate`. The rows are made up, in the
spellings of Slurm 22.05 and of the Helios and openb traces."""

import gzip
import json
import re
from datetime import datetime, timezone

import pytest

import kube_dra
from conftest import ROOT

POLICY = "teams: {vision: {}, speech: {}}\n"
NODES = "name,model,gpus\n" + "".join(f"{model}-{n},{model},8\n" for model in ("A100", "H100")
                                      for n in range(6))
NINE = datetime(2030, 1, 31, 9, tzinfo=timezone.utc).timestamp()
DAY = "2030-01-31T"
SACCT_HEADER = ("JobID|JobName|User|Account|AllocTRES|ReqTRES|Submit|Start|End|Elapsed|Timelimit|"
                "Priority")
ASKED = "cpu=1,gres/gpu=1,mem=500G,node=1"


def sacct_row(job, tres, elapsed, name="train", start="09:00:05", end="12:00:00", submit="09:00:00",
              limit="UNLIMITED", account="vision"):
    times = [DAY + time if time[0].isdigit() else time for time in (submit, start, end)]
    return "|".join([job, name, "ana", account, tres, ASKED, *times, elapsed, limit, "1000"])


def sacct(*rows):
    return "\n".join([SACCT_HEADER, *rows]) + "\n"


SACCT = sacct(
    sacct_row("1", "cpu=4,gres/gpu:a100=2,gres/gpu=2,mem=62.50G,node=1", "01:30:00"),
    sacct_row("1.batch", "cpu=4,gres/gpu:a100=2,gres/gpu=2,node=1", "01:30:00"),
    sacct_row("1.0", "cpu=4,gres/gpu:a100=2,gres/gpu=2,node=1", "01:29:00"),
    sacct_row("2", "gres/gpu=16,gres/gpu:h100=16,node=2", "1-02:00:00", name='a|b "c",d'),
    sacct_row("3", "gres/gpu:h100=1,gres/gpumem=80G,gres/gpuutil=97,node=1", "05:07"),
    sacct_row("4", "cpu=8,node=1", "00:00:40", account="speech"),
    sacct_row("5", "", "00:00:00", start="None"),
    sacct_row("6", "", "00:00:00", limit="Partition_Limit"),
    sacct_row("7_[5-99%4]", "", "00:00:00", start="Unknown", end="Unknown"),
    sacct_row("7_1", "gres/gpu:a100=1,gres/gpu=1,node=1", "00:10:00", end="Unknown"),
    sacct_row("8", "gres/gpu:a100=1,gres/gpu=1,node=1", "00:00:11"),
    sacct_row("9+0", "gres/gpu:h100=10,gres/gpu=10,node=3", "00:01:02", limit="00:01:00"),
    sacct_row("8", "gres/gpu:a100=1,gres/gpu=1,node=1", "00:00:25", submit="09:01:00",
              start="09:02:00"),
    sacct_row("10", "gres/shard=3,node=1", "00:01:00"))
# By job: when it came, how long it ran, and the model and GPUs of each replica.
SACCT_JOBS = {
    "1": (NINE, 5400, [("A100", 2)]),
    "2": (NINE, 93600, [("H100", 8)] * 2),
    "3": (NINE, 307, [("H100", 1)]),
    "4": (NINE, 40, [(None, 0)]),
    "7_1": (NINE, 600, [("A100", 1)]),
    "8": (NINE, 11, [("A100", 1)]),
    "9+0": (NINE, 62, [("H100", 2)] * 5),
    "8#2": (NINE + 60, 25, [("A100", 1)]),
}


@pytest.fixture
def simulate(gpuaas, tmp_path):
    """The result has the summary, and the jobs as the events show them."""
    def run(jobs, *options, nodes=NODES, policy=POLICY, status=0):
        for name, text in (("jobs", jobs), ("nodes", nodes), ("policy", policy)):
            (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        result = gpuaas("simulate", "--policy", "policy", "--nodes", "nodes", "--jobs", "jobs",
                        "--events", "events", "--json", *options, status=status)
        if not status:
            result.summary = json.loads(result.stdout)
            result.events = [json.loads(line) for line in (tmp_path / "events").open()]
            result.jobs = runs_of(result.events)
        return result
    return run


def runs_of(events):
    ends = {event["job"]: event["time"] for event in events if event["event"] == "finish"}
    return {event["job"]: (event["time"], ends[event["job"]] - event["time"],
                           [(place["node"].split("-")[0] if place["gpus"] else None,
                             len(place["gpus"]))
                            for place in event["placement"]])
            for event in events if event["event"] == "start" and event["job"] in ends}


def counts(result, kind):
    return {cause["reason"]: (cause["rows"], cause["first_line"])
            for cause in result.summary["input"][kind]}


def columns(**mapping):
    return [f"--column={ours}={theirs}" for ours, theirs in mapping.items()]


# ---- sacct


def test_sacct_gives_each_run_its_gpus_and_time(simulate):
    result = simulate(SACCT)
    assert result.jobs == SACCT_JOBS
    assert [team["jobs"] for team in result.summary["teams"]] == [7, 1]


def test_every_row_is_a_job_or_is_counted_with_its_reason(simulate):
    result = simulate(SACCT)
    account = result.summary["input"]
    assert (account["layout"], account["rows"], account["skipped_rows"]) == ("sacct", 14, 6)
    assert counts(result, "skipped") == {"step": (2, 3), "never-started": (2, 8),
                                         "ran-no-time": (1, 9), "gpu-shards": (1, 15)}
    assert counts(result, "interpreted") == {"still-running": (1, 11), "uneven": (1, 13),
                                             "heterogeneous": (1, 13), "same-id": (1, 14)}
    assert "jobs: skipped 2 rows (first on line 8): jobs that never started" in result.stderr


def test_the_table_and_the_report_say_what_was_skipped(simulate, gpuaas, tmp_path):
    simulate(SACCT)
    shown = gpuaas("simulate", "--policy=policy", "--nodes=nodes", "--jobs=jobs", "--report=page")
    for text in (shown.stdout, (tmp_path / "page").read_text()):
        assert "jobs (sacct layout; 6 of 14 rows skipped)" in text


def as_spreadsheet(text):
    rows = (line.replace('a|b "c",d', "x").split("|") for line in text.splitlines())
    return "".join(";".join(f'"{cell}"' for cell in row) + "\r\n" for row in rows).encode("utf-16")


@pytest.mark.parametrize("saved", [
    pytest.param(SACCT.replace("\n", "|\n"), id="trailing-bars"),
    pytest.param(SACCT.replace("\n", "  \r\n\r\n"), id="spaces-and-blank-lines"),
    pytest.param("$ sacct -P -a | tee dump\n" + SACCT, id="with-its-command"),
    pytest.param(gzip.compress(SACCT.encode()), id="gzip"),
    pytest.param(as_spreadsheet(SACCT), id="from-a-spreadsheet"),
    pytest.param(re.sub(DAY + r"(\d\d):(\d\d):(\d\d)", lambda time: str(
        int(NINE) + (int(time[1]) - 9) * 3600 + int(time[2]) * 60 + int(time[3])), SACCT),
                 id="epoch"),
    pytest.param(SACCT.replace("00:10:00", "00:04:00") + SACCT, id="overlapping-dumps"),
    pytest.param(SACCT.replace("|Elapsed|", "|ELAPSED|"), id="capitals"),
])
def test_however_sacct_is_saved(simulate, saved):
    assert simulate(saved).jobs == SACCT_JOBS


@pytest.mark.parametrize("end", ["\n", "|\n"])
def test_a_missing_header_is_given_as_an_option(simulate, end):
    rows = SACCT.split("\n", 1)[1].replace("\n", end)
    assert "--header" in simulate(rows, status=2).stderr
    assert "--header names 2 columns" in simulate(rows, "--header=JobID,User", status=2).stderr
    result = simulate(rows, "--header", SACCT_HEADER.replace("|", ","))
    assert result.jobs == SACCT_JOBS
    assert counts(result, "skipped")["step"] == (2, 2)


@pytest.mark.parametrize("printed", [
    "JobID|JobName|Partition|Account|AllocCPUS|State|ExitCode\n1|a|low|vision|1|COMPLETED|0:0\n",
    "JobID    Account  AllocTRES \n----- ---------- ---------- \n1         vision billing=1+ \n",
    sacct(sacct_row("1", "gres/gpu=1", "01:00")[:-20]),
])
def test_a_file_that_will_not_do_gets_a_command_whose_file_will(simulate, printed):
    command = simulate(printed, status=2).stderr.split(": ")[-1].split()
    assert command[0] == "sacct" and {"--parsable2", "--duplicates", "--allusers"} <= set(command)
    assert " ".join(command) in re.sub(r"\s*\\\n\s*", " ", (ROOT / "docs/traces.md").read_text())
    known = dict(zip(SACCT_HEADER.split("|"), SACCT.splitlines()[1].split("|")), Partition="low")
    fields = command[-1].split(",")
    made = "|".join(fields) + "\n" + "|".join(known[field] for field in fields)
    assert simulate(made).jobs == {"1": SACCT_JOBS["1"]}


def test_raw_columns_are_seconds_for_elapsed_and_minutes_for_the_limit(simulate):
    jobs = ("JobIDRaw|Account|Submit|ElapsedRaw|TimelimitRaw|ReqTRES\n"
            f"1|vision|{DAY}09:00:00|90|60|{ASKED}\n2|vision|{DAY}09:00:00|90|61|{ASKED}\n")
    result = simulate(jobs, policy="teams: {vision: {max_time_limit: 1h}}",
                      nodes="name,model,gpus,memory_mib\nT4-1,T4,2,1000")
    assert result.jobs == {"1": (NINE, 90, [("T4", 1)])}
    assert "a time limit of 1h1m" in result.summary["not_finished"][0]["message"]


@pytest.mark.parametrize("node, options, finished", [
    ("A100,2,4,64000", [], 1),
    ("A100,2,4,63999", [], 0),
    ("A100,2,3,64000", [], 0),
    ("T4,2,4,64000", [], 0),
    ("T4,2,1,1", columns(model="", cpus="", memory_mib=""), 1),
    ("T4,1,1,1", columns(tres=""), 1),
    ("A100,2,4,64000", ["--fill=model=T4", "--fill=cpus=9"], 1),
])
def test_a_job_needs_what_it_had_unless_that_is_set_aside(simulate, node, options, finished):
    result = simulate(sacct(SACCT.splitlines()[1]), *options,
                      nodes=f"name,model,gpus,cpus,memory_mib\nn,{node}")
    assert result.summary["finished"] == finished


def test_teams_that_the_policy_lacks_are_told_together(simulate):
    policy = "teams: {rest: {}}"
    said = simulate(SACCT, policy=policy, status=2).stderr
    assert "jobs:2: column 'account'" in said and "teams: speech, vision. --other-teams" in said
    result = simulate(SACCT, "--other-teams=rest", policy=policy)
    assert (result.jobs, counts(result, "interpreted")["other-team"]) == (SACCT_JOBS, (8, 2))
    assert simulate(SACCT, *columns(team="User"), policy="teams: {ana: {}}").jobs == SACCT_JOBS


# ---- Public traces, and any CSV

HELIOS = """\
job_id,user,vc,gpu_num,cpu_num,node_num,state,submit_time,start_time,end_time,duration,queue
1,uA,vision,16,64,2,FAILED,2030-01-31 09:00:00,2030-01-31 09:00:10,2030-01-31 09:04:10,240,10
2,uB,speech,0,2,0,COMPLETED,2030-01-31 09:01:00,2030-01-31 09:01:00,2030-01-31 09:01:30,30,0
3,uB,speech,1,2,1,CANCELLED,2030-01-31 09:02:00,2030-01-31 09:03:00,2030-01-31 09:03:00,0,60
"""
OPENB = """\
name,cpu_milli,memory_mib,num_gpu,gpu_milli,gpu_spec,qos,pod_phase,\
creation_time,deletion_time,scheduled_time
whole,8000,1024,2,1000,P100|V100M16,LS,Running,0,3700,100
part,1500,1024,1,460,T4,BE,Failed,10,3610,10
waits,1000,1024,1,1000,,LS,Pending,20,50,
too-wide,8001,1024,0,0,,LS,Running,30,90,30
"""
OPENB_NODES = "sn,cpu_milli,memory_mib,gpu,model\nT4-1,8000,4096,2,T4\nP100-1,8000,4096,2,P100\n"


def test_helios(simulate):
    result = simulate(HELIOS, nodes="name,model,gpus,cpus\nT4-1,T4,8,32\nT4-2,T4,8,32\n")
    assert result.jobs == {"1": (NINE, 240, [("T4", 8)] * 2), "2": (NINE + 240, 30, [(None, 0)])}
    assert counts(result, "skipped") == {"ran-no-time": (1, 4)}


def test_openb(simulate):
    assert "--fill team=" in simulate(OPENB, nodes=OPENB_NODES, status=2).stderr
    result = simulate(OPENB, nodes=OPENB_NODES, policy="teams: {all: {}}")
    assert result.jobs == {"whole": (0, 3600, [("P100", 2)]), "part": (10, 3600, [("T4", 1)])}
    assert (result.summary["borrowed_gpu_hours"], result.summary["rejected"]) == (2.46, 1)
    assert counts(result, "skipped") == {"never-started": (1, 4)}
    assert simulate(OPENB, "--fill=team=speech", "--fill=duration=1",
                    nodes=OPENB_NODES).jobs == result.jobs


def test_any_csv_through_a_mapping(simulate):
    result = simulate("""Exported runs
        Project;Queued at;Start;End;Cards;Note
        vision;31.01.2030 09:00;31.01.2030 09:05;31.01.2030 10:35;24;a
        speech;01.02.2030 09:00;01.02.2030 09:00;01.02.2030 09:01;1;b
        speech;01.02.2030 09:00;NULL;NULL;1;c
        speech;01.02.2030 09:00;01.02.2030 09:00;;1;d
        speech;01.02.2030 09:00;01.02.2030 09:00;01.02.2030 08:00;1;e
        """, *columns(team="project", submit="Queued at", total_gpus="Cards"), "--fill=model=H100")
    assert result.jobs == {"line-3": (NINE, 5400, [("H100", 8)] * 3),
                           "line-4": (NINE + 86400, 60, [("H100", 1)])}
    assert counts(result, "skipped") == {"never-started": (1, 5), "no-run-time": (1, 6),
                                         "times-out-of-order": (1, 7)}
    assert "jobs:2: ignoring 'note'" in result.stderr


def test_units(simulate):
    jobs = f"id,team,at,Runtime (min),gpus,RamGB\na,vision,{int(NINE)}250,1.5001,1,0.5\n"
    options = [*columns(submit="at", duration="Runtime (min)", memory_mib="RamGB"),
               "--unit=submit=ms"]
    for unit in ("duration=m", "memory_mib=G"):
        assert f"add --unit {unit}" in simulate(jobs, *options, status=2).stderr
        options += ["--unit", unit]
    nodes = "name,model,gpus,memory_mib\nA-1,A,1,511\nB-1,B,2,512\n"
    assert simulate(jobs, *options, nodes=nodes).jobs == {
        "a": (NINE + 0.25, pytest.approx(90.006, abs=0.0005), [("B", 1)])}
    assert simulate(own(0, duration="1'500"), "--unit=duration=h").jobs["0"][1] == 1500 * 3600


# ---- Dates and durations


def own(*submits, duration="1"):
    return "id\tteam\tsubmit\tduration\tgpus\n" + "".join(
        f"{n}\tvision\t{submit}\t{duration}\t0\n" for n, submit in enumerate(submits))


def starts(result):
    return [start - NINE for _, (start, _, _) in sorted(result.jobs.items())]


def test_spellings_of_one_moment(simulate):
    spellings = ["2030-01-31T09:00:00Z", "2030-01-31 09:00", "2030/1/31 9:00:00.000", int(NINE),
                 "2030-01-31T10:30:00+01:30", "2030-01-31 04:00:00 -0500",
                 "2030-01-31 09:00:00 UTC", "31 Jan 2030 09:00", "Thu, 31-JAN-30 9:00",
                 "January 31, 2030, 9:00\u202fAM", "1/31/30 9:00 am"]
    assert starts(simulate(own(*spellings))) == [0] * len(spellings)
    assert starts(simulate(own("2030-01-31", "2030-01-31 12:00 AM", "2030-01-31 12:00 PM"))) == [
        -9 * 3600, -9 * 3600, 3 * 3600]


def test_day_or_month_first_is_never_guessed(simulate):
    doubtful = "01/02/2030 09:00"
    said = simulate(own("02/02/2030", doubtful), status=2).stderr
    assert f"jobs:3: column 'submit': '{doubtful}'" in said and "--date-order dmy" in said
    assert starts(simulate(own(doubtful), "--date-order=dmy")) == [86400]
    assert starts(simulate(own(doubtful), "--date-order=mdy")) == [-29 * 86400]
    assert starts(simulate(own(doubtful, "31/01/2030 09:00"))) == [86400, 0]
    assert starts(simulate(own(doubtful, "01/31/2030 09:00"))) == [-29 * 86400, 0]


def test_the_zone_is_the_policys_unless_it_is_given(simulate):
    jobs, policy = own("2030-01-31 09:00", "2030-01-31 09:00Z"), POLICY + "timezone: Asia/Tokyo"
    assert starts(simulate(jobs, policy=policy)) == [-9 * 3600, 0]
    assert starts(simulate(jobs, "--timezone=Europe/Paris", policy=policy)) == [-3600, 0]


@pytest.mark.parametrize("until", ["1d", "2030-02-01 09:00", int(NINE) + 86400])
def test_until_with_dates(simulate, until):
    result = simulate(own("2030-01-31 09:00", duration="9d"), "--until", until)
    assert result.summary["end_time_s"] == NINE + 86400


def test_a_node_fails_on_a_date(simulate):
    jobs = own("2030-01-31 09:00", duration="2:00:00")
    nodes = "name,model,gpus,down_at\nn,T4,1,"
    events = simulate(jobs, nodes=nodes + "2030-01-31 10:00").events
    assert [event["time"] for event in events if event["event"] == "node-down"] == [NINE + 3600]
    assert "give node n dates" in simulate(jobs, nodes=nodes + "1h", status=2).stderr


def test_durations_in_a_clocks_form(simulate):
    spans = {"1:30:00": 5400, "36:00:00.5": 129600.5, "2-01:00:01": 176401, "1 day, 0:00:02": 86402}
    jobs = "id;team;submit;duration;gpus\n" + "".join(
        f"{span};vision;0;{span};0\n" for span in spans)
    assert {job: run[1] for job, run in simulate(jobs).jobs.items()} == spans


def test_numbers_that_may_be_a_spreadsheets_dates_need_their_unit(simulate):
    for numbers in (own("47514.375", "47515"), own("20300131")):
        assert "add --unit submit=s" in simulate(numbers, status=2).stderr
        assert simulate(numbers, "--unit=submit=s").stderr == ""
    assert "could all be dates" in simulate(own("43200")).stderr
    assert simulate(own("47514.375", "0")).stderr == simulate(own("12h")).stderr == ""


@pytest.mark.parametrize("jobs", [
    own(0, 1, 2), sacct(*(sacct_row(job, "gres/gpu=1", "01:00") for job in "012"))],
    ids=["ours", "sacct"])
def test_rows_above_the_header_are_not_lost_in_silence(simulate, jobs):
    header, *rows = jobs.splitlines(keepends=True)
    for options in ([], ["--fill=user=ana"]):
        result = simulate("".join(["Jobs, 2030\n", rows[0], header, *rows[1:]]), *options)
        assert list(result.jobs) == ["1", "2"]
        assert "jobs:2: this looks like a row, but all above the header on line 3" in result.stderr


@pytest.mark.parametrize("step", ["1", "1,1"])
def test_steps_whose_ids_a_spreadsheet_took_for_numbers(simulate, step):
    jobs = sacct(sacct_row("1", "gres/gpu=2", "01:00"),
                 sacct_row(step, "gres/gpu=2", "00:50", submit="09:00:05").replace("|ana|", "||"))
    result = simulate(as_spreadsheet(jobs))
    assert list(result.jobs) == ["1"] and counts(result, "skipped") == {"step": (1, 3)}


def test_a_job_can_come_when_it_became_eligible(simulate):
    jobs = sacct(sacct_row("1", "gres/gpu=2", "01:00"),
                 sacct_row("2", "", "00:00", submit="Unknown", start="None"))
    result = simulate(jobs.replace("Submit", "Eligible"), "--column=submit=Eligible")
    assert result.jobs["1"][0] == NINE and counts(result, "skipped") == {"never-started": (1, 3)}


@pytest.mark.parametrize("jobs, options, words", [
    (own("31/01/2030", "01/31/2030"), [], "jobs:3: column 'submit': '01/31/2030' has its day and"),
    (own("31/01/2030"), ["--date-order=mdy"], "is no date in the order of --date-order"),
    (own("25/01/30"), [], "more than one day"),
    (own("2030-02-30"), [], "'2030-02-30' is not a date"),
    (own("2030-01-31 09:00 CET"), [], "is not a date"),
    (own("2030-01-31", "90"), [], "jobs:3: this job's submit is a span of time"),
    (own(0, duration="1:30"), [], "which part is minutes"),
    (own(0, duration="1:75:00"), [], "'1:75:00' is not a duration"),
    (own(0), ["--until=2030-01-31"], "the jobs have no dates"),
    (own(0), ["--timezone=Mars"], "--timezone needs a zone"),
    (own(0), columns(gpu="gpus"), "did you mean 'gpus'?"),
    (own(0), columns(user="tem"), "the file has no such column; did you mean 'team'?"),
    (own(0), ["--column=user=id", "--column=user=team"], "given twice"),
    (own(0), ["--column=user"], "as in --column team=Project"),
    (own(0), ["--unit=gpus=h"], "only times and memory have units"),
    (own(0), ["--other-teams=visoin"], "did you mean 'vision'?"),
    (own(0), ["--fill=model=" + "a|" * 3000], "models take over 4096 bytes"),
    (own(0).replace("gpus", "cards"), [], "--column gpus=HEADING"),
    (HELIOS.replace("2030-01-31 09:00:00", "47514.375"), [], "jobs:2: the job's submit time"),
    (sacct(sacct_row("1", "cpu=1", "01:00")), [], "AccountingStorageTRES"),
    (sacct(sacct_row("1", "gres/gpu=many", "01:00")), [], "jobs:2: column 'alloctres': 'many'"),
    (sacct(sacct_row("1", "gres/gpu=1,mem=9X", "01:00")), [], "'9X' is no amount of memory"),
    (sacct(sacct_row("1", "gres/gpu=999999937,node=2", "01:00")), [], "a job can have up to"),
    (sacct(sacct_row("1", "", "00:00", start="None")), [], "left to replay: jobs: skipped 1"),
    ("JobName|JobID|Account|Comment\na|b|1|vision|c\n", [], "jobs:2: the row has 5 cells"),
])
def test_what_cannot_be_read_is_refused_with_its_cause(simulate, jobs, options, words):
    assert words in simulate(jobs, *options, status=2).stderr


# ---- Nodes

SINFO = """\
NODELIST|GRES|CPUS|MEMORY
cpu[1-2]|(null)|128|1000000
gpu[08-10,12]|gpu:nvidia_a100-sxm4-80gb:8(S:0,1),shard:a100:64|32|256000
old1|gpu:2|16|64000
vm|gpu:t4:3,gpu:h100:4|64|512000
vm|gpu:t4:3,gpu:h100:4|64|512000
"""
SHAPES = """id,team,submit,duration,gpus,replicas,model,cpus
a100,vision,0,1,8,4,A100,32
a100-more,vision,0,1,8,5,A100,
a100-cpus,vision,0,1,1,1,A100,33
h100,vision,0,1,4,1,H100,
t4,vision,0,1,3,1,T4,
untyped,vision,0,1,2,1,GPU,
cpus,vision,0,1,0,2,,128
"""


def places(result):
    return {event["job"]: sorted((at["node"], len(at["gpus"])) for at in event["placement"])
            for event in result.events if event["event"] == "start"}


def padded(text, width):
    return "".join(" ".join(cell[:width].ljust(width) for cell in line.split("|")) + "\n"
                   for line in text.splitlines())


@pytest.mark.parametrize("nodes", [SINFO, SINFO.replace("|", " "), SINFO.replace("|", " |"),
                                   "Thu Jan 31 09:00:00 2030\n" + padded(SINFO, 60),
                                   SINFO.replace("|", " |").replace("\n", " \n")],
                         ids=["bars", "spaces", "all-fields", "padded", "a-space-after-each"])
def test_nodes_from_sinfo(simulate, nodes):
    result = simulate(SHAPES, nodes=nodes)
    assert places(result) == {"a100": [(f"gpu{n:02}", 8) for n in (8, 9, 10, 12)],
                              "h100": [("vm", 4)], "t4": [("vm", 3)], "untyped": [("old1", 2)],
                              "cpus": [("cpu1", 0), ("cpu2", 0)]}
    assert "GPUs with no type" in result.stderr


@pytest.mark.parametrize("nodes, words", [
    ("PARTITION AVAIL NODES NODELIST\nlow* up 2 n[1-2]\n", "sinfo --Node --format '%N|%G|%c|%m'"),
    (padded("NODELIST|GRES\nvm|gpu:a100:4,gpu:h100:4", 10), "'gpu:a100:4' fills its column"),
    ("NODELIST|GRES|CPUS\nn[1-2]|gpu:4|16+\n", "'16+' stands for nodes that differ"),
    ("NODELIST|GRES\nn1|gpu:4\nn[1-2]|gpu:8\n", "3: column 'nodelist': an earlier row gives n1"),
    ("NODELIST|GRES\nn[2-1]|gpu:4\n", "is not a list of"),
    ("NODELIST|GRES\nn[1-2|gpu:4\n", "is not a list of"),
    ("NODELIST|GRES\nn[0-999][0-999]|gpu:4\n", "up to 100000 hosts"),
    ("NODELIST|GRES\n" + "n[1-1000]|(null)\n" * 1001, ":1002: column 'nodelist': the rows so far"),
    ("NODELIST|GRES\nn|gpu:a:1000,gpu:b:1000\n", "up to 1024 GPUs"),
    ("NAME STATUS ROLES AGE\nn1 Ready <none> 1d\n", "kubectl get nodes -o json"),
    ('{"kind": "List", "items": [{"kind": "Pod", "metadata": {"name": "p"}}]}',
     "other than Kubernetes nodes"),
    ('{"kind": "List",\n"items": [', "this is not JSON"),
    ('{"kind": "List", "items": []}', "has no nodes"),
    ('[{"kind": "ResourceSlice", "apiVersion": "resource.k8s.io/v1beta1"}]', "resource.k8s.io/v1"),
], ids=lambda text: text[:40])
def test_nodes_that_cannot_be_read_are_refused_with_the_cause(simulate, nodes, words):
    assert words in simulate(own(0), nodes=nodes, status=2).stderr


def test_nodes_from_kubectl(simulate, cluster):
    for name, zone in (("a1", "east"), ("a2", "west"), ("a3", "east")):
        cluster.node(name, labels={"topology.kubernetes.io/zone": zone}, unschedulable=name == "a3")
    cluster.node("t", gpus=2, product="Tesla-T4", labels={"nvidia.com/gpu.memory": "15360"},
                 allocatable={"cpu": "7910m", "nvidia.com/mig-1g.5gb": "7"})
    cluster.node("plain", gpus=0, allocatable={"cpu": "200"})
    result = simulate("""
        id,team,submit,duration,gpus,replicas,model,cpus,gpu_memory_mib,require_topology
        gang,vision,0,1,8,2,H100,,80G,zone
        small,vision,0,1,2,1,Tesla-T4,7.91,,
        too-wide,vision,0,1,2,1,Tesla-T4,7.911,,
        too-deep,vision,0,1,1,1,Tesla-T4,,40G,
        slices,vision,0,1,7,1,1g.5gb,,,
        cpus,vision,0,1,0,1,,200,,
        """, nodes=cluster.kubectl("get", "nodes", "-o", "json"))
    assert places(result) == {"gang": [("a1", 8), ("a3", 8)], "small": [("t", 2)],
                              "slices": [("t", 7)], "cpus": [("plain", 0)]}
    assert "cordoned or not ready count as working; it has 1" in result.stderr
    for name, devices in (("a1", kube_dra.gpus(8)), ("plain", kube_dra.gpus(3, kube_dra.T4))):
        cluster.create({"kind": "ResourceSlice", "metadata": {"name": name}, "spec": {
            "driver": kube_dra.DRIVER, "nodeName": name, "devices": devices,
            "pool": {"name": name, "generation": 1, "resourceSliceCount": 1}}})
    result = simulate("id,team,submit,duration,gpus,model\nclaimed,vision,0,1,3,T4\n"
                      "twice,vision,0,1,9,\n",
                      nodes=cluster.kubectl("get", "nodes,resourceslices", "-o", "json"))
    assert places(result) == {"claimed": [("plain", 3)]}
    one = cluster.kubectl("get", "node", "a1", "-o", "json")
    assert places(simulate(own(0), nodes=one)) == {"0": [("a1", 0)]}


@pytest.mark.parametrize("option", ["--fill=cpus=1 \udcfe,5", "--header=id,\udcf0"])
def test_an_option_that_is_not_utf_8_is_refused(simulate, option):
    assert "this is not UTF-8" in simulate(own(0), option, status=2).stderr
