"""Pauses a `cut` at a chosen point, as a slow file system would, so that a test can inject a fault there."""

import ctypes
import os
import select
import struct
import threading

from .basics import lacking, until

# From <linux/fanotify.h>.
FAN_CLOEXEC, FAN_CLASS_CONTENT, FAN_MARK_ADD, FAN_ALLOW = 1, 4, 1, 1
FAN_OPEN_PERM, FAN_EVENT_ON_CHILD = 0x10000, 0x8000000
EVENT = struct.Struct("IBBHQii")


class Gate:
    """Blocks opens of the graph's files, through fanotify's permission events.

    In each generation a worker reads the metadata, samples every chunk in turn and then measures each; those opens are
    allowed. Then it opens the chunks that it counts, and blocks on any beyond the gate. Its heartbeats continue. It
    cannot regroup while it is blocked, so move or open the gate after a fault.
    """

    def __init__(self, graph, percent):
        self._graph = graph
        self._limit = graph.CHUNKS * percent // 100
        self._sweeps = {}  # By pid: how often it has opened the last chunk since the metadata.
        self._waiting = {}  # The chunk's number, by the descriptor of the pending request.
        self._lock = threading.Lock()

    def __enter__(self):
        libc = ctypes.CDLL(None, use_errno=True)
        self._requests = libc.fanotify_init(FAN_CLOEXEC | FAN_CLASS_CONTENT, os.O_RDONLY | os.O_CLOEXEC)
        mask = ctypes.c_uint64(FAN_OPEN_PERM | FAN_EVENT_ON_CHILD)
        if self._requests < 0 or libc.fanotify_mark(self._requests, FAN_MARK_ADD, mask, -1, bytes(self._graph.folder)):
            lacking(f"fanotify's permission events ({os.strerror(ctypes.get_errno())})")
        self._stop = os.eventfd(0)
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_):
        self.open()
        os.eventfd_write(self._stop, 1)
        self._thread.join()
        os.close(self._stop)
        os.close(self._requests)

    def wait(self, run):
        """Returns once a worker waits at the gate. All the rounds before that one are then committed."""
        until(lambda: self._waiting or not run.running, "the job to reach the gate")
        if not self._waiting:
            run.fail("the command ended before the gate")

    def move_to(self, percent):
        self._move(self._graph.CHUNKS * percent // 100)

    def open(self):
        self.move_to(100)

    def creep_until(self, run, name, **fields):
        """Advances the gate in small steps until an event arrives. For changes that need a commit, such as growing."""
        pause = 0.5  # Increases, so that a slow machine does not run out of chunks.
        while self._limit < self._graph.CHUNKS:
            self._move(self._limit + 2)
            if event := run.next_event(name, pause, **fields):
                return event
            pause = min(1.1 * pause, 5)
        return run.expect(name, **fields)

    def _move(self, limit):
        with self._lock:
            self._limit = limit
            self._let_pass()

    def _let_pass(self):
        for request in [request for request, chunk in self._waiting.items() if chunk < self._limit]:
            del self._waiting[request]
            self._allow(request)

    def _allow(self, request):
        try:
            os.write(self._requests, struct.pack("iI", request, FAN_ALLOW))
        except FileNotFoundError:
            pass  # The process was killed while it waited.
        os.close(request)

    def _serve(self):
        while self._stop not in select.select([self._requests, self._stop], [], [])[0]:
            for *_, request, pid in EVENT.iter_unpack(os.read(self._requests, 64 * EVENT.size)):
                with self._lock:
                    self._decide(request, pid, os.path.basename(os.readlink(f"/proc/self/fd/{request}")))

    def _decide(self, request, pid, name):
        if name == "metadata.json":
            self._sweeps[pid] = 0
        elif self._sweeps.setdefault(pid, 0) < 2:
            self._sweeps[pid] += name == self._graph.chunks[-1]
        elif name.endswith(".csv") and (chunk := int(name.removesuffix(".csv"))) >= self._limit:
            self._waiting[request] = chunk
            return
        self._allow(request)
