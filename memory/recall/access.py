"""Which repositories a person may see, and in what role. Every page and route asks here."""

from typing import Any

from django.db.models import QuerySet

from memory.errors import NotAllowed, NotFound
from memory.models import Repository, Role


def role_of(user: Any, repository: Repository) -> Role | None:
    """A branch's proposals go by the role in their repository."""
    return _everywhere(user)


def visible(user: Any, role: Role = Role.READER) -> QuerySet[Repository]:
    """Those in which the user has this role or a higher one, their branches' rows included."""
    return Repository.objects.all() if (_everywhere(user) or 0) >= role else Repository.objects.none()


def repository_for(user: Any, slug: str, role: Role = Role.READER) -> Repository:
    """To someone with no role in it, a repository is the same as one that does not exist."""
    repository = visible(user).filter(pk=slug).first()
    if repository is None:
        raise NotFound("No repository has this slug.", fix="/api/v1/repositories/ lists them.")
    if (role_of(user, repository) or 0) < role:
        raise NotAllowed(f"This needs the role of {role.label.lower()}.", fix="Ask an administrator.")
    return repository


def _everywhere(user: Any) -> Role | None:
    if not (user.is_active and user.is_staff):
        return None
    if user.is_superuser:
        return Role.ADMINISTRATOR
    if user.has_perm("memory.change_decision"):
        return Role.REVIEWER
    return Role.READER if user.has_perm("memory.view_decision") else None
