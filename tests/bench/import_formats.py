"""Times `gangway import` on each format, beside pyarrow reading the same file into memory on one thread.

Usage: import_formats.py GANGWAY [DIVISOR], which makes the graph that many times smaller. The figures are CPU time, so
they leave out the wait for the disk. An import also renumbers the nodes and writes a dataset, which pyarrow does not.
"""

import json
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

RUNS = 3


def write_csv(file, columns, delimiter=",", preamble=None):
    options = pa.csv.WriteOptions(include_header=False, delimiter=delimiter, quoting_style="none")
    with pa.output_stream(file) as stream:
        stream.write((preamble or delimiter.join(columns) + "\n").encode())
        pa.csv.write_csv(pa.table(columns), stream, options)


def read_csv(file, delimiter=",", skip=0):
    options = pa.csv.ReadOptions(use_threads=False, skip_rows=skip, autogenerate_column_names=skip > 0)
    return pa.csv.read_csv(file, options, pa.csv.ParseOptions(delimiter=delimiter))


def cases(folder, nodes, count):
    """Writes each file in turn, and yields its label, its path, import's flags and pyarrow's reader."""
    generator = np.random.default_rng(0)
    ends = generator.integers(0, nodes, (2, count))
    hashes = generator.integers(-(2**63), 2**63, nodes)
    names = pa.array([f"user{node}" for node in range(nodes)])
    plain = {"src": ends[0], "dst": ends[1]}
    for label, name, columns, flags in (
        ("csv", "e.csv", plain, []),
        ("csv, gzip", "e.csv.gz", plain, []),
        ("csv, zstd", "e.csv.zst", plain, []),
        ("csv, weights", "e.csv", {**plain, "w": ends[0] % 100}, ["--weight", "w"]),
        ("csv, 64-bit hashes", "e.csv", {"src": hashes[ends[0]], "dst": hashes[ends[1]]}, []),
        ("csv, strings", "e.csv", {"src": names.take(ends[0]), "dst": names.take(ends[1])}, []),
    ):
        write_csv(folder / name, columns)
        yield label, folder / name, flags, read_csv
    banner = f"%%MatrixMarket matrix coordinate pattern general\n{nodes} {nodes} {count}\n"
    write_csv(folder / "e.mtx", {"i": ends[0] + 1, "j": ends[1] + 1}, " ", banner)
    yield "Matrix Market", folder / "e.mtx", [], lambda file: read_csv(file, " ", skip=2)
    np.save(folder / "e.npy", ends)
    yield ".npy", folder / "e.npy", [], None
    pa.parquet.write_table(pa.table(plain), folder / "e.parquet")
    yield "Parquet", folder / "e.parquet", [], lambda file: pa.parquet.read_table(file, use_threads=False)
    features = {f"x{column}": generator.standard_normal(nodes, "f4") for column in range(16)}
    write_csv(folder / "n.csv", {"id": generator.permutation(nodes), **features})
    yield "csv, 16 floats a node", folder / "n.csv", ["--node-type", "_N", "--feature", "x=2-"], read_csv


def time_import(command, dataset):
    shutil.rmtree(dataset, ignore_errors=True)
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([*command, "--dataset", dataset], check=True, stderr=subprocess.DEVNULL, timeout=600)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main(gangway, divisor):
    nodes, count = 500_000 // divisor, 5_000_000 // divisor
    print("version", "pyarrow", pa.__version__, sep="\t")
    with tempfile.TemporaryDirectory() as scratch:
        dataset = Path(scratch) / "d"
        for label, file, flags, read in cases(Path(scratch), nodes, count):
            if label == "Parquet" and not gangway.with_name("gangway-parquet").exists():
                continue
            seconds = {}
            for _ in range(RUNS):
                seconds.setdefault("Gangway", []).append(time_import([gangway, "import", file, *flags], dataset))
                if read:
                    start = time.process_time()
                    table = read(file)
                    seconds.setdefault("pyarrow", []).append(time.process_time() - start)
                if read and "src" in table.column_names:
                    pa.chunked_array(table["src"].chunks + table["dst"].chunks).dictionary_encode()
                    seconds.setdefault("pyarrow, numbering the IDs too", []).append(time.process_time() - start)
            metadata = json.loads((dataset / "metadata.json").read_text())
            if (metadata["num_edges_per_type"] or metadata["num_nodes_per_type"]) not in ([count], [nodes]):
                sys.exit(f"the import of {label} lost rows")
            for who, times in seconds.items():
                print("figure", "import", f"File={label}", who, f"{min(times) * 1e3:.6g}", "ms", sep="\t", flush=True)


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) == 3 else 1)
