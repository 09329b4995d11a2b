// The partition book and id_map against answers recorded from DGL.
// dgl_rules_test.cpp runs the same checks without those files.

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

#include <gangway/lookup/partition_config.hpp>

#include "lookup/dgl_checks.hpp"
#include "support/catch.hpp"

namespace gw = gangway;
namespace fs = std::filesystem;

namespace {

using support::id_list;

id_list numbers_in(const fs::path& file) {
  std::ifstream text{file};
  id_list numbers{std::istream_iterator<std::int64_t>{text}, {}};
  REQUIRE(numbers.size() >= 4);
  return numbers;
}

}  // namespace

TEST_CASE("the book gives DGL's answers for nodes and for edges") {
  const fs::path folder = support::shared_data("dgl/book_hetero_4p");
  SKIP_UNLESS(fs::exists(folder), "DGL's recorded answers are absent");
  const auto book = gw::read_partition_book(folder / "partition.json");
  const std::string prefix = GENERATE("", "edge_");
  const gw::partition_map& map = prefix.empty() ? book.nodes : book.edges;
  support::check_book_lookups(map, {.ids = numbers_in(folder / (prefix + "queries.txt")),
                                    .partitions = numbers_in(folder / (prefix + "expected.txt")),
                                    .typed_pairs = numbers_in(folder / (prefix + "expected_types.txt")),
                                    .local_ids = numbers_in(folder / (prefix + "expected_local.txt"))});
}

TEST_CASE("the configs of DGL's pipeline agree with the lookups recorded before it ran") {
  SKIP_UNLESS(fs::exists(support::shared_data("dgl")), "DGL's recorded answers are absent");
  const std::string name = GENERATE("hetero_4c_4p", "hetero_9c_6p", "parquet_3c_4p", "4elt_metis_4c_8p");
  CAPTURE(name);
  const fs::path folder = support::shared_data("dgl") / name;
  const auto book = gw::read_partition_book(folder / "dispatched.json");
  support::check_pipeline_config(book, {.global_ids = numbers_in(folder / "queries.txt"),
                                        .typed_pairs = numbers_in(folder / "expected_types.txt"),
                                        .partitions = numbers_in(folder / "expected.txt"),
                                        .shuffled_ids = numbers_in(folder / "expected_shuffle.txt"),
                                        .edge_counts = numbers_in(folder / "expected_edge_counts.txt")});
}
