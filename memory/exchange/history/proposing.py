"""Writing leads as proposals. Their ids follow from what they are about, so none is ever proposed twice."""

import os
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice, zip_longest

from memory import progress
from memory.actions.binding import Binder, resolve_all
from memory.actions.contents import Contents, contents_of
from memory.actions.drafts import DecisionDraft, FactDraft, Scrubber
from memory.actions.provenance import observed
from memory.errors import InvalidInput
from memory.exchange.history import comments, reverts
from memory.exchange.history.leads import Lead
from memory.exchange.report import Outcome, Report, Row
from memory.git.history import shallow_commits
from memory.models import Record, Repository
from memory.recall import refs
from memory.recall.refs import Ref
from memory.recall.text import counted, echo
from memory.store import names, schema, times
from memory.store.encoding import Json
from memory.store.events import Actor, EventType
from memory.store.layout import Folder, Key
from memory.sync import freshness
from memory.sync.code import Code
from memory.sync.writing import Change, writing

DEFAULT_LIMIT = 20
FINDERS = {reverts.SOURCE: reverts.find, comments.SOURCE: comments.find}
_NOUNS = {reverts.SOURCE: "revert", comments.SOURCE: "comment"}


@dataclass(frozen=True, kw_only=True)
class Request:
    sources: Sequence[str]  # Of FINDERS.
    limit: int | None = None  # Of all sources together, earlier proposals included.
    prefixes: Collection[str] = ()
    kind: str = ""
    tags: Sequence[str] = ()
    dry_run: bool = False


def propose(repository: Repository, request: Request, *, by: Actor) -> Report:
    """Whatever the store's policy, nothing is accepted. Safe to retry."""
    code = freshness.fresh(repository, everything=True)
    leads, notes = _best(
        code, replace(request, prefixes=[_prefix(code, typed) for typed in request.prefixes])
    )
    report = Report(dry_run=request.dry_run, notes=notes)
    if request.dry_run:
        report.rows = [_row(repository, lead, _contents(lead, request)) for lead in leads]
    elif leads:
        with (
            writing(repository, by, "Propose records from history") as change,
            progress.step("Proposing") as tell,
        ):
            git = observed(repository)
            for number, lead in enumerate(leads):
                tell(number, len(leads))
                contents = _contents(lead, request)
                report.rows.append(row := _row(repository, lead, contents))
                if row.outcome is Outcome.NEW:
                    _write(change, code, lead, contents, git)
    return report


def summary(report: Report) -> str:
    new, known = report.counts()[Outcome.NEW], report.counts()[Outcome.UNCHANGED]
    before = f"; {known:,} of the best had been proposed before" if known else ""
    if not new:
        return f"There is nothing new to propose{before}."
    if report.dry_run:
        return f"Would propose {counted(new, 'record')}{before}. This was a dry run: nothing was written."
    return f"Proposed {counted(new, 'record')}{before}. Review with `sidegraph serve` or `sidegraph ratify`."


def _prefix(code: Code, typed: str) -> str:
    path = refs.inside(code.repository.root, typed)
    if path is None or not (path == "." or path in code.tree.files or path in code.tree.folders):
        raise InvalidInput(
            f"--path `{echo(typed)}` is no file or folder of this repository.",
            fix="Give its path from the root.",
        )
    return path


def _best(code: Code, request: Request) -> tuple[list[Lead], list[str]]:
    """The sources take turns, since their weights cannot be compared."""
    limit = DEFAULT_LIMIT * len(request.sources) if request.limit is None else request.limit
    left_out: dict[str, Counter[str]] = {source: Counter() for source in request.sources}
    found = [FINDERS[source](code, request.prefixes, left_out[source]) for source in request.sources]
    turns: Iterator[Lead] = filter(None, chain.from_iterable(zip_longest(*found)))
    try:
        leads, has_more = list(islice(turns, min(limit, 2**31))), next(turns, None) is not None
    finally:
        for finder in found:
            finder.close()
    notes = [
        f"Left out {counted(count, _NOUNS[source])}: {why}."
        for source, counts in left_out.items()
        for why, count in counts.most_common()
    ]
    if reverts.SOURCE in request.sources and shallow_commits(code.repository.root_path):
        notes.append("This clone is shallow. `git fetch --unshallow` brings the older reverts.")
    if has_more:
        notes.append(f"There are more than these. `--limit {limit + DEFAULT_LIMIT}` adds the next best.")
    return leads, notes


def _contents(lead: Lead, request: Request) -> Contents:
    texts = {name: getattr(lead, name) for name in ("title", "context", "choice", "rejected")}
    return contents_of(DecisionDraft(kind=request.kind or lead.kind, tags=request.tags, **texts), Scrubber())


def _row(repository: Repository, lead: Lead, contents: Contents) -> Row:
    uid = names.id_from(lead.key)
    status = Record.objects.filter(pk=repository.key(uid)).values_list("status", flat=True).first()
    row = Row(
        lead.where, Outcome.UNCHANGED if status else Outcome.NEW, contents.title, status or "proposed", id=uid
    )
    row.date, row.anchors = f"{lead.at:%Y-%m-%d}" if lead.at else "", list(map(str, lead.anchors))
    if not status and os.path.lexists(repository.store_path / Key(Folder.DECISIONS, uid).path):
        row.outcome, row.status, row.reason = Outcome.SKIPPED, "", "Its record's file is damaged."
    return row


def _write(change: Change, code: Code, lead: Lead, contents: Contents, git: Json) -> None:
    uid = names.id_from(lead.key)
    binder = Binder(change, code, uid)
    for resolution in resolve_all(code, [Ref(*place) for place in lead.anchors], Scrubber()):
        binder.anchor(resolution)
    for label in contents.labels:
        binder.label(label)
    binder.finish()
    _create(change, Key(Folder.DECISIONS, uid), lead, contents, git=git, anchors=binder.entries)
    fact = Key(Folder.FACTS, names.id_from(lead.key, "evidence"))
    if lead.commits and change.read(fact) is None:
        statement = f'{lead.context.removesuffix(".")}: "{lead.rejected}".' if lead.rejected else lead.context
        draft = FactDraft(statement=statement, source=f"git show {' '.join(lead.commits)}", supports=[uid])
        _create(change, fact, lead, contents_of(draft, Scrubber()), git=git)


def _create(change: Change, key: Key, lead: Lead, contents: Contents, **details: object) -> None:
    """Who imported it, and at which commit, is in the event alone, so that two clones' files merge."""
    change.append(EventType.CAPTURED, key.id, by=None, derived=True, **details)
    # Not the revert's own date: a proposal's age is how long it has waited for a verdict.
    today = change.now.replace(hour=0, minute=0, second=0, microsecond=0)
    provenance = dict.fromkeys(schema.PROVENANCE) | {
        "source": lead.source,
        "ref": next(iter(lead.commits), None),
    }
    unset = dict.fromkeys(("valid_to", "supersedes", "ratified_by", "ratified_at"))
    life = {"id": key.id, "status": "proposed", "valid_from": times.write(today), "provenance": provenance}
    change.create(key, contents.fields | unset | life)
