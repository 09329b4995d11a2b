"""A worker is a tree of processes: who gets a signal, how long each has, and what a worker inherits."""

import os
import pty
import select
import signal
import subprocess
import sys
import unittest

from harness import BIN_DIR, GANGWAY, PATIENCE, SANITIZED, EngineTest, essential, main, until

# Saves when it is signalled, once the test lets it. It prints meanwhile, so it needs its log filter.
TRAINER = """
import os, signal, sys, time
def save(*_):
    open("saving", "w").close()
    while not os.path.exists("go"):
        time.sleep(0.01)
    print("saved", flush=True)
    sys.exit(0)
signal.signal(signal.SIGTERM, save)
open("up", "w").close()
time.sleep(600)
"""

# Answers ENOSYS to every system call that Linux 4.18 lacks. Later ones are numbered from 424 on every architecture.
AS_OLD_LINUX = """
import ctypes, os, struct, sys
LOAD_NUMBER, IF_AT_LEAST, RETURN = 0x20, 0x35, 0x06
steps = [(LOAD_NUMBER, 0, 0, 0), (IF_AT_LEAST, 0, 1, 424), (RETURN, 0, 0, 0x50000 + 38), (RETURN, 0, 0, 0x7FFF0000)]
code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
program = struct.pack("HP", len(steps), ctypes.addressof(code))
libc = ctypes.CDLL(None)
NO_NEW_PRIVS, SECCOMP, FILTER = 38, 22, 2
assert libc.prctl(NO_NEW_PRIVS, 1, 0, 0, 0) == 0 and libc.prctl(SECCOMP, FILTER, program, 0, 0) == 0
try:
    os.pidfd_open(os.getpid())
except OSError:
    os.execvp(sys.argv[1], sys.argv[1:])
sys.exit("the filter has no effect")
"""


class TreeTest(EngineTest):
    def job(self, script, *flags):
        (self.folder / "trainer.py").write_text(TRAINER)
        return self.gangway("run", "--no-prefix", *flags, "--", "bash", "-c", script, env={"PYTHON": sys.executable})

    def await_file(self, name):
        until((self.folder / name).exists, f"the file {name}")


class Endings(TreeTest):
    @essential
    def test_a_trainer_under_a_script_saves_through_its_log_filter(self):
        run = self.job("$PYTHON trainer.py | tee log; echo the script went on", "-n", 1)
        self.await_file("up")
        run.signal(signal.SIGTERM)
        self.await_file("saving")
        (self.folder / "go").touch()
        run.wait()
        self.assertEqual((run.output, (self.folder / "log").read_text()), ("saved\n", "saved\n"))

    def test_a_helper_finishes_unsignalled_however_the_first_process_ends(self):
        for ending in ("exit 0", "exit 3", "kill -9 $$"):
            with self.subTest(ending):
                helper = "(while kill -0 $$ 2>/dev/null; do sleep 0.01; done; sleep 0.2; echo cleaned up) &"
                run = self.job(f"{helper} {ending}", "-n", 1, "--reset-limit", 0)
                self.assertEqual(run.finish(0 if ending == "exit 0" else 1), "cleaned up\n")

    @essential
    def test_a_daemon_is_gone_before_the_successor_starts_and_a_neighbours_is_not(self):
        # The daemons have no parent, process group, session or variable in common with their workers.
        script = """
            if [ -e started-$GANGWAY_SLOT ]; then exec flock -n lock-$GANGWAY_SLOT echo free; fi
            exec 7>lock-$GANGWAY_SLOT; flock 7
            (trap '' TERM; exec env -i setsid -f sleep 60)
            exec 7>&-; touch started-$GANGWAY_SLOT
            until [ -e started-0 ] && [ -e started-1 ]; do sleep 0.01; done
            exit 3"""
        self.assertEqual(self.job(script, "-n", 2, "--grace-period", 0.3).finish(), "free\nfree\n")

        script = """
            exec 7>held-$RANK; flock 7; env -i setsid -f sleep 60; exec 7>&-; touch holds-$RANK
            [ $RANK = 0 ] && exit
            until [ -e holds-0 ] && flock -n held-0 true; do sleep 0.01; done
            flock -n held-1 true || echo still held"""
        self.assertEqual(self.job(script, "-n", 2, "--grace-period", 0.3).finish(), "still held\n")

    def test_a_restart_allows_the_whole_grace_period(self):
        script = """
            [ $TORCHELASTIC_RESTART_COUNT = 1 ] && exit
            [ $RANK = 0 ] && { trap 'sleep 5.5; echo saved; exit' TERM; touch up; sleep 600 & wait; }
            until [ -e up ]; do sleep 0.01; done; exit 3"""
        self.assertEqual(self.job(script, "-n", 2, "--grace-period", 60).finish(), "saved\n")


