"""Divides each epoch among the ranks, whatever their number."""

import collections
import ctypes
import functools
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from torch.utils.data import DataLoader

from .._library import SamplerPosition, c
from ..errors import Error, check
from ..group import Group
from . import generation


class _Round(NamedTuple):
    share: list[int]
    weight: float
    position_after: bytes


class Sampler:
    """Goes through a dataset in batches of `batch_size` for the whole job, in another order in each epoch.

    Keep it in the State: each sample then counts exactly once in each epoch, and the batches are the same at any size.
    """

    def __init__(self, dataset: Any, batch_size: int, *, shuffle: bool = True, seed: int = 0) -> None:
        if batch_size < 1:
            raise Error(f"a Sampler needs a batch_size of at least 1, not {batch_size}")
        self.dataset = dataset
        self.batch_size = batch_size
        self.indices: list[int] = []  # This rank's share of the current batch.
        self._weight = 1.0
        self._settings = {"samples": len(dataset), "shuffle": shuffle, "seed": seed}
        position = SamplerPosition()
        check(c.sampler_init(position, len(dataset), seed, shuffle))
        self._position = bytes(position)
        self._epoch = 0

    @property
    def epoch(self) -> int:
        """From 0. It rises when a loop over the loader ends, so a rollback never skips the code after that loop."""
        return self._epoch

    @property
    def weight(self) -> float:
        """The factor for this rank's mean loss that makes the ranks' mean that of the whole batch."""
        if generation.current:
            generation.current.checks.is_weight_read = True
        return self._weight

    def loader(self, **options: Any) -> "Loader":
        """Takes DataLoader's options, such as `num_workers`. Make it inside the @elastic function."""
        return Loader(self, generation.require("Sampler.loader()"), options)

    def state_dict(self) -> dict[str, Any]:
        return {"settings": self._settings, "epoch": self.epoch, "position": self._position}

    def load_state_dict(self, saved: dict[str, Any]) -> None:
        if saved["settings"] != self._settings:
            raise ValueError(f"its sampler has {saved['settings']}, and this one {self._settings}")
        self._epoch, self._position = saved["epoch"], saved["position"]

    def _rest_of_epoch(self, group: Group) -> Iterator[_Round]:
        position, epoch = SamplerPosition.from_buffer_copy(self._position), self.epoch
        count = ctypes.c_size_t()
        while c.sampler_epoch(position) == epoch:
            left = self._settings["samples"] - c.sampler_taken(position)
            size = min(left, self.batch_size)
            if 0 < left - size < self.batch_size / 2:  # A tiny last batch would leave ranks too little for BatchNorm.
                size = (left + 1) // 2
            items = (ctypes.c_int64 * (size // group.size + 1))()
            check(c.sampler_take(position, group.handle, size, items, ctypes.byref(count)))
            yield _Round(items[: count.value], count.value * group.size / size, bytes(position))


class _Shares:
    """A DataLoader's batch sampler. That reads ahead, so the rounds wait in `ahead` until their batches are used."""

    def __init__(self, rounds: Callable[[], Iterator[_Round]]) -> None:
        self._rounds = rounds
        self.ahead: collections.deque[_Round] = collections.deque()

    def __iter__(self) -> Iterator[list[int]]:
        self.ahead.clear()
        for each in self._rounds():
            self.ahead.append(each)
            yield each.share or [0, 0]  # A rank with no share must still take part. Its weight is 0.


class Loader:
    """Each loop over it yields this rank's batches for the rest of the epoch, and advances the sampler."""

    def __init__(self, sampler: Sampler, current: generation.Generation, options: dict[str, Any]) -> None:
        if not options.get("in_order", True):
            raise Error("Sampler.loader() cannot take in_order=False: the ranks must go through the batches in step")
        if not any(value is sampler for value in vars(current.state).values()):
            raise Error("this Sampler would lose its position; put it in the State, as in State(sampler=sampler)")
        if options.get("num_workers"):
            # Python 3.14's default would import PyTorch and the script again, which is what a regrouping is to avoid.
            options.setdefault("multiprocessing_context", "fork")
        if len(sampler.dataset) != (samples := sampler._settings["samples"]):
            raise Error(f"the dataset had {samples} samples, but now has {len(sampler.dataset)}; keep its size fixed")
        self._sampler = sampler
        self._checks = current.checks
        self._shares = _Shares(functools.partial(sampler._rest_of_epoch, current.group))
        start = functools.partial(_start_loader_process, options.pop("worker_init_fn", None))
        self._batches = DataLoader(sampler.dataset, batch_sampler=self._shares, worker_init_fn=start, **options)

    def __len__(self) -> int:
        """The number of batches in a whole epoch."""
        return -(-len(self._sampler.dataset) // self._sampler.batch_size)

    def __iter__(self) -> Iterator[Any]:
        sampler = self._sampler
        while True:
            with self._checks.loop() as loop:
                for batch in self._batches:
                    self._checks.on_batch(loop)
                    sampler.indices, sampler._weight, sampler._position = self._shares.ahead.popleft()
                    place = sampler.epoch, sampler._position
                    yield batch
                    if (sampler.epoch, sampler._position) != place:  # State.restore() has rolled it back.
                        break
                else:
                    sampler._epoch += 1
                    return


def _start_loader_process(users_own: Callable[[int], None] | None, number: int) -> None:
    """A preemption sends SIGTERM to all of a worker's processes, but the loaders are needed until its next commit."""
    parent, worker = os.getppid(), multiprocessing.parent_process()  # They differ under a fork server.
    assert worker is not None
    signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGTERM})

    def end_with_parent() -> None:
        while os.getppid() == parent:
            received = signal.sigtimedwait({signal.SIGTERM}, 0.2)
            if received and received.si_pid == worker.pid:
                break
        os._exit(0)

    threading.Thread(target=end_with_parent, daemon=True).start()
    if users_own:
        users_own(number)
