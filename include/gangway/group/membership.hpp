#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <stop_token>
#include <string>

#include <gangway/core/deadline.hpp>
#include <gangway/core/secret.hpp>
#include <gangway/net/port_range.hpp>

namespace gangway {

/// A group's timeouts, and how it uses the network.
struct group_options {
  /// How long one call may take, including the wait for slower members.
  duration call_timeout = std::chrono::minutes{5};
  /// How long a member may send no heartbeat before it is declared frozen or unreachable. A member that is busy
  /// computing still sends heartbeats.
  duration heartbeat_timeout = std::chrono::seconds{10};
  /// How long to wait for all members to join.
  duration join_timeout = std::chrono::minutes{5};
  /// If false, the members' data crosses the network in the clear and unsigned. All members must agree.
  bool encrypt = true;
  /// Where a member listens for the others, and where rank 0 serves the store if it has no fixed port.
  port_range ports;
};

/// One member's identity, and the group that it joins. All members must agree on `size`, `job`, `generation` and
/// `secret`.
struct membership {
  int rank = 0;
  int size = 1;
  std::string job;
  std::uint64_t generation = 0;
  gangway::secret secret;
  /// Members on one machine that give the same name may share memory. Empty means the machine's host name.
  std::string host;
  /// The IP address to listen on, at which the others can reach this member.
  std::string address = "127.0.0.1";
  group_options options;
  /// Cancels forming the group, with `errc::revoked`. It has no effect once the group has formed.
  std::stop_token cancel;
  /// What the others see as `member::id`. The default is the rank.
  std::optional<std::uint64_t> id;
};

}  // namespace gangway
