"""The admin, where people read the memory and give verdicts. It changes nothing except through actions."""

from memory.admin import links, records
from memory.admin.site import site

__all__ = ["links", "records", "site"]
