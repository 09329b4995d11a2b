"""Processes that stand still: a suspended job, a worker under a debugger, and a stopped agent."""

import contextlib
import ctypes
import json
import os
import signal
import sys
import time
import unittest
from pathlib import Path

from harness import BIN_DIR, EVENTS, GANGWAY, EngineTest, Etcd, Hosts, Sshd, essential, main, until

HEARTBEAT_TIMEOUT = 3
TIMEOUTS = ("--heartbeat-timeout", HEARTBEAT_TIMEOUT, "--call-timeout", 3, "--progress-timeout", 3)
PTRACE_DETACH, PTRACE_SEIZE, PTRACE_INTERRUPT, ALL_THREADS = 17, 0x4206, 0x4207, 0x40000000
# SIGTSTP stops only a job that a shell could continue. `-f` waits for its end, and not just its stop.
SHELL = ("bash", "-c", 'set -m; "$@" & echo $! >command; wait -f $!', "-")
ADOPTS_ORPHANS = """
import ctypes, signal, subprocess, sys
SET_CHILD_SUBREAPER = 36
ctypes.CDLL(None).prctl(SET_CHILD_SUBREAPER, 1, 0, 0, 0)
subprocess.run(sys.argv[1:])
signal.pause()
"""


def stat_of(pid):
    """The state and the parent."""
    state, parent = Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[:2]
    return state, int(parent)


def outlast_the_timeouts():
    time.sleep(1.5 * HEARTBEAT_TIMEOUT)


@contextlib.contextmanager
def debugger_on(pid):
    """Stops every thread, as gdb does."""
    libc = ctypes.CDLL(None)
    threads = [int(each) for each in os.listdir(f"/proc/{pid}/task")]
    for thread in threads:
        if libc.ptrace(PTRACE_SEIZE, thread, None, None) != 0:
            raise unittest.SkipTest("needs the right to trace a process")
        libc.ptrace(PTRACE_INTERRUPT, thread, None, None)
        os.waitpid(thread, ALL_THREADS)
    try:
        yield
    finally:
        for thread in threads:
            libc.ptrace(PTRACE_DETACH, thread, None, None)


