"""The mirror of the files in git. The outbox, usage counts and a team site's own tables cannot be rebuilt."""

from memory.models import lookups  # noqa: F401  Registers them.
from memory.models.access import Role
from memory.models.code import Anchor, Memo, SourceFile, Term
from memory.models.files import ConflictedFile, PackedCopy, StoreFile, StoreProblem
from memory.models.links import Binding, Entity, Event, Initiative, Support
from memory.models.outbox import PendingChange
from memory.models.records import Decision, Domain, Fact, Record
from memory.models.remotes import Remote
from memory.models.repository import Repository
from memory.models.runs import TaskRun
from memory.models.search import Embedding, SearchBacklog, SearchEntry, SearchIndex, SearchTerm, Suggestion
from memory.models.usage import FoldedLog, Usage

__all__ = [
    "Anchor",
    "Binding",
    "ConflictedFile",
    "Decision",
    "Domain",
    "Embedding",
    "Entity",
    "Event",
    "Fact",
    "FoldedLog",
    "Initiative",
    "Memo",
    "PackedCopy",
    "PendingChange",
    "Record",
    "Remote",
    "Repository",
    "Role",
    "SearchBacklog",
    "SearchEntry",
    "SearchIndex",
    "SearchTerm",
    "SourceFile",
    "StoreFile",
    "StoreProblem",
    "Suggestion",
    "Support",
    "TaskRun",
    "Term",
    "Usage",
]
