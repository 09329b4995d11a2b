#pragma once

#include <range/v3/view/filter.hpp>

#include <gangway/core/detail/fail.hpp>
#include <gangway/discovery/host_manager.hpp>

namespace gangway {

GANGWAY_INLINE host_manager::host_manager(std::optional<cooldown_range> cooldown, std::uint64_t seed)
    : cooldown_{cooldown} {
  std::seed_seq seed_words{seed, seed >> 32};
  jitter_.seed(seed_words);
  if (cooldown && (cooldown->shortest < std::chrono::seconds{1} || cooldown->shortest > cooldown->longest ||
                   cooldown->longest > std::chrono::hours{1})) {
    detail::fail(errc::invalid_argument, "a cooldown range needs 1 <= shortest <= longest <= 3600 s, but is {} to {}",
                 detail::in_seconds(cooldown->shortest), detail::in_seconds(cooldown->longest));
  }
}

GANGWAY_INLINE host_update host_manager::update(const host_list& found, clock::time_point now) {
  detail::check_hosts(found);
  const host_snapshot listed{found};
  bool added = exceeds(listed, listed_);
  const bool removed = exceeds(listed_, listed);
  listed_ = listed;
  for (auto& [name, entry] : blacklist_) {
    if (!entry.blacklisted_until || *entry.blacklisted_until > now || !listed_.contains(name)) continue;
    entry.blacklisted_until.reset();
    added = true;
  }
  if (!added && !removed) return host_update::none;
  reorder();
  if (added && removed) return host_update::mixed;
  return added ? host_update::added : host_update::removed;
}

GANGWAY_INLINE host_update host_manager::update(clock::time_point now) {
  return update(host_list{listed_.hosts()}, now);
}

GANGWAY_INLINE void host_manager::blacklist(const std::string& name, clock::time_point now) {
  auto& entry = blacklist_[name];
  if (entry.blacklisted_until && now < *entry.blacklisted_until) return;
  ++entry.times_blacklisted;
  entry.blacklisted_until = cooldown_ ? now + cooldown_after(entry.times_blacklisted) : never;
  reorder();
}

GANGWAY_INLINE bool host_manager::forgive(const std::string& name) {
  const bool was_blacklisted = is_blacklisted(name);
  blacklist_.erase(name);
  if (was_blacklisted) reorder();
  return was_blacklisted;
}

GANGWAY_INLINE bool host_manager::is_blacklisted(const std::string& name) const {
  const auto found = blacklist_.find(name);
  return found != blacklist_.end() && found->second.blacklisted_until;
}

GANGWAY_INLINE std::optional<clock::time_point> host_manager::next_return() const {
  clock::time_point earliest = never;
  for (const auto& [name, entry] : blacklist_) {
    if (listed_.contains(name)) earliest = std::min(earliest, entry.blacklisted_until.value_or(never));
  }
  return earliest == never ? std::nullopt : std::optional{earliest};
}

GANGWAY_INLINE host_manager::blacklist_entry host_manager::history_of(const std::string& name) const {
  const auto found = blacklist_.find(name);
  return found == blacklist_.end() ? blacklist_entry{} : found->second;
}

GANGWAY_INLINE void host_manager::set_history(const std::string& name, const blacklist_entry& history) {
  blacklist_[name] = history;
  reorder();
}

GANGWAY_INLINE bool host_manager::exceeds(const host_snapshot& these, const host_snapshot& those) {
  return std::ranges::any_of(these.hosts(), [&](const host& each) {
    return !those.contains(each.name) || each.slots > those.slots_of(each.name);
  });
}

GANGWAY_INLINE void host_manager::reorder() {
  const auto is_usable = [&](const host& each) { return listed_.contains(each.name) && !is_blacklisted(each.name); };
  const auto is_new = [&](const host& each) { return is_usable(each) && !usable_.contains(each.name); };
  host_list order;
  for (const host& existing : usable_.hosts() | ranges::views::filter(is_usable)) {
    order.push_back({existing.name, listed_.slots_of(existing.name)});
  }
  for (const host& added : listed_.hosts() | ranges::views::filter(is_new)) order.push_back(added);
  usable_ = host_snapshot{std::move(order)};
}

GANGWAY_INLINE duration host_manager::cooldown_after(int times_blacklisted) {
  // The standard distributions give different results in different standard libraries.
  const double fraction = static_cast<double>(jitter_()) / std::minstd_rand::max();
  const auto length = cooldown_->shortest * (std::exp2(times_blacklisted) + fraction);
  return length < cooldown_->longest ? std::chrono::round<duration>(length) : cooldown_->longest;
}

}  // namespace gangway
