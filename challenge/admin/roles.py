from django import forms
from django.http import HttpResponse
from django.urls import reverse

from challenge.admin.base import ScopedAdmin
from challenge.admin.lists import column, status_column
from challenge.admin.operations import Call, operation
from challenge.admin.scope import admin_url
from challenge.admin.teams import AddressForm
from challenge.models import Challenge, Role
from challenge.policy.users import Person
from challenge.services.accounts import account_of
from challenge.services.roles import end_role, give_role


class RoleForm(AddressForm):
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
    def give(self, call: Call, challenge: Challenge) -> HttpResponse:
        role = give_role(call.actor, challenge, account_of(call["email"]), call["kind"], call.now, call.reason)
        return _done(call, f"Added {role}.")

    @operation("Remove", "It takes effect at their next request.", danger=True)
    def remove(self, call: Call, role: Role) -> HttpResponse:
        end_role(call.actor, role, call.now, call.reason)
        return _done(call, f"Removed {role}.")


def _done(call: Call, message: str) -> HttpResponse:
    still_here = Person(call.actor, call.challenge).is_organizer
    return call.done(message, admin_url("role-list", call.challenge) if still_here else reverse("home"))
