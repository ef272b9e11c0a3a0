"""gpuaas requirements: checking, comparing, and the sheets of evaluators and reviewers.

Each format is read back by a parser that is not ours. requirements/saved-by-libreoffice.csv is the
sample's blank XLSX sheet, filled in and saved as CSV by LibreOffice 7.4.
"""

import csv
import io
import json
import os
import shutil
import subprocess
from html.parser import HTMLParser
from pathlib import Path

import openpyxl
import pytest
import yaml

FIXTURES = Path(__file__).parent / "requirements"
SHIPPED = Path(__file__).parent.parent / "requirements"
OWNERSHIP = "categories/1-ownership.yaml"
ACME = "technologies/acme.yaml"
STATUSES = "Supported,Partially Supported,Not Supported,Not Evaluated"
AWKWARD = [
    "=1+1", "+1", "-1", "@SUM(A1)", "'=quoted already", "'tis", 'a, "b"; c\nd', "Größe 日本語 😀",
    "</td><script>alert(1)</script>", '" onclick="x', "a | b", "[x](y) ![z](w)", "&amp; `c` \\",
    "**b** _i_ snake_case ~~s~~", "# title", "1. first", "null", "a: {b} # c",
    "a;=1+1\n- b;'@c", "＝1+1", "<r><t>x</t></r>", "_x000D_",
]


@pytest.fixture
def ours(tmp_path):
    return shutil.copytree(FIXTURES / "sample", tmp_path / "ours")


@pytest.fixture
def tool(gpuaas, ours):
    return lambda *arguments, **options: gpuaas("requirements", *arguments, "--from", "ours",
                                                **options)


@pytest.fixture
def save(tmp_path):
    def write(name, *rows):
        with open(tmp_path / name, "w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows)
        return name
    return write


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new, 1))


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))


def compare(tool, *arguments):
    return json.loads(tool("compare", "--json", *arguments).stdout)


def column(report, technology):
    return {row["number"]: row["ratings"][technology] for row in report["requirements"]}


class Page(HTMLParser):
    """An HTML page's elements, without their attributes' values, and its runs of text."""

    def __init__(self, html):
        super().__init__()
        self.elements, self.texts = [], []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, *(name for name, _ in attrs)))

    def handle_data(self, data):
        self.texts.append(data)


def render(markdown):
    html = subprocess.run(["cmark-gfm", "--unsafe", "-e", "table", "-e", "strikethrough"],
                          input=markdown, capture_output=True, text=True, check=True).stdout
    return Page(html.replace("<br>", "\n"))


# ---- check ----

