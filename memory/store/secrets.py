"""Blanking credentials in text, before it reaches a file or an answer."""

import re
from typing import NamedTuple

BLANK = "[REDACTED]"


class Rule(NamedTuple):
    hints: tuple[str, ...]  # The pattern runs only on text that holds one of these, in lower case.
    pattern: re.Pattern[str]  # Its group `secret` is blanked.


def _token(pattern: str, *hints: str) -> Rule:
    return Rule(hints, re.compile(rf"(?<![A-Za-z0-9_-])(?P<secret>{pattern})"))


def _assigned(label: str, condition: str, shortest: int) -> Rule:
    not_code_or_prose = r"(?![$<{=/~]|[A-Za-z_][\w.]{0,80}[(\[]|\d{1,4}-[a-z]+\b)"
    value = rf"[^\s\"'`,;&)]{{{shortest - 1},}}[^\s\"'`,;&).]"
    return Rule(("=", ":"), re.compile(rf"(?:{label}){not_code_or_prose}{condition}(?P<secret>{value})"))


_PASSWORD = "pass(?:word|wd|phrase)"
_SECRET_KEYS = "api|access|secret|private|account|signing|encryption|master|auth"
_KEY_NAME = rf"(?:{_PASSWORD}|pwd|secret|token|credentials?|(?:{_SECRET_KEYS})[_-]?key)"
_WITH_A_DIGIT = r"(?=[^\s\d]{0,80}\d)"
_NOT_A_NAME = r"(?!(?:None|null|[Tt]rue|[Ff]alse|password)\b|[A-Za-z_]\w{0,80}\.[a-z_])"
_RULES = (
    Rule(
        ("private key",),
        re.compile(
            r"(?P<secret>-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
            r".*?(?:-----END [A-Z ]{1,50}-----|\Z))",
            re.DOTALL,
        ),
    ),
    _token(r"(?:AKIA|ASIA)[A-Z0-9]{16}\b", "akia", "asia"),
    _token(
        r"(?:gh[pousr]_|github_pat_|npm_|hf_)(?=\w{0,40}[A-Z0-9])[A-Za-z0-9_]{20,}",
        *("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "_pat_", "npm_", "hf_"),
    ),
    _token(r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{10,}", "k_live", "k_test", "whsec"),
    _token(
        r"(?:glpat-|sk-|pypi-|xox[abeprs]-|xapp-)(?=[\w-]{0,40}[A-Z0-9])[\w-]{16,}",
        *("glpat-", "sk-", "pypi-", "xox", "xapp-"),
    ),
    _token(r"sgt_[0-9a-f]{20,}", "sgt_"),  # Our own.
    _token(r"AIza[\w-]{30,}", "aiza"),
    _token(r"SG\.[\w-]{16,}\.[\w-]{16,}", "sg."),
    _token(r"eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}", "eyj"),
    Rule(("hooks.slack",), re.compile(r"hooks\.slack\.com/services/(?P<secret>[\w/]{16,})")),
    Rule(("://",), re.compile(r"://[^\s/:@]{0,200}:(?!\d{1,5}/)(?P<secret>[^\s/]{1,500}|[^\s@]{1,500})@")),
    Rule(("bearer ",), re.compile(r"(?i)\bbearer +(?P<secret>(?=[a-z._~+/-]{0,60}\d)[\w.~+/=-]{12,})")),
    Rule(("basic ",), re.compile(r"(?i)authorization\W{1,5}basic +(?P<secret>[a-z0-9+/=]{8,})")),
    Rule(
        ("=", ":"),
        re.compile(
            rf"""(?i){_KEY_NAME}["']? ?(?:=>|:=|[:=]) ?(["'])(?P<secret>[^\n"'$<{{][^\n"']{{3,500}})\1"""
        ),
    ),
    # Unquoted, a value must not read as code (`token=self.token`), a path, or prose (`token: 15-minute`).
    _assigned(rf"(?i:{_KEY_NAME}) ?= ?|(?i:{_PASSWORD}) ?: ?", _WITH_A_DIGIT, 6),
    _assigned(rf"(?i:{_KEY_NAME}) ?: ?|_KEY=", _WITH_A_DIGIT, 12),
    _assigned(rf"(?i:{_PASSWORD}) ?: ?", r"(?=[A-Za-z]{17})", 17),
    _assigned(rf"(?:(?i:{_PASSWORD})|SECRET|TOKEN|(?:{_SECRET_KEYS.upper()})_?KEY)=", _NOT_A_NAME, 4),
)
_HINTS = tuple({hint for rule in _RULES for hint in rule.hints})


# What each rule needs, as it stands in a JSON file. An assignment's sign alone would match every one.
_WORDS = tuple(hint.encode() for hint in _HINTS if hint not in ("=", ":"))
_KEY_ENDINGS = (b"word", b"wd", b"phrase", b"secret", b"token", b"credential", b"credentials", b"key")
_ASSIGNMENT = re.compile(rb"(?:%b)(?:\\?[\"'])? ?[:=]" % b"|".join(_KEY_ENDINGS))


def may_hold(content: bytes) -> bool:
    """False only for a file in which `redact` would find nothing. It costs a tenth of reading the texts."""
    lowered = content.lower()
    is_disguised = b"\\u" in lowered or b"\\/" in lowered or b"\0" in lowered
    return is_disguised or any(map(lowered.__contains__, _WORDS)) or bool(_ASSIGNMENT.search(lowered))


def redact(text: str) -> tuple[str, int]:
    """The text with each secret blanked, and how many there were."""
    lowered, count = text.lower(), 0
    hinted = set(filter(lowered.__contains__, _HINTS))
    if not hinted:
        return text, 0

    def blank(match: re.Match[str]) -> str:
        nonlocal count
        if match["secret"].startswith(BLANK[:-1]):
            return match[0]
        count += 1
        start, end = match.span("secret")
        return match.string[match.start() : start] + BLANK + match.string[end : match.end()]

    for hints, pattern in _RULES:
        if hinted.intersection(hints):
            text = pattern.sub(blank, text)
    return text, count


def redacted(text: str) -> str:
    # No secret is this short, and most fields are.
    return text if len(text) < 10 else redact(text)[0]
