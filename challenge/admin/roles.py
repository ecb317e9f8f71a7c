"""Who organizes a challenge, and who reviews its signatures."""

from django import forms
from django.http import HttpResponse
from django.urls import reverse

from challenge.admin.base import ScopedAdmin
from challenge.admin.forms import EmailForm
from challenge.admin.lists import column, status_column
from challenge.admin.operations import OperationRequest, operation
from challenge.admin.scope import admin_url
from challenge.models import Challenge, Role
from challenge.policy.users import Person
from challenge.services.account_admin import account_of
from challenge.services.roles import end_role, give_role


class RoleForm(EmailForm):
    kind = forms.ChoiceField(label="Role", choices=Role.Kind.choices, widget=forms.RadioSelect)


class RoleAdmin(ScopedAdmin):
    route = "roles"
    introduction = (
        "Organizers can do and see everything in this challenge, gold included; so can the site's administrators. "
        "Agreement reviewers see signatures and their evidence, and nothing else."
    )
    list_display = [column("user", "Account"), column("user__name", "Name"), status_column("kind", "Role")]
    list_select_related = ["user"]

    @operation(
        "Give a role",
        "It replaces any role that they have. Whoever has been an organizer can never join a team of this challenge.",
        form=RoleForm,
        on_list=True,
    )
    def give(self, request: OperationRequest, challenge: Challenge) -> HttpResponse:
        user = account_of(request["email"])
        role = give_role(request.actor, challenge, user, request["kind"], request.now, request.reason)
        return _done(request, f"Added {role}.")

    @operation("Remove", "It takes effect at their next request.", danger=True)
    def remove(self, request: OperationRequest, role: Role) -> HttpResponse:
        end_role(request.actor, role, request.now, request.reason)
        return _done(request, f"Removed {role}.")


def _done(request: OperationRequest, message: str) -> HttpResponse:
    """Go back to the list of roles, or to the site's first page if the organizer has just given up their own."""
    if Person(request.actor, request.challenge).is_organizer:
        return request.done(message, admin_url("role-list", request.challenge))
    return request.done(message, reverse("home"))
