#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/serialize/message_format.hpp>
#include <gangway/group/detail/endpoint/member_directory.hpp>

namespace gangway::detail {

GANGWAY_INLINE void member_directory::add(std::string_view entries) {
  for (wire_reader in{entries}; !in.empty();) {
    directory_entry next;
    codec<message_format>::read(in, next);
    if (next.number < 0 || next.number >= std::ssize(entries_)) {
      fail(errc::protocol, "protocol error: a member has the number {}, of {}", next.number, entries_.size());
    }
    hosts_[next.number] = localities_.try_emplace(next.locality, static_cast<int>(localities_.size())).first->second;
    entries_[next.number] = std::move(next);
  }
}

GANGWAY_INLINE std::vector<int> member_directory::unknown_ranks(std::span<const int> numbers) const {
  std::vector<int> ranks;
  for (int rank = 0; rank < std::ssize(numbers); ++rank) {
    if (!knows(numbers[rank])) ranks.push_back(rank);
  }
  return ranks;
}

GANGWAY_INLINE roster member_directory::roster_of(std::span<const int> numbers) const {
  roster members;
  members.reserve(numbers.size());
  std::vector<int> host_indices(localities_.size(), unknown);
  int host_count = 0;
  for (const int number : numbers) {
    if (!knows(number)) fail(errc::protocol, "protocol error: nothing is known of rank {}", members.size());
    int& host_index = host_indices[hosts_[number]];
    if (host_index == unknown) host_index = host_count++;
    const directory_entry& entry = entries_[number];
    members.push_back({static_cast<int>(members.size()), entry.host, entry.pid, host_index, entry.id});
  }
  return members;
}

}  // namespace gangway::detail