class Pauses(EngineTest):
    def start_job(self, *flags, hosts="127.0.0.2:2,127.0.0.3:1", behaviors=(), prefix=(), on=None):
        program = (BIN_DIR / "elastic_subject", self.folder, *behaviors)
        run = self.launch(
            *prefix, GANGWAY, "run", "--events", EVENTS, "-H", hosts, "--min-np", 1, *flags, *program, on=on
        )
        workers = run.expect("generation_ready", size=3)["pids"]
        until(lambda: run.output.count("five commits") == 3, "commits")
        return run, workers

    def start_under_a_shell(self, *flags, **options):
        run, workers = self.start_job(*flags, prefix=SHELL, **options)
        return run, run.events("driver_started")[0]["pid"], workers

    def suspend(self, command, workers):
        os.kill(command, signal.SIGTSTP)
        until(lambda: stat_of(command)[0] == "T", "the command to stop")
        self.assertEqual([stat_of(pid)[0] for pid in workers], ["T"] * 3)

    def assert_finishes(self, run, lost=()):
        (self.folder / "stop").touch()
        counted, total = map(int, run.finish().splitlines()[-1].split())
        self.assertEqual(total, counted * (counted - 1) // 2)
        self.assertEqual([event["pid"] for event in run.events("worker_lost") + run.events("agent_lost")], list(lost))
        self.assertEqual(len(run.events("generation_revoked")), len(lost))

    @essential
    def test_a_suspended_job_goes_on_as_if_nothing_had_happened(self):
        run, command, workers = self.start_under_a_shell(*TIMEOUTS)
        self.suspend(command, workers)
        outlast_the_timeouts()
        os.kill(command, signal.SIGCONT)
        run.expect("job_resumed")
        self.assert_finishes(run)

    def test_workers_behind_ssh_are_suspended_too(self):
        hosts = self.start(Hosts(1))
        self.start(Sshd(hosts))
        run, command, workers = self.start_under_a_shell(*TIMEOUTS, hosts="head:1,n1:2", on=hosts.head)
        self.suspend(command, workers)
        os.kill(command, signal.SIGCONT)
        self.assert_finishes(run)

    def test_a_joined_host_suspends_the_job_too(self):
        flags = ("--listen", "127.0.0.1:0", "--slots-per-host", 2, "-n", 3, *TIMEOUTS)
        run = self.gangway("run", *flags, BIN_DIR / "elastic_subject", self.folder)
        address = run.expect("driver_started")["address"]
        joined = self.launch(*SHELL, GANGWAY, "run", "--join", address, "--slots-per-host", 1, "--host-name", "guest")
        workers = run.expect("generation_ready", size=3)["pids"]
        command = int((self.folder / "command").read_text())
        os.kill(command, signal.SIGTSTP)
        run.expect("job_suspended")
        outlast_the_timeouts()
        self.assertEqual([stat_of(pid)[0] for pid in (command, *workers)], ["T"] * 4)
        os.kill(command, signal.SIGCONT)
        run.expect("job_resumed")
        self.assert_finishes(run)
        joined.finish()

    def test_a_job_outlasts_the_leases_of_its_suspended_commands(self):
        etcd = ("--etcd", self.start(Etcd()).url, "--etcd-job", "paused")
        flags = ("run", "--events", EVENTS, *etcd, "--etcd-lease", 3, "-n", 3, "--min-np", 1)
        program = (BIN_DIR / "elastic_subject", self.folder)
        run = self.launch(*SHELL, GANGWAY, *flags, "--slots-per-host", 2, "--host-name", "first", *program)
        driver = run.expect("driver_started")["pid"]
        joined = self.launch(*SHELL, GANGWAY, *flags, "--slots-per-host", 1, "--host-name", "second", *program)
        workers = run.expect("generation_ready", size=3)["pids"]

        def listed():
            printed = self.launch(GANGWAY, "hosts", *etcd, "--json").finish()
            return sorted(host["name"] for host in json.loads(printed)["hosts"])

        for command, left in ((driver, "second"), (int((self.folder / "command").read_text()), "first")):
            os.kill(command, signal.SIGTSTP)
            until(lambda left=left: listed() == [left], "the lease to expire")
            time.sleep(1.5)  # For the driver's next poll.
            self.assertEqual([stat_of(pid)[0] for pid in workers], ["T"] * 3)
            os.kill(command, signal.SIGCONT)
            run.expect("job_resumed")
            until(lambda: listed() == ["first", "second"], "a new lease")
        self.assert_finishes(run)
        slots = [event["slots"] for event in run.events("hosts_changed")]
        self.assertEqual(slots, sorted(slots), "a host was withdrawn")
        joined.finish()

    def test_killing_a_suspended_job_leaves_nothing(self):
        _, command, workers = self.start_under_a_shell(behaviors=["checkpoints", "grandchild"])
        self.suspend(command, workers)
        os.kill(command, signal.SIGKILL)
        self.assert_nothing_left()

    def test_a_worker_under_a_debugger_is_waited_for(self):
        run, workers = self.start_job(*TIMEOUTS)
        with debugger_on(workers[1]):
            run.expect("debugger_stopped", pid=workers[1])
            outlast_the_timeouts()
        run.expect("debugger_continued", pid=workers[1])
        self.assert_finishes(run)
        self.assertRegex(run.errors, rf"rank 1 \(pid {workers[1]} .*\) is stopped by a debugger")

    def test_a_frozen_worker_is_evicted_even_while_another_is_debugged(self):
        run, workers = self.start_job(*TIMEOUTS)
        with debugger_on(workers[1]):
            run.expect("debugger_stopped")
            os.kill(workers[2], signal.SIGSTOP)
            run.expect("worker_lost")
        self.assert_finishes(run, lost=[workers[2]])

    def test_a_stopped_agent_and_subreaper_do_not_outlive_the_command(self):
        # The kernel itself continues stopped orphans, unless a process of their session adopts them.
        job = (GANGWAY, "run", "--events", EVENTS, "-n", 1, "--heartbeat-timeout", 600, "sleep", 600)
        run = self.launch(sys.executable, "-c", ADOPTS_ORPHANS, *job)
        worker = run.expect("worker_started")["pid"]
        agent = stat_of(worker)[1]
        for pid in (stat_of(agent)[1], agent):
            os.kill(pid, signal.SIGSTOP)
            until(lambda pid=pid: stat_of(pid)[0] == "T", "the stop")
        os.kill(run.events("driver_started")[0]["pid"], signal.SIGKILL)
        until(lambda: [each.pid for each in self.leftovers()] == [run.pid], "all but the adopter to end")
        run.signal()


if __name__ == "__main__":
    main()
