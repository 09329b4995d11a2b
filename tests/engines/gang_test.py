"""Endpoints, logs and failures of jobs with torchrun's flags. The workers need no PyTorch."""

import json
import os
import signal
import sys

from harness import EngineTest, Hosts, essential, main, until

C10D = ["--rdzv-backend=c10d", "--rdzv-endpoint=n1"]
STATIC = ["--master-addr=n1", "--master-port=2500"]
WAIT = "echo up $RANK; until [ -e go ]; do sleep 0.05; done"
ADD_ONE = """
import os, socket, struct
store = socket.create_connection((os.environ["MASTER_ADDR"], 2500))
store.sendall(struct.pack("<BIBQ1sq", 0, 0x3C85F7CE, 4, 1, b"n", 1))  # validate, then add
print("count", *struct.unpack("<q", store.recv(8, socket.MSG_WAITALL)))
"""


class GangTest(EngineTest):
    def shell(self, *flags_and_script, **options):
        *flags, script = flags_and_script
        return self.gangway("run", *flags, "--no-python", "sh", "-c", script, **options)

    def await_output(self, run, text, count=1):
        until(lambda: (run.output + run.errors).count(text) >= count, text)

    def assert_refused(self, run, cause):
        run.finish(1)
        self.assertIn(cause, run.errors)

    def go(self):
        (self.folder / "go").touch()


class Endpoints(GangTest):
    @classmethod
    def setUpClass(cls):
        cls.n1, cls.n2, cls.n3 = cls.start_shared(Hosts(3, "self-named")).nodes

    @essential
    def test_a_second_job_on_a_busy_endpoint_fails(self):
        first = [self.shell("--nnodes=2", *C10D, WAIT, on=host) for host in (self.n1, self.n2)]
        self.await_output(first[0], "up", 2)
        self.assert_refused(self.shell("--nnodes=2", *C10D, "echo other", on=self.n3), "runs another command")
        self.assert_refused(self.shell("--nnodes=2", *C10D, "echo other", on=self.n1), "runs another command")
        spare = self.shell("--nnodes=2", *C10D, WAIT, on=self.n3)
        first[0].expect("host_joined", host="n3")
        self.go()
        self.assert_refused(spare, "never ran")
        self.assertEqual([run.wait() for run in first], [0, 0])

    def test_a_spare_host_replaces_one_that_leaves(self):
        driver, leaver = [self.shell("--nnodes=2", *C10D, "--max-restarts=1", WAIT, on=h) for h in (self.n1, self.n2)]
        self.await_output(driver, "up", 2)
        spare = self.shell("--nnodes=2", "--nproc-per-node=2", *C10D, WAIT, on=self.n3)
        driver.expect("host_joined", host="n3")
        leaver.signal(signal.SIGTERM)
        driver.expect("generation_ready", size=3)
        self.go()
        self.assertEqual([driver.wait(), spare.wait()], [0, 0])

    def test_preempting_a_host_that_the_job_needs_preempts_the_job(self):
        runs = [self.shell("--nnodes=2", *C10D, WAIT, on=host) for host in (self.n1, self.n2)]
        self.await_output(runs[0], "up", 2)
        runs[1].signal(signal.SIGTERM)
        self.assertEqual([run.wait() for run in runs], [143, 143])

    def test_the_last_call_ends(self):
        run = self.shell("--nnodes=1:2", *C10D, "--rdzv-conf=last_call_timeout=0.2", "echo $WORLD_SIZE", on=self.n1)
        self.assertEqual(run.finish(), "[0]<stdout>:1\n")

    def test_a_port_or_a_node_rank_is_not_taken_twice(self):
        def node(rank, host):
            return self.shell("--nnodes=2", *STATIC, f"--node-rank={rank}", WAIT, on=host)

        first = [node(0, self.n1), node(1, self.n2)]
        self.await_output(first[0], "up", 2)
        self.assert_refused(node(1, self.n3), "host n2 has --node-rank 1 already")
        self.assert_refused(node(0, self.n1), "another --master-port")
        self.assert_refused(self.shell(*STATIC, "true", on=self.n1), "another --master-port")
        self.go()
        self.assertEqual([run.wait() for run in first], [0, 0])

    def test_the_default_port_is_used_if_it_is_free(self):
        first = self.shell("--nproc-per-node=1", "echo $MASTER_PORT; " + WAIT, on=self.n1)
        self.await_output(first, ":29500\n")
        self.assertRegex(self.shell("--nnodes=1", "echo $MASTER_PORT", on=self.n1).finish(), r":(?!29500)\d+\n")
        self.go()
        first.finish()

    @essential
    def test_each_attempt_has_an_empty_store_at_the_master_port(self):
        script = f"{sys.executable} -c '{ADD_ONE}'; mkdir $TORCHELASTIC_RESTART_COUNT || [ -e 2 ]"
        flags = ["--nnodes=2", *STATIC, "--max-restarts=2", "--no-prefix"]
        runs = [self.shell(*flags, f"--node-rank={n}", script, on=host) for n, host in enumerate((self.n1, self.n2))]
        self.assertEqual(sorted(runs[0].finish().splitlines()), ["count 1"] * 3 + ["count 2"] * 3)

    def test_the_store_listens_on_the_address_that_is_given(self):
        address = self.n1.address
        script = "[ $RANK = 1 ] || ss -Hltn 'sport = :2500' | awk '{print $4}' | sort"
        for given, expected in (address, f"{address}:2500\n127.0.0.1:2500\n"), ("localhost", "*:2500\n"):
            flags = ["--nnodes=2", "--master-port=2500", "--no-prefix"]
            first = self.shell(*flags, "--node-rank=0", f"--master-addr={given}", script, on=self.n1)
            self.shell(*flags, "--node-rank=1", f"--master-addr={address}", script, on=self.n2).finish()
            self.assertEqual(first.finish().replace("0.0.0.0", "*"), expected)

    def test_rank_0_can_serve_the_master_port_itself(self):
        script = f"[ $RANK = 1 ] || {sys.executable} -c \"import socket; socket.create_server(('', 2500))\""
        flags = ["--nnodes=2", *STATIC, "--no-torch-store"]
        runs = [self.shell(*flags, f"--node-rank={n}", script, on=host) for n, host in enumerate((self.n1, self.n2))]
        self.assertEqual([run.wait() for run in runs], [0, 0])

    def test_a_handled_signal_lets_the_workers_of_any_host_save(self):
        script = "trap 'sleep 0.3; echo saved; exit' USR1; echo up; while :; do sleep 600 & wait; done"
        flags = ["--nnodes=2", *C10D, "--signals-to-handle=SIGTERM,SIGUSR1"]
        for signalled in 0, 1:
            runs = [self.shell(*flags, script, on=host) for host in (self.n1, self.n2)]
            self.await_output(runs[0], "up", 2)
            runs[1].signal(signal.SIGUSR2)  # It is not handled, and must not end the command.
            runs[signalled].signal(signal.SIGUSR1)
            runs[0].finish(1)
            self.assertEqual(runs[0].output.count("saved"), 2)
            self.assert_refused(runs[1], "signal")


