"""Pods that ask for GPUs by ResourceClaims, with the real API server and controller manager."""

import contextlib
import json
import subprocess
import threading
import time

import pytest

from cluster import ROOT
from kube_dra import (ATTRIBUTE, CAPACITY, DRIVER, H100, T4, DraStory, device, devices_in, gpus,
                      model, request, results, wants)
from kube_faults import FaultProxy, after, forward, lose_reply, reply
from kube_story import (SLOW, STANDARD, ask, bindings_refused, condition, gang, name_of, node_of,
                        policy)

# Sent with spaces and out of order, which no write in JSON would preserve.
TUNING = {"opaque": {"driver": DRIVER, "parameters": {"level": 1, "a": "<é>"}}}
FOREIGN = {"schedulerName": "default-scheduler"}


@pytest.fixture
def story(cluster):
    return DraStory(cluster)


@contextlib.contextmanager
def kube_scheduler(cluster):
    environment = cluster.plane.environment
    with subprocess.Popen(["kube-scheduler", "--kubeconfig", environment["KUBECONFIG"],
                           "--leader-elect=false", "--secure-port=0"],
                          env=environment, stderr=subprocess.DEVNULL) as process:
        try:
            yield
        finally:
            process.kill()


@pytest.fixture
def proxy(story):
    """Between the scheduler and the API server."""
    plane = story.cluster.plane
    made = FaultProxy(plane)
    plane.kubeconfig(story.scheduler.kubeconfig, {"token": plane.token()},
                     cluster={"server": made.url})
    yield made
    story.scheduler.stop()
    made.close()


def inventory(story):
    pools = json.loads(story.gpuaas("status", "--json"))["pools"]
    return {pool["model"]: pool["gpus"] for pool in pools if pool["gpus"]}


def idle_gpus(story):
    return sum(pool["free"] for pool in json.loads(story.gpuaas("status", "--json"))["pools"])


def test_claims_count_against_a_teams_limit_and_get_different_gpus(story):
    story.node("n0", gpus(8))
    story.start(policy(vision={"limit": 2}))
    one = story.template("one", "vision")
    for name in "abc":
        story.cluster.job(name, "vision", **one)
    first, second = story.pods(2, "vision")
    assert sorted(story.devices(first) + story.devices(second)) == ["n0/gpu-0", "n0/gpu-1"]
    third = story.waits(story.pods(1, "vision", "Pending")[0], "TeamLimit")
    assert not results(story.claims(third)[0])
    assert story.job(name_of(first))["gpus"] == 1
    story.kubelet.finish(first)
    assert len(story.devices(third)) == 1


def test_the_manuals_example_runs(story):
    story.node("n0", gpus(1, T4) + gpus(1, first=1))
    story.start(policy(vision={}))
    story.cluster.namespace("vision")
    example = (ROOT / "docs/kubernetes-dra.md").read_text().split("```yaml")[1].split("```")[0]
    story.cluster.kubectl("apply", "-f", "-", feed=example)
    assert story.devices(story.api.get("Pod", "train", "vision")) == ["n0/gpu-1"]


