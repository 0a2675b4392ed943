#!/usr/bin/env python
"""Django's commands and Sidegraph's own: `manage.py sync --repo PATH`."""

from sidegraph_site.clients.launcher import manage

if __name__ == "__main__":
    manage()
