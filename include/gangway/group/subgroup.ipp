#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <set>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/hash.hpp>
#include <gangway/group/detail/api/communicator.hpp>
#include <gangway/group/subgroup.hpp>

namespace gangway {

GANGWAY_INLINE process_group subgroup(process_group& group, std::span<const int> ranks) {
  const std::set<int> distinct{ranks.begin(), ranks.end()};
  if (!distinct.contains(group.rank()) || distinct.size() != ranks.size() || *distinct.begin() < 0 ||
      *distinct.rbegin() >= group.size()) {
    detail::fail(errc::invalid_argument,
                 "subgroup: the ranks must be distinct, below {}, and include the caller's, {}, but are [{}]",
                 group.size(), group.rank(), fmt::join(ranks, ", "));
  }
  const detail::communicator& parent = detail::private_access::inner(group);
  constexpr int tag = detail::library_tag(32);
  const int leader = *distinct.begin();
  const std::uint64_t list = detail::hash_bytes(std::as_bytes(ranks));
  std::array context{parent.next_context()};
  if (group.rank() == leader) {
    const std::vector<int> others{std::next(distinct.begin()), distinct.end()};
    for (const int rank : others) {
      std::array<std::uint64_t, 2> theirs{};
      group.receive(rank, theirs, tag);
      if (theirs[0] != list) {
        const int stray = group.roster()[rank].world_rank;
        const error cause{errc::mismatch,
                          fmt::format("subgroup: rank {} lists other ranks than [{}]", stray, fmt::join(ranks, ", ")),
                          stray};
        group.revoke(cause);
        throw error{cause};
      }
      context[0] = std::max(context[0], static_cast<std::uint32_t>(theirs[1]));
    }
    for (const int rank : others) group.send(rank, context, tag);
  } else {
    group.send(leader, std::array<std::uint64_t, 2>{list, context[0]}, tag);
    group.receive(leader, context, tag);
  }
  return detail::private_access::make<process_group>(parent.subgroup(ranks, context[0]));
}

}  // namespace gangway
