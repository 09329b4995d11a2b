"""Jobs in sbatch and salloc, whose agents start through srun."""

import json
import shutil
import sys

from harness import BIN_DIR, EVENTS, EngineTest, Slurm, Sshd, essential, main, recipes, until

ALL_NODES = {"n1": 2, "n2": 2, "n3": 2}

# `sbatch --wait` would work, but polls the queue only every half minute.
SUBMIT = """job=$(sbatch --parsable -o %j.out -e %j.err "$@") || exit
while [ -n "$(squeue --noheader --jobs="$job")" ]; do sleep 0.2; done
cat "$job.out"; cat "$job.err" >&2
scontrol show job "$job" | grep -q JobState=COMPLETED"""


class InSlurm(EngineTest):
    def slurm_output(self, *command):
        return self.slurm.head.output_of(*command).strip()

    def sbatch(self, options, *command):
        """Waits for the job, and then prints its output. The script's arguments are the command."""
        script = self.folder / "job.sh"
        if not script.exists():
            script.write_text('#!/bin/sh\nexec "$@"\n')
        return self.launch("sh", "-c", SUBMIT, "-", *options.split(), script, *command, on=self.slurm.head)

    def salloc(self, options, *command, **more):
        return self.launch("salloc", "--quiet", *options.split(), *command, on=self.slurm.head, **more)

    def cut(self, *flags):
        return ["gangway", *self.graph.cut, "--events", EVENTS, *flags]


class Allocations(InSlurm):
    @classmethod
    def setUpClass(cls):
        cls.slurm = cls.start_shared(Slurm(3))

    def test_cut_in_sbatch_fills_the_allocation_and_waits_for_no_peers(self):
        self.assert_cut_on(self.slurm, ALL_NODES, lambda: self.sbatch("-N3 --ntasks-per-node=2", *self.cut()))

    @essential
    def test_cut_in_salloc_follows_uneven_task_counts(self):
        self.assert_cut_on(self.slurm, {"n1": 4, "n2": 1, "n3": 1}, lambda: self.salloc("-N3 -n6", *self.cut()))

    def test_a_library_program_in_a_batch_script_waits_for_no_peers(self):
        run = self.sbatch("-N2 -n4", BIN_DIR / "example_elastic_cut", self.graph.folder, self.graph.parts)
        self.assertEqual(run.finish(), "{cut_edges} of {edges} edges are cut\n".format(**self.graph.answer))

    def test_arguments_and_environment_arrive_intact(self):
        words = ["two words", "it's", '"q"', "$HOME", "one\ntwo\n", "", "%j"]
        report = "import json, os, sys; print(json.dumps([sys.argv[1:], os.environ['GIVEN']]))"
        command = ["gangway", "run", "--no-prefix", sys.executable, "-c", report, *words]
        lines = self.salloc("-N2", *command, env={"GIVEN": "a\n'b $c"}).finish().splitlines()
        self.assertEqual(list(map(json.loads, lines)), [[words, "a\n'b $c"]] * 2)

    def test_arguments_larger_than_a_pipe_holds_arrive(self):
        script = """big=$(seq 20000); exec gangway run --no-prefix sh -c 'echo "$*" | wc -w' - "$big" "$big" "$big" """
        self.assertEqual(self.salloc("-N2", "sh", "-c", script).finish().split(), ["60000"] * 2)

    def test_workers_get_all_that_the_allocation_has(self):
        for options, env, workers, gpus in (
            ("-N2 --ntasks-per-node=2 --cpus-per-task=2 --gres=gpu:2", {}, 2, "0,1"),
            ("-N2 --ntasks-per-node=2 --gpus-per-task=1", {}, 2, "0,1"),
            ("-N2 -n2 --gres=gpu:1", {}, 1, "0"),
            ("-N2 -n2 --gres=gpu:1 --exclusive", {}, 1, "0,1"),
            ("-N2 --gpus=4", {}, 1, "0,1"),
            ("-N2 --gpus-per-node=2 --ntasks-per-gpu=1", {}, 2, "0,1"),
            ("-N2 -n2 --exclusive", {"SLURM_EXCLUSIVE": "", "SLURM_STDINMODE": "none"}, 1, "0,1"),
            ("-N2 -n2 --distribution=cyclic", {"SLURM_EXACT": 1, "SLURM_EXPORT_ENV": "NONE"}, 1, ""),
        ):
            with self.subTest(options):
                settings = [f"{name}={value}" for name, value in env.items()]
                report = ["gangway", "run", "--no-prefix", "sh", "-c", 'echo "$(hostname) $CUDA_VISIBLE_DEVICES"']
                run = self.salloc(options, "env", *settings, *report)
                self.assertEqual(run.wait(), 0, run.errors)
                self.assertEqual(sorted(run.output.splitlines()), [f"n1 {gpus}"] * workers + [f"n2 {gpus}"] * workers)

    @essential
    def test_variables_that_are_options_of_srun_reach_the_workers_and_not_our_steps(self):
        options = {
            "SLURM_CPUS_PER_GPU": 1,
            "SLURM_GPU_BIND": "single:1",
            "SLURM_TRES_BIND": "gres/gpu:per_task:1",
            "SLURM_STEP_GRES": "none",
            "SLURM_MEM_PER_NODE": 999999,
            "SLURM_STDERRMODE": "none",
            "SRUN_INPUT": "none",
            "SRUN_OF_A_LATER_RELEASE": "it's",
        }
        spy = self.folder / "srun"
        spy.write_text(f'#!/bin/sh\nenv >> "$0.env"\nexec {shutil.which("srun")} "$@"\n')
        spy.chmod(0o755)
        settings = [f"{name}={value}" for name, value in options.items()]
        report = [
            "gangway",
            "run",
            "--no-prefix",
            sys.executable,
            "-c",
            "import json, os; print(json.dumps(dict(os.environ)))",
        ]
        with_spy = ["sh", "-c", 'PATH=$PWD:$PATH exec "$@"', "-"]
        run = self.salloc("-N2 -n2 -c2 --gres=gpu:2 -J named", *with_spy, "env", *settings, *report)
        workers = [json.loads(line) for line in run.finish().splitlines()]
        self.assertEqual(len(workers), 2)
        expected = {name: str(value) for name, value in options.items()}
        expected.update(
            CUDA_VISIBLE_DEVICES="0,1", SLURM_JOB_NODELIST="n[1-2]", SLURM_JOB_NAME="named", SLURM_NTASKS="1"
        )
        for seen in workers:
            self.assertEqual({name: seen.get(name) for name in expected}, expected)
        self.assertEqual([name for name in options if name in (self.folder / "srun.env").read_text()], [])

    @essential
    def test_a_heterogeneous_allocation_runs_on_every_component(self):
        options = "-N1 -n2 -w n1 --gres=gpu:2 : -N2 -n2 --gres=gpu:1"
        report = ["gangway", "run", "--no-prefix", "sh", "-c", 'echo "$(hostname) $CUDA_VISIBLE_DEVICES"']
        for submit in (self.salloc, self.sbatch):
            with self.subTest(submit.__name__):
                lines = submit(options, *report).finish().splitlines()
                self.assertEqual(sorted(lines), ["n1 0,1", "n1 0,1", "n2 0", "n3 0"])

    def test_a_job_continues_with_a_warning_if_scontrol_fails(self):
        (self.folder / "scontrol").symlink_to("/bin/false")
        run = self.salloc("-N2", "sh", "-c", "PATH=$PWD:$PATH gangway run --no-prefix hostname")
        self.assertEqual(sorted(run.finish().split()), ["n1", "n2"])
        self.assertEqual(run.errors.count("may lack some of the job's GPUs, since scontrol exited with status 1"), 1)

    def test_tasks_of_srun_are_all_workers_when_a_job_flag_is_given(self):
        run = self.salloc("-N3 -n4", "srun", *self.cut())
        self.assert_right_cut(run)
        self.assertEqual([event["size"] for event in run.events("generation_ready")], [4])

    def test_scancel_leaves_nothing(self):
        run = self.sbatch("-N3 -J doomed", "gangway", "run", "--events", EVENTS, "sleep", 1000)
        run.expect("generation_ready", size=3)
        self.slurm_output("scancel", "--name=doomed")
        self.assertNotEqual(run.wait(), 0)


