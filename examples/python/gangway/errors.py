"""What the calls raise."""

import enum

from ._library import OK, ROSTER_CHANGE, c


class Code(enum.IntEnum):
    INVALID_ARGUMENT = 1
    OUT_OF_RANGE = enum.auto()
    BAD_INPUT = enum.auto()
    UNSUPPORTED = enum.auto()
    SYSTEM = enum.auto()
    TIMED_OUT = enum.auto()
    PEER_LOST = enum.auto()
    MISMATCH = enum.auto()
    REVOKED = enum.auto()
    UNAUTHORIZED = enum.auto()
    PROTOCOL = enum.auto()
    JOB_FAILED = enum.auto()
    IO = enum.auto()


class Error(RuntimeError):
    """`rank` is that of the member to blame, if there is one."""

    def __init__(self, message: str, code: Code = Code.INVALID_ARGUMENT, rank: int | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.rank = rank


class RosterChange(BaseException):
    """Raised by a commit that has succeeded, to leave this group for the next. `except Exception` lets it through."""


def last_error(status: int) -> Error:
    """The error of the call that has just returned `status` on this thread."""
    rank = c.error_rank()
    return Error(c.error_message().decode(errors="replace"), Code(status), rank if rank >= 0 else None)


def exception_for(status: int) -> Error | RosterChange:
    return RosterChange("the job's members are changing") if status == ROSTER_CHANGE else last_error(status)


def check(status: int) -> None:
    if status != OK:
        raise exception_for(status)
