"""Fits django-allauth's sign-up and sign-in to this site: its mail, rate limit and messages."""

import secrets
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.core import context as request_context
from django.conf import settings
from django.contrib import messages
from django.db import transaction
from django.utils import timezone

from challenge.services.mail import queue_text

NO_MAIL_SERVER = (
    "This site has no mail server, so the mail to {email} is saved in the “mail” folder of the site's home. "
    "Whoever runs the site can read it there."
)


class AccountAdapter(DefaultAccountAdapter):
    def send_mail(self, template_prefix: str, email: str, context: dict[str, Any]) -> None:
        """Queue allauth's mail in the outbox like all other mail, so a dead mail server fails no sign-up."""
        request = request_context.request
        site = {"name": settings.SITE_NAME, "domain": settings.SITE_URL}
        message = self.render_mail(template_prefix, email, {"email": email, **context, "current_site": site})
        with transaction.atomic():
            key = f"account:{secrets.token_hex(8)}"
            queue_text(None, key, email, message.subject, message.body, timezone.now(), secret=True)
        if settings.MAIL_FOLDER and request is not None:
            notice = NO_MAIL_SERVER.format(email=email)
            if template_prefix.endswith("_signup"):
                notice += " You need not confirm your address to go on."
            messages.info(request, notice)

    def _get_login_attempts_cache_key(self, request: Any, **credentials: str) -> str:
        """Count failed sign-ins by the email address alone.

        allauth adds the Host header, whose port a client can vary to get more tries.
        """
        return credentials.get("email", credentials.get("username", "")).lower()

    def add_message(self, request: Any, level: int, message_template: str | None = None, *args: Any, **kw: Any) -> None:
        """Show allauth's messages, except two."""
        if message_template == "account/messages/email_confirmation_sent.txt" and settings.MAIL_FOLDER:
            return  # Without a mail server, nothing was sent.
        if message_template == "account/messages/logged_in.txt":
            return  # The page shows that already, and the message would push the next step off a phone's screen.
        super().add_message(request, level, message_template, *args, **kw)
