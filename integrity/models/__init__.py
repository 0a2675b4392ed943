"""What is kept of the memory's health over time. None of it is in the files."""

from integrity.models import digests, maps, reports, snapshots

__all__ = ["digests", "maps", "reports", "snapshots"]
