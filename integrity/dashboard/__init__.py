"""The health pages: every repository, and one."""
