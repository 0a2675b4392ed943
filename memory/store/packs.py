"""The peer's packed records: `archive/*.jsonl` and `shards/*.shard`."""

import hashlib
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from memory import limits
from memory.store.encoding import Damaged, decode, dumps, parse, read_bytes
from memory.store.fields import Fields
from memory.store.layout import RECORD_FOLDERS, Folder, Key, is_pack
from memory.store.standing import OPEN

SHARD_FOLDERS = RECORD_FOLDERS | {"entity": Folder.ENTITIES, "bindings": Folder.BINDINGS}
_TYPES = {folder: name for name, folder in SHARD_FOLDERS.items()}


class Copy(NamedTuple):
    path: str  # Of the pack, from the store.
    line: str

    @property
    def in_shard(self) -> bool:
        return self.path.startswith("shards/")

    def open(self) -> tuple[Key, Any]:
        if len(self.line) > limits.RECORD_FILE_BYTES:
            raise Damaged("it is larger than the limit of 1 MB")
        fields = Fields(parse(self.line))
        if self.in_shard:
            folder = SHARD_FOLDERS[fields.choice("type", SHARD_FOLDERS)]
            return Key(folder, fields.id("id", required=True)), fields.get("body")
        folder = RECORD_FOLDERS[fields.choice("record_type", RECORD_FOLDERS)]
        body = {name: value for name, value in fields.values.items() if name != "record_type"}
        return Key(folder, fields.id("domain_id" if folder is Folder.DOMAINS else "id", required=True)), body


def read_file(store: str, path: str) -> bytes:
    """A pack or a loose file, each within its own limit. Raises Damaged."""
    return read_bytes(
        f"{store}/{path}", limits.PACK_FILE_BYTES if is_pack(path) else limits.RECORD_FILE_BYTES
    )


def split(path: str, content: bytes) -> tuple[list[tuple[Key, Copy]], list[str]]:
    """The usable lines of a pack, and the cause for each line that is not."""
    copies, causes = [], []
    for number, line in enumerate(_lines(content), 1):
        try:
            text = (line if isinstance(line, str) else decode(line)).strip()
            if "\0" in text:
                raise Damaged("it holds a NUL byte")
            if text:
                copy = Copy(path, text)
                copies.append((copy.open()[0], copy))
        except Damaged as damage:
            causes.append(f"line {number}: {damage}")
    return copies, causes


def _lines(content: bytes) -> Sequence[str | bytes]:
    try:
        return decode(content).split("\n")
    except Damaged:
        return content.split(b"\n")  # One bad byte costs its own line only.


def choose(copies: Iterable[Copy]) -> tuple[str, Any]:
    """The pack and body that count, of an object with no loose file. Raises Damaged."""
    opened = [(copy, copy.open()[1]) for copy in sorted(copies)]
    sharded = [(copy.path, body) for copy, body in opened if copy.in_shard]
    archived = [(copy.path, body) for copy, body in opened if not copy.in_shard]
    if not sharded:
        return archived[-1]
    path, body = sharded[0]
    if any(other != body for _, other in sharded):
        raise Damaged("it has two different shard lines; keep one")
    # Only closed records are archived, so the archive is the later state of one that a shard holds open.
    if archived and isinstance(body, dict) and str(body.get("status") or "proposed").lower() in OPEN:
        return archived[-1]
    return path, body


def archive_line(key: Key, body: Any) -> str:
    return line_of(body | {"record_type": _TYPES[key.folder]}, in_shard=False, sort_keys=True)


def shard_line(key: Key, body: Any) -> str:
    text = line_of(body, in_shard=True, sort_keys=True)
    return f'{{"type":"{_TYPES[key.folder]}","id":"{key.id}","body":{text}}}'


def shard_of(key: Key, count: int) -> str:
    return f"shards/{hashlib.sha256(key.id.encode()).digest()[0] * count // 256:02x}.shard"


def line_of(value: Any, *, in_shard: bool, sort_keys: bool = False) -> str:
    """Spaced as the peer does it."""
    return dumps(value, sort_keys=sort_keys, separators=(",", ":") if in_shard else None)
