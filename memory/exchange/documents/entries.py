"""Documents made ready to store: scrubbed, dated, and paired with the records that they gave before."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time
from functools import cached_property
from pathlib import Path

from memory import limits
from memory.actions.contents import Contents, contents_of
from memory.actions.deriving import Derived
from memory.actions.drafts import DecisionDraft, Scrubber
from memory.exchange.documents import dates
from memory.exchange.documents.document import Document
from memory.exchange.documents.earlier import Earlier, Imported
from memory.git import lifetimes
from memory.git.history import shallow_commits
from memory.git.runner import GitError
from memory.recall.text import counted
from memory.store import digests, times
from memory.store.encoding import Json, storable
from memory.store.schema import TEXTS
from memory.store.secrets import redact

_CUT = " … [cut; the document has the rest]"
_TITLE_CHARACTERS = 300


@dataclass(frozen=True, kw_only=True)
class Settings:
    kind: str = ""
    propose: bool = False
    proposed_paths: Collection[str] = ()  # As `propose`, for these documents only.
    tags: Sequence[str] = ()
    limit: int | None = None  # Of the records to write.
    section_limit: int | None = None  # In characters.
    any_doc: bool = False  # A profile for plans also reads files outside its folders.
    dry_run: bool = False

    def proposes(self, path: str) -> bool:
        return self.propose or path in self.proposed_paths


@dataclass
class Entry:
    document: Document
    contents: Contents
    digest: str  # Of what it says, but for its status. No flag changes it.
    status: str  # Its own, unless another document replaces it.
    valid_from: datetime = field(default_factory=lambda: midnight(times.now().date()))
    earlier: Imported | None = None
    new: Derived | None = None
    is_changed: bool = False  # Without a new record.
    is_left: bool = False  # For a later import, by `--limit`.

    @property
    def path(self) -> str:
        return self.document.path

    @cached_property
    def stamp(self) -> Json:
        return {"digest": self.digest, "status": self.document.status}

    def note(self, text: str) -> None:
        self.document.notes.append(text)


def midnight(day: date) -> datetime:
    return datetime.combine(day, time(), UTC)


def entry_of(document: Document, settings: Settings) -> Entry:
    # Secrets go first: a cut could leave half of one, which nothing would recognise.
    scrubbed = {name: redact(storable(getattr(document, name))) for name in TEXTS}
    texts = {name: _cut(text, settings.section_limit) for name, (text, _) in scrubbed.items()}
    if not document.exported:
        texts["title"] = texts["title"][:_TITLE_CHARACTERS]
    if secrets := sum(count for _, count in scrubbed.values()):
        document.notes.append(f"Blanked {counted(secrets, 'secret')} in its record.")
    if cut := [name for name, text in texts.items() if text.endswith(_CUT) and text != scrubbed[name][0]]:
        document.notes.append(f"Cut to the limit: {', '.join(cut)}.")
    labels = document.exported.labels if document.exported else []
    draft = DecisionDraft(
        kind=settings.kind or document.kind,
        layer=document.exported.layer if document.exported else "",
        tags=[*settings.tags, *(label[4:] for label in labels if label.startswith("tag:"))],
        initiative=next((label.partition(":")[2] for label in labels if not label.startswith("tag:")), ""),
        **{name: texts[name] for name in TEXTS},  # type: ignore[arg-type]
    )
    contents = contents_of(draft, Scrubber())
    if document.exported and document.exported.scope:
        contents.fields["scope"] = document.exported.scope
    days = map(str, document.date.readings if document.date else ())
    digest = digests.of([*(" ".join(text.split()) for text, _ in scrubbed.values()), *days])[:32]
    return Entry(document, contents, digest, document.status)


def _cut(text: str, characters: int | None) -> str:
    if len(text) <= (characters or len(text)) and len(text.encode()) <= limits.TEXT_BYTES:
        return text
    kept = text.encode()[: limits.TEXT_BYTES - 100].decode(errors="ignore")
    kept = kept[: characters - len(_CUT)] if characters else kept
    return (kept.rpartition(" ")[0] or kept).rstrip() + _CUT


class Past:
    """What git knows of these documents, each in the repository that holds it."""

    def __init__(self, root: Path, paths: Sequence[str]) -> None:
        self.lives: dict[str, lifetimes.Lifetime] = {}
        self.shallow: set[str] = set()
        groups = defaultdict(list)
        for path in paths:
            groups[_holder(root, posixpath.dirname(path))].append(path)
        for top, own in groups.items():
            names = {posixpath.relpath(f"{root}/{path}", f"{root}/{top}"): path for path in own}
            try:
                found = lifetimes.lifetimes(root / top, names)
                self.shallow.update(own if found and shallow_commits(root / top) else ())
            except GitError:
                continue
            self.lives |= {names[name]: life for name, life in found.items()}


def _holder(root: Path, folder: str) -> str:
    """The top of the work tree that a folder is in, from the root: a submodule's, or another project's."""
    here = Path(posixpath.normpath(f"{root}/{folder}"))
    tops = (each for each in (here, *here.parents) if each == root or (each / ".git").exists())
    return posixpath.relpath(next(tops, here), root)


def pair(entries: list[Entry], earlier: Earlier, root: Path) -> None:
    """Find each document's last record: under its path, or under one that it was moved from."""
    for entry in entries:
        entry.earlier = earlier.of(entry.path, entry.digest)
    strangers = [entry for entry in entries if not entry.earlier]
    left = {each.path: each for each in earlier.without_document(entry.path for entry in entries)}
    if not (strangers and left):
        return
    past = Past(root, [entry.path for entry in strangers])
    by_digest, by_title = defaultdict(list), defaultdict(list)
    for path, found in left.items():
        by_digest[found.document.get("digest")].append(path)
        by_title[found.record.title].append(path)
    clues: tuple[Callable[[Entry], list[str]], ...] = (
        lambda entry: by_digest[entry.digest],
        lambda entry: past.lives[entry.path].former_paths if entry.path in past.lives else [],
        lambda entry: by_title[entry.contents.title] if len(by_title[entry.contents.title]) == 1 else [],
    )
    for clue in clues:
        for entry in strangers:
            if not entry.earlier and (path := next((each for each in clue(entry) if each in left), "")):
                entry.earlier = left.pop(path)
                entry.note(f"It was {path}.")


