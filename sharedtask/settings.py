"""Settings come from the environment; docs/deployment.md lists them all."""

from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit

import environ

from scoring import Limits
from sharedtask.home import home_folder, last_address, secret_key

env = environ.Env()
MB = 1024 * 1024

# A wheel carries templates and static files inside the package; a checkout keeps them beside it.
_PACKAGE = Path(__file__).resolve().parent
_ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent

HOME = home_folder()
SECRET_KEY = env.str("SECRET_KEY", "") or secret_key(HOME)
DEBUG = env.bool("DEBUG", False)
SITE_URL = (env.str("SITE_URL", "") or last_address(HOME) or "http://127.0.0.1:8000").rstrip("/")
SITE_NAME = env.str("SITE_NAME", "sharedtask")
_LOOPBACK = ["localhost", "127.0.0.1", "[::1]"]
ALLOWED_HOSTS = env.list("ALLOWED_HOSTS", default=[]) or [*_LOOPBACK, urlsplit(SITE_URL).hostname]

INSTALLED_APPS = [
    "sharedtask",
    "submissions",
    "challenge",
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django.contrib.humanize",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "rest_framework",
    "drf_spectacular",
    "django_q",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "sharedtask.static_files.static_files",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
]
ROOT_URLCONF = "sharedtask.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["challenge.templatetags.pages"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "challenge.views.context.site",
            ],
        },
    }
]

DATABASES = {
    "default": env.db("DATABASE_URL")
    if env.str("DATABASE_URL", "")
    else {"ENGINE": "django.db.backends.sqlite3", "NAME": HOME / "sharedtask.sqlite3"}
}
DATABASES["default"] |= {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}
if "sqlite" in DATABASES["default"]["ENGINE"]:
    # Without IMMEDIATE, a transaction that reads and then writes fails at once as locked instead of waiting.
    DATABASES["default"]["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 20,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
    }
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

STORAGES = {
    "private": {"BACKEND": "challenge.storage.PrivateDiskStorage", "OPTIONS": {"location": HOME / "files"}},
    "staticfiles": {"BACKEND": "sharedtask.static_files.VersionedStorage"},
}
STORAGES["default"] = STORAGES["private"]
STATIC_URL = "/static/"
_PLOTLY = Path(str(getattr(find_spec("plotly"), "origin", ""))).parent / "package_data"
STATICFILES_DIRS = [_ASSETS / "static", ("plotly", _PLOTLY)]
WHITENOISE_USE_FINDERS = True
WHITENOISE_AUTOREFRESH = False

USE_TZ = True
TIME_ZONE = "UTC"
USE_I18N = False

AUTH_USER_MODEL = "challenge.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "home"

MAIL_FOLDER = None if env.str("EMAIL_URL", "") else HOME / "mail"
if MAIL_FOLDER:
    EMAIL_BACKEND = "challenge.mail_folder.FolderBackend"
else:
    globals().update(env.email("EMAIL_URL"))
EMAIL_TIMEOUT = 10
DEFAULT_FROM_EMAIL = env.str("DEFAULT_FROM_EMAIL", "sharedtask@localhost")

ACCOUNT_ADAPTER = "challenge.views.accounts.AccountAdapter"
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*", "password2*"]
# Without a mail server nobody could follow a link, so nobody has to.
ACCOUNT_EMAIL_VERIFICATION = "optional" if MAIL_FOLDER else "mandatory"
ACCOUNT_CHANGE_EMAIL = True
ACCOUNT_LOGIN_ON_EMAIL_CONFIRMATION = True
ACCOUNT_EMAIL_SUBJECT_PREFIX = f"[{SITE_NAME}] "
ACCOUNT_SESSION_REMEMBER = True

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "challenge.api.tokens.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "challenge.api.refusals.handle_exception",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "sharedtask API",
    "VERSION": "1",
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    "POSTPROCESSING_HOOKS": [],
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
    "SORT_OPERATIONS": False,
}
API_RATE = env.str("API_RATE", "600/min")

_DEFAULT_LIMITS = Limits()
LIMITS = Limits(
    upload_bytes=env.int("MAX_UPLOAD_BYTES", _DEFAULT_LIMITS.upload_bytes),
    unpacked_bytes=env.int("MAX_UNPACKED_BYTES", _DEFAULT_LIMITS.unpacked_bytes),
    files=env.int("MAX_FILES", _DEFAULT_LIMITS.files),
    annotations_per_document=env.int("MAX_ANNOTATIONS", _DEFAULT_LIMITS.annotations_per_document),
    dataset_bytes=env.int("MAX_DATASET_BYTES", _DEFAULT_LIMITS.dataset_bytes),
)
MAX_EVIDENCE_BYTES = env.int("MAX_EVIDENCE_BYTES", 20 * MB)

WEB_THREADS = env.int("WEB_THREADS", 4)
STOP_SECONDS = env.float("STOP_SECONDS", 10)
HANG_SECONDS = env.float("HANG_SECONDS", 30)
ROUND_SECONDS = env.float("ROUND_SECONDS", 2)
SCORER_SECONDS = env.int("SCORER_SECONDS", 60)
SCORER_MEMORY_BYTES = env.int("SCORER_MEMORY_BYTES", 2048 * MB)
JOB_LEASE_SECONDS = SCORER_SECONDS + 35
WORKER_SILENCE_SECONDS = JOB_LEASE_SECONDS
Q_CLUSTER = {
    "name": "sharedtask",
    "orm": "default",
    "workers": env.int("WORKERS", 2),
    "timeout": SCORER_SECONDS + 30,
    # Prefetched messages age while they wait, and are delivered again unless `retry` leaves room for that.
    "retry": 3 * (SCORER_SECONDS + 30) + 30,
    "queue_limit": 1,
    "bulk": 1,
    "poll": 0.1,
    "ack_failures": True,
    "catch_up": False,
    "scheduler": False,
    "save_limit": -1,
    "log_level": "WARNING",
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "handlers": {"console": {"class": "logging.StreamHandler"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {"django.request": {"level": "ERROR"}, "waitress.queue": {"level": "ERROR"}},
}
