"""Routes for the organizers' pages and their images."""

from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import reverse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from challenge.api.base import ApiView
from challenge.api.serializers import Serializer, SetupItemSerializer
from challenge.models import Page, PageImage
from challenge.policy.pages import can_read_page, readable_pages
from challenge.presenters.images import image_of, image_response
from challenge.services.images import MEDIA_TYPES

IMAGE = OpenApiResponse(OpenApiTypes.BINARY, "The image.")


class CitationSerializer(Serializer):
    title = serializers.CharField()
    authors = serializers.ListField(child=serializers.CharField(), help_text="“Family, Given”, or a group's name.")
    venue = serializers.CharField()
    year = serializers.IntegerField(allow_null=True)
    doi = serializers.CharField()
    url = serializers.CharField()


class PageImageSerializer(Serializer):
    name = serializers.CharField(help_text="As the text names it.")
    url = serializers.SerializerMethodField()

    def get_url(self, image: PageImage) -> str:
        return reverse("api-page-image", args=[image.page.challenge.slug, image.page.name, image.name])


class PageSerializer(SetupItemSerializer):
    audience = serializers.CharField(help_text="`public`, or `participants` only.")
    page = serializers.CharField(source="get_absolute_url")


class WholePageSerializer(PageSerializer):
    text = serializers.CharField(help_text="Markdown.")
    images = PageImageSerializer(many=True)


@extend_schema(tags=["Pages"])
class Pages(ApiView):
    @extend_schema("list_pages", summary="The organizers' pages", responses=PageSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """Those that you may read, in the order of their tabs."""
        return self.paged(PageSerializer, readable_pages(self.person))


class PageView(ApiView):
    def page(self) -> Page:
        """The page that the URL names as `name`, if the caller may read it."""
        page = get_object_or_404(self.person.challenge.pages, name=self.kwargs["name"])
        can_read_page(self.person, page).require()
        return page


@extend_schema(tags=["Pages"])
class OnePage(PageView):
    @extend_schema("get_page", summary="One page", responses=WholePageSerializer)
    def get(self, request: Request, slug: str, name: str) -> Response:
        """With its text and images."""
        return self.respond(WholePageSerializer, self.page())


@extend_schema(tags=["Pages"])
class Image(PageView):
    @extend_schema("get_page_image", summary="A page's image", responses={(200, each): IMAGE for each in MEDIA_TYPES})
    def get(self, request: Request, slug: str, name: str, image: str) -> HttpResponseBase:
        """For whoever may read the page."""
        return image_response(request, image_of(self.page(), image))
