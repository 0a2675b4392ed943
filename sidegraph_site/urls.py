from django.urls import include, path, re_path

from integrity.views import Metrics, healthz
from memory.admin import site
from memory.api.views import NoSuchRoute
from sidegraph_site import mcp_http

urlpatterns = [
    path("", include("integrity.dashboard.urls")),
    path("", include("integrity.explore.urls")),
    # Before the admin, whose sign-in page it replaces.
    path("", include("memory.views.sign_in")),
    path("admin/", site.urls),
    path("records/", include("memory.admin.addresses")),
    path("api/v1/", include("memory.api.urls")),
    path("api/v1/", include("memory.api.team")),
    path("api/v1/", include("integrity.api.urls")),
    path("api/v1/", include("integrity.api.hooks")),
    path("api/v1/", include("integrity.api.reports")),
    re_path(r"^api/v1/[\s\S]*/\Z", NoSuchRoute.as_view()),
    path("webhooks/", include("memory.views.webhooks")),
    path("mcp/", include("sidegraph_site.mcp_http")),
    path("mcp", mcp_http.endpoint),
    path("healthz", healthz),
    path("metrics", Metrics.as_view()),
]
