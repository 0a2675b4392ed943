"""What is left for someone to settle: files with conflict markers, and contested records."""

from collections.abc import Sequence
from contextlib import suppress

from memory.models import Domain, Event, Record, Repository
from memory.models.records import Ratifiable
from memory.recall.lineage import relatives_in_force
from memory.recall.text import one_line
from memory.store.encoding import Damaged, has_markers, read_text
from memory.store.merge_files import SMALL_FILES
from memory.store.standing import Contest
from memory.sync import inbound


def conflicted_files(repository: Repository) -> list[str]:
    """The paths, in the store, of the files with git's conflict markers. The mirror is taken as it is."""
    paths = inbound.conflicted_paths(repository)
    for name in SMALL_FILES:
        with suppress(Damaged):
            if has_markers(read_text(repository.store_path / name)):
                paths.append(name)
    return sorted(paths)


def contested(repository: Repository) -> list[Ratifiable]:
    """Decisions and facts, then domains, with rivals next to each other. The mirror is taken as it is."""
    records = Record.objects.filter(repository=repository, contested=True).order_by("supersedes", "key")
    return [*records, *Domain.objects.filter(repository=repository, contested=True).order_by("slug", "key")]


def flags_of(item: Ratifiable) -> list[Event]:
    """The flags that stand on it, oldest first."""
    keys = [f"{item.repository_id}.{uid}" for uid in getattr(item, "disputes", ())]
    return sorted(Event.objects.filter(pk__in=keys), key=lambda event: event.uid) if keys else []


def rivals_of(item: Ratifiable) -> list[Ratifiable]:
    """The accepted records that replace what this one does or contradict it, or the domains with its slug."""
    if not item.contested or item.status != "accepted":
        return []
    kin = [] if item.contest == Contest.DECLARED else relatives_in_force(item)
    opposed = [f"{item.repository_id}.{uid}" for uid in _opponents(flags_of(item))]
    others = [*kin, *Record.objects.filter(pk__in=opposed).order_by("key")]
    return [other for other in dict.fromkeys(others) if other.contested]


def _opponents(flags: Sequence[Event]) -> set[str]:
    return {flag.details["other"] for flag in flags if "other" in flag.details}


def complaint(flag: Event, limit: int = 300, *, trusted_only: bool = False) -> str:
    against = f"contradicting {flag.details['other']}" if "other" in flag.details else "wrong"
    if trusted_only and not flag.by_person:
        return f"flagged as {against}"
    return f"flagged as {against}: {one_line(flag.reason, limit)}"


def cause_of(item: Ratifiable, rivals: Sequence[Ratifiable], *, trusted_only: bool = False) -> str:
    """Why a record is contested, as sentences."""
    causes = [_CAUSES[item.contest]] if item.contest in _CAUSES else []
    flags = flags_of(item)
    if kin := [rival.uid for rival in rivals if rival.uid not in _opponents(flags)]:
        claim = "the same slug or predecessor" if isinstance(item, Domain) else "the same predecessor"
        causes.append(f"It has {claim} as {', '.join(kin)}.")
    said = (complaint(flag, trusted_only=trusted_only).rstrip(".") for flag in flags[:5])
    return " ".join((*causes, *(f"It was {each}." for each in dict.fromkeys(said))))


def remedy_for(item: Ratifiable, rivals: Sequence[Ratifiable]) -> str:
    """The commands that settle it."""
    accept, drop = (f"`sidegraph ratify --{verdict} {item.uid}`" for verdict in ("accept", "drop"))
    if item.contest == Contest.TEXT:
        return f"Edit its file to keep one text, or supersede it; {drop} ends it."
    ending = f" and ends {', '.join(rival.uid for rival in rivals)}" if rivals else ""
    if item.contest == Contest.ANCHORS:
        return f"`sidegraph anchor {item.uid} --detach ANCHOR` drops a place; {accept} keeps all{ending}."
    both = (
        f"; `sidegraph flag {item.uid} --dismiss` keeps both"
        if rivals and item.contest == Contest.DECLARED
        else ""
    )
    return f"{accept} keeps it{ending}; {drop} ends it{both}."


_CAUSES: dict[str, str] = {
    Contest.TEXT: "Two branches gave it different texts.",
    Contest.VERDICTS: "One branch accepted it, and another rejected or retired it.",
    Contest.ANCHORS: "Two branches moved one of its anchors to different code.",
}