@pytest.mark.parametrize("file, old, new, message", [
    (OWNERSHIP, "OWN-02", "OWN-01",
     "1-ownership.yaml:12: OWN-01 is a duplicate number, first used at ours/" + OWNERSHIP + ":5"),
    (OWNERSHIP, "OWN-03", "SEC-02", "2-security.yaml:13: SEC-02 is a duplicate number"),
    (OWNERSHIP, "OWN-03", "3", "the number '3' must be capitals, a dash and digits"),
    (OWNERSHIP, "Runs are long.", "", ":17: OWN-02: 'rationale' is empty"),
    (OWNERSHIP, "    title: Bookings\n", "", "OWN-03: 'title' is empty"),
    (OWNERSHIP, "title: Bookings", "title: [a]", "OWN-03: 'title' must be text"),
    (OWNERSHIP, "meaning:", "meening:", "did you mean 'meaning'?"),
    (OWNERSHIP, "keyword: MAY", "keyword: MUST", "the keyword is MUST, but the sentence says MAY"),
    (OWNERSHIP, "service MAY", "service may", "the sentence says none in capitals"),
    (OWNERSHIP, "take bookings", "book, and MUST bill", "says both MAY and MUST"),
    (OWNERSHIP, "keyword: MAY", "keyword: COULD", "choose from MUST, SHOULD, MAY"),
    (OWNERSHIP, "take bookings", "be Fast", "OWN-03: 'Fast' cannot be tested"),
    (OWNERSHIP, "on time", "as appropriate", "OWN-03: 'appropriate' cannot be tested"),
    (OWNERSHIP, "of 2 GPUs ", "", "OWN-03: the acceptance criterion has no number"),
    ("categories/2-security.yaml", "[kubernetes]", "[engine]", "choose from server, Kubernetes"),
    (ACME, ", source: quota.md", "", "acme.yaml:5: OWN-01 is rated Supported with no evidence"),
    (ACME, "note: No calendar., ", "", "OWN-03 is rated Not Supported with no note"),
    (ACME, "partial", "mostly", "OWN-02: status: 'mostly' is not a choice"),
    (ACME, "technology: Acme", "", "the technology has no name"),
    (ACME, "SEC-02", "SEC-09", "there is no requirement 'SEC-09'"),
    (ACME, "SEC-02", "own-01", "OWN-01 is rated twice"),
    (ACME, "Acme", "zenith scheduler", "there is a technology 'Zenith Scheduler' already"),
    ("proofs/server.yaml", "OWN-02", "OWN-09", "there is no requirement 'OWN-09'"),
    ("proofs/server.yaml", "OWN-02", "SEC-01", "SEC-01 doesn't apply to 'server'"),
    ("proofs/server.yaml", "::test_server", "", "name a test as tests/FILE.py::TEST"),
    ("document.md", "{{status}}", "{{statsu}}", "did you mean '{{status}}'?"),
    ("document.md", "{{requirements non-functional}}", "", "'Security' is left out"),
])
def test_check_names_each_fault(tool, ours, file, old, new, message):
    edit(ours / file, old, new)
    assert message in tool("check", status=2).stderr


def test_check_lists_every_fault_at_once_and_only_whole_words(tool, ours):
    edit(ours / OWNERSHIP, "take bookings", "take breakfast bookings")
    assert "No problems" in tool("check").stdout
    edit(ours / OWNERSHIP, "on time", "quickly")
    edit(ours / ACME, ", source: quota.md", "")
    assert tool("check", status=2).stderr.endswith("gpuaas: 2 problems\n")


def test_a_folder_that_holds_no_requirements_is_refused(gpuaas):
    assert "nowhere has no categories" in gpuaas("requirements", "compare", "--from", "nowhere",
                                                 status=2).stderr


def test_the_built_in_requirements_are_the_shipped_ones_and_can_be_edited(gpuaas, tmp_path):
    def files(folder):
        return {path.relative_to(folder): path.read_bytes() for pattern in ("*.yaml", "*.md")
                for path in folder.rglob(pattern)}

    gpuaas("requirements", "check")
    gpuaas("requirements", "copy", "mine")
    assert files(tmp_path / "mine") == files(SHIPPED)
    assert (gpuaas("requirements", "prd").stdout
            == gpuaas("requirements", "prd", "--from", "mine").stdout)

    min((tmp_path / "mine/categories").iterdir()).unlink()
    result = gpuaas("requirements", "compare", "--from", "mine")
    assert "correct or remove its rating" in result.stderr
    assert "not empty" in gpuaas("requirements", "copy", "mine", status=2).stderr


# ---- compare ----

