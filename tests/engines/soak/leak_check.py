"""Detects leaks by sampling each process's memory, descriptors, threads, mappings and children from /proc."""

import contextlib
import os
import re
from collections import Counter, defaultdict
from pathlib import Path

from harness import SANITIZED

# The growth that is tolerated. The driver's bounded lists take 1,500 faults to fill, and a worker's number of
# connections depends on its rank.
ALLOWANCES = {"KiB": 512, "descriptors": 8, "threads": 2, "mappings": 16, "children": 2}


def measure(pid):
    folder = Path(f"/proc/{pid}")
    threads = list((folder / "task").iterdir())
    sizes = re.findall(r"^(?:Anonymous|Swap): +(\d+)", (folder / "smaps_rollup").read_text(), re.MULTILINE)
    return {
        "KiB": sum(map(int, sizes)),
        "descriptors": len(os.listdir(folder / "fd")),
        "threads": len(threads),
        "mappings": (folder / "maps").read_text().count("\n"),
        "children": sum(len((thread / "children").read_text().split()) for thread in threads),  # Zombies too.
    }


class LeakCheck:
    def __init__(self, job):
        self._job = job
        self.samples = 0
        self.series = defaultdict(list)  # By the process's name and pid.

    def sample(self):
        job = self._job
        living = [(f"command on {name}", command.pid) for name, command in job.commands.items()]
        # A command needs more once it has driven, so each time that it does begins a new series.
        terms = Counter(event["pid"] for event in job.journal.named("driver_started"))
        for kind, victims in (("agent", job.agents), ("worker", job.workers)):
            living += [(f"{kind} on {each.host}", each.pid) for each in victims if not each.has_ended()]
        for name, pid in living:
            with contextlib.suppress(FileNotFoundError, ProcessLookupError):
                counts = measure(pid)
                self.series[name, (pid, terms[pid])].append(counts)
        self.samples += 1

    def growth(self):
        """The counts whose minimum in the last third of a process's life exceeds their maximum in the first third."""
        found = []
        for (name, _), series in self.series.items():
            if (third := len(series) // 3) < 2:
                continue
            for what, allowance in ALLOWANCES.items():
                if SANITIZED and what in ("KiB", "mappings"):
                    continue  # A sanitizer quarantines freed memory.
                values = [counts[what] for counts in series]
                if min(values[-third:]) > max(values[:third]) + allowance:
                    found.append(f"{what} of the {name}: {values}")
        return found
