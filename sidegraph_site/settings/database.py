"""Which database holds the mirror."""

import os
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from memory.errors import SidegraphError, installing_extra


def chosen(home: Path) -> dict[str, Any]:
    database: dict[str, Any] = {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": home / "mirror.sqlite3",
    }
    if url := os.environ.get("SIDEGRAPH_DATABASE_URL"):
        import dj_database_url

        if not url.startswith(("postgres://", "postgresql://", "sqlite:///")):
            raise SidegraphError(
                "SIDEGRAPH_DATABASE_URL does not name a supported database.",
                fix="Use postgresql://USER:PASSWORD@HOST/NAME or sqlite:///PATH, or unset it.",
            )
        try:
            database = dict(dj_database_url.parse(url))
        except ValueError:
            raise SidegraphError(
                "SIDEGRAPH_DATABASE_URL is not a valid URL.", fix="Percent-encode the marks in its password."
            ) from None
    if "sqlite" in database["ENGINE"]:
        database["OPTIONS"] = {
            "transaction_mode": "IMMEDIATE",
            "timeout": 120,
            # Without the last, a page that was half written is read as if it were whole.
            "init_command": "PRAGMA synchronous=NORMAL; PRAGMA cache_size=-32000; PRAGMA cell_size_check=ON",
        }
    elif not any(map(find_spec, ("psycopg", "psycopg2"))):
        raise SidegraphError(
            "SIDEGRAPH_DATABASE_URL names PostgreSQL, which needs psycopg.", fix=installing_extra("postgres")
        )
    else:
        # Connecting costs more than most answers. The check gets over a restart of the server.
        database |= {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}
        database["OPTIONS"] = {"connect_timeout": 5} | database.get("OPTIONS", {})
    return database
