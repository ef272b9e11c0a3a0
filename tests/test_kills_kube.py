"""SIGKILL at random moments under load, on Kubernetes. The witnesses are the kubelet's stand-in and
the real Job controller."""

import collections
import json
import time

import kills
from kube_api import GPU
from kube_story import Story, annotation, ask, condition, name_of, node_of, policy
from kubelet import EXIT_CODE, STOP_DELAY

NODES = 2
FIRST_VICTIM = "work0"  # never cancelled, so that its Job must survive a preemption
NOTICE = "gpuaas.io/notice"
Work = collections.namedtuple("Work", "item size")


def work_of(pod):
    return pod["metadata"]["labels"]["work"]


def is_leaving(pod):
    """The load leaves these alone, or it could finish a preemption that was left half done."""
    return "deletionTimestamp" in pod["metadata"] or annotation(pod, NOTICE)


class Load:
    """Bare pods, Jobs, and Jobs that are gangs. No Job has a retry to spare."""

    def __init__(self, story):
        self.story = story
        self.cluster = story.cluster
        self.made = {}
        self.cancelled = set()

    def submit(self, team, gpus, size=None, class_="standard", stop_s=0, exit_code=143):
        name = f"work{len(self.made)}"
        options = {"labels": {"work": name, **ask(class_=class_)},
                   "annotations": {STOP_DELAY: str(stop_s), EXIT_CODE: str(exit_code)}}
        if size and size > 1:
            options["labels"] |= ask(gang=name, gang_size=size)
        item = (self.cluster.job(name, team, gpus, {"parallelism": size, "completions": size},
                                 **options)
                if size else self.cluster.pod(name, team, gpus, **options))
        self.made[name] = Work(item, size)

    def submit_any(self, dice):
        team, class_ = kills.draw_terms(dice)
        gpus, size = dice.choice([(1, None), (2, None), (4, None), (8, None), (2, 1), (4, 1),
                                  (4, 2), (2, 3), (1, 4)])
        self.submit(team, gpus, size, class_, dice.choice([0, dice.random()]),
                    dice.choice([0, 143]))

    def cancel(self, pod):
        """A controller would replace its pods, so that is deleted instead."""
        self.cancelled.add(work_of(pod))
        work, job = self.made[work_of(pod)], annotation(pod, "gpuaas.io/job")
        if job and not work.size:
            self.story.gpuaas("cancel", job, check=False)
        else:
            self.story.delete(work.item)

    def live_pods(self):
        return self.cluster.api.list("Pod", fieldSelector="status.phase!=Succeeded,"
                                                          "status.phase!=Failed")

    def finish(self, pods, is_due=lambda: True):
        for pod in pods:
            if pod["status"]["phase"] == "Running" and not is_leaving(pod) and is_due():
                self.cluster.kubelet.finish(pod)

    def work(self, dice):
        pods = [pod for pod in self.live_pods()
                if not is_leaving(pod) and work_of(pod) != FIRST_VICTIM]
        for _ in range(dice.randint(1, 3)):
            if pods and (len(set(map(work_of, pods))) > kills.MOST_LIVE_JOBS
                         or dice.random() < 0.1):
                self.cancel(pods.pop(dice.randrange(len(pods))))
            else:
                self.submit_any(dice)
        self.finish(pods, lambda: dice.random() < 0.2)

    def is_at_rest(self):
        """Nothing has notice, the service and the cluster agree on what runs, and no gang runs in
        part."""
        pods = self.live_pods()
        jobs = json.loads(self.story.gpuaas("jobs", "--json"))
        bound = [pod for pod in pods if node_of(pod)]
        return (not any(map(is_leaving, pods))
                and all(job["state"] != "stopping" for job in jobs)
                and {annotation(pod, "gpuaas.io/job") for pod in bound}
                == {str(job["id"]) for job in jobs if job["state"] == "running"}
                and not set(map(work_of, bound)) & {work_of(pod) for pod in pods
                                                    if not node_of(pod)})

    def drain(self):
        """Returns whether all is over. A Job may be between two pods."""
        pods = self.live_pods()
        self.finish(pods)
        if pods or not all(condition(job, "Complete") or condition(job, "Failed")
                           for job in self.cluster.api.list("Job")):
            return False
        jobs = json.loads(self.story.gpuaas("jobs", "--json"))
        for job in jobs:  # a victim's place is kept a while, even if its Job has been deleted
            if job["state"] == "waiting" and job["name"].partition("-")[0] in self.cancelled:
                self.story.gpuaas("cancel", job["id"], check=False)
        return not jobs


