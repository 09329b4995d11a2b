"""Mistakes in a training loop that would silently lose or misweigh samples. A commit refuses them."""

import contextlib
import threading
from collections.abc import Iterable, Iterator

import torch

from ..errors import Error

_USE_OPTIONS = "give loader() num_workers, prefetch_factor or pin_memory instead of wrapping it in a prefetcher"


class BatchLoop:
    """One loop over a loader. A prefetcher shows by taking more batches before the first step than after it."""

    def __init__(self) -> None:
        self._bursts: list[int] = []  # How many batches were taken with no training or commit between them.
        self._progress = -1

    def on_batch(self, progress: int) -> None:
        if len(self._bursts) > 2:
            return
        if progress != self._progress:
            self._bursts.append(0)
        self._bursts[-1] += 1
        self._progress = progress

    def reads_ahead(self) -> bool:
        return len(self._bursts) >= 2 and self._bursts[0] > self._bursts[1]


class LoopChecks:
    """Watches one generation."""

    def __init__(self) -> None:
        self.is_weight_read = False
        self._thread = threading.get_ident()
        self._loops: list[BatchLoop] = []
        self._commits = 0
        self._has_batch = self._has_trained_on_batch = self._awaits_step = False
        self._parameters: list[torch.Tensor] = []

    @contextlib.contextmanager
    def watching(self, optimizers: Iterable[torch.optim.Optimizer]) -> Iterator[None]:
        with contextlib.ExitStack() as hooks:
            for optimizer in optimizers:
                hooks.enter_context(optimizer.register_step_post_hook(self._on_step))
                self._parameters += [each for group in optimizer.param_groups for each in group["params"]]
            for each in self._parameters:
                if each.requires_grad and each.is_leaf:
                    hooks.enter_context(each.register_post_accumulate_grad_hook(self._on_gradient))
            yield

    @contextlib.contextmanager
    def loop(self) -> Iterator[BatchLoop]:
        self._loops.append(loop := BatchLoop())
        try:
            yield loop
        finally:
            self._loops.remove(loop)

    def on_batch(self, loop: BatchLoop) -> None:
        if threading.get_ident() != self._thread:
            raise Error(f"a Sampler's loader works only on the thread of the @elastic function; {_USE_OPTIONS}")
        self._has_batch = True
        # The sequence number rises with each operation that autograd records.
        loop.on_batch(torch.autograd._get_sequence_nr() + self._commits)

    def on_commit(self, call: str) -> None:
        if any(loop.reads_ahead() for loop in self._loops):
            raise Error(
                f"{call}: the loader is read ahead of the training, and a rollback would skip those batches; "
                f"{_USE_OPTIONS}. If the loop passes over a batch on purpose, commit there too"
            )
        if self._has_trained_on_batch and not self.is_weight_read:
            raise Error(
                f"{call}: the ranks' shares of a batch may differ, but the loop has not used sampler.weight; "
                "multiply the loss by it"
            )
        if self._awaits_step and self._has_usable_gradients():
            raise Error(
                f"{call}: a rollback would drop the gradients that no optimizer has applied yet; "
                "commit after optimizer.step(), or after zero_grad() if they are not to count"
            )
        self._commits += 1
        self._awaits_step = False

    def _on_gradient(self, _parameter: torch.Tensor) -> None:
        self._awaits_step = True
        self._has_trained_on_batch = self._has_batch

    def _on_step(self, *_arguments: object) -> None:
        self._awaits_step = False

    def _has_usable_gradients(self) -> bool:
        """A GradScaler skips the step if any is not finite."""
        gradients = [each.grad for each in self._parameters if each.grad is not None]
        values = [each.coalesce().values() if each.is_sparse else each for each in gradients]
        return any(each.any() for each in values) and all(each.isfinite().all() for each in values)
