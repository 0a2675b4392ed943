"""Decisions and facts as CSV, in which no cell is a formula."""

import csv
import io
import re

from memory.exchange.exports.selection import Selection
from memory.recall.text import printable
from memory.store.encoding import Json

COLUMNS = (
    *("id", "type", "kind", "title", "status", "trust", "flags", "audience"),
    *("context", "choice", "rejected", "consequences", "source", "author", "valid_from", "valid_to"),
    *("anchors", "domains", "labels", "supersedes", "superseded_by", "supports"),
)
# With the full-width signs, which some editions of Excel take for the same.
_FORMULA = re.compile("\t|[\\s\ufeff\u200b]*[-+=@\uff0d\uff0b\uff1d\uff20]")
# Where the list separator is `;`, Excel also starts a cell at each of these, inside quotes too.
_INNER_FORMULA = re.compile(r'(?<=[;\t\n])(?=[ "]{0,40}(?:[=@]|[-+][^\n;\t]{0,500}(?:\w\(|\|)))')


def text(selection: Selection) -> str:
    out = io.StringIO()
    writer = csv.writer(out, quoting=csv.QUOTE_ALL)
    writer.writerow(COLUMNS)
    for record in selection.records:
        values = _values(selection, record)
        writer.writerow(cell(values.get(name)) for name in COLUMNS)
    return out.getvalue()


def cell(value: str | list[str] | None) -> str:
    """An apostrophe tells a spreadsheet that what follows is text."""
    shown = printable("\n".join(value) if isinstance(value, list) else value or "")
    return _INNER_FORMULA.sub("'", f"'{shown}" if _FORMULA.match(shown) else shown)


def _values(selection: Selection, record: Json) -> Json:
    return record | {
        "author": record["provenance"]["author"],
        "anchors": [anchor["place"] for anchor in record["anchors"]],
        "domains": [selection.by_id[uid]["slug"] for uid in record["domains"]],
    }
