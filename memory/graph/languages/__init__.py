"""The languages that we parse. To add one: a module here, a line below, and a fixture."""

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from memory.graph.languages.base import Language


class Entry(NamedTuple):
    """What must be known of a language without importing it."""

    suffixes: str
    wheel: str  # The grammar's Python package.
    loader: str = "language"  # The function in that package that gives the grammar.
    module: str = ""  # Our module, if it is not named after the language.


MARKDOWN = "markdown"  # Read line by line, with no grammar.

REGISTRY = {
    "python": Entry("py pyi pyw", "tree_sitter_python"),
    "javascript": Entry("js jsx mjs cjs", "tree_sitter_javascript"),
    "typescript": Entry("ts mts cts", "tree_sitter_typescript", "language_typescript"),
    "tsx": Entry("tsx", "tree_sitter_typescript", "language_tsx", "javascript"),
    "go": Entry("go", "tree_sitter_go"),
    "rust": Entry("rs", "tree_sitter_rust"),
    "java": Entry("java", "tree_sitter_java"),
    "csharp": Entry("cs", "tree_sitter_c_sharp"),
    "ruby": Entry("rb rake gemspec", "tree_sitter_ruby"),
    "php": Entry("php", "tree_sitter_php", "language_php"),
    "c": Entry("c", "tree_sitter_c"),
    "cpp": Entry("h cc cpp cxx hh hpp hxx", "tree_sitter_cpp"),
    MARKDOWN: Entry("md markdown mdx", ""),
}

_BY_SUFFIX = {suffix: name for name, entry in REGISTRY.items() for suffix in entry.suffixes.split()}


def language_of(path: str) -> str:
    """The language of a file, by its name alone. Empty if we do not parse it."""
    _, dot, suffix = path.rpartition(".")
    return _BY_SUFFIX.get(suffix.lower(), "") if dot else ""


@cache
def load(name: str) -> "Language":
    language: Language = import_module(f"{__name__}.{REGISTRY[name].module or name}").LANGUAGE
    return language
