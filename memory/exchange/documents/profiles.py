"""Where the tools that write ADRs, plans and specs keep them, and what they call the sections."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from memory.errors import InvalidInput
from memory.exchange.documents.vocabulary import Role
from memory.recall.text import echo

DEFAULT = "generic-adr"


@dataclass(frozen=True)
class Profile:
    name: str
    globs: tuple[str, ...] = ()  # Without any, the folders that look like collections of ADRs.
    export_folder: str = "docs/adr"
    # Folded headings, beyond those that ADRs use.
    headings: Mapping[Role, tuple[str, ...]] = field(default_factory=dict)

    @property
    def only_proposes(self) -> bool:
        """A plan says what was meant to be built, whatever status it claims."""
        return bool(self.globs)

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile("|".join(re.escape(glob).replace(r"\*", "[^/]*") for glob in self.globs) or "(?!)")

    def covers(self, path: str) -> bool:
        return bool(self._pattern.fullmatch(path))

    def role_of(self, bare_label: str) -> Role | None:
        return next((role for role, labels in self.headings.items() if bare_label in labels), None)


_ALL = (
    Profile(DEFAULT),
    Profile("madr"),
    Profile(
        "bmad",
        ("_bmad-output/planning-artifacts/architecture/*/ARCHITECTURE-SPINE.md",),
        "_bmad-output/sidegraph-adr",
        {
            Role.CONTEXT: ("design paradigm",),
            Role.CHOICE: ("invariants rules", "consistency conventions"),
            Role.CONSEQUENCES: ("deferred",),
        },
    ),
    Profile(
        "genkovich-sdd",
        ("docs/features/*/adr/*.md", "docs/features/*/sad.md"),
        "docs/features/sidegraph/adr",
        {
            Role.CONTEXT: ("introduction", "introduction and goals"),
            Role.CHOICE: ("solution strategy",),
            Role.CONSEQUENCES: ("risks", "risks and technical debt"),
        },
    ),
    Profile(
        "openspec",
        tuple(
            f"openspec/changes/{folder}/{name}.md"
            for folder in ("*", "archive/*")
            for name in ("proposal", "design")
        ),
        "openspec/adr",
        {
            Role.CONTEXT: ("why",),
            Role.CHOICE: ("what changes", "key design decisions"),
            Role.CONSEQUENCES: ("risks", "risks trade offs"),
        },
    ),
    Profile(
        "spec-kit",
        ("specs/*/plan.md",),
        "specs/sidegraph/adr",
        {Role.CHOICE: ("summary",), Role.REJECTED: ("complexity tracking",)},
    ),
    Profile(
        "superpowers",
        ("docs/superpowers/specs/*.md",),
        "docs/superpowers/adr",
        {
            Role.CONTEXT: ("goal", "goals"),
            Role.CHOICE: ("architecture", "design", "components", "solution"),
            Role.CONSEQUENCES: ("risks",),
        },
    ),
)
PROFILES = {profile.name: profile for profile in _ALL}


def named(name: str) -> Profile:
    if (profile := PROFILES.get(name.strip().lower() or DEFAULT)) is None:
        raise InvalidInput(f"`{echo(name)}` is not a profile.", fix=f"Use one of {', '.join(PROFILES)}.")
    return profile


def for_path(path: str, asked: Profile) -> Profile:
    """A plan in its tool's own folder is read as a plan, even if nobody named the tool."""
    return asked if asked.globs else next((each for each in _ALL if each.covers(path)), asked)
