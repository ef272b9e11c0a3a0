"""The whole service under load converges, whatever goes wrong between it and the API server."""

import contextlib
import http.client
import json
import random
import signal
import threading
import time
from collections import Counter
from urllib.parse import unquote

import pytest

from cluster import Cluster, ControlPlane
from kills import IS_SOAK, SEED
from kube_api import Api, path_of
from kube_faults import FaultProxy, WatchProxy, forward, lose_reply, lose_request, reply
from kube_story import STANDARD, Story, ask, gang, name_of, node_of, policy, tier_of
from kubelet import Kubelet
from serving import PATIENCE_S, stat_of, wait_for

NODES = 4
TEAMS = ("vision", "speech", "guests")
RULES = policy(grace=60, vision=16, speech=16, guests={})
JOBS, RESTARTS, PAUSES = (600, 3, 3) if IS_SOAK else (24, 1, 1)
WAVE = 8  # jobs, which is about what fits
STANDSTILL_S = 420  # a Job whose controller missed a victim is reminded after five minutes


def status(code):
    return {"kind": "Status", "code": code, "message": "injected"}


REFUSALS = {"429": reply(429, status(429), ("Retry-After", "1")), "500": reply(500, status(500))}
REQUEST_FAULTS = {**REFUSALS, "request lost": lose_request, "answer lost": lose_reply}
# Of each kind of traffic: the faults, and how many turns without one go with them.
DECKS = {
    "binding": (list(REQUEST_FAULTS), 12),
    "request": (list(REQUEST_FAULTS), 40),
    "watch": ([*REFUSALS, "410"], 5),
    "event": (["dropped", "late", "410"], 100),
}


