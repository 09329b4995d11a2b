#include <cstdint>
#include <filesystem>
#include <map>
#include <random>
#include <string>
#include <vector>

#include <gangway/graph/detail/import/renumbering.hpp>
#include <gangway/graph/feature_reader.hpp>
#include <gangway/graph/import.hpp>
#include <gangway/graph/metadata.hpp>
#include <gangway/graph/original_ids.hpp>

#include "graph/npy_bytes.hpp"
#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace gw = gangway;
using support::contents_of;
using support::error_of;
using support::npy_bytes;

namespace {

/// Writes bytes to a file of a given name, and imports that file.
struct import_fixture : support::scratch {
  std::string warnings;

  /// Returns the imported dataset as text: the number of nodes, a colon, and the edges.
  std::string run(std::string_view name, std::string_view bytes, gw::import_options options = {}) {
    options.on_warning = [&](std::string_view text) { warnings += text; };
    gw::import_dataset(write(name, bytes), *this / "new/set", options);
    const auto graph = gw::read_dataset(*this / "new/set");
    std::string text = fmt::format("{}: ", graph.nodes());
    for (const auto& chunk : graph.edge_types.at(0).chunks) text += contents_of(chunk);
    CHECK(std::ranges::count(text, '\n') == graph.edges());
    return text;
  }

  std::string rejection(std::string_view name, std::string_view bytes, const gw::import_options& options = {}) {
    const std::string message = error_of([&] { run(name, bytes, options); }).what();
    CHECK_FALSE(exists(*this / "new"));
    return message;
  }
};

}  // namespace

TEST_CASE("a METIS graph gives each edge once, whatever its line ends, comments and spacing") {
  const auto* text =
      GENERATE("4 2\n2 4\n1\n\n1\n", "4 2\r\n2 4\r\n1\r\n\r\n1", "4 2\r2 4\r1\r\r1\r",
               "\xEF\xBB\xBF% caf\xC3\xA9\n\n 4\t2 000\n%\n2  4 \n1 % one\n \n1\n\n\n", "4 2 1\n2 7 4 9\n1 7\n\n1 9\n",
               "4 2 111 2\n1 5 5 2 7 4 9\n\n1 5 5 1 7\n1 5 5\n1 5 5 1 9\n");
  CAPTURE(text);
  import_fixture fixture;
  CHECK(fixture.run("my.graph", text) == "4: 0 1\n0 3\n");
  CHECK(gw::read_dataset(fixture / "new/set").undirected);
}

TEST_CASE("an invalid METIS graph is reported with its line, and leaves no files") {
  const auto [text, cause] = GENERATE(table<std::string, std::string>({
      {"% nothing\n", "2: there is no header"},
      {"vertices edges\n", "1: the number of vertices should be a whole number"},
      {"2 1 2\n2\n1\n", "1: each digit of fmt should be 0 or 1"},
      {"2 1 0 3\n2\n1\n", "1: ncon counts a vertex's weights"},
      {"99999999999 1\n2\n1\n", "1: 99999999999 vertices and 1 edges cannot fit in 18 bytes"},
      {"2 1\n1\n0\n", "2: vertex 1 is its own neighbour"},
      {"2 1\n2\n0\n", "3: a neighbour should be a whole number from 1 to 2, but is \"0\""},
      {"2 1 1\n2 5\n1\n", "3: the line ends before the edge's weight"},
      {"2 1 1\n2 5\n1 6\n", "2: an edge of vertex 1 is not listed identically"},
      {"3 1\n\n% note\n3\n\n", "4: an edge of vertex 2 is not listed identically"},
      {"2 2\n2\n1\n", "1: the header declares 2 edges, but there are 1"},
      {"2 0\n2\n1\n", "1: the header declares 0 edges, but there are 1"},
      {"4 1\n2\n1", "3: the file ends before the last of its 4 vertices"},
      {"2 1\n2\n1\n1\n", "4: the header declares only 2 vertices"},
  }));
  CHECK_CONTAINS(import_fixture{}.rejection("g.graph", text), "g.graph:" + cause);
}

