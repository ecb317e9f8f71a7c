"""Who holds which agreement, and who may sign and decide. To hold one is to have a valid, accepted signature."""

from collections.abc import Iterable
from datetime import datetime

from challenge.models import Agreement, Dataset, Release, Signature
from challenge.policy.challenges import SIGN_IN, can_take_part
from challenge.policy.new_signers import is_new_signer, offers_data
from challenge.policy.users import Person
from challenge.refusals import ALLOWED, Verdict


def needed_agreements(items: Iterable[Dataset | Release]) -> list[Agreement]:
    """Return the agreements that any of the datasets or releases names, each once, in the order they are met."""
    agreements = []
    for item in items:
        for agreement in item.agreements.all():
            if agreement not in agreements:
                agreements.append(agreement)
    return agreements


def signature_history(signatures: Iterable[Signature], agreement: Agreement, user_id: int) -> list[Signature]:
    """Pick out one person's signatures of any version of an agreement, in the order given."""
    return [
        signature
        for signature in signatures
        if signature.user_id == user_id and signature.version.agreement_id == agreement.pk
    ]


def signature_state(signatures: Iterable[Signature], agreement: Agreement, user_id: int) -> Verdict:
    """Whether that person holds the agreement, given signatures that include theirs, oldest first."""
    own = signature_history(signatures, agreement, user_id)
    of_valid_versions = [signature for signature in own if signature.version.number >= agreement.oldest_valid_version]
    statuses = {signature.status for signature in of_valid_versions}
    if Signature.Status.ACCEPTED in statuses:
        return ALLOWED
    if Signature.Status.PENDING in statuses:
        return Verdict("signature_pending", f"Your signature of “{agreement}” awaits review. We will mail you.")
    if not own:
        return Verdict("unsigned", f"Sign “{agreement}” first.")
    last = own[-1]
    if last.status in (Signature.Status.REJECTED, Signature.Status.REVOKED):
        cause = f"Your signature of “{agreement}” was {last.status}: {last.reason.rstrip('.')}."
        return Verdict(f"signature_{last.status}", f"{cause} You can sign again for a new review.")
    return Verdict("signature_outdated", f"“{agreement}” has a new version. Sign it to go on.")


def holds(person: Person, agreement: Agreement) -> Verdict:
    """Whether the person has an accepted signature of a version of the agreement that is still valid."""
    user_id = person.user.pk if person.user else 0  # No account has the id 0.
    signatures = person.signatures
    if is_new_signer(person):
        signatures = [signature for signature in signatures if signature.for_archive]
    return signature_state(signatures, agreement, user_id)


def is_in_force(person: Person, agreement: Agreement, now: datetime) -> Verdict:
    """Whether the agreement has not ended. That is the same for everyone, and `person` only saves queries."""
    if agreement.destroy_by_id is None:
        return ALLOWED
    end = person.instants[agreement.destroy_by_id]
    if now < end:
        return ALLOWED
    ended = f"“{agreement}” ended {person.challenge.local(end)}."
    return Verdict("agreement_ended", f"{ended} Its data is closed, and all copies must be destroyed.")


def all_in_force(person: Person, items: Iterable[Dataset | Release], now: datetime) -> Verdict:
    """Whether none of the agreements that the items name has ended."""
    for agreement in needed_agreements(items):
        verdict = is_in_force(person, agreement, now)
        if not verdict:
            return verdict
    return ALLOWED


def holds_all(person: Person, items: Iterable[Dataset | Release]) -> Verdict:
    """Whether the person holds every agreement that the items name, and their team too if the challenge asks."""
    agreements = needed_agreements(items)
    for agreement in agreements:
        verdict = holds(person, agreement)
        if not verdict:
            return verdict
    if person.challenge.whole_team_signs and not is_new_signer(person):
        return _whole_team_holds(person, agreements)
    return ALLOWED


def _whole_team_holds(person: Person, agreements: Iterable[Agreement]) -> Verdict:
    for agreement in agreements:
        missing = []
        for teammate in person.teammates:
            if not signature_state(person.signatures, agreement, teammate.pk):
                missing.append(teammate.email)
        if missing:
            emails = ", ".join(missing)
            return Verdict("team_unsigned", f"Your whole team must hold “{agreement}”. Still missing: {emails}.")
    return ALLOWED


def can_sign(person: Person, agreement: Agreement, now: datetime) -> Verdict:
    """Whether the person may sign now: not if they hold the agreement, or have a signature under review."""
    verdict = _takes_signatures(person) and is_in_force(person, agreement, now)
    if not verdict:
        return verdict
    held = holds(person, agreement)
    if held:
        return Verdict("already_signed", f"You have already signed “{agreement}”.")
    if held.code == "signature_pending":
        return held
    return ALLOWED


def _takes_signatures(person: Person) -> Verdict:
    """Whether the person is signed in, and the challenge is public or an archive that offers its data."""
    if person.user is None:
        return SIGN_IN
    if offers_data(person.challenge):
        return ALLOWED
    return can_take_part(person)


def can_review(person: Person) -> Verdict:
    """Whether the person may see signatures and their evidence, as organizers and reviewers may."""
    if person.role is None:
        return Verdict("not_reviewer", "Only this challenge's organizers and agreement reviewers can do that.")
    return ALLOWED


def can_decide(person: Person, signature: Signature) -> Verdict:
    """Whether the person may accept, reject or revoke this signature."""
    if person.user == signature.user:
        return Verdict("own_signature", "You cannot decide on your own signature. Ask a reviewer or organizer.")
    return can_review(person)
