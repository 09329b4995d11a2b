#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include <fmt/ranges.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/group/detail/p2p/peer.hpp>
#include <gangway/group/detail/shm/shared_region.hpp>

namespace gangway::detail {

/// What one member is waiting for.
struct wait_report {
  /// Empty if it is in no call.
  std::string call;
  std::vector<int> awaited;

  static wait_report of(const operation& waiting, const link_table& links);

  std::string encode() const;

  static wait_report decode(const_bytes body, int group_size);

  std::string awaited_text() const;

  static constexpr std::size_t most_sent = 4096;
  static constexpr std::size_t most_named = 8;
};

/// Finds out why a call has passed its deadline. The rank that it waits for is often waiting too, so this asks each in
/// turn what it waits for, until it comes to one that is in no call (slow) or does not answer (frozen).
class inquiry {
 public:
  /// How long a live member may take to answer.
  static duration time_to_answer(duration heartbeat_timeout);

  inquiry(link_table& links, const operation& overdue, std::uint64_t number, duration timeout);

  const operation& subject() const { return overdue_; }
  clock::time_point expiry() const { return expiry_; }
  bool concluded(clock::time_point now) const { return unanswered_ == 0 || now >= expiry_; }

  void take_report(int peer, const frame& head, const_bytes body);

  error verdict() const;

  /// A heartbeat for `peer`. It names a collective that waits for the peer, which can then check it against its own.
  static frame beat_for(const link& peer, frame_kind kind = frame_kind::heartbeat);

 private:
  enum class standing { silent, absent, slow, waiting };

  struct witness {
    standing state = standing::silent;
    wait_report report;
  };

  void ask(const std::vector<int>& ranks);

  std::string finding(int rank) const;

  link_table& links_;
  const operation& overdue_;
  std::uint64_t number_;
  duration timeout_;
  wait_report ours_;
  std::map<int, witness> witnesses_;
  std::size_t unanswered_ = 0;
  clock::time_point expiry_ = clock::now();
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/group/detail/failure/timeout_diagnosis.ipp>
#endif
