"""The Helm chart, really installed. It has a control plane of its own, with no RBAC at first."""

import json

import pytest
import yaml

import kube_api
from cluster import CHART, HOME, MUTATING_POLICIES, ROOT, ControlPlane
from kube_api import Api, path_of
from serving import wait_for

POLICY = {"teams": {"vision": {"guarantee": 8, "namespaces": ["vision"]}}}
OTHER = {"schedulerName": "default-scheduler"}


@pytest.fixture(scope="module")
def plane(kubernetes_path, tmp_path_factory):
    made = ControlPlane(tmp_path_factory.mktemp("chart"), kubernetes_path,
                        APISERVER_FLAGS=MUTATING_POLICIES)
    try:
        made.namespace(HOME, {"pod-security.kubernetes.io/enforce": "restricted"})
        made.namespace("vision", {"gpuaas.io/managed": "true"})
        made.namespace("outside")
        yield made
    finally:
        made.down()


def helm(plane, verb, *arguments, values=None, **options):
    return plane.run("helm", verb, "gpuaas", CHART, "--namespace", HOME, "--values", "-",
                     *arguments, feed=json.dumps(values or {}), **options)


def install(plane, **values):
    helm(plane, "upgrade", "--install", values={"policy": POLICY, **values})


def render(plane, *arguments, **values):
    text = helm(plane, "template", *arguments, values=values).stdout
    return {(item["kind"], item["metadata"]["name"]): item
            for item in filter(None, yaml.safe_load_all(text))}


def pod_spec(rendered):
    return rendered["Deployment", "gpuaas"]["spec"]["template"]["spec"]


def offer(plane, item):
    """What admission makes of it."""
    item = {"apiVersion": kube_api.VERSIONS[item["kind"]], **item}
    path = path_of(item["kind"], None, item["metadata"]["namespace"], dryRun="All")
    return plane.api.request("POST", path, item)


def refusal(plane, item):
    status, answer = offer(plane, item)
    assert status in (201, 403), answer
    return answer["message"] if status == 403 else ""


def test_its_pod_passes_the_restricted_profile_with_no_fixed_user(plane):
    assert "violates PodSecurity" in refusal(plane, kube_api.pod("plain", HOME, 0))
    install(plane, tlsSecret="certificate")
    pod, *_ = wait_for(lambda: plane.api.list("Pod", HOME), "the Deployment's pod")
    assert "runAsUser" not in json.dumps(pod["spec"])
    assert pod["spec"]["securityContext"]["fsGroup"] == 65532
    on_openshift = pod_spec(render(plane, "--api-versions", "security.openshift.io/v1"))
    assert "fsGroup" not in on_openshift["securityContext"]


def test_its_account_may_schedule_and_little_else(plane):
    install(plane)
    service = Api(plane.server, plane.authority, plane.token())

    def may(verb, resource, namespace, group="", **more):
        review = {"spec": {"resourceAttributes": {"verb": verb, "resource": resource,
                                                  "namespace": namespace, "group": group, **more}}}
        return service.call("POST", "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews",
                            review)["status"]["allowed"]
    wait_for(lambda: may("create", "pods", "vision", subresource="binding"), "the role to apply")
    assert may("update", "leases", HOME, "coordination.k8s.io", name="gpuaas")
    assert not any([
        may("update", "leases", HOME, "coordination.k8s.io", name="other"),
        may("get", "secrets", HOME), may("list", "secrets", ""), may("create", "pods", "vision"),
        may("create", "pods", "vision", subresource="exec"), may("patch", "nodes", ""),
        may("list", "configmaps", "vision"), may("patch", "configmaps", HOME),
        may("impersonate", "users", "")])


@pytest.mark.parametrize("policy", [None, POLICY, "  # mine\n" + json.dumps(POLICY)])
def test_the_policy_may_be_keys_or_text_or_absent(plane, gpuaas, tmp_path, policy):
    text = render(plane, policy=policy)["ConfigMap", "gpuaas-policy"]["data"]["policy.yaml"]
    (tmp_path / "policy.yaml").write_text(text)
    assert ("vision" in gpuaas("policy", "check", "policy.yaml").stdout) == bool(policy)


@pytest.mark.parametrize("values, words", [
    ({"admission": {"bypass": "block"}}, "deny"),
    ({"dashboard": {"proxy": {"caConfigMap": "trust"}}}, "needs dashboard.proxy.name"),
    ({"dashboard": {"proxy": {"groupsHeader": "Groups"}}}, "must prove itself"),
    ({"polcy": {}}, "polcy"),
    ({"policy": POLICY, "existingPolicyConfigMap": "mine"}, "not both"),
])
def test_bad_values_are_refused(plane, values, words):
    assert words in helm(plane, "template", values=values, status=1).stderr


