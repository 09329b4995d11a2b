#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include <gangway/elastic/detail/driver/effects.hpp>
#include <gangway/elastic/detail/trace/generation_history.hpp>
#include <gangway/elastic/detail/trace/job_trace.hpp>

namespace gangway::detail::control {

/// Follows a job for its summary and its trace, and has no say in it. For the driver's thread.
class spectator {
 public:
  using errand = std::function<void()>;

  /// `hand_off` has errands run in order on another thread, since writing may block.
  spectator(const std::filesystem::path& trace_path, std::function<void(errand)> hand_off)
      : hand_off_{std::move(hand_off)} {
    if (!trace_path.empty()) trace_.emplace(trace_path);
  }

  std::optional<trace_config> terms() const {
    if (!trace_) return std::nullopt;
    return trace_config{std::chrono::system_clock::now(), elapsed()};
  }

  void note(const event& what) {
    const duration time = elapsed();
    auto closed = chronicle_.note(what, time);
    if (!trace_) return;
    hand_off_([this, what, time, closed = std::move(closed)] {
      trace_->add(what, time);
      for (const generation_result& each : closed) trace_->add(each);
    });
  }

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

  void closed(connection_id link) {
    if (trace_) hand_off_([this, link] { trace_->part_from(link); });
  }

  void conclude(job_result& result) {
    chronicle_.list_in(result);
    if (trace_) hand_off_([this] { trace_->close(); });
  }

 private:
  duration elapsed() const { return clock::now() - start_; }

  clock::time_point start_ = clock::now();
  std::function<void(errand)> hand_off_;
  chronicle chronicle_;
  std::optional<job_trace> trace_;  ///< Only errands use what it holds.
};

}  // namespace gangway::detail::control
