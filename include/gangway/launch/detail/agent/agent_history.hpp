#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>

namespace gangway::detail::control {

/// What an agent must tell a new driver again, because the last one may have failed before it could act on it.
class agent_history {
 public:
  void on_order(start_worker order);
  void on_abandoned(worker_id id);
  void on_report(const message& what);
  void on_ack(std::uint64_t bytes);

  std::vector<hosted_worker> workers() const;

  /// The messages that follow the hello.
  std::vector<message> repeat_reports();

 private:
  /// A driver saves its record before it starts a replacement, so it can have missed no more than one exit per slot.
  void forget_exit_in(int slot);

  struct entry {
    hosted_worker worker;
    std::optional<message> last_change;  ///< Its exit, or else its death, or else its last stop or continuation.
  };

  std::map<worker_id, entry> workers_;
  std::deque<worker_printed> unacked_;
  std::uint64_t acked_bytes_ = 0;  ///< Of `unacked_`.
  bool is_leaving_ = false;        ///< It has had a preemption notice, and has started no worker since.
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/agent/agent_history.ipp>
#endif
