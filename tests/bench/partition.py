"""Runs `gangway partition` beside gpmetis and ParMETIS. Usage: partition.py GANGWAY [PART...] [--graphs FOLDER]

The parts are `real`, on the METIS files (.graph or .graph.xz) in the folder; `constraints`, on the same files with a
training mask and edges balanced too; `generated`, on two graphs of 10 million edges; and `scale`, on 100 million, which
needs 6 GB of memory. It needs NumPy and gpmetis. GANGWAY_PARMETIS_PREFIX names an installation of ParMETIS with its
mpirun. figures.hpp describes what it prints.
"""

import argparse
import json
import lzma
import os
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np

WORKERS, SLACK, SEEDS, STRUCTURES = 2, 0.03, (1, 2), ("geometric", "communities")

# A process starts with its parent's peak memory, so the parent of the command must be small.
MEASURE = """import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.spawnvp(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)
print("", time.perf_counter() - start, usage.ru_maxrss)
sys.exit(status != 0)"""


def run(*command):
    done = subprocess.run([*map(str, command)], capture_output=True, text=True, timeout=1800, check=False)
    if done.returncode != 0:
        raise RuntimeError(f"{' '.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def measure(*command):
    """Seconds, and the peak bytes of the largest process."""
    seconds, kib = run(sys.executable, "-IS", "-c", MEASURE, *command).split()[-2:]
    return float(seconds), 1024 * int(kib)


def figure(table, labels, who, value, unit, *target):
    print("figure", table, labels, who, f"{value:.6g}", unit, *target, sep="\t", flush=True)


class Graph:
    """An unweighted METIS file, the dataset that it was imported as, and its arcs for counting cuts."""

    def __init__(self, gangway, file):
        self.gangway, self.file, self.name, self.dataset = gangway, file, file.stem, file.with_suffix("")
        run(gangway, "import", file, "--dataset", self.dataset)
        header, *rows = (line for line in file.read_text().split("\n") if not line.startswith("%"))
        self.rows = rows[: int(header.split()[0])]
        self.degrees = np.array([len(row.split()) for row in self.rows])
        self.sources = np.repeat(np.arange(len(self.rows), dtype=np.int32), self.degrees)
        self.targets = np.fromstring(" ".join(self.rows), dtype=np.int32, sep=" ") - 1
        self.edges = len(self.targets) // 2
        self.loads = [np.ones(len(self.rows))]

    def add_mask_and_edges(self):
        """Returns the flags that balance them. The METIS file gets the same constraints, as vertex weights."""
        mask = np.random.default_rng(0).random(len(self.rows)) < 0.1
        self.loads = [mask, ~mask, self.degrees]
        np.save(self.dataset / "train.npy", mask)
        metadata = json.loads((self.dataset / "metadata.json").read_text())
        feature = {"format": {"name": "numpy"}, "data": ["train.npy"]}
        metadata["node_data"] = {metadata["node_type"][0]: {"train": feature}}
        (self.dataset / "metadata.json").write_text(json.dumps(metadata))
        lines = (f"{a:d} {b:d} {c} {row}\n" for a, b, c, row in zip(*self.loads, self.rows, strict=True))
        self.file.write_text(f"{len(self.rows)} {self.edges} 010 3\n{''.join(lines)}")
        return ["--balance", "train,edges"]

    def score(self, file, k):
        """The cut, and the largest partition over the mean in the worst constraint."""
        parts = np.loadtxt(file, dtype=np.int32)
        if len(parts) != len(self.rows) or parts.max() >= k:
            sys.exit(f"WRONG ANSWER in {file}")
        cut = np.count_nonzero(parts[self.sources] != parts[self.targets]) // 2
        return cut, max(np.bincount(parts, load).max() * k / load.sum() for load in self.loads)

    def contenders(self, k, seed, flags):
        """Each one's name, command and output."""
        out = self.dataset.parent / "parts"
        ours = ["partition", "--dataset", self.dataset, "--parts", out, "-k", k, "--seed", seed, "-n", WORKERS, *flags]
        yield "Gangway", [self.gangway, *ours], out / "_N.txt"
        theirs = ["gpmetis", f"-ufactor={round(1000 * SLACK)}", f"-seed={seed}", self.file, k]
        yield "METIS", theirs, f"{self.file}.part.{k}"
        if (prefix := os.environ.get("GANGWAY_PARMETIS_PREFIX")) and not flags:  # Its program always allows 5%.
            mpirun = [f"{prefix}/bin/mpirun", "--allow-run-as-root", "--oversubscribe", "-n", WORKERS]
            yield "ParMETIS", [*mpirun, f"{prefix}/bin/parmetis", self.file, 1, k, 1, 1, 0, seed], f"{self.file}.part"


def compare(table, graphs, sizes, cut_target, time_target, constrained=False):
    ratios = defaultdict(list)
    for graph in graphs:
        flags = graph.add_mask_and_edges() if constrained else []
        for k in sizes:
            runs = defaultdict(list)
            for seed in SEEDS:
                for who, command, output in graph.contenders(k, seed, flags):
                    seconds, memory = measure(*command)
                    runs[who].append((seconds, memory, *graph.score(output, k)))
            means = {who: np.mean(each, axis=0) for who, each in runs.items()}
            labels = f"Graph={graph.name};k={k};Cost="
            for who, (seconds, _, cut, _) in means.items():
                figure(table, labels + "cut", who, cut, "edges", *([1.2] if who == "METIS" else []))
                figure(table, labels + "time", who, seconds, "s")
                worst = max(each[3] for each in runs[who])
                figure(table, labels + "balance", who, worst, "x", *([1 + SLACK] if who == "Gangway" else []))
                ratios["cut", who].append(cut / means["METIS"][2])
                ratios["time", who].append(seconds / means["METIS"][0])
            if table == "partition-generated":
                figure(table, labels + "memory", "Gangway", WORKERS * means["Gangway"][1] / graph.edges, "B/edge", 40)
                figure(table, labels + "memory", "METIS", means["METIS"][1] / graph.edges, "B/edge")
    for (cost, who), each in ratios.items():
        target = {"cut": cut_target, "time": time_target}[cost] if who == "METIS" else None
        labels = f"Graph=Geometric mean over METIS;k=all;Cost={cost}"
        figure(table, labels, who, statistics.geometric_mean(each), "x", *([target] if target else []))


def generate(gangway, folder, structure, edges):
    run(gangway, "generate", "--dataset", folder, "--structure", structure, "--nodes", edges // 10, "--edges", edges)


def generated_graphs(gangway, scratch):
    """As METIS files, which may have no loops and no repeats."""
    for structure in STRUCTURES:
        generate(gangway, scratch / "generated", structure, 10**7)
        text = "".join(chunk.read_text() for chunk in (scratch / "generated/edges").iterdir())
        ends = np.fromstring(text, dtype=np.int64, sep=" ").reshape(-1, 2)
        ends = ends[ends[:, 0] != ends[:, 1]]
        arcs = np.unique(np.concatenate([ends[:, 0] << 32 | ends[:, 1], ends[:, 1] << 32 | ends[:, 0]]))
        rows = np.split((arcs & 0xFFFFFFFF) + 1, np.searchsorted(arcs >> 32, np.arange(1, 10**6)))
        file = scratch / f"{structure}.graph"
        file.write_text(
            f"{10**6} {len(arcs) // 2}\n" + "".join(" ".join(map(str, row.tolist())) + "\n" for row in rows)
        )
        yield Graph(gangway, file)


def real_graphs(gangway, folder, scratch):
    files = sorted([*folder.glob("*.graph"), *folder.glob("*.graph.xz")]) if folder else []
    if not files:
        print("skipped: --graphs names no folder with METIS files", file=sys.stderr)
    for file in files:
        copy = scratch / file.name.removesuffix(".xz")
        copy.write_bytes(lzma.decompress(file.read_bytes()) if file.suffix == ".xz" else file.read_bytes())
        yield Graph(gangway, copy)


def scale(gangway, scratch):
    command = [gangway, "partition", "--dataset", scratch / "generated", "--parts", scratch / "parts", "-k", 64, "-n"]
    for structure in STRUCTURES:
        labels = f"Graph={structure}, 100 M edges;Cost="
        generate(gangway, scratch / "generated", structure, 10**7)
        tenth, _ = measure(*command, 2)
        generate(gangway, scratch / "generated", structure, 10**8)
        seconds, memory = measure(*command, 2)
        figure("partition-scale", labels + "time", "Gangway", seconds, "s")
        figure("partition-scale", labels + "time", "A tenth of the graph", tenth, "s", 12)
        figure("partition-scale", labels + "largest of 4 workers", "Gangway", measure(*command, 4)[1] / 2**20, "MiB")
        figure("partition-scale", labels + "largest of 4 workers", "Of 2 workers", memory / 2**20, "MiB", 1 / 1.6)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gangway")
    parser.add_argument("parts", nargs="*", default=["real", "constraints", "generated", "scale"])
    parser.add_argument("--graphs", type=Path)
    given = parser.parse_args()
    parts = {
        "real": lambda at: compare("partition-real", real_graphs(given.gangway, given.graphs, at), (8, 64), 0.96, 1),
        "constraints": lambda at: compare(
            "partition-constraints", real_graphs(given.gangway, given.graphs, at), (8,), 1, None, constrained=True
        ),
        "generated": lambda at: compare("partition-generated", generated_graphs(given.gangway, at), (8, 64), 1, 0.5),
        "scale": lambda at: scale(given.gangway, at),
    }
    for part in given.parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[part](Path(scratch))


if __name__ == "__main__":
    main()
