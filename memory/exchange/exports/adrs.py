"""Decisions as ADRs in MADR form. `import --docs` reads them back as the same records."""

import re
from collections.abc import Callable, Iterator
from string import Template
from typing import Any

import yaml

from memory import progress
from memory.errors import InvalidInput
from memory.exchange.documents import exported
from memory.exchange.documents.outline import PARSER
from memory.exchange.documents.vocabulary import folded
from memory.exchange.exports.markup import inline
from memory.exchange.exports.selection import Selection
from memory.recall.text import echo, fence_for, one_line
from memory.store.encoding import Json
from memory.store.schema import TEXTS

INDEX = "index.md"
# With no running number in a name, a record that arrives with an early date renames no other file.
FILENAME = "{date}-{slug}.md"
_FACTS = ("id", "kind", "status", "valid_from", "valid_to", "supersedes", "source")
_PLACEHOLDER = re.compile(r"\{(id|slug|date|number)(?::0?(\d)d)?\}")
_ACTIVE = {"heading_open", "html_block", "html_inline", "image", "hr"}
_SLUG_CHARACTERS = 60
_Dumper = getattr(yaml, "CSafeDumper", yaml.SafeDumper)


def files(selection: Selection, *, filename: str = FILENAME, template: str = "") -> dict[str, str]:
    """By relative path. A template takes the place of the MADR body."""
    paths = paths_of(selection, filename)
    write = _body if not template else _from_template(template)
    written = {INDEX: _index(selection, paths)}
    with progress.step("Writing ADRs") as report:
        for done, record in enumerate(selection.decisions):
            report(done, len(paths))
            parts = (
                _front_matter(record, paths, is_madr=not template),
                write(record),
                _more(record, selection, paths),
            )
            written[paths[record["id"]]] = "\n\n".join(filter(None, parts)) + "\n"
    return written


def paths_of(selection: Selection, filename: str = FILENAME) -> dict[str, str]:
    """Each decision's file, by id. Where two would share a name, the later has its id too."""
    if not re.fullmatch(r"\w[\w.-]{0,150}\.md", _PLACEHOLDER.sub("x", filename)) or "{" not in filename:
        raise InvalidInput(
            f"`{echo(filename)}` is not a pattern for file names.",
            fix="Give a name that ends in .md, with {id}, {slug}, {date} or {number:04d} in it.",
        )
    paths, taken = {}, {INDEX}
    for number, record in enumerate(selection.decisions, 1):
        path = _filled(filename, record, number)
        if path.casefold() in taken:
            path = f"{path.removesuffix('.md')}-{record['id']}.md"
        taken.add(path.casefold())
        paths[record["id"]] = path
    return paths


def _filled(filename: str, record: Json, number: int) -> str:
    slug = "-".join(re.findall(r"[a-z0-9]+", folded(record["title"])))[:_SLUG_CHARACTERS].strip("-")
    date = record["valid_from"][:10].replace("-", "")
    values = {"id": record["id"], "slug": slug or "decision", "date": date, "number": str(number)}
    return _PLACEHOLDER.sub(lambda found: values[found[1]].zfill(int(found[2] or 0)), filename)


def _front_matter(record: Json, paths: dict[str, str], *, is_madr: bool) -> str:
    status = record["status"]
    if status == "superseded" and record["superseded_by"]:
        status = f"superseded by {paths[record['superseded_by'][-1]]}"
    about = {
        **{name: record[name] for name in ("id", "kind", "valid_from", "valid_to", "supersedes", "layer")},
        "scope": record["scope"] != "repo" and record["scope"],
        # The heading holds the title, unless that cannot be one line.
        "title": record["title"] != one_line(record["title"]) and record["title"],
        "anchors": [anchor["place"] for anchor in record["anchors"]],
        "labels": [label for label in record["labels"] if not label.startswith("domain:")],
        "form": not is_madr and "template",
    }
    settings: dict[str, Any] = {"status": status, "date": record["valid_from"][:10]}
    settings[exported.KEY] = {name: value for name, value in about.items() if value}
    # In double quotes, no line of a value can be the one that ends the front matter.
    style = (
        '"' if any("\n" in text for text in (record["title"], *about["anchors"], *about["labels"])) else None
    )
    text = yaml.dump(
        settings, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=10**6, default_style=style
    )
    return f"---\n{text}---"


def _body(record: Json) -> str:
    sections = (
        f"{heading}\n\n{_block(record[name])}" for name, heading in exported.HEADINGS.items() if record[name]
    )
    return "\n\n".join((f"# {inline(record['title'])}", *sections))


def _from_template(text: str) -> Callable[[Json], str]:
    template = Template(text.replace("\r\n", "\n").strip())
    used = set(template.get_identifiers())
    if not template.is_valid() or not set(TEXTS) <= used <= {*TEXTS, *_FACTS}:
        raise InvalidInput(
            f"A template must have each of ${', $'.join(TEXTS)}, and may have ${', $'.join(_FACTS)}.",
            fix="Add what is missing, remove any other name, and write a plain dollar sign as $$.",
        )
    return lambda record: template.substitute(
        {name: _block(record[name] or "") for name in TEXTS[1:]}
        | {name: inline(record[name] or "") for name in ("title", *_FACTS)}
    )


def _more(record: Json, selection: Selection, paths: dict[str, str]) -> str:
    def link(uid: str) -> str:
        return f"[{inline(selection.by_id[uid]['title'])}]({paths[uid]})"

    relation = "Superseded by" if record["status"] == "superseded" else "A change was proposed in"
    lines = [
        *(f"Supersedes {link(uid)}" for uid in (record["supersedes"],) if uid in paths),
        *(f"{relation} {link(uid)}" for uid in record["superseded_by"] if uid in paths),
        *(f"Code: {inline(anchor['place'])}" for anchor in record["anchors"]),
        *(
            f"Evidence: {inline(fact['title'])} ({inline(fact['source'])})"
            for fact in map(selection.by_id.__getitem__, record["evidence"])
            if fact["status"] == "accepted" and not fact["valid_to"]
        ),
    ]
    return "\n".join((f"{exported.MORE}\n", *(f"* {line}" for line in lines))) if lines else ""


def _index(selection: Selection, paths: dict[str, str]) -> str:
    rows = (
        f"| {each['valid_from'][:10]} | [{inline(each['title'])}]({paths[each['id']]}) | {each['status']} |"
        for each in selection.decisions
    )
    return "\n".join(("# Decision log\n", "| Date | Decision | Status |", "|---|---|---|", *rows, ""))


def _block(text: str) -> str:
    """As it is, unless it would reach beyond its section, load something, or hide something."""
    if not any(_dangers(text)):
        return text
    fence = fence_for(text)
    return f"{fence}{exported.VERBATIM}\n{text}\n{fence}"


def _dangers(text: str) -> Iterator[bool]:
    definitions: dict[str, Any] = {}
    # An open fence or comment would swallow the heading after it.
    tokens = PARSER.parse(f"{text}\n\n# End", definitions)
    yield [token.type for token in tokens[-3:-2]] != ["heading_open"]
    yield text != text.strip() or exported.VERBATIM in text or bool(definitions)
    yield bool(re.search(r"(?i)\]\(\s*<?(?!https?:|mailto:)[a-z][\w+.-]*:|(?:^|\n)#", text))
    for token in tokens[:-3]:
        yield any(each.type in _ACTIVE for each in (token, *(token.children or ())))
