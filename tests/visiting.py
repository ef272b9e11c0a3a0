"""Calls the service's port as the dashboard's page does, without a browser."""

import http.client
import json
from urllib.parse import urlsplit

import api_description
from observing import Stream
from serving import PATIENCE_S


def link_of(server, user=None, *arguments):
    return json.loads(server.cli("web", "--json", *arguments, user=user).stdout)


class Visitor:
    def __init__(self, port, tls=None, headers=None, prefix=""):
        self.port = port
        self.prefix = prefix
        self.tls = tls
        self.headers = dict(headers or {})
        self.token = None

    @classmethod
    def following(cls, link, **options):
        return cls(urlsplit(link["url"]).port, **options).sign_in(code=link["code"])

    def connect(self):
        if self.tls:
            return http.client.HTTPSConnection("127.0.0.1", self.port, timeout=PATIENCE_S,
                                               context=self.tls)
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_S)

    def fetch(self, path, body=None, headers=None):
        """A POST if there is a body. Returns the response, with its `content`."""
        method = "GET" if body is None else "POST"
        sent = {} if body is None else {"Content-Type": "application/json"}
        connection = self.connect()
        try:
            connection.request(method, self.prefix + path,
                               json.dumps(body) if isinstance(body, dict) else body,
                               sent | self.headers | (headers or {}))
            response = connection.getresponse()
            response.content = response.read()
        finally:
            connection.close()
        if path.startswith("/api/"):
            api_description.check_response(method, path, response, response.content)
        return response

    def call(self, path, body=None, headers=None, status=200):
        response = self.fetch("/api/v1" + path, body, headers)
        assert response.status == status, response.content
        return json.loads(response.content)

    def sign_in(self, **proof):
        self.token = self.call("/session", proof)["token"]
        self.headers["Authorization"] = f"Bearer {self.token}"
        return self

    def stream(self, query="", headers=None):
        return Stream(self.connect(), query, self.headers | (headers or {}), self.prefix)