def test_prometheus_is_pointed_at_the_port_that_we_serve(plane):
    assert ("ServiceMonitor", "gpuaas") not in render(plane)
    rendered = render(plane, logFormat="json", webhookSecret="hooks",
                      metrics={"serviceMonitor": True, "serviceMonitorLabels": {"release": "kps"}})
    service, monitor = rendered["Service", "gpuaas"], rendered["ServiceMonitor", "gpuaas"]
    container, = pod_spec(rendered)["containers"]
    port = service["metadata"]["annotations"]["prometheus.io/port"]
    assert {f"--listen=:{port}", "--log-format=json"} <= set(container["args"])
    assert monitor["spec"]["endpoints"][0]["port"] == service["spec"]["ports"][0]["name"]
    assert monitor["spec"]["selector"]["matchLabels"].items() <= (
        service["metadata"]["labels"].items())
    assert monitor["metadata"]["labels"]["release"] == "kps"
    assert "/etc/gpuaas/webhooks" in [mount["mountPath"] for mount in container["volumeMounts"]]
    assert pod_spec(rendered)["volumes"][-1]["secret"]["secretName"] == "hooks"


def flags_and_mounts(plane, **values):
    spec = pod_spec(render(plane, **values))
    [container] = spec["containers"]
    volumes = {volume["name"]: volume for volume in spec["volumes"]}
    return (dict(word.partition("=")[::2] for word in container["args"]),
            {mount["mountPath"]: volumes[mount["name"]] for mount in container["volumeMounts"]})


def test_a_proxy_is_believed_only_if_the_values_say_how_it_proves_itself(plane, gpuaas):
    assert "--proxy" not in str(pod_spec(render(plane)))
    flags, at = flags_and_mounts(plane, dashboard={
        "url": "https://gpus.example.org", "hostNames": ["gpus"],
        "proxy": {"secret": "shared", "caConfigMap": "trust", "name": "front",
                  "groupsHeader": "X-Remote-Groups", "groupsSeparator": "|"}})
    assert {"gpus", f"gpuaas.{HOME}.svc"} <= set(flags["--host-names"].split(","))
    assert [flags[name] for name in ("--dashboard-url", "--proxy-name", "--proxy-groups-separator")
            ] == ["https://gpus.example.org", "front", "|"]
    assert at[flags["--proxy-ca"].removesuffix("/ca.crt")]["configMap"] == {"name": "trust"}
    assert at[flags["--proxy-secret-file"].removesuffix("/secret")]["secret"] == {
        "secretName": "shared"}
    known = gpuaas("serve", "--help").stdout
    assert [flag for flag in flags if flag not in known] == []


def test_prometheus_gets_its_authority_and_token_from_volumes(plane):
    flags, at = flags_and_mounts(plane, prometheus={
        "url": "https://127.0.0.1:1", "caConfigMap": "trust", "tokenSecret": "reader"})
    assert flags["--prometheus"] == "https://127.0.0.1:1"
    assert at[flags["--prometheus-ca"].removesuffix("/ca.crt")]["configMap"] == {"name": "trust"}
    assert at[flags["--prometheus-token-file"].removesuffix("/token")]["secret"] == {
        "secretName": "reader"}
    assert "--prometheus" not in str(pod_spec(render(plane)))


def test_every_value_is_documented():
    def names(values, prefix=""):
        for key, value in values.items():
            is_group = isinstance(value, dict) and value and key != "resources"
            yield from names(value, f"{prefix}{key}.") if is_group else [prefix + key]
    manual = (ROOT / "deploy/README.md").read_text()
    values = yaml.safe_load((CHART / "values.yaml").read_text())
    assert [name for name in names(values) if f"`{name}`" not in manual] == []


def test_deny_stops_gpu_pods_that_go_around_us_in_namespaces_that_opted_in(plane):
    install(plane, admission={"bypass": "deny"})
    wait_for(lambda: "set schedulerName" in refusal(plane, kube_api.pod("p", "vision", **OTHER)),
             "the policy to apply")
    assert "nodeName" in refusal(plane, kube_api.pod("p", "vision", nodeName="n1"))
    assert refusal(plane, kube_api.job("j", "vision", **OTHER))
    assert refusal(plane, kube_api.pod(
        "p", "vision", 0, **OTHER, initContainers=[
            {"name": "first", "image": "i", "resources": {"limits": {kube_api.GPU: 1}}}]))
    for resource in ("amd.com/gpu", "nvidia.com/mig-1g.10gb", "nvidia.com/gpu.shared"):
        assert refusal(plane, kube_api.pod("p", "vision", 0, limits={resource: 1}, **OTHER))

    assert not refusal(plane, kube_api.pod("p", "vision"))
    assert not refusal(plane, kube_api.job("j", "vision"))
    assert not refusal(plane, kube_api.pod("p", "outside", **OTHER))
    for limits in ({}, {kube_api.GPU: 0}, {"cpu": 1, "example.com/nic": 1}):
        assert not refusal(plane, kube_api.pod("p", "vision", 0, limits=limits, **OTHER))


