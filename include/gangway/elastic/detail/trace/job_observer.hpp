#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/driver/effects.hpp>
#include <gangway/elastic/detail/protocol/trace_messages.hpp>
#include <gangway/elastic/detail/trace/generation_history.hpp>
#include <gangway/elastic/detail/trace/job_trace.hpp>

namespace gangway::detail::control {

/// Records a job's history for its summary and its trace. It never affects the job. Use it on the driver's I/O thread.
class job_observer {
 public:
  using task = std::function<void()>;

  /// An empty `trace_path` means no trace. Writing may block, so `run_later` must run tasks in order on another thread.
  job_observer(const std::filesystem::path& trace_path, std::function<void(task)> run_later);

  /// Empty if the job has no trace.
  std::optional<trace_config> config_for_workers() const;

  void on_event(const event& what, bool is_from_worker);

  /// Writes a worker's report to the trace, then runs `on_written` on the writing thread.
  void on_report(connection_id connection, const trace_report& report, task on_written);

  void on_closed(connection_id connection);

  /// Adds the generations to `result`, and closes the trace.
  void finish(job_result& result);

 private:
  duration elapsed() const { return clock::now() - start_; }

  clock::time_point start_ = clock::now();
  std::function<void(task)> run_later_;
  generation_history history_;
  std::optional<job_trace> trace_;  ///< Its contents are used only by tasks.
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/trace/job_observer.ipp>
#endif
