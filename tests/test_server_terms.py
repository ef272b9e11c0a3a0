"""What a policy lets a team ask for, and which GPUs it gets, with real processes."""

import serving

server = serving.server

ENDLESS = "exec sleep 600"


def refusal(server, *arguments):
    return server.cli("submit", "--team", "a", *arguments, "--", "true", status=2).stderr


def test_a_team_gets_only_the_priorities_and_classes_that_it_may_use(server):
    server.start({"priorities": {"normal": 10, "urgent": 100}, "teams": {
        "a": {"max_priority": "normal", "classes": "opportunistic",
              "default_class": "opportunistic"}, "b": {}}})
    assert "above the max_priority" in refusal(server, "--priority", "urgent")
    assert "may not run standard jobs" in refusal(server, "--class", "standard")
    assert server.job(server.submit(ENDLESS, "--team", "a"))["class"] == "opportunistic"
    urgent = server.submit(ENDLESS, "--team", "b", "--priority", "urgent")
    assert server.job(urgent)["priority"] == 100


def test_no_job_runs_longer_than_its_team_may(server):
    server.start({"teams": {"a": {"max_time_limit": "1s"}}})
    assert "above the max_time_limit" in refusal(server, "--time-limit", "2s")
    job = server.submit(ENDLESS, "--team", "a")
    assert server.wait_state(job, "failed")["reason"] == "time-limit"


@serving.needs_root
def test_the_user_who_has_had_least_goes_first(server):
    server.start({"teams": {"a": {"order": "least-served", "users": ["root", serving.ANA]}}},
                 gpus="2xH100")
    first, _, third = (server.submit(ENDLESS, "--team", "a") for _ in range(3))
    newcomer = server.submit(ENDLESS, user=serving.ANA)
    server.cli("cancel", first)
    server.wait_state(newcomer, "running")
    assert server.job(third)["state"] == "waiting"


def test_a_drained_gpu_gets_no_job(server):
    server.start({"teams": {"a": {}}, "drains": [{"nodes": "*", "gpus": [0]}]}, gpus="2xH100")
    job = server.submit("echo $CUDA_VISIBLE_DEVICES >gpus; " + ENDLESS, "--team", "a")
    server.wait_state(job, "running")
    assert server.wait_lines("gpus") == ["1"]
    assert server.job(server.submit(ENDLESS, "--team", "a"))["reason"] == "drained"