def settle_dates(entries: list[Entry], root: Path) -> None:
    """The document's own date, else that of its first commit, else today's."""
    habit = dates.habit_of(entry.document.date for entry in entries if entry.document.date)
    days = {entry.path: _readings(entry.document, habit) for entry in entries}
    unknown = [entry for entry in entries if len(days[entry.path]) != 1 and not _is_as_before(entry)]
    past = Past(root, [entry.path for entry in unknown])
    for entry in entries:
        if entry.earlier:
            entry.valid_from = entry.earlier.record.valid_from
        if len(days[entry.path]) == 1:
            entry.valid_from = midnight(days[entry.path][0])
            exact = entry.document.exported and entry.document.exported.valid_from
            if exact and exact.date() == entry.valid_from.date():
                entry.valid_from = exact
    for entry in unknown:
        _date_by_git(entry, days[entry.path], past)


def _is_as_before(entry: Entry) -> bool:
    return bool(entry.earlier and entry.earlier.document.get("digest") == entry.digest)


def _readings(document: Document, habit: str) -> list[date]:
    if not document.date:
        return []
    usual = getattr(document.date, habit) if habit else None
    return [usual] if usual else document.date.readings


def _date_by_git(entry: Entry, readings: list[date], past: Past) -> None:
    life = past.lives.get(entry.path)
    either = f"Its date could be {' or '.join(map(str, readings))}"
    if life and readings:
        day = min(readings, key=lambda each: abs(each - life.born))
        entry.valid_from = midnight(day)
        entry.note(f"{either}; the one nearer its first commit is used. Write it as YYYY-MM-DD.")
    elif life:
        entry.valid_from = midnight(life.born)
        if entry.path in past.shallow:
            entry.note("It is dated by a shallow clone's history, which may start too late.")
    elif readings:
        entry.note(f"{either}, so it has the day of its import. Write it as YYYY-MM-DD.")
    elif not entry.earlier:
        entry.note("It has no date and no commit, so it has today's date.")
