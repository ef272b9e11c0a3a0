"""`gpuaas policy check`: what it says of a good policy, and how it explains a bad one."""

import json

import pytest

from conftest import ROOT

THREE_NODES = "name,model,gpus\nn1,H100,8\nn2,H100,8\nn3,H100,8\n"
MIXED_NODES = """name,model,gpus,gpu_memory_mib
h,NVIDIA H100 80GB HBM3,8,81559
small,A100,4,40960
large,A100,4,81920
pcie,A100-PCIE,2,
"""
EVERY_KEY = """
teams:
  vision:
    parent: research
    guarantee: {H100: 16}
    budget: {gpu_hours: 500.5, per: month, then: stop-starting}
    limit: 40
    lend_limit: 8
    user_limit: {H100: 0.5}
    weight: 2.5
    order: least-served
    classes: [protected, opportunistic]
    default_class: protected
    max_priority: urgent
    default_time_limit: 1h
    max_time_limit: 2h
    users: [ana, no]
    groups: vision
    leads: [lee]
    namespaces: [vision, vision-*]
    queues: [cv, vision/main]
  research:
    guarantee: {H100: 20}
  guests:
priorities: {low: -10, urgent: 100}
preemption: {grace: 90, min_runtime: 1h30m, rebalance_after: never, max_loss: 2d,
             stop_borrowing_after: 3h, max_grace: 1h}
queueing: {hold_after: 10m, keep_booked_free: 5m}
timezone: Europe/Berlin
topology: {rack: example.com/rack, row: example.com/row}
pools: {fast: {models: [H100]}}
drains: [{nodes: n3, gpus: [0, 7], until: 2030-07-01T00:00:00Z}]
bookings: [{team: guests, gpus: 4, model: H100, from: 2030-01-01T00:00:00Z, until: 1893459600}]
fairness: {half_life: 7d, costs: {H100: 2.5}}
"""


@pytest.fixture
def check(gpuaas, tmp_path):
    def run(policy, *options, nodes=None, status=0):
        (tmp_path / "p.yaml").write_bytes(policy if isinstance(policy, bytes) else policy.encode())
        if nodes:
            (tmp_path / "nodes.csv").write_text(nodes)
            options += ("--nodes", "nodes.csv")
        result = gpuaas("policy", "check", "p.yaml", *options, status=status)
        if status:
            assert result.stdout == ""
            return result.stderr
        return json.loads(result.stdout) if "--json" in options else result.stdout
    return run


def promises(report):
    return {team["name"]: {promise["pool"]: promise["gpus"] for promise in team["promises"]}
            for team in report["teams"]}


def test_promises_are_said_in_nodes(check):
    lines = check("teams: {vision: {guarantee: 20}, speech: {guarantee: 3}, guests: {}}",
                  nodes=THREE_NODES).splitlines()
    assert "vision: 2 whole nodes + 4 GPUs; largest guaranteed job 2 × 8" in lines
    assert "speech: 3 GPUs; largest guaranteed job 1 × 3" in lines
    assert "guests: no GPUs of its own; may borrow" in lines
    assert "  H100: 24 GPUs, 23 owned and 1 unowned" in lines


def test_nodes_of_mixed_sizes_are_named_by_size(check):
    assert "a: 1 whole node of 8 + 2 whole nodes of 4; largest guaranteed job 1 × 8" in check(
        "teams: {a: {guarantee: 16}}", nodes="name,model,gpus\nx,T4,4\ny,T4,8\nz,T4,4\n")


def test_a_node_that_is_down_is_still_hardware(check):
    assert "a: 1 whole node;" in check("teams: {a: {guarantee: 8}}",
                                       nodes="name,model,gpus,down_at\nx,T4,8,0\n")


def test_without_nodes_it_says_what_it_can(check):
    text = check(EVERY_KEY)
    assert "vision: 16 GPUs of H100\n  is part of research\n  uses at most 40 GPUs\n" in text
    assert "  borrows with weight 2.5\n" in text
    assert "Add --nodes FILE" in text


