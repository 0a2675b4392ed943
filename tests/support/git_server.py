"""A git host on loopback: `git http-backend`, behind a token."""

import base64
import os
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        host, shown = self.server, self.headers.get("Authorization", "")
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        login = base64.b64decode(shown.removeprefix("Basic ")).decode()
        if login:
            host.logins.add(login)
            host.on_login()
        if host.moved_to and login:
            self.answer(302, {"Location": host.moved_to + self.path})
        elif login.partition(":")[2] != host.token:
            # A careless host repeats what it was sent.
            headers = {"WWW-Authenticate": 'Basic realm="git"', "Content-Type": "text/plain"}
            self.answer(401, headers, f"No entry for {login} ({shown})".encode())
        else:
            self.pass_to_git(body)

    do_POST = do_GET

    def pass_to_git(self, body):
        path, _, query = self.path.partition("?")
        request = {
            **{
                "PATH": os.environ["PATH"],
                "GIT_PROJECT_ROOT": str(self.server.folder),
                "GIT_HTTP_EXPORT_ALL": "1",
            },
            **{
                "REQUEST_METHOD": self.command,
                "PATH_INFO": path,
                "QUERY_STRING": query,
                "REMOTE_USER": "site",
            },
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
        }
        output = subprocess.run(["git", "http-backend"], input=body, env=request, capture_output=True).stdout
        head, _, content = output.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        self.answer(int(headers.pop("Status", "200").split()[0]), headers, content)

    def answer(self, status, headers, content=b""):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(content)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *arguments):
        """Quiet."""


@contextmanager
def git_server(folder, token):
    """Serves the bare repositories in a folder. `logins` gathers each USER:PASSWORD that it was shown."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        vars(server).update(folder=folder, token=token, logins=set(), moved_to="", on_login=lambda: None)
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
