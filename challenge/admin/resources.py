"""The resources that teams have posted, and whether each counts as public."""

from django import forms
from django.contrib import admin

from challenge.admin.base import ScopedAdmin
from challenge.admin.forms import PlainForm, ToldReasonForm
from challenge.admin.lists import column, sortable
from challenge.admin.operations import OperationRequest, operation
from challenge.models import Challenge, Resource
from challenge.policy.resources import counts_as_public
from challenge.services.resources import change_resource, post_resource, remove_resource, set_proprietary


class ResourceForm(PlainForm):
    name = forms.CharField(max_length=200)
    reference = forms.CharField(max_length=500, help_text="Where anyone can get it: an address or a citation.")

    def prepare(self) -> None:
        if self.row:
            self.initial = {"name": self.row.name, "reference": self.row.reference}


class ResourceAdmin(ScopedAdmin):
    route = "resources"
    introduction = (
        "What systems use beyond the challenge's data. A run is in the public track only if all its resources are "
        "public. The cut-off is in Settings; without one there is a single track."
    )
    list_display = [
        sortable("name", "Resource"),
        column("reference", "Reference"),
        column("team", "Team"),
        sortable("posted_at", "Posted"),
        "counts_as",
    ]
    list_select_related = ["team", "challenge__resources_due"]
    search_fields = ["name", "reference"]

    @admin.display(description="Counts as")
    def counts_as(self, resource: Resource) -> str:
        verdict = counts_as_public(resource, resource.challenge)
        if verdict:
            return "Public"
        return f"Private. {verdict.reason}"

    @operation("Add a resource", "The cut-off holds for yours too.", form=ResourceForm, on_list=True)
    def add(self, request: OperationRequest, challenge: Challenge) -> str:
        resource = post_resource(request.actor, challenge, request["name"], request["reference"], request.now)
        return f"Added “{resource}”."

    @operation("Edit", "It keeps the time of its posting. Not once a run declares it.", form=ResourceForm)
    def edit(self, request: OperationRequest, resource: Resource) -> str:
        change_resource(request.actor, resource, request.now, name=request["name"], reference=request["reference"])
        return "Saved."

    @operation(
        "Mark proprietary",
        "Every run that declares it moves to the private track.",
        form=ToldReasonForm,
        when=lambda resource: not resource.proprietary,
        danger=True,
    )
    def proprietary(self, request: OperationRequest, resource: Resource) -> str:
        set_proprietary(request.actor, resource, True, request.now, request.reason)
        return f"“{resource}” is proprietary."

    @operation(
        "Mark available",
        "It is public if it was posted before the cut-off.",
        when=lambda resource: resource.proprietary,
    )
    def available(self, request: OperationRequest, resource: Resource) -> str:
        set_proprietary(request.actor, resource, False, request.now, request.reason)
        return f"“{resource}” is no longer proprietary."

    @operation("Remove", "Not once a run declares it. Posted again after the cut-off, it is private.", danger=True)
    def remove(self, request: OperationRequest, resource: Resource) -> str:
        remove_resource(request.actor, resource, request.now, request.reason)
        return f"Removed “{resource}”."
