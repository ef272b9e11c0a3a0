"""The audit log, accounting and the inventory on a cluster."""

import json

from books import held_by_job_records, held_by_report, held_by_usage_records
from kube_story import STANDARD, Story, policy


def ask(story, *arguments):
    return json.loads(story.gpuaas(*arguments, "--json"))


def test_usage_of_pods_adds_up_with_the_audit_log_and_an_unseen_end_is_estimated(cluster):
    story = Story(cluster, 1, policy(vision={"guarantee": 4}, guests={}))
    story.run("borrower", "guests", 8, labels=STANDARD, tier="borrowed")
    owner = story.run("owner", "vision", 4, tier="guaranteed")
    story.run("stayer", "guests", 2, labels=STANDARD)
    story.gpuaas("pause")
    story.scheduler.kill()
    cluster.kubelet.finish(owner)
    cluster.wait_phase(owner, "Succeeded")
    story.restart()
    story.wait(lambda: story.job("owner")["state"] == "succeeded", "the end to be noticed")

    report = ask(story, "usage", "--period", "all", "--by", "team,user")
    records = ask(story, "audit")
    limits = report["from"], report["until"]
    assert (held_by_report(report) == held_by_job_records(records, *limits)
            == held_by_usage_records(records, *limits))
    teams = {row["team"]: row for row in ask(story, "usage", "--period", "all")["rows"]}
    assert teams["vision"]["estimated"] == teams["vision"]["used"] > 0
    assert teams["vision"]["lent"] > 0 and teams["guests"]["lost"] > 0
    assert teams["guests"]["estimated"] == 0
    assert len(ask(story, "audit", "--kind", "node")) == 1
    assert "intact" in story.gpuaas("audit", "verify", "--state", story.scheduler.state)


def test_changes_of_nodes_and_policy_are_recorded(cluster):
    story = Story(cluster, 2, policy(vision={"guarantee": "50%"}))

    def owned():
        return [model["teams"]["vision"]["owned"]
                for record in ask(story, "audit", "--kind", "ownership")
                for model in record["details"]["models"].values()]
    cluster.api.patch("Node", "n0", None, {"spec": {"unschedulable": True}})
    story.wait(lambda: [gpu["health"] for gpu in ask(story, "inventory")]
               == ["node-closed"] * 8 + ["healthy"] * 8, "the cordon")
    story.scheduler.kill()
    cluster.api.delete("Node", "n0", None)
    story.restart()
    assert ask(story, "audit", "--kind", "node")[-1]["message"] == "node n0 is gone"
    assert (owned()[0], owned()[-1]) == (8, 4)
    story.scheduler.policy.write_text("teams: 7")
    story.wait(lambda: ask(story, "audit", "--kind", "policy.refused"), "the refusal")
    story.scheduler.policy.write_text(json.dumps(policy(vision={"guarantee": 1})))
    story.wait(lambda: owned()[-1] == 1, "the new policy")
    assert ask(story, "audit")[-1]["policy_version"] == 2


def test_records_and_users_of_other_namespaces_are_hidden(site):
    site.start()
    token = site.member("ana", "vision", "list")
    jobs = {team: site.run_pod(f"{team}-pod", team) for team in ("vision", "speech")}
    assert {record["job"] for record in site.get("/audit", token)["records"]} == {jobs["vision"]}
    assert "speech-pod" in json.dumps(site.get("/audit"))
    assert token not in json.dumps(site.get("/audit"))
    rows = site.get("/usage?by=team,user", token)["rows"]
    assert [(row["team"], row["user"] is not None) for row in rows if row["used"]] == [
        ("speech", False), ("vision", True)]
    assert {(job["team"], job["id"]) for gpu in site.get("/inventory", token)
            for job in gpu["jobs"]} == {("vision", jobs["vision"]), ("speech", None)}
    assert site.request("/api/v1/audit/verify", token)[0] == 403
    admin = {"token": site.plane.admin_token}
    assert "intact" in site.kubectl(admin, "audit", "verify").stdout
