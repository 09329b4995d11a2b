// range_index's interface, id_map and the partition book. kernels/ checks the search itself.

#include <cstdint>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include <gangway/lookup/id_map.hpp>
#include <gangway/lookup/partition_config.hpp>
#include <gangway/lookup/range_index.hpp>

#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace gw = gangway;
using support::error_of;

namespace {

using id_list = std::vector<std::int64_t>;
using small_list = std::vector<std::uint32_t>;
using range_lists = std::vector<std::vector<gw::id_range>>;

const range_lists two_by_two{{{0, 100}, {200, 300}}, {{100, 200}, {300, 400}}};

template <class Action>
void check_error(gw::errc code, const std::string& part, Action action) {
  const gw::error failure = error_of(action);
  CHECK_CONTAINS(failure.what(), part);
  CHECK(failure.code() == code);
}

template <class Action>
void check_out_of_range(const std::string& part, Action action) {
  check_error(gw::errc::out_of_range, part, action);
}

gw::partition_book book_from(const std::string& json) {
  const support::scratch folder;
  return gw::read_partition_book(folder.write("config.json", json));
}

}  // namespace

TEST_CASE("range_index reports its size and kernel, and rejects invalid arguments") {
  const id_list ends{10, 10, 25};
  const gw::range_index<std::int64_t> index{ends};
  CHECK(index.size() == 3);
  CHECK(index.limit() == 25);
  CHECK(index.kernel() == gw::best_simd());
  CHECK(gw::range_index<std::int64_t>{ends, gw::simd::scalar}.kernel() == gw::simd::scalar);
  CHECK(index.contains(24));
  CHECK_FALSE(index.contains(-1));
  check_out_of_range("ID 25 is out of range [0, 25)", [&] { index.find(25); });

  small_list room(2);
  check_error(gw::errc::invalid_argument, "3 IDs", [&] { index.find(ends, room); });
  check_error(gw::errc::invalid_argument, "range 1 ends at 4", [] { gw::range_index<std::int64_t>{id_list{5, 4}}; });
  check_error(gw::errc::invalid_argument, "range 0 ends at -1", [] { gw::range_index<std::int64_t>{id_list{-1}}; });
}

TEST_CASE("types are laid end to end") {
  CHECK(gw::id_ranges(id_list{3, 0, 4}) == std::vector<gw::id_range>{{0, 3}, {3, 3}, {3, 7}});
  check_error(gw::errc::invalid_argument, "-2", [] { gw::id_ranges(id_list{3, -2}); });
  check_error(gw::errc::invalid_argument, "2^63", [] { gw::id_ranges(id_list{INT64_MAX, 1}); });

  const auto map = gw::id_map::from_counts(id_list{3, 0, 1LL << 41, 4});
  CHECK(map.types() == 4);
  CHECK(map.size() == (1LL << 41) + 7);
  CHECK(map.size(1) == 0);
  CHECK(map.to_typed(3) == gw::typed_id{2, 0});
  CHECK(map.to_typed((1LL << 32) + 150) == gw::typed_id{2, (1LL << 32) + 147});
  CHECK(map.to_global(3, 1) == (1LL << 41) + 4);
  check_out_of_range("ID 0 is out of range [0, 0) of type 1", [&] { map.to_global(1, 0); });
}

TEST_CASE("id_map counts a type's IDs through all its ranges") {
  const gw::id_map map{two_by_two};
  const auto [id, type, typed] = GENERATE(table<std::int64_t, std::uint32_t, std::int64_t>(
      {{90, 0, 90}, {100, 1, 0}, {201, 0, 101}, {301, 1, 101}, {399, 1, 199}}));
  CHECK(map.to_typed(id) == gw::typed_id{type, typed});
  CHECK(map.to_global(type, typed) == id);
}

