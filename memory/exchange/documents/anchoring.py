"""The code that a document names. What could mean several things, or any thing, is left out."""

import posixpath
import re
from collections.abc import Collection, Iterable
from urllib.parse import unquote

from memory import limits
from memory.actions.binding import resolve_all
from memory.actions.drafts import Scrubber
from memory.exchange.documents.document import Document
from memory.exchange.documents.outline import Mention
from memory.exchange.documents.reading import markup_of
from memory.graph.places import Place, Target
from memory.recall import refs
from memory.recall.refs import Ref, Resolution
from memory.sync.code import Code

_NAME = re.compile(r"@?([A-Za-z_$][\w$]*(?:(?:\.|::|#)[A-Za-z_$][\w$]*)*)(\([^()]*\))?")
_WEB_FILE = re.compile(r"https?://([^/]+/.+?)(?:/-)?/(?:blob|tree|src)/[^/]+/(.+)")
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".pdf", ".drawio", ".puml")
_TEST = re.compile(
    r"(?:^|/)(?:tests?|__tests__|spec|testdata|fixtures)/|(?:^|/)test_|[._](?:test|spec)\.\w+$"
)
# A span with one of these is about a language or a command, even where some function has the name.
_EVERYDAY_WORDS = re.compile(
    "true|false|none|null|self|this|type|list|dict|main|init|name|data|value|string|object|error|date|time"
    "|help|test|build|start|stop|version|config|default|status|index|update|create|delete|import|export"
    "|async|await|class|function|print|open|close|read|write|path|file|user|event|json|yaml|http"
)
_MOST_MENTIONS = 1000
# For more names than this, parsing every file once is quicker than searching the files for each name.
_MOST_SEARCHES = 5


class Anchoring:
    def __init__(self, code: Code, documents: Collection[Document], remote: str) -> None:
        self.code, self.remote = code, remote.casefold()
        self._by_name: dict[str, Resolution | None] = {}
        spans = {each.text for document in documents for each in document.mentions if each.kind == "code"}
        if sum(bool(_NAME.fullmatch(span)) for span in spans) > _MOST_SEARCHES and code.unindexed():
            code.index(code.unindexed())

    def anchors_of(self, document: Document) -> list[Resolution]:
        if document.exported:
            return self._as_exported(document.exported.anchors)
        mentions = list({each[:2]: each for each in document.mentions}.values())[:_MOST_MENTIONS]
        found: dict[Place, Resolution] = {}
        if document.path in self.code.tree.files:
            found[Place(document.path)] = Resolution(Ref(document.path), Target.FILE, Place(document.path))
        for mention in mentions:
            if (resolution := self._resolve(mention, document)) and not resolution.problem:
                found.setdefault(resolution.place, resolution)
        return list(found.values())[: limits.ANCHORS]

    def _as_exported(self, places: Iterable[str]) -> list[Resolution]:
        wanted = [Ref(path, name) for path, _, name in (place.partition("::") for place in places)]
        return [each for each in resolve_all(self.code, wanted, Scrubber()) if each.is_usable]

    def _resolve(self, mention: Mention, document: Document) -> Resolution | None:
        text, folder = mention.text, posixpath.dirname(document.path)
        if not text or len(text) > limits.NAME_CHARACTERS:
            return None
        if mention.kind == "link":
            if web := _WEB_FILE.fullmatch(text):
                is_ours = web[1].casefold() == self.remote
                return self._path(unquote(web[2]), [""], folder) if is_ours else None
            return self._path(unquote(text), [folder, ""], folder)
        if mention.kind == "prose":
            # `and/or` may be a folder too.
            return self._path(text, [""], folder) if "." in text or text.endswith("/") else None
        if "/" in text:
            return self._path(text, ["", folder], folder) or self._file_named(text, folder)
        return self._file_named(text, folder) or self._symbol(text)

    def _path(self, text: str, bases: list[str], folder: str) -> Resolution | None:
        tree = self.code.tree
        written, _, name = text.partition("::")
        # A line number is as old as the document, so only the file is kept.
        written = re.sub(r"[#?].*|:L?\d+(?:[-:]\d+)?$|/\*+$", "", written)
        for base in [""] if written.startswith("/") else bases:
            path = posixpath.normpath(posixpath.join(base, written.lstrip("/")))
            if path in tree.files and _is_code(path, folder):
                symbol = refs.resolve(self.code, Ref(path, name)) if name else None
                return symbol if symbol and not symbol.problem else refs.resolve(self.code, Ref(path))
            if written and path != "." and path in tree.folders and not f"{folder}/".startswith(f"{path}/"):
                return Resolution(Ref(path), Target.DIRECTORY, Place(path))
        return None

    def _file_named(self, text: str, folder: str) -> Resolution | None:
        tail, mark, name = text.partition("::")
        if not re.search(r"\w\.\w|^\.\w|[a-z]file$", tail) or tail.startswith(("/", "../")):
            return None
        paths = self.code.files_named(re.sub(r":\d+$", "", tail))
        return self._path(paths[0] + mark + name, [""], folder) if len(paths) == 1 else None

    def _symbol(self, text: str) -> Resolution | None:
        if text not in self._by_name:
            found = _NAME.fullmatch(text)
            self._by_name[text] = self._named(found[1], is_call=bool(found[2])) if found else None
        return self._by_name[text]

    def _named(self, name: str, *, is_call: bool) -> Resolution | None:
        if len(name) < 3 or _EVERYDAY_WORDS.fullmatch(name):
            return None
        resolution = refs.resolve(self.code, Ref(name=name))
        path = resolution.place.path
        if resolution.problem or resolution.target is not Target.SYMBOL or _TEST.search(path):
            return None
        symbol = self.code.tree.outline(path).get(resolution.place.name)
        words = re.split(r"\.|::|#", name)
        if not symbol or symbol.kind == "heading" or symbol.short_name.partition("(")[0] != words[-1]:
            return None
        if len(words) > 1:
            return resolution
        # On its own, a field's name is as likely a key of some payload, and a method's some library's.
        is_compound = bool(re.search(r"[a-z\d][_A-Z]|[A-Z]_", name))
        if symbol.kind == "field" or (symbol.kind == "method" and not (is_compound or is_call)):
            return None
        return (
            None
            if symbol.kind in ("constant", "module") and name.islower() and not is_compound
            else resolution
        )


def _is_code(path: str, folder: str) -> bool:
    """Not a picture, nor another of the collection's documents."""
    is_sibling = bool(markup_of(path)) and posixpath.dirname(path) == folder
    return not (is_sibling or path.lower().endswith(_PICTURES))
