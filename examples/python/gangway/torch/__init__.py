"""The torch.distributed backend "gangway", and training that survives a lost rank without restarting."""

from .._registration import register_backend
from ..errors import Error, RosterChange
from ..worker import Checkpoints
from .generation import local_rank, rank, size
from .loop import elastic
from .sampler import Sampler
from .state import State

__all__ = ["Checkpoints", "Error", "RosterChange", "Sampler", "State", "elastic", "local_rank", "rank", "size"]

register_backend()
