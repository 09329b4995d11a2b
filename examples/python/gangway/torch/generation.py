"""The generation that this process is in."""

import contextlib
import dataclasses
import os
from collections.abc import Iterator

from ..errors import Error
from ..group import Group
from ..worker import Worker
from .loop_checks import LoopChecks


@dataclasses.dataclass(frozen=True)
class Generation:
    worker: Worker
    group: Group
    state: object
    checks: LoopChecks = dataclasses.field(default_factory=LoopChecks)


current: Generation | None = None
_last_group: Group | None = None


@contextlib.contextmanager
def entered(generation: Generation) -> Iterator[None]:
    global current, _last_group
    current, _last_group = generation, generation.group
    try:
        yield
    finally:
        current = None


def require(what: str) -> Generation:
    if current is None:
        raise Error(f"{what} works only inside an @elastic function")
    return current


def rank() -> int:
    """This process's rank in the current generation, or afterwards in the one that finished."""
    return (_last_group or require("rank()").group).rank


def size() -> int:
    """The size of that generation."""
    return (_last_group or require("size()").group).size


def local_rank() -> int:
    """This process's slot on its host, by which to choose a GPU. It is known from the start, and never changes."""
    names = ("GANGWAY_SLOT", "LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "SLURM_LOCALID")
    return next((int(os.environ[name]) for name in names if name in os.environ), 0)
