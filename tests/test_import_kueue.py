"""`gpuaas import kueue`: the policy that Kueue's objects become, and what it says is lost."""

import gzip
import json

import pytest
import yaml

from conftest import ROOT

EXAMPLE = ROOT / "examples/kueue.yaml"
GPU = "nvidia.com/gpu"
H100 = "NVIDIA-H100-80GB-HBM3"
AS_OURS = {"reclaimWithinCohort": "Any", "withinClusterQueue": "LowerPriority"}


def kueue(kind, name, version="v1beta2", namespace=None, **spec):
    return {"apiVersion": f"kueue.x-k8s.io/{version}", "kind": kind, "spec": spec,
            "metadata": {"name": name, **({"namespace": namespace} if namespace else {})}}


def quota(nominal, flavor="gpu", resource=GPU, **limits):
    return {"coveredResources": [resource], "flavors": [
        {"name": flavor, "resources": [{"name": resource, "nominalQuota": nominal, **limits}]}]}


def cluster_queue(name, *quotas, **spec):
    return kueue("ClusterQueue", name, **{
        "namespaceSelector": {}, "preemption": AS_OURS, "resourceGroups": list(quotas), **spec})


def local_queue(namespace, queue, name="main", **spec):
    return kueue("LocalQueue", name, namespace=namespace, clusterQueue=queue, **spec)


def team(name, *quotas, **spec):
    return [cluster_queue(name, *quotas, **spec), local_queue(name, name)]


def flavor(name="gpu", **labels):
    return kueue("ResourceFlavor", name, nodeLabels=labels)


def core(kind, name, labels, **rest):
    return {"apiVersion": "v1", "kind": kind, "metadata": {"name": name, "labels": labels}, **rest}


def node(name, product, **labels):
    return core("Node", name, {f"{GPU}.product": product, **labels},
                status={"allocatable": {GPU: "8"}})


@pytest.fixture
def convert(gpuaas, tmp_path):
    """Gives the written policy, and each note as a line. The policy must pass `policy check`."""
    def run(*objects, options=(), status=0):
        (tmp_path / "kueue.yaml").write_text(yaml.safe_dump_all(objects, sort_keys=False))
        result = gpuaas("import", "kueue", "kueue.yaml", "--output", "policy.yaml", *options,
                        status=status)
        if status:
            assert not (tmp_path / "policy.yaml").exists()
            return result.stderr
        gpuaas("policy", "check", "policy.yaml")
        notes = [line.removeprefix("gpuaas: ") for line in result.stderr.splitlines()]
        return yaml.safe_load((tmp_path / "policy.yaml").read_text()), notes
    return run


def amounts(policy):
    return {name: {key: terms[key] for key in terms if key not in ("namespaces", "queues")}
            for name, terms in policy["teams"].items()}


def test_the_example_gives_what_the_manual_shows(gpuaas):
    printed = gpuaas("import", "kueue", EXAMPLE).stdout
    assert f"```yaml\n{printed}```" in (ROOT / "docs/import-kueue.md").read_text()
    assert yaml.safe_load(printed)["teams"]["vision"] == {
        "parent": "research", "guarantee": {H100: 16}, "limit": {H100: 20, "NVIDIA-L4": 0},
        "weight": 2, "namespaces": ["vision"], "queues": ["vision/main"]}


def test_the_policy_schedules_as_the_quotas_say(convert, gpuaas, tmp_path):
    convert(flavor(), *team("a", quota(4, borrowingLimit=3), cohortName="c"),
            *team("b", quota(6, lendingLimit=5), cohortName="c"),
            *team("none", quota(0), cohortName="c"), *team("alone", quota(2)))
    (tmp_path / "nodes.csv").write_text("name,model,gpus\nn1,H100,12\n")
    # Each team in its turn asks for the whole cluster, a GPU at a time.
    (tmp_path / "jobs.csv").write_text("id,team,submit,duration,gpus\n" + "".join(
        f"{name}-{job},{name},{turn * 1000},10,1\n"
        for turn, name in enumerate(("a", "b", "none", "alone")) for job in range(16)))
    gpuaas("simulate", "--policy", "policy.yaml", "--nodes", "nodes.csv", "--jobs", "jobs.csv",
           "--events", "events.jsonl")
    events = [json.loads(line) for line in (tmp_path / "events.jsonl").read_text().splitlines()]
    at_once = [sum(event["event"] == "start" and event["time"] == turn * 1000 for event in events)
               for turn in range(4)]
    assert at_once == [4 + 3, 6 + 4, 4 + 5, 2]


