// The multilevel partitioner. Its result depends on the graph, the options and the seed, and on nothing else.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/private_access.hpp>
#include <gangway/elastic/state.hpp>
#include <gangway/graph/dataset.hpp>
#include <gangway/graph/multilevel_options.hpp>
#include <gangway/group/process_group.hpp>

namespace gangway {
namespace detail {
struct saved_levels;
}  // namespace detail

/// How evenly one quantity is spread over the partitions.
struct balance_report {
  std::string name;  ///< Such as `paper`, `edges` or `paper/train_mask=1`.
  std::int64_t total = 0;
  std::int64_t largest = 0;  ///< The most that a partition holds.
  std::int64_t allowed = 0;
};

struct partition_report {
  std::uint32_t partitions = 0;
  std::int64_t nodes = 0;
  std::int64_t edges = 0;
  std::int64_t cut_edges = 0;  ///< Counted as `measure_cut` does.
  std::int64_t cut_weight = 0;
  std::vector<balance_report> balance;
};

/// One member's part of the result. In rank order, the members have all global IDs in order.
struct partitioning {
  partition_report report;  ///< The same on all members.
  std::int64_t first_id = 0;
  std::vector<std::uint32_t> partitions;  ///< Of the nodes from `first_id` on.
};

/// What `partition_graph` commits after each level. Pass it to `worker.elastic`, as any state.
class partition_state {
 public:
  explicit partition_state(const checkpoint_options& checkpoints = {});
  partition_state(const partition_state&) = delete;
  partition_state& operator=(const partition_state&) = delete;
  ~partition_state();

  operator state_base&();

 private:
  friend detail::private_access;

  detail::saved_levels& inner() const { return *levels_; }

  std::unique_ptr<detail::saved_levels> levels_;
};

/// Collective. Divides the nodes so that few edges are cut, whatever their direction. Bad input is thrown on all
/// members, and so is a balance that it cannot meet.
partitioning partition_graph(process_group& group, const dataset& graph, const multilevel_options& options);

/// The same in an elastic job. It continues from the last commit of `so_far`, and refuses one of other input or
/// options.
partitioning partition_graph(process_group& group, partition_state& so_far, const dataset& graph,
                             const multilevel_options& options);

/// Collective. Rank 0 writes the folder that `read_assignment` and DGL read. It replaces an earlier partitioning there,
/// but no other file.
void write_partitioning(process_group& group, const dataset& graph, const partitioning& result,
                        const std::filesystem::path& folder);

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/partition.ipp>
#endif
