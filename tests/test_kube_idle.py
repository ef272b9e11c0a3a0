"""Idle GPUs on Kubernetes, through a real Prometheus that scrapes a stand-in for dcgm-exporter."""

import json
import subprocess

import pytest

from kube_dra import DraStory, gpus
from kube_story import STANDARD, Story, policy, tier_of
from standins.dcgm import ENGINE, Endpoint, Prometheus, sample

QUICK = {"after": "0.5s", "warning": "0.5s"}
MIG = "nvidia.com/mig-1g.10gb"


@pytest.fixture(scope="module")
def tls(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tls")
    subprocess.run("openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj "
                   "/CN=test -addext subjectAltName=IP:127.0.0.1 -keyout key -out crt".split(),
                   cwd=folder, check=True, capture_output=True)
    return folder / "crt", folder / "key"


@pytest.fixture(scope="module")
def prometheus(tmp_path_factory, tls):
    made = Prometheus(tmp_path_factory.mktemp("prometheus"), tls)
    yield made
    made.close()


@pytest.fixture
def begin(cluster, prometheus, tls):
    def start(nodes=1, guarantee=8, **idle):
        return Story(cluster, nodes, policy(a=guarantee, b={}) | {"idle": QUICK | idle},
                     "--prometheus", prometheus.url, "--prometheus-ca", tls[0],
                     "--prometheus-interval", "0.4s")
    yield start
    prometheus.plain.text = prometheus.in_pod.text = ""


def of_pod(name, value, *metric, gpu=0, **labels):
    return sample(value, *metric, UUID=f"GPU-{name}-{gpu}", pod=name, namespace="a", **labels)


def idle_jobs(story):
    return {job["name"] for job in story.jobs() if job["idle"] and job["idle"]["stage"] == "warned"}


def idles_for(story, name, seconds):
    story.wait(lambda: (story.job(name)["idle"] or {}).get("seconds", 0) >= seconds,
               f"{name} to be idle for {seconds} s")


def test_every_spelling_is_read_and_nothing_unknown_is_idle(begin, prometheus):
    story = begin(nodes=2, guarantee=16)
    idle = {"plain", "old", "exported", "profiled"}
    pods = {name: story.run(name, "a") for name in [*idle, "busy", "absent", "blank", "twin"]}
    story.run("half-read", "a", 2)
    story.run("half-busy", "a", 2)
    prometheus.in_pod.text = of_pod("exported", 0, Hostname="dcgm-exporter-x")
    prometheus.plain.text = "".join([
        of_pod("plain", 3), of_pod("profiled", 0.01, ENGINE), of_pod("busy", 87),
        sample(0, uuid="GPU-old", hostname="x", pod_name="old", pod_namespace="a"),
        sample(0, UUID="GPU-twin", pod="twin", namespace="b"),
        of_pod("blank", "NaN"), of_pod("blank", 2147483632, ENGINE),
        of_pod("half-read", 0), of_pod("half-read", 0, ENGINE),
        of_pod("half-busy", 0), of_pod("half-busy", 0.5, ENGINE, gpu=1)])
    story.wait(lambda: idle_jobs(story) >= idle, "the warnings")
    idles_for(story, "plain", 2)
    assert idle_jobs(story) == idle
    assert [story.job(name)["utilisation"] for name in
            ("plain", "profiled", "busy", "half-busy", "blank")] == [3, 1, 87, 50, None]
    [event] = story.event(pods["plain"], "Idle")
    assert event["type"] == "Warning" and "below 5%" in event["message"]
    assert json.loads(story.gpuaas("status", "--json"))["teams"][0]["idle_gpus"] == 4


def test_under_mig_only_the_engine_metric_counts(cluster, begin, prometheus):
    cluster.node("mixed", 0, allocatable={MIG: "7"})
    cluster.node("single", 7, "NVIDIA-H100-NVL-MIG-1g.12gb")
    story = begin(nodes=0, guarantee=0)
    for name in ("working", "resting", "unprofiled", "parent"):
        story.run(name, "a", 0, limits={MIG: "1"})
    story.run("whole", "a")
    prometheus.plain.text = "".join([
        of_pod("working", 0, GPU_I_ID=1), of_pod("working", 0.8, ENGINE, GPU_I_ID=1),
        of_pod("resting", 0.001, ENGINE, GPU_I_ID=2), of_pod("unprofiled", 0, GPU_I_ID=3),
        of_pod("parent", 0), of_pod("whole", 0)])
    idles_for(story, "resting", 2)
    assert idle_jobs(story) == {"resting"}
    assert story.job("working")["utilisation"] == 80


def test_a_time_sliced_pod_is_idle_when_its_whole_node_is(cluster, begin, prometheus):
    for name in ("quiet", "loud", "partial"):
        cluster.node(name, 8, "Tesla-T4-SHARED", {"nvidia.com/gpu.replicas": "4"})
    story = begin(nodes=0, guarantee=0)
    for name in ("quiet", "loud", "partial"):
        story.run(name, "a", nodeSelector={"kubernetes.io/hostname": name})
    prometheus.plain.text = "".join([
        sample(0, UUID="GPU-1", Hostname="quiet", pod=""),
        sample(0, UUID="GPU-2", hostname="quiet"),
        sample(0, UUID="GPU-3", Hostname="loud"), sample(60, UUID="GPU-4", Hostname="loud"),
        sample(0, UUID="GPU-5", Hostname="partial")])
    idles_for(story, "quiet", 2)
    assert idle_jobs(story) == {"quiet"}


def test_gpus_from_claims_are_read_too(cluster, prometheus, tls):
    story = DraStory(cluster)
    story.node("n0", gpus(2))
    story.start(policy(a={}) | {"idle": QUICK}, "--prometheus", prometheus.url, "--prometheus-ca",
                tls[0], "--prometheus-interval", "0.4s")
    for name in ("quiet", "loud"):
        story.runs(story.pod(name, "a"))
    prometheus.plain.text = of_pod("quiet", 0) + of_pod("loud", 90)
    idles_for(story, "quiet", 2)
    assert idle_jobs(story) == {"quiet"} and story.job("loud")["utilisation"] == 90
    prometheus.plain.text = ""


def test_a_notebook_is_demoted_until_it_works_or_readings_stop(begin, prometheus):
    story = begin(then="demote", protected="include")
    pod = story.run("notebook", "a", tier="guaranteed")
    prometheus.plain.text = of_pod("notebook", 0)
    story.runs(pod, "borrowed")
    story.scheduler.kill()
    story.restart()
    assert story.job("notebook")["idle"]["stage"] == "demoted"

    prometheus.plain.text = of_pod("notebook", 70)
    story.runs(pod, "guaranteed")
    story.event(pod, "Active")
    story.wait(lambda: story.job("notebook")["class"] == "protected", "its protection")

    prometheus.plain.text = of_pod("notebook", 0)
    story.runs(pod, "borrowed")
    prometheus.plain.text = None
    story.runs(pod, "guaranteed")
    assert "no recent DCGM_FI_DEV_GPU_UTIL" in story.warnings()
    assert story.job("notebook")["utilisation"] is None


def test_a_demoted_pod_yields_to_a_borrower(cluster, begin, prometheus):
    story = begin(then="demote")
    idler, worker = [story.run(name, "a", 4, labels=STANDARD, tier="guaranteed")
                     for name in ("idler", "worker")]
    borrower = story.waits(cluster.pod("borrower", "b", 4), "NoIdleGpus")
    story.waits(cluster.pod("next", "b", 4), "NoIdleGpus")
    prometheus.plain.text = "".join(of_pod(name, load, gpu=gpu) for gpu in range(4)
                                    for name, load in (("idler", 0), ("worker", 50)))
    story.goes(idler)
    story.runs(borrower, "borrowed")
    assert (story.job("worker")["utilisation"], story.job("worker")["idle"]) == (50, None)
    story.runs(worker, "guaranteed")


def test_an_idle_pod_is_ended_unless_it_is_protected_or_not_ours(cluster, begin, prometheus):
    story = begin(then="end")
    idler = story.run("idler", "a", labels=STANDARD)
    notebook = story.run("notebook", "a")
    foreign = story.run("foreign", "a", nodeName="n0", schedulerName="other")
    prometheus.plain.text = "".join(of_pod(name, 0) for name in ("idler", "notebook", "foreign"))
    story.goes(idler)
    idles_for(story, "notebook", 2)
    assert tier_of(cluster.fresh(notebook)) == "guaranteed" and cluster.fresh(foreign) == foreign
    assert story.job("idler")["state"] == "cancelled"


def test_a_server_that_is_not_trusted_gives_no_readings(cluster, prometheus):
    story = Story(cluster, 1, policy(a=8), "--prometheus", prometheus.url,
                  "--prometheus-interval", "0.2s")
    story.wait(lambda: "check --prometheus-ca" in story.warnings(), "the warning")


def test_the_token_is_sent_and_follows_its_file(cluster, tls, tmp_path, request):
    guard = Endpoint(tls)
    request.addfinalizer(guard.close)
    guard.text = None
    token = tmp_path / "token"
    token.write_text("first\n")
    story = Story(cluster, 1, policy(a=8), "--prometheus", f"https://{guard.address}/",
                  "--prometheus-ca", tls[0], "--prometheus-token-file", token,
                  "--prometheus-interval", "0.2s")
    story.wait(lambda: "403: check --prometheus-token-file" in story.warnings(), "the warning")
    token.write_text("second\n")
    guard.text = "<html>"
    story.wait(lambda: "Bearer second" in guard.authorizations, "the new token")
    story.wait(lambda: "no query's result" in story.warnings(), "the new warning")
    assert guard.authorizations[0] == "Bearer first"


def test_a_policy_that_reclaims_needs_a_prometheus(cluster):
    story = Story(cluster, 1, policy(a=8) | {"idle": {"then": "end"}})
    story.wait(lambda: "--prometheus URL" in story.warnings(), "the warning")


@pytest.mark.parametrize("arguments, words", [
    ("--prometheus 127.0.0.1:1", "a URL such as"),
    ("--prometheus https://me:secret@127.0.0.1:1", "no password"),
    ("--prometheus http://127.0.0.1:1 --prometheus-token-file p.yaml", "https://"),
    ("--prometheus https://127.0.0.1:1 --prometheus-token-file gone", "gone"),
    ("--prometheus https://127.0.0.1:1 --prometheus-ca p.yaml", "no certificate"),
    ("--prometheus https://127.0.0.1:1 --prometheus-interval 0", "above 0"),
    ("--prometheus-ca p.yaml", "--prometheus URL")])
def test_bad_flags_are_explained(gpuaas, tmp_path, arguments, words):
    (tmp_path / "p.yaml").write_text("teams: {a: {}}")
    message = gpuaas("serve", "--state", "state", "--policy", "p.yaml", "--kubeconfig", "none",
                     *arguments.split(), status=2).stderr
    assert words in message and "secret" not in message
