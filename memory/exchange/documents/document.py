"""What one document says, whatever its markup."""

from dataclasses import dataclass, field
from datetime import datetime

from memory.exchange.documents.dates import Written
from memory.exchange.documents.outline import Mention


class Skipped(Exception):
    """A file gives no record. The message is the reason, as a clause."""


@dataclass
class Exported:
    """What our own export wrote down about the record behind a document."""

    id: str
    valid_from: datetime | None = None
    valid_to: datetime | None = None
    supersedes: str = ""
    layer: str = ""
    scope: str = ""
    anchors: list[str] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)


@dataclass
class Document:
    path: str  # From the repository's root.
    title: str
    status: str
    context: str = ""
    choice: str = ""
    rejected: str = ""
    consequences: str = ""
    kind: str = "adr"
    date: Written | None = None
    ended: Written | None = None
    # The words that name other documents.
    superseded_by: list[str] = field(default_factory=list)
    supersedes: list[str] = field(default_factory=list)
    mentions: list[Mention] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    exported: Exported | None = None

    @property
    def is_outside(self) -> bool:
        return self.path.startswith("../")
