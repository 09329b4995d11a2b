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

/// Sends a worker's trace to the driver every 100 ms, if the job is traced, so that a killed worker loses little of it.
class trace_uploader {
 public:
  /// `wake` must cause a call to `update`.
  trace_uploader(asio::io_context& context, std::function<void()> wake) : timer_{context, std::move(wake)} {}

  /// Null if the job is not traced. Set when the `session_config` arrives.
  const std::shared_ptr<trace_buffer>& recorded() const { return buffer_; }

  /// Call this on the context's thread whenever the machine may have changed. Returns the report to send, if one is
  /// due.
  std::optional<trace_report> update(const worker_machine& machine);

 private:
  static constexpr duration interval = std::chrono::milliseconds{100};

  tick_timer timer_;
  clock::time_point connected_at_ = clock::now();
  clock::time_point due_;
  std::shared_ptr<trace_buffer> buffer_;
  std::string rank_;
  std::uint64_t sent_ = 0;
  bool has_ended_ = false;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/trace/trace_uploader.ipp>
#endif