def test_selectors_options_matches_and_config(story):
    mig = [device(f"mig-{index}", "9984Mi", type="mig", productName=H100, profile="1g.10gb",
                  parentUUID=parent) for index, parent in enumerate("ABB")]
    story.node("big", gpus(2) + gpus(2, T4, first=2) + mig)
    story.node("small", gpus(4, T4))
    story.slice("small", [device("nic-0")], driver="net.example.com", pool="small-net")
    story.device_class("mig", f"device.driver == '{DRIVER}' && {ATTRIBUTE}.type == 'mig'",
                       config=[TUNING])
    story.device_class("nic", "device.driver == 'net.example.com'")
    story.start(policy(vision={}))
    assert inventory(story) == {"NVIDIA-H100-80GB-HBM3": 2, "Tesla-T4": 6,
                                "NVIDIA-H100-80GB-HBM3-MIG-1g.10gb": 3}

    siblings = story.pod("siblings", "vision", wants(
        request(of="mig"), request(of="mig"), config=[{"requests": ["r1"], **TUNING}],
        constraints=[{"matchAttribute": f"{DRIVER}/parentUUID"}]))
    assert story.devices(siblings) == ["big/mig-1", "big/mig-2"]
    assert story.claims(siblings)[0]["status"]["allocation"]["devices"]["config"] == [
        {"source": source, "requests": [name], **TUNING}
        for source, name in (("FromClass", "r0"), ("FromClass", "r1"), ("FromClaim", "r1"))]

    wired = story.pod("wired", "vision", wants(request(where=f"{ATTRIBUTE}.index == 3"),
                                               request(of="nic")))
    assert story.devices(wired) == ["small-net/nic-0", "small/gpu-3"]
    assert story.job("wired")["gpus"] == 1

    large = f"{CAPACITY}.memory.compareTo(quantity('40Gi')) >= 0"
    best = story.pod("best", "vision", wants([request(where=large), request(where=model("T4"))]))
    assert story.devices(best) == ["big/gpu-0"]
    assert results(story.claims(best)[0])[0]["request"] == "r0/o0"
    one_or_three = wants([request(where=large), request(3, model("T4"))])
    assert story.devices(story.pod("one", "vision", one_or_three)) == ["big/gpu-1"]
    assert story.devices(story.pod("three", "vision", one_or_three)) == [
        f"small/gpu-{index}" for index in range(3)]
    assert story.job("three")["gpus"] == 3
    rest = story.pod("rest", "vision", wants([request(where=large), request(where=model("T4"))]))
    assert story.devices(rest) == ["big/gpu-2"]

    everything = story.pod("all", "vision", wants(request(None, large)))
    story.waits(everything, "NoIdleGpus")
    for name in ("best", "one"):
        story.kubelet.finish(story.api.get("Pod", name, "vision"))
    assert story.devices(everything) == ["big/gpu-0", "big/gpu-1"]


def test_what_cannot_be_met_is_named_and_starts_once_it_can(story):
    story.node("n0", gpus(2) + gpus(1, T4, first=2))
    story.slice(None, [device("far")], driver="fabric.example.com", pool="fabric")
    story.device_class("fabric", "device.driver == 'fabric.example.com'")
    story.device_class("odd", "[1].exists(n, n == 1)")
    story.cluster.namespace("vision", {"resource.kubernetes.io/admin-access": "true"})
    story.start(policy(vision={}))
    cases = [
        (request(where=f"{ATTRIBUTE}.productName.indexOf('H') > 0"), "UnsupportedField",
         "requests[0].exactly.selectors[0]: indexOf() is not supported (at character 57)"),
        (request(where="(" * 40 + "true" + ")" * 40), "UnsupportedField", "more than 32 deep"),
        (request(where=f"{ATTRIBUTE}.colour == 'red'"), "UnsupportedField",
         f"fails on the device {DRIVER}/n0/gpu-0: it has no 'colour'"),
        (request(adminAccess=True), "UnsupportedField", "requests[0].exactly.adminAccess"),
        (request(of="odd"), "UnsupportedField", "DeviceClass odd, gpuaas can't evaluate "
                                                "spec.selectors[0]: exists() is not supported"),
        (request(of="fabric"), "UnsupportedField", "allNodes"),
        (request(of="later"), "UnsupportedField", "the DeviceClass later of its request r0"),
        (request(where=model("B200")), "NoSuchDevice", "no device suits"),
        (request(3), "NoSuchDevice", "with GPUs of one model")]
    pods = [story.pod(f"p{index}", "vision", wants(case[0])) for index, case in enumerate(cases)]
    for pod, (_, reason, words) in zip(pods, cases):
        scheduled = condition(story.waits(pod, reason, words), "PodScheduled")
        assert (scheduled["reason"] == "Unschedulable") == (reason == "NoSuchDevice")
        assert words[1:] in story.gpuaas("why", story.job(name_of(pod))["id"])
    story.waits(story.pod("both", "vision", gpus=1), "UnsupportedField", "both as nvidia.com/gpu")
    lacking = story.cluster.pod("lacking", "vision", 0, resourceClaims=[
        {"name": "gpu", "resourceClaimTemplateName": "later"}])
    story.waits(lacking, "DeviceClaim", "ResourceClaimTemplate later")
    early = story.user("early", {"metadata": {"name": "late", "namespace": "vision"}})
    story.waits(early, "DeviceClaim", "ResourceClaim late doesn't exist")

    story.claim("late", "vision")
    story.device_class("later", f"device.driver == '{DRIVER}'")
    story.runs(early), story.runs(pods[6])
    story.node("n1", gpus(3))
    assert node_of(story.runs(pods[8])) == "n1"


