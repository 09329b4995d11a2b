"""Jobs whose driver is lost, under etcd and under Kubernetes. docs/failover.md describes the variables."""

import contextlib
import itertools
import os
import random
import signal
import sys
import tempfile
import time
from pathlib import Path

from cloud_parts import CloudTest
from failover_parts import Cut, Dispatch, ElectedJob, FinishingPartition, Lookup, Partition, Training, is_stopped
from harness import BIN_DIR, GANGWAY, Etcd, Hosts, Kubernetes, essential, main, until
from kubernetes_parts import Api

RUNS = int(os.environ.get("GANGWAY_FAILOVER_RUNS", "0"))
LEASE = int(os.environ.get("GANGWAY_FAILOVER_LEASE", "3"))
HOST_FAULTS = ["kill", "freeze", "cut"]
WORKLOADS = [Cut, Lookup, Dispatch, Training]


class Scenarios:
    """A subclass starts `hosts` and an `arbiter`, and has `flags(lease)`."""

    def setUp(self):
        self.pauses = []
        self.addCleanup(self.hosts.heal)

    @contextlib.contextmanager
    def job_of(self, kind, lease=LEASE):
        """Yields a workload and its job, which has formed its first group."""
        with contextlib.ExitStack() as self.scope:
            self.scratch = Path(tempfile.mkdtemp(dir=self.folder))
            self.faults = self.scratch / "faults"
            self.faults.mkdir()
            work = kind(self)
            # Only the election may explain a takeover, so heartbeats are all but off.
            flags = [*self.flags(lease), "--slots-per-host", 2, "-n", 6, "--min-np", 2, "--heartbeat-timeout", 100]
            job = ElectedJob(self, work.arguments, flags)
            job.expect("generation_ready", size=6)
            yield work, job

    def replace_driver(self, work, job, fault, in_regrouping=False):
        """Strikes the driver where the job is held. Its host has rejoined when this returns, at the next hold."""
        old = job.driver
        survivors = job.workers_on(*job.runs.keys() - {old})
        # One survivor must stay, to hold the state.
        if in_regrouping and len(survivors) > 1:
            start = time.time()
            os.kill(victim := min(pid for pid in survivors if not is_stopped(pid)), signal.SIGKILL)
            survivors.remove(victim)
            job.expect("worker_lost", start, pid=victim)
        struck = job.strike(old, fault)
        work.release()
        changed = job.expect("driver_changed", struck)
        new = changed["host"]
        self.assertEqual((job.driver, changed["pid"]), (new, job.runs[new].pid))
        self.assertNotEqual(new, old)
        ready = job.expect("generation_ready", changed["time"], on=new)
        self.assertLessEqual(survivors, set(ready["pids"]))
        self.assertGreater(ready["commit"], 0)
        self.pauses.append((fault, ready["time"] - struck))
        job.repair(old)
        work.hold(job)
        if old not in job.runs:
            job.start(old)
        job.expect("host_joined", ready["time"], on=new, host=old)
        job.await_all_workers()  # Or the next fault could hit the only host that has the state.

    def finish(self, work, job):
        while work.passed < work.HOLDS:
            work.release()
            if work.passed < work.HOLDS:
                work.hold(job)
        printed = job.finish()
        work.check(printed)
        return printed

    def lose_drivers(self, kind, faults, in_regrouping=False, lease=LEASE):
        with self.job_of(kind, lease) as (work, job):
            work.hold(job)
            for fault in faults:
                self.replace_driver(work, job, fault, in_regrouping)
            printed = self.finish(work, job)
            self.assertEqual(len(job.events("driver_changed")), len(faults))
            self.assertEqual([each["status"] for each in job.events("job_finished")], [0])
            if kind is not Training:
                self.assertLessEqual(len(printed), 1)

    def lose_driver_at_the_end(self, kind, fault, last_call=None):
        """Strikes as the driver makes that call, or else as soon as a worker has exited."""
        with self.job_of(kind) as (work, job):
            for _ in range(work.HOLDS - 1):
                work.hold(job)
                work.release()
            work.hold(job)
            old = job.driver
            if last_call:
                (self.faults / last_call).write_text("stop")
            work.release()
            if last_call:
                until(lambda: is_stopped(job.runs[old].pid), "the driver to deliver the result")
            else:
                until(lambda: job.events("worker_exited"), "the end")
            job.strike(old, fault)
            for name in job.runs.keys() - {old}:
                job.runs[name].finish()
            job.repair(old)
            if returned := job.runs.pop(old, None):
                job.lost_runs.append(returned)
                returned.signal(signal.SIGCONT)
                returned.finish()
            work.check(job.finish())
            self.assertEqual({each["status"] for each in job.events("job_finished")}, {0})

    def test_the_campaign(self):
        """Each run is a job of each workload with three faults in mid-run, and another with one at its end."""
        if not RUNS:
            return self.lose_drivers(self.USUAL_WORKLOAD, self.USUAL_FAULTS)
        for run, kind in itertools.product(range(RUNS), WORKLOADS):
            print(f"\nrun {run + 1} of {kind.__name__}", end=" ", file=sys.stderr, flush=True)
            draw = random.Random(f"{run} {kind.__name__}")
            self.lose_drivers(kind, draw.sample([*HOST_FAULTS, "kill_process"], 3), in_regrouping=run % 2 == 1)
            self.lose_driver_at_the_end(kind, HOST_FAULTS[run % 3], draw.choice([None, *kind.LAST_CALLS]))
            self.assert_nothing_left()
        for fault, pauses in itertools.groupby(sorted(self.pauses), lambda each: each[0]):
            seconds = [each[1] for each in pauses]
            summary = f"median {seconds[len(seconds) // 2]:.2f} s, longest {seconds[-1]:.2f} s"
            print(f"\n{fault}: {len(seconds)} pauses with a lease of {LEASE} s: {summary}", file=sys.stderr)
        return None


