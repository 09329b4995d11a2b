"""Each fault is a generator. It injects the fault, then yields each condition that it must wait for."""

import itertools
import signal
import time

from .job import Victim


def lasting(seconds):
    end = time.monotonic() + seconds
    return lambda: time.monotonic() >= end


class Faults:
    MOST_ABSENT = 2

    def __init__(self, job):
        self._job, self._journal, self._hosts = job, job.journal, job.hosts
        self.taken = set()  # The targets of the faults in progress. Other faults must leave them alone.
        self.spared = None  # The host that no fault of this burst targets, so that some host holds the job.
        # The weight, the fault, and a function that lists its possible targets.
        self._kinds = [
            (30, self.kill_worker, self._workers),
            (10, self.preempt_worker, self._workers),
            (5, self.kill_agent, self._agents),
            (14, self.pause_worker, self._workers),
            (4, self.pause_agent, self._agents),
            (3, self.freeze_worker, self._workers),
            (1, self.freeze_agent, self._agents),
            (1, self.freeze_host, self._nodes),
            (6, self.kill_command, self._driver),
            (1, self.kill_command, self._nodes),
            (2, self.withdraw_host, self._driver),
            (2, self.pause_command, self._driver),
            (0.3, self.freeze_command, self._driver),
            (0.3, self.freeze_host, self._driver),
            (0.3, self.cut_from_all, self._driver),
            (0.3, self.cut_from_arbiter, self._driver),
            (0.3, self.power_off_host, self._driver),
            (2, self.flicker_to_arbiter, self._nodes),
            (4, self.flicker_between_hosts, self._links_to_driver),
            (6, self.flicker_between_hosts, self._pairs),
            (1, self.cut_from_driver, self._links_to_driver),
            (2, self.cut_between_hosts, self._pairs),
            (1, self.cut_from_all, self._nodes),
            (5, self.withdraw_host, self._nodes),
            (1, self.power_off_host, self._nodes),
            (20, self.add_host, self._absent),
        ]

    def draw(self, rng, absent):
        """Picks a fault. Returns it, its targets function, and the number of hosts absent after it."""
        change = {self.withdraw_host: 1, self.kill_command: 1, self.power_off_host: 1, self.add_host: -1}
        kinds = [kind for kind in self._kinds if 0 <= absent + change.get(kind[1], 0) <= self.MOST_ABSENT]
        kinds = [kind for kind in kinds if kind[2] != self._pairs or absent < self.MOST_ABSENT]
        _, fault, targets = rng.choices(kinds, [weight for weight, *_ in kinds])[0]
        return fault, targets, absent + change.get(fault, 0)

    # A target is a tuple, of one process or of hosts.

    def _free(self, processes):
        spared = {self.spared, *self.taken}
        return [(each,) for each in processes if not {each, each.host} & spared and not each.has_ended()]

    def _workers(self):
        return self._free(self._job.workers)

    def _agents(self):
        """A worker instead, while none is known: no event names an agent that first registers in a takeover."""
        return self._free(self._job.agents) or self._workers()

    def _nodes(self):
        present = self._journal.joined & self._job.commands.keys()
        return [(name,) for name in sorted(present - self.taken - {self.spared})]

    def _driver(self):
        """Another host instead, while the driver's is taken or spared."""
        return [each for each in self._nodes() if each == (self._journal.driver,)] or self._nodes()

    def _links_to_driver(self):
        driver = self._journal.driver
        return [(name, driver) for (name,) in self._nodes() if name != driver and driver not in self.taken]

    def _pairs(self):
        return [one + other for one, other in itertools.combinations(self._nodes(), 2)]

    def _absent(self):
        return [(name,) for name in self._job.absent if name not in self.taken]

    def _dropped(self, name):
        return lambda: name not in self._journal.joined

    # Processes. One that stays frozen must be killed by the job.

    def _ended_by(self, number, victim):
        victim.signal(number)
        yield victim.has_ended

    def _paused(self, victim, seconds):
        victim.signal(signal.SIGSTOP)
        yield lasting(seconds)
        victim.signal(signal.SIGCONT)

    def kill_worker(self, worker, seconds):
        return self._ended_by(signal.SIGKILL, worker)

    def preempt_worker(self, worker, seconds):
        return self._ended_by(signal.SIGTERM, worker)

    def freeze_worker(self, worker, seconds):
        return self._ended_by(signal.SIGSTOP, worker)

    def pause_worker(self, worker, seconds):
        return self._paused(worker, seconds)

    def kill_agent(self, agent, seconds):
        return self._ended_by(signal.SIGKILL, agent)

    def freeze_agent(self, agent, seconds):
        return self._ended_by(signal.SIGSTOP, agent)

    def pause_agent(self, agent, seconds):
        return self._paused(agent, seconds)

    def _command_on(self, name):
        return Victim(self._job.commands[name].pid, self._hosts[name])

    def pause_command(self, name, seconds):
        command = self._command_on(name)
        yield from self._paused(command, seconds)
        command.release()

    def freeze_command(self, name, seconds):
        command = self._command_on(name)
        command.signal(signal.SIGSTOP)
        yield self._dropped(name)
        command.signal(signal.SIGCONT)
        command.release()

    def freeze_host(self, name, seconds):
        """Stops every process of the host until the driver has dropped it."""
        host = self._hosts[name]
        others = {each.pid for each in self.taken if isinstance(each, Victim)}
        victims = [Victim(each.pid, host) for each in host.processes() if each.pid not in others]
        for each in victims:
            each.signal(signal.SIGSTOP)
        yield self._dropped(name)
        for each in victims:
            each.signal(signal.SIGCONT)
            each.release()

    # Partitions. A flicker heals after a set time. A cut heals only after the job has reacted to it.

    def _partitioned(self, names, is_over):
        self._hosts.cut(*names)
        yield is_over()
        self._hosts.heal(*names)

    def flicker_to_arbiter(self, name, seconds):
        return self._partitioned((name, "head"), lambda: lasting(seconds))

    def flicker_between_hosts(self, one, other, seconds):
        return self._partitioned((one, other), lambda: lasting(seconds))

    def cut_from_driver(self, name, driver, seconds):
        """That host may just have ceased to drive, and a successor has no cause to drop the other."""
        is_dropped = self._dropped(name)
        return self._partitioned((name, driver), lambda: lambda: is_dropped() or self._journal.driver != driver)

    def cut_from_arbiter(self, name, seconds):
        return self._partitioned((name, "head"), lambda: lasting(self._job.lease + 1))

    def cut_from_all(self, name, seconds):
        return self._partitioned((name,), lambda: self._dropped(name))

    def cut_between_hosts(self, one, other, seconds):
        def is_dealt_with():
            """The group commits again, after an eviction or because the two hosts exchange no messages."""
            commits = self._journal.commits
            return lambda: self._journal.commits > commits + 1

        return self._partitioned((one, other), is_dealt_with)

    # Hosts.

    def _command_ended_by(self, number, name):
        command = self._job.commands.pop(name)
        command.signal(number)
        yield lambda: not command.running
        yield self._dropped(name)

    def withdraw_host(self, name, seconds):
        return self._command_ended_by(signal.SIGTERM, name)

    def kill_command(self, name, seconds):
        return self._command_ended_by(signal.SIGKILL, name)

    def power_off_host(self, name, seconds):
        command = self._job.commands.pop(name)
        self._hosts.kill(name)
        self._hosts[name].forget_connections()
        yield lambda: not command.running
        yield self._dropped(name)
        self._hosts.heal(name)

    def add_host(self, name, seconds):
        self._job.add_host(name)
        yield lambda: name in self._journal.joined
