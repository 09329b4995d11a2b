#pragma once

#include <gangway/group/detail/collectives/arguments.hpp>
#include <gangway/group/detail/collectives/shm_collectives.hpp>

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

inline task all_to_all_by_messages(team crew, arguments given) {
  return exchange_blocks(crew, cut_up(crew, given.input), cut_up(crew, given.output));
}

/// Each member shows all its blocks, and takes its own from each of the others.
inline task all_to_all_by_notes(team crew, arguments given) {
  return swap_notes(crew, given.input, [incoming = given.output](const team& met) {
    const std::size_t size = incoming.size() / met.size();
    for (int from = 0; from < met.size(); ++from) {
      copy_bytes(met.place().note_of(from).subspan(met.me() * size, size), incoming.data() + from * size);
    }
  });
}

/// Above this, the one copy of a fetched message beats the two of a tray.
inline constexpr std::size_t longest_block_on_trays = 16 << 10;

/// The same, for blocks that fit no note. A member's own block does not leave its core.
inline task all_to_all_on_trays(team crew, arguments given) {
  const auto outgoing = cut_up(crew, given.input);
  const auto incoming = cut_up(crew, given.output);
  const std::size_t tray = crew.place().reserve_trays(1);
  const auto on_tray = [&](int from, int to) {
    return crew.place().tray_of(from, tray).subspan(to * outgoing.equal_size, outgoing.equal_size);
  };
  for (int to = 0; to < crew.size(); ++to) {
    copy_bytes(outgoing[to], (to == crew.me() ? incoming[to] : on_tray(crew.me(), to)).data());
  }
  co_await crew.meet(true);
  for (int from = 0; from < crew.size(); ++from) {
    if (from != crew.me()) copy_bytes(on_tray(from, crew.me()), incoming[from].data());
  }
  crew.leave_commons();
}

inline task all_to_all_with_counts(team crew, arguments given) {
  require_apart(crew, given.input, given.output);
  const auto outgoing = cut_by_counts(crew, given);
  const auto sent = crew.scratch_counts(crew.size());
  const auto coming = crew.scratch_counts(crew.size());
  std::ranges::copy(given.counts, sent.begin());
  co_await exchange_blocks(crew, cut_counts(crew, sent).read_only(), cut_counts(crew, coming));
  co_await exchange_blocks(crew, outgoing, grow_to(crew, given.grown, coming));
}

}  // namespace gangway::detail::collectives
