"""From a file's text to the decision in it, or the reason why it holds none."""

import posixpath
import re

from memory.exchange.documents import dates, exported, front_matter, profiles, statuses, titles
from memory.exchange.documents.document import Document, Skipped
from memory.exchange.documents.outline import outline_of, plain
from memory.exchange.documents.parts import Parts
from memory.exchange.documents.vocabulary import Role, folded
from memory.recall.text import echo
from memory.store.encoding import has_markers

MARKUPS = {
    **dict.fromkeys((".md", ".markdown", ".mdx", ".mdown"), "markdown"),
    **dict.fromkeys((".rst", ".rest"), "rst"),
    **dict.fromkeys((".adoc", ".asciidoc", ".asc"), "asciidoc"),
}
COLLECTION = re.compile(
    r"(?:.* )?(?:m?adrs?|decisions?|decisiones|\w*entscheidungen)(?: (?:records?|logs?))?|decisionrecords"
)
_TEMPLATE = r"(?:templates?|vorlage|plantilla|modele|gabarit|skeleton)"
_GENERIC = (
    r"(?:\d+|x+|n+|y+|m?adr\d*|adrs|architectur\w+|decisions?|records?|short|long|full|minimal|bare|new|"
)
_GENERIC += r"nygard|example|for|fur|pour|para|de|d|en|fr|es|mm|dd|md)"
_TEMPLATE_NAME = re.compile(rf"(?:{_GENERIC} )*{_TEMPLATE}(?: {_GENERIC})*")
_STAND_IN_TITLE = re.compile(
    r"(?:short |adr |decision )?(?:title|titre|titel|titulo)(?: (?:of|de|der|court|here)\b.*)?"
)
_BLANK_WORDS = r"title|titre|titel|titulo|name|nom|nombre|short|brief|descri\w+|summary|deci\w+|number|x+"
_PLACEHOLDER = re.compile(r"\{[^{}]*\}|\[[^\[\]]*\]|<[^<>]*>|\{\{[^{}]*\}\}|\$\{?\w+\}?")
_INDEX_NAME = re.compile(
    r"readme(?: \w\w)?|index|toc|summary|contents|sidebar|changelog|contributing|license"
)
_UNDECIDED = re.compile(
    r"$|(?:tbd|tba|todo|to be (?:decided|determined|defined|done)|pending|undecided|open question|none yet"
    r"|not (?:yet )?decided|no decision|a (?:definir|decider)|noch offen|offen$|pendiente"
    r"|por (?:decidir|definir))\b"
)
_NOTHING = re.compile(
    r"|n a|na|none|nil|null|no|nothing|not applicable|aucune?|keine?|ningun[oa]|tbd|(?:adr )?[xn]+"
)
_TITLE_STATUS = re.compile(r"^\[([^\[\]]{4,60})\]\s*|\s*[\[(]([^\[\]()]{4,60})[\])]$")
_MOST_PARTS = 1000


def markup_of(path: str) -> str:
    return MARKUPS.get(posixpath.splitext(path)[1].lower(), "")


def is_in_collection(path: str) -> bool:
    return any(COLLECTION.fullmatch(folded(folder)) for folder in path.split("/")[:-1])


def read(path: str, text: str, profile: profiles.Profile = profiles.PROFILES[profiles.DEFAULT]) -> Document:
    """Raises Skipped."""
    text = re.sub(r"\r{1,2}\n|\r", "\n", text)
    if not text.strip():
        raise Skipped("it is empty")
    if has_markers(text) and "```" not in text and re.search(r"(?m)^<{7} ", text):
        raise Skipped("it holds git's conflict markers; resolve them")
    if found := re.match(r"<!-- sidegraph-adr:v\d+ id=(\S+)", text):
        raise Skipped(f"the peer exported it from a record, {echo(found[1], 40)}; import that store's JSONL")
    if document := exported.read(path, text):
        return document
    profile = profiles.for_path(path, profile)
    outline = outline_of(_as_markdown(path, text.replace("\u00a0", " ")))
    if len(outline.sections) + len(outline.fields) > _MOST_PARTS:
        raise Skipped(f"it has more than the limit of {_MOST_PARTS:,} headings and labels")
    parts = Parts(outline, profile)
    title, marked = _title(path, parts)
    _refuse_template(path, title, parts)
    _refuse_other_pages(path, parts, profile)
    title = (_filled_in(title) or titles.from_name(path)) if _is_stand_in(title) else title

    decided = parts.text(Role.CHOICE)
    introduction, context = parts.introduction(), parts.text(Role.CONTEXT)
    if decided:
        choice = parts.text(Role.CHOICE, Role.RATIONALE)
    else:
        choice = parts.text(Role.SUGGESTION, Role.RATIONALE) or parts.remainder() or introduction or title
    rejected, unclear = parts.weighed(choice)
    context = context or (introduction if introduction != choice else "")
    document = Document(
        path,
        title,
        "proposed",
        context="\n\n".join(filter(None, (context, unclear and f"**Options considered**\n\n{unclear}"))),
        choice=choice,
        rejected=rejected,
        consequences=parts.text(Role.CONSEQUENCES),
        kind="lesson"
        if any("root cause" in folded(s.title) for s in parts.sections[Role.CONTEXT])
        else "adr",
        mentions=parts.outline.mentions,
    )
    outcome = re.sub(r"^chosen option ?", "", folded(decided[:200]))
    is_decided = not (_UNDECIDED.match(outcome) or _is_blank(decided))
    _read_standing(document, parts, marked, is_decided=is_decided)
    if profile.only_proposes and document.status == "accepted":
        document.status = "proposed"
        document.notes.append(f"A {profile.name} document is a plan, so it is only proposed.")
    return document


