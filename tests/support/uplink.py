"""Servers on loopback for a remote client: this process's own site, and one that misbehaves to order."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from django.db import connections
from django.test import Client

from memory.actions.tokens import issue_token
from memory.models import Role
from memory.models.access import Scope
from memory.uplink import site
from tests.support.accounts import user_with


class Server:
    """`respond(handler)` answers each request. `requests` has the path, headers and body of each."""

    def __init__(self, respond):
        self.respond, self.requests, self.is_closing = respond, [], threading.Event()
        outer = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                self.body = self.rfile.read(int(self.headers["Content-Length"]))
                outer.requests.append((self.path, dict(self.headers), self.body))
                outer.respond(self)

            def answer(self, status, body=b"", **headers):
                self.send_response(status)
                for name, value in {"Content-Length": len(body), **headers}.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *arguments):
                pass

        self.http = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.http.handle_error = lambda *arguments: None  # A client may hang up.
        self.url = f"http://127.0.0.1:{self.http.server_port}"


@contextmanager
def serving(respond):
    server = Server(respond)
    threading.Thread(target=server.http.serve_forever, args=[0.01], daemon=True).start()
    try:
        yield server
    finally:
        server.is_closing.set()
        server.http.shutdown()
        server.http.server_close()


class _InTurn(threading.Thread):
    """The site and the checkout share the test's connection, so they must not use it at once."""

    def start(self):
        super().start()
        self.join()


@pytest.fixture
def uplink(hosted, monkeypatch, tmp_path):
    """The environment names this process's site, with a contributor's token. `.sign_in` changes that."""
    connection = connections["default"]

    def forward(handler):
        connections["default"] = connection
        headers = {"authorization": handler.headers["Authorization"], "host": "127.0.0.1"}
        answer = Client().post(handler.path, handler.body, "application/json", headers=headers)
        handler.answer(answer.status_code, answer.content)

    def sign_in(user, scopes=Scope.values, repositories=()):
        secret = issue_token(user, "agent", scopes=scopes, repositories=repositories).secret
        monkeypatch.setenv("SIDEGRAPH_TOKEN", secret)
        return secret

    connection.inc_thread_sharing()
    with serving(forward) as server:
        monkeypatch.setattr(site, "Thread", _InTurn)
        monkeypatch.setattr(site, "GLANCE_SECONDS", 60)
        monkeypatch.setattr("memory.uplink.questions.START_SECONDS", 60)
        monkeypatch.setattr("sidegraph_site.clients.hooks.team.BRIEFING_SECONDS", 60)
        monkeypatch.setenv("SIDEGRAPH_URL", server.url)
        monkeypatch.setenv("SIDEGRAPH_HOME", str(tmp_path / "laptop-home"))
        server.user, server.sign_in = user_with(Role.CONTRIBUTOR, hosted.repository), sign_in
        server.token = sign_in(server.user)
        yield server
    connection.dec_thread_sharing()
