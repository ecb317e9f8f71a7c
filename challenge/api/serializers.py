"""Fields and serializers that several routes share."""

from typing import Any

from rest_framework import serializers

from challenge.refusals import Verdict

Serializer = serializers.Serializer[Any]


class Text(serializers.CharField):
    """Text in a request. DRF's own field would take a JSON number too."""

    default_error_messages = {"invalid": "Send it as text."}

    def to_internal_value(self, data: Any) -> str:
        if not isinstance(data, str):
            self.fail("invalid")
        return super().to_internal_value(data)


class Attachment(serializers.FileField):
    default_error_messages = dict.fromkeys(["required", "invalid"], "Attach it as a file in a multipart form.")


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


class SetupItemSerializer(Serializer):
    name = serializers.CharField(help_text="As it stands in addresses.")
    title = serializers.CharField(source="__str__")
