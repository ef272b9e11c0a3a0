"""A service on Kubernetes that listens, and the users who call it."""

import http.client
import json
import re
import ssl

import pytest
import yaml

import api_description
from cluster import CHART, HOME
from serving import PATIENCE_S

POLICY = {"teams": {team: {"guarantee": 4, "namespaces": [team]} for team in ("vision", "speech")},
          "preemption": {"grace": "2s"}}
TICKETS = "/apis/certificates.k8s.io/v1/certificatesigningrequests"


class Site:
    """A cluster with one node, the chart's rules of access, and a service that listens."""

    def __init__(self, cluster):
        self.cluster = cluster
        self.plane = cluster.plane
        self.api = cluster.api
        self.service = self.port = self.tls = None
        cluster.node("gpu-1")
        rendered = self.plane.run("helm", "template", "gpuaas", CHART, "--namespace", HOME,
                                  "--show-only", "templates/access.yaml").stdout
        for item in filter(None, yaml.safe_load_all(rendered)):
            self.api.create(item)

    def start(self, *arguments, listen="127.0.0.1:0", wait=True, rules=POLICY):
        self.service = self.service or self.cluster.scheduler()
        self.service.start(rules, "--listen", listen, *arguments, wait=False)
        self.port = int(self.service.wait_for(
            lambda: re.search(r"listening on https?://.*:(\d+)\n", self.service.log()),
            "the listener")[1])
        if wait:
            self.service.wait_for(lambda: self.signpost().get("url", "").endswith(f":{self.port}"),
                                  "the address to be published")
        return self

    def secure(self):
        """The arguments for a new certificate, which from now on is the only one trusted."""
        certificate, key = self.cluster.folder / "tls.crt", self.cluster.folder / "tls.key"
        self.plane.run("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                       "ec_paramgen_curve:P-256", "-nodes", "-subj", "/CN=gpuaas", "-addext",
                       "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate)
        self.tls = ssl.create_default_context(cafile=certificate)
        return "--tls-cert", certificate, "--tls-key", key

    def signpost(self):
        return self.api.get("ConfigMap", "gpuaas", "kube-public")["data"]

    def rewrite_signpost(self, data):
        self.api.patch("ConfigMap", "gpuaas", "kube-public", {"data": data})

    def grant(self, namespace, subject, *verbs):
        name = f"pods-{subject['name']}"
        metadata = {"name": name, "namespace": namespace}
        self.cluster.create({"kind": "Role", "metadata": metadata,
                             "rules": [{"apiGroups": [""], "resources": ["pods"], "verbs": verbs}]})
        self.api.create({"kind": "RoleBinding", "metadata": metadata, "subjects": [subject],
                         "roleRef": {"kind": "Role", "name": name}})

    def member(self, name, namespace, *verbs):
        """The token of a service account that has these rights over the namespace's pods."""
        self.grant(namespace, {"kind": "ServiceAccount", "name": name}, *verbs)
        return self.plane.token(name, namespace)

    def request(self, path, token=None, method="GET", headers=None, body=None):
        connection = (http.client.HTTPSConnection("127.0.0.1", self.port, context=self.tls)
                      if self.tls else http.client.HTTPConnection("127.0.0.1", self.port))
        connection.timeout = PATIENCE_S
        headers = {**({"Authorization": f"Bearer {token}"} if token else {}), **(headers or {})}
        try:
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            text = response.read()
        finally:
            connection.close()
        api_description.check_response(method, path, response, text)
        return response.status, json.loads(text) if text.startswith((b"{", b"[")) else text

    def get(self, path, token=None):
        status, answer = self.request("/api/v1" + path, token or self.plane.admin_token)
        assert status == 200, answer
        return answer

    def history(self, job):
        return "\n".join(event["message"] for event in self.get(f"/jobs/{job}")["events"])

    def run_pod(self, name, namespace, gpus=1, **options):
        """The id of its job."""
        self.cluster.wait_phase(self.cluster.pod(name, namespace, gpus, **options))
        return self.get("/jobs")[-1]["id"]

    def kubectl(self, user, *arguments, status=0):
        """`user` is the entry of the current context, which is all that the plugin is given."""
        path = self.plane.kubeconfig(self.cluster.folder / "user.kubeconfig", user, "default")
        search_path = f"{self.cluster.program.parent}:{self.plane.environment['PATH']}"
        return self.plane.run("env", f"KUBECONFIG={path}", f"PATH={search_path}", "kubectl",
                              "gpuaas", *arguments, status=status)

    def certified(self, user, *groups):
        certificate, key = self.plane.certificate(self.cluster.folder, user, *groups)
        return {"client-certificate": certificate, "client-key": key}

    def tickets(self):
        return self.api.call("GET", TICKETS)["items"]


@pytest.fixture
def site(cluster):
    yield Site(cluster)
    cluster.api.call("DELETE", TICKETS)
