"""The two ways of saying no: policy returns a `Verdict`, and a service raises a `Refusal`."""

from collections.abc import Sequence
from dataclasses import dataclass

from scoring import Problem


class Refusal(Exception):
    """A request that the rules do not allow.

    `code` is for programs, `detail` names the cause and the cure in plain words, and `status` is the HTTP status.
    """

    status = 403

    def __init__(self, code: str, detail: str) -> None:
        super().__init__(detail)
        self.code = code
        self.detail = detail


class Conflict(Refusal):
    """A request that is allowed in itself, but not in the present state."""

    status = 409


class Invalid(Refusal):
    """Bad input. `causes` has a sentence for each fault, and `problems` what the engine found in a file."""

    status = 400

    def __init__(self, *causes: str, code: str = "invalid", problems: Sequence[Problem] = ()) -> None:
        super().__init__(code, "\n".join(causes))
        self.causes = list(causes)
        self.problems = list(problems)


@dataclass(frozen=True)
class Verdict:
    """The answer of a policy function: permission, or a code and a reason against it.

    A verdict is true only when it allows. So `first and second` is the first one that refuses, or else permission.
    """

    code: str = ""
    reason: str = ""

    def __bool__(self) -> bool:
        return not self.code

    def require(self) -> None:
        """Raise a `Refusal` unless this verdict allows."""
        if self.code:
            raise Refusal(self.code, self.reason)


ALLOWED = Verdict()


def required_reason(reason: str) -> str:
    """Return the reason given for an action, trimmed. Raise `Invalid` if it is blank."""
    if not reason.strip():
        raise Invalid("Give a reason. It is kept in the audit log.", code="reason_required")
    return reason.strip()
