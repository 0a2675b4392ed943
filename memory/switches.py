"""The peer's switches in the environment."""

import os


def switch(name: str) -> str:
    """The value of `SIDEGRAPH_NAME`, in lower case."""
    return os.environ.get(f"SIDEGRAPH_{name}", "").strip().lower()


def is_off(name: str) -> bool:
    return switch(name) == "off"


def setting(name: str) -> str:
    """The value of `SIDEGRAPH_NAME` as it was typed. For one that is unset, a host may pass on `$NAME`."""
    value = os.environ.get(f"SIDEGRAPH_{name}", "").strip()
    return "" if value.startswith("$") else value
