"""Routes for listing and downloading releases."""

from functools import cached_property

from django.http.response import HttpResponseBase
from django.urls import reverse
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from challenge.api.base import ApiView, SignedInView, get_by_name
from challenge.api.files import file_responses, send_file
from challenge.api.serializers import FileSerializer, Serializer
from challenge.models import Release
from challenge.policy.releases import can_download
from challenge.presenters.files import will_send
from challenge.presenters.offers import Offer, offers
from challenge.presenters.requests import ip_address_of
from challenge.services.releases import start_download


class ReleaseSerializer(Serializer):
    name = serializers.CharField(source="release.name")
    title = serializers.CharField(source="release")
    description = serializers.CharField(source="release.description", help_text="Markdown.")
    kinds = serializers.ListField(source="release.files", child=serializers.CharField(), help_text="Of file.")
    attachments = serializers.ListField(
        child=serializers.CharField(), help_text="Their names; a folder's ends in `/`. Empty while it is locked."
    )
    agreements = serializers.ListField(
        child=serializers.CharField(), help_text="The names of all that it needs: its own and its datasets'."
    )
    opens_at = serializers.DateTimeField(source="release.at.at")
    closes_at = serializers.DateTimeField(
        source="release.closes_at", allow_null=True, help_text="From then on nobody can download it."
    )
    state = serializers.SerializerMethodField(help_text="For you, now.")
    code = serializers.CharField(
        source="verdict.code", help_text="Such as `not_yet`, `closed` or `unsigned`. Empty if available."
    )
    reason = serializers.CharField(source="verdict.reason", help_text="Why it is locked, and what unlocks it.")
    file = FileSerializer(allow_null=True, help_text="Null while it is locked.")
    downloaded = serializers.BooleanField(help_text="Whether you have fetched this version.")
    replaced = serializers.BooleanField(help_text="Whether it has changed since you fetched it.")
    change_notes = serializers.ListField(child=serializers.CharField())
    download = serializers.SerializerMethodField()

    @extend_schema_field(serializers.ChoiceField(["available", "locked"]))
    def get_state(self, offer: Offer) -> str:
        return "available" if offer.verdict else "locked"

    def get_download(self, offer: Offer) -> str:
        return reverse("api-download", args=[offer.release.challenge.slug, offer.release.name])


@extend_schema(tags=["Data"])
class Releases(ApiView):
    @extend_schema("list_releases", summary="The releases", responses=ReleaseSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """In the order in which they open, each with its state for you and the reason."""
        return self.paged(ReleaseSerializer, offers(self.person, self.now))


@extend_schema(tags=["Data"])
class Download(SignedInView):
    @cached_property
    def release(self) -> Release:
        return get_by_name(self.person.challenge.releases.with_related(), self.kwargs["name"])

    def cannot_wait(self) -> bool:
        return bool(can_download(self.person, self.release, self.now))

    @extend_schema("download_release", summary="Download a release", responses=file_responses("application/zip"))
    def get(self, request: Request, slug: str, name: str) -> HttpResponseBase:
        """A zip with a `SHA256SUMS` list. Send `Range` and `If-Range` to resume. Every download is logged."""
        stored = start_download(self.user, self.release, self.now, ip_address_of(request), will_send(request))
        return send_file(request, stored)
