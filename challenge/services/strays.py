"""Finds the stored files that no row needs: those left by a crash, or by a change that release 0.1 refused."""

from datetime import datetime, timedelta

from django.db.models import Max

from challenge.models import Challenge, StoredFile
from challenge.refusals import Conflict
from challenge.services.files import KEY, folder_of, private_storage
from challenge.storage import InventoryItem

# A file is written before its row, but never this long before.
STRAY_AFTER = timedelta(days=1)


def stray_files(now: datetime, *, trust_database: bool = False) -> dict[str, int]:
    """Return the size, by key, of each stored file that no row needs and none is about to.

    Unless `trust_database`, refuse if the storage seems to be another site's.
    """
    inventory = _inventory()
    if inventory and not trust_database and not _is_this_sites(inventory):
        cure = "Check DATABASE_URL. If it is right, and no other site uses this storage, add --trust-database."
        raise Conflict("wrong_database", f"The database names none of the stored files. {cure}")

    needed = set(StoredFile.objects.filter(purged_at=None).values_list("key", flat=True))
    erased_folders = set(Challenge.objects.exclude(purged_at=None).values_list("storage_folder", flat=True))
    strays = {}
    for item in inventory:
        may_get_a_row = item.written_at >= now - STRAY_AFTER and folder_of(item.key) not in erased_folders
        if item.key not in needed and not may_get_a_row:
            strays[item.key] = item.size
    return strays


def count_ownerless_files() -> int:
    """Count the stored files that belong to no challenge. Nobody can tell whose notes they hold."""
    named = set(StoredFile.objects.values_list("key", flat=True))
    folders = set(Challenge.objects.values_list("storage_folder", flat=True))
    ownerless = [item for item in _inventory() if item.key not in named and folder_of(item.key) not in folders]
    return len(ownerless)


def _inventory() -> list[InventoryItem]:
    """Return what the storage holds under keys of the site's making."""
    return [item for item in private_storage().inventory() if KEY.fullmatch(item.key)]


def _is_this_sites(inventory: list[InventoryItem]) -> bool:
    """Whether the database accounts for the storage: it names one of its files, or has erased all of its own."""
    named = set(StoredFile.objects.values_list("key", flat=True))
    if any(item.key in named for item in inventory):
        return True
    if StoredFile.objects.filter(purged_at=None).exists():
        return False
    last_erased_at = StoredFile.objects.aggregate(last=Max("purged_at"))["last"]
    return last_erased_at is not None and all(item.written_at <= last_erased_at for item in inventory)