def test_failed_musts_are_kept_apart_from_those_not_evaluated(tool):
    acme, zenith = compare(tool)["technologies"]
    assert acme == {
        "name": "Acme", "version": "1.10", "basis": "Model-labelled, and made up for the tests.",
        "counts": {"supported": 2, "partial": 1, "not-supported": 1, "not-evaluated": 1},
        "failed_musts": ["OWN-02"], "musts_not_evaluated": ["SEC-01"]}
    assert (zenith["failed_musts"], zenith["musts_not_evaluated"]) == (["OWN-01"], [])
    assert [(row["Technology"], row["Number"], row["Unmet MUST"])
            for row in rows_of(tool("compare", "--format", "csv").stdout) if row["Unmet MUST"]] == [
        ("Zenith Scheduler", "OWN-01", "failed"), ("Acme", "OWN-02", "failed"),
        ("Acme", "SEC-01", "not evaluated")]
    assert ("partially supported (1):\n      OWN-02\n  MUSTs not evaluated (1):\n      SEC-01\n"
            in tool("compare").stdout)
    assert ("partially supported:** OWN-02\n- **MUSTs not evaluated:** SEC-01\n"
            in tool("compare", "--format", "markdown").stdout)
    assert ('supported: <a href="#OWN-02">OWN-02</a></p><p>MUSTs not evaluated: <a href="#SEC-01">'
            in tool("compare", "--format", "html").stdout)


@pytest.mark.parametrize("format_", ["terminal", "markdown", "csv", "html", "json"])
def test_every_format_gives_the_basis_and_the_notes(tool, format_):
    output = tool("compare", "--notes", "--format", format_).stdout
    for text in ("Model-labelled", "1.10", "Only within a queue.", "preemption.md"):
        assert text in output


@pytest.mark.parametrize("filters, numbers", [
    (["--keyword", "must"], "OWN-01 OWN-02 SEC-01"),
    (["--keyword", "may,Should"], "OWN-03 SEC-02"),
    (["--category", "sec", "--keyword", "MUST"], "SEC-01"),
    (["--category", "Ownership, and quota"], "OWN-01 OWN-02 OWN-03"),
    (["--category", "quota"], "OWN-01 OWN-02 OWN-03"),
    (["--category", "functional"], "OWN-01 OWN-02 OWN-03"),
    (["--category", "non-functional"], "SEC-01 SEC-02"),
    (["--number", "sec-02", "--number", "OWN-01"], "OWN-01 SEC-02"),
])
def test_filters(tool, filters, numbers):
    report = compare(tool, *filters, "--technology", "zenith")
    assert [row["number"] for row in report["requirements"]] == numbers.split()
    (zenith,) = report["technologies"]
    assert zenith["failed_musts"] == ["OWN-01"] * ("OWN-01" in numbers)


@pytest.mark.parametrize("arguments, message", [
    (["compare", "--category", "Securty"], "did you mean 'Security'?"),
    (["compare", "--technology", "slurm"], "choose from Acme, Zenith Scheduler"),
    (["compare", "--category", "sec", "--keyword", "may"], "no requirement passes"),
    (["compare", "-o", "out.pdf"], "one of terminal, markdown, csv, html, xlsx, json"),
    (["compare", "filled.xlsx"], "save its first worksheet as CSV"),
    (["sheet", "reviewer", "--format", "html"], "one of csv, xlsx"),
    (["sheet", "judge"], "choose from evaluator, reviewer"),
    (["reviews"], "SHEET.csv..."),
    (["comapre"], "did you mean 'compare'?"),
])
def test_wrong_usage(tool, arguments, message):
    assert message in tool(*arguments, status=2).stderr


@pytest.mark.parametrize("width", [80, 100, 120])
@pytest.mark.parametrize("options", [[], ["--notes"]])
def test_the_terminal_is_never_overrun(gpuaas, width, options):
    output = gpuaas("requirements", "compare", *options,
                    env=os.environ | {"COLUMNS": str(width)}).stdout
    assert width - 10 < max(map(len, output.splitlines())) <= width


def test_each_mark_stands_under_its_technology(tool):
    _, names, *rows = tool("compare").stdout.splitlines()[:5]
    assert [(row[names.index("Acme"):].split()[0], row[names.index("Zenith"):])
            for row in rows] == [("yes", "NO"), ("part", "yes"), ("NO", "?")]


