"""From a name as a file uses it, to the symbol that it means."""

from collections.abc import Iterator
from typing import NamedTuple

from memory.graph import languages
from memory.graph.files import FileIndex
from memory.graph.languages.base import Language
from memory.graph.places import Place
from memory.graph.symbols import DEFAULT, EVERYTHING, SELF, SUPER, UNKNOWN, Import, Outline
from memory.graph.tree import WorkingTree

MAX_HOPS = 12  # Through re-exports and base classes.
_TYPES = ("class", "type", "module")


class _Bindings(NamedTuple):
    named: dict[tuple[str, str], list[Import]]  # By scope and local name.
    everything: list[Import]


class Resolver:
    def __init__(self, tree: WorkingTree) -> None:
        self._tree = tree
        self._files = FileIndex(tree.groups, tree.read)
        self._outlines: dict[str, Outline] = {}
        self._bindings: dict[str, _Bindings] = {}
        self._modules: dict[tuple[str, str], list[str]] = {}
        self._globals: dict[tuple[str, str], Place | None] = {}
        self._bases: dict[Place, list[Place]] = {}
        self._methods: dict[str, dict[str, list[Place]]] = {}
        self._hops = 0

    def load(self, paths: list[str]) -> None:
        """Read these outlines with one trip to the cache."""
        if missing := [path for path in paths if path not in self._outlines]:
            self._outlines |= dict.fromkeys(missing, Outline()) | self._tree.outlines(missing)

    def outline(self, path: str) -> Outline:
        if path not in self._outlines:
            self.load([path])
        return self._outlines[path]

    def modules(self, path: str, module: str) -> list[str]:
        """The files of a module, as this file names it."""
        if (path, module) not in self._modules:
            found = self._language(path).locate(self._files, path, module) if module else [path]
            self._modules[path, module] = found
        return self._modules[path, module]

    def imported(self, path: str, item: Import) -> Place | None:
        """The symbol or module that an import binds."""
        return self._through(path, item, [])

    def resolve(self, path: str, scope: str, dotted: str) -> Place | None:
        head, *rest = segments = dotted.split(".")
        if head == UNKNOWN or dotted in (SELF, SUPER):
            return None
        if head in (SELF, SUPER):
            owner = self._owner(path, scope)
            starts = list(dict.fromkeys([Place(path, owner), self._type(path, owner)])) if owner else []
            if head == SUPER:
                starts = [base for start in starts for base in self.bases(start)]
            return next(filter(None, (self._descend(start, rest) for start in starts)), None)
        language = self._language(path)
        for outer in _outwards(scope):
            symbol = self.outline(path).get(outer)
            in_type = not symbol or symbol.kind in _TYPES
            if in_type and language.implicit_self:
                found = self._member(Place(path, outer), head) or self._member(self._type(path, outer), head)
                # A constructor has the name of its class, which is what `new` and static calls mean.
                if found and found.name.split(".")[-2:] != [head, head]:
                    return self._descend(found, rest)
            elif (symbol and (outer == scope or symbol.kind not in ("class", "type"))) and (
                # A member of an object or of an anonymous class is not in scope by its bare name.
                (inner := self.outline(path).get(f"{outer}.{head}")) and (inner.kind != "method" or in_type)
            ):
                return self._descend(Place(path, inner.name), rest)
            if found := self._import(path, outer, segments):
                return found
        if self.outline(path).get(dotted):
            return Place(path, dotted)
        if found := self._import(path, "", segments):
            return found
        if start := self._global(path, head):
            return self._descend(start, rest)
        return self._qualified(path, segments)

    def callee(self, path: str, scope: str, dotted: str) -> Place | None:
        found = self.resolve(path, scope, dotted)
        if found and not found.name:  # A CommonJS module can be called.
            found = self._global(found.path, DEFAULT)
        if found and self._language(found.path).has_headers:
            return self._nearby(*found) or found
        return found if found and found.name else None

    def guess(self, path: str, dotted: str) -> Place | None:
        """For a call on a value of unknown type: the only such method in this file and its imports."""
        head, _, rest = dotted.partition(".")
        if not rest or head == SUPER or (head == SELF and "." not in rest):
            return None
        if head not in (SELF, UNKNOWN) and not self._global(path, head):
            return None  # It belongs to a library.
        name = rest.rpartition(".")[2]
        # One-word names, such as `get` and `append`, mostly belong to the standard library.
        if "_" not in name.strip("_") and name[1:].islower():
            return None
        if path not in self._methods:
            imports = self.outline(path).uses.imports
            paths = [path, *(file for item in imports for file in self.modules(path, item.module))]
            self.load(paths)
            methods = self._methods[path] = {}
            for file in dict.fromkeys(paths):
                for symbol in self.outline(file).symbols:
                    if symbol.kind == "method":
                        methods.setdefault(symbol.short_name, []).append(Place(file, symbol.name))
        found = self._methods[path].get(name, [])
        return found[0] if len(found) == 1 else None

    def bases(self, owner: Place) -> list[Place]:
        if owner not in self._bases:
            self._bases[owner] = []  # Ends a cycle.
            names = self.outline(owner.path).uses.bases.get(owner.name, [])
            found = [self.base(owner, name) for name in names]
            self._bases[owner] = [place for place in found if place]
        return self._bases[owner]

    def base(self, owner: Place, dotted: str) -> Place | None:
        if self._hops >= MAX_HOPS:
            return None
        self._hops += 1
        found = self.resolve(owner.path, owner.name.rpartition(".")[0], dotted)
        if found == owner:  # `class Task(Task)` extends the one that was imported.
            found = self._import(owner.path, "", dotted.split("."))
        self._hops -= 1
        return found if found and found.name else None

    def _language(self, path: str) -> Language:
        return languages.load(languages.language_of(path))

    def _owner(self, path: str, scope: str) -> str:
        """The name of what `self` is in a scope."""
        outline = self.outline(path)
        for name in _outwards(scope):
            symbol = outline.get(name)
            if not symbol or symbol.kind in _TYPES:
                return name
            if symbol.kind == "method":
                return symbol.parent
        return ""

    def _type(self, path: str, name: str) -> Place:
        """Where a type is declared, which need not be the file that has its methods."""
        here = Place(path, name)
        return here if self.outline(path).get(name) else self._global(path, name) or here

    def _descend(self, start: Place, segments: list[str]) -> Place | None:
        place: Place | None = start
        for segment in segments:
            place = self._member(place, segment) if place else None
        return place

    def _member(self, owner: Place, name: str) -> Place | None:
        if not owner.name:
            return self._global(owner.path, name)
        lineage = [owner]
        for place in lineage:
            if found := self._own_member(place, name):
                return found
            if len(lineage) < MAX_HOPS * 4:
                lineage += [base for base in self.bases(place) if base not in lineage]
        return None

    def _own_member(self, owner: Place, name: str) -> Place | None:
        qualified = f"{owner.name}.{name}"
        if self.outline(owner.path).get(qualified):
            return Place(owner.path, qualified)
        return self._nearby(owner.path, qualified)

    def _bound(self, path: str) -> _Bindings:
        if path not in self._bindings:
            bindings = self._bindings[path] = _Bindings({}, [])
            for item in self.outline(path).uses.imports:
                if item.local == EVERYTHING:
                    bindings.everything.append(item)
                elif item.local:
                    bindings.named.setdefault((item.scope, item.local), []).append(item)
        return self._bindings[path]

    def _import(self, path: str, scope: str, segments: list[str]) -> Place | None:
        named = self._bound(path).named
        for length in range(len(segments), 0, -1):  # `import a.b` binds a dotted name.
            for item in named.get((scope, ".".join(segments[:length])), []):
                if found := self._through(path, item, segments[length:]):
                    return found
        return None

    def _through(self, path: str, item: Import, rest: list[str]) -> Place | None:
        """What the segments after an import's local name mean."""
        if self._hops >= MAX_HOPS:
            return None
        self._hops += 1
        found = self._in_module(path, item.module, [*item.name.split("."), *rest] if item.name else rest)
        self._hops -= 1
        return found

    def _in_module(self, path: str, module: str, segments: list[str]) -> Place | None:
        files = self.modules(path, module)
        if not segments:
            return Place(files[0]) if files else None
        for file in files[:1]:  # The other files of a package are nearby.
            # What CommonJS assigns to `module.exports` is both the module and its default export.
            for route in (segments, [DEFAULT, *segments], segments[1:] if segments[0] == DEFAULT else []):
                if route and (found := self._descend(Place(file), route)):
                    return found
        if separator := self._language(path).submodules:
            inner = module + segments[0] if module.endswith(separator) else module + separator + segments[0]
            return self._in_module(path, inner, segments[1:]) if module else None
        return None

    def _qualified(self, path: str, segments: list[str]) -> Place | None:
        """A name that spells out its module: `crate::store::open`."""
        if len(segments) > 1 and self._language(path).qualified_names:
            return self._in_module(path, segments[0], segments[1:])
        return None

    def _global(self, path: str, name: str) -> Place | None:
        """What a name means at the top of a file."""
        if self.outline(path).get(name):
            return Place(path, name)
        if (path, name) not in self._globals:
            self._globals[path, name] = None  # Ends a cycle.
            self._globals[path, name] = self._elsewhere(path, name)
        return self._globals[path, name]

    def _elsewhere(self, path: str, name: str) -> Place | None:
        if self.outline(path).language in ("", languages.MARKDOWN):
            return None
        bindings = self._bound(path)
        if ("", name) in bindings.named:
            return self._import(path, "", [name])
        if found := self._nearby(path, name):
            return found
        for item in bindings.everything:
            if self.modules(path, item.module) and (found := self._through(path, item, [name])):
                return found
        return None

    def _nearby(self, path: str, name: str) -> Place | None:
        """A symbol that is seen with no import of its name, if just one file has it."""
        language = self._language(path)
        if not language.nearby:
            return None
        paths = [file for file in language.nearby(self._files, path, name) if file != path]
        self.load(paths)
        found = [file for file in paths if self.outline(file).get(name)]
        if language.packaged:
            found = [file for file in found if self._sees(path, self.outline(file).uses.package)]
        return next((Place(file, name) for file in self._files.nearest(path, found)), None)

    def _sees(self, path: str, package: str) -> bool:
        own = self.outline(path).uses.package
        opened = (item.module for item in self._bound(path).everything)
        return f"{own}.".startswith(f"{package}.") or not package or package in opened


def _outwards(scope: str) -> Iterator[str]:
    while scope:
        yield scope
        scope = scope.rpartition(".")[0]
