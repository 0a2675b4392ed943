"""Each user's tokens. A superuser can also see and revoke everyone's."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST

from memory.actions import tokens
from memory.admin.site import site
from memory.errors import SidegraphError
from memory.models import Repository, Role
from memory.models.access import Scope
from memory.recall import access

_PER_PAGE = 50
_SCOPES = {
    Scope.READ: "Read records and context",
    Scope.PROPOSE: "Propose records, for a reviewer to decide",
    Scope.REPORT: "Report a laptop’s health and usage",
}


class RepositoriesField(forms.ModelMultipleChoiceField):  # type: ignore[type-arg]
    def label_from_instance(self, repository: Repository) -> str:
        return repository.name if repository.name == repository.pk else f"{repository.name} ({repository.pk})"


class TokenForm(forms.Form):
    name = forms.CharField(max_length=tokens.LONGEST_NAME, help_text="Where it will be used.")
    scopes = forms.MultipleChoiceField(
        label="It may",
        widget=forms.CheckboxSelectMultiple,
        initial=[Scope.READ],
        help_text="Never more than your own role allows. No token can accept or reject a record.",
    )
    repositories = RepositoriesField(
        None,
        label="Only in",
        widget=forms.CheckboxSelectMultiple,
        required=False,
        help_text="With none ticked, wherever you have a role.",
    )
    days = forms.IntegerField(label="Days until it expires", min_value=1)

    def __init__(self, user: Any, data: Any = None) -> None:
        super().__init__(data, initial={"days": tokens.usual_days()})
        fields: dict[str, Any] = self.fields
        offered = list(Scope) if access.has_role(user, Role.CONTRIBUTOR) else [Scope.READ]
        fields["scopes"].choices = [(scope, _SCOPES[scope]) for scope in offered]
        fields["repositories"].queryset = access.visible(user).filter(parent=None)
        fields["days"].help_text = f"Up to {settings.SIDEGRAPH_TOKEN_DAYS}."


@site.page("tokens/", name="tokens")
@require_http_methods(["GET", "HEAD", "POST"])
def token_list(request: HttpRequest) -> HttpResponse:
    """A new secret is in the answer to the form and nowhere else, not even in the session."""
    form, issued = TokenForm(request.user, request.POST if request.method == "POST" else None), None
    if form.is_valid():
        try:
            issued, form = tokens.issue_token(request.user, **form.cleaned_data), TokenForm(request.user)
        except SidegraphError as error:
            form.add_error(None, str(error))
    runs_the_site = access.runs_the_site(request.user)
    of_everyone = runs_the_site and request.GET.get("of") == "everyone"
    listed = access.tokens_of(None if of_everyone else request.user)
    context = {
        "title": "Tokens",
        "subtitle": "For agents and scripts that use the API in your name",
        "form": form,
        "issued": issued,
        "site_address": settings.SIDEGRAPH_SITE_URL or request.build_absolute_uri("/").rstrip("/"),
        "page": Paginator(listed, _PER_PAGE).get_page(request.GET.get("page")),
        "runs_the_site": runs_the_site,
        "of_everyone": of_everyone,
    }
    return site.render(request, "admin/access/tokens.html", context, status=400 if form.errors else 200)


@site.page("tokens/<int:number>/revoke/", name="revoke-token")
@require_POST
def revoke(request: HttpRequest, number: int) -> HttpResponse:
    owner = None if access.runs_the_site(request.user) else request.user
    token = get_object_or_404(access.tokens_of(owner), pk=number)
    tokens.revoke_token(token)
    messages.success(request, f"The token {token} is revoked.")
    return redirect(reverse("admin:tokens") + ("" if token.user == request.user else "?of=everyone"))
