"""Hosts that add themselves to a running job, with no ssh or scheduler."""

import shutil
import signal
import time

from harness import BIN_DIR, EVENTS, EngineTest, Hosts, essential, main, recipes, until


class Join(EngineTest):
    def setUp(self):
        self.hosts = self.start(Hosts(2))

    def drive(self, subcommand, *arguments):
        run = self.gangway(subcommand, "--listen", 0, "--slots-per-host", 2, *arguments, on=self.hosts.head)
        self.address = run.expect("driver_started")["address"]
        return run

    def join(self, name, *more, **options):
        command = ["gangway", "run", "--join", self.address, "--slots-per-host", 2, *more]
        return self.launch(*command, on=self.hosts[name], **options)

    def held_cut(self):
        self.gate = self.gate_at(20)
        run = self.drive(*self.graph.cut, "-n", 6, "--min-np", 2, "--heartbeat-timeout", 8)
        self.n1, self.n2 = self.join("n1"), self.join("n2")
        self.gate.wait(run)
        run.expect("generation_ready", size=6)
        return run

    @essential
    def test_hosts_join_a_running_cut(self):
        gate = self.gate_at(10)
        run = self.drive(*self.graph.cut)
        gate.wait(run)
        joined = [self.join("n1"), self.join("n2")]
        until(lambda: len(run.events("worker_started")) == 6, "the new hosts' workers")
        self.assertGreater(gate.creep_until(run, "generation_ready", size=6)["commit"], 0)
        gate.open()
        self.assert_right_cut(run)
        self.assertEqual([each.finish() for each in joined], ["", ""])
        self.assertEqual(run.events("worker_lost"), [])

    def test_a_host_that_cannot_reach_another_is_drained_and_retried_later(self):
        timeout = 2
        run = self.drive(
            "run", "--min-np", 1, "--heartbeat-timeout", timeout, BIN_DIR / "elastic_subject", ".", "soaks"
        )
        self.join("n1")
        self.join("n2")
        run.expect("generation_ready", size=6)
        cut_at = time.time()
        self.hosts.cut("n1", "n2")
        drained = run.expect("worker_left")["host"]
        self.hosts.heal()
        self.assertGreater(run.expect("agent_started", host=drained)["time"] - cut_at, 4 * timeout)
        run.expect("generation_ready", size=6)
        (self.folder / "stop").touch()
        run.finish()

    def test_the_recipe_works_when_the_driver_starts_last(self):
        self.assertEqual(self.graph.folder, self.folder / "graph")
        drive, join = recipes("join.md")
        joined = [self.launch("sh", "-c", join, on=node) for node in self.hosts.nodes]
        self.assert_right_table(self.launch("sh", "-c", drive, on=self.hosts.head))
        self.assertEqual([each.finish() for each in joined], ["", ""])

    def test_one_host_is_killed_and_another_told_to_leave(self):
        run = self.held_cut()
        self.hosts.kill("n1")
        self.gate.move_to(30)
        run.expect("generation_ready", size=4)
        self.n2.signal(signal.SIGTERM)
        self.gate.creep_until(run, "generation_ready", size=2)
        self.n2.finish(143)
        self.assertIn("this host has left the job", self.n2.errors)
        self.gate.open()
        self.assert_right_cut(run)
        self.assertEqual({event["host"] for event in run.events("worker_lost")}, {"n1"})

    def test_a_host_that_was_cut_off_joins_again(self):
        run = self.held_cut()
        self.hosts.cut("n1")
        self.gate.move_to(30)
        run.expect("generation_ready", size=4)
        until(lambda: [each.pid for each in self.hosts["n1"].processes()] == [self.n1.pid], "its workers to end")
        self.hosts.heal()
        run.expect("agent_started", host="n1")
        self.gate.creep_until(run, "generation_ready", size=6)
        self.gate.open()
        self.assert_right_cut(run)
        self.n1.finish()

    def test_hosts_end_when_the_driver_is_killed(self):
        self.held_cut().signal()
        for joined in (self.n1, self.n2):
            joined.finish(1)
            self.assertIn("the driver is gone", joined.errors)

    def test_a_host_gives_up_on_a_driver_that_stays_silent(self):
        run = self.drive("run", "-n", 4, "--heartbeat-timeout", 8, "sleep", 1000)
        joined = self.join("n1", "--elastic-timeout", 8)
        run.expect("generation_ready")
        self.hosts.kill("head")
        joined.finish(1)
        self.assertIn("gave up", joined.errors)

    def test_a_host_may_bring_its_own_program_and_fails_with_the_job(self):
        run = self.drive("run", "-n", 4, "--reset-limit", 0, "sleep", 1000)
        joined = self.join("n1", "--", "sh", "-c", "hostname; exit 3")
        self.assertIn("n1\n", run.finish(1))
        joined.finish(1)

    def test_bad_input_fails_every_host(self):
        (self.graph.folder / self.graph.chunks[9]).write_text("1,2\n3,x\n")
        run = self.drive(*self.graph.cut, "-n", 4)
        for each in (self.join("n1"), run):
            self.assertEqual(each.finish(1), "")
            self.assertIn("9.csv:2", each.errors)
        self.assertEqual(run.expect("job_finished")["status"], 1)

    def test_a_host_in_another_folder_finds_a_relative_program(self):
        (self.folder / "train").symlink_to(shutil.which("hostname"))
        run = self.drive("run", "-n", 3, "--no-prefix", "./train")
        self.launch("env", "--chdir=/", "gangway", "run", "--join", self.address, on=self.hosts["n1"]).finish()
        self.assertEqual(sorted(run.finish().split()), ["head", "head", "n1"])

    def test_a_host_that_lacks_the_drivers_folder_is_refused_unless_another_is_named(self):
        script = 'mkdir own && mount -t tmpfs none own && mkdir own/work && cd own/work && exec gangway run "$@" pwd'
        flags = ["--events", EVENTS, "--listen", 0, "--slots-per-host", 1, "-n", 2, "--no-prefix"]
        run = self.launch("sh", "-c", script, "-", *flags, on=self.hosts.head)
        self.address = run.expect("driver_started")["address"]
        refused = self.join("n1")
        self.assertIn("cannot enter the working folder", run.expect("agent_lost", host="n1")["cause"])
        self.assertIn("GANGWAY_FALLBACK_FOLDER", refused.errors)
        self.join("n2", env={"GANGWAY_FALLBACK_FOLDER": "."})
        self.assertEqual(set(run.finish().split()), {str(self.folder), f"{self.folder}/own/work"})

    def test_a_host_with_another_secret_or_a_taken_name_is_refused(self):
        run = self.drive("run", "-n", 6, "--no-prefix", "hostname")
        wrong_secret = self.join("n1", env={"GANGWAY_SECRET_FILE": self.folder / "other"})
        wrong_secret.finish(1)
        self.assertIn("GANGWAY_SECRET_FILE", wrong_secret.errors)
        self.join("n1")
        run.expect("host_joined", host="n1")
        same_name = self.join("n2", "--host-name", "n1")
        same_name.finish(1)
        self.assertIn("n1 already", same_name.errors)
        self.join("n2")
        self.assertEqual(sorted(run.finish().split()), ["head", "head", "n1", "n1", "n2", "n2"])


if __name__ == "__main__":
    main()
