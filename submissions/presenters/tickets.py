"""Tickets: what a sender gets as soon as an upload is safe. Showing one needs no database, on any machine."""

from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.core import signing
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.urls import reverse

from submissions.models import Outcome
from submissions.services.inbox import Arrival

# WSGI keys. The settler sets the first two, and an upload's view leaves its `Receipt` under the third.
SETTLING = "sharedtask.settling"
ACKNOWLEDGED = "sharedtask.acknowledged"
RECEIPT = "sharedtask.receipt"


@dataclass(frozen=True)
class Ticket:
    """The site's signed word that a file arrived at a time. Its text is part of the URL where the outcome appears."""

    arrival: Arrival
    task_name: str
    sha256: str

    @classmethod
    def read(cls, slug: str, task_name: str, text: str) -> "Ticket":
        """Return the ticket that a URL names, or raise `Http404` if this site did not give it out."""
        try:
            key, sha256 = _signer(slug, task_name).unsign(text).split(".")
        except signing.BadSignature:
            raise Http404("No upload has this address. Your team's runs are listed with the task.") from None
        return cls(Arrival.named(f"{key}.{slug}"), task_name, sha256)

    def url(self, route: str) -> str:
        text = _signer(self.arrival.slug, self.task_name).sign(f"{self.arrival.key}.{self.sha256}")
        return reverse(route, args=[self.arrival.slug, self.task_name, text])

    def outcome_for(self, user: Any) -> Outcome | None:
        """Return what came of the upload, or None while it waits. Only its sender finds it."""
        outcome = Outcome.objects.filter(key=self.arrival.key).first()
        if outcome and outcome.user_id != user.pk:
            raise Http404("Only its sender can follow an upload. Your team's runs are listed with the task.")
        return outcome


def _signer(slug: str, task_name: str) -> signing.Signer:
    return signing.Signer(salt=f"ticket/{slug}/{task_name}", sep=".")


def is_from_script(request: HttpRequest) -> bool:
    """Whether the upload form's script made the request."""
    return request.headers.get("X-Requested-With") == "XMLHttpRequest"


def waiting_json(ticket: Ticket, pause: int = 1) -> HttpResponse:
    """The API's 202 for an upload that is safe and not settled yet. Its sender is to ask again in `pause` seconds."""
    url = ticket.url("api-upload")
    received_at = ticket.arrival.at.isoformat().replace("+00:00", "Z")  # As a receipt has it.
    body = {"status": "waiting", "received_at": received_at, "sha256": ticket.sha256, "url": url}
    return JsonResponse(body, status=202, headers={"Location": url, "Retry-After": pause})


def waiting_page(ticket: Ticket, pause: int = 1) -> HttpResponse:
    """The page for an upload that is safe and not settled yet. It reloads itself, without a script."""
    context = {
        "ticket": ticket,
        "task_url": reverse("task", args=[ticket.arrival.slug, ticket.task_name]),
        "site_name": settings.SITE_NAME,
    }
    headers = {"Location": ticket.url("upload"), "Retry-After": pause, "Refresh": pause + 1}
    return HttpResponse(render_to_string("submissions/waiting.html", context), status=202, headers=headers)
