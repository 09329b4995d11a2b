"""Hosts that die or are cut off in the middle of a job that was started through ssh."""

from harness import EngineTest, Hosts, Sshd, main, until

IMPATIENT = ["--heartbeat-timeout", 8]


class SshFaults(EngineTest):
    def setUp(self):
        self.hosts = self.start(Hosts(3))
        self.start(Sshd(self.hosts))

    def held_cut(self, *flags, hosts="n1:2,n2:2,n3:2"):
        self.gate = self.gate_at(20)
        run = self.gangway(*self.graph.cut, "-H", hosts, *IMPATIENT, *flags, on=self.hosts.head)
        self.gate.wait(run)
        run.expect("generation_ready")
        return run

    def job_on(self, name):
        return [each for each in self.hosts[name].processes() if each.name != "sshd"]

    def test_a_host_is_killed(self):
        run = self.held_cut("-n", 6, "--min-np", 2)
        self.hosts.kill("n1")
        self.gate.open()
        self.assertGreater(run.expect("generation_ready", size=4)["commit"], 0)
        self.assert_right_cut(run)
        self.assertEqual({event["host"] for event in run.events("worker_lost")}, {"n1"})

    def test_a_host_is_cut_off_and_healed(self):
        run = self.held_cut("-n", 6, "--min-np", 2)
        self.hosts.cut("n2")
        self.gate.move_to(30)
        run.expect("generation_ready", size=4)
        until(lambda: not self.job_on("n2"), "the workers that are cut off to end")
        self.hosts.heal()
        run.expect("agent_started", host="n2")
        self.gate.creep_until(run, "generation_ready", size=6)
        self.gate.open()
        self.assert_right_cut(run)
        self.assertEqual({event["host"] for event in run.events("worker_lost")}, {"n2"})

    def test_two_workers_lose_each_other_but_not_the_driver(self):
        run = self.held_cut("-n", 3, "--min-np", 2, hosts="n1:1,n2:1,n3:1")
        self.hosts.cut("n1", "n2")
        run.expect("generation_revoked")
        self.gate.open()
        self.assertGreater(run.expect("generation_ready", size=2)["commit"], 0)
        self.assert_right_cut(run)
        self.assertIn({event["host"] for event in run.events("worker_lost")}, ({"n1"}, {"n2"}))
        self.assertEqual(run.events("agent_lost"), [])

    def test_the_drivers_host_is_killed_and_the_job_resumes(self):
        flags = ["--checkpoint", "saved", "--checkpoint-interval", 0]
        self.held_cut(*flags)
        self.hosts.kill("head")
        self.assert_nothing_left()
        self.hosts.heal()
        self.gate.open()
        again = self.gangway(*self.graph.cut, "-H", "n2:1,n3:2", *flags, on=self.hosts.head)
        self.assert_right_cut(again)
        self.assert_resumed(again, 20)

    def test_a_plain_program_restarts_without_a_host_and_grows_when_it_returns(self):
        flags = ["-H", "n1:1,n2:1", "-n", 2, "--min-np", 1, *IMPATIENT]
        run = self.gangway("run", *flags, "sleep", 1000, on=self.hosts.head)
        run.expect("generation_ready", size=2)
        self.hosts.cut("n2")
        run.expect("generation_ready", size=1)
        self.assertEqual(run.events("host_barred"), [])
        self.hosts.heal()
        run.expect("generation_ready", size=2)
        run.signal()

    def test_the_workers_descendants_end_when_the_driver_is_killed(self):
        script = "setsid sleep 1000 & trap '' TERM HUP; echo ready; wait"
        run = self.gangway(
            "run", "-H", "n1:1,n2:1", "--heartbeat-timeout", 1000, "sh", "-c", script, on=self.hosts.head
        )
        until(lambda: run.output.count("ready") == 2, "the workers to start")
        run.signal()
        self.assert_nothing_left()


if __name__ == "__main__":
    main()
