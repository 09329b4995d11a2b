"""What of a job can be seen from outside: in a capture between its hosts, in its files and in its environment."""

import os
import re
import shlex
from functools import partial

from capture import Capture
from cloud_parts import CloudTest
from harness import BIN_DIR, EVENTS, EngineTest, Etcd, Hosts, Kubernetes, Slurm, Sshd, essential, main
from kubernetes_parts import ExampleJob

MARKED_JOB = BIN_DIR / "marked_job"
PRINTED = ["output", "argument", "environment", "message", "state", "store"]
WORKERS_DATA = {"message", "state"}


class Captures(EngineTest):
    """Each job has a worker on n1 and one on n2, and every kind of its data holds a text to look for."""

    def mark(self, kind):
        return f"{kind}-{self.word}"

    def seen_of(self, launch):
        """The kinds of data in a capture of the job that `launch()` starts. That returns the runs, in any order."""
        self.word = os.urandom(12).hex()
        (self.folder / "word").write_text(self.word)
        self.variables = {"GANGWAY_MARK": self.mark("environment")}
        with Capture(self.hosts) as capture:
            runs = launch()
            *lines, result = sorted("".join(run.finish() for run in runs).splitlines())

        # So each kind has crossed the network, and the capture has seen it go.
        self.assertEqual((len(lines), len(set(lines)), result), (2, 1, self.mark("result")))
        self.assertRegex(lines[0], " ".join(map(self.mark, PRINTED)).replace(" store", r"-\d+ store"))
        self.assertGreater(capture.bytes_between(*self.hosts.nodes), 0)
        self.assertGreater(capture.bytes_between(*reversed(self.hosts.nodes)), 0)

        secret = (self.folder / "secret-used").read_text()
        self.assert_in_no_file(secret)
        texts = {kind: self.mark(kind).encode() for kind in [*PRINTED, "result", "diagnostic"]}
        texts.update(secret=secret.encode(), secret_bytes=bytes.fromhex(secret))
        return {kind for kind, text in texts.items() if text in capture}

    def assert_in_no_file(self, secret):
        """The folder has every command's output, events and trace."""
        holders = {
            each.name for each in self.folder.rglob("*") if each.is_file() and secret.encode() in each.read_bytes()
        }
        self.assertEqual(holders - {"secret"}, {"secret-used"})

    def command(self, options, *flags):
        shown = ["--no-prefix", "--verbose", "--events", EVENTS, "--trace", f"{EVENTS}.trace"]
        return ["gangway", "run", "-n", 2, *shown, *options, *flags, MARKED_JOB, "unused", self.mark("argument")]

    def assert_private(self, launch, but=frozenset()):
        """`launch(command)` starts a job, and `command(*flags)` is that job's `gangway run`."""
        self.assertEqual(self.seen_of(lambda: launch(partial(self.command, []))) - but, set())
        self.assertEqual(self.seen_of(lambda: launch(partial(self.command, ["--no-encryption"]))) - but, WORKERS_DATA)


class StartedByTheCommand(Captures):
    def test_ssh(self):
        self.hosts = self.start(Hosts(2))
        self.start(Sshd(self.hosts))
        self.assert_private(
            lambda command: [self.launch(*command("-H", "n1,n2"), on=self.hosts.head, env=self.variables)]
        )

    def test_join(self):
        self.hosts = self.start(Hosts(2))

        def launch(command):
            driver = self.launch(
                *command("--listen", 0, "--slots-per-host", 1), on=self.hosts["n1"], env=self.variables
            )
            address = driver.expect("driver_started")["address"]
            return [driver, self.launch("gangway", "run", "--join", address, on=self.hosts["n2"])]

        self.assert_private(launch)


class InSlurm(Captures):
    @classmethod
    def setUpClass(cls):
        cls.hosts = cls.start_shared(Slurm(2))

    def salloc(self, *command):
        """Slurm sends salloc's own command line to the nodes, so the command is in a file."""
        words = [str(word).replace(EVENTS, f"{self.word}.events") for word in command]
        (self.folder / "job.sh").write_text(f"exec {shlex.join(words)}\n")
        return self.launch("salloc", "--quiet", "-N2", "sh", "job.sh", on=self.hosts.head, env=self.variables)

    @essential
    def test_only_the_environment_shows_which_srun_sends_for_any_step(self):
        self.assert_private(lambda command: [self.salloc(*command())], but={"environment"})
        with Capture(self.hosts) as capture:
            self.salloc("srun", "true").finish()
        self.assertIn(self.mark("environment").encode(), capture)

    def test_what_an_agent_prints_is_encrypted_and_its_errors_arrive(self):
        runs = []

        def launch():
            runs.append(self.salloc(MARKED_JOB, "n1,n2", self.mark("argument")))
            return runs

        self.assertEqual(self.seen_of(launch) - {"environment"}, set())
        self.assertEqual(runs[0].errors.count(self.mark("diagnostic")), 2)


class InACloud(Captures, CloudTest):
    def test_etcd_over_plain_http(self):
        self.hosts = self.start(Hosts(2, "nameless"))
        etcd = self.start(Etcd(on=self.hosts.head))

        def launch(command):
            flags = ["--etcd", etcd.url, "--etcd-job", os.urandom(4).hex()]
            return [self.launch(*command(*flags), on=host, env=self.variables) for host in self.hosts.nodes]

        self.assert_private(launch)

    def test_etcds_password_reaches_no_worker(self):
        etcd = self.start(Etcd())
        flags = ["--etcd", etcd.url, "--etcd-job", "j", "--etcd-user", "me", "--no-prefix"]
        printed = self.gangway("run", *flags, "env", env={"ETCDCTL_PASSWORD": "hush-1", "OTHER": "kept"}).finish()
        self.assertIn("OTHER=kept", printed)
        self.assertNotIn("hush-1", printed)

    def test_kubernetes(self):
        self.hosts = self.start(Hosts(2, "nameless"))
        job = ExampleJob(self, self.start(Kubernetes(on=self.hosts.head)))
        pods = [job.schedule(index, host) for index, host in enumerate(self.hosts.nodes)]
        for pod in pods:
            job.api.set_running(pod.name, pod.host.address)
        self.assert_private(
            lambda command: [pod.execute(*command("--kubernetes-service", "cut"), env=self.variables) for pod in pods]
        )


class OnOneHost(EngineTest):
    def test_run_processes_puts_no_secret_in_the_environment(self):
        printed = self.launch("env", "-i", MARKED_JOB, "--processes").finish()
        self.assertEqual(printed.count("GANGWAY_PROCESS_PLACE="), 2)
        self.assertEqual(re.findall("[0-9a-f]{32}", printed), [])

    def test_a_file_that_all_can_read_is_accepted_only_in_a_read_only_tmpfs(self):
        head = self.start(Hosts(1)).head
        volume = self.folder / "volume"
        volume.mkdir()
        fill = 'mount -t tmpfs none "$0" && umask 022 && openssl rand -hex 32 >"$0/secret"'
        head.output_of("sh", "-c", fill, volume)

        def job():
            return self.gangway("run", "--listen", 0, "true", on=head, env={"GANGWAY_SECRET_FILE": volume / "secret"})

        refused = job()
        self.assertNotEqual(refused.wait(), 0)
        self.assertIn("has mode 644", refused.errors)
        head.output_of("mount", "-o", "remount,bind,ro", volume)
        job().finish()


if __name__ == "__main__":
    main()
