"""What users can learn of other teams' jobs, and who may cancel a job."""

import io
import json
import re
import zipfile

import pytest

import rivals as scene
from api_description import OPERATIONS
from books import ledger_in
from serving import ANA, RAJ, STRANGER, as_user, needs_root, policy, wait_for

rivals, server = scene.rivals, scene.server

# JOB stands for several jobs in turn, and BOOK for a workbook's path.
REPORTS = ["audit --all", "usage --by team,user,model", "inventory"]
COMMANDS = [
    *(f"{line} {form}"
      for line in ("status", "jobs --all", "bookings", "drains", "events", "policy show")
      for form in ("", "--json")),
    *(f"{line} {form}" for line in REPORTS
      for form in ("", "--json", "--format csv", "--output BOOK")),
    "audit verify", "why JOB", "logs JOB", "run --dry-run --gpus 6 true", "submit --gpus 6 true",
    "shell --dry-run --borrow --gpus 6", "reserve --dry-run --for 1h", "reserve --show JOB",
    "extend JOB --for 1h",
    "book --team speech --gpus 1 --for 1h", "unbook 1", "drain --gpu 0", "undrain --gpu 0",
    "wait --timeout 0 JOB", "wait --timeout 0 --sweep JOB", "hold JOB", "release JOB",
    "priority --to 1 JOB", "checkpoint JOB", "rerun --hold JOB", "run --dry-run --after JOB",
    "pause", "resume", "policy reload", "doctor --json", "adopt 2147483647", "cancel JOB",
    "simulate --period all", "web", "web --sign-out"]
ASK_NO_SERVICE = {"serve", "init", "leave", "container", "requirements", "import", "backup",
                  "restore"}


def read_workbook(path):
    with zipfile.ZipFile(path) as workbook:
        return b"".join(map(workbook.read, workbook.namelist())).decode()


def read_body(body):
    return read_workbook(io.BytesIO(body)) if body.startswith(b"PK") else body.decode()


def read_routes(rivals, caller, method):
    ids = rivals.own_jobs + rivals.secret_jobs
    filters = {"team": "speech", "job": rivals.secret_jobs[0], "user": rivals.secret_user}
    return {f"{method} {target}": read_body(rivals.call(method, target, caller, each.example).body)
            for each in OPERATIONS if each.method == method and each.exists_on(rivals.backend)
            for target in each.targets(ids, filters)}


def read_commands(rivals, caller):
    seen = {}
    book = rivals.folder / "export.xlsx"
    for line in dict.fromkeys(command.replace("JOB", str(job)).strip() for command in COMMANDS
                              for job in rivals.secret_jobs[1:2] + rivals.own_jobs):
        if line.startswith("doctor") and rivals.backend != "server":
            continue
        seen[line] = rivals.command(caller, *line.replace("BOOK", str(book)).split()).decode()
        assert "--help" not in seen[line], seen[line]
        if "BOOK" in line:
            seen[line] += read_workbook(book)
            book.unlink()
    return seen


def read_namespace(rivals):
    wanted = ("Preempted", "NoIdleGpus")
    api = rivals.site.api
    wait_for(lambda: set(wanted) <= {event["reason"] for event in api.list("Event", "vision")},
             "the events")
    return {kind: json.dumps(api.list(kind, "vision")) for kind in ("Pod", "Event")}


def find_leaks(rivals, seen):
    """What a caller has said themselves may come back in the answer."""
    ids = "|".join(map(str, rivals.secret_jobs))
    pattern = "|".join([*rivals.markers, rf'(?:\bjob |(?:for|job)"+: ?)({ids})\b'])
    return {(request, found[0]) for request, text in seen.items()
            for found in re.finditer(pattern, text, re.IGNORECASE)
            if not re.search(rf"\b{found[1] or found[0]}\b", request)}


def test_nothing_that_a_user_can_fetch_tells_of_another_teams_jobs(rivals):
    known = find_leaks(rivals, read_routes(rivals, rivals.admin, "GET"))
    assert {leak for _, leak in known} >= {*rivals.markers, f'for":{rivals.secret_jobs[0]}'}

    seen = read_routes(rivals, rivals.victim, "GET")
    if rivals.backend == "kubernetes":
        seen |= read_namespace(rivals)
    seen |= read_commands(rivals, rivals.victim) | read_routes(rivals, rivals.victim, "POST")
    assert not find_leaks(rivals, seen)

    reclaimed, yielding, _ = (seen[f"GET /api/v1/jobs/{job}"] for job in rivals.own_jobs)
    assert "team speech is taking back GPUs that it owns: one of its jobs needs 3" in reclaimed
    assert "it is opportunistic, and a job of team speech needs 8" in yielding
    assert re.search(r"speech +3 +8", seen["status"])
    assert [rivals.get(f"/jobs/{job}", rivals.admin)["state"]
            for job in rivals.secret_jobs[1:]] == ["running", "waiting"]


def test_that_search_tries_every_command(gpuaas):
    commands = set(re.findall(r"^  (\S+)", gpuaas("--help").stdout, re.MULTILINE))
    assert commands - ASK_NO_SERVICE == {line.split()[0] for line in COMMANDS}


