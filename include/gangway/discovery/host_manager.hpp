#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <random>
#include <string>

#include <gangway/core/deadline.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/discovery/host.hpp>
#include <gangway/discovery/host_snapshot.hpp>

namespace gangway {

/// How a discovered host list differs from the previous one. The values are Horovod's bit flags.
enum class host_update : std::uint8_t {
  none = 0,
  removed = 1,  ///< A host is gone, or has fewer slots.
  added = 2,    ///< A host is new, has more slots, or is back from its cooldown.
  mixed = 3,    ///< Both.
};

/// The n-th blacklisting of a host lasts `shortest` times 2^n, plus up to `shortest` at random, but at most `longest`.
struct cooldown_range {
  duration shortest;  ///< At least a second.
  duration longest;   ///< At most an hour.
};

/// Turns discovered host lists into the hosts that a job may use, oldest first, applying a blacklist with cooldowns. It
/// reads no clock and does no I/O, so the same calls with the same seed give the same results.
class host_manager {
 public:
  struct blacklist_entry {
    int times_blacklisted = 0;
    std::optional<clock::time_point> blacklisted_until;  ///< `clock::time_point::max()` if permanently.
  };

  /// Without a cooldown, a host stays blacklisted permanently.
  explicit host_manager(std::optional<cooldown_range> cooldown = std::nullopt, std::uint64_t seed = 0);

  /// Applies the latest discovered list. The result describes that list, including blacklisted hosts; `snapshot()` has
  /// the usable ones. A list that breaks the contract of `discovery_policy` is an error, and changes nothing.
  host_update update(const host_list& found, clock::time_point now);

  /// Applies the last list again, which lets cooldowns end while discovery is slow or failing.
  host_update update(clock::time_point now);

  /// Excludes a host from all later snapshots, even if it is not listed yet. During its cooldown this does nothing.
  void blacklist(const std::string& name, clock::time_point now);

  /// Forgets that a host was ever blacklisted, as when another machine has taken its name. Returns `is_blacklisted`,
  /// as it was before.
  bool forgive(const std::string& name);

  /// Stays true after the cooldown, until an update lists the host.
  bool is_blacklisted(const std::string& name) const;

  /// The earliest time at which `update(now)` would bring a host back.
  std::optional<clock::time_point> next_return() const;

  /// A host's history, and a way to carry it over to another manager.
  blacklist_entry history_of(const std::string& name) const;
  void set_history(const std::string& name, const blacklist_entry& history);

  host_snapshot snapshot() const { return usable_; }

 private:
  static constexpr clock::time_point never = clock::time_point::max();

  /// Whether `these` have a host or a slot that `those` lack.
  static bool exceeds(const host_snapshot& these, const host_snapshot& those);

  /// Hosts in use keep their order, so rank 0 stays on a host that has the state. New ones follow in discovery order.
  void reorder();

  duration cooldown_after(int times_blacklisted);

  std::optional<cooldown_range> cooldown_;
  std::minstd_rand jitter_;
  host_snapshot listed_;  ///< The last discovered list, unfiltered.
  host_snapshot usable_;
  std::map<std::string, blacklist_entry> blacklist_;
};

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/discovery/host_manager.ipp>
#endif