def _as_markdown(path: str, text: str) -> str:
    markup = markup_of(path)
    if markup == "rst":
        from memory.exchange.documents import rst  # docutils is slow to load.

        return rst.as_markdown(text)
    if markup == "asciidoc":
        from memory.exchange.documents import asciidoc

        return asciidoc.as_markdown(text)
    return text


def _title(path: str, parts: Parts) -> tuple[str, str]:
    """The title, and the status that it carries, as in `Use Redis (superseded)`."""
    number, heading = titles.number_of(path), parts.heading
    labelled = [plain(value.partition("\n")[0]) for value in parts.values(Role.TITLE)]
    headed = [heading.title] if heading else []
    # Beside a title in the front matter, only a top-level heading is more than the first section.
    for candidate in [*headed, *labelled] if heading and heading.level == 1 else [*labelled, *headed]:
        marked = ""
        if found := _TITLE_STATUS.search(candidate):
            words = found[1] or found[2]
            is_whole = len(words.split()) == 1 or statuses.standing_of(words).superseded_by
            if is_whole and statuses.standing_of(words).status:
                marked, candidate = words, candidate.replace(found[0], "")
        # A numbered copy of the template whose heading was never changed.
        is_left_over = bool(number) and folded(candidate).endswith("decision record template")
        if (title := titles.cleaned(candidate, number)) and not (is_left_over and "template" not in path):
            return title, marked
    return titles.from_name(path), ""


def _is_stand_in(title: str) -> bool:
    return bool(
        _STAND_IN_TITLE.fullmatch(folded(title))
        or _PLACEHOLDER.fullmatch(title)
        or re.match(r"(?:adr )?(?:x{3,}|n{3,})\b|number title$", folded(title))
    )


def _filled_in(stand_in: str) -> str:
    """A title that was written between the template's brackets, which were left."""
    found = re.fullmatch(r"\[(.+)\]", stand_in)
    is_blank = not found or re.search(rf"\b(?:{_BLANK_WORDS})\b", folded(found[1]))
    return found[1].strip() if found and not is_blank else ""


def _is_blank(choice: str) -> bool:
    return bool(
        re.match(
            r'(?i)(?:[^:\n]{0,20}:\s*)?["“]?[\[{][^\]}]*(?:option 1|descri[^\]}]*)[\]}](?!\()', choice[:1000]
        )
    )


def _refuse_template(path: str, title: str, parts: Parts) -> None:
    """By its name or its blanks. A numbered copy that someone has dated or given a status is a decision."""
    name, folder = folded(titles.stem_of(path)), folded(posixpath.basename(posixpath.dirname(path)))
    number, said = titles.number_of(path), next(iter(parts.values(Role.STATUS)), "")
    has_status = bool(statuses.standing_of(said).status)
    is_begun = bool(number) and (has_status or any(map(dates.find, parts.values(Role.DATE))))
    is_named_so = (
        _TEMPLATE_NAME.fullmatch(name)
        or re.search(rf"\b0+ {_TEMPLATE}$|^(?:adr )?(?:x{{3,}}|n{{3,}}|yyyy)", name)
        or (number is None and re.fullmatch(_TEMPLATE, folder))
        or (not number and _TEMPLATE_NAME.fullmatch(folded(title)))
    )
    has_blanks = (
        _is_stand_in(title)
        or _is_blank(parts.text(Role.CHOICE))
        or (not number and statuses.is_menu(said) and not has_status)
    )
    if is_named_so or (has_blanks and not is_begun):
        raise Skipped("it is a template")


