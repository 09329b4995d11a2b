"""Helpers for the tests that run under another launcher."""

import json
import re

from harness import BIN_DIR, EngineTest
from harness.spread import assert_links

MEMBER = "launched_member"
TRAINER = BIN_DIR / "example_elastic_training"


class LaunchedTest(EngineTest):
    def assert_group(self, run, hosts, rounds=1):
        """Rank r of the run's MEMBERs is on `hosts[r]`, shares memory with that host's ranks alone, and reaches all."""
        order = list(dict.fromkeys(hosts))
        expected = {"heard": list(range(len(hosts))), "places": [[host, order.index(host)] for host in hosts]}
        self.assertEqual([json.loads(line) for line in run.finish().splitlines()], [expected] * rounds)

    def assert_cut_among(self, hosts, counts, launch):
        """Like `assert_cut_on`, for processes of another launcher, which write no events."""
        gate = self.gate_at(50)
        run = launch()
        gate.wait(run)
        workers = {name: {each.pid for each in hosts[name].processes() if each.name == "gangway"} for name in counts}
        assert_links(self, workers, hosts, counts)
        gate.open()
        self.assert_right_cut(run)

    def assert_same_model(self, printed, sizes):
        """TRAINER ran in groups of these sizes, and one process printed the same model as a run with one worker."""
        alone = self.launch(TRAINER, "localhost:1").finish().splitlines()[-1]
        self.assertEqual(re.findall("trained: .*[^\r\n]", printed), [alone])
        places = sorted((int(size), int(rank)) for rank, size in re.findall(r"is rank (\d+) of (\d+)", printed))
        self.assertEqual(places, [(size, rank) for size in sorted(sizes) for rank in range(size)])

    def assert_nothing_left(self):
        super().assert_nothing_left()
        self.assertEqual(list(self.folder.glob(".gangway-*")), [])

    def own_folder_script(self):
        """A command that gives each host a copy of the secret in a folder of its own, and runs its arguments."""
        return [
            "sh",
            "-c",
            'mkdir -p "$(hostname)/$$" && cd "$(hostname)/$$" && (umask 077; echo the same everywhere >key) && '
            'GANGWAY_SECRET_FILE=key exec "$@"',
            "-",
        ]
