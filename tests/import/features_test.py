"""A dataset is built up by several imports, and none of them loses what is there."""

import json
import random
import shutil
import unittest

from imported import ROOT, ImportCase, npy


class Shop(ImportCase):
    def setUp(self):
        super().setUp()
        self.write("buys.csv", "user,item,price,count\nbo,30,1.5,2\nana,10,2.5,1\nbo,10,4,7\n")
        self.add("buys.csv --edge-type user:buys:item --feature price --weight count --reverse")

    def test_reverse_edges_share_the_features_even_of_later_imports(self):
        self.add(
            self.write("seen.npy", npy("|b1", (3,), [1, 0, 1])) + " --edge-type user:buys:item --by-row --mask seen"
        )
        self.assertEqual(self.edges("item:rev_buys:user"), [(30, "bo"), (10, "ana"), (10, "bo")])
        for edge_type in ("user:buys:item", "item:rev_buys:user"):
            self.assertEqual(self.feature(edge_type, "price", "<f4"), [1.5, 2.5, 4])
            self.assertEqual(self.feature(edge_type, "metis_weight", "<i4"), [2, 1, 7])
            self.assertEqual(self.feature(edge_type, "seen", "|b1"), [True, False, True])
        self.refused(self.write("few", "1\n2\n") + " --edge-type user:buys:item --by-row --feature x", "has 2 rows")

    def test_another_edge_type_adds_nodes_after_the_known_ones(self):
        self.add(
            self.write("f.csv", "src,dst,w\nbo,al,3\ncy,ana,4\n") + " --edge-type user:knows:user --reverse --weight w"
        )
        self.assertEqual(self.ids("user"), ["ana", "bo", "al", "cy"])
        self.assertEqual(self.edges("user:knows:user"), [("bo", "al"), ("cy", "ana"), ("al", "bo"), ("ana", "cy")])
        self.assertEqual(self.edges("user:buys:item"), [("bo", 30), ("ana", 10), ("bo", 10)])
        parts = self.write("p", "0\n1\n0\n0\n0\n1\n")
        self.assertEqual(json.loads(self.gangway(f"cut -n 1 --json --parts {parts}"))["cut_weight"], 2 * (7 + 3))

    def test_node_files_are_matched_by_original_id(self):
        self.write("users.csv", "id,a,b,kind,test\ncy,5,6,,1\nbo,1,2,pro,false\nana,3,4.5,new,True\n")
        self.refused("users.csv --node-type user --label kind", "users.csv:2", "is empty")
        self.add("users.csv --node-type user --feature x=2-3 --feature y=b,a:float16 --mask test")
        self.add("users.csv --node-type user --label kind --fill -1")
        self.add(self.write("train", "id\nbo\n") + " --node-type user --mask train")
        self.assertEqual(self.feature("user", "x", "<f4"), {"ana": [3, 4.5], "bo": [1, 2], "cy": [5, 6]})
        self.assertEqual(self.feature("user", "y", "<f2"), {"ana": [4.5, 3], "bo": [2, 1], "cy": [6, 5]})
        self.assertEqual(self.feature("user", "test", "|b1"), {"ana": True, "bo": False, "cy": True})
        self.assertEqual(self.feature("user", "train", "|b1"), {"ana": False, "bo": True, "cy": False})
        self.assertEqual(self.feature("user", "kind", "<i8"), {"ana": 0, "bo": 1, "cy": -1})
        self.assertEqual(self.files()["node_data/user/kind.classes.txt"], b"new\npro\n")

    def test_class_names_that_may_be_one_need_a_flag(self):
        for other in ("Red", "red.", "7"):
            line = self.write("n", f"id,y\n10,red\n30,{other}\n") + " --node-type item --label y"
            self.refused(line, "--exact-labels")
            self.add(line + " --exact-labels")
            self.assertEqual(set(self.feature("item", "y", "<i8").values()), {0, 1})

    def test_an_array_takes_its_ids_from_a_list(self):
        self.write("x.npy", npy("<f8", (2, 2), [1, 2, 3, 4]))
        self.refused("x.npy --node-type item --feature x", "--ids", "--by-row")
        self.refused("x.npy --node-type item --feature x --by-row", 'the ID "0"')
        self.refused("x.npy --node-type item --feature x --ids " + self.write("ids", "30\n"), "1 IDs", "2 rows")
        self.add("x.npy --node-type item --feature x --ids " + self.write("ids", "30\n10\n"))
        self.assertEqual(self.feature("item", "x", "<f8"), {30: [1, 2], 10: [3, 4]})

    def test_rows_that_do_not_match_the_nodes_are_refused(self):
        for rows, flags, cause in (
            ("10,1\n", "", "no row for 1 nodes of type 'item', the first with the ID \"30\""),
            ("10,1\n30,2\n10,3\n", "", "the same ID in rows 1 and 3"),
            ("10,1\n31,2\n", "--fill 0", 'the ID "31"'),
            ("10,1\n30,1700000001\n", "", "n:3"),
        ):
            self.refused(self.write("n", "id,v\n" + rows) + f" --node-type item --feature v {flags}", cause)
        self.add("n --node-type item --feature v:int64")
        self.assertEqual(self.feature("item", "v", "<i8"), {10: 1, 30: 1700000001})
        self.refused(self.write("e", "10 40\n") + " --edge-type item:like:item", '"40"', "the feature v")

    def test_importing_again_replaces_only_what_it_names(self):
        self.add(self.write("n", "id,w\n10,97\n30,1\n") + " --node-type item --weight w")
        before = self.files()
        self.refused("buys.csv --edge-type user:buys:item --weight count", "would erase its feature price")
        self.refused(self.write("e", "1 2\n"), "--edge-type")
        self.refused("e --edge-type a:b:a --undirected", "--reverse")
        again = "buys.csv --edge-type user:buys:item --feature price --weight count --reverse"
        self.refused(again, "has the edges user:buys:item already", "--overwrite")
        self.add(again + " --overwrite")
        self.assertEqual(self.files(), before)
        self.write("d/notes.txt", "mine")
        self.add("e --replace")
        self.assertEqual(set(self.files()), {"metadata.json", "edges-0.csv", "node_ids.txt", "notes.txt"})