def _refuse_other_pages(path: str, parts: Parts, profile: profiles.Profile) -> None:
    name = folded(posixpath.splitext(posixpath.basename(path))[0])
    is_numbered = titles.number_of(path) is not None
    has_status = bool(parts.values(Role.STATUS))
    has_choice = parts.has(Role.CHOICE)
    has_reasons = parts.has(Role.CONTEXT, Role.CONSEQUENCES, Role.OPTIONS, Role.ALTERNATIVES, Role.REJECTED)
    if _INDEX_NAME.fullmatch(name) and not (is_numbered and (has_choice or has_status)):
        raise Skipped("it is an index or a read-me")
    if len(parts.sections[Role.STATUS]) > 2 and len(parts.sections[Role.CHOICE]) > 2:
        raise Skipped("it holds several decisions; give each a file of its own")
    is_filed = is_in_collection(path)
    links = sum(each.kind == "link" and bool(markup_of(each.text)) for each in parts.outline.mentions)
    if not has_reasons and links > 1 and links * 3 > sum(bool(line.strip()) for line in parts.outline.lines):
        raise Skipped("it is an index or a read-me")
    is_named = is_numbered and (is_filed or titles.stem_of(path).lower().startswith("adr"))
    if has_choice and (has_reasons or has_status or is_numbered or is_filed or profile.only_proposes):
        return
    if has_status and (is_filed or is_named or (has_reasons and (is_numbered or parts.has(Role.SUGGESTION)))):
        return
    if not (is_named and (parts.remainder() or parts.introduction() or has_reasons)):
        raise Skipped("it states no decision")


def _read_standing(document: Document, parts: Parts, marked: str, *, is_decided: bool) -> None:
    said = [*parts.values(Role.STATUS), *filter(None, [marked])]
    standing = statuses.standing_of("\n\n".join(said))
    status = standing.status
    if said and not status:
        document.notes.append(f"Its status, `{echo(said[0], 40)}`, is not one that is known.")
    elif not said:
        folder = statuses.standing_of(posixpath.basename(posixpath.dirname(document.path)).rstrip("s"))
        is_folder_telling = folder.status and "-" not in posixpath.basename(posixpath.dirname(document.path))
        status = folder.status if is_folder_telling else "accepted" if is_decided else ""
        if front_matter.as_text(parts.outline.front.get("draft")).lower() == "true":
            status = "proposed"

    # A banner under the title, a field or a link can end a document whose status was never changed.
    banner = statuses.standing_of(parts.introduction().partition("\n\n")[0], is_prose=True)
    listed = (line for line in parts.text(Role.LINKS).split("\n") if line[:2] in ("* ", "- "))
    links = statuses.standing_of("\n".join(listed), is_prose=True)
    labelled = statuses.standing_of(
        "\n\n".join(
            f"{role} {value}"
            for role in (Role.SUPERSEDED_BY, Role.SUPERSEDES)
            for value in parts.values(role)
            if not _NOTHING.fullmatch(folded(value.partition("(")[0]))
        )
    )
    for source in (standing, banner, links, labelled):
        document.superseded_by += source.superseded_by
        document.supersedes += source.supersedes
    if document.superseded_by and (status not in ("accepted", "rejected") or not standing.superseded_by):
        status = "superseded"
    elif banner.status == "deprecated" and status not in statuses.ENDED:
        status = "deprecated"
    document.status = status or "proposed"
    if status != "superseded":
        document.superseded_by = []
    document.ended = standing.ended
    document.date = _date(document, parts, standing)


def _date(document: Document, parts: Parts, standing: statuses.Standing) -> dates.Written | None:
    given = parts.values(Role.DATE)
    name = re.match(
        r"(?:adr[-_]?)?(\d{8}|\d{4}[-_]\d\d[-_]\d\d)(?!\d)", titles.stem_of(document.path).lower()
    )
    logged = (dates.find(line) for line in parts.text(Role.CHANGELOG).split("\n")[:200])
    opening = parts.introduction().partition("\n")[0]
    candidates = (
        *map(dates.find, given),
        standing.since,
        dates.find(name[1]) if name else None,
        dates.find(opening) if statuses.is_only_a_date(opening) else None,
        min(filter(None, logged), key=lambda written: written.readings, default=None),
        *map(dates.find, parts.values(Role.UPDATED)),
    )
    found = next(filter(None, candidates), None)
    if given and not found:
        document.notes.append(f"Its date, `{echo(given[0], 40)}`, cannot be read; write it as YYYY-MM-DD.")
    return found
