"""`gpuaas init`, and a service that finds what it wrote. Accounts come from nss_wrapper."""

import glob
import json
import os

import pytest
import yaml

import serving
from serving import ANA, as_user, needs_root
from standins.nvml import machine_with

server = serving.server

PEOPLE = [b"root:x:0:0::/:/bin/sh", b"ana:x:1000:1000::/:/bin/sh", b"raj:x:1001:2001::/:/bin/sh"]
NO_TEAMS = [b"root:x:0:", b"adm:x:4:ana", b"ana:x:1000:", b"docker:x:1005:ana", b"empty:x:2009:",
            b"nogroup:x:65534:ana"]
TEAMS = [b"vision:x:2000:ana", b"speech:x:2001:"]


@pytest.fixture
def init(gpuaas, tmp_path):
    def run(groups, *arguments, env=os.environ, **options):
        (tmp_path / "passwd").write_bytes(b"\n".join(PEOPLE) + b"\n")
        (tmp_path / "group").write_bytes(b"\n".join(NO_TEAMS + groups) + b"\n")
        return gpuaas("init", *arguments, **options, env=env | {
            "GPUAAS_CONFIG_DIR": str(tmp_path / "etc"), "NSS_WRAPPER_DISABLE_DEEPBIND": "1",
            "LD_PRELOAD": glob.glob("/usr/lib/*/libnss_wrapper.so")[0],
            "ASAN_OPTIONS": "verify_asan_link_order=0",
            "NSS_WRAPPER_PASSWD": str(tmp_path / "passwd"),
            "NSS_WRAPPER_GROUP": str(tmp_path / "group")})
    return run


@pytest.fixture
def check(gpuaas, tmp_path):
    def run(*nodes):
        rows = [f"n{number},{node}" for number, node in enumerate(nodes)]
        (tmp_path / "nodes.csv").write_text("\n".join(["name,model,gpus,gpu_memory_mib", *rows]))
        return json.loads(gpuaas("policy", "check", "etc/policy.yaml", "--nodes", "nodes.csv",
                                 "--json").stdout)
    return run


def owned(report):
    return {team["name"]: [amount["gpus"] for amount in team["guarantee"]]
            for team in report["teams"]}


def test_the_groups_that_people_are_in_share_the_gpus_equally(init, check, tmp_path):
    said = init(TEAMS, "--fake-gpus", "5xH100,2xA100,1xT4", umask=0o077).stderr
    assert "a team for each of speech, vision" in said
    report = check("H100,5,", "A100,2,", "T4,1,")
    assert owned(report) == {"speech": [2, 1], "vision": [2, 1]}
    assert [team["groups"] for team in report["teams"]] == [["speech"], ["vision"]]
    assert [pool["unowned_gpus"] for pool in report["pools"]] == [1, 0, 1]
    assert "#   5 x H100\n" in (tmp_path / "etc/policy.yaml").read_text()
    assert (tmp_path / "etc/policy.yaml").stat().st_mode & 0o777 == 0o644
    assert os.listdir(tmp_path / "etc") == ["policy.yaml"]


def test_real_cards_are_told_apart_by_memory_and_a_failed_one_is_not_promised(init, check, build):
    cards = [f"NVIDIA A100,{mib},0:{bus}" for bus, mib in enumerate([40960] * 2 + [81920] * 3, 1)]
    init(TEAMS, env=machine_with(build, *cards, "NVIDIA A100,81920,0:9,memory=15"))
    report = check("NVIDIA A100,2,40960", "NVIDIA A100,3,81920")
    assert owned(report) == {"speech": [1, 1], "vision": [1, 1]}


def test_teams_own_nothing_where_there_are_too_few_gpus(init, check):
    init(TEAMS, "--fake-gpus", "1xH100")
    assert owned(check("H100,1,")) == {"speech": [], "vision": []}


