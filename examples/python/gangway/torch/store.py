"""The store through which another backend's members meet, in one generation."""

import threading
from collections.abc import Callable
from datetime import timedelta

import torch.distributed as dist

from ..errors import Code, Error
from ..group import ANYONE, Group, Received

# mypy: disable-error-code="override"

_TAG = -(2**30)  # PyTorch's users have tags from 0.


class GroupStore(dist.Store):
    """Each member keeps a copy, and sends what it sets to the others.

    So the store opens no port, is as secure as the group, and ends a wait as soon as a member is lost.
    """

    def __init__(self, group: Group, on_use: Callable[[], None]) -> None:
        super().__init__()
        self.values: dict[str, bytes] = {}
        self._group = group
        self._on_use = on_use
        self._lock = threading.Lock()

    def set(self, key: str, value: str | bytes) -> None:
        self._on_use()
        self.values[key] = value.encode() if isinstance(value, str) else bytes(value)
        message = bytearray(key.encode() + b"\0" + self.values[key])
        for rank in range(self._group.size):
            if rank != self._group.rank:
                self._group.send(message, rank, _TAG, blocking=False)

    def get(self, key: str) -> bytes:
        self.wait([key])
        return self.values[key]

    def wait(self, keys: list[str], timeout: timedelta | None = None) -> None:
        """The group's call timeout bounds it."""
        self._on_use()
        with self._lock:
            while not all(key in self.values for key in keys):
                self._receive(self._group.probe(ANYONE, _TAG)[1])

    def check(self, keys: list[str]) -> bool:
        """Sees only what has been received. It makes no call, since NCCL polls it after the generation has ended."""
        return all(key in self.values for key in keys)

    def add(self, key: str, amount: int) -> int:
        raise Error(f"the store of an @elastic function has no counters, such as {key!r}", Code.UNSUPPORTED)

    def clone(self) -> "GroupStore":
        return self

    def _receive(self, next_message: Received) -> None:
        message = bytearray(next_message.size)
        self._group.receive(message, next_message.sender, _TAG)
        key, _, value = bytes(message).partition(b"\0")
        self.values[key.decode()] = value
