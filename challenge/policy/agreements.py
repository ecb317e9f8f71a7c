from collections.abc import Iterable

from challenge.models import Agreement, Dataset, Signature
from challenge.policy.challenges import can_take_part
from challenge.policy.users import Person
from challenge.refusals import ALLOWED, Verdict


def needed_agreements(datasets: Iterable[Dataset]) -> list[Agreement]:
    return list(dict.fromkeys(agreement for dataset in datasets for agreement in dataset.agreements.all()))


def history(signatures: Iterable[Signature], agreement: Agreement, user_id: int) -> list[Signature]:
    return [each for each in signatures if each.user_id == user_id and each.version.agreement_id == agreement.pk]


def signature_state(signatures: Iterable[Signature], agreement: Agreement, user_id: int) -> Verdict:
    """Whether that person holds the agreement, given signatures that include theirs, oldest first."""
    own = history(signatures, agreement, user_id)
    valid = {each.status for each in own if each.version.number >= agreement.oldest_valid_version}
    if Signature.Status.ACCEPTED in valid:
        return ALLOWED
    if Signature.Status.PENDING in valid:
        return Verdict("signature_pending", f"Your signature of “{agreement}” awaits review. We will mail you.")
    if not own:
        return Verdict("unsigned", f"Sign “{agreement}” first.")
    last = own[-1]
    if last.status in (Signature.Status.REJECTED, Signature.Status.REVOKED):
        cause = f"Your signature of “{agreement}” was {last.status}: {last.reason.rstrip('.')}."
        return Verdict(f"signature_{last.status}", f"{cause} You can sign again for a new review.")
    return Verdict("signature_outdated", f"“{agreement}” has a new version. Sign it to go on.")


def holds(person: Person, agreement: Agreement) -> Verdict:
    return signature_state(person.signatures, agreement, person.user.pk if person.user else 0)


def holds_all(person: Person, datasets: Iterable[Dataset]) -> Verdict:
    agreements = needed_agreements(datasets)
    for agreement in agreements:
        if not (verdict := holds(person, agreement)):
            return verdict
    for agreement in agreements if person.challenge.whole_team_signs else []:
        waiting = [
            user.email for user in person.teammates if not signature_state(person.signatures, agreement, user.pk)
        ]
        if waiting:
            return Verdict(
                "team_unsigned", f"Your whole team must hold “{agreement}”. Still missing: {', '.join(waiting)}."
            )
    return ALLOWED


def can_sign(person: Person, agreement: Agreement) -> Verdict:
    if not (verdict := can_take_part(person)):
        return verdict
    held = holds(person, agreement)
    if held:
        return Verdict("already_signed", f"You have already signed “{agreement}”.")
    return held if held.code == "signature_pending" else ALLOWED


def can_review(person: Person) -> Verdict:
    if person.role is None:
        return Verdict("not_reviewer", "Only this challenge's organizers and agreement reviewers can do that.")
    return ALLOWED


def can_decide(person: Person, signature: Signature) -> Verdict:
    if person.user == signature.user:
        return Verdict("own_signature", "You cannot decide on your own signature. Ask a reviewer or organizer.")
    return can_review(person)
