"""Gives the audit entries and downloads of release 0.1 their keys, references, and the person's team at the time.

0.1 stored only sentences, so they are read here, once. An entry whose subject cannot be traced keeps its text alone.
"""

import re
from typing import Any

RUN = re.compile(r"Run (\d+) \(.* on [-\w]+\)", re.DOTALL)
DATASET_VERSION = re.compile(r"([-\w]+) v(\d+)")
LOOKS_AT_A_RUN = ["run_downloaded", "errors_viewed"]
DECISIONS = ["signature_accepted", "signature_rejected", "signature_revoked"]
TEAM_KEYS = ["team_created", "team_details_changed", "team_approved", "team_rejected", "team_disqualified"]
MEMBER_KEYS = ["member_joined", "member_added", "member_left", "member_removed", "lead_handed_over"]
ACCOUNT_KEYS = [
    "account_verified", "account_added", "account_activated", "account_deactivated", "administrator_added",
    "administrator_removed", "second_factor_removed",
]  # fmt: skip


def fill_references(apps: Any, schema_editor: Any) -> None:
    for entry in apps.get_model("challenge", "AuditEntry").objects.select_related("actor").order_by("pk"):
        entry.key = entry.action.replace(" ", "_")
        row = find_subject(apps, entry)
        if row is not None:
            entry.subject_type = row._meta.label_lower
            entry.subject_id = row.pk
            entry.details = details_of(apps, entry, row)
        name_the_person(apps, entry, row)
        entry.save()

    for download in apps.get_model("challenge", "Download").objects.select_related("user", "team"):
        download.account = download.user.email
        download.person_name = download.user.name
        download.team_name = download.team.name
        dataset_ids = download.package.versions.values_list("dataset_id", flat=True)
        download.agreement_ids = data_details(apps, dataset_ids)["agreements"]
        download.save()


def find_subject(apps: Any, entry: Any) -> Any:
    """Return the row that the entry's sentence names, or None."""
    challenge_id = entry.challenge_id
    if entry.key == "agreement_signed" or entry.key in DECISIONS:
        return find_signature(apps, entry)
    if entry.key in TEAM_KEYS:
        return rows(apps, "Team").filter(challenge=challenge_id, name=entry.subject).first()
    if entry.key in ACCOUNT_KEYS:
        return rows(apps, "User").filter(email=entry.subject).first()
    if entry.key in MEMBER_KEYS:
        email, _, team_name = entry.subject.partition(" in ")
        memberships = rows(apps, "Membership").filter(challenge=challenge_id, user__email=email, team__name=team_name)
        return memberships.filter(joined_at__lte=entry.at).last()
    if named := RUN.match(entry.subject):
        return apps.get_model("submissions", "Run").objects.filter(task__challenge=challenge_id, pk=named[1]).first()
    if entry.key == "dataset_downloaded" and (named := DATASET_VERSION.fullmatch(entry.subject)):
        versions = rows(apps, "DatasetVersion").filter(dataset__challenge=challenge_id, created_at__lte=entry.at)
        return versions.filter(dataset__name=named[1], number=named[2]).first()
    return None


def find_signature(apps: Any, entry: Any) -> Any:
    """Return the signature that was signed or decided on. Times find it, since addresses and titles can change."""
    taken = rows(apps, "AuditEntry").filter(key=entry.key, subject_id__isnull=False).values("subject_id")
    signatures = rows(apps, "Signature").filter(version__agreement__challenge=entry.challenge_id).exclude(pk__in=taken)
    signatures = signatures.filter(version__number=entry.subject.rpartition(" ")[2])
    if entry.key == "agreement_signed":
        candidates = signatures.filter(user=entry.actor_id, signed_at=entry.at)
    else:
        candidates = signatures.filter(status=entry.key.removeprefix("signature_"), decided_at=entry.at)
    if entry.key == "signature_accepted":  # A revocation overwrote the time of the acceptance.
        candidates |= signatures.filter(status="revoked", signed_at__lte=entry.at, decided_at__gte=entry.at)

    candidates = list(candidates.select_related("user", "version__agreement"))
    same_address = [each for each in candidates if entry.subject.startswith(f"{each.user.email}: ")]
    candidates = same_address or candidates
    same_title = [each for each in candidates if f"{title_of(each.version.agreement)}, version " in entry.subject]
    candidates = same_title or candidates
    signers = {each.user_id for each in candidates}
    if len(signers) != 1:
        return None
    return candidates[0]


def title_of(agreement: Any) -> str:
    words = agreement.name.replace("-", " ").replace("_", " ")
    return str(agreement.title or words[:1].upper() + words[1:])


def details_of(apps: Any, entry: Any, row: Any) -> dict[str, Any]:
    if entry.key == "agreement_signed":
        return {"status": "pending" if needed_review(apps, row) else "accepted"}
    if entry.key == "dataset_downloaded":
        return data_details(apps, [row.dataset_id])
    if entry.key in LOOKS_AT_A_RUN:
        return data_details(apps, row.task.datasets.values_list("pk", flat=True))
    return {}


def needed_review(apps: Any, signature: Any) -> bool:
    """Whether the signature waited for a reviewer: it had evidence, or the signer's one before did not stand."""
    if signature.version.evidence or signature.status in ("pending", "rejected"):
        return True
    if signature.status == "accepted":
        return signature.decided_at is not None
    own = rows(apps, "Signature").filter(user=signature.user_id, version__agreement=signature.version.agreement_id)
    before = own.filter(pk__lt=signature.pk).last()
    if before is None or before.status == "accepted":
        return False
    return bool(before.decided_at is None or before.status == "rejected" or before.decided_at <= signature.signed_at)


def data_details(apps: Any, dataset_ids: Any) -> dict[str, Any]:
    dataset_ids = sorted(dataset_ids)
    agreement_ids = rows(apps, "Agreement").filter(datasets__in=dataset_ids).values_list("pk", flat=True)
    return {"datasets": dataset_ids, "agreements": sorted(set(agreement_ids))}


def name_the_person(apps: Any, entry: Any, row: Any) -> None:
    """Note whom the entry is about, and the team that they were in at its time."""
    person = entry.actor
    if entry.subject_type == "challenge.user":
        person = row
    elif entry.subject_type in ("challenge.signature", "challenge.membership"):
        person = row.user
    if person is None:
        return
    entry.account = person.email
    entry.person_name = person.name
    if entry.subject_type == "challenge.membership":
        membership = row
    else:
        memberships = rows(apps, "Membership").filter(challenge=entry.challenge_id, user=person)
        membership = memberships.filter(joined_at__lte=entry.at).exclude(left_at__lte=entry.at).last()
    if membership:
        entry.team_name = membership.team.name


def rows(apps: Any, model_name: str) -> Any:
    return apps.get_model("challenge", model_name).objects
