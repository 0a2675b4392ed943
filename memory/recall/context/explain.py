"""What the caller must know to judge an answer: how its seeds were read, and why something is missing."""

from collections import Counter

from memory.graph.languages import language_of
from memory.graph.places import Place, Target
from memory.models import Domain
from memory.recall import records
from memory.recall.anchored import fullest_first
from memory.recall.context.findings import Findings
from memory.recall.refs import MOST_CANDIDATES, Resolution
from memory.recall.seeds import Reading, folders
from memory.recall.seeds.reading import REMOVED, UNLISTED, Folder
from memory.recall.text import counted, echo, one_line, some_of

_PATH = 200
_MOST_PATHS = 4
_ADVICE = {
    "outside-repository": "Give a path from the repository's root.",
    "file-not-found": "If it is new, it has no records yet; if not, check the spelling and the branch.",
    "name-not-in-file": "If it is new, it has no records yet; if not, give the file alone for its symbols.",
    "name-not-found": "Check the spelling, or give the file that it is in.",
}


def blocks(findings: Findings, *, is_empty: bool) -> dict[str, list[str]]:
    """Lines by heading, each list with the most important first."""
    readings = findings.readings
    doubtful_first = sorted(readings, key=lambda each: (each.literal.problem != "ambiguous", not each.guess))
    damaged = records.problems(findings.code.repository)
    found = {
        "## How your seeds were read": _items(doubtful_first, [*map(_how_read, doubtful_first)]),
        "## Not in the code graph": _items(readings, [_not_in_graph(findings, each) for each in readings]),
        "## Damaged store files": [one_line(f"- {item['path']}: {item['cause']}.") for item in damaged],
        "## Why this is empty": _why_empty(findings) if is_empty else [],
        "## Nearest anchored": [] if is_empty else _nearest(findings),
    }
    return {heading: lines for heading, lines in found.items() if lines}


def _items(readings: list[Reading], texts: list[str]) -> list[str]:
    return [
        f"- {echo(each.ref)}: {one_line(text, 1000)}"
        for each, text in zip(readings, texts, strict=True)
        if text
    ]


def _how_read(reading: Reading) -> str:
    meant = reading.meant
    if meant.problem == "ambiguous":
        return f"ambiguous, so not read: {meant.explain()}. Give one of them."
    parts = []
    if reading.guess:
        parts.append(f"read as {_shown(meant.place)} (a guess: {reading.why})")
    elif not meant.problem and reading.ref.path.rstrip("/") != meant.place.path:
        parts.append(f"read as {_shown(meant.place)}")
    elif meant.problem == "name-not-found" or (_may_be_a_name(meant) and not reading.why):
        parts.append("matches no symbol and no file")
    if reading.folder:
        parts.append(_directory(meant.place.path, reading.folder))
    return "; ".join(parts) + "." if parts else ""


def _directory(path: str, folder: Folder) -> str:
    size = f"a directory of {counted(len(folder.files), 'file')}"
    if not folder.read:
        return f"{size}, too many to read (over {folders.MOST_FILES}). Give one of: {_children(path, folder)}"
    names = ", ".join(file.removeprefix(f"{path}/") for file in folder.read)
    if len(folder.read) == len(folder.files):
        return f"{size}, read as {names}"
    unread = [file for file in fullest_first(folder.records) if file not in folder.read]
    rest = (
        f"Not read, and with records: {some_of(unread, _MOST_PATHS)}"
        if unread
        else "The others have no record in force"
    )
    return f"{size}, read as the {len(folder.read)} with the most records: {names}. {rest}"


def _children(path: str, folder: Folder) -> str:
    """What is directly in it, the fullest first."""
    held: Counter[str] = Counter()
    for file in folder.files:
        name, slash, _ = file.removeprefix(f"{path}/").partition("/")
        held[f"{path}/{name}{slash}"] += folder.records.get(file, 0)
    children = [
        f"{child} ({counted(held[child], 'record')})" if held[child] else child
        for child in fullest_first(held)
    ]
    return some_of(children, MOST_CANDIDATES)


def _not_in_graph(findings: Findings, reading: Reading) -> str:
    meant = reading.meant
    if not meant.problem:
        return _unparsed(findings, meant) if meant.target is Target.FILE else ""
    if meant.problem == "ambiguous":
        return ""
    if reading.why == UNLISTED:
        return f"{UNLISTED}. Name a file of the project."
    place = f"{_shown(meant.place)}: " if meant.place.path and str(meant.place) != str(reading.ref) else ""
    if reading.why == REMOVED:
        return f"{place}{REMOVED}. Name what took its place."
    known = f" Note: {reading.why}." if reading.why and not reading.guess else ""
    return f"{place}{meant.explain()}. {_ADVICE[meant.problem]}{known}"


def _unparsed(findings: Findings, seed: Resolution) -> str:
    """A file with records needs no excuse."""
    code, path = findings.code, seed.place.path
    if path in findings.found.remembered:
        return ""
    if not code.tree.outline(path).language:
        cause = (
            "is binary, minified or too large" if code.tree.parses.handles(path) else "is of no parsed type"
        )
    elif code.tree.parses.handles(path) and not code.is_graphed(path):
        cause = "is under `graph.ignore` in config.toml"
    else:
        return ""
    return f"the file exists, but {cause}. Records can still be anchored to it."


def _why_empty(findings: Findings) -> list[str]:
    readings, repository = findings.readings, findings.code.repository
    if not readings:
        return ["No seed was given. Name the files or symbols of your task.", *_domains(findings)]
    if not any(findings.budgets):
        return ["Both budgets are 0. Raise one."]
    if findings.found.untrusted:
        return ["Only reviewed records were asked for, and none of these is.", *_nearest(findings)]
    if findings.nearest:
        return _nearest(findings)
    if all(each.meant.problem or (each.folder and not each.folder.read) for each in readings):
        return ["No seed was read as a file or a symbol, so records on your task may have been missed."]
    if not records.rows(repository).exists():
        return ["The store has no records yet. `propose_decisions` adds the first."]
    return ["No current record is anchored to what was read."]


def _domains(findings: Findings) -> list[str]:
    domains = Domain.objects.filter(repository=findings.code.repository, status="accepted")
    lines = []
    for domain in sorted(domains, key=lambda domain: (domain.slug, domain.uid)):
        paths = [*domain.path_prefixes, *(seed["file_path"] for seed in domain.seed_anchors)]
        where = f" [{some_of(list(dict.fromkeys(filter(None, paths))), _MOST_PATHS)}]" if any(paths) else ""
        lines.append(one_line(f"- {domain.slug}: {one_line(domain.title, 80)}{where}", 400))
    return ["The project's domains, with the paths to ask about:", *lines] if lines else []


def _nearest(findings: Findings) -> list[str]:
    return [
        f"No current record is anchored to {echo(path, _PATH)}. Nearest anchored: "
        + one_line(
            ", ".join(f"{file.path} ({file.tie}, {counted(file.records, 'record')})" for file in files)
        )
        + "."
        for path, files in findings.nearest.items()
    ]


def _may_be_a_name(seed: Resolution) -> bool:
    """`Cart.total` has the form of a file's name."""
    return (
        seed.problem == "file-not-found" and "/" not in seed.place.path and not language_of(seed.place.path)
    )


def _shown(place: Place) -> str:
    """A place that was not found holds what the caller typed."""
    return echo(place, 2 * _PATH)