class Exits(EngineTest):
    """How a worker of `job<>` leaves a `main` that has a stream, a thread and a `catch (...)`."""

    def run_job(self, *behaviors, status=0):
        """Returns the run, and the contents of the workers' streams."""
        (self.folder / "stop").touch()
        run = self.launch(BIN_DIR / "elastic_subject", self.folder, "has-stream", *behaviors)
        lines = [line.split() for line in run.finish(status).splitlines()]
        return run, {(self.folder / f"log-{line[1]}").read_text() for line in lines if line[0] == "worker_started"}

    @essential
    def test_the_stream_is_flushed_and_the_rest_of_main_is_not_run(self):
        self.assertEqual(self.run_job()[1], {"before the job, in the handler"})

    @unittest.skipIf(SANITIZED, "a sanitizer dies if it cannot start a thread")
    def test_it_needs_no_new_thread(self):
        self.assertEqual(self.run_job("out-of-threads")[1], {"before the job, in the handler"})

    def test_a_joinable_thread_is_named_and_does_not_change_the_status(self):
        self.assertIn("use std::jthread", self.run_job("joinable-thread")[0].errors)


class Signals(TreeTest):
    def test_sigusr1_reaches_the_program_and_neither_its_wrapper_nor_its_children(self):
        (self.folder / "program").write_text("""
            sleep 600 & loader=$!
            trap 'kill $loader; wait $loader; echo loader $?; exit' USR1
            touch up; wait""")
        run = self.job("sh program; echo wrapper", "-n", 1)
        self.await_file("up")
        run.signal(signal.SIGUSR1)
        self.assertEqual(run.finish(), f"loader {128 + signal.SIGTERM}\nwrapper\n")

    def test_an_ignored_signal_stays_ignored_in_the_command_and_its_workers(self):
        worker = "kill -INT $$; trap 'echo went on; exit' USR2; touch up; while :; do sleep 0.01; done"
        run = self.launch("sh", "-c", "trap '' INT; exec \"$@\"", "-", GANGWAY, "run", "-n", 1, "sh", "-c", worker)
        self.await_file("up")
        run.signal(signal.SIGINT)
        run.signal(signal.SIGUSR2)
        self.assertEqual(run.finish(), "[0]<stdout>:went on\n")

    def test_a_joined_host_forwards_a_stop_signal_to_its_workers(self):
        script = "trap 'echo $RANK got SIGHUP; exit' HUP; touch up-$RANK; sleep 600 & wait"
        run = self.job(script, "--listen", "127.0.0.1:0", "--slots-per-host", 1, "-n", 2, "--reset-limit", 0)
        address = run.expect("driver_started")["address"]
        joined = self.launch(GANGWAY, "run", "--join", address, "--slots-per-host", 1, "--host-name", "guest")
        self.await_file("up-1")
        joined.signal(signal.SIGHUP)
        joined.finish(1)
        self.assertIn("1 got SIGHUP\n", run.finish(1))

    def test_sigterm_ends_a_job_whose_output_nobody_reads(self):
        os.mkfifo(self.folder / "pipe")
        reader = os.open(self.folder / "pipe", os.O_RDONLY | os.O_NONBLOCK)
        self.addCleanup(os.close, reader)
        job = f"exec gangway run -n 2 --grace-period 0.2 --events {self.folder}/events yes >pipe 2>&1"
        run = self.launch("sh", "-c", job)
        run.events_file = self.folder / "events"
        until(lambda: select.select([reader], [], [], 0)[0], "output")
        run.signal(signal.SIGTERM)
        run.finish(143)
        self.assertEqual(len(run.events("job_finished")), 1)


