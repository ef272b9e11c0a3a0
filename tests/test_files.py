"""docs/files.md: files as people save them give one result, and those past a limit are refused."""

import gzip
import json

import pytest

MIB = 1 << 20
POLICY = """teams:
  vision: {guarantee: 4, weight: 2.5, users: [zoë]}
  speech: {guarantee: 2, weight: 2.5, users: [no]}
"""
NODES = "name,model,gpus,cpus\nnœud,H100,4,7.5\nn2,H100,4,64\n"
JOBS = "id,team,submit,duration,gpus\nzoë,vision,0,1800.5,0.5\nb,speech,60,7200,2\n"
FILES = {"policy": POLICY, "nodes": NODES, "jobs": JOBS}

SAVINGS = {
    "mark and CRLF": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "CR and no last line end": lambda text: text.replace("\n", "\r").rstrip().encode(),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16, big end first": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "gzip": lambda text: gzip.compress(text.encode("utf-16")),
    "in Markdown's fence": lambda text: f"\n```text\n{text}```\n\n",
    "joined gzips with marks": lambda text: b"".join(
        gzip.compress(line.encode("utf-8-sig")) for line in text.splitlines(keepends=True)),
}


def by_rows(change):
    return lambda text: "".join(change(line.split(",")) + "\n" for line in text.splitlines())


def joined(text):
    header, *rows = text.splitlines(keepends=True)
    return "".join(f"\ufeff{header}{row}" for row in rows)


LAYOUTS = {
    "semicolons and decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "tabs": by_rows("\t".join),
    "bars, one at the end": by_rows(lambda cells: "|".join([*cells, ""])),
    "reversed and quoted": by_rows(lambda cells: ",".join(f'"{cell}"' for cell in cells[::-1])),
    "pasted spaces": by_rows(lambda cells: " ,\u00a0\u200b".join(cells)),
    "a title and capitals": lambda text: "sep=,\nOur GPUs, 2030\n\n" + text.replace(
        text.splitlines()[0], text.splitlines()[0].upper() + "\n,,,\n  "),
    "joined files": joined,
}


@pytest.fixture
def simulate(gpuaas, tmp_path):
    """Gives the summary and the events, or the error."""
    def run(status=0, **files):
        for name, content in (FILES | files).items():
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        result = gpuaas("simulate", "--policy", "policy", "--nodes", "nodes", "--jobs", "jobs",
                        "--json", "--events", "events", status=status)
        if status:
            return result.stderr
        assert result.stderr == ""
        return json.loads(result.stdout), [
            json.loads(line) for line in (tmp_path / "events").read_text().splitlines()]
    return run


def finishes(events):
    return {event["job"]: event["time"] for event in events if event["event"] == "finish"}


@pytest.mark.parametrize("saving", SAVINGS)
def test_how_a_file_was_saved_changes_nothing(simulate, saving):
    summary, events = simulate(**{name: SAVINGS[saving](text) for name, text in FILES.items()})
    assert finishes(events) == {"zoë": 1800.5, "b": 7260}
    assert (summary, events) == simulate()


@pytest.mark.parametrize("layout", LAYOUTS)
def test_how_a_table_is_laid_out_changes_nothing(simulate, layout):
    assert simulate(nodes=LAYOUTS[layout](NODES), jobs=LAYOUTS[layout](JOBS)) == simulate()


def test_anchors_and_json_change_nothing(gpuaas):
    def read(text):
        return json.loads(gpuaas("policy", "check", "/dev/stdin", "--json", input=text).stdout)

    terms = {"weight": 2.5, "guarantee": 4}
    as_json = {"teams": {"vision": {**terms, "users": ["zoë"]},
                         "speech": {**terms, "guarantee": 2, "users": ["no"]}}}
    assert read(POLICY) == read(json.dumps(as_json, indent="\t")) == read(
        "---\nteams:\n  vision: &usual {guarantee: 4, weight: 2.5, users: [zoë]}\n"
        "  speech: {<<: *usual, guarantee: 2, users: [no]}\n...\n")


def timed(separator, durations):
    return "id,team,submit,duration,gpus\n".replace(",", separator) + "".join(
        separator.join([str(index), "vision", "0", f'"{duration}"', "0"]) + "\n"
        for index, duration in enumerate(durations))


