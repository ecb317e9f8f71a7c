"""Announcements: posting and mailing one, and taking it down."""

from django import forms
from django.contrib import admin
from django.utils.text import Truncator

from challenge.admin.base import ScopedAdmin
from challenge.admin.fields import TextField
from challenge.admin.forms import PlainForm
from challenge.admin.lists import column
from challenge.admin.operations import OperationRequest, operation
from challenge.models import Announcement, Challenge
from challenge.services.announcements import announce, take_down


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