def test_only_a_pools_latest_generation_is_given_out_and_only_when_whole(story):
    story.node("n0", gpus(1))
    story.start(policy(vision=1))
    running = story.runs(story.pod("running", "vision"), "guaranteed")
    story.slice("n0", gpus(1, first=5), "n0-a", generation=2, of=2)
    waiting = story.waits(story.pod("waiting", "vision", labels=STANDARD), "Constraints",
                          "too few free devices")
    story.slice("n0", gpus(1), "n0-b", generation=2, of=2)
    assert story.devices(waiting) == ["n0/gpu-5"]
    assert inventory(story) == {"NVIDIA-H100-80GB-HBM3": 2}

    # The kubelet removes a driver's slices while the driver restarts.
    story.api.delete("ResourceSlice", None)
    story.wait(lambda: not inventory(story), "the GPUs to go")
    story.slice("n0", gpus(1) + gpus(1, first=5), generation=3)
    story.waits(story.pod("third", "vision", labels=STANDARD), "NoIdleGpus")
    assert [story.job(name)["gpus"] for name in ("running", "waiting")] == [1, 1]
    story.runs(running, "guaranteed")
    assert not story.kubelet.signalled


def test_an_owner_takes_back_the_very_gpu_that_it_selects_and_no_other(story):
    story.node("n0", gpus(4))
    story.start(policy(speech=2, guests={}, grace=60))
    one = story.template("one", "guests")
    for index in range(4):
        story.cluster.job(f"guest{index}", "guests", annotations=SLOW, **one)
    holders = {story.devices(pod)[0]: name_of(pod) for pod in story.pods(4, "guests")}
    for count, index in enumerate((2, 0), 1):
        owner = story.pod(f"owner{index}", "speech",
                          wants(request(where=f"{ATTRIBUTE}.index == {index}")))
        victim = story.signalled(count)[-1]
        assert name_of(victim) == holders[f"n0/gpu-{index}"]
        assert not results(story.claims(story.waits(owner, "VictimsStopping"))[0])
        story.kubelet.finish(victim, 143)
        assert story.devices(owner) == [f"n0/gpu-{index}"]
        story.runs(owner, "guaranteed")
    for pod in story.pods(2, "guests", "Pending"):
        story.waits(pod, "NoIdleGpus")
    assert len(story.kubelet.signalled) == 2


def test_of_options_that_differ_in_count_an_owner_reclaims_one_that_it_owns(story):
    story.node("n0", gpus(8))
    story.start(policy(speech=2, guests={}, grace=60))
    for index in range(8):
        story.runs(story.pod(f"guest{index}", "guests", annotations=SLOW))
    four_two_or_one = wants([request(4), request(2), request(1)])
    owner = story.pod("owner", "speech", four_two_or_one, labels=STANDARD)
    # The GPU that comes free first doesn't tempt it away from the two that it is about to have.
    victims = story.signalled(2)
    story.kubelet.finish(victims[0], 143)
    story.wait(lambda: not results(story.claims(victims[0])[0]), "the first GPU to come free")
    story.waits(owner, "VictimsStopping")
    story.kubelet.finish(victims[1], 143)
    assert len(story.devices(owner)) == 2
    story.runs(owner, "guaranteed")

    # It owns two, but one of them is in use.
    story.kubelet.finish(owner)
    small = story.runs(story.pod("small", "speech"), "guaranteed")
    story.runs(story.pod("guest8", "guests", annotations=SLOW))
    second = story.pod("second", "speech", four_two_or_one)
    story.kubelet.finish(story.signalled(3)[-1], 143)
    assert len(story.devices(second)) == 1

    third = story.waits(story.pod("third", "speech", four_two_or_one), "GuaranteeInUse")
    story.kubelet.finish(small)
    assert len(story.devices(third)) == 1
    assert len(story.kubelet.signalled) == 3