def test_every_key_is_read(check):
    report = check(EVERY_KEY, "--json")
    assert report["teams"][0].pop("idle") == report["idle"]
    assert report["teams"][0] == {
        "name": "vision", "parent": "research", "guarantee": [{"model": "H100", "gpus": 16}],
        "limit": [{"model": None, "gpus": 40}], "lend_limit": [{"model": None, "gpus": 8}],
        "user_limit": [{"model": "H100", "gpus": 0.5}], "weight": 2.5, "users": ["ana", "no"],
        "leads": ["lee"],
        "groups": ["vision"], "namespaces": ["vision", "vision-*"], "order": "least-served",
        "queues": ["cv", "vision/main"],
        "nodes": [], "classes": ["protected", "opportunistic"], "default_class": "protected",
        "service_class": "protected", "max_priority": 100, "default_time_limit_s": 3600,
        "min_priority": None,
        "max_time_limit_s": 7200,
        "budget": {"gpu_hours": 500.5, "per": "month", "then": "stop-starting"}}
    assert report["timezone"] == "Europe/Berlin"
    assert report["topology"] == {
        "zone": "topology.kubernetes.io/zone", "nvlink": "nvidia.com/gpu.clique",
        "rack": "example.com/rack", "row": "example.com/row"}
    assert report["named_pools"] == [{"name": "fast", "models": ["H100"], "nodes": []}]
    assert report["drains"] == [{"nodes": ["n3"], "gpus": [0, 7], "from": 0, "until": 1909094400}]
    assert report["bookings"] == [
        {"team": "guests", "gpus": 4, "model": "H100", "from": 1893456000, "until": 1893459600}]
    assert report["priorities"] == {"low": -10, "urgent": 100}
    assert report["preemption"] == {
        "grace_s": 90, "min_runtime_s": 5400, "rebalance_after_s": None, "max_loss_s": 172800,
        "stop_borrowing_after_s": 10800, "max_grace_s": 3600}
    assert report["fairness"] == {"half_life_s": 604800, "costs": {"H100": 2.5}}
    assert report["queueing"] == {"hold_after_s": 600, "keep_booked_free_s": 300}


def test_arrangements_are_said_in_the_policys_timezone(check):
    assert {
        "  stops starting jobs after 500.5 GPU-hours a month", "  pool fast: H100 on any node",
        "  drain: GPU 0, 7 of n3 until 2030-07-01T02:00:00+02:00",
        "  booking: 4 GPUs of H100 for guests from 2030-01-01T01:00:00+01:00 until "
        "2030-01-01T02:00:00+01:00"} <= set(check(EVERY_KEY).splitlines())


def test_max_grace_is_never_below_grace(check):
    report = check("{teams: {a: {}}, preemption: {grace: 1h}}", "--json")
    assert report["preemption"]["max_grace_s"] == 3600


UNEVEN_NODES = "name,model,gpus\nb1,H100,8\nb2,H100,8\n" + "".join(
    f"s{index},H100,4\n" for index in range(4))


@pytest.mark.parametrize("shape", ["2x8", "{H100: 2x8}", "2 × 8"])
def test_a_shape_gets_the_nodes_that_it_names(check, shape):
    policy = f"teams: {{first: {{guarantee: 16}}, shaped: {{guarantee: {shape}}}}}"
    assert "shaped: 2 whole nodes; largest guaranteed job 2 × 8" in check(
        policy, nodes=UNEVEN_NODES)
    assert "shaped: 2 × 8 GPUs" in check(policy)
    assert check(policy, "--json")["teams"][1]["guarantee"][0]["shape"] == "2x8"


@pytest.mark.parametrize("teams", [
    "a: {guarantee: 3x8}", "a: {guarantee: 1x16}", "a: {guarantee: 2x8}, b: {guarantee: 1x8}"])
def test_a_shape_that_the_nodes_cannot_give_is_an_error(check, teams):
    assert "change a shape or add nodes" in check(f"teams: {{{teams}}}", nodes=UNEVEN_NODES,
                                                  status=2)


