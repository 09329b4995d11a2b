"""The base class of every engine test, and the `main` of every test file."""

import contextlib
import functools
import json
import os
import shutil
import signal
import sys
import tempfile
import unittest
from pathlib import Path

from .basics import BIN_DIR, FEWER_RUNS, GANGWAY, PATIENCE, poll
from .engines import Hosts
from .gate import Gate
from .graph import Graph
from .processes import processes
from .run import EVENTS, Run
from .spread import assert_spread

DAEMONS = {"sshd", "munged", "slurmctld", "slurmd", "slurmscriptd", "etcd", "kube-apiserver", "kube-controller"}
MARK = "STARTED_BY_TEST"


def essential(test):
    """Marks one of the few tests that also run under a sanitizer."""
    test.essential = True
    return test


class EngineTest(unittest.TestCase):
    """Each test has a scratch `folder`. When it ends, nothing that it launched may be left, and its engines stop."""

    maxDiff = None
    _shared = ()

    @classmethod
    def start_shared(cls, engine):
        """For `setUpClass`: starts an engine that all the tests of the class use."""
        engine.__enter__()
        cls.addClassCleanup(engine.__exit__)
        cls._shared = (*cls._shared, engine)
        return engine

    def run(self, result=None):
        self.folder = Path(tempfile.mkdtemp(prefix="gw-"))
        self._engines = list(self._shared)
        self._runs = []
        self.addCleanup(shutil.rmtree, self.folder)
        return super().run(result)

    def start(self, engine):
        """Starts an engine, or a gate, for this test."""
        engine.__enter__()
        self.addCleanup(engine.__exit__)
        self._engines.append(engine)
        return engine

    @functools.cached_property
    def graph(self):
        return Graph(self.folder / "graph")

    def gate_at(self, percent):
        """Makes a `cut` of `self.graph` pause at this percentage of its work. Call it before starting the cut."""
        return self.start(Gate(self.graph, percent))

    def launch(self, *command, on=None, env=None, stdin=None):
        """Starts a command in `self.folder`, on a host or on this machine. `gangway` is on its PATH."""
        environment = {
            **os.environ,
            MARK: self.folder,
            "PATH": f"{BIN_DIR}:{os.environ['PATH']}",
            "GANGWAY_SECRET_FILE": self.folder / "secret",
            **(env or {}),
        }
        environment = {name: str(value) for name, value in environment.items() if value is not None}
        folder = self.folder / f"run-{len(self._runs)}"
        self._runs.append(Run(command, folder, environment, self.folder, on.prefix if on else (), stdin))
        return self._runs[-1]

    def gangway(self, subcommand, *arguments, **options):
        """Launches `gangway` with `--events`."""
        return self.launch(GANGWAY, subcommand, "--events", EVENTS, *arguments, **options)

    def assert_right_cut(self, run, output=None, status=0):
        """The run exits with `status`, and prints `self.graph`'s answer once."""
        printed = run.finish(status)
        answer = json.loads(printed if output is None else output.read_text())
        self.assertEqual({key: answer[key] for key in self.graph.answer}, self.graph.answer)

    def assert_right_table(self, run):
        self.assertRegex(run.finish(), f"\nCut edges +{self.graph.answer['cut_edges']:,} ")

    def assert_cut_on(self, hosts, counts, launch):
        """`launch()` starts a cut, which has `counts[name]` workers on each host, loses none, and is correct."""
        gate = self.gate_at(50)
        run = launch()
        gate.wait(run)
        run.expect("generation_ready", size=sum(counts.values()))
        assert_spread(self, run, hosts, counts)
        gate.open()
        self.assert_right_cut(run)
        self.assertEqual(run.events("worker_lost") + run.events("agent_lost"), [])
        return run

    def assert_resumed(self, run, percent):
        """The run resumed from a checkpoint near `percent` of the work, and repeated nothing before it."""
        self.assertGreater(run.events("generation_ready")[0]["commit"], 0)
        first = run.events("progress", total=self.graph.CHUNKS)[0]
        self.assertAlmostEqual(100 * first["done"] / first["total"], percent, delta=10)

    def leftovers(self):
        """The live processes that this test launched or that run on its hosts, except for the engines' own."""
        networks = {host.network for hosts in self._engines if isinstance(hosts, Hosts) for host in hosts}
        return [
            each
            for each in processes()
            if (each.network in networks or each.has_variable(MARK, self.folder))
            and each.name not in DAEMONS
            and not any(word.endswith(".host") for word in each.arguments[:1])
        ]

    def assert_nothing_left(self):
        poll(lambda: not self.leftovers(), PATIENCE)
        self.assertEqual(self.leftovers(), [], "these processes are left")

    def _watch(self, test):
        """Runs the test and the check for leftovers, and prints the commands' output if either fails."""

        @functools.wraps(test)
        def watched():
            try:
                test()
                self.assert_nothing_left()
            except Exception:
                print(
                    "", *(run.transcript() for run in self._runs[:1] + self._runs[1:][-7:]), sep="\n", file=sys.stderr
                )
                raise
            finally:
                for run in self._runs:
                    run.close()
                for each in self.leftovers():
                    with contextlib.suppress(ProcessLookupError):
                        os.kill(each.pid, signal.SIGKILL)

        return watched

    def __init__(self, name="runTest"):
        super().__init__(name)
        if hasattr(self, name):
            setattr(self, name, self._watch(getattr(self, name)))


class Loader(unittest.TestLoader):
    def getTestCaseNames(self, case):
        names = super().getTestCaseNames(case)
        return [name for name in names if not FEWER_RUNS or hasattr(getattr(case, name), "essential")]


def main():
    """Takes unittest's arguments, such as `-k WORD`. Status 77 tells CTest that some test was skipped."""
    result = unittest.main(exit=False, verbosity=2, testLoader=Loader()).result
    sys.exit(1 if not result.wasSuccessful() else 77 if result.skipped or not result.testsRun else 0)
