"""The C interface, the Python package, and PyTorch on it."""

import json
import os
import re
import shutil
import signal
import sys
import unittest.mock

from harness import BIN_DIR, SANITIZED, SOURCE_DIR, EngineTest, Hosts, main, need_torch, until
from harness.basics import output_of
from with_torch import PRELOADED, PROGRAMS, openmp_segments, preloaded, remove_orphaned_segments

PACKAGE = BIN_DIR.parent / "python"


class PythonTest(EngineTest):
    @classmethod
    def setUpClass(cls):
        if SANITIZED:
            raise unittest.SkipTest("Python cannot load a library that has a sanitizer")

    def run_job(self, *arguments, env=None, on=None):
        variables = {"PYTHONPATH": PACKAGE, "PYTHON_EXEC": sys.executable, "PYTHONDONTWRITEBYTECODE": 1}
        return self.gangway("run", "--no-prefix", *arguments, env={**variables, **(env or {})}, on=on)


class WithoutTorch(PythonTest):
    def run_python(self, text, *flags):
        return self.run_job(*flags, sys.executable, "-c", "import array, gangway, os, sys\n" + text)

    def test_the_c_example_survives_a_kill(self):
        run = self.run_job("-n", 3, "--min-np", 2, BIN_DIR / "example_count_primes", 5_000_000)
        os.kill(run.expect("generation_ready", size=3)["pids"][0], signal.SIGKILL)
        self.assertEqual(re.findall(r"\d+ primes", run.finish()), ["348513 primes"])
        self.assertEqual(len(run.events("worker_lost")), 1)

    def test_the_c_example_runs_alone_and_refuses_a_bad_limit(self):
        self.assertRegex(self.launch(BIN_DIR / "example_count_primes", 100).finish(), "\n25 primes\n$")
        run = self.launch(BIN_DIR / "example_count_primes", -1)
        run.finish(1)
        self.assertEqual(run.errors, "a sampler needs at least 1 item, not -1\n")

    def test_a_group_takes_buffers(self):
        text = """with gangway.Group.join() as group:
            group.allreduce(numbers := array.array("d", [group.rank, 1]))
            group.allgather(b"ab"[group.rank :][:1], letters := bytearray(2))
            try:
                group.allreduce(bytearray(1), gangway.Reduction.AVG)
            except gangway.Error as error:
                print(list(numbers), letters.decode(), error.code.name)"""
        self.assertEqual(self.run_python(text, "-n", 2).finish(), "[1.0, 2.0] ab INVALID_ARGUMENT\n" * 2)

    def test_a_wait_with_no_time_left_keeps_the_call(self):
        text = """with gangway.Group.join() as group:
            receiving, _ = group.receive(room := bytearray(2), 0, blocking=False)
            print(receiving.wait(-1), group.send(b"ab", 0).wait(), receiving.wait(), room.decode())"""
        self.assertEqual(self.run_python(text).finish(), "False True True ab\n")

    def test_a_workers_own_error_fails_the_job(self):
        for text in ("lambda group: 1 / 0)", "lambda group: 0); 1 / 0"):
            run = self.run_python("gangway.Worker().run(" + text, "-n", 2, "--reset-limit", 0)
            run.finish(1)
            self.assertIn("ZeroDivisionError", run.errors)

    def test_replicas_that_differ_fail_the_job_unless_rank_0s_is_taken(self):
        text = """worker = gangway.Worker(take_rank_0={})
def work(group):
    worker.restore()
    worker.commit([b"rank ", str(group.rank).encode()])
    return bytes(worker.restore())
print(worker.run(work).decode())"""
        self.assertEqual(self.run_python(text.format(True), "-n", 2).finish(), "rank 0\n" * 2)
        run = self.run_python(text.format(False), "-n", 2)
        run.finish(1)
        self.assertIn("the state of rank 1 differs", run.errors)

    def test_a_commit_without_a_restore_is_refused(self):
        run = self.run_python('worker = gangway.Worker(); worker.run(lambda group: worker.commit([b"new"]))', "-n", 1)
        run.finish(1)
        self.assertIn("call gangway_restore first", run.errors)

    def test_a_signal_saves_the_last_commit(self):
        text = """worker = gangway.Worker([b"new"], gangway.Checkpoints("saved"))
def work(group):
    print(bytes(worker.restore()).decode())
    while len(sys.argv) > 1:
        worker.commit([b"first"])
        worker.commit([b"first"])
        open("committed", "w").close()
worker.run(work)"""
        for number, status in ((signal.SIGTERM, 143), (signal.SIGINT, 1), (signal.SIGHUP, 1)):
            script = "import gangway, sys\n" + text.replace("saved", f"saved-{number}")
            run = self.run_job("-n", 2, sys.executable, "-c", script, "for ever")
            until((self.folder / "committed").exists, "a commit")
            run.signal(number)
            self.assertEqual(run.finish(status), "new\n" * 2)
            self.assertEqual(self.run_job(sys.executable, "-c", script).finish(), "first\n")
            (self.folder / "committed").unlink()


