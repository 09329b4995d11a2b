#pragma once

#include <cstdint>
#include <set>
#include <span>
#include <string>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/driver/state/worker_record.hpp>
#include <gangway/group/detail/endpoint/mesh_plan.hpp>

namespace gangway::detail::control {

/// Decides whether a role's next generation keeps the connections of the last, and gives newcomers their peer numbers.
class mesh_planner {
 public:
  /// A survivor holds a connection to each of its former neighbors. A new mesh from time to time frees those.
  static constexpr int max_generations = 100;

  /// Every founder has joined, so each knows all the others.
  void on_established() { is_established_ = true; }

  void on_connections_lost(std::span<const int> numbers) { lost_.insert(numbers.begin(), numbers.end()); }

  /// `roster` and `addresses` are by rank. Call it before the members' `generation` changes.
  const mesh_plan& plan(std::uint64_t generation, std::span<worker_record* const> roster,
                        std::span<const std::string> addresses);

 private:
  bool can_keep(std::span<worker_record* const> roster, std::span<const std::string> addresses) const;

  mesh_plan plan_;
  int joiners_ = 0;
  int generations_ = 0;
  bool is_established_ = false;
  std::set<int> lost_;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/membership/mesh_planner.ipp>
#endif
