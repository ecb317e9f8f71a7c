"""Settings come from the environment; docs/deployment.md lists them all."""

import os
import re
import sys
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit

from scoring import Limits
from sharedtask import environment as env
from sharedtask.home import home_folder, last_served_url, secret_key
from sharedtask.providers import sign_in_providers

MB = 1024 * 1024
# Keep numpy to one thread, before it loads: the workers already share out the cores, and its idle threads spin.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# A wheel carries templates and static files inside the package; a checkout keeps them beside it.
_PACKAGE = Path(__file__).resolve().parent
_ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent

HOME = home_folder()
SECRET_KEY = env.text("SECRET_KEY") or secret_key(HOME)
DEBUG = env.flag("DEBUG")
SITE_URL = env.site_url(last_served_url(HOME) or "http://127.0.0.1:8000")
SITE_NAME = env.text("SITE_NAME", "sharedtask")
ALLOWED_HOSTS = env.text("ALLOWED_HOSTS").replace(",", " ").split()
if not ALLOWED_HOSTS:
    ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", str(urlsplit(SITE_URL).hostname)]

# An https URL means a proxy in front, and turns on all that goes with it.
_HTTPS = SITE_URL.startswith("https://")
TRUSTED_PROXY = env.text("TRUSTED_PROXY", "127.0.0.1" if _HTTPS else "")
TRUSTED_NETWORKS = env.networks("TRUSTED_PROXY", TRUSTED_PROXY)
TRUSTED_PROXY_COUNT = env.number("TRUSTED_PROXY_COUNT", 1)
CSRF_TRUSTED_ORIGINS = [SITE_URL] if env.text("SITE_URL") else []
SESSION_COOKIE_SECURE = _HTTPS
CSRF_COOKIE_SECURE = _HTTPS
SECURE_SSL_REDIRECT = _HTTPS
SECURE_HSTS_INCLUDE_SUBDOMAINS = _HTTPS
SECURE_SSL_HOST = urlsplit(SITE_URL).netloc
SECURE_REDIRECT_EXEMPT = [r"^healthz$"]
SECURE_HSTS_SECONDS = env.number("HSTS_SECONDS", 365 * 24 * 3600, minimum=0) if _HTTPS else 0
# Entering browsers' preload lists is hard to undo, and is for the domain's owner to decide.
SILENCED_SYSTEM_CHECKS = ["security.W021"]
CONTENT_SECURITY_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
    "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)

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
    # These two are there even without a provider, so that every site has the same tables and restores any backup.
    "allauth.socialaccount",
    "allauth.socialaccount.providers.openid_connect",
    "rest_framework",
    "drf_spectacular",
    "django_q",
]
MIDDLEWARE = [
    "sharedtask.http.headers.protective_headers",
    "django.middleware.security.SecurityMiddleware",
    "sharedtask.http.static_files.static_files",
    "sharedtask.http.body_limits.body_limits",
    "sharedtask.http.repeated_forms.RepeatedForms",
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
            "builtins": ["challenge.templatetags.pages", "challenge.templatetags.form_ids"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "challenge.views.rendering.site",
            ],
        },
    }
]

DATABASES = {"default": env.database(env.text("DATABASE_URL", "sqlite:///"))}
if not env.text("DATABASE_URL"):
    DATABASES["default"]["NAME"] = HOME / "sharedtask.sqlite3"
