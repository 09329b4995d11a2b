#pragma once

#include <gangway/elastic/detail/driver/membership/mesh_planner.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE const mesh_plan& mesh_planner::plan(std::uint64_t generation, std::span<worker_record* const> roster,
                                                   std::span<const std::string> addresses) {
  const bool keeps = can_keep(roster, addresses);
  if (!keeps) {
    plan_ = {.founded_in = generation,
             .founders = static_cast<int>(roster.size()),
             .previous = plan_.founded_in,
             .previous_joiners = joiners_};
    joiners_ = generations_ = 0;
    is_established_ = false;
  }
  ++generations_;
  lost_.clear();
  plan_.runs.clear();
  for (int rank = 0; rank < std::ssize(roster); ++rank) {
    worker_record& member = *roster[rank];
    if (!keeps || member.generation == 0) member.peer_number = keeps ? plan_.founders + joiners_++ : rank;
    member.listen_address = addresses[rank];
    plan_.add_rank(member.peer_number);
  }
  return plan_;
}

GANGWAY_INLINE bool mesh_planner::can_keep(std::span<worker_record* const> roster,
                                           std::span<const std::string> addresses) const {
  if (!is_established_ || generations_ == max_generations) return false;
  int newcomers = 0;
  for (std::size_t rank = 0; rank < roster.size(); ++rank) {
    const worker_record& member = *roster[rank];
    if (member.generation == 0) {
      ++newcomers;
    } else if (member.listen_address != addresses[rank] || lost_.contains(member.peer_number)) {
      return false;
    }
  }
  return newcomers < std::ssize(roster) && joiners_ + newcomers <= mesh_plan::max_joiners;
}

}  // namespace gangway::detail::control
