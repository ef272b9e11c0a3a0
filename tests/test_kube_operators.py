"""The gangs of JobSets, Kubeflow's jobs, Ray and the like, and how each outlasts preemption."""

import pytest

import kube_owners as owners
from kube_api import template
from kube_owners import (JOB_SET, KAI_GROUP, LEADER_WORKER_SET, MPI_JOB, OLD_MPI_JOB, PYTORCH_JOB,
                         RAY_CLUSTER, RAY_JOB, TRAIN_JOB, VOLCANO_JOB, Kind, job_id, run_as_one)
from kube_story import Story, annotation, condition, name_of, policy

QUEUE = "kueue.x-k8s.io/queue-name"
SUSPENDED = {"suspend": True, "shutdownAfterJobFinishes": True}  # KubeRay wants both

definitions, define = owners.definitions, owners.define


def label_of(pod, key):
    return pod["metadata"].get("labels", {}).get(key)


def preempt(story, victims, gpus=8):
    """Returns the victims as they were when they got SIGTERM, and the pod that took their place."""
    owner = story.run("owner", "speech", gpus)
    for pod in victims:
        story.goes(pod)
    return story.signalled(len(victims)), owner


def test_a_train_jobs_job_set_is_one_gang_that_survives_preemption(cluster, define):
    story = Story(cluster, 1, policy(speech=8, vision={}, robots={
        "namespaces": ["v*"], "queues": ["fast"]}))
    train = TRAIN_JOB.create(cluster, "train", "vision", labels={QUEUE: "fast"})
    job_set = JOB_SET.create(cluster, "train", "vision", {"replicatedJobs": [
        owners.replicated_job("launcher", 1, 1, 0), owners.replicated_job("node", 2, 2, 2)]},
        owner=train)
    jobs = owners.start_replicated_job(cluster, job_set, "node")
    story.waits(story.pods(4, "vision", "Pending")[0], "GangIncomplete", "4 of 5")
    jobs += owners.start_replicated_job(cluster, job_set, "launcher")
    first = story.pods(5, "vision")
    job = run_as_one(story, first)
    assert story.job("train")["team"] == "robots"
    _, owner = preempt(story, first)
    story.waits(story.pods(5, "vision", "Pending")[0], "NoIdleGpus")
    story.scheduler.kill()
    story.restart()
    cluster.kubelet.finish(owner)
    second = story.pods(5, "vision")
    assert run_as_one(story, second) == job
    for pod in second:
        cluster.kubelet.finish(pod)
    for each in jobs:
        done = story.until(each, lambda found: condition(found, "Complete"), "to complete")
        assert not done["status"].get("failed")


def test_pods_that_a_job_set_makes_later_are_not_waited_for(cluster, define):
    story = Story(cluster, 2, policy(vision={}))
    first, then = (owners.replicated_job(name, 2, 1, 1) for name in ("first", "then"))
    KAI_GROUP.create(cluster, "all", "vision", {"minMember": 4})
    grouped = [owners.replicated_job(name, 2, 1, 1, {"pod-group-name": "all"})
               for name in ("first", "then")]
    in_order = {"startupPolicy": {"startupPolicyOrder": "InOrder"}}
    specs = {
        "ordered": {**in_order, "replicatedJobs": [first, then]},
        "grouped": {**in_order, "replicatedJobs": grouped},
        "depending": {"replicatedJobs": [
            first, {**then, "dependsOn": [{"name": "first", "status": "Complete"}]}]}}
    count = 0
    for name, spec in specs.items():
        job_set = JOB_SET.create(cluster, name, "vision", spec)
        for stage in "first", "then":
            owners.start_replicated_job(cluster, job_set, stage)
            count += 2
            assert len(set(map(job_id, story.pods(count, "vision")))) == count / 2
    led = JOB_SET.create(cluster, "led", "vision", {"replicatedJobs": [first, then]},
                         annotations={"alpha.jobset.sigs.k8s.io/exclusive-topology": "rack"})
    owners.start_replicated_job(cluster, led, "first")
    story.pods(count + 2, "vision")


