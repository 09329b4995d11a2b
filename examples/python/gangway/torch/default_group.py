"""Starts a backend for one generation, and aborts Gloo or NCCL when a member is lost."""

import contextlib
import os
import socket
import struct
import sys
import threading
from collections.abc import Iterator
from datetime import timedelta
from typing import Any

import torch.distributed as dist
from torch.distributed import distributed_c10d as c10d

from .._library import LONGEST_WAIT
from ..errors import Error, RosterChange
from ..group import Group
from .store import GroupStore

# The members have just synchronized. Only this ends Gloo's wait for a connection from one that dies meanwhile.
_CONNECT_TIMEOUT = timedelta(seconds=30)

# How many seconds later than Gloo or NCCL the group may learn of a lost member.
_DETECTION_LAG = 2


@contextlib.contextmanager
def default_process_group(backend: str, group: Group) -> Iterator[None]:
    """Makes the generation torch.distributed's default group."""
    watcher = _Watcher(group, aborts_nccl="nccl" in backend)
    if "nccl" in backend:
        os.environ["TORCH_NCCL_ASYNC_ERROR_HANDLING"] = "0"  # Otherwise an error of NCCL's ends the process.
    excepthook = sys.excepthook
    try:
        timeout = _CONNECT_TIMEOUT if backend == "gloo" else None
        dist.init_process_group(backend, store=watcher.store, rank=group.rank, world_size=group.size, timeout=timeout)
        if timeout:
            c10d._set_pg_timeout(dist.default_pg_timeout)
        yield
    except BaseException as error:
        if watcher.is_watching and isinstance(error, RuntimeError) and not isinstance(error, Error):
            group.failure(wait=_DETECTION_LAG)
        if not isinstance(error, RosterChange):
            watcher.abort()  # Destroying a process group waits for its calls.
        raise
    finally:
        watcher.stop()
        if dist.is_initialized():
            dist.destroy_process_group()
        c10d._world.group_count = 0  # It names the next group, and a failed start has counted too.
        sys.excepthook = excepthook  # Each start wraps it once more.


class _Watcher:
    """Waits on a thread for the group to fail, once another backend has used the store."""

    def __init__(self, group: Group, aborts_nccl: bool) -> None:
        self.store = GroupStore(group, self._start)
        self.is_watching = False
        self._group = group
        self._aborts_nccl = aborts_nccl
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._watch, name="gangway-watcher", daemon=True)
        self._lock = threading.Lock()

    def abort(self) -> None:
        with self._lock:
            if self._aborts_nccl and dist.is_initialized():
                c10d._abort_process_group()
            if self.store.values:
                _shut_down_connections(b"".join(list(self.store.values.values())))

    def stop(self) -> None:
        self._stopping.set()
        if self.is_watching:
            self._thread.join()

    def _start(self) -> None:
        with self._lock:
            if not self.is_watching:
                self._thread.start()
                self.is_watching = True

    def _watch(self) -> None:
        while not self._stopping.is_set():
            if self._group.failure(wait=LONGEST_WAIT):
                self.abort()  # Again and again, since a backend that is starting still makes connections.
                self._stopping.wait(LONGEST_WAIT)


def _shut_down_connections(published: bytes) -> None:
    """Gloo has no abort, so this shuts down its connections, which fails its calls.

    One end of each is a member's listening address, which Gloo has published in the store as a `struct sockaddr`.
    """
    for name in os.listdir("/proc/self/fd"):
        with contextlib.suppress(OSError):  # It has been closed, or is not connected.
            if not os.readlink(f"/proc/self/fd/{name}").startswith("socket:"):
                continue
            # Without SOCK_NONBLOCK, a default timeout would make Python change the socket's flags, whoever's it is.
            with socket.socket(type=socket.SOCK_STREAM | socket.SOCK_NONBLOCK, fileno=os.dup(int(name))) as link:
                if link.family in (socket.AF_INET, socket.AF_INET6) and any(
                    _as_sockaddr(link.family, end) in published for end in (link.getpeername(), link.getsockname())
                ):
                    link.shutdown(socket.SHUT_RDWR)


def _as_sockaddr(family: int, address: Any) -> bytes:
    flow = bytes(4) if family == socket.AF_INET6 else b""
    host = socket.inet_pton(family, address[0].partition("%")[0])
    return struct.pack("=H", family) + struct.pack("!H", address[1]) + flow + host
