"""One product, ours or the peer, used through its installed commands in a clone of its own."""

import json
import re
import shutil
import subprocess
import time
import uuid
from contextlib import contextmanager
from pathlib import Path

from tests.support.installed import SCRIPTS

OPENING = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "bench", "version": "1"},
}


class Product:
    def __init__(self, checkout, peer=None):
        self.name, self.scripts = ("peer", Path(peer).resolve()) if peer else ("ours", SCRIPTS)
        self.checkout, self.is_peer = checkout, bool(peer)
        self.options = {
            "cwd": checkout.root,
            "env": checkout.env | {"CLAUDE_PROJECT_DIR": str(checkout.root)},
            "text": True,
        }

    def run(self, program, *arguments, given="", statuses=(0,)):
        """The seconds that it took, and its output."""
        began = time.perf_counter()
        done = subprocess.run(
            [self.scripts / program, *arguments], input=given, capture_output=True, **self.options
        )
        taken = time.perf_counter() - began
        assert done.returncode in statuses, (self.name, program, done.stderr[-500:])
        return taken, done.stdout

    def forget_everything(self):
        """As in a fresh clone, on a machine that has never run it."""
        root = self.checkout.root
        for folder in (self.checkout.home, root / ".git/sidegraph", root / "graphify-out"):
            shutil.rmtree(folder, ignore_errors=True)
        for file in root.glob(".sidegraph/index.db*"):
            file.unlink()

    def build_graph(self):
        return (self.run("graphify", "update", ".") if self.is_peer else self.run("sidegraph", "refresh"))[0]

    def knows(self, path, name):
        if self.is_peer:
            return name in (self.checkout.root / "graphify-out/graph.json").read_text()
        return name in self.run("sidegraph", "context", path, "--structure-budget", "99999")[1]

    def add_function(self, path):
        name = f"added_{time.time_ns()}"
        with (self.checkout.root / path).open("a") as stream:
            stream.write(f"\n\ndef {name}():\n    return 1\n")
        time.sleep(0.05)  # A change in the clock's present tick is looked at twice.
        return name

    def hook(self, event, expected, **payload):
        payload |= {"session_id": str(uuid.uuid4()), "cwd": str(self.checkout.root)}
        taken, output = self.run(f"sidegraph-{event}", given=json.dumps(payload))
        assert re.search(expected, output), (self.name, event, output)
        return taken

    def start(self, expected="get_task_context"):
        """Ours must have read the store: if that takes too long, it answers without."""
        return self.hook(
            "session-start", expected if self.is_peer else r"records? in force", source="startup"
        )

    def read(self, path, expected=r"\(id"):
        call = {"tool_name": "Read", "tool_input": {"file_path": str(self.checkout.root / path)}}
        return self.hook("pre-tool-use", expected, **call)

    def check(self, verb, *options, damaged=""):
        """`doctor` or `verify`, which must name the damaged file, or find no violation."""
        taken, output = self.run(f"sidegraph-{verb}", *options, "--json", statuses=(2 if damaged else 0,))
        violations = json.loads(output)["violations"]
        assert any(damaged in each["path"] for each in violations) if damaged else not violations, violations[
            :3
        ]
        return taken

    @contextmanager
    def server(self):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        began = time.perf_counter()
        with subprocess.Popen([self.scripts / "sidegraph-mcp"], **pipes, **self.options) as process:
            try:
                yield Server(process, began)
            finally:
                process.kill()


class Server:
    """Plain JSON-RPC, so that no client's own work is counted."""

    def __init__(self, process, began):
        self.process, self.began = process, began
        self.ask("initialize", OPENING)
        self.process.stdin.write('{"jsonrpc": "2.0", "method": "notifications/initialized"}\n')

    def ask(self, method, parameters):
        request = {"jsonrpc": "2.0", "id": str(uuid.uuid4()), "method": method, "params": parameters}
        self.process.stdin.write(json.dumps(request) + "\n")
        self.process.stdin.flush()
        while (reply := json.loads(self.process.stdout.readline())).get("id") != request["id"]:
            pass
        return reply["result"]

    def call(self, tool, **arguments):
        began = time.perf_counter()
        result = self.ask("tools/call", {"name": tool, "arguments": arguments})
        taken = time.perf_counter() - began
        assert not result.get("isError"), result
        return taken, result["content"][0]["text"]

    def context(self, place, expected):
        taken, text = self.call("get_task_context", entities=[{"file_path": place[0], "name": place[1]}])
        assert expected in text, (place, expected, text[:300])
        return taken

    def add(self, place, title):
        texts = {"title": title, "kind": "gotcha", "context": "It was measured.", "choice": "Do it once."}
        taken, text = self.call("add_decision", **texts, anchors=[{"file_path": place[0], "name": place[1]}])
        return taken, json.loads(text)["id"]

    @property
    def megabytes(self):
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.search(r"VmRSS:\s+(\d+)", status)[1]) / 1024
