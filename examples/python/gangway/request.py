"""Calls in progress."""

import copy
import ctypes
import math
import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar

from ._library import LONGEST_WAIT, OK, PENDING, c
from .errors import Code, Error, exception_for

Call = TypeVar("Call")


class Request:
    """A call in progress. Leave its buffers untouched until `wait` has returned True."""

    __slots__ = ("_buffers", "_calls", "_failure", "_handle", "_lock")

    def __init__(self, calls: "Calls", buffers: object) -> None:
        self._calls = calls
        self._buffers = buffers
        self._handle = ctypes.c_void_p()
        self._lock = threading.Lock()
        self._failure: BaseException | None = None

    def wait(self, timeout: float = math.inf) -> bool:
        """Returns False if the call is still in progress after this many seconds, and raises its error if it failed.

        If a signal handler raises meanwhile, as on Ctrl-C, that revokes the group: one member cannot take back a call.
        """
        end = time.monotonic() + timeout
        try:
            while not self._advance(max(timeout, 0) if timeout < LONGEST_WAIT else LONGEST_WAIT):
                if (timeout := end - time.monotonic()) <= 0:
                    return False
        except BaseException as interruption:
            self._calls.on_interrupt(interruption)
            raise
        if self._failure is not None:
            raise copy.copy(self._failure)  # Kept here, its traceback would keep the caller's tensors alive.
        return True

    def cancel(self) -> None:
        """Cancels a receive or a probe that no message has matched, and waits for any other call."""
        with self._lock:
            if self._handle:
                self._failure = Error("the call was cancelled", Code.REVOKED)
            self._free()

    def _advance(self, seconds: float) -> bool:
        """Returns whether the call is done."""
        if seconds == 0 and self._lock.locked():
            return False
        with self._lock:
            if not self._handle:
                return True
            status = c.wait(self._handle, seconds)
            if status == PENDING:
                return False
            if status != OK:
                self._failure = exception_for(status)
            self._free()
            return True

    def _free(self) -> None:
        handle, self._handle = self._handle, ctypes.c_void_p()
        c.request_free(handle)
        self._buffers = None
        self._calls.pending.discard(self)


class Unfinished(set[Call]):
    """Calls that nobody has yet seen done. Each leaves the set when `poll`, or a wait, finds that it is."""

    def __init__(self, poll: Callable[[Call], object]) -> None:
        super().__init__()
        self._poll = poll
        self._next_sweep = 16

    def take(self, call: Call) -> None:
        if len(self) >= self._next_sweep:  # Otherwise those that nobody waits for would keep their buffers for ever.
            for earlier in list(self):
                self._poll(earlier)
            self._next_sweep = 16 + 2 * len(self)
        self.add(call)


class Calls:
    """Keeps the unfinished calls of a group and its subgroups alive, since the library still uses their buffers."""

    def __init__(self, on_interrupt: Callable[[BaseException], None]) -> None:
        self.on_interrupt = on_interrupt
        self.pending: Unfinished[Request] = Unfinished(lambda request: request._advance(0))

    def start(self, function: Any, arguments: tuple[Any, ...], buffers: object, blocking: bool) -> Request:
        request = Request(self, buffers)
        with request._lock:
            self.pending.take(request)
            if (status := function(*arguments, ctypes.byref(request._handle))) != OK:
                self.pending.discard(request)
                raise exception_for(status)
        if blocking:
            request.wait()
        return request

    def free_all(self) -> None:
        """Call it once the group is gone, which has ended all of them."""
        for request in list(self.pending):
            request._advance(0)
            request.cancel()
