from django.urls import path

from memory.api import schema, views
from memory.api.prompts import PROMPTS
from memory.api.tools import TOOLS

urlpatterns = [
    path("schema/", schema.Schema.as_view()),
    path("tools/", views.Tools.as_view()),
    path("prompts/", views.Prompts.as_view()),
    *(path(f"prompts/{name}/", views.view_of_prompt(prompt).as_view()) for name, prompt in PROMPTS.items()),
    path("repositories/", views.Repositories.as_view()),
    path("repositories/<slug:slug>/records/", views.Records.as_view()),
    path("repositories/<slug:slug>/records/<str:record_id>/", views.OneRecord.as_view()),
    path("repositories/<slug:slug>/sync/", views.Sync.as_view()),
    path("repositories/<slug:slug>/refresh/", views.Refresh.as_view()),
    *(
        path(f"repositories/<slug:slug>/tools/{name}/", views.view_of(tool).as_view())
        for name, tool in TOOLS.items()
    ),
]
