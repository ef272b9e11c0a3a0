"""A thin client of the Kubernetes API, and the objects that tests give it."""

import http.client
import json
import ssl
import threading
from urllib.parse import urlencode, urlsplit

from serving import PATIENCE_S

GPU = "nvidia.com/gpu"
H100 = "NVIDIA-H100-80GB-HBM3"

GROUPS = {
    "v1": "Pod Node Namespace ConfigMap Secret Service ServiceAccount Event PersistentVolume "
          "PersistentVolumeClaim",
    "apps/v1": "Deployment ReplicaSet StatefulSet",
    "batch/v1": "Job",
    "policy/v1": "PodDisruptionBudget",
    "coordination.k8s.io/v1": "Lease",
    "scheduling.k8s.io/v1": "PriorityClass",
    "storage.k8s.io/v1": "StorageClass",
    "resource.k8s.io/v1": "ResourceClaim ResourceClaimTemplate ResourceSlice DeviceClass",
    "node.k8s.io/v1": "RuntimeClass",
    "rbac.authorization.k8s.io/v1": "Role RoleBinding ClusterRole ClusterRoleBinding",
}
VERSIONS = {kind: version for version, kinds in GROUPS.items() for kind in kinds.split()}


def path_of(kind, name=None, namespace=None, **query):
    """The name may go on to a subresource: "train/status"."""
    version = VERSIONS[kind]
    parts = ["/api" if version == "v1" else "/apis", version,
             namespace and f"namespaces/{namespace}",
             kind.lower() + ("es" if kind.endswith("s") else "s"), name]
    return "/".join(filter(None, parts)) + (f"?{urlencode(query)}" if query else "")


def address_of(item):
    """Its name and namespace, as the client's methods take them."""
    return item["metadata"]["name"], item["metadata"].get("namespace")


class Api:
    """Any thread may use it. Each keeps its own connection open."""

    def __init__(self, server, authority, token):
        self.address = urlsplit(server).netloc
        self.tls = ssl.create_default_context(cafile=authority)
        self.headers = {"Authorization": f"Bearer {token}"}
        self.local = threading.local()

    def connect(self, timeout=PATIENCE_S):
        return http.client.HTTPSConnection(self.address, context=self.tls, timeout=timeout)

    def request(self, method, path, body=None, content_type="application/json"):
        """The status and the JSON of the reply."""
        def exchange():
            self.local.connection.request(method, path, None if body is None else json.dumps(body),
                                          {**self.headers, "Content-Type": content_type})
            response = self.local.connection.getresponse()
            return response.status, json.loads(response.read())
        if hasattr(self.local, "connection"):
            try:
                return exchange()
            except (ConnectionError, ssl.SSLError):  # the server closed it while it was idle
                self.local.connection.close()
        self.local.connection = self.connect()
        return exchange()

    def call(self, method, path, body=None, tolerate=(), **options):
        """The reply to a request that must succeed; None for a status that is tolerated."""
        status, answer = self.request(method, path, body, **options)
        if status in tolerate:
            return None
        assert status < 300, f"{method} {path}: {answer.get('message')}"
        return answer

    def get(self, kind, name, namespace=None):
        """None if there is no such object."""
        return self.call("GET", path_of(kind, name, namespace), tolerate=[404])

    def list(self, kind, namespace=None, **query):
        return self.call("GET", path_of(kind, None, namespace, **query))["items"]

    def create(self, item, **options):
        item = {"apiVersion": VERSIONS[item["kind"]], **item}
        path = path_of(item["kind"], None, item["metadata"].get("namespace"))
        return self.call("POST", path, item, **options)

    def patch(self, kind, name, namespace, change, style="merge", **options):
        """The style is merge, strategic-merge or json."""
        return self.call("PATCH", path_of(kind, name, namespace), change,
                         content_type=f"application/{style}-patch+json", **options)

    def delete(self, kind, name, namespace=None, **delete_options):
        """With no name, all of that kind. It may be gone already, or replaced."""
        return self.call("DELETE", path_of(kind, name, namespace),
                         {"propagationPolicy": "Background", **delete_options}, tolerate=[404, 409])


def node(name, gpus=8, product=H100, labels=None, allocatable=None, **spec):
    labels = {"kubernetes.io/hostname": name, **(labels or {})}
    resources = {"cpu": "128", "memory": "1024Gi", "ephemeral-storage": "1024Gi", "pods": "110"}
    if gpus:
        resources[GPU] = str(gpus)
        labels = {f"{GPU}.product": product, f"{GPU}.memory": "81559", **labels}
    resources.update(allocatable or {})
    return {"kind": "Node", "metadata": {"name": name, "labels": labels}, "spec": spec,
            "status": {"capacity": resources, "allocatable": resources,
                       "conditions": [{"type": "Ready", "status": "True"}]}}


def template(gpus=1, labels=None, annotations=None, limits=None, **spec):
    """A pod without a name. Further arguments are fields of its spec."""
    limits = {**({GPU: str(gpus)} if gpus else {}), **(limits or {})}
    container = {"name": "main", "image": "localhost/busybox:test", "resources": {"limits": limits}}
    return {"metadata": {"labels": labels or {}, "annotations": annotations or {}},
            "spec": {"schedulerName": "gpuaas", "containers": [container], **spec}}


def pod(name, namespace, gpus=1, **options):
    made = template(gpus, **{"restartPolicy": "Never", **options})
    made["metadata"].update(name=name, namespace=namespace)
    return {"kind": "Pod", **made}


def job(name, namespace, gpus=1, job_spec=None, **options):
    """With no retry to spare, unless `job_spec` says otherwise."""
    pods = template(gpus, **{"restartPolicy": "Never", **options})
    return {"kind": "Job", "metadata": {"name": name, "namespace": namespace},
            "spec": {"backoffLimit": 0, "template": pods, **(job_spec or {})}}
