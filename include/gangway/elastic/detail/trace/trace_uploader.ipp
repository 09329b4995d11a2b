#pragma once

#include <gangway/elastic/detail/protocol/message.hpp>
#include <gangway/elastic/detail/protocol/trace_messages.hpp>
#include <gangway/elastic/detail/trace/trace_uploader.hpp>
#include <gangway/group/detail/progress/trace_buffer.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE std::optional<trace_report> trace_uploader::update(const worker_machine& machine) {
  if (!machine.terms() || !machine.terms()->trace || has_ended_) return std::nullopt;
  const auto now = clock::now();
  if (!buffer_) {
    const duration elapsed = machine.terms()->trace->elapsed_at(std::chrono::system_clock::now(), now - connected_at_);
    buffer_ = std::make_shared<trace_buffer>(now - elapsed);
  }
  if (machine.roster()) rank_ = fmt::format(" rank {}", machine.roster()->rank);
  has_ended_ = machine.ending().has_value();
  if (has_ended_) {
    timer_.stop();
  } else if (machine.reports_taken() < sent_) {
    return std::nullopt;
  } else if (now < due_) {
    timer_.wake_by(timer_.now() + (due_ - now));
    return std::nullopt;
  }
  ++sent_;
  due_ = now + interval;
  const session_config& terms = *machine.terms();
  return trace_report{fmt::format("{}{} (pid {} on {})", terms.role, rank_, ::getpid(), terms.host), buffer_->take()};
}

}  // namespace gangway::detail::control
