import json

import pytest

from memory.graph.cache import MemoryCache
from memory.graph.edges import Edge, Edges
from memory.graph.graphify import Graphify
from memory.graph.parses import Parses
from memory.graph.places import Place
from memory.graph.symbols import Outline
from memory.graph.tree import WorkingTree


def node(id, label, path="cart.swift", line=1, file_type="code"):
    return {
        "id": id,
        "label": label,
        "source_file": path,
        "source_location": f"L{line}",
        "file_type": file_type,
    }


GRAPH = {
    "built_at_commit": "a" * 40,
    "nodes": [
        node("file", "cart.swift"),
        node("library", "Foundation"),
        node("cart", "Cart", line=2),
        node("add", ".add()", line=3),
        node("retry", "retry()", "retry.kt"),
        node("ours", "retry()", "pay.py"),
        node("why", "Retries are capped", "pay.py", 2, "rationale"),
    ],
    "links": [
        {"source": "file", "target": "library", "relation": "imports"},
        {"source": "cart", "target": "add", "type": "method"},
        {"source": "add", "target": "retry", "relation": "calls", "confidence": "INFERRED"},
    ],
}


@pytest.fixture
def file(tmp_path):
    (tmp_path / "graph.json").write_text(json.dumps(GRAPH))
    return tmp_path / "graph.json"


def test_members_are_qualified_and_libraries_left_out(file):
    graphify = Graphify(file)
    outline = graphify.outline("cart.swift")

    assert [(s.name, s.kind, s.line) for s in outline.symbols] == [
        ("Cart", "class", 2),
        ("Cart.add", "method", 3),
    ]
    assert (outline.language, graphify.built_at_commit, graphify.problem) == ("graphify", "a" * 40, "")
    assert graphify.outline("unknown.swift") == Outline()


def test_only_document_nodes_count_in_files_that_we_parse(file):
    assert [symbol.name for symbol in Graphify(file).documents("pay.py").symbols] == ["Retries are capped"]
    assert Graphify(file).find("retry()") == [Place("retry.kt", "retry")]
    assert Graphify(file).find("retries are capped") == [Place("pay.py", "Retries are capped")]


def test_its_links_are_edges(file):
    files = {"cart.swift", "retry.kt"}
    edges = Edges(WorkingTree(file.parent, files, Parses(MemoryCache()), graphify=Graphify(file)))
    call = Edge(Place("cart.swift", "Cart.add"), Place("retry.kt", "retry"), "calls", inferred=True)

    assert (
        edges.outgoing("cart.swift", "Cart.add")
        == [call]
        == edges.incoming("retry.kt", "retry", ["cart.swift"])
    )


def test_a_rebuilt_file_is_read_again(file):
    assert Graphify(file).find("Cart")
    file.write_text('{"nodes": []}')

    assert Graphify(file).find("Cart") == []


@pytest.mark.parametrize(
    "content", [None, b"{", b"[]", b"\xff\xfe\x00", b'{"nodes": 1}', b"[" * 100_000], ids=range(6)
)
def test_a_missing_or_damaged_file_is_a_problem_and_an_empty_graph(tmp_path, content):
    if content:
        (tmp_path / "graph.json").write_bytes(content)
    graphify = Graphify(tmp_path / "graph.json")

    assert "graph.json" in graphify.problem
    assert (graphify.outline("cart.swift"), graphify.find("Cart"), graphify.built_at_commit) == (
        Outline(),
        [],
        "",
    )


def test_odd_rows_cost_only_themselves(file):
    nodes = [None, {"id": []}, node("a", "A") | {"source_location": 7}, node("b", "B"), node("c", 3)]
    links = [
        1,
        {"source": {}},
        *({"source": s, "target": t, "relation": "method"} for s, t in ("ab", "ba", "ac")),
    ]
    file.write_text(json.dumps({"nodes": nodes, "links": links}))

    assert len(Graphify(file).outline("cart.swift").symbols) == 2
