"""The routing webhook with the chart's certificate, called by the real API server, which here has
no MutatingAdmissionPolicy."""

import contextlib
import http.client
import json
import signal
import ssl

import pytest
import yaml

import kube_api
from cluster import HOME
from kube_installed import Installation, audited_plane, helm
from kube_story import gang, policy
from serving import PATIENCE_S
from tunnel import Tunnel

THEIRS = "default-scheduler"
MANAGED = {"gpuaas.io/managed": "true"}
VALUES = {"policy": policy(vision=8), "confine": {"namespaces": ["vision", "outside"]},
          "answerTo": ["volcano"], "admission": {"webhook": {"enabled": True}}}
DRA = "/apis/resource.k8s.io/v1"


def theirs(gpus=1, namespace="vision", **options):
    return kube_api.pod("p", namespace, gpus, **{"schedulerName": THEIRS, **options})


def scheduler_of(site, pod):
    path = kube_api.path_of("Pod", None, pod["metadata"]["namespace"], dryRun="All")
    return site.plane.api.call("POST", path, {"apiVersion": "v1", **pod})["spec"]["schedulerName"]


def start(site):
    site.run_pod("scheduling pods")
    site.tunnel.port = site.port("API server at")
    site.wait(lambda: scheduler_of(site, theirs()) == "gpuaas", "the webhook to be called")


@pytest.fixture(scope="module")
def plane(kubernetes_path, tmp_path_factory):
    with audited_plane(tmp_path_factory.mktemp("webhook"), kubernetes_path) as made:
        yield made


@pytest.fixture(scope="module")
def site(program, plane, tmp_path_factory):
    made = Installation(program, plane, tmp_path_factory.mktemp("routing"), **VALUES)
    with contextlib.closing(made), Tunnel(plane.folder, None) as made.tunnel:
        for name, labels in ("vision", MANAGED), ("beyond", MANAGED), ("outside", None):
            made.cluster.namespace(name, labels)
        made.cluster.node("n0")
        start(made)
        yield made


def padded(size):
    pod = theirs()
    pod["spec"]["containers"][0]["env"] = [{"name": "PADDING", "value": "x" * size}]
    return pod


@pytest.mark.parametrize("pod, is_routed", [
    (theirs(), True),
    (theirs(schedulerName="another"), True),
    (theirs(0, limits={"amd.com/gpu": 1}), True),
    (theirs(0, limits={"nvidia.com/mig-1g.10gb": 1}), True),
    (theirs(0, initContainers=[{"name": "first", "image": "i",
                                "resources": {"limits": {kube_api.GPU: 1}}}]), True),
    (theirs(0, labels=gang("with-a-launcher", 2)), True),
    (theirs(0, labels={"scheduling.x-k8s.io/pod-group": "with-a-launcher"}), True),
    (padded(500_000), True),
    (padded(1_100_000), False),
    (theirs(0), False),
    (theirs(0, labels={"gpuaas.io/gang": "false"}), False),
    (theirs(0, limits={kube_api.GPU: 0, "example.com/nic": 1}), False),
    (theirs(nodeName="n0"), False),
    (theirs(namespace="outside"), False),
    (theirs(namespace="beyond"), False)])
def test_only_unplaced_gpu_pods_of_our_namespaces_that_opted_in_are_routed(site, pod, is_routed):
    assert scheduler_of(site, pod) == ("gpuaas" if is_routed else THEIRS)


def test_a_name_that_we_answer_to_is_kept_for_the_way_back(site):
    assert scheduler_of(site, theirs(schedulerName="volcano")) == "volcano"


def test_a_job_that_never_heard_of_us_is_scheduled_by_us(site):
    site.cluster.job("train", "vision", 2, schedulerName=THEIRS)
    [pod] = site.pods(1, "vision", job="train")
    assert site.runs(pod, "guaranteed")["spec"]["schedulerName"] == "gpuaas"