def test_the_workbook(tool, tmp_path):
    tool("compare", "-o", "first.xlsx")
    book = openpyxl.load_workbook(tmp_path / "first.xlsx")
    matrix = book["Matrix"]
    assert [cell.value for cell in matrix[3]][-2:] == ["Partially Supported", "Supported"]
    assert (matrix.freeze_panes, matrix.auto_filter.ref) == ("C2", "A1:G6")
    assert [(str(rule.sqref), rule.formula1) for rule in matrix.data_validations.dataValidation
            ] == [("F2:F6", f'"{STATUSES}"'), ("G2:G6", f'"{STATUSES}"')]
    assert [cell.value for cell in book["Summary"][2]] == [
        "Acme", "1.10", "Model-labelled, and made up for the tests.", 2, 1, 1, 1,
        None, "OWN-02", "SEC-01"]
    assert book.properties.created.year == 2000


def test_the_page_loads_nothing(tool):
    html = tool("compare", "--format", "html").stdout
    assert not [element for element in Page(html).elements
                if "src" in element or element[0] == "link"]
    assert "url(" not in html and "@import" not in html


def test_the_prd_has_every_field_under_its_kind(tool):
    functional, rest = tool("prd").stdout.split("## Non-Functional")
    assert "| All |  | 3 | 1 | 1 | 5 |" in functional
    assert """#### OWN-03 Bookings

- **Category:** Ownership, and quota
- **Requirement:** The service MAY take bookings.
- **Keyword:** MAY
- **What does it mean:** GPUs can be had for a date.
- **Rationale / Use Case:** Deadlines are known early.
- **Acceptance criterion:** A booking of 2 GPUs starts on time.
""" in functional
    assert "#### SEC-01" in rest and "#### SEC" not in functional
    assert "| Acme | 1.10 | 2 | 1 | 1 | 1 | 1 | 1 |" in rest


# ---- Text stays text ----

def put_everywhere(ours, text):
    """Makes `text` every free field of one requirement, its category and one technology."""
    category = yaml.safe_load((ours / OWNERSHIP).read_text())
    category |= {"category": text, "summary": text}
    category["requirements"][0] |= dict.fromkeys(
        ["title", "requirement", "meaning", "rationale", "acceptance"], text)
    (ours / OWNERSHIP).write_text(yaml.safe_dump(category))
    (ours / ACME).write_text(yaml.safe_dump({
        "technology": text, "version": text, "basis": text,
        "ratings": {"OWN-01": {"status": "partial", "note": text, "source": text}}}))


@pytest.mark.parametrize("text", AWKWARD)
def test_text_adds_no_markup(tool, ours, text):
    def pages():
        return [Page(tool("compare", "--format", "html").stdout), render(tool("prd").stdout),
                render(tool("compare", "--format", "markdown").stdout)]

    put_everywhere(ours, "PLAIN")
    plain = pages()
    put_everywhere(ours, text)
    for before, after in zip(plain, pages()):
        assert after.elements == before.elements
        assert after.texts == [run.replace("PLAIN", text) for run in before.texts]


@pytest.mark.parametrize("text", AWKWARD)
def test_text_is_no_formula_and_comes_back_whole(tool, ours, tmp_path, text):
    put_everywhere(ours, text)
    (ours / "technologies/zenith.yaml").unlink()
    before = compare(tool)
    tool("compare", "-o", "out.xlsx")
    cells = [cell for sheet in openpyxl.load_workbook(tmp_path / "out.xlsx")
             for row in sheet for cell in row]
    assert text in [cell.value for cell in cells]
    assert not [cell for cell in cells if cell.data_type == "f"]

    tool("compare", "-o", "out.csv")
    assert not [cell for row in rows_of((tmp_path / "out.csv").read_text())
                for cell in row.values() if cell.startswith(tuple("=+-@"))]
    (ours / ACME).unlink()
    assert compare(tool, "out.csv") == before
    tool("import", "out.csv")
    assert compare(tool) == before


