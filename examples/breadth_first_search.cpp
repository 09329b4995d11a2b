// Breadth-first search on a distributed graph, with four workers, any of which you may kill.
// Usage: example_breadth_first_search DATASET ID

#include <gangway/discovery/fixed.hpp>
#include <gangway/graph/distributed_graph.hpp>
#include <gangway/graph/metadata.hpp>
#include <gangway/job.hpp>
#include <gangway/transport/automatic.hpp>

namespace gw = gangway;

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const gw::job<gw::discovery::fixed, gw::transport::automatic> job{gw::discovery::fixed{"localhost:4"}};
  return job.run(argc, argv, [&](gw::worker& worker) {
    constexpr int unreached = std::numeric_limits<int>::max();
    const auto dataset = gw::read_dataset(argv[1]);
    gw::state<std::vector<std::int64_t>> found;  // How many nodes there are at each distance.
    gw::node_state<int> saved{{.shards = 64}};
    worker.elastic(found, saved, [&](gw::process_group& group) {
      const gw::distributed_graph graph{group, dataset, gw::edge_direction::outgoing};
      std::vector<int> distances = graph.restore(saved, unreached);
      if (const auto start = graph.find(std::stoll(argv[2]))) distances[*start] = 0;

      while (found->empty() || found->back() > 0) {
        const auto distance = static_cast<int>(found->size());
        std::int64_t frontier = 0;
        for (std::uint32_t node = 0; node < graph.owned_nodes(); ++node) {
          if (distances[node] != distance) continue;
          ++frontier;
          for (const auto next : graph.neighbors(node)) distances[next] = std::min(distances[next], distance + 1);
        }
        graph.reduce_to_owners(distances, [](int own, int other) { return std::min(own, other); });
        group.allreduce(frontier, gw::sum);
        found->push_back(frontier);
        graph.save(distances, saved);
        found.commit();
      }
      worker.publish(fmt::format("Nodes at each distance: {}\n", fmt::join(found->begin(), found->end() - 1, " ")));
    });
  });
}
