"""`store::etcd` and `discovery::etcd`, against real servers."""

import base64
import http.client
import json
import socket
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

from cloud_parts import CloudTest, Proxy, host_names
from harness import GANGWAY, PATIENCE, Etcd, Hosts, essential, main, need, until
from harness.basics import output_of


def encoded(text):
    return base64.b64encode(text.encode()).decode()


def folder(prefix):
    return {"key": encoded(prefix + "/"), "range_end": encoded(prefix + "0")}


def connect(etcd):
    return http.client.HTTPConnection(etcd.url.removeprefix("http://"), timeout=PATIENCE)


def call(etcd, method, **fields):
    with closing(connect(etcd)) as connection:
        connection.request("POST", f"/v3/{method}", json.dumps(fields))
        return json.load(connection.getresponse())


@contextmanager
def reserved_port():
    """The kernel assigns this port to nobody else, but etcd, which also sets SO_REUSEADDR, can listen on it."""
    with socket.socket() as holder:
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]


class OneMember(CloudTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.etcd = cls.start_shared(Etcd())

    def client(self, **settings):
        return self.subject(**{"etcd": self.etcd.url, "job": self.folder.name, **settings})

    def proxy(self):
        proxy = self.start(Proxy(lambda: connect(self.etcd)))
        return proxy, f"127.0.0.1:{proxy.server_port}"

    @essential
    def test_members_form_a_group_and_leave_no_key(self):
        members = [self.client() for _ in range(6)]
        for rank, member in enumerate(members):
            member.tell("sum", rank, 6)
        self.assertEqual([member.answer() for member in members], ["ok 15"] * 6)
        self.assertNotIn("kvs", call(self.etcd, "kv/range", **folder(f"gangway/v1/stores/{self.folder.name}/keys")))

    def joining(self, rank, size):
        """A member that has put its key in etcd, and waits for the others."""
        member = self.client()
        member.tell("sum", rank, size)
        keys = folder(f"gangway/v1/stores/{self.folder.name}/keys")
        until(lambda: "kvs" in call(self.etcd, "kv/range", **keys), "the member's key")
        return member

    @essential
    def test_a_killed_joiner_neither_turns_its_successor_away_nor_misleads_the_others(self):
        self.joining(0, 2).kill()
        members = [self.client(), self.client()]
        for rank, member in enumerate(members):
            member.tell("sum", rank, 2)
        self.assertEqual([member.answer() for member in members], ["ok 1"] * 2)

    def test_a_live_joiner_keeps_its_rank(self):
        first = self.joining(0, 2)
        self.assertEqual(self.client().ask("sum", 0, 2), "mismatch two members have joined as rank 0")
        self.assertEqual([self.client().ask("sum", 1, 2), first.answer()], ["ok 1"] * 2)

    def test_an_update_whose_reply_is_lost_is_applied_once(self):
        proxy, address = self.proxy()
        proxy.drops_reply = lambda path: path == "/v3/kv/txn"
        for order, answer in [(("add", "n", 5), "ok 5"), (("add", "n", 5), "ok 10"), (("erase", "n"), "ok existed")]:
            proxy.seen.clear()
            self.assertEqual(self.client(etcd=f"{address},{self.etcd.url}").ask(*order), answer)
            self.assertIn(("/v3/kv/txn", 200), proxy.seen)

    def test_a_wait_survives_a_compaction(self):
        proxy, address = self.proxy()

        def write_and_compact(path):
            if path == "/v3/watch":
                self.client().ask("fill", "awaited", 3)
                call(self.etcd, "kv/compaction", revision=call(self.etcd, "kv/put", key="AA==")["header"]["revision"])

        proxy.before = write_and_compact
        self.assertEqual(self.client(etcd=address, request_ms=600_000).ask("get", "awaited"), "ok xxx")

    def test_the_limit_on_values(self):
        client = self.client()
        self.assertEqual(client.ask("fill", "k" * 8192, 1_500_000), "ok")
        self.assertRegex(client.ask("fill", "k", 1_500_001), "invalid_argument .* up to 1500000 bytes")

    def test_an_endless_response_is_cut_off(self):
        with socket.create_server(("127.0.0.1", 0)) as server:
            server.settimeout(PATIENCE)
            client = self.client(etcd=f"127.0.0.1:{server.getsockname()[1]}", request_ms=600_000)
            client.tell("discover")
            with server.accept()[0] as connection, self.assertRaises(ConnectionError):
                connection.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
                for _ in range(256):
                    connection.sendall(b" " * 2**20)
        self.assertRegex(client.answer(), "protocol .* over the limit")

    def test_no_proxy_is_used(self):
        proxy, address = self.proxy()
        proxies = {"http_proxy": address, "all_proxy": address, "no_proxy": "", "NO_PROXY": ""}
        self.assertEqual(self.client(env=proxies).ask("discover"), "ok")
        self.assertEqual(proxy.seen, [])

    def test_calls_to_a_hung_server_time_out_or_are_cancelled(self):
        thaw = self.freeze(self.etcd.folder / "etcd.pid")
        self.assertRegex(self.client(request_ms=600_000).ask("discover-and-cancel", seconds=0.2), "^revoked")
        self.assertRegex(self.client(patience_ms=300).ask("add", "n", 1), "timed_out etcd at .* did not answer")
        self.assertRegex(self.client().ask("enter", seconds=0.3), "timed_out etcd at .* did not answer")
        thaw()

    def test_settings_that_cannot_work(self):
        for settings, message in [
            ({"etcd": " , "}, "no etcd endpoint"),
            ({"etcd": "ftp://127.0.0.1"}, "should be like"),
            ({"etcd": f"{self.etcd.url}/v3"}, "should be like"),
            ({"etcd": "127.0.0.1:99999"}, "should be like"),
            ({"etcd": "127.0.0.1?x"}, "should be like"),
            ({"etcd": "127.0.0.%31"}, "should be like"),
            ({"etcd": self.etcd.url.replace("//", "//me:word@")}, "takes no user or password$"),
            ({"etcd": self.etcd.url.removeprefix("http://"), "user": "me", "password": "word"}, "etcd at https://"),
            ({"authority": "ca.crt"}, "would not use the TLS files"),
            ({"key": "client.key"}, "needs its certificate"),
            ({"job": "a/b"}, "no slash"),
            ({"name": "-x"}, "not a host name"),
            ({"lease": 1}, "from 2 to 3600"),
        ]:
            self.assertRegex(self.client(**settings).ask("discover"), message)

    @essential
    def test_hosts_are_listed_until_they_leave(self):
        hosts = [self.client(name=f"h{number}", slots=number) for number in range(3)]
        self.assertEqual([host.ask("enter") for host in hosts], ["ok h0:0 0", "ok h1:1 0", "ok h2:2 0"])
        self.assertEqual(hosts[0].ask("discover"), "ok h0:0,h1:1,h2:2")
        self.assertEqual(self.client(job=self.folder.name[:-1]).ask("discover"), "ok")
        hosts[1].leave()
        self.assertEqual(hosts[0].ask("discover"), "ok h0:0,h2:2")

    def test_a_host_that_restarts_replaces_its_dead_self(self):
        dead, again = self.client(name="a", slots=9), self.client(name="a")
        self.assertEqual(dead.ask("enter"), "ok a:9 0")
        dead.kill()
        self.assertEqual([again.ask("enter"), again.ask("discover")], ["ok a:1 0", "ok a:1"])


class OwnServers(CloudTest):
    def test_discovery_conforms(self):
        etcd = self.start(Etcd())
        repairs = []

        def set_hosts(hosts):
            while repairs:
                repairs.pop()()
            call(etcd, "kv/deleterange", **folder("gangway/v1/jobs/j"))
            puts = [
                {"key": encoded(f"gangway/v1/jobs/j/hosts/{name}/x"), "value": encoded(hosts[name])} for name in hosts
            ]
            for first in range(0, len(puts), 100):
                call(etcd, "kv/txn", success=[{"request_put": put} for put in puts[first : first + 100]])

        def stop():
            etcd.stop()
            repairs.append(etcd.start)

        def stall():
            repairs.append(self.freeze(etcd.folder / "etcd.pid"))

        self.assertEqual(self.subject(etcd=etcd.url, job="j").check_discovery(set_hosts, stop, stall), "ok")

    def test_a_user_needs_only_the_jobs_keys_and_logs_in_again_after_a_restart(self):
        etcd = self.start(Etcd("--bcrypt-cost=4"))
        password = 'a "b" \\c'
        for name in ("root", "me"):
            call(etcd, "auth/user/add", name=name, password=password)
            call(etcd, "auth/role/add", name=name)
            call(etcd, "auth/user/grant", user=name, role=name)
        call(etcd, "auth/role/grant", name="me", perm={"permType": "READWRITE", **folder("gangway/v1/jobs/j")})

        def client(**settings):
            return self.subject(**{"etcd": etcd.url, "job": "j", "user": "me", "password": password, **settings})

        # A user is harmless while authentication is off, and logs in when it is turned on.
        driver = client(name="a")
        self.assertEqual(driver.ask("enter"), "ok a:1 0")
        call(etcd, "auth/enable")
        self.assertEqual(client(name="b").ask("enter"), "ok b:1 0")
        self.assertEqual(driver.ask("discover"), "ok a:1,b:1")
        etcd.stop()
        etcd.start()
        self.assertEqual(client(name="c").ask("enter"), "ok c:1 0")
        self.assertEqual(driver.ask("discover"), "ok a:1,b:1,c:1")
        self.assertRegex(client(password="wrong").ask("enter"), "invalid user ID or password")
        self.assertRegex(client(user="").ask("enter"), "user name is empty")
        self.assertRegex(client(job="k").ask("enter"), "unauthorized .* permission denied")

        hosts = [GANGWAY, "hosts", "--etcd", etcd.url, "--etcd-job", "j", "--etcd-user", "me", "--json"]
        self.assertEqual(host_names(self.launch(*hosts, env={"ETCDCTL_PASSWORD": password})), ["a", "b", "c"])

    def test_leases_that_expire_in_a_partition_are_renewed_and_no_host_is_removed(self):
        hosts = self.start(Hosts(2, "ipv6", "nameless"))
        etcd = self.start(Etcd(on=hosts.head))
        driver, other, observer = (
            self.subject(on=on, etcd=etcd.url, job="j", lease=8) for on in [*hosts.nodes, hosts.head]
        )
        self.assertEqual([driver.ask("enter"), other.ask("enter")], ["ok n1:1 0", "ok n2:1 0"])
        self.assertEqual(driver.ask("discover"), "ok n1:1,n2:1")

        hosts.cut("head")
        observer.wait_for_hosts("")
        hosts.heal()
        self.assertEqual(driver.ask("discover"), "ok n1:1,n2:1")
        observer.wait_for_hosts("n1:1,n2:1")

        other.kill()
        driver.wait_for_hosts("n1:1")
        driver.leave()
        observer.leave()


class ThreeMembersWithTls(CloudTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        need("openssl")
        keys = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.keys = keys
        new = ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"]
        signed = ["-CA", "ca.crt", "-CAkey", "ca.key", "-addext", "subjectAltName=IP:127.0.0.1"]
        for name, more in [("ca", []), ("stranger", []), ("server", signed), ("client", signed)]:
            output_of(*new, "-subj", f"/CN={name}", "-keyout", f"{name}.key", "-out", f"{name}.crt", *more, cwd=keys)

        ports = [cls.enterClassContext(reserved_port()) for _ in range(9)]
        peers = [f"http://127.0.0.1:{port}" for port in ports[:3]]
        cls.endpoints = [f"127.0.0.1:{port}" for port in ports[3:6]]
        cls.members = [Member(keys, peers, number, cls.endpoints[number], ports[6 + number]) for number in range(3)]
        with ThreadPoolExecutor() as pool:
            list(pool.map(cls.start_shared, cls.members))

    def client(self, **settings):
        tls = {"authority": "ca.crt", "certificate": "client.crt", "key": "client.key"}
        files = {name: self.keys / file for name in tls if (file := settings.pop(name, tls[name]))}
        return self.subject(etcd=",".join(self.endpoints), job=self.folder.name, **files, **settings)

    @essential
    def test_the_store_conforms(self):
        self.assertEqual(self.client().ask("check-store"), "ok")

    def test_certificates_are_checked_both_ways(self):
        for files, message in [
            ({"authority": "stranger.crt"}, "unauthorized .* is not trusted"),
            ({"authority": None}, "unauthorized .* is not trusted"),
            ({"certificate": None, "key": None}, "unauthorized .* certificate may be missing"),
            ({"certificate": "stranger.crt", "key": "stranger.key"}, "unauthorized .* refuses this client"),
            ({"authority": "absent.crt"}, "bad_input .*absent.crt"),
            ({"key": "stranger.key"}, "bad_input cannot use the TLS files"),
        ]:
            self.assertRegex(self.client(**files).ask("add", "n", 1), message)

    def test_the_command_takes_the_certificates(self):
        self.assertRegex(self.client(name="a").ask("enter"), "^ok")
        etcd_flags = ["--etcd", ",".join(self.endpoints), "--etcd-job", self.folder.name]
        own = ["--etcd-cert", self.keys / "client.crt", "--etcd-key", self.keys / "client.key"]
        run = self.launch(GANGWAY, "hosts", *etcd_flags, "--etcd-cacert", self.keys / "ca.crt", *own, "--json")
        self.assertEqual(host_names(run), ["a"])

    def test_clients_fail_over_from_a_hung_or_dead_member(self):
        waiter, writer, driver = (self.client(request_ms=1000, lease=10) for _ in range(3))
        self.assertRegex(driver.ask("enter"), "^ok")
        self.assertEqual(writer.ask("add", "n", 1), "ok 1")
        waiter.tell("get", "awaited")
        self.assertFalse(waiter.has_answer(0.2))

        thaw = self.freeze(self.members[0].folder / "etcd.pid")
        self.assertEqual(writer.ask("add", "awaited", 7), "ok 7")
        self.assertEqual(waiter.answer(), "ok 7")
        self.assertEqual(self.client(name="late", request_ms=1000).ask("enter"), "ok late:1 0")
        thaw()

        self.members[1].stop()
        self.assertEqual(writer.ask("add", "n", 1), "ok 2")
        self.members[1].start()


class Member(Etcd):
    """Serves TLS at `endpoint`. etcd.sh checks its health through a second, plain port."""

    def __init__(self, keys, peers, number, endpoint, plain_port):
        self._ports = f"{plain_port} {peers[number].rpartition(':')[2]}\n"
        super().__init__(
            f"--name=m{number}",
            "--initial-cluster=" + ",".join(f"m{each}={url}" for each, url in enumerate(peers)),
            f"--listen-client-urls=https://{endpoint},http://127.0.0.1:{plain_port}",
            f"--cert-file={keys}/server.crt",
            f"--key-file={keys}/server.key",
            f"--trusted-ca-file={keys}/ca.crt",
            "--client-cert-auth",
        )

    def start(self):
        (self.folder / "ports").write_text(self._ports)
        super().start()


if __name__ == "__main__":
    main()
