"""The export's database under a Notion page. It is known by its columns, so people may rename it."""

from typing import NamedTuple

from memory.exchange.notion import pages
from memory.exchange.notion.client import Client, NotionError
from memory.store.encoding import Json


class Row(NamedTuple):
    page: str
    digest: str


def find(client: Client, parent: str) -> Json | None:
    """Its data source. Other databases on the page are only read."""
    for block in client.children(parent):
        if block["type"] == "child_database":
            for listed in _data_sources(client, block["id"]):
                source = client.get(f"data_sources/{listed['id']}")
                if pages.ID in source["properties"]:
                    _check_columns(source)
                    return source
    return None


def create(client: Client, parent: str, title: str) -> Json:
    """Without the relations, which need the data source's own id: `complete` adds them."""
    columns: Json = {name: {kind: {}} for name, kind in pages.COLUMNS.items() if name not in pages.RELATIONS}
    body = {
        "parent": {"type": "page_id", "page_id": parent},
        "title": pages.rich_text(title),
        "description": pages.rich_text(
            "Written by `sidegraph export notion`. Edits here do not reach the store."
        ),
        "initial_data_source": {"properties": {"Name": {"title": {}}, **columns}},
    }
    return client.get(f"data_sources/{client.create('databases', body)['data_sources'][0]['id']}")


def complete(client: Client, source: Json) -> None:
    """Add the columns that it lacks."""
    itself = {"data_source_id": source["id"], "type": "single_property", "single_property": {}}
    lacking = {
        name: {kind: itself if kind == "relation" else {}}
        for name, kind in pages.COLUMNS.items()
        if name not in source["properties"]
    }
    if lacking:
        client.update(f"data_sources/{source['id']}", {"properties": lacking})


def rows(client: Client, source: Json) -> dict[str, Row]:
    """By the records' ids. Of a page that someone duplicated, the original counts."""
    found: dict[str, Row] = {}
    for page in client.rows(source["id"]):
        if uid := pages.plain_text(page["properties"].get(pages.ID)).strip():
            found.setdefault(uid, Row(page["id"], pages.plain_text(page["properties"].get(pages.DIGEST))))
    return found


def _data_sources(client: Client, database: str) -> list[Json]:
    try:
        return list(client.get(f"databases/{database}")["data_sources"])
    except NotionError as error:
        # A linked view is listed as a database too, and the API does not open one.
        if error.status in (400, 404):
            return []
        raise


def _check_columns(source: Json) -> None:
    for name, kind in pages.COLUMNS.items():
        if (present := source["properties"].get(name, {"type": kind})["type"]) != kind:
            raise NotionError(
                f"The database's column `{name}` is of the type {present}, and the export writes {kind}.",
                fix="Rename that column in Notion, and the export adds its own again.",
            )
