"""The base class of every model's admin: a list, a page for each row, and operations."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, ClassVar, NamedTuple

from django.contrib import admin, messages
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.contrib.admin.templatetags.admin_list import result_list
from django.contrib.admin.views.main import ChangeList
from django.core.exceptions import BadRequest
from django.core.paginator import Page
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.template.loader import render_to_string
from django.urls import URLPattern, path
from django.utils.text import capfirst

from challenge.admin.operations import Operation, OperationRequest, form_arguments, form_page
from challenge.admin.scope import View, admin_url, scope_of
from challenge.admin.site import OrganizerSite
from challenge.models import Challenge, Role
from challenge.refusals import Refusal


class Button(NamedTuple):
    """A link that looks like a button. `danger` marks one whose operation does harm."""

    label: str
    url: str
    danger: bool = False


def dangerous_last(buttons: list[Button]) -> list[Button]:
    return sorted(buttons, key=lambda button: button.danger)


class ScopedChangeList(ChangeList):
    """Django's list of rows, with links that stay inside the challenge. `admin/list.html` shows it."""

    def __init__(self, request: HttpRequest, *args: Any, **kwargs: Any) -> None:
        self.challenge = scope_of(request)
        super().__init__(request, *args, **kwargs)

    def url_for_result(self, result: Model) -> str:
        return admin_url(str(self.opts.model_name), self.challenge, result.pk)

    def table(self) -> dict[str, Any]:
        """The headers and cells, as Django's own template gets them."""
        return dict(result_list(self))

    def page(self) -> "Page[Any] | None":
        """The page that is shown, or None if all rows are."""
        if len(self.result_list) < self.result_count:
            return self.paginator.get_page(self.page_num)
        return None


