"""Keeps mail about a challenge's data from those who have lost their access to it."""

from collections.abc import Iterable

from django.db.models import Exists, OuterRef, Q

from challenge.models import Agreement, Challenge, Dataset, Download, Release, Role, Signature, User
from challenge.services.mail import participant_emails, staff_emails


def without_revoked(emails: Iterable[str], agreements: Iterable[Agreement]) -> set[str]:
    """Leave out those whose signature of one of the agreements was revoked, unless a new one has been accepted."""
    accepted_since = Signature.objects.filter(
        user=OuterRef("user"), version__agreement=OuterRef("version__agreement"), status=Signature.Status.ACCEPTED
    )
    revoked = Signature.objects.filter(
        ~Exists(accepted_since), version__agreement__in=agreements, status=Signature.Status.REVOKED
    )
    return set(emails) - set(revoked.values_list("user__email", flat=True))


def still_entitled(emails: Iterable[str], dataset: Dataset) -> set[str]:
    """Keep those who may hear about the dataset: staff, approved teams and an archive's signers, unless revoked."""
    return _entitled(emails, dataset.challenge, dataset.agreements.all())


def still_entitled_to_release(emails: Iterable[str], release: Release) -> set[str]:
    """Keep those who may still hear about the release, which needs its own agreements and those of its datasets."""
    agreements = Agreement.objects.filter(Q(releases=release) | Q(datasets__releases=release))
    return _entitled(emails, release.challenge, agreements)


def _entitled(emails: Iterable[str], challenge: Challenge, agreements: Iterable[Agreement]) -> set[str]:
    entitled = {*participant_emails(challenge), *staff_emails(challenge, *Role.Kind.values)}
    entitled.update(User.objects.filter(is_superuser=True).values_list("email", flat=True))
    without_a_team = Download.objects.filter(package__release__challenge=challenge, team=None)
    entitled.update(without_a_team.values_list("user__email", flat=True))
    return without_revoked(entitled.intersection(emails), agreements)
