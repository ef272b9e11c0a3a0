"""Requirements of docs/PRD.md that one server meets, shown with real processes."""

import json
import os
import signal
import socket
import subprocess

import serving
from serving import ANA, PATIENCE_S, RAJ, is_alive, needs_root, policy, until, wait_for
from standins.nvml import machine_with

server = serving.server

ENDLESS = "exec sleep 600"


def submit(server, team, gpus=1, *arguments, script=ENDLESS, **options):
    return server.submit(script, "--team", team, "--gpus", gpus, *arguments, **options)


def submit_many(server, team, count, *arguments):
    return [submit(server, team, 1, *arguments) for _ in range(count)]


def states(server, jobs):
    return [server.job(job)["state"] for job in jobs]


def preempted(server, jobs):
    return [job for job in jobs if "preempted" in server.history(job)]


def assert_waits(server, job, reason):
    found = server.job(job)
    assert (found["state"], found["reason"]) == ("waiting", reason)


def end(server, job):
    server.cli("cancel", job)
    server.wait_state(job, "cancelled")


def serve(server, *arguments, **options):
    """Starts the service with exactly these arguments."""
    with server.output.open("w") as output:
        server.process = server.spawn("serve", "--state", server.state, *arguments, stderr=output,
                                      **options)
    wait_for(lambda: "listening on /" in server.log(), "the service")
    if "NVML_STANDIN_GPUS" in options.get("env", {}):
        wait_for(lambda: any(gpu["utilisation"] is not None
                             for gpu in server.get("/status")["gpus"]),
                 "the driver's first report, before which nothing is decided")


def let_a_second_pass(server):
    """On the service's own clock, by way of a job with no GPU."""
    server.wait_state(submit(server, "vision", 0, "--time-limit", "1s"), "failed")


def owning_nothing(**settings):
    return {"teams": {"vision": {}, "speech": {}}, **settings}


def noting(name):
    """A job that leaves its name in the order of starts."""
    return f"echo {name} >> order"


# Priority and fairness

def test_a_job_waits_its_turn_and_shows_each_state(server):
    server.start(gpus="1xH100")
    first = server.submit(f"{until('done')}; exit 3")
    second = server.submit("true")

    def shown():
        return [(job["state"], job["exit_status"])
                for job in json.loads(server.cli("jobs", "--all", "--json").stdout)]
    assert shown() == [("running", None), ("waiting", None)]
    server.touch("done")
    server.wait_state(first, "failed")
    server.wait_state(second, "succeeded")
    assert shown() == [("failed", 3), ("succeeded", 0)]


def test_no_gpu_is_in_two_jobs_at_once(server):
    server.start(gpus="8xH100")
    # mkdir fails if another job has that GPU's folder.
    script = f"""gpus=$(echo $CUDA_VISIBLE_DEVICES | tr , ' '); mkdir $gpus || exit 1
        echo >> holding; {until('done')}; rmdir $gpus"""
    jobs = [server.submit(script, "--gpus", 1 + number % 2) for number in range(20)]
    server.wait_lines("holding", states(server, jobs).count("running"))
    assert len(list(server.work.glob("[0-7]"))) == 8
    server.touch("done")
    for job in jobs:
        server.wait_state(job, "succeeded")


def test_a_team_starts_its_jobs_by_priority(server):
    server.start(policy())
    blocker = submit(server, "vision", 4, "--priority", 9)
    for name, priority in (("low", 1), ("high", 3), ("medium", 2)):
        submit(server, "vision", 4, "--priority", priority, script=noting(name))
    end(server, blocker)
    assert server.wait_lines("order", 3) == ["high", "medium", "low"]


def contest(server, vision, speech, priorities=(0, 0)):
    """How many of 8 GPUs that come free at once go to each of two teams that want them all."""
    server.start({"teams": {"vision": vision, "speech": speech, "first": {}}}, gpus="8xH100")
    blocker = submit(server, "first", 8)
    queues = [submit_many(server, team, 8, "--priority", priority)
              for team, priority in zip(("vision", "speech"), priorities)]
    end(server, blocker)
    return [states(server, jobs).count("running") for jobs in queues]


def test_contested_gpus_are_divided_by_weight(server):
    assert contest(server, {"weight": 1}, {"weight": 3}) == [2, 6]


def test_priority_gains_nothing_against_another_team(server):
    assert contest(server, {}, {}, priorities=(1000, 0)) == [4, 4]


