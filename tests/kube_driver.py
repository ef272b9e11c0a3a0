"""Runs kube_driver.c, the Kubernetes client as a program."""

import json
import os
import signal
import subprocess
import threading

from cluster import HOME
from kube_api import path_of
from serving import PATIENCE_S, wait_for

WHO_AM_I = {"path": "/apis/authentication.k8s.io/v1/selfsubjectreviews", "body": {}}


def config_map(name, **metadata):
    return {"kind": "ConfigMap", "metadata": {"name": name, "namespace": HOME, **metadata}}


def creation(name, **options):
    """An order to create a ConfigMap. The query, which the server ignores, shows in a proxy."""
    return {"do": "request", "path": path_of("ConfigMap", None, HOME, named=name),
            "body": config_map(name), **options}


class Driver:
    def __init__(self, build, output, arguments, env):
        self.output = output
        self.news = []
        with output.open("w") as log:
            self.process = subprocess.Popen(
                [build / "tests/kube_driver", *arguments], env={**os.environ, **env}, text=True,
                cwd="/", stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log,
                start_new_session=True)
        self.reader = threading.Thread(target=self.read)
        self.reader.start()

    def read(self):
        for line in self.process.stdout:
            self.news.append(json.loads(line))

    def order(self, *orders):
        print(json.dumps(orders), file=self.process.stdin, flush=True)

    def heard(self, what, **fields):
        wanted = {"what": what, **fields}.items()
        return [news for news in list(self.news) if wanted <= news.items()]

    def wait(self, what, count=1, **fields):
        """The latest of so many such news."""
        def enough():
            assert self.process.poll() is None, self.log()
            return self.heard(what, **fields)[count - 1:]
        return wait_for(enough, f"{count} of {what} {fields}")[-1]

    def request(self, **order):
        what = "answer" if order.get("blocking") else "reply"
        count = len(self.heard(what))
        self.order({"do": "request", **order})
        return self.wait(what, count + 1)

    def user(self, **options):
        reply = self.request(**WHO_AM_I, **options)
        assert not reply["problem"]
        return reply["body"]["status"]["userInfo"]["username"]

    def story(self):
        return [" ".join(filter(None, (news["what"], news.get("name")))) for news in self.news]

    def log(self):
        return self.output.read_text()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def close(self):
        """Its exit status also says whether the sanitizers found anything."""
        killed = self.process.returncode == -signal.SIGKILL
        try:
            self.process.send_signal(signal.SIGCONT)
            self.process.stdin.close()
            assert self.process.wait(PATIENCE_S) == 0 or killed, self.log()
        finally:
            self.process.kill()
            self.reader.join()
            print(self.log())
