"""Accounts that a command or a trusted proxy names. A new one has no role and no password."""

from collections.abc import Collection
from typing import Any

from django.contrib.auth import password_validation
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import Group, User
from django.core.exceptions import ValidationError
from django.db import models

from memory.actions.audit import audit
from memory.errors import InvalidInput, NotAllowed
from memory.recall import access
from memory.recall.text import echo
from memory.store.encoding import storable


def usable_account(name: str) -> User:
    """The account of this name, which is created if there is none."""
    name = User.normalize_username(name)
    _check(User, "username", name)
    if access.LAPTOP_ACCOUNT.fullmatch(name):
        raise NotAllowed(f"The name {name} is kept for `sidegraph serve`.", fix="Use another.")
    user, _ = User.objects.get_or_create(username=name, defaults={"password": make_password(None)})
    if not user.is_active:
        raise NotAllowed(f"The account {name} is closed.", fix="Ask an administrator.")
    return user


def group_named(name: str) -> Group:
    _check(Group, "name", name)
    group, is_new = Group.objects.get_or_create(name=name)
    if is_new:
        audit("group created", name)
    return group


def set_password(user: User, password: str) -> None:
    try:
        password_validation.validate_password(password, user)
    except ValidationError as error:
        raise InvalidInput(" ".join(error.messages), fix="Choose another.") from None
    user.set_password(password)
    user.save(update_fields=["password"])


def set_email(user: User, email: str) -> None:
    if user.email != email:
        _check(User, "email", email)
        user.email = email
        user.save(update_fields=["email"])
        audit("account changed", user.username, detail="Changed the e-mail address.")


def set_groups(user: User, names: Collection[str]) -> None:
    """The user is then in just those of these groups that exist here."""
    groups = list(Group.objects.filter(name__in=[storable(name) for name in names]).order_by("name"))
    if set(groups) != set(user.groups.all()):
        user.groups.set(groups)
        access.forget(user)
        audit("account changed", user.username, detail=f"Groups: {', '.join(map(str, groups)) or 'none'}.")


def audit_account(*, instance: Any, created: bool, **_: Any) -> None:
    """Accounts are also saved by Django's own commands and forms."""
    if created:
        audit("account created", instance.username, detail="A superuser." if instance.is_superuser else "")
    elif instance._password is not None:
        audit("password changed", instance.username)


def _check(model: type[models.Model], field: str, value: str) -> None:
    column: Any = model._meta.get_field(field)
    try:
        if storable(value) != value:
            raise ValidationError("It has a character that cannot be stored.")
        column.clean(value, None)
    except ValidationError as error:
        raise InvalidInput(
            f"`{echo(value)}` is not a valid {column.verbose_name}.", fix=" ".join(error.messages)
        ) from None
