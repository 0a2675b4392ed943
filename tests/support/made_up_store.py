"""A store of any size in the peer's format, on a repository's real Python functions."""

import ast
import json
import random
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from ulid import ULID

from memory.store.marker import MARKER

WORDS = (
    *("the", "a", "never", "always", "because", "after", "before", "when", "retry", "lock", "cache", "queue"),
    *(
        "timeout",
        "worker",
        "payload",
        "token",
        "session",
        "restart",
        "deadlocked",
        "failed",
        "twice",
        "stale",
    ),
)
KINDS = ["adr"] * 4 + ["gotcha"] * 3 + ["lesson"] * 2 + ["constraint"]
START = datetime(2025, 1, 1, tzinfo=UTC)


def functions_in(root):
    """(path, name) of each function and method. Names that differ only in case are one entity."""
    found = {}
    for file in sorted(root.rglob("*.py")):
        path = file.relative_to(root).as_posix()
        with suppress(SyntaxError, ValueError):
            for node in ast.parse(file.read_bytes()).body:
                members = node.body if isinstance(node, ast.ClassDef) else [node]
                owner = f"{node.name}." if isinstance(node, ast.ClassDef) else ""
                for member in members:
                    if isinstance(member, ast.FunctionDef | ast.AsyncFunctionDef):
                        found[path, (owner + member.name).lower()] = path, owner + member.name
    return list(found.values())


def fill(root, count, *, seed=0, commit=None):
    """Write `count` decisions: 5% supersede another, 3% are proposed, and each has 1 to 3 anchors.

    Returns the anchors of those in force, by id.
    """
    rng, functions = random.Random(seed), functions_in(root)
    files, entities, in_force = {}, {}, {}

    def new_id(moment):
        return str(ULID.from_int(int(moment.timestamp() * 1000) << 80 | rng.getrandbits(80)))

    def words(most):
        return " ".join(rng.choices(WORDS, k=rng.randint(most // 3, most))).capitalize() + "."

    for number in range(count):
        moment, roll = START + timedelta(minutes=number), rng.random()
        uid, anchors = new_id(moment), set(rng.choices(functions, k=rng.choice((1, 1, 1, 2, 2, 3))))
        record = files[f"decisions/{uid}"] = {
            **{"id": uid, "kind": rng.choice(KINDS), "status": "proposed" if roll < 0.03 else "accepted"},
            **{"title": words(10), "context": words(50), "choice": words(25), "rejected": words(12)},
            "valid_from": moment.isoformat(),
            "provenance": {"source": "human", "author": "tester", "commit": commit},
        }
        if roll > 0.95 and in_force:
            record["supersedes"], anchors = in_force.popitem()
            files[f"decisions/{record['supersedes']}"] |= {
                "status": "superseded",
                "valid_to": record["valid_from"],
            }
        if record["status"] == "accepted":
            in_force[uid] = anchors
        for path, name in sorted(each for each in anchors if each not in entities):
            entity = entities[path, name] = new_id(moment)
            descriptor = {"file_path": path, "name": name}
            files[f"entities/{entity}"] = {
                "entity_id": entity,
                "canonical_name": name,
                "descriptor": descriptor,
            }
        files[f"bindings/{uid}"] = [{"entity_id": entities[each], "tier": 2} for each in sorted(anchors)]

    store = root / ".sidegraph"
    for folder in ("decisions", "bindings", "entities"):
        (store / folder).mkdir(parents=True, exist_ok=True)
    (store / "format").write_text(MARKER)
    for path, value in files.items():
        (store / f"{path}.json").write_text(json.dumps(value, sort_keys=True, indent=2) + "\n")
    return in_force