def check_work(load, ledger, name, started, signalled):
    item, size = load.made[name]
    jobs = {int(annotation(pod, "gpuaas.io/job")) for pod in started}
    story = "\n".join([f"{name}: {list(map(name_of, started))}", *map(ledger.story, jobs)])
    for pod in started:
        assert any(place["node"] == node_of(pod)
                   for step in ledger.of(int(annotation(pod, "gpuaas.io/job")), "job.started")
                   for place in step["details"]["placement"]), f"it ran unrecorded:\n{story}"
    if name in load.cancelled:
        return
    assert len(jobs) == 1, f"it is not one job:\n{story}"
    job, = jobs
    preemptions = len(ledger.of(job, "job.preempted"))
    assert not ledger.of(job, "job.stopping", "job.cancelled"), f"it was stopped:\n{story}"
    assert len(started) <= (size or 1) * (1 + preemptions), f"it ran twice:\n{story}"
    for pod in signalled:
        assert preemptions and annotation(pod, NOTICE), f"it was stopped with no notice:\n{story}"
    end, = ledger.of(job, "job.ended")
    if size:
        found = load.cluster.fresh(item)
        assert condition(found, "Complete") and not found["status"].get("failed"), story
    assert end["details"]["state"] == "succeeded" or (preemptions and not size), (
        f"its result is wrong:\n{story}")
    asked = int(started[0]["spec"]["containers"][0]["resources"]["limits"][GPU])
    assert ledger.stretches(job)[0]["gpus"] == asked * (size or 1), story


def test_nothing_is_lost_or_done_twice_however_a_scheduler_is_killed(cluster):
    # No victim is ever killed, so one that was never evicted stays for the checks to find.
    story = Story(cluster, NODES, policy(vision=8, speech=8, guests={}, grace=3600))
    scheduler, kubelet, load = story.scheduler, cluster.kubelet, Load(story)
    # However slow the machine, one gang borrows and is preempted.
    load.submit("guests", 8, NODES, stop_s=1)
    story.pods(NODES, "guests")
    load.submit("vision", 4)
    story.wait(lambda: kubelet.signalled or any(map(is_leaving, cluster.pods("guests"))), "notice")
    scheduler.kill()

    for dice in kills.lives(quick=12, soak=200):
        kills.live_and_die(scheduler,
                           lambda: scheduler.start(None, *scheduler.arguments, wait=False),
                           lambda: "scheduling pods" in scheduler.log(),
                           lambda: load.work(dice), dice)
        load.finish(load.live_pods(), lambda: dice.random() < 0.1)
        time.sleep(dice.choice([0, 0, dice.random() / 3]))

    story.restart()
    story.wait(load.is_at_rest, "every preemption and binding to be finished")
    story.wait(load.drain, "every job to end")

    ledger = kills.Books(scheduler.state, lambda *words: json.loads(story.gpuaas(*words, "--json")))
    assert ledger.summarise()["job.preempted"]
    assert not list(map(name_of, kubelet.rejected)), "GPUs were given out twice"
    for name in load.made:
        check_work(load, ledger, name, *([pod for pod in pods if work_of(pod) == name]
                                         for pods in (kubelet.started, kubelet.signalled)))
    ledger.check(8 * NODES)