def test_the_team_that_has_just_had_the_gpus_goes_second(server):
    server.start(owning_nothing())
    earlier = submit(server, "vision", 4)
    submit(server, "vision", 4, script=noting("vision"))
    submit(server, "speech", 4, script=noting("speech"))
    let_a_second_pass(server)
    end(server, earlier)
    assert server.wait_lines("order", 2) == ["speech", "vision"]


def test_gpus_are_held_for_a_large_job_and_filled_only_by_what_ends_in_time(server):
    server.start(owning_nothing(queueing={"hold_after": "0.2s"}))
    running = submit(server, "vision", 2, "--time-limit", "1h")
    large = submit(server, "speech", 4)
    wait_for(lambda: server.job(large)["reason"] == "holding", "the hold")
    long = submit(server, "vision", 2, "--time-limit", "2h")
    assert_waits(server, long, "held")
    server.wait_state(submit(server, "vision", 2, "--time-limit", "10m", script="true"),
                      "succeeded")
    end(server, running)
    assert states(server, [large, long]) == ["running", "waiting"]


# Preemption

def test_an_urgent_job_preempts_only_in_its_own_team(server):
    server.start(policy())
    own, other = submit(server, "vision", 2), submit(server, "speech", 2)
    server.wait_state(submit(server, "vision", 2, "--priority", "urgent"), "running")
    assert preempted(server, [own, other]) == [own]


def test_only_as_many_jobs_are_preempted_as_the_owner_needs(server):
    server.start(policy(vision=4, speech=4), gpus="8xH100")
    jobs = submit_many(server, "vision", 8)
    assert states(server, jobs) == ["running"] * 8
    server.wait_state(submit(server, "speech", 2), "running")
    assert len(preempted(server, jobs)) == 2
    # Even with every borrower gone, these would find no room.
    server.cli("submit", "--team", "speech", "--gpus", 9, "true", status=2)
    assert states(server, [submit(server, "speech", 4)]) == ["waiting"]
    assert len(preempted(server, jobs)) == 2


def test_a_victim_has_its_notice_to_save_in(server):
    server.start(policy(grace="10m"))
    victim = submit(server, "vision", 4, script=f"""
        trap 'echo > noticed; {until("saved")}; echo > complete; exit' TERM
        echo > ready; sleep 600 & wait""")
    server.wait_lines("ready")
    owner = submit(server, "speech", script="test -e complete")
    server.wait_lines("noticed")
    stopping = server.job(victim)
    assert round(stopping["deadline"] - stopping["events"][-1]["time"]) == 600
    assert_waits(server, owner, "victims-stopping")
    server.touch("saved")
    server.wait_state(owner, "succeeded")


def test_a_borrower_is_safe_for_its_minimum_run_time(server):
    server.start(policy() | {"preemption": {"min_runtime": "2s"}})
    borrower = submit(server, "vision", 4)
    server.wait_state(submit(server, "speech"), "running")
    times = {event["event"]: event["time"] for event in server.job(borrower)["events"]}
    assert times["preempted"] - times["started"] >= 1.99


def test_a_protected_job_yields_to_nobody(server):
    server.start(policy())
    protected = submit(server, "vision", 2, "--class", "protected")
    submit(server, "speech", 2, "--priority", "urgent")
    urgent = [submit(server, team, 2, "--priority", "urgent") for team in ("vision", "speech")]
    assert states(server, [protected, *urgent]) == ["running", "waiting", "waiting"]


def test_long_borrowing_is_rebalanced_and_then_settles(server):
    server.start(owning_nothing(preemption={"rebalance_after": "0.2s"}))
    early, late = submit_many(server, "vision", 4), submit_many(server, "speech", 4)
    wait_for(lambda: states(server, late).count("running") == 2, "an equal share")
    let_a_second_pass(server)
    assert states(server, early).count("running") == 2
    assert sum(server.history(job).count("preempted") for job in early + late) == 2


# Ownership and borrowing

def test_an_owner_gets_its_share_back_from_a_flood_of_urgent_jobs(server):
    server.start(policy())
    flood = submit_many(server, "vision", 6, "--priority", "urgent")
    assert states(server, flood).count("running") == 4
    for job in submit_many(server, "speech", 2):
        server.wait_state(job, "running")
    assert states(server, flood).count("running") == 2


def test_guaranteed_work_is_safe_from_another_team(server):
    server.start(policy())
    owned = submit(server, "vision", 2)
    urgent = submit_many(server, "speech", 4, "--priority", "urgent")
    assert states(server, [owned, *urgent]) == ["running"] * 3 + ["waiting"] * 2


