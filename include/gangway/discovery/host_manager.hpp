#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <random>
#include <string>

#include <range/v3/view/filter.hpp>

#include <gangway/core/deadline.hpp>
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
  explicit host_manager(std::optional<cooldown_range> cooldown = std::nullopt, std::uint64_t seed = 0)
      : cooldown_{cooldown} {
    std::seed_seq halves{seed, seed >> 32};
    jitter_.seed(halves);
    if (cooldown && (cooldown->shortest < std::chrono::seconds{1} || cooldown->shortest > cooldown->longest ||
                     cooldown->longest > std::chrono::hours{1})) {
      detail::fail(errc::invalid_argument, "a cooldown range needs 1 <= shortest <= longest <= 3600 s, but is {} to {}",
                   detail::in_seconds(cooldown->shortest), detail::in_seconds(cooldown->longest));
    }
  }

  /// Takes discovery's latest answer. The result describes that answer, barred hosts included; the snapshot tells what
  /// is usable. A list that breaks discovery's contract is an error, and changes nothing.
  host_update update(const host_list& found, clock::time_point now) {
    detail::check_hosts(found);
    const host_snapshot listed{found};
    bool added = exceeds(listed, listed_);
    const bool removed = exceeds(listed_, listed);
    listed_ = listed;
    for (auto& [name, record] : records_) {
      if (!record.barred_until || *record.barred_until > now || !listed_.contains(name)) continue;
      record.barred_until.reset();
      added = true;
    }
    if (!added && !removed) return host_update::none;
    reorder();
    if (added && removed) return host_update::mixed;
    return added ? host_update::added : host_update::removed;
  }

  /// The last answer again, which lets cooldowns end while discovery is slow or failing.
  host_update update(clock::time_point now) { return update(host_list{listed_.hosts()}, now); }

  /// Hides a host from the next snapshot on, whether or not it is listed yet. During its cooldown this does nothing.
  void blacklist(const std::string& name, clock::time_point now) {
    auto& record = records_[name];
    if (record.barred_until && now < *record.barred_until) return;
    ++record.offences;
    record.barred_until = cooldown_ ? now + cooldown_after(record.offences) : for_ever;
    reorder();
  }

  /// True until the first update after the cooldown that lists the host.
  bool is_blacklisted(const std::string& name) const {
    const auto found = records_.find(name);
    return found != records_.end() && found->second.barred_until;
  }

  /// The earliest time at which `update(now)` would bring a host back.
  std::optional<clock::time_point> next_return() const {
    clock::time_point earliest = for_ever;
    for (const auto& [name, record] : records_) {
      if (listed_.contains(name)) earliest = std::min(earliest, record.barred_until.value_or(for_ever));
    }
    return earliest == for_ever ? std::nullopt : std::optional{earliest};
  }

  host_snapshot snapshot() const { return usable_; }

 private:
  static constexpr clock::time_point for_ever = clock::time_point::max();

  struct offender {
    int offences = 0;
    std::optional<clock::time_point> barred_until;
  };

  /// Whether `these` have a host or a slot that `those` lack.
  static bool exceeds(const host_snapshot& these, const host_snapshot& those) {
    return std::ranges::any_of(these.hosts(), [&](const host& each) {
      return !those.contains(each.name) || each.slots > those.slots_of(each.name);
    });
  }

  /// Hosts in use keep their order, so that rank 0 stays where the state is. The others follow as listed.
  void reorder() {
    const auto is_usable = [&](const host& each) { return listed_.contains(each.name) && !is_blacklisted(each.name); };
    const auto is_newcomer = [&](const host& each) { return is_usable(each) && !usable_.contains(each.name); };
    host_list order;
    for (const host& veteran : usable_.hosts() | ranges::views::filter(is_usable)) {
      order.push_back({veteran.name, listed_.slots_of(veteran.name)});
    }
    for (const host& newcomer : listed_.hosts() | ranges::views::filter(is_newcomer)) order.push_back(newcomer);
    usable_ = host_snapshot{std::move(order)};
  }

  duration cooldown_after(int offences) {
    // Not a standard distribution, whose results differ between standard libraries.
    const double fraction = static_cast<double>(jitter_()) / std::minstd_rand::max();
    const auto length = cooldown_->shortest * (std::exp2(offences) + fraction);
    return length < cooldown_->longest ? std::chrono::round<duration>(length) : cooldown_->longest;
  }

  std::optional<cooldown_range> cooldown_;
  std::minstd_rand jitter_;
  host_snapshot listed_;  ///< Discovery's last answer, as given.
  host_snapshot usable_;
  std::map<std::string, offender> records_;
};

}  // namespace gangway
