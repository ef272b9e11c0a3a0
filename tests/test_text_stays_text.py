"""docs/files.md: no name, command or note steers a terminal or becomes a formula."""

import csv
import io
import re

import openpyxl

import serving
from serving import policy

server = serving.server

STEERING = "\x1b[2J\x07\x9b\u202e\u2028\r"
FORMULAS = ("=1+1", "+1", "-1+1", "@A1", " =1", "a;=1+1", 'a;"=1', "a\t=1+1", "a\n=1+1", "＝1")
REPORTS = ("usage --by user", "usage", "inventory", "audit")
VIEWS = ("status", "jobs --all", "why 1", "why 2", "events", "policy show", "bookings", "drains",
         "run --dry-run --team TEAM --gpus 9 true")


def assert_harmless(text):
    assert not set(text) & set("\x1b\x07\x9b\u202e\u2028\r"), text


def cells_in_any_locale(text):
    """Spreadsheets split at their own separator, and see quotes only at the start of a cell."""
    return [cell for separator in ",;\t"
            for row in csv.reader(io.StringIO(text), delimiter=separator) for cell in row]


def test_no_view_or_export_of_the_service_lets_text_act(server, tmp_path):
    team = f"=team{STEERING};@x\uffff"
    rules = policy()
    rules["teams"][team] = rules["teams"].pop("vision")
    rules["prices"] = {"currency": "=$", "guaranteed": 1}
    server.start(rules)
    for name in (f"-job{STEERING}", *FORMULAS):
        server.submit(f"sleep 600 # {STEERING[:-1]}", f"--name={name}", "--team", team, "--gpus", 4)
    server.wait_state(1, "running")

    def printed(line, *more):
        words = [team if word == "TEAM" else word for word in line.split()]
        out, err = server.spawn(*words, *more, text=False).communicate(timeout=120)
        assert b"--help" not in err, err
        assert_harmless(err.decode())
        return out.decode()

    for line in VIEWS + REPORTS:
        assert_harmless(printed(line))
        assert_harmless(printed(line, "--json") if "run" not in line else "")
    assert r"-job\x1b[2J\x07\u009b\u202e\u2028\x0d" in printed("jobs")
    assert_harmless(server.output.read_bytes().decode())

    exported = ""
    for line in REPORTS:
        text = printed(line, "--format", "csv")
        exported += text
        assert_harmless(text)
        assert not [cell for cell in cells_in_any_locale(text) if re.match(r'[ "]*[-=+@＝]', cell)]
        printed(line, "--output", tmp_path / "book.xlsx")
        cells = [cell for row in openpyxl.load_workbook(tmp_path / "book.xlsx").active
                 for cell in row]
        assert {cell.data_type for cell in cells} <= {"s", "n"}
        assert_harmless("".join(str(cell.value) for cell in cells))
    assert r"'=team\x1b[2J\x07\u009b\u202e\u2028\x0d;'@x\uffff" in exported
    assert "a;'=1+1" in exported


def test_no_report_on_files_lets_text_act(gpuaas, tmp_path):
    name = "x\x1b[2J\x07\x9b\u202e"
    quoted = r'"x\e[2J\a\x9b\u202e"'
    for file, gpus in ("a.yaml", 2), ("b.yaml", 4):
        (tmp_path / file).write_text(
            f"teams: {{{quoted}: {{guarantee: {{{quoted}: {gpus}}}, users: {quoted}, "
            f"queues: {quoted}}}}}\npriorities: {{{quoted}: 1}}\n")
    (tmp_path / "nodes.csv").write_text(f"name,model,gpus,{name}\n{name},{name},4,\n")
    (tmp_path / "jobs.csv").write_text(
        f"id,team,user,submit,duration,gpus\n{name},{name},{name},0,6,4\n{name}2,{name},u,0,6,9\n")
    for line in ("policy check a.yaml", "policy diff a.yaml b.yaml",
                 "simulate --jobs jobs.csv --policy a.yaml",
                 "simulate --jobs jobs.csv --policy a.yaml --policy b.yaml"):
        for form, shown in ([], r"x\x1b[2J"), (["--json"], r"x\u001B[2J"):
            result = gpuaas(*line.split(), "--nodes", "nodes.csv", *form)
            assert shown in result.stdout
            assert_harmless(result.stdout + result.stderr)
