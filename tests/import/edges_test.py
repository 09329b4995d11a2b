"""Files of edges as they are published give the right graph, or a refusal that names the flag which settles them."""

import bz2
import gzip
import io
import json
import lzma
import random
import shutil
import subprocess
import tarfile
import unittest
import zipfile

from imported import ImportCase, npy


def zipped(**members):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as writer:
        writer.writestr("__MACOSX/._e.txt", "\0")
        for name, content in members.items():
            writer.writestr(name, content)
    return archive.getvalue()


def tarred(content):
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w:gz") as writer:
        member = tarfile.TarInfo("graph/e")
        member.size = len(content)
        writer.addfile(member, io.BytesIO(content))
    return archive.getvalue()


class Columns(ImportCase):
    def test_names_that_leave_no_doubt_choose_the_columns(self):
        for text in (
            "edge_id,src,dst\n0,7,8\n1,8,9\n",
            "Target;Source\n8;7\n9;8\n",
            ',from_id,to_id,note\n0,7,8,"a, ""b""\nc"\n1,8,9,\n',
            ":END_ID\t:START_ID\n8\t7\n9\t8\n",
            "# dst src\n8 7\n9 8\n",
            "src,dst\n7,8\nsrc,dst\n8,9\n",
        ):
            with self.subTest(text):
                self.add(self.write("e.csv", text))
                self.assertEqual(self.edges(), [(7, 8), (8, 9)])

    def test_doubt_is_refused_with_the_flag_that_settles_it(self):
        for content, flags, edges in (
            ("0,1\n5,6\n", "--header", [(5, 6)]),
            ("0,1\n5,6\n", "--no-header", [(0, 1), (5, 6)]),
            ("a,b\n5,6\n", "--header", [(5, 6)]),
            ("ana bo\nbo cy\n", "--no-header", [("ana", "bo"), ("bo", "cy")]),
            ("0 70 71\n1 71 72\n", "--src 2 --dst 3", [(70, 71), (71, 72)]),
            ("when,who,whom\n9,1,2\n", "--src who --dst whom", [(1, 2)]),
            ("src,dst\n1,2\n2,x7\n", "--string-ids", [("1", "2"), ("2", "x7")]),
            ("src,dst\nl,2\n2,3\n", "--string-ids", [("l", "2"), ("2", "3")]),
            ("src,dst\na,b\n#c,d\n", "--string-ids", [("a", "b"), ("#c", "d")]),
            (f"1 2\n1 {2**64 - 1}\n", "--string-ids", [("1", "2"), ("1", str(2**64 - 1))]),
            (npy("<i8", (2, 2), [1, 2, 3, 4]), "--src 1 --dst 2", [(1, 2), (3, 4)]),
            (npy("<i8", (2, 2), [1, 2, 3, 4]), "--format edge-index", [(1, 3), (2, 4)]),
        ):
            with self.subTest(content=content, flags=flags):
                self.refused(self.write("e", content), flags.split()[0])
                self.add(f"e {flags}")
                self.assertEqual(self.edges(), edges)

    def test_a_damaged_first_row_is_not_a_header(self):
        self.refused(self.write("e", "l0 2O\n20 30\n"), "e:1", "--header")
        self.refused("e --no-header", "e:2", "--string-ids")

    def test_a_row_that_starts_like_a_comment_is_not_dropped(self):
        self.refused(self.write("e", "colour,src,dst\nred,1,2\n#fff,2,3\n"), "e:3", "quote")
        self.add(self.write("e", 'colour,src,dst\nred,1,2\n# A comment\n"#fff",2,3\n'))
        self.assertEqual(self.edges(), [(1, 2), (2, 3)])

    def test_two_kinds_of_id_need_an_edge_type(self):
        self.write("r.csv", "userId,movieId,rating\n1,1,4.0\n1,2,3.5\n2,1,5.0\n")
        self.refused("r.csv", "--edge-type")
        self.refused("r.csv --header", "--edge-type")
        self.add("r.csv --edge-type movie:rated_by:user")
        self.assertEqual(self.metadata()["num_nodes_per_type"], [2, 2])
        self.assertEqual(self.edges("movie:rated_by:user"), [(1, 1), (2, 1), (1, 2)])


class Ids(ImportCase):
    def test_signed_hashes_and_strings_come_back_as_they_were(self):
        generator = random.Random(1)
        hashes = [-(2**63), 2**63 - 1] + [generator.getrandbits(64) - 2**63 for _ in range(3000)]
        strings = ["café", 'a "b", c'] + [f"https://example.org/{number:x}" for number in hashes]
        for ids in (hashes, strings):
            edges = [tuple(ids[:2])] + [tuple(generator.sample(ids, 2)) for _ in range(20_000)]
            quoted = (",".join('"' + str(end).replace('"', '""') + '"' for end in edge) for edge in edges)
            self.add(self.write("e.csv", "src,dst\n" + "\n".join(quoted)))
            self.assertEqual(self.edges(), edges)
            self.assertEqual(self.ids(), sorted({end for edge in edges for end in edge}))

    def test_a_float_is_an_id_only_if_it_has_every_digit(self):
        self.add(self.write("e", f"{0:.18e} {123456789012:.18e}\n3.0 4\n"))
        self.assertEqual(self.edges(), [(0, 123456789012), (3, 4)])
        for cell in ("1.23457E+11", "1.000", "2.5", f"{2**60:.18e}", "NaN", "TRUE"):
            self.refused(self.write("e", f"1 2\n3 {cell}\n"), "e:2", cell)