CACHES = {
    "default": {
        "BACKEND": "sharedtask.cache.SharedCache",
        "LOCATION": "sharedtask_cache",
        "OPTIONS": {"MAX_ENTRIES": 20_000},
    },
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

_DISK = {"BACKEND": "challenge.storage.PrivateDiskStorage", "OPTIONS": {"location": HOME / "files"}}
_PRIVATE = env.s3_storage() if env.text("S3_BUCKET") else _DISK
STORAGES = {
    "private": _PRIVATE,
    "default": _PRIVATE,
    "staticfiles": {"BACKEND": "sharedtask.http.static_files.VersionedStorage"},
}
STATIC_URL = "/static/"
# The figures use the plotly.js that comes inside the plotly package, which is found here without being imported.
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

MAIL_FOLDER = None if env.text("EMAIL_URL") else HOME / "mail"
if MAIL_FOLDER:
    EMAIL_BACKEND = "challenge.mail_folder.FolderBackend"
else:
    globals().update(env.mail_server(env.text("EMAIL_URL")))
EMAIL_TIMEOUT = 10
DEFAULT_FROM_EMAIL = env.text("DEFAULT_FROM_EMAIL", "sharedtask@localhost")

ACCOUNT_ADAPTER = "challenge.views.allauth_adapter.AccountAdapter"
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*", "password2*"]
# Without a mail server nobody could follow a link, so nobody has to.
ACCOUNT_EMAIL_VERIFICATION = "optional" if MAIL_FOLDER else "mandatory"
ACCOUNT_CHANGE_EMAIL = True
ACCOUNT_FORMS = {
    "add_email": "challenge.views.change_address.ChangeAddressForm",
    "reset_password_from_key": "challenge.views.providers.NewPasswordForm",
}
ACCOUNT_SIGNUP_FORM_CLASS = "challenge.views.profile_form.ProfileForm"
ACCOUNT_LOGIN_ON_EMAIL_CONFIRMATION = True
ACCOUNT_EMAIL_SUBJECT_PREFIX = f"[{SITE_NAME}] "
ACCOUNT_SESSION_REMEMBER = True
# A whole lab may share one IP address. What stops the guessing of a password is the limit per account.
_PER_IP = env.number("SIGN_INS_PER_MINUTE", 100)
ACCOUNT_RATE_LIMITS = {
    "signup": f"{_PER_IP}/m/ip,{3 * _PER_IP}/h/ip",
    "login": f"{_PER_IP}/m/ip",
    "login_failed": f"{_PER_IP}/m/ip,5/5m/key",
    "confirm_email": "5/3m/key",  # At allauth's one in three minutes, “Send the link again” silently sends nothing.
    "reset_password": f"{_PER_IP}/m/ip,5/m/key",
    "reset_password_from_key": f"{_PER_IP}/m/ip",
}
SOCIALACCOUNT_ADAPTER = "challenge.views.providers.ProviderAdapter"
SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": sign_in_providers()}}
SOCIALACCOUNT_AUTO_SIGNUP = False  # Someone who has an account must be told to connect it, and not get a second.
MFA_TOTP_ISSUER = SITE_NAME
MFA_TOTP_TOLERANCE = 1
MFA_ALLOW_UNVERIFIED_EMAIL = MAIL_FOLDER is not None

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
API_RATE = os.environ.get("API_RATE", "600/min")
if not re.fullmatch(r"(\d+/[smhd]\w*)?", API_RATE):
    env.refuse(f"API_RATE must look like 600/min, or be empty for no limit, not “{API_RATE}”.")

_DEFAULT_LIMITS = Limits()
LIMITS = Limits(
    upload_bytes=env.number("MAX_UPLOAD_BYTES", _DEFAULT_LIMITS.upload_bytes),
    unpacked_bytes=env.number("MAX_UNPACKED_BYTES", _DEFAULT_LIMITS.unpacked_bytes),
    files=env.number("MAX_FILES", _DEFAULT_LIMITS.files),
    annotations_per_document=env.number("MAX_ANNOTATIONS", _DEFAULT_LIMITS.annotations_per_document),
    dataset_bytes=env.number("MAX_DATASET_BYTES", _DEFAULT_LIMITS.dataset_bytes),
)
MAX_REFUSED_FILES = env.number("MAX_REFUSED_FILES", 10, minimum=0)
MAX_REFUSED_BYTES = env.number("MAX_REFUSED_BYTES", 100 * MB, minimum=0)
MAX_WAITING_BYTES = max(env.number("MAX_WAITING_BYTES", 500 * MB), 2 * LIMITS.upload_bytes)
MAX_CONNECTIONS = env.number("MAX_CONNECTIONS", 5000, minimum=10)
MAX_DOCUMENTS = env.number("MAX_DOCUMENTS", 1_000_000)
LARGE_DATASET_BYTES = env.number("LARGE_DATASET_BYTES", 1 * MB)
MAX_EVIDENCE_BYTES = env.number("MAX_EVIDENCE_BYTES", 20 * MB)

WEB_THREADS = env.number("WEB_THREADS", 4)
START_METHOD = env.text("START_METHOD", "spawn" if sys.platform == "darwin" else "fork")
if START_METHOD not in ("fork", "spawn"):
    env.refuse(f"START_METHOD must be fork or spawn, not “{START_METHOD}”.")
STOP_SECONDS = env.seconds("STOP_SECONDS", 10)
HANG_SECONDS = env.seconds("HANG_SECONDS", 30)
ROUND_SECONDS = env.seconds("ROUND_SECONDS", 2)  # The pause between two sweeps.
SCORER_SECONDS = env.number("SCORER_SECONDS", 60)
SCORER_MEMORY_BYTES = env.number("SCORER_MEMORY_BYTES", 2048 * MB)
SCORER_KEEP_SECONDS = env.seconds("SCORER_KEEP_SECONDS", 60)
BACKGROUND_NICENESS = env.number("BACKGROUND_NICENESS", 8, minimum=0)
JOB_SECONDS = max(env.number("JOB_SECONDS", 600), SCORER_SECONDS + 30)
JOB_LEASE_SECONDS = env.seconds("JOB_LEASE_SECONDS", 15)
WORKER_SILENCE_SECONDS = env.seconds("WORKER_SILENCE_SECONDS", 30)
Q_CLUSTER = {
    "name": "sharedtask",
    "orm": "default",
    "workers": env.number("WORKERS", 2),
    "timeout": JOB_SECONDS,
    # Prefetched messages age while they wait, and are delivered again unless `retry` leaves room for that.
    "retry": 3 * JOB_SECONDS + 30,
    "queue_limit": 1,
    "bulk": 1,
    "poll": 0.1,
    "ack_failures": True,
    "catch_up": False,
    "scheduler": False,
    "save_limit": -1,
    "log_level": "WARNING",
}

LOG_LEVEL = env.text("LOG_LEVEL", "WARNING").upper()
if LOG_LEVEL not in ("INFO", "WARNING", "ERROR"):  # Below INFO, libraries log queries and whole requests.
    env.refuse(f"LOG_LEVEL must be INFO, WARNING or ERROR, not “{LOG_LEVEL}”.")
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"without_secrets": {"()": "sharedtask.logs.Formatter"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "without_secrets"}},
    "root": {"handlers": ["console"], "level": "ERROR" if LOG_LEVEL == "ERROR" else "WARNING"},
    "loggers": {
        "sharedtask": {"level": LOG_LEVEL},
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR"},
        "waitress.queue": {"level": "ERROR"},
    },
}
