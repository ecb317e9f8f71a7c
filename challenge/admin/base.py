from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, ClassVar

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

from challenge.admin.operations import Operation, OperationRequest, form_page, posted
from challenge.admin.scope import View, admin_url, scope_of
from challenge.admin.site import OrganizerSite
from challenge.models import Challenge, Role
from challenge.refusals import Refusal

# A label, an address, and whether it does harm.
Button = tuple[str, str, bool]


class ScopedChangeList(ChangeList):
    def __init__(self, request: HttpRequest, *args: Any, **kwargs: Any) -> None:
        self.challenge = scope_of(request)
        super().__init__(request, *args, **kwargs)

    def url_for_result(self, result: Model) -> str:
        return admin_url(str(self.opts.model_name), self.challenge, result.pk)

    def table(self) -> dict[str, Any]:
        return dict(result_list(self))

    def page(self) -> "Page[Any] | None":
        return self.paginator.get_page(self.page_num) if len(self.result_list) < self.result_count else None


class ScopedAdmin(admin.ModelAdmin):
    """A list of one challenge's rows, a page for each, and their operations. It changes nothing by itself.

    For a release, the addresses are named `release-list`, `release`, and `release-retract` for an operation.
    """

    admin_site: OrganizerSite
    route: str
    heading = ""
    introduction = ""
    #: The way from a row to its challenge.
    challenge_path = "challenge"
    roles: tuple[str, ...] = (Role.Kind.ORGANIZER,)
    in_challenge, site_wide = True, False
    #: The page of one row. Without it, a row's operations stand in the list.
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
        return str(self.opts.model_name)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        rows, challenge = super().get_queryset(request), scope_of(request)
        return rows.filter(**{self.challenge_path: challenge}) if challenge else rows

    def row(self, request: HttpRequest, pk: int) -> Any:
        return get_object_or_404(self.get_queryset(request), pk=pk)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return True  # `scoped` has admitted the person, and `get_queryset` bounds what they see.

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        """Only the declared filters: `?body__contains=` would spell out a secret letter by letter."""
        return lookup in [getattr(each, "parameter_name", None) for each in self.list_filter]

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[ChangeList]:
        return ScopedChangeList

    def get_list_display(self, request: HttpRequest) -> Any:
        if self.row_template or not any(not each.on_list for each in self.operations().values()):
            return self.list_display

        @admin.display(description="Actions")
        def row_actions(row: Model) -> str:
            buttons = self.buttons(scope_of(request), row)
            return render_to_string("admin/parts/buttons.html", {"buttons": buttons, "about": row})

        return [*self.list_display, row_actions]

    def get_list_display_links(self, request: HttpRequest, list_display: Any) -> Any:
        return list_display[:1] if self.row_template else None

    def get_urls(self) -> list[URLPattern]:
        pages = [self.url("", self.changelist_view, "list")]
        if self.row_template:
            pages.append(self.url("<int:pk>/", self.row_view))
        return pages + self.operation_urls()

    def url(self, route: str, view: View, name: str = "") -> URLPattern:
        return path(route, self.admin_site.guarded(view, *self.roles), name=f"{self.key}-{name}".rstrip("-"))

    def operation_urls(self) -> list[URLPattern]:
        return [
            self.url(f"{'' if each.on_list else '<int:pk>/'}{name}/", partial(self.operation_view, name=name), name)
            for name, each in self.operations().items()
        ]

    def operations(self) -> dict[str, Operation]:
        members = {name: member for owner in reversed(type(self).__mro__) for name, member in vars(owner).items()}
        marked = {name: getattr(member, "operation", None) for name, member in members.items()}
        return {name.replace("_", "-"): each for name, each in marked.items() if isinstance(each, Operation)}

    def buttons(self, challenge: Challenge | None, row: Model | None = None) -> list[Button]:
        """The operations on a row, or with none those of the list."""
        return [
            (each.label, admin_url(f"{self.key}-{name}", challenge, *([row.pk] if row else [])), each.danger)
            for name, each in self.operations().items()
            if each.on_list == (row is None) and each.when(row or challenge)
        ]

    def url_after(self, challenge: Challenge | None, row: Model | None) -> str:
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
        if not all(pk.isdecimal() for pk in request.POST.getlist(ACTION_CHECKBOX_NAME)):
            raise BadRequest("A selected row has no number.")
        return super().response_action(request, *args, **kwargs)

    def row_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        row = self.row(request, pk)
        context = {"title": str(row), self.key: row, "buttons": self.buttons(scope_of(request), row)}
        return self.admin_site.page(request, self.row_template, context | self.row_context(request, row))

    def row_context(self, request: HttpRequest, row: Any) -> dict[str, Any]:
        return {}

    def operation_view(self, request: HttpRequest, name: str, pk: int | None = None) -> HttpResponse:
        operation, challenge = self.operations()[name], scope_of(request)
        row = None if pk is None else self.row(request, pk)
        back = self.url_after(challenge, row)

        def act(request: OperationRequest) -> HttpResponse:
            outcome = getattr(self, name.replace("-", "_"))(request, row or challenge)
            return request.done(outcome, back) if isinstance(outcome, str) else outcome

        # A link may choose a team or a task in advance.
        initial = {key: value for key, value in request.GET.items() if key in ("team", "task")}
        form = operation.form(*posted(request), challenge=challenge, row=row, initial=initial)
        context = {"title": operation.label, "about": row, "operation": operation, "back": back}
        return form_page(self.admin_site, request, form, act, context | {"introduction": operation.explanation})

    def for_each(self, request: HttpRequest, rows: Iterable[Any], service: Callable[[Any], None], done: str) -> None:
        """A bulk action: one row's refusal does not stop the others."""
        count = 0
        for row in rows:
            try:
                service(row)
                count += 1
            except Refusal as refusal:
                messages.error(request, f"{row}: {refusal.detail}")
        messages.add_message(request, messages.SUCCESS if count else messages.WARNING, f"{done}: {count}.")
