"""What the layers above hear of a write. Their receivers are connected in `memory.apps`."""

from django.dispatch import Signal

# A change was written or queued. With `repository`, `by`, `summary`, `about` and `is_pending`.
changed = Signal()
# An outbox has work for the publisher, and that is committed. With `repository`, which has no parent.
publishing_due = Signal()
# The sync command has brought a mirror up to its files. With `repository` and its `report`.
synced = Signal()
