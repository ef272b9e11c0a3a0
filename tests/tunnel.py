"""Stands in for the cluster's network, so that the API server's proxy can be run on loopback.

The API server refuses to proxy to a loopback address, but it can be told to send all traffic for
pods through a tunnel, as with Konnectivity. This one leads to a single port of this machine.
"""

import json
import select
import socket
import socketserver
import threading


def apiserver_flag(folder):
    path = folder / "egress.json"
    path.write_text(json.dumps({
        "apiVersion": "apiserver.k8s.io/v1beta1", "kind": "EgressSelectorConfiguration",
        "egressSelections": [{"name": "cluster", "connection": {
            "proxyProtocol": "HTTPConnect",
            "transport": {"uds": {"udsName": str(folder / "tunnel.sock")}}}}]}))
    return f"--egress-selector-config-file={path}"


class Relay(socketserver.StreamRequestHandler):
    def handle(self):
        self.server.asked_for.append(self.rfile.readline().split()[1].decode())
        while self.rfile.readline().strip():
            pass
        with socket.create_connection(("127.0.0.1", self.server.port)) as service:
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            other = {service: self.connection, self.connection: service}
            while data := (source := select.select(other, [], [])[0][0]).recv(1 << 16):
                other[source].sendall(data)


class Tunnel(socketserver.ThreadingUnixStreamServer):
    """Open for the length of a `with` block. `folder` is the one given to apiserver_flag()."""

    daemon_threads = True

    def __init__(self, folder, port):
        self.path = folder / "tunnel.sock"
        self.port = port
        self.asked_for = []
        super().__init__(str(self.path), Relay)
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def server_close(self):
        self.shutdown()
        super().server_close()
        self.path.unlink()
