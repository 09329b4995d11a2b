"""Times `gangway dispatch` beside a copy of its output, and on ten times the graph. Usage: dispatch.py GANGWAY

It needs NumPy, and 9 GB under TMPDIR. figures.hpp describes what it prints.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

NODES, EDGES, FLOATS, PARTITIONS, WORKERS, BUDGET_MIB = 1_000_000, 10_000_000, 16, 4, 2, 512

# A process starts with its parent's peak memory, so the parent of the command must be small.
PEAK_MEMORY = """import os, sys
_, status, usage = os.wait4(os.spawnvp(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)
print(usage.ru_maxrss)
sys.exit(status != 0)"""


def run(*command):
    return subprocess.run([*map(str, command)], stdout=subprocess.PIPE, check=True, timeout=600).stdout


def timed(*command):
    """Seconds, and the output. Earlier writes are flushed first."""
    os.sync()
    start = time.perf_counter()
    output = run(*command)
    return time.perf_counter() - start, output


def make_graph(gangway, folder, scale):
    """Every float of a node is its ID."""
    run(gangway, "generate", "--dataset", folder, "--nodes", scale * NODES, "--edges", scale * EDGES)
    run(
        gangway,
        "partition",
        "--dataset",
        folder,
        "--parts",
        folder / "parts",
        "-k",
        PARTITIONS,
        "--seed",
        1,
        "--method",
        "random",
    )
    metadata = json.loads((folder / "metadata.json").read_text())
    metadata["node_data"] = {}
    for name, count in zip(metadata["node_type"], metadata["num_nodes_per_type"], strict=True):
        np.save(folder / f"{name}.npy", np.arange(count, dtype=np.float32).repeat(FLOATS).reshape(count, FLOATS))
        metadata["node_data"][name] = {"feat": {"format": {"name": "numpy"}, "data": [f"{name}.npy"]}}
    (folder / "metadata.json").write_text(json.dumps(metadata))
    flags = ["--dataset", folder, "--parts", folder / "parts", "-n", WORKERS]
    return flags, json.loads(run(gangway, "cut", *flags, "--halos", "--json"))


def is_right(out, form, cut):
    """Compares the sizes with those that `cut` counted, and the features with the original IDs."""
    for part in range(PARTITIONS):
        folder = out / f"part{part}"
        owned, halo, edges = (cut[f"{key}_per_part"][part] for key in ("nodes", "halo_nodes", "edges"))
        if form == "dgl":
            right = (folder / "graph.dgl").stat().st_size == 5228 + 13 * (owned + halo) + 29 * edges
        else:
            right = sum(np.load(file, mmap_mode="r")[-1] for file in folder.glob("*/indptr.npy")) == edges
            right &= sum(len(np.load(file, mmap_mode="r")) for file in folder.glob("*/halo.npy")) == halo
            for nodes in folder.glob("nodes-*"):
                right &= (
                    np.load(nodes / "features/feat.npy", mmap_mode="r")[:, -1] == np.load(nodes / "ids.npy")
                ).all()
        if not right:
            return False
    return True


def figure(labels, who, value, unit, *target):
    print("figure", "dispatch", labels, who, f"{value:.4g}", unit, *target, sep="\t", flush=True)


def main(gangway, folder):
    out, copy, base = folder / "out", folder / "copy", {}
    for scale, repeats in ((1, 3), (10, 1)):
        flags, cut = make_graph(gangway, folder / "graph", scale)
        for form in ("dgl", "npy"):
            dispatch = [gangway, "dispatch", *flags, "--out", out, "--format", form, "--memory", BUDGET_MIB]
            ours, copies, peak_kib = [], [], 0
            for _ in range(repeats):
                seconds, output = timed(sys.executable, "-IS", "-c", PEAK_MEMORY, *dispatch)
                ours.append(seconds)
                peak_kib = max(peak_kib, int(output))
                if not is_right(out, form, cut):
                    sys.exit(f"WRONG ANSWER in the {form} format")
                if scale == 1:
                    copies.append(timed("sh", "-c", 'cp -r --reflink=never "$0" "$1" && sync -f "$1"', out, copy)[0])
                    shutil.rmtree(copy)
                shutil.rmtree(out)
            labels = f"Format={form};Graph={scale} M nodes, {10 * scale} M edges;Cost="
            figure(labels + "time", "Gangway", min(ours), "s")
            if scale == 1:
                figure(labels + "time", "cp and sync", min(copies), "s", 4)
            else:
                figure(labels + "time", "A tenth of the graph", base[form], "s", 12)
            base[form] = min(ours)
            figure(labels + "peak memory of a worker", "Gangway", peak_kib / 1024, "MiB", BUDGET_MIB)
        shutil.rmtree(folder / "graph")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], Path(scratch))