class Streams(TreeTest):
    @essential
    def test_only_a_lone_worker_gets_the_input(self):
        for workers, expected in ((1, "typed\n"), (2, "")):
            run = self.gangway("run", "--no-prefix", "-n", workers, "cat", stdin="typed\n")
            self.assertEqual(run.finish(), expected)

    def test_a_lone_worker_is_debugged_on_the_terminal(self):
        (self.folder / "job.py").write_text("n = 6\nbreakpoint()\nprint('went', 'on')\n")
        pid, terminal = pty.fork()
        if pid == 0:
            os.execv(GANGWAY, [GANGWAY, "run", "-n", "1", sys.executable, self.folder / "job.py"])
        self.addCleanup(os.close, terminal)
        shown = b""
        for awaited, typed in ((b"(Pdb)", b"p n * 1111\n"), (b"6666", b"c\n"), (b"went on", b"")):
            while awaited not in shown:
                self.assertTrue(select.select([terminal], [], [], PATIENCE)[0], shown)
                shown += os.read(terminal, 4096)
            os.write(terminal, typed)
        self.assertEqual(os.waitpid(pid, 0)[1], 0)

    def test_no_file_takes_the_place_of_a_closed_stream(self):
        for command, status, error in (
            ("run -n 1 --events events echo text >&-", 1, "cannot write the standard output"),
            ("run -n 1 --events events sh -c 'echo text >&2' 2>&-", 0, ""),
            ("run --hostfile - --events events true <&-", 1, "cannot read stdin"),
        ):
            with self.subTest(command):
                run = self.launch("sh", "-c", f"exec gangway {command}")
                run.finish(status)
                self.assertIn(error, run.errors)
                self.assertNotRegex((self.folder / "events").read_text(), r"(?m)^[^{]+text")


class Machines(EngineTest):
    @essential
    def test_a_job_needs_no_system_call_after_linux_4_18(self):
        old_linux = (sys.executable, "-c", AS_OLD_LINUX)
        self.assert_right_cut(self.launch(*old_linux, GANGWAY, *self.graph.cut, "-H", "127.0.0.2:2,127.0.0.3:1"))

        script = 'exec 9</dev/null; exec "$@"'
        run = self.launch(*old_linux, "sh", "-c", script, "-", GANGWAY, "run", "-n", 1, "--no-prefix", "ls", "/dev/fd")
        self.assertEqual(run.finish().split(), ["0", "1", "2", "3"])

    @unittest.skipIf(SANITIZED or os.geteuid() != 0, "needs root, and no sanitizer, which reads /proc")
    def test_workers_are_signalled_where_proc_shows_another_pid_namespace(self):
        script = """
            [ $RANK = 0 ] && { trap 'echo saved; exit' TERM; touch up; while :; do sleep 0.01; done; }
            until [ -e up ]; do sleep 0.01; done; exit 3"""
        job = (GANGWAY, "run", "--no-prefix", "-n", 2, "--reset-limit", 0, "bash", "-c", script)
        self.assertEqual(self.launch("unshare", "--pid", "--kill-child", *job).finish(1), "saved\n")

    @unittest.skipIf(SANITIZED, "a sanitizer reserves terabytes of address space")
    def test_a_small_address_space_is_named(self):
        self.assertIn("`ulimit -v`", self.failures_until_success("-v", range(50_000, 2_000_000, 20_000)))

    @unittest.skipIf(SANITIZED, "a sanitizer needs a thread of its own")
    def test_a_small_number_of_processes_is_named(self):
        # The limit counts all of a user's processes, and does not apply to root.
        if os.geteuid() != 0:
            self.skipTest("needs root, to become a user who runs nothing else")
        self.folder.chmod(0o777)
        user = 2_000_000 + os.getpid()
        self.assertIn("`ulimit -u`", self.failures_until_success("-u", range(1, 200, 3), user=user))

    def failures_until_success(self, flag, limits, **options):
        """Raises the limit until a job succeeds. Each failure before that must name it, and the first is returned."""
        failures = []
        with open(GANGWAY, "rb") as program:  # Another user may not reach its folder.
            for limit in limits:
                script = f"ulimit {flag} {limit}; exec /dev/fd/{program.fileno()} run -n 2 --reset-limit 0 true"
                done = subprocess.run(
                    ["bash", "-c", script], capture_output=True, text=True, timeout=PATIENCE, check=False,
                    cwd=self.folder, pass_fds=[program.fileno()], **options,
                )  # fmt: skip
                if done.returncode == 0:
                    return failures[0]
                if done.returncode != 127:  # The loader has failed.
                    self.assertEqual(done.returncode, 1, f"at {limit}: {done.stderr}")
                    self.assertIn(f"`ulimit {flag}`, which is {limit}", done.stderr)
                    failures.append(done.stderr)
        self.fail("no limit was enough")


if __name__ == "__main__":
    main()
