#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/serialize/message_format.hpp>
#include <gangway/group/detail/endpoint/member_directory.hpp>

namespace gangway::detail {

GANGWAY_INLINE const directory_entry& member_directory::operator[](int number) const {
  static const directory_entry unknown;
  const auto found = entries_.find(number);
  return found != entries_.end() ? found->second : expected_.number == number ? expected_ : unknown;
}

GANGWAY_INLINE void member_directory::add(std::string_view entries) {
  for (wire_reader in{entries}; !in.empty();) {
    directory_entry next;
    codec<message_format>::read(in, next);
    const int number = next.number;
    entries_[number] = std::move(next);
  }
}

GANGWAY_INLINE roster member_directory::roster_of(std::span<const int> numbers) const {
  roster members;
  members.reserve(numbers.size());
  std::unordered_map<std::string_view, int> host_indices;
  for (const int number : numbers) {
    if (!knows(number)) fail(errc::protocol, "protocol error: nothing is known of rank {}", members.size());
    const directory_entry& entry = entries_.at(number);
    const int host_index =
        host_indices.try_emplace(entry.locality, static_cast<int>(host_indices.size())).first->second;
    members.push_back({static_cast<int>(members.size()), entry.host, entry.pid, host_index, entry.id});
  }
  return members;
}

}  // namespace gangway::detail
