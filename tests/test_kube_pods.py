"""Pods as people write them and nodes as they are labelled, against a real API server."""

import subprocess

import pytest

import kube_api
from kube_api import GPU, address_of

POLICY = {"teams": {"ml": {"namespaces": ["ml", "ops"]}}}
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
HOST = "kubernetes.io/hostname"
ZONE = "topology.kubernetes.io/zone"
SELECTED_NODE = "volume.kubernetes.io/selected-node"


class Bench:
    """A scheduler, and pods in the namespace ml."""

    def __init__(self, cluster):
        self.cluster = cluster
        self.count = 0
        self.scheduler = None

    def start(self, policy=POLICY):
        self.scheduler = self.cluster.serve(policy)

    def pod(self, gpus=1, namespace="ml", **options):
        self.count += 1
        return self.cluster.pod(f"pod-{self.count}", namespace, gpus, **options)

    def node_of(self, pod):
        return self.scheduler.wait_for(lambda: self.cluster.fresh(pod)["spec"].get("nodeName"),
                                       f"{pod['metadata']['name']} to be bound")

    def place(self, *arguments, **options):
        return self.node_of(self.pod(*arguments, **options))

    def held(self, pod, words=""):
        """Waits until the pod has been told, in these words, why it isn't bound."""
        def told():
            found = self.cluster.fresh(pod)
            assert "nodeName" not in found["spec"]
            return any(condition["type"] == "PodScheduled" and words in condition.get("message", "")
                       for condition in found["status"].get("conditions", []))
        try:
            self.scheduler.wait_for(told, f"{pod['metadata']['name']} to be told {words!r}")
        except AssertionError:
            print(self.cluster.fresh(pod)["status"])
            raise
        return pod

    def finish(self, pod):
        self.cluster.kubelet.finish(self.cluster.wait_phase(pod))

    def change(self, item, change, subresource=""):
        name, namespace = address_of(item)
        self.cluster.api.patch(item["kind"], name + subresource, namespace, change)


@pytest.fixture
def bench(cluster):
    yield Bench(cluster)
    assert not cluster.kubelet.rejected


@pytest.fixture
def zones(cluster, bench):
    """Nodes a and b in the west and c in the east, with a scheduler."""
    for name, zone in (("a", "west"), ("b", "west"), ("c", "east")):
        cluster.node(name, labels={ZONE: zone})
    bench.start()
    return bench


def container(name, limits=None, **fields):
    return {"name": name, "image": "localhost/busybox:test", "resources": {"limits": limits or {}},
            **fields}


def on_nodes(key, *values, operator="In", by="matchExpressions"):
    return {"nodeSelectorTerms": [{by: [{"key": key, "operator": operator, "values": values}]}]}


def term(app, key, **more):
    return {"labelSelector": {"matchLabels": {"app": app}}, "topologyKey": key, **more}


def near(*arguments, **more):
    return {"podAffinity": {REQUIRED: [term(*arguments, **more)]}}


def apart(*arguments):
    return {"podAntiAffinity": {REQUIRED: [term(*arguments)]}}


def gang(name, size):
    return {"gpuaas.io/gang": name, "gpuaas.io/gang-size": str(size)}


def models(names):
    return {"gpuaas.io/models": names}


# ---- Inventory ----

def test_models_and_memory_come_from_labels(cluster, bench):
    for name, product, mib in (("a10", "NVIDIA-A10", 23028), ("t4", "Tesla-T4", 15109),
                               ("a100", "NVIDIA-A100-SXM4-40GB", 40960),
                               ("h100", kube_api.H100, 81559)):
        cluster.node(name, 1, product, labels={f"{GPU}.memory": str(mib)})
    bench.start()
    first = bench.pod(annotations=models("A10"))
    assert bench.node_of(first) == "a10"
    second = bench.held(bench.pod(annotations=models("A10")))
    large = {"gpuaas.io/gpu-memory": "32Gi"}
    assert {bench.place(annotations=large) for _ in range(2)} == {"a100", "h100"}
    bench.held(bench.pod(annotations=large))
    bench.finish(first)
    assert bench.node_of(second) == "a10"


def test_models_are_tried_in_the_order_given(cluster, bench):
    for name in ("l4", "l40", "l40s"):
        cluster.node(name, 1, f"NVIDIA-{name.upper()}")
    bench.start()
    order = [bench.place(annotations=models("L40S|L4|L40")) for _ in range(3)]
    assert order == ["l40s", "l4", "l40"]