def test_a_promoted_job_is_safe_without_a_restart(server):
    server.start(policy())
    first, second = submit(server, "vision", 2), submit(server, "vision", 2)
    assert [server.job(job)["tier"] for job in (first, second)] == ["guaranteed", "borrowed"]
    end(server, first)
    assert states(server, submit_many(server, "speech", 3)) == ["running", "running", "waiting"]
    assert server.history(second) == ["submitted", "started", "promoted"]


def test_quota_is_set_for_each_model(server):
    quota = {"H100": 1, "A100": 2}
    server.start({"teams": {"vision": {"guarantee": quota, "limit": quota}}}, gpus="3xH100,3xA100")
    for model, count in quota.items():
        jobs = [server.job(job) for job in submit_many(server, "vision", 3, "--model", model)]
        assert [job["tier"] for job in jobs] == ["guaranteed"] * count + [None] * (3 - count)


def test_a_limit_caps_borrowing_and_each_wait_has_its_own_reason(server):
    server.start({"teams": {"vision": {"guarantee": 2, "limit": 3}, "speech": {}}})
    *within, above = submit_many(server, "vision", 4)
    assert [server.job(job)["tier"] for job in within] == ["guaranteed", "guaranteed", "borrowed"]
    assert_waits(server, above, "team-limit")
    assert_waits(server, submit_many(server, "speech", 2)[1], "no-idle-gpus")
    shown = server.cli("jobs").stdout
    assert "under its limit" in shown and "with none idle" in shown


def test_children_share_their_parents_quota(server):
    child = {"parent": "research", "guarantee": 3}
    server.start({"teams": {"research": {"guarantee": 6, "limit": 6}, "vision": child,
                            "speech": child}}, gpus="8xH100")
    whole = submit(server, "vision", 6)
    assert states(server, [whole]) == ["running"]
    end(server, whole)
    halves = [submit(server, team, 3) for team in ("vision", "speech")]
    assert states(server, halves) == ["running"] * 2
    assert_waits(server, submit(server, "speech"), "team-limit")


@needs_root
def test_a_user_limit_leaves_room_for_a_colleague(server):
    server.start({"teams": {"vision": {"guarantee": 4, "user_limit": 2, "users": [ANA, RAJ]}}})
    jobs = [submit(server, "vision", user=user) for user in (ANA, ANA, ANA, RAJ)]
    assert states(server, jobs) == ["running", "running", "waiting", "running"]
    assert_waits(server, jobs[2], "user-limit")


def test_what_is_not_lent_is_ready_for_its_owner(server):
    rules = policy(vision=1, speech=3)
    rules["teams"]["speech"]["lend_limit"] = 1
    server.start(rules)
    jobs = submit_many(server, "vision", 3)
    assert_waits(server, jobs[2], "lend-limit")
    assert states(server, [*jobs[:2], submit(server, "speech", 2)]) == ["running"] * 3


def test_opportunistic_jobs_fill_the_gpus_and_yield_to_every_owner(server):
    server.start(policy())
    fillers = submit_many(server, "vision", 4, "--class", "opportunistic")
    assert [server.job(job)["tier"] for job in fillers] == ["borrowed"] * 4
    for team in ("vision", "speech"):
        server.wait_state(submit(server, team, 2), "running")
    assert states(server, fillers) == ["waiting"] * 4


# Services and sessions

def test_a_service_counts_against_the_same_limit_as_batch_jobs(server):
    server.start({"teams": {"vision": {"guarantee": 3, "limit": 3}}})
    submit(server, "vision", 2, "--class", "protected", script=f"echo $$ > service; {ENDLESS}")
    batch = [submit(server, "vision", script=until("done")) for _ in range(2)]
    assert states(server, batch) == ["running", "waiting"]
    server.touch("done")
    server.wait_state(batch[1], "succeeded")
    assert is_alive(server.wait_pid("service"))


def test_a_shell_counts_against_its_team_while_it_is_open(server):
    server.start(policy())
    shell = server.spawn("run", "--team", "vision", "sh", stdin=subprocess.PIPE)
    print("echo on $CUDA_VISIBLE_DEVICES", file=shell.stdin, flush=True)
    answer = shell.stdout.readline()
    assert answer == f"on {server.job(1)['placement'][0]['gpus'][0]}\n"
    assert server.get("/status")["teams"][0]["in_use"] == 1
    shell.communicate("exit\n", timeout=PATIENCE_S)
    server.wait_state(1, "succeeded")
    assert server.get("/status")["teams"][0]["in_use"] == 0


# Different GPUs

