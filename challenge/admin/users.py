"""Accounts, for the site's administrators."""

from typing import Any

from allauth.account.models import EmailAddress
from django import forms
from django.db.models import Exists, OuterRef, QuerySet
from django.http import HttpRequest, HttpResponse

from challenge.admin.base import ScopedAdmin
from challenge.admin.forms import ReasonForm
from challenge.admin.lists import column, sortable
from challenge.admin.operations import OperationRequest, operation
from challenge.models import User
from challenge.services import account_admin


class AccountForm(ReasonForm):
    email = forms.EmailField(label="Email address")
    name = forms.CharField(max_length=150, required=False)


class UserAdmin(ScopedAdmin):
    route = "accounts"
    heading = "Accounts"
    introduction = "People sign up by themselves. Roles are given inside each challenge."
    in_challenge = False
    site_wide = True
    row_template = "admin/account.html"
    list_display = [
        sortable("email", "Email address"),
        sortable("name", "Name"),
        sortable("affiliation", "Affiliation"),
        column("verified", "Verified"),
        sortable("is_active", "Active"),
        sortable("is_superuser", "Administrator"),
        sortable("date_joined", "Signed up"),
    ]
    search_fields = ["email", "name", "affiliation"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        """The accounts, each with `verified`: whether its present email address is."""
        verified_emails = EmailAddress.objects.filter(
            user=OuterRef("pk"), email__iexact=OuterRef("email"), verified=True
        )
        return super().get_queryset(request).annotate(verified=Exists(verified_emails))

    def row_context(self, request: HttpRequest, row: User) -> dict[str, Any]:
        return {"account": row, "user": request.user}  # The frame's `user` is the one who is signed in.

    @operation("Add an account", "It is verified, and gets a password to hand over.", form=AccountForm, on_list=True)
    def add(self, request: OperationRequest, site: None) -> HttpResponse:
        user, password = account_admin.add_account(
            request.actor, request["email"], request["name"], request.now, request.reason
        )
        context = {"title": f"Added {user}", "password": password, "back": self.url_after(None, user)}
        return self.admin_site.page(request.http, "admin/password.html", context)

    @operation(
        "Verify", "First make sure that the address's owner made this account.", when=lambda user: not user.verified
    )
    def verify(self, request: OperationRequest, user: User) -> str:
        account_admin.verify_account(request.actor, None, user, request.now, request.reason)
        return f"{user} is verified."

    @operation(
        "Make administrator",
        "They create challenges, manage accounts, and see every challenge's data and gold.",
        when=lambda user: not user.is_superuser,
    )
    def promote(self, request: OperationRequest, user: User) -> str:
        account_admin.set_administrator(request.actor, user, True, request.now, request.reason)
        return f"{user} is an administrator."

    @operation(
        "End administration", "Their roles in challenges stay.", when=lambda user: user.is_superuser, danger=True
    )
    def demote(self, request: OperationRequest, user: User) -> str:
        account_admin.set_administrator(request.actor, user, False, request.now, request.reason)
        return f"{user} is no longer an administrator."

    @operation(
        "Remove second factor",
        "For someone who has lost their device and their recovery codes. Their password alone then signs them in.",
        when=account_admin.has_second_factor,
        danger=True,
    )
    def remove_second_factor(self, request: OperationRequest, user: User) -> str:
        account_admin.remove_second_factor(request.actor, user, request.now, request.reason)
        return f"{user} signs in without a second factor."

    @operation(
        "Deactivate",
        "They are signed out and their tokens stop working. What they signed, downloaded and submitted stays.",
        when=lambda user: user.is_active,
        danger=True,
    )
    def deactivate(self, request: OperationRequest, user: User) -> str:
        account_admin.set_active(request.actor, user, False, request.now, request.reason)
        return f"{user} is deactivated."

    @operation("Activate", "They can sign in again.", when=lambda user: not user.is_active)
    def activate(self, request: OperationRequest, user: User) -> str:
        account_admin.set_active(request.actor, user, True, request.now, request.reason)
        return f"{user} is active."
