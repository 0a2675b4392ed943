"""What `verify` can find. The codes are the peer's, and `bad-config` is ours."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from memory.recall.text import one_line, printable
from memory.store.encoding import Json
from memory.store.secrets import redacted


class Code(StrEnum):
    UNKNOWN_SCHEMA_VERSION = "unknown-schema-version"
    SHARDS_WITHOUT_FORMAT2 = "shards-without-format2"
    BAD_CONFIG = "bad-config"
    PARSE_ERROR = "parse-error"
    BAD_VALIDITY_WINDOW = "bad-validity-window"
    UNSAFE_RECORD_ID = "unsafe-record-id"
    FILENAME_ID_MISMATCH = "filename-id-mismatch"
    BAD_ARCHIVE_SEGMENT = "bad-archive-segment"
    BAD_SHARD_LINE = "bad-shard-line"

    DUPLICATE_ULID = "duplicate-ulid"
    DUPLICATE_PACKED_RECORD = "duplicate-packed-record"
    SHADOW_DIVERGENCE = "shadow-divergence"
    BINDING_ENTRY_DROPPED = "binding-entry-dropped"
    DANGLING_SUPERSEDES = "dangling-supersedes"
    DANGLING_FACT_SUPPORT = "dangling-fact-support"
    DANGLING_PARENT = "dangling-parent"
    DANGLING_BINDING_ENTITY = "dangling-binding-entity"
    DANGLING_DRIFT_CHECK = "dangling-drift-check"
    SUPERSEDED_WITHOUT_SUCCESSOR = "superseded-without-successor"
    PARENT_CYCLE = "parent-cycle"

    ILLEGAL_DELETION = "illegal-deletion"
    ILLEGAL_FIELD_CHANGE = "illegal-field-change"
    ILLEGAL_STATUS_JUMP = "illegal-status-jump"
    VALID_TO_CHANGED = "valid-to-changed"
    VALID_TO_UNSET = "valid-to-unset"
    SHARD_BODY_WITHOUT_SOURCE = "shard-body-without-source"
    FORMAT_DOWNGRADE = "format-downgrade"


class Violation(NamedTuple):
    code: str
    path: str
    detail: str

    @property
    def line(self) -> str:
        return one_line(f"{self.code}: {self.path}: {self.detail}")


@dataclass
class Report:
    store: str  # From the project's root, if it lies there.
    violations: list[Violation] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # What a reader of the verdict should know.

    def add(self, code: Code, path: str, detail: str) -> None:
        """`path` is from the store."""
        self.violations.append(Violation(code.value, printable(f"{self.store}/{path}"), redacted(detail)))

    def as_json(self) -> Json:
        violations = [violation._asdict() for violation in self.violations]
        return {"clean": not violations, "violations": violations}