class DeclaredSizes(ImportCase):
    def test_matrix_market_keeps_isolated_nodes_symmetry_and_values(self):
        self.add(self.write("m", "%%MatrixMarket matrix coordinate real symmetric\n% a\n6 6 2\n2 1 .5\n5 2 -1e3\n"))
        self.assertEqual((len(self.ids()), self.edges()), (6, [(1, 0), (4, 1)]))
        self.assertTrue(self.metadata()["undirected"])
        self.assertEqual(self.feature("_N:_E:_N", "value", "<f8"), [0.5, -1000])

    def test_a_rectangular_matrix_has_two_node_types(self):
        self.refused(self.write("m", "%%MatrixMarket matrix coordinate pattern general\n2 5 1\n2 4\n"), "--edge-type")
        self.add("m --edge-type row:has:column")
        self.assertEqual((self.metadata()["num_nodes_per_type"], self.edges("row:has:column")), ([2, 5], [(1, 3)]))

    def test_a_file_is_held_to_its_header(self):
        banner = "%%MatrixMarket matrix coordinate pattern symmetric\n"
        for text, cause in (
            (banner + "3 3 2\n2 1\n", "declares 2 entries, but the file holds 1"),
            (banner + "3 3 1\n4 1\n", "e:3: source ID 4 is out of range: they run from 1 to 3"),
            (banner + "3 3 1\n1 0\n", "e:3: destination ID 0 is out of range"),
            (banner + "3 3 2\n2 1\n1 2\n", "entries in both"),
            (banner.replace("coordinate", "array") + "2 2\n1\n", "coordinate"),
            ("# Nodes: 3 Edges: 3\n1\t2\n2\t3\n", "declares 3 edges, but holds 2"),
            ("# Nodes: 4 Edges: 2\n1\t2\n2\t3\n", "declares 4 nodes, but its edges have 3"),
        ):
            self.refused(self.write("e", text), cause)
        self.add("e --nodes 4")
        self.assertEqual(self.ids(), [0, 1, 2, 3])


class Packing(ImportCase):
    def setUp(self):
        super().setUp()
        self.packers = [gzip.compress, bz2.compress, lzma.compress, tarred, lambda data: zipped(e=gzip.compress(data))]
        if shutil.which("zstd"):
            self.packers.append(lambda data: subprocess.run("zstd", input=data, capture_output=True, check=True).stdout)

    def test_every_packing_reads_as_the_plain_file_and_a_truncated_one_is_refused(self):
        edges = [(node, node * 7919 % 10007) for node in range(30_000)]
        for pack in self.packers:
            packed = pack("".join(f"{source} {destination}\n" for source, destination in edges).encode())
            self.add("-", stdin=packed)
            self.assertEqual(self.edges(), edges)
            self.refused(self.write("e", packed[: len(packed) // 2]), "e cannot be unpacked")

    def test_a_flipped_bit_in_gzip_is_refused(self):
        stored = gzip.compress(b"10 20\n20 30\n", compresslevel=0)
        self.refused(self.write("e.gz", stored.replace(b"30", b"31")), "checksum")
        self.add(self.write("e.gz", stored + gzip.compress(b"30 40\n")))
        self.assertEqual(self.edges(), [(10, 20), (20, 30), (30, 40)])

    def test_the_name_within_tells_a_metis_graph(self):
        self.add(self.write("g.graph.gz", gzip.compress(b"3 1\n3\n\n1\n")))
        self.assertEqual((self.metadata()["graph_name"], self.edges()), ("g", [(0, 2)]))

    def test_parts_are_read_in_order_each_by_its_own_header(self):
        parts = {"part-2.csv": "src,dst\na,b\n", "part-3.csv": "", "part-10.csv": "dst,src\nc,b\n"}
        for name, text in {"part-1.csv": "src,dst\n", "_SUCCESS": "", ".part-2.csv.crc": "\0", **parts}.items():
            self.write(f"e/{name}", text)
        for given in ("e", "e/part-2.csv e/part-10.csv", self.write("e.zip", zipped(**parts))):
            self.add(given)
            self.assertEqual(self.edges(), [("a", "b"), ("b", "c")])
        self.write("e/_temporary/0", "")
        self.refused("e", "unfinished")

    def test_lists_may_be_packed_or_arrays(self):
        self.add(self.write("e", "0 1\n1 2\n") + " --nodes 3")
        for parts, ids in (
            (gzip.compress(b"part\n0\n1\n1\n"), zipped(ids="node_id\n2\n0\n")),
            (npy("|i1", (3,), [0, 1, 1]), lzma.compress(npy("<i8", (2,), [2, 0]))),
        ):
            lookup = f"lookup -n 2 --parts {self.write('p', parts)} --ids {self.write('ids', ids)}"
            self.assertEqual(self.gangway(lookup), "1\n0\n")

    def test_a_partition_file_with_no_partition_0_needs_a_flag(self):
        self.add(self.write("e", "0 1\n1 2\n2 3\n"))
        cut = "cut -n 1 --json --parts " + self.write("p", "1\n1\n2\n2\n")
        self.assertIn("--parts-from", self.gangway(cut, status=1))
        for first, nodes in ((1, [2, 2]), (0, [0, 2, 2])):
            self.assertEqual(json.loads(self.gangway(f"{cut} --parts-from {first}"))["nodes_per_part"], nodes)


if __name__ == "__main__":
    unittest.main()
