"""`{% load dashboard %}`: figures, as the dashboard shows them."""

import re
from datetime import datetime

from django import template
from django.utils.safestring import SafeString

from integrity.dashboard.durations import duration
from integrity.dashboard.overview import tone_of
from memory.pages.text import visible
from memory.recall import server_paths
from memory.recall.text import counted
from memory.store import times

register = template.Library()
register.filter("duration", duration)
register.filter("counted", counted)
register.filter("severity_tone", tone_of)
register.filter("for_readers_of", server_paths.shown)


@register.filter
def figure(count: object) -> str:
    return f"{count:,}" if isinstance(count, int) else "unknown"


@register.filter
def age(moment: datetime) -> str:
    seconds = (times.now() - moment).total_seconds()
    return duration(seconds) if seconds >= 120 else "a moment"


@register.filter
def with_code(message: str) -> str:
    """A check's message, with its `commands` set as code. It quotes names, so nothing else is markup."""
    return SafeString(re.sub("`([^`]+)`", r"<code>\1</code>", visible(message)))
