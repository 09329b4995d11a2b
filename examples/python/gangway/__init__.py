"""Process groups and elastic workers, on any object with the buffer protocol. `gangway.torch` is for PyTorch."""

from .errors import Code, Error, RosterChange
from .group import ANYONE, Group, Received
from .memory import Memory, Reduction, Type
from .request import Request
from .worker import Checkpoints, Worker

__all__ = [
    "ANYONE",
    "Checkpoints",
    "Code",
    "Error",
    "Group",
    "Memory",
    "Received",
    "Reduction",
    "Request",
    "RosterChange",
    "Type",
    "Worker",
]
