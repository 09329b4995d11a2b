"""A worker of an elastic job."""

import contextlib
import ctypes
import dataclasses
import os
import signal
import threading
import traceback
from collections.abc import Callable, Iterator, Sequence
from types import FrameType
from typing import TypeVar

from ._library import DISMISSED, FINISHED, LONGEST_WAIT, OK, PENDING, ROSTER_CHANGE, Bytes, StateOptions, c
from .errors import Code, Error, RosterChange, check, last_error
from .group import Group
from .memory import Data, Memory, readable

Result = TypeVar("Result")


@dataclasses.dataclass(frozen=True)
class Checkpoints:
    """A commit is written to `folder` if the last checkpoint is `interval` seconds old, and when the job ends."""

    folder: str | os.PathLike[str]
    interval: float = 60
    identity: str = ""  # What the state is of. A checkpoint of something else is refused.


def _array_of(parts: Sequence[Memory]) -> "ctypes.Array[Bytes]":
    return (Bytes * len(parts))(*[Bytes(part.address, part.size) for part in parts])


class Worker:
    """Its state is bytes, given in parts that count as one. A new job starts from rank 0's `initial`."""

    def __init__(
        self, initial: Sequence[Data] = (), checkpoints: Checkpoints | None = None, take_rank_0: bool = False
    ) -> None:
        self._initial = [readable(part) for part in initial]
        self._options = StateOptions(take_rank_0=take_rank_0)
        if checkpoints:
            self._options.folder = os.fsencode(checkpoints.folder)
            self._options.interval_seconds = checkpoints.interval or 1e-9  # In C, 0 means the default.
            self._options.identity = checkpoints.identity.encode()
        self._handle = ctypes.c_void_p()
        self._group: Group | None = None

    def run(self, work: Callable[[Group], Result]) -> Result:
        """Joins the job, and calls `work` in each generation, until every member of one has finished it.

        A worker that is dismissed, as when its host is withdrawn, raises `SystemExit(0)`. A process can join once.
        """
        options = ctypes.byref(self._options)
        check(c.join(_array_of(self._initial), len(self._initial), options, ctypes.byref(self._handle)))
        self._initial = []
        try:
            with self._handling_signals():
                return self._run_generations(work)
        finally:
            handle, self._handle = self._handle, ctypes.c_void_p()
            c.leave(handle)
            self._free_calls()

    def restore(self) -> memoryview:
        """The newest commit. It is valid until the next commit or the end of this generation, so copy from it."""
        state = Bytes()
        check(c.restore(self._handle, ctypes.byref(state)))
        return memoryview((ctypes.c_char * state.size).from_address(state.data) if state.size else b"").cast("B")

    def commit(self, parts: Sequence[Data], durable: bool = False) -> None:
        """A collective. With `durable`, it also waits for a checkpoint. It raises `RosterChange` to let members in."""
        if self._group is None:
            raise Error("a worker can commit only inside `run`")
        memory = [readable(part) for part in parts]
        self._group._calls.start(c.commit, (self._handle, _array_of(memory), len(memory), durable), memory, True)

    def _run_generations(self, work: Callable[[Group], Result]) -> Result:
        result: Result
        own_error: Exception | None = None
        while (status := self._next_generation()) == OK:
            assert self._group is not None
            os.environ.pop("GANGWAY_WORKER", None)  # This worker's own children are not workers.
            outcome, message, own_error = OK, "", None
            try:
                result = work(self._group)
            except RosterChange:
                outcome = ROSTER_CHANGE
            except Error as error:
                outcome, message, own_error = error.code, str(error), error
            except Exception as error:
                outcome, message = Code.SYSTEM, traceback.format_exception_only(error)[-1].strip()
                own_error = None if self._group.failure() else error
            finally:
                self._group.close()
            check(c.end_generation(self._handle, outcome, message.encode(errors="replace")))
        if status == FINISHED:
            return result
        if status == DISMISSED:
            raise SystemExit(0)
        failure = last_error(status)
        raise own_error if own_error and failure.code == outcome and str(failure) == message else failure

    def _next_generation(self) -> int:
        handle = ctypes.c_void_p()
        while (status := c.next_generation(self._handle, LONGEST_WAIT, ctypes.byref(handle))) == PENDING:
            pass
        if status == OK:
            self._free_calls()
            self._group = Group(handle)
        return status

    def _free_calls(self) -> None:
        if self._group is not None:
            self._group._calls.free_all()
        self._group = None

    @contextlib.contextmanager
    def _handling_signals(self) -> Iterator[None]:
        """SIGTERM leaves at the next commit. SIGHUP and SIGQUIT unwind as SIGINT does, which saves the last commit."""
        process = os.getpid()

        def on_signal(number: int, _frame: FrameType | None) -> None:
            if os.getpid() != process:  # A forked child has inherited this handler.
                signal.signal(number, signal.SIG_DFL)
                signal.raise_signal(number)
            elif number == signal.SIGTERM:
                check(c.preempt(self._handle))
            else:
                raise SystemExit(128 + number)

        with contextlib.ExitStack() as handlers:
            for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT):
                if threading.current_thread() is threading.main_thread() and signal.getsignal(number) == signal.SIG_DFL:
                    handlers.callback(signal.signal, number, signal.signal(number, on_signal))
            yield
