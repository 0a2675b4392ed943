"""Index terms, by which files are found without loading every outline."""

import re

from memory.graph.files import folder_of, stem_of
from memory.graph.languages import language_of
from memory.graph.symbols import DEFAULT, Outline, Symbol

MAX_TERM = 100
# A file with one of these names is imported by the name of its folder.
_ENTRY_FILES = ("__init__", "index", "mod")
_SCRIPTS = ("javascript", "typescript", "tsx")
# The module is named by position alone: `from . import x`, `require("..")`, `use super::x`.
_RELATIVE = "."


def terms(outline: Outline) -> set[str]:
    found = {defines_term(symbol.name) for symbol in outline.symbols}
    found |= {body_term(symbol) for symbol in outline.symbols if symbol.body}
    uses = outline.uses
    for names in (*uses.calls.values(), *uses.bases.values()):
        found |= {_term("uses", name.rpartition(".")[2]) for name in names}
    for _, module, name, _ in uses.imports:
        word = _module_word(module, outline.language)
        if module:
            found.add(_term("imports", word))
        if outline.language == "go" and re.fullmatch(r"[^/]+(/[^/]+){0,2}(/v\d+)?", module):
            found.add(_term("imports", _RELATIVE))  # It may be the package at the root.
        if outline.language == "rust" and "." not in module:
            found.add(_term("imports", "lib"))  # It may be a crate, whose name is in no path.
        if name:
            found.add(_term("uses", _last_segment(name)))
        if module and outline.language in _SCRIPTS:
            if name in ("", DEFAULT):
                found.add(_term("default", word))
        elif name:  # What is imported may be a module itself.
            found.add(_term("imports", name))
    return found


def defines_term(name: str) -> str:
    """The term of a file that defines something which this qualified or typed name can mean."""
    segments = re.findall(r"[^.#]+", re.sub(r"::|->", ".", _without_arguments(name)))
    return _term("defines", segments[-1].strip().casefold() if segments else name)


def body_term(symbol: Symbol) -> str:
    return _term("body", symbol.body)


def incoming_terms(path: str, name: str = "") -> set[str]:
    """A file with an edge to this symbol, or that imports this file, has one of these terms."""
    if not name:
        return {_term("imports", word) for word in _file_words(path)}
    found = {_term("uses", _last_segment(name))}
    if _may_be_default(path, name):
        found |= {_term("default", word) for word in _file_words(path)}
    return found


def incoming_words(path: str, name: str = "") -> set[str]:
    """The text of a file with an edge to this symbol, or that imports this file, has one of these."""
    found = {_last_segment(name)} if name else set()
    if not name or _may_be_default(path, name):
        found |= _file_words(path)
    if _RELATIVE in found:
        spellings = {"python": ["from ."], "go": ["import"], "rust": ["crate", "super", "self", "use "]}
        scripts = [dots + quote for dots in (".", "./") for quote in "'\""]
        found = found - {_RELATIVE} | set(spellings.get(language_of(path), scripts))
    return found


def _term(kind: str, word: str) -> str:
    return f"{kind}:{word}"[:MAX_TERM]


def _last_segment(name: str) -> str:
    return _without_arguments(name).rpartition(".")[2]


def _without_arguments(name: str) -> str:
    return re.sub(r"(?:\([^()]*\))+$", "", name.strip()) if "(" in name else name


def _may_be_default(path: str, name: str) -> bool:
    """A default export is imported under any name."""
    return language_of(path) in _SCRIPTS and "." not in name


def _module_word(module: str, language: str) -> str:
    if language in ("python", "java", "csharp", "php", "rust"):
        word = module.rpartition(".")[2] if "/" not in module else stem_of(module)
        return _RELATIVE if language == "rust" and word in ("crate", "super", "self") else word or _RELATIVE
    return stem_of(module.rstrip("/")) or _RELATIVE


def _file_words(path: str) -> set[str]:
    """What `_module_word` can give for a module that is this file."""
    stem, folder, language = stem_of(path), stem_of(folder_of(path)), language_of(path)
    if language == "go":
        return {folder or _RELATIVE}
    words = {stem or _RELATIVE}
    if stem in _ENTRY_FILES:
        words |= {folder or _RELATIVE, _RELATIVE}
    return words | {_RELATIVE} if language == "rust" else words
