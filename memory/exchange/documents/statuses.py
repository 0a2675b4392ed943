"""What a document's words about its own status mean."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from memory.exchange.documents import dates
from memory.exchange.documents.vocabulary import folded, unaccented

ENDED = ("rejected", "deprecated", "superseded")
_PARTLY = (
    r"(?:part(?:ial)?ly|in parts?|partial|mostly|largely|partiellement|en partie|teilweise|in teilen"
    r"|parcialmente|en parte)"
)
_REPLACED = (
    r"(?:super[sc]ee?ded|replaced|(?:obsoleted|overridden|overruled)(?= by)|remplacee?|abgelost|ersetzt"
    r"|(?:reemplaza|sustitui|supera|supersedi)d[oa])"
)
# Of folded text, at the start of a clause. The first that matches counts.
_MEANINGS = {
    "amended": rf"{_PARTLY} (?:{_REPLACED}|deprecated|obsolete|reverted|amended)"
    rf"|(?:{_REPLACED}|deprecated) {_PARTLY}|amended|(?:updated|extended|revised|modified|clarified) by"
    r"|amendee?|modifiee? par|geandert|erganzt durch|enmendad[oa]|modificad[oa] por",
    "supersedes": r"super[sc]ee?des|superseding|replaces|obsoletes|reemplaza|sustituye"
    r"|remplace(?= (?:l |la |adr|\d))|ersetzt(?= (?:d(?:ie|as|en) |adr|\d))",
    "superseded": rf"{_REPLACED}|durch .{{1,60}} (?:ersetzt|abgelost)"
    r"|(?:deprecated|obsolete) in favou?r(?= of)",
    "rejected": r"rejected|declined|refused|withdrawn|abandoned|cancell?ed|dropped|discarded"
    r"|won ?t (?:do|fix)|not (?:accepted|approved|adopted)(?! yet)|rejetee?|refusee?|abandonnee?"
    r"|abgelehnt|verworfen|zuruckgezogen|rechazad[oa]|descartad[oa]",
    "deprecated": r"deprecated|depreciated|obsoleted?|outdated|retired|reverted|reversed|revoked|rescinded"
    r"|archived|inactive|expired|no longer (?:relevant|valid|applicable|applies|in \w+)|depreciee?|caduque?"
    r"|veraltet|uberholt|obsolet[oa]?|deprecad[oa]|en desuso",
    "accepted": r"accepted|approved|adopted|agreed|decided|implemented|active|final(?! comment| review)"
    r"|finali[sz]ed|done|completed?|resolved|ratified|confirmed|in (?:force|effect|use)|acceptee?"
    r"|approuvee?|adoptee?|validee?|actee?|decidee?|en vigueur|akzeptiert|angenommen|beschlossen"
    r"|entschieden|genehmigt|umgesetzt|gultig|aktiv|(?:aceptad|aprobad|adoptad|implementad|decidid)[oa]"
    r"|vigente",
    "proposed": r"proposed|proposal|pending|draft|provisional\w*|open|wip|on hold|deferred|postponed"
    r"|tentative\w*|(?:work in|in|under) (?:review|discussion|progress)|review|to be \w+|proposee?"
    r"|brouillon|en cours|vorgeschlagen|entwurf|offen|propuest[oa]|borrador|pendiente",
}
_LEAD_IN = (
    r"(?:(?:this (?:adr|decision|proposal|document|record)|the (?:decision|proposal)|this|it|status|is|was"
    r"|has|been|now|later|since|and|but|fully|formally|on|note|warning|important|caution|update|decision"
    r"|cette|cet adr|est|a ete|le|puis|diese entscheidung|wurde|ist|am|esta|fue|ha sido|el|x) )*"
)
_CLAUSE = re.compile(_LEAD_IN + "(?:" + "|".join(f"(?P<{k}>{v})" for k, v in _MEANINGS.items()) + r")\b")
_CONDITION = re.compile(r" (?:if|once|when|unless|until|si|wenn|falls|cuando)\b")
# What may follow a word of status that is about the document itself. A link is written 0.
_ENDING_TAIL = re.compile(r"$| (?:by|par|durch|por|in|of|on|as of|since|see|le|am|el|0)\b")
_PLAIN_TAIL = re.compile(r"(?: (?:on|le|am|el|as of))?$")
_LIMITED = re.compile(
    rf"\b{_PARTLY}\b|\b(?:for|regarding|on) (?:the .{{1,60}} )?(?:part|section|only)\b"
    r"|^\w+ (?:the |one |some )?(?:parts?|sections?)\b"
)
_LINK = re.compile(r"\[([^\[\]]*)\]\([^()]*\)")
_BREAK = re.compile(r"[;,(]|\.\s|\s[-–—]\s|\s(?:and|but|et|mais|und|aber|y|pero)\s")
_STEP = re.compile(r"→|->|=>|⇒|<br ?/?>|\bthen\b")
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


class _Clause(NamedTuple):
    meaning: str
    tail: str  # Its folded words after the status.
    start: int


def standing_of(markdown: str, *, is_prose: bool = False) -> Standing:
    """A status section may be a history: a later line moves the status on, and only a later date back.

    In prose, and after the first status, `Deprecated calls stay` says nothing about the document.
    """
    standing, is_amended = Standing(), False
    latest: date | None = None
    for statement in _statements(markdown[:_LONGEST]):
        when = dates.find(re.sub(r"\d{8}-\S+", "", _LINK.sub(" ", statement)))
        day = when.readings[0] if when else None
        for (meaning, tail, start), words in _clauses(statement):
            is_amended |= meaning == "amended"
            if meaning == "supersedes":
                standing.supersedes.append(words)
            is_strict = is_prose or bool(standing.status)
            fits = (_ENDING_TAIL if meaning in ENDED else _PLAIN_TAIL).match(tail)
            if meaning in ("amended", "supersedes") or (is_strict and not fits and (start or not day)):
                continue
            if meaning == "superseded":
                standing.superseded_by.append(words)
            if meaning in ENDED:
                standing.ended = standing.ended or when
            if meaning in ("accepted", "rejected", "proposed"):
                is_its_start = not standing.since or (meaning != "proposed" and not start and bool(fits))
                standing.since = when if when and is_its_start else standing.since
            if day and latest and day != latest and not start:
                moves_on = day > latest
            else:
                moves_on = _moves_on(standing.status, meaning, is_aside=bool(start))
            if moves_on:
                standing.status, latest = meaning, day
        if not standing.since and when and is_only_a_date(statement):
            standing.since = when
    standing.status = standing.status or ("accepted" if is_amended else "")
    return standing


def is_only_a_date(text: str) -> bool:
    return len(text) < 60 and not folded(dates.without_dates(unaccented(text)))


def _moves_on(status: str, meaning: str, *, is_aside: bool) -> bool:
    if not status or meaning == "superseded":
        return True
    if meaning in ENDED:
        return status != "superseded" and not (is_aside and meaning == "rejected" and status == "accepted")
    return not is_aside and status == "proposed"


def is_menu(markdown: str) -> bool:
    """A template's list of the statuses to choose from."""
    choices = re.split(r"[|/,]|\bor\b", _LINK.sub("", markdown.strip().partition("\n")[0][:500]))
    meanings = {found.lastgroup for each in choices if (found := _CLAUSE.match(folded(each)))}
    return {"proposed", "accepted"} <= meanings and (len(meanings) > 2 or "|" in markdown)