class Output(GangTest):
    @essential
    def test_a_progress_bar_shows_as_it_goes_and_other_lines_stay_whole(self):
        script = r"""
            if [ $RANK = 0 ]; then printf '\r10%%\r20%%'; else printf 'one '; fi
            until [ -e go ]; do sleep 0.05; done
            if [ $RANK = 1 ]; then echo line; else until [ -e end ]; do sleep 0.05; done; printf '\r100%%'; fi
        """
        run = self.shell("-n2", script)
        self.await_output(run, "20%")
        self.go()
        self.await_output(run, "line")
        (self.folder / "end").touch()
        run.finish()
        expected = b"\r[0]<stdout>:10%\r[0]<stdout>:20%\n[1]<stdout>:one line\n\r[0]<stdout>:100%\n"
        self.assertEqual(run.output_file.read_bytes(), expected)

    def test_a_lone_workers_prompt_shows(self):
        run = self.shell("printf '(Pdb) '; until [ -e go ]; do sleep 0.05; done; echo 7")
        self.await_output(run, "(Pdb) ")
        self.go()
        self.assertEqual(run.finish(), "[0]<stdout>:(Pdb) 7\n")

    @essential
    def test_every_run_and_attempt_keeps_its_logs(self):
        for word in "first", "second":
            script = f"echo {word} $TORCHELASTIC_RESTART_COUNT; exit 3"
            self.shell("--max-restarts=1", "--rdzv-id=../x", "--log-dir=logs", "--output-filename=all", script).finish(
                1
            )
        saved = {file.read_text(): file.parts[-3] for file in self.folder.glob("logs/.._x_*/*/0/stdout.log")}
        self.assertEqual(saved, {f"{word} {n}\n": f"attempt_{n}" for word in ("first", "second") for n in (0, 1)})
        self.assertEqual((self.folder / "all/run.1/rank.0/stdout").read_text(), "first 0\nfirst 1\n")
        self.assertEqual((self.folder / "all/rank.0/stdout").read_text(), "second 0\nsecond 1\n")

    def test_output_that_cannot_be_saved_is_shown(self):
        command = "ulimit -f 200; gangway run --standalone -r3 --log-dir=logs --no-python seq 100000 | tail -n 1"
        self.assertEqual(self.launch("bash", "-o", "pipefail", "-c", command).finish(), "[0]<stdout>:100000\n")

    @essential
    def test_a_stalled_log_file_holds_up_neither_the_agent_nor_the_worker(self):
        # The first attempt makes the second's log a pipe, which is read only after all has been shown.
        os.mkfifo(self.folder / "pipe")
        with open(os.open(self.folder / "pipe", os.O_RDONLY | os.O_NONBLOCK)) as log:
            script = """
                [ $TORCHELASTIC_RESTART_COUNT = 1 ] && { seq 50000; until [ -e go ]; do sleep 0.05; done; exit; }
                next=$(echo logs/*)/attempt_1/0; mkdir -p $next; ln pipe $next/stdout.log; exit 3
            """
            run = self.shell("--standalone", "--max-restarts=1", "--log-dir=logs", script)
            self.await_output(run, ":50000\n")
            self.go()
            os.set_blocking(log.fileno(), True)
            self.assertTrue(log.read() == "".join(f"{n}\n" for n in range(1, 50001)))
        run.finish()


