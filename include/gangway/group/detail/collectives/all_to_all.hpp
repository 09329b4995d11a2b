#pragma once

#include <gangway/group/detail/collectives/arguments.hpp>

namespace gangway::detail::collectives {

/// Each member starts with the one after it, so that they do not all turn to rank 0 at once.
inline task exchange_blocks(team crew, blocks<const std::byte> outgoing, blocks<std::byte> incoming) {
  constexpr int most_in_flight = 32;
  for (int steps = 1; steps < crew.size(); ++steps) {
    const int to = crew.after(crew.me(), steps);
    const int from = crew.after(crew.me(), -steps);
    crew.send(to, outgoing[to]);
    crew.receive(from, incoming[from]);
    if (steps % most_in_flight == 0) co_await crew.settled();
  }
  crew.copy(outgoing[crew.me()], incoming[crew.me()]);
  co_await crew.settled();
}

inline task all_to_all(team crew, arguments given) {
  require_apart(crew, given.input, given.output);
  const auto outgoing = cut_up(crew, given.input);
  require_blocks(crew, given.input, outgoing[0]);
  require_blocks(crew, given.output, outgoing[0]);
  return exchange_blocks(crew, outgoing, cut_up(crew, given.output));
}

inline task all_to_all_uneven(team crew, arguments given) {
  require_apart(crew, given.input, given.output);
  const auto outgoing = cut_by_counts(crew, given);
  const auto sent = crew.scratch_counts(crew.size());
  const auto coming = crew.scratch_counts(crew.size());
  std::ranges::copy(given.counts, sent.begin());
  co_await exchange_blocks(crew, cut_counts(crew, sent).read_only(), cut_counts(crew, coming));
  co_await exchange_blocks(crew, outgoing, grow_to(crew, given.grown, coming));
}

}  // namespace gangway::detail::collectives
