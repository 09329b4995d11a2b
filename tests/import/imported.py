"""Runs the command in a scratch folder, and reads the dataset `d` there with nothing but the standard library."""

import ast
import json
import os
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
GANGWAY = Path(os.environ.get("GANGWAY_BIN_DIR", ROOT / "build/bin")).resolve() / "gangway"
STRUCT_CODES = {"|b1": "?", "|i1": "b", "<i4": "i", "<i8": "q", "<f2": "e", "<f4": "f", "<f8": "d"}


def npy(descr, shape, values):
    header = f"{{'descr': '{descr}', 'fortran_order': False, 'shape': {shape}}}".ljust(117) + "\n"
    return b"\x93NUMPY\1\0\x76\0" + header.encode() + struct.pack(f"<{len(values)}{STRUCT_CODES[descr]}", *values)


def rows_of_npy(data):
    header = ast.literal_eval(data[10:128].decode())
    values = [value for (value,) in struct.iter_unpack("<" + STRUCT_CODES[header["descr"]], data[128:])]
    if len(header["shape"]) == 1:
        return header["descr"], values
    width = header["shape"][1]
    return header["descr"], [values[at : at + width] for at in range(0, len(values), width)]


class ImportCase(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write(self, name, content):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def gangway(self, line, status=0, stdin=b""):
        words = [GANGWAY, *line.split(), "--dataset", "d"]
        done = subprocess.run(words, cwd=self.folder, input=stdin, capture_output=True, timeout=120, check=False)
        self.assertEqual(done.returncode, status, f"{line}\n{done.stderr.decode()}")
        return (done.stderr if status else done.stdout).decode()

    def add(self, line, stdin=b""):
        self.gangway(f"import {line}", stdin=stdin)

    def refused(self, line, *causes):
        """Also checks that the dataset is as it was."""
        before = self.files()
        message = self.gangway(f"import {line}", status=1)
        for cause in causes:
            self.assertIn(cause, message)
        self.assertEqual(self.files(), before)

    def files(self):
        dataset = self.folder / "d"
        return {str(file.relative_to(dataset)): file.read_bytes() for file in dataset.rglob("*") if file.is_file()}

    def metadata(self):
        return json.loads(self.files()["metadata.json"])

    def ids(self, node_type="_N"):
        """The original ID of each node."""
        metadata = self.metadata()
        file = metadata.get("old_node_ids", {})
        file = file if isinstance(file, str) else file.get(node_type)
        count = metadata["num_nodes_per_type"][metadata["node_type"].index(node_type)]
        ids = self.files()[file].decode().split("\n")[:-1] if file else list(range(count))
        self.assertEqual(len(set(ids)), count)
        return ids if metadata.get("string_node_ids", {}).get(node_type) else list(map(int, ids))

    def edges(self, edge_type="_N:_E:_N"):
        """In original IDs."""
        metadata, files = self.metadata(), self.files()
        sources, destinations = map(self.ids, edge_type.split(":")[::2])
        rows = [line.split() for chunk in metadata["edges"][edge_type]["data"] for line in files[chunk].splitlines()]
        self.assertEqual(len(rows), metadata["num_edges_per_type"][metadata["edge_type"].index(edge_type)])
        return [(sources[int(source)], destinations[int(destination)]) for source, destination in rows]

    def feature(self, of_type, name, descr):
        """A list for an edge type, and a dictionary by original ID for a node type."""
        chunks = self.metadata()["edge_data" if ":" in of_type else "node_data"][of_type][name]["data"]
        arrays = [rows_of_npy(self.files()[chunk]) for chunk in chunks]
        self.assertEqual({found for found, _ in arrays}, {descr})
        rows = [row for _, array in arrays for row in array]
        return rows if ":" in of_type else dict(zip(self.ids(of_type), rows, strict=True))
