"""The Django project: settings, routes, and the clients that run before Django does."""
