"""The admin's first page: what waits for a verdict, and the lists that this user may open."""

from collections import Counter
from typing import Any, NamedTuple

from memory.models import Repository
from memory.pages import labels
from memory.recall import queues

_GROUPS = {
    "Memory": {
        "Decision": "Choices, gotchas, lessons and constraints",
        "Fact": "Observations, and the evidence for decisions",
        "Domain": "Named areas of the code",
        "Event": "Each capture, verdict and request",
    },
    "The store": {
        "Entity": "The code and labels that records are bound to",
        "Binding": "Which record is bound to which entity",
        "Initiative": "Pieces of work that group records",
        "StoreProblem": "Files that could not be read, and why",
    },
    "Operations": {
        "Remote": "The repositories that this site clones",
        "PendingChange": "Changes on their way to the files",
        "TaskRun": "Background jobs, with their errors",
    },
    "Access": {
        "Grant": "Who may read, propose, review and administer",
        "User": "Accounts",
        "Group": "Sets of accounts that share roles",
        "AuditEntry": "Who did what, and from where",
    },
}


class Waiting(NamedTuple):
    slug: str
    name: str
    queues: list[tuple[queues.Queue, int]]


def waiting(repositories: list[Repository]) -> list[Waiting]:
    """A branch's proposals count in their repository."""
    counts, totals = queues.counts(repositories), dict[str, Counter[queues.Queue]]()
    for repository in repositories:
        totals.setdefault(repository.parent_id or repository.pk, Counter()).update(counts[repository.pk])
    return [
        Waiting(slug, name, [(queue, count) for queue, count in totals[slug].items() if count])
        for slug, name in labels.names_of(repositories)
    ]


def groups(apps: list[Any]) -> list[tuple[str, list[dict[str, Any]]]]:
    """The admin's models by purpose. One that no group names is listed last."""
    models = {model["object_name"]: model for app in apps for model in app["models"] if model["admin_url"]}
    found = [
        (title, [models.pop(name) | {"about": about} for name, about in members.items() if name in models])
        for title, members in _GROUPS.items()
    ]
    return [(title, members) for title, members in (*found, ("Other", list(models.values()))) if members]
