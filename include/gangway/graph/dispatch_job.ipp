#pragma once

#include <string>
#include <utility>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/elastic/state.hpp>
#include <gangway/graph/detail/dispatch/dispatch_folder.hpp>
#include <gangway/graph/detail/dispatch/dispatch_worker.hpp>
#include <gangway/graph/detail/job/job_harness.hpp>
#include <gangway/graph/dispatch_job.hpp>

namespace gangway {

struct dispatch_job::impl {
  impl(std::filesystem::path dataset_path, std::filesystem::path parts, std::filesystem::path out,
       dispatch_job_options given)
      : folder{std::move(out)},
        options{std::move(given)},
        harness{{.dataset = std::move(dataset_path),
                 .parts = std::move(parts),
                 .parts_from = options.parts_from,
                 .keeps_checkpoints = !options.checkpoints.folder.empty(),
                 .on_progress = options.dispatch.on_progress}} {}

  std::filesystem::path folder;
  dispatch_job_options options;
  detail::job_harness harness;
  std::optional<detail::dispatch_folder> output;  ///< In the driver only.
};

GANGWAY_INLINE dispatch_job::dispatch_job(std::filesystem::path dataset_path, std::filesystem::path parts,
                                          std::filesystem::path folder, dispatch_job_options options)
    : impl_{std::make_unique<impl>(std::move(dataset_path), std::move(parts), std::move(folder), std::move(options))} {}

GANGWAY_INLINE dispatch_job::~dispatch_job() = default;

GANGWAY_INLINE void dispatch_job::start(const job_endpoints& driver) {
  impl_->harness.start(driver);
  const auto inputs = impl_->harness.input_files();
  const bool is_resumable = !impl_->options.checkpoints.folder.empty();
  if (driver.is_successor) {
    impl_->output.emplace(detail::output_folder::take_over{}, impl_->folder, inputs, is_resumable);
  } else {
    impl_->output.emplace(impl_->folder, inputs, is_resumable);
  }
  impl_->output->allow_take_over(driver.may_be_replaced);
}

GANGWAY_INLINE void dispatch_job::work(worker& self) {
  const dispatch_job_options& options = impl_->options;
  state<detail::dispatch_state> so_far{{}, options.checkpoints};
  const auto earlier_attempts = detail::list_attempts(impl_->folder);
  impl_->harness.run(self, so_far, so_far->cursor, [&](const detail::graph_generation& now) {
    detail::dispatch_run run{impl_->folder,     options.dispatch, [&] { so_far.commit(); }, options.checkpoints.folder,
                             options.on_resume, earlier_attempts};
    run.options.on_progress = now.on_progress;
    const dispatch_report report = detail::continue_dispatch(now.group, now.graph, now.parts, run, *so_far);
    return fmt::format("{} {} {} {} {} {}", so_far->attempt, report.partitions, report.nodes, report.edges,
                       report.halo_nodes, report.empty_features);
  });
}

GANGWAY_INLINE std::optional<dispatch_report> dispatch_job::finish(const job_result& result) {
  if (impl_->output && result.failure && result.was_driver) impl_->output->allow_take_over(false);
  if (result.failure || !result.was_driver) impl_->output.reset();
  const std::string output = detail::job_harness::output_of(result);
  if (!result.was_driver) return std::nullopt;
  if (!impl_->output) {
    detail::fail(errc::invalid_argument, "dispatch_job::start was not called; call it from job_options::on_start");
  }
  const auto words = detail::words_of(output);
  const auto number = [&](std::size_t at) { return detail::parse_integer<std::int64_t>(words.at(at)).value(); };
  impl_->output->commit(std::string{words.at(0)});
  impl_->output.reset();
  return dispatch_report{static_cast<std::uint32_t>(number(1)), number(2), number(3), number(4), number(5)};
}

}  // namespace gangway
