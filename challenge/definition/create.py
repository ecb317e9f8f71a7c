"""New challenges for the admin. Each is a draft, loaded from a definition that the site itself wrote."""

import tempfile
from datetime import date, datetime
from pathlib import Path

from django.db import transaction

from challenge.definition.dump import dump
from challenge.definition.load import load
from challenge.definition.schema import Definition, read_definition
from challenge.models import Challenge, User
from challenge.policy.roles import can_administer
from challenge.refusals import Conflict
from challenge.services.readiness import SAMPLE_NOTE
from challenge.services.timeline import Edit
from challenge.starters import write_starter


def empty(actor: User, slug: str, title: str, timezone: str, now: datetime) -> tuple[Challenge, Edit]:
    return _create(actor, Definition(slug=slug, timezone=timezone), Path(), slug, title, now)


def from_template(
    actor: User, template: str, start: date, slug: str, title: str, timezone: str, now: datetime
) -> tuple[Challenge, Edit]:
    with tempfile.TemporaryDirectory() as folder:
        definition = read_definition(write_starter(template, Path(folder), start))
        definition.timezone = timezone
        for dataset in definition.datasets.values():
            dataset.note = SAMPLE_NOTE
        return _create(actor, definition, Path(folder), slug, title, now)


def copy_of(
    actor: User, source: Challenge, start: date, slug: str, title: str, now: datetime
) -> tuple[Challenge, Edit]:
    """Every date moves by the same number of days and keeps its time of day."""
    with tempfile.TemporaryDirectory() as folder:
        definition = read_definition(dump(source, Path(folder)))
        if first := source.milestones.first():
            days = start - first.at.astimezone(source.zone).date()
            for milestone in definition.milestones.values():
                if isinstance(milestone.at, datetime):
                    milestone.at = milestone.at.replace(tzinfo=None) + days
        return _create(actor, definition, Path(folder), slug, title, now)


@transaction.atomic
def _create(
    actor: User, definition: Definition, folder: Path, slug: str, title: str, now: datetime
) -> tuple[Challenge, Edit]:
    can_administer(actor).require()
    # Loading would otherwise overwrite it.
    if Challenge.objects.filter(slug__iexact=slug).exists():
        raise Conflict("slug_taken", f"There is already a challenge “{slug}”. Choose another slug.")
    return load(definition.model_copy(update={"slug": slug, "title": title, "status": "draft"}), folder, now, actor)
