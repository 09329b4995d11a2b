"""This machine's processes, from /proc."""

import os
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Process:
    pid: int
    name: str
    arguments: list
    network: str

    def has_variable(self, name, value):
        try:
            return os.fsencode(f"{name}={value}") in Path(f"/proc/{self.pid}/environ").read_bytes().split(b"\0")
        except OSError:
            return False


def processes():
    """The live processes. A zombie has no network namespace, so it is left out."""
    found = []
    for folder in Path("/proc").glob("[0-9]*"):
        try:
            name = (folder / "comm").read_text(errors="replace").strip()
            arguments = os.fsdecode((folder / "cmdline").read_bytes()).split("\0")[:-1]
            found.append(Process(int(folder.name), name, arguments, os.readlink(folder / "ns/net")))
        except OSError:
            continue
    return found