@pytest.mark.parametrize("format_", ["terminal", "markdown", "csv", "html", "json"])
def test_no_escape_reaches_the_terminal(tool, ours, format_):
    put_everywhere(ours, "a\x1b[31m\x07\x9b\u202e\rb")
    for notes in ([], ["--notes"]):
        result = tool("compare", "--format", format_, *notes)
        assert "31m" in result.stdout
        assert not set(result.stdout + result.stderr) & set("\x1b\x07\x9b\u202e")


# ---- Evaluators ----

def test_a_sheet_that_libreoffice_saved_comes_back_whole(tool, ours):
    sheet = FIXTURES / "saved-by-libreoffice.csv"
    assert sheet.read_text().replace('"', "").splitlines()[0] == ",".join(
        rows_of(tool("sheet", "evaluator").stdout)[0])
    report = compare(tool, sheet)
    assert report["technologies"][-1]["version"] == "1.10"
    assert [tuple(rating.values()) for rating in column(report, "Größe Scheduler").values()] == [
        ("supported", 'Works, but only "soft" quotas;\nsee the second line',
         "https://example.org/a?b=1,2"),
        ("partial", "Größe – 日本語 😀", "docs/naïve.md"),
        ("not-supported", "- no calendar", "=faq"),
        ("not-evaluated", "not looked at yet", ""),
        ("partial", "=1+1", "manual, p. 4")]

    tool("import", sheet)
    assert (ours / "technologies/größe-scheduler.yaml").exists()
    assert column(compare(tool), "Größe Scheduler") == column(report, "Größe Scheduler")
    tool("check")
    assert "--force" in tool("import", sheet, status=2).stderr
    tool("import", sheet, "--force")


@pytest.mark.parametrize("role, choices", [("evaluator", STATUSES),
                                           ("reviewer", "Agree,Object,Comment")])
def test_blank_sheets(tool, tmp_path, role, choices):
    tool("sheet", role, "-o", "blank.xlsx", "--keyword", "must")
    sheet = openpyxl.load_workbook(tmp_path / "blank.xlsx").active
    assert [cell.value for cell in sheet["A"]] == ["Number", "OWN-01", "OWN-02", "SEC-01"]
    (rule,) = sheet.data_validations.dataValidation
    assert (str(rule.sqref), rule.formula1, sheet["F2"].value) == ("F2:F4", f'"{choices}"', None)
    assert sheet["G2"].number_format == "@"
    assert "--force" in tool("sheet", role, "-o", "blank.xlsx", status=2).stderr


@pytest.mark.parametrize("typed, status", [
    ("SUPPORTED", "supported"), (" yes ", "supported"), ("Partial", "partial"),
    ("partially  supported", "partial"), ("not\u00a0supported", "not-supported"),
    ("Not_Supported", "not-supported"), ("No", "not-supported"), ("not evaluated", "not-evaluated"),
])
def test_statuses_as_people_type_them(tool, save, typed, status):
    sheet = save("Mine.csv", ["status", "NUMBER"], [typed, "own–02"])
    ratings = column(compare(tool, sheet), "Mine")
    assert (ratings["OWN-02"]["status"], ratings["OWN-01"]["status"]) == (status, "not-evaluated")


def test_a_technology_file_is_a_column_too_whatever_the_form_of_its_names(tool, ours, tmp_path):
    edit(ours / ACME, "Acme", "Acme\u0301")
    (ours / ACME).rename(tmp_path / "ACME.YML")
    report = compare(tool, "ACME.YML", "--technology", "ACM\u00c9")
    assert [technology["version"] for technology in report["technologies"]] == ["1.10"]


