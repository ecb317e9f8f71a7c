"""Reads settings from the environment. A bad value stops the command with one line that names it."""

import os
from importlib.util import find_spec
from typing import Any, NoReturn
from urllib.parse import urlsplit

import environ


def refuse(message: str) -> NoReturn:
    raise SystemExit(f"sharedtask: {message}")


def text(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def flag(name: str) -> bool:
    return text(name).lower() in ("1", "true", "yes", "on")


def number(name: str, default: int, least: int = 1) -> int:
    value = text(name, str(default))
    if not value.isdecimal() or int(value) < least:
        refuse(f"{name} must be a whole number of at least {least}, not “{value}”.")
    return int(value)


def seconds(name: str, default: float) -> float:
    value = text(name, str(default))
    if not value.replace(".", "", 1).isdecimal() or not float(value):
        refuse(f"{name} must be a number of seconds above 0, not “{value}”.")
    return float(value)


def site_url(default: str) -> str:
    url = text("SITE_URL", default).rstrip("/")
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.path or parts.query:
        refuse(f"SITE_URL must look like https://challenge.example.org, with no path, not “{url}”.")
    return url


def require_extra(setting: str, module: str, extra: str) -> None:
    if find_spec(module) is None:
        refuse(f"{setting} needs a library that is not installed. Install sharedtask with its “{extra}” extra.")


def database(url: str) -> dict[str, Any]:
    if not url.startswith(("postgres://", "postgresql://", "sqlite:///")):
        refuse("DATABASE_URL must look like postgres://USER:PASSWORD@HOST/NAME. Leave it unset for SQLite.")
    config: dict[str, Any] = environ.Env.db_url_config(url)
    if url.startswith("postgres"):
        require_extra("DATABASE_URL", "psycopg", "postgres")
        # A database that has vanished must give an error, not keep threads waiting for a quarter of an hour.
        patience = {"connect_timeout": 5, "tcp_user_timeout": 20_000, "keepalives_idle": 20}
        config["ENGINE"] = "sharedtask.postgresql"
        config["OPTIONS"] = patience | config.get("OPTIONS", {})
    else:
        # Without IMMEDIATE, a transaction that reads and then writes fails at once as locked instead of waiting.
        config["OPTIONS"] = {
            "transaction_mode": "IMMEDIATE",
            "timeout": 20,
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
        }
    return config | {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}


def mail_server(url: str) -> dict[str, Any]:
    if urlsplit(url).scheme not in environ.Env.EMAIL_SCHEMES:
        refuse("EMAIL_URL must look like smtp+tls://USER:PASSWORD@HOST:587. Leave it unset to save mail in the home.")
    config: dict[str, Any] = environ.Env.email_url_config(url)
    config["EMAIL_PORT"] = config.get("EMAIL_PORT") or (
        465 if config.get("EMAIL_USE_SSL") else 587 if config.get("EMAIL_USE_TLS") else 25
    )
    return config


def bucket() -> dict[str, Any]:
    require_extra("S3_BUCKET", "storages", "s3")
    options = {
        "bucket_name": text("S3_BUCKET"),
        "location": text("S3_PREFIX").strip("/"),
        "endpoint_url": text("S3_ENDPOINT_URL") or None,
        "region_name": text("S3_REGION") or None,
    }
    return {"BACKEND": "challenge.storage_s3.PrivateBucketStorage", "OPTIONS": options}
