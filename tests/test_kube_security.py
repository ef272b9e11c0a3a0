"""On Kubernetes, users work within the rules, gain no rights through us, and keep their secrets."""

import json

import kube_api
from cluster import HOME
from kube_api import Api, path_of
from kube_story import Story, ask, policy
from serving import wait_for


def policy_map(cluster, rules):
    return cluster.create({"kind": "ConfigMap", "metadata": {"name": "rules", "namespace": HOME},
                           "data": {"policy.yaml": json.dumps(rules)}})


def api_of(site, token):
    return Api(site.plane.server, site.plane.authority, token)


def test_a_user_cannot_raise_their_teams_quota(site):
    policy_map(site.cluster, policy(vision={"guarantee": 4, "limit": 4}))
    site.start("--policy-configmap", "rules", rules=None)
    token = site.member("ana", "vision", "*")
    user = api_of(site, token)
    raised = json.dumps(policy(vision={"guarantee": 8, "limit": 8}))
    status, _ = user.request("PATCH", path_of("ConfigMap", "rules", HOME),
                             {"data": {"policy.yaml": raised}}, "application/merge-patch+json")
    assert status == 403
    file = site.cluster.folder / "raised.yaml"
    file.write_text(raised)
    for command in (["policy", "reload"], ["policy", "diff", file],
                    ["book", "--team", "vision", "--gpus", 4, "--for", "1h"]):
        assert "only an admin" in site.kubectl({"token": token}, *command, status=1).stderr

    user.create(kube_api.pod("big", "vision", 8, labels=ask(guarantee=8, limit=8, class_="standard",
                                                            tier="guaranteed")))
    job, = wait_for(lambda: site.get("/jobs", token), "the pod to be seen")
    assert job["state"] == "waiting" and "limit" in job["message"]
    team, = site.get("/status", token)["teams"]
    assert (team["owned"], team["in_use"]) == (4, 0)


def test_a_pod_runs_as_it_was_written_and_gains_no_right(site):
    site.start()
    user = api_of(site, site.member("ana", "vision", "*"))
    made = wait_for(lambda: user.create(kube_api.pod(
        "who", "vision", securityContext={"runAsUser": 1234}), tolerate=[403]).get("spec"),
        "the right to make pods")
    ran = site.cluster.wait_phase(user.get("Pod", "who", "vision"))
    assert ran["spec"] == made | {"nodeName": "gpu-1"}

    request = {"spec": {"boundObjectRef": {"kind": "Pod", "apiVersion": "v1", "name": "who"}}}
    own = site.api.call("POST", path_of("ServiceAccount", "default/token", "vision"),
                        request)["status"]["token"]
    inside = api_of(site, own)
    identity = inside.call("POST", "/apis/authentication.k8s.io/v1/selfsubjectreviews", {})
    assert identity["status"]["userInfo"]["username"] == "system:serviceaccount:vision:default"
    assert inside.request("GET", path_of("ConfigMap", None, HOME))[0] == 403
    assert site.request("/api/v1/pause", own, "POST")[0] == 403


def test_a_pods_secrets_are_in_no_log_or_report(site):
    site.start()
    secret = "hunter2-" + "f00d" * 4
    site.cluster.create({"kind": "Secret", "metadata": {"name": "key", "namespace": "vision"},
                         "stringData": {"key": secret}})
    written = kube_api.pod("train", "vision", annotations={
        "kubectl.kubernetes.io/last-applied-configuration": secret})
    written["spec"]["containers"][0] |= {"args": [f"--token={secret}"], "env": [
        {"name": "PLAIN", "value": secret},
        {"name": "KEY", "valueFrom": {"secretKeyRef": {"name": "key", "key": "key"}}}]}
    pod = site.cluster.wait_phase(site.cluster.create(written))
    site.cluster.kubelet.finish(pod, 1)
    wait_for(lambda: site.get("/jobs/1")["state"] == "failed", "the job to end")

    records = [site.get(path) for path in ("/jobs?all=true", "/jobs/1", "/jobs/1/why", "/status",
                                           "/inventory")]
    status, metrics = site.request("/metrics")
    assert status == 200 and b'gpuaas_jobs_ended_total{team="vision",state="failed"} 1' in metrics
    audit, usage, events = map(site.get, ("/audit", "/usage?by=team,user", "/events?after=0"))
    assert {"job.submitted", "job.ended"} <= {record["kind"] for record in audit["records"]}
    assert usage["total"]["gpu_microseconds"]["used"] > 0 and events["events"]
    records += [metrics, audit, usage, events]
    records.append(wait_for(lambda: site.cluster.events(pod), "its events"))
    site.service.stop()
    records += [site.service.log(),
                *(path.read_bytes() for path in site.service.state.iterdir() if path.is_file())]
    assert "vision/train" in str(records) and secret not in str(records)


def test_bad_requests_are_refused_and_the_next_is_answered(site):
    site.start()
    token = site.plane.admin_token
    bodies = ["{", "[]", '{"policy": ', '{"policy": 7}', '{"policy": "teams: ["}', "[" * 60_000]
    requests = [("POST", path, body, {}) for path in ("/api/v1/jobs", "/api/v1/policy/diff")
                for body in bodies]
    requests += [("GET", f"/api/v1/jobs{rest}", None, {})
                 for rest in ("/x", "/-1", "/" + "9" * 30, "//log", "?after=x")]
    requests += [("POST", "/api/v1/jobs/1e9/cancel", None, {}),
                 ("POST", "/api/v1/jobs", None, {"Content-Length": "99999999"}),
                 ("GET", "/api/v1/jobs", None, {"Padding": "x" * 20_000})]
    assert len(requests) == 20
    for method, path, body, headers in requests:
        assert site.request(path, token, method, headers, body)[0] in (400, 404, 413), (path, body)
    assert site.get("/jobs?all=true") == []

    for number, name in enumerate(("class", "priority", "gang-max", "grace", "require-topology")):
        site.cluster.pod(f"bad{number}", "vision", annotations={f"gpuaas.io/{name}": "é" * 20_000})
    site.run_pod("good", "vision")
    assert [job["reason"] for job in site.get("/jobs") if job["name"] != "good"] == [
        "invalid-setting"] * 5


def test_a_malformed_or_contradictory_policy_is_refused_with_its_cause(cluster):
    story = Story(cluster, 1)
    rules = policy_map(cluster, policy(vision=4))
    story.start(None, "--policy-configmap", "rules")
    for number, (team, cause) in enumerate([({"guarantee": "lots"}, "lots"),
                                            ({"guarantee": 8, "limit": 4}, "limit")]):
        story.change(rules, {"data": {"policy.yaml": json.dumps(policy(vision=team))}})
        story.wait(lambda: cause in story.warnings(), "the cause to be shown")
        story.run(f"p{number}", "vision", 2, tier="guaranteed")
    story.waits(cluster.pod("more", "vision", 2), "GuaranteeInUse")