def test_of_options_that_differ_in_count_a_limit_or_a_gang_gets_one_that_fits(story):
    for name in ("n0", "n1"):
        story.node(name, gpus(4))
    story.start(policy(vision={"limit": 3}, speech={}))
    options = wants([request(4), request(2), request(1)])
    limited = [story.runs(story.pod(name, "vision", options)) for name in "ab"]
    assert [len(story.devices(pod)) for pod in limited] == [2, 1]
    story.waits(story.pod("c", "vision", options), "TeamLimit")
    story.delete(story.api.get("Pod", "c", "vision"))
    for pod in limited:
        story.kubelet.finish(pod)
    story.wait(lambda: not any(map(results, story.api.list("ResourceClaim", "vision"))),
               "the devices to be given back")
    story.runs(story.pod("single", "vision"))
    pair = {"labels": gang("pair", 2), **story.template("options", "speech", options)}
    members = [story.cluster.pod(name, "speech", **pair) for name in ("left", "right")]
    assert [len(story.devices(member)) for member in members] == [2, 2]


def test_shared_gpus_stay_charged_and_borrowed_whatever_else_their_heir_has(story):
    story.node("n0", gpus(3) + gpus(1, T4, first=3))
    story.start(policy(vision={"guarantee": {"H100": 1}}, speech={"guarantee": {"H100": 2}}))
    shared = story.claim("shared", "vision", wants(request(2, model("H100"))))
    payer = story.runs(story.user("payer", shared, labels=STANDARD), "borrowed")

    def sharer(name, word):
        story.claim(name, "vision", wants(request(1, model(word))))
        return story.cluster.pod(name, "vision", 0, labels=ask(class_="protected"), resourceClaims=[
            {"name": each, "resourceClaimName": each} for each in (name, "shared")])
    story.waits(sharer("cheap", "T4"), "UnsupportedField", "more than one model")
    pair = gang("pair", 2)
    story.pod("own", "vision", wants(request(1, model("T4"))), labels=pair)
    story.waits(story.user("guest", shared, labels=pair), "UnsupportedField", "different GPU")
    for name in ("own", "guest", "cheap"):
        story.delete(story.api.get("Pod", name, "vision"))
    heir = story.runs(sharer("heir", "H100"), "guaranteed")
    story.kubelet.finish(payer)
    story.wait(lambda: story.job("heir")["gpus"] == 3, "the charge to move")
    story.runs(heir, "borrowed")
    story.runs(story.pod("owner", "speech", wants(request(2))), "guaranteed")


