#pragma once

#include <map>
#include <optional>
#include <string>

#include <gangway/core/deadline.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/discovery/host_snapshot.hpp>

namespace gangway::detail {

/// Tells a real change of hosts from a list that was read while it was being written. Such a list may be empty, lack
/// its last lines, or end in part of a name or of a number, and nothing in it says so. Only time does: it will change.
class host_debouncer {
 public:
  /// How many more polls must repeat a list before it takes effect.
  static constexpr int polls_to_add = 1, polls_to_withdraw = 5;
  /// A file is empty for as long as the program that rewrites it takes to start printing.
  static constexpr int polls_to_withdraw_all = 30;
  /// A list that never stops changing still applies to each host that has differed for this many polls.
  static constexpr int longest_delay = 60;

  /// Takes the result of each poll, and returns the list to act on. The first one counts at once, and so does
  /// one that is known to be complete. A slow poll counts once for each second since the last one, so that a slow
  /// script or a long interval does not multiply the delay, and use up a host's notice of preemption.
  host_list update(const host_list& read, bool is_complete = false, duration since_last_poll = {});

  /// A poll has failed, so whatever was read before it was not final.
  void interrupt() { previous_.reset(); }

 private:
  std::optional<host_snapshot> accepted_, previous_;
  int repeats_ = 0;
  std::map<std::string, int> differing_polls_;  ///< By host: for how many polls in a row it has not been as accepted.
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/discovery/detail/host_debouncer.ipp>
#endif