def test_each_group_of_a_leader_worker_set_is_a_gang(cluster, define):
    story = Story(cluster, 2, policy(speech=16, vision={}))
    pattern = {"leaderWorkerTemplate": {"size": 3, "workerTemplate": template(1)}}

    def leader(owner, group):
        name = name_of(owners.start_group(cluster, owner, group)) + "-0"
        return story.wait(lambda: cluster.api.get("Pod", name, "vision"), f"{name} to be made")
    together = LEADER_WORKER_SET.create(cluster, "llm", "vision", pattern)
    leaders = [story.waits(leader(together, group), "GangIncomplete", "1 of 3") for group in (0, 1)]
    owners.start_group(cluster, together, 0, leaders[0])
    group_job = run_as_one(story, story.pods(3, "vision"))
    story.waits(leaders[1], "GangIncomplete", "1 of 3")
    in_turn = LEADER_WORKER_SET.create(cluster, "ready", "vision",
                                       {**pattern, "startupPolicy": "LeaderReady"})
    owners.start_group(cluster, in_turn, 0, story.runs(leader(in_turn, 0)))
    running = story.pods(6, "vision")
    assert len(set(map(job_id, running))) == 3
    other = story.run("other", "speech", 8)
    _, owner = preempt(story, running)
    for pod in other, owner:
        cluster.kubelet.finish(pod)
    story.wait(lambda: not cluster.api.get("StatefulSet", "llm-0-workers", "vision"),
               "the workers' StatefulSet to go with their leader")
    again = story.waits(leaders[0], "GangIncomplete", "1 of 3")
    owners.start_group(cluster, together, 0, again)
    assert job_id(story.runs(again)) == group_job


def test_a_pytorch_job_is_a_gang_whose_controller_never_sees_a_victim_end(cluster, define):
    story = Story(cluster, 1, policy(speech=8, vision={}, robots={
        "namespaces": ["v*"], "queues": ["fast"]}))
    pattern = template(2, restartPolicy="Never")
    job = PYTORCH_JOB.create(cluster, "train", "vision", {
        "runPolicy": {"schedulingPolicy": {"queue": "fast"}},
        "pytorchReplicaSpecs": {"Master": {"template": pattern},
                                "Worker": {"replicas": 2, "template": pattern}}})

    def start():
        workers = [owners.kubeflow_pod(cluster, job, "Worker", index) for index in range(2)]
        story.waits(workers[0], "GangIncomplete", "2 of 3")
        return [*workers, owners.kubeflow_pod(cluster, job, "Master")]
    first = start()
    job_before = run_as_one(story, first)
    assert story.job("train")["team"] == "robots"
    victims, owner = preempt(story, first)
    for victim in victims:
        assert not label_of(victim, "training.kubeflow.org/job-name")
        assert victim["metadata"]["ownerReferences"] == owners.references(job)
    cluster.kubelet.finish(owner)
    second = start()
    assert run_as_one(story, second) == job_before
    story.scheduler.kill()
    story.lose_ledger()
    story.restart()
    assert [sorted(found["pods"]) for found in story.jobs()] == [sorted(map(name_of, second))]


def test_a_volcano_job_and_an_old_mpi_job_take_no_victim_for_a_failure(cluster, define):
    MPI_JOB.undefine(cluster.api)
    try:
        OLD_MPI_JOB.define(cluster.api)
        story = Story(cluster, 1, policy(speech=8, vision={}))
        mpi = OLD_MPI_JOB.create(cluster, "mpi", "vision", {"mpiReplicaSpecs": {
            role: {"template": template(2)} for role in ("Launcher", "Worker")}})
        volcano = VOLCANO_JOB.create(cluster, "volcano", "vision", {
            "policies": [{"event": "PodEvicted", "action": "TerminateJob"}]})

        def start():
            return [owners.kubeflow_pod(cluster, mpi, role) for role in ("Launcher", "Worker")]
        first = start()
        job_before = run_as_one(story, first)
        task = story.runs(owners.pod_for(cluster, volcano, "task", template(
            4, annotations={"volcano.sh/job-version": "0"})))
        victims, owner = preempt(story, [*first, task])
        *ranks, task = sorted(victims, key=name_of)
        assert int(annotation(task, "volcano.sh/job-version")) < 0
        assert task["metadata"]["ownerReferences"] == owners.references(volcano)
        for rank in ranks:
            assert not rank["metadata"].get("ownerReferences")
            assert not label_of(rank, "training.kubeflow.org/job-name")
        cluster.kubelet.finish(owner)
        assert run_as_one(story, start()) == job_before
    finally:
        OLD_MPI_JOB.undefine(cluster.api)
        MPI_JOB.define(cluster.api)


