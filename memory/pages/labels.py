"""The address, the title, the badges and the texts of a decision, fact, domain or event."""

from typing import NamedTuple

from django.contrib.admin.utils import quote
from django.urls import reverse
from django.utils.html import format_html

from memory.models import Event, Record, Repository
from memory.models.records import Ratifiable
from memory.pages.text import visible
from memory.recall.cases import texts_of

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
_PROSE = {
    "context": "Context",
    "choice": "What to do",
    "rejected": "Rejected options",
    "consequences": "Consequences",
    "source": "Source",
    "summary": "Summary",
    "reason": "Reason",
}
_LITERAL = {
    "slug": "Slug",
    "path_prefixes": "Paths",
    "seed_anchors": "Seed anchors",
    "from": "From",
    "to": "To",
}


class Text(NamedTuple):
    label: str
    text: str
    is_prose: bool


def tone_of(word: str) -> str:
    return _TONES.get(word, "")


def badge(word: object, tone: str = "") -> str:
    return format_html('<span class="badge {}">{}</span>', tone or tone_of(str(word)), visible(word))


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


def texts(item: Item) -> list[Text]:
    """What it says below its title."""
    labels, own = _PROSE | _LITERAL, texts_of(item)
    found = [Text(labels[name], text, name in _PROSE) for name, text in own.items() if name in labels]
    if isinstance(item, Record):
        about = f"{item.referent['url']} (state {item.referent['state']})" if item.referent else ""
        found += [Text("About", about, False), Text("Drifts when", item.drift_when, False)]
    return [each for each in found if each.text.strip()]


def seen(item: Item) -> str:
    """What a script sends with a verdict, to tie it to this text."""
    return f"{item.uid}:{getattr(item, 'digest', '')}"


def names_of(repositories: list[Repository]) -> list[tuple[str, str]]:
    """Slug and name, without branches' rows. Where clones share a name, the slug tells them apart."""
    own = [each for each in repositories if not each.parent_id]
    names = [each.name for each in own]
    return [(each.pk, each.name if names.count(each.name) == 1 else each.pk) for each in own]
