// The stages of a dispatch. Each is a list of items that any member may take, done in rounds with a commit after each.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/detail/dispatch/dispatch_worker.hpp>
#include <gangway/graph/detail/dispatch/edge_passes.hpp>
#include <gangway/graph/detail/dispatch/partition_writer.hpp>

namespace gangway::detail {

/// One member's share of a dispatch, for the lifetime of one group.
class dispatch_stages {
 public:
  /// The first is the creation of the attempt's folder, which comes before this class.
  static constexpr std::int64_t count = 10;

  /// All arguments must outlive it. It does not communicate.
  dispatch_stages(process_group& group, dispatch_plan& plan, const dispatch_run& run, dispatch_state& state);

  /// Collective.
  void run_to_end();

 private:
  /// What a counting stage needs to know of nodes or of edges.
  struct counting {
    std::string_view name;
    std::size_t items;
    std::vector<std::int64_t>& counts;
    std::vector<std::int64_t>& rows;
    std::function<std::int64_t(std::size_t item, std::span<std::int64_t> counts)> count;
    std::function<std::size_t(std::size_t item)> type_of;
    std::function<file_array(std::size_t item)> starts_of;
    std::function<void(std::size_t item, std::int64_t rows)> on_counted;
  };

  void count_all_nodes();
  void create_node_files();
  void write_all_nodes();
  void count_all_edges();
  void create_edge_files();
  void write_all_edges();
  void find_halos();
  void write_graphs();
  void write_config();

  void run_counting(const counting& stage);

  /// Calls `round` until it has taken all `items`, and commits after each call.
  void run_rounds(std::string_view name, std::size_t items, const std::function<void()>& round);

  /// One round of a stage whose members have nothing to tell each other.
  void run_items(std::int64_t per_member, const std::function<void(std::size_t item)>& work);

  /// Runs this member's part of a round. Once it returns on any member, what all have written survives their loss.
  void work_and_sync(const std::function<void()>& work);

  /// For items that may be tiny: enough in each round that the commits do not dominate.
  std::int64_t partitions_per_member() const;

  edge_passes& edges();

  process_group& group_;
  dispatch_plan& plan_;
  const dispatch_run& run_;
  dispatch_state& state_;
  bool syncs_;
  std::unique_ptr<partition_writer> format_;
  std::optional<edge_passes> edges_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/dispatch/dispatch_stages.ipp>
#endif
