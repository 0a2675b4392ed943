"""Reading a seed as it was meant. Only answers use this: an anchor that is written is never guessed.

`ladder` tries the readings in order. `spelling` has those that go by the text of a path, `moves` those that
go by where code went, and `members` the inherited member. `folders` says what a directory stands for.
"""

from memory.recall.seeds.ladder import paths_of, read
from memory.recall.seeds.reading import Reading

__all__ = ["Reading", "paths_of", "read"]