def test_a_parent_keeps_what_its_children_leave_of_its_shape(check):
    text = check("teams: {p: {guarantee: 2x8}, c: {parent: p, guarantee: 1x8}}", nodes=UNEVEN_NODES)
    assert text.count("1 whole node; largest guaranteed job 1 × 8") == 2


@pytest.mark.parametrize("bookings, left", [
    ([(8, 0, 10)], None), ([(9, 0, 10)], 8), ([(8, 0, 10), (8, 10, 20)], None),
    ([(5, 0, 10), (4, 9, 20)], 3), ([(4, 0, 10), (4, 10, 20), (4, 0, 20)], None),
    ([(4, 0, 11), (3, 10, 20), (2, 0, 20)], 1),
])
def test_bookings_share_what_nobody_owns(check, bookings, left):
    policy = json.dumps({"teams": {"a": {"guarantee": 16}, "b": {}}, "bookings": [
        {"team": "b", "gpus": gpus, "from": start, "until": end} for gpus, start, end in bookings]})
    said = check(policy, nodes=THREE_NODES, status=0 if left is None else 2)
    assert ("is valid" if left is None else f"other bookings leave {left} for that time") in said


def test_a_booking_names_its_model_where_there_are_several(check):
    assert "its booking must name one" in check(
        "{teams: {a: {}}, bookings: [{team: a, gpus: 1, from: 1, until: 2}]}", nodes=MIXED_NODES,
        status=2)


def test_defaults(check):
    report = check('{"teams": {"a": {}}}', "--json")
    assert report["teams"][0]["weight"] == 1
    assert report["preemption"] == {
        "grace_s": 120, "min_runtime_s": 0, "rebalance_after_s": 43200, "max_loss_s": 14400,
        "stop_borrowing_after_s": 86400, "max_grace_s": 600}
    assert report["fairness"] == {"half_life_s": 86400, "costs": {}}
    assert report["queueing"] == {"hold_after_s": 86400, "keep_booked_free_s": 900}
    assert (report["timezone"], report["teams"][0]["budget"]) == ("UTC", None)


def test_a_guarantee_of_whole_cards_is_not_filled_from_slices(check):
    nodes = "name,model,gpus\nm,A100-SXM4-MIG-1g.5gb,7\nw,A100-SXM4,2\n"
    policy = "teams: {a: {guarantee: {A100: 2}}, b: {guarantee: {1g.5gb: 7}}}"
    assert promises(check(policy, "--json", nodes=nodes)) == {
        "a": {"A100-SXM4": 2}, "b": {"A100-SXM4-MIG-1g.5gb": 7}}


def test_a_percentage_is_of_each_pool_rounded_down(check):
    policy = """teams:
      all: {guarantee: 50%}
      child: {parent: all, guarantee: {H100: 1}}
      third: {guarantee: {H100: 33.4 %}}"""
    nodes = "name,model,gpus\nh,H100,9\nt,T4,4\n"
    assert promises(check(policy, "--json", nodes=nodes)) == {
        "all": {"H100": 3, "T4": 2}, "child": {"H100": 1}, "third": {"H100": 3}}
    assert "all: 50% of every model" in check(policy)