TEST_CASE("an edge list in any common layout is renumbered, and its original IDs are kept") {
  const auto* text =
      GENERATE("# Nodes: 3\n# From\tTo\n70\t5\n5\t900\n", "\xEF\xBB\xBF% sym\r\n\r\n 70  5 \r\n5 900",
               "70 5 {}\n5 900 {'weight': 2, 'k': 1}\n", "node_1,node_2\n70,5\n5,900\n", "70,\t5\n 5 ,\t900,\n",
               "70;5;0,5\n\"5\";\"900\";2\n", "70\t5\t\tx\n5\t900\t1\ty\n", "70, 5, 0.5, x\n5, 900, 1, y\n",
               "70,5,\n,,\n5,900,2.5\n", "70\t5 # a, b\n5 900\n", "sep=:\n70:5\n5:900\n");
  CAPTURE(text);
  import_fixture fixture;
  CHECK(fixture.run("e.txt", text) == "3: 1 0\n0 2\n");
  CHECK(contents_of(fixture / "new/set/node_ids.txt") == "5\n70\n900\n");
  CHECK(fixture.warnings.empty());
}

TEST_CASE("an invalid edge list is rejected, and leaves no files") {
  const auto [text, cause] = GENERATE(table<std::string, std::string>({
      {"", "e.txt holds no edges"},
      {"alice bob\nbob carol\n", "e.txt:1: \"alice bob\" may be a header"},
      {"1,2\n3,,9\n", "e.txt:2: expected 2 fields"},
      {"1\t2\n3\t\t9\n", "e.txt:2: expected 2 fields"},
      {"1\t2\t\n\t2\t5\n", "e.txt:2: the cell for the source ID is empty"},
      {"src,dst,w\n1,,7\n2,,8\n", "e.txt:2: the cell for the destination ID is empty"},
      {"1;;5;x\n1;2;5;x\n", "e.txt:1: \"1;;5;x\" may be a header, a row of strings or a damaged row"},
      {"1,2,,x\n3, ,9,y\n", "e.txt:2: the cell for the destination ID is empty"},
      {"1,2,.3\n1,000,2,3\n", "e.txt:2: expected 3 fields"},
      {"1 2 .3\n4 5\n", "e.txt:2: expected 3 fields"},
      {"1,000 2,000\n", "e.txt:1: \"1,000 2,000\" may be a header"},
      {",0,1\n0,5,6\n", "e.txt:1: \",0,1\" may be a header"},
      {"1,2\n#N/A,3\n", "e.txt:2: source ID \"#N/A\" is not a whole number"},
      {"1,2,a\n3,4,\"b\n5,6,c\n", "e.txt:2: a quote is not closed"},
      {"1,2,a\n3,4,\"b\"c\n", "e.txt:2: text follows a closing quote"},
      {"1 2\n" + std::string(5 << 20, '1'), "e.txt:2: the row is over the limit"},
      {"3 2\n2 3\n1\n1\n", "e.txt:3: expected 2 fields, as in the first row, but found \"1\" (no --format was given"},
      {"\x1F\x8B\x08", "e.txt is compressed"},
      {"\xFF\xFE\x31", "the text is UTF-16"},
      {"%%MatrixMarket matrix\n2 2 1\n1 2 1\n", "e.txt:1: Matrix Market starts with a line such as"},
  }));
  CHECK_CONTAINS(import_fixture{}.rejection("e.txt", text), cause);
}

TEST_CASE("a .npy file is imported in either shape and order") {
  const auto [order, shape, data] = GENERATE(table<std::string, std::string, std::string>({
      {"False", "(3, 2)", "\1\2\3\4\5\6"},
      {"True", "(3, 2)", "\1\3\5\2\4\6"},
      {"False", "(2, 3)", "\1\3\5\2\4\6"},
      {"True", "(2, 3)", "\1\2\3\4\5\6"},
  }));
  const auto bytes = npy_bytes("|i1", order, shape, data);
  import_fixture fixture;
  CHECK_CONTAINS(fixture.rejection("e", bytes, {.nodes = 6}), "row 2 (from 0): destination ID 6 is out of range");
  CHECK(fixture.run("e", bytes, {.renumber = true}) == "6: 0 1\n2 3\n4 5\n");
  CHECK(fixture.run("e", bytes) == "7: 1 2\n3 4\n5 6\n");
  CHECK_FALSE(exists(fixture / "new/set/node_ids.txt"));
  CHECK(fixture.warnings.empty());
}

