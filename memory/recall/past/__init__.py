"""The memory as it stood at a date or a commit."""

from memory.recall.past.moments import Moment, moment_of
from memory.recall.past.states import Past, State, as_of

__all__ = ["Moment", "Past", "State", "as_of", "moment_of"]