class StormyProxy(WatchProxy):
    """Deals faults from shuffled decks, so that each comes up however fast the machine is."""

    def __init__(self, plane, chance):
        super().__init__(plane)
        self.chances = {traffic: random.Random(chance.random()) for traffic in DECKS}
        self.decks = {traffic: [] for traffic in DECKS}
        self.dealt = Counter()
        self.stalls_next = threading.Event()

    def deal(self, traffic):
        with self.lock:
            deck = self.decks[traffic]
            if not deck:
                faults, blanks = DECKS[traffic]
                deck += faults + [None] * blanks
                self.chances[traffic].shuffle(deck)
            if fault := deck.pop():
                self.dealt[traffic, fault] += 1
            return fault

    def has_dealt_all(self):
        return all(self.dealt[traffic, fault] for traffic, (faults, _) in DECKS.items()
                   for fault in faults)

    def take_fault(self, path):
        if "watch=" in path:
            faults = {**REFUSALS, "410": reply(410, status(410))}
            return faults.get(self.deal("watch"), self.watch)
        return REQUEST_FAULTS.get(self.deal("binding" if path.endswith("/binding") else "request"),
                                  forward)

    def edit(self, lines, path):
        for line in lines:
            if "/pods?" in path and self.stalls_next.is_set():
                self.stalls_next.clear()
                self.dealt["event", "stalled for good"] += 1
                self.closing.wait()
            fault = self.deal("event")
            if fault == "dropped":
                yield line[:len(line) // 2]
                raise ConnectionResetError
            if fault == "410":
                yield json.dumps({"type": "ERROR", "object": status(410)}).encode() + b"\n"
                return
            if fault == "late":
                time.sleep(1)
            yield line


class PatientApi(Api):
    def request(self, *arguments, **options):
        deadline = time.monotonic() + STANDSTILL_S
        while True:
            with contextlib.suppress(OSError, http.client.HTTPException):
                code, answer = super().request(*arguments, **options)
                if code != 429 and code < 500:
                    return code, answer
            vars(self.local).pop("connection", None)
            assert time.monotonic() < deadline, "the API server did not come back"
            time.sleep(0.1)


class LastingKubelet(Kubelet):
    """When its watch ends, it lists the pods and watches again."""

    def follow(self, watch):
        while not self.closing:
            with contextlib.suppress(OSError, http.client.HTTPException):
                for event in map(json.loads, watch or self.watch_afresh()):
                    if event.get("type", "ERROR") == "ERROR":
                        break
                    if node_of(event["object"]):
                        self.notice(event["object"], gone=event["type"] == "DELETED")
            watch = None

    def watch_afresh(self):
        found = self.api.call("GET", path_of("Pod"))
        bound = {pod["metadata"]["uid"]: pod for pod in found["items"] if node_of(pod)}
        self.running = {uid: pod for uid, pod in self.running.items() if uid in bound}
        for uid in sorted(bound, key=lambda uid: uid not in self.running):
            self.notice(bound[uid], gone=False)
        self.connection.close()
        self.connection.request(
            "GET", path_of("Pod", watch=1, resourceVersion=found["metadata"]["resourceVersion"]),
            headers=self.api.headers)
        return self.connection.getresponse()


class Load:
    """Jobs of three teams that have no retry to spare, so a careless preemption fails one."""

    def __init__(self, story, chance):
        self.story = story
        self.cluster = story.cluster
        self.chance = random.Random(chance.random())
        self.endings = random.Random(chance.random())
        self.submitted = 0
        self.unfinished = set()
        self.restarts = 0
        self.progress = None, 0

    def submit_wave(self):
        """Guests and owners come by turns, so that there is much to take back."""
        teams = TEAMS[:2] if self.submitted // WAVE % 2 else TEAMS[2:]
        for _ in range(WAVE):
            self.submit(self.chance.choice(teams))

    def submit(self, team):
        name = f"job{self.submitted}"
        size = self.chance.choice([1, 1, 1, 2])
        labels = gang(name, size) if size > 1 else self.chance.choice(
            [STANDARD, STANDARD, ask(class_="opportunistic")])
        self.cluster.job(name, team, self.chance.choice([1, 2, 4, 8]), labels=labels,
                         job_spec={"parallelism": size, "completions": size})
        self.submitted += 1
        self.unfinished.add(name)

    def keep_service_up(self):
        """As its Deployment would. It leaves if it has been cut off for too long."""
        scheduler = self.story.scheduler
        if scheduler.process.poll() is not None:
            assert scheduler.process.returncode == 1, scheduler.log()
            assert "the Lease is lost" in scheduler.log(), scheduler.log()
            assert "Sanitizer" not in scheduler.log(), scheduler.log()
            self.restarts += 1
            scheduler.start(None, *scheduler.arguments, wait=False)

    def step(self):
        pods = self.cluster.pods()
        # Victims that soon ended by themselves would leave few preemptions to be carried through.
        is_reclaiming = any(pod["status"].get("reason") in (None, "VictimsStopping")
                            for pod in pods if not node_of(pod))
        for pod in pods:
            odds = 0.02 if is_reclaiming and tier_of(pod) != "guaranteed" else 0.3
            if (pod["status"]["phase"] == "Running" and "deletionTimestamp" not in pod["metadata"]
                    and self.endings.random() < odds):
                self.cluster.kubelet.finish(pod)
        for job in self.cluster.api.list("Job"):
            assert not job["status"].get("failed"), job
            if job["status"].get("completionTime"):
                self.unfinished.discard(name_of(job))
                self.cluster.api.delete("Job", name_of(job), job["metadata"]["namespace"])
        self.check()

    def check(self):
        self.keep_service_up()
        assert not self.cluster.kubelet.rejected, "a GPU was given out twice"
        assert not self.cluster.kubelet.faults
        done = self.submitted - len(self.unfinished)
        if done != self.progress[0]:
            self.progress = done, time.monotonic()
        assert time.monotonic() < self.progress[1] + STANDSTILL_S, self.describe_pods()
        time.sleep(0.1)

    def describe_pods(self):
        return "\n".join(f"{name_of(pod)} on {node_of(pod)}: {pod['status']}"
                         for pod in self.cluster.pods())

    def wait_for_starts(self):
        while not self.cluster.pods(phase="Running"):
            self.check()

    def run(self, is_enough):
        while not is_enough():
            if len(self.unfinished) <= WAVE:
                self.submit_wave()
                self.wait_for_starts()
            self.step()

    def converge(self):
        while self.unfinished:
            self.step()

        def is_idle():
            return self.story.gpuaas("jobs", "--json", check=False).strip() == "[]"
        while not is_idle():
            self.step()


def assert_every_gpu_is_free(load):
    """The owners get all that they own, so nothing is still counted as taken."""
    story = load.story
    pods = [story.cluster.pod(f"whole{number}", TEAMS[number % 2], 8) for number in range(NODES)]
    while len(story.cluster.pods(phase="Running")) < NODES:
        load.check()
    assert len({node_of(story.cluster.fresh(pod)) for pod in pods}) == NODES


@pytest.fixture
def own_cluster(program, kubernetes_path, tmp_path):
    """With an API server that the test may restart."""
    with contextlib.ExitStack() as stack:
        plane = ControlPlane(tmp_path / "plane", kubernetes_path)
        stack.callback(plane.down)
        plane.install_rbac()
        made = Cluster(program, plane, tmp_path)
        made.kubelet.close()
        made.api = PatientApi(plane.server, plane.authority, plane.admin_token)
        made.kubelet = LastingKubelet(made.api)
        stack.callback(made.kubelet.close)
        yield made
        for scheduler in made.schedulers:
            stack.callback(scheduler.close)


def test_every_job_completes_through_a_faulty_proxy_and_restarts_of_the_api_server(own_cluster):
    chance, plane = random.Random(SEED), own_cluster.plane
    story = Story(own_cluster, NODES)
    story.kubelet.stop_delay_s = 0.3
    load = Load(story, chance)
    with contextlib.closing(StormyProxy(plane, chance)) as proxy:
        proxy.stand_before(story.scheduler)
        story.scheduler.start(RULES, wait=False)
        for restart_at in sorted(chance.sample(range(WAVE + 1, JOBS - WAVE), RESTARTS)):
            load.run(lambda: load.submitted >= restart_at)
            plane.down("kube-apiserver")
            plane.up()
            if IS_SOAK:
                proxy.stalls_next.set()
        load.run(lambda: load.submitted >= JOBS and proxy.has_dealt_all()
                 and story.kubelet.signalled)
        load.converge()
        assert_every_gpu_is_free(load)
        load.converge()
        story.scheduler.stop()
    assert "intact" in story.gpuaas("audit", "verify", "--state", story.scheduler.state)
    print(f"{load.submitted} jobs, {len(story.kubelet.started)} pods started, "
          f"{len(story.kubelet.signalled)} preempted, {load.restarts} Leases lost, {proxy.dealt}")


class DoubtfulProxy(WatchProxy):
    """Loses the answer to each binding of the guest, and holds back the news that it is bound."""

    def __init__(self, plane, binding_fault):
        super().__init__(plane)
        self.binding_fault = binding_fault
        self.has_lost = threading.Event()
        self.has_moved_on = threading.Event()

    def take_fault(self, path):
        if "/guest/binding" in path:
            self.has_lost.set()
            return self.binding_fault
        if "/owner/binding" in path or "metadata.name=guest" in unquote(path):
            self.has_moved_on.set()
        return self.watch if "/pods?watch=" in path else forward

    def edit(self, lines, _):
        held = []
        for line in lines:
            pod = json.loads(line)["object"]
            held.append(line)
            if self.has_moved_on.is_set():
                yield from held
                held.clear()
            elif not node_of(pod):
                yield held.pop()


@pytest.mark.parametrize("fault, victims", [(lose_reply, ["guest"]), (lose_request, [])])
def test_a_victim_whose_binding_had_no_answer_keeps_its_gpus_if_it_is_bound(cluster, fault,
                                                                            victims):
    story = Story(cluster, 1)
    with contextlib.closing(DoubtfulProxy(cluster.plane, fault)) as proxy:
        proxy.stand_before(story.scheduler)
        story.start(policy(vision=8, guests={}))
        guest = cluster.pod("guest", "guests", 8, labels=STANDARD)
        story.wait(proxy.has_lost.is_set, "the guest's binding")
        if victims:
            story.runs(guest)
        owner = cluster.pod("owner", "vision", 8)
        story.wait(proxy.has_moved_on.is_set, "the preemption")
        story.change(owner, {"metadata": {"labels": {"news": "flushed"}}})
        story.until(owner, lambda pod: pod["status"]["phase"] != "Pending", "to be bound")
        assert not cluster.kubelet.rejected, "a GPU was given out twice"
        assert list(map(name_of, cluster.kubelet.signalled)) == victims
        story.scheduler.stop()


def test_an_instance_paused_past_its_lease_leaves_the_work_to_its_replacement(cluster):
    story = Story(cluster, NODES)
    load = Load(story, random.Random(SEED))
    with contextlib.closing(FaultProxy(cluster.plane)) as proxy:
        for pause in range(PAUSES):
            proxy.stand_before(story.scheduler)
            story.start(RULES)
            guests = [story.run(f"guest{pause}-{number}", "guests", 8, labels=STANDARD)
                      for number in range(NODES)]
            paused, story.scheduler = story.scheduler, cluster.scheduler()
            paused.process.send_signal(signal.SIGSTOP)
            try:
                wait_for(lambda: stat_of(paused.process.pid)[0] == "T", "it to be paused")
                # It wakes to find owners waiting, and GPUs free that have been given out since.
                story.kubelet.finish(guests[0])
                owners = [cluster.pod(f"owner{pause}-{number}", "vision", 8, labels=ask(priority=9))
                          for number in range(2)]
                load.submit_wave()
                story.start(RULES)
                for owner in owners:
                    story.runs(owner)
                heard = len(proxy.seen)
            finally:
                paused.process.send_signal(signal.SIGCONT)
            process, paused.process = paused.process, None
            assert process.wait(PATIENCE_S) == 1 and "the Lease is lost" in paused.log()
            assert not [seen for seen in proxy.seen[heard:] if seen.method == "DELETE"
                        or seen.path.endswith(("/binding", "/eviction"))
                        or "/pods/owner" in seen.path]
            load.converge()
            story.scheduler.stop()
            story.scheduler = cluster.scheduler()


def test_a_victim_keeps_its_retries_though_the_api_server_is_away_when_notice_is_due(cluster):
    story = Story(cluster, 1)
    with contextlib.closing(FaultProxy(cluster.plane)) as proxy:
        proxy.stand_before(story.scheduler)
        story.start(policy(grace=60, vision=8, guests={}))
        job = cluster.job("guest", "guests", 8, labels=STANDARD)
        victim, = story.pods(1, "guests")
        story.runs(victim, "borrowed")
        proxy.spoil(f"/pods/{name_of(victim)}", *[lose_request] * 6)
        story.run("owner", "vision", 8)
        story.pods(1, "guests", "Pending")
        assert not cluster.fresh(job)["status"].get("failed")
        story.scheduler.stop()
