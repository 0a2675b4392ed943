"""What parsing one source file yields."""

from dataclasses import dataclass
from typing import NamedTuple


class Symbol(NamedTuple):
    """One definition. Definitions that share a qualified name (overloads, accessors) are one symbol."""

    name: str  # Qualified within its file, with dots: `Gateway.charge`.
    kind: str  # function, method, class, type, constant, field, module, heading
    parent: str  # The enclosing symbol's name, or "" at the top of the file.
    spans: tuple[tuple[int, int], ...]  # First and last line of each definition, from 1.
    body: str  # A cheap hash of the text without layout or own name: equal for plain copies.

    @property
    def line(self) -> int:
        return self.spans[0][0]

    @property
    def short_name(self) -> str:
        return self.name.removeprefix(f"{self.parent}.") if self.parent else self.name


@dataclass(frozen=True)
class Outline:
    """The symbols of one file, and the names that it uses."""

    language: str = ""  # Empty when the file was not parsed.
    symbols: tuple[Symbol, ...] = ()
    has_errors: bool = False

    def get(self, name: str) -> Symbol | None:
        """The symbol with exactly this qualified name."""
        raise NotImplementedError

    def find(self, name: str) -> list[Symbol]:
        """The symbols that a typed name can mean. More than one means that it is ambiguous."""
        raise NotImplementedError

    def at_line(self, line: int) -> Symbol | None:
        """The innermost symbol that covers this line."""
        raise NotImplementedError

    def enclosing(self, name: str) -> list[str]:
        """The names of the symbols around this one, nearest first."""
        raise NotImplementedError