class WithTorch(PythonTest):
    undisturbed = None  # The result of training alone, from the first test that has it.

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        with unittest.mock.patch.dict(os.environ, PYTHONPATH=str(PACKAGE)):
            modules = ("torch._dynamo", "torch.distributed.fsdp", "torch.distributed.tensor", "gangway.torch")
            cls.variables = cls.enterClassContext(preloaded(*modules))

    def run_program(self, flags, name, *arguments, on=None):
        return self.run_job(*flags, PRELOADED, PROGRAMS / name, *arguments, env=self.variables, on=on)

    @staticmethod
    def reports(run):
        return [json.loads(line) for line in run.finish().splitlines() if line.startswith("{")]  # Gloo prints too.

    def train_alone(self, *arguments):
        command = (sys.executable, PRELOADED, PROGRAMS / "survive.py", "gangway", "plain", "calm", *arguments)
        return self.reports(self.launch(*command, env=self.variables))

    def train_through_faults(self, backend, kind):
        hosts = self.folder / "hosts"
        hosts.write_text("127.0.0.2:3\n")
        flags = ["--hostfile", hosts, "-n", 3, "--min-np", 1, "--heartbeat-timeout", 4, "--grace-period", 20]
        run = self.run_program(flags, "survive.py", backend, kind, "faults")
        until(lambda: (self.folder / "grow").exists() or not run.running, "the faults")
        (self.folder / "more").write_text("127.0.0.2:3\n127.0.0.3:1\n")
        (self.folder / "more").replace(hosts)
        *entries, result = self.reports(run)
        self.assertEqual([result["counts"], result["step"], entries[-1]["size"]], [[1], 28, 4])

        # Only the victims have been replaced, so every other process is in the last generation.
        victims = {int(file.read_text()) for file in self.folder.glob("fault-*")}
        self.assertEqual(len(victims), 7)
        self.assertEqual({entry["pid"] for entry in entries} - victims, {entry["pid"] for entry in entries[-4:]})
        return result

    def assert_undisturbed(self, result):
        WithTorch.undisturbed = WithTorch.undisturbed or self.train_alone()[-1]
        for found, expected in zip(result["weights"], self.undisturbed["weights"], strict=True):
            self.assertAlmostEqual(found, expected, 9)

    def test_faults_do_not_change_the_weights(self):
        self.assert_undisturbed(self.train_through_faults("gangway", "plain"))

    def test_faults_do_not_change_the_weights_with_gloo(self):
        self.assert_undisturbed(self.train_through_faults("gloo", "plain"))

    def test_batch_norm_survives_faults(self):
        self.assertEqual(self.train_through_faults("gangway", "batch_norm")["batches"], 28)

    def test_a_checkpoint_resumes_only_its_own_model(self):
        (_, first), (resumed, second) = self.train_alone("saved"), self.train_alone("saved")
        self.assertEqual([resumed["step"], second], [28, first])
        WithTorch.undisturbed = first
        run = self.run_program([], "survive.py", "gangway", "batch_norm", "calm", "saved")
        run.finish(1)
        self.assertIn("does not fit this State's model", run.errors)

    def test_the_stored_checkpoints_resume(self):
        samples = list(SOURCE_DIR.glob("tests/stored/torch-*"))
        self.assertTrue(samples)
        for sample in samples:
            copy = shutil.copytree(sample / "checkpoints", self.folder / sample.name)
            self.assertEqual(
                self.run_program(["--reset-limit", 0], "stored_state.py", "read", copy).finish(), "right\n"
            )

    def test_gloo_is_aborted_when_the_group_fails(self):
        run = self.run_program(["-n", 2], "abort_gloo.py")
        self.assertEqual(re.findall("total .*", run.finish()), ["total 2"] * 2)

    def torchrun(self, ranks, name, *arguments):
        torchrun = ["-m", "torch.distributed.run", "--standalone", f"--nproc-per-node={ranks}"]
        variables = {**self.variables, "PYTHON_EXEC": sys.executable, "TMPDIR": self.folder}
        return self.launch(sys.executable, PRELOADED, *torchrun, PRELOADED, PROGRAMS / name, *arguments, env=variables)

    def test_training_under_torchrun(self):
        self.assert_undisturbed(self.reports(self.torchrun(2, "survive.py", "gangway", "plain", "calm"))[-1])

    def test_each_call_agrees_with_gloo_under_torchrun(self):
        self.assertRegex(self.torchrun(3, "against_gloo.py").finish(), r"\b\d{3} alike\n$")

    def test_each_call_agrees_with_gloo_on_three_hosts(self):
        hosts = self.start(Hosts(3, "self-named"))
        flags = ["--nnodes=3", "--nproc-per-node=1", "--rdzv-backend=c10d", "--rdzv-endpoint=n1"]
        driver, *others = [self.run_program(flags, "against_gloo.py", "float16", on=host) for host in hosts.nodes]
        self.assertRegex(driver.finish(), r"\b\d{2} alike\n")
        for run in others:
            run.finish()

    def test_what_a_state_holds(self):
        self.assertEqual(self.run_program(["-n", 3, "--reset-limit", 0], "state_values.py").finish(), "right\n" * 3)

    def test_ctrl_c_interrupts_a_wait(self):
        for where in ("allreduce", "backward", "commit"):
            run = self.run_program(["-n", 2, "--reset-limit", 0], "interrupted.py", where)
            run.wait()
            self.assertEqual(sorted(run.output.splitlines()), ["rank 0: interrupted", "rank 1: rank 0 is to blame"])

    def test_a_failure_names_the_rank(self):
        self.assertRegex(
            self.run_program(["-n", 2], "interrupted.py", "death").finish(), "^rank 0: PEER_LOST 1: .*rank 1"
        )


