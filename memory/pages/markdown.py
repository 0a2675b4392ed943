"""Markdown that can run nothing, load nothing and hide nothing.

An agent is given the source, so whatever the source says must be on the page that the reviewer reads.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from html import unescape
from urllib.parse import unquote

from django.utils.html import escape, format_html
from django.utils.safestring import SafeString
from markdown_it import MarkdownIt
from markdown_it.token import Token

from memory.pages.text import spelled_out, visible

# Parsing takes time for each mark, line, link and cell. Text that has more is shown as it was typed.
MOST_MARKS = 1500
MOST_LINKS = 100
MOST_CELLS = 5000
_MARK = re.compile(r"[\n*_`\[\]<>|~\\&!‹]|[-+.)] ")
_LINK = re.compile(r"(?:https?://|mailto:)[!-~]+", re.IGNORECASE)
_WORD = re.compile(r"[^\W_]+")
_BEFORE_EMPHASIS = re.compile(r"[^\w/.*]", re.ASCII)
_TAG = re.compile(r"<[^>]*>")
_LIST_NUMBER = re.compile(r'<li value="(\d+)">')


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return bool(_LINK.fullmatch(url))

    def normalizeLinkText(self, link: str) -> str:
        """Not decoded, so that a look-alike host shows as what it is."""
        return link


# What is switched off stays in the text as typed, so a regular expression keeps its backslashes.
_parser = _Parser("commonmark", {"html": False, "maxNesting": 12}).enable("table")
_parser.disable(["image", "reference", "entity", "escape", "html_block", "html_inline", "lheading"])


def render(text: str) -> SafeString:
    return SafeString(f'<div class="markdown">{_rendered(text)}</div>')


@lru_cache(maxsize=256)
def _rendered(text: str) -> str:
    # The parser drops some control characters, so they are replaced first.
    source = spelled_out(text.replace("\r\n", "\n"))
    if _is_quick_to_parse(source):
        html = "".join(_html(_parser.parse(source)))
        if _says_all(html, source):
            return re.sub(r"‹(U\+[0-9A-F][^<‹›]*)›", r'<span class="unseen">\1</span>', html)
    return format_html('<p class="prose">{}</p>', visible(text))


def _is_quick_to_parse(source: str) -> bool:
    lines = source.split("\n")
    # A table's short rows are filled up to the width of its first.
    cells = max(line.count("|") for line in lines) * len(lines)
    return (
        len(_MARK.findall(source)) <= MOST_MARKS and source.count("](") <= MOST_LINKS and cells <= MOST_CELLS
    )


def _says_all(html: str, source: str) -> bool:
    """The parser drops a table's extra cells, and what is nested too deeply. This notices any such loss."""
    shown = unescape(_TAG.sub(" ", _LIST_NUMBER.sub(r" \1 ", html)))
    return Counter(_WORD.findall(source)) <= Counter(_WORD.findall(shown)) | Counter(
        _WORD.findall(unquote(shown))
    )


def _html(tokens: Sequence[Token]) -> Iterator[str]:
    link = None
    for token in tokens:
        match token.type:
            case "inline":
                yield from _html(_with_names_intact(token.children or []))
            case "text":
                yield escape(token.content)
            case "softbreak" | "hardbreak":
                yield "<br>"
            case "code_inline":
                yield f"<code>{escape(token.content)}</code>"
            case "fence" | "code_block":
                info = _syntax(f"{token.info}\n") if token.info.strip() else ""
                yield f"<pre>{info}{escape(token.content)}</pre>"
            case "heading_open":
                yield f"<p>{_syntax(token.markup)} <strong>"
            case "heading_close":
                yield "</strong></p>"
            case "link_open" if not token.attrs["href"]:
                link = None
                yield "["
            case "link_open":
                link = token
                yield format_html('<a href="{}" rel="nofollow noopener noreferrer">', token.attrs["href"])
            case "link_close":
                yield f"</a>{_destination(link)}" if link else "]()"
            case _ if not token.hidden:
                yield _tag(token)


def _with_names_intact(tokens: list[Token]) -> list[Token]:
    """In `__init__` and `src/*/tests/*` the marks belong to the name, and are not emphasis."""
    result, opened = list(tokens), []
    before = " "
    for index, token in enumerate(tokens):
        if token.tag in ("em", "strong") and token.nesting > 0:
            opened.append((index, token.markup == "__" or not _BEFORE_EMPHASIS.match(before)))
        elif token.tag in ("em", "strong"):
            start, is_in_name = opened.pop()
            if is_in_name:
                result[start] = result[index] = Token("text", "", 0, content=token.markup)
        elif token.content or token.tag == "br":
            before = token.content[-1:] or " "
    return result


def _tag(token: Token) -> str:
    if token.nesting < 0:
        return f"</{token.tag}>"
    if token.type == "list_item_open" and token.info:
        return f'<li value="{int(token.info)}">'
    alignment = str(token.attrs.get("style", "")).removeprefix("text-align:")
    return f'<{token.tag} class="align-{alignment}">' if alignment else f"<{token.tag}>"


def _destination(link: Token) -> str:
    if link.markup == "autolink":
        return ""
    title = f' "{link.attrs["title"]}"' if "title" in link.attrs else ""
    return " " + _syntax(f"({link.attrs['href']}{title})")


def _syntax(text: str) -> str:
    return f'<span class="syntax">{escape(text)}</span>'
