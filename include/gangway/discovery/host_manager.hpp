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

/// How one answer from discovery differs from the one before. The numbers are flags, and are Horovod's.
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

/// Turns discovery's answers into the hosts that a job may use, oldest first. It is a plain value with no clock and
/// no I/O: the same calls with the same seed give the same results.
class host_manager {
 public:
  /// Without a cooldown, a blacklisting is for ever.
  explicit host_manager(std::optional<cooldown_range> cooldown = std::nullopt, std::uint64_t seed = 0);

  /// Takes discovery's latest answer. The result describes that answer, barred hosts included; the snapshot tells what
  /// is usable. A list that breaks discovery's contract is an error, and changes nothing.
  host_update update(const host_list& found, clock::time_point now);

  /// The last answer again, which lets cooldowns end while discovery is slow or failing.
  host_update update(clock::time_point now);

  /// Hides a host from the next snapshot on, whether or not it is listed yet. During its cooldown this does nothing.
  void blacklist(const std::string& name, clock::time_point now);

  /// True until the first update after the cooldown that lists the host.
  bool is_blacklisted(const std::string& name) const;

  /// The earliest time at which `update(now)` would bring a host back.
  std::optional<clock::time_point> next_return() const;

  host_snapshot snapshot() const { return usable_; }

 private:
  static constexpr clock::time_point for_ever = clock::time_point::max();

  struct offender {
    int offences = 0;
    std::optional<clock::time_point> barred_until;
  };

  /// Whether `these` have a host or a slot that `those` lack.
  static bool exceeds(const host_snapshot& these, const host_snapshot& those);

  /// Hosts in use keep their order, so that rank 0 stays where the state is. The others follow as listed.
  void reorder();

  duration cooldown_after(int offences);

  std::optional<cooldown_range> cooldown_;
  std::minstd_rand jitter_;
  host_snapshot listed_;  ///< Discovery's last answer, as given.
  host_snapshot usable_;
  std::map<std::string, offender> records_;
};

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/discovery/host_manager.ipp>
#endif
