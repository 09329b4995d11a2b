"""`gangway cut --checkpoint`. The tests for each engine cover resuming after a killed host and after a requeue."""

import signal

from harness import EngineTest, Graph, essential, main, need_root


class Checkpoint(EngineTest):
    def cut(self, graph, *flags, interval=0):
        return self.gangway(*graph.cut, "--checkpoint", "saved", "--checkpoint-interval", interval, *flags)

    def assert_refused(self, run, what):
        self.assertEqual(run.finish(1), "")
        self.assertRegex(run.errors, f"(?m)^gangway: the checkpoint in saved is of another {what}.*\n\\Z")

    @essential
    def test_a_killed_job_resumes_at_another_size(self):
        need_root()
        gate = self.gate_at(60)
        run = self.cut(self.graph, "-n", 2)
        gate.wait(run)
        run.expect("progress", done=self.graph.CHUNKS * 60 // 100)
        run.signal()
        self.assert_nothing_left()
        gate.open()
        again = self.cut(self.graph, "-n", 3)
        self.assert_right_cut(again)
        self.assert_resumed(again, 60)
        self.assertEqual(run.errors, "")
        # The driver names the file and rank 0 the progress, in either order.
        progress, file = sorted(again.errors.splitlines())
        self.assertEqual(progress, "gangway: resuming from saved, where 60% is done")
        self.assertRegex(file, r"^gangway: resuming from saved/commit-\d+\.checkpoint$")

    def test_sigterm_saves_regardless_of_the_interval(self):
        need_root()
        gate = self.gate_at(40)
        run = self.cut(self.graph, "-n", 2, interval=1000)
        gate.wait(run)
        run.signal(signal.SIGTERM)
        gate.creep_until(run, "job_finished")
        run.finish(143)
        gate.open()
        again = self.cut(self.graph, "--transport", "inproc", "-n", 2)
        self.assert_right_cut(again)
        self.assert_resumed(again, 45)

    def test_a_checkpoint_of_other_input_files_is_refused(self):
        self.assert_right_cut(self.cut(self.graph))
        other = Graph(self.folder / "other", seed=1)
        self.assert_refused(self.cut(other, "-n", 2), "dataset")
        self.assert_right_cut(self.cut(self.graph))

        # Neither edit changes a file's size.
        (self.graph.parts / "page.txt").write_text((other.parts / "page.txt").read_text())
        self.assert_refused(self.cut(self.graph), "partitioning")
        chunk = self.graph.folder / self.graph.chunks[7]
        chunk.write_text("".join(reversed(chunk.read_text().splitlines(keepends=True))))
        self.assert_refused(self.cut(self.graph), "dataset")

    def test_a_folder_that_cannot_be_used_is_named(self):
        self.assert_right_cut(self.cut(self.graph))
        max((self.folder / "saved").iterdir()).write_text("?")
        damaged = self.cut(self.graph)
        damaged.finish(1)
        self.assertIn(".checkpoint is damaged", damaged.errors)

        (self.folder / "file").touch()
        in_a_file = self.gangway(*self.graph.cut, "--checkpoint", "file/saved")
        in_a_file.finish(1)
        self.assertIn("file/saved", in_a_file.errors)


if __name__ == "__main__":
    main()
