"""`export notion`: a one-way, incremental copy of the records in a Notion database."""

import re
from argparse import ArgumentParser
from typing import TYPE_CHECKING, Any, Protocol

from memory import switches
from memory.errors import InvalidInput
from memory.recall.text import counted, echo, one_line, some_of

if TYPE_CHECKING:
    from memory.exchange.exports.selection import Selection

_MOST_NAMED = 10
_PAGE_ID = re.compile(
    r"(?<![0-9a-f])([0-9a-f]{8})-?([0-9a-f]{4})-?([0-9a-f]{4})-?([0-9a-f]{4})-?([0-9a-f]{12})/?$"
)


class Verb(Protocol):
    def say(self, text: str) -> None: ...

    def warn(self, text: str) -> None: ...

    def say_json(self, value: object) -> None: ...


def add_arguments(parser: ArgumentParser) -> None:
    about = "notion: the id or link of the page that holds the database (default: SIDEGRAPH_NOTION_PAGE)"
    parser.add_argument("--page", default="", metavar="PAGE", help=about)


def run(verb: Verb, selection: "Selection", **options: Any) -> int | None:
    from memory.exchange.notion.client import Client
    from memory.exchange.notion.export import export

    parent, dry_run = (
        page_id(options.get("page") or switches.setting("NOTION_PAGE")),
        bool(options.get("dry_run")),
    )
    client = Client()
    outcome = export(client, selection, parent, dry_run=dry_run)
    if options.get("as_json"):
        verb.say_json(
            vars(outcome) | {"withheld": selection.withheld, "requests": client.requests, "dry_run": dry_run}
        )
        return None
    created, updated = counted(len(outcome.created), "page"), f"{len(outcome.updated):,}"
    done = (
        f"Would create {created} and update {updated}"
        if dry_run
        else f"Created {created} and updated {updated}"
    )
    verb.say(f"{done} in Notion; {outcome.unchanged:,} unchanged.")
    if outcome.left:
        ids = one_line(some_of(outcome.left, _MOST_NAMED))
        verb.warn(f"Still in Notion, and not in this export: {ids}. Remove there what must go.")
    return None


def page_id(typed: str) -> str:
    """From an id, with or without its hyphens, or from a page's link."""
    fix = "In Notion, choose `Copy link` on a page that the connection was added to, and pass it as --page."
    if not typed.strip():
        raise InvalidInput("No Notion page is named.", fix=fix)
    if found := _PAGE_ID.search(re.split("[?#]", typed.strip().lower())[0]):
        return "-".join(found.groups())
    raise InvalidInput(f"`{echo(typed)}` is neither a Notion page's id nor its link.", fix=fix)
