"""Programs that Open MPI or MPICH starts, and those that get their rank from TF_CONFIG or RANK."""

import json
import os
import signal
import socket

from harness import BIN_DIR, GANGWAY, Hosts, Sshd, essential, main, need, until
from launched import MEMBER, TRAINER, LaunchedTest

OPEN_MPI = ["mpirun.openmpi", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none"]
OPEN_MPI += ["--mca", "plm_rsh_no_tree_spawn", "1", "-x", "GANGWAY_SECRET_FILE"]
MPICH = ["mpirun.mpich"]
SPREAD = ["n1", "n1", "n2", "n3"]


class Mpirun(LaunchedTest):
    @classmethod
    def setUpClass(cls):
        need(OPEN_MPI[0], MPICH[0])

    def hosts(self, *shapes):
        hosts = self.start(Hosts(3, *shapes))
        self.start(Sshd(hosts))
        return hosts

    def spread(self, mpirun, hosts, *command):
        return self.launch(*mpirun, "-host", "n1:2,n2:1,n3:1", "-n", 4, *command, on=hosts.head)

    @essential
    def test_one_host_needs_nothing_and_launches_do_not_mix(self):
        sizes = {3: OPEN_MPI, 2: OPEN_MPI, 4: MPICH, 1: MPICH}
        runs = {size: self.launch(*mpirun, "-n", size, MEMBER, 2) for size, mpirun in sizes.items()}
        for size, run in runs.items():
            self.assert_group(run, [socket.gethostname()] * size, rounds=2)

    def test_one_host_listens_on_loopback_only(self):
        host = self.start(Hosts(1))["n1"]
        late = f'while [ "$PMI_RANK" = 1 ] && [ ! -e go ]; do sleep 0.1; done; exec {MEMBER}'
        run = self.launch(*MPICH, "-n", 2, "sh", "-c", late, on=host)
        until(lambda: list(self.folder.glob(".gangway-meeting-*")), "rank 0 to publish its address")
        # The ranks inherit a socket of mpirun's own.
        sockets = [line.split()[3] for line in host.output_of("ss", "-Hltnp").splitlines() if "mpirun" not in line]
        self.assertEqual({address.rpartition(":")[0] for address in sockets}, {"127.0.0.1"})
        (self.folder / "go").touch()
        self.assert_group(run, ["n1", "n1"])

    def assert_cut_under(self, mpirun):
        hosts = self.hosts("self-named")
        counts = {name: SPREAD.count(name) for name in SPREAD}
        self.assert_cut_among(hosts, counts, lambda: self.spread(mpirun, hosts, GANGWAY, *self.graph.cut))
        self.assert_group(self.spread(mpirun, hosts, BIN_DIR / MEMBER), SPREAD)

    def test_cut_on_three_hosts_under_open_mpi(self):
        self.assert_cut_under(OPEN_MPI)

    def test_cut_on_three_hosts_under_mpich(self):
        self.assert_cut_under(MPICH)

    def test_sigterm_to_any_rank_saves_a_cut(self):
        host = self.start(Hosts(1))["n1"]
        cut = [*self.graph.cut, "--checkpoint", "saved", "--checkpoint-interval", 1000]
        gate = self.gate_at(40)
        run = self.launch(*MPICH, "-n", 2, GANGWAY, *cut, on=host)
        gate.wait(run)
        os.kill(max(each.pid for each in host.processes() if each.name == "gangway"), signal.SIGTERM)
        gate.move_to(60)
        self.assertNotEqual(run.wait(), 0)
        gate.open()
        again = self.gangway(*cut, "-n", 3)
        self.assert_right_cut(again)
        self.assert_resumed(again, 45)

    def test_a_job_uses_the_ranks_as_its_workers(self):
        self.assert_same_model(self.spread(OPEN_MPI, self.hosts("self-named"), TRAINER).finish(), [4])

    def test_ipv6_alone_and_no_names(self):
        hosts = self.hosts("ipv6", "nameless")
        for host in hosts:  # Open MPI itself does not start without it.
            host.output_of("ip", "address", "add", "127.0.0.1/8", "dev", "lo")
        self.assert_group(self.spread(OPEN_MPI, hosts, BIN_DIR / MEMBER), SPREAD)

    def test_hosts_that_share_no_folder_need_an_address(self):
        hosts = self.hosts()
        member = [*self.own_folder_script(), BIN_DIR / MEMBER]
        lost = self.spread(OPEN_MPI, hosts, "env", "JOIN_TIMEOUT=8", *member)
        lost.finish(1)
        self.assertIn("set MASTER_ADDR to the address of rank 0's host", lost.errors)
        self.assert_group(self.spread(OPEN_MPI, hosts, "env", "MASTER_ADDR=n1", *member), SPREAD)


class Variables(LaunchedTest):
    """The hosts are new, so any port is free on them."""

    def start_all(self, hosts, names, variables, *command):
        """Returns the run of rank 0, once the others have succeeded."""
        first, *others = [self.launch(*command, on=hosts[name], env=variables(rank)) for rank, name in enumerate(names)]
        for run in others:
            self.assertEqual(run.finish(), "")
        return first

    def test_tf_config(self):
        for shape, chief in (("self-named", "n1:2222"), ("ipv6", "[fd77::1]:2222")):
            hosts = self.start(Hosts(3, shape))
            cluster = {"chief": [chief], "worker": ["n1:2223", "n2:2222", "n3:2222"], "ps": ["head:2222"]}

            def variables(rank, cluster=cluster):
                task = {"type": "worker", "index": rank - 1} if rank else {"type": "chief", "index": 0}
                return {"TF_CONFIG": json.dumps({"cluster": cluster, "task": task})}

            self.assert_right_cut(self.start_all(hosts, SPREAD, variables, GANGWAY, *self.graph.cut))
            self.assert_group(self.start_all(hosts, SPREAD, variables, MEMBER), SPREAD)

    def test_a_lost_rank_fails_a_cut_in_every_other_rank(self):
        host = self.start(Hosts(1))["n1"]
        place = {"WORLD_SIZE": 3, "MASTER_ADDR": "localhost", "MASTER_PORT": 2222}
        gate = self.gate_at(30)
        runs = [self.launch(GANGWAY, *self.graph.cut, on=host, env={**place, "RANK": rank}) for rank in range(3)]
        gate.wait(runs[0])
        runs[2].signal()
        runs[2].wait()
        gate.open()
        self.assertEqual([run.finish(1) for run in runs[:2]], ["", ""])
        self.assertIn("the job needs all 3 processes of its launcher", runs[0].errors)

    def test_each_misconfiguration_is_named_in_the_error(self):
        host = self.start(Hosts(1))["n1"]
        place = {"RANK": 0, "WORLD_SIZE": 3, "MASTER_ADDR": "localhost", "MASTER_PORT": 2222, "JOIN_TIMEOUT": 5}
        mistakes = {
            "rank 1 of 3 has not joined": {},
            "rank 1 has not found the others within 5 s": {"RANK": 1},
            "MASTER_PORT is not set": {"MASTER_PORT": None},
            "or set RANK and WORLD_SIZE": {"RANK": None},
            "no such interface": {"GANGWAY_NETWORK_INTERFACE": "ib0"},
        }
        for cause, change in mistakes.items():
            run = self.launch(MEMBER, on=host, env={**place, **change})
            run.finish(1)
            self.assertIn(cause, run.errors)

    def test_rank_0_need_not_resolve_its_own_name(self):
        hosts = self.start(Hosts(3))
        (hosts.folder / "n1.names").write_text("127.0.0.1 localhost\n")

        def variables(rank):
            return {"RANK": rank, "WORLD_SIZE": 4, "MASTER_ADDR": "n1", "MASTER_PORT": 2222}

        self.assert_group(self.start_all(hosts, SPREAD, variables, MEMBER), SPREAD)

    def test_the_network_is_one_that_all_share(self):
        hosts = self.start(Hosts(2, "interfaces", "nameless"))
        names = ["n1", "head", "n2", "n1"]

        # n1 offers this address first, and head reaches it, but n2 does not.
        def variables(rank):
            place = {"OMPI_COMM_WORLD_RANK": rank, "OMPI_COMM_WORLD_SIZE": 4, "PMIX_NAMESPACE": "1"}
            return {**place, "MASTER_ADDR": "10.11.0.1"}

        self.assert_group(self.start_all(hosts, names, variables, MEMBER), names)

        def with_interface(rank):
            return {**variables(rank), "GANGWAY_NETWORK_INTERFACE": "enhead,enn1,enn2"}

        self.assert_group(self.start_all(hosts, names, with_interface, MEMBER), names)


if __name__ == "__main__":
    main()
