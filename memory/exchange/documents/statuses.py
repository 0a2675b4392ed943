"""What a document's words about its own status mean."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date

from memory.exchange.documents import dates
from memory.exchange.documents.vocabulary import folded, unaccented

ENDED = ("rejected", "deprecated", "superseded")
_PARTLY = (
    r"(?:part(?:ial)?ly|in parts?|partial|mostly|largely|partiellement|en partie|teilweise|in teilen"
    r"|parcialmente|en parte)"
)
_REPLACED = (
    r"(?:super[sc]ee?ded|replaced|obsoleted(?= by)|remplacee?|abgelost|(?:reemplaza|sustitui|supera)d[oa])"
)
# Of folded text, at the start of a clause. The first that matches counts.
_MEANINGS = {
    "amended": rf"{_PARTLY} (?:{_REPLACED}|ersetzt|deprecated|obsolete|implemented|reverted)"
    rf"|(?:{_REPLACED}|ersetzt|deprecated) {_PARTLY}|amended|updated|extended|revised|modified|clarified|refined"
    r"|amendee?|modifiee?|geandert|erganzt|enmendad[oa]|modificad[oa]",
    "supersedes": r"super[sc]ee?des|superseding|replaces|obsoletes|remplace(?! par| le \d|$)|(?:reemplaza|sustituye)"
    r"|ersetzt(?! durch| von| am|$)",
    "superseded": rf"{_REPLACED}|ersetzt|durch .{{1,60}} (?:ersetzt|abgelost)",
    "rejected": r"rejected|declined|refused|withdrawn|abandoned|cancell?ed|dropped|discarded|won ?t (?:do|fix)"
    r"|not (?:accepted|approved|adopted)(?! yet)|rejetee?|refusee?|abandonnee?|abgelehnt|verworfen"
    r"|zuruckgezogen|rechazad[oa]|descartad[oa]",
    "deprecated": r"deprecated|depreciated|obsoleted?|outdated|retired|reverted|reversed|revoked|rescinded"
    r"|archived|inactive|expired|no longer (?:relevant|valid|applicable|applies|in \w+)|depreciee?|caduque?"
    r"|veraltet|uberholt|obsolet[oa]?|deprecad[oa]|en desuso",
    "accepted": r"accepted|approved|adopted|agreed|decided|implemented|active|final|finali[sz]ed|done|completed?"
    r"|ratified|confirmed|in (?:force|effect|use)|acceptee?|approuvee?|adoptee?|validee?|actee?|decidee?"
    r"|en vigueur|akzeptiert|angenommen|beschlossen|entschieden|genehmigt|umgesetzt|gultig|aktiv"
    r"|(?:aceptad|aprobad|adoptad|implementad|decidid)[oa]|vigente",
    "proposed": r"proposed|proposal|pending|draft|provisional\w*|open|wip|on hold|deferred|postponed|tentative\w*"
    r"|(?:in|under) (?:review|discussion|progress)|proposee?|brouillon|en cours|vorgeschlagen|entwurf|offen"
    r"|propuest[oa]|borrador|pendiente",
}
_LEAD_IN = (
    r"(?:(?:this|the|it|adr|decision|proposal|document|record|status|is|was|has|been|now|then|later|since|and"
    r"|but|fully|formally|on|note|warning|important|caution|update|cette|cet|est|a|ete|le|puis|diese|wurde|ist"
    r"|entscheidung|am|esta|este|fue|ha|sido|el|x) )*"
)
_CLAUSE = re.compile(_LEAD_IN + "(?:" + "|".join(f"(?P<{k}>{v})" for k, v in _MEANINGS.items()) + r")\b")
_CONDITION = re.compile(r"\b(?:if|once|when|unless|until|si|wenn|falls|cuando)\b")
_LIMITED = re.compile(rf"\b{_PARTLY}\b|\b(?:for|regarding|on) (?:the .{{1,60}} )?(?:part|section|only)\b")
_LINK = re.compile(r"\[([^\[\]]*)\]\([^()]*\)")
_BREAK = re.compile(r"[;,(]|\.\s|\s[-–—]\s|\s(?:and|but|et|mais|und|aber|y|pero)\s")
_STEP = re.compile(r"\s*(?:→|-+>|=>|⇒|<br ?/?>|\bthen\b)\s*")
_MARKER = re.compile(r"^[\s>]*(?:[-*+]\s+|\d{1,2}[.)]\s+)?")
_LONGEST = 8000


@dataclass
class Standing:
    status: str = ""  # Empty if nothing that was said is known to be one.
    since: dates.Written | None = None
    ended: dates.Written | None = None
    # The words that name other documents.
    superseded_by: list[str] = field(default_factory=list)
    supersedes: list[str] = field(default_factory=list)


def standing_of(markdown: str) -> Standing:
    """A status section may be a history, so a later line moves the status on, but never back undated."""
    standing = Standing()
    latest: date | None = None
    for statement in _statements(markdown[:_LONGEST]):
        when = dates.find(re.sub(r"\d{8}-\S+", "", _LINK.sub(" ", statement)))
        day = when.readings[0] if when else None
        for position, (meaning, words) in enumerate(_clauses(statement)):
            if meaning == "supersedes":
                standing.supersedes.append(words)
                continue
            if meaning == "amended":
                standing.status = standing.status or "accepted"
                continue
            if meaning == "superseded":
                standing.superseded_by.append(words)
            if meaning in ENDED:
                standing.ended = standing.ended or when
            if meaning in ("accepted", "rejected") or (meaning == "proposed" and not standing.since):
                standing.since = when or standing.since
            if day and latest and day != latest and not position:
                moves_on = day > latest
            else:
                moves_on = _moves_on(standing.status, meaning, is_aside=bool(position))
            if moves_on:
                standing.status, latest = meaning, day
        if not standing.since and when and is_only_a_date(statement):
            standing.since = when
    return standing


def is_only_a_date(text: str) -> bool:
    return len(text) < 60 and not folded(dates.without_dates(unaccented(text)))


def _moves_on(status: str, meaning: str, *, is_aside: bool) -> bool:
    if not status or meaning == "superseded":
        return True
    if meaning == "deprecated":
        return status != "superseded"
    return not is_aside and status == "proposed"


def is_menu(markdown: str) -> bool:
    """A template's list of the statuses to choose from."""
    choices = re.split(r"[|/,]|\bor\b", _LINK.sub("", markdown.strip().partition("\n")[0]))
    meanings = {found.lastgroup for each in choices if (found := _CLAUSE.match(folded(each)))}
    return len(meanings) > 2 or ("|" in markdown and {"proposed", "accepted"} <= meanings)


