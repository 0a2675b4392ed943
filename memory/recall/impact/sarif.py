"""An impact report as SARIF 2.1.0, which code review tools show beside the changed lines."""

import hashlib
import re
from importlib.metadata import version
from urllib.parse import quote

from memory.recall.impact.wording import what_happened, why_called
from memory.recall.text import one_line
from memory.recall.window import closing_lines
from memory.store.encoding import Json

SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_UNCONFIRMED, _TOUCHED, _CALLER = "unconfirmed-constraint", "touched-record", "constraint-on-caller"
# By id: its level, what it finds, and what to do.
_RULES = {
    _UNCONFIRMED: (
        "error",
        "Code with a constraint on it has changed, and no person has confirmed the constraint.",
        "A person runs `sidegraph confirm ID` if it still holds, or `sidegraph retire ID`, and commits that.",
    ),
    _CALLER: (
        "warning",
        "Changed code is used by code that has a constraint on it.",
        "Check that the caller still keeps to its constraint. `sidegraph show ID` has all of it.",
    ),
    _TOUCHED: (
        "note",
        "Code with a record on it has changed, moved or gone.",
        "Check that the record is still true. `sidegraph show ID` has all of it.",
    ),
}


def as_sarif(report: Json) -> Json:
    results = [
        _result(report, record, touch, what_happened(touch))
        for record in report["records"]
        for touch in record["touches"]
    ]
    results += [
        _result(report, record, call, why_called(call))
        for record in report["on_callers"]
        for call in record["calls"]
    ]
    rules = [
        {
            "id": name,
            "name": name.title().replace("-", ""),
            "shortDescription": {"text": about},
            "fullDescription": {"text": f"{about} {remedy}"},
            "help": {"text": remedy},
            "defaultConfiguration": {"level": level},
        }
        for name, (level, about, remedy) in _RULES.items()
    ]
    notes = [
        {"level": "warning", "message": _message(line)} for line in closing_lines(report["completeness"])
    ]
    run = {
        "tool": {"driver": {"name": "Sidegraph", "version": version("sidegraph-site"), "rules": rules}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notes}],
        "results": results,
        "properties": {name: report[name] for name in ("base", "head", "completeness")},
    }
    return {"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}


def _result(report: Json, record: Json, change: Json, reason: str) -> Json:
    needs_a_person = record.get("remedy") and change["change"] != "moved"
    rule = _CALLER if "calls" in record else _UNCONFIRMED if needs_a_person else _TOUCHED
    advice = ": ".join(
        filter(None, (one_line(record["title"], 200), one_line(record.get("choice", ""), 400)))
    )
    text = f"{reason}. {(record['kind'] or 'fact').capitalize()} {record['id']}: {advice}"
    # Tools take paths from the top of the git repository, which the project may lie below.
    uri = quote("/".join(filter(None, (report["root"], change["file_path"]))))
    identity = hashlib.sha256(ascii((record["id"], change["before"])).encode()).hexdigest()[:32]
    return {
        "ruleId": rule,
        "ruleIndex": list(_RULES).index(rule),
        "level": _RULES[rule][0],
        "message": _message(f"{text}\n{record['remedy']}" if needs_a_person else text),
        "locations": [
            {
                "physicalLocation": {
                    "artifactLocation": {"uri": uri, "uriBaseId": "%SRCROOT%"},
                    "region": {"startLine": change["line"]},
                }
            }
        ],
        "partialFingerprints": {"sidegraphRecord/v1": identity},
        "properties": {name: record[name] for name in ("id", "kind", "status", "trust")},
    }


def _message(text: str) -> Json:
    """In SARIF, brackets make a link and braces a placeholder."""
    return {"text": re.sub(r"[{}]", r"\g<0>\g<0>", re.sub(r"[\\\[\]]", r"\\\g<0>", text))}
