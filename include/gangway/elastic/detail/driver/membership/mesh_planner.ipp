#pragma once

#include <utility>

#include <gangway/elastic/detail/driver/membership/mesh_planner.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE const mesh_plan& mesh_planner::plan(std::uint64_t generation, std::span<worker_record* const> roster,
                                                   std::span<const std::string> addresses) {
  if (plan_.founded_in == 0) plan_.founded_in = generation;
  first_new_ = next_number_;
  plan_.runs.clear();
  difference_.runs.clear();
  for (std::size_t rank = 0; rank < roster.size(); ++rank) {
    worker_record& member = *roster[rank];
    const bool keeps_number = member.generation >= plan_.founded_in && member.listen_address == addresses[rank] &&
                              !lost_.contains(member.peer_number);
    if (!keeps_number) member.peer_number = next_number_++;
    member.listen_address = addresses[rank];
    plan_.add_rank(member.peer_number, false);
    difference_.add_rank(keeps_number ? member.rank : member.peer_number, keeps_number);
  }
  lost_.clear();
  choose_directory(generation);
  difference_ = {plan_.founded_in, std::move(difference_.runs), plan_.directory, plan_.obsolete};
  return plan_;
}

GANGWAY_INLINE void mesh_planner::choose_directory(std::uint64_t generation) {
  const int newcomers = next_number_ - first_new_;
  if (is_established_ && newcomers <= max_newcomers && plan_.directory.joiners + newcomers <= max_joiners) {
    plan_.directory.joiners += newcomers;
    return;
  }
  if (std::exchange(is_established_, false)) plan_.obsolete = plan_.directory;
  plan_.directory = {.exchanged_in = generation, .first_joiner = next_number_};
}

}  // namespace gangway::detail::control
