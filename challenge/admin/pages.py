"""The organizers' own pages: writing one, its images, and its preview."""

import base64
from typing import IO, Any

from django import forms
from django.contrib import admin
from django.db.models import Max
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import URLPattern

from challenge.admin.fields import FilesField
from challenge.admin.lists import column
from challenge.admin.operations import OperationRequest
from challenge.admin.scope import challenge_of
from challenge.admin.setup import SetupItemAdmin
from challenge.admin.setup_forms import SetupForm
from challenge.markup import page_html
from challenge.models import Page
from challenge.policy.users import Person
from challenge.presenters.forms import posted_id
from challenge.refusals import Invalid
from challenge.services.images import MEDIA_TYPES, checked_image_name, media_type
from challenge.services.pages import add_images, check_page, text_faults
from challenge.services.setup_items import delete_unused_files


class PageForm(SetupForm):
    new_images = FilesField(
        label="Add images",
        required=False,
        max_length=255,
        help_text="PNG, JPEG, GIF or WebP. The text shows one with ![What it shows](figure.png). "
        "A file replaces an image of the same name.",
    )
    old_images = forms.MultipleChoiceField(label="Remove images", required=False, widget=forms.CheckboxSelectMultiple)

    def prepare(self) -> None:
        super().prepare()
        self.fields["reason"].required = False
        self.fields["name"].help_text = "Used in its address and in the definition file, such as call."
        self.fields["text"].widget.attrs["rows"] = 18
        self.fields["new_images"].widget.attrs["accept"] = ",".join(MEDIA_TYPES)
        names = []
        if self.row:
            names = [image.name for image in self.row.images.all()]
        else:
            last_position = self.challenge.pages.aggregate(last=Max("position"))["last"] or 0
            self.initial["position"] = last_position + 1
        if names:
            old_images: Any = self.fields["old_images"]
            old_images.choices = [(name, name) for name in names]
        else:
            del self.fields["old_images"]

    def write(self, request: OperationRequest) -> None:
        super().write(request)
        self.instance.images.filter(name__in=self.cleaned_data.get("old_images", [])).delete()
        add_images(self.instance, [(upload.name, upload.file) for upload in request["new_images"]])
        check_page(self.instance)
        delete_unused_files(self.challenge)
        if self.row and self.instance.is_public and not self.row.is_public:
            self.consequences = [("Anyone can then see", ["The page's text and all its images."])]


class PageAdmin(SetupItemAdmin):
    route = "pages"
    introduction = "Your own pages, such as the call for participation. Each has a tab beside the overview."
    list_display = ["page", "who_sees_it", column("images", "Images")]
    form = PageForm
    fieldsets = [(None, {"fields": ["name", "title", "text", "new_images", "old_images", "audience", "position"]})]
    row_template = "admin/page.html"

    @admin.display
    def page(self, page: Page) -> str:
        return str(page)

    @admin.display
    def who_sees_it(self, page: Page) -> str:
        return page.get_audience_display()

    def get_urls(self) -> list[URLPattern]:
        return [*super().get_urls(), self.url("preview/", self.preview, "preview")]

    def preview(self, request: HttpRequest) -> HttpResponse:
        """Show the page that the posted form would make, with the images just chosen. Nothing is stored."""
        challenge = challenge_of(request)
        typed = request.POST
        page = Page(name=typed.get("name", ""), title=typed.get("title", ""), audience=typed.get("audience", ""))
        text = typed.get("text", "")
        image_urls, faults = _previewed_images(request)
        context = {
            "challenge": challenge,
            "person": Person.of(request.user, challenge),
            "shown_page": page,
            "html": page_html(text, image_urls),
            "is_preview": True,
            "faults": faults + text_faults(text, image_urls),
        }
        return render(request, "challenge/page.html", context)


def _previewed_images(request: HttpRequest) -> tuple[dict[str, str], list[str]]:
    """Return the URL of each image that the posted page would have, by name, and what is wrong with the new ones."""
    stored_page = challenge_of(request).pages.filter(pk=posted_id(request, "page")).first()
    image_urls = stored_page.image_urls() if stored_page else {}
    for name in request.POST.getlist("old_images"):
        image_urls.pop(name, None)
    faults = []
    for upload in request.FILES.getlist("new_images"):
        try:
            name = checked_image_name(upload.name or "", upload)
            image_urls[name] = _data_url(upload)
        except Invalid as invalid:
            faults += invalid.causes
    return image_urls, faults


def _data_url(image: IO[bytes]) -> str:
    start = f"data:{media_type(image)};base64,"
    return start + base64.b64encode(image.read()).decode()