def test_the_shapes_that_nvidias_driver_publishes(story):
    def card(name, memory, **attributes):
        return device(name, memory, productName="NVIDIA A100-SXM4-40GB", brand="Nvidia",
                      architecture="Ampere", cudaComputeCapability={"version": "8.0.0"},
                      driverVersion={"version": "580.82.7"}, uuid=f"GPU-{name}", **attributes,
                      **{"resource.kubernetes.io/pcieRoot": "pci0000:00"})

    def config(kind, **fields):
        return [{"requests": ["r0"], "opaque": {"driver": DRIVER, "parameters": {
            "kind": kind, "apiVersion": "resource.nvidia.com/v1beta1", **fields}}}]

    def instance(profile):
        return request(where=f"{ATTRIBUTE}.profile == '{profile}'", of="mig.nvidia.com")
    profiles = {"1g.5gb": "4864Mi", "1g.5gb+me": "4864Mi", "3g.20gb": "19968Mi"}
    story.node("n0", [card("gpu-0", "40Gi", type="gpu"), card("gpu-vfio-0", None, type="vfio")] + [
        card(f"gpu-1-mig-{index}", memory, type="mig", profile=profile, parentUUID="GPU-1")
        for index, (profile, memory) in enumerate(profiles.items())])
    domains = "compute-domain.nvidia.com"
    story.cluster.node("n1", 4)
    story.slice("n1", [device("channel-0", type="channel", id=0),
                       device("daemon-0", type="daemon", id=0)], driver=domains)
    for kind in ("mig", "vfio"):
        story.device_class(f"{kind}.nvidia.com",
                           f"device.driver == '{DRIVER}' && {ATTRIBUTE}.type == '{kind}'")
    story.device_class("channel", f"device.driver == '{domains}' && "
                                  f"device.attributes['{domains}'].type == 'channel'")
    story.start(policy(vision={}))
    assert {name for name in inventory(story) if "A100-SXM4-40GB" in name} >= {
        f"NVIDIA-A100-SXM4-40GB{ending}" for ending in ("", "-MIG-1g.5gb.me", "-MIG-3g.20gb")}

    sliced = story.pod("sliced", "vision", wants(
        request(where=f"{ATTRIBUTE}.productName.lowerAscii().matches('^.*a100.*$')\n&&\n"
                      f"{ATTRIBUTE}.cudaComputeCapability.compareTo(semver('8.0.0')) >= 0\n"),
        config=config("GpuConfig", sharing={"strategy": "TimeSlicing"})))
    assert story.devices(sliced) == ["n0/gpu-0"]
    fabric = story.pod("fabric", "vision", wants(request(of="channel")), gpus=4)
    assert story.devices(fabric) == ["n1/channel-0"] and story.job("fabric")["gpus"] == 4
    siblings = [{"requests": [], "matchAttribute": f"{DRIVER}/parentUUID"}]
    story.waits(story.pod("mixed", "vision", wants(instance("1g.5gb"), instance("3g.20gb"),
                                                   constraints=siblings)),
                "UnsupportedField", "only one model or MIG profile")
    story.waits(story.pod("vm", "vision", wants(request(of="vfio.nvidia.com"))),
                "UnsupportedField", "the type vfio")
    assert story.devices(story.pod("media", "vision", wants(
        instance("1g.5gb+me"), constraints=siblings))) == ["n0/gpu-1-mig-1"]


def test_an_owner_waits_for_the_device_of_a_victim_that_was_being_bound(story, proxy):
    story.node("n0", gpus(1))
    story.start(policy(speech=1, guests={}))
    preempted = threading.Event()
    proxy.spoil("/pods/guest/binding", after(preempted, reply(403)))
    guest = story.pod("guest", "guests")
    story.wait(lambda: proxy.requests("/pods/guest/binding"), "the binding")
    owner = story.waits(story.pod("owner", "speech"), "VictimsStopping")
    preempted.set()
    assert story.devices(owner) == ["n0/gpu-0"]
    story.waits(guest, "NoIdleGpus")
    assert "cannot be bound" not in story.scheduler.log()


def test_a_gang_gets_all_its_devices_or_gives_them_back(story):
    for name in ("n0", "n1"):
        story.node(name, gpus(2))
    story.start(policy(vision={}))
    first = story.runs(story.pod("first", "vision"))
    pair = {"labels": gang("pair", 2), **story.template("two", "vision", wants(request(2)))}
    members = [story.cluster.pod(name, "vision", **pair) for name in ("left", "right")]
    for member in members:
        assert not results(story.claims(story.waits(member, "NoIdleGpus"))[0])
    with bindings_refused(story.cluster, "right"):
        story.kubelet.finish(first)
        for member in members:
            story.waits(member, "CannotBind")
        story.wait(lambda: not any(map(results, story.api.list("ResourceClaim", "vision"))),
                   "the devices to be given back")
        story.kubelet.finish(story.runs(story.pod("meanwhile", "vision", wants(request(2)))))
    assert sorted(story.devices(members[0]) + story.devices(members[1])) == [
        "n0/gpu-0", "n0/gpu-1", "n1/gpu-0", "n1/gpu-1"]


