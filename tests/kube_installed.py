"""The chart, really installed on a control plane of its own, and its pod played by a process."""

import base64
import contextlib
import json
import re

import tunnel
from cluster import CHART, HOME, Cluster, ControlPlane
from kube_story import Story

ACCOUNT = f"system:serviceaccount:{HOME}:gpuaas"


@contextlib.contextmanager
def audited_plane(folder, search_path):
    """It logs each request of the chart's account, and reaches Services only through a Tunnel."""
    (folder / "audit.json").write_text(json.dumps({
        "apiVersion": "audit.k8s.io/v1", "kind": "Policy",
        "rules": [{"level": "Metadata", "users": [ACCOUNT]}]}))
    plane = ControlPlane(folder, search_path, APISERVER_FLAGS=(
        f"--audit-policy-file={folder}/audit.json --audit-log-path={folder}/audit.log "
        + tunnel.apiserver_flag(folder)))
    try:
        plane.namespace(HOME)
        yield plane
    finally:
        plane.down()


def helm(plane, verb, *arguments, values, **options):
    return plane.run("helm", verb, "gpuaas", CHART, "--namespace", HOME, "--values", "-",
                     *arguments, feed=json.dumps(values), **options)


class Installation(Story):
    def __init__(self, program, plane, folder, **values):
        """With no values, installing is left to the test."""
        self.plane = plane
        if values:
            self.upgrade(**values)
        super().__init__(Cluster(program, plane, folder), 0)

    def upgrade(self, **values):
        return helm(self.plane, "upgrade", "--install", values=values).stdout

    def flags(self):
        """The Deployment's, with its Secrets in local folders and its ports on loopback."""
        spec = self.plane.api.get("Deployment", "gpuaas", HOME)["spec"]["template"]["spec"]
        [container] = spec["containers"]
        volumes = {volume["name"]: volume for volume in spec["volumes"]}
        flags = [re.sub(r"listen=:\d+", "listen=127.0.0.1:0", flag) for flag in container["args"]
                 if not flag.startswith(("serve", "--kubernetes", "--state"))]
        for mount in container["volumeMounts"]:
            if secret := volumes[mount["name"]].get("secret"):
                folder = self.cluster.folder / mount["name"]
                folder.mkdir(exist_ok=True)
                for key, text in self.plane.api.get("Secret", secret["secretName"],
                                                    HOME)["data"].items():
                    (folder / key).write_bytes(base64.b64decode(text))
                flags = [flag.replace(mount["mountPath"], str(folder)) for flag in flags]
        return flags

    def run_pod(self, ready_line, *more_flags):
        self.scheduler.start(None, *self.flags(), *more_flags, wait=False).wait_log(ready_line)

    def port(self, words):
        return int(re.search(words + r" https?://127.0.0.1:(\d+)", self.scheduler.log())[1])

    def requests(self, status=None):
        """The verb and the path of all that the API server has had from the chart's account, or of
        those that it answered so."""
        lines = (self.plane.folder / "audit.log").read_text().split("\n")[:-1]
        return {(entry["verb"], entry["requestURI"].partition("?")[0])
                for entry in map(json.loads, lines)
                if status in (None, entry.get("responseStatus", {}).get("code"))}

    def close(self):
        with contextlib.closing(self.kubelet):
            self.scheduler.close()