def test_only_the_pods_that_will_come_to_us_at_first_are_waited_for(cluster, define):
    kin = {f"{prefix}ReplicaSpecs": Kind("kubeflow.org/v1", name) for prefix, name in (
        ("tf", "TFJob"), ("jax", "JAXJob"), ("xgb", "XGBoostJob"), ("paddle", "PaddleJob"))}
    define(*kin.values())
    story = Story(cluster, 1, policy(vision={}), "--answer-to", "kai-scheduler")

    def roles(scheduler, workers_scheduler, first="Master"):
        return {first: {"template": template(0, schedulerName=scheduler)},
                "Worker": {"replicas": 4, "template": template(1, schedulerName=workers_scheduler)}}
    ours, unnamed = roles("gpuaas", "gpuaas"), roles(None, None)
    cases = [  # its kind and spec, the name that its pods have in the end, and the gang's size
        (PYTORCH_JOB, {"pytorchReplicaSpecs": ours}, "gpuaas", 5),
        (PYTORCH_JOB, {"pytorchReplicaSpecs": roles(None, "gpuaas")}, "gpuaas", 4),
        (PYTORCH_JOB, {"pytorchReplicaSpecs": unnamed}, "gpuaas", 4),
        (PYTORCH_JOB, {"pytorchReplicaSpecs": unnamed}, "kai-scheduler", 5),
        (PYTORCH_JOB, {"pytorchReplicaSpecs": ours, "elasticPolicy": {"minReplicas": 2}},
         "gpuaas", 3),
        (PYTORCH_JOB, {"pytorchReplicaSpecs": ours,
                       "runPolicy": {"schedulingPolicy": {"minAvailable": 2}}}, "gpuaas", 2),
        (MPI_JOB, {"mpiReplicaSpecs": roles("gpuaas", "gpuaas", "Launcher")}, "gpuaas", 5),
        (MPI_JOB, {"mpiReplicaSpecs": roles("gpuaas", "gpuaas", "Launcher"),
                   "launcherCreationPolicy": "WaitForWorkersReady"}, "gpuaas", 4)]
    cases += [(kind, {field: ours}, "gpuaas", 5) for field, kind in kin.items()]
    for number, (kind, spec, scheduler, size) in enumerate(cases):
        job = kind.create(cluster, f"j{number}", "vision", spec)
        pod = owners.pod_for(cluster, job, f"p{number}", template(1, schedulerName=scheduler))
        story.waits(pod, "GangIncomplete", f"1 of {size} pods")
    odd = [{"pytorchReplicaSpecs": 7}, {"pytorchReplicaSpecs": {"Worker": {"replicas": -3}}},
           {"pytorchReplicaSpecs": {"Worker": {"replicas": "many", "template": []}}}]
    for number, spec in enumerate(odd):
        job = PYTORCH_JOB.create(cluster, f"odd{number}", "vision", spec)
        story.runs(owners.pod_for(cluster, job, f"odd{number}", template(1)))


def ray_spec(**workers):
    return {"headGroupSpec": {"template": template(0)},
            "workerGroupSpecs": [{"template": template(2), **workers}]}


def test_a_ray_cluster_starts_whole_grows_and_outlasts_a_lost_worker(cluster, define):
    serving = Kind("ray.io/v1", "RayService")
    define(serving)
    story = Story(cluster, 1, policy(lab={}, robots={"namespaces": ["l*"], "queues": ["fast"]}))
    service = serving.create(cluster, "llm", "lab", labels={QUEUE: "fast"})
    ray = RAY_CLUSTER.create(cluster, "ray", "lab", {
        **ray_spec(replicas=3, minReplicas=2, maxReplicas=4), "enableInTreeAutoscaling": True},
        owner=service)
    head, lost = (owners.ray_pod(cluster, ray, number) for number in (None, 0))
    story.waits(head, "GangIncomplete", "2 of 3")
    core = run_as_one(story, [head, lost, owners.ray_pod(cluster, ray, 1)])
    assert story.job("ray")["team"] == "robots"
    story.delete(lost)
    story.goes(lost)
    for number in 2, 3:  # a broken gang would take in neither
        worker = story.runs(owners.ray_pod(cluster, ray, number))
        assert annotation(worker, "gpuaas.io/extra-of") == core
        story.scheduler.kill()
        story.restart()
    assert list(map(name_of, cluster.kubelet.signalled)) == [name_of(lost)]


