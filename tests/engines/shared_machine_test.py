"""One machine under several names, and several jobs on one machine."""

import json
import os
import socket
import uuid

from harness import EngineTest, essential, main, until

WAIT = "until [ -e done ]; do sleep 0.05; done"


class SharedMachine(EngineTest):
    def setUp(self):
        # Devices that no other test has, since jobs see each other's across the whole machine.
        self.gpus = [f"GPU-{uuid.uuid4()}" for _ in range(4)]

    def run_on_gpus(self, count, *flags, each="GPU=1", then="true"):
        """Each worker prints the positions of its GPUs."""
        resources = ["--resources", f"GPU={count}", "--resources-per-worker", each]
        script = f"echo $GANGWAY_DEVICES; {then}"
        env = {"CUDA_VISIBLE_DEVICES": ",".join(self.gpus)}
        return self.gangway("run", *resources, *flags, "--no-prefix", "--", "sh", "-c", script, env=env)

    def devices_of(self, run, workers=1):
        until(lambda: run.output.count("\n") == workers or not run.running, "the workers to print")
        return sorted(run.output.split())

    def release(self, *runs):
        (self.folder / "done").touch()
        for run in runs:
            run.finish()

    @essential
    def test_two_names_of_a_machine_divide_its_devices(self):
        for other in (socket.gethostname(), "127.0.0.1"):
            run = self.run_on_gpus(4, "-H", f"localhost:1,{other}:3")
            self.assertEqual(sorted(run.finish().split()), ["GPU:0", "GPU:1", "GPU:2", "GPU:3"])
            self.assertEqual(run.errors.count("is the same machine as"), 1, run.errors)
            self.assertNotIn("another Gangway job", run.errors)
        too_many = self.run_on_gpus(2, "-H", "localhost:2,127.0.0.1:2", "-n", 4)
        self.assertEqual(too_many.finish(1), "")
        self.assertIn("cannot be placed", too_many.errors)

    def test_two_names_of_a_machine_divide_its_cpus(self):
        flags = ["-H", "localhost:1,127.0.0.1:1", "--resources", "CPU=4", "--resources-per-worker"]
        self.gangway("run", *flags, "CPU=2", "true").finish()
        self.gangway("run", *flags, "CPU=3", "true").finish(1)

    @essential
    def test_loopback_hosts_each_have_the_simulated_devices_but_divide_real_ones(self):
        hosts = ["-H", "127.0.0.2:1,127.0.0.3:1"]
        self.assertEqual(self.run_on_gpus(1, *hosts).finish().split(), ["GPU:0", "GPU:0"])

        tool = self.folder / "neuron-ls"
        tool.write_text(f"#!/bin/sh\necho '{json.dumps([{'nc_count': 4, 'bdf': self.gpus[0]}])}'\n")
        tool.chmod(0o755)
        flags = [*hosts, "--resources-per-worker", "neuron_cores=2", "--no-prefix"]
        env = {"PATH": f"{self.folder}:{os.environ['PATH']}"}
        run = self.gangway("run", *flags, "printenv", "NEURON_RT_VISIBLE_CORES", env=env)
        self.assertEqual(sorted(run.finish().split()), ["0-1", "2-3"])

    @essential
    def test_jobs_that_start_together_take_different_devices_and_a_late_one_says_that_it_shares(self):
        runs = [self.run_on_gpus(4, "-n", 1, then=WAIT) for _ in range(4)]
        self.assertEqual(sorted(self.devices_of(run) for run in runs), [[f"GPU:{index}"] for index in range(4)])
        late = self.run_on_gpus(4, "-n", 1)
        self.assertEqual(late.finish(), "GPU:0\n")
        self.assertIn("shares GPU:0 with another Gangway job", late.errors)
        self.release(*runs)
        self.assertEqual([run.events("probe_warning") for run in runs], [[]] * 4)

    @essential
    def test_a_job_shares_no_more_than_it_must_and_a_killed_job_holds_nothing(self):
        first = self.run_on_gpus(3, "-n", 2, then=WAIT)
        self.assertEqual(self.devices_of(first, 2), ["GPU:0", "GPU:1"])
        second = self.run_on_gpus(3, "-n", 2)
        self.assertEqual(sorted(second.finish().split()), ["GPU:0", "GPU:2"])
        self.assertIn("shares GPU:0 with", second.errors)

        first.signal()
        first.wait()
        self.assert_nothing_left()
        third = self.run_on_gpus(3, "-n", 1)
        self.assertEqual(third.finish(), "GPU:0\n")
        self.assertEqual(third.events("probe_warning"), [])

    def test_a_job_that_shrinks_gives_up_its_devices(self):
        hosts = self.folder / "hosts"
        hosts.write_text("localhost:2\n")
        first = self.run_on_gpus(2, "--hostfile", hosts, "--min-np", 1, then=WAIT)
        first.expect("generation_ready", size=2)
        hosts.write_text("localhost:1\n")
        first.expect("generation_ready", size=1)
        second = self.run_on_gpus(2, "-n", 1)
        self.assertEqual(second.finish(), "GPU:1\n")
        self.assertEqual(second.events("probe_warning"), [])
        self.release(first)


if __name__ == "__main__":
    main()
