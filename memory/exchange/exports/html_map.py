"""A map of the memory as one HTML file, which can load nothing and runs only its own script."""

import base64
import hashlib

from django.template.loader import render_to_string

from memory.exchange.exports.selection import Selection
from memory.recall.text import printable
from memory.store.encoding import Json
from memory.store.schema import SECTIONS

_TEXTS = ("title", "source", *SECTIONS)
_AS_THEY_ARE = ("id", "status", "trust", "flags", "supersedes", "supports", "domains")


def page(selection: Selection, network: Json) -> str:
    """Of the records that `network` has as nodes."""
    problems = {node["id"]: node["problem"] for node in network["nodes"]}
    data = {
        "records": [
            _record(each, problems[each["id"]]) for each in selection.records if each["id"] in problems
        ],
        "domains": [
            {"id": each["id"], "title": printable(each["title"]), "summary": printable(each["summary"])}
            for each in selection.domains
        ],
        "audience": selection.audience,
        "truncated": network["stats"]["truncated"],
    }
    context: Json = {"data": data}
    for name, template in (("style", "exports/map.css"), ("script", "exports/map.js")):
        text = context[name] = render_to_string(template)
        context[f"{name}_hash"] = base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
    return render_to_string("exports/map.html", context)


def _record(record: Json, has_problem: bool) -> Json:
    return {
        **{name: printable(record[name]) for name in _TEXTS if record.get(name)},
        **{name: record[name] for name in _AS_THEY_ARE if record.get(name)},
        "kind": record["kind"] or "fact",
        "author": printable(record["provenance"]["author"] or ""),
        "from": record["valid_from"][:10],
        "until": (record["valid_to"] or "")[:10],
        "problem": has_problem,
        "labels": [printable(label) for label in record["labels"] if not label.startswith("domain:")],
        "anchors": [
            {
                "path": printable(anchor["file_path"] or ""),
                "place": printable(anchor["place"]),
                "folder": anchor["target"] in ("directory", "repository"),
                "state": "drifted" if anchor["drifted"] else anchor["state"],
            }
            for anchor in record["anchors"]
        ],
    }
