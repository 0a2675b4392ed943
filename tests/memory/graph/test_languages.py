"""Each language against its fixture.

In a fixture, a comment that starts with `=>` lists what is expected, with semicolons between:
`KIND NAME` for a symbol that starts on that line, `NAME calls NAME`, `NAME inherits NAME`, and
`pinned GRAMMAR SCHEME DIGEST` for the whole file's fingerprint.
"""

import re
from pathlib import Path

import pytest

from memory.graph import extract
from memory.graph.cache import MemoryCache
from memory.graph.edges import Edges
from memory.graph.languages import MARKDOWN, REGISTRY, language_of
from memory.graph.parses import Parses
from memory.graph.symbols import Outline
from memory.graph.tree import WorkingTree

FIXTURES = Path(__file__).parents[2] / "fixtures" / "languages"
EDGE = re.compile(r"\S+ (calls|inherits) \S+")

pytestmark = pytest.mark.parametrize("language", REGISTRY)


def fixture(language):
    [file] = FIXTURES.glob(f"{language}.*")
    return file


def expectations(language):
    for number, line in enumerate(fixture(language).read_text(encoding="utf-8").split("\n"), 1):
        if found := re.search(r"(?:#|//|/\*|<!--) => (.*?)(?: \*/| -->|$)", line):
            yield from ((number, claim) for claim in found[1].split("; "))


def digests(language, content):
    return {name: each.digest for name, each in extract.fingerprints(language, content, None).items()}


def test_it_has_a_fixture_that_parses_cleanly(language):
    outline = extract.outline(language_of(fixture(language).name), fixture(language).read_bytes())

    assert (outline.language, outline.has_errors) == (language, False)
    assert Outline.decode(outline.encode()) == outline


def test_it_finds_exactly_the_marked_symbols(language):
    symbols = extract.outline(language, fixture(language).read_bytes()).symbols
    marked = {
        pair for pair in expectations(language) if not EDGE.fullmatch(pair[1]) and "pinned" not in pair[1]
    }

    if language == MARKDOWN:  # A mark on the line would be part of the title.
        assert {f"{s.kind} {s.name}" for s in symbols} == {claim for _, claim in marked}
    else:
        assert {(s.line, f"{s.kind} {s.name}") for s in symbols} == marked


def test_it_finds_exactly_the_marked_edges(language):
    path = fixture(language).name
    edges = Edges(WorkingTree(FIXTURES, {path}, Parses(MemoryCache()))).outgoing(path)

    found = {f"{e.source.name} {e.relation} {e.target.name}" for e in edges if e.relation != "contains"}
    assert found == {claim for _, claim in expectations(language) if EDGE.fullmatch(claim)}
    assert not any(edge.inferred for edge in edges)


def test_every_symbol_has_a_fingerprint_that_comments_and_line_ends_do_not_change(language):
    content = fixture(language).read_bytes()
    changed = re.sub(rb"(#|//|/\*|<!--) => ", "\\1 \N{ROCKET} é ".encode(), content).replace(b"\n", b"\r\n")

    assert set(digests(language, content)) == {s.name for s in extract.outline(language, content).symbols}
    assert digests(language, changed) == digests(language, content)


def test_digests_do_not_change_within_a_scheme(language):
    """If this fails, stored fingerprints would all look drifted: raise SCHEME, and pin the new digests."""
    [(grammar, scheme, digest)] = [c.split()[1:] for _, c in expectations(language) if c.startswith("pinned")]
    whole = extract.fingerprints(language, fixture(language).read_bytes(), [""])[""]
    if whole.grammar != grammar:
        pytest.skip(f"Pinned with {grammar}.")

    assert (str(whole.scheme), whole.digest) == (scheme, digest)


def test_broken_code_never_raises(language):
    content = fixture(language).read_bytes()
    step = len(content) // 25

    for cut in range(step, len(content), step):
        for broken in (content[:cut], content[:cut] + content[cut + 7 :]):
            names = {symbol.name for symbol in extract.outline(language, broken).symbols}
            assert set(digests(language, broken)) == names
