"""Starting a job's agents through a real sshd on each host."""

import json
import signal
import sys

from harness import BIN_DIR, EngineTest, Hosts, Sshd, essential, main, recipes, until

AWKWARD = ["two words", "it's", '"quoted"', "$HOME `id` $(id)", "one\ntwo\n", "", "*", "-n", "back\\slash", "ü;&|"]
REPORT = """import json, os, socket, sys
print(json.dumps([socket.gethostname(), os.getcwd(), sys.argv[1:], os.environ["GIVEN"]]))"""


class Ssh(EngineTest):
    @classmethod
    def setUpClass(cls):
        cls.hosts = cls.start_shared(Hosts(3))
        cls.sshd = cls.start_shared(Sshd(cls.hosts))

    def on_head(self, *arguments, **options):
        return self.gangway(*arguments, on=self.hosts.head, **options)

    def where(self, *flags):
        return sorted(self.on_head("run", *flags, "--no-prefix", "hostname").finish().split())

    def logins(self):
        return [self.sshd[node.name].logins() for node in self.hosts.nodes]

    @essential
    def test_cut_logs_in_once_on_each_other_host(self):
        before = self.logins()
        counts = {"head": 2, "n1": 2, "n2": 2, "n3": 1}
        self.assert_cut_on(self.hosts, counts, lambda: self.on_head(*self.graph.cut, "-H", "head:2,n1:2,n2:2,n3:1"))
        self.assertEqual(self.logins(), [count + 1 for count in before])

    def test_the_recipe(self):
        self.assertEqual(self.graph.folder, self.folder / "graph")
        self.assert_right_table(self.launch("sh", "-c", recipes("ssh.md")[0], on=self.hosts.head))

    def test_a_library_program_runs_unchanged(self):
        def train(hosts):
            return self.launch(BIN_DIR / "example_elastic_training", hosts, on=self.hosts.head).finish().splitlines()

        before = self.logins()
        lines = train("n1:1,n2:1")
        self.assertEqual(self.logins(), [before[0] + 1, before[1] + 1, before[2]])
        self.assertRegex(lines[-1], "^trained: ")
        self.assertEqual(lines[-1], train("localhost:1")[-1])

    def test_arguments_environment_and_folder_arrive_intact(self):
        given = "|".join(AWKWARD) + "x" * 100_000
        program = [sys.executable, "-c", REPORT, *AWKWARD]
        run = self.on_head("run", "--nodelist", "n[1-2]", "--no-prefix", "--", *program, env={"GIVEN": given, "a b": 1})
        reports = sorted(map(json.loads, run.finish().splitlines()))
        self.assertEqual(reports, [[name, str(self.folder), AWKWARD, given] for name in ("n1", "n2")])

    @essential
    def test_a_host_that_lacks_the_working_folder_is_refused_unless_another_is_named(self):
        (self.folder / "private").mkdir()
        self.hosts.head.output_of("mount", "-t", "tmpfs", "none", self.folder / "private")
        self.addCleanup(self.hosts.head.output_of, "umount", "--lazy", self.folder / "private")
        script = "mkdir -p private/work && cd private/work && exec gangway run -H n1:1 --no-prefix pwd"
        refused = self.launch("sh", "-c", script, on=self.hosts.head)
        self.assertEqual(refused.finish(1), "")
        self.assertIn(f"cannot enter the working folder {self.folder}/private/work;", refused.errors.splitlines()[-1])
        allowed = self.launch("sh", "-c", script, on=self.hosts.head, env={"GANGWAY_FALLBACK_FOLDER": self.folder})
        self.assertEqual(allowed.finish(), f"{self.folder}\n")

    def test_a_host_that_looks_like_an_option_is_refused(self):
        (self.folder / "hosts").write_text("-V slots=1\n")
        for flag, status in (("--hosts=-V:1", 2), ("--nodelist=-V", 2), ("--hostfile=hosts", 1)):
            run = self.on_head("run", flag, "true")
            run.finish(status)
            self.assertIn("-V", run.errors)
            self.assertNotIn("OpenSSH", run.errors)

    def test_the_users_configuration_is_respected(self):
        # These settings suit an interactive login, and either would break an agent.
        for_terminals = "RequestTTY force\nRemoteCommand exec sh\n"
        (self.folder / "my config").write_text(f"Host alias\n{self.sshd.settings('n2')}{for_terminals}")
        self.assertEqual(self.where("--ssh-config", "my config", "-H", "alias:2"), ["n2", "n2"])

    def test_flags_replace_a_configuration(self):
        server = self.sshd["n3"].folder
        flags = ["--ssh-config", "/dev/null", "-p", (server / "port").read_text().strip(), "-i", server / "user_key"]
        flags += ["--ssh-option", "HostKeyAlias=test-sshd", "--ssh-option", f"UserKnownHostsFile={server}/known_hosts"]
        self.assertEqual(self.where(*flags, "-H", "n3:1"), ["n3"])

    def test_a_login_that_fails_ends_the_job_with_the_cause(self):
        run = self.on_head("run", "--ssh-option", "PubkeyAuthentication=no", "-H", "n1:1", "true")
        run.finish(1)
        self.assertIn("Permission denied", run.events("agent_lost")[0]["cause"])
        self.assertIn("n1", run.errors.splitlines()[-1])

    def test_a_slow_reader_of_both_streams_gets_all_the_output(self):
        # The reader's pause only lets the pipe fill.
        script = "gangway run -H n1:1 --no-prefix seq 100000 2>&1 | (read -r _; sleep 1; tail -n 1)"
        self.assertEqual(self.launch("sh", "-c", script, on=self.hosts.head).finish(), "100000\n")

    def test_the_secret_is_on_no_command_line_and_in_no_log(self):
        script = 'cat "$GANGWAY_SECRET_FILE"; echo; exec sleep 1000'
        run = self.on_head("run", "-H", "n1:1", "--verbose", "--no-prefix", "sh", "-c", script, env={"TOKEN": "hush-1"})
        secret = until(lambda: run.output.strip(), "the worker to print the secret")
        self.assertRegex(secret, "^[0-9a-f]{64}$")
        lines = [" ".join(each.arguments) for host in self.hosts for each in host.processes()]
        self.assertTrue(any(line.startswith("ssh ") for line in lines))
        run.signal(signal.SIGINT)
        run.finish(1)
        seen = "\n".join([*lines, run.errors, run.events_file.read_text()])
        self.assertNotIn(secret, seen)
        self.assertNotIn("hush-1", seen)

    def test_a_job_on_one_host_listens_on_loopback_only(self):
        gate = self.gate_at(50)
        run = self.on_head(*self.graph.cut, "-H", "head:2,localhost:1")
        gate.wait(run)
        places = [line.split()[3] for line in self.hosts.head.output_of("ss", "-Hltn").splitlines()]
        self.assertEqual({place.rsplit(":", 1)[0] for place in places}, {"127.0.0.1"})
        gate.open()
        self.assert_right_cut(run)


if __name__ == "__main__":
    main()
