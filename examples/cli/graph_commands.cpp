#include <cstdlib>
#include <optional>

#include <gangway/graph/generate.hpp>
#include <gangway/graph/metadata.hpp>
#include <gangway/graph/partition_files.hpp>
#include <gangway/graph/random_partition.hpp>
#include <gangway/lookup/partition_config.hpp>

#include "cut_output.hpp"
#include "graph_commands.hpp"
#include "progress_line.hpp"

namespace cli {
namespace {

namespace gw = gangway;

}  // namespace

int generate_command::run() const {
  progress_line line;
  gw::generate_dataset(dataset, {nodes, edges, chunks, seed, line.callback()});
  line.erase();
  fmt::print(stderr, "Wrote {} and {} to {}\n", counted(nodes, "node"), counted(edges, "edge"), dataset);
  return 0;
}

int partition_command::run() const {
  const auto graph = gw::read_dataset(dataset);
  progress_line line;
  gw::partition_randomly(graph, parts, {partitions, seed, line.callback()});
  line.erase();
  fmt::print(stderr, "Wrote {} of {} to {}\n", counted(partitions, "partition"), counted(graph.nodes(), "node"), parts);
  return 0;
}

}  // namespace cli
