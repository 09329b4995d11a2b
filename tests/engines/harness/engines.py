"""The engines (hosts, sshd, Slurm, etcd, Kubernetes), which the shell scripts in tests/engines start."""

import json
import os
import shutil
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .basics import SOURCE_DIR, need, need_root, output_of
from .processes import processes

SCRIPTS = SOURCE_DIR / "tests/engines"


class Engine:
    """Runs for the length of a `with`, in a folder of its own. In between, `stop` and `start` restart it."""

    script = ""
    programs = ()

    def __init__(self, *arguments, on=None):
        self.arguments = arguments
        self.host = on

    def __enter__(self):
        need(*self.programs)
        self.folder = Path(tempfile.mkdtemp(prefix="gw-"))
        # Stops the engine even if the test is killed.
        self._guard = subprocess.Popen(
            [
                "setsid",
                "--fork",
                "sh",
                "-c",
                'read -r _; "$0" stop "$1"; rm -rf "$1"',
                SCRIPTS / self.script,
                self.folder,
            ],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        self._guard.wait()
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)
        self._guard.stdin.close()

    def start(self):
        self.call("start", *self.arguments)

    def stop(self):
        output_of(SCRIPTS / self.script, "stop", self.folder)

    def call(self, verb, *arguments):
        prefix = [*self.host.prefix, "env", f"LISTEN_ADDRESS={self.host.address}"] if self.host else []
        return output_of(*prefix, SCRIPTS / self.script, verb, self.folder, *arguments)

    @property
    def environment(self):
        """The environment variables with which a client finds the engine."""
        return dict(line.split("=", 1) for line in (self.folder / "env").read_text().splitlines())


class Host:
    def __init__(self, hosts, name, address):
        self.name = name
        self.address = address
        self.prefix = [SCRIPTS / hosts.script_for_hosts, "exec", hosts.folder, name]
        self.prefix += ["env", *(f"{key}={value}" for key, value in hosts.environment.items())]
        self._holder = int((hosts.folder / f"{name}.host").read_text())
        self.network_file = f"/proc/{self._holder}/ns/net"
        self.network = os.readlink(self.network_file)

    def output_of(self, *command, **options):
        return output_of(*self.prefix, *command, **options)

    def forget_connections(self):
        """Drops TCP state, as a reboot would. Otherwise peers learn of dead processes when the host is healed."""
        self.output_of("ss", "--kill", "--tcp", "state", "connected")

    def processes(self):
        return [each for each in processes() if each.network == self.network and each.pid != self._holder]


class Hosts(Engine):
    """`head`, and the `nodes` n1, n2 and so on. netns.sh lists the shapes."""

    script = script_for_hosts = "netns.sh"
    programs = ("ip", "nft")

    def __init__(self, count=3, *shapes):
        super().__init__(count, *shapes)

    def __enter__(self):
        need_root()
        return super().__enter__()

    def start(self):
        super().start()
        self._hosts = {}
        for name, address in map(str.split, (self.folder / "addresses").read_text().splitlines()):
            self._hosts.setdefault(name, Host(self, name, address))
        self.head, *self.nodes = self._hosts.values()

    def __getitem__(self, name):
        return self._hosts[name]

    def __iter__(self):
        return iter(self._hosts.values())

    @property
    def environment(self):
        return {}

    def cut(self, name, *peer):
        """Drops all packets between two hosts, or between one and all the others."""
        output_of(SCRIPTS / self.script_for_hosts, "cut", self.folder, name, *peer)

    def kill(self, name):
        """Simulates a power failure: the processes die, and the peers get no FIN or RST."""
        output_of(SCRIPTS / self.script_for_hosts, "kill", self.folder, name)

    def heal(self, *names):
        """Undoes the cut that had these arguments, or with none every cut."""
        output_of(SCRIPTS / self.script_for_hosts, "heal", self.folder, *names)


class Slurm(Hosts):
    """Hosts whose nodes have 4 CPUs and 2 fake GPUs each. Slurm's commands work on any of them."""

    script = "slurm.sh"
    programs = (*Hosts.programs, "slurmctld", "slurmd", "srun", "munged")

    @property
    def environment(self):
        return {"SLURM_CONF": self.folder / "slurm.conf"}


class OneSshd(Engine):
    script = "sshd.sh"
    programs = ("sshd", "ssh", "ps")

    def __init__(self, host):
        super().__init__(host.address, on=host)

    def logins(self):
        """The number of logins, not counting the script's own readiness check."""
        return (self.folder / "sshd.log").read_text().count("Accepted publickey") - 1


class Sshd:
    """A server on each node. A plain `ssh n1` then works on `head`, whose system-wide configuration is `config`."""

    def __init__(self, hosts):
        self._head = hosts.head
        self._servers = {node.name: OneSshd(node) for node in hosts.nodes}
        self.config = hosts.folder / "ssh_config"

    def __enter__(self):
        with ThreadPoolExecutor() as pool:
            list(pool.map(OneSshd.__enter__, self._servers.values()))
        self.config.write_text("".join(f"Host {name}\n{self.settings(name)}" for name in self._servers))
        self._head.output_of("mount", "--bind", self.config, "/etc/ssh/ssh_config")
        return self

    def __exit__(self, *_):
        for server in self._servers.values():
            server.__exit__()

    def __getitem__(self, name):
        return self._servers[name]

    def settings(self, name):
        """The lines of an ssh configuration that connect to a node."""
        return (self[name].folder / "ssh_config").read_text()


class Etcd(Engine):
    """`Etcd(FLAG..., on=host)`; without a host, on this machine's loopback."""

    script = "etcd.sh"
    programs = ("etcd", "curl", "ss")

    @property
    def url(self):
        return self.environment["ETCD_URL"]


class Kubernetes(Engine):
    """An API server and its controllers, with no kubelet. It takes flags and a host as `Etcd` does."""

    script = "kube.sh"
    programs = (*Etcd.programs, "kube-apiserver", "kube-controller-manager", "jq", "openssl")

    def api(self, method, path, body=None):
        """One request as the administrator."""
        return json.loads(self.call("api", method, path, *([] if body is None else [json.dumps(body)])))