def test_each_vendor_and_a_node_with_no_labels(cluster, bench):
    cluster.node("amd", 0, allocatable={"amd.com/gpu": "2"},
                 labels={"amd.com/gpu.product-name": "AMD_Instinct_MI300X_OAM",
                         "amd.com/gpu.vram": "192G"})
    cluster.node("bare", 0, allocatable={GPU: "2"})
    bench.start({"teams": {"ml": {"namespaces": ["ml"], "limit": 3}}})
    amd = {"amd.com/gpu": "1"}
    assert bench.place(2) == "bare"
    assert bench.place(0, limits=amd, annotations=models("MI300X")) == "amd"
    bench.held(bench.pod(0, limits=amd), "limit")


def test_mig_and_time_slices_are_pools_of_their_own(cluster, bench):
    mig, shared = "nvidia.com/mig-1g.10gb", f"{GPU}.shared"
    cluster.node("mixed", 1, allocatable={mig: "7"},
                 labels={f"{mig}.product": f"{kube_api.H100}-MIG-1g.10gb", f"{mig}.memory": "9984"})
    cluster.node("renamed", 0, allocatable={shared: "2"}, labels={f"{GPU}.product": "Tesla-T4"})
    cluster.node("sliced", 2, "Tesla-T4-SHARED")
    bench.start()
    assert {bench.place(0, limits={mig: "1"}) for _ in range(7)} == {"mixed"}
    bench.held(bench.pod(0, limits={mig: "1"}))
    assert bench.place(annotations=models("H100")) == "mixed"
    assert [bench.place(0, limits={shared: "1"}) for _ in range(2)] == ["renamed"] * 2
    bench.held(bench.pod(0, limits={shared: "1"}))
    assert bench.place(annotations=models("T4")) == "sliced"


def test_failed_gpus_cordons_and_unready_nodes_are_avoided(cluster, bench):
    node = cluster.node("a")
    cordoned = cluster.node("b", 1, unschedulable=True)
    unready = cluster.node("c", 1)
    bench.change(unready, {"status": {"conditions": [{"type": "Ready", "status": "False"}]}},
                 "/status")
    bench.start()
    assert bench.place() == "a"
    bench.change(node, {"status": {"allocatable": {GPU: "7"}}}, "/status")
    # Nodes come by one watch, so seeing this one means that the failure has been seen.
    cluster.node("d", 1, "Tesla-T4")
    assert bench.place(annotations=models("T4")) == "d"
    assert {bench.place() for _ in range(6)} == {"a"}

    pod = bench.held(bench.pod())
    bench.change(cordoned, {"spec": {"unschedulable": False}})
    assert bench.node_of(pod) == "b"
    pod = bench.held(bench.pod())
    bench.change(unready, {"status": {"conditions": [{"type": "Ready", "status": "True"}]}},
                 "/status")
    assert bench.node_of(pod) == "c"


# ---- Resources ----

@pytest.mark.parametrize("resource, unit", [("cpu", ""), ("memory", "Gi")])
def test_cpus_and_memory_count_whoever_placed_the_pod(cluster, bench, resource, unit):
    cluster.node("a", allocatable={resource: f"64{unit}"})
    foreign = bench.pod(0, limits={resource: f"40{unit}"}, nodeName="a", schedulerName="other")
    bench.start()
    first = bench.held(bench.pod(limits={resource: f"40{unit}"}))
    bench.finish(foreign)
    assert bench.node_of(first) == "a"
    second = bench.held(bench.pod(limits={resource: f"40{unit}"}))
    bench.finish(first)
    assert bench.node_of(second) == "a"


def test_init_containers_sidecars_and_overhead_add_up(cluster, bench):
    cluster.node("a", allocatable={"cpu": "10"})
    cluster.create({"kind": "RuntimeClass", "metadata": {"name": "vm"}, "handler": "vm",
                    "overhead": {"podFixed": {"cpu": "500m"}}})
    bench.start()
    inits = [container("sidecar", {"cpu": "1", GPU: "1"}, restartPolicy="Always"),
             container("setup", {"cpu": "6", GPU: "4"})]
    assert bench.place(2, limits={"cpu": "2"}, initContainers=inits, runtimeClassName="vm") == "a"
    bench.held(bench.pod(limits={"cpu": "2501m"}))
    bench.held(bench.pod(resources={"requests": {"cpu": "3"}}))
    bench.held(bench.pod(4))
    assert bench.place(3, limits={"cpu": "2500m"}) == "a"


def test_pod_count_host_ports_and_other_resources(cluster, bench):
    cluster.node("a", allocatable={"pods": "1"})
    cluster.node("b", allocatable={"rdma/hca": "1"})
    bench.pod(0, nodeName="a", schedulerName="other")
    bench.start()
    bench.held(bench.pod(nodeSelector={HOST: "a"}), "no room for more pods")
    serving = [container("main", {GPU: "1"}, ports=[{"containerPort": 80, "hostPort": 8080}])]
    for options, words in (({"limits": {"rdma/hca": "1"}}, "too little rdma/hca"),
                           ({"limits": {"ephemeral-storage": "600Gi"}}, "ephemeral-storage"),
                           ({"containers": serving}, "hostPort 8080")):
        first, second = bench.pod(**options), bench.pod(**options)
        assert bench.node_of(first) == "b"
        bench.held(second, words)
        bench.finish(first)
        assert bench.node_of(second) == "b"


