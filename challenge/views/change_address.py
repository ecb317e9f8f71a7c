"""The form behind “Change address”."""

from typing import Any

from allauth.account.forms import AddEmailForm
from allauth.account.models import EmailAddress
from django.conf import settings
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest

from challenge.policy.users import is_verified
from challenge.presenters.requests import now_of
from challenge.refusals import Conflict
from challenge.services.users import belongs_to_another, replace_unconfirmed_email

TAKEN = (
    "Another account has {email}, so your address stays as it is. "
    "Choose another, or reset that account's password if it is yours."
)


class ChangeAddressForm(AddEmailForm):
    """A confirmed address stays until the new one is confirmed. An unconfirmed one is replaced at once.

    allauth would take the unconfirmed one for an earlier wish to change, delete it, and leave the account with none.
    """

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["email"].label = "New email address"

    def clean_email(self) -> str:
        """Refuse another account's address, except where that would tell a stranger who has an account.

        With a mail server, only the address's owner learns it, on following the link. Without, signing up tells too.
        """
        email: str = super().clean_email()
        waits_for_link = is_verified(self.user) and not settings.MAIL_FOLDER
        if not waits_for_link and belongs_to_another(email, self.user):
            raise ValidationError(TAKEN.format(email=email))
        return email

    def save(self, request: HttpRequest) -> EmailAddress:
        if is_verified(self.user):
            return super().save(request)
        try:
            email_address = replace_unconfirmed_email(self.user, self.cleaned_data["email"], now_of(request))
        except Conflict as conflict:
            messages.error(request, conflict.detail)
            return EmailAddress()  # An unsaved one tells allauth that nothing was added.
        messages.success(request, f"Your address is now {email_address.email}. Sign in with it from now on.")
        email_address.send_confirmation(request)
        return email_address
