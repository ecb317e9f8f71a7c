"""Routes for the resource list."""

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from challenge.api.base import SignedInView
from challenge.api.serializers import Serializer, Text
from challenge.models import Resource
from challenge.policy import resources as policy
from challenge.services.resources import change_resource, post_resource, remove_resource


class NewResourceSerializer(Serializer):
    name = Text(max_length=200, help_text="A lexicon, a corpus, a model or a tool.")
    reference = Text(max_length=500, help_text="Where anyone can get it: an address or a citation.")


class ResourceChangeSerializer(Serializer):
    name = Text(max_length=200, required=False)
    reference = Text(max_length=500, required=False)


class ResourceSerializer(Serializer):
    id = serializers.IntegerField(help_text="What a run declares under `resources`.")
    name = serializers.CharField()
    reference = serializers.CharField()
    team = serializers.CharField(allow_null=True, help_text="Who posted it; null for the organizers.")
    posted_at = serializers.DateTimeField()
    public = serializers.SerializerMethodField(help_text="Whether a run that uses it can be in the public track.")
    reason = serializers.SerializerMethodField(help_text="Why it is not public.")

    def get_public(self, resource: Resource) -> bool:
        return bool(policy.counts_as_public(resource, resource.challenge))

    def get_reason(self, resource: Resource) -> str:
        return policy.counts_as_public(resource, resource.challenge).reason


@extend_schema(tags=["Resources"])
class Resources(SignedInView):
    @extend_schema("list_resources", summary="The resource list", responses=ResourceSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """For participants."""
        resources = self.person.challenge.resources.select_related("team")
        policy.can_see_resources(self.person).require()
        return self.paged(ResourceSerializer, resources)

    @extend_schema(
        "post_resource", summary="Post a resource", request=NewResourceSerializer, responses={201: ResourceSerializer}
    )
    def post(self, request: Request, slug: str) -> Response:
        """It counts as public if it is posted before the cut-off."""
        body = self.body(NewResourceSerializer)
        resource = post_resource(self.user, self.person.challenge, now=self.now, **body)
        return self.respond(ResourceSerializer, resource, 201)


@extend_schema(tags=["Resources"])
class OneResource(SignedInView):
    def resource(self) -> Resource:
        """The resource that the URL names as `pk`."""
        return get_object_or_404(self.person.challenge.resources, pk=self.kwargs["pk"])

    @extend_schema(
        "change_resource", summary="Change a resource", request=ResourceChangeSerializer, responses=ResourceSerializer
    )
    def patch(self, request: Request, slug: str, pk: int) -> Response:
        """For the team that posted it, until a run declares it. The cut-off fixes what was posted before it."""
        resource = self.resource()
        fields = {"name": resource.name, "reference": resource.reference}
        fields.update(self.changes(ResourceChangeSerializer))
        return self.respond(ResourceSerializer, change_resource(self.user, resource, self.now, **fields))

    @extend_schema("remove_resource", summary="Remove a resource", responses={204: None})
    def delete(self, request: Request, slug: str, pk: int) -> Response:
        """Whenever you could change it."""
        remove_resource(self.user, self.resource(), self.now)
        return Response(status=204)
