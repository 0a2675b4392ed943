"""One file's content to its outline, or to its fingerprints."""

import hashlib
import json
from collections.abc import Collection
from functools import lru_cache

from memory.graph import syntax, tokens
from memory.graph.content import source_text
from memory.graph.fingerprints import Fingerprint, fingerprint_text, fingerprint_tokens
from memory.graph.languages import MARKDOWN, markdown
from memory.graph.reader import Definition
from memory.graph.symbols import Outline, Symbol
from memory.graph.versions import grammar_version

# Following asks for a file's outline and then for its fingerprints, a few at a time.
TREES_KEPT = 12
TREE_KEPT_BYTES = 128 * 1024
_parse_small = lru_cache(TREES_KEPT)(syntax.parse)


def outline(language: str, content: bytes) -> Outline:
    source = source_text(content, prose=language == MARKDOWN)
    if source is not None and language == MARKDOWN:
        return Outline(language, tuple(map(_heading, _sections(source).values())))
    parsed = _parse(language, source)
    if not parsed:
        return Outline()
    reader = parsed.reader
    symbols = []
    for name, group in _by_name(reader.definitions).items():
        overloads = _overloads(group)
        symbol = _symbol(name, group, reader.source)
        if len(overloads) > 1:
            symbols.append(symbol._replace(signature=""))
            symbols += [_symbol(name, each, reader.source).as_overload() for each in overloads.values()]
        else:
            symbols.append(symbol)
    return Outline(language, tuple(symbols), parsed.root.has_error, reader.uses().pack())


def fingerprints(language: str, content: bytes, names: Collection[str] | None) -> dict[str, Fingerprint]:
    """Of the named symbols that exist, or of all. The name "" is the whole file."""
    source = source_text(content, prose=language == MARKDOWN) if language else None
    if source is not None and language == MARKDOWN:
        texts = {name: "\n".join(each.text for each in group) for name, group in _sections(source).items()}
        texts[""] = source.decode()
        wanted = [name for name in texts if (name if names is None else name in names)]
        return {name: fingerprint_tokens(markdown.words(texts[name]), language) for name in wanted}
    parsed = _parse(language, source)
    if not parsed:
        return {"": fingerprint_text(content)} if names and "" in names else {}
    reader = parsed.reader
    groups = _by_name(reader.definitions)
    for name, group in list(groups.items()):
        overloads = _overloads(group)
        if len(overloads) > 1 or names is not None:
            groups |= {name + signature: each for signature, each in overloads.items()}
    streams = {
        name: tokens.of_symbol(reader, group)
        for name, group in groups.items()
        if names is None or name in names
    }
    if names and "" in names:
        streams[""] = tokens.of_nodes(reader, [parsed.root])
    grammar = grammar_version(language)
    return {name: fingerprint_tokens(stream, grammar) for name, stream in streams.items()}


def answer(language: str, content: bytes, names: Collection[str] = ()) -> str:
    """The encoded outline. If any symbols are named, a line with their fingerprints comes first."""
    encoded = outline(language, content).encode()
    if not names:
        return encoded
    rows = {name: each.to_json() for name, each in fingerprints(language, content, names).items()}
    return f"{json.dumps(rows)}\n{encoded}"


def _parse(language: str, source: bytes | None) -> syntax.Parsed | None:
    if source is None:
        return None
    return (_parse_small if len(source) <= TREE_KEPT_BYTES else syntax.parse)(language, source)


def _sections(source: bytes) -> dict[str, list[markdown.Section]]:
    groups: dict[str, list[markdown.Section]] = {}
    for section in markdown.sections(source.decode()):
        groups.setdefault(section.name, []).append(section)
    return groups


def _heading(group: list[markdown.Section]) -> Symbol:
    text = "".join(word for section in group for word in section.text.split())
    body = hashlib.blake2b(text.encode(), digest_size=8).hexdigest()
    return Symbol(group[0].name, "heading", group[0].parent, tuple((s.first, s.last) for s in group), body)


def _by_name(definitions: list[Definition]) -> dict[str, list[Definition]]:
    groups: dict[str, list[Definition]] = {}
    for definition in definitions:
        groups.setdefault(definition.name, []).append(definition)
    return groups


def _overloads(group: list[Definition]) -> dict[str, list[Definition]]:
    overloads: dict[str, list[Definition]] = {}
    for definition in group:
        if definition.signature:
            overloads.setdefault(definition.signature, []).append(definition)
    return overloads


def _symbol(name: str, group: list[Definition], source: bytes) -> Symbol:
    body = hashlib.blake2b(digest_size=8)
    spans = []
    for definition in group:
        first, last = definition.nodes[0], definition.nodes[-1]
        row, column = last.end_point
        line = first.start_point[0] + 1
        spans.append((line, max(line, row + 1 if column else row)))
        name_start, name_end = definition.name_node.byte_range
        for node in definition.nodes:
            start, end = node.byte_range
            code = source[start:end]
            if start <= name_start < end:
                code = source[start:name_start] + source[name_end:end]
            body.update(code.translate(None, b" \t\n\r\f"))
    # `retry = None` above `def retry` is a function.
    main = next((each for each in group if each.kind not in ("constant", "field")), group[0])
    return Symbol(name, main.kind, main.parent, tuple(dict.fromkeys(spans)), body.hexdigest(), main.signature)
