#pragma once

#include <gangway/elastic/detail/protocol/trace_messages.hpp>
#include <gangway/elastic/detail/trace/job_observer.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE job_observer::job_observer(const std::filesystem::path& trace_path, std::function<void(task)> run_later)
    : run_later_{std::move(run_later)} {
  if (!trace_path.empty()) trace_.emplace(trace_path);
}

GANGWAY_INLINE std::optional<trace_config> job_observer::config_for_workers() const {
  if (!trace_) return std::nullopt;
  return trace_config{std::chrono::system_clock::now(), elapsed()};
}

GANGWAY_INLINE void job_observer::on_event(const event& what, bool is_from_worker) {
  const duration time = elapsed();
  auto closed = history_.on_event(what, time);
  if (!trace_) return;
  run_later_([this, what, time, is_from_worker, closed = std::move(closed)] {
    trace_->add(what, time, is_from_worker);
    for (const generation_result& each : closed) trace_->add(each);
  });
}

GANGWAY_INLINE void job_observer::on_report(connection_id connection, const trace_report& report, task on_written) {
  if (!trace_) return;
  run_later_([this, connection, report] { trace_->add(connection, report); });
  run_later_(std::move(on_written));
}

GANGWAY_INLINE void job_observer::on_closed(connection_id connection) {
  if (trace_) run_later_([this, connection] { trace_->on_disconnected(connection); });
}

GANGWAY_INLINE void job_observer::finish(job_result& result) {
  history_.add_to(result);
  if (trace_) run_later_([this] { trace_->close(); });
}

}  // namespace gangway::detail::control
