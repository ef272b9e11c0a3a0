"""The objects of Dynamic Resource Allocation, and a node's driver that checks what it is given."""

from kube_api import address_of
from kube_story import Story, name_of, node_of

DRIVER = "gpu.nvidia.com"
ATTRIBUTE = f"device.attributes['{DRIVER}']"
CAPACITY = f"device.capacity['{DRIVER}']"
H100 = "NVIDIA H100 80GB HBM3"
T4 = "Tesla T4"
MEMORY = {H100: "81559Mi", T4: "15Gi"}


def device(name, memory=None, **attributes):
    """An attribute that is a dict is taken as it is: {"version": "9.0.0"}."""
    kinds = {str: "string", int: "int", bool: "bool"}
    return {"name": name, "capacity": {"memory": {"value": memory}} if memory else {},
            "attributes": {key: value if type(value) is dict else {kinds[type(value)]: value}
                           for key, value in attributes.items()}}


def gpus(count, product=H100, first=0, **attributes):
    return [device(f"gpu-{index}", MEMORY[product], type="gpu", productName=product, index=index,
                   **attributes) for index in range(first, first + count)]


def request(count=1, where=None, of=DRIVER, **fields):
    return {"deviceClassName": of, **({"count": count} if count else {"allocationMode": "All"}),
            "selectors": [{"cel": {"expression": where}}] if where else [], **fields}


def wants(*requests, **fields):
    """A claim's spec. A list stands for firstAvailable."""
    return {"devices": {**fields, "requests": [
        {"name": f"r{index}", **({"exactly": each} if type(each) is dict else {"firstAvailable": [
            {"name": f"o{rank}", **option} for rank, option in enumerate(each)]})}
        for index, each in enumerate(requests)]}}


def model(word):
    return f"{ATTRIBUTE}.productName.contains('{word}')"


def results(claim):
    return claim["status"].get("allocation", {}).get("devices", {}).get("results", [])


def devices_in(claim):
    return sorted(f"{result['pool']}/{result['device']}" for result in results(claim))


class DraStory(Story):
    """Whenever a pod starts, its claims must be its own and their devices nobody else's."""

    def __init__(self, cluster):
        super().__init__(cluster, 0)
        self.api = cluster.api
        self.prepared = {}  # by pod UID, from device to claim UID
        self.device_class(DRIVER, f"device.driver == '{DRIVER}' && {ATTRIBUTE}.type == 'gpu'")
        admit = self.kubelet.admit

        def prepare_and_admit(pod):
            self.prepare(pod)
            admit(pod)
        self.kubelet.admit = prepare_and_admit

    def prepare(self, pod):
        uid, used = pod["metadata"]["uid"], {}
        for claim in self.claims(pod):
            assert uid in [each["uid"] for each in claim["status"]["reservedFor"]], claim
            assert all(result["pool"].startswith(node_of(pod)) for result in results(claim)), claim
            used.update(dict.fromkeys(devices_in(claim), claim["metadata"]["uid"]))
        for other in self.kubelet.running:
            for name, claim in self.prepared.get(other, {}).items():
                assert used.get(name, claim) == claim, f"{name} is given out twice"
        self.prepared[uid] = used

    def claims(self, pod):
        entries = pod["spec"].get("resourceClaims", []) + pod["status"].get(
            "resourceClaimStatuses", [])
        return [self.api.get("ResourceClaim", entry["resourceClaimName"], address_of(pod)[1])
                for entry in entries if "resourceClaimName" in entry]

    def devices(self, pod):
        """Waits for it to run."""
        return sorted(self.prepared[self.runs(pod)["metadata"]["uid"]])

    def device_class(self, name, where, **spec):
        spec["selectors"] = [{"cel": {"expression": where}}]
        self.cluster.create({"kind": "DeviceClass", "metadata": {"name": name}, "spec": spec})

    def slice(self, node, devices, name=None, driver=DRIVER, pool=None, generation=1, of=1):
        place = {"nodeName": node} if node else {"allNodes": True}
        return self.cluster.create({
            "kind": "ResourceSlice", "metadata": {"name": name or pool or node},
            "spec": {"driver": driver, "devices": devices, **place, "pool": {
                "name": pool or node, "generation": generation, "resourceSliceCount": of}}})

    def node(self, name, devices, plugin_gpus=0, **options):
        self.cluster.node(name, plugin_gpus, **options)
        return self.slice(name, devices)

    def claim(self, name, namespace, spec=None):
        return self.cluster.create({"kind": "ResourceClaim", "spec": spec or wants(request()),
                                    "metadata": {"name": name, "namespace": namespace}})

    def template(self, name, namespace, spec=None):
        """The options for a pod or a Job that uses it."""
        self.cluster.create({"kind": "ResourceClaimTemplate",
                             "metadata": {"name": name, "namespace": namespace},
                             "spec": {"spec": spec or wants(request())}})
        return {"gpus": 0, "resourceClaims": [{"name": "gpu", "resourceClaimTemplateName": name}]}

    def user(self, name, claim, **options):
        options["resourceClaims"] = [{"name": "gpu", "resourceClaimName": name_of(claim)}]
        return self.cluster.pod(name, address_of(claim)[1], **{"gpus": 0, **options})

    def pod(self, name, namespace, spec=None, **options):
        """With a claim of its name."""
        return self.user(name, self.claim(name, namespace, spec), **options)

    def allocate(self, claim, node, name):
        """As someone else might, with no pod."""
        self.change(claim, {"status": {"allocation": {
            "devices": {"results": [
                {"request": "r0", "driver": DRIVER, "pool": node, "device": name}]},
            "nodeSelector": {"nodeSelectorTerms": [{"matchFields": [
                {"key": "metadata.name", "operator": "In", "values": [node]}]}]}}}}, "/status")
        return claim
