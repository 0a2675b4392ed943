"""The tools. Each is one API route and one MCP tool, made from the same declaration."""

from memory.api.tools import capture, domains, maintain, recall, review
from memory.api.tools.registry import TOOLS, Tool

__all__ = ["TOOLS", "Tool", "capture", "domains", "maintain", "recall", "review"]
