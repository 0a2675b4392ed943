"""Imports in JavaScript and TypeScript, and the files that they mean."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from memory.graph.languages.base import (
    child,
    parts,
)
from memory.graph.symbols import DEFAULT, EVERYTHING

if TYPE_CHECKING:
    from tree_sitter import Node

    from memory.graph.files import FileIndex
    from memory.graph.reader import Reader

_SUFFIXES = (".ts", ".tsx", ".js", ".jsx", ".mts", ".cts", ".mjs", ".cjs", ".d.ts")
_ENDINGS = (*_SUFFIXES, *(f"/index{suffix}" for suffix in _SUFFIXES))


def read_imports(reader: Reader, node: Node) -> None:
    """An `import` statement, or an `export` that names what is defined elsewhere."""
    require = child(node, "import_require_clause")
    module = reader.text((require or node).child_by_field_name("source"))[1:-1]
    if module:
        reader.imports(
            module, local=EVERYTHING if child(node, "*") else reader.text(child(require, "identifier"))
        )
    for item in parts(child(node, "import_clause") or node):
        if item.type == "identifier" and module:
            reader.imports(module, DEFAULT, reader.text(item))
        elif item.type in ("namespace_import", "namespace_export"):
            reader.imports(module, local=reader.text(child(item, "identifier")))
        elif item.type in ("named_imports", "export_clause"):
            for specifier in parts(item):
                name = reader.text(specifier.child_by_field_name("name"))
                reader.imports(module, name, reader.text(specifier.child_by_field_name("alias")) or name)


def required(reader: Reader, target: Node | None, value: Node | None, *, binds: bool = True) -> bool:
    """Note `target = require("module")` or `import("module")`, if that is what this is."""
    name = ""
    if value and value.type == "member_expression":
        name, value = reader.text(value.child_by_field_name("property")), value.child_by_field_name("object")
    if value and value.type == "await_expression":
        value = child(value, "call_expression")
    callee = value.child_by_field_name("function") if value else None
    if not value or not callee or callee.child_count > 1 or reader.text(callee) not in ("require", "import"):
        return False
    if not (module := reader.text(child(value.child_by_field_name("arguments"), "string"))[1:-1]):
        return False
    if target and target.type == "object_pattern":
        for item in parts(target):
            key, local = item.child_by_field_name("key"), item.child_by_field_name("value")
            reader.imports(module, reader.text(key or item), reader.text(local or item))
    else:
        reader.imports(module, name, reader.text(target) or (EVERYTHING if binds else ""))
    return True


def locate(files: FileIndex, path: str, module: str) -> list[str]:
    bases = [files.beside(path, module)] if module.startswith(".") else _aliased(files, path, module)
    for base in bases:
        # TypeScript names a module by the file that it compiles to.
        if found := files.first(base, ("", *_ENDINGS)) or files.first(
            re.sub(r"\.[cm]?jsx?$", "", base), _SUFFIXES
        ):
            return found
    return []


def _aliased(files: FileIndex, path: str, module: str) -> list[str]:
    """Where `paths` and `baseUrl` in the nearest tsconfig.json send a module."""
    if not (config := files.above(path, "tsconfig.json", "jsconfig.json")):
        return []
    settings = files.text(config)  # It may have comments, so it is not JSON.
    base_url = re.search(r'"baseUrl"\s*:\s*"([^"]*)"', settings)
    targets = []
    for alias, target in re.findall(r'"([^"\n]+)"\s*:\s*\[\s*"([^"\n]+)"', settings.partition('"paths"')[2]):
        if module == alias or (alias.endswith("*") and module.startswith(alias[:-1])):
            targets.append(target.replace("*", module[len(alias) - 1 :]))
    if base_url:
        targets = [f"{base_url[1] or '.'}/{target}" for target in (*targets, module)]
    return [files.beside(config, target) for target in targets]
