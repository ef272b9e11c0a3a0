"""Plays the kubelet of every node: pods run once they are bound, and stop once they are deleted."""

import calendar
import json
import socket
import threading
import time
from collections import Counter

from kube_api import address_of, path_of

# Annotations by which a pod overrides the kubelet's settings.
STOP_DELAY = "test/stop-delay-s"
EXIT_CODE = "test/exit-code"
KILLED = 137


def devices_of(pod):
    """What it asks for of extended resources, such as GPUs."""
    def asked(container):
        requests = container.get("resources", {}).get("requests", {})
        return Counter({name: int(count) for name, count in requests.items() if "/" in name})
    sidecars, peak = Counter(), Counter()
    for container in pod["spec"].get("initContainers", []):
        peak |= sidecars + asked(container)
        if container.get("restartPolicy") == "Always":
            sidecars += asked(container)
    return peak | sum(map(asked, pod["spec"]["containers"]), sidecars)


def now():
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())


def is_past_deadline(pod):
    deadline_s, started = pod["spec"].get("activeDeadlineSeconds"), pod["status"].get("startTime")
    if not (deadline_s and started):
        return False
    return time.time() >= calendar.timegm(time.strptime(started, "%Y-%m-%dT%H:%M:%SZ")) + deadline_s


def statuses(pod, ready, state):
    return {
        "conditions": [{"type": "Ready", "status": str(ready), "lastTransitionTime": now()}],
        "containerStatuses": [{"name": container["name"], "image": container["image"],
                               "imageID": "", "ready": ready, "restartCount": 0, "state": state}
                              for container in pod["spec"]["containers"]]}


class Kubelet:
    """Its lists hold pods as they were at that moment, oldest first."""

    def __init__(self, api):
        self.api = api
        self.stop_delay_s = 0  # from SIGTERM to exit; the grace period cuts it short
        self.exit_code = 143  # on SIGTERM
        self.started = []
        self.rejected = []  # bound to a node that had no room
        self.signalled = []  # deleted or evicted while they ran
        self.seen = set()
        self.running = {}
        self.stops = {}  # by UID: the grace period, and the timer that ends the pod
        self.timers = []
        self.faults = []
        self.closing = False
        self.connection = api.connect(timeout=None)
        version = api.call("GET", path_of("Pod", limit=1))["metadata"]["resourceVersion"]
        self.connection.request("GET", path_of("Pod", watch=1, resourceVersion=version),
                                headers=api.headers)
        self.thread = threading.Thread(target=self.guarded, daemon=True,
                                       args=(self.follow, self.connection.getresponse()))
        self.thread.start()

    def finish(self, pod, exit_code=0):
        """Its containers exit. Past its active deadline it fails, whatever they exit with."""
        state = {"terminated": {"exitCode": exit_code, "finishedAt": now(),
                                "reason": "Error" if exit_code else "Completed"}}
        self.report(pod, phase="Failed" if exit_code or is_past_deadline(pod) else "Succeeded",
                    **statuses(pod, False, state))

    def close(self):
        self.closing = True
        socket.socket.shutdown(self.connection.sock, socket.SHUT_RDWR)
        self.thread.join()
        for timer in self.timers:
            timer.cancel()
            timer.join()
        self.connection.close()
        if self.faults:
            raise self.faults[0]

    def guarded(self, action, *arguments):
        try:
            action(*arguments)
        except Exception as fault:
            if not self.closing:
                self.faults.append(fault)

    def follow(self, watch):
        for line in watch:
            if self.closing:
                return
            event = json.loads(line)
            assert event["type"] != "ERROR", event
            if event["object"]["spec"].get("nodeName"):
                self.notice(event["object"], gone=event["type"] == "DELETED")
        raise ConnectionError("the kubelet's watch ended")

    def notice(self, pod, gone):
        uid = pod["metadata"]["uid"]
        deleted = "deletionTimestamp" in pod["metadata"]
        ended = pod["status"].get("phase") in ("Succeeded", "Failed")
        if uid not in self.seen and not (gone or deleted or ended):
            self.admit(pod)
        self.seen.add(uid)
        if uid in self.running and uid not in self.stops and (gone or deleted) and not ended:
            self.signalled.append(pod)
        if gone or ended:
            self.running.pop(uid, None)
        if deleted and ended and not gone:
            self.remove(pod)
        elif deleted and not gone:
            self.signal(pod)

    def admit(self, pod):
        name = pod["spec"]["nodeName"]
        node = self.api.get("Node", name)
        if not node:
            return
        used = sum((devices_of(other) for other in self.running.values()
                    if other["spec"]["nodeName"] == name), Counter())
        for resource, count in devices_of(pod).items():
            if used[resource] + count > int(node["status"]["allocatable"].get(resource, 0)):
                self.rejected.append(pod)
                self.report(pod, phase="Failed", reason=f"OutOf{resource}",
                            message=f"Pod was rejected: the node lacks {resource}")
                return
        self.running[pod["metadata"]["uid"]] = pod
        self.started.append(pod)
        self.report(pod, phase="Running", reason=None, message=None, startTime=now(),
                    **statuses(pod, True, {"running": {"startedAt": now()}}))

    def signal(self, pod):
        """Once for each grace period, since a second deletion may shorten it."""
        metadata = pod["metadata"]
        grace_s = metadata["deletionGracePeriodSeconds"]
        earlier_grace_s, earlier = self.stops.get(metadata["uid"], (None, None))
        if earlier_grace_s == grace_s:
            return
        if earlier:
            earlier.cancel()
        own = metadata.get("annotations", {})
        delay_s = float(own.get(STOP_DELAY, self.stop_delay_s))
        exit_code = int(own.get(EXIT_CODE, self.exit_code)) if delay_s <= grace_s else KILLED
        timer = threading.Timer(min(delay_s, grace_s), self.guarded, (self.finish, pod, exit_code))
        self.stops[metadata["uid"]] = grace_s, timer
        self.timers.append(timer)
        timer.start()

    def remove(self, pod):
        if pod["metadata"]["deletionGracePeriodSeconds"]:
            self.api.delete("Pod", *address_of(pod), gracePeriodSeconds=0,
                            preconditions={"uid": pod["metadata"]["uid"]})

    def report(self, pod, **status):
        """The pod may have gone meanwhile, or been replaced by another of its name."""
        name, namespace = address_of(pod)
        change = {"metadata": {"uid": pod["metadata"]["uid"]}, "status": status}
        code, answer = self.api.request("PATCH", path_of("Pod", f"{name}/status", namespace),
                                        change, "application/strategic-merge-patch+json")
        assert code in (200, 404, 409) or "metadata.uid" in answer["message"], answer
