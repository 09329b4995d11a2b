#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <memory>

#include <gangway/core/detail/config.hpp>

namespace gangway::detail {

/// A token that an accepted connection holds until it authenticates or closes.
struct unauthenticated_connection {
  std::function<void()> evict;  ///< Closes the connection.
  bool is_introduced = false;   ///< See `handshake::is_introduced`.
};

/// Limits how many of a listener's connections are unauthenticated, so that strangers cannot use up the descriptors.
/// A new connection never waits for room, since members would wait behind the strangers in the kernel's backlog.
/// Another is evicted for it instead. A member's first packet puts it last in line for that.
class stranger_list {
 public:
  /// An eighth of the process's file descriptors, and at most 1,024.
  static std::size_t limit();

  /// The caller must set the token's callback.
  std::shared_ptr<unauthenticated_connection> add();

  /// Evicts the oldest connection that is not introduced, or else the oldest. Returns false if there is none.
  bool evict_one();

 private:
  void remove_expired();

  std::deque<std::weak_ptr<unauthenticated_connection>> tokens_;  ///< Oldest first.
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/net/detail/stranger_list.ipp>
#endif
