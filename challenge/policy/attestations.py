"""Who has had an agreement's data, and who of them has yet to attest that their copies are destroyed."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import datetime

from challenge.models import Agreement, AuditEntry, Download, Package, User
from challenge.policy.agreements import is_in_force
from challenge.policy.challenges import SIGN_IN
from challenge.policy.users import Person
from challenge.refusals import ALLOWED, Verdict

# What leaves a copy with someone, beside a participant's download of a release. A run quotes the notes.
COPYING_KEYS = [AuditEntry.Key.DATASET_FETCHED, AuditEntry.Key.RELEASE_FETCHED, AuditEntry.Key.RUN_FETCHED]


def agreement_test(agreement: Agreement | None) -> Callable[[list[int], list[int]], bool]:
    """Return the test of whether some datasets need the agreement now, or needed it when they were fetched."""
    covered = set(agreement.datasets.values_list("pk", flat=True)) if agreement else set()

    def concerns_agreement(dataset_ids: list[int], needed_then: list[int]) -> bool:
        if agreement is None:
            return True
        return agreement.pk in needed_then or not covered.isdisjoint(dataset_ids)

    return concerns_agreement


def _copies(agreement: Agreement, user: User | None) -> Iterator[tuple[int, datetime]]:
    """Yield who took a copy and when, for each download of the agreement's data by this user, or by anyone."""
    concerns_agreement = agreement_test(agreement)
    packages = Package.objects.filter(release__challenge=agreement.challenge_id)
    downloads = Download.objects.filter(package__in=packages)
    fetches = AuditEntry.objects.filter(challenge=agreement.challenge_id, key__in=COPYING_KEYS).exclude(actor=None)
    if user:
        downloads = downloads.filter(user=user)
        fetches = fetches.filter(actor=user)

    dataset_ids = defaultdict(list)
    for package_id, dataset_id in packages.values_list("pk", "versions__dataset"):
        dataset_ids[package_id].append(dataset_id)
    for user_id, at, package_id, needed_then in downloads.values_list("user", "at", "package", "agreement_ids"):
        if concerns_agreement(dataset_ids[package_id], needed_then):
            yield user_id, at
    for user_id, at, details in fetches.values_list("actor", "at", "details"):
        # An entry of release 0.1 has no details if its dataset could not be traced.
        if not details or concerns_agreement(details["datasets"], details["agreements"]):
            yield user_id, at


def attestation_states(agreement: Agreement, user: User | None = None) -> dict[int, bool]:
    """Return whether they have attested, by the id of everyone who has downloaded, or only of this user.

    An attestation covers what came before it, so whoever downloads again must attest again.
    """
    attested_at = dict(agreement.attestations.order_by("at").values_list("user", "at"))
    states: dict[int, bool] = {}
    for user_id, at in _copies(agreement, user):
        is_covered = user_id in attested_at and at <= attested_at[user_id]
        states[user_id] = states.get(user_id, True) and is_covered
    return states


def yet_to_attest(agreement: Agreement) -> list[User]:
    """Return those who may still have copies, be they in a team, in none or deactivated."""
    user_ids = [user_id for user_id, has_attested in attestation_states(agreement).items() if not has_attested]
    return list(User.objects.filter(pk__in=user_ids))


def can_attest(person: Person, agreement: Agreement, now: datetime) -> Verdict:
    """Whether the person is asked to attest now. Neither their team nor the challenge's status matters."""
    if person.user is None:
        return SIGN_IN
    if is_in_force(person, agreement, now):
        return Verdict("not_ended", f"“{agreement}” has not ended, so there is nothing to attest yet.")
    states = attestation_states(agreement, person.user)
    if not states:
        return Verdict("nothing_downloaded", f"You downloaded nothing under “{agreement}”, so you need not attest.")
    if states[person.user.pk]:
        return Verdict("already_attested", "You have attested that your copies are destroyed.")
    return ALLOWED
