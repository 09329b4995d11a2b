// The readers and writers of graph files, without a process group.
#include <algorithm>
#include <cstdint>
#include <cstring>
#include <limits>
#include <random>
#include <string>
#include <vector>

#include <fmt/ranges.h>

#include <gangway/graph/detail/cut/edge_counter.hpp>
#include <gangway/graph/detail/formats/edge_chunks.hpp>
#include <gangway/graph/detail/formats/npy_table.hpp>
#include <gangway/graph/detail/formats/text/partition_list.hpp>
#include <gangway/graph/generate.hpp>
#include <gangway/graph/metadata.hpp>
#include <gangway/graph/partition_files.hpp>
#include <gangway/graph/random_partition.hpp>

#include "graph/npy_bytes.hpp"
#include "graph/small_graph.hpp"
#include "support/catch.hpp"

namespace gw = gangway;
using gw::detail::column;
using gw::detail::input_file;
using support::contents_of;
using support::error_of;
using support::npy_bytes;
using numbers = std::vector<std::int64_t>;

namespace {

constexpr auto no_limit = std::numeric_limits<std::int64_t>::max();

/// A visitor that appends the values of each row to `values`.
auto appender_to(numbers& values) {
  return [&values](auto first, auto... rest) {
    for (std::size_t row = 0; row < first.size(); ++row) values.insert(values.end(), {first[row], rest[row]...});
  };
}

numbers csv(std::string_view text, std::uint64_t splits = 1, std::int64_t limit = 100, const char* delimiter = " ") {
  const support::scratch folder;
  const gw::detail::csv_table<2> table{input_file{folder.write("e.csv", text)},
                                       {{column{"source", limit}, column{"destination", limit}}, delimiter}};
  numbers values;
  for (std::uint64_t index = 0; index < splits; ++index) table.read<std::int64_t>({index, splits}, appender_to(values));
  return values;
}

numbers npy(std::string_view bytes, std::uint64_t splits = 1, std::int64_t limit = 100) {
  const support::scratch folder;
  const gw::detail::npy_table table{input_file{folder.write("e.npy", bytes)},
                                    {column{"source", limit}, column{"destination", limit}}};
  numbers values;
  for (std::uint64_t index = 0; index < splits; ++index) table.read({index, splits}, appender_to(values));
  return values;
}

numbers partitions_in(const std::filesystem::path& file) {
  numbers values;
  gw::detail::partition_list{file}.open().read<std::int64_t>({}, appender_to(values));
  return values;
}

}  // namespace

TEST_CASE("irregular csv reads like the clean file, wherever it is split") {
  const auto* text = GENERATE("1 20\n3 4\n", "1 20\n3 4", "1 20\r\n3 4\r\n", "1 20\r3 4\r",
                              "\xEF\xBB\xBF"
                              "1 20\n3 4\n",
                              "\n\n1 20\n \n3 4\n\n", "  1   20 \n\t3\t4\n", "# edges\n1 20 # first\n3 4\n",
                              "\nsrc dst\n1.0e+00 2.0e+01\n3 4\n", "id_1 id_2\n% note\n1 20\n3 4\n", "1,20\n3;4;\n",
                              "\"1\",\"20\"\n,\n03 4.0\n");
  CAPTURE(text);
  for (std::uint64_t splits = 1; splits < 16; ++splits) CHECK(csv(text, splits) == numbers{1, 20, 3, 4});
}

TEST_CASE("any declared delimiter works") {
  for (const auto* delimiter : {",", "\t", "|", ":", "#", "::", "\xC2\xA6"}) {
    CHECK(csv(fmt::format("1{0}2\n 3{0}4", delimiter), 1, 100, delimiter) == numbers{1, 2, 3, 4});
  }
  CHECK(csv("").empty());
  CHECK(csv("src dst\n", 3).empty());
}

TEST_CASE("numbers of every length are read correctly, across blocks and splits") {
  const auto seed = GENERATE(range(0U, 6U));
  CAPTURE(seed);
  std::mt19937_64 random{seed};
  numbers written{(1LL << 31) - 1, 1LL << 31, (1LL << 32) - 1, 1LL << 32, 0, no_limit - 1};
  // Seed 0 gives the densest possible file.
  while (written.size() < 70'000 / (seed + 1) / 2 * 2) {
    written.push_back(static_cast<std::int64_t>(seed == 0 ? random() % 10 : random() >> (1 + random() % 63)));
  }
  std::string text;
  for (std::size_t at = 0; at < written.size(); at += 2) {
    const std::array endings{"\n", "\r\n", "\r", " \n", "\n\n"};
    text += fmt::format("{} {}{}", written[at], written[at + 1], endings[random() % (1 + seed % 5)]);
  }
  CHECK((csv(text, 1 + seed, no_limit) == written));
}

