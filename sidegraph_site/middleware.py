from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

from memory.sync import database

Handler = Callable[[HttpRequest], HttpResponse]


def ready_database(get_response: Handler) -> Handler:
    """The database can be deleted while the pages are being served."""

    def middleware(request: HttpRequest) -> HttpResponse:
        database.prepare()
        return get_response(request)

    return middleware
