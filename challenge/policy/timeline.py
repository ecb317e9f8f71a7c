"""Former home of the rules that are now in `setup_checks`, `leaks`, `task_edits` and `extensions`."""

from challenge.policy.extensions import can_still_compete  # MOVED
from challenge.policy.setup_checks import release_warnings as warnings  # MOVED

__all__ = ["can_still_compete", "warnings"]
