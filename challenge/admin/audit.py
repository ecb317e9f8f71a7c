"""The audit log, of one challenge or of the whole site."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.template.defaultfilters import linebreaksbr

from challenge.admin.base import ScopedAdmin
from challenge.admin.lists import choice_filter, column
from challenge.admin.scope import scope_of
from challenge.models import AuditEntry, Challenge


def _actions(challenge: Challenge | None) -> Any:
    """The filter's choices: each action that occurs in the log."""
    entries = challenge.audit if challenge else AuditEntry.objects
    return entries.order_by("action").values_list("action", "action").distinct()


class AuditAdmin(ScopedAdmin):
    route = "audit"
    introduction = "Who did what, when and why. Nobody can change it here."
    site_wide = True
    list_display = [column("at", "When"), "who", column("action", "Action"), "what", column("reason", "Why")]
    list_select_related = ["actor", "challenge"]
    list_filter = [choice_filter("action", "action", _actions)]
    search_fields = ["subject", "reason", "actor__email"]

    def get_list_display(self, request: HttpRequest) -> Any:
        if scope_of(request):
            return self.list_display
        return [*self.list_display, column("challenge__slug", "Challenge")]

    @admin.display
    def who(self, entry: AuditEntry) -> str:
        return str(entry.actor or "A command or the worker")

    @admin.display
    def what(self, entry: AuditEntry) -> str:
        return linebreaksbr(entry.subject)