class Failures(GangTest):
    @essential
    def test_the_error_file_is_read_and_passed_on(self):
        (self.folder / "script.py").write_text("def load():\n    raise KeyError('label')\nload()\n")
        env = {"TORCHELASTIC_ERROR_FILE": "reply.json", "TMPDIR": self.folder}
        run = self.gangway("run", "--standalone", "-r3", "--run-path", "script.py", env=env)
        run.finish(1)
        self.assertRegex(run.errors, r"(?s)^gangway: rank 0 .*its traceback:.*in load\n.*KeyError: 'label'\n$")
        passed_on = json.loads((self.folder / "reply.json").read_text())["message"]
        self.assertIn("KeyError: 'label'", passed_on["extraInfo"]["py_callstack"])

    def test_an_error_file_in_another_format_is_shown_as_it_is(self):
        run = self.shell("--standalone", """echo '{"message": [' > $TORCHELASTIC_ERROR_FILE; exit 3""")
        self.assert_refused(run, '\n    {"message": [\n')

    def test_an_exception_is_shown_however_long_the_trace_after_it(self):
        script = r"printf '  what():  \033[31mout of memory\033[0m\n' >&2; seq 3000 >&2; exit 3"
        run = self.shell("--standalone", "--local-ranks-filter=1", script)
        self.assert_refused(run, "its last lines:\n      what():  out of memory\n    ...\n    2985\n")

    def test_the_first_attempt_and_the_last_are_both_named(self):
        script = "mkdir once 2>/dev/null && echo ValueError: first >&2 || echo OSError: later >&2; exit 3"
        run = self.shell("--max-restarts=2", script)
        run.finish(1)
        self.assertRegex(run.errors, r"\n    ValueError: first\n  in the last attempt: rank 0 .*OSError: later\n$")

    def test_before_a_restart_a_rank_that_is_exiting_says_why(self):
        script = """
            [ $TORCHELASTIC_RESTART_COUNT = 1 ] && exit
            [ $RANK = 0 ] && echo RuntimeError: Connection closed by peer >&2 && exit 1
            until [ -e go ]; do sleep 0.05; done; echo ValueError: bad label >&2; exit 1
        """
        run = self.shell("--nproc-per-node=2", "--max-restarts=1", script)
        run.expect("worker_lost", rank=0)
        self.go()
        run.finish()
        self.assertRegex(run.errors, r"the root cause: rank 1 .*ValueError: bad label\n")


if __name__ == "__main__":
    main()
