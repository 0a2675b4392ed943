"""From the outbox to commits on the remote.

Nothing here trusts its own notes: after a crash, a race or a rewritten branch, `landing` reads from the
fetched branches where each change is. `planning` then picks what to push, and `pushing` pushes it.
"""
