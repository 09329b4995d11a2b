"""The job under test, its hosts and its processes."""

import contextlib
import math
import os
import select
import signal

from harness import BIN_DIR, Etcd, Hosts

from .journal import Journal


class Victim:
    """A process of a host. It is held by a pidfd, so that a signal cannot hit another process that reuses its pid."""

    def __init__(self, pid, host):
        self.pid, self.host = pid, host.name
        self._handle = None
        with contextlib.suppress(OSError):
            handle = open(os.pidfd_open(pid), "rb", buffering=0)
            self._handle = handle
            if os.readlink(f"/proc/{pid}/ns/net") != host.network:
                self.release()

    def has_ended(self):
        if self._handle and select.select([self._handle], [], [], 0)[0]:
            self.release()
        return not self._handle

    def signal(self, number):
        if self._handle:
            with contextlib.suppress(ProcessLookupError):
                signal.pidfd_send_signal(self._handle.fileno(), number)

    def release(self):
        if self._handle:
            self._handle.close()
        self._handle = None


class Job:
    """Every node runs the same command, and they elect their driver in etcd, which is on `head`."""

    SLOTS = {"n1": 1, "n2": 2, "n3": 1, "n4": 1, "n5": 1}
    FULL_SIZE = sum(SLOTS.values())
    ROUND_ITEMS, ROUND_SECONDS = 60, 0.02  # As in tests/elastic/soak.hpp.

    def __init__(self, test, timeout):
        self._test = test
        self.timeout = timeout
        self.lease = max(2, math.ceil(timeout))
        self.hosts = test.start(Hosts(len(self.SLOTS)))
        etcd = test.start(Etcd(on=self.hosts.head))
        self.scratch = test.folder / "scratch"  # All that the hosts put in TMPDIR or /dev/shm.
        self.scratch.mkdir()
        for host in self.hosts:
            host.output_of("mount", "--bind", self.scratch, "/dev/shm")
        self.workers, self.agents, self.commands = [], [], {}
        test.addCleanup(lambda: [each.release() for each in self.workers + self.agents])

        self._arguments = ["--etcd", etcd.url, "--etcd-job", "soak", "--etcd-lease", self.lease, "--min-np", 1]
        self._arguments += ["--no-prefix", "--heartbeat-timeout", timeout, "--grace-period", 3 * timeout]
        self._arguments += ["--elastic-timeout", 20 * timeout]  # A host with bad links rests for a quarter of this.
        self._arguments += ["--blacklist-cooldown-range", 1, 1, BIN_DIR / "elastic_subject", test.folder, "soaks"]
        self.journal = Journal()

    @property
    def absent(self):
        return [host.name for host in self.hosts.nodes if host.name not in self.commands]

    def add_host(self, name):
        arguments = ["--slots-per-host", self.SLOTS[name], *self._arguments]
        self.commands[name] = self._test.gangway("run", *arguments, on=self.hosts[name], env={"TMPDIR": self.scratch})
        self.journal.follow(name, self.commands[name])

    def follow(self):
        """Reads new events, and checks that each host's command are still running."""
        for event in self.journal.read():
            started = {"worker_started": self.workers, "agent_started": self.agents}.get(event["event"])
            if started is not None:
                started[:] = [each for each in started if not each.has_ended()]
                started.append(Victim(event["pid"], self.hosts[event["host"]]))
        for name, command in self.commands.items():
            if not command.running:
                if f"has a host named {name} already" not in command.errors:
                    command.fail(f"{name} has given up: {command.errors}")
                self.add_host(name)  # It rejoined before the driver had noticed its loss.

    def finish(self):
        (self._test.folder / "stop").touch()
        for command in self.commands.values():
            command.finish()
        self.journal.read()