@pytest.mark.parametrize("policy, words", [
    ("teams: {a: {guarantee: 101%}}", "from 0 to 100"),
    ("teams: {a: {guarantee: 75%}, b: {guarantee: 50%}}", "other guarantees leave 6"),
    ("teams: {a: {limit: 50%}}", "not a number"),
    ("teams: {a: {order: least-servd}}", "did you mean 'least-served'"),
    ("{teams: {a: {}}, fairness: {costs: {H100: 0}}}", "a cost must be from 0.001"),
    ("{teams: {a: {}}, fairness: {costs: {H10: 2}}}", "H100"),
    ("{teams: {a: {}}, fairness: {half_life: never}}", "cannot be never"),
    ("teams: {a: {classes: [opportunistic]}}", "set default_class"),
    ("teams: {a: {classes: [standrad]}}", "did you mean 'standard'"),
    ("teams: {a: {max_priority: urgent}}", "no priority 'urgent'"),
    ("teams: {a: {default_time_limit: 2h, max_time_limit: 1h}}", "above its max_time_limit"),
    ("teams: {a: {nodes: [n9]}}", "no node with GPUs is called 'n9'"),
    ("{teams: {a: {}}, pools: {fast: {}}}", "needs models, nodes or both"),
    ("{teams: {a: {guarantee: {fsat: 1}}}, pools: {fast: {models: H100}}}", "did you mean 'fast'"),
    ("{teams: {a: {}}, pools: {fast: {models: H10}}}", "pool 'fast' has no GPUs"),
    ("{teams: {a: {nodes: n1}}, pools: {ib: {nodes: n1}}}", "pool 'ib' has no GPUs"),
    ("{teams: {a: {}}, drains: [{gpus: [0]}]}", "a drain needs nodes"),
    ("{teams: {a: {}}, drains: [{nodes: n1, until: 2h}]}", "with seconds and a zone"),
    ("{teams: {a: {}}, drains: [{nodes: n1, from: 2030-01-01T00:00:00Z, until: 5}]}", "come after"),
    ("{teams: {a: {}}, drains: [{nodes: n1, gpus: [8]}]}", "there is no GPU 8"),
    ("teams: {a: {guarantee: 0x8}}", "not a shape such as 2x8"),
    ("teams: {a: {guarantee: 2x2x2}}", "not a shape such as 2x8"),
    ("teams: {a: {guarantee: {H100: 1x8, nvidia: 1x4}}}", "two shapes of H100"),
    ("teams: {a: {limit: 2x8}}", "not a number"),
    ("teams: {a: {budget: 500}}", "budget must be a map"),
    ("teams: {a: {budget: {gpu_hours: 500}}}", "budget needs 'per'"),
    ("teams: {a: {budget: {gpu_hours: 0, per: week}}}", "more than 0"),
    ("teams: {a: {budget: {gpu_hours: 5, per: day}}}", "choose from week, month"),
    ("teams: {a: {budget: {gpu_hours: 5, per: week, then: stop_starting}}}", "'stop-starting'"),
    ("{teams: {a: {}}, timezone: Mars/Olympus}", "no timezone 'Mars/Olympus'"),
    ("{teams: {a: {}}, timezone: UTC+2}", "an offset such as +02:00"),
    ("{teams: {a: {}}, preemption: {grace: 5m, max_grace: 1m}}", "below the grace of 5m"),
    ("{teams: {a: {}}, preemption: {max_grace: never}}", "cannot be never"),
    ("{teams: {a: {}}, topology: {Rack Row: a/b}}", "cannot name a level"),
    ("{teams: {a: {}}, topology: {rack: a=b}}", "not the key of a node label"),
    ("{teams: {a: {}}, bookings: [{team: a, gpus: 1, from: 5}]}", "needs 'until'"),
    ("{teams: {a: {}}, bookings: [{team: b, gpus: 1, from: 5, until: 6}]}", "no team 'b'"),
    ("{teams: {a: {}}, bookings: [{team: a, gpus: 0.5, from: 5, until: 6}]}", "whole number"),
    ("{teams: {a: {}}, bookings: [{team: a, gpus: 1, from: 5, until: 5}]}", "come after"),
    ("{teams: {a: {}}, bookings: [{team: a, gpus: 1, model: T4, from: 5, until: 6}]}", "'T4'"),
])
def test_mistakes_in_further_keys_are_explained(check, policy, words):
    said = check(policy, nodes=THREE_NODES, status=2)
    assert "p.yaml:1:" in said and words in said


def test_children_come_out_of_the_parent(check):
    assert promises(check(EVERY_KEY, "--json", nodes=THREE_NODES)) == {
        "vision": {"H100": 16}, "research": {"H100": 4}, "guests": {}}


