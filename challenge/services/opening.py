"""What speaks against making a draft public."""

from datetime import datetime

from challenge.models import Challenge, User
from challenge.services.readiness import COMPLETE, Check, readiness


def checks_against_opening(challenge: Challenge, now: datetime, reader: User) -> list[Check]:
    """The readiness checks to overrule before going public: those with errors, and an incomplete set-up."""
    failed = []
    for check in readiness(challenge, now, reader):
        incomplete = check.title == COMPLETE and bool(check.findings)
        if check.severity == "error" or incomplete:
            failed.append(check)
    return failed
