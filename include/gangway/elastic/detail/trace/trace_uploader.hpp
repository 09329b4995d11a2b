#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include <unistd.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/io/tick_timer.hpp>
#include <gangway/elastic/detail/protocol/trace_messages.hpp>
#include <gangway/elastic/detail/worker/worker_machine.hpp>
#include <gangway/group/detail/progress/trace_buffer.hpp>

namespace gangway::detail::control {

/// Sends a worker's timeline to the driver as it grows, if the driver keeps a trace. So little dies with the worker.
class trace_uploader {
 public:
  /// `wake` must lead to an `update`.
  trace_uploader(asio::io_context& context, std::function<void()> wake) : pacer_{context, std::move(wake)} {}

  /// None if there is no trace. It is settled with the welcome.
  const std::shared_ptr<trace_buffer>& recorded() const { return timeline_; }

  /// To be called on the context whenever the machine may have changed. Gives the report to send, if one is due.
  std::optional<trace_report> update(const worker_machine& machine);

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

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/trace/trace_uploader.ipp>
#endif
