"""Programs that are the tasks of a Slurm step."""

import fcntl
import json
import os
import signal

from harness import BIN_DIR, EVENTS, GANGWAY, Slurm, essential, main, need, until
from launched import MEMBER, LaunchedTest


class SrunTasks(LaunchedTest):
    @classmethod
    def setUpClass(cls):
        cls.slurm = cls.start_shared(Slurm(3))

    def on_head(self, *command, **options):
        return self.launch(*command, on=self.slurm.head, **options)

    def arbitrary(self, hosts, *command):
        return self.on_head("srun", "-O", "-m", "arbitrary", "-w", ",".join(hosts), "-n", len(hosts), *command)

    @essential
    def test_cut(self):
        step = ["srun", "-N3", "--ntasks-per-node=2", GANGWAY, *self.graph.cut]
        self.assert_cut_among(self.slurm, {"n1": 2, "n2": 2, "n3": 2}, lambda: self.on_head(*step))

    def test_the_tasks_of_a_job_regroup_when_one_is_killed(self):
        gate = self.gate_at(30)
        run = self.on_head("srun", "-N3", "-n3", GANGWAY, *self.graph.cut, "--min-np", 2, "--events", EVENTS)
        gate.wait(run)
        os.kill(run.expect("generation_ready", size=3)["pids"][2], signal.SIGKILL)
        run.expect("worker_lost")
        gate.open()
        self.assertGreater(run.expect("generation_ready", size=2)["commit"], 0)
        self.assert_right_cut(run, status=128 + signal.SIGKILL)

    def test_any_distribution(self):
        self.assert_group(
            self.on_head("srun", "-N3", "-n6", "--ntasks-per-node=2", "-m", "cyclic", MEMBER), ["n1", "n2", "n3"] * 2
        )
        for hosts in (["n3", "n1", "n3"], ["n1", "n1", "n1", "n2", "n3"], ["n2", "n2"], ["n2"]):
            self.assert_group(self.arbitrary(hosts, MEMBER, 2), hosts, rounds=2)

    def test_a_heterogeneous_step(self):
        step = ["srun", "-N1", "-n2", MEMBER, ":", "-N2", "-n2", MEMBER]
        self.assert_group(self.on_head("salloc", "-N3", "-n6", *step), ["n1", "n1", "n2", "n3"])

    def test_steps_and_jobs_at_once(self):
        # Simultaneous launches can crash slurmd 22.05. So the steps start one by one, and then their programs together.
        task = f"echo >started; flock --shared gate true; exec {MEMBER}"
        step = f"srun --overlap sh -c '{task}' & head --bytes=3 <&3 >/dev/null"
        steps = f"exec 3<>started; for step in 1 2 3; do {step}; done; echo launched >&2; wait"
        os.mkfifo(self.folder / "started")
        # PyTorch's recipes export these, and they must not make the steps collide.
        exported = {"MASTER_ADDR": "n1", "MASTER_PORT": 29500, "WORLD_SIZE": 3}
        jobs = []
        with open(self.folder / "gate", "w") as gate:
            fcntl.flock(gate, fcntl.LOCK_EX)
            for env in ({}, exported):
                jobs.append(self.on_head("salloc", "-N3", "-n3", "sh", "-c", steps, env=env))
                until(lambda: "launched" in jobs[-1].errors, "the steps to be launched")
        for job in jobs:
            self.assert_group(job, ["n1", "n2", "n3"], rounds=3)

    def test_a_node_whose_own_name_resolves_to_loopback(self):
        names = self.slurm.folder / "n1.names"
        self.addCleanup(names.write_text, names.read_text())
        names.write_text(names.read_text().replace("10.77.0.1 n1", "127.0.1.1 n1"))
        hosts = ["n2", "n1", "n1", "n3"]
        self.assert_group(self.arbitrary(hosts, MEMBER), hosts)

    def test_nodes_need_share_no_folder(self):
        hosts = ["n3", "n2", "n1", "n1"]
        self.assert_group(self.arbitrary(hosts, *self.own_folder_script(), BIN_DIR / MEMBER), hosts)

    def test_nodes_with_different_secrets_report_it(self):
        # When srun kills a step, it drops the output that is still in transit.
        task = f'GANGWAY_SECRET_FILE="$(hostname)/key" exec {MEMBER} 2>>errors'
        self.assertNotEqual(self.on_head("srun", "-N2", "-K", "sh", "-c", task).wait(), 0)
        self.assertIn("secret mismatch", (self.folder / "errors").read_text())

    def test_tasks_keep_their_gpus(self):
        run = self.on_head("srun", "-N1", "-n2", "--gpus-per-task=1", MEMBER)
        self.assert_group(run, ["n1", "n1"])
        self.assertEqual(sorted(run.errors.splitlines()), ["rank 0 sees GPUs 0", "rank 1 sees GPUs 1"])

    def test_mpirun_in_an_allocation_uses_its_own_ranks(self):
        need("mpirun.openmpi")
        mpirun = ["mpirun.openmpi", "--allow-run-as-root", "--bind-to", "none", MEMBER]
        self.assert_group(self.on_head("salloc", "-N2", "--ntasks-per-node=2", *mpirun), ["n1", "n1", "n2", "n2"])

    def test_torchruns_recipe_with_one_command_per_node(self):
        flags = ["--nnodes=3", "--nproc-per-node=2", "--rdzv-backend=c10d", "--rdzv-endpoint=n1", "--no-prefix"]
        run = self.on_head("srun", "-N3", "--ntasks-per-node=1", GANGWAY, "run", *flags, MEMBER)
        hosts = [host for host, _ in json.loads(run.finish())["places"]]
        self.assertEqual(sorted(hosts), ["n1", "n1", "n2", "n2", "n3", "n3"])

    def test_a_batch_script_or_a_shell_is_not_a_task(self):
        def submit(name):
            return f"sbatch -Q -N2 -n2 -o {name} --wrap '{MEMBER}; echo status $?'"

        self.on_head("sh", "-c", submit("plain")).finish()
        # This one inherits the variables of the step that submits it.
        self.on_head("srun", "-N2", "-n2", "sh", "-c", f'[ "$SLURM_PROCID" != 0 ] || {submit("nested")}').finish()
        for file in (self.folder / "plain", self.folder / "nested"):
            until(lambda file=file: file.exists() and "status" in file.read_text(), "the batch script to end")
            self.assertRegex(file.read_text(), "start it through srun.*\nstatus 1")
        for shell in ([], ["srun", "--interactive", "--preserve-env"]):
            run = self.on_head("salloc", "-N2", "-n2", *shell, MEMBER)
            run.finish(1)
            self.assertIn("start it through srun", run.errors)

    def test_a_command_in_an_interactive_srun_shell_is_not_a_task(self):
        typed = f"echo '{MEMBER}; exit $?' | srun -N1 -n2 --input=0 sh"
        run = self.on_head("sh", "-c", typed)
        run.finish(1)
        self.assertIn("start it through srun", run.errors)


class Allocation(LaunchedTest):
    def test_a_node_that_is_set_down_is_no_longer_listed(self):
        slurm = self.start(Slurm(3))
        hosts = "gangway hosts --json"
        script = f"{hosts}; scontrol update NodeName=n2 State=DOWN Reason=test; {hosts}"
        salloc = ["salloc", "--no-kill", "-N3", "--ntasks-per-node=2", "sh", "-c", script]
        before, after = self.launch(*salloc, on=slurm.head, env={"SQUEUE_STATES": "PENDING"}).finish().splitlines()
        for listing, names in ((before, ["n1", "n2", "n3"]), (after, ["n1", "n3"])):
            self.assertEqual(json.loads(listing)["hosts"], [{"name": name, "slots": 2} for name in names])


if __name__ == "__main__":
    main()
