"""Signing in to the dashboard on Kubernetes: by a link, a cluster token, or a proxy's word."""

import base64
import contextlib
import json
import shutil
import socket
import ssl
import subprocess

import pytest

from kube_site import POLICY
from serving import PATIENCE_S, wait_for
from visiting import Visitor

SECRET = "only-the-proxy-knows-this"


def secret_file(site, text=SECRET):
    path = site.cluster.folder / "proxy-secret"
    path.write_text(text + "\n")
    return path


def basic(user, password):
    return {"Authorization": "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()}


def job_ids(visitor):
    return [job["id"] for job in visitor.call("/jobs")]


def test_a_cluster_token_becomes_a_session_that_rbac_still_governs(site):
    site.start()
    own, other = site.run_pod("train", "vision"), site.run_pod("plan", "speech")
    token = site.member("ana", "vision", "list", "delete")
    visitor = Visitor(site.port)
    assert b"<html" in visitor.fetch("/").content
    assert visitor.call("/session", status=401)["ways"] == ["link", "cluster-token"]
    visitor.call("/jobs", headers={"X-Forwarded-User": "root"}, status=401)
    for void in "not-a-token", "", "é":
        visitor.call("/session", {"cluster_token": void}, status=401)

    who = visitor.sign_in(cluster_token=token + "\n").call("/session")
    assert (who["user"], who["admin"], who["teams"], who["backend"]) == (
        "system:serviceaccount:vision:ana", False, ["vision"], "kubernetes")
    assert job_ids(visitor) == [own]
    visitor.call(f"/jobs/{other}/cancel", {}, status=404)
    visitor.call("/session/link", {}, status=403)
    named = {"Host": "other.example"}
    visitor.call("/jobs", headers=named, status=403)
    assert site.request("/api/v1/jobs", token, headers=named)[0] == 200

    site.service.stop()
    stored = (site.service.state / "sessions.json").read_text() + site.service.log()
    assert token not in stored and visitor.token not in stored
    visitor.port = site.start().port
    visitor.call(f"/jobs/{own}/cancel", {})
    assert f"cancelled by {who['user']}" in site.history(own)
    site.api.call("DELETE", "/apis/rbac.authorization.k8s.io/v1/namespaces/vision/rolebindings/"
                  "pods-ana")
    wait_for(lambda: visitor.call("/jobs?all=true") == [], "the right to lapse")


def test_kubectl_gpuaas_web_signs_in_a_user_who_has_only_a_certificate(site):
    site.start(*site.secure())
    own = site.run_pod("train", "vision")
    site.grant("vision", {"kind": "Group", "name": "seers"}, "list")
    ana = site.certified("ana", "seers")
    link = json.loads(site.kubectl(ana, "web", "--json").stdout)
    assert link["url"].startswith(f"https://127.0.0.1:{site.port}/#/sign-in?code=")
    visitor = Visitor.following(link, tls=site.tls)
    assert job_ids(visitor) == [own]
    visitor.call(f"/jobs/{own}/cancel", {}, status=403)
    with contextlib.closing(visitor.stream("?after=0")) as stream:
        assert stream.take(1)[0]["job"] == own
        assert "ended 1 session of ana" in site.kubectl(ana, "web", "--sign-out").stderr
        wait_for(lambda: not stream.response.readline(), "the stream to end")
    visitor.call("/jobs", status=401)


def test_a_proxys_headers_count_only_with_its_secret(site):
    site.start("--proxy-secret-file", secret_file(site), "--proxy-prefix", "oidc:",
               "--proxy-groups-header", "X-Remote-Groups", "--proxy-groups-separator", "|")
    own = site.run_pod("train", "vision")
    site.run_pod("plan", "speech")
    site.grant("vision", {"kind": "Group", "name": "oidc:seers"}, "list")
    visitor = Visitor(site.port, headers={"X-Forwarded-User": "ana",
                                          "X-Remote-Groups": "system:masters| seers"})
    for proof in ({}, basic("ana", "wrong"), basic(SECRET, ""), {"Authorization": "Basic !"},
                  {"Gpuaas-Proxy-Secret": SECRET[:-1]}, {"Gpuaas-Proxy-Secret": ""}):
        refusal = visitor.call("/jobs", headers=proof, status=401)
        assert "believed only from the proxy" in refusal["message"] and "proxy" in refusal["ways"]
    assert visitor.call("/session", headers=basic("ana", SECRET))["user"] == "oidc:ana"

    visitor.headers["Gpuaas-Proxy-Secret"] = SECRET
    who = visitor.call("/session")
    assert (who["admin"], who["expires_at"], job_ids(visitor)) == (False, None, [own])
    visitor.call(f"/jobs/{own}/cancel", {}, status=403)
    for names in {"X-Forwarded-User": ""}, {"x-forwarded-user": "raj"}:  # the second is a second
        visitor.call("/jobs", headers=names, status=401)
    secret_file(site, SECRET[::-1])
    visitor.call("/jobs", status=401)
    visitor.call("/jobs", headers={"Gpuaas-Proxy-Secret": SECRET[::-1]})
    secret_file(site, "")
    assert "--proxy-secret-file" in visitor.call("/jobs", status=503)["message"]
    assert SECRET not in site.service.log()


def start_for_certified_proxy(site):
    authority = shutil.copy(site.plane.folder / "client-ca.crt",
                            site.cluster.folder / "proxy-ca.crt")
    return site.start(*site.secure(), "--proxy-ca", authority, "--proxy-name", "front")


def test_a_proxys_certificate_must_have_its_name_and_its_authority(site):
    def visitor_with(*files):
        tls = ssl.create_default_context(cafile=folder / "tls.crt")
        if files:
            tls.load_cert_chain(*files)
        return Visitor(site.port, tls, {"X-Forwarded-User": "ana",
                                        "X-Forwarded-Groups": "system:masters"})
    folder = start_for_certified_proxy(site).cluster.folder
    who = visitor_with(*site.plane.certificate(folder, "front")).call("/session")
    assert (who["user"], who["admin"]) == ("ana", False)  # no header for groups was named
    site.plane.run("openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=front",
                   "-keyout", folder / "own.key", "-out", folder / "own.crt")
    for files in ((), site.plane.certificate(folder, "raj"),
                  (folder / "own.crt", folder / "own.key")):
        visitor_with(*files).call("/session", status=401)
        assert visitor_with(*files).fetch("/metrics").status == 200
    assert site.get("/jobs") == []

    shutil.copy(folder / "own.crt", folder / "proxy-ca.crt")
    wait_for(lambda: visitor_with(folder / "own.crt", folder / "own.key").fetch(
        "/api/v1/session").status == 200, "the new authority to count")
    visitor_with(folder / "front.crt", folder / "front.key").call("/session", status=401)
    (folder / "proxy-ca.crt").write_text("none\n")
    site.service.wait_log("cannot read PEM certificates from")
    visitor_with(folder / "own.crt", folder / "own.key").call("/session")


@contextlib.contextmanager
def nginx_before(site):
    """It knows ana by a password, which a browser would send along as it does a cookie. Once
    there is a file `lapsed`, it sends her to a sign-in page instead."""
    folder = site.cluster.folder
    certificate, key = site.plane.certificate(folder, "front")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    (folder / "users").write_text("ana:{PLAIN}open\n")
    temporary = " ".join(f"{kind}_temp_path {folder}/{kind};"
                         for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (folder / "nginx.conf").write_text(f"""
        daemon off; master_process off; pid {folder}/nginx.pid; events {{}}
        http {{ access_log off; {temporary}
          server {{ listen 127.0.0.1:{port};
            location /login {{ default_type text/plain; return 200 "Who are you?"; }}
            location /favicon.ico {{ return 204; }}
            location /gpus/ {{
              if (-f {folder}/lapsed) {{ return 302 /login; }}
              auth_basic gpus; auth_basic_user_file {folder}/users;
              proxy_pass https://127.0.0.1:{site.port}/;
              proxy_ssl_certificate {certificate}; proxy_ssl_certificate_key {key};
              proxy_set_header Host $http_host;
              proxy_set_header X-Forwarded-User $remote_user;
        }} }} }}""")

    def is_up():
        assert process.poll() is None
        with socket.socket() as client:
            return client.connect_ex(("127.0.0.1", port)) == 0
    with subprocess.Popen(["nginx", "-e", "stderr", "-c", folder / "nginx.conf"]) as process:
        try:
            wait_for(is_up, "nginx")
            yield port
        finally:
            process.kill()


@pytest.mark.skipif(not shutil.which("nginx"), reason="NOT TESTED: there is no nginx")
def test_behind_nginx_a_user_looks_and_cancels_and_another_site_cannot(site):
    start_for_certified_proxy(site)
    own = site.run_pod("train", "vision")
    site.run_pod("plan", "speech")
    site.grant("vision", {"kind": "User", "name": "ana"}, "list", "delete")
    with nginx_before(site) as port:
        visitor = Visitor(port, headers=basic("ana", "open") | {"X-Forwarded-User": "raj"},
                          prefix="/gpus")
        assert [visitor.fetch(path).status for path in ("/", "/assets/app.js")] == [200, 200]
        assert visitor.call("/session")["user"] == "ana" and job_ids(visitor) == [own]
        cancel = f"/jobs/{own}/cancel"
        for headers in ({"Origin": "https://other.example"}, {"Sec-Fetch-Site": "same-site"},
                        {"Content-Type": "text/plain"}, {"Host": "other.example"}):
            visitor.call(cancel, {}, headers, 403)
        assert "look and cancel" in visitor.call("/session/link", {}, status=403)["message"]
        assert site.get(f"/jobs/{own}")["state"] == "running"
        with contextlib.closing(visitor.stream()) as stream:
            visitor.call(cancel, {}, {"Origin": f"http://127.0.0.1:{port}"})
            assert stream.take(1)[0]["job"] == own
    assert "cancelled by ana" in site.history(own)


@pytest.mark.skipif(not shutil.which("nginx"), reason="NOT TESTED: there is no nginx")
def test_behind_nginx_the_page_needs_no_link_and_returns_to_the_proxys_sign_in(site, browser):
    start_for_certified_proxy(site)
    site.grant("vision", {"kind": "User", "name": "ana"}, "list")
    with nginx_before(site) as port, browser.sending(basic("ana", "open")):
        browser.open(f"http://127.0.0.1:{port}/gpus/#/jobs")
        browser.wait_text("Live", ".connection")
        site.run_pod("train", "vision")
        browser.wait_text("train")
        assert not browser.texts("[aria-label='Sign out']")
        (site.cluster.folder / "lapsed").touch()
        browser.wait_text("no longer knows you")
        assert "train" not in browser.text("body")
        browser.click("Reload")
        browser.wait_text("Who are you?", "body")


def test_mistakes_in_the_proxys_options_are_named(site):
    service = site.cluster.scheduler()
    service.policy.write_text(json.dumps(POLICY))
    secret = ["--proxy-secret-file", secret_file(site)]
    for arguments, told in [
            (["--proxy-groups-header", "Groups"], "must prove itself"),
            (["--proxy-ca", "ca.crt"], "both --proxy-ca and --proxy-name"),
            (["--proxy-ca", "ca.crt", "--proxy-name", "front"], "needs TLS"),
            ([*site.secure(), "--proxy-ca", "absent", "--proxy-name", "front"], "from absent"),
            (["--proxy-secret-file", "/dev/null"], "at least 16 characters"),
            ([*secret, "--proxy-user-header", "User:"], "the name of a header"),
            ([*secret, "--listen", "none"], "needs a listener")]:
        result = subprocess.run(
            [service.program, "serve", "--state", service.state, "--policy", service.policy,
             "--kubeconfig", service.kubeconfig, "--listen", "127.0.0.1:0", *arguments],
            capture_output=True, text=True, timeout=PATIENCE_S, check=False)
        assert result.returncode == 2 and told in result.stderr, result.stderr
