"""Fits django-allauth's sign-up and sign-in to this site: its mail, rate limit and messages."""

from typing import Any
from urllib.parse import urlsplit

from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.models import EmailAddress
from allauth.core import context as request_context
from allauth.core.internal import ratelimit
from django.conf import settings
from django.contrib import messages
from django.db import transaction
from django.utils import timezone

from challenge.services.mail import new_occasion, queue_text
from challenge.services.users import belongs_to_another
from challenge.views.change_address import TAKEN

# allauth counts sign-ins under a lock for each IP address, and answers 429 if it cannot have that in time. Its own
# second is too short for a lab on a busy site, and it has no setting. This outlasts a lock whose holder has died.
ratelimit.CACHE_LOCK_WAIT_TIMEOUT = 20

NO_MAIL_SERVER = (
    "This site has no mail server, so the mail to {email} is saved in the “mail” folder of the site's home. "
    "Whoever runs the site can read it there."
)


def _on_site_url(url: str) -> str:
    """The same link at SITE_URL. allauth builds it from the Host header, which a proxy may have replaced."""
    path_and_query = urlsplit(url)._replace(scheme="", netloc="").geturl()
    return f"{settings.SITE_URL}{path_and_query}"


class AccountAdapter(DefaultAccountAdapter):
    def send_mail(self, template_prefix: str, email: str, context: dict[str, Any]) -> None:
        """Queue allauth's mail in the outbox like all other mail, so a dead mail server fails no sign-up."""
        request = request_context.request
        site = {"name": settings.SITE_NAME, "domain": settings.SITE_URL}
        links = {name: _on_site_url(url) for name, url in context.items() if name.endswith("_url")}
        message = self.render_mail(template_prefix, email, {"email": email, **context, **links, "current_site": site})
        with transaction.atomic():
            key = new_occasion("account")
            queue_text(None, key, {email}, message.subject, message.body, timezone.now(), secret=True)
        if settings.MAIL_FOLDER and request is not None:
            notice = NO_MAIL_SERVER.format(email=email)
            if template_prefix.endswith("_signup"):
                notice += " You need not confirm your address to go on."
            messages.info(request, notice)

    @transaction.atomic
    def confirm_email(self, request: Any, email_address: EmailAddress) -> bool:
        """Confirm an email address and make it the account's, all or nothing.

        allauth lets two accounts share an address until one confirms it. Here no two ever do.
        """
        if belongs_to_another(email_address.email, email_address.user):
            messages.error(request, TAKEN.format(email=email_address.email))
            email_address.delete()
            return False
        return bool(super().confirm_email(request, email_address))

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
