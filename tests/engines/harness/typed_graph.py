"""A small dataset of several types with features, and a partitioning in which some partitions lack some types."""

import hashlib
import json
import math
import random
import struct

CODES = {"<f4": "f", "<f2": "e", "<f8": "d", "<i8": "q", "<i2": "h", "|b1": "?"}


def write_npy(file, descr, shape, values):
    header = str({"descr": descr, "fortran_order": False, "shape": shape}).ljust(117).encode() + b"\n"
    body = struct.pack(f"<{len(values)}{CODES[descr]}", *values)
    file.write_bytes(b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header + body)


def files_in(folder):
    """A digest of each file under a folder, hidden ones too, by relative path."""
    files = (file for file in folder.rglob("*") if file.is_file())
    return {str(file.relative_to(folder)): hashlib.sha256(file.read_bytes()).hexdigest() for file in files}


class TypedGraph:
    PARTITIONS = 4
    CHUNKS = 3
    NODES = (("user", 400), ("item", 250), ("shop", 7))
    EDGES = (
        ("user:follows:user", 2500),
        ("user:buys:item", 3000),
        ("item:sold_by:shop", 300),
        ("shop:ships:user", 200),
    )
    FEATURES = (
        ("user", "feat", "<f4", (5,)),
        ("user", "train_mask", "|b1", ()),
        ("item", "image", "<f2", (2, 3)),
        ("item", "label", "<i8", ()),
        ("shop", "place", "<f8", (2,)),
        ("user:follows:user", "since", "<i8", ()),
        ("user:buys:item", "stars", "<i2", ()),
        ("item:sold_by:shop", "price", "<f4", (1,)),
    )

    def __init__(self, folder):
        self.folder = folder
        self.parts = folder / "parts"
        self.flags = ["--dataset", folder, "--parts", self.parts]
        self.parts.mkdir(parents=True)
        draw = random.Random(0).randrange
        counts = dict(self.NODES + self.EDGES)
        metadata = {"graph_name": "market", "edges": {}, "node_data": {}, "edge_data": {}}
        metadata["node_type"], metadata["num_nodes_per_type"] = zip(*self.NODES, strict=True)
        metadata["edge_type"], metadata["num_edges_per_type"] = zip(*self.EDGES, strict=True)

        for name, count in self.EDGES:
            source, relation, destination = name.split(":")
            rows = [f"{draw(counts[source])} {draw(counts[destination])}\n" for _ in range(count)]
            chunks = [f"{relation}-{chunk}.csv" for chunk in range(self.CHUNKS)]
            for chunk, file in enumerate(chunks):
                (folder / file).write_text("".join(rows[chunk :: self.CHUNKS]))
            metadata["edges"][name] = {"format": {"name": "csv", "delimiter": " "}, "data": chunks}

        for owner, name, descr, shape in self.FEATURES:
            chunks = {f"{name}-0.npy": counts[owner] // 3, f"{name}-1.npy": counts[owner] - counts[owner] // 3}
            for file, rows in chunks.items():
                values = [draw(2 if descr == "|b1" else 2000) for _ in range(rows * math.prod(shape))]
                write_npy(folder / file, descr, (rows, *shape), values)
            features = metadata["edge_data" if ":" in owner else "node_data"].setdefault(owner, {})
            features[name] = {"format": {"name": "numpy"}, "data": list(chunks)}
        (folder / "metadata.json").write_text(json.dumps(metadata))
        self.repartition(seed=0)

    def repartition(self, seed):
        choose = random.Random(seed).choice
        owners = {"user": (0, 1, 2, 3), "item": (0, 2, 3), "shop": (1, 2)}
        (self.parts / "partition_meta.json").write_text(json.dumps({"num_parts": self.PARTITIONS}))
        for name, count in self.NODES:
            (self.parts / f"{name}.txt").write_text("".join(f"{choose(owners[name])}\n" for _ in range(count)))
