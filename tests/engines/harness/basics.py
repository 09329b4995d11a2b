"""Paths, checks for prerequisites, and polling with a deadline."""

import os
import re
import shutil
import signal
import subprocess
import time
import unittest
from pathlib import Path

SOURCE_DIR = Path(__file__).resolve().parents[3]
BIN_DIR = Path(os.environ.get("GANGWAY_BIN_DIR", SOURCE_DIR / "build/bin")).resolve()
GANGWAY = BIN_DIR / "gangway"
FEWER_RUNS = bool(os.environ.get("GANGWAY_FEWER_RUNS"))
SANITIZED = bool(os.environ.get("GANGWAY_SANITIZED"))
PATIENCE = float(os.environ.get("GANGWAY_PATIENCE", "120"))  # Seconds. Only a failing test waits this long.

os.environ["PATH"] += ":/usr/sbin"

# A shell starts a background command with these ignored, and the programs under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGQUIT, signal.SIG_DFL)


def lacking(what):
    """Skips the test, except in CI, which is meant to have everything."""
    if os.environ.get("CI") == "true":
        raise AssertionError(f"CI lacks {what}")
    raise unittest.SkipTest(f"needs {what}")


def need(*programs):
    for program in programs:
        if not shutil.which(program):
            lacking(program)


def need_root():
    if os.geteuid() != 0:
        lacking("root")
    if subprocess.run(["unshare", "--net", "--mount", "true"], capture_output=True, check=False).returncode != 0:
        lacking("the right to make namespaces")


def need_torch():
    """The folder of `torchrun` and its `python`: under GANGWAY_TORCH_PREFIX, or else on PATH."""
    prefix = os.environ.get("GANGWAY_TORCH_PREFIX")
    torchrun = shutil.which("torchrun", path=prefix and f"{prefix}/bin")
    if not torchrun:
        lacking("PyTorch (GANGWAY_TORCH_PREFIX says where)")
    return Path(torchrun).parent


def shared_data(name):
    """A file of recorded answers. These are not in the repository, so CI may lack them too."""
    path = Path(os.environ.get("GANGWAY_SHARED_DATA", SOURCE_DIR / "../shared/data")) / name
    if not path.exists():
        raise unittest.SkipTest(f"needs {path}")
    return path


def recipes(page):
    """The shell blocks of a page of the docs."""
    return re.findall(r"```sh\n(.*?)```", (SOURCE_DIR / "docs" / page).read_text(), re.DOTALL)


def poll(condition, seconds):
    """Returns the first true value of `condition()`, or its last value at the timeout."""
    deadline = time.monotonic() + seconds
    while not (value := condition()) and time.monotonic() < deadline:
        time.sleep(0.03)
    return value


def until(condition, what, seconds=PATIENCE):
    """Returns the first true value of `condition()`. Fails at the timeout."""
    if value := poll(condition, seconds):
        return value
    raise AssertionError(f"waited {seconds:g} s for {what}")


def output_of(*command, **options):
    """Runs a short command, which must succeed."""
    words = [str(word) for word in command]
    done = subprocess.run(words, capture_output=True, text=True, timeout=2 * PATIENCE, check=False, **options)
    if done.returncode != 0:
        raise AssertionError(f"{' '.join(words)} gave status {done.returncode}\n{done.stdout}{done.stderr}")
    return done.stdout
