"""How GPUs are shared out and packed on Kubernetes: trees, past use, backfill, racks, halves."""

from kube_api import GPU, H100
from kube_story import STANDARD, Story, ask, gang, name_of, node_of, policy


def test_the_team_that_has_just_had_the_gpus_goes_second(cluster):
    story = Story(cluster, 1, policy(a={}, b={}))
    first = story.run("first", "a", 8)
    again = story.waits(cluster.pod("again", "a", 8), "NoIdleGpus")
    other = story.waits(cluster.pod("other", "b", 8), "NoIdleGpus")
    cluster.kubelet.finish(first)
    story.runs(other)
    story.waits(again, "NoIdleGpus")


def test_a_hold_is_filled_only_by_what_ends_in_time(cluster):
    story = Story(cluster, 1, policy(a={}, b={}, queueing={"hold_after": 0}))
    busy = story.run("busy", "a", 4, labels=ask(time_limit="60m"))
    large = story.waits(cluster.pod("large", "b", 8), "Holding")
    long = story.waits(cluster.pod("long", "a", 4, labels=ask(time_limit="120m")), "Held")
    short = story.run("short", "a", 4, labels=ask(time_limit="10m"))
    for pod in (short, busy):
        cluster.kubelet.finish(pod)
    story.runs(large)
    assert not node_of(cluster.fresh(long))


def test_children_share_their_parents_quota(cluster):
    child = {"parent": "department", "guarantee": 3}
    story = Story(cluster, 1, policy(department={"guarantee": 6, "limit": 6}, a=child, b=child))
    for team, other in ("ab", "ba"):
        pods = [story.run(f"{team}{n}", team, 3, labels=STANDARD) for n in range(2)]
        more = story.waits(cluster.pod(f"more-{team}", team, labels=STANDARD), "TeamLimit")
        owner = story.run(f"owner-{team}", other, 3, tier="guaranteed")
        assert name_of(cluster.kubelet.signalled[-1]) == name_of(pods[1])
        story.goes(pods[1])
        story.delete(story.waits(more, "TeamLimit"))
        story.goes(more)
        for pod in (pods[0], owner):
            cluster.kubelet.finish(pod)
        story.wait(lambda: all(job["ended_at"] for job in story.jobs()), "the GPUs to be free")


def test_small_pods_leave_whole_nodes_for_large_ones(cluster):
    story = Story(cluster, 4, policy(a={}))
    for number in range(8):
        story.run(f"small{number}", "a")
    for number in range(3):
        story.run(f"large{number}", "a", 8)
    assert not cluster.kubelet.signalled


def test_an_elastic_job_gives_an_owner_its_gpus_and_goes_on(cluster):
    story = Story(cluster, 1, policy(a=4, b=4))
    cluster.job("train", "a", 1, {"parallelism": 8, "completions": 8, "completionMode": "Indexed"},
                labels=gang("train", 2) | ask(gang_max=8))
    before = set(map(name_of, story.pods(8, "a")))
    story.run("owner", "b", 4)
    assert set(map(name_of, story.pods(4, "a"))) < before
    assert len(cluster.kubelet.signalled) == 4


def test_a_gang_takes_the_rack_that_has_room_for_it(cluster):
    for name, rack in (("n0", "first"), ("n1", "second"), ("n2", "second")):
        cluster.node(name, labels={"gpuaas.io/rack": rack})
    story = Story(cluster, 0, policy(a={}))
    pods = [cluster.pod(name, "a", 8, labels=gang("train", 2) | ask(require_topology="rack"))
            for name in ("one", "two")]
    assert {node_of(story.runs(pod)) for pod in pods} == {"n1", "n2"}


def test_two_halves_share_a_time_sliced_gpu_and_a_third_waits(cluster):
    half = {f"{GPU}.shared": "1"}
    cluster.node("sliced", 0, allocatable={f"{GPU}.shared": "2"},
                 labels={f"{GPU}.product": H100, f"{GPU}.count": "1", f"{GPU}.replicas": "2"})
    story = Story(cluster, 0, policy(a={}))
    for name in ("one", "two"):
        story.run(name, "a", 0, limits=half)
    story.waits(cluster.pod("three", "a", 0, limits=half), "NoIdleGpus")
