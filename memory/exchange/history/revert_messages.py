"""Reading a commit message: what it undoes, whether it says why, and how telling that reason is."""

import re
from typing import NamedTuple

from memory.exchange.history.leads import any_of, sentences
from memory.git.reverts import Commit

_LONGEST_MESSAGE = 6000
# How many words of its own a reason needs: with a word that tells of harm or a cause, and without.
_FEWEST_WORDS, _FEWEST_WITHOUT_CUE = 2, 5
# Any revert could say these. "This commit caused a regression" is no reason.
_STOCK_WORDS = """
    the this that these those and but for from with was were are has have had been not now until its our them
    they which there some all more also will can could should would need needs needed want let lets seems
    still just very serious commit commits change changes changed patch revert reverts reverted reverting
    mostly partially previous back test tests testing suite build builds issue issues regression regressions
    failure failures problem problems break breaks breaking broke broken bug bugs fail fails failed failing
    cause caused causes causing because since introduced introduces reported fix fixes fixed fixing work works
    working things something see discussed discussion details per request requested later again master main
    release version incorrect wrong
"""
_ID = "[0-9a-f]{7,64}"
_ISSUE = r"[\w/.-]{0,100}#\d+"
_REVERT = r"(?:revert(?:s|ed|ing)?|back(?:s|ed)? ?out)"
_SUBJECT = re.compile(rf"(?:[\w ,/().!\[\]-]{{1,30}}[:\]] ?)?(?:partial(?:ly)? )?{_REVERT}\b", re.I)
_QUOTED = re.compile(rf"""{_REVERT}:? (?:"(.+)"|'(.+)')""", re.I)
_TARGET = re.compile(rf"\b{_REVERT}(?: of)?(?: the)?(?: commits?)?:?((?:(?:,? and|,)?\s+{_ID}\b)+)", re.I)
_REDOING = re.compile(r"\b(?:re-?land|re-?appl(?:y|ied)|re-?merge|un-?revert)|revert\W+revert", re.I)
_STOCK_SENTENCE = re.compile(
    rf"this (?:partially )?reverts (?:commit )?{_ID}(?:,\s+reversing\s+changes\s+made\s+to\s+{_ID})?"
    r"(?:\s+\(\".{0,200}?\"\))?(?:\.|[ \t]*$)|\(cherry picked from commit \w+\)",
    re.I | re.M,
)
# Trailers, bare references, and what is quoted from the reverted commit.
_STOCK_LINE = re.compile(
    r"(?:[\w-]+-(?:by|id|url|on|to)|refs?|bug|cc|test|pr|issue|url|link|see|differential revision)\s*:.*"
    r"|(?:fix(?:e[sd])?|close[sd]?|re-?opens?|resolves?|reverts?|refs?|see):?"
    rf"(?: (?:{_ISSUE}|https?:\S++|and)[,.]?)++"
    r"|revert \".*|https?:\S+|-{3,}|#.*|>.*|\[[\w ]{0,9}(?:skip|ci)[\w ]{0,9}\]",
    re.I,
)
_LEAD_IN = re.compile(
    rf"^(?:reason(?: for revert)?: ?|(?:this )?reverts (?:commit )?{_ID},? "
    r"(?:(?P<which>which)|because|since|as) )",
    re.I,
)
_HARM = any_of(
    r"break(?:s|ing|age)?|broken?|regress(?:e[sd]|ions?)(?! tests?)|crash\w*|segfault\w*|hangs?|hanging",
    r"deadlock\w*|leak\w*|races?|racy|corrupt\w*|fail(?:s|ed|ing|ures?)?|slow(?:er|s|down)?|incompatib\w*",
    r"wrong|incorrect\w*|unsafe|vulnerab\w*|unsupported|panics?|infinite|data loss|flaky|bugs?|problems?",
    r"(?:does ?n[o']t|did ?n[o']t|won't|no longer|not) (?:work|support|compil|build|safe)\w*",
    r"errors|exceptions?|still (?:needed|required|used|necessary)|(?:depends?|rel(?:y|ies|ied)) on",
)
_CAUSE = any_of(
    r"because|since|caus(?:e[sd]?|ing)|due to|turn(?:s|ed) out|reason|leads? to|led to|results? in"
)
# The change was not wrong, or the revert is not meant to last.
_NO_LESSON = any_of(
    r"(?:merged|pushed|committed|landed|added) (?:it |this )?(?:by (?:accident|mistake)|prematurely)",
    r"(?:accidentally|mistakenly) (?:merged|pushed|committed|landed|added|included)",
    r"(?:merged|pushed|landed) too (?:early|soon)|wrong (?:branch|commit|pr)|not ready",
    r"no longer (?:needed|necessary|required)|not (?:needed|necessary) any ?more",
    r"(?:now|been|was) fixed (?:upstream|in|by)|in order to (?:be able to )?revert|reverts? cleanly",
    r"for consistency|same reasons?|for some reason|next (?:major )?release",
    r"(?:will|to) (?:be )?re-?(?:land|appl|introduc|submit|merg)\w*",
)
_CHORE = any_of(
    r"^\W*(?:chore|ci|docs?|tests?|testing|style|deps|release)(?=\(|!?:|\]| v?\d)|^\W*v?\d+(?:\.\d+)+",
    r"bump\w*|changelog|release notes|prepare (?:for )?(?:the )?release|version (?:number|[\d.]+)",
    r"typos?|readme|lint\w*",
)
_REMARK = re.compile(r"(?:,| -| (?=because|since|due to|as it))(.*)", re.I)
_PULL_REQUEST = re.compile(r"(?: \(#\d+\))+$")
_EMPTY_WORDS = frozenset(_STOCK_WORDS.split())


