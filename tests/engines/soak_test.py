"""One job runs through many random faults. docs/limits.md describes the method and the variables."""

import os
import re
import sys
from pathlib import Path

from harness import EngineTest, main
from soak import Injector, Job, LeakCheck, report

FAULTS = int(os.environ.get("GANGWAY_SOAK_FAULTS", "40"))
SEED = int(os.environ.get("GANGWAY_SOAK_SEED", "1"))
TIMEOUT = float(os.environ.get("GANGWAY_SOAK_TIMEOUT", "2"))
LOG = os.environ.get("GANGWAY_SOAK_LOG")


def right_digests(rounds):
    """The expected digest after 0, 1, 2... rounds, if each item is counted once."""
    digests = [0]
    for first in range(0, rounds * Job.ROUND_ITEMS, Job.ROUND_ITEMS):
        squares = sum((item + 1) ** 2 for item in range(first, first + Job.ROUND_ITEMS))
        digests.append((digests[-1] * 1_000_003 + squares) % 2**64)
    return digests


class Soak(EngineTest):
    def test_one_job_survives_all_the_faults(self):
        self.soak(spares_driver=False)

    def test_nothing_grows_in_a_driver_that_is_spared(self):
        """Otherwise no process lives long enough to show a leak."""
        leaks = self.soak(spares_driver=True)
        self.assertIn(leaks.samples, [len(series) for series in leaks.series.values()])

    def soak(self, spares_driver):
        job = Job(self, TIMEOUT)
        injector, leaks = Injector(job, SEED, spares_driver), LeakCheck(job)
        phases = max(6, FAULTS // 200)
        try:
            injector.restore()
            for phase in range(phases):
                injector.inject(len(range(phase, FAULTS, phases)))
                injector.restore()
                leaks.sample()
            job.finish()
        except AssertionError:
            print(f"\nseed {SEED}", *job.journal.timeline()[-60:], sep="\n", file=sys.stderr)
            raise
        finally:
            if LOG:
                Path(LOG).write_text("\n".join(job.journal.timeline()) + "\n")
        print(f"\nseed {SEED}: {report(job, leaks)}", file=sys.stderr)

        for check in (self.check_state, self.check_commits, self.check_blame):
            with self.subTest(check.__name__):
                check(job.journal)
        with self.subTest("growth"):
            # The driver's memory grows at first, until its bounded lists are full.
            self.assertEqual([each for each in leaks.growth() if FAULTS >= 2000 or not each.startswith("KiB")], [])
        with self.subTest("files"):
            self.assertEqual(list(job.scratch.iterdir()), [])
            saved = (self.folder / "checkpoints").iterdir()
            self.assertEqual([each for each in saved if each.suffix not in (".checkpoint", ".shards")], [])
        return leaks

    def check_state(self, journal):
        """Every member of every generation has the expected digest, and the answer is published once."""
        digests = right_digests(max(held.commit for held in journal.snapshots))
        self.assertEqual([held for held in journal.snapshots if held.digest != digests[held.commit]][:5], [])
        last = journal.named("generation_ready")[-1]
        ends = [held for held in journal.snapshots if held.when == "ends" and held.generation == last["generation"]]
        # A lost member's last output may be missing.
        lost = {event["pid"] for event in journal.named("worker_lost") if event["time"] > last["time"]}
        self.assertEqual({held.pid for held in ends} - lost, set(last["pids"]) - lost)
        self.assertEqual({(held.commit * Job.ROUND_ITEMS, held.digest) for held in ends}, set(journal.answers))
        self.assertEqual(len(journal.answers), 1)

    def check_commits(self, journal):
        """A group that has a survivor of the previous group starts from that group's last commit or a later one."""
        newest = {held.generation: held.commit for held in journal.snapshots if held.when == "commits"}
        groups = journal.named("generation_ready")
        # A burst can take all three holders of a shard.
        shards_lost = [event["time"] for event in journal.named("shards_lost")]
        for before, after in zip(groups, groups[1:], strict=False):
            went_back = any(before["time"] <= time <= after["time"] + 1 for time in shards_lost)
            if set(before["pids"]) & set(after["pids"]) and not went_back:
                self.assertGreaterEqual(after["commit"], newest.get(before["generation"], before["commit"]), after)

    def check_blame(self, journal):
        """The program is correct, so no worker may crash or be reported as having thrown."""
        causes = [event["cause"] for event in journal.named("worker_lost")]
        self.assertEqual([cause for cause in causes if re.search(r", in rank \d+ \(", cause)], [])
        self.assertEqual([event for event in journal.named("worker_lost") if event["reason"] == "failed"], [])
        self.assertEqual(
            [event for event in journal.named("worker_exited") if event["status"] not in (0, 1, 137, 143)], []
        )


if __name__ == "__main__":
    main()
