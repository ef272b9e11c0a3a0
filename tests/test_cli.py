"""What every command does alike. The tests walk them all, so a new one is covered."""

import functools
import os
import re
import shlex
import signal
import subprocess
from pathlib import Path

import pytest

import serving
from bash_session import Bash
from serving import PATIENCE_S, policy, until

server = serving.server

ROOT = Path(__file__).resolve().parent.parent
REWRITE = "build/strict/gpuaas manual markdown > docs/cli.md"


def call(program, *words, **options):
    """With no service to be found, should a command get as far as looking for one."""
    options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE,
               "env": os.environ | {"GPUAAS_SOCKET": "/dev/null", "KUBECONFIG": "/dev/null"},
               **options}
    return subprocess.run([program, *words], text=True, timeout=120, check=False, **options)


@functools.cache
def read_pages(program):
    """Each command and subcommand that a reader of --help would find, with its own --help."""
    def ask(words):
        done = call(program, *words, "--help")
        assert (done.returncode, done.stderr) == (0, ""), words
        return done.stdout

    pages = {}
    for command in re.findall(r"^  (\S+)", ask(()), re.MULTILINE):
        text = pages[command, ] = ask([command])
        usages, _, rest = text.partition("\n\n")
        verbs = re.findall(r"gpuaas \S+ \[OPTION\.\.\.\]\s+([a-z][a-z-]*)(?:\s|$)", usages)
        for verb in verbs + re.findall(r"^  ([a-z][a-z-]*)  +[A-Z]", rest, re.MULTILINE):
            pages[command, verb] = ask([command, verb])
    return pages


@pytest.fixture
def pages(program):
    found = read_pages(program)
    assert {("run",), ("policy", "diff"), ("audit", "verify"), ("requirements", "prd")} < {*found}
    return found


def examples_in(text):
    lines = re.split(r"^Examples?:\n", text.replace("\\\n", ""), flags=re.MULTILINE)[1:]
    return [shlex.split(found) for found in
            re.findall(r"(?:^  |\$\(|\| )gpuaas ([^|>)\n]*)", "".join(lines), re.MULTILINE)]


def options_in(text):
    return re.findall(r"^  (?:-., |    )(--[a-z-]+)", text.split("\nExample")[0], re.MULTILINE)


def offered(program, *words):
    kind, *lines = call(program, "complete", *words).stdout.splitlines()
    return [line.partition("\t")[0] for line in lines] if kind == "words" else kind


def test_each_help_has_an_example_whose_options_are_accepted(program, pages):
    examples = set()
    for words, text in pages.items():
        assert "\033" not in text
        assert any(" ".join(words) in " ".join(line) for line in examples_in(text)), words
        examples |= {*map(tuple, examples_in(text))}
    for example in examples:
        # Options are taken in order, so those before --help are judged.
        words = example[:example.index("--")] if "--" in example else example
        done = call(program, *words, "--help")
        assert done.returncode == 0 and done.stdout.startswith("Usage:"), (example, done.stderr)


def test_help_can_be_asked_for_in_other_ways(program, pages):
    for words in ["run", "-h"], ["help", "run"], ["help", "run", "true"]:
        assert call(program, *words).stdout == pages["run", ]
    for words in [words for words in pages if len(words) == 2]:
        assert call(program, "help", *words).stdout == pages[words]
    assert "Example: gpuaas run" in call(program, "-h").stdout
    version, = {call(program, word).stdout for word in ("--version", "-V", "version")}
    assert re.fullmatch(r"gpuaas \d\S+\n", version)
    bare = call(program, "requirements")
    assert (bare.returncode, bare.stdout) == (2, "") and "derive" in bare.stderr


def test_each_command_and_an_option_of_each_is_guessed_from_a_misspelling(program, pages):
    def doubled(word):
        return word[:3] + word[2:]

    for words, text in pages.items():
        done = call(program, *words[:-1], doubled(words[-1]), "--help" if len(words) == 1 else "x")
        assert done.returncode == 2 and f"{words[-1]}'?" in done.stderr, (words, done.stderr)
        option = options_in(text)[0]
        done = call(program, *words, doubled(option))
        assert (done.returncode, done.stdout) == (2, "")
        assert f"did you mean '{option}'?" in done.stderr, (words, done.stderr)


