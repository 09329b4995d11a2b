#include <cmath>
#include <fstream>
#include <numeric>
#include <set>
#include <utility>
#include <vector>

#include <gangway/graph/cut.hpp>
#include <gangway/graph/generate.hpp>
#include <gangway/graph/partition_files.hpp>
#include <gangway/graph/random_partition.hpp>
#include <gangway/launch/threads.hpp>
#include <gangway/transport/inproc.hpp>

#include "graph/plain_reading.hpp"
#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace gw = gangway;

namespace {

struct randomly_cut_graph : support::scratch {
  gw::dataset graph;
  gw::assignment parts;

  randomly_cut_graph(std::int64_t nodes, std::int64_t edges, std::uint32_t partitions)
      : graph{gw::generate_dataset(path(), {.nodes = nodes, .edges = edges, .chunks = 2})} {
    gw::partition_randomly(graph, *this / "parts", {partitions});
    parts = gw::read_assignment(graph, *this / "parts");
  }

  std::vector<gw::cut_report> reports(int members, const gw::cut_options& options) const {
    std::vector<gw::cut_report> all(members);
    gw::run_threads<gw::transport::inproc>(
        members, [&](gw::process_group& group) { all[group.rank()] = gw::measure_cut(group, graph, parts, options); });
    return all;
  }

  std::vector<std::int64_t> plain_halos() const {
    const auto by_type = support::plain_partitions(graph, *this / "parts");
    using node = std::pair<std::size_t, std::size_t>;
    std::set<std::pair<node, std::uint32_t>> pairs;
    const auto add_edge = [&](node from, node to) {
      const auto partition = by_type[to.first].at(to.second);
      if (partition != by_type[from.first].at(from.second)) pairs.emplace(from, partition);
    };
    for (const auto& edges : graph.edge_types) {
      for (const auto& chunk : edges.chunks) {
        std::ifstream rows{chunk};
        for (node from{edges.source, 0}, to{edges.destination, 0}; rows >> from.second >> to.second;) {
          add_edge(from, to);
          if (graph.undirected) add_edge(to, from);
        }
      }
    }
    std::vector<std::int64_t> halos(parts.partitions);
    for (const auto& pair : pairs) ++halos[pair.second];
    return halos;
  }
};

}  // namespace

TEST_CASE("halos match a reference count, with dense and sparse windows, in one pass and in several") {
  const auto [members, partitions, halo_bytes] = GENERATE(table<int, unsigned, unsigned>(
      {{1, 5, 1 << 20}, {3, 5, 300}, {2, 1, 1 << 20}, {4, 5000, 1 << 20}, {3, 300, 4096}, {1, 7, 200}}));
  randomly_cut_graph input{301, 900, partitions};
  input.graph.undirected = GENERATE(false, true);
  CAPTURE(members, partitions, halo_bytes, input.graph.undirected);
  const auto expected = input.plain_halos();
  const auto single_pass = input.reports(1, {.halos = true}).front();
  for (const auto& report : input.reports(
           members,
           {.item_bytes = 700, .lookup = {.share_on_host = members != 3}, .halos = true, .halo_bytes = halo_bytes})) {
    CHECK((report.halo_nodes_per_part == expected));
    CHECK(report.communication_volume == std::reduce(expected.begin(), expected.end()));
    CHECK(report.random_communication_volume == single_pass.random_communication_volume);
    CHECK(report.cut_edges == single_pass.cut_edges);
  }
}

TEST_CASE("the estimate for a random partitioning is close to the volume of an actual one, also when it is sampled") {
  const std::int64_t nodes = GENERATE(20'000, 140'000);
  const auto report = randomly_cut_graph{nodes, 100'000, 6}.reports(2, {.halos = true}).front();
  CHECK(std::abs(report.random_communication_volume - report.communication_volume) < report.communication_volume / 30);
}

TEST_CASE("a cut that was committed without halos reads its edges again to count them") {
  const randomly_cut_graph input{301, 900, 4};
  gw::cut_report report;
  gw::run_threads<gw::transport::inproc>(1, [&](gw::process_group& group) {
    gw::cut_state so_far;
    for (const bool halos : {false, true}) {
      so_far.sync(group);
      report = gw::measure_cut(group, so_far, input.graph, input.parts, {.halos = halos});
    }
  });
  CHECK(report.halo_nodes_per_part == input.plain_halos());
  CHECK(report.cut_edges == support::plain_cut_edges(input.graph, input / "parts"));
}
