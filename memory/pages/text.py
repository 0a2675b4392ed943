"""Text as HTML in which every character can be seen."""

import re

from django.utils.html import escape
from django.utils.safestring import SafeString

# Controls, and what is drawn as nothing or a blank: joiners, bidirectional marks, fillers, selectors, tags.
_INVISIBLE = (
    "\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f"
    "\u2028-\u202e\u2060-\u206f\u2800\u3164\ud800-\udfff\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufffb"
    "\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff"
)
_RUN = re.compile(f"[{_INVISIBLE}]+")
# Emoji, Persian and the Indic scripts need these between their characters.
_JOINERS = frozenset({"\u200c", "\u200d", "\ufe0e", "\ufe0f", "\ufe0f\u200d"})
_NAMED_IN_A_RUN = 4
_CODE = re.compile(r"(?<!`)(`{1,2})([^`\n]+)\1(?!`)")
# Each mark is many times the size of what it stands for.
_MARKED_AS_ELEMENTS = 500


def visible(text: object) -> SafeString:
    """Escaped, for an element's content. `spelled_out` is for attributes and titles."""
    return SafeString(with_marks(escape(str(text).replace("\r\n", "\n"))))


def inline_code(text: object) -> SafeString:
    """As `visible`, for a title or an excerpt: `this` is set as code, and nothing else is markup."""
    return SafeString(_CODE.sub(r"<code>\2</code>", visible(text)))


def with_marks(html: str) -> str:
    def mark(run: re.Match[str]) -> str:
        return run[0] if _is_spelling(run) else f'<span class="unseen">{_names(run[0])}</span>'

    html, count = _RUN.subn(mark, html, _MARKED_AS_ELEMENTS)
    return spelled_out(html) if count == _MARKED_AS_ELEMENTS else html


def spelled_out(text: str) -> str:
    """Plain text, with the code points of invisible characters in their place."""
    return _RUN.sub(lambda run: run[0] if _is_spelling(run) else f"‹{_names(run[0])}›", text)


def _is_spelling(run: re.Match[str]) -> bool:
    return run[0] in _JOINERS and not run.string[run.start() - 1 : run.start()].isascii()


def _names(run: str) -> str:
    names = " ".join(f"U+{ord(character):04X}" for character in run[:_NAMED_IN_A_RUN])
    more = len(run) - _NAMED_IN_A_RUN
    return f"{names} and {more:,} more" if more > 0 else names
