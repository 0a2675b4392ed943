"""Bringing a Notion database up to a selection. What was sent is noted in Notion, so any clone can go on."""

import hashlib
from dataclasses import dataclass, field
from itertools import pairwise

from memory import progress
from memory.exchange.exports.selection import Selection
from memory.exchange.notion import database, pages
from memory.exchange.notion.client import Client, NotionError, encoded
from memory.exchange.notion.database import Row
from memory.recall.text import one_line
from memory.store.encoding import Json

_NOT_SENT = "unfinished"


@dataclass
class Outcome:
    """The ids of records."""

    created: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    unchanged: int = 0
    left: list[str] = field(default_factory=list)  # They have a page, and are not in the selection.


def export(client: Client, selection: Selection, parent: str, *, dry_run: bool = False) -> Outcome:
    try:
        return _export(client, selection, parent, dry_run)
    except (KeyError, IndexError, TypeError, AttributeError) as error:
        raise NotionError(
            f"Notion's answer is not of the form that its API documents ({type(error).__name__}: {error})."
        ) from error


def _export(client: Client, selection: Selection, parent: str, dry_run: bool) -> Outcome:
    source = database.find(client, parent)
    before = database.rows(client, source) if source else {}
    if not dry_run:
        source = source or database.create(
            client, parent, one_line(f"{selection.repository.name} memory", 200)
        )
        database.complete(client, source)
    writer = _Writer(client, selection, source["id"] if source else "", before, dry_run)
    with progress.step("Sending to Notion") as report:
        for number, record in enumerate(selection.records):
            report(number, len(selection.records))
            writer.write(record)
    # A link to a later record could not be set before that had a page.
    for record in selection.records:
        if record["supersedes"] or record.get("supports"):
            writer.write(record)
    ids = [record["id"] for record in selection.records]
    created = [uid for uid in ids if uid not in before]
    updated = [uid for uid in ids if uid in before and writer.rows[uid] != before[uid]]
    return Outcome(created, updated, len(ids) - len(created) - len(updated), sorted(before.keys() - set(ids)))


class _Writer:
    def __init__(
        self, client: Client, selection: Selection, source: str, rows: dict[str, Row], dry_run: bool
    ) -> None:
        self.client, self.selection, self.source, self.dry_run = client, selection, source, dry_run
        self.rows = dict(rows)
        self.pages = {uid: row.page for uid, row in rows.items()}

    def write(self, record: Json) -> None:
        """A page gets its digest last, so one that was left half written is finished by the next export."""
        domains = (self.selection.by_id[uid]["slug"] for uid in record["domains"])
        properties, texts = pages.properties(record, domains, self.pages), pages.sections(record)
        row = self.rows.get(record["id"])
        of_texts = _digest(texts)
        digest = f"{_digest(properties)}-{of_texts}"
        if row and row.digest == digest:
            return
        if self.dry_run:
            page = row.page if row else _NOT_SENT
        elif row is None:
            page = self._create(properties, texts, digest)
        else:
            page = row.page
            if not row.digest.endswith(f"-{of_texts}"):
                self._rewrite(page, texts)
            self.client.update(
                f"pages/{page}", {"properties": properties | {pages.DIGEST: pages.text_value(digest)}}
            )
        self.rows[record["id"]], self.pages[record["id"]] = Row(page, digest), page

    def _create(self, properties: Json, texts: dict[str, str], digest: str) -> str:
        batches = list(pages.blocks(texts))
        body = {
            "parent": {"type": "data_source_id", "data_source_id": self.source},
            "properties": properties | {pages.DIGEST: pages.text_value(_NOT_SENT if batches[1:] else digest)},
            "children": batches[0] if batches else [],
        }
        page: str = self.client.create("pages", body)["id"]
        for batch in batches[1:]:
            self.client.append(page, batch)
        if batches[1:]:
            self.client.update(f"pages/{page}", {"properties": {pages.DIGEST: pages.text_value(digest)}})
        return page

    def _rewrite(self, page: str, texts: dict[str, str]) -> None:
        """Only the paragraph under each of our headings changes. What people added to the page stays."""
        ours: dict[str, Json] = {}
        for above, block in pairwise(self.client.children(page)):
            heading = pages.plain_text(above.get("heading_2"))
            if heading in pages.HEADINGS and block["type"] == "paragraph":
                ours.setdefault(heading, block)
        for heading, block in ours.items():
            if pages.plain_text(block["paragraph"]) != (text := texts.get(heading, "")):
                self.client.update(f"blocks/{block['id']}", {"paragraph": pages.text_value(text)})
        for batch in pages.blocks({heading: text for heading, text in texts.items() if heading not in ours}):
            self.client.append(page, batch)


def _digest(value: Json) -> str:
    return hashlib.sha256(encoded(value)).hexdigest()[:12]
