"""Adds a dataset with its first file."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import IO

from django.urls import reverse
from django.utils import timezone

import scoring
from challenge.models import Agreement, Dataset, DatasetJob, User
from challenge.refusals import Conflict
from challenge.services.dataset_jobs import Outcome
from challenge.services.datasets import use_version
from challenge.services.new_versions import add_version, prepared_version
from challenge.services.setup_saving import save_setup
from challenge.services.timeline import Edit


def add_dataset(
    actor: User,
    dataset: Dataset,
    agreements: Iterable[Agreement],
    file_name: str,
    content: IO[bytes],
    declaration: scoring.Declaration,
    now: datetime,
    reason: str,
    changes: Sequence[str],
) -> Edit:
    """Read the file, and save the unsaved dataset with it. `changes` describes the dataset for the audit log."""
    with prepared_version(dataset, file_name, content, declaration) as prepared:

        def write() -> None:
            dataset.current = None
            dataset.save()
            dataset.agreements.set(agreements)
            use_version(add_version(dataset, prepared, now), now)

        return save_setup(
            actor,
            dataset.challenge,
            dataset,
            now,
            reason,
            changes=changes,
            write=write,
            confirm=lambda edit, effects: None,
        )


def add_in_worker(job: DatasetJob) -> Outcome:
    """Add the dataset that a job describes. Stored jobs hold this function's path, so it must not move."""
    arguments = job.arguments
    dataset = Dataset(challenge=job.challenge, **arguments["fields"])
    agreements = job.challenge.agreements.filter(pk__in=arguments["agreements"])
    if len(agreements) != len(arguments["agreements"]):
        raise Conflict("changed_meanwhile", "One of its agreements was deleted meanwhile. Add the dataset again.")
    declaration = scoring.Declaration.from_json(arguments["declaration"])
    assert job.file is not None
    with job.file.open() as content:
        edit = add_dataset(
            job.actor,
            dataset,
            agreements,
            job.file.name,
            content,
            declaration,
            timezone.now(),
            arguments["reason"],
            arguments["changes"],
        )
    parts_page = reverse("admin:dataset-parts", args=[job.challenge.slug, dataset.pk])
    return Outcome(f"Saved “{dataset}”.", parts_page, edit.warnings)
