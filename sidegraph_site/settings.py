"""Settings come from `SIDEGRAPH_*` variables alone, so a user's own Django project cannot reach them."""

import os
from pathlib import Path
from typing import Any

from memory import limits
from memory.errors import SidegraphError
from sidegraph_site import home

SIDEGRAPH_HOME = home.prepare()
SECRET_KEY = home.secret_key(SIDEGRAPH_HOME)
DEBUG = False
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]"]
ROOT_URLCONF = "sidegraph_site.urls"
WSGI_APPLICATION = "sidegraph_site.wsgi.application"

INSTALLED_APPS = [
    "memory",
    "integrity",
    "sidegraph_site",
    # No discovery at start: only the pages need the admin's modules, and urls.py imports them.
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "sidegraph_site.middleware.ReadyDatabase",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]

# The wheel carries the templates inside this package; a checkout has them beside it.
_PACKAGE = Path(__file__).resolve().parent
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [
            _PACKAGE / "templates" if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent / "templates"
        ],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]


def _database() -> dict[str, Any]:
    database: dict[str, Any] = {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": SIDEGRAPH_HOME / "mirror.sqlite3",
    }
    if url := os.environ.get("SIDEGRAPH_DATABASE_URL"):
        import dj_database_url

        if not url.startswith(("postgres://", "postgresql://", "sqlite:///")):
            raise SidegraphError(
                "SIDEGRAPH_DATABASE_URL does not name a supported database.",
                fix="Use postgresql://USER:PASSWORD@HOST/NAME or sqlite:///PATH, or unset it.",
            )
        try:
            database = dict(dj_database_url.parse(url))
        except ValueError:
            raise SidegraphError(
                "SIDEGRAPH_DATABASE_URL is not a valid URL.", fix="Percent-encode the marks in its password."
            ) from None
    if "sqlite" in database["ENGINE"]:
        database["OPTIONS"] = {
            "transaction_mode": "IMMEDIATE",
            "timeout": 120,
            "init_command": "PRAGMA synchronous=NORMAL; PRAGMA cache_size=-32000",
        }
    return database


DATABASES = {"default": _database()}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

USE_TZ = True
TIME_ZONE = "UTC"
USE_I18N = False

STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True

# Cookies ignore the port, so the usual names would clash with a user's own Django site on localhost.
SESSION_COOKIE_NAME = "sidegraph_session"
CSRF_COOKIE_NAME = "sidegraph_csrf"
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"
LOGIN_URL = "/admin/login/"
DATA_UPLOAD_MAX_MEMORY_SIZE = limits.REQUEST_BYTES

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["rest_framework.authentication.SessionAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAdminUser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PARSER_CLASSES": ["memory.api.parsers.BoundedJSONParser"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "memory.api.errors.respond",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Sidegraph",
    "VERSION": "1",
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_PERMISSIONS": ["rest_framework.permissions.IsAdminUser"],
    # Choices stay inline, as they are in the MCP tools' schemas.
    "POSTPROCESSING_HOOKS": [],
    "AUTHENTICATION_WHITELIST": ["rest_framework.authentication.SessionAuthentication"],
}

# Without a broker, a task runs in the process that asks for it.
CELERY_BROKER_URL = os.environ.get("SIDEGRAPH_BROKER_URL") or "memory://localhost/"
CELERY_TASK_ALWAYS_EAGER = not os.environ.get("SIDEGRAPH_BROKER_URL")
CELERY_TASK_EAGER_PROPAGATES = True
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_DEFAULT_QUEUE = "sidegraph"

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "handlers": {"stderr": {"class": "logging.StreamHandler", "level": "ERROR"}},
    "loggers": {"django.request": {"handlers": ["stderr"], "propagate": False}},
}
