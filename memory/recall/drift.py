"""How an anchor's code has changed since capture. Finding out needs git, so the answer is kept."""

import hashlib
import json
from contextlib import suppress
from typing import NamedTuple

from memory.git.blob_ids import blob_id
from memory.graph.cache import sealed, unsealed
from memory.graph.follow import Follower
from memory.graph.follow.version import rules_version
from memory.graph.parses import Parses
from memory.graph.places import Target
from memory.graph.tree import WorkingTree
from memory.models import Anchor, Repository
from memory.recall import sources
from memory.store.secrets import redacted
from memory.sync import anchors as anchoring
from memory.sync.memos import DatabaseCache


class Drift(NamedTuple):
    diff: str | None  # Unified. None if no commit has the captured code, or it is not text.
    commits: int | None  # That changed the code. None if unknown.


def has_changed(anchor: Anchor) -> bool:
    """Whether there can be a difference to show. Code that has gone has changed."""
    is_gone = anchor.state == "orphaned" and not (anchor.origin_details or {}).get("absent")
    return anchor.target in (Target.SYMBOL, Target.FILE) and bool(anchor.drifted or is_gone)


def since_capture(repository: Repository, anchor: Anchor) -> Drift:
    """Raises NotFound for code that no page may show."""
    content = sources.read(repository, anchor.path) if anchor.is_found else b""
    then, now = anchoring.origin_of(repository, anchor, anchor.record.type), anchoring.location_of(anchor)
    question = (rules_version(), repository.tree_marks.get("head"), then, now, blob_id(content))
    key, cache = f"drift:{hashlib.sha256(ascii(question).encode()).hexdigest()}", DatabaseCache()
    with suppress(KeyError, ValueError):
        return Drift(*json.loads(unsealed(cache.get_many([key])[key])))
    # The past comes from commits. Of the working tree, only the file that was just checked can be read.
    tree = WorkingTree(repository.root_path, [anchor.path] if anchor.is_found else [], Parses(cache))
    with Follower(tree, cache, exclude=repository.store_prefix) as follower:
        diff = follower.diff(then, now)
        drift = Drift(diff and redacted(diff), follower.commits_since(then, now))
    # What is unknown now may be known after a fetch.
    if diff is not None:
        cache.put_many({key: sealed(json.dumps(drift))})
    return drift
