"""`{% load review %}`: words for the review screen."""

from django import template

from memory.admin.review.controls import label_of
from memory.pages import timeline
from memory.recall.cases import changed_texts
from memory.recall.sights import Difference

_ROLES = {
    "record": "the record that it is about",
    "evidence": "evidence",
    "displaced": "the record that it would supersede",
    "rival": "a rival",
    "ahead": "a record in force in its place",
}

register = template.Library()
register.filter("field_label", label_of)
register.filter("changes_to", changed_texts)
register.filter("told", timeline.entry_of)


@register.filter
def role_words(difference: Difference) -> str:
    change = "New as" if difference.is_new else "Changed, as" if difference.item else "No longer"
    return f"{change} {_ROLES[difference.role]}:"
