"""Django's users and groups, for superusers alone: whoever edits an account can take its roles."""

from typing import Any
from urllib.parse import quote

from django import forms
from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import Group, Permission, User
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.text import capfirst

from memory.actions.audit import audit
from memory.actions.roles import revoke_role
from memory.admin.administered import AccessAdmin
from memory.admin.site import site
from memory.recall import access
from memory.recall.text import counted


class ForSuperusers(AccessAdmin):
    noun = ""
    filter_horizontal = ()

    def may(self, user: Any) -> bool:
        return access.runs_the_site(user)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.may(request.user) and obj != request.user

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        # The history page looks for its object before it asks for permission.
        return super().get_queryset(request) if self.may(request.user) else self.model.objects.none()

    def formfield_for_manytomany(self, db_field: Any, request: Any = None, **options: Any) -> Any:
        rows = db_field.related_model.objects.order_by("name")
        if db_field.related_model is Permission:
            rows = rows.filter(content_type__app_label="memory", codename__in=access.PERMISSION_ROLES)
        widget = forms.CheckboxSelectMultiple
        return forms.ModelMultipleChoiceField(
            rows, widget=widget, required=False, label=capfirst(db_field.verbose_name)
        )

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        if change and form.changed_data:
            changes = "; ".join(f"{name}: {_told(form.cleaned_data[name])}" for name in form.changed_data)
            audit(f"{self.noun} changed", form.instance, detail=changes)

    def delete_model(self, request: HttpRequest, obj: Any) -> None:
        for grant in obj.grants.all():
            revoke_role(grant)
        audit(f"{self.noun} deleted", obj)
        super().delete_model(request, obj)

    def roles(self, holder: User | Group) -> str:
        links = (
            (reverse("admin:memory_grant_change", args=[grant.pk]), grant)
            for grant in access.grants_held_by(holder)
        )
        return format_html(
            '{}<a href="{}?{}={}">Give a role</a>',
            format_html_join("", '<div><a href="{}">{}</a></div>', links),
            reverse("admin:memory_grant_add"),
            self.opts.model_name,
            quote(str(holder)),
        )


def _told(value: Any) -> str:
    return (", ".join(map(str, value)) if isinstance(value, QuerySet) else str(value)) or "none"


@admin.register(User, site=site)
class UserAdmin(ForSuperusers, auth_admin.UserAdmin):  # type: ignore[type-arg]
    noun = "account"
    list_display = ["username", "full_name", "email", "is_active", "is_superuser", "last_login"]
    list_filter = ["is_active", "is_superuser", "groups"]
    readonly_fields = ["roles", "last_login", "date_joined"]
    fieldsets = [
        (None, {"fields": ["username", "password", "is_active"]}),
        ("Name in verdicts and commits", {"fields": ["first_name", "last_name", "email"]}),
        ("Access", {"fields": ["roles", "groups", "is_superuser"]}),
        (
            "Django’s permissions",
            {
                "classes": ["collapse"],
                "description": "Staff who can view decisions read every repository, and staff who can change "
                "them review every repository.",
                "fields": ["is_staff", "user_permissions"],
            },
        ),
        ("Dates", {"fields": ["last_login", "date_joined"]}),
    ]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        # So that the last superuser cannot shut everyone out.
        return [*self.readonly_fields, *(["is_active", "is_superuser"] if obj == request.user else [])]

    @admin.display(description="name", ordering="first_name")
    def full_name(self, user: User) -> str:
        return user.get_full_name()


@admin.register(Group, site=site)
class GroupAdmin(ForSuperusers, auth_admin.GroupAdmin):
    noun = "group"
    readonly_fields = ["roles", "members"]

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        return [
            (None, {"fields": ["name", *(self.readonly_fields if obj else [])]}),
            ("Django’s permissions", {"classes": ["collapse"], "fields": ["permissions"]}),
        ]

    def save_model(self, request: HttpRequest, obj: Group, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        if not change:
            audit("group created", obj)

    def members(self, group: Group) -> str:
        listed = reverse("admin:auth_user_changelist")
        count = counted(group.user_set.count(), "member")
        return format_html('<a href="{}?groups__id__exact={}">{}</a>', listed, group.pk, count)
