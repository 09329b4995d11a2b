"""The parts of soak_test.py."""

from .injector import Injector
from .job import Job
from .leak_check import LeakCheck
from .report import report

__all__ = ["Injector", "Job", "LeakCheck", "report"]
