#pragma once

#include <gangway/group/detail/collectives/allreduce_shm.hpp>
#include <gangway/group/detail/collectives/arguments.hpp>
#include <gangway/group/detail/collectives/broadcast.hpp>
#include <gangway/group/detail/collectives/circulant.hpp>
#include <gangway/group/detail/collectives/reduce.hpp>

namespace gangway::detail::collectives {

/// Recursive doubling: partners swap partial results, and both combine them. Members past the largest power of two
/// lend their data to one below it, and get the result back.
inline task allreduce_by_doubling(team crew, bytes data) {
  const int core = doubling_core(crew);
  if (crew.me() >= core) {
    crew.send(crew.me() - core, data);
    co_await crew.settled();
    crew.receive(crew.me() - core, data);
    co_await crew.settled();
    co_return;
  }
  const int lender = crew.me() + core;
  if (lender < crew.size()) {
    crew.receive_combining(lender, data);
    co_await crew.settled();
  }
  bytes ours = data;
  bytes theirs = crew.scratch(data.size());
  for (int distance = 1; distance < core; distance *= 2) {
    const int partner = crew.me() ^ distance;
    crew.send(partner, ours);
    crew.receive(partner, theirs);
    co_await crew.settled();
    // Both partners must compute the very same thing, or -0 and NaN could tell their results apart.
    if (partner < crew.me()) std::swap(ours, theirs);
    crew.combine(ours, theirs);
  }
  crew.copy(ours, data);
  if (lender < crew.size()) crew.send(lender, data);
  co_await crew.settled();
}

/// Each block is reduced by one member and copied to the rest.
inline task allreduce_in_blocks(team crew, bytes data) {
  co_await reduce_blocks(crew, cut_up(crew, data));
  co_await spread_blocks(crew, cut_up(crew, data));
}

inline task allreduce_flat(team crew, bytes data) {
  constexpr std::size_t largest_doubled = 32 << 10;
  return data.size() <= largest_doubled ? allreduce_by_doubling(crew, data) : allreduce_in_blocks(crew, data);
}

inline task allreduce_in_layers(team crew, bytes data) {
  const team neighbours = crew.among(crew.group().neighbours);
  co_await reduce_up_tree(neighbours, data, 0);
  if (neighbours.me() == 0) co_await allreduce_flat(crew.among(crew.group().leaders), data);
  co_await broadcast_down_tree(neighbours, data, 0);
}

inline task allreduce_by_messages(team crew, arguments given) {
  return crew.group().layered() ? allreduce_in_layers(crew, given.output) : allreduce_flat(crew, given.output);
}

}  // namespace gangway::detail::collectives
