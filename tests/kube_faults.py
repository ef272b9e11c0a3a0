"""Two ways to come between a client and the real API server, both on loopback."""

import json
import select
import socket
import ssl
import threading
import time
from collections import namedtuple
from contextlib import closing, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

Seen = namedtuple("Seen", "at method path")


class Listener(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, plane, handler):
        super().__init__(("127.0.0.1", 0), handler)
        self.plane = plane
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(OSError):  # the client may leave at any time
            super().handle()

    def log_message(self, *_):
        pass


class Relay(Handler):
    def relay(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.seen.append(Seen(time.monotonic(), self.command, self.path))
        self.server.take_fault(self.path)(self)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = relay

    def ask_upstream(self):
        upstream = self.server.plane.api.connect()
        upstream.request(self.command, self.path, self.body, dict(self.headers))
        return upstream, upstream.getresponse()

    def answer(self, status, pieces, headers=()):
        self.send_response(status)
        for header in (("Transfer-Encoding", "chunked"), *headers):
            self.send_header(*header)
        self.end_headers()
        for piece in pieces:
            self.wfile.write(b"%x\r\n%s\r\n" % (len(piece), piece))
        self.wfile.write(b"0\r\n\r\n")


def forward(relay):
    upstream, response = relay.ask_upstream()
    with closing(upstream):
        relay.answer(response.status, iter(response.read1, b""))


def lose_request(relay):
    relay.close_connection = True


def lose_reply(relay):
    """The server acts, and the client never hears of it."""
    relay.ask_upstream()[0].close()
    relay.close_connection = True


def reply(status, body=None, *headers):
    text = body if isinstance(body, bytes) else json.dumps(body).encode() + b"\n"
    return lambda relay: relay.answer(status, [text], headers)


def after(event, fault=forward):
    def wait(relay):
        event.wait()
        fault(relay)
    return wait


def cut_short(relay):
    """The connection ends in the middle of the first thing that the server sends."""
    upstream, response = relay.ask_upstream()

    def half():
        yield response.read1()[:40]
        raise ConnectionResetError
    with closing(upstream):
        relay.answer(response.status, half())


class FaultProxy(Listener):
    """Poses as the API server, with its certificate, and forwards what it isn't told to spoil."""

    def __init__(self, plane):
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.tls.load_cert_chain(plane.folder / "apiserver.crt", plane.folder / "apiserver.key")
        self.seen = []
        self.faults = []
        self.lock = threading.Lock()
        super().__init__(plane, Relay)
        self.url = f"https://127.0.0.1:{self.server_port}"

    def get_request(self):
        connection, address = super().get_request()
        return self.tls.wrap_socket(connection, True, do_handshake_on_connect=False), address

    def spoil(self, text, *faults):
        """The next requests whose paths hold the text meet these, one each."""
        self.faults += [(text, fault) for fault in faults]

    def take_fault(self, path):
        with self.lock:
            for index, (text, _) in enumerate(self.faults):
                if text in path:
                    return self.faults.pop(index)[1]
        return forward

    def stand_before(self, scheduler):
        """From its next start."""
        self.plane.kubeconfig(scheduler.kubeconfig, {"token": self.plane.token()},
                              cluster={"server": self.url})

    def requests(self, text):
        return [seen for seen in self.seen if text in seen.path]


class WatchProxy(FaultProxy):
    """A subclass's edit(lines, path) gives what the client gets of a watch."""

    def watch(self, relay):
        upstream, response = relay.ask_upstream()
        with closing(upstream):
            relay.answer(response.status, self.edit(response, relay.path))

    def handle_error(self, *_):
        """A watch is cut short when either side stops."""


class Pipe(Handler):
    def do_CONNECT(self):
        self.close_connection = True
        if self.path != self.server.plane.api.address:
            self.send_error(403)
            return
        silenced = threading.Event()
        self.server.pipes.append(silenced)
        with socket.create_connection(self.path.split(":")) as upstream:
            self.send_response(200)
            self.end_headers()
            other = {upstream: self.connection, self.connection: upstream}
            while not self.server.closing.is_set():
                for source in select.select(other, [], [], 0.1)[0]:
                    if not (data := source.recv(65536)):
                        return
                    if not silenced.is_set():
                        other[source].sendall(data)


class Tunnel(Listener):
    """An HTTP proxy that leads to the API server only. TLS and HTTP/2 pass through it untouched."""

    def __init__(self, plane):
        self.pipes = []
        super().__init__(plane, Pipe)
        self.url = f"http://127.0.0.1:{self.server_port}"

    def silence(self):
        """Present connections stay open and carry nothing, as behind a failed load balancer."""
        for silenced in self.pipes:
            silenced.set()