TEST_CASE("a bad row is reported with its line number, whichever split holds it") {
  const auto [row, cause] = GENERATE(table<std::string, std::string>({
      {"1 100", "destination 100 is out of range: they run from 0 to 99"},
      {"-1 2", "source -1 is out of range"},
      {"1.5 2", "source \"1.5\" is not a whole number"},
      {"1.000 2", "source \"1.000\" is not a whole number"},
      {"1 2\xB2", "destination \"2\\xb2\" is not a whole number"},
      {"1 18446744073709551617", "destination \"18446744073709551617\" is not a whole number"},
      {"src dst", "source \"src\" is not a whole number"},
      {"1", "expected 2 IDs on the line, but found \"1\""},
      {"1,,2", "the cell for the destination is empty in \"1,,2\""},
      {"1,,2 \t", "the cell for the destination is empty in \"1,,2\""},
      {";1;2", "the cell for the source is empty"},
      {"1 \"\" 2", "the cell for the destination is empty"},
      {"1 2 3", "expected 2 IDs on the line"},
      {std::string(200'000, '1'), "the line is over the limit"},
  }));
  std::string text = "a title\r\n\r\n";
  for (int line = 3; line < 20'000; ++line) text += "12 34\r\n";
  text += row + "\r\n5 6\r\n";
  for (const int splits : {1, 7}) CHECK_CONTAINS(error_of([&] { csv(text, splits); }).what(), "e.csv:20000: " + cause);
}

TEST_CASE("each kernel gives the same rows or error as the slow path for a partition file") {
  const auto partitions = GENERATE(1U, 8U, 200U, 256U);
  const auto seed = GENERATE(range(0U, 8U));
  CAPTURE(partitions, seed);
  std::mt19937_64 random{seed};
  const std::array<std::string, 8> irregular_lines{"",    "# note", "0.0", "0000",
                                                   "0 7", "300",    "-1",  std::to_string(partitions)};
  std::string plain;
  std::string indented;
  for (int row = 0; row < 3000; ++row) {
    const auto line =
        random() % 500 == 0 ? irregular_lines[random() % (seed + 1)] : std::to_string(random() % partitions);
    plain += line + (seed % 2 == 0 ? "\n" : "\r\n");
    indented += ' ' + line + '\n';
  }
  const support::scratch folder;
  const auto outcome = [&](std::string_view text, gw::simd kernel) -> std::string {
    const gw::detail::csv_table<1> table{input_file{folder.write("a.txt", text)},
                                         {{column{"partition", partitions}}, " ", true, kernel}};
    try {
      numbers values;
      for (std::uint64_t index = 0; index < 2; ++index) table.read<std::uint8_t>({index, 2}, appender_to(values));
      return fmt::to_string(fmt::join(values, " "));
    } catch (const gw::error& rejection) {
      return rejection.what();
    }
  };
  const auto expected = outcome(indented, gw::simd::scalar);
  for (const auto kernel : {gw::simd::scalar, gw::best_simd()}) CHECK((outcome(plain, kernel) == expected));
}

TEST_CASE("only one line can be a chunk's header, and it must not put the destination first") {
  CHECK_CONTAINS(error_of([] { csv("a b\nc d\n1 2\n"); }).what(), "e.csv:2: source \"c\"");
  CHECK_CONTAINS(error_of([] { csv("target source\n1 2\n"); }).what(), "puts the destination first");
}

TEST_CASE(".npy files of every integer type, byte order and axis order are read") {
  const auto width = GENERATE(1, 2, 4, 8);
  const auto* kind = GENERATE("<i", ">i", "<u", ">u");
  const bool by_columns = GENERATE(false, true);
  CAPTURE(width, kind, by_columns);
  constexpr std::size_t rows = 5000;
  const std::int64_t limit = no_limit >> (64 - 8 * width);
  std::mt19937_64 random{1};
  numbers written;
  std::string data(2 * rows * width, '\0');
  for (std::size_t at = 0; at < 2 * rows; ++at) {
    const auto value = written.emplace_back(random() % limit);
    char* place = &data[(by_columns ? at % 2 * rows + at / 2 : at) * width];
    std::memcpy(place, &value, width);
    if (kind[0] == '>') std::reverse(place, place + width);
  }
  const auto bytes = npy_bytes(fmt::format("{}{}", kind, width), by_columns ? "True" : "False", "(5000, 2)", data);
  CHECK((npy(bytes, width, limit) == written));
}

TEST_CASE("an empty .npy file is accepted, and an invalid one is reported with the cause") {
  CHECK(npy("").empty());
  CHECK(npy(npy_bytes("<i8", "False", "(0, 2)", "")).empty());
  const auto rejection = [](std::string_view bytes) { return std::string{error_of([&] { npy(bytes); }).what()}; };
  CHECK_CONTAINS(rejection("0 1\n2 3\n4 5\n6 7\n"), "e.npy: not a NumPy");
  CHECK_CONTAINS(rejection(npy_bytes("<f8", "False", "(0, 2)", "")), "holds float64, but IDs are integers");
  CHECK_CONTAINS(rejection(npy_bytes("|i1", "False", "(2, 3)", "abcdef")), "the shape \"(2, 3)\"");
  CHECK_CONTAINS(rejection(npy_bytes("<i8", "False", "(1152921504606846976, 2)", "")), "but 0 bytes follow");
  CHECK_CONTAINS(rejection(npy_bytes("|i1", "False", "(2, 2)", "\1\2\3\xFF")), "row 1 (from 0): destination -1 is out");
  CHECK_CONTAINS(rejection(npy_bytes("|u1", "False", "(2, 2)", "\1\2\xFF\3")), "row 1 (from 0): source 255 is out");
  const auto whole = npy_bytes("|i1", "False", "(2, 2)", "\1\2\3\4");
  for (std::size_t length = 1; length < whole.size(); ++length)
    CHECK_CONTAINS(rejection(whole.substr(0, length)), "e.npy");
}

TEST_CASE("metadata gives types in their listed order, in either spelling") {
  const support::small_graph folder;
  const auto graph = gw::read_dataset(folder.path());
  CHECK(graph.nodes() == 8);
  CHECK(graph.edges() == 6);
  CHECK(graph.edge_types[0].destination == 2);
  CHECK(graph.edge_types[0].chunks[2] == folder / "buys2");
  CHECK(graph.edge_types[1].delimiter == ",");
  folder.change_metadata(R"("num_nodes_per_type": [5, 0, 3])", R"("num_nodes_per_chunk": [[2, 4], [], [3]])");
  CHECK(gw::read_dataset(folder / "metadata.json").node_types[0].count == 6);
}

TEST_CASE("invalid metadata is reported with its key") {
  const auto [from, to, cause] = GENERATE(table<std::string, std::string, std::string>({
      {"[5, 0, 3]", "[5, 0]", "num_nodes_per_type has 2 entries for 3 types"},
      {"[5, 0, 3]", "[5, -1, 3]", "num_nodes_per_type[1] should be at least 0"},
      {"[5, 0, 3]", "[5, 9223372036854775807, 3]", "num_nodes_per_type[1] should be at most"},
      {"[5, 0, 3]", R"([5, 0, 3], "num_nodes_per_chunk": [[5], [], [2]])", "num_nodes_per_type[2] is 3, but"},
      {"num_nodes_per_type", "count", "the document has neither num_nodes_per_type nor num_nodes_per_chunk"},
      {"\"graph_name\"", R"("Undirected": true, "graph_name")", "Undirected is not known (did you mean undirected?)"},
      {"ghost", "user", "node_type[1] repeats \"user\""},
      {"ghost", "../ghost", "node_type[1] should be a name without '/'"},
      {"user:buys:item", "user:buys:thing", "edge_type[0] names \"thing\", which node_type lacks"},
      {"user:buys:item", "buys", "edge_type[0] should be source:relation:destination"},
      {R"("user:follows:user": {"format": {"name": "csv"}, "data": ["follows.csv"]},)", "",
       "edges lacks the key \"user:follows:user\""},
      {R"("user:follows:user": {)", R"("user:buys:item": {)", "edges.user:buys:item is given twice"},
      {"\"edges\": {", R"("edges": {"a:b:c": {},)", "edges.a:b:c is not listed in edge_type"},
      {"\"csv\"", "\"hdf5\"", "edges.user:follows:user.format.name should be csv, numpy or parquet"},
      {"\" \"", "\"\"", "edges.user:buys:item.format.delimiter cannot separate numbers"},
  }));
  const support::small_graph folder;
  folder.change_metadata(from, to);
  CHECK_CONTAINS(error_of([&] { gw::read_dataset(folder.path()); }).what(), "metadata.json: " + cause);
}

TEST_CASE("the items of a cut give the same result in any order and at any size, and merge by addition") {
  const support::small_graph folder;
  const auto graph = gw::read_dataset(folder.path());
  const std::vector<std::uint32_t> partition_of{0, 1, 2, 0, 1, 1, 0, 1};
  const gw::detail::cut_plan plan{graph, 3, GENERATE(1U, 5U, 1000U)};
  const auto look_up = [&](auto ids, auto partitions) {
    std::ranges::transform(ids, partitions.begin(), [&](std::int64_t id) { return partition_of.at(id); });
  };
  std::array<gw::detail::edge_counter, 2> counters{{{plan, look_up, true}, {plan, look_up, false}}};
  const std::size_t turn = GENERATE(0, 1);
  for (auto item = plan.items(); item-- > 0;) counters[(item + turn) % 2].count(item);
  auto merged = plan.zero_counts();
  for (auto& counter : counters) {
    counter.finish();
    std::ranges::transform(merged, counter.counts(), merged.begin(), std::plus{});
  }
  const auto report = plan.report(merged);
  CHECK(report.cut_edges == 3);
  CHECK(report.edges_per_type_and_part == std::vector<numbers>{{1, 3, 0}, {1, 0, 1}});
  CHECK(report.edge_balance() == 1.5);
}

TEST_CASE("lookups on the background thread give the same counts, and their errors reach the caller") {
  const support::scratch folder;
  const auto graph = gw::generate_dataset(folder.path(), {.nodes = 100, .edges = 400'000, .chunks = 1});
  const gw::detail::cut_plan plan{graph, 5, 1 << 20};
  const auto counts_with = [&](gw::detail::edge_counter::lookup look_up, bool table_is_local) {
    gw::detail::edge_counter counter{plan, std::move(look_up), table_is_local};
    for (std::size_t item = 0; item < plan.items(); ++item) counter.count(item);
    counter.finish();
    return counter.counts();
  };
  const auto by_remainder = [](auto ids, auto partitions) {
    for (std::size_t at = 0; at < ids.size(); ++at) partitions[at] = static_cast<std::uint32_t>(ids[at] % 5);
  };
  const auto counts = counts_with(by_remainder, false);
  CHECK(counts == counts_with(by_remainder, true));
  CHECK(plan.report(counts).edges == 400'000);
  const auto lost = [](auto, auto) { throw gw::error{gw::errc::peer_lost, "gone"}; };
  CHECK(error_of([&] { counts_with(lost, false); }).code() == gw::errc::peer_lost);
}

TEST_CASE("a generated graph has the requested size, however small, and matches its metadata") {
  const auto [nodes, edges, chunks] =
      GENERATE(table<int, int, int>({{1, 0, 1}, {1, 7, 3}, {9, 5, 4}, {1003, 5001, 3}}));
  const support::scratch folder;
  gw::generate_dataset(folder.path(), {nodes, edges, chunks});
  const auto graph = gw::read_dataset(folder.path());
  CHECK(graph.nodes() == nodes);
  CHECK(graph.edges() == edges);
  for (const auto& type : graph.edge_types) {
    REQUIRE(std::ssize(type.chunks) == chunks);
    for (int chunk = 0; chunk < chunks; ++chunk) {
      numbers ends;
      gw::detail::make_chunk_reader(graph, type, chunk)->read({}, appender_to(ends));
      CHECK(std::ssize(ends) == 2 * type.chunk_counts[chunk]);
    }
  }
}

TEST_CASE(
    "the seed determines the generated graph, and the generator neither replaces another graph nor fills the disk") {
  const support::scratch folder;
  const auto with_seed = [&](std::uint64_t seed) {
    return contents_of(gw::generate_dataset(folder.path(), {100, 100, 1, seed}).edge_types[3].chunks[0]);
  };
  const auto first = with_seed(1);
  CHECK(with_seed(2) != first);
  CHECK(with_seed(1) == first);
  CHECK_CONTAINS(error_of([&] { gw::generate_dataset(folder.path(), {1, 1LL << 56}); }).what(), "has room for");

  const support::small_graph real;
  CHECK_CONTAINS(error_of([&] { gw::generate_dataset(real.path(), {1, 1}); }).what(), "belongs to another graph");
  CHECK(contents_of(real / "metadata.json") == support::small_graph::metadata);
}

TEST_CASE("a random partitioning is balanced within each type, shuffled, and determined by its seed") {
  const support::scratch folder;
  const gw::dataset graph{.node_types = {{"few", 7}, {"none", 0}, {"many", 70'001}}};
  const auto with_seed = [&](std::uint64_t seed) {
    gw::partition_randomly(graph, folder.path(), {7, seed});
    return partitions_in(folder / "many.txt");
  };
  const auto many = with_seed(1);
  CHECK((with_seed(2) != many));
  CHECK((with_seed(1) == many));
  for (int part = 0; part < 7; ++part) {
    CHECK(std::ranges::count(partitions_in(folder / "few.txt"), part) == 1);
    CHECK(std::ranges::count(many, part) == (part == 0 ? 10'001 : 10'000));
  }
  int like_their_neighbour = 0;
  for (std::size_t node = 1; node < many.size(); ++node) like_their_neighbour += many[node] == many[node - 1];
  CHECK(std::abs(like_their_neighbour - 10'000) < 500);
  CHECK(contents_of(folder / "partition_meta.json") == R"({"algo_name": "random", "num_parts": 7, "version": "1.0.0"})"
                                                       "\n");
  CHECK(gw::read_assignment(graph, folder.path()).partitions == 7);
}
