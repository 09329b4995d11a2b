#pragma once

#include <utility>

#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/elastic/state_codec.hpp>
#include <gangway/graph/detail/job/job_harness.hpp>
#include <gangway/graph/detail/partition/partition_output.hpp>
#include <gangway/graph/detail/partition/saved_levels.hpp>
#include <gangway/graph/partition_job.hpp>

namespace gangway {

GANGWAY_INLINE partition_job::partition_job(std::filesystem::path dataset_path, std::filesystem::path folder,
                                            partition_job_options options)
    : folder_{std::move(folder)},
      options_{std::move(options)},
      harness_{std::make_unique<detail::job_harness>(
          detail::job_harness::settings{.dataset = std::move(dataset_path),
                                        .arguments = "output " + folder_.string(),
                                        .on_progress = options_.partition.on_progress})} {}

GANGWAY_INLINE partition_job::~partition_job() = default;

GANGWAY_INLINE void partition_job::start(const job_endpoints& driver) { harness_->start(driver); }

GANGWAY_INLINE void partition_job::work(worker& self) {
  partition_state so_far{options_.checkpoints};
  detail::job_cursor& cursor = detail::private_access::inner(so_far).progress->cursor;
  harness_->run(self, so_far, cursor, [&](const detail::graph_generation& now) {
    const bool prints = folder_ == "-";
    // A bad folder must cost no work. It is not kept locked, since a rank 0 that freezes would block its successor.
    if (!prints && cursor.at_start()) detail::check_partition_folder(now.group, now.graph, folder_);
    multilevel_options options = options_.partition;
    options.on_progress = now.on_progress;
    const partitioning found = partition_graph(now.group, so_far, now.graph, options);
    if (!prints) write_partitioning(now.group, now.graph, found, folder_);
    std::vector<std::byte> bytes;
    state_writer{bytes}(partition_job_result{found.report, prints ? detail::list_partitions(now.group, found) : ""});
    return std::string{detail::text_of(bytes)};
  });
}

GANGWAY_INLINE std::optional<partition_job_result> partition_job::finish(const job_result& result) const {
  const std::string output = detail::job_harness::output_of(result);
  if (!result.was_driver) return std::nullopt;
  partition_job_result found;
  state_reader{detail::bytes_of(output)}(found);
  return found;
}

}  // namespace gangway