def test_a_shared_claim_is_charged_once_and_its_pods_are_preempted_together(story):
    story.node("n0", gpus(2))
    story.node("n1", gpus(1))
    shared = story.claim("shared", "guests", wants(request(2), config=[TUNING]))
    users = [story.user(name, shared, annotations=SLOW, labels=STANDARD) for name in "abc"]
    story.start(policy(speech=2, guests={"guarantee": 1, "limit": 2}, grace=60))
    assert [story.devices(user) for user in users] == [["n0/gpu-0", "n0/gpu-1"]] * 3
    assert [story.job(name)["gpus"] for name in "abc"] == [2, 0, 0]
    handed_over = time.time()
    story.kubelet.finish(users[0])
    story.wait(lambda: sorted(story.job(name)["gpus"] for name in "bc") == [0, 2],
               "the charge to move")
    assert {story.job(name)["tier"] for name in "bc" if story.job(name)["gpus"]} == {"borrowed"}
    spans = [entry["details"] for entry in json.loads(story.gpuaas("audit", "--json"))
             if entry["kind"] == "usage.began" and entry["job"] != story.job("a")["id"]]
    assert [span["from"] >= handed_over for span in spans if span["gpus"]] == [True]
    story.waits(story.pod("more", "guests", labels=STANDARD), "TeamLimit")
    story.delete(story.api.get("Pod", "more", "guests"))

    together = story.claim("together", "speech", wants(request(2)))
    owners = [story.user(name, together, labels=gang("pair", 2)) for name in ("x", "y")]
    victims = story.signalled(2)
    assert sorted(map(name_of, victims)) == ["b", "c"]
    for victim in victims:
        story.kubelet.finish(victim, 143)
    assert [story.devices(owner) for owner in owners] == [["n0/gpu-0", "n0/gpu-1"]] * 2
    assert (story.job("pair")["gpus"], story.job("pair")["tier"]) == (2, "guaranteed")


def test_what_others_have_allocated_is_left_alone_and_counted(story):
    story.node("n0", gpus(4))
    with kube_scheduler(story.cluster):
        foreign = story.pod("foreign", "vision", **FOREIGN)
        assert story.devices(foreign) == ["n0/gpu-0"]
    parked = story.allocate(story.claim("parked", "vision"), "n0", "gpu-1")
    story.start(policy(vision={"limit": 4}))
    assert story.job("foreign")["gpus"] == 1
    assert story.devices(story.pod("ours", "vision", wants(request(2)))) == ["n0/gpu-2", "n0/gpu-3"]
    late = story.waits(story.pod("late", "vision"), "Taken")
    assert idle_gpus(story) == 0 and "vision/parked" in story.gpuaas("status", "--json")
    assert story.devices(story.user("heir", parked)) == ["n0/gpu-1"]
    story.waits(late, "TeamLimit")
    story.kubelet.finish(foreign)
    assert story.devices(late) == ["n0/gpu-0"]

    story.kubelet.finish(late)
    story.wait(lambda: idle_gpus(story) == 1 and not results(story.claims(late)[0]), "its GPU")
    second = story.allocate(story.claim("second", "vision"), "n0", "gpu-0")
    story.wait(lambda: idle_gpus(story) == 0, "the GPU to be shown as taken")
    assert "1 taken" in story.gpuaas("status")
    story.delete(second)
    story.wait(lambda: idle_gpus(story) == 1, "the GPU to be shown as idle")


def test_gpus_that_a_plugin_offers_too_count_once_and_go_one_way_at_a_time(story):
    story.node("n0", gpus(4), plugin_gpus=4)
    story.start(policy(speech=1, guests={}))
    assert inventory(story) == {"NVIDIA-H100-80GB-HBM3": 4}
    claimed = story.runs(story.pod("claimed", "guests"))
    counted = story.waits(story.cluster.pod("counted", "guests", 1), "Constraints",
                          "in use through ResourceClaims")
    story.kubelet.finish(claimed)
    story.runs(counted)
    story.waits(story.pod("next", "guests"), "Constraints", "in use through a device plugin")
    story.runs(story.pod("owner", "speech"), "guaranteed")
    assert list(map(name_of, story.kubelet.signalled)) == ["counted"]


