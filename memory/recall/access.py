"""Which repositories a person may see, and in what role. Every page and route asks here.

A user's roles are read once and kept on the user object, which lasts for one request.
"""

import re
from typing import Any

from django.conf import settings
from django.db.models import Q, QuerySet

from memory.errors import NotAllowed, NotFound
from memory.models import Repository, Role
from memory.models.access import AuditEntry, Grant, Scope, Token
from memory.store.encoding import storable

# By slug. The key None is for every repository.
Roles = dict[str | None, Role]

LAPTOP_ACCOUNT = re.compile(r"local-[0-9a-f]{12}")
# Two of Django's permissions give staff a role in every repository.
PERMISSION_ROLES = {"view_decision": Role.READER, "change_decision": Role.REVIEWER}


def role_of(user: Any, repository: Repository) -> Role | None:
    """A branch's proposals go by the role in their repository."""
    return _role_in(_roles(user), repository.home_id)


def has_role(user: Any, role: Role, repository: Repository | None = None) -> bool:
    """This role or a higher one; with no repository, in at least one."""
    held = role_of(user, repository) if repository else max(_roles(user).values(), default=None)
    return (held or 0) >= role


def may_enter(user: Any) -> bool:
    """Whether the pages are open to this user at all."""
    return is_usable(user) and token_of(user) is None and (user.is_staff or bool(_roles(user)))


def runs_the_site(user: Any) -> bool:
    """A superuser, who alone manages accounts, sets URLs and grants roles in every repository at once."""
    return may_enter(user) and bool(user.is_superuser)


def visible(user: Any, role: Role = Role.READER) -> QuerySet[Repository]:
    """Those in which the user has this role or a higher one, their branches' rows included."""
    slugs = [slug for slug, held in _roles(user).items() if held >= role]
    if None in slugs:
        return Repository.objects.all()
    return Repository.objects.filter(Q(pk__in=slugs) | Q(parent__in=slugs))


def repository_for(user: Any, slug: str, role: Role = Role.READER) -> Repository:
    """To someone with no role in it, a repository is the same as one that does not exist."""
    repository = visible(user).filter(pk=storable(slug)).first()
    if repository is None:
        raise no_such_repository()
    require(user, role, repository)
    return repository


def require(user: Any, role: Role, repository: Repository | None = None) -> None:
    if has_role(user, role, repository):
        return
    if token_of(user) and role > Role.CONTRIBUTOR:
        raise NotAllowed("No token can do this.", fix="Ask a reviewer to do it in the pages.")
    raise NotAllowed(f"This needs the role of {role.label.lower()}.", fix="Ask an administrator.")


def grants_managed_by(user: Any) -> QuerySet[Grant]:
    grants = grants_in(None)
    return grants if runs_the_site(user) else grants.filter(repository__in=visible(user, Role.ADMINISTRATOR))


def grants_in(repository: Repository | None) -> QuerySet[Grant]:
    """Those that hold there; with no repository, all."""
    grants = Grant.objects.select_related("user", "group", "repository").order_by("repository", "-role", "id")
    return grants.filter(Q(repository=repository) | Q(repository=None)) if repository else grants


def grants_held_by(holder: Any) -> QuerySet[Grant]:
    """A user's or a group's own. Those that a user has through groups are not among them."""
    grants: QuerySet[Grant] = holder.grants.select_related("repository").order_by("repository")
    return grants


def audit_trail_for(user: Any) -> QuerySet[AuditEntry]:
    """Sign-ins, accounts and tokens concern no one repository, so only a superuser sees those."""
    entries = AuditEntry.objects.all()
    return (
        entries if runs_the_site(user) else entries.filter(repository__in=visible(user, Role.ADMINISTRATOR))
    )


def tokens_of(user: Any | None) -> QuerySet[Token]:
    """Newest first. With no user, everyone's."""
    tokens = Token.objects.select_related("user")
    return tokens if user is None else tokens.filter(user=user)


def no_such_repository() -> NotFound:
    return NotFound("No repository has this slug.", fix="/api/v1/repositories/ lists them.")


def is_usable(user: Any) -> bool:
    """`serve` makes superusers that need no password. A database that moves to a team site keeps them."""
    if not user.is_active:
        return False
    return not (settings.SIDEGRAPH_SITE_URL and LAPTOP_ACCOUNT.fullmatch(user.get_username()))


def token_of(user: Any) -> Token | None:
    """The token that this user came with, which narrows every answer of this module."""
    return getattr(user, "presented_token", None)


def forget(user: Any) -> None:
    """Read this user's roles anew when next asked."""
    user.known_roles = None


def _roles(user: Any) -> Roles:
    if not is_usable(user):
        return {}
    if getattr(user, "known_roles", None) is None:
        token, granted = token_of(user), _granted(user)
        user.known_roles = _narrowed(granted, token) if token else granted
    roles: Roles = user.known_roles
    return roles


def _role_in(roles: Roles, slug: str) -> Role | None:
    return max((roles[key] for key in (slug, None) if key in roles), default=None)


def _granted(user: Any) -> Roles:
    if user.is_superuser:
        return {None: Role.ADMINISTRATOR}
    grants = Grant.objects.filter(Q(user=user.pk) | Q(group__in=user.groups.all()))
    held = [*grants.values_list("repository", "role"), *_by_permission(user)]
    return {slug: Role(role) for slug, role in sorted(held, key=lambda pair: pair[1])}


def _by_permission(user: Any) -> list[tuple[None, Role]]:
    roles = PERMISSION_ROLES.items() if user.is_staff else ()
    return [(None, role) for name, role in roles if user.has_perm(f"memory.{name}")]


def _narrowed(roles: Roles, token: Token) -> Roles:
    most = Role.READER if token.scopes == [Scope.READ] else Role.CONTRIBUTOR
    if token.repositories:
        roles = {slug: role for slug in token.repositories if (role := _role_in(roles, slug))}
    return {slug: min(role, most) for slug, role in roles.items()}
