#pragma once

#include <gangway/group/detail/collectives/arguments.hpp>

namespace gangway::detail::collectives {

/// `all` matters on the root alone.
inline task gather_blocks(team crew, const_bytes own, blocks<std::byte> all, int root) {
  if (crew.me() == root) {
    for (int from = 0; from < crew.size(); ++from) {
      if (from != root) crew.receive(from, all[from]);
    }
    crew.copy(own, all[root]);
  } else {
    crew.send(root, own);
  }
  co_await crew.settled();
}

inline task gather_with_counts(team crew, arguments given) {
  require_apart(crew, given.input, given.output);
  const auto counts = crew.scratch_counts(crew.size());
  std::ranges::fill(counts, 0);
  const auto own_count = counts.subspan(crew.me(), 1);
  own_count[0] = given.input.size() / crew.element_size();
  co_await gather_blocks(crew, std::as_bytes(own_count), cut_counts(crew, counts), given.rank);
  if (crew.me() != given.rank) own_count[0] = 0;
  co_await gather_blocks(crew, given.input, grow_to(crew, given.grown, counts), given.rank);
}

}  // namespace gangway::detail::collectives
