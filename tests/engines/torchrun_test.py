"""The same command lines under real torchrun and `gangway run`, and the root cause of a failed PyTorch job."""

import json
import os
import re
import shlex
import sys
import unittest
from pathlib import Path

from harness import GANGWAY, EngineTest, Hosts, main, until
from with_torch import PRELOADED, PROGRAMS, preloaded

TORCHRUN = [sys.executable, PRELOADED, "-m", "torch.distributed.run"]
WORKER = PROGRAMS / "describe_worker.py"
ARGUMENTS = ["--rank=${local_rank}", "$local_rank.$local_ranks", "$${local_rank}", "${rank}", "a b", "", "--nnodes"]
OWN_VARIABLES = re.compile("GANGWAY_.*|HOROVOD_.*|PYTHONUNBUFFERED|GLOO_SOCKET_IFNAME")

# Together these must use every flag of torchrun. LOGS stands for a new folder.
ONE_HOST = [
    "--nproc-per-node=2",
    "--nnodes=1 --nproc-per-node=3 --master-addr=n1 --master-port=2345 --node-rank=0 --role=trainer --rdzv-id=7",
    "--rdzv-endpoint=localhost:2346 --monitor-interval=0.01 --signals-to-handle=SIGUSR1 --event-log-handler=null",
    "--standalone --nproc-per-node=2 --master-port=2347 --local-addr=10.77.0.1 --virtual-local-rank --module",
    "--standalone --nproc-per-node=2 --run-path --start-method=fork --local-ranks-filter=1",
    "--nproc-per-node=3 --log-dir=LOGS --redirects=0:1,1:3,2:2 --tee=1:2,2:1 --no-python --logs-specs=default",
    "--nproc-per-node=3 --log-dir=LOGS --tee=3 --local-ranks-filter=0,2 '--duplicate-stdout-filters=apple,r,, p'"
    " --duplicate-stderr-filters=fig",
    "--max-restarts=2 --log-dir=LOGS --redirects=3 --rdzv-backend=c10d --rdzv-endpoint=n1:0 --rdzv-conf=timeout=60",
]
REFUSED = ["--numa-binding=node", "--rdzv=c10d", "--tee=4", "--local-ranks-filter=first", "--logs-specs=mine"]
TORCHTITAN = (
    "--nproc_per_node=2 --rdzv_backend c10d --rdzv_endpoint=localhost:0 --local-ranks-filter 0 --role rank --tee 3 -m"
)

variables = {}


def setUpModule():
    server = preloaded("torch.distributed.run", "torch.distributed")
    variables.update(server.__enter__())
    unittest.addModuleCleanup(server.__exit__, None, None, None)


def name_of(word):
    return word.partition("=")[0]


class OnHosts(EngineTest):
    @classmethod
    def setUpClass(cls):
        cls.hosts = cls.start_shared(Hosts(3))


