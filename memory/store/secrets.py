"""Blanking credentials in text, before it reaches a file or an answer."""

import re
from typing import NamedTuple

BLANK = "[REDACTED]"


class Rule(NamedTuple):
    hints: tuple[str, ...]  # The pattern runs only on text that holds one of these, in lower case.
    pattern: re.Pattern[str]  # Its group `secret` is blanked.


def _token(pattern: str, *hints: str) -> Rule:
    return Rule(hints, re.compile(rf"(?<![A-Za-z0-9_-])(?P<secret>{pattern})"))


_KEY_NAME = (
    r"(?:pass(?:word|wd|phrase)|pwd|secret|token|credentials?|(?:api|access|secret|private|account)[_-]?key)"
)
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
    _token(r"(?:gh[pousr]_|github_pat_|npm_|hf_)(?=\w{0,40}[A-Z0-9])[A-Za-z0-9_]{20,}", "_"),
    _token(r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{10,}", "_"),
    _token(r"(?:glpat-|sk-|pypi-|xox[abeprs]-|xapp-)(?=[\w-]{0,40}[A-Z0-9])[\w-]{16,}", "-"),
    _token(r"AIza[\w-]{30,}", "aiza"),
    _token(r"SG\.[\w-]{16,}\.[\w-]{16,}", "sg."),
    _token(r"eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}", "eyj"),
    Rule(("hooks.slack",), re.compile(r"hooks\.slack\.com/services/(?P<secret>[\w/]{16,})")),
    Rule(("://",), re.compile(r"://[^\s/:@]{0,200}:(?P<secret>[^\s/]{1,500})@")),
    Rule(("bearer ",), re.compile(r"(?i)\bbearer +(?P<secret>(?=[a-z._~+/-]{0,60}\d)[\w.~+/=-]{12,})")),
    Rule(("basic ",), re.compile(r"(?i)authorization\W{1,5}basic +(?P<secret>[a-z0-9+/=]{8,})")),
    Rule(
        ("=", ":"),
        re.compile(
            rf"""(?i){_KEY_NAME}["']? ?(?:=>|:=|[:=]) ?(["'])(?P<secret>[^\n"'$<{{][^\n"']{{3,500}})\1"""
        ),
    ),
    # Unquoted, a value must not read as code (`token=self.token`) or as prose (`the token: expired`).
    Rule(
        ("=", ":"),
        re.compile(
            rf"(?i){_KEY_NAME} ?[:=] ?(?![$<{{=]|[a-z_][\w.]{{0,80}}[(\[])"
            r"(?P<secret>(?=[^\s\d]{0,80}\d)[^\s\"'`,;&)]{5,}[^\s\"'`,;&).])"
        ),
    ),
    Rule(
        ("=",),
        re.compile(
            r"(?:(?i:pass(?:word|wd))|SECRET|TOKEN|_KEY)=(?![$<{=]|(?:None|null|[Tt]rue|[Ff]alse|password)\b)"
            r"(?![A-Za-z_]\w{0,80}(?:[(\[]|\.[a-z_]))(?P<secret>[^\s\"'`,;&)]{3,}[^\s\"'`,;&).])"
        ),
    ),
)


def redact(text: str) -> tuple[str, int]:
    """The text with each secret blanked, and how many there were."""
    lowered, count = text.lower(), 0

    def blank(match: re.Match[str]) -> str:
        nonlocal count
        if match["secret"].startswith(BLANK[:-1]):
            return match[0]
        count += 1
        return (
            match.string[match.start() : match.start("secret")]
            + BLANK
            + match.string[match.end("secret") : match.end()]
        )

    for hints, pattern in _RULES:
        for hint in hints:
            if hint in lowered:
                text = pattern.sub(blank, text)
                break
    return text, count


def redacted(text: str) -> str:
    # No secret is this short, and most fields are.
    return text if len(text) < 10 else redact(text)[0]
