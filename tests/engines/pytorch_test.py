"""PyTorch under `gangway run`, and Gangway under torchrun."""

import socket
import sys

from harness import FEWER_RUNS, GANGWAY, Hosts, essential, main, need_torch
from launched import MEMBER, TRAINER, LaunchedTest
from with_torch import PRELOADED, PROGRAMS, openmp_segments, preloaded, remove_orphaned_segments


def trained_weight(ranks):
    """The weight that train.py must compute with this many ranks."""
    weight = 0
    for _ in range(10):
        weight -= 0.01 * sum(2 * sample**2 * (weight - 3) for sample in range(1, ranks + 1)) / ranks
    return weight


class TorchTest(LaunchedTest):
    @classmethod
    def setUpClass(cls):
        cls.torch = need_torch()
        cls.addClassCleanup(remove_orphaned_segments, openmp_segments())
        cls.variables = {"PYTHON_EXEC": cls.torch / "python", "PYTHONDONTWRITEBYTECODE": 1, "OMP_NUM_THREADS": 1}


class UnderGangway(TorchTest):
    def run_job(self, *arguments, **options):
        return self.gangway("run", "--no-prefix", *arguments, env=self.variables, **options)

    def assert_trained(self, run, ranks, first_step, restarts):
        found = run.finish().splitlines()[-1].split()  # Gloo prints too.
        self.assertEqual(found[:2], [str(first_step), str(restarts)])
        self.assertAlmostEqual(float(found[2]), trained_weight(ranks), 12)

    def test_each_store_client_works_with_the_other_server(self):
        self.assertRegex(
            self.run_job(PROGRAMS / "use_store.py", "plain_store_client").finish(), "^1[78] alike\nhello\n$"
        )

    def test_training_on_two_hosts_with_torchruns_command_line(self):
        hosts = self.start(Hosts(2, "self-named"))
        flags = ["--nnodes=2", "--nproc_per_node=1", "--rdzv-backend=c10d", "--rdzv-endpoint=n2", "--rdzv-id=7"]
        joiner, driver = [self.run_job(*flags, PROGRAMS / "train.py", "model", on=host) for host in hosts.nodes]
        self.assert_trained(driver, ranks=2, first_step=0, restarts=0)
        joiner.finish()

    def test_a_command_with_another_rdzv_id_cannot_join(self):
        hosts = self.start(Hosts(2))
        flags = ["run", "--nnodes=2", "--rdzv-backend=c10d", "--rdzv-endpoint=n1", "--no-python"]
        driver = self.gangway(*flags, "--rdzv-id=7", "true", on=hosts["n1"])
        other_run = self.gangway(*flags, "--rdzv-id=8", "false", on=hosts["n2"])
        other_run.finish(1)
        self.assertIn('is not run "8"', other_run.errors)
        self.gangway(*flags, "--rdzv-id=7", "true", on=hosts["n2"]).finish()
        driver.finish()

    def test_max_restarts_overrides_the_host_failure_limit(self):
        flags = ["run", "--standalone", "--max-restarts=5", "--no-python", "--no-prefix"]
        run = self.gangway(*flags, "sh", "-c", "echo $TORCHELASTIC_RESTART_COUNT; test $TORCHELASTIC_RESTART_COUNT = 5")
        self.assertEqual(run.finish().split(), list("012345"))

    @essential
    def test_training_resumes_every_time(self):
        flags = ["--standalone", "--nproc-per-node", 2, "--max-restarts", 1, PRELOADED, PROGRAMS / "train.py"]
        rounds = range(2 if FEWER_RUNS else 20)
        with preloaded("torch._dynamo") as variables:  # DistributedDataParallel would import that in each trainer.
            self.variables = {**variables, "PYTHON_EXEC": sys.executable}
            for first in rounds[::4]:
                for run in [self.run_job(*flags, f"model-{each}", each % 2) for each in rounds[first : first + 4]]:
                    self.assert_trained(run, ranks=2, first_step=5, restarts=1)
                    self.assertEqual(len(run.events("generation_ready")), 2)


class TorchrunsFlags(LaunchedTest):
    def test_a_joining_host_does_not_count_as_a_restart(self):
        hosts = self.start(Hosts(3, "ipv6", "nameless"))
        flags = ["--nnodes=1:3", "--nproc-per-node=2", "--rdzv-endpoint=[fd77::1]:2222", "--no-prefix"]
        script = f'[ "$WORLD_SIZE" = 6 ] && exec {MEMBER}; exec sleep 600'
        runs = []
        for host in hosts.nodes:
            runs.append(self.gangway("run", *flags, "sh", "-c", script, on=host))
            runs[0].expect("generation_ready", size=2 * len(runs))
        self.assert_group(runs[0], ["n1", "n1", "n2", "n2", "n3", "n3"])
        self.assertEqual([run.finish() for run in runs[1:]], ["", ""])

    def test_the_store_of_one_host_is_on_loopback(self):
        run = self.gangway("run", "--standalone", "--no-prefix", "sh", "-c", 'ss -Hltn "sport = :$MASTER_PORT"')
        self.assertRegex(run.finish(), r"^LISTEN +0 +\d+ +127\.0\.0\.1:\d+ .*\n$")


class UnderTorchrun(TorchTest):
    def torchrun(self, *arguments, on=None):
        variables = {**self.variables, "TMPDIR": self.folder}  # torchrun leaves a log folder there.
        return self.launch(self.torch / "torchrun", "--no-python", *arguments, on=on, env=variables)

    def test_cut_on_three_hosts(self):
        hosts = self.start(Hosts(3, "self-named"))
        flags = ["--nnodes=3", "--nproc-per-node=2", "--master-addr=n1"]
        first, *others = [
            self.torchrun(*flags, f"--node-rank={rank}", GANGWAY, *self.graph.cut, on=host)
            for rank, host in enumerate(hosts.nodes)
        ]
        self.assert_right_cut(first)
        self.assertEqual([run.finish() for run in others], ["", ""])

    def test_a_job_uses_torchruns_processes_as_workers(self):
        self.assert_same_model(self.torchrun("--standalone", "--nproc-per-node=2", TRAINER).finish(), [2])

    def test_a_restart_ignores_stale_keys_in_the_store(self):
        # Rank 0 is killed while it waits for the others. After the restart it arrives last.
        script = f"""
            case $TORCHELASTIC_RESTART_COUNT$RANK in
            00) exec timeout --signal=KILL 2 {MEMBER} ;;
            0?) exec sleep 600 ;;
            10) sleep 1 ;;
            esac
            exec {MEMBER} 2
        """
        run = self.torchrun("--standalone", "--nproc-per-node=3", "--max-restarts=1", "sh", "-c", script)
        self.assert_group(run, [socket.gethostname()] * 3, rounds=2)


if __name__ == "__main__":
    main()
