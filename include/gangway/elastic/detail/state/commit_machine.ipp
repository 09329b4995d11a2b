#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include <fmt/format.h>

#include <gangway/elastic/detail/state/commit_machine.hpp>

namespace gangway::detail {

GANGWAY_INLINE commit_machine::commit_machine(replica& self, std::uint64_t staged_hash, commit_request request)
    : self_{self},
      request_{request},
      hash_before_{self.agreed.hash},
      step_{request.shards ? step_kind::stage_shards : step_kind::vote} {
  self_.staged = {self_.epoch, self_.agreed.number + 1, staged_hash};
}

GANGWAY_INLINE commit_machine::ballot commit_machine::votes() const {
  const auto [is_writing, written] = request_.shards.value_or(shard_progress{});
  // The maxima of a hash and of its complement give the largest and the smallest hash in one round.
  return {self_.staged.hash,
          ~self_.staged.hash,
          request_.roster_change,
          static_cast<std::uint64_t>(request_.checkpoint),
          request_.must_match,
          is_writing,
          written,
          ~written};
}

GANGWAY_INLINE void commit_machine::on_tally(const ballot& tally) {
  const auto [largest_hash, smallest_complement, roster_change, checkpoint, must_match, is_writing, most_written,
              least_complement] = tally;
  request_ = {roster_change != 0, static_cast<checkpoint_kind>(checkpoint), must_match != 0, request_.shards};
  if (request_.shards) {
    request_.shards = {is_writing != 0, most_written == ~least_complement ? most_written : 0};
    // All must write the same commit, so the next waits for the slowest.
    if (is_writing != 0 && request_.checkpoint == checkpoint_kind::background)
      request_.checkpoint = checkpoint_kind::none;
  } else if (request_.roster_change) {
    // The next group may lack the members that hold this commit. With shards, they hand over first.
    request_.checkpoint = std::max(request_.checkpoint, checkpoint_kind::background);
  }
  if (largest_hash == ~smallest_complement) {
    step_ = step_kind::adopt;
  } else {
    step_ = request_.must_match ? step_kind::refuse : step_kind::take_rank_0;
  }
}

GANGWAY_INLINE void commit_machine::on_taken(std::uint64_t hash) {
  self_.staged.hash = hash;
  step_ = step_kind::adopt;
}

GANGWAY_INLINE void commit_machine::on_adopted() {
  self_.adopt_staged();
  step_ = step_kind::confirm;
}

GANGWAY_INLINE error commit_machine::mismatch(std::span<const std::uint64_t> hashes) const {
  constexpr int most_named = 16;
  std::size_t usual = 0;
  std::ptrdiff_t alike = 0;
  for (std::size_t rank = 0; rank < hashes.size() && 2 * alike < std::ssize(hashes); ++rank) {
    const auto count = std::ranges::count(hashes, hashes[rank]);
    if (count > alike) usual = rank;
    alike = std::max(alike, count);
  }
  std::string names;
  int first = 0;
  int differing = 0;
  for (int rank = 0; rank < std::ssize(hashes); ++rank) {
    if (hashes[rank] == hashes[usual]) continue;
    if (differing++ == 0) first = rank;
    if (differing <= most_named) names += fmt::format("{}{}", names.empty() ? "" : ", ", rank);
  }
  if (differing > most_named) names += fmt::format(" and {} more", differing - most_named);
  return {errc::mismatch,
          fmt::format("commit {} is refused: the state of rank{} {} differs from that of rank {}. Change a state only "
                      "in the same way on all members, or set replicas to replica_check::take_rank_0",
                      self_.staged.number, differing > 1 ? "s" : "", names, usual),
          first};
}

}  // namespace gangway::detail
