#pragma once

#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/driver/effects.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>

namespace gangway::detail::control {

/// Collects the effects of one step of the driver, in order.
class effect_queue {
 public:
  void push(effect next);

  /// Does nothing if `connection` is 0.
  void send(connection_id connection, message what);

  void close(connection_id connection);

  std::vector<effect> take() { return std::exchange(effects_, {}); }

 private:
  std::vector<effect> effects_;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/state/effect_queue.ipp>
#endif
