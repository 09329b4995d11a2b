#pragma once

#include <utility>

#include <gangway/core/detail/fail.hpp>
#include <gangway/graph/cut_job.hpp>
#include <gangway/graph/detail/job/job_harness.hpp>
#include <gangway/graph/detail/job/job_input.hpp>

namespace gangway {

GANGWAY_INLINE cut_job::cut_job(std::filesystem::path dataset_path, std::filesystem::path parts,
                                cut_job_options options)
    : dataset_path_{std::move(dataset_path)},
      options_{std::move(options)},
      parts_{std::make_unique<detail::job_input>("parts", std::move(parts))} {}

GANGWAY_INLINE cut_job::~cut_job() = default;

GANGWAY_INLINE void cut_job::start(const job_endpoints& driver) {
  if (!options_.checkpoints.folder.empty() && parts_->is_streamed()) {
    detail::fail(errc::invalid_argument,
                 "a checkpoint needs the partitioning in files, but {} is a stream; save it to a file first",
                 parts_->name());
  }
  parts_->serve(driver);
}

GANGWAY_INLINE void cut_job::work(worker& self) {
  cut_state so_far{{}, options_.checkpoints};
  const auto run_generation = [&](process_group& group, const progress_callback& on_progress) -> std::string {
    const auto [graph, parts] = detail::read_partitioned_graph(self, group, dataset_path_, *parts_);
    if (const auto& folder = options_.checkpoints.folder; !folder.empty()) {
      const auto restored = validate_checkpoint(group, so_far, graph, parts, folder);
      if (restored && group.rank() == 0) detail::report_progress(options_.on_resume, *restored);
    }
    cut_options options = options_.cut;
    options.on_progress = on_progress;
    const cut_report cut = measure_cut(group, so_far, graph, parts, options);
    if (group.rank() > 0) return "";
    return options_.format ? options_.format(graph, cut) : to_json(graph, cut);
  };
  detail::run_graph_worker(self, so_far, options_.cut.on_progress, run_generation);
}

GANGWAY_INLINE std::string cut_job::finish(const job_result& result) const { return detail::graph_job_output(result); }

}  // namespace gangway