@pytest.mark.parametrize("line, said", [
    ("--verison", "did you mean '--version'?"),
    ("queue", "unknown command 'queue'; 'gpuaas --help' lists them"),
    ("help supervise", "for gpuaas's own use"),
    ("probe-gpus -h", "for gpuaas's own use"),
    ("--json status", "give the command before '--json'"),
    ("run -gpus 2 true", "did you mean '--gpus'?"),
    ("run --name --x --tema=secret true", "unknown option '--tema'; did you mean '--team'?"),
    ("logs 1 -fx", "unknown option '-fx'"),
    ("jobs --\033[2Jzzzzzz", r"'--\x1b[2Jzzzzzz'; 'gpuaas jobs --help' lists them"),
    ("usage --format cvs", "did you mean 'csv'?"),
    ("serve --log-format jsno", "did you mean 'json'?"),
    ("requirements compare --format hmtl", "did you mean 'html'?"),
    ("requirements compare --keyword shuold", "did you mean 'SHOULD'?"),
    ("requirements sheet reviewre", "did you mean 'reviewer'?"),
])
def test_a_slip_is_named(program, line, said):
    done = call(program, *line.split())
    assert done.returncode == 2 and said in done.stderr


def test_the_service_guesses_named_values_and_a_jobs_own_options_stay_its_own(server):
    server.start(policy())
    for line, meant in [("run --team visoin true", "vision"),
                        ("run --team vision --class protcted true", "protected"),
                        ("run --team vision --priority urgnet true", "urgent"),
                        ("run --team vision --model H010 true", "H100"),
                        ("run --team vision --signal USR true", "USR1"),
                        ("usage --by usre", "user"), ("usage --period last-mnoth", "last-month")]:
        assert f"did you mean '{meant}'?" in server.cli(*line.split(), status=2).stderr
    said = server.cli("run", "--team=vision", "--prio", "-5", "echo", "--gpsu", "-h").stdout
    assert said == "--gpsu -h\n"
    for name in offered(server.program, "run", "--class", ""):
        server.cli("run", "--team", "vision", "--class", name, "--dry-run")


def test_a_closed_pipe_is_no_error_to_report_and_a_full_disk_is(program, pages):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "w") as closed, open("/dev/full", "w") as full:
        for words in pages:
            done = call(program, *words, "--help", stdout=closed)
            assert (done.returncode, done.stderr) == (-signal.SIGPIPE, ""), words
        for words in ["run", "--help"], ["requirements", "compare"], ["manual", "man"]:
            done = call(program, *words, stdout=full)
            assert done.returncode == 1 and "cannot write" in done.stderr, words
        done = call(program, "--help", stdout=closed, restore_signals=False)
        assert (done.returncode, done.stderr) == (1, "")


def test_reports_are_plain_in_a_pipe_and_followers_end_with_their_reader(server):
    server.start(policy())
    job = server.submit(f"echo hello; {until('go')}", "--team", "vision")
    for line in ("status", "jobs", f"why {job}", "usage", "inventory", "audit", "events",
                 "policy show", "simulate --period all"):
        done = server.cli(*line.split(), env={"TERM": "xterm-256color"})
        assert done.stdout and not re.search("[\033\r]", done.stdout + done.stderr), line
    for words in ["logs", "-f", job], ["events", "-f"]:
        follower = server.spawn(*words)
        assert follower.stdout.readline()
        follower.stdout.close()
        server.submit("true", "--team", "vision")
        assert follower.wait(PATIENCE_S) in (0, -signal.SIGPIPE)
        assert follower.stderr.read() == ""


