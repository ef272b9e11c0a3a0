"""Stands in for dcgm-exporter, behind a real Prometheus. Both listen on loopback only."""

import http.server
import json
import socket
import ssl
import subprocess
import threading

UTIL, ENGINE = "DCGM_FI_DEV_GPU_UTIL", "DCGM_FI_PROF_GR_ENGINE_ACTIVE"


def sample(value, metric=UTIL, **labels):
    pairs = ",".join(f'{key}="{text}"' for key, text in labels.items())
    return f"{metric}{{{pairs}}} {value}\n"


class Endpoint:
    """Answers every GET with `text`, or fails while that is None. It keeps each Authorization."""

    def __init__(self, tls=None):
        endpoint = self
        self.text = ""
        self.authorizations = []

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                endpoint.authorizations.append(self.headers["Authorization"])
                text = endpoint.text
                self.send_response(403 if text is None else 200)
                self.send_header("Content-Length", len(text or ""))
                self.end_headers()
                self.wfile.write((text or "").encode())

            def log_message(self, *_):
                pass

        self.server = http.server.HTTPServer(("127.0.0.1", 0), Handler)
        if tls:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(*tls)
            self.server.socket = context.wrap_socket(self.server.socket, server_side=True)
        self.address = f"127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=[0.05], daemon=True).start()

    def close(self):
        self.server.shutdown()
        self.server.server_close()


class Prometheus:
    """Scrapes `plain` as it is, and `in_pod` with the labels of the exporter's own pod added."""

    def __init__(self, folder, tls):
        self.plain, self.in_pod = Endpoint(), Endpoint()
        targets = [{"targets": [self.plain.address]},
                   {"targets": [self.in_pod.address],
                    "labels": {"pod": "dcgm-exporter-x", "namespace": "gpu-operator"}}]
        (folder / "prometheus.yml").write_text(json.dumps({
            "global": {"scrape_interval": "200ms"},
            "scrape_configs": [{"job_name": "dcgm", "static_configs": targets}]}))
        (folder / "web.yml").write_text(json.dumps(
            {"tls_server_config": {"cert_file": str(tls[0]), "key_file": str(tls[1])}}))
        with socket.socket() as spare:
            spare.bind(("127.0.0.1", 0))
            address = f"127.0.0.1:{spare.getsockname()[1]}"
        self.url = f"https://{address}"
        self.process = subprocess.Popen(
            ["prometheus", "--config.file=prometheus.yml", "--web.config.file=web.yml",
             f"--web.listen-address={address}", "--storage.tsdb.path=tsdb", "--log.level=warn"],
            cwd=folder)

    def close(self):
        self.process.kill()
        self.process.wait()
        self.plain.close()
        self.in_pod.close()
