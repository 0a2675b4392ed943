"""Which document "superseded by …" means."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from urllib.parse import unquote

from memory.exchange.documents import dates, titles
from memory.exchange.documents.document import Document
from memory.exchange.documents.outline import plain
from memory.exchange.documents.vocabulary import folded

_TARGET = re.compile(r"\]\(<?([^()\s>]+)|\[\[([^\[\]|]+)|(?<![\w./-])([\w./-]+\.(?:md|rst|adoc))\b")
_NUMBER = re.compile(r"(?:\badrs?[-_ #:]*|\b(?:decision|record) #?)(\d{1,9})\b|(?<![\w#./-])(0\d{1,8})\b")
_ONLY_NUMBERS = re.compile(r"\d{1,9}(?: (?:and )?\d{1,9})*")
_VERB = re.compile(
    r"^.*?\b(?:by|par|durch|por|super[sc]edes|replaces|remplace|ersetzt|reemplaza a|sustituye a) "
)


class Directory:
    """The documents that can be named, by path, file name, number and title."""

    def __init__(self, titles_by_path: Mapping[str, str]) -> None:
        self._paths: dict[tuple[str, object], list[str]] = defaultdict(list)
        for path, title in titles_by_path.items():
            keys = {
                ("path", posixpath.splitext(path)[0]),
                ("stem", titles.stem_of(path).casefold()),
                ("number", titles.number_of(path)),
                ("title", folded(title)),
            }
            for key in keys:
                self._paths[key].append(path)

    def named_in(self, words: str, origin: str) -> list[str]:
        folder = posixpath.dirname(origin)
        found = []
        for groups in _TARGET.findall(words):
            target = re.sub(
                r"(?s)(?:\.(?:md|markdown|mdx|rst|adoc|html))?/?(?:#.*)?$",
                "",
                unquote("".join(groups)),
                count=1,
            )
            exact = ("path", posixpath.normpath(posixpath.join(folder, target)))
            found += self._one(exact, origin) or self._one(
                ("stem", titles.stem_of(f"{target}.md").casefold()), origin
            )
        if not found:
            text = plain(words).casefold()
            rest = _VERB.sub("", folded(dates.without_dates(text)))
            numbers = ["".join(groups) for groups in _NUMBER.findall(dates.without_dates(text))]
            if not numbers and "://" not in words and "#" not in text and _ONLY_NUMBERS.fullmatch(rest):
                numbers = re.findall(r"\d+", rest)
            found = [path for word in text.split() for path in self._one(("stem", word.strip(".,")), origin)]
            found = found or [path for each in numbers for path in self._one(("number", int(each)), origin)]
            found = (
                found
                or self._one(("title", rest), origin)
                or self._one(("title", rest.lstrip("0123456789 ")), origin)
            )
        return list(dict.fromkeys(found))

    def _one(self, key: tuple[str, object], origin: str) -> list[str]:
        """Beside the document, or else in a folder next to its own. None if that leaves several."""
        others = [path for path in self._paths.get(key, ()) if path != origin]
        folder = posixpath.dirname(origin)
        beside = [path for path in others if posixpath.dirname(path) == folder]
        if key[0] in ("number", "title"):
            near = (folder, posixpath.dirname(folder))
            others = [path for path in others if not {*_folders(path)}.isdisjoint(near)]
        found = beside or others
        return found if len(found) == 1 else []


def _folders(path: str) -> tuple[str, str]:
    return posixpath.dirname(path), posixpath.dirname(posixpath.dirname(path))


def successions(documents: Iterable[Document], directory: Directory) -> dict[str, str]:
    """The path of each replaced document, with its successor's. It has no loops."""
    documents = [each for each in documents if not each.exported]
    claims = [
        (document.path, path)
        for document in documents
        for words in document.superseded_by
        for path in directory.named_in(words, document.path)
    ]
    # Where two claim to replace one document, the one that is decided counts.
    claims += [
        (path, document.path)
        for document in sorted(documents, key=lambda each: each.status == "proposed")
        if document.status != "rejected"
        for words in document.supersedes
        for path in directory.named_in(words, document.path)
    ]
    successors: dict[str, str] = {}
    for old, new in claims:
        last = new
        while last in successors and last != old:
            last = successors[last]
        if last != old:
            successors.setdefault(old, new)
    return successors
