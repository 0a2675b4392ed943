"""An Obsidian vault: a note for each record, domain and source file, tied together by links."""

import hashlib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

from memory import progress
from memory.exchange.exports import markup
from memory.exchange.exports.markup import bullets, page, section
from memory.exchange.exports.selection import Selection
from memory.graph.places import LOST
from memory.recall.text import one_line
from memory.store import schema
from memory.store.encoding import Json
from memory.store.names import slug_of
from memory.store.schema import SECTIONS

_FOLDERS = {"decision": "Decisions", "fact": "Facts", "domain": "Domains"}
_HEADINGS = {"rejected": "Rejected options"}
_NOT_IN_A_NAME = re.compile(r'[\\/:*?"<>|#^\[\]`$%]|==')
_NOT_IN_AN_ALIAS = re.compile(r"[\\|\[\]<>`$]|%%")
_NAME_BYTES = 80
_GROUPS = ("Known mistakes", "Decisions", "Facts", "Proposed", "No longer current")


def files(selection: Selection) -> dict[str, str]:
    vault = _Vault(selection)
    notes = {"Home": vault.home()}
    notes |= {vault.paths[domain["id"]]: vault.domain(domain) for domain in selection.domains}
    notes |= {note: vault.source(path) for path, note in vault.source_paths.items()}
    with progress.step("Writing notes") as report:
        for done, record in enumerate(selection.records):
            report(done, len(selection.records))
            notes[vault.paths[record["id"]]] = vault.record(record)
    return {f"{path}.md": text for path, text in notes.items()}


def _name(title: str) -> str:
    name = one_line(_NOT_IN_A_NAME.sub(" ", unicodedata.normalize("NFC", title)))
    return name.encode()[:_NAME_BYTES].decode(errors="ignore").strip(". ") or "Untitled"


def _link(path: str, text: str) -> str:
    return f"[[{path}|{one_line(_NOT_IN_AN_ALIAS.sub(' ', text), 160) or 'Untitled'}]]"


def _group_of(record: Json) -> str:
    mistakes, decisions, facts, proposed, ended = _GROUPS
    if record["status"] != "accepted":
        return proposed if record["status"] == "proposed" else ended
    return facts if record["type"] == "fact" else mistakes if record["kind"] in schema.MISTAKES else decisions


class _Vault:
    def __init__(self, selection: Selection) -> None:
        self.selection, names = selection, markup.Names()
        self.paths: dict[str, str] = {}
        for uid, item in sorted(selection.by_id.items()):
            # With a part of the id, a note keeps its name when another record takes the same title.
            stem = f"{_FOLDERS[item['type']]}/{_name(item['title'])}"
            self.paths[uid] = names.claim(f"{stem} ({uid[-6:]})", f"{stem} ({uid})")
        self.on_source: dict[str, list[str]] = defaultdict(list)
        for record in selection.records:
            for path in {anchor["file_path"] for anchor in record["anchors"]} - {None}:
                self.on_source[path].append(record["id"])
        self.source_paths = {
            path: names.claim(
                f"Code/{_name(path.rpartition('/')[2])} ({hashlib.sha256(path.encode()).hexdigest()[:6]})"
            )
            for path in sorted(self.on_source)
        }
        self.children: dict[str, list[str]] = defaultdict(list)
        for domain in selection.domains:
            self.children[domain["parent_id"]].append(domain["id"])

    def home(self) -> str:
        records, domains = self.selection.records, self.selection.domains
        return page(
            "# Decision memory",
            "These notes are exported from a Sidegraph store, and changes made here do not go back to it. "
            "A note that you edit is no longer updated.",
            "" if records or domains else "There are no records for this audience yet.",
            section("## Domains", self._listed(domain["id"] for domain in domains)),
            *self._grouped(record["id"] for record in records),
        )

    def record(self, record: Json) -> str:
        labels = [label.replace(":", "/", 1).removeprefix("tag/") for label in record["labels"]]
        tags = ["/".join(map(slug_of, label.split("/", 1))) for label in labels]
        properties = {
            **{name: record[name] for name in ("id", "type", "kind", "status", "trust", "flags")},
            "date": record["valid_from"][:10],
            "until": (record["valid_to"] or "")[:10],
            "tags": sorted(set(filter(None, tags))),
        }
        origin = {"Source": record["source"], "Author": record["provenance"]["author"]}
        return page(
            markup.front_matter(properties, plain=("date", "until")),
            f"# {markup.inline(record['title'])}",
            self._caution(record),
            *(
                section(f"## {_HEADINGS.get(name, name.capitalize())}", markup.block(record.get(name) or ""))
                for name in SECTIONS
            ),
            section("## Code", bullets(map(self._anchor, record["anchors"]))),
            section("## Evidence", self._listed(record["evidence"])),
            section("## Supports", self._listed(record.get("supports", ()))),
            section("## Domains", self._listed(record["domains"])),
            *self._history(record),
            section(
                "## Origin",
                bullets(f"{name}: {markup.inline(text)}" for name, text in origin.items() if text),
            ),
        )

    def domain(self, domain: Json) -> str:
        return page(
            markup.front_matter({name: domain[name] for name in ("id", "type", "slug", "status", "trust")}),
            f"# {markup.inline(domain['title'])}",
            self._caution(domain),
            markup.block(domain["summary"]),
            section("## Paths", bullets(map(markup.code, domain["path_prefixes"]))),
            section("## Part of", self._listed(filter(None, [domain["parent_id"]]))),
            section("## Parts", self._listed(self.children.get(domain["id"], ()))),
            *self._grouped(domain["records"]),
            *self._history(domain),
        )

    def source(self, path: str) -> str:
        title = "The whole repository" if path == "." else markup.inline(path)
        return page(markup.front_matter({"type": "code"}), f"# {title}", *self._grouped(self.on_source[path]))

    def _listed(self, ids: Iterable[str]) -> str:
        items = (self.selection.by_id[uid] for uid in ids)
        return bullets(
            f"{_link(self.paths[each['id']], each['title'])} ({markup.standing(each)})" for each in items
        )

    def _grouped(self, ids: Iterable[str]) -> list[str]:
        groups = defaultdict(list)
        for uid in ids:
            groups[_group_of(self.selection.by_id[uid])].append(uid)
        return [section(f"## {name}", self._listed(groups[name])) for name in _GROUPS]

    def _history(self, item: Json) -> list[str]:
        return [
            section("## Supersedes", self._listed(filter(None, [item["supersedes"]]))),
            section("## Successors", self._listed(item["superseded_by"])),
        ]

    def _anchor(self, anchor: Json) -> str:
        note = self.source_paths.get(anchor["file_path"])
        state = anchor["state"] if anchor["state"] in LOST else "drifted" if anchor["drifted"] else ""
        text = _link(note, anchor["place"]) if note else markup.code(anchor["place"])
        return f"{text} ({state})" if state else text

    def _caution(self, item: Json) -> str:
        if item["status"] == "proposed":
            return "> [!question] This is a proposal, which nobody has accepted."
        if item["status"] != "accepted":
            return f"> [!warning] This is not current: it is {item['status']}."
        if item.get("valid_to"):
            return f"> [!warning] This holds only until {item['valid_to'][:10]}."
        return f"> [!warning] This is {' and '.join(item['flags'])}." if item.get("flags") else ""
