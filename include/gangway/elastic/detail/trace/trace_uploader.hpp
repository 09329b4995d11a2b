#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include <unistd.h>

#include <gangway/elastic/detail/io/tick_timer.hpp>
#include <gangway/elastic/detail/worker/worker_machine.hpp>

namespace gangway::detail::control {

/// Sends a worker's timeline to the driver as it grows, if the driver keeps a trace. So little dies with the worker.
class trace_uploader {
 public:
  /// `wake` must lead to an `update`.
  trace_uploader(asio::io_context& context, std::function<void()> wake) : pacer_{context, std::move(wake)} {}

  /// None if there is no trace. It is settled with the welcome.
  const std::shared_ptr<trace_buffer>& recorded() const { return timeline_; }

  /// To be called on the context whenever the machine may have changed. Gives the report to send, if one is due.
  std::optional<trace_report> update(const worker_machine& machine) {
    if (!machine.terms() || !machine.terms()->trace || has_ended_) return std::nullopt;
    const auto now = clock::now();
    if (!timeline_) {
      const duration elapsed = machine.terms()->trace->elapsed_at(std::chrono::system_clock::now(), now - asked_);
      timeline_ = std::make_shared<trace_buffer>(now - elapsed);
    }
    if (machine.roster()) rank_ = fmt::format(" rank {}", machine.roster()->rank);
    has_ended_ = machine.ending().has_value();
    if (has_ended_) {
      pacer_.stop();
    } else if (machine.reports_taken() < sent_) {
      return std::nullopt;
    } else if (now < due_) {
      pacer_.wake_by(pacer_.now() + (due_ - now));
      return std::nullopt;
    }
    ++sent_;
    due_ = now + interval;
    const session_config& terms = *machine.terms();
    return trace_report{fmt::format("{}{} (pid {} on {})", terms.role, rank_, ::getpid(), terms.host),
                        timeline_->take()};
  }

 private:
  static constexpr duration interval = std::chrono::milliseconds{100};

  tick_timer pacer_;
  clock::time_point asked_ = clock::now();
  clock::time_point due_;
  std::shared_ptr<trace_buffer> timeline_;
  std::string rank_;
  std::uint64_t sent_ = 0;
  bool has_ended_ = false;
};

}  // namespace gangway::detail::control