def test_warn_tells_whoever_creates_the_workload(plane):
    install(plane, admission={"bypass": "warn"})
    job = kube_api.job("j", "vision", **OTHER)
    wait_for(lambda: not refusal(plane, job), "the policy to stop denying")
    nightly = {"apiVersion": "batch/v1", "kind": "CronJob", "metadata": job["metadata"],
               "spec": {"schedule": "@daily", "jobTemplate": {"spec": job["spec"]}}}
    wait_for(lambda: "set schedulerName: gpuaas" in plane.run(
        "kubectl", "create", "--dry-run=server", "--filename=-", feed=json.dumps(nightly)).stderr,
        "a warning")


def test_route_sends_gpu_pods_to_us(plane):
    def scheduler_of(*arguments):
        return offer(plane, kube_api.pod(*arguments, **OTHER))[1].get("spec", {}).get(
            "schedulerName")
    install(plane, admission={"route": True, "bypass": "deny"}, answerTo=["volcano"])
    wait_for(lambda: scheduler_of("p", "vision") == "gpuaas", "the policy to apply")
    old = kube_api.pod("p", "vision", schedulerName="volcano")
    wait_for(lambda: offer(plane, old)[1].get("spec", {}).get("schedulerName") == "volcano",
             "an old name to be kept")
    assert scheduler_of("p", "vision", 0) == scheduler_of("p", "outside") == "default-scheduler"
    wait_for(lambda: refusal(plane, kube_api.pod("p", "vision", nodeName="n1")), "a refusal")
    assert not refusal(plane, kube_api.job("j", "vision", **OTHER))


def test_a_change_of_the_policy_must_name_its_true_author(plane):
    def edit(text, **annotations):
        change = {"metadata": {"annotations": annotations}, "data": {"policy.yaml": text}}
        return plane.api.request("PATCH", path_of("ConfigMap", "gpuaas-policy", HOME, dryRun="All"),
                                 change, "application/merge-patch+json")

    def upgrade(name, policy, status):
        values = {"policy": policy, "policyAuthor": {"required": True, "name": name}}
        return helm(plane, "upgrade", "--install", values=values, status=status).stderr
    me = plane.run("kubectl", "auth", "whoami", "--output",
                   "jsonpath={.status.userInfo.username}").stdout
    install(plane)
    assert "set policyAuthor.name" in upgrade("", POLICY, 1)
    upgrade("a colleague", POLICY, 0)  # admission isn't in force yet
    text = plane.api.get("ConfigMap", "gpuaas-policy", HOME)["data"]["policy.yaml"]
    wait_for(lambda: edit("teams: {a: {}}")[0] == 403, "the policy to apply")
    assert edit(text)[0] == 200
    for author in ("another", None):
        assert f"to {me}" in edit(text, **{"gpuaas.io/changed-by": author})[1]["message"]
    assert edit("teams: {a: {}}", **{"gpuaas.io/changed-by": me})[0] == 200
    upgrade(me, {"teams": {"a": {}}}, 0)
    assert not refusal(plane, {"kind": "ConfigMap", "metadata": {"name": "x", "namespace": HOME}})
    plane.run("helm", "uninstall", "gpuaas", "--namespace", HOME)
    other = {"kind": "ConfigMap", "metadata": {"name": "gpuaas-policy", "namespace": HOME}}
    wait_for(lambda: not refusal(plane, other), "admission to let go")


def test_uninstalling_leaves_only_the_ledger_which_a_new_install_takes_up(plane):
    def left():
        kinds = ("deployments,services,configmaps,serviceaccounts,persistentvolumeclaims,roles,"
                 "rolebindings,clusterroles,clusterrolebindings,validatingadmissionpolicies,"
                 "validatingadmissionpolicybindings,mutatingadmissionpolicies,"
                 "mutatingadmissionpolicybindings,pods")
        return plane.run("kubectl", "get", kinds, "--all-namespaces", "--output=name",
                         "--selector=app.kubernetes.io/name=gpuaas").stdout.split()
    install(plane, admission={"route": True, "bypass": "deny"})
    claim = "PersistentVolumeClaim", "gpuaas-ledger", HOME
    ledger = plane.api.get(*claim)["metadata"]["uid"]
    plane.run("helm", "uninstall", "gpuaas", "--namespace", HOME)
    wait_for(lambda: left() == ["persistentvolumeclaim/gpuaas-ledger"], "the rest to go")
    wait_for(lambda: offer(plane, kube_api.pod("p", "vision", **OTHER))[1].get("spec", {}).get(
        "schedulerName") == "default-scheduler", "admission to let go")
    install(plane)
    assert plane.api.get(*claim)["metadata"]["uid"] == ledger
