#pragma once

#include <algorithm>
#include <utility>

#include <gangway/discovery/detail/host_debouncer.hpp>

namespace gangway::detail {

/// -1 if the host is not listed, which differs from having no slots.
inline int listed_slots(const host_snapshot& list, const std::string& name) {
  return list.contains(name) ? list.slots_of(name) : -1;
}

GANGWAY_INLINE host_list host_debouncer::update(const host_list& read, bool is_complete, duration since_last_poll) {
  const auto weight =
      static_cast<int>(std::clamp<duration::rep>(since_last_poll / std::chrono::seconds{1}, 1, longest_delay));
  const host_snapshot current{read};
  const auto previous = std::exchange(previous_, current);
  repeats_ = previous && previous->hosts() == read ? std::min(repeats_ + weight, longest_delay) : 0;
  const auto is_reduced = [&](const host& each) { return listed_slots(current, each.name) < each.slots; };
  const bool withdraws = accepted_ && std::ranges::any_of(accepted_->hosts(), is_reduced);
  if (!accepted_ || is_complete ||
      repeats_ >= (!withdraws     ? polls_to_add
                   : read.empty() ? polls_to_withdraw_all
                                  : polls_to_withdraw)) {
    accepted_ = current;
    differing_polls_.clear();
    return read;
  }

  const auto counted = std::exchange(differing_polls_, {});
  host_list next;
  const auto decide = [&](const std::string& name) {
    int slots = listed_slots(*accepted_, name);
    if (const int wanted = listed_slots(current, name); wanted != slots) {
      const int polls = differing_polls_[name] = counted.contains(name) ? counted.at(name) + weight : 1;
      if (polls > (withdraws ? longest_delay : polls_to_add) && previous && listed_slots(*previous, name) == wanted) {
        slots = wanted;
        differing_polls_.erase(name);
      }
    }
    if (slots >= 0) next.push_back({name, slots});
  };
  for (const host& each : accepted_->hosts()) decide(each.name);
  for (const host& each : read) {
    if (!accepted_->contains(each.name)) decide(each.name);
  }
  check_hosts(next);  // A mixture of two valid lists may have too many slots.
  accepted_.emplace(next);
  return next;
}

}  // namespace gangway::detail
