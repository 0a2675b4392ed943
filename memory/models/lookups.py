"""Comparisons on which the databases agree. SQLite's LIKE ignores case in ASCII, and only there."""

import re
from typing import Any

from django.db.models import CharField, Lookup, TextField
from django.db.models.lookups import IContains, IRegex, StartsWith


class Under(Lookup):
    """`path__under="lib"` finds `lib/a.py`, and neither `Lib/a.py` nor `lib` itself."""

    lookup_name = "under"

    def as_sql(self, compiler: Any, connection: Any) -> Any:
        return compiler.compile(StartsWith(self.lhs, f"{self.rhs}/"))

    def as_sqlite(self, compiler: Any, connection: Any) -> Any:
        column, parameters = self.process_lhs(compiler, connection)
        # `0` is the character after the slash. Unlike LIKE, a range can use an index.
        bounds = (*parameters, f"{self.rhs}/", *parameters, f"{self.rhs}0")
        return f"({column} >= %s AND {column} < %s)", bounds


class Mentions(Lookup):
    """`icontains`, in any alphabet."""

    lookup_name = "mentions"

    def as_sql(self, compiler: Any, connection: Any) -> Any:
        return compiler.compile(IContains(self.lhs, self.rhs))

    def as_sqlite(self, compiler: Any, connection: Any) -> Any:
        # A regular expression calls into Python for each row, so it is kept for the words that need it.
        if any(not letter.isascii() and letter.lower() != letter.upper() for letter in self.rhs):
            return compiler.compile(IRegex(self.lhs, re.escape(self.rhs)))
        return self.as_sql(compiler, connection)


for _field in (CharField, TextField):
    _field.register_lookup(Under)
    _field.register_lookup(Mentions)
