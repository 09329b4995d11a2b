// The checks of recorded_test.cpp on a small graph whose results are derived from DGL's rules. It needs no data files.
//
//   partitions of users 0-4:  2 0 0 2 0        destinations of "buys" (items):     0 1 1 3 4 6
//   partitions of items 0-6:  1 0 1 2 1 0 1    destinations of "follows" (users):  0 1 3 3
//
// An edge belongs to the partition of its destination. Partition 1 has no users, and so no "follows" edges.

#include <gangway/lookup/partition_config.hpp>

#include "lookup/dgl_checks.hpp"
#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace {

gangway::partition_book shop_book() {
  const support::scratch folder;
  return gangway::read_partition_book(folder.write("shop.json", R"({
    "graph_name": "shop", "num_parts": 3, "num_nodes": 12, "num_edges": 10,
    "ntypes": {"item": 1, "user": 0},
    "etypes": {"user:buys:item": 0, "user:follows:user": 1},
    "node_map": {"item": [[3, 5], [5, 9], [11, 12]], "user": [[0, 3], [5, 5], [9, 11]]},
    "edge_map": {"user:buys:item": [[0, 2], [3, 6], [6, 7]], "user:follows:user": [[2, 3], [6, 6], [7, 10]]}})"));
}

}  // namespace

TEST_CASE("the book follows DGL's rules for nodes and for edges") {
  const auto book = shop_book();
  support::check_book_lookups(book.nodes, {.ids = {0, 2, 3, 4, 5, 8, 9, 10, 11},
                                           .partitions = {0, 0, 0, 0, 1, 1, 2, 2, 2},
                                           .typed_pairs = {0, 0, 0, 2, 1, 0, 1, 1, 1, 2, 1, 5, 0, 3, 0, 4, 1, 6},
                                           .local_ids = {0, 2, 3, 4, 0, 3, 0, 1, 2}});
  support::check_book_lookups(book.edges, {.ids = {0, 1, 2, 3, 5, 6, 7, 9},
                                           .partitions = {0, 0, 0, 1, 1, 2, 2, 2},
                                           .typed_pairs = {0, 0, 0, 1, 1, 0, 0, 2, 0, 4, 0, 5, 1, 1, 1, 3},
                                           .local_ids = {0, 1, 2, 0, 2, 0, 1, 3}});
}

TEST_CASE("a config in the pipeline's format agrees with the assignment that it was made from") {
  support::check_pipeline_config(shop_book(), {.global_ids = {0, 1, 3, 4, 5, 6, 8, 11},
                                               .typed_pairs = {0, 0, 0, 1, 0, 3, 0, 4, 1, 0, 1, 1, 1, 3, 1, 6},
                                               .partitions = {2, 0, 2, 0, 1, 0, 2, 1},
                                               .shuffled_ids = {9, 0, 10, 2, 5, 3, 11, 8},
                                               .edge_counts = {2, 3, 1, 1, 0, 3}});
}
