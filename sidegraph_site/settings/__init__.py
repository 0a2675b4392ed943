"""Settings come from `SIDEGRAPH_*` variables alone, so a user's own Django project cannot reach them."""

from pathlib import Path

from memory import limits
from sidegraph_site import home
from sidegraph_site.settings import access, database, site
from sidegraph_site.settings.access import *  # noqa: F403
from sidegraph_site.settings.hosting import *  # noqa: F403
from sidegraph_site.settings.tasks import *  # noqa: F403

SIDEGRAPH_SITE_URL = site.address()
SIDEGRAPH_HOME = home.prepare()
SECRET_KEY = site.secret_key() or home.secret_key(SIDEGRAPH_HOME)
SECRET_KEY_FALLBACKS = site.listed("SIDEGRAPH_OLD_SECRET_KEYS")
DEBUG = False
ALLOWED_HOSTS = site.allowed_hosts(SIDEGRAPH_SITE_URL)
CSRF_TRUSTED_ORIGINS = [SIDEGRAPH_SITE_URL] if SIDEGRAPH_SITE_URL else []
globals().update(site.https(SIDEGRAPH_SITE_URL) | site.mail(SIDEGRAPH_SITE_URL))
SIDEGRAPH_DIGEST_WEBHOOK = site.digest_webhook()
SIDEGRAPH_DIGEST_QUEUE_DAYS = site.digest_queue_days()
# The page for trying seeds shows the tool hook's own words, and integrity may not import the clients.
SIDEGRAPH_HOOK_PREVIEW = "sidegraph_site.hook_preview.on_reading"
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
    "sidegraph_site.middleware.ContentSecurityPolicy",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    *(["sidegraph_site.team.timing.TimedRequests"] if SIDEGRAPH_SITE_URL else []),
    "sidegraph_site.middleware.ReadyDatabase",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    *access.AFTER_AUTHENTICATION,
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]

# The wheel carries the templates inside this package; a checkout has them beside it.
_PACKAGE = Path(__file__).resolve().parents[1]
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


DATABASES = {"default": database.chosen(SIDEGRAPH_HOME)}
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
DATA_UPLOAD_MAX_MEMORY_SIZE = limits.REQUEST_BYTES

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "handlers": {"stderr": {"class": "logging.StreamHandler", "level": "ERROR"}},
    "loggers": {"django.request": {"handlers": ["stderr"], "propagate": False}},
}
