"""`gangway cut` on hosts that meet in etcd."""

import base64
import json
import re

from cloud_parts import CloudTest, sizes_in_turn
from harness import GANGWAY, Etcd, Hosts, essential, main, until
from harness.spread import assert_spread


class Jobs(CloudTest):
    def setUp(self):
        self.hosts = self.start(Hosts(4, "nameless"))
        self.etcd = self.start(Etcd(on=self.hosts.head))
        self.etcd_flags = ["--etcd", self.etcd.url, "--etcd-job", "nightly cut"]

    def run_on(self, name, *flags):
        sizes = ["--slots-per-host", 2, "-n", 6, "--min-np", 2]
        return self.gangway(*self.graph.cut, *self.etcd_flags, "--etcd-lease", 8, *sizes, *flags, on=self.hosts[name])

    def start_job(self, *flags):
        """Returns the driver's host and run, and the others' runs by host, once all six workers are running."""
        runs = {name: self.run_on(name, *flags) for name in ("n1", "n2", "n3")}
        [name] = until(lambda: [name for name in runs if runs[name].events("driver_started")], "a driver")
        driver = runs.pop(name)
        driver.expect("generation_ready", size=6)
        return name, driver, runs

    def listed(self):
        printed = self.launch(GANGWAY, "hosts", *self.etcd_flags, "--json", on=self.hosts.head).finish()
        return {host["name"]: host["slots"] for host in json.loads(printed)["hosts"]}

    @essential
    def test_three_hosts_cut_a_graph_and_are_then_no_longer_listed(self):
        gate = self.gate_at(30)
        _, driver, others = self.start_job()
        gate.wait(driver)
        self.assertEqual(self.listed(), {"n1": 2, "n2": 2, "n3": 2})
        assert_spread(self, driver, self.hosts, self.listed())
        gate.open()
        self.assert_all_succeed(driver, others.values())
        self.assertEqual(self.listed(), {})

    def test_the_job_continues_while_etcd_restarts_and_then_grows(self):
        gate = self.gate_at(10)
        _, driver, others = self.start_job()
        gate.wait(driver)
        self.etcd.stop()
        driver.expect("discovery_failed")
        gate.move_to(20)
        driver.expect("progress", done=lambda done: done >= 30)
        self.etcd.start()

        late = self.run_on("n4")
        driver.expect("host_joined", host="n4")
        gate.creep_until(driver, "generation_ready", size=8)
        gate.open()
        self.assert_all_succeed(driver, [*others.values(), late])
        self.assertEqual(sizes_in_turn(driver), [6, 8])

    def test_a_host_is_killed(self):
        gate = self.gate_at(30)
        _, driver, others = self.start_job("--heartbeat-timeout", 8)
        gate.wait(driver)
        victim, _ = others.popitem()
        self.hosts.kill(victim)
        driver.expect("worker_lost", host=victim)
        gate.open()
        driver.expect("generation_ready", size=4, commit=lambda commit: commit > 0)
        self.assert_all_succeed(driver, others.values())

    def test_a_new_run_resumes_one_whose_hosts_were_all_lost(self):
        flags = ["--heartbeat-timeout", 8, "--checkpoint", "saved", "--checkpoint-interval", 0]
        gate = self.gate_at(50)
        _, driver, _ = self.start_job(*flags)
        gate.wait(driver)
        for name in ("n1", "n2", "n3"):
            self.hosts.cut(name)
        for name in ("n1", "n2", "n3"):
            self.hosts.kill(name)
        self.assert_nothing_left()

        self.hosts.heal()
        gate.open()
        _, driver, others = self.start_job(*flags)
        self.assert_all_succeed(driver, others.values())
        self.assert_resumed(driver, 50)
        self.assertEqual(driver.events("driver_changed"), [])

    def test_a_host_with_another_secret_neither_joins_nor_drives(self):
        gate = self.gate_at(30)
        _, driver, others = self.start_job()
        gate.wait(driver)
        stranger = self.gangway(
            *self.graph.cut,
            *self.etcd_flags,
            "--etcd-lease",
            2,
            on=self.hosts["n4"],
            env={"GANGWAY_SECRET_FILE": "other"},
        )
        stranger.finish(1)
        self.assertIn("is held by a job with another secret", stranger.errors)
        gate.open()
        self.assert_all_succeed(driver, others.values())

    def test_a_record_of_another_version_is_reported_while_its_lease_is_held(self):
        def call(method, key, **fields):
            fields["key"] = f"gangway/v1/jobs/old/election/{key}"
            body = json.dumps({name: base64.b64encode(text.encode()).decode() for name, text in fields.items()})
            self.launch("curl", "-fsS", f"{self.etcd.url}/v3/kv/{method}", "-d", body, on=self.hosts.head).finish()

        def start():
            flags = ["--etcd", self.etcd.url, "--etcd-job", "old", "--etcd-lease", 2, "--slots-per-host", 1, "-n", 1]
            return self.gangway("run", *flags, "--", "true", on=self.hosts["n1"])

        call("put", "record", value="99:AAAA")
        call("put", "driver", value="n2")
        (refused := start()).finish(1)
        self.assertIn("another version of Gangway, with record format 99", refused.errors)
        call("deleterange", "driver")
        start().finish()

    def test_any_program_runs_on_hosts_of_different_sizes(self):
        program = ["--", "sh", "-c", 'echo "$(hostname) $WORLD_SIZE"']
        runs = [
            self.gangway("run", *self.etcd_flags, "--slots-per-host", slots, "-n", 3, *program, on=self.hosts[name])
            for name, slots in [("n1", 1), ("n2", 2)]
        ]
        self.assertCountEqual(re.findall(r"n\d \d", "".join(run.finish() for run in runs)), ["n1 3", "n2 3", "n2 3"])

    def test_bad_settings_are_reported(self):
        for flags, status, message in [
            (self.etcd_flags[:2], 2, "--etcd-job"),
            ([*self.etcd_flags, "-H", "n1"], 2, "no other flag may name the hosts"),
            ([*self.etcd_flags, "--kubernetes-service", "cut"], 2, "excludes"),
            ([*self.etcd_flags, "--etcd-cacert", "ca.crt"], 2, "write https"),
            (["--etcd", f"{self.hosts['n1'].address}:1", "--etcd-job", "j"], 1, "cannot reach etcd at http://"),
        ]:
            run = self.launch(GANGWAY, "hosts", *flags, on=self.hosts.head)
            run.finish(status)
            self.assertIn(message, run.errors)


if __name__ == "__main__":
    main()
