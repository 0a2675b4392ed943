"""Roles, which a repository's administrators manage for that repository alone."""

from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth.models import Group, User
from django.db.models import QuerySet
from django.http import HttpRequest

from memory.actions.roles import grant_role, revoke_role
from memory.admin.administered import AccessAdmin, AdministeredFilter
from memory.admin.site import site
from memory.models import Role
from memory.models.access import Grant
from memory.recall import access

_EVERYWHERE = "Every repository"
_ROLES = [
    (Role.READER.value, "Reader: sees the records, the code they are about, and the health"),
    (Role.CONTRIBUTOR.value, "Contributor: also proposes records"),
    (Role.REVIEWER.value, "Reviewer: also accepts, rejects and retires them"),
    (Role.ADMINISTRATOR.value, "Administrator: also gives roles here, and reads the audit trail"),
]


def _by_name(rows: QuerySet[Any], field: str, noun: str, about: str) -> forms.Field:
    """Typed, since a list to choose from would show every account and team on the site."""
    return forms.ModelChoiceField(
        rows,
        to_field_name=field,
        widget=forms.TextInput(attrs={"class": "vTextField", "autocomplete": "off"}),
        required=False,
        help_text=about,
        error_messages={"invalid_choice": f"No {noun} has this name."},
    )


class NewGrantForm(forms.ModelForm):  # type: ignore[type-arg]
    user = _by_name(User.objects.all(), "username", "account", "The name that they sign in with.")
    group = _by_name(Group.objects.all(), "name", "group", "In place of a user.")

    def clean(self) -> None:
        if not self.errors and bool(self.cleaned_data["user"]) == bool(self.cleaned_data["group"]):
            raise forms.ValidationError("Name either a user or a group.")

    def _get_validation_exclusions(self) -> set[str]:
        # A second role is no duplicate: it takes the place of the first.
        return {"user", "group", "repository"}


@admin.register(Grant, site=site)
class GrantAdmin(AccessAdmin):
    list_display = ["held_by", "role", "where"]
    list_filter = [AdministeredFilter, "role"]
    search_fields = ["user__username", "user__first_name", "user__last_name", "group__name"]
    ordering = ["repository__name", "-role", "id"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Grant]:
        return access.grants_managed_by(request.user).order_by(*self.ordering)

    def get_fields(self, request: HttpRequest, obj: Grant | None = None) -> list[Any]:
        return ["held_by", "where", "role"] if obj else ["user", "group", "repository", "role"]

    def get_readonly_fields(self, request: HttpRequest, obj: Grant | None = None) -> list[str]:
        return ["held_by", "where"] if obj else []

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **options: Any) -> Any:
        return super().get_form(request, obj, change, **options | ({} if obj else {"form": NewGrantForm}))

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **options: Any) -> Any:
        if db_field.name == "role":
            return forms.TypedChoiceField(choices=_ROLES, coerce=int, widget=forms.RadioSelect)
        if db_field.name != "repository":
            return super().formfield_for_dbfield(db_field, request, **options)
        is_superuser = access.runs_the_site(request.user)
        administered = access.visible(request.user, Role.ADMINISTRATOR).filter(parent=None)
        field: Any = forms.ModelChoiceField(
            administered,
            initial=administered.first,  # A role in every repository must not be given by oversight.
            required=not is_superuser,
            empty_label=_EVERYWHERE if is_superuser else None,
        )
        field.label_from_instance = lambda repository: repository.pk
        return field

    def save_model(self, request: HttpRequest, obj: Grant, form: Any, change: bool) -> None:
        holder: Any = obj.user or obj.group
        obj.pk = grant_role(holder, Role(obj.role), obj.repository).pk

    def delete_model(self, request: HttpRequest, obj: Grant) -> None:
        revoke_role(obj)

    @admin.display(description="held by", ordering="user__username")
    def held_by(self, grant: Grant) -> str:
        return grant.holder

    @admin.display(description="in", ordering="repository__name")
    def where(self, grant: Grant) -> str:
        return grant.repository_id or _EVERYWHERE