def test_models_match_by_whole_words_and_the_narrowest_is_dealt_first(check):
    report = check("""
        teams:
          any: {guarantee: {a100: 5, h100: 8}}
          small: {guarantee: {A100 40960MiB: 3}}
          pcie: {guarantee: {pcie: 1}}
        """, "--json", nodes=MIXED_NODES)
    assert promises(report) == {
        "any": {"NVIDIA H100 80GB HBM3": 8, "A100 40960MiB": 1, "A100 81920MiB": 4},
        "small": {"A100 40960MiB": 3}, "pcie": {"A100-PCIE": 1}}
    assert [pool["unowned_gpus"] for pool in report["pools"]] == [0, 0, 0, 1]


def test_anchors_and_merges(check):
    report = check("""
        teams:
          a: &usual {guarantee: &eight 8, weight: 2}
          b: {weight: 3, <<: *usual, limit: *eight}
        """, "--json")
    assert report["teams"][1]["weight"] == 3
    assert report["teams"][1]["guarantee"] == report["teams"][1]["limit"] == [
        {"model": None, "gpus": 8}]


@pytest.mark.parametrize("saved", [
    EVERY_KEY.encode("utf-8-sig"), EVERY_KEY.encode("utf-16"),
    b"\xfe\xff" + EVERY_KEY.encode("utf-16-be"), EVERY_KEY.replace("\n", "\r\n"),
    f"---{EVERY_KEY}---\n",
], ids=["bom", "utf-16", "utf-16-be", "crlf", "document-marks"])
def test_however_it_is_saved(check, saved):
    assert check(saved, "--json") == check(EVERY_KEY, "--json")


def test_names_cannot_steer_the_terminal(check):
    assert "\x1b" not in check('teams: {"a\\e[2J": {users: ["b\\e[2J"]}}')
    assert "\x1b" not in check('teams: {a: {"x\\e[2J": 1}}', status=2)


ALIAS_BOMB = "a0: &a0 [x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 10)}]\n" for n in range(1, 10))