def test_no_device_is_given_twice_however_often_it_is_killed(story):
    story.node("n0", gpus(4))
    story.start(policy(vision=2))
    two = story.template("two", "vision", wants(request(2)))
    for turn in range(5):
        for number in range(3):
            story.cluster.pod(f"p{turn}-{number}", "vision", labels=STANDARD, **two)
        story.scheduler.kill()
        if turn == 2:
            story.lose_ledger()
        for pod in story.cluster.pods("vision", "Running")[1:]:
            story.kubelet.finish(pod)
        story.restart()

    def all_have_run():
        for pod in story.cluster.pods("vision", "Running"):
            story.kubelet.finish(pod)
        return len(story.cluster.pods("vision", "Succeeded")) == 15
    story.wait(all_have_run, "15 pods to succeed")


def test_a_gang_that_was_half_bound_keeps_its_devices_over_a_restart(story, proxy):
    story.node("n0", gpus(2))
    story.start(policy(vision=2))
    never = threading.Event()
    proxy.spoil("/pods/slow/binding", forward, after(never, reply(500)))
    quick, slow = (story.pod(name, "vision", labels=gang("pair", 2)) for name in ("quick", "slow"))
    story.runs(quick)
    story.wait(lambda: len(proxy.requests("/pods/slow/binding")) == 2, "the second binding")
    held = devices_in(story.claims(slow)[0])
    story.scheduler.kill()
    never.set()
    story.restart()
    assert story.devices(slow) == held
    story.runs(slow, "guaranteed")
    assert story.job("pair")["gpus"] == 2 and not story.kubelet.signalled


def test_failed_lost_and_overtaken_writes(story, proxy):
    story.node("n0", gpus(4))
    story.start(policy(vision={}))
    proxy.spoil("/resourceclaims/flaky", reply(500), lose_reply, lose_reply)
    assert story.devices(story.pod("flaky", "vision")) == ["n0/gpu-0"]

    # Someone else allocates the same device while our write is on its way.
    overtaken = threading.Event()
    proxy.spoil("/resourceclaims/slow/status", after(overtaken))
    slow = story.pod("slow", "vision")
    story.wait(lambda: proxy.requests("/resourceclaims/slow/status"), "the write")
    story.allocate(story.claim("rival", "vision"), "n0", "gpu-1")
    overtaken.set()
    assert story.devices(slow) == ["n0/gpu-2"]

    # The scheduler is killed with a write on its way, which lands after the device has gone.
    landed = threading.Event()
    proxy.spoil("/resourceclaims/ghost/status", after(landed))
    claim = story.claim("ghost", "vision")
    ghost = story.user("ghost", claim)
    story.wait(lambda: proxy.requests("/resourceclaims/ghost/status"), "the write")
    story.scheduler.kill()
    story.change(ghost, {"metadata": {"labels": {"gpuaas.io/models": "B200"}}})
    story.restart()
    heir = story.pod("heir", "vision")
    assert story.devices(heir) == ["n0/gpu-3"]
    landed.set()
    story.wait(lambda: len(proxy.requests("/resourceclaims/ghost/status")) > 1
               and not results(story.cluster.fresh(claim)), "the late write to be undone")
    assert not node_of(story.cluster.fresh(ghost))


def test_the_api_may_be_absent_and_come_later(story, proxy):
    story.node("n0", gpus(1))
    story.cluster.node("n1")
    proxy.spoil("/apis/resource.k8s.io/", *[reply(404, b"404 page not found")] * 1000)
    story.start(policy(vision={}))
    story.run("counted", "vision")
    claimed = story.waits(story.pod("claimed", "vision"), "DeviceClaim", "resource.k8s.io/v1")
    with proxy.lock:
        proxy.faults.clear()
    assert story.devices(claimed) == ["n0/gpu-0"]