def test_an_owner_starts_though_borrowers_have_used_up_the_cohort(convert, gpuaas, tmp_path):
    convert(flavor(), *team("a", quota(8), cohortName="c"), *team("b", quota(8), cohortName="c"),
            *team("cpu", quota(64, resource="cpu")))
    (tmp_path / "nodes.csv").write_text("name,model,gpus\nn1,H100,8\nn2,H100,8\nn3,H100,8\n")
    (tmp_path / "jobs.csv").write_text(
        "id,team,submit,duration,gpus\nb1,b,0,9h,8\nb2,b,0,9h,8\nb3,b,0,9h,8\n"
        "a1,a,1h,1h,8\nc1,cpu,0,1h,0\n")
    gpuaas("simulate", "--policy", "policy.yaml", "--nodes", "nodes.csv", "--jobs", "jobs.csv",
           "--events", "events.jsonl")
    events = [json.loads(line) for line in (tmp_path / "events.jsonl").read_text().splitlines()]
    assert {event["job"] for event in events
            if event["event"] == "start" and event["time"] < 4000} == {"b1", "b2", "a1", "c1"}


@pytest.mark.parametrize("version, cohort, parent", [
    ("v1beta1", "cohort", "parent"), ("v1beta1", "cohort", "parentName"),
    ("v1beta2", "cohortName", "parentName")])
def test_cohorts_become_parents(convert, version, cohort, parent):
    policy, notes = convert(
        flavor(), *team("ml", quota("4000m"), version=version, **{cohort: "ml"}),
        *team("web", quota(8), version=version, **{cohort: "org"}),
        kueue("Cohort", "ml", version, fairSharing={"weight": "750m"}, **{parent: "org"},
              resourceGroups=[quota(0, borrowingLimit=2, lendingLimit=1)]),
        kueue("Cohort", "org", version, resourceGroups=[quota(3)]))
    assert amounts(policy) == {
        "org": {"guarantee": 15, "limit": 15},
        "ml_cohort": {"parent": "org", "guarantee": 4, "limit": 6, "lend_limit": 1, "weight": 0.75},
        "ml": {"parent": "ml_cohort", "guarantee": 4}, "web": {"parent": "org", "guarantee": 8}}
    assert len(notes) == 1 and notes[0].startswith("Cohort org: its members have first call")


def test_every_form_of_the_files_gives_the_same(gpuaas, tmp_path):
    objects = list(yaml.safe_load_all(EXAMPLE.read_text()))
    listed = {"apiVersion": "v1", "kind": "List", "items": objects}
    typed = [{"apiVersion": each["apiVersion"], "kind": each["kind"] + "List",
              "items": [{key: each[key] for key in each if key not in ("kind", "apiVersion")}]}
             for each in objects]
    expected = gpuaas("import", "kueue", EXAMPLE).stdout
    for content in (yaml.safe_dump(listed).encode(), json.dumps(listed, indent="\t").encode(),
                    json.dumps(objects).encode(), yaml.safe_dump_all([None, *typed, None]).encode(),
                    gzip.compress(EXAMPLE.read_text().replace("\n", "\r\n").encode("utf-16"))):
        (tmp_path / "objects").write_bytes(content)
        assert gpuaas("import", "kueue", "objects").stdout == expected
    (tmp_path / "first").write_text(yaml.safe_dump_all(objects[:3]))
    assert gpuaas("import", "kueue", "first", "-",
                  input=yaml.safe_dump_all(objects[3:])).stdout == expected
    as_json = json.loads(gpuaas("import", "kueue", EXAMPLE, "--json").stdout)
    assert as_json["policy"] == yaml.safe_load(expected)
    assert [note["objects"] for note in as_json["notes"]] == [
        ["ClusterQueue vision"], ["ClusterQueue speech"]]