def test_no_color_drops_the_colours_of_a_log(server):
    server.start()
    server.wait_state(server.submit(r"printf 'a \033[31mred\033[0m word\n'"), "succeeded")
    bash = Bash(server)
    for setting, shown in ("", "a \033[31mred\033[0m word"), ("1", "a red word"):
        bash.enter(f"NO_COLOR={setting} gpuaas logs 1; echo fin''ished")
        text = bash.expect(r"(?s)(.*)finished")[1]
        assert shown in text and ("\033" in text) == (not setting)
    bash.close()


def test_the_reference_is_up_to_date(program, pages):
    written = call(program, "manual", "markdown").stdout
    is_current = (ROOT / "docs/cli.md").read_text() == written
    assert is_current, f"docs/cli.md is stale. Rewrite it: {REWRITE}"
    sections = dict(re.findall(r"(?s)\n### (.*?)\n(.*?)(?=\n##)", written))
    for words, text in pages.items():
        name = re.match(r"Usage: (.*?)\s+\[OPTION", text)[1]
        listed = re.findall(r"^\| `(?:-., )?(--[a-z-]+)", sections[name], re.MULTILINE)
        assert {*listed, "--help"} == {*options_in(text)}, words


def test_man_shows_the_page_with_no_warning_and_its_examples_as_typed(program, pages, tmp_path):
    page = tmp_path / "gpuaas.1"
    page.write_text(call(program, "manual", "man").stdout)
    shown = call("man", "--warnings=w", "--local-file", page,
                 env={"PATH": os.environ["PATH"], "LANG": "C.UTF-8", "MANWIDTH": "100"})
    assert (shown.returncode, shown.stderr) == (0, "")
    for text in pages.values():
        for line in re.findall(r"^  (gpuaas .*)", text, re.MULTILINE):
            assert line in shown.stdout


def test_completion_offers_what_the_help_lists(program, pages):
    assert offered(program, "") == [words[0] for words in pages if len(words) == 1]
    for words, text in pages.items():
        assert sorted(offered(program, *words, "-")) == sorted(options_in(text)), words
        assert len(words) == 1 or words[1] in offered(program, words[0], "")


# What is typed before Tab, and what the line then is.
COMPLETIONS = [
    ("subm", "submit"),
    ("--context lab inv", "--context lab inventory"),
    ("run --time-l", "run --time-limit"),
    ("run --class opp", "run --class opportunistic"),
    ("usage --format=xl", "usage --format=xlsx"),
    ("book --from 09:00 --unt", "book --from 09:00 --until"),
    ("audit verify --hea", "audit verify --head"),
    ("requirements rev", "requirements reviews"),
    ("requirements sheet ev", "requirements sheet evaluator"),
    ("policy check two", r"policy check two\ words.yaml"),
    ("serve --policy=two", r"serve --policy=two\ words.yaml"),
    ("serve --state tw", "serve --state twin"),
    ("run --gpus 1 -- sha512s", "run --gpus 1 -- sha512sum"),
    ("run python --time-l", "run python --time-l"),
    ("cancel two", "cancel two"),
]
SHELLS = {
    "bash": (("bash", "--norc", "-i"), "source gpuaas.bash"),
    "zsh": (("zsh", "-f", "-i"), "bindkey -e; cp gpuaas.zsh _gpuaas; fpath=($PWD $fpath); "
                                 "autoload compinit; compinit -u -D"),
}


@pytest.mark.parametrize("name", SHELLS)
def test_tab_completes_in_a_real_shell(server, name):
    command, setup = SHELLS[name]
    (server.work / "two words.yaml").touch()
    (server.work / "twin").mkdir()
    script = f"gpuaas.{name}"
    (server.work / script).write_text((ROOT / "deploy/completion" / script).read_text())
    shell = Bash(server, command=command)
    shell.enter(f"{setup}; echo rea''dy")
    shell.expect("ready")
    for typed, line in COMPLETIONS:
        # The line is put between quotes, and printed rather than run.
        shell.enter(f"gpuaas {typed}\t\005 end'\001printf 'li''ne=%s\\n' '")
        assert shell.expect(r"line=gpuaas (.*?)/? +end\r\n")[1] == line
    shell.close()
