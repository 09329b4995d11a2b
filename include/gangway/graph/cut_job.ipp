#pragma once

#include <utility>

#include <gangway/graph/cut_job.hpp>
#include <gangway/graph/detail/job/job_harness.hpp>

namespace gangway {

GANGWAY_INLINE cut_job::cut_job(std::filesystem::path dataset_path, std::filesystem::path parts,
                                cut_job_options options)
    : options_{std::move(options)},
      harness_{std::make_unique<detail::job_harness>(
          detail::job_harness::settings{.dataset = std::move(dataset_path),
                                        .parts = std::move(parts),
                                        .parts_from = options_.parts_from,
                                        .keeps_checkpoints = !options_.checkpoints.folder.empty(),
                                        .on_progress = options_.cut.on_progress})} {}

GANGWAY_INLINE cut_job::~cut_job() = default;

GANGWAY_INLINE void cut_job::start(const job_endpoints& driver) { harness_->start(driver); }

GANGWAY_INLINE void cut_job::work(worker& self) {
  cut_state so_far{{}, options_.checkpoints};
  harness_->run(self, so_far, so_far->cursor, [&](const detail::graph_generation& now) -> std::string {
    if (const auto& folder = options_.checkpoints.folder; !folder.empty()) {
      const auto restored = validate_checkpoint(now.group, so_far, now.graph, now.parts, folder);
      if (restored && now.group.rank() == 0) detail::report_progress(options_.on_resume, *restored);
    }
    cut_options options = options_.cut;
    options.on_progress = now.on_progress;
    const cut_report cut = measure_cut(now.group, so_far, now.graph, now.parts, options);
    if (now.group.rank() > 0) return "";
    return options_.format ? options_.format(now.graph, cut) : to_json(now.graph, cut);
  });
}

GANGWAY_INLINE std::string cut_job::finish(const job_result& result) const {
  return detail::job_harness::output_of(result);
}

}  // namespace gangway
