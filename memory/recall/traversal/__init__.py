"""Following the code's edges from a seed or a record, with the records that lie on the way."""

from memory.recall.traversal.questions import DIRECTIONS, FORMS, Options, related, route, trace

__all__ = ["DIRECTIONS", "FORMS", "Options", "related", "route", "trace"]
