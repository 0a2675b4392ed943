"""The address, the title and the badges of a decision, fact, domain or event."""

from django.contrib.admin.utils import quote
from django.urls import reverse

from memory.models import Event, Record
from memory.models.records import Ratifiable

Item = Ratifiable | Event

_WORDS = {
    "good": "accepted reviewed live published done healthy ok",
    "info": "proposed moved pending queued running advisory derived",
    "warn": "drifted edited ambiguous degraded unreviewed",
    "bad": "rejected dropped orphaned contested failed broken",
    "special": "superseded",
    "unknown": "unknown unchecked not-run",
}
_TONES = {word: tone for tone, words in _WORDS.items() for word in words.split()}


def tone_of(word: str) -> str:
    return _TONES.get(word, "")


def url_of(item: Item) -> str:
    model = "event" if isinstance(item, Event) else item.type_name
    return reverse(f"admin:memory_{model}_change", args=[quote(item.pk)])


def title_of(item: Item) -> str:
    if not isinstance(item, Event):
        return item.title
    action = item.details.get("action")
    return f"Request to {action} {item.record_id}" if action else f"{item.type.capitalize()} {item.record_id}"


def badges_of(item: Item) -> list[str]:
    """What it is, and then how it stands."""
    if isinstance(item, Event):
        return [item.type, *(["proposed"] if item.awaiting else [])]
    flags = (
        item.flags if isinstance(item, Record) else [n for n in ("edited", "contested") if getattr(item, n)]
    )
    trust = [item.trust] if item.status == "accepted" else []
    return [getattr(item, "kind", "") or item.type_name, item.status, *trust, *flags]
