from django.urls import include, path
from django.views.generic import RedirectView
from drf_spectacular.renderers import OpenApiJsonRenderer, OpenApiYamlRenderer
from drf_spectacular.views import SpectacularAPIView

from integrity.views import healthz
from memory.admin import site
from memory.views.sign_in import sign_in

urlpatterns = [
    path("", include("integrity.dashboard.urls")),
    path("", include("integrity.explore.urls")),
    path("", RedirectView.as_view(pattern_name="admin:index")),
    path("admin/", site.urls),
    path("sign-in/<slug:token>/", sign_in, name="sign-in"),
    path(
        "api/v1/schema/",
        SpectacularAPIView.as_view(renderer_classes=[OpenApiJsonRenderer, OpenApiYamlRenderer]),
    ),
    path("api/v1/", include("memory.api.urls")),
    path("api/v1/", include("integrity.api.urls")),
    path("api/v1/", include("integrity.api.hooks")),
    path("api/v1/", include("memory.api.team")),
    path("api/v1/", include("integrity.api.reports")),
    path("webhooks/", include("memory.views.webhooks")),
    path("mcp/", include("sidegraph_site.mcp_http")),
    path("healthz", healthz),
]
