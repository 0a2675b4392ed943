"""The review screen. Importing its views registers their routes."""

from memory.admin.review import bulk, undo, views

__all__ = ["bulk", "undo", "views"]