@pytest.mark.parametrize("shuts_down", [True, False])
def test_a_preempted_ray_job_is_suspended_and_resumed_with_its_place(cluster, define, shuts_down):
    story = Story(cluster, 1, policy(speech=8, vision={}))
    job = RAY_JOB.create(cluster, "tune", "vision", {"shutdownAfterJobFinishes": shuts_down})
    by_user = RAY_JOB.create(cluster, "paused", "vision", {"suspend": True})
    suspended = {"status": {"jobDeploymentStatus": "Suspended"}}
    RAY_JOB.change(cluster, by_user, suspended, "/status")

    def start(name):
        ray = RAY_CLUSTER.create(cluster, name, "vision", ray_spec(replicas=1), owner=job)
        return [owners.ray_pod(cluster, ray, number) for number in (None, 0)]
    first = start("tune-abcde")
    job_before = run_as_one(story, first)
    _, owner = preempt(story, first)
    assert RAY_JOB.fresh(cluster, job)["spec"] == SUSPENDED
    story.scheduler.kill()
    RAY_JOB.change(cluster, job, suspended, "/status")
    story.restart()
    story.wait(lambda: not RAY_JOB.fresh(cluster, job)["spec"]["suspend"], "it to be resumed")
    assert not RAY_JOB.fresh(cluster, job)["metadata"].get("annotations")
    assert RAY_JOB.fresh(cluster, job)["spec"]["shutdownAfterJobFinishes"] == shuts_down
    cluster.kubelet.finish(owner)
    assert run_as_one(story, start("tune-fghij")) == job_before
    assert RAY_JOB.fresh(cluster, by_user)["spec"]["suspend"]


def test_leaving_spares_a_ray_head_that_has_only_had_notice(cluster, define, gpuaas):
    story = Story(cluster, 1, policy(vision={}))
    ray = RAY_CLUSTER.create(cluster, "tune-abcde", "vision", ray_spec(replicas=1),
                             owner=RAY_JOB.create(cluster, "tune", "vision", {}))
    head, worker = pods = [owners.ray_pod(cluster, ray, number) for number in (None, 0)]
    run_as_one(story, pods)
    story.scheduler.stop()
    for pod in pods:
        story.change(pod, {"metadata": {"annotations": {"gpuaas.io/notice": "it is preempted"}}})
    gpuaas("leave", "--kubeconfig", cluster.plane.folder / "kubeconfig")
    assert list(map(name_of, story.signalled(1))) == [name_of(worker)]
    spared = cluster.fresh(head)
    assert "deletionTimestamp" not in spared["metadata"]
    assert not annotation(spared, "gpuaas.io/notice")


def test_only_our_own_suspension_of_a_ray_job_is_ended_and_none_is_left(cluster, define, gpuaas):
    story = Story(cluster, 1, policy(speech=8, vision={}))
    keeps = {"suspend": False, "shutdownAfterJobFinishes": False}
    ruled = {**keeps, "deletionStrategy": {"deletionRules": []}}
    specs = {"by-user": SUSPENDED, "ruled": ruled, "ended": keeps, "ends-meanwhile": keeps,
             "resumed-by-hand": keeps, "left": keeps}
    jobs = {name: RAY_JOB.create(cluster, name, "vision", spec) for name, spec in specs.items()}
    complete = {"status": {"jobDeploymentStatus": "Complete"}}
    RAY_JOB.change(cluster, jobs["ended"], complete, "/status")
    heads = [story.runs(owners.ray_pod(cluster, RAY_CLUSTER.create(
        cluster, name, "vision", {"headGroupSpec": {"template": template(1)}}, owner=job)))
        for name, job in jobs.items()]

    def is_as_written(name):
        found = RAY_JOB.fresh(cluster, jobs[name])
        return found["spec"] == specs[name] and not found["metadata"].get("annotations")
    preempt(story, heads)
    assert list(filter(is_as_written, jobs)) == ["by-user", "ruled", "ended"]
    RAY_JOB.change(cluster, jobs["ends-meanwhile"], complete, "/status")
    RAY_JOB.change(cluster, jobs["resumed-by-hand"], {"spec": {"suspend": False}})
    story.wait(lambda: is_as_written("ends-meanwhile") and is_as_written("resumed-by-hand"),
               "our marks to go")
    story.scheduler.stop()
    assert "RayJobs resumed: 1" in gpuaas("leave", "--kubeconfig",
                                          cluster.plane.folder / "kubeconfig").stdout
    assert all(map(is_as_written, jobs))