class Wheel(PythonTest):
    def test_it_installs_and_the_example_trains(self):
        python = need_torch() / "python"
        self.addCleanup(remove_orphaned_segments, openmp_segments())
        offline = ["--no-index", "--no-deps", "--no-cache-dir", "--quiet"]
        variables = {**os.environ, "GANGWAY_BUILD_DIR": str(BIN_DIR.parent), "PYTHONDONTWRITEBYTECODE": "1"}
        source, fresh = SOURCE_DIR / "examples/python", self.folder / "fresh"
        output_of(
            python, "-m", "pip", "wheel", *offline, "--no-build-isolation", "-w", self.folder, source, env=variables
        )
        output_of(python, "-m", "venv", "--system-site-packages", "--without-pip", fresh)
        output_of(fresh / "bin/python", "-m", "pip", "install", *offline, *self.folder.glob("*.whl"))
        shutil.copy(source / "train.py", self.folder)
        alone = {"PATH": "/usr/bin:/bin", "PYTHONPATH": None, "PYTHON_EXEC": None}

        output = self.launch(fresh / "bin/gangway", "run", "-n", 2, "train.py", env=alone).finish()
        self.assertGreater(float(re.search(r"accuracy: (.*)%", output)[1]), 95)
        unchanged = (
            "import torch.distributed as d; d.init_process_group('gangway'); d.barrier(); print(d.get_backend())"
        )
        run = self.launch(fresh / "bin/gangway", "run", "--no-prefix", fresh / "bin/python", "-c", unchanged, env=alone)
        self.assertEqual(run.finish(), "gangway\n")


if __name__ == "__main__":
    main()
