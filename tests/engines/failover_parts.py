"""A job whose hosts elect their driver, and the workloads that failover_test.py runs on it."""

import fcntl
import json
import os
import random
import re
import signal
import struct
import time
from pathlib import Path

from harness import BIN_DIR, EVENTS, GANGWAY, Gate, until
from harness.basics import output_of
from harness.typed_graph import TypedGraph, files_in
from soak.job import Victim


def is_stopped(pid):
    try:
        return "State:\tT" in Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return False


def has_waiter(locked):
    return re.search(rf"-> .*:{os.fstat(locked.fileno()).st_ino} ", Path("/proc/locks").read_text())


class ElectedJob:
    """The same command on three hosts, with two workers on each."""

    def __init__(self, test, arguments, flags):
        self._test, self._hosts = test, test.hosts
        self._command = [BIN_DIR / "gangway_gated", arguments[0], "--events", EVENTS, *flags, *arguments[1:]]
        self._frozen = []
        self.runs, self.lost_runs = {}, []
        for host in self._hosts.nodes:
            self.start(host.name)

    def start(self, name):
        environment = {**self._test.arbiter.environment, "GANGWAY_FAULTS": self._test.faults}
        self.runs[name] = self._test.launch(*self._command, on=self._hosts[name], env=environment)

    @property
    def running(self):
        return all(run.running for run in self.runs.values())

    def fail(self, problem):
        raise AssertionError(problem)

    def events(self, name, **fields):
        found = [event for run in [*self.lost_runs, *self.runs.values()] for event in run.events(name, **fields)]
        return sorted(found, key=lambda event: event["time"])

    def wait_for(self, condition, what):
        def look():
            was_running = self.running
            return condition() or (not was_running and self.fail(f"a command has ended before {what}"))

        return until(look, what)

    def expect(self, name, after=0, on=None, **fields):
        """The first match that is later than the time `after`, from any driver or from that host's."""
        source = self.runs[on] if on else self
        return self.wait_for(lambda: source.events(name, time=lambda at: at > after, **fields), f"{name} {fields}")[0]

    @property
    def driver(self):
        """The name of the host that drives."""
        started = {name: run.events("driver_started") for name, run in self.runs.items()}
        return max((events[-1]["epoch"], name) for name, events in started.items() if events)[1]

    def workers_on(self, *names):
        """The members of the driver's latest group that are alive on these hosts."""
        alive = {each.pid for name in names for each in self._hosts[name].processes()}
        return alive & set(self.runs[self.driver].events("generation_ready")[-1]["pids"])

    def await_all_workers(self):
        """Until every slot has a worker that the next group would take."""
        status = [*self._hosts[self.driver].prefix, GANGWAY, "status", "--json", "--pid", self.runs[self.driver].pid]

        def are_all_ready():
            workers = json.loads(output_of(*status))["jobs"][0]["workers"]
            return sum(each["state"] not in ("queued", "starting", "preparing", "departing") for each in workers) == 6

        self.wait_for(are_all_ready, "six workers")

    def strike(self, name, fault):
        """Returns the time at which the host was out."""
        if fault in ("kill", "kill_process"):
            self.lost_runs.append(run := self.runs.pop(name))
        if fault == "kill_process":
            run.signal()
        elif fault == "freeze":
            self._frozen = [Victim(each.pid, self._hosts[name]) for each in self._hosts[name].processes()]
            for each in self._frozen:
                each.signal(signal.SIGSTOP)
        else:
            getattr(self._hosts, fault)(name)
        return time.time()

    def repair(self, name):
        """Undoes the fault, but does not start a killed command again."""
        if name not in self.runs:
            self._hosts[name].forget_connections()
        self._hosts.heal()
        while self._frozen:
            self._frozen[-1].signal(signal.SIGCONT)
            self._frozen.pop().release()

    def finish(self):
        """Every command that is left succeeds. Returns what each command has printed, if anything."""
        for run in self.runs.values():
            run.finish()
        return [run.output for run in [*self.lost_runs, *self.runs.values()] if run.output]


class Workload:
    """`hold(job)` returns when the job waits at the next of four points, and `release()` lets it go on."""

    HOLDS = 4
    LAST_CALLS = ("write.out",)  # Those by which the driver delivers the result, as GANGWAY_FAULTS names them.

    def __init__(self, test):
        self.test = test
        self.passed = 0

    def release(self):
        self.passed += 1


class Cut(Workload):
    def __init__(self, test):
        super().__init__(test)
        self.arguments = test.graph.cut
        self.gate = test.scope.enter_context(Gate(test.graph, 20))

    def hold(self, job):
        self.gate.wait(job)

    def release(self):
        super().release()
        self.gate.move_to(20 * (self.passed + 1))

    def check(self, printed):
        answer = self.test.graph.answer
        self.test.assertEqual([{key: json.loads(each)[key] for key in answer} for each in set(printed)], [answer])


