"""Loading two large libraries without the work that an MCP server or a hook has no use for."""

import sys
from importlib import import_module

# DRF imports each of these if it is installed, for its browsable pages, its test client and its schemas.
_OPTIONAL = ("django.contrib.postgres", "docutils", "markdown", "pygments", "requests", "yaml")


def rest_framework() -> None:
    """Django must be set up. Afterwards, our own code can import those packages as usual."""
    hidden = [name for name in _OPTIONAL if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        import_module("rest_framework.compat")
        import_module("django.contrib.admindocs.utils")
    finally:
        for name in hidden:
            del sys.modules[name]


def mcp() -> None:
    """The SDK has a model for every message of every version. Build each one when it is first used."""
    from pydantic import BaseModel

    BaseModel.model_config["defer_build"] = True
