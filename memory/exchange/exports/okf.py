"""An Open Knowledge Format 0.1 bundle, with the peer's folders, file names and front matter keys."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby

from memory import progress
from memory.exchange.exports import markup
from memory.exchange.exports.markup import bullets, page, section
from memory.exchange.exports.selection import DOMAIN_LABEL, Selection
from memory.recall.text import one_line
from memory.store import schema
from memory.store.encoding import Json
from memory.store.schema import SECTIONS

_FOLDERS = {"decision": "decisions", "fact": "facts", "domain": "domains", "entity": "entities"}
_ABOUT = {
    "decisions": "what was decided, learnt, or must not be done",
    "facts": "what was observed, as evidence for decisions",
    "domains": "named areas of the code",
    "entities": "the code and the labels that records are tied to",
}
_SLUG_CHARACTERS = 60
_TIMES = ("timestamp", "valid_from", "valid_to")


def files(selection: Selection) -> dict[str, str]:
    """Proposals are left out, as by the peer: an agent that reads the bundle would take them as settled."""
    bundle = _Bundle(selection)
    writers = {"domain": bundle.domain, "entity": bundle.entity}
    pages = {"index.md": bundle.index(), "log.md": bundle.log()}
    pages |= {f"{folder}/index.md": bundle.folder_index(type) for type, folder in _FOLDERS.items()}
    with progress.step("Writing pages") as report:
        for done, item in enumerate(bundle.items.values()):
            report(done, len(bundle.items))
            pages[item["path"]] = writers.get(item["type"], bundle.record)(item)
    return pages


def _slug(text: str) -> str:
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower()
    return "-".join(re.sub(r"[^a-z0-9\s-]", "", plain).replace("-", " ").split())[:_SLUG_CHARACTERS].strip(
        "-"
    )


def _description(item: Json) -> str:
    return one_line(item.get("choice") or item.get("summary") or item.get("file_path") or "", 200)


def _link(item: Json) -> str:
    return f"[{markup.inline(item['title'], 200) or 'Untitled'}](/{item['path']})"


class _Bundle:
    def __init__(self, selection: Selection) -> None:
        settled = [dict(item) for item in selection.by_id.values() if item["status"] != "proposed"]
        self.records = [item for item in settled if item["type"] != "domain"]
        # Of the domains with one slug, the accepted one has it as its name.
        domains = [item for item in settled if item["type"] == "domain"]
        domains.sort(key=lambda domain: (domain["slug"], domain["status"] != "accepted", domain["id"]))
        self.by_label: dict[str, Json] = {
            DOMAIN_LABEL + domain["slug"]: domain for domain in reversed(domains)
        }
        self.entities: dict[str, Json] = {}
        self.bound: dict[str, list[tuple[Json, str]]] = defaultdict(list)
        for record in self.records:
            for binding in record["bindings"]:
                self.bound[self._target(record, binding)["id"]].append((record, binding["relation"]))
        entities = sorted(self.entities.values(), key=lambda entity: (entity["title"], entity["id"]))
        self.items = {item["id"]: item for item in (*entities, *domains, *self.records)}
        names = markup.Names("domains/index")
        for item in self.items.values():
            folder, slug = _FOLDERS[item["type"]], item.get("slug", "")[:_SLUG_CHARACTERS]
            long = f"{folder}/{slug or _slug(item['title']) or item['type']}-{item['id'].lower()}"
            item["path"] = names.claim(f"{folder}/{slug}" if slug else long, long) + ".md"

    def index(self) -> str:
        counts = {folder: len(self._of(type)) for type, folder in _FOLDERS.items()}
        return page(
            markup.front_matter({"okf_version": "0.1", "generator": "sidegraph"}, plain=["generator"]),
            "# Decision memory",
            "Exported from a Sidegraph store. Changes made here do not go back to it. "
            "Only a record whose `status` is `accepted` is current.",
            bullets(
                f"[{name}](/{name}/index.md) - {_ABOUT[name]} ({count:,})" for name, count in counts.items()
            ),
        )

    def folder_index(self, type: str) -> str:
        entries = (
            " - ".join(filter(None, (self._mention(item), markup.inline(_description(item)))))
            for item in self._of(type)
        )
        return page(f"# {_FOLDERS[type].capitalize()}", bullets(entries))

    def log(self) -> str:
        days = groupby(reversed(self.records), key=lambda record: record["valid_from"][:10])
        return page(
            "# Log",
            *(
                section(
                    f"## {day}",
                    bullets(f"{each['kind'] or 'fact'}: {self._mention(each)}" for each in records),
                )
                for day, records in days
            ),
        )

    def record(self, record: Json) -> str:
        properties = self._properties(record) | {"timestamp": record["valid_from"]}
        names = ("kind", "status", "trust", "flags", "scope", "layer", "valid_from", "valid_to")
        properties |= {name: record.get(name) for name in names}
        properties["supersedes"] = record["supersedes"] in self.items and record["supersedes"].lower()
        properties["tags"] = [one_line(label[4:]) for label in record["labels"] if label.startswith("tag:")]
        anchors = (
            f"{_link(self._target(record, binding))} - {binding['relation']}, tier {binding['tier']}"
            for binding in record["bindings"]
        )
        fact = [markup.block(record["title"]), section("# Source", markup.block(record["source"]))]
        return page(
            markup.front_matter(
                properties, plain=("type", "kind", "status", "trust", "scope", "layer", *_TIMES)
            ),
            *(fact if record["type"] == "fact" else ()),
            *(section(f"# {name.capitalize()}", markup.block(record.get(name) or "")) for name in SECTIONS),
            section("# Supports", self._listed(record.get("supports", ()))),
            section("# Evidence", self._listed(record["evidence"])),
            section("# Anchors", bullets(anchors)),
            *self._closing(record),
        )

    def domain(self, domain: Json) -> str:
        properties = self._properties(domain) | {"timestamp": domain["ratified_at"]}
        properties |= {name: domain[name] for name in ("slug", "status", "trust")}
        members = dict.fromkeys(
            [*(record["id"] for record, _ in self.bound[domain["id"]]), *domain["records"]]
        )
        return page(
            markup.front_matter(properties, plain=("type", "status", "trust", *_TIMES)),
            markup.block(domain["summary"]),
            section("# Paths", bullets(map(markup.code, domain["path_prefixes"]))),
            section("# Parent", self._listed([domain["parent_id"]])),
            section("# Anchored records", self._listed(members)),
            *self._closing(domain),
        )

    def entity(self, entity: Json) -> str:
        properties = self._properties(entity) | {"type": "code-entity", "description": None}
        properties |= {"name": one_line(entity["title"]), "file_path": one_line(entity["file_path"] or "")}
        records = (f"{self._mention(record)} - {relation}" for record, relation in self.bound[entity["id"]])
        return page(
            markup.front_matter(properties, plain=["type"]), section("# Anchored records", bullets(records))
        )

    def _target(self, record: Json, binding: Json) -> Json:
        """The page of what a binding names: a domain's, or else the entity's, where its code is today."""
        if binding["tier"] == schema.DOMAIN_TIER and binding["name"] in self.by_label:
            return self.by_label[binding["name"]]
        uid = binding["entity_id"]
        today = next((anchor for anchor in record["anchors"] if anchor["entity_id"] == uid), binding)
        entity = {"type": "entity", "id": uid, "title": today["name"], "file_path": today["file_path"]}
        return self.entities.setdefault(uid, entity)

    def _of(self, type: str) -> list[Json]:
        return [item for item in self.items.values() if item["type"] == type]

    def _properties(self, item: Json) -> Json:
        title = one_line(item["title"])
        return {
            "type": item["type"],
            "title": title,
            "description": _description(item),
            "id": item["id"].lower(),
        }

    def _mention(self, item: Json) -> str:
        status = item.get("status", "accepted")
        return _link(item) if status == "accepted" else f"{_link(item)} ({status})"

    def _listed(self, ids: Iterable[str]) -> str:
        return bullets(self._mention(self.items[uid]) for uid in ids if uid in self.items)

    def _closing(self, item: Json) -> list[str]:
        successor = "Superseded by" if item["status"] == "superseded" else "Successor:"
        links = [("Supersedes", item["supersedes"]), *((successor, uid) for uid in item["superseded_by"])]
        history = (f"{label} {self._mention(self.items[uid])}" for label, uid in links if uid in self.items)
        origin = {name: item["provenance"][name] for name in ("source", "ref", "author")}
        return [
            section("# History", bullets(history)),
            section(
                "# Provenance",
                bullets(f"{name}: {markup.inline(text)}" for name, text in origin.items() if text),
            ),
        ]
