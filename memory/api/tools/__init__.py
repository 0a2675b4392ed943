"""The tools. Each is one API route and one MCP tool, made from the same declaration."""

from django.utils.module_loading import autodiscover_modules

from memory.api.tools import asking, capture, domains, explore, maintain, recall, review
from memory.api.tools.registry import TOOLS, Tool

__all__ = ["TOOLS", "Tool", "asking", "capture", "domains", "explore", "maintain", "recall", "review"]

# Other apps add tools in an `api.tools` of their own. All must be known before the routes are made.
autodiscover_modules("api.tools")
