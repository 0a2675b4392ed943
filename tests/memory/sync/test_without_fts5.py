from types import SimpleNamespace

import pytest
from django.db import connection, transaction

from memory.errors import SidegraphError
from memory.sync import full_text


def test_a_sqlite_without_the_module_is_named_as_the_cause(db):
    if connection.vendor != "sqlite":
        pytest.skip("Only SQLite has modules.")

    def execute(statement):
        # Python cannot unload a module, so SQLite is asked for one that it never had.
        connection.cursor().execute(statement.replace("memory_searchtext USING fts5", "other USING absent"))

    with pytest.raises(SidegraphError, match="without FTS5"), transaction.atomic():
        full_text.create(None, SimpleNamespace(connection=connection, execute=execute))
