"""The mirror of the files in git. Only `PendingChange` and `Usage` hold what cannot be rebuilt."""

from memory.models.code import Anchor, Memo, SourceFile, Term
from memory.models.files import ConflictedFile, PackedCopy, StoreFile, StoreProblem
from memory.models.links import Binding, Entity, Event, Initiative, Support
from memory.models.outbox import PendingChange
from memory.models.records import Decision, Domain, Fact, Record
from memory.models.repository import Repository
from memory.models.usage import FoldedLog, Usage

__all__ = [
    "Anchor",
    "Binding",
    "ConflictedFile",
    "Decision",
    "Domain",
    "Entity",
    "Event",
    "Fact",
    "FoldedLog",
    "Initiative",
    "Memo",
    "PackedCopy",
    "PendingChange",
    "Record",
    "Repository",
    "SourceFile",
    "StoreFile",
    "StoreProblem",
    "Support",
    "Term",
    "Usage",
]
