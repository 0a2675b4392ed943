"""Each parser, as a function that raises only if the parser crashed or broke a promise."""

import json
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from integrity.hosts import commands, json_text, toml_text
from memory import limits
from memory.actions import reminders
from memory.errors import InvalidInput
from memory.exchange.documents import links, reading
from memory.exchange.documents.document import Skipped
from memory.exchange.history import comment_rules, revert_messages
from memory.exchange.jsonl import reading as jsonl
from memory.git.reverts import Commit
from memory.graph import comments, extract
from memory.recall import refs
from memory.recall.past import moments
from memory.recall.seeds import ladder
from memory.store import config, drift_rule, encoding, handoffs, merge_files, packs, schema, secrets, times
from memory.store.encoding import Damaged
from memory.store.layout import Folder, Key
from memory.store.merge import Merge
from memory.sync import words
from sidegraph_site.clients.hooks import patches, prompt, touches
from sidegraph_site.clients.hooks.dialects import HOSTS, Event
from tests.fuzz import samples
from tests.support.checkout import PAYMENTS

SCRATCH = tempfile.TemporaryDirectory(prefix="sidegraph-fuzz-")
FOLDER = Path(SCRATCH.name)
OUTLINE = extract.outline("python", PAYMENTS.encode())


class Target(NamedTuple):
    check: Callable  # Takes the text, and the name of the sample that it was made from.
    samples: dict
    longest: int


TARGETS = {}


def target(given, longest=limits.RECORD_FILE_BYTES):
    def register(check):
        named = given if isinstance(given, dict) else dict(enumerate(given))
        TARGETS[check.__name__] = Target(check, named, longest)
        return check

    return register


def _key(path):
    folder, _, name = path.partition("/")
    return Key(Folder(folder), name.removesuffix(".json"))


@target(samples.LOOSE)
def store_file(text, path):
    with suppress(Damaged):
        value = encoding.parse(text)
        read = schema.read(_key(path), value)
        assert "\\u0000" not in json.dumps(read, default=str, ensure_ascii=False).replace("\\\\", "")
        json.dumps(read, default=str, ensure_ascii=False, allow_nan=False).encode()
        _rewritten(value, encoding.serialise(value))


def _rewritten(value, text):
    try:
        assert encoding.parse(text) == value
    except Damaged as damage:
        raise AssertionError(f"what was written cannot be read: {damage}") from None


@target(samples.PACKS)
def pack(text, path):
    for key, copy in packs.split(path, text.encode())[0]:
        with suppress(Damaged):
            body = packs.choose([copy])[1]
            schema.read(key, body)
            ((_, again),), _ = packs.split("shards/00.shard", packs.shard_line(key, body).encode())
            assert again.open() == (key, body)


_MERGED = samples.LOOSE | samples.PACKS | samples.SMALL_FILES


def _merged(path, *sides):
    try:
        return merge_files.merged(Merge(), path, *sides)
    except Damaged:
        return None


@target(_MERGED)
def merge(text, path):
    base = _MERGED[path]
    other = base.replace("accepted", "deprecated").replace('"choice": "', '"choice": "Now: ')
    for before in (base, ""):
        result = _merged(path, before, text, other)
        assert result == _merged(path, before, other, text), "the order of the sides matters"
        if result and path in samples.LOOSE:
            _rewritten(json.loads(result), result)
            assert "Now: " in result or "Now: " not in other or '"choice"' not in text


def _conflicted(text):
    first, *middle, last = text.splitlines(keepends=True)
    ours = "".join(middle)
    theirs = ours.replace("accepted", "rejected")
    return f"{first}<<<<<<< a\n{ours}||||||| b\n{ours}=======\n{theirs}>>>>>>> c\n{last}"


@target({path: _conflicted(text) for path, text in _MERGED.items() if text.count("\n") > 1})
def conflict_markers(text, path):
    with suppress(Damaged):
        result = merge_files.resolved(Merge(), path, text)
        assert path not in samples.LOOSE or not encoding.has_markers(result)


@target(
    [samples.CONFIG, config.TEMPLATE.replace("\n# ", "\n", 1), samples.CONFIG.replace(".x = {", " = '' #")]
)
def config_file(text, _):
    (FOLDER / config.FILE).write_bytes(text.encode())
    loaded = config.load(FOLDER)
    assert loaded.review_required or not loaded.problem


@target([samples.HANDOFF])
def handoff(text, _):
    file = FOLDER / handoffs.Handoff("A", "main", "", "", times.now(), "", 0).path
    file.parent.mkdir(exist_ok=True)
    file.write_bytes(text.encode())
    with suppress(Damaged):
        handoffs.latest(FOLDER, "main").serialised()


def _exported(path):
    key, bindings = _key(path), samples.LOOSE.get(path.replace("decisions", "bindings"), "null")
    events = [text for name, text in samples.LOOSE.items() if name.startswith("events") and key.id in text]
    line = {"type": "decision", "id": key.id, "record": json.loads(samples.LOOSE[path])}
    return json.dumps(line | {"bindings": json.loads(bindings), "events": list(map(json.loads, events))})


