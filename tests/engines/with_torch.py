"""Helpers for the tests that run PyTorch."""

import contextlib
import os
import select
import subprocess
import tempfile
from pathlib import Path

from harness import PATIENCE, need_torch

PROGRAMS = Path(__file__).resolve().parent / "torch_programs"
PRELOADED = PROGRAMS / "preloaded.py"


def openmp_segments():
    return set(Path("/dev/shm").glob(f"__KMP_REGISTERED_LIB_*_{os.getuid()}"))


def remove_orphaned_segments(existing):
    """PyTorch's OpenMP runtime leaks a shared memory segment for each killed process."""
    for segment in openmp_segments() - existing:
        if not Path("/proc", segment.name.split("_")[-2]).exists():
            segment.unlink(missing_ok=True)


@contextlib.contextmanager
def preloaded(*modules):
    """Runs PRELOADED's server, and yields the variables that its clients need."""
    command = [need_torch() / "python", "-uB", "-Wignore", PRELOADED, "serve", *modules]
    with contextlib.ExitStack() as stack:
        stack.callback(remove_orphaned_segments, openmp_segments())
        variables = {"PRELOADED_SOCKET": stack.enter_context(tempfile.TemporaryDirectory(prefix="gw-")) + "/socket"}
        environment = {**os.environ, **variables, "OMP_NUM_THREADS": "1"}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        server = stack.enter_context(subprocess.Popen(command, env=environment, **pipes))
        stack.callback(server.kill)
        if not select.select([server.stdout], [], [], 3 * PATIENCE)[0] or not server.stdout.readline():
            raise AssertionError("PyTorch did not load")
        yield variables