def test_namespaces_need_a_local_queue_and_to_be_selected(convert):
    by_label = {"matchExpressions": [{"key": "dept", "operator": "In", "values": ["ml"]}]}
    policy, notes = convert(
        flavor(), cluster_queue("ml", quota(1), namespaceSelector=by_label),
        *team("shut", quota(1), namespaceSelector=None), cluster_queue("unused", quota(1)),
        core("Namespace", "in", {"dept": "ml"}), core("Namespace", "out", {"dept": "hr"}),
        core("Namespace", "no-queue", {"dept": "ml"}), local_queue("in", "ml"),
        local_queue("in", "ml", "second"), local_queue("out", "ml"), local_queue("no", "ml"),
        local_queue("in", "gone", "third"))
    assert {name: (terms.get("namespaces"), terms.get("queues"))
            for name, terms in policy["teams"].items()} == {
        "ml": (["in", "no"], ["in/main", "in/second", "no/main"]), "shut": (None, None),
        "unused": (None, None)}
    assert [note.split(":")[0] for note in notes] == [
        "LocalQueue out/main", "ClusterQueue ml", "ClusterQueue shut", "ClusterQueue unused",
        "LocalQueue in/third"]


def test_with_no_local_queues_the_selectors_decide(convert):
    named = {"matchLabels": {"kubernetes.io/metadata.name": "vision"}}
    policy, _ = convert(
        flavor(), cluster_queue("all", quota(1)), core("Namespace", "lab", {"dept": "ml"}),
        cluster_queue("named", quota(1), namespaceSelector=named),
        cluster_queue("labelled", quota(1), namespaceSelector={"matchLabels": {"dept": "ml"}}))
    assert [terms["namespaces"] for terms in policy["teams"].values()] == [
        ["*"], ["vision"], ["lab"]]


def test_flavors_are_told_by_their_labels(convert):
    policy, notes = convert(
        flavor("big", **{f"{GPU}.product": H100}), flavor("also", **{f"{GPU}.product": H100}),
        flavor("gke", **{"cloud.google.com/gke-accelerator": "nvidia-tesla-a100"}),
        flavor("spot-l40s"), flavor("told"), flavor("p5", type="p5.48xlarge"), flavor("other"),
        *team("a", quota(1, "big"), quota(2, "also"), quota(4, "gke"), quota(5, "spot-l40s"),
              quota(6, "told"), quota(7, "p5"), quota(8, "other", "amd.com/gpu"),
              quota(9, "big", "nvidia.com/mig-1g.10gb")),
        options=("--model", "told=B200"))
    assert policy["teams"]["a"]["guarantee"] == {
        H100: 3, "A100": 4, "L40S": 5, "B200": 6, "p5": 7, "amd": 8, f"{H100}-MIG-1g.10gb": 9}
    assert [note.split(":")[0] for note in notes] == [
        f"ResourceFlavor {name}" for name in ("gke", "spot-l40s", "p5", "also")]


def test_flavors_are_told_by_their_nodes(convert, gpuaas, tmp_path):
    nodes = [node("n1", H100, buy="spot"), node("n2", H100, buy="reserved"),
             node("n3", "Tesla-T4", size="s"), node("n4", "NVIDIA-L4", size="s"),
             node("n5", "NVIDIA-B200")]
    policy, _ = convert(
        flavor("rest"), flavor("spot", buy="spot"), flavor("reserved", buy="reserved"),
        flavor("small", size="s"), *nodes,
        *team("a", quota(1, "rest"), quota(2, "spot"), quota(3, "reserved"), quota(16, "small")))
    assert policy["pools"] == {"spot": {"models": [H100], "nodes": ["n1"]},
                               "reserved": {"models": [H100], "nodes": ["n2"]},
                               "small": {"models": ["Tesla-T4", "NVIDIA-L4"]}}
    assert policy["teams"]["a"]["guarantee"] == {
        "NVIDIA-B200": 1, "spot": 2, "reserved": 3, "small": 16}
    (tmp_path / "nodes.csv").write_text("name,model,gpus\n" + "".join(
        f"{each['metadata']['name']},{each['metadata']['labels'][f'{GPU}.product']},8\n"
        for each in nodes))
    report = json.loads(
        gpuaas("policy", "check", "policy.yaml", "--nodes", "nodes.csv", "--json").stdout)
    assert [promise["gpus"] for promise in report["teams"][0]["promises"]] == [2, 3, 8, 8, 1]