class ScopedAdmin(admin.ModelAdmin):
    """A list of one challenge's rows, a page for each, and their operations. It changes nothing by itself.

    For a release, the URLs are named `release-list`, `release`, and `release-retract` for an operation.
    """

    admin_site: OrganizerSite
    #: The first segment of its URLs, such as "releases".
    route: str
    heading = ""
    introduction = ""
    #: The lookup that leads from a row to its challenge.
    challenge_path = "challenge"
    roles: tuple[str, ...] = (Role.Kind.ORGANIZER,)
    #: Where its pages are mounted: inside each challenge, site-wide, or both.
    in_challenge = True
    site_wide = False
    #: The template of one row's page. Without it, a row's operations stand in the list.
    row_template = ""

    change_list_template = "admin/list.html"
    list_per_page = 50
    list_select_related: ClassVar[Any] = ()
    preserve_filters = False
    show_facets = admin.ShowFacets.NEVER
    show_full_result_count = False
    empty_value_display = "–"

    @property
    def key(self) -> str:
        """The model's name, which starts the names of its URLs and names the row in its template."""
        return str(self.opts.model_name)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        """The challenge's rows, or all rows on a site-wide page."""
        rows = super().get_queryset(request)
        challenge = scope_of(request)
        if challenge is None:
            return rows
        return rows.filter(**{self.challenge_path: challenge})

    def row(self, request: HttpRequest, pk: int) -> Any:
        """The row with this id. One of another challenge is a 404."""
        return get_object_or_404(self.get_queryset(request), pk=pk)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return True  # `scoped` has admitted the person, and `get_queryset` bounds what they see.

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        """Allow only the declared filters: `?body__contains=` would spell out a secret letter by letter."""
        declared = [getattr(list_filter, "parameter_name", None) for list_filter in self.list_filter]
        return lookup in declared

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[ChangeList]:
        return ScopedChangeList

    def get_list_display(self, request: HttpRequest) -> Any:
        """The columns. Rows without a page of their own get one more, with the buttons of their operations."""
        has_row_operations = any(not operation.on_list for operation in self.operations().values())
        if self.row_template or not has_row_operations:
            return self.list_display

        @admin.display(description="Actions")
        def row_actions(row: Model) -> str:
            buttons = self.buttons(scope_of(request), row)
            return render_to_string("admin/parts/buttons.html", {"buttons": buttons, "about": row})

        return [*self.list_display, row_actions]

    def get_list_display_links(self, request: HttpRequest, list_display: Any) -> Any:
        """Link the first column to the row's page, if there is one."""
        return list_display[:1] if self.row_template else None

    def get_urls(self) -> list[URLPattern]:
        pages = [self.url("", self.changelist_view, "list")]
        if self.row_template:
            pages.append(self.url("<int:pk>/", self.row_view))
        return pages + self.operation_urls()

    def url(self, route: str, view: View, name: str = "") -> URLPattern:
        """A guarded URL pattern that is named after the model, such as `release-list`."""
        full_name = f"{self.key}-{name}" if name else self.key
        return path(route, self.admin_site.guarded(view, *self.roles), name=full_name)

    def operation_urls(self) -> list[URLPattern]:
        patterns = []
        for name, operation in self.operations().items():
            route = f"{name}/" if operation.on_list else f"<int:pk>/{name}/"
            patterns.append(self.url(route, partial(self.operation_view, name=name), name))
        return patterns

    def operations(self) -> dict[str, Operation]:
        """The methods marked with `@operation`, by their name in URLs, in the order of their definition."""
        members: dict[str, Any] = {}
        for owner in reversed(type(self).__mro__):  # Base classes first, so that an override wins.
            members.update(vars(owner))
        operations = {}
        for name, member in members.items():
            operation = getattr(member, "operation", None)
            if isinstance(operation, Operation):
                operations[name.replace("_", "-")] = operation
        return operations

    def buttons(self, challenge: Challenge | None, row: Model | None = None) -> list[Button]:
        """A button for each operation that applies to the row, or with no row, to the list."""
        for_list = row is None
        url_args = [] if row is None else [row.pk]
        buttons = []
        for name, operation in self.operations().items():
            if operation.on_list == for_list and operation.when(row or challenge):
                url = admin_url(f"{self.key}-{name}", challenge, *url_args)
                buttons.append(Button(operation.label, url, operation.danger))
        return buttons

    def url_after(self, challenge: Challenge | None, row: Model | None) -> str:
        """Where to go after an operation: the row's page if it has one, or else the list."""
        if row is not None and self.row_template:
            return admin_url(self.key, challenge, row.pk)
        return admin_url(f"{self.key}-list", challenge)

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        context = {
            "title": self.heading or capfirst(self.opts.verbose_name_plural),
            "introduction": self.introduction,
            "buttons": self.buttons(scope_of(request)),
            "bulk_actions": self.get_action_choices(request, []),
        }
        return super().changelist_view(request, context | (extra_context or {}))

    def response_action(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        """Run a bulk action. Ids that are not numbers are refused first, since Django would fail on them."""
        if not all(pk.isdecimal() for pk in request.POST.getlist(ACTION_CHECKBOX_NAME)):
            raise BadRequest("A selected row has no number.")
        return super().response_action(request, *args, **kwargs)

    def row_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        """Show one row's page."""
        row = self.row(request, pk)
        context = {"title": str(row), self.key: row, "buttons": self.buttons(scope_of(request), row)}
        return self.admin_site.page(request, self.row_template, context | self.row_context(request, row))

    def row_context(self, request: HttpRequest, row: Any) -> dict[str, Any]:
        """What a subclass adds to the context of a row's page."""
        return {}

    def operation_view(self, request: HttpRequest, name: str, pk: int | None = None) -> HttpResponse:
        """Show an operation's form, and on a valid POST call its method."""
        operation = self.operations()[name]
        method = getattr(self, name.replace("-", "_"))
        challenge = scope_of(request)
        row = None if pk is None else self.row(request, pk)
        back = self.url_after(challenge, row)

        def perform(request: OperationRequest) -> HttpResponse:
            outcome: str | HttpResponse = method(request, row or challenge)
            if isinstance(outcome, str):
                return request.done(outcome, back)
            return outcome

        # A link may choose a team or a task in advance.
        initial = {key: value for key, value in request.GET.items() if key in ("team", "task")}
        form = operation.form(*form_arguments(request), challenge=challenge, row=row, initial=initial)
        context = {
            "title": operation.label,
            "introduction": operation.explanation,
            "about": row,
            "operation": operation,
            "back": back,
        }
        if request.method != "POST" and not operation.when(row or challenge):
            context["notice"] = "This does not apply as things now stand. Someone may have got here before you."
        return form_page(self.admin_site, request, form, perform, context)

    def for_each(self, request: HttpRequest, rows: Iterable[Any], service: Callable[[Any], None], done: str) -> None:
        """Call a service on each row, and report the count after `done`. One refusal does not stop the rest."""
        count = 0
        for row in rows:
            try:
                service(row)
                count += 1
            except Refusal as refusal:
                messages.error(request, f"{row}: {refusal.detail}")
        level = messages.SUCCESS if count else messages.WARNING
        messages.add_message(request, level, f"{done}: {count}.")
