"""What one step shows of whether an old symbol became a new one."""

from collections import Counter
from dataclasses import replace

from memory.graph.files import folder_of
from memory.graph.follow import evidence as rules
from memory.graph.follow.evidence import Evidence, likeness, plain_name, size_of
from memory.graph.follow.imprints import spread
from memory.graph.follow.names import file_name, last_part, suffix_of
from memory.graph.follow.snapshots import WORD, Code, Snapshot, load_fingerprints
from memory.graph.follow.steps import Step
from memory.graph.places import Place
from memory.graph.symbols import Symbol

SIBLINGS_ASKED = 12
OWN_WORDS = 5
PEERS_READ = 8
FOLDER_IS_THE_SCOPE = frozenset({"go"})


class Clues:
    def __init__(self, step: Step) -> None:
        self.step = step
        self._followers: dict[tuple[Place, Place], list[Code]] = {}
        self._idioms_of: dict[str, set[str]] = {}

    def evidence(self, old: Code, new: Code, home: Place | None) -> Evidence:
        """`home` is what the old symbol's container became, if it left its place."""
        was, now = old.symbol, new.symbol
        same_name = plain_name(was.short_name) == plain_name(now.short_name)
        stayed = old.container == new.container
        same_owner = bool(was.parent) and last_part(was.parent) == last_part(now.parent)
        same_scope = (
            old.snapshot.outline(old.place.path).language in FOLDER_IS_THE_SCOPE
            and folder_of(old.place.path) == folder_of(new.place.path)
            and was.parent == now.parent
        )
        alike, size = _measure(old, new)
        evidence = Evidence(
            new.place,
            alike,
            size,
            was.kind,
            same_name=same_name,
            similar_name=rules.are_similar_names(was.short_name, now.short_name),
            common=self._is_common(old, same_name),
            stayed=stayed or same_scope,
            same_file=old.place.path == new.place.path,
            carried=not stayed and new.container == home,
            sole=same_name and self._is_sole(was.short_name),
            members=_share_members(old, new),
            same_owner=same_owner or same_scope or stayed,
        )
        if evidence.likeness < rules.TRACE:
            return evidence
        company = not stayed and any(c.place != old.place for c in self._went(old.container, new.container))
        at_home = evidence.stayed or evidence.carried or company
        return replace(
            evidence,
            company=company,
            inherited=not stayed and self._are_related(home or old.container, new.container),
            neighbours=sum(map(_is_same, old.neighbours, new.neighbours)) if at_home else 0,
            callers=not same_name and self._callers_changed(old, new),
            vocabulary=evidence.likeness < rules.EXACT and self._has_its_vocabulary(old, new),
        )

    def adopters(self, old: Code) -> list[Code]:
        """The new types that have most of the methods that were written outside this one, as Go's are."""
        names = [method.symbol.short_name for method in _outer_methods(old)]
        new = self.step.new
        owners = Counter(code.container for name in names for code in new.by_name.get(plain_name(name), ()))
        most = owners.most_common(SIBLINGS_ASKED)
        return [
            new.codes[owner] for owner, count in most if self.step.is_new(owner) and 2 * count > len(names)
        ]

    def _is_common(self, old: Code, same_name: bool) -> bool:
        name, standing = old.symbol.short_name, self.step.standing
        if same_name:
            namesakes = standing.by_name.get(plain_name(name), [])
            changed = self.step.old.by_name.get(plain_name(name), [])
            owners = {code.symbol.parent for code in [*namesakes, *changed]}
            return rules.is_conventional(name) or len(namesakes) > 1 or len(owners) > 2
        return old.symbol.body in standing.by_body

    def _is_sole(self, name: str) -> bool:
        step, name = self.step, plain_name(name)
        left = [code.place for code in step.old.by_name.get(name, ()) if step.is_gone(code.place)]
        came = [code.place for code in step.new.by_name.get(name, ()) if step.is_new(code.place)]
        return _is_one(left) and _is_one(came)

    def _has_its_vocabulary(self, old: Code, new: Code) -> bool:
        """Likeness counts the idioms that any two functions of a project share. This does not."""
        before, path = old.snapshot, old.place.path
        rest = before.lines(path)[:]
        for first, last in reversed(old.symbol.spans):
            del rest[first - 1 : last]
        usual = {*WORD.findall("\n".join(rest)), *self._idioms(path)}
        words = self.step.old.words(old)
        if len(usual) < OWN_WORDS * 2:  # There is too little around it to tell what is usual.
            return False
        if new.place.path != path:
            usual.update(WORD.findall("\n".join(before.lines(new.place.path))))
        own = words - usual
        return len(own) >= OWN_WORDS and len(own & self.step.new.words(new)) >= rules.ALIKE * len(own)

    def _idioms(self, path: str) -> set[str]:
        """The words that many of the files beside this one have."""
        if path not in self._idioms_of:
            before = self.step.before
            peers = [peer for peer in before.beside(path) if suffix_of(peer) == suffix_of(path)]
            texts = ["\n".join(before.lines(peer)) for peer in spread(peers, PEERS_READ)]
            counts = Counter(word for text in texts for word in set(WORD.findall(text)))
            self._idioms_of[path] = {word for word, count in counts.items() if 2 * count >= len(texts)}
        return self._idioms_of[path]

    def _are_related(self, source: Place, destination: Place) -> bool:
        after = self.step.after
        return _derives(after, source, destination) or _derives(after, destination, source)

    def _went(self, source: Place, destination: Place) -> list[Code]:
        """Two of the symbols that plainly went from one container to another, if there are any."""
        if (source, destination) not in self._followers:
            step = self.step
            arrived = {
                code.symbol.short_name: code
                for code in step.new.by_container.get(destination, ())
                if step.is_new(code.place)
            }
            pairs = [
                (code, arrived[code.symbol.short_name])
                for code in step.old.by_container.get(source, ())
                if step.is_gone(code.place)
                and code.symbol.short_name in arrived
                and not rules.is_conventional(code.symbol.short_name)
            ][:SIBLINGS_ASKED]
            load_fingerprints(code for pair in pairs for code in pair)
            self._followers[source, destination] = [
                old
                for old, new in pairs
                if size_of(old.fingerprint) >= rules.TRIVIAL and likeness_of(old, new) >= rules.CLOSE
            ][:2]
        return self._followers[source, destination]

    def _callers_changed(self, old: Code, new: Code) -> bool:
        step, was, now = self.step, last_part(old.place.name), last_part(new.place.name)
        for path in dict.fromkeys([old.place.path, new.place.path, *step.changed][: SIBLINGS_ASKED * 4]):
            for symbol in step.after.outline(path).symbols:
                place = Place(path, symbol.name)
                if place not in step.old.codes or symbol.kind not in ("function", "method"):
                    continue
                if place in (old.place, new.place) or old.place.name.startswith(f"{symbol.name}."):
                    continue
                before, after = step.old.words(step.old.codes[place]), step.new.words(step.new.codes[place])
                if was in before and was not in after and now in after and now not in before:
                    return True
        return False


