"""Arrays and tables as NumPy and pyarrow write them. It runs in the Python at $GANGWAY_DGL_PREFIX, which has both."""

import os
import sys
import unittest
from pathlib import Path

from imported import GANGWAY, ImportCase

try:
    import numpy as np
    import pyarrow as pa
    import pyarrow.parquet as pq
except ImportError:
    python = Path(os.environ.get("GANGWAY_DGL_PREFIX", "/nonexistent")) / "bin/python"
    if python.exists() and python.resolve() != Path(sys.executable).resolve():
        os.execv(python, [python, "-B", *sys.argv])
    print("SKIPPED: needs NumPy and pyarrow (GANGWAY_DGL_PREFIX)")
    sys.exit(77)


class ArrayCase(ImportCase):
    def stored(self, name):
        return np.load(self.folder / f"d/node_data/_N/{name}.npy")


class Numpy(ArrayCase):
    def test_any_type_and_order_is_stored_in_the_order_of_the_nodes(self):
        generator = np.random.default_rng(1)
        ids = generator.permutation(9000) * 3 - 50
        np.save(self.folder / "ids.npy", ids)
        for dtype, shape, order in (("?", (), "C"), (">f8", (3,), "F"), ("<f2", (2, 3), "F"), ("u2", (4, 1, 2), "C")):
            array = np.asarray(generator.integers(0, 3, (len(ids), *shape)), dtype, order=order)
            np.save(self.folder / "x.npy", array)
            self.add("x.npy --node-type _N --ids ids.npy --feature x")
            self.assertEqual(self.stored("x").dtype, array.dtype.newbyteorder("<"))
            np.testing.assert_array_equal(self.stored("x"), array[np.argsort(ids)])

    def test_halves_convert_as_numpy_converts_them(self):
        halves = np.arange(2**16, dtype="u2").view("f2")
        floats = np.random.default_rng(2).standard_normal(2**16) * 10.0 ** np.linspace(-9, 4, 2**16)
        for source, dtype in ((halves, "float32"), (floats, "float16")):
            np.save(self.folder / "x.npy", source)
            self.add(f"x.npy --node-type _N --by-row --feature x:{dtype}")
            np.testing.assert_array_equal(self.stored("x"), source.astype(dtype))

    def test_savetxt_gives_edges_and_features(self):
        np.savetxt(self.folder / "e.txt", [[2, 1], [0, 2]])
        features = np.random.default_rng(3).standard_normal((3, 5)).astype("f4")
        np.savetxt(self.folder / "x.csv.gz", features, delimiter=",")
        self.add("e.txt")
        self.add("x.csv.gz --node-type _N --by-row --feature x")
        self.assertEqual(self.edges(), [(2, 1), (0, 2)])
        np.testing.assert_array_equal(self.stored("x"), features)


@unittest.skipUnless(GANGWAY.with_name("gangway-parquet").exists(), "needs Arrow (-DParquet_ROOT=PREFIX)")
class Parquet(ArrayCase):
    def table(self, name="t", **columns):
        (self.folder / name).parent.mkdir(exist_ok=True)
        pq.write_table(pa.table(columns), self.folder / name, row_group_size=2500, data_page_size=1000)
        return name

    def test_a_folder_of_parts_with_string_ids(self):
        edges = [(f"n{number % 977}", f"{number % 313}") for number in range(6000)]
        for part, some in enumerate((edges[:5000], [], edges[5000:])):
            sources, destinations = (pa.array([edge[end] for edge in some], pa.string()) for end in (0, 1))
            when = pa.array(range(len(some)), pa.timestamp("s"))
            self.table(f"e/part-{part}.parquet", when=when, dst=destinations, src=sources.dictionary_encode())
        self.add("e")
        self.assertEqual(self.edges(), edges)
        self.refused("e --feature when", '"when" holds Timestamp')

    def test_lists_columns_and_nulls(self):
        ids = np.random.default_rng(4).permutation(6000).astype("i4")
        vectors = np.arange(6000 * 3, dtype="f4").reshape(-1, 3)
        kinds = [("b", None, "a")[node % 3] for node in ids]
        self.table(id=ids, v=list(vectors), small=ids.astype("i1"), half=ids.astype("f2"), kind=kinds, odd=ids % 2 == 1)
        self.refused("t --node-type _N --label kind", "is null")
        self.add("t --node-type _N --feature v --feature small --feature half --feature both=small,v --mask odd")
        self.add("t --node-type _N --label kind --fill -1")
        nodes = np.arange(6000)
        np.testing.assert_array_equal(self.stored("v"), vectors[np.argsort(ids)])
        np.testing.assert_array_equal(self.stored("both"), np.column_stack([nodes.astype("i1"), self.stored("v")]))
        for name, expected in (("small", nodes.astype("i1")), ("half", nodes.astype("f2")), ("odd", nodes % 2 == 1)):
            np.testing.assert_array_equal(self.stored(name), expected, strict=True)
        np.testing.assert_array_equal(self.stored("kind"), np.array([1, -1, 0])[nodes % 3])

    def test_what_would_be_misread_is_refused(self):
        self.refused(self.table(user=[1], item=[2]), "--src", "--edge-type")
        self.refused(self.table(src=[1, None], dst=[2, 3]), "row 1 (from 0): the source ID is null")
        self.refused(self.table(src=pa.array([2**24 + 1.0], pa.float32()), dst=[2]), "does not fit int64")
        self.refused(self.table(src=["a\nb"], dst=["c"]), "a line end")
        self.refused(self.table(src=[[1, 2]], dst=[3]), "lists")
        for lists in ([[1], [2, 3]], [[1, 2], [3]], [[1, 2], [3], [4, 5, 6]]):
            self.refused(self.table(id=range(len(lists)), v=lists) + " --node-type _N --feature v", 'column "v" has')


if __name__ == "__main__":
    unittest.main()
