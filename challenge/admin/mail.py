from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.text import Truncator

from challenge.admin.base import ScopedAdmin
from challenge.admin.forms import PlainForm, TextField
from challenge.admin.lists import badge, choice_filter, column, sortable
from challenge.admin.operations import OperationRequest, operation
from challenge.models import Announcement, Challenge, Job, Mail
from challenge.presenters.requests import now_of, signed_in
from challenge.services.announcements import announce, take_down
from challenge.services.mail_failures import retry_mail

STATES = {"queued": "Waiting", "running": "Being sent", "done": "Sent", "failed": "Failed"}


class AnnouncementForm(PlainForm):
    title = forms.CharField(max_length=200)
    body = TextField(label="Text", max_length=20000, help_text="Markdown. Quote no notes.")
    audience = forms.ChoiceField(
        label="Who sees it on the site",
        choices=Announcement.Audience.choices,
        initial=Announcement.Audience.PARTICIPANTS,
        widget=forms.RadioSelect,
    )
    by_mail = forms.BooleanField(
        label="Mail it too",
        required=False,
        initial=True,
        help_text="To the members of approved teams; if it is for everyone, also to teams that await approval.",
    )


class AnnouncementAdmin(ScopedAdmin):
    route = "announcements"
    introduction = "They stand at the top of the challenge's page."
    list_display = [column("title", "Title"), "text", "audience", column("created_at", "Posted")]
    sortable_by = ()

    @admin.display
    def text(self, announcement: Announcement) -> str:
        return Truncator(announcement.body).chars(200)

    @operation("Announce", "Mail cannot be called back, so read it over.", form=AnnouncementForm, on_list=True)
    def post(self, request: OperationRequest, challenge: Challenge) -> str:
        mailed = announce(request.actor, challenge, now=request.now, **request.form.cleaned_data)
        return f"Announced. Mails queued: {mailed}."

    @operation("Take down", "It leaves the site. Mail that was sent stays sent.", danger=True)
    def remove(self, request: OperationRequest, announcement: Announcement) -> str:
        take_down(request.actor, announcement, request.now, request.reason)
        return f"Took down “{announcement}”."


def _can_retry(mail: Mail) -> bool:
    return mail.work == Job.Work.FAILED or (mail.work == Job.Work.QUEUED and bool(mail.error))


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
    list_filter = [choice_filter("state", "work", lambda challenge: STATES.items())]
    search_fields = ["to", "subject"]
    actions = ["retry_selected"]

    @admin.display(ordering="work")
    def state(self, mail: Mail) -> str:
        if mail.work == Job.Work.DONE and settings.MAIL_FOLDER:
            return badge("", "Saved; no mail server")
        return badge(mail.work, STATES.get(mail.work, mail.work))

    def row_context(self, request: HttpRequest, row: Mail) -> dict[str, Any]:
        return {"title": row.subject, "state": self.state(row)}

    @admin.action(description="Retry selected mail")
    def retry_selected(self, request: HttpRequest, rows: QuerySet[Mail]) -> None:
        def retry(mail: Mail) -> None:
            retry_mail(signed_in(request), mail, now_of(request))

        self.for_each(request, filter(_can_retry, rows), retry, "Unsent mails queued again")

    @operation("Retry now", "It gets ten new tries.", form=PlainForm, when=_can_retry)
    def retry(self, request: OperationRequest, mail: Mail) -> str:
        retry_mail(request.actor, mail, request.now)
        return "It is queued again."
