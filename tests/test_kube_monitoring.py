"""Metrics, events and webhooks on Kubernetes."""

import http.client

import observing
from kube_site import POLICY
from observing import Stream, check_metrics, scraping
from serving import PATIENCE_S, wait_for

receiver = observing.receiver


def test_prometheus_scrapes_over_tls_and_a_webhook_hears_of_a_preemption(site, receiver, tmp_path):
    arguments = site.secure()
    site.start(*arguments, rules={**POLICY, "webhooks": {"a": receiver.hook("a", teams="vision")}})
    site.run_pod("wide", "vision", 8, labels={"gpuaas.io/class": "standard"})
    site.run_pod("owner", "speech", 4)
    posts = receiver.wait("a", 2)
    assert [(post["event"], post["team"], post["name"]) for post in posts] == [
        ("started", "vision", "wide"), ("preempted", "vision", "wide")]
    assert all(post["namespace"] == "vision" for post in posts)
    text = site.request("/metrics")[1]
    assert check_metrics(text)['gpuaas_owner_wait_seconds_sum{team="speech"}'] > 0
    assert b"wide" not in text
    site.run_pod("small", "vision", 2)
    for name in ("first", "second"):
        site.cluster.pod(name, "speech", 4)
    wait_for(lambda: len(site.get("/jobs")) == 4, "the pods to be seen")
    with scraping(tmp_path, site.port, scheme="https",
                  tls_config={"ca_file": str(arguments[1])}) as query:
        assert wait_for(lambda: query("sum(gpuaas_allocated_gpus)"), "a scrape") == [6]
        assert query('sum(gpuaas_jobs{state="waiting"})') == [2]


def test_a_stream_has_only_the_namespaces_that_its_reader_may_list(site):
    site.start(*site.secure())
    token = site.member("ana", "vision", "list")
    assert site.request("/api/v1/events/stream")[0] == 401
    stream = Stream(http.client.HTTPSConnection("127.0.0.1", site.port, context=site.tls,
                                                timeout=PATIENCE_S),
                    headers={"Authorization": f"Bearer {token}"})
    for _ in range(4):  # which outlasts the time that a connection may be idle
        assert "data" not in stream.block()
    site.run_pod("theirs", "speech")
    site.run_pod("ours", "vision")
    assert [(event["name"], event["event"]) for event in stream.take(2)] == [
        ("ours", "submitted"), ("ours", "started")]
    shown = site.kubectl({"token": token}, "events").stdout
    assert "vision/ours" in shown and "speech" not in shown
