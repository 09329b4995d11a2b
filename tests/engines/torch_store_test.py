"""Who is admitted to the PyTorch store that Gangway serves."""

import sys

from harness import EngineTest, Hosts, essential, main, until

NOBODY = 65534

# Pings the store at ADDRESS and PORT as USER, and prints whether it answers.
CLIENT = """
import os, socket, struct, sys
address, port, user = sys.argv[1:]
address.encode("idna")  # Loads a module that the other user may be unable to read.
os.setuid(int(user))
with socket.create_connection((address, int(port)), 60) as store:
    store.sendall(struct.pack("<BIB4s", 0, 0x3C85F7CE, 13, b"ping"))
    print("sent", file=sys.stderr, flush=True)
    try:
        print("admitted" if store.recv(4) == b"ping" else "refused")
    except ConnectionResetError:
        print("refused")
"""
WORKER = """
until answer=$("$0" -c "$1" "$MASTER_ADDR" "$MASTER_PORT" 0 2>/dev/null); do sleep 0.1; done
echo "$answer $MASTER_PORT"
until [ -e done ]; do sleep 0.1; done
"""


class Admission(EngineTest):
    def node(self, name, *flags):
        return self.gangway(
            "run", *flags, "--no-prefix", "sh", "-c", WORKER, sys.executable, CLIENT, on=self.hosts[name]
        )

    def ping(self, name, address, port, user=0):
        return self.launch(sys.executable, "-c", CLIENT, address, port, user, on=self.hosts[name])

    def admitted_port(self, driver, workers):
        until(lambda: driver.output.count("\n") == workers or not driver.running, "the workers' answers")
        port = driver.output.split()[1]
        self.assertEqual(driver.output, f"admitted {port}\n" * workers)
        return port

    def assert_answers(self, port, expected):
        runs = {(name, address, user): self.ping(name, address, port, user) for name, address, user in expected}
        self.assertEqual({client: run.finish().strip() for client, run in runs.items()}, expected)

    def finish(self, *runs):
        (self.folder / "done").touch()
        for run in runs:
            run.finish()

    @essential
    def test_a_static_endpoint_given_by_name(self):
        self.hosts = self.start(Hosts(3, "self-named"))
        flags = ["--nnodes=2", "--master-addr=n1", "--master-port=29500"]
        driver = self.node("n1", *flags, "--node-rank=0")
        driver.expect("agent_started")  # Before that, the command listens for a moment, to see that the port is free.
        until(lambda: self.hosts["n1"].output_of("ss", "-Hltn", "sport = :29500"), "the endpoint")
        early = self.ping("n3", "n1", 29500)  # Before the job knows its hosts.
        until(lambda: "sent" in early.errors, "the early client")
        joiner = self.node("n2", *flags, "--node-rank=1")
        self.admitted_port(driver, 2)
        self.assertEqual(early.finish(), "refused\n")

        expected = {("n2", "n1", 0): "admitted", ("n3", "n1", 0): "refused", ("head", "n1", 0): "refused"}
        for address in ("127.0.0.1", "::1", "::ffff:127.0.0.1", "n1", self.hosts["n1"].address):
            expected.update({("n1", address, 0): "admitted", ("n1", address, NOBODY): "refused"})
        self.assert_answers(29500, expected)
        self.finish(driver, joiner)
        self.assertEqual(driver.errors.count("PyTorch's store refused a client"), 1)

    def test_c10d_over_ipv6(self):
        self.hosts = self.start(Hosts(3, "ipv6"))
        runs = [self.node(name, "--nnodes=2", "--rdzv-backend=c10d", "--rdzv-endpoint=n1") for name in ("n1", "n2")]
        port = self.admitted_port(runs[0], 2)
        self.assert_answers(
            port, {("n2", "n1", 0): "admitted", ("n3", "n1", 0): "refused", ("n1", "n1", NOBODY): "refused"}
        )
        self.finish(*runs)

    def test_one_host(self):
        self.hosts = self.start(Hosts(1))
        run = self.node("n1", "--standalone")
        port = self.admitted_port(run, 1)
        self.assert_answers(port, {("n1", "127.0.0.1", 0): "admitted", ("n1", "127.0.0.1", NOBODY): "refused"})
        self.finish(run)


if __name__ == "__main__":
    main()
