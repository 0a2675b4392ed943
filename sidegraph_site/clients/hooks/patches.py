"""The files and lines that a patch changes, in the `*** Begin Patch` form that Codex and others use."""

from __future__ import annotations

from sidegraph_site.clients.hooks.touches import Change, Touch

OPENING = "*** Begin Patch"
_HEADINGS = ("*** Update File:", "*** Add File:", "*** Delete File:", "*** Move to:")


def touches_in(patch: str) -> list[Touch]:
    touches: list[Touch] = []
    hunks: list[tuple[Touch, list[str], list[str]]] = []
    updated = None
    for line in patch.replace("\r\n", "\n").split("\n"):
        if line.startswith(_HEADINGS):
            touches.append(Touch(line.partition(":")[2].strip(), edits=True))
            if line.startswith("*** Delete File:"):
                touches[-1].content = ""
            # The hunks that follow a move are still about the old file.
            if not line.startswith("*** Move to:"):
                updated = touches[-1] if line.startswith("*** Update File:") else None
                hunks += [(updated, [], [])] if updated else []
        elif line.startswith("*** End Patch"):
            updated = None
        elif updated and line.startswith("@@"):
            # `@@ class Gateway:` and then `@@ def charge(self):` lead to one hunk.
            if any(hunks[-1][2]):
                hunks.append((updated, [], []))
            hunks[-1][1].extend(filter(None, [line[2:].strip()]))
        elif updated and line[:1] in ("", " ", "-", "+"):
            hunks[-1][2].append(line)
    for touch, after, lines in hunks:
        old, new = ("\n".join(line[1:] for line in lines if line[:1] != other) for other in "+-")
        if old.strip():
            touch.changes.append(Change(old, new, after=after))
        elif new.strip() and after:
            touch.changes.append(Change(after[-1], f"{after[-1]}\n{new}", after=after[:-1]))
    return touches