def test_claims_are_routed_if_their_class_is_of_gpus(site):
    def make(kind, name, spec):
        place = "" if kind == "deviceclasses" else "/namespaces/vision"
        site.plane.api.call("POST", f"{DRA}{place}/{kind}", {"metadata": {"name": name},
                                                             "spec": spec})

    def claiming(*sources):
        return theirs(0, resourceClaims=[{"name": f"c{number}", key: name}
                                         for number, (key, name) in enumerate(sources)])

    def wanting(**request):
        return {"devices": {"requests": [{"name": "r", **request}]}}
    claim, template = "resourceClaimName", "resourceClaimTemplateName"
    for name, driver in ("fast", "gpu.nvidia.com"), ("nic", "net.example.com"):
        make("deviceclasses", name,
             {"selectors": [{"cel": {"expression": f"device.driver == '{driver}'"}}]})
        make("resourceclaims", name, wanting(exactly={"deviceClassName": name}))
        make("resourceclaimtemplates", name, {"spec": wanting(exactly={"deviceClassName": name})})
    make("resourceclaimtemplates", "either", {"spec": wanting(firstAvailable=[
        {"name": name, "deviceClassName": name} for name in ("nic", "fast")])})
    make("deviceclasses", "any", {})
    make("resourceclaims", "picky", wanting(exactly={"deviceClassName": "any", "selectors": [
        {"cel": {"expression": 'device.driver == "gpu.example.com"'}}]}))
    for sources in ([(claim, "fast")], [(template, "fast")], [(template, "either")],
                    [(claim, "picky")],
                    [(claim, "nic"), (claim, "absent"), (template, "fast")]):
        assert scheduler_of(site, claiming(*sources)) == "gpuaas"
    assert scheduler_of(site, claiming((claim, "nic"), (template, "nic"))) == THEIRS

    done = site.plane.run("kubectl", "create", "--dry-run=server", "--filename=-", "--output=json",
                          feed=json.dumps({"apiVersion": "v1", **claiming((template, "absent"))}))
    assert json.loads(done.stdout)["spec"]["schedulerName"] == THEIRS
    assert "not routed to gpuaas: there is no ResourceClaimTemplate absent" in done.stderr


def test_what_is_no_review_is_refused_and_an_odd_one_is_allowed(site):
    trust = ssl.create_default_context(cafile=site.cluster.folder / "admission/ca.crt")
    trust.check_hostname = False

    def post(body, path="/route"):
        with contextlib.closing(http.client.HTTPSConnection(
                "127.0.0.1", site.tunnel.port, context=trust, timeout=PATIENCE_S)) as connection:
            connection.request("POST", path, body)
            response = connection.getresponse()
            return response.status, json.loads(response.read())
    for body in "", "[]", "{", '{"request": {"uid": 7}}', "[" * 5000:
        assert post(body)[0] == 400
    assert post('{"request": {"uid": "u"}}', "/api/v1/status")[0] == 400
    creation = {"uid": "u", "operation": "CREATE", "kind": {"kind": "Pod"}, "namespace": "vision"}
    for change in ({"object": None}, {"object": {"metadata": 1, "spec": []}},
                   {"object": theirs(), "operation": "UPDATE"},
                   {"object": theirs(0, resourceClaims=[7, {"name": "c"}])}):
        assert post(json.dumps({"request": creation | change}))[1]["response"] == {
            "uid": "u", "allowed": True}


def test_pods_are_made_as_written_while_the_service_is_frozen_or_down(site):
    site.scheduler.process.send_signal(signal.SIGSTOP)
    try:
        assert scheduler_of(site, theirs()) == THEIRS
    finally:
        site.scheduler.kill()
    made = site.cluster.pod("meanwhile", "vision", schedulerName=THEIRS)
    assert made["spec"]["schedulerName"] == THEIRS
    start(site)


def test_an_upgrade_keeps_the_certificate_unless_its_secret_is_deleted(site):
    def certificate():
        return site.plane.api.get("Secret", "gpuaas-admission", HOME)["data"]["tls.crt"]
    first = certificate()
    site.upgrade(**VALUES)
    assert certificate() == first
    site.plane.api.delete("Secret", "gpuaas-admission", HOME)
    site.upgrade(**VALUES)
    assert certificate() != first
    site.wait(lambda: scheduler_of(site, theirs()) == THEIRS, "the old one to be distrusted")
    site.flags()  # as the kubelet brings the volume up to date
    site.wait(lambda: scheduler_of(site, theirs()) == "gpuaas", "the new one to be served")


def test_a_certificate_of_ones_own_needs_its_authority(plane):
    def render(status=0, **webhook):
        return helm(plane, "template", status=status,
                    values={"admission": {"webhook": {"enabled": True, **webhook}}})
    assert "must trust" in render(1, tlsSecret="mine").stderr
    assert "set both" in render(1, caBundle="PEM").stderr
    kinds = {item["kind"]: item for item in filter(None, yaml.safe_load_all(
        render(tlsSecret="mine", caBundle="PEM").stdout))}
    assert "Secret" not in kinds and "'secretName': 'mine'" in str(kinds["Deployment"])
    [webhook] = kinds["MutatingWebhookConfiguration"]["webhooks"]
    assert webhook["clientConfig"]["caBundle"] == "UEVN"


def test_the_flags_come_together(gpuaas, tmp_path):
    (tmp_path / "p.yaml").write_text("teams: {a: {}}")
    assert "give all of" in gpuaas("serve", "--state", "state", "--policy", "p.yaml",
                                   "--kubeconfig", "none", "--admission-listen", "127.0.0.1:0",
                                   status=2).stderr
