from django.urls import path, register_converter
from django.urls.converters import PathConverter
from django.views.decorators.http import require_safe

from integrity.explore import views
from memory.admin.site import View, site


class FileConverter(PathConverter):
    regex = r"[\s\S]+"  # A file's name can hold a line break.


register_converter(FileConverter, "file")

_PAGES: dict[str, tuple[str, View]] = {
    "treemap": ("map/", views.treemap),
    "code": ("code/<file:path>", views.code),
    "domain-map": ("domains/", views.domain_map),
    "record-map": ("records/<str:uid>/map/", views.record_map),
    "try-seeds": ("try/", views.try_seeds),
    "map-progress": ("map/progress/", views.progress),
}
urlpatterns = [
    path(f"repositories/<slug:slug>/{route}", site.signed_in(require_safe(view)), name=name)
    for name, (route, view) in _PAGES.items()
]
