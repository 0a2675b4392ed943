"""The admin, where people read the memory and give verdicts. It changes nothing except through actions."""

from memory.admin import access, links, outbox, parts, records, remotes, review, runs, writing
from memory.admin.site import site

__all__ = ["access", "links", "outbox", "parts", "records", "remotes", "review", "runs", "site", "writing"]
