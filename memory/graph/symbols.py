"""What parsing one source file yields."""

import json
import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from memory.graph.cache import sealed, unsealed

# How a used name begins when it does not begin with a plain name: `@self.save`.
SELF = "@self"
SUPER = "@super"
UNKNOWN = "@unknown"
# As an import's `local`: every name of the module. As its `name`: the module's default export.
EVERYTHING = "*"
DEFAULT = "default"


class Symbol(NamedTuple):
    """One definition. Definitions that share a qualified name (overloads, accessors) are one symbol."""

    name: str  # Qualified within its file, with dots: `Gateway.charge`.
    kind: str  # function, method, class, type, constant, field, module, heading
    # The enclosing symbol's name, or "" at the top of the file. A method's type may be in another file.
    parent: str
    spans: tuple[tuple[int, int], ...]  # First and last line of each definition, from 1.
    body: str  # A cheap hash of the text without layout or own name: equal for plain copies.
    signature: str = ""  # `(int,String)`, in languages that overload, if it is one single overload.

    @property
    def line(self) -> int:
        return self.spans[0][0]

    @property
    def is_overload(self) -> bool:
        """Whether this is `Type.method(int)`, one of the definitions of its parent `Type.method`."""
        return bool(self.signature) and self.name == self.parent + self.signature

    @property
    def short_name(self) -> str:
        if self.is_overload:
            return self.parent.rpartition(".")[2] + self.signature
        return self.name.removeprefix(f"{self.parent}.") if self.parent else self.name

    def as_overload(self) -> "Symbol":
        return self._replace(name=self.name + self.signature, parent=self.name)


class Import(NamedTuple):
    scope: str  # The symbol that holds the statement, or "".
    module: str  # As written. Empty when `local` is another name for a symbol of this file.
    name: str  # What is taken from the module; empty for the module itself.
    local: str  # What this file calls it; empty if it binds no name.


class Uses(NamedTuple):
    """The names that a file uses, dotted and unresolved, by the symbol that uses them."""

    package: str
    imports: list[Import]
    calls: dict[str, list[str]]
    bases: dict[str, list[str]]

    def pack(self) -> str:
        return json.dumps(self, separators=(",", ":"))


@dataclass(frozen=True)
class Outline:
    """The symbols of one file, and the names that it uses."""

    language: str = ""  # Empty when the file was not parsed.
    symbols: tuple[Symbol, ...] = ()
    has_errors: bool = False
    packed_uses: str = field(default="", repr=False)  # Most readers want only symbols.

    @cached_property
    def uses(self) -> Uses:
        package, imports, calls, bases = json.loads(self.packed_uses or '["",[],{},{}]')
        return Uses(package, [Import(*row) for row in imports], calls, bases)

    @cached_property
    def _by_name(self) -> dict[str, Symbol]:
        return {symbol.name: symbol for symbol in self.symbols}

    def get(self, name: str) -> Symbol | None:
        """The symbol with exactly this qualified name."""
        found = self._by_name.get(name)
        if found or not name.endswith(")"):
            return found
        return next((symbol for symbol in self._only_overloads() if symbol.name == name), None)

    def find(self, name: str) -> list[Symbol]:
        """The symbols that a typed name can mean. More than one means that it is ambiguous."""
        dotted = re.sub(r"::|#|->", ".", name.strip()).lstrip(".")
        if "(" in dotted:
            dotted = re.sub(r"\s*([(,)])\s*", r"\1", dotted)
        # As typed comes first: `C# notes` is a heading, and `Cart.#total` a private field.
        private = re.sub(r"(?<=\w)#", ".#", name)
        spellings = [name, name.lstrip(".").removesuffix("()"), dotted, dotted.removesuffix("()"), private]
        spellings = [spelling for spelling in dict.fromkeys(spellings) if spelling]
        for spelling in spellings:
            if found := self._by_name.get(spelling) or (not spelling.endswith("()") and self.get(spelling)):
                return [found]
        symbols = list(self.symbols)
        if "(" in dotted.removesuffix("()"):
            symbols += self._only_overloads()
        for fold in (str, str.casefold):
            for spelling in map(fold, spellings):
                matches = [symbol for symbol in symbols if fold(symbol.name).endswith(spelling)]
                whole = [symbol for symbol in matches if fold(symbol.name) == spelling]
                if tails := whole or [s for s in matches if spelling in map(fold, self._tails(s))]:
                    return tails
        return []

    def at_line(self, line: int) -> Symbol | None:
        """The innermost symbol that covers this line."""
        covering = [
            (last - first, -len(self.enclosing(symbol.name)), index)
            for index, symbol in enumerate(self.symbols)
            for first, last in symbol.spans
            if first <= line <= last
        ]
        return self.symbols[min(covering)[2]] if covering else None

    def enclosing(self, name: str) -> list[str]:
        """The names of the symbols around this one, nearest first."""
        names = []
        symbol = self.get(name)
        while symbol and (symbol := self._by_name.get(symbol.parent)):
            names.append(symbol.name)
        return names

    def _only_overloads(self) -> list[Symbol]:
        """Methods that are not overloaded, under the names that they would have if they were."""
        return [s.as_overload() for s in self.symbols if s.signature and not s.is_overload]

    def _tails(self, symbol: Symbol) -> list[str]:
        """The name without its first segment, its first two, and so on."""
        if symbol.kind == "heading":  # A dot inside a title does not start a segment.
            return [symbol.name[len(outer) + 1 :] for outer in self.enclosing(symbol.name)]
        return [symbol.name[dot.end() :] for dot in re.finditer(r"\.", symbol.name.partition("(")[0])]

    def encode(self) -> str:
        head = json.dumps([self.language, self.has_errors, self.symbols], separators=(",", ":"))
        return sealed(f"{head}\n{self.packed_uses}")

    @classmethod
    def decode(cls, encoded: str) -> "Outline":
        """Raises ValueError unless this is what `encode` gave."""
        if not (text := unsealed(encoded)):
            raise ValueError("The outline is damaged.")
        head, _, packed_uses = text.partition("\n")
        language, has_errors, rows = json.loads(head)
        for row in rows:
            row[3] = tuple(map(tuple, row[3]))
        return cls(language, tuple(map(Symbol._make, rows)), has_errors, packed_uses)