@needs_root
@pytest.mark.parametrize("order", ["oldest", "newest"])
def test_hidden_records_do_not_move_the_end_of_a_page_of_the_audit_log(server, order):
    def read_pages(query, user=ANA):
        pages, after = [], 0
        while after is not None:
            page = scene.fetch("GET", f"http://localhost/api/v1/audit?order={order}&{query}"
                               f"&after={after}", None, "--unix-socket", server.socket,
                               cwd=server.work, **as_user(user)).json()
            after = page["next"]
            pages.append(([record["seq"] for record in page["records"]], after))
        return pages

    server.start(policy()).stop()
    own = range(1000, 60_000, 50)
    with ledger_in(server.state) as ledger:
        ledger.executemany(
            "INSERT INTO audit VALUES (?, 1000, 'job.idle', NULL, ?, ?, ?, NULL, 1, '', '{}', '')",
            [(seq, "vision", ANA, 1) if seq in own else (seq, "speech", RAJ, 2)
             for seq in range(1000, 60_000) if seq in own or seq % 10 == 1])
    server.start(policy())
    assert len(read_pages("team=absent")) == 2
    for hidden, absent in (("team=speech", "team=absent"), (f"user={RAJ}", "user=absent"),
                           ("job=2", "job=3")):
        assert read_pages(hidden) == read_pages(absent), hidden
    for limit in 300, 1000, 5000:
        pages = read_pages(f"kind=job&limit={limit}")
        assert pages == read_pages(f"team=vision&limit={limit}")
        assert [seq for seqs, _ in pages for seq in seqs] == sorted(own, reverse=order == "newest")
    pages = read_pages("job=2&limit=5000", user=None)
    assert [len(seqs) for seqs, _ in pages] == [1000] * 5 + [900]


def listed(server, user):
    return {job["id"]: job for job in json.loads(server.cli("jobs", "--json", user=user).stdout)}


@needs_root
def test_teammates_see_a_job_but_not_its_command_or_log(server):
    rules = policy(vision=4, speech=0)
    rules["teams"]["vision"]["users"].append(STRANGER)
    server.start(rules)
    job = server.submit("sleep 600", "--name", "train", "--gpus", 4, user=ANA)
    shown = listed(server, STRANGER)[job]
    assert (shown["name"], shown["user"], shown["command"]) == ("train", ANA, None)
    for command in ("logs", "cancel"):
        assert f"belongs to {ANA}" in server.cli(command, job, user=STRANGER, status=1).stderr
    assert not listed(server, RAJ)

    server.submit("true", "--priority", "urgent", user=STRANGER)
    wait_for(lambda: "preempted" in server.history(job), "the preemption")
    assert f"job 2 of {STRANGER} goes first" in server.cli("logs", job, user=ANA).stdout


@needs_root
def test_with_no_policy_each_user_sees_their_own_jobs(server):
    server.start()
    jobs = {user: server.submit("sleep 600", user=user) for user in (ANA, RAJ)}
    for user, job in jobs.items():
        assert list(listed(server, user)) == [job]
    assert len(listed(server, None)) == 2


@needs_root
def test_a_lead_sees_and_cancels_the_jobs_of_a_team_and_its_descendants(server):
    rules = {"teams": {"research": {"users": [RAJ], "leads": [STRANGER]},
                       "vision": {"parent": "research", "leads": [ANA]},
                       "video": {"parent": "vision"}, "sales": {}}}
    server.start(rules)
    jobs = {team: server.submit("sleep 600", "--team", team) for team in rules["teams"]}
    for user, teams in ((STRANGER, ["research", "vision", "video"]), (ANA, ["vision", "video"]),
                        (RAJ, ["research"])):
        assert [(job["team"], job["command"]) for job in listed(server, user).values()] == [
            (team, None) for team in teams]
    assert "may read its log" in server.cli("logs", jobs["video"], user=ANA, status=1).stderr
    assert "is in no team" in server.cli("submit", "true", user=ANA, status=1).stderr
    server.cli("cancel", jobs["research"], user=ANA, status=2)
    server.cli("cancel", jobs["sales"], user=STRANGER, status=2)
    server.cli("cancel", jobs["video"], user=STRANGER)
    assert f"by {STRANGER}" in str(server.wait_state(jobs["video"], "cancelled")["events"])

    rules["teams"]["vision"]["leads"] = []
    (server.folder / "policy.yaml").write_text(json.dumps(rules))
    server.cli("policy", "reload")
    assert not listed(server, ANA)
    server.cli("cancel", jobs["vision"], user=ANA, status=2)


def test_a_lead_on_kubernetes_needs_no_right_over_pods(site):
    site.start(rules={"teams": {
        "research": {"leads": ["lee"]},
        "vision": {"parent": "research", "namespaces": ["vision"]},
        "speech": {"namespaces": ["speech"]}}})
    led, other = site.run_pod("train", "vision"), site.run_pod("decode", "speech")
    lee = site.certified("lee")
    assert [job["id"] for job in json.loads(site.kubectl(lee, "jobs", "--json").stdout)] == [led]
    site.kubectl(lee, "cancel", other, status=2)
    site.kubectl(lee, "cancel", led)
    wait_for(lambda: [pod["metadata"]["name"] for pod in site.cluster.pods(phase="Running")] == [
        "decode"], "only its pod to go")


def test_a_message_names_no_job_of_the_teams_other_namespaces(site):
    site.start(rules={"teams": {"vision": {"guarantee": 8, "namespaces": ["vision", "hush"]}},
                      "preemption": {"grace": "2s"}})
    standard = {"gpuaas.io/class": "standard"}
    victim = site.run_pod("train", "vision", 8, labels=standard)
    site.run_pod("urgent", "hush", 8, labels={**standard, "gpuaas.io/priority": "10"})
    job = site.get(f"/jobs/{victim}", site.member("reader", "vision", "list"))
    assert "a job of team vision goes first" in str(job) and "hush" not in str(job)
    assert {event["for"] for event in job["events"]} == {None}