class SameAsTorchrun(OnHosts):
    def torchruns_flags(self):
        """Every spelling in its `--help`."""
        printed = self.launch(*TORCHRUN, "--help", env=variables).finish()
        return re.findall(r"(?<!\S)--?[a-z][\w-]*", " ".join(re.findall(r"^  (-.*?)(?:  |$)", printed, re.MULTILINE)))

    def observe(self, launcher, lines, env):
        """Runs a line on each host, and returns what the workers saw, what was shown, and the log files."""
        folder = self.folder / f"job-{len(self._runs)}"
        (folder / "records").mkdir(parents=True)
        env = {**variables, "PYTHON_EXEC": sys.executable, "PYTHONPATH": PROGRAMS, "PYTHONDONTWRITEBYTECODE": 1, **env}
        env |= {"RECORDS": folder / "records", "TMPDIR": folder, "OMP_NUM_THREADS": None}
        runs = []
        for host, words in lines.items():
            logs = str(folder / "logs" / host)
            own = {name: value and str(value).replace("LOGS", logs) for name, value in env.items()}
            words = [str(word).replace("LOGS", logs) for word in words]
            runs.append(self.launch(*launcher, *words, on=self.hosts[host], env=own))
        shown = ["".join(run.finish() for run in runs), "".join(run.errors for run in runs)]
        return {
            "workers": {file.name: self.worker_in(file, folder) for file in (folder / "records").iterdir()},
            "shown": [
                sorted(re.findall(r"^(?:\[\d+\]<std...>:)?(?!gangway: )(.*said .*)", text, re.MULTILINE))
                for text in shown
            ],
            "logs": {
                self.log_name(file, folder): sorted(file.read_text().splitlines())
                for file in folder.glob("logs/**/*.log")
            },
        }

    @staticmethod
    def log_name(path, folder):
        """Without the random end of the run's folder."""
        host, run, *rest = Path(path).relative_to(folder / "logs").parts
        return "/".join([host, run.partition("_")[0], *rest])

    def worker_in(self, file, folder):
        worker = json.loads(file.read_text())
        found = worker["variables"]
        error_file = found.pop("TORCHELASTIC_ERROR_FILE")
        worker["error_file"] = error_file.startswith(str(folder / "logs")) and self.log_name(error_file, folder)
        worker["variables"] = {
            name: value.replace(str(folder), "")
            for name, value in found.items()
            if value != os.environ.get(name) and not OWN_VARIABLES.fullmatch(name)
        }
        return worker

    def without_free_choices(self, seen, flags):
        """With c10d, the port is any free one, and the address any of rank 0's host. A standalone run's ID is new."""
        for worker in seen["workers"].values():
            found = worker["variables"]
            if "standalone" in flags:
                del found["TORCHELASTIC_RUN_ID"]
            if "standalone" in flags or "c10d" in flags:
                self.assertNotIn(found.pop("MASTER_PORT"), flags)
                if "local-addr" not in flags:
                    owners = {"127.0.0.1": worker["host"]} | {host.address: host.name for host in self.hosts}
                    found["MASTER_ADDR"] = owners.get(found["MASTER_ADDR"], found["MASTER_ADDR"])
        return seen

    def assert_same(self, lines, flags, env=None):
        """`flags` is the command line in full, even if `lines` or `env` spell it otherwise."""
        program = ["describe_worker"] if re.search(r"--module| -m\b", flags) else [WORKER]
        program = (
            [sys.executable] * ("no-python" in flags) + program + ARGUMENTS + ["fail-once"] * ("restarts" in flags)
        )
        lines = {host: words + program for host, words in lines.items()}
        theirs = self.without_free_choices(self.observe(TORCHRUN, lines, env or {}), flags)
        ours = self.without_free_choices(self.observe([GANGWAY, "run"], lines, env or {}), flags)
        self.assertTrue(theirs["workers"])
        self.assertEqual(ours, theirs, lines)
        return ours

    def test_the_command_lines_use_every_flag(self):
        flags = self.torchruns_flags()
        used = {name_of(word) for line in ONE_HOST + REFUSED for word in shlex.split(line)}
        self.assertEqual({flag.replace("_", "-") for flag in flags} - used, {"-h", "--help", "-m", "-r", "-t"})
        runs = {flag: self.launch(GANGWAY, "run", flag, "true") for flag in [*flags, "--unknown"]}
        for flag, run in runs.items():
            run.wait()
            self.assertEqual("not expected" in run.errors, flag == "--unknown", flag)

    def test_one_host(self):
        for line in ONE_HOST:
            self.assert_same({"n1": shlex.split(line)}, line)

    def test_underscores_and_abbreviations(self):
        flags = {flag.replace("_", "-") for flag in self.torchruns_flags()}

        def shortened(word):
            """Before Python 3.12, argparse takes a prefix of both spellings of one flag for ambiguous."""
            name = name_of(word)
            prefixes = (name[:length] for length in range(3, len(name)))
            unique = (each for each in prefixes if "-" in each[2:] or "-" not in name[2:])
            short = next((each for each in unique if sum(flag.startswith(each) for flag in flags) == 1), name)
            return ["--" + short[2:].replace("-", "_"), *word.split("=", 1)[1:]]

        for line in ONE_HOST[1:]:
            self.assert_same({"n1": [part for word in shlex.split(line) for part in shortened(word)]}, line)
        line = "--nproc-per-node 1 --nproc-per-node 2 --rdzv-endpoint= --log-dir LOGS -r=1 -t2 -m"
        self.assert_same({"n1": line.split()}, line)

    def test_pet_variables(self):
        for line in ONE_HOST[1:]:
            given = [word.partition("=") for word in shlex.split(line)]
            env = {"PET_" + name[2:].upper().replace("-", "_"): value or "1" for name, _, value in given}
            self.assert_same({"n1": []}, line, {"PET_STANDALONE": "0", "PET_NO_PYTHON": "0", **env})

    def test_other_variables_that_torchrun_reads(self):
        line = "--nproc-per-node=2 --virtual-local-rank --tee=1"
        template = "<${role_name} $rank/${local_rank} $other> "
        env = {"CUDA_VISIBLE_DEVICES": "3, 5", "TORCHELASTIC_LOG_LINE_PREFIX_TEMPLATE": template}
        self.assert_same({"n1": line.split()}, line, env | {"TORCH_NCCL_ASYNC_ERROR_HANDLING": "2"})

    def test_torchtitans_command_line(self):
        seen = self.assert_same({"n1": TORCHTITAN.split()}, TORCHTITAN)
        self.assertEqual(seen["shown"][0][0], "[rank0]:said 0 0 apple")

    def test_dashes_after_the_script(self):
        flags = ["--standalone", "--nnodes=1:2", "--rdzv-conf=last_call_timeout=1,is_host=T", "--no-python"]
        env = {**variables, "TMPDIR": self.folder}
        for words in "echo -- -- a", "-- echo -- a":
            theirs, ours = (
                self.launch(*launcher, *flags, *words.split(), on=self.hosts["n1"], env=env).finish()
                for launcher in (TORCHRUN, [GANGWAY, "run", "--no-prefix"])
            )
            self.assertEqual([ours, theirs], ["-- a\n"] * 2, words)

    def test_both_refuse(self):
        for flag in REFUSED:
            for launcher in TORCHRUN, [GANGWAY, "run"]:
                env = {**variables, "CUDA_VISIBLE_DEVICES": "", "TMPDIR": self.folder}
                run = self.launch(*launcher, flag, "--no-python", "echo", "ran", on=self.hosts["n1"], env=env)
                self.assertNotEqual(run.wait(), 0, flag)
                self.assertEqual(run.output, "", flag)

    def test_three_hosts_with_node_ranks(self):
        line = "--nnodes=3 --master-addr=n2 --master-port=2400 --log-dir=LOGS --tee=1 --redirects=0:2"
        own = {
            "n1": "--node-rank=2 --nproc-per-node=1",
            "n2": "--node-rank=0 --nproc-per-node=2 --role=server",
            "n3": "--node-rank=1 --nproc-per-node=3 --local-ranks-filter=2",
        }
        seen = self.assert_same({host: f"{line} {flags}".split() for host, flags in own.items()}, line)
        self.assertEqual([seen["workers"][f"0.{rank}"]["host"] for rank in range(6)], ["n2"] * 2 + ["n3"] * 3 + ["n1"])

    def test_three_hosts_with_c10d(self):
        line = "--nnodes=1:3 --nproc-per-node=2 --rdzv-backend=c10d --rdzv-endpoint=n3:2401 --rdzv-id=job --tee=3"
        seen = self.assert_same({host: line.split() for host in ("n3", "n2", "n1")}, line)
        self.assertEqual([seen["workers"][f"0.{rank}"]["host"] for rank in (0, 2, 4)], ["n1", "n2", "n3"])

    def test_three_hosts_with_local_addresses(self):
        line = "--nnodes=3 --rdzv-backend=c10d --rdzv-endpoint=n1:2402"
        addresses = {"n1": "n1", "n2": "n2", "n3": self.hosts["n3"].address}
        lines = {host: [*line.split(), f"--local-addr={address}"] for host, address in addresses.items()}
        self.assertEqual(self.assert_same(lines, line + " --local-addr")["workers"]["0.0"]["host"], "n3")


