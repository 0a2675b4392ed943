"""A record as a Notion page, within Notion's limits. Its text is sent as plain text, never as markup."""

from collections.abc import Iterable, Iterator, Mapping

from memory import limits
from memory.exchange.notion.client import encoded
from memory.recall.text import one_line, printable
from memory.store.encoding import Json

TEXT_UNITS = 2000  # Of UTF-16, as Notion counts.
ARRAY_ITEMS = 100
# Of the 500 KB that a request may have, this much is for blocks. The rest is for the properties.
BLOCKS_BYTES = 400_000
_NAME_CHARACTERS = 50  # An option's name may have 100 units, and a character takes up to two.

ID, DIGEST = "Sidegraph ID", "Sidegraph digest"
RELATIONS = ("Supersedes", "Supports")
COLUMNS = {
    **dict.fromkeys(("Kind", "Status", "Trust"), "select"),
    **dict.fromkeys(("Flags", "Tags", "Domains"), "multi_select"),
    **dict.fromkeys(("From", "Until"), "date"),
    **dict.fromkeys(("Code", ID, DIGEST), "rich_text"),
    **dict.fromkeys(RELATIONS, "relation"),
}
_TEXTS = {
    "context": "Context",
    "choice": "Choice",
    "rejected": "Rejected options",
    "consequences": "Consequences",
}
_TEXTS |= {"statement": "Statement"}
HEADINGS = ("Title", *_TEXTS.values(), "Source", "Anchors")


def properties(record: Json, domains: Iterable[str], pages: Mapping[str, str]) -> Json:
    """All but the digest. `pages` has the page of each record that has one so far."""
    tags = (label.removeprefix("tag:") for label in record["labels"] if label.startswith("tag:"))
    places = ", ".join(anchor["place"] for anchor in record["anchors"])
    return {
        "title": {"title": rich_text(_title(record))},  # The title column's id, whatever it is called.
        "Kind": {"select": {"name": record["kind"] or record["type"]}},
        "Status": {"select": {"name": record["status"]}},
        "Trust": {"select": {"name": record["trust"]}},
        "Flags": _options(record["flags"]),
        "Tags": _options(tags),
        "Domains": _options(domains),
        "From": _date(record["valid_from"]),
        "Until": _date(record["valid_to"]),
        "Code": text_value(one_line(places, TEXT_UNITS // 2)),
        ID: text_value(record["id"]),
        "Supersedes": _relation([record["supersedes"]], pages),
        "Supports": _relation(record.get("supports", ()), pages),
    }


def sections(record: Json) -> dict[str, str]:
    """The texts of the page, by their headings. Each is one block, so it can be replaced in place."""
    is_fact = record["type"] == "fact"
    anchors = (
        anchor["place"] + ("" if anchor["state"] in ("live", "moved") else f" ({anchor['state']})")
        for anchor in record["anchors"]
    )
    texts = {
        "Title": "" if is_fact or _title(record) == one_line(record["title"]) else record["title"],
        **{heading: record.get(field) for field, heading in _TEXTS.items()},
        "Source": "\n".join(filter(None, (record["source"], (record.get("referent") or {}).get("url")))),
        "Anchors": "\n".join(anchors),
    }
    return {heading: _bounded(printable(text)) for heading, text in texts.items() if text}


def blocks(texts: Mapping[str, str]) -> Iterator[list[Json]]:
    """In batches that each fit one request."""
    batch: list[Json] = []
    for heading, text in texts.items():
        pair = [
            {"type": "heading_2", "heading_2": text_value(heading)},
            {"type": "paragraph", "paragraph": text_value(text)},
        ]
        if batch and len(encoded(batch + pair)) > BLOCKS_BYTES:
            yield batch
            batch = []
        batch += pair
    if batch:
        yield batch


def text_value(text: str) -> Json:
    return {"rich_text": rich_text(text)}


def plain_text(value: Json | None) -> str:
    """Of a property or a block that Notion sent."""
    return "".join(piece["plain_text"] for piece in (value or {}).get("rich_text", ()))


def rich_text(text: str) -> list[Json]:
    pieces = []
    while text:
        # Half a character at the end is dropped here, and begins the next piece whole.
        piece = text[:TEXT_UNITS].encode("utf-16-le")[: TEXT_UNITS * 2].decode("utf-16-le", "ignore")
        pieces.append({"type": "text", "text": {"content": piece}})
        text = text[len(piece) :]
    return pieces


def _title(record: Json) -> str:
    return one_line(record["title"], 300)


def _bounded(text: str) -> str:
    """No field of a record is longer. A list of anchors can be."""
    return text if len(text) <= limits.TEXT_BYTES else text[: limits.TEXT_BYTES] + "…"


def _options(names: Iterable[str]) -> Json:
    """Notion refuses a comma in a name, and two names that differ only in case."""
    cleaned = {one_line(name.replace(",", " ").lower(), _NAME_CHARACTERS) for name in names} - {""}
    return {"multi_select": [{"name": name} for name in sorted(cleaned)[:ARRAY_ITEMS]]}


def _date(moment: str | None) -> Json:
    return {"date": {"start": moment[:10]} if moment else None}


def _relation(ids: Iterable[str], pages: Mapping[str, str]) -> Json:
    return {"relation": [{"id": pages[uid]} for uid in ids if uid in pages][:ARRAY_ITEMS]}
