"""Reads from the environment through which OpenID Connect providers people may sign in."""

from typing import Any
from urllib.parse import urlsplit

from sharedtask import environment as env

LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "::1")


def sign_in_providers() -> list[dict[str, Any]]:
    """Return allauth's description of ORCID and of the institution's provider, for those that are set."""
    providers = []
    if _is_set("ORCID"):
        url = env.text("ORCID_URL", "https://orcid.org")
        providers.append(_provider("ORCID", "ORCID", url, scope=["openid"]))  # ORCID refuses the usual other scopes.
    if _is_set("OIDC"):
        name = env.text("OIDC_NAME", "your institution")
        providers.append(_provider("OIDC", name, env.text("OIDC_URL"), oauth_pkce_enabled=True))
    return providers


def _is_set(prefix: str) -> bool:
    return any(env.text(f"{prefix}_{part}") for part in ("URL", "CLIENT_ID", "CLIENT_SECRET"))


def _provider(prefix: str, name: str, url: str, **options: Any) -> dict[str, Any]:
    """Describe the provider whose variables start with `prefix`. Refuse to start if one is missing."""
    parts = urlsplit(url)
    is_local = parts.scheme == "http" and parts.hostname in LOOPBACK_HOSTS
    if not parts.hostname or not (parts.scheme == "https" or is_local):
        env.refuse(f"{prefix}_URL must be the provider's issuer, such as https://login.example.edu, not “{url}”.")
    for variable in (f"{prefix}_CLIENT_ID", f"{prefix}_CLIENT_SECRET"):
        if not env.text(variable):
            env.refuse(f"{variable} is missing. The provider gives it to you when you register this site there.")
    return {
        # Accounts are connected under this id, so the same user name at another provider is nobody here.
        "provider_id": parts.netloc,
        "name": name,
        "client_id": env.text(f"{prefix}_CLIENT_ID"),
        "secret": env.text(f"{prefix}_CLIENT_SECRET"),
        "settings": {"server_url": url.rstrip("/"), **options},
    }
