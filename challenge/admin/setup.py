"""The pages that add, change and delete set-up items, and change a challenge's settings."""

from functools import partial
from typing import Any

from django import forms
from django.db import models, transaction
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern

from challenge.admin.base import Button, ScopedAdmin, dangerous_last
from challenge.admin.fields import LocalTimeField, TextField
from challenge.admin.lists import column
from challenge.admin.operations import OperationRequest, form_arguments, form_page, operation
from challenge.admin.scope import admin_url, challenge_of
from challenge.admin.setup_forms import SetupForm
from challenge.models import Challenge
from challenge.presenters import consequences
from challenge.refusals import Conflict
from challenge.services.effects import Effects
from challenge.services.setup_items import delete_item
from challenge.services.setup_saving import save_setup
from challenge.services.timeline import Edit

# As in the definition file, so that whatever is saved here can be dumped and loaded.
LARGEST_COUNT = 32000


class SetupAdmin(ScopedAdmin):
    """An admin whose row page is a form that changes the set-up."""

    form = SetupForm
    row_template = "admin/form.html"
    sortable_by = ()

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.has_view_permission(request, obj)

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest | None, **kwargs: Any) -> Any:
        """Make a model field's form field with a plain widget. Django's would link out of the challenge."""
        if isinstance(db_field, models.ManyToManyField):
            kwargs["widget"] = forms.CheckboxSelectMultiple
        elif isinstance(db_field, models.DateTimeField):
            kwargs["form_class"] = LocalTimeField
        elif isinstance(db_field, models.TextField):
            kwargs |= {"form_class": TextField, "widget": forms.Textarea({"rows": 6})}
        elif isinstance(db_field, models.PositiveSmallIntegerField):
            kwargs["max_value"] = LARGEST_COUNT
        return db_field.formfield(**kwargs)

    def get_urls(self) -> list[URLPattern]:
        return [self.url("add/", self.row_view, "add"), *super().get_urls()]

    def buttons(self, challenge: Challenge | None, row: models.Model | None = None) -> list[Button]:
        if row is None:
            return [Button(f"Add {self.opts.verbose_name}", admin_url(f"{self.key}-add", challenge))]
        return dangerous_last(super().buttons(challenge, row))

    def url_after(self, challenge: Challenge | None, row: models.Model | None) -> str:
        """Always go back to the list, since a row's own page is its form."""
        return super().url_after(challenge, None)

    def row_view(self, request: HttpRequest, pk: int | None = None) -> HttpResponse:
        """Show the form that changes a row, or with no `pk`, the one that adds a row."""
        context: dict[str, Any]
        if pk is None:
            context = {"title": f"Add {self.opts.verbose_name}", "introduction": self.introduction}
            return self.edit_page(request, None, context)
        row = self.row(request, pk)
        context = {"title": str(row), self.key: row, "buttons": self.buttons(challenge_of(request), row)}
        return self.edit_page(request, row, context | self.row_context(request, row))

    def edit_page(self, request: HttpRequest, row: Any, context: dict[str, Any]) -> HttpResponse:
        """Show the form for a row, or for a new one if `row` is None, and save it on a valid POST."""
        challenge = challenge_of(request)
        if row is None:
            instance = self.model(challenge=challenge)
        else:
            # A copy, since a form writes what was typed into its instance even when it is then refused.
            instance = self.model.objects.get(pk=row.pk)
            context["eyebrow"] = self.opts.verbose_name
        form_class: Any = self.get_form(request, row, change=row is not None)
        form = form_class(*form_arguments(request), instance=instance, challenge=challenge, row=row)
        form.fieldsets = self.get_fieldsets(request, row)
        context["back"] = self.url_after(challenge, row)
        return form_page(self.admin_site, request, form, self.save, context, self.row_template)

    def save(self, request: OperationRequest) -> HttpResponse:
        """Save a valid form. If that moves milestones or affects participants, the organizer is asked first."""
        form: Any = request.form
        row = form.instance
        challenge = request.challenge
        changes = form.changes()
        if form.row is not None and not changes:
            return request.done("Nothing was changed.", self.url_after(challenge, row))
        state_now = form.state()
        state_when_opened = request.http.POST.get("state", state_now)
        if state_when_opened != state_now:
            raise Conflict(
                "changed_meanwhile",
                "This was changed after you opened the page. Open it again to see how; saving again overwrites that.",
            )

        def confirm(edit: Edit, effects: Effects) -> None:
            moves = consequences.of_edit(challenge, edit, request.now)
            others = [*form.consequences, *consequences.of_effects(challenge, effects, request.now)]
            request.confirm("This affects participants" if others else "This moves the timeline", moves + others)

        write = partial(form.write, request)
        edit = save_setup(
            request.actor, challenge, row, request.now, request.reason, changes=changes, write=write, confirm=confirm
        )
        request.warn(edit.warnings)
        saved_challenge = row if isinstance(row, Challenge) else challenge  # Its slug may have changed.
        return request.done(f"Saved “{row}”.", self.url_after(saved_challenge, row))


class SetupItemAdmin(SetupAdmin):
    """The admin of a set-up item, which can also be deleted."""

    def get_list_display(self, request: HttpRequest) -> Any:
        """The columns, with the item's name after its title, since refusals and the definition file go by name."""
        title, *others = super().get_list_display(request)
        return [title, column("name", "Name"), *others]

    @operation("Delete", "This cannot be undone. What runs, downloads or signatures refer to stays.", danger=True)
    def delete(self, request: OperationRequest, item: Any) -> str:
        with transaction.atomic():  # Undoes the deletion if it is not confirmed yet.
            effects = delete_item(request.actor, item, request.now, request.reason)
            request.confirm("This affects participants", consequences.of_effects(item.challenge, effects, request.now))
        return f"Deleted “{item}”."
