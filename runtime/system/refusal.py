"""The one error that reaches people."""

import errno

from docsfab.runtime.system.text.styles import Line


class Refusal(Exception):
    """A failure with a stable code for scripts, its cause, and what to do next."""

    def __init__(self, code: str, message: str, next_action: str) -> None:
        super().__init__(code, message, next_action)
        self.code = code
        self.message = message
        self.next_action = next_action

    def __str__(self) -> str:
        return f"{self.message} [{self.code}]\nNext: {self.next_action}"

    def as_json(self) -> dict[str, str]:
        return {"code": self.code, "message": self.message, "nextAction": self.next_action}


def as_refusal(error: BaseException) -> Refusal:
    """Any failure in the form that people see, so that none ends as a traceback."""
    match error:
        case Refusal():
            return error
        case BaseExceptionGroup():
            return as_refusal(error.exceptions[0])
        case OSError(errno=errno.ENOSPC | errno.EDQUOT | errno.EFBIG):
            return Refusal(
                "disk-full",
                f"There is no room to write{_place(error)}: {error.strerror}.",
                "Free some space, then try again.",
            )
        case OSError():
            return Refusal(
                "io-error",
                f"The system refused access{_place(error)}: {error.strerror or error}.",
                "Check that the path exists and that you may use it, then try again.",
            )
        case _:
            return Refusal(
                "internal-error",
                f"docsfab met a fault of its own: {type(error).__name__}: {error}",
                "Try again. If it repeats, report it; DOCSFAB_DEBUG=1 adds the details.",
            )


def refusal_lines(refusal: Refusal) -> list[Line]:
    return [
        [("error", "error: "), refusal.message, ("dim", f" [{refusal.code}]")],
        [("dim", "Next: "), refusal.next_action],
    ]


def _place(error: OSError) -> str:
    return f" to {error.filename}" if error.filename else ""
