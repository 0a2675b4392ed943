"""Loading a language's grammar, which a damaged installation may lack."""

from collections.abc import Iterable
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from memory.errors import SidegraphError
from memory.graph.languages import MARKDOWN, REGISTRY, language_of
from memory.graph.versions import wheel_version

if TYPE_CHECKING:
    import tree_sitter


class GrammarUnavailable(SidegraphError):
    code = "grammar-unavailable"

    def __init__(self, language: str, package: str, error: Exception) -> None:
        name, version = package.replace("_", "-"), wheel_version(package)
        self.requirement = f"{name}=={version}" if "." in version else name
        super().__init__(
            f"The grammar for {language} does not load ({type(error).__name__}: {error}).",
            fix=f"Install {self.requirement} again.",
        )


@cache
def load(language: str) -> "tree_sitter.Language":
    import tree_sitter

    entry = REGISTRY[language]
    try:
        return tree_sitter.Language(getattr(import_module(entry.wheel), entry.loader)())
    except Exception as error:  # Whatever importing another party's package can raise.
        raise GrammarUnavailable(language, entry.wheel, error) from error


def require_for(paths: Iterable[str]) -> None:
    """Raises GrammarUnavailable unless each of these files that has a grammar can be parsed."""
    suffixes = {path.rpartition(".")[2] for path in paths if "." in path}
    for language in sorted({language_of(f".{suffix}") for suffix in suffixes} - {"", MARKDOWN}):
        load(language)