# ---- Nodes and other pods ----

def test_node_selectors_affinity_and_taints(cluster, zones):
    assert zones.place(nodeSelector={ZONE: "east"}) == "c"
    for terms, node in ((on_nodes(HOST, "a", "c", operator="NotIn"), "b"),
                        (on_nodes("metadata.name", "a", by="matchFields"), "a")):
        assert zones.place(affinity={"nodeAffinity": {REQUIRED: terms}}) == node

    pod = zones.held(zones.pod(nodeSelector={ZONE: "north"}), "3 nodes don't match nodeSelector")
    cluster.node("d", labels={ZONE: "north"}, taints=[{"key": "reserved", "effect": "NoSchedule"}])
    zones.held(pod, "1 has the taint reserved")
    zones.change(pod, {"spec": {"tolerations": [*pod["spec"].get("tolerations", []),
                                                {"key": "reserved", "operator": "Exists"}]}})
    assert zones.node_of(pod) == "d"


def test_pod_affinity_waits_for_its_peer(zones):
    follower = zones.held(zones.pod(affinity=near("db", ZONE, namespaces=["ops"])), "podAffinity")
    zones.pod(0, labels={"app": "db"}, nodeName="a", schedulerName="other")
    zones.pod(0, "ops", labels={"app": "db"}, nodeName="c", schedulerName="other")
    assert zones.node_of(follower) == "c"

    members = [zones.pod(8, labels={"app": "ring", **gang("ring", 2)}, affinity=near("ring", ZONE))
               for _ in range(2)]
    assert {zones.node_of(member) for member in members} == {"a", "b"}


def test_anti_affinity_holds_in_both_directions(zones):
    pods = [zones.pod(labels={"app": "web"}, affinity=apart("web", HOST)) for _ in range(3)]
    assert sorted(map(zones.node_of, pods)) == ["a", "b", "c"]
    zones.held(zones.pod(labels={"app": "web"}), "another pod's podAntiAffinity")


def test_a_waiting_pod_heeds_anti_affinity_that_comes_later(cluster, bench):
    cluster.node("a", 1)
    bench.start()
    first = bench.pod()
    bench.node_of(first)
    shunned, welcome = (bench.held(bench.pod(labels={"role": role})) for role in ("noisy", "calm"))
    rule = {"labelSelector": {"matchLabels": {"role": "noisy"}}, "topologyKey": HOST}
    bench.pod(0, nodeName="a", schedulerName="other",
              affinity={"podAntiAffinity": {REQUIRED: [rule]}})
    bench.finish(first)
    assert bench.node_of(welcome) == "a"
    bench.held(shunned)


def test_topology_spread_beats_packing(zones):
    def spread(app, key, **more):
        rule = term(app, key, maxSkew=1, whenUnsatisfiable="DoNotSchedule", **more)
        return zones.pod(labels={"app": app}, topologySpreadConstraints=[rule])
    pods = [spread("web", HOST) for _ in range(6)]
    assert sorted(map(zones.node_of, pods)) == list("aabbcc")
    for _ in range(2):
        zones.node_of(spread("db", ZONE, minDomains=3))
    zones.held(spread("db", ZONE, minDomains=3), "topologySpreadConstraints")


def test_a_gated_pod_is_placed_as_it_is_when_the_gate_goes(cluster, zones):
    gated = zones.pod(schedulingGates=[{"name": "example.com/wait"}])
    zones.place()
    assert "nodeName" not in cluster.fresh(gated)["spec"]
    zones.change(gated, {"spec": {"schedulingGates": None, "nodeSelector": {ZONE: "east"}}})
    assert zones.node_of(gated) == "c"


def test_what_cannot_be_evaluated_is_named(zones):
    disk = {"name": "disk", "iscsi": {"targetPortal": "127.0.0.1", "lun": 0,
                                      "iqn": "iqn.2001-04.com.example:a"}}
    zones.held(zones.pod(volumes=[disk]), "spec.volumes[0].iscsi")
    zones.held(zones.pod(limits={"amd.com/gpu": "1"}), "both amd.com/gpu and nvidia.com/gpu")


# ---- Volumes ----

@pytest.fixture(scope="module")
def volume_controllers(control_plane):
    """Kubernetes' own, which finish the bindings that a scheduler starts."""
    with (control_plane.folder / "volume-controllers.log").open("w") as log, subprocess.Popen(
            ["kube-controller-manager", "--kubeconfig", control_plane.environment["KUBECONFIG"],
             "--controllers=persistentvolume-binder,ephemeral-volume", "--leader-elect=false",
             "--secure-port=0", "--pvclaimbinder-sync-period=1s"],
            env=control_plane.environment, stdout=log, stderr=log) as process:
        yield
        process.kill()


