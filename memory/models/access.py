"""Who may do what, in which repository; and who did."""

from typing import Any, NoReturn

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone

from memory.errors import NotAllowed
from memory.models.repository import Repository


class Role(models.IntegerChoices):
    """Each includes those before it."""

    READER = 1
    CONTRIBUTOR = 2
    REVIEWER = 3
    ADMINISTRATOR = 4


class Scope(models.TextChoices):
    """What a token may be used for. There is none for a verdict."""

    READ = "read"
    PROPOSE = "propose"
    REPORT = "report"


class Grant(models.Model):
    """A role for one user or one group, in one repository or in all."""

    repository = models.ForeignKey(Repository, models.CASCADE, null=True, blank=True, related_name="grants")
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, null=True, blank=True, related_name="grants"
    )
    group = models.ForeignKey("auth.Group", models.CASCADE, null=True, blank=True, related_name="grants")
    role = models.PositiveSmallIntegerField(choices=Role)

    class Meta:
        verbose_name = "role"
        constraints = [
            models.CheckConstraint(
                name="grant_to_user_or_group",
                condition=Q(user=None, group__isnull=False) | Q(user__isnull=False, group=None),
            ),
            models.UniqueConstraint(name="one_grant_for_a_user", fields=["user", "repository"]),
            models.UniqueConstraint(name="one_grant_for_a_group", fields=["group", "repository"]),
            # To a unique index, nulls all differ.
            models.UniqueConstraint(
                name="one_wide_grant_for_a_user", fields=["user"], condition=Q(repository=None)
            ),
            models.UniqueConstraint(
                name="one_wide_grant_for_a_group", fields=["group"], condition=Q(repository=None)
            ),
        ]

    def __str__(self) -> str:
        return f"{self.holder}: {Role(self.role).label.lower()} in {self.repository or 'every repository'}"

    @property
    def holder(self) -> str:
        return self.user.get_username() if self.user else f"the group {self.group}"


class Token(models.Model):
    """An agent's key to the API. Only its digest is kept."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    hint = models.CharField(max_length=12, editable=False, help_text="How it begins.")
    scopes = models.JSONField(default=list)
    # Not a relation: the removal of its last repository must not open all others to it.
    repositories = models.JSONField(default=list, help_text="Slugs. With none, all of its owner's.")
    created_at = models.DateTimeField(auto_now_add=True)
    expires_at = models.DateTimeField()
    revoked_at = models.DateTimeField(null=True, blank=True)
    last_used_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.name} ({self.hint}…)"

    @property
    def state(self) -> str:
        return "revoked" if self.revoked_at else "expired" if self.expires_at <= timezone.now() else "active"


def _refuse(*args: Any, **kwargs: Any) -> NoReturn:
    raise NotAllowed("The audit trail can only be added to.")


class AppendOnly(models.QuerySet["AuditEntry"]):
    update = delete = _refuse


class AuditEntry(models.Model):
    """One thing that was done. Names are text, so that it outlives accounts and repositories."""

    at = models.DateTimeField("time", default=timezone.now)
    actor = models.TextField("who", blank=True)
    via = models.TextField("through", blank=True)
    address = models.TextField(blank=True)
    action = models.CharField(max_length=40, db_index=True)
    subject = models.TextField(blank=True)
    detail = models.TextField(blank=True)
    # The relation says who may read the entry. A later repository with the same slug does not inherit it.
    repository = models.ForeignKey(Repository, models.SET_NULL, null=True, blank=True, related_name="+")
    repository_name = models.TextField("repository", blank=True)

    objects = AppendOnly.as_manager()

    class Meta:
        ordering = ["-id"]
        verbose_name = "audit entry"
        verbose_name_plural = "audit trail"

    def __str__(self) -> str:
        return f"{self.action}: {self.subject}"

    def save(self, *args: Any, **kwargs: Any) -> None:
        if self.pk is not None:
            _refuse()
        super().save(*args, **kwargs)

    delete = _refuse
