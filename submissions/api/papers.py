"""The API's routes for system papers."""

from typing import Any

from django.http import FileResponse, Http404
from django.http.response import HttpResponseBase
from django.urls import path, reverse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from challenge.api.base import ApiView, SignedInView
from challenge.api.files import file_responses, send_file
from challenge.api.serializers import Attachment, FileSerializer, Serializer, Text, VerdictSerializer
from challenge.presenters.requests import arrival_of
from submissions.models import Paper
from submissions.policy import papers as policy
from submissions.presenters.papers import readable_pdf
from submissions.services import papers as services
from submissions.services.paper_files import pack_papers


class PublicPaperSerializer(Serializer):
    id = serializers.IntegerField()
    team = serializers.CharField()
    title = serializers.CharField()
    authors = serializers.CharField()
    link = serializers.CharField(help_text="Empty if it has only a PDF.")
    pdf_url = serializers.SerializerMethodField(help_text="Null if it has no PDF, or that was erased.")

    def get_pdf_url(self, paper: Paper) -> str | None:
        if not paper.has_pdf:
            return None
        return reverse("api-paper-pdf", args=[paper.team.challenge.slug, paper.pk])


class OwnPaperSerializer(PublicPaperSerializer):
    pdf = FileSerializer(allow_null=True)
    code = FileSerializer(allow_null=True)
    may_publish = serializers.BooleanField()
    sent_at = serializers.DateTimeField(help_text="When its first version arrived, which decides if it is in time.")
    replaced_at = serializers.DateTimeField(allow_null=True)
    counts = serializers.SerializerMethodField()
    is_public = serializers.SerializerMethodField()

    @extend_schema_field(VerdictSerializer)
    def get_counts(self, paper: Paper) -> Any:
        return VerdictSerializer(policy.counts(paper)).data

    @extend_schema_field(VerdictSerializer)
    def get_is_public(self, paper: Paper) -> Any:
        return VerdictSerializer(policy.is_public(paper)).data


class PaperChangesSerializer(Serializer):
    title = Text(required=False, max_length=300)
    authors = Text(required=False, max_length=1000)
    link = Text(required=False, allow_blank=True, max_length=500, help_text="Empty removes it.")
    pdf = Attachment(required=False, max_length=255)
    code = Attachment(required=False, max_length=255, help_text="A zip or tar file. It is stored, and never opened.")
    may_publish = serializers.BooleanField(
        required=False, allow_null=True, help_text="Your team agrees that anyone may read the paper."
    )
    remove_pdf = serializers.BooleanField(required=False)
    remove_code = serializers.BooleanField(required=False)


@extend_schema(tags=["Papers"])
class Papers(ApiView):
    @extend_schema("list_papers", summary="The public papers", responses=PublicPaperSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """Those whose teams have agreed to it, by title."""
        return self.paged(PublicPaperSerializer, policy.public_papers(self.person.challenge))


@extend_schema(tags=["Papers"])
class PaperPdf(ApiView):
    @extend_schema("download_paper", summary="A paper's PDF", responses=file_responses("application/octet-stream"))
    def get(self, request: Request, slug: str, pk: int) -> HttpResponseBase:
        """For its team and the organizers, and for anyone if it is public."""
        return send_file(request, readable_pdf(self.person, pk))


@extend_schema(tags=["Papers"])
class AllPapers(SignedInView):
    @extend_schema("download_papers", summary="All papers", responses={(200, "application/zip"): OpenApiTypes.BINARY})
    def get(self, request: Request, slug: str) -> HttpResponseBase:
        """For organizers: every PDF and archive of code, and a table of all papers."""
        return FileResponse(pack_papers(self.person, self.now), as_attachment=True, filename=f"{slug}-papers.zip")


@extend_schema(tags=["Papers"])
class OwnPaperRoute(SignedInView):
    def require_paper(self) -> Paper:
        paper = policy.own_paper(self.person)
        if paper is None:
            raise Http404("Your team has sent no paper.")
        return paper


class OwnPaper(OwnPaperRoute):
    @extend_schema("get_paper", summary="Your team's paper", responses=OwnPaperSerializer)
    def get(self, request: Request, slug: str) -> Response:
        return self.respond(OwnPaperSerializer, self.require_paper())

    @extend_schema(
        "send_paper",
        summary="Send or change it",
        request={"multipart/form-data": PaperChangesSerializer},
        responses=OwnPaperSerializer,
    )
    def post(self, request: Request, slug: str) -> Response:
        """It needs a title, authors, and a PDF or a link. What you leave out stays as it is.

        It counts if its first version arrives before `papers_due_at`. A later one is kept: see `counts`.
        """
        _ = request.data  # Read before the clock, for servers that hand over a body that is still arriving.
        arrival = arrival_of(request)
        policy.can_send_paper(self.person).require()
        changes = services.PaperChanges(**self.body(PaperChangesSerializer))
        return self.respond(OwnPaperSerializer, services.send_paper(self.person, changes, arrival))

    @extend_schema("withdraw_paper", summary="Withdraw it", responses={204: None})
    def delete(self, request: Request, slug: str) -> Response:
        """Its files are deleted, and it no longer counts."""
        self.require_paper()
        services.withdraw_paper(self.person, self.now)
        return Response(status=204)

    def cannot_wait(self) -> bool:
        """Let a team's first paper past the rate limit, since waiting could make it late."""
        is_first = self.request.method == "POST" and policy.own_paper(self.person) is None
        return is_first and bool(policy.can_send_paper(self.person))


class Consent(OwnPaperRoute):
    @extend_schema("make_paper_private", summary="Take your consent back", responses={200: OwnPaperSerializer})
    def delete(self, request: Request, slug: str) -> Response:
        """The paper is private at once, and still counts. This works in an archived challenge too."""
        self.require_paper()
        return self.respond(OwnPaperSerializer, services.take_consent_back(self.person, self.now))


urlpatterns = [
    path("papers/", Papers.as_view(), name="api-papers"),
    path("papers.zip", AllPapers.as_view(), name="api-papers-zip"),
    path("papers/<int:pk>/pdf/", PaperPdf.as_view(), name="api-paper-pdf"),
    path("paper/", OwnPaper.as_view(), name="api-paper"),
    path("paper/consent/", Consent.as_view(), name="api-paper-consent"),
]
