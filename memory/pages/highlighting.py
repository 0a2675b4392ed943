"""Source code as lines of HTML, coloured by a few classes."""

import time
from collections.abc import Iterator
from functools import cache
from pathlib import PurePosixPath

from django.utils.html import escape
from django.utils.safestring import SafeString
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.token import Token, _TokenType

from memory.pages.text import with_marks
from memory.recall.text import counted

LONGEST_LINE = 400
# Of this thread's own time. What is left after it is shown without colour.
PATIENCE_SECONDS = 0.08

# A lexer cannot be stopped inside a regular expression, so only widely used ones are trusted with a file.
_SUFFIXES = {
    "bash": "sh bash zsh",
    "c": "c h",
    "cpp": "cc cpp cxx hh hpp hxx",
    "csharp": "cs",
    "css": "css",
    "docker": "dockerfile",
    "go": "go",
    "html": "html htm",
    "ini": "ini cfg",
    "java": "java",
    "javascript": "js jsx mjs cjs",
    "json": "json",
    "kotlin": "kt kts",
    "make": "makefile mk",
    "php": "php",
    "python": "py pyi",
    "ruby": "rb rake gemfile",
    "rust": "rs",
    "sql": "sql",
    "swift": "swift",
    "toml": "toml",
    "typescript": "ts tsx mts cts",
    "xml": "xml",
    "yaml": "yml yaml",
}
_LANGUAGES = {suffix: name for name, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_CLASSES = {
    "comment": (Token.Comment,),
    "keyword": (Token.Keyword, Token.Operator.Word),
    "string": (Token.Literal.String,),
    "number": (Token.Literal.Number, Token.Name.Constant),
    "name": tuple(getattr(Token.Name, name) for name in ("Function", "Class", "Decorator", "Builtin", "Tag")),
}


def highlighted(path: str, lines: list[str]) -> list[SafeString]:
    """One piece of HTML for each line. `path` only chooses the language."""
    text = "".join(f"{line[:LONGEST_LINE]}\n" for line in lines)
    parts = []
    for name, value in _pieces(path, text):
        pieces = escape(value).split("\n")
        parts.append("\n".join(f'<span class="{name}">{each}</span>' if name else each for each in pieces))
    rows = with_marks("".join(parts)).split("\n")
    return [SafeString(row + _cut(line)) for row, line in zip(rows, lines, strict=False)]


def _pieces(path: str, text: str) -> Iterator[tuple[str, str]]:
    """They add up to the text, whatever the lexer does."""
    done = 0
    if language := _LANGUAGES.get(PurePosixPath(path).name.lower().rpartition(".")[2]):
        lexer = _lexer(language)
        deadline = time.thread_time() + PATIENCE_SECONDS
        for count, (_, kind, value) in enumerate(lexer.get_tokens_unprocessed(text)):
            if not text.startswith(value, done) or (count % 8 == 0 and time.thread_time() > deadline):
                break
            done += len(value)
            yield _class_of(kind), value
    yield "", text[done:]


@cache
def _lexer(language: str) -> Lexer:
    # An excerpt of PHP does not begin with its opening tag.
    return get_lexer_by_name(language, startinline=True)


@cache
def _class_of(kind: _TokenType) -> str:
    return next((name for name, families in _CLASSES.items() if any(kind in each for each in families)), "")


def _cut(line: str) -> str:
    cut = len(line) - LONGEST_LINE
    return f'<span class="cut">… and {counted(cut, "more character")}</span>' if cut > 0 else ""
