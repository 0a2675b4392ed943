"""How `integrity` hears of things, since `memory` may not import it."""

from django.dispatch import Signal

# The `sync` command has brought a mirror up to its files. It sends `repository`, and its `report`.
synced = Signal()
