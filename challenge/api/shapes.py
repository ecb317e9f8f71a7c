"""Small parts that several routes' answers share."""

from typing import Any

from rest_framework import serializers

from challenge.refusals import Verdict

Serializer = serializers.Serializer[Any]


class VerdictSerializer(Serializer):
    """Whether you may do something and, if not, why."""

    allowed = serializers.SerializerMethodField()
    code = serializers.CharField(help_text="Empty if allowed.")
    reason = serializers.CharField(help_text="Empty if allowed.")

    def get_allowed(self, verdict: Verdict) -> bool:
        return bool(verdict)


class FileSerializer(Serializer):
    name = serializers.CharField()
    size = serializers.IntegerField(help_text="In bytes.")
    sha256 = serializers.CharField()


class PartSerializer(Serializer):
    name = serializers.CharField(help_text="As it stands in addresses.")
    title = serializers.CharField(source="__str__")