TEST_CASE("a .npy file of another shape is refused, and one with sparse IDs gives a warning") {
  import_fixture fixture;
  CHECK_CONTAINS(fixture.rejection("e.npy", npy_bytes("|i1", "False", "(1, 3)", "abc")), "edges need (E, 2) or (2, E)");
  CHECK(fixture.run("e.npy", npy_bytes("|i1", "False", "(1, 2)", "\1\x63")) == "100: 1 99\n");
  CHECK_CONTAINS(fixture.warnings, "most nodes have no edge");
}

TEST_CASE("IDs of every length are written correctly") {
  std::string text;
  for (std::int64_t power = 1; power < gw::max_graph_size; power *= 10)
    text += fmt::format("{} {}\n", power - 1, power);
  std::mt19937_64 random{1};
  for (int edge = 0; edge < 20'000; ++edge) text += fmt::format("{} {}\n", edge, random() >> (36 + edge % 8));
  CHECK((import_fixture{}.run("e", text, {.nodes = gw::max_graph_size}) ==
         fmt::format("{}: {}", gw::max_graph_size, text)));
}

TEST_CASE("a quoted cell may span any number of blocks") {
  const std::string note = '"' + std::string(100'000, '\n') + "\"\"" + std::string(200'000, '\n') + '"';
  CHECK(import_fixture{}.run("e", fmt::format("src,n,dst\n0,{0},1\n1,{0},2\n", note)) == "3: 0 1\n1 2\n");
}

TEST_CASE("a feature is read across its chunks, which must agree and add up") {
  const support::scratch folder;
  const gw::dataset::feature feature{
      .name = "x",
      .chunks = {folder.write("a", npy_bytes("|i1", "True", "(2, 2)", "acbd")), folder.write("none", ""),
                 folder.write("b", npy_bytes("|i1", "False", "(1, 2)", "ef"))}};
  gw::feature_reader reader{feature, 3};
  CHECK(reader.type() == gw::element_type::int8);
  CHECK(reader.row_shape() == std::vector<std::int64_t>{2});
  std::string rows(4, ' ');
  reader.read(1, rows);
  CHECK(rows == "cdef");
  CHECK(error_of([&] { reader.read(2, rows); }).code() == gw::errc::out_of_range);
  CHECK_CONTAINS(error_of([&] { gw::feature_reader{feature, 4}; }).what(), "needs 4 rows, but its chunks hold 3");
  folder.write("b", npy_bytes("|u1", "False", "(1, 2)", "ef"));
  CHECK_CONTAINS(error_of([&] { gw::feature_reader{feature, 3}; }).what(), "has rows of uint8 [2]");
}

TEST_CASE("original IDs translate in both directions, as integers or as strings") {
  const support::scratch folder;
  const gw::original_ids ids{{.name = "n",
                              .count = 3,
                              .original_ids = folder.write("ids", "9\n-4\n70\n"),
                              .string_ids = GENERATE(false, true)}};
  std::vector<std::int64_t> typed(4);
  ids.to_typed(std::array<std::int64_t, 4>{70, 9, 8, -4}, typed);
  CHECK(typed == std::vector<std::int64_t>{2, 0, -1, 1});
  ids.to_typed(std::array<std::string_view, 4>{"-4", "x", "99", "70"}, typed);
  CHECK(typed == std::vector<std::int64_t>{1, -1, -1, 2});
  std::string text;
  for (const int node : {2, 1}) ids.append_original(node, text);
  CHECK(text == "70-4");
  const gw::dataset::node_type damaged{.name = "n", .count = 3, .original_ids = folder.write("ids", "1\n2\n1\n")};
  CHECK_CONTAINS(error_of([&] { gw::original_ids{damaged}; }).what(), "has the ID \"1\" twice");
}

TEST_CASE("the metadata has relative paths, however the folder is spelled") {
  const support::scratch folder;
  for (const char* spelling : {"/set", "/set/", "/set//", "/./set/../set"}) {
    gw::import_dataset(folder.write("e", "1 2\n"), folder.path().string() + spelling);
    CHECK_CONTAINS(contents_of(folder / "set/metadata.json"), R"("imported_files": ["edges-0.csv", "node_ids.txt"])");
  }
}

TEST_CASE("a failed import keeps the previous one, and no import replaces another graph") {
  import_fixture fixture;
  CHECK(fixture.run("e.txt", "1 4\n", {.nodes = 9}) == "9: 1 4\n");
  CHECK_CONTAINS(error_of([&] { fixture.run("g.graph", "2 1\n2\nx\n"); }).what(), "g.graph:3");
  CHECK(gw::read_dataset(fixture / "new/set").nodes() == 9);
  CHECK(contents_of(fixture / "new/set/edges-0.csv") == "1 4\n");
  fixture.write("new/set/metadata.json", "{}");
  CHECK_CONTAINS(error_of([&] { fixture.run("e.txt", "1 2\n"); }).what(), "is not from an import");
  CHECK(contents_of(fixture / "new/set/metadata.json") == "{}");
}

TEST_CASE("renumbering matches std::map, with a bitmap and with any number of segments") {
  const auto [memory_bytes, id_bits] =
      GENERATE(table<unsigned, int>({{4096, 11}, {8192, 64}, {512, 64}, {1 << 20, 64}}));
  const bool strings = GENERATE(false, true);
  const std::int64_t known = GENERATE(0, 300);
  CAPTURE(memory_bytes, id_bits, strings, known);
  std::mt19937_64 random{memory_bytes};
  std::vector<std::int64_t> ids(700);
  for (auto& id : ids) id = static_cast<std::int64_t>(random()) >> (64 - id_bits);
  // These strings sort as the unsigned numbers do, and some are longer than a block of a run.
  const auto text_of = [&](std::int64_t id) {
    return strings ? fmt::format("n{:020}{:x<{}}\n", std::uint64_t(id), "", id % 16 == 0 ? 300 : 0)
                   : fmt::format("{}\n", id);
  };
  const auto before = [&](auto left, auto right) {
    return strings ? std::uint64_t(left) < std::uint64_t(right) : left < right;
  };
  std::map<std::int64_t, std::int64_t, decltype(before)> number_of{before};
  std::string listed;
  for (auto id = ids.begin(); std::ssize(number_of) < known; ++id) {
    if (number_of.emplace(*id, number_of.size()).second) listed += text_of(*id);
  }
  const support::scratch folder;
  gw::dataset::node_type nodes{.name = "n", .count = known, .string_ids = strings};
  if (known > 0) nodes.original_ids = folder.write("known", listed);

  std::array columns{gw::detail::id_column{folder.path()}, gw::detail::id_column{folder.path()}};
  std::vector<std::int64_t> ends(3000);
  for (std::size_t end = 0; end < ends.size(); ++end) {
    number_of.emplace(ends[end] = ids[random() % ids.size()], -1);
    auto& column = columns[end / 1500];
    column.strings = strings;
    column.count += strings ? 1 : 0;
    strings ? column.file.append(text_of(ends[end])) : column.append({&ends[end], 1});
  }
  std::string expected_ids, new_ids;
  std::int64_t next = known;
  for (auto& [id, number] : number_of) {
    if (number >= 0) continue;
    number = next++;
    expected_ids += text_of(id);
  }
  for (auto& end : ends) end = number_of[end];

  const auto note_id = [&](std::string_view id) { new_ids.append(id).push_back('\n'); };
  gw::detail::renumber(nodes, std::array{&columns[0], &columns[1]}, note_id, folder.path(), memory_bytes);
  std::vector<std::int64_t> typed;
  for (const auto& column : columns) {
    column.for_each_batch([&](auto batch) { typed.insert(typed.end(), batch.begin(), batch.end()); });
  }
  CHECK((new_ids == expected_ids));
  CHECK((typed == ends));
}
