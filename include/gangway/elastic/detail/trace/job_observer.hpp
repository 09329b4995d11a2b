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

/// Follows a job for its summary and its trace, and has no say in it. For the driver's thread.
class spectator {
 public:
  using errand = std::function<void()>;

  /// `hand_off` has errands run in order on another thread, since writing may block.
  spectator(const std::filesystem::path& trace_path, std::function<void(errand)> hand_off);

  std::optional<trace_config> terms() const;

  void note(const event& what);

  /// Picks out the workers' reports. `on_written` is an errand that follows each.
  template <class Errand>
  void overhear(connection_id link, const std::vector<message>& messages, const Errand& on_written) {
    if (!trace_) return;
    for (const message& each : messages) {
      const auto* report = std::get_if<trace_report>(&each);
      if (report == nullptr) continue;
      hand_off_([this, link, kept = *report] { trace_->add(link, kept); });
      hand_off_(on_written);
    }
  }

  void closed(connection_id link);

  void conclude(job_result& result);

 private:
  duration elapsed() const { return clock::now() - start_; }

  clock::time_point start_ = clock::now();
  std::function<void(errand)> hand_off_;
  chronicle chronicle_;
  std::optional<job_trace> trace_;  ///< Only errands use what it holds.
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/trace/job_observer.ipp>
#endif
