"""Each limit, just within and far beyond, through the installed command under caps on memory and CPU time.

The largest inputs exceed the cap on memory, so a test fails if one is read before it is refused.
"""

import http.client
import json
import os
import subprocess
import sys
from urllib.parse import urlsplit

import pytest

from memory import limits
from tests.support.agent import opened, receive
from tests.support.checkout import CHARGE, draft
from tests.support.host import InstalledSession

MEMORY_BYTES, CPU_SECONDS = 256 * 2**20, 10
HUGE = MEMORY_BYTES + 2**20
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="prlimit is Linux's")


@pytest.fixture
def capped(installed):
    installed.write({".sidegraph/format": "sidegraph-store 0.6.0\n"})
    installed.env.pop("CLAUDE_PROJECT_DIR", None)
    installed.program[:0] = ["prlimit", f"--data={MEMORY_BYTES}", f"--cpu={CPU_SECONDS}", "--core=0"]
    return installed


def nested(depth):
    return "[" * depth + "]" * depth


def paths(count):
    return [f"shop/f{number}.py" for number in range(count)]


def sparse(file, size):
    file.touch()
    os.truncate(file, size)
    return file


def test_the_caps_hold(capped):
    greedy = [*capped.program[:-1], sys.executable, "-c", f"bytearray({HUGE})"]

    assert b"MemoryError" in subprocess.run(greedy, capture_output=True).stderr


