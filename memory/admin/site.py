from typing import Any

from django.contrib import admin, messages
from django.db.models import Count, Q
from django.http import HttpRequest
from django.template.response import TemplateResponse

from memory.errors import SidegraphError
from memory.models import Domain, Event, PendingChange, Record, Repository, StoreProblem
from memory.sync import freshness

_ORDER = (
    "Decision",
    "Fact",
    "Domain",
    "Event",
    "Entity",
    "Binding",
    "Initiative",
    "PendingChange",
    "StoreProblem",
)


def shown_repositories(request: HttpRequest, only: str = "") -> list[Repository]:
    """The repositories that can be read now, each brought up to its files once in a request."""
    if not hasattr(request, "repositories"):
        readable = []
        known = Repository.objects.filter(pk=only) if only else Repository.objects.all()
        for repository in sorted(known, key=lambda each: each.pk != site.served_from):
            # A checkout that was deleted, or a branch from before the store, is nothing to warn about.
            if not repository.store_path.exists():
                continue
            try:
                freshness.fresh(repository, everything=True)
                readable.append(repository)
            except SidegraphError as error:
                messages.warning(request, f"The repository {repository.name} is not shown. {error}")
        request.repositories = readable  # type: ignore[attr-defined]
    return list(request.repositories)  # type: ignore[attr-defined]


class Site(admin.AdminSite):
    site_header = site_title = "Sidegraph"
    index_title = "Your team's memory"
    index_template = "admin/memory/index.html"
    site_url = None
    served_from = ""  # The slug of the repository that `serve` was started in, which is shown first.

    def get_app_list(self, request: HttpRequest, app_label: str | None = None) -> list[Any]:
        apps = super().get_app_list(request, app_label)
        for app in apps:
            app["models"].sort(key=lambda model: (*_ORDER, model["object_name"]).index(model["object_name"]))
        return apps

    def index(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> TemplateResponse:
        repositories = shown_repositories(request) if request.user.has_perm("memory.view_decision") else []
        proposed, in_force = Q(status="proposed"), Q(status="accepted", type="decision")
        counts = {
            "decisions": (Record, proposed & Q(type="decision")),
            "facts": (Record, proposed & Q(type="fact")),
            "domains": (Domain, proposed),
            "requests": (Event, Q(awaiting=True)),
            "contested_decisions": (Record, Q(contested=True, type="decision")),
            "contested_facts": (Record, Q(contested=True, type="fact")),
            "contested_domains": (Domain, Q(contested=True)),
            "accepted": (Record, in_force),
            "drifted": (Record, in_force & Q(drifted=True)),
            "orphaned": (Record, in_force & Q(orphaned=True)),
            "pending": (PendingChange, Q()),
            "damaged": (StoreProblem, Q()),
        }
        rows: dict[str, dict[str, Any]] = {
            repository.pk: {"repository": repository} for repository in repositories
        }
        for name, (model, condition) in counts.items():
            found = model.objects.filter(condition, repository__in=repositories)  # type: ignore[attr-defined]
            for slug, count in found.values_list("repository").annotate(count=Count("*")).order_by():
                rows[slug][name] = count
        return super().index(request, {"overview": list(rows.values())})


site = Site()
site.disable_action("delete_selected")
