#pragma once

#include <gangway/elastic/detail/protocol/message.hpp>
#include <gangway/elastic/detail/protocol/trace_messages.hpp>
#include <gangway/elastic/detail/trace/trace_uploader.hpp>
#include <gangway/group/detail/progress/trace_buffer.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE std::optional<trace_report> trace_uploader::update(const worker_machine& machine) {
  if (!machine.config() || !machine.config()->trace || has_ended_) return std::nullopt;
  const auto now = clock::now();
  if (!buffer_) {
    const duration elapsed = machine.config()->trace->elapsed_at(std::chrono::system_clock::now(), now - connected_at_);
    buffer_ = std::make_shared<trace_buffer>(now - elapsed);
  }
  // A driver that is gone acknowledges nothing.
  if (!machine.is_admitted()) sent_ = machine.reports_acked();
  if (machine.assignment()) rank_ = fmt::format(" rank {}", machine.assignment()->rank);
  has_ended_ = machine.end_cause().has_value();
  if (has_ended_) {
    timer_.stop();
  } else if (machine.reports_acked() < sent_ || !machine.is_admitted()) {
    return std::nullopt;
  } else if (now < due_) {
    timer_.wake_by(timer_.now() + (due_ - now));
    return std::nullopt;
  }
  ++sent_;
  due_ = now + interval;
  const session_config& config = *machine.config();
  return trace_report{fmt::format("{}{} (pid {} on {})", config.role, rank_, ::getpid(), config.host), buffer_->take()};
}

}  // namespace gangway::detail::control
