"""The outbox: every mail with its state, and sending one again."""

from typing import Any

from django.conf import settings
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from challenge.admin.base import ScopedAdmin
from challenge.admin.forms import PlainForm
from challenge.admin.lists import badge, choice_filter, column, sortable
from challenge.admin.operations import OperationRequest, operation
from challenge.models import Job, Mail
from challenge.policy.mail_retries import needs_retry
from challenge.presenters.requests import now_of, signed_in
from challenge.services.mail_failures import retry_mail

STATE_LABELS = {"queued": "Waiting", "running": "Being sent", "done": "Sent", "failed": "Failed"}


class MailAdmin(ScopedAdmin):
    route = "outbox"
    introduction = "The worker sends each mail, and tries ten times over about four hours before it gives up."
    site_wide = True
    row_template = "admin/mail.html"
    list_display = [
        column("subject", "Subject"),
        sortable("to", "To"),
        sortable("created_at", "Queued"),
        "state",
        column("error", "Last error"),
    ]
    list_filter = [choice_filter("state", "work", lambda challenge: STATE_LABELS.items())]
    search_fields = ["to", "subject"]
    actions = ["retry_selected"]

    @admin.display(ordering="work")
    def state(self, mail: Mail) -> str:
        if mail.work == Job.Work.DONE and settings.MAIL_FOLDER:
            return badge("", "Saved; no mail server")
        return badge(mail.work, STATE_LABELS.get(mail.work, mail.work))

    def row_context(self, request: HttpRequest, row: Mail) -> dict[str, Any]:
        return {"title": row.subject, "state": self.state(row)}

    @admin.action(description="Retry selected mail")
    def retry_selected(self, request: HttpRequest, rows: QuerySet[Mail]) -> None:
        def retry(mail: Mail) -> None:
            retry_mail(signed_in(request), mail, now_of(request))

        self.for_each(request, filter(needs_retry, rows), retry, "Unsent mails queued again")

    @operation("Retry now", "It gets ten new tries.", form=PlainForm, when=needs_retry)
    def retry(self, request: OperationRequest, mail: Mail) -> str:
        retry_mail(request.actor, mail, request.now)
        return "It is queued again."
