"""One domain: its parts, its central code, and its records."""

import difflib
import json

from django.db.models import Q

from memory.models import Binding, Domain, Record, Repository
from memory.recall import domains
from memory.recall.briefing.notes import found_anchors, served
from memory.recall.gaps import in_store
from memory.recall.orientation.overview import gaps_of
from memory.recall.orientation.survey import survey
from memory.recall.text import one_line
from memory.recall.traversal.met import brief, line_of
from memory.recall.window import Window
from memory.store import schema
from memory.store.encoding import Json
from memory.store.standing import TRUST_WEIGHTS
from memory.sync import freshness
from memory.sync.code import Code
from memory.sync.tables import among

_MOST_MEMBERS, _MOST_CANDIDATES = 20, 10
_FRAME = 700  # Characters for the keys, and for what the lists say of themselves.


def drill_down(repository: Repository, slug: str, window: Window, budget_chars: int | None = None) -> Json:
    """The window is over the records. The members take what they leave of the budget."""
    code = freshness.fresh(repository, everything=True)
    known, wanted = domains.followed(code, domains.open_domains(repository)), slug.strip().lower()[:200]
    named = [each for each in known if wanted in (each.slug, each.uid.lower())]
    if not named:
        slugs = sorted({each.slug for each in known})
        slugs.sort(key=lambda each: -difflib.SequenceMatcher(None, wanted, each).ratio())
        return {"found": False, "candidates": slugs[:_MOST_CANDIDATES]}
    domain = min(named, key=lambda each: each.status != "accepted")
    # A part may still name a predecessor of this domain as its parent.
    slugs_by_id = dict(Domain.objects.filter(repository=repository).values_list("uid", "slug"))
    answer: Json = {
        "found": True,
        "domain": _named(domain)
        | {"parent_slug": slugs_by_id.get(domain.parent_id), "status": domain.status, "trust": domain.trust},
        "subdomains": [_named(each) for each in known if slugs_by_id.get(each.parent_id) == domain.slug],
    }
    room = float("inf") if budget_chars is None else budget_chars - _FRAME - _size(answer)
    keys = _records(code, domain)
    page = window.of(keys)
    loaded = {record.key: record for record in among(Record.objects.all(), "key", page)}
    shown = [loaded[key] for key in page if key in loaded]
    decisions = _fitting([f"- {line_of(brief(record), with_choice=True)}" for record in shown], room)
    lines, total = _members(code, domain)
    members = _fitting(lines, room - _size(decisions))
    over = [("The budget ran out.", "Raise budget_chars.")] if len(decisions) < len(shown) else []
    done = window.completeness(
        len(decisions), len(keys), [*over, *gaps_of(repository), *in_store(repository)]
    )
    cut = (
        "These are its most central symbols.",
        "Ask for the structure of one of its files to get them all.",
    )
    of_members = Window().completeness(len(members), len(members), [cut] if len(members) < total else [])
    return answer | {
        "members": members,
        "decisions": decisions,
        "record_ids": [record.uid for record in shown[: len(decisions)]],
        "completeness": done,
        "members_completeness": of_members | {"matched": total},
    }


def _named(domain: Domain) -> Json:
    return {"slug": domain.slug, "title": domain.title, "summary": domain.summary}


def _records(code: Code, domain: Domain) -> list[str]:
    """The keys of those on its code or with its label: mistakes first, then by trust, then the newest."""
    repository = code.repository
    anchors = found_anchors(repository).values_list("record_id", "path")
    keys = {key for key, path in anchors if path != "." and domain.covers(path)}
    label = Q(entity__canonical_name=f"domain:{domain.slug}", repository=repository)
    keys.update(Binding.objects.filter(label, served("record__")).values_list("record_id", flat=True))
    rows = sorted(
        among(Record.objects.values_list("key", "status", "kind", "trust"), "key", keys), reverse=True
    )
    rows.sort(
        key=lambda row: (
            row[1] != "accepted",
            row[2] not in schema.MISTAKES,
            not row[2],
            -TRUST_WEIGHTS[row[3]],
        )
    )
    return [row[0] for row in rows]


def _members(code: Code, domain: Domain) -> tuple[list[str], int]:
    """The first lines, and how many there could be. A file that has no ranked symbol is one member."""
    files, found = sorted(filter(domain.covers, code.tree.files)), survey(code)
    ranked = [path for path in files if path in found.files and found.files[path]["symbols"]]
    others = sorted(set(files) - set(ranked))
    lines = [
        f"- {each.place.name} (code) [{each.place.path}:L{each.line}]"
        for each in found.central(ranked)[:_MOST_MEMBERS]
    ]
    lines += [
        f"- {path.rpartition('/')[2]} (file) [{path}:L1]" for path in others[: _MOST_MEMBERS - len(lines)]
    ]
    return list(map(one_line, lines)), found.symbols(ranked) + len(others)


def _size(value: object) -> int:
    return len(json.dumps(value, ensure_ascii=False))


def _fitting(lines: list[str], room: float) -> list[str]:
    kept = []
    for line in lines:
        room -= _size(line) + 32  # With its id in `record_ids`.
        if room < 0:
            break
        kept.append(line)
    return kept
