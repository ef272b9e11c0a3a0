"""The commands of docs/kubernetes.md, in order. A process plays the chart's pod."""

import contextlib

from cluster import HOME, ROOT
from kube_installed import Installation, audited_plane
from kube_story import tier_of
from manual import shell_blocks


def test_the_guide_installs_submits_changes_the_policy_and_leaves(program, kubernetes_path,
                                                                  tmp_path):
    (tmp_path / "deploy").symlink_to(ROOT / "deploy")
    (tmp_path / "plane").mkdir()
    with audited_plane(tmp_path / "plane", f"{program.parent}:{kubernetes_path}") as plane:
        def run(block):
            return plane.run("env", "-C", tmp_path, "REGISTRY=localhost", "bash", "-eu", "-c",
                             block).stdout
        install, submit, look, change, uninstall, leave = shell_blocks("docs/kubernetes.md")
        run(install)
        with contextlib.closing(Installation(program, plane, tmp_path)) as site:
            for name in "n0", "n1":
                site.cluster.node(name)
            site.run_pod("scheduling pods")
            run(submit)
            [pod] = site.cluster.pods("vision")
            site.runs(pod, "guaranteed")
            shown = run(look)
            assert all(words in shown for words in ("guaranteed", "speech", "sign-in?code="))
            run(change)
            site.scheduler.wait_log("the policy has changed")
            run(uninstall)
            site.scheduler.stop()
            assert not plane.api.get("Deployment", "gpuaas", HOME)
            assert "pods cleaned: 1" in run(leave)
            pod = site.cluster.fresh(pod)
            assert pod["status"]["phase"] == "Running" and not tier_of(pod)
