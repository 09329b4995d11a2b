#pragma once

#include <optional>
#include <string>
#include <utility>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/atomic_file.hpp>
#include <gangway/elastic/state.hpp>
#include <gangway/graph/detail/io/protected_files.hpp>
#include <gangway/graph/detail/job/job_harness.hpp>
#include <gangway/graph/detail/job/job_input.hpp>
#include <gangway/graph/detail/lookup_job/lookup_worker.hpp>
#include <gangway/graph/detail/lookup_job/result_collector.hpp>
#include <gangway/graph/lookup_job.hpp>

namespace gangway {

struct lookup_job::impl {
  impl(std::filesystem::path dataset_folder, std::filesystem::path parts_path, lookup_file_options given)
      : options{std::move(given)},
        ids{"ids", options.ids},
        harness{{.dataset = std::move(dataset_folder),
                 .parts = std::move(parts_path),
                 .parts_from = options.parts_from,
                 .arguments = fmt::format("IDs {}, output {}", ids.name(), options.output.string()),
                 .on_progress = options.on_progress}} {}

  lookup_file_options options;
  detail::job_input ids;
  detail::job_harness harness;

  // These exist in the driver only.
  std::optional<detail::atomic_file> output;
  std::optional<detail::answer_collector> collector;
};

GANGWAY_INLINE lookup_job::lookup_job(std::filesystem::path dataset_path, std::filesystem::path parts,
                                      lookup_file_options options)
    : impl_{std::make_unique<impl>(std::move(dataset_path), std::move(parts), std::move(options))} {}

GANGWAY_INLINE lookup_job::~lookup_job() = default;

GANGWAY_INLINE void lookup_job::start(const job_endpoints& driver) {
  auto inputs = impl_->harness.input_files();
  inputs.push_back(impl_->options.ids);
  detail::protected_files{inputs}.refuse_to_write(impl_->options.output);
  impl_->output.emplace(impl_->options.output);  // Opened now, so that a bad path fails before any work is done.
  impl_->ids.serve(driver);
  impl_->harness.start(driver);
  impl_->collector.emplace(driver);
}

GANGWAY_INLINE void lookup_job::work(worker& self) {
  state<detail::job_cursor> cursor;
  impl_->harness.run(self, cursor, *cursor, [&](const detail::graph_generation& now) {
    lookup_file_options options = impl_->options;
    options.on_progress = now.on_progress;
    const std::string ids = impl_->ids.buffered_path(self).value_or(options.ids.string());
    const std::string answer_keys = detail::find_answer_keys(self);
    detail::continue_lookup(now.group, now.graph, now.parts, ids, options, *cursor,
                            [&](auto item, std::string_view lines) {
                              detail::send_answers(self, now.group, answer_keys, item, lines);
                              cursor.commit();
                            });
    return std::string{};
  });
}

GANGWAY_INLINE void lookup_job::finish(const job_result& result) {
  detail::job_harness::output_of(result);
  if (!result.was_driver) return;
  if (!impl_->collector) {
    detail::fail(errc::invalid_argument, "lookup_job::start was not called; call it from job_options::on_start");
  }
  impl_->collector->answers().copy_to(*impl_->output);
  impl_->output->commit();
}

}  // namespace gangway