class Lookup(Workload):
    """gangway_gated does not read a byte that is locked. Long lines make many items, and yet little work."""

    def __init__(self, test):
        super().__init__(test)
        ids = random.Random(1).choices(range(test.graph.NODES), k=4000)
        self._answers = "".join(f"{test.graph.partition_of[each]}\n" for each in ids)
        path = test.folder / "ids"
        path.write_text("".join(f"{each} #{'.' * 12000}\n" for each in ids))
        self.arguments = ["lookup", *test.graph.flags, "--ids", path]
        self._file = test.scope.enter_context(open(path, "r+b"))
        for number in range(self.HOLDS):
            self._lock(fcntl.F_WRLCK, number)

    def _lock(self, kind, number):
        offset = ((number + 1) * 9 << 20) + 777_777
        fcntl.fcntl(self._file, fcntl.F_OFD_SETLK, struct.pack("hhqqi", kind, os.SEEK_SET, offset, 1, 0))

    def hold(self, job):
        job.wait_for(lambda: has_waiter(self._file), "a read of the locked byte")

    def release(self):
        self._lock(fcntl.F_UNLCK, self.passed)
        super().release()

    def check(self, printed):
        self.test.assertEqual(set(printed), {self._answers})


class WritesFiles(Workload):
    """A worker stops at each of the `CALLS` in turn."""

    def __init__(self, test, task):
        """The last word of `task` is the flag for the output."""
        super().__init__(test)
        self._out = test.scratch / "result"
        self._summary = test.launch(GANGWAY, *task, test.scratch / "right", "-n", 1).finish()
        self.arguments = [*task, self._out]
        self._stopped = []
        self._stop_at_next_call()

    def _stop_at_next_call(self):
        for call in self.CALLS[self.passed : self.passed + 1]:
            (self.test.faults / call).write_text("stop")

    def hold(self, job):
        def look():
            everywhere = [(each.pid, host) for host in self.test.hosts.nodes for each in host.processes()]
            return [Victim(pid, host) for pid, host in everywhere if is_stopped(pid)]

        job.wait_for(lambda: not (self.test.faults / self.CALLS[self.passed]).exists(), "the next stage")
        self._stopped = job.wait_for(look, "a worker to stop")

    def release(self):
        super().release()
        self._stop_at_next_call()
        while self._stopped:
            self._stopped[-1].signal(signal.SIGCONT)
            self._stopped.pop().release()

    def check(self, printed):
        self.test.assertEqual(set(printed), {self._summary} - {""})
        self.test.assertEqual(files_in(self._out), files_in(self.test.scratch / "right"))
        self.test.assertEqual([each.name for each in self.test.scratch.glob("**/.*")], [])


class Dispatch(WritesFiles):
    CALLS = ("write.orig_nids", "write.edge-starts-5", "write.halo-1", "write.metadata")
    LAST_CALLS = ("rename.new", "rename..result.gangway-staging")

    def __init__(self, test):
        super().__init__(test, ["dispatch", *TypedGraph(test.scratch / "typed").flags, "--out"])


class Partition(WritesFiles):
    """It is held as rank 0 writes the result, and then as the next generation reads its edges."""

    HOLDS, CALLS = 2, ("write.#", "pread.node-links-node-2")

    def __init__(self, test):
        graph = ["--dataset", test.scratch / "graph"]
        test.launch(GANGWAY, "generate", *graph, "--structure", "geometric", "--nodes", 9000, "--edges", 30000).finish()
        super().__init__(test, ["partition", *graph, "-k", 6, "--parts"])


class FinishingPartition(Partition):
    HOLDS, CALLS = 1, Partition.CALLS[:1]


class Training(Workload):
    """Rank 0 waits at each report for as long as the file at the gate's path is locked."""

    LAST_CALLS = ()
    PROGRAM = BIN_DIR / "gated_elastic_training"
    undisturbed = None

    def __init__(self, test):
        super().__init__(test)
        self._path = test.scratch / "gate"
        gate = ["GATE_TEXT=accuracy", f"GATE_FILE={self._path}"]
        self.arguments = ["run", "--no-prefix", "--", "env", *gate, self.PROGRAM]
        Training.undisturbed = Training.undisturbed or self._results(test.launch(self.PROGRAM, "localhost:1").finish())
        self._gate = self._new_gate()

    def _new_gate(self):
        file = self.test.scope.enter_context(open(self._path.with_suffix(".new"), "wb"))
        if self.passed < self.HOLDS:
            fcntl.flock(file, fcntl.LOCK_EX)
        Path(file.name).replace(self._path)
        return file

    @staticmethod
    def _results(printed):
        return re.findall(r"^trained: .*", printed, re.MULTILINE)

    def hold(self, job):
        job.wait_for(lambda: has_waiter(self._gate), "a report")

    def release(self):
        super().release()
        last, self._gate = self._gate, self._new_gate()
        last.close()

    def check(self, printed):
        self.test.assertEqual(set(self._results("".join(printed))), set(self.undisturbed))
