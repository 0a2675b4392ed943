"""What `init` does about agent hosts."""

from collections.abc import Callable
from pathlib import Path


def offer_hosts(root: Path, *, ask: Callable[[str], bool] | None, say: Callable[[str], None]) -> None:
    say("To connect an agent, run `sidegraph install HOST`.")


def set_ratify_policy(root: Path, policy: str) -> str:
    return f"Set SIDEGRAPH_RATIFY_POLICY={policy} in your agent's environment."
