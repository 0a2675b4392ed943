"""The team's policy: `config.toml` in the store, and the peer's switches in the environment."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from memory import limits
from memory.store import toml
from memory.store.encoding import Damaged, read_text
from memory.store.fields import Fields
from memory.switches import is_off, switch

FILE = "config.toml"
TEMPLATE = """\
# The team's policy for this store. Remove a `#` to change a setting.

[review]
# With true, whatever an agent writes waits for a person's verdict.
# required = false

[budgets]
# The characters that an answer may spend on records, and on the map of the code.
# memory = 6000
# structure = 4000

[graph]
# Paths to leave out of the code graph, beyond what git ignores. `*` also matches `/`.
# ignore = ["vendor/*", "*.generated.ts"]

[guard]
# With true, an agent's first edit to code under a reviewed constraint that it has not seen is refused.
# enabled = false

[workspace]
# Other repositories that `--workspace` asks too: a name, and a path from this repository's root.
# api = "../api"
"""
_SETTINGS: dict[str, dict[str, type]] = {
    "review": {"required": bool},
    "budgets": {"memory": int, "structure": int},
    "graph": {"ignore": list},
    "guard": {"enabled": bool},
}


@dataclass(frozen=True)
class Config:
    review_required: bool = False
    budgets_memory: int = 6000
    budgets_structure: int = 4000
    graph_ignore: tuple[str, ...] = ()
    problem: str = ""
    guard_enabled: bool = False
    workspace: tuple[tuple[str, str], ...] = ()  # Each is a name and a path.

    def auto_accepts(self, kind: str) -> bool:
        """Whether the peer's switches accept a proposal of this kind (or `fact`, or `domain`) unseen."""
        policy = switch("RATIFY_POLICY")
        return not self.review_required and (
            policy == "auto-all"
            or (policy == "auto-low-risk" and kind in ("gotcha", "lesson", "fact"))
            or (switch("AUTO_ACCEPT") == "on" and kind != "domain")
        )


def load(store: Path) -> Config:
    file = store / FILE
    if not file.exists():
        return Config()
    try:
        return Config(**_settings(toml.loads(read_text(file))))
    except Damaged as error:
        # A typing slip must not switch off a review that the team asked for.
        return Config(review_required=True, problem=f"{error}. Until it is fixed, review is required")


def _settings(document: dict[str, Any]) -> dict[str, Any]:
    """Sections that this release does not know are left for the release that does."""
    values: dict[str, Any] = {"workspace": _workspace(Fields(document).get("workspace") or {})}
    for section, types in _SETTINGS.items():
        table = Fields(document).get(section) or {}
        if not isinstance(table, dict):
            raise Damaged(f"`{section}` must be a table, written [{section}]")
        for spelled, value in table.items():
            name = spelled.lower()
            if name not in types:
                raise Damaged(f"[{section}] has no setting `{spelled[:40]}`; it has {', '.join(types)}")
            if type(value) is not types[name] or (type(value) is int and value < 0):
                wanted = {bool: "true or false", int: "a whole number from 0", list: "a list of texts"}
                raise Damaged(f"`{name}` in [{section}] must be {wanted[types[name]]}")
            values[f"{section}_{name}"] = (
                tuple(Fields({name: value}).texts(name)) if type(value) is list else value
            )
    return values


def _workspace(table: object) -> tuple[tuple[str, str], ...]:
    if not isinstance(table, dict) or not all(isinstance(path, str) for path in table.values()):
        raise Damaged('[workspace] must have lines such as `api = "../api"`')
    for name, path in table.items():
        # Between double quotes, `..\billing` holds a backspace.
        if not path.strip() or min(path.strip()) < " ":
            raise Damaged(f"`{name[:40]}` in [workspace] needs a path, with `/` between its folders")
    if len(table) > limits.WORKSPACE_REPOSITORIES:
        raise Damaged(
            f"[workspace] names more than the limit of {limits.WORKSPACE_REPOSITORIES} repositories"
        )
    return tuple((name, path.strip().replace("\\", "/")) for name, path in table.items())


def serves_proposals() -> bool:
    return not is_off("UNRATIFIED")


def proposal_window_days() -> int:
    """Older proposals stay in the queue but leave the answers. 0 means no limit."""
    days = switch("PROPOSAL_WINDOW_DAYS")
    return min(int(days), 36500) if days.isdecimal() and len(days) < 10 else 30
