"""Who starts next and who is preempted, as docs/scheduling.md foretells it, on both backends."""

from dataclasses import dataclass

import pytest

import serving
from conftest import ROOT
from kube_story import Story, ask, policy
from serving import wait_for

server = serving.server

TEAMS = {"owner": {"guarantee": 8}, "b": {}, "c": {}}


@dataclass
class Job:
    name: str
    team: str
    gpus: int
    job_class: str = "standard"
    priority: int = 0


# The manual's words, the jobs in order of submission, and the outcome.
WHO_STARTS_WHEN_THE_FIRST_ENDS = [
    ("Inside a team the order is priority, then submit time",
     [Job("first", "owner", 8, priority=9), Job("early", "owner", 8),
      Job("high", "owner", 8, priority=5), Job("late", "owner", 8, priority=5)], "high"),
    ("Free GPUs go to the team whose present plus recent borrowing is least for its weight",
     [Job("first", "owner", 4), Job("has", "b", 4), Job("more", "b", 4), Job("new", "c", 4)],
     "new"),
    ("Standard jobs come before opportunistic ones",
     [Job("first", "owner", 8), Job("spare", "b", 8, "opportunistic"), Job("plain", "b", 8)],
     "plain"),
]
WHO_IS_PREEMPTED_FOR_THE_LAST = [
    ("then opportunistic jobs; then whatever loses the least work",
     [Job("spare", "b", 4, "opportunistic"), Job("plain", "c", 4), Job("last", "owner", 4)],
     "spare"),
    ("whatever loses the least work (GPUs × time since its start",
     [Job("old", "b", 4), Job("young", "c", 4, priority=9), Job("last", "owner", 4)], "young"),
    ("A guaranteed job is never preempted, moved or demoted for another team",
     [Job("old", "b", 4), Job("own", "owner", 4), Job("urgent", "c", 4, priority=9),
      Job("last", "owner", 4)], "old"),
]


class OnServer:
    def __init__(self, machine):
        self.server = machine.start({"teams": TEAMS}, gpus="8xH100")

    def submit(self, job):
        self.server.submit("exec sleep 600", "--name", job.name, "--team", job.team, "--gpus",
                           job.gpus, "--class", job.job_class, "--priority", job.priority)

    def jobs(self):
        return self.server.get("/jobs?all=true")

    def gpuaas(self, *arguments):
        return self.server.cli(*arguments).stdout


class OnKubernetes(Story):
    def __init__(self, cluster):
        super().__init__(cluster, 1, policy(**TEAMS))

    def submit(self, job):
        self.cluster.pod(job.name, job.team, job.gpus,
                         labels=ask(class_=job.job_class, priority=job.priority))
        self.wait(lambda: job.name in [found["name"] for found in self.jobs()], job.name)


@pytest.fixture(params=["server", "kubernetes"])
def service(request):
    if request.param == "server":
        return OnServer(request.getfixturevalue("server"))
    return OnKubernetes(request.getfixturevalue("cluster"))


def set_up(service, words, jobs):
    assert words in " ".join((ROOT / "docs/scheduling.md").read_text().split())
    for job in jobs:
        service.submit(job)


def running(service):
    return {job["name"] for job in service.jobs() if job["state"] == "running"}


def cases(table):
    return pytest.mark.parametrize("words, jobs, outcome", table, ids=[row[2] for row in table])


@cases(WHO_STARTS_WHEN_THE_FIRST_ENDS)
def test_the_manual_foretells_who_starts(service, words, jobs, outcome):
    set_up(service, words, jobs)
    before = running(service)
    service.gpuaas("cancel", 1)
    assert wait_for(lambda: running(service) - before, "a start") == {outcome}


@cases(WHO_IS_PREEMPTED_FOR_THE_LAST)
def test_the_manual_foretells_who_is_preempted(service, words, jobs, outcome):
    set_up(service, words, jobs[:-1])
    before = running(service)
    service.submit(jobs[-1])
    wait_for(lambda: "last" in running(service), "the owner to start")
    assert before - running(service) == {outcome}
