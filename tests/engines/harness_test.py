"""Tests of the harness. If it failed to inject a fault or overlooked a process, other tests would pass wrongly."""

from harness import PATIENCE, EngineTest, Hosts, Sshd, main, until

REACH = "import socket, sys; socket.create_connection((sys.argv[1], int(sys.argv[2])), float(sys.argv[3]))"


class Harness(EngineTest):
    def reaches(self, host, server, seconds=1):
        port = (server.folder / "port").read_text()
        return self.launch("python3", "-c", REACH, server.host.address, port, seconds, on=host).wait() == 0

    def test_a_network_cut_separates_two_hosts_and_no_others(self):
        for shape in ("interfaces", "ipv6"):
            hosts = self.start(Hosts(2, shape, "nameless"))
            sshd = self.start(Sshd(hosts))
            hosts.cut("n1", "n2")
            self.assertFalse(self.reaches(hosts["n1"], sshd["n2"]))
            self.assertEqual(hosts.head.output_of("ssh", "n2", "hostname"), "n2\n")
            hosts.heal()
            self.assertTrue(self.reaches(hosts["n1"], sshd["n2"], PATIENCE))
            self.assertEqual(self.launch("getent", "hosts", "n1", on=hosts["n1"]).wait(), 2)

    def test_processes_are_noticed_until_their_host_is_killed(self):
        hosts = self.start(Hosts(1))
        self.launch("env", "-i", "setsid", "--fork", "sleep", "1000", on=hosts["n1"]).finish()
        local = self.launch("sleep", "1000")
        until(lambda: [each.name for each in self.leftovers()] == ["sleep", "sleep"], "both to be noticed")
        hosts.kill("n1")
        self.assertEqual([each.pid for each in self.leftovers()], [local.pid])
        local.signal()

    def test_the_gate_pauses_a_cut(self):
        gate = self.gate_at(30)
        run = self.gangway(*self.graph.cut, "-n", 2)
        for percent in (30, 60):
            gate.move_to(percent)
            gate.wait(run)
            run.expect("progress", done=self.graph.CHUNKS * percent // 100)
            self.assertIsNone(run.next_event("progress", 0.5))
        gate.open()
        self.assert_right_cut(run)


if __name__ == "__main__":
    main()