@target([_exported(path) for path in samples.LOOSE if path.startswith("decisions")])
def jsonl_file(text, _):
    (FOLDER / "in.jsonl").write_bytes(text.encode())
    with suppress(InvalidInput):
        for line in jsonl.read(FOLDER / "in.jsonl"):
            _rewritten(line.bundle.record, encoding.serialise(line.bundle.record))


@target(samples.RULES, limits.TEXT_BYTES)
def anchor_expression(text, _):
    anchors = ("a.py::f", "b.py", "c d.py", "g(int,String)")
    drift_rule.outline(text)
    assert drift_rule.holds(text, dict.fromkeys(anchors, True))
    assert not drift_rule.holds(text, dict.fromkeys(anchors, False))


@target(samples.SEEDS, limits.TEXT_BYTES)
def seed(text, _):
    with suppress(InvalidInput):
        ref = refs.Ref.read(text)
        refs.check([ref], "seeds", limits.SEEDS)
        plain = ladder._plain(ref)
        OUTLINE.find(plain.name or plain.path)


@target(samples.TIMES, limits.TEXT_BYTES)
def date(text, _):
    with suppress(ValueError):
        moment = times.read(text)
        assert times.read(times.write(moment)) == moment
    with suppress(InvalidInput):
        reminders._day(text)
    for is_start in (False, True):
        with suppress(InvalidInput):
            moment = moments.moment_of(mock.Mock(root_path=FOLDER), text, is_start=is_start)
            assert str(moment) and moment.as_json()


@target(samples.QUERIES, limits.TEXT_BYTES)
def query(text, _):
    for term in words.terms(text):
        assert term and not set(term) & set(" \0\"'*:()&|!\\^-"), term


@target(samples.SECRETS, limits.TEXT_BYTES)
def secret(text, _):
    blanked, count = secrets.redact(text)
    assert secrets.may_hold(json.dumps(text, ensure_ascii=False).encode()) if count else blanked == text


@target(samples.COMMANDS, limits.REQUEST_BYTES)
def shell_command(text, _):
    touches.touches_of("Bash", {"command": text})


@target([samples.PATCH], limits.REQUEST_BYTES)
def patch(text, _):
    patches.touches_in(text)


@target(samples.TOOL_CALLS, limits.REQUEST_BYTES)
def hook_input(text, _):
    try:
        payload = json.loads(text)
    except (ValueError, RecursionError):
        return
    for host in HOSTS if isinstance(payload, dict) else ():
        touches.touches_of(*Event("pre-tool-use", host, payload).tool)


@target(samples.PROMPTS, 50_000)
def prompt_text(text, _):
    prompt._names_in(text, str(FOLDER), str(FOLDER))


@target(samples.JSON_SETTINGS)
def host_json(text, _):
    with suppress(Damaged):
        before = json_text.loads(text)
        if isinstance(before, dict) and isinstance(before.get("hooks", {}), dict):
            longer = json_text.put(text, ("hooks", "ours"), {"a": [1]})
            hooks = before.get("hooks", {}) | {"ours": {"a": [1]}}
            assert json_text.loads(longer) == before | {"hooks": hooks}
            assert json_text.remove(longer, ("hooks", "ours")) == text


@target(samples.TOML_SETTINGS)
def host_toml(text, _):
    keys = ("mcp_servers", "sidegraph")
    with suppress(Damaged):
        before = toml_text.loads(text)
        servers = before.get("mcp_servers", {})
        if isinstance(servers, dict) and "sidegraph" not in servers and "nan" not in text:
            longer = toml_text.put(text, keys, {"args": ["mcp"]})
            assert toml_text.loads(longer) == before | {"mcp_servers": servers | {keys[1]: {"args": ["mcp"]}}}
            after = toml_text.loads(toml_text.remove(longer, keys) or "")
            assert {"mcp_servers": {}} | after == {"mcp_servers": {}} | before


@target(samples.HOOK_LINES)
def hook_line(text, _):
    commands.owner_of(text)


@target(samples.REVERTS)
def revert_message(text, _):
    subject, _, body = text.partition("\n")
    commit = mock.Mock(Commit, subject=subject, body=body, parents=["a"])
    revert_messages.read(commit)


@target(samples.SOURCES, limits.SOURCE_BYTES)
def comment(text, _):
    for found in comments.scan("c", text):
        comment_rules.match(found.text)


def _document(suffix, text):
    path = f"docs/adr/0002-queue.{suffix}"
    with suppress(Skipped):
        document = reading.read(path, text)
        assert document.title and document.choice and document.status in schema.STATUSES
        links.successions(
            [document], links.Directory({path: document.title, "docs/adr/0003-cron.md": "Cron"})
        )


@target(samples.MARKDOWN, limits.DOCUMENT_BYTES)
def markdown(text, _):
    _document("md", text)


@target(samples.RST, limits.DOCUMENT_BYTES)
def rst(text, _):
    _document("rst", text)


@target(samples.ASCIIDOC, limits.DOCUMENT_BYTES)
def asciidoc(text, _):
    _document("adoc", text)
