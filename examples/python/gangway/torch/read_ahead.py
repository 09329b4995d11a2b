"""Notices a prefetcher around a Sampler's loader. A rollback would skip the batches that one holds."""

import threading

import torch

from ..errors import Error

_REMEDY = "give loader() num_workers, prefetch_factor or pin_memory instead of wrapping it in a prefetcher"


class ReadAheadCheck:
    """A batch is in use once autograd has recorded something, or its weight is read, or the state is committed."""

    def __init__(self) -> None:
        self._thread = threading.get_ident()
        self._other_uses = 0
        self._last_batch: tuple[object, int] = (None, 0)  # Its loop, and the uses up to it.
        self._uses_at_read_ahead: int | None = None

    def _uses(self) -> int:
        return int(torch.autograd._get_sequence_nr()) + self._other_uses

    def on_use(self) -> None:
        self._other_uses += 1

    def on_batch(self, loop: object) -> None:
        if threading.get_ident() != self._thread:
            raise Error(f"a Sampler's loader works only on the thread of the @elastic function; {_REMEDY}")
        last_loop, last_uses = self._last_batch
        self._last_batch = loop, self._uses()
        if loop is not last_loop:
            self._uses_at_read_ahead = None
        elif self._uses() == last_uses:
            self._uses_at_read_ahead = last_uses

    def on_commit(self, call: str) -> None:
        # A loop that trains on nothing, such as an evaluation, may take batch after batch.
        if self._uses_at_read_ahead not in (None, self._uses()):
            raise Error(
                f"{call}: the loader was asked for a batch before the last one was used, and a rollback would skip "
                f"that one; {_REMEDY}. To pass over a batch on purpose, commit before taking the next"
            )
        self._uses_at_read_ahead = None
        self.on_use()
