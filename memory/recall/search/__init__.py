"""Ranked search over records and symbols."""

from memory.recall.search.answering import search
from memory.recall.search.filters import Filters

__all__ = ["Filters", "search"]