class Message(NamedTuple):
    commit: Commit
    targets: list[str]  # The ids that it names, as it spells them.
    undone: str  # The subject of what it undoes, if it quotes one.
    is_declared: bool  # Its subject says that it is a revert.
    reason: str
    weight: float  # 0 if nothing can be learnt from it.


def read(commit: Commit) -> Message:
    subject, body = commit.subject[:500], commit.body[:_LONGEST_MESSAGE]
    quoted = _QUOTED.search(subject)
    undone = without_number(quoted[1] or quoted[2]) if quoted else ""
    is_declared = bool(_SUBJECT.match(subject))
    named = " ".join(_TARGET.findall(f"{subject}\n{body}")).lower()
    targets = list(dict.fromkeys(re.findall(_ID, named)))
    # A squashed pull request lists its commits' subjects.
    reason = _reason(
        re.sub(r"(?m)^\* .*", "", body) if body.startswith("* ") and _PULL_REQUEST.search(subject) else body
    )
    # What a subject says beyond the one that it quotes: `Revert the cache, which leaks`.
    remark = without_number(subject[quoted.end() :] if quoted else "".join(_REMARK.findall(subject)))
    if is_declared and not reason and (_HARM.search(remark) or _CAUSE.search(remark)):
        reason = remark.strip(" ,:-")
    is_revert = (
        (is_declared or (targets and _HARM.search(reason)))
        and len(commit.parents) == 1
        and not is_redoing(commit)
    )
    weight = _weight(reason) if is_revert and not _CHORE.search(undone or _SUBJECT.sub("", subject)) else 0
    return Message(commit, targets, undone, is_declared, reason, weight)


def is_redoing(commit: Commit) -> bool:
    return bool(_REDOING.search(commit.subject[:500]))


def without_number(subject: str) -> str:
    return _PULL_REQUEST.sub("", subject.strip())


def _reason(body: str) -> str:
    body = re.split(r"(?m)^#? ?Conflicts:$", body)[0]
    lines = (
        "" if _STOCK_LINE.fullmatch(line.strip()) else line
        for line in _STOCK_SENTENCE.sub("", body).split("\n")
    )
    text = " ".join(" ".join(lines).split())
    text = _LEAD_IN.sub(lambda found: "It " if found["which"] else "", text, count=1)
    return text[:1].upper() + text[1:] if text.partition(" ")[0].isalpha() else text


def _weight(reason: str) -> float:
    prose = re.sub(rf"https?:\S+|{_ISSUE}|\b{_ID}\b", "", reason)
    words = len(set(re.findall(r"[^\W\d]{3,}", prose.lower())) - _EMPTY_WORDS)
    harms, causes = ({word.lower() for word in cue.findall(prose)} for cue in (_HARM, _CAUSE))
    is_reason = words >= (_FEWEST_WORDS if harms or causes else _FEWEST_WITHOUT_CUE)
    if not is_reason or _NO_LESSON.search(" ".join(sentences(prose)[:3])):
        return 0
    return min(len(harms), 2) + min(len(causes), 1) + min(words, 24) / 8