@pytest.mark.parametrize("groups, arguments", [([], []), (TEAMS[:1], []), (TEAMS, ["--no-teams"])])
def test_a_lab_with_no_teams_gets_a_policy_of_turns(init, check, groups, arguments):
    assert "users take turns" in init(groups, "--fake-gpus", "4xH100", *arguments).stderr
    report = check("H100,4,")
    assert (report["each_user"]["max_priority"], report["each_user"]["max_time_limit_s"]) == (
        0, 86400)
    assert [(team["name"], team["users"]) for team in report["teams"]] == [("urgent", [])]


def test_odd_group_names_stay_text(init, check, tmp_path):
    odd = ["domain users", "LAB\\gpu", 'say "hi"', "a #b", "*star", "{x}", "null", "no", "007",
           "é漢😀", "esc\x1b[2J", "line\u2028break", "tab\there", "- x", "cr\rlf", "~"]
    impossible = [b"a,b", b"\xff\xfe", b"<<", b"each_user", b"x" * 300]
    names = [name.encode() for name in odd] + impossible
    said = init([b"%s:x:%d:ana" % (name, 3000 + i) for i, name in enumerate(names)],
                "--fake-gpus", "16xH100").stderr
    assert said.count("leaving out") == len(impossible) and "\x1b" not in said
    assert {team["name"]: team["groups"] for team in check("H100,16,")["teams"]} == {
        name: [name] for name in odd}
    assert set(yaml.safe_load((tmp_path / "etc/policy.yaml").read_text())["teams"]) == set(odd)


def test_groups_can_be_named(init, check):
    init(TEAMS, "--fake-gpus", "4xH100", "--groups", "vision,adm")
    assert owned(check("H100,4,")) == {"vision": [2], "adm": [2]}


@pytest.mark.parametrize("arguments, cause", [
    ("--groups vision,vison", "no Unix group 'vison'"), ("--groups vision,vision", "twice"),
    ("--groups vision --no-teams", "not both"), ("--fake-gpus many", "many"),
    ("--force --output .", "not a regular file")])
def test_wrong_input_writes_nothing(init, tmp_path, arguments, cause):
    assert cause in init(TEAMS, "--fake-gpus", "4xH100", *arguments.split(), status=2).stderr
    assert not (tmp_path / "etc").exists()


def test_a_policy_is_replaced_only_when_asked(init, tmp_path, build):
    path = tmp_path / "etc/policy.yaml"
    path.parent.mkdir()
    path.write_text("mine")
    assert "--force" in init(TEAMS, "--fake-gpus", "4xH100", status=1).stderr
    assert "modprobe" in init(TEAMS, "--force", env=machine_with(build, start=9), status=1).stderr
    printed = init(TEAMS, "--fake-gpus", "4xH100", "--output", "-").stdout
    assert path.read_text() == "mine"
    init(TEAMS, "--fake-gpus", "4xH100", "--force")
    assert path.read_text() == printed


def test_the_service_finds_the_policy_at_a_reload_and_at_a_start(server):
    server.start()
    job = server.submit("exec sleep 600")
    assert server.get("/status")["policy"] is None
    server.cli("init", "--no-teams", "--fake-gpus", "4xH100")
    assert "each_user" in server.cli("policy", "reload").stdout
    assert server.job(server.submit("true"))["time_limit"] == 86400
    server.stop()
    assert server.start().get("/status")["policy"] == str(server.folder / "etc/policy.yaml")
    assert server.job(job)["state"] == "running"


def test_a_broken_link_does_not_pass_for_no_policy(server):
    (server.folder / "etc").mkdir()
    (server.folder / "etc/policy.yaml").symlink_to("gone")
    assert "etc/policy.yaml" in server.cli("serve", "--state", server.state, "--fake-gpus",
                                           "1xH100", status=2).stderr


@needs_root
def test_without_root_the_policy_is_in_the_home_folder(server):
    home = {"GPUAAS_CONFIG_DIR": "", "HOME": str(server.work)}
    server.cli("init", "--no-teams", "--fake-gpus", "4xH100", user=ANA, env=home)
    server.state.mkdir()
    os.chown(server.state, 65534, as_user(ANA)["group"])
    server.start(user=ANA, env=home)
    assert f"the policy is {server.work}/.config/gpuaas/policy.yaml" in server.log()
