"""Datasets and half-finished cuts that a release wrote must open, whole, in every later one."""

import hashlib
import json
import os
import shutil
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

RELEASE = Path(__file__).resolve().parent / "release-0.1"
GANGWAY = Path(os.environ.get("GANGWAY_BIN_DIR", RELEASE.parents[2] / "build/bin")).resolve() / "gangway"

# Where the inputs of the stored cuts lay when the release ran, and their modification time in seconds.
WRITTEN_IN = Path("/tmp/gangway-stored")
WRITTEN_AT = 1_700_000_000


def gangway(*arguments, **options):
    words = [GANGWAY, *map(str, arguments)]
    done = subprocess.run(words, capture_output=True, text=True, timeout=120, check=False, **options)
    if done.returncode != 0:
        raise AssertionError(f"{words} gave status {done.returncode}\n{done.stderr}")
    return done.stdout


def rows_of(file):
    lines = file.read_text().splitlines()
    return [[int(word) for word in line.split()] for line in lines if not line.startswith(("#", "%"))]


class ImportedDatasets(unittest.TestCase):
    def check(self, name, nodes, edges, undirected, sizes=None):
        """Compares cuts of a dataset with counts made from its source. An edge is (source, destination, weight)."""
        sizes = sizes or [1] * nodes
        # With a partition for each node every edge is cut but the loops, so none can go missing unseen.
        for parts in ([node % 2 for node in range(nodes)], list(range(nodes))):
            arguments = ["--dataset", RELEASE / "datasets" / name, "--parts", "-", "--halos", "--json", "-n", 2]
            report = json.loads(gangway("cut", *arguments, input="".join(f"{part}\n" for part in parts)))
            cut = [edge for edge in edges if parts[edge[0]] != parts[edge[1]]]
            halos = {(source, parts[destination]) for source, destination, _ in cut}
            if undirected:
                halos |= {(destination, parts[source]) for source, destination, _ in cut}
            expected = {
                "nodes": nodes,
                "edges": len(edges),
                "cut_edges": len(cut),
                "cut_weight": sum(weight for _, _, weight in cut),
                "communication_volume": sum(sizes[node] for node, _ in halos),
            }
            self.assertEqual({key: report[key] for key in expected}, expected)

    def test_a_metis_graph_keeps_its_weights_and_sizes(self):
        (nodes, *_), *vertices = rows_of(RELEASE / "sources/weighted.graph")
        edges = [
            (node, neighbour - 1, weight)
            for node, row in enumerate(vertices)
            for neighbour, weight in zip(row[3::2], row[4::2], strict=True)
            if node < neighbour - 1
        ]
        self.check("metis", nodes, edges, undirected=True, sizes=[row[0] for row in vertices])

    def test_a_renumbered_edge_list(self):
        original_ids = [row[0] for row in rows_of(RELEASE / "datasets/edge_list/node_ids.txt")]
        edges = [(*map(original_ids.index, row), 1) for row in rows_of(RELEASE / "sources/sparse_ids.txt")]
        self.check("edge_list", len(original_ids), edges, undirected=False)

    def test_an_undirected_array(self):
        rows = struct.iter_unpack("<qq", (RELEASE / "sources/edges.npy").read_bytes()[128:])
        self.check("npy", 6, [(*row, 1) for row in rows], undirected=True)


def fingerprints(inputs, folder):
    """What a format 1 cut records of its dataset and its partitioning, were the files of `inputs` in `folder`."""
    metadata = json.loads((inputs / "graph/metadata.json").read_text())
    chunks = [chunk for edge_type in metadata["edge_type"] for chunk in metadata["edges"][edge_type]["data"]]
    dataset = [f"graph/{name}" for name in ["metadata.json", *chunks]]
    partitioning = [f"parts/{node_type}.txt" for node_type in metadata["node_type"]]

    def record(name):
        path = os.fsencode(folder / name)
        return struct.pack("<Q", len(path)) + path + struct.pack("<qqq", (inputs / name).stat().st_size, WRITTEN_AT, 0)

    return b"".join(hashlib.sha256(b"".join(map(record, names))).digest() for names in (dataset, partitioning))


class HalfFinishedCuts(unittest.TestCase):
    def check(self, name, *flags):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve() / "cut"
        shutil.copytree(RELEASE / "cut", folder)
        for file in folder.rglob("*"):
            os.utime(file, (WRITTEN_AT, WRITTEN_AT))

        # The checkpoint knows its inputs by their paths, so make it what the release would have written here.
        (checkpoint,) = (folder / name).iterdir()
        body, then = checkpoint.read_bytes()[:-32], fingerprints(folder, WRITTEN_IN)
        self.assertEqual(body.count(then), 1)
        body = body.replace(then, fingerprints(folder, folder))
        checkpoint.write_bytes(body + hashlib.sha256(body).digest())

        cut = ["cut", "--dataset", "graph", "--parts", "parts", "--json", "-n", 3, *flags]
        resumed = gangway(*cut, "--checkpoint", name, "--events", "events", cwd=folder)
        events = map(json.loads, (folder / "events").read_text().splitlines())
        self.assertEqual(next(event for event in events if event["event"] == "generation_ready")["commit"], 4)
        self.assertEqual(json.loads(resumed), json.loads(gangway(*cut, cwd=folder)))

    def test_a_cut_resumes(self):
        self.check("half")

    def test_a_cut_with_halos_resumes(self):
        self.check("half_with_halos", "--halos")


if __name__ == "__main__":
    unittest.main()
