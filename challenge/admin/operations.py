"""Something that an organizer does: a page with a form, one call of a service, and its refusal or its outcome."""

import hashlib
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any, TypeVar

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from challenge.admin.forms import ReasonForm, ScopedForm
from challenge.admin.scope import challenge_of
from challenge.admin.site import OrganizerSite
from challenge.admin.waiting_forms import GOLD_IS_CHECKED, ONLY_SHOW, restore_kept_files, wait_for_worker
from challenge.models import Challenge
from challenge.presenters.consequences import Consequence
from challenge.presenters.forms import form_status
from challenge.presenters.requests import now_of, signed_in
from challenge.refusals import Invalid, Refusal
from challenge.services.long_checks import LongCheck, refusing_long_checks

Method = TypeVar("Method", bound=Callable[..., Any])


class Unconfirmed(Exception):
    """Raised to show consequences that the organizer must confirm. It undoes the transaction around it.

    The Confirm button posts `digest`, so a confirmation holds only for the consequences that were shown.
    """

    def __init__(self, question: str, consequences: Sequence[Consequence]) -> None:
        self.question = question
        self.consequences = consequences
        self.digest = hashlib.sha256(repr(consequences).encode()).hexdigest()


class OperationRequest:
    """A valid form as a service wants it: who, when, why, and `request["field"]`."""

    def __init__(self, request: HttpRequest, form: ScopedForm) -> None:
        self.http = request
        self.form = form
        self.actor = signed_in(request)
        self.now = now_of(request)
        self.reason: str = form.cleaned_data.get("reason", "")

    def __getitem__(self, field: str) -> Any:
        return self.form.cleaned_data[field]

    @property
    def challenge(self) -> Challenge:
        return challenge_of(self.http)

    def confirm(self, question: str, consequences: Sequence[Consequence]) -> None:
        """Raise `Unconfirmed`, unless there are no consequences or the organizer has confirmed these very ones."""
        file_names = []
        for _field, files in self.http.FILES.lists():
            file_names += [file.name or "" for file in files]
        if consequences and file_names:  # A browser does not keep them for the page that asks.
            consequences = [*consequences, ("Choose these files again before you confirm", sorted(file_names))]
        unconfirmed = Unconfirmed(question, consequences)
        if consequences and self.http.POST.get("confirmed") != unconfirmed.digest:
            raise unconfirmed

    def warn(self, warnings: Sequence[str]) -> None:
        """Show warnings on the next page."""
        for warning in warnings:
            messages.warning(self.http, warning)

    def done(self, message: str, url: str) -> HttpResponse:
        """Redirect to `url`, which then shows the message of success."""
        messages.success(self.http, message)
        return redirect(url)


def form_arguments(request: HttpRequest) -> tuple[Any, ...]:
    """The arguments that bind a form to a POST, and leave it unbound otherwise."""
    if request.method == "POST":
        restore_kept_files(request)
        return request.POST, request.FILES
    return ()


def form_page(
    site: OrganizerSite,
    request: HttpRequest,
    form: ScopedForm,
    perform: Callable[[OperationRequest], HttpResponse],
    context: dict[str, Any],
    template: str = "admin/form.html",
) -> HttpResponse:
    """Show a form, or if it is valid, return what `perform` does with it.

    A refusal, or a request for confirmation, comes back on the same page with all that was typed. A form that needs
    a large gold checked waits for the worker first.
    """
    if form.is_valid() and ONLY_SHOW not in request.POST:
        can_wait = form.waits_for_large_gold and GOLD_IS_CHECKED not in request.POST
        try:
            with refusing_long_checks() if can_wait else nullcontext():
                return perform(OperationRequest(request, form))
        except LongCheck as check:
            return wait_for_worker(request, check)
        except Invalid as invalid:
            for cause in invalid.causes:
                form.add_error(None, cause)
        except Refusal as refusal:
            form.add_error(None, refusal.detail)
        except Unconfirmed as unconfirmed:
            context["asked"] = unconfirmed
    if request.method != "HEAD":
        form.on_shown(signed_in(request), now_of(request))
    return site.page(request, template, {"form": form, **context}, form_status(form))


@dataclass(frozen=True)
class Operation:
    """What `@operation` records about a method."""

    label: str
    explanation: str
    form: type[ScopedForm]
    when: Callable[[Any], object]
    on_list: bool
    danger: bool


def operation(
    label: str,
    explanation: str,
    *,
    form: type[ScopedForm] = ReasonForm,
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
