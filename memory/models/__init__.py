"""The mirror of the files in git. Only `PendingChange` holds anything that cannot be rebuilt."""

from memory.models.code import Anchor, Memo, SourceFile, Term
from memory.models.files import PackedCopy, StoreFile, StoreProblem
from memory.models.links import Binding, Entity, Event, Initiative, Support
from memory.models.outbox import PendingChange
from memory.models.records import Decision, Domain, Fact, Record
from memory.models.repository import Repository

__all__ = [
    "Anchor",
    "Binding",
    "Decision",
    "Domain",
    "Entity",
    "Event",
    "Fact",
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
]