class Additions(ImportCase):
    def test_what_a_user_added_by_hand_is_kept(self):
        self.add(self.write("e", "5 6\n6 7\n"))
        metadata = self.metadata()
        metadata["node_data"] = {"_N": {"feat": {"format": {"name": "numpy"}, "data": ["feat.npy"]}}}
        metadata["licence"] = {"name": "mine"}
        self.write("d/feat.npy", npy("<f4", (3,), [5, 6, 7]))
        self.write("d/metadata.json", json.dumps(metadata))
        self.add(self.write("e", "7 6\n") + " --overwrite")
        self.assertEqual((self.edges(), self.metadata()["licence"]), ([(7, 6)], {"name": "mine"}))
        self.assertEqual(self.feature("_N", "feat", "<f4"), {5: 5, 6: 6, 7: 7})
        self.refused(
            self.write("n", "id,feat\n5,1\n6,1\n7,1\n") + " --node-type _N --feature feat", "not from an import"
        )

    def test_the_datasets_of_the_release_can_be_added_to(self):
        for name, flags in (("edge_list", ""), ("metis", "--undirected"), ("npy", "--undirected")):
            shutil.rmtree(self.folder / "d", ignore_errors=True)
            shutil.copytree(ROOT / "tests/stored/release-0.1/datasets" / name, self.folder / "d")
            before, metadata, edges, ids = self.files(), self.metadata(), self.edges(), self.ids()
            self.add(self.write("e", f"{ids[1]} {ids[0]}\n") + f" --edge-type _N:also:_N {flags}")
            rows = "".join(f"{node},{node % 7}\n" for node in reversed(ids))
            self.add(self.write("n", "id,y\n" + rows) + " --node-type _N --label y")
            self.assertEqual((self.edges(), self.edges("_N:also:_N")), (edges, [(ids[1], ids[0])]))
            self.assertEqual(self.feature("_N", "y", "<i8"), {node: node % 7 for node in ids})
            self.assertEqual(self.metadata()["edge_data"], metadata["edge_data"])
            del before["metadata.json"]
            self.assertLessEqual(before.items(), self.files().items())

    def test_nodes_may_come_first_and_in_any_order(self):
        generator = random.Random(2)
        ids = generator.sample(range(10**12), 20_000)
        self.add(
            self.write("n", "".join(f"{node} {node % 1000} 1\n" for node in ids))
            + " --node-type _N --id 1 --feature x=2-"
        )
        for _ in range(2):
            self.add(self.write("e", f"{ids[5]} {ids[9]}\n") + " --overwrite")
        self.assertEqual(self.edges(), [(ids[5], ids[9])])
        self.assertEqual(self.feature("_N", "x", "<f4"), {node: [node % 1000, 1] for node in ids})

    def test_surplus_rows_add_nodes_only_when_counted(self):
        self.add(self.write("e.npy", npy("<i4", (2, 3), [0, 1, 2, 1, 2, 0])))
        self.refused(self.write("y", "0\n1\n1\n0\n") + " --node-type _N --by-row --label y", "--nodes")
        self.add("y --node-type _N --by-row --label y --nodes 4")
        self.assertEqual(self.feature("_N", "y", "<i8"), {0: 0, 1: 1, 2: 1, 3: 0})


class RowsByPosition(ImportCase):
    def test_a_row_of_missing_values_does_not_move_the_later_ones(self):
        self.add(self.write("e", "0 1\n1 2\n"))
        label = " --node-type _N --by-row --label y"
        self.refused(self.write("y", 'y\n1\n""\n2\n') + label, "y:3", "--fill")
        self.add("y --fill -1" + label)
        self.assertEqual(self.feature("_N", "y", "<i8"), {0: 1, 1: -1, 2: 2})
        self.add(self.write("x", "a,b\n1,2\n,\n3,4\n") + " --node-type _N --by-row --feature x=a,b --fill 0")
        self.assertEqual(self.feature("_N", "x", "<f4"), {0: [1, 2], 1: [0, 0], 2: [3, 4]})
        self.refused(self.write("y", "y\n1\n\n2\n") + label + " --fill -1", "2 rows for 3 nodes", "NA")


class PublishedEdges(ImportCase):
    def test_konect_says_which_columns_are_edges_and_whether_they_are_directed(self):
        for kind, undirected in (("sym", True), ("asym", False)):
            self.add(self.write("out.k", f"% {kind} positive\n1 2 7 1234567\n2 3 4 1234568\n") + " --replace")
            self.assertEqual(self.edges("_N:_E:_N"), [(1, 2), (2, 3)])
            self.assertEqual(json.loads(self.files()["metadata.json"]).get("undirected", False), undirected)

    def test_an_unknown_delimiter_is_named_as_the_cause(self):
        self.refused(self.write("ratings.dat", "1::1193::5::978300760\n"), "ratings.dat:1", "separates the cells")


if __name__ == "__main__":
    unittest.main()