def _statements(markdown: str) -> Iterator[str]:
    markdown = re.sub(r"~~[^~]*~~|<(s|del|strike)>[^<]*</\1>", "", markdown)
    markdown = re.sub(r"!\[[^\[\]]*\]\([^()]*badge/[a-zA-Z]+-([^-()]+)[^()]*\)", r"\1", markdown)
    markdown = re.sub(r"</?(?!br)\w+(?: [^<>]*)?>|(?<!\w):[a-z_]+:(?!\w)", "", markdown)
    lines: list[str] = []
    is_wrapped = False
    for line in markdown.split("\n"):
        text = _MARKER.sub("", line).strip()
        if is_wrapped and line.strip(" >") == text and text:
            lines[-1] += f" {text}"
        elif text and not text.startswith("[ ]"):
            lines.append(text)
        ends_open = re.search(r"(?:\b(?:by|par|durch|por|and)|,)$", text)
        is_wrapped = bool(lines and (ends_open or (len(text) > 60 and not text.endswith((".", ")")))))
    for line in lines:
        if is_menu(line):
            marked = re.findall(r"\*\*([^*]+)\*\*", line)
            line = marked[0] if len(marked) == 1 else ""
        yield from _STEP.split(line)


def _clauses(statement: str) -> Iterator[tuple[str, str]]:
    """The meaning of each clause that starts with a word of status, and the statement from there on."""
    # A link's text is another document's title, unless it is itself the word of status.
    masked = _LINK.sub(_masked, statement)
    starts = [0, *(found.end() for found in _BREAK.finditer(masked))]
    found_at = []
    for start, end in zip(starts, [*starts[1:], len(masked)], strict=True):
        words = folded(dates.without_dates(unaccented(masked[start:end])))
        if not (found := _CLAUSE.match(words)) or not found.lastgroup:
            continue
        meaning, rest = found.lastgroup, words[found.end() :]
        if (
            start
            and meaning in ENDED
            and not re.match(r"$| (?:by|par|durch|por|in|on|as of|since|0)\b", rest)
        ):
            continue  # `Accepted; deprecated calls stay` says nothing about the document.
        if _CONDITION.match(rest.strip()):
            meaning = "proposed"
        elif meaning in ("superseded", "deprecated", "supersedes") and _is_limited(masked[start:]):
            meaning = "amended"
        found_at.append((meaning, start))
    ends = [start for _, start in found_at[1:]] + [len(statement)]
    for (meaning, start), end in zip(found_at, ends, strict=False):
        yield meaning, statement[start:end]


def _masked(link: re.Match[str]) -> str:
    is_status = _CLAUSE.fullmatch(folded(link[1]))
    return (link[1] if is_status else "0").ljust(len(link[0]))


def _is_limited(text: str) -> bool:
    sentence = folded(re.split(r"\.\s", text)[0])
    return bool(
        _LIMITED.search(sentence) or re.match(r"\w+ (?:the |one |some )?(?:parts?|sections?)\b", sentence)
    )
