"""Removes from storage all that a challenge no longer needs, and says what may remain."""

from django.template.defaultfilters import pluralize

from challenge.models import Challenge
from challenge.services.files import private_storage
from challenge.services.strays import count_ownerless_files
from challenge.storage import StorageDenied, StorageUnavailable

ASK_THE_HOST = "Ask whoever hosts the site to"


def erase_unneeded_files(challenge: Challenge) -> list[str]:
    """Erase the challenge's files whose rows are marked as erased, and those in its folder that have no row.

    Return a sentence for each thing that remains, or may.
    """
    storage = private_storage()
    keys = set(challenge.files.values_list("key", flat=True))
    needed = set(challenge.files.filter(purged_at=None).values_list("key", flat=True))
    try:
        keys |= _keys_in_folder(challenge)
        refused = storage.erase(keys - needed)
    except StorageUnavailable as error:
        return [f"Erasing stopped before it had finished. {error}"]

    remainder = beyond_reach()
    if count := len(refused):
        remainder.append(
            f"The storage refused to delete {count} file{pluralize(count)}, or older versions of "
            f"{pluralize(count, 'it,them')}. {ASK_THE_HOST} check its permissions and any lock on the files."
        )
    return remainder


def _keys_in_folder(challenge: Challenge) -> set[str]:
    try:
        return {item.key for item in private_storage().inventory(challenge.storage_folder)}
    except StorageDenied:  # `beyond_reach` reports this.
        return set()


def beyond_reach() -> list[str]:
    """Return a sentence for each kind of stored thing that may hold a challenge's notes, and that erasing leaves."""
    try:
        remainder = private_storage().blind_spots()
        count = count_ownerless_files()
    except StorageDenied:
        return [f"The site may not list its bucket, so it cannot find strays or older versions. {ASK_THE_HOST} look."]
    except StorageUnavailable as error:
        return [f"The storage could not be searched. {error}"]
    if count:
        remainder.append(
            f"The storage holds {count} file{pluralize(count)} of no challenge, from a crash or from an upload that "
            f"an earlier version refused. {ASK_THE_HOST} run “sharedtask cleanfiles --delete”."
        )
    return remainder