def _statements(markdown: str) -> Iterator[str]:
    markdown = re.sub(r"~~[^~]*~~|<(s|del|strike)>[^<]*</\1>", "", markdown)
    markdown = re.sub(r"!\[[^\[\]]*\]\([^()]{0,500}badge/[a-zA-Z]+-([^-()]++)[^()]*+\)", r"\1", markdown)
    markdown = re.sub(r"</?(?!br)\w+(?: [^<>]*)?>|(?<!\w):[a-z_]+:(?!\w)", "", markdown)
    lines: list[str] = []
    is_wrapped = is_long = is_list_next = False
    for line in markdown.split("\n"):
        text = _MARKER.sub("", line).strip()
        is_item = line.strip(" >") != text
        is_wrapped |= (is_long and text[:1].islower()) or text.startswith(("and ", "but ", "or "))
        is_long = len(text) > 60
        if text and lines and ((is_wrapped and not is_item) or (is_list_next and is_item)):
            lines[-1] += f" {text}"
        elif text and not text.startswith("[ ]"):
            lines.append(text)
            is_list_next = bool(re.search(r"(?i)(?:by|super[sc]edes|par|durch|por)\W{0,3}:\W{0,2}$", text))
        ends_open = re.search(r"(?:\b(?:by|par|durch|por|and)|,)$", text)
        is_wrapped = bool(lines and (ends_open or (is_long and not text.endswith((".", ")")))))
    for line in lines:
        if is_menu(line):
            marked = re.findall(r"\*\*([^*]+)\*\*", line)
            line = marked[0] if len(marked) == 1 else ""
        # `Superseded by: none` is a blank in a form.
        if not re.fullmatch(r"(?i)[*_]*super[sc]ede[ds](?: by)?[*_]*:\W*(?:n/?a|none|nothing)?\W*", line):
            yield from _STEP.split(line)


def _clauses(statement: str) -> Iterator[tuple[_Clause, str]]:
    """Each clause that starts with a word of status, and the statement from there to the next."""
    # A link's text is another document's title, unless it is itself the word of status.
    masked = _LINK.sub(_masked, statement)
    starts = [0, *(found.end() for found in _BREAK.finditer(masked))]
    clauses: list[_Clause] = []
    first = None
    for start, end in zip(starts, [*starts[1:], len(masked)], strict=True):
        words = folded(dates.without_dates(unaccented(masked[start:end])))
        first = start if first is None and words else first
        if not (found := _CLAUSE.match(words)) or not found.lastgroup:
            continue
        meaning, tail = found.lastgroup, re.sub(r" (?:and|but)$", "", words[found.end() :])
        if _CONDITION.match(tail):
            meaning = "proposed"
        elif meaning in ("superseded", "deprecated", "supersedes") and _is_limited(masked[start:]):
            meaning = "amended"
        clauses.append(_Clause(meaning, tail, 0 if start == first else start))
    ends = [clause.start for clause in clauses[1:]] + [len(statement)]
    for clause, end in zip(clauses, ends, strict=False):
        yield clause, statement[clause.start : end]


def _masked(link: re.Match[str]) -> str:
    is_status = _CLAUSE.fullmatch(folded(link[1]))
    return (link[1] if is_status else "0").ljust(len(link[0]))


def _is_limited(text: str) -> bool:
    return bool(_LIMITED.search(folded(re.split(r"\.\s", text[:500])[0])))
