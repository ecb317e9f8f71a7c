"""How policy says no, and how services stop."""

from collections.abc import Sequence
from dataclasses import dataclass

from scoring import Problem


class Refusal(Exception):
    """A request that the rules do not allow. `detail` names the cause and the cure in plain words."""

    status = 403

    def __init__(self, code: str, detail: str) -> None:
        super().__init__(detail)
        self.code = code
        self.detail = detail


class Conflict(Refusal):
    """Allowed in itself, but not in the present state."""

    status = 409


class Invalid(Refusal):
    """Bad input, with every cause found."""

    status = 400

    def __init__(self, *causes: str, code: str = "invalid", problems: Sequence[Problem] = ()) -> None:
        super().__init__(code, "\n".join(causes))
        self.causes = list(causes)
        self.problems = list(problems)


@dataclass(frozen=True)
class Verdict:
    """Permission, or the reason against it. True only when allowed."""

    code: str = ""
    reason: str = ""

    def __bool__(self) -> bool:
        return not self.code

    def require(self) -> None:
        if self.code:
            raise Refusal(self.code, self.reason)


ALLOWED = Verdict()


def required_reason(reason: str) -> str:
    if not reason.strip():
        raise Invalid("Give a reason. It is kept in the audit log.", code="reason_required")
    return reason.strip()
