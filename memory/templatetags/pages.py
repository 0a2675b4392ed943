"""`{% load pages %}`: text, code and labels, as every page shows them."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

from django import template
from django.utils import timezone
from django.utils.html import format_html, format_html_join
from django.utils.timesince import timesince

from memory.graph.places import Place, Target
from memory.models import Anchor, Repository
from memory.pages import diffs, excerpts, hosts, labels, markdown, text
from memory.recall import drift, sources

ANCHORS_WITH_CODE = 6
# The start of a file says less about a record than a symbol's body does.
LINES_OF_A_FILE = 20

register = template.Library()
register.filter("markdown", markdown.render)
visible = register.filter("visible", text.visible)
register.filter("inline_code", text.inline_code)
register.filter("spelled_out", lambda value: text.spelled_out(str(value)))
register.filter("page_url", labels.url_of)
register.filter("headline", labels.title_of)
register.filter("texts", labels.texts)
register.filter("tone", labels.tone_of)
badge = register.simple_tag(labels.badge)
register.simple_tag(diffs.word_diff)
register.simple_tag(diffs.line_diff)


@register.filter
def ago(moment: datetime | None) -> str:
    if not moment:
        return "never"
    now = timezone.now()
    if abs((now - moment).total_seconds()) < 60:
        words = "just now"
    else:
        words = f"{timesince(moment, now, depth=1)} ago" if moment < now else f"on {moment:%Y-%m-%d}"
    exactly = f"{moment:%Y-%m-%d %H:%M %Z}"
    return format_html('<time datetime="{}" title="{}">{}</time>', moment.isoformat(), exactly, words)


@register.filter
def entry(values: Mapping[str, Any], key: str) -> Any:
    return values.get(key, ())


@register.simple_tag
def commit_link(repository: Repository, commit: object) -> str:
    short, host = text.visible(str(commit)[:8]), hosts.host_of(repository)
    if address := host and host.commit(str(commit)):
        return format_html('<a href="{}" rel="noreferrer"><code>{}</code></a>', address, short)
    return format_html("<code>{}</code>", short)


@register.simple_tag
def badges(item: labels.Item) -> str:
    return format_html_join(" ", "{}", ((labels.badge(word),) for word in labels.badges_of(item)))


@register.inclusion_tag("admin/parts/excerpt.html")
def excerpt(shown: excerpts.Excerpt, ids: bool = False) -> dict[str, Any]:
    """With `ids`, each line can be linked to as `#L12`."""
    line = '<span class="line" data-line="{0}"' + (' id="L{0}"' if ids else "") + ">{1}\n</span>"
    return {"excerpt": shown, "lines": format_html_join("", line, shown.lines)}


@register.inclusion_tag("admin/parts/anchor.html")
def place_code(repository: Repository, path: str, name: str = "", with_code: bool = True) -> dict[str, Any]:
    place = Place(path, name)
    most = excerpts.MOST_LINES if name else LINES_OF_A_FILE
    shown = excerpts.excerpt(repository, place, most) if with_code else None
    is_at_host = not with_code or path in sources.tracked(repository)
    link = hosts.link(repository, path, line=shown.first_line if shown else 0) if is_at_host else ""
    return {"place": place, "excerpt": shown, "link": link, "host": hosts.host_of(repository)}


@register.inclusion_tag("admin/parts/anchor.html")
def anchor_code(anchor: Anchor, repository: Repository, with_code: bool = True) -> dict[str, Any]:
    has_code = with_code and anchor.is_found and anchor.target in (Target.SYMBOL, Target.FILE)
    shown = place_code(repository, *anchor.place, with_code=has_code)
    return shown | {
        "anchor": anchor,
        "link": shown["link"] if anchor.is_found and anchor.target != Target.REPOSITORY else "",
        "has_changed": not anchor.stale and drift.has_changed(anchor),
        "with_code": with_code,
    }


@register.inclusion_tag("admin/parts/anchors.html")
def anchors_code(anchors: Iterable[Anchor], repository: Repository) -> dict[str, Any]:
    """Those that changed come first, so that they are among those shown with their code."""
    ordered = sorted(anchors, key=lambda anchor: not drift.has_changed(anchor))
    return {
        "first": ordered[:ANCHORS_WITH_CODE],
        "rest": ordered[ANCHORS_WITH_CODE:],
        "repository": repository,
    }


@register.inclusion_tag("admin/parts/anchor_input.html")
def anchor_input(name: str, slug: str, value: str = "", id: str = "", label: str = "") -> dict[str, Any]:
    """`label` names an input that has no `<label>`."""
    return {"name": name, "slug": slug, "value": value, "id": id or f"id_{name}", "label": label}