TEST_CASE("id_map's batches agree with a table of every ID, in place too") {
  std::mt19937 random{GENERATE(1U, 2U, 3U)};
  range_lists ranges(1 + random() % 6);
  std::vector<id_list> ids_of_type(ranges.size());
  id_list ids;
  small_list expected_types;
  id_list expected_ids;
  for (std::int64_t next = 0; ids.size() < 3000; next += static_cast<std::int64_t>(random() % 2)) {
    const auto type = static_cast<std::uint32_t>(random() % ranges.size());
    const auto range = ranges[type].emplace_back(gw::id_range{next, next + static_cast<std::int64_t>(random() % 20)});
    for (; next < range.end; ++next) {
      ids.push_back(next);
      expected_types.push_back(type);
      expected_ids.push_back(std::ssize(ids_of_type[type]));
      ids_of_type[type].push_back(next);
    }
  }
  const gw::id_map map{ranges};
  small_list types(ids.size());
  map.to_typed(ids, types, ids);
  CHECK(types == expected_types);
  CHECK(ids == expected_ids);
  for (std::uint32_t type = 0; type < ranges.size(); ++type) {
    id_list typed(ids_of_type[type].size());
    std::iota(typed.begin(), typed.end(), 0);
    map.to_global(type, typed, typed);
    CHECK(typed == ids_of_type[type]);
  }
}

TEST_CASE("id_map names an ID that does not exist") {
  const gw::id_map map{range_lists{{{5, 100}}, {{150, 200}}}};
  const auto bad = GENERATE(as<std::int64_t>{}, -5, 0, 120, 200, (1LL << 32) + 150, INT64_MIN, INT64_MAX);
  const std::string name = "ID " + std::to_string(bad) + " ";
  check_out_of_range(name, [&] { map.to_typed(bad); });
  id_list ids(100, 7);
  ids[40] = bad;
  small_list types(ids.size());
  check_out_of_range(name, [&] { map.to_typed(ids, types, ids); });
}

TEST_CASE("id_map rejects a typed ID outside its type, and invalid ranges") {
  const gw::id_map map{two_by_two};
  id_list out(2);
  check_out_of_range("ID -1 is out of range [0, 200) of type 1", [&] { map.to_global(1, -1); });
  check_out_of_range("ID 200 is out of range [0, 200) of type 0", [&] { map.to_global(0, id_list{1, 200}, out); });
  check_out_of_range("type 2 ", [&] { map.to_global(2, 0); });
  check_error(gw::errc::invalid_argument, "[0, 100) and [99, 200) overlap",
              [] { gw::id_map{range_lists{{{99, 200}}, {{0, 100}}}}; });
  check_error(gw::errc::invalid_argument, "[7, 3)", [] { gw::id_map{range_lists{{{7, 3}}}}; });
  check_error(gw::errc::invalid_argument, "[-1, 3)", [] { gw::id_map{range_lists{{{-1, 3}}}}; });
}

TEST_CASE("a partition map supports each lookup of DGL's partition book") {
  const gw::partition_map map{{"a", "b"}, two_by_two};
  const std::uint32_t b = map.type_named("b");
  CHECK(map.partitions() == 2);
  CHECK(map.size() == 400);
  CHECK(map.partition_of(199) == 0);
  CHECK(map.partition_of(200) == 1);
  CHECK(map.partition_of(b, 99) == 0);
  CHECK(map.partition_of(b, 100) == 1);
  CHECK(map.ids_in(1) == gw::id_range{200, 400});
  CHECK(map.ids_in(1, b) == gw::id_range{100, 200});
  CHECK(map.local_id(350) == 150);
  CHECK(map.local_id(350, 1) == 150);
  id_list local(2);
  map.local_ids(id_list{399, 200}, 1, local);
  CHECK(local == id_list{199, 0});
  map.local_ids(id_list{399, 199}, local);
  CHECK(local == id_list{199, 199});

  check_out_of_range("ID -1 ", [&] { map.partition_of(-1); });
  check_out_of_range("ID 400 ", [&] { map.partition_of(400); });
  check_out_of_range("ID 200 ", [&] { map.partition_of(b, 200); });
  check_out_of_range("ID 400 ", [&] { map.local_id(400); });
  check_out_of_range("ID 150 is not in partition 1", [&] { map.local_id(150, 1); });
  check_out_of_range("ID 200 is not in partition 0", [&] { map.local_ids(id_list{0, 200}, 0, local); });
  check_out_of_range("partition 2 ", [&] { map.ids_in(2); });
  check_out_of_range("type 2 ", [&] { map.ids_in(0, 2); });
  check_out_of_range("'c'", [&] { map.type_named("c"); });
}

