"""The example manifest on a real API server, with its pods' commands run on namespace hosts."""

import os
import signal
from types import SimpleNamespace

from cloud_parts import CloudTest, host_names, sizes_in_turn
from harness import EVENTS, Hosts, Kubernetes, main, until
from harness.spread import assert_spread
from kubernetes_parts import Api, ExampleJob

FLAGS = ["--events", EVENTS, "--checkpoint-interval", 0, "-n", 6]


class Cluster(CloudTest):
    shapes = ()

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.hosts = cls.start_shared(Hosts(4, "nameless", *cls.shapes))
        cls.server = cls.start_shared(Kubernetes(on=cls.hosts.head))

    def start_job(self, *flags):
        """Returns the pods and their driver's run, once all six workers are running. Pod 0 drives."""
        self.job = ExampleJob(self, self.server)
        pods = [self.job.schedule(index, self.hosts.nodes[index]) for index in range(3)]
        pods[0].start(*FLAGS, *flags).expect("driver_started")
        for pod in pods[1:]:
            pod.start(*FLAGS, *flags)
        pods[0].run.expect("generation_ready", size=6)
        return pods, pods[0].run


class Ipv6(Cluster):
    shapes = ("ipv6",)

    def test_the_manifest_cuts_a_graph_with_the_least_rights(self):
        gate = self.gate_at(50)
        pods, driver = self.start_job("--kubernetes-port", 4321)  # Its host has a network of its own.
        self.assertRegex(driver.events("driver_started")[0]["address"], ":4321$")
        gate.wait(driver)
        pids = [pod.outer_pid(each["pid"]) for pod in pods for each in driver.events("worker_started", host=pod.name)]
        seen_from_outside = SimpleNamespace(events=lambda _: [{"pids": pids}])
        assert_spread(self, seen_from_outside, self.hosts, {"n1": 2, "n2": 2, "n3": 2})
        gate.open()
        self.assert_all_succeed(driver, [pod.run for pod in pods[1:]])

        hosts = ["gangway", "hosts", "--kubernetes-service", "cut", "--json"]
        self.assertEqual(host_names(pods[1].execute(*hosts)), [pod.name for pod in pods])

        api = self.job.api
        own = Api(self.server, api.namespace, pods[0].token)
        for method, path in [("GET", "pods"), ("GET", "secrets"), ("DELETE", "endpointslices")]:
            self.assertEqual(own.call(method, path)["code"], 403)
        slices, leases = api.must("GET", "roles/gangway")["rules"]

        def without(verb, rule):
            rules = [
                {**each, "verbs": list(set(each["verbs"]) - {verb})} if each is rule else each
                for each in (slices, leases)
            ]
            api.must("PATCH", "roles/gangway", {"rules": rules})

        for verb in slices["verbs"]:
            without(verb, slices)
            until(lambda verb=verb: f"cannot {verb} resource" in self.errors_of(pods[1], hosts), f"{verb} to be denied")
        without("get", leases)
        until(lambda: own.call("GET", "leases/gangway-cut").get("code") == 403, "the Lease to be denied")
        refused = pods[1].start(*FLAGS)
        refused.finish(1)
        self.assertIn(
            "add this rule to their Role: {apiGroups: [coordination.k8s.io], resources: [leases]", refused.errors
        )

        api.must("PATCH", f"pods/{pods[2].name}/status", {"status": {"phase": "Succeeded"}})
        until(lambda: "SuccessCriteriaMet" in str(api.must("GET", "jobs/cut")["status"]), "the job's success")

    @staticmethod
    def errors_of(pod, command):
        run = pod.execute(*command)
        run.wait()
        return run.errors


class Faults(Cluster):
    def test_a_pod_is_deleted_and_replaced_across_a_restart_of_the_api_server(self):
        gate = self.gate_at(10)
        pods, driver = self.start_job()
        gate.wait(driver)

        # Nothing signals the pod, so only its deletion in the API removes it from the job.
        self.job.api.must("DELETE", f"pods/{pods[1].name}")
        gate.creep_until(driver, "generation_ready", size=4)

        self.server.stop()
        driver.expect("discovery_failed")
        done = driver.events("progress")[-1]["done"]
        gate.creep_until(driver, "progress", done=lambda now: now > done)
        self.server.start()

        replacement = self.job.schedule(1, self.hosts["n4"])
        replacement.start(*FLAGS)
        driver.expect("host_joined", host=replacement.name)
        gate.creep_until(driver, "generation_ready", size=6)
        self.assertIn("deletionTimestamp", self.job.api.must("GET", f"pods/{pods[1].name}")["metadata"])
        os.kill(pods[1].outer_pid(1), signal.SIGTERM)
        pods[1].run.finish(143)

        self.job.api.must("PATCH", "jobs/cut", {"spec": {"completions": 4, "parallelism": 4}})
        added = self.job.schedule(3, self.hosts["n2"])
        added.start(*FLAGS)
        driver.expect("host_joined", host=added.name)
        gate.creep_until(driver, "generation_ready", size=8)

        gate.open()
        self.assert_all_succeed(driver, [pods[2].run, replacement.run, added.run])
        self.assertEqual(sizes_in_turn(driver), [6, 4, 6, 8])
        self.assertEqual(driver.events("worker_lost"), [])

    def test_another_pod_takes_over_from_the_drivers_and_admits_its_replacement(self):
        gate = self.gate_at(50)
        pods, driver = self.start_job("--kubernetes-lease", 4)
        gate.wait(driver)
        self.hosts.kill("n1")
        self.addCleanup(self.hosts.heal)
        self.job.api.must("DELETE", f"pods/{pods[0].name}")
        [successor] = until(lambda: [pod for pod in pods[1:] if pod.run.events("driver_changed")], "a successor")
        self.assertEqual(self.job.api.must("GET", "leases/gangway-cut")["spec"]["holderIdentity"], successor.name)

        replacement = self.job.schedule(0, self.hosts["n4"])
        replacement.start(*FLAGS)
        successor.run.expect("host_joined", host=replacement.name)
        gate.open()
        self.assert_all_succeed(successor.run, [pod.run for pod in [*pods[1:], replacement] if pod is not successor])


if __name__ == "__main__":
    main()
