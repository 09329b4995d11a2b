#pragma once

#include <algorithm>
#include <optional>

#include <gangway/core/detail/config.hpp>
#include <gangway/group/detail/failure/timeout_diagnosis.hpp>
#include <gangway/group/detail/p2p/peer.hpp>

namespace gangway::detail {

/// Keeps an eye on peers: sends heartbeats, and decides who is lost.
class watch {
 public:
  watch(link_table& links, duration heartbeat_timeout);

  /// The stream from a peer has ended. Gives the error, if that breaks the group.
  std::optional<error> lose(link& peer, std::string_view cause);

  clock::time_point next_check() const;

  /// Links to the next member round the ring that has not left, so that news of a failure still reaches everybody.
  /// It waits for a timer, since members mostly leave together. False if there is nobody left.
  bool mend_ring();

  /// Does what is due. Gives the error, if a peer turns out to be lost.
  std::optional<error> check(clock::time_point now, bool still_beating);

  /// Between the slices of long local work, during which no timer runs. Nothing is heard then, so nobody is judged.
  void show_life(agenda& ready);

 private:
  void beat();

  link_table& links_;
  duration timeout_;
  duration interval_;
  duration time_for_news_;
  clock::time_point next_beat_ = clock::now() + interval_;
  clock::time_point next_sign_of_life_;
  clock::time_point next_mending_ = clock::time_point::max();
  int steps_to_next_ = 1;
  std::optional<std::pair<error, clock::time_point>> suspicion_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/group/detail/failure/failure_detector.ipp>
#endif
