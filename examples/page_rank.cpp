// PageRank on a distributed graph, with four workers, any of which you may kill.
// Usage: example_page_rank DATASET

#include <gangway/discovery/fixed.hpp>
#include <gangway/graph/distributed_graph.hpp>
#include <gangway/graph/metadata.hpp>
#include <gangway/job.hpp>
#include <gangway/transport/automatic.hpp>

namespace gw = gangway;

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const gw::job<gw::discovery::fixed, gw::transport::automatic> job{gw::discovery::fixed{"localhost:4"}};
  return job.run(argc, argv, [&](gw::worker& worker) {
    const auto dataset = gw::read_dataset(argv[1]);
    gw::state<int> rounds;
    gw::node_state<double> saved{{.shards = 64}};
    worker.elastic(rounds, saved, [&](gw::process_group& group) {
      const gw::distributed_graph graph{group, dataset, gw::edge_direction::incoming};
      std::vector<std::int64_t> out_degrees(graph.local_nodes());
      for (std::uint32_t node = 0; node < graph.owned_nodes(); ++node) {
        for (const auto source : graph.neighbors(node)) ++out_degrees[source];
      }
      graph.reduce_to_owners(out_degrees, std::plus{});

      const auto nodes = static_cast<double>(graph.total_nodes());
      std::vector<double> ranks = graph.restore(saved, 1 / nodes), shares(graph.local_nodes());
      while (*rounds < 30) {
        double dangling = 0;  // The rank of the nodes without an edge out goes to all.
        for (std::uint32_t node = 0; node < graph.owned_nodes(); ++node) {
          if (out_degrees[node] == 0) dangling += ranks[node];
          if (out_degrees[node] > 0) shares[node] = ranks[node] / static_cast<double>(out_degrees[node]);
        }
        group.allreduce(dangling, gw::sum);
        graph.exchange(shares);
        for (std::uint32_t node = 0; node < graph.owned_nodes(); ++node) {
          double arriving = dangling / nodes;
          for (const auto source : graph.neighbors(node)) arriving += shares[source];
          ranks[node] = 0.15 / nodes + 0.85 * arriving;
        }
        graph.save(ranks, saved);
        ++*rounds;
        rounds.commit();
      }
      std::string lines;
      for (std::uint32_t node = 0; node < graph.owned_nodes(); ++node) {
        lines += fmt::format("{} {:.6g}\n", graph.id_of(node), ranks[node]);
      }
      worker.publish_part(lines);
    });
  });
}
