"""Runs the `gangway` command that is inside this package."""

import os
import signal
import sys
from pathlib import Path


def main() -> None:
    os.environ.setdefault("PYTHON_EXEC", sys.executable)  # Scripts run in the environment that has this package.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these, and the command would inherit that.
        signal.signal(number, signal.SIG_DFL)
    command = str(Path(__file__).parent / "bin/gangway")
    os.execv(command, [command, *sys.argv[1:]])


if __name__ == "__main__":
    main()
