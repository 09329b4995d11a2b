"""What `gangway dispatch` writes, in DGL 2.3 and in NumPy. GANGWAY_DGL_PREFIX says where those are installed."""

import json
import os
from pathlib import Path

from harness import GANGWAY, SOURCE_DIR, EngineTest, main, need, need_root
from harness.basics import lacking
from harness.typed_graph import TypedGraph

PROGRAM = SOURCE_DIR / "tests/engines/dgl_programs/check_partitions.py"

# DGL's servers have fixed ports, and leave files in /dev/shm.
ISOLATED = 'ip link set lo up && mount -t tmpfs tmpfs /dev/shm && exec "$@"'


class Dgl(EngineTest):
    def test_every_edge_and_feature_comes_back_and_a_dist_graph_samples(self):
        python = Path(os.environ.get("GANGWAY_DGL_PREFIX", self.folder)) / "bin/python"
        if not python.exists():
            lacking("DGL 2.3 (GANGWAY_DGL_PREFIX says where)")
        need_root()
        need("ip")
        graph = TypedGraph(self.folder / "graph")
        for form in ("dgl", "npy"):
            run = self.launch(GANGWAY, "dispatch", *graph.flags, "--out", form, "--format", form, "-n", 3)
            run.finish()
            self.assertEqual("fails on a feature of no rows" in run.errors, form == "dgl")

        # For the servers, only the types that every partition has keep their features.
        metadata = json.loads((graph.folder / "metadata.json").read_text())
        for key, name in (("node_data", "user"), ("edge_data", "user:follows:user")):
            metadata[key] = {name: metadata[key][name]}
        (graph.folder / "served.json").write_text(json.dumps(metadata))
        run = self.launch(
            GANGWAY, "dispatch", "--dataset", "graph/served.json", "--parts", graph.parts, "--out", "served"
        )
        run.finish()
        self.assertNotIn("warning", run.errors)

        settings = {"DGLBACKEND": "pytorch", "DGL_DIST_DEBUG": 1, "OMP_NUM_THREADS": 1, "HOME": self.folder}
        isolated = ["unshare", "--net", "--mount", "sh", "-c", ISOLATED, "sh"]
        output = self.launch(*isolated, python, "-B", PROGRAM, "graph", "dgl", "npy", "served", env=settings).finish()
        edges = sum(count for _, count in graph.EDGES)
        for reader in ("NumPy", "load_partition", "DistGraph"):
            self.assertIn(f"{reader} gave {edges} edges\n", output)


if __name__ == "__main__":
    main()
