"""Compares the outputs of a dispatch with its dataset. Usage: check_partitions.py DATASET DGL_OUTPUT NPY_OUTPUT SERVED

SERVED is a DGL output with only the features of the types that no partition lacks.
The program needs a network and a /dev/shm of its own.
"""

import ctypes
import json
import multiprocessing
import os
import subprocess
import sys
from pathlib import Path

import dgl
import numpy as np
import torch
from numpy.testing import assert_array_equal

CLONE_NEWNS = 0x20000


class Dataset:
    def __init__(self, folder):
        metadata = json.loads((folder / "metadata.json").read_text())
        self.name = metadata["graph_name"]
        self.partitions = json.loads((folder / "parts/partition_meta.json").read_text())["num_parts"]
        self.owners = {name: np.loadtxt(folder / f"parts/{name}.txt", int) for name in metadata["node_type"]}
        self.edges = {
            name: np.concatenate([np.loadtxt(folder / chunk, int) for chunk in metadata["edges"][name]["data"]])
            for name in metadata["edge_type"]
        }
        self.features = {
            (owner, name): np.concatenate([np.load(folder / chunk) for chunk in feature["data"]])
            for owner, features in (metadata["node_data"] | metadata["edge_data"]).items()
            for name, feature in features.items()
        }
        self.node_types = list(self.owners)
        for name, rows in self.edges.items():
            self.owners[name] = self.owners[name.split(":")[2]][rows[:, 1]]
        # Each node's type and original ID, by shuffled ID.
        self.shuffled = np.array(
            [
                (number, node)
                for part in range(self.partitions)
                for number, name in enumerate(self.node_types)
                for node in self.owned(name, part)
            ]
        )

    def owned(self, name, part):
        return np.flatnonzero(self.owners[name] == part)

    def check_edges(self, name, rows, sources, destinations):
        """The ends are shuffled IDs."""
        for column, ends in enumerate((sources, destinations)):
            assert (self.shuffled[ends, 0] == self.node_types.index(name.split(":")[2 * column])).all()
            assert_array_equal(self.shuffled[ends, 1], self.edges[name][rows, column])
        return len(rows)

    def check_feature(self, key, rows, values):
        expected = self.features[key][rows]
        assert_array_equal(values, expected.astype(values.dtype) if expected.dtype == bool else expected, strict=True)


def check_npy(data, folder):
    config = json.loads((folder / "metadata.json").read_text())
    edges = 0
    for part in range(data.partitions):
        places = {name: folder / f"part{part}/nodes-{number}" for name, number in config["ntypes"].items()}
        places |= {name: folder / f"part{part}/edges-{number}" for name, number in config["etypes"].items()}
        for name, place in places.items():
            assert_array_equal(np.load(place / "ids.npy"), data.owned(name, part))
        for owner, name in data.features:
            values = np.load(places[owner] / f"features/{name}.npy")
            data.check_feature((owner, name), data.owned(owner, part), values)
        local = {
            name: np.concatenate([np.arange(*config["node_map"][name][part]), np.load(places[name] / "halo.npy")])
            for name in data.node_types
        }
        for name in data.edges:
            source, _, destination = name.split(":")
            indptr, indices, rows = (
                np.load(places[name] / f"{each}.npy") for each in ("indptr", "indices", "edge_rows")
            )
            assert_array_equal(np.sort(rows), np.arange(len(data.owned(name, part))))
            destinations = np.repeat(np.arange(len(indptr) - 1), np.diff(indptr))
            edges += data.check_edges(
                name, data.owned(name, part)[rows], local[source][indices], local[destination][destinations]
            )
    return edges


def check_partition(data, config, part):
    graph, node_features, edge_features, book, *_ = dgl.distributed.load_partition(str(config), part)
    ids, inner = graph.ndata[dgl.NID].numpy(), graph.ndata["inner_node"].numpy().astype(bool)
    sources, destinations = (ids[ends.numpy()] for ends in graph.edges(order="eid"))
    assert_array_equal(ids[inner], book.partid2nids(part))
    assert_array_equal(ids[~inner], np.setdiff1d(sources, ids[inner]))
    assert_array_equal(graph.ndata[dgl.NTYPE], data.shuffled[ids, 0])
    assert_array_equal(graph.edata[dgl.EID], book.partid2eids(part))
    assert graph.edata["inner_edge"].all()

    original = {}
    for file in ("orig_nids.dgl", "orig_eids.dgl"):
        original |= dgl.data.utils.load_tensors(str(config.parent / f"part{part}" / file))
    assert original.keys() == data.owners.keys()
    for name, rows in original.items():
        assert_array_equal(rows, data.owned(name, part))
    features = node_features | edge_features
    assert features.keys() == {"/".join(key) for key in data.features}
    for key in data.features:
        data.check_feature(key, data.owned(key[0], part), features["/".join(key)].numpy())
    edges = 0
    for number, name in enumerate(data.edges):
        of_type = graph.edata[dgl.ETYPE].numpy() == number
        edges += data.check_edges(name, data.owned(name, part), sources[of_type], destinations[of_type])
    return edges


def serve(config, part):
    if part > 0:  # Servers on one host would overwrite each other's features. The client shares the first one's.
        assert ctypes.CDLL(None).unshare(CLONE_NEWNS) == 0
        subprocess.run(["mount", "-t", "tmpfs", "tmpfs", "/dev/shm"], check=True)
    dgl.distributed.DistGraphServer(part, "servers", 1, 1, str(config), graph_format=["csc", "coo"]).start()


def check_dist_graph(data, config):
    dgl.distributed.initialize("servers")
    graph = dgl.distributed.DistGraph(data.name, part_config=str(config))
    original = {name: np.argsort(owners, kind="stable") for name, owners in data.owners.items()}
    served = [key for key in data.features if len(set(data.owners[key[0]])) == data.partitions]
    assert served
    for owner, name in served:
        view = graph.edges[tuple(owner.split(":"))] if ":" in owner else graph.nodes[owner]
        data.check_feature((owner, name), original[owner], view.data[name][torch.arange(len(original[owner]))].numpy())

    seeds = {name: torch.arange(graph.num_nodes(name)) for name in data.node_types}
    for fanout in (2, -1):
        sample, edges = graph.sample_neighbors(seeds, fanout), 0
        for name, stored in data.edges.items():
            source, _, destination = kind = tuple(name.split(":"))
            sources, destinations = sample.edges(etype=kind)
            rows = original[name][sample.edges[kind].data[dgl.EID]]
            assert_array_equal(original[source][sources], stored[rows, 0])
            assert_array_equal(original[destination][destinations], stored[rows, 1])
            edges += len(set(rows))
        assert edges > 0
    dgl.distributed.exit_client()
    return edges


def main(dataset, dgl_output, npy_output, served):
    data, config = Dataset(dataset), dgl_output / "metadata.json"
    os.environ["DGL_DIST_MODE"] = "distributed"
    Path("servers").write_text("".join(f"127.0.0.1 {30050 + part}\n" for part in range(data.partitions)))
    # Forked, since importing DGL again would take longer than all the rest.
    fork = multiprocessing.get_context("fork")
    servers = [
        fork.Process(target=serve, args=(served / config.name, part), daemon=True) for part in range(data.partitions)
    ]
    for server in servers:
        server.start()
    print(f"NumPy gave {check_npy(data, npy_output)} edges")
    print(f"load_partition gave {sum(check_partition(data, config, part) for part in range(data.partitions))} edges")
    print(f"DistGraph gave {check_dist_graph(data, served / config.name)} edges")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