def test_quotas_of_cards_and_of_their_slices_are_kept_apart(convert, gpuaas, tmp_path):
    convert(flavor(), *team("big", quota(2, lendingLimit=0), cohortName="c"),
            *team("small", quota(3, resource="nvidia.com/mig-1g.10gb"), cohortName="c"))
    (tmp_path / "nodes.csv").write_text("name,model,gpus\nn1,A100,4\nn2,A100-MIG-1g.10gb,7\n")
    (tmp_path / "jobs.csv").write_text("id,team,submit,duration,gpus\n" + "".join(
        f"{name}-{job},{name},0,10,1\n" for name in ("big", "small") for job in range(8)))
    gpuaas("simulate", "--policy=policy.yaml", "--nodes=nodes.csv", "--jobs=jobs.csv",
           "--events=events")
    events = map(json.loads, (tmp_path / "events").read_text().splitlines())
    assert sorted((event["job"][:-2], event["placement"][0]["node"]) for event in events
                  if event["event"] == "start" and event["time"] == 0) == [
        *[("big", "n1")] * 2, *[("small", "n2")] * 3]


def test_gpus_that_no_flavor_selects_get_a_note(convert):
    _, notes = convert(flavor(size="l"), node("n1", H100, size="l"), node("n2", "Tesla-T4"),
                       *team("a", quota(8)))
    assert [note.split(", so")[0] for note in notes] == [
        "Node n2: no flavor with a quota selects its Tesla-T4"]


def test_priorities_topology_and_order(convert):
    levels = ["topology.kubernetes.io/zone", "example.com/topology-block", "other.io/block"]
    policy, notes = convert(
        flavor(), kueue("Topology", "tree", levels=[{"nodeLabel": label} for label in levels]),
        *team("a", quota(8, resource="whole-gpus"),
              admissionScope={"admissionMode": "UsageBasedAdmissionFairSharing"}),
        {**kueue("WorkloadPriorityClass", "off"), "value": -5, "description": "later"},
        options=("--gpu-resource", "whole-gpus"))
    assert amounts(policy) == {"a": {"guarantee": 8, "limit": 8, "order": "least-served"}}
    assert policy["priorities"] == {"off": -5}
    assert policy["topology"] == {"block": levels[1], "block2": levels[2]}
    assert notes == []


def test_what_the_api_server_fills_in_gets_no_note(convert):
    queue = cluster_queue(
        "a", quota("8"), queueingStrategy="BestEffortFIFO", stopPolicy="None", cohortName="",
        flavorFungibility={"whenCanBorrow": "MayStopSearch", "whenCanPreempt": "TryNextFlavor"},
        preemption={**AS_OURS, "borrowWithinCohort": {"policy": "Never"}}, admissionChecks=[])
    assert convert({**flavor(), "spec": {}}, {**queue, "status": {"pendingWorkloads": 3}},
                   local_queue("a", "a", stopPolicy="None", fairSharing={"weight": "1"}))[1] == []