def test_a_store_file_beyond_a_limit_costs_only_itself(capped):
    uid = capped.add("Sound", CHARGE)
    record, (binding, *_) = capped.stored(uid), capped.stored(uid, "bindings")

    def decision(name, more="0", size=0, **fields):
        text = json.dumps(record | fields | {"id": name})[:-1] + f', "more": {more}}}'
        capped.file(name).write_text(text.ljust(size))

    for name, over in (("within", 0), ("beyond", 1)):
        decision(f"size-{name}", size=limits.RECORD_FILE_BYTES + over)
        decision(f"text-{name}", context="é" * (limits.TEXT_BYTES // 2) + "x" * over)
        decision(f"depth-{name}", nested(limits.JSON_DEPTH - 1 + over))
    decision("depth-far", nested(500_000))
    decision("anchors")
    many = [binding | {"entity_id": f"e{number}"} for number in range(limits.ANCHORS + 1)]
    capped.file("anchors", "bindings").write_text(json.dumps(many))
    sparse(capped.file("size-far"), 16 * HUGE)
    refused = {
        **dict.fromkeys(("decisions/size-beyond.json", "decisions/size-far.json"), "limit of 1 MB"),
        **dict.fromkeys(("decisions/depth-beyond.json", "decisions/depth-far.json"), "more than 50 deep"),
        "decisions/text-beyond.json": "limit of 64 KB",
        "bindings/anchors.json": "limit of 200 anchors",
    }

    problems = capped.json("sync")["problems"]

    causes = {problem["path"].removeprefix(".sidegraph/"): problem["cause"] for problem in problems}

    assert causes.keys() == refused.keys() and all(refused[path] in causes[path] for path in causes)
    served = {record["id"] for record in capped.json("list")}
    assert served == {uid, "size-within", "text-within", "depth-within", "anchors"}
    for verb in (("verify",), ("doctor",), ("doctor", "--fix")):
        done = capped.attempt(*verb)
        assert done.returncode == 2 and "size-far.json" in done.stdout and "MemoryError" not in done.stdout
    assert "store-files-skipped" in InstalledSession(capped).start()


def test_a_call_beyond_a_limit_is_refused_and_the_server_goes_on(capped):
    def answer(server, tool, arguments):
        """The arguments may be text, because Python cannot write deep JSON."""
        text = arguments if isinstance(arguments, str) else json.dumps(arguments)
        call = f'"method": "tools/call", "params": {{"name": "{tool}", "arguments": {text}}}'
        print(f'{{"jsonrpc": "2.0", "id": 7, {call}}}', file=server.stdin, flush=True)
        reply = receive(server)
        assert reply["id"] == 7
        return reply["error"]["message"] if "error" in reply else reply["result"]["content"][0]["text"]

    with opened(capped) as server:
        for tool, arguments, said in (
            ("add_decision", draft("Text", CHARGE, context="x" * (limits.TEXT_BYTES + 1)), "limit of 64 KB"),
            ("add_decision", draft("Text", CHARGE, context="token: " * 590_000), "limit of 64 KB"),
            ("add_decision", draft("Anchors", *paths(limits.ANCHORS + 1)), "the limit is 200"),
            ("add_decision", draft("Anchors", *paths(150_000)), "the limit is 200"),
            (
                "add_decision",
                draft("File", **dict.fromkeys(("context", "choice", "rejected"), "\1" * 64_000)),
                "1 MB",
            ),
            ("get_task_context", {"files": paths(limits.SEEDS + 1)}, "the limit is 200"),
            ("get_task_context", {"files": paths(101), "entities": paths(201)[101:]}, "the limit is 200"),
            ("get_task_context", {"files": paths(150_000)}, "the limit is 200"),
            ("get_task_context", f'{{"files": {nested(limits.JSON_DEPTH)}}}', "more than 50 deep"),
            ("get_task_context", f'{{"files": {nested(1_000_000)}}}', "more than 50 deep"),
            ("get_task_context", {"intent": "x" * limits.REQUEST_BYTES}, "limit of 4 MB"),
        ):
            assert said in answer(server, tool, arguments)
        assert not list(capped.store.glob("*/*.json"))

        # As the TypeScript SDK writes a request: its id comes last.
        server.stdin.write('{"method": "tools/call", "params": {"id": 1, "name": "')
        server.stdin.writelines("x" * 2**20 for _ in range(HUGE // 2**20))
        print('"}, "jsonrpc": "2.0", "id": "last"}', file=server.stdin, flush=True)
        reply = receive(server)
        assert reply["id"] == "last" and "limit of 4 MB" in reply["error"]["message"]

        largest = draft("Largest", *paths(limits.ANCHORS), context="x" * limits.TEXT_BYTES)
        uid = json.loads(answer(server, "add_decision", largest))["id"]
        assert uid in answer(server, "get_task_context", {"files": paths(limits.SEEDS)})


def test_a_command_beyond_a_limit_is_refused(capped):
    add = ("add", "Title", "--kind", "gotcha", "--choice", "Do.", "--context")
    export = sparse(capped.root / "export.jsonl", limits.EXPORT_BYTES + 1)
    for arguments, said in (
        ((*add, "x" * (limits.TEXT_BYTES + 1)), "limit of 64 KB"),
        ((*add, "Why.", *(f"--anchor={path}" for path in paths(limits.ANCHORS + 1))), "the limit is 200"),
        (("context", *paths(limits.SEEDS + 1)), "the limit is 200"),
        (("import", export), "limit of 1024 MB"),
    ):
        done = capped.attempt(*arguments)
        assert done.returncode > 0 and said in done.stderr
    assert not list(capped.store.glob("*/*.json"))


def test_a_hook_says_nothing_to_input_beyond_a_limit(capped, tmp_path):
    (tmp_path / "deep").write_text(nested(1_000_000))
    for file in (sparse(tmp_path / "huge", HUGE), tmp_path / "deep"):
        with file.open() as given:
            done = capped.attempt("hook", "pre-tool-use", stdin=given)
        assert (done.returncode, done.stdout) == (0, "{}\n") and "MemoryError" not in done.stderr


def test_the_web_server_refuses_a_huge_body_before_it_is_sent(capped):
    with capped.serving() as link:
        connection = http.client.HTTPConnection(urlsplit(link).netloc, timeout=60)
        connection.request("POST", "/api/v1/tools/", headers={"Content-Length": str(HUGE)})

        assert connection.getresponse().status == 413


def test_a_source_file_that_is_too_large_binary_or_minified_is_anchored_as_a_file(capped):
    function = "function f(a){return a;}"
    files = {
        "large.js": f"{function}\n" * (limits.SOURCE_BYTES // len(function)),
        "binary.js": f"{function}\0",
        "minified.js": function * 80_000,
    }
    capped.commit({name: text.encode() for name, text in files.items()})
    sparse(capped.root / "huge.js", HUGE)
    names = [*files, "huge.js"]

    uid = capped.add("On files", names[0], *(f"--anchor={name}" for name in names[1:]))

    anchors = capped.json("show", uid)["anchors"]
    assert {each["file_path"]: each["state"] for each in anchors} == dict.fromkeys(names, "live")
    assert capped.json("refresh")["anchors"]["live"] == 4 and uid in capped.run("context", *names)
