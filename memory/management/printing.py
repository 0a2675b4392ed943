"""Records and outcomes as text for a person at a terminal."""

from textwrap import indent

from memory.actions.amendments import Outcome
from memory.actions.binding import Bound
from memory.graph.places import Place
from memory.recall.text import counted, echo, one_line, printable
from memory.store.encoding import Json
from memory.store.schema import SECTIONS


def row(record: Json) -> str:
    flags = "".join(f" [{flag}]" for flag in record["flags"])
    return (
        f"{record['id']}  {record['status']:<10}  {record['trust']:<10}  {record['kind'] or 'fact':<10}  "
        f"{one_line(record['title'], 100)}{flags}"
    )


def in_full(record: Json) -> str:
    referent = record.get("referent")
    facts = {
        "id": record["id"],
        "kind": record["kind"] or "fact",
        "status": ", ".join((record["status"], record["trust"], *record["flags"])),
        "since": record["valid_from"],
        "until": record["valid_to"],
        "author": record["provenance"]["author"],
        "source": record["source"],
        "about": referent and f"{referent['url']} (state {referent['state']})",
        "ratified by": record["ratified_by"],
        "supersedes": record["supersedes"],
        "successors": ", ".join(record["superseded_by"]),
        "supports": ", ".join(record.get("supports", ())),
        "labels": ", ".join(record["labels"]),
        "look again": record["look_again"],
        "drifts when": record["drift_when"] != "any" and record["drift_when"],
    }
    sections = {
        **{name.capitalize(): printable(record.get(name) or "") for name in SECTIONS},
        "Anchors": "\n".join(map(_anchor, record["anchors"])),
        "Evidence": "\n".join(map(row, record["evidence"])),
        "History": "\n".join(map(_event, record["events"])),
    }
    header = "\n".join(f"{name + ':':<13}{one_line(value)}" for name, value in facts.items() if value)
    bodies = (f"{name}\n{indent(text, '  ')}" for name, text in sections.items() if text.strip())
    return "\n\n".join((one_line(record["title"]), header, *bodies))


def _anchor(anchor: Json) -> str:
    place = Place(anchor["file_path"] or "", anchor["name"] if anchor["target"] == "symbol" else "")
    lines = [one_line(f"{place} ({anchor['state']})")]
    for move in anchor.get("moves", ()):
        commit = f", in {move['commit'][:10]}" if move["commit"] else ""
        lines.append(
            "  "
            + one_line(
                f"{move['from']} -> {move['to']}: {move['why']} ({move['confidence']:.0%} sure{commit})"
            )
        )
    lines += [f"  candidate: {one_line(candidate)}" for candidate in anchor.get("candidates", ())]
    if anchor["drifted"]:
        commits = anchor["commits_since"]
        since = (
            "an unknown number of commits"
            if commits is None
            else counted(commits, "commit")
            if commits
            else "uncommitted edits"
        )
        lines.append(f"  Its code has changed, in {since}.")
        lines.append(
            indent(printable(anchor["diff"] or "The earlier code is not in this clone.").rstrip(), "    ")
        )
    return "\n".join(lines)


def _event(event: Json) -> str:
    told = (event.get("verdict") or event.get("action"), event.get("other"), event.get("due"))
    what = " ".join(filter(None, (event["type"], *told)))
    who = f"{event['by'] or 'someone'} ({event['via']})" if event["via"] else event["by"] or "someone"
    return one_line(
        f"{event['at'][:16]} {what} by {who}" + (f": {event['reason']}" if event["reason"] else "")
    )


def anchor_lines(anchors: list[Bound]) -> list[str]:
    lines = []
    for bound in anchors:
        resolution = bound.resolution
        if not resolution.problem:
            lines.append(f"Anchored to {resolution.place}")
        else:
            what = "is kept, as an orphan" if resolution.is_usable else "was not written"
            lines.append(f"The anchor {echo(resolution.ref)} {what}: {resolution.explain()}.")
    return [one_line(line) for line in lines]


def outcome(result: Outcome, done: str) -> str:
    headline = {"done": [f"{done} {result.record_id}."], "unchanged": [f"{result.record_id} is so already."]}
    return "\n".join((*headline.get(result.status, ()), *anchor_lines(result.anchors), *result.notes))
