from django.urls import path

from integrity.dashboard import views
from memory.admin import site

urlpatterns = [
    path(route, site.signed_in(view), name=name)
    for route, view, name in (
        ("", views.dashboard, "dashboard"),
        ("status/", views.dashboard_status, "dashboard-status"),
        ("repositories/<slug:slug>/", views.repository_page, "repository"),
        ("repositories/<slug:slug>/status/", views.repository_status, "repository-status"),
        ("repositories/<slug:slug>/history/", views.repository_history, "repository-history"),
        ("repositories/<slug:slug>/jobs/", views.queue_job, "repository-jobs"),
    )
]
