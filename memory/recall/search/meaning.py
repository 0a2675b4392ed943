"""How near each record is to a query in meaning. Without the model, this imports nothing of it."""

from collections.abc import Collection
from typing import NamedTuple

from memory.errors import SidegraphError
from memory.meaning import files
from memory.models import SearchIndex
from memory.recall.text import counted

# A search reads this many new records itself, which takes a few seconds. `sidegraph embed` reads the rest.
MOST_READ_IN_PASSING = 100
_NEAREST = 200


class Nearness(NamedTuple):
    cosines: dict[str, float] | None  # None if the model could not be used.
    notes: list[str]


def nearness(index: SearchIndex, query: str, keys: Collection[str]) -> Nearness | None:
    """For these records and the nearest others. None unless someone has fetched the model."""
    if not (folder := files.installed()):
        return None
    try:
        from memory.meaning.model import load
        from memory.sync import vectors

        model = load(folder)
    except ImportError:
        return Nearness(None, [f"Meaning was not used: {files.NO_EXTRA}"])
    except SidegraphError as error:
        return Nearness(None, [f"Meaning was not used: {error}"])
    table = vectors.of_records(index, model, most=MOST_READ_IN_PASSING)
    left = counted(table.missing, "record")
    notes = [f"The model has not read {left} yet; `sidegraph embed` does that."] if table.missing else []
    return Nearness(table.cosines(model.embed([query])[0], keys, _NEAREST), notes)
