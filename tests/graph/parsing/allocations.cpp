// Checks that reading plain rows allocates nothing after warm-up.
#include <algorithm>
#include <cstdint>

#include <gangway/graph/detail/cut/edge_counter.hpp>
#include <gangway/graph/detail/formats/text/partition_list.hpp>
#include <gangway/graph/generate.hpp>
#include <gangway/graph/random_partition.hpp>

#include "bench/counted_allocations.hpp"
#include "support/expect.hpp"
#include "support/scratch.hpp"

namespace gw = gangway;

namespace {

void check_edges(const gw::dataset& graph, bool table_is_local) {
  const gw::detail::cut_plan plan{graph, 1, 1 << 16};
  gw::detail::edge_counter counter{plan, [](auto, auto found) { std::ranges::fill(found, 0); }, table_is_local};
  // These all lie in the last chunk.
  const auto count_last_items = [&] {
    for (auto item = plan.items() - 5; item < plan.items(); ++item) counter.count(item);
    counter.finish();
  };
  EXPECT(support::allocations_in(count_last_items) > 0);
  count_last_items();  // Warms up the second buffer.
  EXPECT(support::allocations_in(count_last_items) == 0);
}

void check_partitions(const gw::dataset& graph, const std::filesystem::path& folder) {
  gw::partition_randomly(graph, folder, {200});
  const auto& type = graph.node_types.back();
  const auto table = gw::detail::partition_list{gw::detail::partition_file_in(folder, type), 200}.open();
  std::int64_t rows = 0;
  EXPECT(support::allocations_in([&] { table.read<std::uint8_t>({}, [&](auto some) { rows += std::ssize(some); }); }) ==
         0);
  EXPECT(rows == type.count);
}

}  // namespace

int main() {
  const support::scratch folder;
  const auto graph = gw::generate_dataset(folder.path(), {.nodes = 100'000, .edges = 100'000, .chunks = 1});
  check_edges(graph, true);
  check_edges(graph, false);
  check_partitions(graph, folder / "parts");
  return 0;
}
