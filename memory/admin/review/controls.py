"""The verdicts that the screen offers for an item, and the fields of its edit form."""

from collections.abc import Mapping
from typing import NamedTuple

from memory.actions.revising import EDITABLE
from memory.actions.rulings import Action
from memory.models import Record
from memory.models.records import Ratifiable
from memory.recall.cases import Case, texts_of
from memory.recall.queues import Queue
from memory.store.merge import versions_in
from memory.store.standing import Contest, Trust

LABELS = {
    "choice": "What to do",
    "rejected": "Rejected options",
    "path_prefixes": "Paths",
    "seed_anchors": "Seed anchors",
}
_KEYS = {
    Action.ACCEPT: "a",
    Action.CONFIRM: "c",
    Action.REVISE: "e",
    Action.REJECT: "r",
    Action.RETIRE: "t",
    Action.ANCHOR: "f",
    Action.DISMISS: "d",
}
_ONE_LINE = ("title", "statement", "source")


class Control(NamedTuple):
    action: Action
    label: str

    @property
    def key(self) -> str:
        return _KEYS[self.action]

    @property
    def is_direct(self) -> bool:
        """The others open a form first."""
        return self.action in (Action.ACCEPT, Action.CONFIRM, Action.DISMISS)


class Field(NamedTuple):
    name: str
    label: str
    value: str
    versions: list[str]  # More than one if two branches worded it differently.

    @property
    def rows(self) -> int:
        return min(
            12, max(1 if self.name in _ONE_LINE else 2, len(self.value) // 90 + self.value.count("\n") + 1)
        )


def label_of(name: str) -> str:
    return LABELS.get(name, name.capitalize())


def controls_for(case: Case, queue: Queue) -> list[Control]:
    return [Control(action, label) for action, label in _offered(case, queue).items() if label]


def _offered(case: Case, queue: Queue) -> dict[Action, str]:
    item = case.item
    if not isinstance(item, Ratifiable):
        return {Action.ACCEPT: "Grant", Action.REJECT: "Decline"} if item.awaiting else {}
    if not item.is_open:
        return {}
    is_record = isinstance(item, Record)
    anchor = {Action.ANCHOR: "Fix an anchor" if is_record else ""}
    if item.contested:
        return _for_contest(case, item) | anchor
    if item.status == "proposed":
        return {Action.ACCEPT: "Accept", Action.REVISE: "Edit and accept", Action.REJECT: "Reject"} | anchor
    confirm = {Action.CONFIRM: "Confirm" if getattr(item, "drifted", False) or item.is_due else ""}
    if item.trust != Trust.REVIEWED and queue not in (Queue.DRIFTED, Queue.ORPHANED, Queue.DUE):
        verdicts = {Action.ACCEPT: "Accept", Action.REVISE: "Edit and accept", Action.REJECT: "Reject"}
        return verdicts | confirm | anchor
    ending = {Action.RETIRE: "Retire"} if is_record else {Action.REJECT: "Drop"}
    if getattr(item, "orphaned", False):
        keep = {Action.ACCEPT: "Keep it" if item.is_due else ""}
        return keep | {Action.ANCHOR: "Re-anchor", Action.REVISE: "Supersede"} | ending
    return confirm | {Action.REVISE: "Supersede"} | ending | anchor


def _for_contest(case: Case, item: Ratifiable) -> dict[Action, str]:
    keep: dict[str, str] = {
        Contest.TEXT: "",
        Contest.ANCHORS: "Keep every place",
        Contest.VERDICTS: "Keep it",
    }
    is_merge = case.rivals or item.contest == Contest.TEXT
    is_mixed = any(rival.type_name != item.type_name for rival in case.rivals)
    return {
        Action.ACCEPT: keep.get(item.contest, "Choose this one" if case.rivals else "Keep it"),
        Action.DISMISS: "Keep both" if case.rivals and item.contest == Contest.DECLARED else "",
        Action.REVISE: "" if is_mixed else "Merge" if is_merge else "Edit and keep",
        Action.REJECT: "End it",
    }


def fields_of(case: Case, typed: Mapping[str, str]) -> list[Field]:
    """To merge, a text starts as all of its versions, one after another."""
    if not isinstance(case.item, Ratifiable):
        return []
    own, others = texts_of(case.item), [texts_of(rival) for rival in case.rivals]
    fields = []
    for name in EDITABLE[case.item.type_name]:
        versions = versions_in(own[name])
        parts = list(dict.fromkeys(filter(None, [*versions, *(other.get(name) for other in others)])))
        if name in (*_ONE_LINE, "kind"):
            parts = parts[:1]
        start = ("\n" if name == "path_prefixes" else "\n\n").join(parts)
        fields.append(Field(name, label_of(name), typed.get(name, start), versions))
    return fields
