#include <cstdint>
#include <filesystem>
#include <map>
#include <random>
#include <string>
#include <vector>

#include <gangway/graph/detail/import/renumbering.hpp>
#include <gangway/graph/import.hpp>
#include <gangway/graph/metadata.hpp>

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
  const auto [text, warning] = GENERATE(table<std::string, std::string>({
      {"# Nodes: 3\n# From\tTo\n70\t5\n5\t900\n", ""},
      {"\xEF\xBB\xBF% sym\r\n\r\n 70  5 \r\n5 900", ""},
      {"70 5 {}\n5 900 {'weight': 2, 'k': 1}\n", ""},
      {"node_1,node_2\n70,5\n5,900\n", "e.txt:1: \"node_1,node_2\" is skipped as a title"},
      {"70,\t5\n 5 ,\t900,\n", ""},
      {"src,dst\nabout 1,2\n70,5\n5,900\n", "e.txt:2: \"about 1,2\" is skipped as a title"},
      {"70;5;0,5\n\"5\";\"900\";2\n", "of the 3 columns, the first 2 are read"},
      {"70,5,1,x\n5,900,,\n", "of the 4 columns, the first 2 are read"},
      {"70\t5\t\tx\n5\t900\t1\ty\n", "the first 2 are read"},
      {"70, 5, 1, x\n5, 900, 1, y\n", "of the 4 columns, the first 2 are read"},
  }));
  CAPTURE(text);
  import_fixture fixture;
  CHECK(fixture.run("e.txt", text) == "3: 1 0\n0 2\n");
  CHECK(contents_of(fixture / "new/set/node_ids.txt") == "5\n70\n900\n");
  CHECK(fixture.warnings.empty() == warning.empty());
  CHECK_CONTAINS(fixture.warnings, warning);
}

TEST_CASE("an invalid edge list is rejected, and leaves no files") {
  const auto [text, cause] = GENERATE(table<std::string, std::string>({
      {"", "e.txt holds no edges"},
      {"1 2\n3 -4\n", "e.txt:2: destination ID -4 is out of range"},
      {"alice bob\nbob carol\n", "e.txt:2: \"bob carol\" is not an edge"},
      {"1,2\n3,,9\n", "e.txt:2: the cell for the destination ID is empty"},
      {"1\t2\n3\t\t9\n", "e.txt:2: the cell for the destination ID is empty"},
      {"1\t2\t\n\t2\t5\n", "e.txt:2: the cell for the source ID is empty"},
      {"src,dst,w\n1,,7\n2,,8\n", "e.txt:2: the cell for the destination ID is empty"},
      {"1;;5;x\n1;2;5;x\n", "e.txt:1: the cell for the destination ID is empty"},
      {"1,2,,x\n3, ,9,y\n", "e.txt:2: the cell for the destination ID is empty"},
      {"1,2,3\n1,000,2,3\n", "e.txt:2: expected 3 fields"},
      {"1 2 3\n4 5\n", "e.txt:2: expected 3 fields"},
      {"1,000 2,000\n", "e.txt:1: destination ID \"000 2\" is not a whole number"},
      {",src,dst\n0,5,6\n", "leaves the first column unnamed"},
      {"3 2\n2 3\n1\n1\n", "e.txt:3: expected 2 IDs on the line, but found \"1\" (no format was given"},
      {"\x1F\x8B\x08", "e.txt is compressed"},
      {"\xFF\xFE\x31", "the text is UTF-16"},
      {"%%MatrixMarket matrix\n2 2 1\n1 2 1\n", "this is Matrix Market"},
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
  CHECK_CONTAINS(fixture.rejection("e", bytes, {.nodes = 6}), "2 (from 0): destination ID 6 is out of range");
  CHECK(fixture.run("e", bytes, {.renumber = true}) == "6: 0 1\n2 3\n4 5\n");
  CHECK(fixture.run("e", bytes) == "7: 1 2\n3 4\n5 6\n");
  CHECK_FALSE(exists(fixture / "new/set/node_ids.txt"));
  CHECK(fixture.warnings.empty());
}

TEST_CASE("an ambiguous .npy shape gives a warning, and a wrong shape an error") {
  import_fixture fixture;
  CHECK_CONTAINS(fixture.rejection("e.npy", npy_bytes("|i1", "False", "(1, 3)", "abc")), "edges need (E, 2) or (2, E)");
  CHECK(fixture.run("e.npy", npy_bytes("|i1", "False", "(2, 2)", "\1\2\3\4")) == "5: 1 2\n3 4\n");
  CHECK_CONTAINS(fixture.warnings, "each row is read as an edge");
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

TEST_CASE("renumbering matches std::map, with a bitmap and with an external sort of any number of passes") {
  const auto [memory_bytes, id_bits] =
      GENERATE(table<unsigned, int>({{4096, 11}, {4096, 63}, {128, 11}, {1 << 20, 63}}));
  CAPTURE(memory_bytes, id_bits);
  std::mt19937_64 random{memory_bytes};
  std::vector<std::int64_t> ids(700), sources, destinations;
  for (auto& id : ids) id = static_cast<std::int64_t>(random() >> (64 - id_bits));
  std::map<std::int64_t, std::int64_t> number_of;
  while (sources.size() < 1500) {
    for (auto* side : {&sources, &destinations}) number_of[side->emplace_back(ids[random() % ids.size()])];
  }
  std::vector<std::int64_t> expected, found;
  for (auto& [id, number] : number_of) {
    number = std::ssize(expected);
    expected.push_back(id);
  }
  for (std::size_t edge = 0; edge < sources.size(); ++edge) {
    expected.insert(expected.end(), {number_of[sources[edge]], number_of[destinations[edge]]});
  }

  const support::scratch folder;
  gw::detail::renumbering renumbering{folder.path(), memory_bytes};
  renumbering.add_ids(sources);
  renumbering.add_ids(destinations);
  renumbering.run([&](const auto& visit) { visit(sources, destinations); }, [&](auto id) { found.push_back(id); },
                  [&](auto from, auto to) { found.insert(found.end(), {from, to}); });
  CHECK((found == expected));
  CHECK(is_empty(folder.path()));
}