def likeness_of(a: Code, b: Code) -> float:
    return rules.EXACT if a.symbol.body == b.symbol.body else likeness(a.fingerprint, b.fingerprint)


def _measure(old: Code, new: Code) -> tuple[float, int]:
    """Their likeness, and the size that it rests on. A type's methods count, wherever they are written."""
    alike, size = likeness_of(old, new), min(size_of(old.fingerprint), size_of(new.fingerprint))
    ours = _outer_methods(old)[:SIBLINGS_ASKED]
    theirs = {code.symbol.short_name: code for code in _outer_methods(new)} if ours else {}
    pairs = [(code, theirs[code.symbol.short_name]) for code in ours if code.symbol.short_name in theirs]
    if not pairs:
        return alike, size
    load_fingerprints([*ours, *(code for _, code in pairs)])
    shared = alike * size + sum(likeness_of(a, b) * size_of(a.fingerprint) for a, b in pairs)
    total = size + sum(size_of(code.fingerprint) for code in ours)
    together = min(shared / (total or 1), 0.99)
    return (max(alike, together), total) if together >= rules.RELATED else (alike, size)


def _outer_methods(code: Code) -> list[Code]:
    if not rules.same_family(code.symbol.kind, "class"):
        return []
    return [
        Code(code.snapshot, Place(code.place.path, symbol.name), symbol)
        for symbol in code.snapshot.outline(code.place.path).symbols
        if symbol.parent == code.place.name
        and symbol.kind == "method"
        and not any(first <= symbol.line <= last for first, last in code.symbol.spans)
    ]


def _is_one(places: list[Place]) -> bool:
    """Whether these are one place, or its mirrors in other trees."""
    tops = {place.path.partition("/")[0] for place in places}
    return len({(file_name(path), name) for path, name in places}) == 1 and len(tops) == len(places)


def _share_members(old: Code, new: Code) -> bool:
    if not rules.same_family(old.symbol.kind, "class"):
        return False
    ours, theirs = (
        {
            s.short_name
            for s in code.snapshot.outline(code.place.path).symbols
            if s.parent == code.place.name and s.kind != "field"
        }
        for code in (old, new)
    )
    return len(ours & theirs) >= max(2, rules.ALIKE * len(ours))


def _is_same(a: Symbol | None, b: Symbol | None) -> bool:
    return a is b if a is None or b is None else a.short_name == b.short_name or a.body == b.body


def _derives(snapshot: Snapshot, derived: Place, base: Place) -> bool:
    bases = snapshot.outline(derived.path).uses.bases.get(derived.name, []) if derived.name else []
    return any(last_part(base.name) in WORD.findall(each) for each in bases)