def test_gpus_are_discovered_and_listed_with_their_model(server, build):
    serve(server, env=machine_with(build, "NVIDIA T4,15360,0:1", "NVIDIA L4,23034,0:2"))
    assert [(gpu["node"], gpu["model"]) for gpu in server.get("/status")["gpus"]] == [
        (socket.gethostname(), "NVIDIA T4"), (socket.gethostname(), "NVIDIA L4")]


def test_a_job_waits_for_the_model_that_it_named(server):
    server.start(gpus="1xH100,1xA100")
    first, second = (server.submit(ENDLESS, "--model", "A100") for _ in range(2))
    assert states(server, [second]) == ["waiting"]
    end(server, first)
    assert server.job(second)["placement"][0]["model"] == "A100"


def test_a_job_waits_for_a_gpu_with_the_memory_that_it_named(server, build):
    serve(server, env=machine_with(build, "NVIDIA T4,15360,0:1", "NVIDIA L40S,46068,0:2"))
    first, second = (server.submit(ENDLESS, "--gpu-memory", "48G") for _ in range(2))
    assert server.job(first)["placement"][0]["model"] == "NVIDIA L40S"
    assert server.job(second)["gpu_memory_mib"] == 49152
    assert states(server, [second]) == ["waiting"]


def test_models_are_tried_in_the_jobs_order(server):
    server.start(gpus="1xH100,1xA100,1xT4")
    jobs = [server.submit(ENDLESS, "--model", "T4|H100|A100") for _ in range(3)]
    assert [server.job(job)["placement"][0]["model"] for job in jobs] == ["T4", "H100", "A100"]


def test_two_halves_share_a_gpu_and_a_third_waits(server):
    server.start(gpus="1xH100")
    jobs = [server.submit(f"echo $CUDA_VISIBLE_DEVICES >> seen; {ENDLESS}", "--gpus", 0.5)
            for _ in range(3)]
    assert server.wait_lines("seen", 2) == ["0", "0"]
    assert states(server, jobs) == ["running", "running", "waiting"]


# Non-functional

def test_gpus_come_free_however_a_job_ends(server):
    server.start()
    crashes = server.submit(f"{until('crash')}; exit 1", "--gpus", 4)
    cancelled = server.submit(ENDLESS, "--gpus", 4)
    server.submit(f"echo $$ > main; {ENDLESS}", "--gpus", 4)
    last = server.submit("true", "--gpus", 4)
    assert states(server, [crashes, cancelled]) == ["running", "waiting"]
    server.touch("crash")
    server.wait_state(cancelled, "running")
    end(server, cancelled)
    os.kill(server.wait_pid("main"), signal.SIGKILL)
    server.wait_state(last, "succeeded")


@needs_root
def test_a_member_sees_the_teams_quota_and_use(server):
    server.start(policy(vision=3, speech=1))
    submit(server, "vision", 2, user=ANA)
    team = json.loads(server.cli("status", "--json", user=ANA).stdout)["teams"][0]
    assert (team["name"], team["owned"], team["in_use"]) == ("vision", 3, 2)


def test_guarantees_beyond_the_hardware_are_warned_of(server):
    server.start(policy(vision=5, speech=5), gpus="8xH100")
    assert "teams are promised 10 GPUs (H100), with 8 healthy" in server.cli("status").stdout


def test_three_lines_of_policy_give_ownership_and_borrowing(server):
    path = server.folder / "policy.yaml"
    path.write_text("teams:\n  vision: {guarantee: 2}\n  speech: {guarantee: 2}\n")
    serve(server, "--policy", path, "--fake-gpus", "4xH100")
    assert states(server, [submit(server, "vision", 4)]) == ["running"]
    server.wait_state(submit(server, "speech", 2), "running")


def test_a_program_submits_inspects_and_cancels(server):
    server.start()
    _, job = server.request("POST", "/api/v1/jobs", {"command": ["/bin/sleep", "600"]})
    assert server.job(job["id"])["state"] == "running"
    assert server.request("POST", f"/api/v1/jobs/{job['id']}/cancel")[0] == 200
    server.wait_state(job["id"], "cancelled")


def test_a_secret_is_in_no_log_or_report(server):
    server.start()
    job = server.submit(f"{until('done')}; test ${{#TOKEN}} = 12", env={"TOKEN": "s3cret-value"})

    def records():
        return str([server.log(), server.job(job), server.job_log(job), server.get("/status"),
                    server.request("GET", "/metrics"),
                    *map(server.get, ("/jobs?all=true", f"/jobs/{job}/why", "/audit", "/inventory",
                                      "/usage?by=team,user", "/events?after=0"))])
    assert "s3cret" not in records()
    server.touch("done")
    server.wait_state(job, "succeeded")
    assert "s3cret" not in records()
