"""Planning the move of loose files into packs, so that every object reads afterwards as it did before."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from memory import limits
from memory.store import blanking, encoding, packs, schema, times
from memory.store.encoding import Damaged
from memory.store.layout import PACK_SUFFIXES, Folder, Key
from memory.store.packs import Copy
from memory.store.standing import OPEN

_ATTRIBUTES, _RAW_SHARDS = ".gitattributes", "*.shard -text"


@dataclass
class Plan:
    """Every path is from the store."""

    writes: dict[str, str] = field(default_factory=dict)
    # With the content that was packed. A file that has changed since then stays.
    removals: dict[str, bytes] = field(default_factory=dict)
    kept: dict[str, str] = field(default_factory=dict)  # With the reason, as a clause.


def shard_count(store: Path) -> int:
    """0 for a store whose format has no shards. Raises Damaged."""
    text = encoding.read_text(store / "format").lower() if (store / "format").exists() else ""
    if not re.search(r"sidegraph-store\s+2\.", text):
        return 0
    counts = set(re.findall(r"^[ \t]*shards\s+(\d+)\s*$", text, re.MULTILINE))
    if len(counts) != 1 or not counts <= {"16", "64", "256"}:
        raise Damaged("it does not give one number of shards, out of 16, 64 and 256")
    return int(counts.pop())


class Packer:
    """`hindrance` says why a path must stay as it is, or gives "". The caller holds the store's lock."""

    def __init__(self, store: Path, hindrance: Callable[[str], str]) -> None:
        self.plan = Plan()
        self._store, self._hindrance = store, hindrance
        self._contents: dict[str, bytes] = {}
        self._lines: dict[str, list[tuple[Key, Copy]]] = {}
        self._copies: dict[Key, list[Copy]] = defaultdict(list)
        self._damaged: set[str] = set()
        for folder, suffix in PACK_SUFFIXES.items():
            for file in sorted(store.glob(f"{folder}/[!.]*{suffix}")):
                self._read_pack(f"{folder}/{file.name}")

    def archive(self, keys: Iterable[Key]) -> Plan:
        """Into one new segment. No segment is ever changed."""
        lines: dict[Key, str] = {}

        def add(key: Key, body: Any) -> None:
            if not self._copies[key]:
                lines[key] = _verified(key, body, Copy("archive/", packs.archive_line(key, body)))
            elif any(copy.open()[1] != body for copy in self._copies[key]):
                raise Damaged("the archive holds another state of it")

        self._move(keys, add)
        if lines:
            text = "".join(f"{lines[key]}\n" for key in sorted(lines, key=lambda key: key.id))
            self.plan.writes[self._segment_name(text)] = text
        return self.plan

    def fold(self, keys: Iterable[Key], count: int) -> Plan:
        """Into their shards, along with the archive's segments."""
        lines: dict[Key, str] = {}
        for segment in sorted(path for path in self._lines if path.startswith("archive/")):
            try:
                lines |= self._unpacked(segment, count)
                self.plan.removals[segment] = self._contents[segment]
            except Damaged as damage:
                self.plan.kept[segment] = str(damage)

        def add(key: Key, body: Any) -> None:
            lines[key] = self._shard_line(key, body, count)

        self._move(keys, add)
        shards: dict[str, dict[Key, str]] = defaultdict(dict)
        for key, line in lines.items():
            shards[packs.shard_of(key, count)][key] = line
        for shard, new in sorted(shards.items()):
            held = {key: copy.line for key, copy in self._lines.get(shard, ())} | new
            # The folders sort as the types of the lines do.
            self.plan.writes[shard] = "".join(f"{held[key]}\n" for key in sorted(held))
        if shards:
            self._keep_line_ends()
        return self.plan

    def _move(self, keys: Iterable[Key], add: Callable[[Key, Any], None]) -> None:
        for key in keys:
            try:
                self._check_is_free(key.path)
                content = encoding.read_bytes(self._store / key.path)
                add(key, _packable(key, encoding.parse(encoding.decode(content))))
                self.plan.removals[key.path] = content
            except Damaged as damage:
                self.plan.kept[key.path] = str(damage)

    def _unpacked(self, segment: str, count: int) -> dict[Key, str]:
        self._check_is_free(segment)
        if segment in self._damaged:
            raise Damaged("it has a damaged line")
        lines = {}
        for key, copy in self._lines[segment]:
            try:
                lines[key] = self._shard_line(key, _packable(key, copy.open()[1]), count)
            except Damaged as damage:
                raise Damaged(f"{key.id} cannot leave it: {damage}") from None
        return lines

    def _shard_line(self, key: Key, body: Any, count: int) -> str:
        shard = packs.shard_of(key, count)
        if shard in self._damaged:
            raise Damaged(f"{shard}, where it belongs, is damaged")
        for copy in self._copies[key]:
            held = copy.open()[1]
            if held != body and not (copy.path == shard and _may_replace(key, held, body)):
                raise Damaged(f"{copy.path} holds a state of it that would be lost")
        return _verified(key, body, Copy(shard, packs.shard_line(key, body)))

    def _check_is_free(self, path: str) -> None:
        if reason := self._hindrance(path):
            raise Damaged(reason)

    def _read_pack(self, path: str) -> None:
        self._lines[path] = []
        try:
            self._contents[path] = encoding.read_bytes(self._store / path, limits.PACK_FILE_BYTES)
        except Damaged:
            self._damaged.add(path)
            return
        self._lines[path], causes = packs.split(path, self._contents[path])
        for key, copy in self._lines[path]:
            self._copies[key].append(copy)
        distinct = {(key, copy.line) for key, copy in self._lines[path]}
        if causes or len(distinct) > len({key for key, _ in distinct}):
            self._damaged.add(path)

    def _segment_name(self, text: str) -> str:
        """The digest keeps two branches from giving one name to different segments."""
        start = f"archive/{times.now():%Y-%m-%d}-"
        numbers = (re.match(rf"{start}(\d{{1,9}})-", path) for path in self._lines)
        number = max((int(found[1]) for found in numbers if found), default=0) + 1
        return f"{start}{number}-{hashlib.sha256(text.encode()).hexdigest()[:12]}.jsonl"

    def _keep_line_ends(self) -> None:
        file = self._store / _ATTRIBUTES
        rules = encoding.read_text(file).splitlines() if file.exists() else []
        if _RAW_SHARDS not in rules:
            self.plan.writes[_ATTRIBUTES] = "".join(f"{rule}\n" for rule in (*rules, _RAW_SHARDS))


def _packable(key: Key, body: Any) -> Any:
    schema.read(key, body)
    if blanking.has_secret(body):
        raise Damaged("it holds a secret; `sidegraph redact` blanks that")
    return body


def _verified(key: Key, body: Any, copy: Copy) -> str:
    """Never pack what we could not read back."""
    if copy.open() != (key, body):
        raise Damaged("a pack cannot hold it as it is written")
    return copy.line


def _may_replace(key: Key, held: Any, body: Any) -> bool:
    """Whether a shard's line is no more than an earlier state of this body."""
    before, after = schema.read(key, held), schema.read(key, body)
    if key.folder is Folder.BINDINGS:
        return {each["entity_id"] for each in before["bindings"]} <= {
            each["entity_id"] for each in after["bindings"]
        }
    if key.folder is Folder.ENTITIES:
        return True
    digest = "digest" if key.folder is Folder.DOMAINS else "text_digest"
    order = [*OPEN, after["file_status"]]
    is_later = before["file_status"] in order[: order.index(after["file_status"]) + 1]
    return bool(
        before[digest] == after[digest] and is_later and (after.get("valid_to") or not before.get("valid_to"))
    )
