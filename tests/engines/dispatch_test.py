"""`gangway dispatch`, and the harness of all graph jobs, under faults. tests/graph/injected_faults.cpp causes those."""

import json
import os
import signal
from pathlib import Path

from harness import BIN_DIR, EVENTS, GANGWAY, EngineTest, Hosts, Sshd, essential, main, until
from harness.typed_graph import TypedGraph, files_in


def calls_of_each_stage(form):
    """For each stage in turn, a call that no earlier one makes."""
    if form == "dgl":
        node_files, edge_files, graphs = "write.orig_nids", "write.orig_eids", "pread.destinations-"
    else:
        node_files, edge_files, graphs = "write.label", "write.stars", "pread.indptr"
    nodes = ["write.node-starts", node_files, "write.nodes"]
    edges = ["write.edge-starts-5", edge_files, "write.sources-2"]
    return [*nodes, *edges, "write.halo-1", graphs, "write.metadata"]


def is_stopped(pid):
    return "State:\tT" in Path(f"/proc/{pid}/status").read_text()


class Dispatch(EngineTest):
    def setUp(self):
        self.typed = TypedGraph(self.folder / "typed")
        self.faults = self.folder / "faults"
        self.faults.mkdir()
        self.out = self.folder / "out"

    def faulty(self, faults, *arguments):
        for call, action in faults.items():
            (self.faults / call).write_text(action)
        return self.launch(BIN_DIR / "gangway_gated", *arguments, env={"GANGWAY_FAULTS": self.faults})

    def dispatch(self, *flags, faults=None):
        return self.faulty(faults or {}, "dispatch", *self.typed.flags, "--out", self.out, "--events", EVENTS, *flags)

    def right_files(self, *flags):
        self.launch(GANGWAY, "dispatch", *self.typed.flags, "--out", "right", "-n", 1, *flags).finish()
        return files_in(self.folder / "right")

    def stopped_worker(self, run):
        def look():
            for started in run.events("worker_started"):
                if is_stopped(started["pid"]):
                    return started["pid"]
            return None

        return until(look, "a worker to stop")

    def assert_fails(self, run, message):
        self.assertEqual(run.finish(1), "")
        self.assertIn(message, run.errors)

    @essential
    def test_the_bytes_are_the_same_with_a_worker_killed_in_each_stage(self):
        for form in ("dgl", "npy"):
            right = self.right_files("--format", form)
            for first in range(3):  # Five losses in a row would blacklist the host.
                calls = calls_of_each_stage(form)[first::3]
                run = self.dispatch("--format", form, "-n", 5, "--min-np", 2, faults=dict.fromkeys(calls, "kill"))
                run.finish()
                self.assertEqual((len(run.events("worker_lost")), os.listdir(self.faults)), (len(calls), []))
                self.assertEqual(files_in(self.out), right)

    def test_the_bytes_are_the_same_with_2_and_5_workers_and_across_hosts(self):
        hosts = self.start(Hosts(2))
        self.start(Sshd(hosts))
        for form in ("dgl", "npy"):
            right = self.right_files("--format", form)
            for flags, size in ((["-n", 2], 2), (["-n", 5], 5), (["-H", "head:1,n1:2,n2:2"], 5)):
                run = self.gangway(
                    "dispatch", *self.typed.flags, "--out", self.out, "--format", form, *flags, on=hosts.head
                )
                run.finish()
                self.assertEqual([ready["size"] for ready in run.events("generation_ready")], [size])
                self.assertEqual(files_in(self.out), right)

    def test_a_killed_job_resumes_and_the_old_output_stays_until_then(self):
        self.dispatch().finish()
        old = files_in(self.out)
        self.typed.repartition(seed=1)
        resumable = ["--checkpoint", "saved", "--checkpoint-interval", 0]
        run = self.dispatch("-n", 2, *resumable, faults={"write.halo-2": "stop"})
        self.stopped_worker(run)
        self.assert_fails(self.dispatch(), f"another process is writing to {self.out}")
        run.signal()
        self.assert_nothing_left()
        self.assertEqual({name: digest for name, digest in files_in(self.out).items() if name[0] != "."}, old)

        self.assert_fails(self.dispatch("--format", "npy", *resumable), "is of another format")
        again = self.dispatch("-n", 3, "--memory", 1, *resumable)
        again.finish()
        self.assertIn("resuming from saved, in stage", again.errors)
        self.assertNotIn("Counting edges", {each["stage"] for each in again.events("progress")})
        right = self.right_files()
        self.assertEqual(files_in(self.out), right)
        self.dispatch(*resumable).finish()  # The checkpoint has outlived its files.
        self.assertEqual(files_in(self.out), right)

    def test_a_full_disk_leaves_the_old_output_or_none(self):
        full = {"write.sources-": "ENOSPC"}
        self.assert_fails(self.dispatch("-n", 2, faults=full), "No space left on device")
        self.assertFalse(self.out.exists())
        self.dispatch("--format", "npy").finish()
        old = files_in(self.out)
        self.assert_fails(self.dispatch("-n", 2, faults=full), "No space left on device")
        self.assertEqual(files_in(self.out), old)

    def test_ctrl_c_leaves_nothing(self):
        run = self.dispatch("-n", 2, "--grace-period", 0.1, faults={"write.edge-starts": "stop"})
        self.stopped_worker(run)
        run.signal(signal.SIGINT)
        self.assertNotEqual(run.wait(), 0)
        self.assertFalse(self.out.exists())

    def test_a_passing_io_error_costs_one_worker(self):
        run = self.dispatch("-n", 3, faults={"pread.buys-1": "EIO", "write.halo-": "EIO"})
        run.finish()
        self.assertEqual(len(run.events("worker_lost")), 2)
        self.assertEqual(files_in(self.out), self.right_files())

        cut = ["cut", *self.typed.flags, "--json"]
        run = self.faulty({"pread.buys-1": "EIO"}, *cut, "-n", 3, "--events", EVENTS)
        self.assertEqual(run.finish(), self.launch(GANGWAY, *cut).finish())
        self.assertEqual(len(run.events("worker_lost")), 1)

    def test_input_that_changes_under_a_job_is_an_error(self):
        (self.folder / "ids").write_text("5\n6\n")
        jobs = [
            ("pread.buys-1", ["cut"]),
            ("pread.ids", ["lookup", "--ids", "ids"]),
            ("write.edge-starts", ["dispatch", "--out", self.out]),
        ]
        for seed, (call, job) in enumerate(jobs, 1):
            for signal_number in (signal.SIGCONT, signal.SIGKILL):
                run = self.faulty({call: "stop"}, *job, *self.typed.flags, "-n", 2, "--events", EVENTS)
                worker = self.stopped_worker(run)
                self.typed.repartition(seed + signal_number)
                os.kill(worker, signal_number)
                self.assert_fails(run, "changed while the job ran")
        self.assertFalse(self.out.exists())

    def test_ranks_with_other_arguments_fail_unless_each_has_a_job_of_its_own(self):
        TypedGraph(self.folder / "typed0")
        TypedGraph(self.folder / "typed1").repartition(seed=1)
        cut = "gangway cut --dataset typed --parts typed$RANK/parts --json"
        mixed = self.launch(GANGWAY, "run", "-n", 2, "--reset-limit", 0, "--", "sh", "-c", cut)
        self.assert_fails(mixed, "the workers of one job need the same arguments")
        self.launch(GANGWAY, "run", "-n", 2, "--", "sh", "-c", f"{cut} -n 2 > cut$RANK").finish()
        for rank in (0, 1):
            alone = self.launch("sh", "-c", cut.replace("$RANK", str(rank))).finish()
            self.assertEqual((self.folder / f"cut{rank}").read_text(), alone)

    def test_a_writer_that_dies_between_two_renames_loses_nothing(self):
        # The user's file rules out an exchange of folders.
        (self.typed.parts / "notes").write_text("mine")
        partition = ["partition", "--dataset", self.typed.folder, "-k", 6, "--method", "random", "--parts"]
        self.faulty({"rename.shop": "kill"}, *partition, self.typed.parts).finish(-signal.SIGKILL)
        report = json.loads(self.launch(GANGWAY, "cut", *self.typed.flags, "--json").finish())
        self.assertEqual(len(report["nodes_per_part"]), 6)
        self.launch(GANGWAY, *partition, "whole").finish()
        (self.folder / "whole/notes").write_text("mine")
        self.assertEqual(files_in(self.typed.parts), files_in(self.folder / "whole"))

    def test_a_journal_that_names_a_file_outside_its_folder_is_refused(self):
        (self.folder / "mine").write_text("mine")
        (self.typed.parts / ".gangway-staging").mkdir()
        (self.typed.parts / ".gangway-staging/journal").write_text("partition_meta.json\0../../mine\0")
        self.assert_fails(self.launch(GANGWAY, "cut", *self.typed.flags), "which is outside")
        self.assertTrue((self.folder / "mine").exists())

    def test_only_an_earlier_dispatch_is_replaced(self):
        before = files_in(self.typed.folder)
        into_dataset = self.launch(GANGWAY, "dispatch", *self.typed.flags, "--out", self.typed.folder)
        self.assert_fails(into_dataset, "metadata.json is an input too")
        for name in ("parts/user.txt", "buys-0.csv", "image-1.npy"):
            lookup = ["lookup", *self.typed.flags, "--ids", "-", "--out", self.typed.folder / name]
            self.assert_fails(self.launch(GANGWAY, *lookup, stdin="1\n"), f"{name} is an input too")
        self.assertEqual(files_in(self.typed.folder), before)

        (self.out / "part1").mkdir(parents=True)
        (self.out / "part1/notes").write_text("mine")
        self.assert_fails(self.dispatch(), "part1 is not from a dispatch")
        (self.out / "part1").rename(self.out / "mine")
        self.dispatch("--format", "npy").finish()
        self.dispatch().finish()
        after = files_in(self.out)
        del after["mine/notes"]
        self.assertEqual(after, self.right_files())

    def test_a_users_file_in_an_earlier_output_is_never_lost(self):
        for form, name in (("dgl", "part1/embeddings.npy"), ("npy", "part0/nodes-0/features/mine.npy")):
            self.dispatch("--format", form).finish()
            (self.out / name).write_text("mine")
            before = files_in(self.out)
            self.assert_fails(self.dispatch(), f"{name} is not from a dispatch")
            self.assertEqual(files_in(self.out), before)
            (self.out / name).unlink()

        (self.out / "part01").write_text("mine")
        (self.out / "part1").rename(self.folder / "other_disk")
        (self.out / "part1").symlink_to(self.folder / "other_disk")
        self.assert_fails(self.dispatch(), "part1 is not from a dispatch")
        (self.out / "part1").unlink()
        self.dispatch().finish()
        self.assertEqual((self.out / "part01").read_text(), "mine")

    def test_a_file_that_arrives_just_before_the_exchange_of_folders_stays(self):
        run = self.dispatch(faults={"rename..out.gangway-staging": "stop"})
        until(lambda: is_stopped(run.pid), "the driver to stop")
        (self.out / "notes").write_text("mine")
        os.kill(run.pid, signal.SIGCONT)
        run.finish()
        after = files_in(self.out)
        del after["notes"]
        self.assertEqual(after, self.right_files())

    def test_lookup_translates_the_users_ids_through_either_format(self):
        def succeed(*arguments, lines=()):
            return self.launch(GANGWAY, *arguments, stdin="".join(f"{line}\n" for line in lines)).finish().splitlines()

        users = [f"user {number * 7 % 40}" for number in range(40)]
        rows = [f"{user},movie {row % 9}" for row, user in enumerate(users)]
        succeed("import", "-", "--dataset", "g", "--edge-type", "user:rates:movie", lines=["user,movie", *rows])
        succeed("partition", "--dataset", "g", "--parts", "p", "-k", 3)
        source, of_users = ["--dataset", "g", "--parts", "p"], ["--ids", "-", "--original-ids", "--type", "user"]
        shuffled = succeed("lookup", *source, *of_users, "--print", "shuffled", lines=users)
        for form in ("npy", "dgl", "npy"):
            succeed("dispatch", *source, "--out", self.out, "--format", form)
            book = ["lookup", "--book", self.out / "metadata.json"]
            self.assertEqual(succeed(*book, *of_users, "--print", "shuffled", lines=users), shuffled)
            originals = succeed(*book, "--ids", "-", "--print", "original", lines=shuffled)
            self.assertEqual(originals, [f"0 {user}" for user in users])
            edges = succeed(*book, "--edges", "--ids", "-", "--original-ids", "--print", "shuffled", lines=range(40))
            originals = succeed(*book, "--edges", "--ids", "-", "--print", "original", lines=edges)
            self.assertEqual(originals, [str(row) for row in range(40)])


if __name__ == "__main__":
    main()
