"""The review screen. Importing its views registers their routes."""

from memory.admin.review import bulk, suggestions, undo, views

__all__ = ["bulk", "suggestions", "undo", "views"]
