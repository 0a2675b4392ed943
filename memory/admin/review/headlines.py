"""What to call an item. A request is named after the record that it is about."""

from collections.abc import Sequence

from memory.models import Event
from memory.pages.labels import title_of
from memory.recall.cases import requested_records
from memory.recall.queues import Item


def headlines(items: Sequence[Item]) -> list[str]:
    about = requested_records(items)
    return [
        f"Request to {item.details.get('action', 'change')}: {about[item.pk].title}"
        if isinstance(item, Event) and item.pk in about
        else title_of(item)
        for item in items
    ]