# $ stands for the device's attributes, and % for its capacities. None is an error.
SELECTORS = {
    "device.driver == 'gpu.nvidia.com'": True,
    "device.driver in ['a', \"b\"]": False,
    "$.productName.startsWith('NVIDIA') && $.productName.endsWith('HBM3')": True,
    "$.productName.lowerAscii().matches('^.*h100.*$')": True,
    r"$.productName.matches(r'\bH10\b')": False,
    r"matches($['productName'], '(?i)hbm\\d$')": True,
    "$.productName.upperAscii().contains('A100') || size($.productName) == 21": True,
    "$.productName > 'NVIDIA A' // by bytes\n": True,
    "$.index >= 0 && $.index < 0x400 && $.index != -1": True,
    "$.index == '0'": False,
    "$.index < 'a'": None,
    "$.index.startsWith('a')": None,
    "$.mps": False,
    "!$.mps ? $.type == 'gpu' : false": True,
    "$.index": None,
    "$.absent == 1": None,
    "$.absent == 1 || true": True,
    "$.absent == 1 && false": False,
    "$.absent == 1 && true": None,
    "has($.absent) || !has($.index)": False,
    "'index' in $ && !('absent' in $)": True,
    "has(device.attributes['other.io'].x)": False,
    "device.attributes['other.io'].x == 1": None,
    "'gpu.nvidia.com' in device.attributes": True,
    "'other.io' in device.attributes": False,
    "device.attributes['resource.kubernetes.io'].pcieRoot == 'pci0'": True,
    "$.?absent.orValue('none') == 'none' && $.?type.orValue('') == 'gpu'": True,
    "$[?'absent'].hasValue()": False,
    "cel.bind(g, $, g.type == 'gpu' && cel.bind(g, g.index, g >= 0))": True,
    "cel.bind(g, $.absent, true)": True,
    "%.memory.compareTo(quantity('80Gi')) >= 0": False,
    "%.memory.compareTo(quantity('80G')) == 1": True,
    "%.memory.isGreaterThan(quantity('79.5Gi'))": True,
    "%.memory.isLessThan(quantity('81559Mi'))": False,
    "%.memory == quantity('85520809984')": True,
    "quantity('1500m').isLessThan(quantity('1.6'))": True,
    "%.memory.isLessThan(quantity('lots'))": None,
    "%.absent.isLessThan(quantity('1'))": None,
    "$.capability.isGreaterThan(semver('8.10.0'))": True,
    "$.capability.compareTo(semver('10.0.0')) < 0": True,
    "$.capability == semver('9.0.0+build')": True,
    "$.capability.isGreaterThan(semver('9.0.0-rc.1'))": True,
    "$.capability == semver('v9', true)": True,
    "$.capability == semver('9.0')": None,
    "$.capability.major() == 9 && $.capability.minor() == $.capability.patch()": True,
    "semver('1.0.0-rc.2').isLessThan(semver('1.0.0-rc.10'))": True,
    "semver('1.0.0-a.b').isLessThan(semver('1.0.0-a.1'))": False,
    "$.capability == '9.0.0'": None,
    "$.capability != '9.0.0'": True,
    "'9.0.0' == $.capability": False,
    "$.capability in ['9.0.0']": None,
    "$.capability in [semver('8.0.0'), semver('9.0.0')]": True,
    "$.capability >= '8.0.0'": None,
    "$.capability > $.capability": None,
}


def test_selectors_get_the_answers_that_kube_scheduler_gives(story):
    facts = {"capability": {"version": "9.0.0"}, "mps": False,
             "resource.kubernetes.io/pcieRoot": "pci0"}
    story.node("n0", gpus(2 * len(SELECTORS), **facts))

    def answer(pod):
        found = story.until(pod, lambda found: condition(found, "PodScheduled")
                            and found["status"].get("reason") != "DeviceClaim", "to be judged")
        message = condition(found, "PodScheduled").get("message", "")
        if node_of(found):
            return True
        if "CEL runtime error" in message or "fails on the device" in message:
            return None
        assert "cannot allocate all claims" in message or "no device suits" in message
        return False

    def answers(prefix, **options):
        pods = {text: story.pod(f"{prefix}{index}", "vision", wants(request(where=text.replace(
            "$.", f"{ATTRIBUTE}.").replace("$[", f"{ATTRIBUTE}[").replace(" $", f" {ATTRIBUTE}")
            .replace("%", CAPACITY))), **options) for index, text in enumerate(SELECTORS)}
        return {text: answer(pod) for text, pod in pods.items()}
    with kube_scheduler(story.cluster):
        assert answers("theirs", **FOREIGN) == SELECTORS
    story.start(policy(vision={}))
    assert answers("ours") == SELECTORS
