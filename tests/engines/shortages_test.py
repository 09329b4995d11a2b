"""A job that runs out of disk or of descriptors."""

import unittest

from harness import GANGWAY, SANITIZED, EngineTest, Hosts, main


class Shortages(EngineTest):
    def test_a_full_checkpoint_disk_is_reported_and_the_job_goes_on(self):
        head = self.start(Hosts(1)).head
        disk = self.folder / "disk"
        disk.mkdir()
        head.output_of("mount", "-t", "tmpfs", "-o", "size=4k", "disk", disk)
        head.output_of("fallocate", "--length", "4096", disk / "filler")
        cut = [*self.graph.cut, "-n", 2, "--checkpoint", "disk", "--checkpoint-interval", 0]

        run = self.gangway(*cut, on=head)
        self.assert_right_cut(run)
        self.assertRegex(
            run.errors.splitlines()[-1], r"cannot write disk/commit-\d+\.checkpoint: No space left on device"
        )
        self.assertEqual(head.output_of("ls", "-A", disk).split(), ["filler"])

        head.output_of("mount", "-o", "remount,size=1m", disk)
        again = self.gangway(*cut, on=head)
        self.assert_right_cut(again)
        self.assertEqual(again.events("generation_ready")[0]["commit"], 0)
        self.assertIn(".checkpoint", head.output_of("ls", "-A", disk))

    @unittest.skipIf(SANITIZED, "a sanitizer needs descriptors of its own")
    def test_with_any_number_of_descriptors_a_job_succeeds_or_reports_the_limit(self):
        command = [GANGWAY, *self.graph.cut, "-n", 2, "--checkpoint", "saved"]
        statuses = []
        for limit in range(4, 200):
            with self.subTest(limit=limit):
                run = self.launch("sh", "-c", f'ulimit -n {limit} && exec "$@"', "-", *command)
                statuses.append(run.wait())
                if statuses[-1] == 0:
                    self.assert_right_cut(run)
                    break
                self.assertEqual(run.finish(1), "")
                self.assertIn("Too many open files", run.errors.splitlines()[-1])
        self.assertEqual((statuses[0], statuses[-1]), (1, 0))


if __name__ == "__main__":
    main()
