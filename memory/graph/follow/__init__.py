"""Following an anchor through refactorings, and telling whether its code has changed.

`follower` is the way in. `starts` finds a commit that has the anchor's code, and `trails` walks from there
to the working tree. Where the code left its place, `symbol_moves` or `file_moves` says where it went.
Without such a commit, `recognition` goes by the stored fingerprint alone. `clues` gathers the facts
about a candidate, and `evidence` holds the rules.
"""

from memory.graph.follow.follower import Follower
from memory.graph.follow.imprints import take_fingerprint

__all__ = ["Follower", "take_fingerprint"]