def test_whatever_is_lost_is_listed(convert, tmp_path):
    policy, notes = convert(
        kueue("ResourceFlavor", "gpu", tolerations=[{"key": "spot"}]),
        kueue("AdmissionCheck", "provision"), {**kueue("WorkloadPriorityClass", "100"), "value": 1},
        *team("a", quota("2500m", borrowinglimit=1), quota(1, resource="rdma/ib"), cohortName="c",
              preemption={"borrowWithinCohort": {"policy": "LowerPriority"}},
              queueingStrategy="StrictFIFO", stopPolicy="Hold", admissionChecks=["provision"]),
        *team("b", quota("1M"), quota("1Ti", resource="memory"), cohortName="c",
              fairSharing={"weight": 0}, stopPolicy="Hold", **{"new\x1b[2J\nteams\u2028x": "on"}))
    expected = [
        "ResourceFlavor gpu: tolerations is dropped", "AdmissionCheck provision: this kind",
        "ClusterQueue a: preemption.borrowWithinCohort.policy: LowerPriority",
        "ClusterQueue a: resourceGroups[].flavors[].resources[].borrowinglimit: 1 is dropped",
        "ClusterQueue a: queueingStrategy: StrictFIFO",
        "ClusterQueue a, ClusterQueue b: stopPolicy: Hold", "ClusterQueue a: admissionChecks",
        r"ClusterQueue b: new\x1b[2J\nteams\u2028x: on", "ClusterQueue a: the quota of rdma/ib",
        "ClusterQueue b: quotas of cpu and memory", "ClusterQueue a: a guarantee is a whole",
        "ClusterQueue b: a quota of 100000 GPUs", "ClusterQueue b: its weight becomes 0.001",
        "WorkloadPriorityClass 100: ", "ClusterQueue a: reclaimWithinCohort: Never",
        "ClusterQueue a: withinClusterQueue: Never"]
    assert [note[:len(start)] for note, start in zip(notes, expected, strict=True)] == expected
    assert amounts(policy) == {"c": {"guarantee": 2}, "a": {"parent": "c", "guarantee": 2},
                               "b": {"parent": "c", "weight": 0.001}}
    written = (tmp_path / "policy.yaml").read_text()
    assert written.count("\n# - ") == len(expected) and "\x1b" not in written


@pytest.mark.parametrize("objects, words", [
    ([], "there is no ClusterQueue"),
    ([{"teams": {}}], "kueue.yaml:1: this is not a Kubernetes object"),
    ([cluster_queue("a", quota("eight"))], "must be a quantity such as 8, not 'eight'"),
    ([cluster_queue("a", quota(-1))], "must be a quantity"),
    ([cluster_queue("a", quota(None))], "ClusterQueue a has no spec.resourceGroups[].flavors[]."),
    ([cluster_queue("a", "gpu")], "spec.resourceGroups[] must be a map, not 'gpu'"),
    ([cluster_queue("a", resourceGroups=quota(1))], "resourceGroups must be a list, not a map"),
    ([{**cluster_queue("a"), "cohortName": "c"}], "unknown key 'cohortName' in ClusterQueue a"),
    ([cluster_queue("a", version="v1alpha2")], "export it as v1beta1 or v1beta2"),
    ([cluster_queue("a", quota(1, resource="cpu"))], "give --gpu-resource NAME"),
    ([cluster_queue("a"), cluster_queue("a")], "ClusterQueue a is at kueue.yaml:1 too"),
    ([cluster_queue("a"), local_queue("*", "a")], "metadata.namespace must be a name"),
    ([cluster_queue("a", cohortName="x"), kueue("Cohort", "x", parentName="y"),
      kueue("Cohort", "y", parentName="x")], "form a circle"),
])
def test_bad_objects_are_explained(convert, objects, words):
    assert words in convert(*objects, status=2)


def test_a_model_for_an_unknown_flavor_is_refused(convert):
    assert "did you mean 'spot'?" in convert(*team("a", quota(1, "spot")), status=2,
                                             options=("--model", "spto=T4"))


def test_the_output_never_replaces_a_file_that_is_imported(gpuaas, tmp_path):
    (tmp_path / "kueue.yaml").write_text(EXAMPLE.read_text())
    assert "would overwrite" in gpuaas("import", "kueue", "kueue.yaml", "--output", "./kueue.yaml",
                                       status=2).stderr
    assert (tmp_path / "kueue.yaml").read_text() == EXAMPLE.read_text()
