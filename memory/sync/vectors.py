"""The records' vectors: making those that are missing, and holding them as one table. It needs the extra."""

import re
import textwrap
from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice

import numpy as np
from django.db import transaction

from memory import progress
from memory.meaning.model import Model, Vectors
from memory.models import Embedding, Record, SearchIndex
from memory.sync import tables

_PASSAGE_CHARACTERS, _MOST_PASSAGES = 500, 8
_AT_A_TIME = 50
_LINK = re.compile(r"\]\([^)\s]*\)|https?://\S+")


@dataclass
class Table:
    version: tuple[str, str]
    keys: list[str]
    starts: list[int]  # Each record's first row.
    rows: Vectors
    missing: int

    def cosines(self, query: Vectors, wanted: Collection[str], nearest: int) -> dict[str, float]:
        """By each record's nearest passage, for the wanted records and the nearest of all."""
        if not self.keys:
            return {}
        best = np.maximum.reduceat(self.rows @ query, self.starts)
        chosen = set(np.argsort(-best, kind="stable")[:nearest].tolist())
        return {key: float(best[at]) for at, key in enumerate(self.keys) if at in chosen or key in wanted}


_tables: dict[str, Table] = {}


def of_records(index: SearchIndex, model: Model, *, most: int | None = None) -> Table:
    """`most` bounds how many records the model reads now, newest first."""
    version, kept = (index.version, model.name), _tables.get(index.pk)
    if kept and kept.version == version and not kept.missing:
        return kept
    records = Record.objects.filter(repository=index.pk).order_by("-valid_from", "-key")
    digests = dict(tables.raw(records.values_list("key", "text_digest")))
    columns = ("text_digest", "vectors")
    stored = dict(
        tables.select(Embedding, columns, "text_digest", set(digests.values()), model_name=model.name)
    )
    unread = {digest: key for key, digest in digests.items() if digest not in stored}
    stored |= _read(model, list(islice(unread.values(), most)))
    width = len(model.embed([""])[0])
    found = {key: bytes(stored[digest]) for key, digest in digests.items() if digest in stored}
    rows = np.frombuffer(b"".join(found.values()), np.float16).astype(np.float32).reshape(-1, width)
    starts = np.cumsum([0, *(len(vectors) // (2 * width) for vectors in found.values())])[:-1].tolist()
    table = _tables[index.pk] = Table(version, list(found), starts, rows, len(digests) - len(found))
    return table


def _read(model: Model, keys: list[str]) -> dict[str, bytes]:
    made: dict[str, bytes] = {}
    with progress.step("Reading the records for their meaning") as report:
        for batch in tables.batches(keys, _AT_A_TIME):
            report(len(made), len(keys))
            own = {
                record.text_digest: model.embed(_passages(record)).astype(np.float16).tobytes()
                for record in Record.objects.filter(key__in=batch)
            }
            rows = [
                {"model_name": model.name, "text_digest": digest, "vectors": own[digest]}
                for digest in sorted(own)
            ]
            with transaction.atomic():
                tables.insert(Embedding, rows)
            made |= own
    return made


def _passages(record: Record) -> list[str]:
    """The model reads a few sentences well, so a long record is several passages, each under its title."""
    title = record.title[:_PASSAGE_CHARACTERS]
    texts = (record.choice, record.context, record.rejected, record.consequences)
    pieces = [textwrap.wrap(_LINK.sub(" ", text[:4000]), _PASSAGE_CHARACTERS) for text in texts]
    in_turn = [own[turn] for turn in range(_MOST_PASSAGES) for own in pieces if turn < len(own)]
    return [title, *(f"{title}. {piece}" for piece in in_turn[: _MOST_PASSAGES - 1])]
