"""Bookings and drains by command, and budgets, on a cluster."""

import json

from kube_story import Story, node_of, policy


def test_a_drained_node_gets_no_pod_until_it_is_undrained(cluster):
    story = Story(cluster, 2, policy(guests={}))
    assert not story.gpuaas("drain", check=False)
    story.gpuaas("drain", "n0")
    story.scheduler.kill()
    story.restart()
    assert node_of(story.run("first", "guests", 8)) == "n1"
    second = cluster.pod("second", "guests", 8)
    story.waits(second, "Drained")
    story.gpuaas("undrain", "n*")
    assert node_of(story.runs(second)) == "n0"


def test_a_booking_clears_its_gpus_and_guarantees_them(cluster):
    story = Story(cluster, 1, policy(course={}, guests={}))
    borrower = story.run("borrower", "guests", 8)
    story.gpuaas("book", "--team", "course", "--gpus", 8, "--for", "1h")
    story.goes(borrower)
    story.waits(cluster.pod("late", "guests", 1), "Booked", "course")
    story.run("lesson", "course", 8, tier="guaranteed")


def test_a_spent_budget_outlasts_a_kill(cluster):
    budget = {"gpu_hours": 0.001, "per": "month", "then": "stop-starting"}
    story = Story(cluster, 2, policy(guests={"budget": budget}))
    story.run("first", "guests", 8)
    story.wait(lambda: json.loads(story.gpuaas("status", "--json"))["teams"][0]["budget"]["spent"],
               "the budget to be spent")
    story.scheduler.kill()
    story.restart()
    story.waits(cluster.pod("second", "guests", 1), "BudgetSpent")
