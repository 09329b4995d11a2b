"""What a call of the backend returns."""

import contextlib
import math
import queue
import threading
import time
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

import torch
import torch.distributed as dist

from ..errors import Code, Error
from ..group import Received
from ..request import Request, Unfinished
from .tensors import Steps


class Work(dist.Work):
    received: Received | None = None  # Of a receive.

    def __init__(
        self,
        requests: Sequence[Request],
        outputs: list[torch.Tensor],
        afterwards: Steps,
        unfinished: "Unfinished[Work] | None" = None,
        earlier: Sequence["Work"] = (),
    ) -> None:
        """It stays in `unfinished` until it is done, which it is only once the `earlier` ones are."""
        super().__init__()
        self._requests = requests
        self._outputs = outputs
        self._afterwards = afterwards
        self._unfinished = unfinished
        self._earlier = earlier
        self._lock = threading.Lock()
        if unfinished is not None:
            unfinished.take(self)

    def wait(self, timeout: timedelta | None = None) -> bool:
        seconds = timeout.total_seconds() if timeout else math.inf
        if not self._finish(seconds):
            raise Error(f"the call is still in progress after the {seconds:g} s given to wait()", Code.TIMED_OUT)
        return True

    def is_completed(self) -> bool:
        try:
            return self._finish(0)
        except Error:
            return True

    def is_success(self) -> bool:
        return self.exception() is None

    def exception(self) -> Error | None:
        try:
            self._finish(0)
        except Error as error:
            return error
        return None

    def result(self) -> list[torch.Tensor]:
        self.wait()
        return self._outputs

    def _source_rank(self) -> int:
        if self.received is None:
            raise Error("only a receive has a source rank")
        self.wait()
        return self.received.sender

    source_rank = _source_rank

    def get_future(self) -> torch.futures.Future[Any]:
        # Only an error that a callback raises reaches those who wait in C++.
        trigger: torch.futures.Future[None] = torch.futures.Future()
        future = trigger.then(lambda _: self.result())
        if self.is_completed():
            trigger.set_result(None)
        else:
            _completers.add(self, trigger)
        if torch._C._current_graph_task_id() != -1:
            # DDP waits at the end of the backward pass, in C++. This comes first, so that Ctrl-C works there, and a
            # failure is raised as itself.
            torch.autograd.Variable._execution_engine.queue_callback(self.wait)  # type: ignore[arg-type]
        return future

    def _finish(self, seconds: float) -> bool:
        end = time.monotonic() + seconds
        for work in self._earlier:
            if not work._finish(end - time.monotonic()):
                return False
        try:
            for request in self._requests:
                if not request.wait(end - time.monotonic()):
                    return False
            if self._afterwards:
                with self._lock:
                    while self._afterwards:
                        self._afterwards[-1]()
                        self._afterwards.pop()
        except Exception:
            self._forget()
            raise
        self._forget()
        return True

    def _forget(self) -> None:
        if self._unfinished is not None:
            self._unfinished.discard(self)


class _Completers:
    """The threads that complete futures. Each future gets one, because its callbacks may wait for another future."""

    def __init__(self) -> None:
        self._jobs: queue.SimpleQueue[tuple[Work, torch.futures.Future[None]]] = queue.SimpleQueue()
        self._idle = threading.Semaphore(0)

    def add(self, work: Work, trigger: torch.futures.Future[None]) -> None:
        self._jobs.put((work, trigger))
        if not self._idle.acquire(blocking=False):
            threading.Thread(target=self._serve, name="gangway-future", daemon=True).start()

    def _serve(self) -> None:
        while True:
            self._complete(*self._jobs.get())
            self._idle.release()

    @staticmethod
    def _complete(work: Work, trigger: torch.futures.Future[None]) -> None:
        with contextlib.suppress(Exception):  # The future gets the same error.
            work.wait()
        trigger.set_result(None)


_completers = _Completers()
