"""New challenges for the admin. Each is a draft, loaded from a definition that the site itself wrote."""

import tempfile
from datetime import date, datetime
from pathlib import Path

from django.urls import reverse
from django.utils import timezone as clock

from challenge.definition.dump import dump
from challenge.definition.load import load
from challenge.definition.reading import read_definition
from challenge.definition.schema import Definition
from challenge.models import Challenge, DatasetJob, User
from challenge.policy.answers import release_exposure
from challenge.policy.roles import can_administer
from challenge.policy.samples import SAMPLE_NOTE
from challenge.refusals import Conflict
from challenge.services.dataset_jobs import Outcome
from challenge.services.timeline import Edit
from challenge.starters import write_starter


def empty(actor: User, slug: str, title: str, timezone: str, now: datetime) -> tuple[Challenge, Edit]:
    """Create a draft that has no milestones, data or tasks yet."""
    return _create(actor, Definition(slug=slug, timezone=timezone), Path(), slug, title, now)


def from_template(
    actor: User, template: str, start: date, slug: str, title: str, timezone: str, now: datetime
) -> tuple[Challenge, Edit]:
    """Create a draft from a starter, with its sample data and a timeline that begins on `start`."""
    with tempfile.TemporaryDirectory() as folder:
        path = write_starter(template, Path(folder), start)
        definition = read_definition(path)
        definition.timezone = timezone
        for dataset in definition.datasets.values():
            dataset.note = SAMPLE_NOTE
        return _create(actor, definition, Path(folder), slug, title, now)


def copy_of(
    actor: User, source: Challenge, start: date, slug: str, title: str, now: datetime
) -> tuple[Challenge, Edit]:
    """Create a draft with another challenge's set-up and data, whose first milestone falls on `start`.

    Every date moves by the same number of days and keeps its time of day.
    """
    with tempfile.TemporaryDirectory() as folder:
        path = dump(source, Path(folder))
        definition = read_definition(path)
        first = source.milestones.first()
        if first:
            days = start - first.at.astimezone(source.zone).date()
            for milestone in definition.milestones.values():
                if isinstance(milestone.at, datetime):
                    milestone.at = milestone.at.replace(tzinfo=None) + days
        warnings = _lift_retractions(source, definition)
        if definition.pages or definition.citation:
            warnings.append("The pages and the citation are copied as they are. See that they still hold.")
        challenge, edit = _create(actor, definition, Path(folder), slug, title, now)
    edit.warnings += warnings
    return challenge, edit


def _lift_retractions(source: Challenge, definition: Definition) -> list[str]:
    """Offer the source's retracted releases again in its copy's definition, and return a warning for each.

    One that would give answers away early stays retracted, or the copy would be refused.
    """
    warnings = []
    tasks = list(source.tasks.with_related())
    for release in source.releases.with_related().exclude(retracted_at=None):
        history = f"Release “{release.name}” was retracted in “{source}” ({release.retraction_reason})."
        not_yet_due = [task for task in tasks if release.at.at < task.due.at]
        if any(release_exposure(release, task).reveals for task in not_yet_due):
            definition.releases[release.name].retracted = "It is not ready yet."
            warnings.append(f"{history} It stays retracted, since it would give answers away early.")
        else:
            definition.releases[release.name].retracted = ""
            warnings.append(f"{history} The copy offers it, so see that the cause is mended.")
    return warnings


def copy_in_worker(job: DatasetJob) -> Outcome:
    """Make the copy that a job describes. Stored jobs hold this function's path, so it must not move."""
    arguments = job.arguments
    start = date.fromisoformat(arguments["start"])
    challenge, edit = copy_of(job.actor, job.challenge, start, arguments["slug"], arguments["title"], clock.now())
    return Outcome(f"Created “{challenge}” as a draft.", reverse("admin:home", args=[challenge.slug]), edit.warnings)


def require_free_slug(slug: str) -> None:
    if Challenge.objects.filter(slug__iexact=slug).exists():
        raise Conflict("slug_taken", f"There is already a challenge “{slug}”. Choose another slug.")


def _create(
    actor: User, definition: Definition, folder: Path, slug: str, title: str, now: datetime
) -> tuple[Challenge, Edit]:
    """Load the definition as a new draft with this slug and title. Only a site administrator may."""
    can_administer(actor).require()
    require_free_slug(slug)
    draft = definition.model_copy(update={"slug": slug, "title": title, "status": "draft"})
    return load(draft, folder, now, actor, is_new=True)
