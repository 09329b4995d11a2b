// Measures a graph partitioning's edge cut with four workers, any of which you may kill.
// Usage: example_elastic_cut DATASET PARTS

#include <gangway/discovery/fixed.hpp>
#include <gangway/graph/cut.hpp>
#include <gangway/graph/metadata.hpp>
#include <gangway/graph/partition_files.hpp>
#include <gangway/job.hpp>
#include <gangway/transport/automatic.hpp>

namespace gw = gangway;

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const gw::job<gw::discovery::fixed, gw::transport::automatic> job{gw::discovery::fixed{"localhost:4"}};
  return job.run(argc, argv, [&](gw::worker& worker) {
    const auto graph = gw::read_dataset(argv[1]);
    const auto parts = gw::read_assignment(graph, argv[2]);
    gw::cut_state so_far;
    worker.elastic(so_far, [&](gw::process_group& group) {
      const gw::cut_report cut = gw::measure_cut(group, so_far, graph, parts);
      worker.publish(fmt::format("{} of {} edges are cut\n", cut.cut_edges, cut.edges));
    });
  });
}