class UnderEtcd(Scenarios, CloudTest):
    USUAL_WORKLOAD, USUAL_FAULTS = Lookup, HOST_FAULTS

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.hosts = cls.start_shared(Hosts(3, "nameless"))
        cls.arbiter = cls.start_shared(Etcd(on=cls.hosts.head))

    def flags(self, lease):
        """The jobs of one test share a name."""
        return ["--etcd", self.arbiter.url, "--etcd-job", self.folder.name, "--etcd-lease", lease]

    @essential
    def test_a_dispatch_whose_driver_freezes_in_a_regrouping(self):
        self.lose_drivers(Dispatch, ["freeze"], in_regrouping=True)

    def test_a_training_job_whose_driver_is_cut_off(self):
        self.lose_drivers(Training, ["cut"])

    def test_a_partitioning_whose_driver_is_lost_in_mid_run_and_as_it_puts_the_files_in_place(self):
        self.lose_drivers(Partition, ["kill"])
        self.lose_driver_at_the_end(FinishingPartition, "kill", "rename.new")

    def test_a_result_is_delivered_by_a_successor_and_the_name_runs_again(self):
        self.lose_driver_at_the_end(Lookup, "kill", "write.out")
        self.lose_driver_at_the_end(Dispatch, "freeze", "rename..result.gangway-staging")

    def test_a_driver_that_is_asked_to_leave_hands_over_and_status_follows(self):
        with self.job_of(Cut, lease=3600) as (work, job):
            work.hold(job)
            job.lost_runs.append(leaver := job.runs.pop(job.driver))
            leaver.signal(signal.SIGTERM)
            work.gate.creep_until(leaver, "generation_forming", size=4)
            self.assertEqual(leaver.finish(143), "")
            job.expect("driver_changed")
            [other] = job.runs.keys() - {job.driver}
            address = job.runs[job.driver].events("driver_started")[0]["address"]
            status = [GANGWAY, "status", "--pid", job.runs[other].pid]

            def shows_the_successor():
                (run := self.launch(*status, on=self.hosts[other])).wait()
                return f"Driver at {address}" in run.output

            until(shows_the_successor, "the status")
            work.gate.open()
            work.check(job.finish())
            self.assertEqual(job.events("worker_lost"), [])

    def test_an_outage_in_which_nobody_could_take_over_costs_no_worker(self):
        """The hosts lose each other and etcd for longer than the heartbeat timeout."""
        self.faults = self.folder / "none"
        flags = [*self.flags(2), "-n", 3, "--min-np", 3, "--no-prefix", "--heartbeat-timeout", 4]
        job = ElectedJob(self, ["run", "--", BIN_DIR / "elastic_subject", self.folder, "soaks"], flags)
        before = job.expect("generation_ready")
        driver = job.driver
        job.wait_for(lambda: "commits" in job.runs[driver].output, "a commit")
        for name in job.runs.keys() - {driver}:
            self.hosts.cut(name, "head")
        self.hosts.cut(driver)
        job.expect("host_left")
        self.assertEqual(len(job.events("generation_forming")), 1)
        self.hosts.heal()  # Any host may be the first to reach etcd again.
        after = job.expect("generation_ready", job.expect("driver_changed")["time"])
        self.assertCountEqual(after["pids"], before["pids"])
        (self.folder / "stop").touch()
        self.assertIn("answer", "".join(job.finish()))

    def test_each_write_to_the_store_counts_once_through_takeovers(self):
        """The lease outlasts the test, so this also shows that a dead process is replaced without waiting for it."""
        self.faults = self.folder / "none"
        (self.folder / "busy").touch()
        flags = [*self.flags(3600), "-n", 3, "--min-np", 1, "--no-prefix", "--heartbeat-timeout", 100]
        job = ElectedJob(self, ["run", "--", BIN_DIR / "elastic_subject", self.folder, "soaks"], flags)
        for _ in range(2):
            job.wait_for(
                lambda: job.events("driver_started") and "commits" in job.runs[job.driver].output, "some writes"
            )
            job.expect("driver_changed", job.strike(job.driver, "kill_process"))
        (self.folder / "stop").touch()
        self.assertIn("answer", "".join(job.finish()))
        self.assertEqual([each["status"] for each in job.events("worker_exited")], [0])


class UnderKubernetes(Scenarios, CloudTest):
    """The pods have no index, like a Deployment's."""

    USUAL_WORKLOAD, USUAL_FAULTS = Cut, ("freeze",)  # To the Lease, all three faults look alike.

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.hosts = cls.start_shared(Hosts(3, "nameless"))
        cls.arbiter = cls.start_shared(Kubernetes(on=cls.hosts.head))
        cls.api = Api(cls.arbiter)
        for host in cls.hosts.nodes:
            spec = {"containers": [{"name": "c", "image": "none"}]}
            cls.api.must("POST", "pods", {"metadata": {"name": host.name, "labels": {"app": "a"}}, "spec": spec})
            cls.api.set_running(host.name, host.address)

    def setUp(self):
        super().setUp()
        self.api.must("DELETE", "leases")

    def flags(self, lease):
        account = self.arbiter.folder / "serviceaccount"
        return ["--kubernetes-pods", "app=a", "--kubernetes-account", account, "--kubernetes-lease", lease]

    def test_a_dead_process_is_replaced_without_waiting_for_its_lease(self):
        self.lose_drivers(Cut, ["kill_process"], lease=3600)


if __name__ == "__main__":
    main()
