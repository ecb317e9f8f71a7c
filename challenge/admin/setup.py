"""Adding, changing and deleting the parts of a challenge, always inside `editing`."""

import hashlib
from collections.abc import Sequence
from typing import Any

from django import forms
from django.db import IntegrityError, models, transaction
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern

from challenge.admin.base import Button, ScopedAdmin
from challenge.admin.forms import InScope, LocalTimeField, TextField, reason_field
from challenge.admin.operations import OperationRequest, form_page, operation, posted
from challenge.admin.scope import admin_url, challenge_of
from challenge.models import Challenge
from challenge.policy.setup_items import can_edit_setup
from challenge.presenters.timeline import moments
from challenge.refusals import Conflict
from challenge.services.setup_items import delete_item
from challenge.services.timeline import Move, editing

LOGGED_LENGTH = 80
# As in the definition file, so that whatever is saved here can be dumped and loaded.
LARGEST_COUNT = 32000


class SetupForm(InScope, forms.ModelForm):
    """`row` is None while adding."""

    fieldsets: Any = ()
    #: Runs refer to some parts by name, which then has to stay.
    runs_use_the_name = False

    def prepare(self) -> None:
        running = self.row is not None and self.challenge.status != Challenge.Status.DRAFT
        help_text = "Kept in the audit log."
        if self.instance._meta.model_name in ("challenge", "milestone", "task"):
            help_text += " If a deadline moves, participants are mailed this reason."
        self.fields["reason"] = reason_field(help_text, required=running)
        if self.row and self.runs_use_the_name and self.challenge.tasks.exclude(first_run_at=None).exists():
            self.fields["name"].disabled = True
            self.fields["name"].help_text = "Runs refer to this name, so it stays. You can change the title."

    def sections(self) -> Sequence[tuple[str, Sequence[str]]]:
        return [(title or "", options["fields"]) for title, options in self.fieldsets]

    def state(self) -> str:
        """A digest of what the form shows before anything is typed."""
        shown = [field.prepare_value(self[name].initial) for name, field in self.fields.items()]
        return hashlib.sha256(repr([self.challenge.timezone, shown]).encode()).hexdigest()

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        others = type(self.instance).objects.filter(challenge=self.challenge).exclude(pk=self.instance.pk)
        if others.filter(name=name).exists():
            raise forms.ValidationError(f"Another {self.instance._meta.verbose_name} has this name. Choose a new one.")
        return name

    def write(self, request: OperationRequest) -> None:
        """Only what the form holds, so that nothing that a worker or a colleague wrote meanwhile is undone."""
        row = self.save(commit=False)
        columns = [field.name for field in row._meta.concrete_fields if field.editable and not field.primary_key]
        row.save(update_fields=None if self.row is None else [name for name in columns if name != "status"])
        self.save_m2m()

    def changes(self) -> list[str]:
        """For the audit log: each changed field, with its new value where that is short."""
        lines = []
        for name in self.changed_data:
            value = self.cleaned_data.get(name)
            if hasattr(value, "tzinfo"):
                value = self.challenge.local(value)  # type: ignore[arg-type]
            text = ", ".join(map(str, value)) if isinstance(value, list | models.QuerySet) else str(value)
            shown = "(empty)" if value in (None, "") else text if len(text) <= LOGGED_LENGTH else "(changed)"
            lines += [f"{self.fields[name].label}: {shown}"] if name != "reason" else []
        return lines


class SetupAdmin(ScopedAdmin):
    form = SetupForm
    row_template = "admin/form.html"
    sortable_by = ()

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.has_view_permission(request, obj)

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest | None, **kwargs: Any) -> Any:
        """Plain widgets: the admin's own link to pages outside the challenge."""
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
        add = (f"Add {self.opts.verbose_name}", admin_url(f"{self.key}-add", challenge), False)
        return sorted(super().buttons(challenge, row), key=lambda button: button[2]) if row else [add]

    def url_after(self, challenge: Challenge | None, row: models.Model | None) -> str:
        return super().url_after(challenge, None)

    def row_view(self, request: HttpRequest, pk: int | None = None) -> HttpResponse:
        challenge, row = challenge_of(request), None if pk is None else self.row(request, pk)
        context: dict[str, Any] = {"title": f"Add {self.opts.verbose_name}", "introduction": self.introduction}
        if row is not None:
            context = {"title": str(row), self.key: row, "buttons": self.buttons(challenge, row)}
            context |= self.row_context(request, row)
        return self.edit_page(request, row, context)

    def edit_page(self, request: HttpRequest, row: Any, context: dict[str, Any]) -> HttpResponse:
        challenge = challenge_of(request)
        # A copy, since a form writes what was typed into its instance even when it is then refused.
        instance = self.model.objects.get(pk=row.pk) if row else self.model(challenge=challenge)
        form_class: Any = self.get_form(request, row, change=row is not None)
        form = form_class(*posted(request), instance=instance, challenge=challenge, row=row)
        form.fieldsets = self.get_fieldsets(request, row)
        context |= {"back": self.url_after(challenge, row), "eyebrow": self.opts.verbose_name if row else ""}
        return form_page(self.admin_site, request, form, self.save, context, self.row_template)

    def save(self, request: OperationRequest) -> HttpResponse:
        form: Any = request.form
        row, changes = form.instance, form.changes()
        if form.row is not None and not changes:
            return request.done("Nothing was changed.", self.url_after(request.challenge, row))
        if request.http.POST.get("state", form.state()) != form.state():
            raise Conflict(
                "changed_meanwhile",
                "This was changed after you opened the page. Open it again to see how; saving again overwrites that.",
            )
        action = f"{self.opts.verbose_name} {'changed' if form.row else 'added'}"
        try:
            with transaction.atomic():
                with editing(request.actor, request.challenge, request.now, action, request.reason) as edit:
                    if not isinstance(row, Challenge):
                        can_edit_setup(request.challenge).require()
                    form.write(request)
                    edit.subject = "\n".join([getattr(row, "name", None) or row.slug, *changes])
                request.confirm("This moves the timeline", _consequences(request, edit.moves, edit.warnings))
        except IntegrityError:
            raise Conflict("name_taken", "That name has just been taken. Choose another.") from None
        request.warn(edit.warnings)
        return request.done(
            f"Saved “{row}”.", self.url_after(row if isinstance(row, Challenge) else request.challenge, row)
        )


class PartAdmin(SetupAdmin):
    @operation("Delete", "This cannot be undone. What runs, downloads or signatures refer to stays.", danger=True)
    def delete(self, request: OperationRequest, part: Any) -> str:
        delete_item(request.actor, part, request.now, request.reason)
        return f"Deleted “{part}”."


def _consequences(
    request: OperationRequest, moves: Sequence[Move], warnings: Sequence[str]
) -> list[tuple[str, Sequence[str]]]:
    if not moves:
        return []
    challenge = Challenge.objects.get(pk=request.challenge.pk)
    happenings = {moment.milestone.pk: moment.happenings for moment in moments(challenge)}
    consequences: list[tuple[str, Sequence[str]]] = []
    for move in moves:
        lines = [f"{challenge.local(move.before)} → {challenge.local(move.after)}", *happenings[move.milestone.pk]]
        if move.after <= request.now < move.before:
            lines.append("That time has passed, so all this happens at once.")
        consequences.append((str(move.milestone), lines))
    return consequences + ([("Warnings", warnings)] if warnings else [])
