"""Which of the organizers' notes on new dataset versions a participant may read."""

from challenge.models import DatasetVersion, Download, Release
from challenge.refusals import Verdict


def visible_change_notes(release: Release, can_download: Verdict) -> list[str]:
    """The notes on what changed in a release, given the verdict on whether the reader may download it.

    A note is shown only if the release holds a kind of file that changed: one on corrected gold could give an
    answer away. And only if anyone got an earlier version, so the notes of a draft stay with the organizers.
    """
    if not can_download:
        return []
    notes = []
    for dataset in release.datasets.all():
        version = dataset.version
        changed_in_release = set(version.changed_kinds) & set(release.files)
        if version.note and changed_in_release and _replaces_a_download(version):
            notes.append(version.note)
    return notes


def _replaces_a_download(version: DatasetVersion) -> bool:
    earlier = DatasetVersion.objects.filter(dataset=version.dataset_id, number__lt=version.number)
    return Download.objects.filter(package__versions__in=earlier).exists()
