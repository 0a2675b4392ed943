"""The WSGI application."""

from django.core.wsgi import get_wsgi_application

from sidegraph_site.clients.launcher import isolate

isolate()
application = get_wsgi_application()