TEST_CASE("a config's types are ordered by their IDs, and a partition may lack one") {
  const auto book = book_from(R"({"graph_name": "shop", "num_parts": 3, "num_nodes": 4294967400,
    "ntypes": {"item": 1, "user": 0}, "etypes": {}, "node_map_dtype": "int64", "edge_map": {},
    "node_map": {"item": [[5, 5], [5, 5], [4294967296, 4294967400]], "user": [[0, 5], [5, 5], [5, 4294967296]]}})");
  CHECK(book.graph_name == "shop");
  CHECK(book.nodes.type_names()[0] == "user");
  CHECK(book.nodes.partition_of(5) == 2);
  CHECK(book.nodes.partition_of(book.nodes.type_named("item"), 0) == 2);
  CHECK(book.nodes.ids_in(1).empty());
  CHECK(book.nodes.ids().to_typed(4294967297) == gw::typed_id{1, 1});
  CHECK(book.edges.size() == 0);
}

TEST_CASE("old configs list only the ends") {
  const std::string nodes = GENERATE(R"("node_map": [4, 9])", R"("node_map": {"_N": [4, 9]})",
                                     R"("node_map": {"_N": [4, 9]}, "ntypes": {"_N": 0}, "node_map_dtype": "int32")");
  const auto book = book_from(
      R"({"num_parts": 2, "edge_map": {"y": [3, 8], "x": [1, 7]}, "etypes": {"x": 0, "y": 1}, )" + nodes + "}");
  CHECK(book.nodes.type_names()[0] == "_N");
  CHECK(book.nodes.ids_in(1) == gw::id_range{4, 9});
  CHECK(book.edges.ids_in(1) == gw::id_range{3, 8});
  CHECK(book.edges.ids().to_typed(7) == gw::typed_id{1, 2});
}

TEST_CASE("an invalid config is an error that names the file and the problem") {
  const auto [nodes, fault] = GENERATE(table<std::string, std::string>({
      {R"("node_map": [[0, 5], [4, 9]])", "[4, 9) in partition 1"},
      {R"("node_map": [[0, 5], [6, 9]])", "[6, 9) in partition 1"},
      {R"("node_map": [[1, 5], [5, 9]])", "[1, 5) in partition 0"},
      {R"("node_map": [[0, 5], [5, 3]])", "[5, 3) in partition 1"},
      {R"("node_map": [5, 3])", "node_map[1] should be at least 5"},
      {R"("node_map": [[0, 5], [5]])", "node_map[1] should be a pair"},
      {R"("node_map": [[0, 5], [5, 9.5]])", "node_map[1][1] should be a whole number"},
      {R"("node_map": [5])", "num_parts is 2"},
      {R"("node_map": [5, 9], "num_nodes": 10)", "num_nodes is 10"},
      {R"("node_map": [5, 4294967446], "node_map_dtype": "int32")", "4294967446"},
      {R"("node_map": [5, 9], "node_map_dtype": "float")", "int32 or int64"},
      {R"("node_map": "node_map.npy")", "names a file"},
      {R"("node_map": {"a": [1, 3], "b": [2, 4]})", "ntypes"},
      {R"("node_map": {"a": [1, 3], "b": [2, 4]}, "ntypes": {"a": 0})", "has 2 types"},
      {R"("node_map": {"a": [1, 3], "b": [2, 4]}, "ntypes": {"a": 0, "b": 0})", "ntypes.b is 0"},
      {R"("node_map": {"a": [1, 3], "b": [2, 4]}, "ntypes": {"a": 0, "b": 2})", "ntypes.b should be at most 1"},
      {R"("node_map": {"a": [1, 3], "b": [2, 4]}, "ntypes": {"a": 0, "c": 1})", "node_map lacks the key"},
      {R"("node_map": {"a": [1, 3], "b": [1, 3]}, "ntypes": {"a": 0, "a": 1})", "twice"},
      {R"("halo_hops": 1)", "node_map"},
      {R"("node_map": [5, )", "not valid JSON"},
  }));
  const std::string json = R"({"num_parts": 2, "edge_map": [1, 2], )" + nodes + "}";
  const gw::error failure = error_of([&] { book_from(json); });
  CHECK(failure.code() == gw::errc::bad_input);
  CHECK_CONTAINS(failure.what(), "config.json");
  CHECK_CONTAINS(failure.what(), fault);
}