class WithSsh(InSlurm):
    def test_ssh_is_used_only_when_requested(self):
        self.slurm = self.start(Slurm(2))
        sshd = self.start(Sshd(self.slurm))
        for launcher, logins in [("auto", 0), ("srun", 0), ("ssh", 1)]:
            run = self.salloc("-N2", "gangway", "run", "--launcher", launcher, "--no-prefix", "hostname")
            self.assertEqual(sorted(run.finish().split()), ["n1", "n2"])
            self.assertEqual([sshd[name].logins() for name in ("n1", "n2")], [logins] * 2)


class Faults(InSlurm):
    def setUp(self):
        self.slurm = self.start(Slurm(3))

    def submit_recipe(self):
        """The script in docs/slurm.md, but saving at every commit."""
        (self.folder / "job.sh").write_text(recipes("slurm.md")[0].rstrip() + ' "$@"\n')
        self.gate = self.gate_at(20)
        run = self.sbatch("", "--json", "--events", EVENTS, "--checkpoint-interval", 0)
        self.gate.wait(run)
        run.expect("generation_ready", size=6)
        return run

    def test_a_node_is_set_down(self):
        run = self.submit_recipe()
        self.slurm_output("scontrol", "update", "NodeName=n3", "State=DOWN", "Reason=test")
        self.assertGreater(self.gate.creep_until(run, "generation_ready", size=4)["commit"], 0)
        until(lambda: run.events("hosts_changed", hosts=2), "the node to be dropped")
        self.gate.open()
        self.assert_right_cut(run)
        self.assertEqual({event["host"] for event in run.events("worker_lost") + run.events("worker_left")}, {"n3"})

    def test_a_requeued_job_resumes(self):
        run = self.submit_recipe()
        job = self.slurm_output("squeue", "--noheader", "--format=%A")
        self.slurm_output("scontrol", "requeue", job)
        until(lambda: self.slurm_output("squeue", "--noheader", "--format=%T") == "PENDING", "the job to be queued")
        self.gate.open()
        # Slurm would otherwise delay it for two minutes.
        self.slurm_output("scontrol", "update", f"JobId={job}", "StartTime=now")
        self.assert_right_cut(run)
        self.assert_resumed(run, 20)
        self.assertIn("resuming", run.errors)


if __name__ == "__main__":
    main()