def test_every_wrong_row_is_named_and_nothing_is_written(tool, save, tmp_path):
    sheet = save("bad.csv", ["Number", "Status", "Technology"], ["OWN-01", "yes", "A"],
                 ["OWN-02", "mostly", ""], ["OWN-09", "yes", ""], ["own-01", "no", ""],
                 ["OWN-03", "-", ""], ["SEC-01", "yes", "B"])
    (tmp_path / "out.md").write_text("kept")
    errors = tool("compare", sheet, "-o", "out.md", status=2).stderr.splitlines()
    expected = [
        "bad.csv:3: column 'status': OWN-02: 'mostly' is not a choice; choose from Supported, "
        "Partially Supported, Not Supported, Not Evaluated",
        "bad.csv:4: column 'number': there is no requirement 'OWN-09'",
        "bad.csv:5: column 'number': OWN-01 is on line 2 too",
        "bad.csv:6: column 'status': OWN-03: '-' is not a choice",
        "bad.csv:7: column 'technology': 'B' differs from 'A'"]
    assert len(errors) == len(expected)
    for error, part in zip(errors, expected):
        assert part in error
    assert (tmp_path / "out.md").read_text() == "kept"


def test_doubtful_sheets_are_pointed_out(tool, save):
    sheet = save("a.csv", ["Number", "Keyword", "Status"], ["OWN-01", "MAY", "yes"])
    warnings = tool("compare", sheet).stderr
    assert "a.csv:2: OWN-01 is rated Supported with no evidence" in warnings
    assert "words OWN-01 differently" in warnings
    tool("check", sheet, status=2)
    assert "would overwrite" in tool("compare", sheet, "-o", sheet, status=2).stderr
    assert "no row has a verdict" in tool("reviews", sheet, status=2).stderr
    tool("sheet", "evaluator", "-o", "blank.csv")
    assert "no row has a status" in tool("compare", "blank.csv", status=2).stderr


def test_nobody_types_our_column(tool, save):
    sheet = save("a.csv", ["Number", "Status", "Technology"], ["OWN-01", "yes", "GPUaaS"])
    assert "derived from its tests" in tool("import", sheet, "--force", status=2).stderr


# ---- Reviewers ----

def test_reviews_merge_into_open_points(tool, save, tmp_path):
    header = ["Number", "Verdict", "Comment", "Reviewer"]
    sheets = [
        save("one.csv", header, ["SEC-01", "OBJECT", "=too strict", ""],
             ["OWN-01", "agree", "", "Platform"], ["OWN-02", "Agree", "if tested", ""]),
        save("two.csv", header, ["OWN-02", "disagree", "", ""], ["OWN-03", "", "why,\nand?", ""],
             ["SEC-02", "", "", ""])]
    review = json.loads(tool("reviews", *sheets, "--json").stdout)
    assert [tuple(point.values()) for point in review["open_points"]] == [
        ("OWN-02", "Platform", "agree", "if tested"), ("OWN-02", "two.csv", "object", ""),
        ("OWN-03", "two.csv", "comment", "why,\nand?"),
        ("SEC-01", "Platform", "object", "=too strict")]
    assert review["reviewers"] == [
        {"name": "Platform", "agree": 2, "object": 1, "comment": 0, "unanswered": 2},
        {"name": "two.csv", "agree": 0, "object": 1, "comment": 1, "unanswered": 3}]

    assert "  Platform: Object\n      =too strict\n" in tool("reviews", *sheets).stdout
    assert "why,\nand?" in render(tool("reviews", *sheets, "--format", "md").stdout).texts
    points = rows_of(tool("reviews", *sheets, "--format", "csv").stdout)
    assert points[-1]["Comment"] == "'=too strict"
    tool("reviews", *sheets, "-o", "points.xlsx")
    assert openpyxl.load_workbook(tmp_path / "points.xlsx").active["F5"].value == "=too strict"

    assert "from 'Platform' too" in tool("reviews", "one.csv", "one.csv", status=2).stderr
    save("two.csv", header, ["OWN-01", "maybe", "", ""])
    assert "choose from Agree, Object, Comment" in tool("reviews", *sheets, status=2).stderr
