"""`gangway partition` writes the same files on any hosts, and through faults.

GANGWAY_PARTITION_RUNS sets the number of runs with a fault at a random moment.
"""

import contextlib
import os
import platform
import random
import signal
import time
import unittest

from harness import BIN_DIR, EVENTS, GANGWAY, SANITIZED, EngineTest, Hosts, Sshd, essential, main, need
from harness.typed_graph import files_in

FIRST_WRITE = "write.#"  # The kernel's name for a file that has none yet.


class Partition(EngineTest):
    def setUp(self):
        sizes = ["--nodes", 20_000, "--edges", 60_000]
        self.launch(GANGWAY, "generate", "--dataset", "graph", "--structure", "geometric", *sizes).finish()
        self.task = ["partition", "--dataset", self.folder / "graph", "-k", 6, "--balance", "edges"]
        self.out = self.folder / "parts"
        self.summary = self.launch(GANGWAY, *self.task, "--parts", "right").finish()
        self.right = files_in(self.folder / "right")

    def partition(self, *flags, **options):
        return self.gangway(*self.task, "--parts", self.out, *flags, **options)

    def assert_right(self, run):
        self.assertEqual(run.finish(), self.summary)
        self.assertEqual(files_in(self.out), self.right)
        (self.out / "node.txt").write_text("so that the next run has to write it")

    @essential
    def test_a_worker_is_killed_while_it_reads_and_another_while_it_writes(self):
        for folder in (self.out, self.folder / "right"):  # Beside a user's file, the new ones are renamed one by one.
            folder.mkdir(exist_ok=True)
            (folder / "notes").write_text("mine")
        self.right = files_in(self.folder / "right")
        faults = self.folder / "faults"
        faults.mkdir()
        for call in ("pread.node-links-node-2", FIRST_WRITE):
            (faults / call).write_text("kill")
        flags = ["--parts", self.out, "-n", 3, "--min-np", 2, "--events", EVENTS]
        run = self.launch(BIN_DIR / "gangway_gated", *self.task, *flags, env={"GANGWAY_FAULTS": faults})
        self.assert_right(run)
        self.assertEqual((len(run.events("worker_lost")), os.listdir(faults)), (2, []))
        last = run.events("generation_ready")[-1]["generation"]
        self.assertEqual({each["stage"] for each in run.events("progress", generation=last)}, {"Reading edges"})

    @essential
    def test_a_rank_0_that_freezes_while_it_writes_is_replaced(self):
        faults = self.folder / "faults"
        faults.mkdir()
        (faults / FIRST_WRITE).write_text("stop")
        flags = ["--parts", self.out, "-n", 3, "--min-np", 2, "--heartbeat-timeout", 4, "--events", EVENTS]
        run = self.launch(BIN_DIR / "gangway_gated", *self.task, *flags, env={"GANGWAY_FAULTS": faults})
        self.assert_right(run)
        self.assertEqual((len(run.events("worker_lost")), os.listdir(faults)), (1, []))

    def test_across_hosts(self):
        hosts = self.start(Hosts(2))
        self.start(Sshd(hosts))
        run = self.partition("-H", "head:1,n1:3,n2:3", "--transport", "tcp", on=hosts.head)
        self.assert_right(run)
        self.assertEqual([ready["size"] for ready in run.events("generation_ready")], [7])

    @unittest.skipIf(platform.machine() != "x86_64" or SANITIZED, "needs a plain build for x86-64")
    def test_on_a_processor_without_avx(self):
        need("qemu-x86_64")
        flags = ["--parts", self.out, "-n", 2, "--transport", "inproc"]
        self.assert_right(self.launch("qemu-x86_64", "-cpu", "Nehalem", GANGWAY, *self.task, *flags))

    def test_faults_at_random_moments(self):
        hostfile = self.folder / "hosts"

        def offer(slots):
            (self.folder / "hosts.new").write_text(f"localhost:{slots}\n")
            (self.folder / "hosts.new").replace(hostfile)

        offer(3)
        flags = ["--hostfile", hostfile, "--min-np", 2, "--max-np", 5, "--checkpoint-interval", 0, "--checkpoint"]
        undisturbed = self.partition(*flags, "saved")
        self.assert_right(undisturbed)
        first, *_, last = undisturbed.events("progress")
        for number in range(int(os.environ.get("GANGWAY_PARTITION_RUNS", "3"))):
            choose = random.Random(number)
            offer(3)
            run = self.partition(*flags, f"saved-{number}")
            pids = run.expect("generation_ready")["pids"]
            time.sleep(choose.uniform(0, 0.8) * (last["time"] - first["time"]))  # The moment, and no wait for anything.
            fault = ("worker", "driver", "slots")[number % 3]
            if fault == "driver":
                run.signal()
                self.assert_nothing_left()
                run = self.partition(*flags, f"saved-{number}")
            elif fault == "slots":
                offer(5)
            else:
                with contextlib.suppress(ProcessLookupError):  # The job was quicker this time.
                    os.kill(choose.choice(pids), signal.SIGKILL)
            with self.subTest(number=number, fault=fault):
                self.assert_right(run)


if __name__ == "__main__":
    main()