@pytest.mark.parametrize("policy, line, words", [
    ("", 1, "no teams; add one"),
    ("- a", 1, "must be a map"),
    ("team:\n  a: {}", 1, "unknown key 'team' in the policy; did you mean 'teams'?"),
    ("teams:\n  a:\n    gaurantee: 8", 3, "in team 'a'; did you mean 'guarantee'?"),
    ("teams: {a: {}}\npreemption:\n  grase: 1m", 3, "did you mean 'grace'?"),
    ("teams: {a: {guarantee:8}}", 1, "put a space after the colon"),
    ("teams:\n  a: 8", 2, "team 'a' must be a map with keys such as 'guarantee', not '8'"),
    ("teams:\n  a: {}\n  a: {}", 3, "'a' is given twice, first on line 2"),
    ("teams:\n  a:\n    guarantee:", 3, "must be a number of GPUs"),
    ("teams:\n  a: {guarantee: 1.5}", 2, "a guarantee is a whole number"),
    ("teams:\n  a: {guarantee: -1}", 2, "out of range"),
    ("teams:\n  a: {guarantee: 1000000000000}", 2, "out of range"),
    ("teams:\n  a: {limit: lots}", 2, "limit: 'lots' is not a number"),
    ("teams:\n  a: {weight: 0}", 2, "weight must be from 0.001"),
    ("teams:\n  a: {weight: -1}", 2, "weight must be from 0.001"),
    ("teams:\n  a:\n    users: ana, ben", 3, "a list is written [a, b]"),
    ("teams:\n  a:\n    guarantee: 8\n    limit: 4", 4, "below its guarantee of 8"),
    ("teams:\n  research: {}\n  b: {parent: reserch}", 3, "did you mean 'research'?"),
    ("teams:\n  a: {parent: b}\n  b: {parent: a}", 2, "its own ancestor (a → b → a)"),
    ("teams:\n  c: {parent: a}\n  a: {parent: a}", 2, "they form a circle"),
    ("teams:\n  a: {guarantee: 4}\n  b: {parent: a, guarantee: 3}\n  c: {parent: a, guarantee: 2}",
     4, "guaranteed 5 GPUs, but it has only 4"),
    ("teams:\n  a: {guarantee: {T4: 1, L4: 9}}\n  b: {parent: a, guarantee: {t4: 2}}",
     3, "2 GPUs of T4, but it has only 1"),
    ("teams:\n  a: {queues: main}\n  b: {queues: [b/main, main]}", 3, "means both 'a' and 'b'"),
    ("teams:\n  a: {queues: ml-*/main}", 2, "must be NAME or NAMESPACE/NAME"),
    ("teams: {a: {}}\npreemption: {grace: never}", 2, "grace cannot be never"),
    ("teams: {a: {}}\nqueueing: {hold_after: 1h30}", 2, "not a duration such as"),
    ("teams: {a: {}}\npriorities: {high: 1.5}", 2, "not a whole number"),
    ("teams: {a: {}}\npriorities: {5: 10}", 2, "cannot be named 5"),
    ("teams:\n\ta: {}", 2, "spaces, not tabs"),
    ("teams:\n  a: {guarantee: 8\n  b: {}", 3, "from line 2"),
    ("teams: {a: {}}\n---\nteams: {b: {}}", 3, "a second document"),
    ("teams: &t\n  a: *t", 2, "needs an anchor &t that ends before it"),
    ("teams:\n  a: {<<: 5}", 2, "must be a map"),
    ("teams:\n  [a]: {}", 2, "a key must be a name"),
    ('teams:\n  "a\\0b": {}', 2, "NUL"),
    (b"teams:\n  caf\xe9: {}", 2, "save the file as UTF-8"),
    (b"teams:\n  a\0: {}", 2, "NUL bytes"),
    pytest.param("teams: " + "[" * 100000, 1, "nested more than 64 deep", id="deep"),
    pytest.param(ALIAS_BOMB, 7, "aliases repeat more than", id="alias-bomb"),
])
def test_a_bad_policy_is_explained(check, policy, line, words):
    message = check(policy, status=2)
    assert message.startswith(f"gpuaas: p.yaml:{line}: ")
    assert words in message


@pytest.mark.parametrize("teams, line, words", [
    ("a: {guarantee: {H10: 1}}", 2, "no GPU is of model 'H10'; did you mean 'H100'?"),
    ("a: {limit: {A10: 1}}", 2, "did you mean 'A100'?"),
    ("a: {guarantee: 4}", 2, "there are several models"),
    ("a: {guarantee: {H100: 6}}\n  b: {guarantee: {H100: 4}}", 3,
     "the hardware has 8, of which other guarantees leave 2"),
    ("a: {guarantee: {H100: 4}}\n  b: {parent: a, guarantee: {A100: 2}}", 3, "its parent has 0"),
    ("a: {guarantee: {H100: 4}, limit: {HBM3: 2}}", 2, "below the 4 that it owns"),
])
def test_a_policy_that_the_hardware_cannot_keep(check, teams, line, words):
    message = check(f"teams:\n  {teams}", nodes=MIXED_NODES, status=2)
    assert message.startswith(f"gpuaas: p.yaml:{line}: ")
    assert words in message


@pytest.mark.parametrize("arguments, words", [
    ([], "gpuaas policy check FILE"),
    (["p.yaml"], "gpuaas policy check FILE"),
    (["check", "a", "b"], "gpuaas policy check FILE"),
    (["check", "missing.yaml"], "cannot read missing.yaml: No such file"),
    (["check", "."], "cannot read .: Is a directory"),
    (["check", "/dev/zero"], "larger than 16 MiB"),
])
def test_wrong_usage(gpuaas, arguments, words):
    assert words in gpuaas("policy", *arguments, status=2).stderr


def test_the_example(gpuaas):
    result = gpuaas("policy", "check", ROOT / "examples/policy.yaml",
                    "--nodes", ROOT / "examples/nodes.csv")
    assert "vision (H100): 2 whole nodes + 4 GPUs; largest guaranteed job 2 × 8" in result.stdout
