"""`discovery::kubernetes`, against a real API server."""

import json
import shutil
import signal
import socket
import ssl
import urllib.request

from cloud_parts import CloudTest, Proxy, host_names
from harness import GANGWAY, Kubernetes, essential, main, until
from kubernetes_parts import Api


class Discovery(CloudTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        # Without its cache, the server forgets old versions as soon as etcd does.
        cls.server = cls.start_shared(Kubernetes("--watch-cache=false"))
        cls.api = Api(cls.server)
        cls.addClassCleanup(cls.api.close)

    def setUp(self):
        self.account = shutil.copytree(self.server.folder / "serviceaccount", self.folder / "account")
        self.token = (self.account / "token").read_text()
        self.addCleanup(self.clear)

    def clear(self):
        self.api.must("DELETE", "pods?gracePeriodSeconds=0")
        self.api.must("DELETE", "endpointslices")

    def client(self, env=None, **settings):
        source = {} if "service" in settings else {"selector": "app in (a, b)"}
        env = {**self.server.environment, **(env or {})}
        return self.subject(env=env, **{"account": self.account, **source, **settings})

    def proxy(self):
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(self.server.folder / "server.crt", self.server.folder / "server.key")
        proxy = self.start(Proxy(self.api.connect, tls))
        return proxy, {"KUBERNETES_SERVICE_PORT": str(proxy.server_port)}

    def add_pod(self, name, *addresses, labels=None, **spec):
        spec["containers"] = [{"name": "c", "image": "none"}]
        self.api.must(
            "POST", "pods", {"metadata": {"name": name, "labels": {"app": "a", **(labels or {})}}, "spec": spec}
        )
        if addresses:
            self.api.set_running(name, *addresses)

    def add_slice(self, endpoints, family="IPv4", labels=None):
        metadata = {"generateName": "s-", "labels": {"kubernetes.io/service-name": "s", **(labels or {})}}
        self.api.must("POST", "endpointslices", {"metadata": metadata, "addressType": family, "endpoints": endpoints})

    def expire_versions(self):
        self.api.must("POST", "configmaps", {"metadata": {"generateName": "a-"}})
        latest = self.api.must("POST", "configmaps", {"metadata": {"generateName": "b-"}})["metadata"][
            "resourceVersion"
        ]
        etcd = (self.server.folder / "etcd/env").read_text().strip().removeprefix("ETCD_URL=")
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        direct.open(f"{etcd}/v3/kv/compaction", json.dumps({"revision": latest}).encode()).close()

    def check_conformance(self, client, add_hosts, may_stall):
        repairs = []

        def set_hosts(hosts):
            while repairs:
                repairs.pop()()
            (self.account / "token").write_text(self.token + "\r\n")
            self.clear()
            add_hosts(hosts)

        def invalidate_token():
            (self.account / "token").write_text("expired")

        def stall():
            repairs.append(self.freeze(self.server.folder / "kube-apiserver.pid"))

        self.assertEqual(client.check_discovery(set_hosts, invalidate_token, stall if may_stall else None), "ok")

    def test_it_conforms_on_pods(self):
        def add_hosts(hosts):
            for name, slots in hosts.items():
                self.add_pod(name, "10.77.0.1", labels={"gangway/slots": slots})

        self.check_conformance(self.client(watch=1), add_hosts, may_stall=False)

    def test_it_conforms_on_slices(self):
        def add_hosts(hosts):
            for slots in set(hosts.values()):
                names = [name for name in hosts if hosts[name] == slots]
                endpoints = [{"addresses": ["10.77.0.1"], "targetRef": {"name": name}} for name in names]
                self.add_slice(endpoints, labels={"gangway/slots": slots})

        self.check_conformance(self.client(service="s", watch=1), add_hosts, may_stall=True)

    @essential
    def test_one_watch_follows_pods_through_their_lives(self):
        proxy, env = self.proxy()
        client = self.client(env, slots=2)
        self.add_pod("w-10-a", "10.77.0.10", hostname="w-10")
        self.add_pod("w-2-a", "10.77.0.2", hostname="w-2", labels={"gangway/slots": "4"})
        self.add_pod("w-0-old", "10.77.0.1", hostname="w-0", nodeName="n1")
        self.add_pod("pending")
        self.add_pod("stranger", "10.77.0.9", labels={"app": "c"})
        self.assertEqual(client.ask("discover"), "ok w-0-old:2,w-2-a:4,w-10-a:2")

        self.assertIn("deletionTimestamp", self.api.must("DELETE", "pods/w-0-old")["metadata"])
        client.wait_for_hosts("w-2-a:4,w-10-a:2")
        self.add_pod("w-0-new", "fd77::3", "10.77.0.3", hostname="w-0")
        self.api.must("PATCH", "pods/w-2-a/status", {"status": {"phase": "Failed"}})
        self.api.must("DELETE", "pods/w-10-a")
        client.wait_for_hosts("w-0-new:2")
        self.assertEqual(["watch=" in path for path, _ in proxy.seen], [False, True])

    def test_the_command_takes_a_selector_and_an_account(self):
        self.add_pod("w-0", "10.77.0.1")
        self.add_pod("stranger", "10.77.0.9", labels={"app": "c"})
        flags = ["--kubernetes-pods", "app=a", "--kubernetes-account", self.account, "--json"]
        self.assertEqual(host_names(self.launch(GANGWAY, "hosts", *flags, env=self.server.environment)), ["w-0"])

    def test_slices_may_overlap_or_be_empty(self):
        def endpoint(index, address, **conditions):
            name = {"hostname": f"w-{index}", "targetRef": {"name": f"w-{index}-a"}}
            return {"addresses": [address], "conditions": conditions, **name}

        self.add_slice(None)
        self.add_slice([endpoint(1, "10.77.0.2", ready=False), endpoint(0, "10.77.0.1"), endpoint(2, "10.77.0.3")])
        self.add_slice(
            [endpoint(0, "10.77.0.1"), endpoint(2, "10.77.0.3", terminating=True), {"addresses": ["10.77.0.9"]}]
        )
        self.add_slice([endpoint(0, "fd77::1")], "IPv6")
        self.add_slice([{"addresses": ["elsewhere.example"]}], "FQDN")
        client = self.client(service="s")
        self.assertEqual(client.ask("discover"), "ok w-0-a:1,w-1-a:1,10.77.0.9:1")

    def test_an_expired_page_or_watch_leads_to_a_new_list(self):
        proxy, env = self.proxy()
        for name in "abcde":
            self.add_pod(name, "10.77.0.1")

        def change_before(request, pod):
            def act(path):
                if request in path:
                    proxy.before = lambda path: None
                    self.api.must("DELETE", f"pods/{pod}")
                    self.expire_versions()

            proxy.before = act

        change_before("continue=ey", "a")
        self.assertEqual(self.client(env, page=2).ask("discover"), "ok b:1,c:1,d:1,e:1")
        self.assertEqual([status for _, status in proxy.seen], [200, 410, 200, 200, 200])

        change_before("watch=", "b")
        self.client(env).wait_for_hosts("c:1,d:1,e:1")
        self.assertRegex(proxy.streamed, b'"type":"ERROR".*"code":410')

    def test_an_overloaded_server_gets_no_request_until_it_asks_for_one(self):
        self.add_pod("a", "10.0.0.1")
        proxy, env = self.proxy()
        refusals = [(429, 1)]
        proxy.refusal = lambda path: refusals.pop() if refusals else None
        self.assertEqual(self.client(env).ask("discover"), "ok a:1")
        self.assertEqual([status for _, status in proxy.seen], [429, 200, 200])

        proxy.seen.clear()
        refusals.append((503, 500))
        client = self.client(env)
        for _ in range(3):
            self.assertRegex(client.ask("discover", seconds=100), "^peer_lost .* answered 503")
        self.assertEqual(len(proxy.seen), 1)

    def test_clients_do_not_renew_their_watches_in_step(self):
        proxy, env = self.proxy()
        for _ in range(6):
            self.assertEqual(self.client(env).ask("discover"), "ok")
        lengths = {int(path.rpartition("timeoutSeconds=")[2]) for path, _ in proxy.seen if "watch=" in path}
        self.assertGreater(len(lengths), 1)
        self.assertTrue(all(300 <= length <= 600 for length in lengths), lengths)

    def test_a_pod_that_takes_a_blacklisted_pods_name_starts_afresh(self):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]

        def start(name):
            flags = ["--kubernetes-pods", "app=a", "--kubernetes-account", self.account, "--kubernetes-port", port]
            limits = ["--min-np", 1, "--max-np", 2]
            script = '[ "$POD" != set-1 ] || [ -e mended ] || kill -9 $$; exec sleep 600'
            env = {**self.server.environment, "POD": name}
            return self.gangway("run", *flags, *limits, "--host-name", name, "--", "sh", "-c", script, env=env)

        self.add_pod("set-0", "127.0.0.1", hostname="set-0")
        self.add_pod("set-1", "127.0.0.2", hostname="set-1")
        driver = start("set-0")
        driver.expect("driver_started")
        old = start("set-1")
        driver.expect("host_barred", host="set-1")
        (self.folder / "mended").touch()

        # A container that restarts is still the same pod.
        old.signal()
        driver.expect("host_left", host="set-1")
        restarted = start("set-1")
        driver.expect("host_joined", host="set-1")
        self.assertIsNone(driver.next_event("agent_started", 1, host="set-1"))
        restarted.signal()

        self.api.must("DELETE", "pods/set-1?gracePeriodSeconds=0")
        self.add_pod("set-1", "127.0.0.2", hostname="set-1")
        driver.expect("host_left", host="set-1")
        new = start("set-1")
        driver.expect("generation_ready", size=2)
        new.signal(signal.SIGTERM)
        driver.signal(signal.SIGTERM)
        for run in (driver, new, old, restarted):
            run.wait()

    def test_a_pod_enters_once_it_is_listed(self):
        self.add_pod("w-0-a", hostname="w-0")
        self.add_pod("w-1-a", "10.77.0.2", hostname="w-1")
        self.add_pod("extra", "10.77.0.3")
        self.assertEqual(self.client(name="w-1-a").ask("enter"), "ok w-1-a:1 29450")
        self.assertEqual(self.client(name="extra").ask("enter"), "ok extra:1 29450")
        by_address = self.client()
        by_address.wait_for_hosts("w-1-a:1,extra:1")  # So that it has the list before its short wait.
        self.assertRegex(
            by_address.ask("enter", seconds=2), "timed_out none of the 2 live pods .* address of this host"
        )

        by_address.tell("enter")
        self.api.set_running("w-0-a", "127.0.0.1")
        self.assertEqual(by_address.answer(), "ok w-0-a:1 29450")

        self.add_pod("w-2-a", "127.0.0.1", hostname="w-2")
        self.assertRegex(self.client().ask("enter"), "bad_input several pods have this host's address")

    def test_bad_settings_are_reported(self):
        for settings, message in [
            ({"selector": "a=b&limit=1"}, "invalid_argument the Kubernetes API at .* answered 400"),
            ({"selector": " "}, "either a service or a selector"),
            ({"service": "s,x=y"}, "lower-case letters"),
            ({"account": self.folder}, "bad_input cannot read .*/token"),
            ({"env": {"KUBERNETES_SERVICE_HOST": ""}}, "not a Kubernetes pod"),
            ({"env": {"KUBERNETES_SERVICE_HOST": "localhost"}}, "unauthorized .* is not trusted"),
        ]:
            self.assertRegex(self.client(**settings).ask("enter"), message)

        for file, text, message in [
            ("namespace", "kube-system", "unauthorized .* 403: pods is forbidden"),
            ("token", "expired", "unauthorized .* 401"),
            ("token", "a\r\nX-Header: b", "bad_input .* one line"),
            ("token", "\n", "bad_input .*/token is empty"),
        ]:
            (self.account / file).write_text(text)
            self.assertRegex(self.client().ask("enter"), message)

    def test_a_bad_label_is_an_error_until_it_is_fixed(self):
        client = self.client()
        self.add_pod("a", "10.77.0.1")
        self.assertEqual(client.ask("discover"), "ok a:1")
        self.api.must("PATCH", "pods/a", {"metadata": {"labels": {"gangway/slots": "two"}}})
        until(lambda: "gangway/slots of a should be a number" in client.ask("discover"), "the error")
        self.api.must("PATCH", "pods/a", {"metadata": {"labels": {"gangway/slots": "2"}}})
        client.wait_for_hosts("a:2")


if __name__ == "__main__":
    main()
