"""The routes of the API that concern health, and those behind the hooks."""
