#pragma once

#include <utility>

#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/elastic/state_codec.hpp>
#include <gangway/graph/detail/job/job_harness.hpp>
#include <gangway/graph/detail/partition/partition_output.hpp>
#include <gangway/graph/detail/partition/saved_levels.hpp>
#include <gangway/graph/metadata.hpp>
#include <gangway/graph/partition_job.hpp>

namespace gangway {

GANGWAY_INLINE partition_job::partition_job(std::filesystem::path dataset_path, std::filesystem::path folder,
                                            partition_job_options options)
    : dataset_{std::move(dataset_path)},
      folder_{std::move(folder)},
      options_{std::move(options)},
      harness_{std::make_unique<detail::job_harness>(
          detail::job_harness::settings{.dataset = dataset_,
                                        .arguments = "output " + folder_.string(),
                                        .on_progress = options_.partition.on_progress})} {}

GANGWAY_INLINE partition_job::~partition_job() = default;

GANGWAY_INLINE void partition_job::start(const job_endpoints& driver) {
  harness_->start(driver);
  const dataset graph = read_dataset(dataset_);
  if (folder_ == "-") return detail::require_printable_list(graph.nodes(), options_.partition.partitions);
  if (driver.is_successor) {
    output_ = std::make_unique<detail::partition_folder>(detail::output_folder::take_over{}, graph, folder_);
  } else {
    output_ = std::make_unique<detail::partition_folder>(graph, folder_);
    output_->accept_attempts();
  }
  output_->allow_take_over(driver.may_be_replaced);
}

GANGWAY_INLINE void partition_job::work(worker& self) {
  partition_state so_far{options_.checkpoints};
  detail::job_cursor& cursor = detail::private_access::inner(so_far).progress->cursor;
  harness_->run(self, so_far, cursor, [&](const detail::graph_generation& now) {
    const bool prints = folder_ == "-";
    // A bad folder must cost no work.
    run_collectively(now.group, [&] {
      if (!prints && now.group.rank() == 0)
        detail::require_shared_folder(detail::work_folder_of(folder_), folder_, now.group);
    });
    multilevel_options options = options_.partition;
    options.on_progress = now.on_progress;
    const partitioning found = partition_graph(now.group, so_far, now.graph, options);
    const std::string attempt = prints ? "" : detail::write_partition_attempt(now.group, now.graph, found, folder_);
    std::vector<std::byte> bytes;
    state_writer{bytes}(attempt,
                        partition_job_result{found.report, prints ? detail::list_partitions(now.group, found) : ""});
    return std::string{detail::text_of(bytes)};
  });
}

GANGWAY_INLINE std::optional<partition_job_result> partition_job::finish(const job_result& result) {
  const auto target = std::move(output_);
  if (target && result.failure && result.was_driver) target->allow_take_over(false);
  const std::string output = detail::job_harness::output_of(result);
  if (!result.was_driver) return std::nullopt;
  partition_job_result found;
  std::string attempt;
  state_reader{detail::bytes_of(output)}(attempt, found);
  if (folder_ == "-") return found;
  if (!target) {
    detail::fail(errc::invalid_argument, "partition_job::start was not called; call it from job_options::on_start");
  }
  target->commit_attempt(attempt);
  return found;
}

}  // namespace gangway
