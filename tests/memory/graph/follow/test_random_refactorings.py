"""Random chains of refactorings among decoys. A model of the project knows where everything really went."""

import random
from dataclasses import dataclass, replace

import pytest

from memory.graph.cache import MemoryCache
from memory.graph.places import Place, State

SEEDS = range(8)
STEPS = 10
FOLLOWED_AT_LEAST = {"committed": 0.9, "uncommitted": 0.7, "squashed": 0.7, "shallow": 0.6}
TRIVIAL_BODIES = (["pass"], ["return None"])


@dataclass(eq=False)
class Function:
    path: str
    owner: str
    name: str
    body: list
    is_decoy: bool = False

    @property
    def place(self):
        return Place(self.path, f"{self.owner}.{self.name}" if self.owner else self.name)


class Model:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.functions, self.written, self.comment = [], {}, ""
        for _ in range(4):
            path = self.path()
            for owner in ("", self.word().title()):
                self.functions += [Function(path, owner, self.word(), self.body()) for _ in range(3)]
                self.functions.append(Function(path, owner, "close", self.random.choice(TRIVIAL_BODIES)))
        for _ in range(4):
            self.add_namesake()
            self.add_copy()

    def word(self):
        return "".join(self.random.choice("bdfgklmprstvz") + self.random.choice("aeiou") for _ in range(3))

    def path(self):
        return f"{self.random.choice(['core', 'web'])}/{self.word()}.py"

    def line(self):
        return f"value = {self.word()}.{self.word()}(value, {self.word()})"

    def body(self):
        return [*(self.line() for _ in range(self.random.randint(3, 6))), "return value"]

    def pick(self):
        return self.random.choice(self.functions)

    def is_free(self, path, owner, name):
        return all((each.path, each.owner, each.name) != (path, owner, name) for each in self.functions)

    def add_namesake(self):
        self.functions.append(Function(self.path(), "", self.pick().name, self.body(), is_decoy=True))

    def add_trivial(self):
        body = self.random.choice(TRIVIAL_BODIES)
        self.functions.append(Function(self.path(), self.word().title(), "close", body, is_decoy=True))

    def add_copy(self):
        """Only before capture: a copy made later is, once the original has gone, the same as a move."""
        original = self.pick()
        changes = self.random.choice([{"name": self.word()}, {"path": self.path(), "owner": ""}])
        self.functions.append(replace(original, is_decoy=True, **changes))

    def rename(self):
        self.pick().name = self.word()

    def edit(self):
        function = self.pick()
        function.body = [self.line(), *function.body] if len(function.body) > 1 else function.body
        return function

    def rename_with_an_edit(self):
        self.edit().name = self.word()

    def move(self):
        function, host = self.pick(), self.pick()
        if len(function.body) > 1 and self.is_free(host.path, host.owner, function.name):
            function.path, function.owner = host.path, host.owner

    def move_file(self):
        old, new = self.pick().path, self.path()
        for function in self.functions:
            function.path = new if function.path == old else function.path

    def move_or_rename_class(self):
        member = self.pick()
        old = (member.path, member.owner)
        new = self.random.choice([(self.path(), member.owner), (member.path, self.word().title())])
        for function in self.functions:
            if member.owner and (function.path, function.owner) == old:
                function.path, function.owner = new

    def delete(self):
        self.functions.remove(self.pick())

    def delete_one_with_a_copy(self):
        copies = [each.body for each in self.functions if each.is_decoy and len(each.body) > 1]
        for original in [each for each in self.functions if not each.is_decoy and each.body in copies][:1]:
            self.functions.remove(original)

    def reformat(self):
        self.comment = f"  # {self.word()}"

    def refactor(self):
        changes = [self.rename, self.edit, self.rename_with_an_edit, self.move, self.move, self.move_file]
        changes += [self.move_or_rename_class, self.delete, self.delete, self.reformat]
        self.random.choice([*changes, self.add_namesake, self.add_trivial])()

    def changes(self):
        files, owners = {}, {}
        for function in sorted(self.functions, key=lambda each: each.owner):
            indent = "    " if function.owner else ""
            lines = files.setdefault(function.path, [])
            if function.owner != owners.get(function.path, ""):
                owners[function.path] = function.owner
                lines.append(f"class {function.owner}:")
            lines.append(f"{indent}def {function.name}({'self, ' if indent else ''}value):{self.comment}")
            lines += [f"{indent}    {line}" for line in function.body]
        texts = {path: "\n".join(lines) + "\n" for path, lines in files.items()}
        changes, self.written = dict.fromkeys(self.written) | texts, texts
        return changes


def play(project, seed, mode):
    """The checkout after a chain, the origins, and the true place of each (None if it was deleted)."""
    model = Model(seed)
    project.commit(model.changes())
    anchored = [function for function in model.functions if not function.is_decoy]
    origins = project.capture_all([str(function.place) for function in anchored])
    for _ in range(STEPS):
        model.refactor()
        if mode == "committed":
            project.commit(model.changes())
    model.delete_one_with_a_copy()
    checkout = project.arrive("committed" if mode == "squashed" else mode, model.changes())
    return checkout, origins, [each.place if each in model.functions else None for each in anchored]


@pytest.mark.parametrize("mode", FOLLOWED_AT_LEAST)
@pytest.mark.parametrize("seed", SEEDS)
def test_no_record_lands_on_the_wrong_symbol_and_most_follow(project, seed, mode):
    checkout, origins, truths = play(project, seed, mode)
    with checkout.follower() as follower:
        locations = follower.locate(origins)

    found = [each.place if each.state in (State.LIVE, State.MOVED) else None for each in locations]
    rows = list(zip((origin.place for origin in origins), found, truths, strict=True))
    assert [(was, at, truth) for was, at, truth in rows if at not in (None, truth)] == []
    assert [was for was, at, truth in rows if truth == was != at] == []
    followed = [at == truth for was, at, truth in rows if truth not in (None, was)]
    assert sum(followed) >= int(FOLLOWED_AT_LEAST[mode] * len(followed))


@pytest.mark.parametrize("mode", FOLLOWED_AT_LEAST)
def test_neither_the_cache_nor_the_batch_changes_an_answer(project, mode):
    checkout, origins, _ = play(project, 100, mode)
    with checkout.follower() as follower:
        together = follower.locate(origins)
    with checkout.follower() as follower:
        assert follower.locate(origins[::-1])[::-1] == together

    for origin, location in zip(origins, together, strict=True):
        if location.state != State.LIVE:
            checkout.cache = MemoryCache()
            assert checkout.locate(origin) == location
