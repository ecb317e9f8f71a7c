"""Reads settings from the environment. A bad value stops the command with one line that names it."""

import os
from importlib.util import find_spec
from ipaddress import IPv4Network, IPv6Network, ip_network
from typing import Any, NoReturn
from urllib.parse import urlsplit

import environ


def refuse(message: str) -> NoReturn:
    """End the command with this message and exit status 1."""
    raise SystemExit(f"sharedtask: {message}")


def text(name: str, default: str = "") -> str:
    """A variable's value without the space around it, or `default` if it is unset or blank."""
    return os.environ.get(name, "").strip() or default


def flag(name: str) -> bool:
    return text(name).lower() in ("1", "true", "yes", "on")


def number(name: str, default: int, minimum: int = 1) -> int:
    value = text(name, str(default))
    if not value.isdecimal() or int(value) < minimum:
        refuse(f"{name} must be a whole number of at least {minimum}, not “{value}”.")
    return int(value)


def seconds(name: str, default: float) -> float:
    value = text(name, str(default))
    is_number = value.replace(".", "", 1).isdecimal()
    if not is_number or float(value) == 0:
        refuse(f"{name} must be a number of seconds above 0, not “{value}”.")
    return float(value)


def site_url(default: str) -> str:
    """SITE_URL without a final slash."""
    url = text("SITE_URL", default).rstrip("/")
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.path or parts.query:
        refuse(f"SITE_URL must look like https://challenge.example.org, with no path, not “{url}”.")
    return url


def networks(name: str, value: str) -> list[IPv4Network | IPv6Network]:
    """The IP addresses and ranges that a setting's value lists. `*` stands for all."""
    if value == "*":
        value = "0.0.0.0/0 ::/0"
    try:
        return [ip_network(entry, strict=False) for entry in value.replace(",", " ").split()]
    except ValueError:
        refuse(f"{name} must be IP addresses or ranges, such as 10.0.0.5 or 10.0.0.0/24, or *, not “{value}”.")


def require_extra(setting: str, module: str, extra: str) -> None:
    """Refuse `setting` unless `module`, which the package's `extra` installs, is there."""
    if find_spec(module) is None:
        refuse(f"{setting} needs a library that is not installed. Install sharedtask with its “{extra}” extra.")


def database(url: str) -> dict[str, Any]:
    """The entry in Django's DATABASES for a PostgreSQL or SQLite URL."""
    if not url.startswith(("postgres://", "postgresql://", "sqlite:///")):
        refuse("DATABASE_URL must look like postgres://USER:PASSWORD@HOST/NAME. Leave it unset for SQLite.")
    config: dict[str, Any] = environ.Env.db_url_config(url)
    if url.startswith("postgres"):
        require_extra("DATABASE_URL", "psycopg", "postgres")
        # A database that has vanished must give an error, not keep threads waiting for a quarter of an hour.
        timeouts = {"connect_timeout": 5, "tcp_user_timeout": 20_000, "keepalives_idle": 20}
        config["ENGINE"] = "sharedtask.postgresql"
        config["OPTIONS"] = timeouts | config.get("OPTIONS", {})
    else:
        # Without IMMEDIATE, a transaction that reads and then writes fails at once as locked instead of waiting.
        config["OPTIONS"] = {
            "transaction_mode": "IMMEDIATE",
            "timeout": 20,
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
        }
    return config | {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}


def mail_server(url: str) -> dict[str, Any]:
    """Django's EMAIL_ settings for a mail server's URL."""
    if urlsplit(url).scheme not in environ.Env.EMAIL_SCHEMES:
        refuse("EMAIL_URL must look like smtp+tls://USER:PASSWORD@HOST:587. Leave it unset to save mail in the home.")
    config: dict[str, Any] = environ.Env.email_url_config(url)
    if not config.get("EMAIL_PORT"):
        config["EMAIL_PORT"] = _usual_mail_port(config)
    return config


def _usual_mail_port(config: dict[str, Any]) -> int:
    if config.get("EMAIL_USE_SSL"):
        return 465
    if config.get("EMAIL_USE_TLS"):
        return 587
    return 25


def s3_storage() -> dict[str, Any]:
    """The entry in Django's STORAGES for the bucket that the S3_ variables describe."""
    require_extra("S3_BUCKET", "storages", "s3")
    options = {
        "bucket_name": text("S3_BUCKET"),
        "location": text("S3_PREFIX").strip("/"),
        "endpoint_url": text("S3_ENDPOINT_URL") or None,
        "region_name": text("S3_REGION") or None,
    }
    return {"BACKEND": "challenge.storage_s3.PrivateBucketStorage", "OPTIONS": options}