class RootCause(OnHosts):
    """On three hosts, rank 2 fails, and the others print 40 lines and then their own errors."""

    def start_job(self, how, *flags):
        flags = ["--nnodes=3", "--master-addr=n1", *flags]
        return [
            self.gangway(
                "run", *flags, f"--node-rank={rank}", PRELOADED, PROGRAMS / "fail.py", how, on=host, env=variables
            )
            for rank, host in enumerate(self.hosts.nodes)
        ]

    def assert_ends_with(self, runs, pattern):
        """Every host's last 30 lines have the report."""
        for run in runs:
            run.finish(1)
            self.assertRegex("\n".join(run.errors.splitlines()[-30:]), "(?ms)^gangway: " + pattern)

    def test_an_exception_on_a_rank_that_exits_last(self):
        pattern = r"rank 2 \(pid \d+ on n3\) exited with status 1;.*in fail\n.*ValueError: bad label in batch 3\n"
        self.assert_ends_with(self.start_job("exception"), pattern + r"  then: rank [01] \(pid \d+ on n[12]\)")

    def test_a_recorded_exception_on_a_rank_that_never_exits(self):
        runs = self.start_job("recorded", "--grace-period=1", "--local-ranks-filter=1")
        self.assert_ends_with(
            runs, r"rank 2 \(pid \d+ on n3\) raised.*its traceback:.*ValueError: bad label in batch 3"
        )

    def test_a_segfault(self):
        pattern = r"rank 2 \(pid \d+ on n3\) was killed by signal 11 .*loading batch 3"
        self.assert_ends_with(self.start_job("segfault"), pattern)

    def test_a_kill(self):
        self.assert_ends_with(
            self.start_job("kill"), r"rank 2 \(pid \d+ on n3\) was killed by signal 9 .*loading batch 3"
        )

    def test_a_deadlock(self):
        runs = self.start_job("deadlock", "--progress-timeout=5")
        self.assert_ends_with(runs, r"the workers seem to hang.*rank 2 \(pid \d+ on n3\) fell silent first.*batch 3")

    def test_a_deadlock_in_which_the_peers_time_out(self):
        pattern = r"rank [01] .*waiting for a rank that hung: rank 2 \(pid \d+ on n3\) .*loading batch 3"
        self.assert_ends_with(self.start_job("timeout", "--grace-period=2"), pattern)

    def test_a_lost_host(self):
        runs = self.start_job("deadlock", "--heartbeat-timeout=5")
        until(lambda: "[2]<stdout>:loading batch 3" in runs[0].output, "the third step")
        self.addCleanup(self.hosts.heal)
        self.hosts.kill("n3")
        self.assert_ends_with(runs[:2], r"rank 2 \(pid \d+ on n3\) was lost with its .*loading batch 3")


if __name__ == "__main__":
    main()
