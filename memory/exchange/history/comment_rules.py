"""Which comments give a warning or a reason that would keep someone from a mistake. In English only."""

import re
from typing import NamedTuple

from memory.exchange.history.leads import any_of, sentences
from memory.store.secrets import redacted

FEWEST_WORDS = 7
MOST_WORDS = 140
_MOST_CHARACTERS = 2000

_NOT = r"(?:do not|don't|never|must not|mustn't|cannot|can't|can not|should not|shouldn't)"
_SENTENCE = r"(?:^|(?<=[.:;!] ))"
_REASON = any_of(
    r"because|otherwise|or else|since|as (?:it|this|that|they|doing so)|so that|would|to (?:avoid|prevent)",
    r"due to|caus(?:es?|ing)|leads? to|results? in",
)
_HARM = any_of(
    r"deadlocks?|races?|racy|leak(?:s|ed|ing)?|crash(?:es)?|segfaults?|corrupt\w*|hangs?|panics?|infinite",
    r"forever|security|vulnerab\w+|attack\w*|CVE-\d+|data loss|break|silently|use[- ]after[- ]free",
    r"overflows?|unsafe|undefined behaviou?r|starv\w+|regressions?",
)
_REFERENCE = re.compile(r"https?://|#\d{2,}|\b(?:issue|bug|RFC|bpo|gh)[ -]?\d+", re.IGNORECASE)
# Unfinished business, doubt, licences and documentation.
_NO_RECORD = any_of(
    r"(?-i:TODO|FIXME|XXX)|\w+\?(?=\s|$)|not sure|no idea|maybe|for now",
    r"copyright|licen[sc]ed?|warrant(?:y|ies)|generated (?:by|from|code)",
    r"@(?:param|returns?|throws|example|raise)",
    r"^this (?:function|method|class|file|module)(?! must| should| can)|^helper|^source file",
)
_PRAGMA = re.compile(
    r"\s*(?:noqa|nolint|eslint-|@ts-|(?:type|pylint|pragma|rubocop|go|fmt):|[-=*#~]{4,}\s*$)"
)
_CODE_LINE = re.compile(
    r"[;{}]\s*$|^\s*(?:[\w.\[\]]+ [-+:]?= \S|[\w.]+\(.*\)\s*$|(?:if|for|def|while) .*:\s*$)"
)
_LABEL = re.compile(r"^(?:note|nb|n\.b\.|warning|important|caution|hack)(?:\(\w+\))?\s*[:!-]+\s*", re.I)


class Rule(NamedTuple):
    name: str
    kind: str
    weight: float
    cue: re.Pattern[str]
    needs_why: bool = (
        True  # An instruction with no why is one that nobody can weigh, or tell to be out of date.
    )


_LABELLED = any_of(rf"{_SENTENCE}(?:warning|important|caution|danger|beware)[:!,]+(?= )")
_WARNING = any_of(
    r"(?-i:WARNING|IMPORTANT|CAUTION|DANGER|DO NOT|MUST NOT|NEVER)|beware|be (?:very |extra )?careful",
    r"it(?: is|'s) (?:very )?(?:important|critical|crucial|essential|vital)",
    r"(?:do not|don't|never) (?:remove|change|reorder|move|rename|simplify|replace) (?:this|these)",
)
_ORDER = any_of(
    r"(?<!n't )(?<!not )(?:must|has to|have to|needs? to) (?:\w+ ){0,2}?"
    r"(?:be (?:done|set|run|held|kept|\w+ed)|happen|come|run|stay|call|do|hold)\b"
    r"[^.]{0,60}?\b(?:before|after|first|last|while|outside|in sync)",
    r"order(?:ing)? (?:here )?(?:matters|is important)",
)
_ALTERNATIVE = any_of(
    r"intentionally|deliberately|on purpose|purposely",
    rf"(?:{_SENTENCE}|we |you ){_NOT} (?:just |simply )?(?:use|call|rely on)",
    r"(?:use|using|uses) [^.]{1,50}? (?:instead of|rather than)",
)
_WORKAROUND = any_of(
    r"work[- ]?arounds?|works around|working around|known bug",
    r"bug (?:in|where|with)(?=.*?(?:https?:|#\d|\d\.\d))",
)
_CONSEQUENCE = any_of(
    rf"(?:to (?:avoid|prevent)|avoids|prevents|would|could|can|will|may|might) "
    rf"(?:\S+ ){{0,5}}?{_HARM.pattern}",
    r"(?:otherwise|or else|without this|if we (?:don't|didn't|did not|do not))\b"
    r"[^.]{0,80}?\b(?:would|could|might|will (?:fail|not|never)|won't)",
    rf"(?:{_SENTENCE}|we ){_NOT} [^.]{{1,80}}?\b"
    r"(?:because|since|as (?:it|this|that|doing so) (?:would|could|may|might|can|will))",
)
_PROHIBITION = any_of(
    rf"{_SENTENCE}(?:do not|don't|never|(?:\w+ ){{0,3}}must (?:not|never)) [^.]{{5,80}}?"
    r"(?:[:;]| --?| —|, (?:it|or|as)) (?:\S+ ){2}\S+"
)
# The first that fits counts.
RULES = (
    Rule("warning", "gotcha", 3, _LABELLED, needs_why=False),
    Rule("warning", "gotcha", 3, _WARNING),
    Rule("order", "constraint", 2.5, _ORDER),
    Rule("alternative", "lesson", 2.5, _ALTERNATIVE),
    Rule("workaround", "gotcha", 2, _WORKAROUND),
    Rule("consequence", "gotcha", 1.5, _CONSEQUENCE, needs_why=False),
    Rule("prohibition", "constraint", 1, _PROHIBITION, needs_why=False),
    Rule("reason", "lesson", 0, any_of(r"(?<!\S)(?:\S+ ){3}because (?:\S+ ){3}\S+"), needs_why=False),
)


class Match(NamedTuple):
    rule: Rule
    weight: float
    text: str  # The comment as one paragraph.
    headline: str  # The sentence that has the cue.


def match(comment: str) -> Match | None:
    if len(comment) > _MOST_CHARACTERS or not FEWEST_WORDS <= len(comment.split()) <= MOST_WORDS:
        return None
    lines = [line for line in comment.split("\n") if line.strip() and not _PRAGMA.match(line)]
    text = " ".join(" ".join(lines).replace("\N{RIGHT SINGLE QUOTATION MARK}", "'").split())
    if not (rules := [rule for rule in RULES if rule.cue.search(text)]):
        return None
    if _NO_RECORD.search(text) or sum(bool(_CODE_LINE.search(line)) for line in lines) * 3 > len(lines):
        return None
    reasons, harms = ({word.lower() for word in cue.findall(text)} for cue in (_REASON, _HARM))
    words, has_reference = len(re.sub(r"https?:\S+", "", text).split()), bool(_REFERENCE.search(text))
    rule = next((rule for rule in rules if reasons or harms or has_reference or not rule.needs_why), None)
    if rule is None or words < FEWEST_WORDS:
        return None
    weight = rule.weight + min(len(reasons), 2) * 0.5 + min(len(harms), 2) + has_reference * 0.5
    weight += min(words, 40) / 20 - max(words - 80, 0) / 40
    text = redacted(text)
    telling = (each for each in sentences(text) if rule.cue.search(each) and len(each.split()) > 4)
    return Match(rule, weight, text, _LABEL.sub("", next(telling, text)))