@pytest.mark.parametrize("separator, its_own", [(",", "1.500"), (";", "1,500")])
def test_numbers_have_the_value_that_they_look_to_have(simulate, separator, its_own):
    numbers = {its_own: 1.5, "0,5": 0.5, "0,125": 0.125, "1 500": 1500, "1\u202f500,25": 1500.25,
               "1\u00a0500": 1500, "1'500.5": 1500.5, "1,500.25": 1500.25, "1.500,25": 1500.25,
               "1,048,576": 1048576, "1.048.576,5": 1048576.5, "1e+05": 100000, "3.600E+03": 3600,
               "3,6E+03": 3600, "5e-02": 0.05, "1.23456789e+08": 123456789, "12.5e0": 12.5}
    _, events = simulate(jobs=timed(separator, numbers))
    ends = finishes(events)
    assert {text: ends[str(index)] for index, text in enumerate(numbers)} == numbers


@pytest.mark.parametrize("separator, number, words", [
    (",", "1,500", "could mark thousands or decimals"),
    (";", "1.500", "could mark thousands or decimals"),
    (",", "1.7E+09", "has probably lost digits"),
    (",", "1,50,000", "is not a duration"),
    (",", "1 50", "is not a duration"),
    (",", "1.500.25", "is not a duration"),
    (",", "−5", "'-5' is not a duration"),
])
def test_a_doubtful_number_is_refused(simulate, separator, number, words):
    message = simulate(jobs=timed(separator, [number]), status=2)
    assert message.startswith("gpuaas: jobs:2: column 'duration': ") and words in message


def aliases(first, levels):
    return f"a0: &a0 {first}\n" + "".join(
        f"a{level}: &a{level} [{', '.join([f'*a{level - 1}'] * 10)}]\n"
        for level in range(1, levels))


PAST_A_LIMIT = {
    "size": ("policy", lambda: "#\n" * (8 * MIB + 1), "larger than 16 MiB"),
    "unpacked size": ("policy", lambda: gzip.compress(b"#\n" * 9 * MIB), "larger than 16 MiB"),
    "growth": ("jobs", lambda: gzip.compress(b"\n" * MIB) * 900, "more than 200 times its size"),
    "cut gzip": ("jobs", lambda: gzip.compress(JOBS.encode())[:-9], "damaged or cut short"),
    "row": ("jobs", lambda: JOBS + "x" * MIB + ",vision,0,1,1\n", ":4: the row is longer than 1"),
    "header": ("nodes", lambda: "a," * MIB, ":1: the row is longer than 1"),
    "sacct's row": ("jobs", lambda: "JobID|User|AllocTRES|Submit|Start|End\n" + "a|" * 5 * MIB,
                    ":2: the row is longer than 1"),
    "open quote": ("nodes", lambda: NODES + '"' + "n,H100,1,1\n" * 10**5, ":4: the row is longer"),
    "nesting": ("policy", lambda: "teams: " + "{a: " * 65 + "}" * 65, "nested more than 64 deep"),
    "values": ("policy", lambda: "[" + "a," * 10**6 + "]", "more than 1000000 values"),
    "pools": ("policy", lambda: json.dumps({"pools": dict.fromkeys(range(1001))}), "1000 pools"),
    "repeated values": ("policy", lambda: aliases("x", 9), "aliases repeat more than"),
    "repeated text": ("policy", lambda: aliases("x" * MIB, 3), "aliases repeat more than"),
    "another encoding": ("jobs", lambda: JOBS.encode("cp1252"), ":2: byte 0xeb is not valid UTF-8"),
}


@pytest.mark.parametrize("limit", PAST_A_LIMIT)
def test_a_file_past_a_limit_is_refused(simulate, limit):
    name, make, words = PAST_A_LIMIT[limit]
    message = simulate(**{name: make()}, status=2)
    assert message.startswith(f"gpuaas: {name}") and words in message and len(message) < 200


def test_a_huge_or_endless_file_is_not_read_to_its_end(gpuaas, tmp_path):
    (tmp_path / "policy").write_text(POLICY)
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(1024 * MIB + 1)
    for path, words in ("huge", "larger than 1024 MiB"), ("/dev/zero", "a line longer than 64 MiB"):
        assert words in gpuaas("policy", "check", "policy", "--nodes", path, status=2).stderr


def test_a_large_real_file_is_within_the_limits(simulate):
    note = "n" * 100000
    rows = "".join(f"{job},vision,{job},1,1,{job}{note[:job * 37 % 9000]}\n" for job in range(3000))
    summary, _ = simulate(jobs=gzip.compress(
        f"id,team,submit,duration,gpus,user\n{rows}long,vision,0,1,1,{note}\n".encode()))
    assert summary["jobs"] == 3001