def storage_class(provisioner, **fields):
    return {"kind": "StorageClass", "metadata": {"name": "disk"}, "provisioner": provisioner,
            "volumeBindingMode": "WaitForFirstConsumer", **fields}


def claim_spec(mode="ReadWriteOnce", **fields):
    return {"storageClassName": "disk", "accessModes": [mode],
            "resources": {"requests": {"storage": "1Gi"}}, **fields}


def claim(name, **fields):
    return {"kind": "PersistentVolumeClaim", "metadata": {"name": name, "namespace": "ml"},
            "spec": claim_spec(**fields)}


def volume(name, nodes, size="1Gi", mode="ReadWriteOnce", **fields):
    return {"kind": "PersistentVolume", "metadata": {"name": name},
            "spec": {"storageClassName": "disk", "accessModes": [mode],
                     "capacity": {"storage": size}, "nodeAffinity": {"required": nodes},
                     "csi": {"driver": "disk.example.com", "volumeHandle": name}, **fields}}


def using(name):
    return [{"name": "data", "persistentVolumeClaim": {"claimName": name}}]


def test_a_pod_follows_its_volume_and_may_have_it_alone(cluster, zones, volume_controllers):
    first = zones.held(zones.pod(volumes=using("data")), "the claim ml/data doesn't exist")
    cluster.create(volume("east", on_nodes(ZONE, "east"), mode="ReadWriteOncePod"))
    cluster.create(claim("data", mode="ReadWriteOncePod", volumeName="east"))
    assert zones.node_of(first) == "c"
    second = zones.held(zones.pod(volumes=using("data")), "ReadWriteOncePod")
    zones.finish(first)
    assert zones.node_of(second) == "c"


def test_a_waiting_claim_is_provisioned_before_its_pod_is_bound(cluster, zones, volume_controllers):
    east = [{"matchLabelExpressions": [{"key": ZONE, "values": ["east"]}]}]
    cluster.create(storage_class("disk.example.com", allowedTopologies=east))
    data = cluster.create(claim("data"))
    pod = zones.pod(volumes=using("data"))
    selected = zones.scheduler.wait_for(
        lambda: cluster.fresh(data)["metadata"].get("annotations", {}).get(SELECTED_NODE),
        "a node to be named on the claim")
    assert selected == "c"
    zones.place()
    assert "nodeName" not in cluster.fresh(pod)["spec"]

    reference = {key: data["metadata"][key] for key in ("namespace", "name", "uid")}
    cluster.create(volume("provisioned", on_nodes(ZONE, "east"), claimRef=reference))
    assert zones.node_of(pod) == "c"


def test_local_volumes_are_shared_out(cluster, zones, volume_controllers):
    cluster.create(storage_class("kubernetes.io/no-provisioner"))
    cluster.create(volume("on-a", on_nodes(HOST, "a"), size="1Mi"))
    cluster.create(volume("on-b", on_nodes(HOST, "b")))
    cluster.create(volume("on-c", on_nodes(HOST, "c")))
    scratch = [{"name": "scratch", "ephemeral": {"volumeClaimTemplate": {"spec": claim_spec()}}}]
    pods = [zones.pod(volumes=scratch) for _ in range(2)]
    assert sorted(map(zones.node_of, pods)) == ["b", "c"]
    for pod in pods:
        bound = cluster.api.get("PersistentVolumeClaim", f"{pod['metadata']['name']}-scratch", "ml")
        assert bound["spec"]["volumeName"] == f"on-{zones.node_of(pod)}"
    zones.held(zones.pod(volumes=scratch), "no volume for the claim")


def test_a_node_attaches_only_so_many_volumes(request, cluster, bench,
                                              volume_controllers):
    cluster.node("a")
    path = "/apis/storage.k8s.io/v1/csinodes"
    driver = {"name": "disk.example.com", "nodeID": "a", "allocatable": {"count": 1}}
    cluster.api.call("POST", path, {"metadata": {"name": "a"}, "spec": {"drivers": [driver]}})
    request.addfinalizer(lambda: cluster.api.call("DELETE", f"{path}/a"))
    for name in ("one", "two"):
        cluster.create(volume(name, on_nodes(HOST, "a")))
        cluster.create(claim(name, volumeName=name))
    bench.start()
    first = bench.pod(volumes=using("one"))
    assert bench.node_of(first) == "a"
    second = bench.held(bench.pod(volumes=using("two")), "can't attach more volumes")
    bench.finish(first)
    assert bench.node_of(second) == "a"
