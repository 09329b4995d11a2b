"""Injects faults as fast as the job recovers from them."""

import random
import time

from harness import PATIENCE

from .faults import Faults


class Injector:
    """The seed decides the faults, their order, lengths and grouping. Their targets also depend on timing."""

    def __init__(self, job, seed, spares_driver):
        self._job, self._journal = job, job.journal
        self._spares_driver = spares_driver
        self._random = random.Random(seed)
        self._faults = Faults(job)
        self._active = {}  # For each generator, its target and what it waits for.

    def inject(self, count):
        """Injects `count` faults in overlapping bursts of one to five. After each burst the job must commit again."""
        absent = len(self._job.absent)
        while count > 0:
            burst = min(count, self._random.randint(1, 5))
            count -= burst
            self._spare_a_host()
            for _ in range(burst):
                fault, targets, absent = self._faults.draw(self._random, absent)
                self._inject_one(fault, targets)
            self._wait(lambda: not self._active, "the faults to end")
            self._await_commits(1, lambda: True)

    def restore(self):
        """Brings every host back, and returns when the job runs at its full size."""
        for name in self._job.absent:
            self._job.add_host(name)
        journal = self._journal
        self._await_commits(
            3, lambda: journal.group and journal.group["size"] == self._job.FULL_SIZE and journal.commits_of_group >= 3
        )

    def _spare_a_host(self):
        """One that has a member of the group, and is the driver's only if no other has."""
        choice = self._random.random()

        def candidates():
            if self._spares_driver:
                return [self._journal.driver]
            members = self._journal.group["pids"] if self._journal.group and self._journal.commits_of_group else []
            hosts = {each.host for each in self._job.workers if each.pid in members} & self._journal.joined
            return sorted(hosts - {self._journal.driver} or hosts)

        found = self._wait(candidates, "a host to spare")
        self._faults.spared = found[int(choice * len(found))]

    def _inject_one(self, fault, targets):
        choice, aims_at_regrouping = self._random.random(), self._random.random() < 0.4
        # Most pauses and flickers are well within the timeout, and a few end just as it does.
        share = self._random.uniform(0.8, 1.1) if self._random.random() < 0.04 else self._random.uniform(0, 0.25)
        if aims_at_regrouping and self._active:
            formings, commits = self._journal.formings, self._journal.commits
            self._wait(lambda: self._journal.formings > formings or self._journal.commits > commits + 1, "progress")
        found = self._wait(targets, f"a target for {fault.__name__}")
        target = found[int(choice * len(found))]
        details = {
            "kind": fault.__name__,
            "hosts": [getattr(each, "host", each) for each in target],
            "pids": [each.pid for each in target if hasattr(each, "pid")],
        }
        others = len(self._active)
        self._faults.taken.update(target)
        self._journal.add("fault", overlaps=others > 0, **details)
        steps = fault(*target, seconds=share * self._job.timeout)
        self._active[steps] = target, details, next(steps)

    def _advance(self):
        for steps, (target, details, condition) in list(self._active.items()):
            if not condition():
                continue
            if condition := next(steps, None):
                self._active[steps] = target, details, condition
            else:
                del self._active[steps]
                self._faults.taken.difference_update(target)
                self._journal.add("fault_over", **details)

    def _await_commits(self, count, condition):
        goal = self._journal.commits + count
        self._wait(lambda: self._journal.commits >= goal and condition(), "the job to commit")

    def _wait(self, condition, what):
        """Like `until`, but polls often enough to catch a regrouping, and ends the faults that are due."""
        deadline = time.monotonic() + PATIENCE
        while True:
            self._job.follow()
            self._advance()
            if value := condition():
                return value
            if time.monotonic() > deadline:
                raise AssertionError(f"waited {PATIENCE:g} s for {what}")
            time.sleep(0.003)
