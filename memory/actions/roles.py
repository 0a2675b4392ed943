"""Giving and taking roles. The caller has checked that it may."""

from django.contrib.auth.models import Group, User

from memory.actions.audit import audit
from memory.errors import InvalidInput
from memory.models import Repository, Role
from memory.models.access import Grant
from memory.recall import access


def grant_role(holder: User | Group, role: Role, repository: Repository | None) -> Grant:
    """In place of the holder's role there, if any. With no repository, in every one, later ones too."""
    if repository and repository.parent_id:
        raise InvalidInput("A branch has no roles of its own.", fix=f"Use {repository.parent_id}.")
    kind = "group" if isinstance(holder, Group) else "user"
    grant, is_new = Grant.objects.get_or_create(
        repository=repository, defaults={"role": role}, **{kind: holder}
    )
    before = "" if is_new else f"It was {Role(grant.role).label.lower()}."
    if is_new or grant.role != role:
        grant.role = role
        grant.save()
        audit("role granted", grant, repository=repository, detail=before)
    access.forget(holder)
    return grant


def revoke_role(grant: Grant) -> None:
    audit("role revoked", grant, repository=grant.repository)
    Grant.objects.filter(pk=grant.pk).delete()
