"""Process groups."""

import atexit
import ctypes
import os
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Any, Self

from ._library import LONGEST_WAIT, OK, c
from .errors import Error, check, last_error
from .memory import Data, Memory, Reduction, Type, readable, writable
from .request import Calls, Request

ANYONE = -(2**31)


class Received(ctypes.Structure):
    """The sender of a message and its size in bytes, once its receive or probe is done."""

    _fields_ = [("sender", ctypes.c_int), ("size", ctypes.c_size_t)]


def _interruptibly(call: Callable[[], int]) -> None:
    """Makes a call that can only block on another thread, so that this one still runs signal handlers."""
    outcome: Future[None] = Future()

    def run() -> None:
        status = call()
        outcome.set_result(None) if status == OK else outcome.set_exception(last_error(status))

    threading.Thread(target=run, daemon=True).start()
    outcome.result()


def _type_of(data: Memory) -> Type:
    if data.type is None:
        raise Error(f"cannot reduce these elements: their type must be one of {', '.join(Type.__members__).lower()}")
    return data.type


def _require_size(name: str, data: Memory, size: int) -> None:
    if data.size != size:
        raise Error(f"`{name}` has {data.size} bytes, but this call needs {size}")


class Group:
    """One member's handle on a group. A call with `blocking=False` returns at once, and its request tells the rest."""

    def __init__(self, handle: ctypes.c_void_p, parent: "Group | None" = None) -> None:
        """For the package itself. Groups come from `join`, `subgroup` and `Worker.run`."""
        self._handle: ctypes.c_void_p | None = handle
        self._parent = parent
        self._subgroups: list[Group] = []
        self._calls: Calls = parent._calls if parent else Calls(self._on_interrupt)
        self._is_owned = parent is not None
        self._process = os.getpid()
        self.rank: int = c.rank(handle)
        self.size: int = c.size(handle)
        self.generation: int = c.generation(handle)

    @classmethod
    def join(cls, timeout: float = 300) -> Self:
        """Forms a group of fixed size from the processes of a launcher, or of this process alone if it has none."""
        handle = ctypes.c_void_p()
        _interruptibly(lambda: c.group_join(timeout, ctypes.byref(handle)))
        group = cls(handle)
        group._is_owned = True
        atexit.register(group.close)
        return group

    def subgroup(self, ranks: Sequence[int]) -> "Group":
        """Makes a subgroup of these ranks, in this order. Only they call it. It fails when this group does."""
        parent, handle, listed = self.handle, ctypes.c_void_p(), (ctypes.c_int * len(ranks))(*ranks)
        has_returned = threading.Event()

        def make() -> int:
            status = c.subgroup(parent, listed, len(ranks), ctypes.byref(handle))
            has_returned.set()
            return status

        try:
            _interruptibly(make)
        except BaseException as interruption:
            if not has_returned.is_set():
                self._on_interrupt(interruption)
                has_returned.wait(5)
            raise
        self._subgroups.append(Group(handle, self))
        return self._subgroups[-1]

    def close(self) -> None:
        """Leaves the group and its subgroups. Raises if the members' last calls did not match."""
        if self._handle is None or self._process != os.getpid():
            return
        while self._subgroups:
            self._subgroups.pop().close()
        handle, self._handle = self._handle, None
        if self._parent and self in self._parent._subgroups:
            self._parent._subgroups.remove(self)
        if not self._is_owned:
            return
        try:
            check(c.group_free(handle))
        finally:
            if not self._parent:
                atexit.unregister(self.close)
                self._calls.free_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def handle(self) -> ctypes.c_void_p:
        """The `gangway_group*`."""
        if self._handle is None:
            raise Error("this group has been left; in an elastic job, make whatever uses it anew in each generation")
        return self._handle

    def set_timeout(self, seconds: float) -> None:
        """Sets how long each later call may take."""
        check(c.set_timeout(self.handle, seconds))

    def revoke(self, reason: str) -> None:
        """Makes every current and later call fail, on every member."""
        check(c.revoke(self.handle, reason.encode(errors="replace")))

    def failure(self, wait: float = 0) -> Error | None:
        """The error that has revoked the group, or that does so within this many seconds."""
        end = time.monotonic() + wait
        while (status := c.wait_for_failure(self.handle, min(max(wait, 0), LONGEST_WAIT))) == OK:
            if (wait := end - time.monotonic()) <= 0:
                return None
        return last_error(status)

    def barrier(self, blocking: bool = True) -> Request:
        return self._start(c.barrier, (), None, blocking)

    def broadcast(self, data: Data, root: int, blocking: bool = True) -> Request:
        data = readable(data) if root == self.rank else writable(data)
        return self._start(c.broadcast, (data.address, data.size, root), data, blocking)

    def allreduce(self, data: Data, how: Reduction = Reduction.SUM, blocking: bool = True) -> Request:
        data = writable(data)
        return self._start(c.allreduce, (data.address, data.elements, _type_of(data), how), data, blocking)

    def reduce(self, data: Data, root: int, how: Reduction = Reduction.SUM, blocking: bool = True) -> Request:
        data = writable(data)
        return self._start(c.reduce, (data.address, data.elements, _type_of(data), how, root), data, blocking)

    def reduce_scatter(self, whole: Data, own: Data, how: Reduction = Reduction.SUM, blocking: bool = True) -> Request:
        whole, own = readable(whole), writable(own)
        _require_size("whole", whole, own.size * self.size)
        if whole.type != own.type:
            raise Error("`whole` and `own` must have the same type of element")
        arguments = (whole.address, own.address, own.elements, _type_of(own), how)
        return self._start(c.reduce_scatter, arguments, (whole, own), blocking)

    def allgather(self, own: Data, whole: Data, blocking: bool = True) -> Request:
        own, whole = readable(own), writable(whole)
        _require_size("whole", whole, own.size * self.size)
        return self._start(c.allgather, (own.address, whole.address, own.size), (own, whole), blocking)

    def gather(self, own: Data, whole: Data | None, root: int, blocking: bool = True) -> Request:
        """Only the root's `whole` is used."""
        own, whole = readable(own), writable(whole if root == self.rank else bytearray())
        _require_size("whole", whole, own.size * self.size if root == self.rank else 0)
        return self._start(c.gather, (own.address, whole.address, own.size, root), (own, whole), blocking)

    def scatter(self, whole: Data | None, own: Data, root: int, blocking: bool = True) -> Request:
        """Only the root's `whole` is used."""
        whole, own = readable(whole if root == self.rank else bytearray()), writable(own)
        _require_size("whole", whole, own.size * self.size if root == self.rank else 0)
        return self._start(c.scatter, (whole.address, own.address, own.size, root), (whole, own), blocking)

    def all_to_all(self, outgoing: Data, incoming: Data, blocking: bool = True) -> Request:
        outgoing, incoming = readable(outgoing), writable(incoming)
        if outgoing.elements % self.size != 0:
            raise Error(f"{outgoing.elements} elements cannot be divided evenly among {self.size} members")
        _require_size("incoming", incoming, outgoing.size)
        arguments = (outgoing.address, incoming.address, outgoing.size // self.size)
        return self._start(c.all_to_all, arguments, (outgoing, incoming), blocking)

    def all_to_all_uneven(
        self, outgoing: Data, sent: Sequence[int], incoming: Data, expected: Sequence[int], blocking: bool = True
    ) -> Request:
        """`sent` and `expected` have a number of bytes for each rank."""
        outgoing, incoming = readable(outgoing), writable(incoming)
        for sizes, name, data in ((sent, "outgoing", outgoing), (expected, "incoming", incoming)):
            if len(sizes) != self.size or min(sizes) < 0:
                raise Error(f"`{name}` needs {self.size} sizes of at least 0, not {list(sizes)}")
            _require_size(name, data, sum(sizes))
        array = ctypes.c_size_t * self.size
        arguments = (outgoing.address, array(*sent), incoming.address, array(*expected))
        return self._start(c.all_to_all_uneven, arguments, (outgoing, incoming), blocking)

    def send(self, data: Data, to: int, tag: int = 0, blocking: bool = True) -> Request:
        data = readable(data)
        return self._start(c.send, (to, data.address, data.size, tag), data, blocking)

    def receive(self, room: Data, sender: int, tag: int = 0, blocking: bool = True) -> tuple[Request, Received]:
        """`sender` may be `ANYONE`. The message may be shorter than `room`."""
        room, received = writable(room), Received()
        arguments = (sender, room.address, room.size, tag, ctypes.byref(received))
        return self._start(c.receive, arguments, (room, received), blocking), received

    def probe(self, sender: int, tag: int = 0, blocking: bool = True) -> tuple[Request, Received]:
        """Waits for a message, but leaves it to be received."""
        received = Received()
        return self._start(c.probe, (sender, tag, ctypes.byref(received)), received, blocking), received

    def _start(self, function: Any, arguments: tuple[Any, ...], buffers: object, blocking: bool) -> Request:
        return self._calls.start(function, (self.handle, *arguments), buffers, blocking)

    def _on_interrupt(self, interruption: BaseException) -> None:
        if self._handle is not None:
            self.revoke(f"its wait was interrupted by {type(interruption).__name__}")
