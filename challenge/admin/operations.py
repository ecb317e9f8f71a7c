"""Something that an organizer does: a page with a form, one call of a service, and its refusal or its outcome."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from challenge.admin.forms import InScope, ReasonForm
from challenge.admin.scope import challenge_of
from challenge.admin.site import OrganizerSite
from challenge.models import Challenge
from challenge.presenters.requests import now_of, signed_in
from challenge.refusals import Invalid, Refusal

Method = TypeVar("Method", bound=Callable[..., Any])


class Unconfirmed(Exception):
    """Consequences to show first, each as a heading and its lines. Raising it undoes the transaction around it."""

    def __init__(self, question: str, consequences: Sequence[tuple[str, Sequence[str]]]) -> None:
        self.question, self.consequences = question, consequences
        self.digest = hashlib.sha256(repr(consequences).encode()).hexdigest()


class OperationRequest:
    """A valid form as a service wants it: who, when, why, and `request["field"]`."""

    def __init__(self, request: HttpRequest, form: InScope) -> None:
        self.http, self.form = request, form
        self.actor, self.now = signed_in(request), now_of(request)
        self.reason: str = form.cleaned_data.get("reason", "")

    def __getitem__(self, field: str) -> Any:
        return self.form.cleaned_data[field]

    @property
    def challenge(self) -> Challenge:
        return challenge_of(self.http)

    def confirm(self, question: str, consequences: Sequence[tuple[str, Sequence[str]]]) -> None:
        """Go on only if the organizer has been shown these very consequences."""
        asked = Unconfirmed(question, consequences)
        if consequences and self.http.POST.get("confirmed") != asked.digest:
            raise asked

    def warn(self, warnings: Sequence[str]) -> None:
        for warning in warnings:
            messages.warning(self.http, warning)

    def done(self, message: str, url: str) -> HttpResponse:
        messages.success(self.http, message)
        return redirect(url)


def posted(request: HttpRequest) -> tuple[Any, ...]:
    """The arguments that bind a form to a POST, and leave it unbound otherwise."""
    return (request.POST, request.FILES) if request.method == "POST" else ()


def form_page(
    site: OrganizerSite,
    request: HttpRequest,
    form: InScope,
    act: Callable[[OperationRequest], HttpResponse],
    context: dict[str, Any],
    template: str = "admin/form.html",
) -> HttpResponse:
    """A refusal, or a question, comes back on the same page with all that was typed."""
    if form.is_valid():
        try:
            return act(OperationRequest(request, form))
        except Refusal as refusal:
            for cause in refusal.causes if isinstance(refusal, Invalid) else [refusal.detail]:
                form.add_error(None, cause)
        except Unconfirmed as asked:
            context["asked"] = asked
    return site.page(request, template, {"form": form, **context}, 400 if form.errors else 200)


@dataclass(frozen=True)
class Operation:
    label: str
    explanation: str
    form: type[InScope]
    when: Callable[[Any], object]
    on_list: bool
    danger: bool


def operation(
    label: str,
    explanation: str,
    *,
    form: type[InScope] = ReasonForm,
    when: Callable[[Any], object] = lambda row: True,
    on_list: bool = False,
    danger: bool = False,
) -> Callable[[Method], Method]:
    """Give a `ScopedAdmin` method `(request, row)` a page and a button. It returns a message, or a response of its own.

    With `on_list` the row is the challenge. `when` only hides the button: the service decides.
    """

    def mark(method: Method) -> Method:
        method.operation = Operation(label, explanation, form, when, on_list, danger)  # type: ignore[attr-defined]
        return method

    return mark
