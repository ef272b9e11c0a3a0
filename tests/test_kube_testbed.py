"""The stand-in kubelet, on which the other tests rely to notice a scheduler's mistakes."""

from kubelet import EXIT_CODE, STOP_DELAY
from serving import wait_for


def test_a_pod_bound_while_its_victim_is_stopping_fails_for_good(cluster):
    cluster.node("n1", gpus=1)
    victim = cluster.wait_phase(cluster.pod("victim", "vision", nodeName="n1",
                                            annotations={STOP_DELAY: "600"}))
    cluster.api.delete("Pod", "victim", "vision", gracePeriodSeconds=600)
    early = cluster.wait_phase(cluster.pod("early", "vision", nodeName="n1"), "Failed")
    assert early["status"]["reason"] == "OutOfnvidia.com/gpu"

    cluster.api.delete("Pod", "victim", "vision", gracePeriodSeconds=1)
    wait_for(lambda: not cluster.fresh(victim), "the shorter grace period to end")
    cluster.wait_phase(cluster.pod("patient", "vision", nodeName="n1"))
    assert [len(cluster.kubelet.rejected), len(cluster.kubelet.signalled)] == [1, 1]


def test_a_job_whose_deleted_pod_exits_0_is_complete(cluster):
    cluster.node("n1")
    job = cluster.job("train", "vision", nodeName="n1", annotations={EXIT_CODE: "0"},
                      job_spec={"podReplacementPolicy": "Failed"})
    pod, = wait_for(lambda: cluster.pods("vision", "Running", job="train"), "the Job's pod")
    cluster.api.delete("Pod", pod["metadata"]["name"], "vision")
    wait_for(lambda: cluster.fresh(job)["status"].get("succeeded"), "the Job to count a success")
