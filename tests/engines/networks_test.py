"""Jobs form on unusual networks: IPv6 only, broken name resolution, several interfaces, firewalls and strangers."""

import os
import re
import resource
import signal
import socket
import subprocess

from harness import EVENTS, GANGWAY, EngineTest, Hosts, Sshd, main

COUNTS = {"head": 1, "n1": 2, "n2": 1, "n3": 1}


class Networks(EngineTest):
    def through_ssh(self, *shapes):
        hosts = self.start(Hosts(3, *shapes))
        self.start(Sshd(hosts))
        flags = ["-H", "head:1,n1:2,n2:1,n3:1"]
        self.assert_cut_on(hosts, COUNTS, lambda: self.gangway(*self.graph.cut, *flags, on=hosts.head))
        return hosts

    def by_joining(self, *shapes):
        hosts = self.start(Hosts(3, *shapes))
        joined = []

        def launch():
            run = self.gangway(*self.graph.cut, "-n", 5, "--slots-per-host", 1, "--listen", 0, on=hosts.head)
            started = run.expect("driver_started")
            shown, port = started["address"].rsplit(":", 1)
            self.assertNotEqual(shown, "172.17.0.1", "other hosts cannot reach docker0")
            address = f"[{hosts.head.address}]:{port}" if "ipv6" in shapes else f"{hosts.head.address}:{port}"
            self.assertIn(address, started["addresses"].split())
            for node in hosts.nodes:
                joined.append(self.gangway("run", "--join", address, "--slots-per-host", COUNTS[node.name], on=node))
            return run

        self.assert_cut_on(hosts, COUNTS, launch)
        self.assertEqual([each.finish() for each in joined], ["", "", ""])

    def test_ipv6_only(self):
        hosts = self.through_ssh("ipv6")
        self.assert_right_cut(self.gangway(*self.graph.cut, "-n", 2, "--transport", "tcp", on=hosts.head))

    def test_names_that_do_not_resolve(self):
        self.through_ssh("nameless")

    def test_names_that_resolve_to_loopback(self):
        self.through_ssh("self-named")

    def test_several_interfaces_of_differing_names(self):
        self.through_ssh("interfaces")

    def test_joining_over_ipv6_without_names(self):
        self.by_joining("ipv6", "nameless")

    def test_joining_with_several_interfaces(self):
        self.by_joining("interfaces", "self-named")

    def test_an_interface_can_be_chosen(self):
        hosts = self.start(Hosts(1, "interfaces"))
        self.start(Sshd(hosts))

        def master_address(interface):
            flags = ["-H", "n1:1,head:1", "--network-interface", interface, "--no-prefix"]
            return self.gangway("run", *flags, "printenv", "MASTER_ADDR", on=hosts.head)

        self.assertEqual(master_address("mgmt").finish(), "10.11.0.1\n" * 2)
        self.assertEqual(master_address("enhead").finish(), "10.77.0.1\n" * 2)
        mistaken = master_address("ib7")
        mistaken.finish(1)
        self.assertIn("ib7", mistaken.errors)

    def assert_launched_job_avoids_management_network(self, variables_for):
        hosts = self.start(Hosts(1, "interfaces"))
        gate = self.gate_at(50)
        runs = []
        for rank, (host, interface) in enumerate([(hosts.head, "enhead"), (hosts["n1"], "enn1")]):
            env = {"MASTER_ADDR": "head", "MASTER_PORT": 4000, "RANK": rank, "WORLD_SIZE": 2}
            runs.append(self.gangway(*self.graph.cut, on=host, env=env | variables_for(interface)))
        gate.wait(runs[0])
        self.assertRegex(runs[0].expect("driver_started")["addresses"], r"^10\.77\.0\.254:\d+$")
        self.assertNotIn("10.11.0.", hosts.head.output_of("ss", "-Htn", "state", "established"))
        gate.open()
        self.assert_right_cut(runs[0])
        self.assertEqual(runs[1].finish(), "")

    def test_an_interface_can_be_chosen_under_another_launcher(self):
        self.assert_launched_job_avoids_management_network(lambda interface: {"GANGWAY_NETWORK_INTERFACE": interface})

    def test_a_launched_job_stays_on_the_network_of_its_master_address(self):
        self.assert_launched_job_avoids_management_network(lambda _: {"MASTER_ADDR": "10.77.0.254"})

    def test_every_listener_is_in_the_port_range(self):
        hosts = self.start(Hosts(2))
        self.start(Sshd(hosts))

        def listeners(host):
            return set(re.findall(r"(\S+):(\d+) ", host.output_of("ss", "-Hltn")))

        before = {host.name: listeners(host) for host in hosts}
        flags = ["--port-range", "5000-5009", "-H", "head:1,n1:2"]
        gate = self.gate_at(50)
        run = self.gangway(*self.graph.cut, *flags, "-n", 4, "--listen", 0, "--metrics", 0, on=hosts.head)
        port = run.expect("driver_started")["address"].rsplit(":", 1)[1]
        joined = self.gangway("run", "--join", f"{hosts.head.address}:{port}", "--slots-per-host", 1, on=hosts["n2"])
        gate.wait(run)
        for name, count in {"head": 4, "n1": 2, "n2": 1}.items():
            ports = [int(port) for _, port in listeners(hosts[name]) - before[name]]
            self.assertEqual(len(ports), count, name)
            self.assertLessEqual(set(ports), set(range(5000, 5010)), name)
        gate.open()
        self.assert_right_cut(run)
        joined.finish()

        shown = ["printenv", "MASTER_PORT", "GANGWAY_PORT_RANGE", "GANGWAY_NO_ENCRYPTION"]
        gang = self.gangway("run", "--port-range", "6000-6009", "--no-encryption", *shown, on=hosts.head)
        self.assertRegex(gang.finish(), r"600\d\n.*6000-6009\n.*1\n$")

    def listeners_of(self, pids):
        """The family and address of each socket that these processes listen on."""
        listed = subprocess.run(["ss", "-Hlptxn"], capture_output=True, text=True, check=True).stdout
        for line in listed.splitlines():
            if any(f"pid={pid}," in line for pid in pids):
                address = line.split()[4]
                if address.startswith("@"):
                    yield socket.AF_UNIX, "\0" + address[1:]
                else:
                    yield socket.AF_INET, ("127.0.0.1", int(address.rsplit(":", 1)[1]))

    def test_silent_strangers_on_every_listener_do_not_delay_a_replacement(self):
        descriptors = 512
        resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
        gate = self.gate_at(50)
        command = [GANGWAY, self.graph.cut[0], "--events", EVENTS, *self.graph.cut[1:], "-n", 3, "--metrics", 0]
        run = self.launch("prlimit", f"--nofile={descriptors}", *command)
        gate.wait(run)
        victim, *survivors = run.expect("generation_ready", size=3)["pids"]
        listeners = list(self.listeners_of([run.pid, *survivors]))
        self.assertGreaterEqual(
            len(listeners), 7, "control, store, metrics, and TCP and shared memory in each survivor"
        )
        for family, address in listeners:
            for _ in range(descriptors + 100):
                stranger = socket.socket(family)
                self.addCleanup(stranger.close)
                stranger.setblocking(False)
                stranger.connect_ex(address)
        os.kill(victim, signal.SIGKILL)
        gate.open()
        self.assert_right_cut(run)
        self.assertEqual(len(run.events("worker_lost")), 1)


if __name__ == "__main__":
    main()
