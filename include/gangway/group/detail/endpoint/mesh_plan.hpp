#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include <gangway/core/detail/config.hpp>

namespace gangway::detail {

/// A member to which another's stream has ended or fallen silent.
struct lost_peer {
  int number = 0;
  /// The stream was kept from an earlier generation, and never worked in this one. A new connection still might.
  bool is_stale = false;
  auto fields() { return std::tie(number, is_stale); }
};

/// Consecutive ranks that have consecutive peer numbers, or that had consecutive ranks in the last generation.
struct rank_run {
  int first = 0;
  int count = 0;
  bool is_of_last_ranks = false;
  auto fields() { return std::tie(first, count, is_of_last_ranks); }
};

/// The directory entries that the store holds: those that all members exchanged in one generation, under one key, and
/// those of the members that have joined since, under a key each.
struct directory_epoch {
  std::uint64_t exchanged_in = 0;  ///< 0 for none.
  int first_joiner = 0;            ///< The first peer number that was given since.
  int joiners = 0;
  auto fields() { return std::tie(exchanged_in, first_joiner, joiners); }

  std::string exchanged_key(const std::string& job) const;
  /// The key that holds a member's entry, and maybe those of others.
  std::string key_of(const std::string& job, int number) const;
};

/// A *mesh* is the set of a role's endpoints, which can connect to each other. Within it a transport knows each member
/// by a *peer number*, which is never reused.
///
/// This plan tells a member who has which rank in the next generation, and where to learn of those it does not know.
/// A survivor's plan is a difference from the last generation, so its size depends only on how many have come or gone.
struct mesh_plan {
  std::uint64_t founded_in = 0;  ///< The mesh's first generation, which identifies it.
  std::vector<rank_run> runs;
  directory_epoch directory;
  directory_epoch obsolete;  ///< Its keys are still in the store.

  auto fields() { return std::tie(founded_in, runs, directory, obsolete); }

  /// Whether all members exchange their entries along a tree. If not, each reads those that it lacks from the store.
  bool exchanges_in(std::uint64_t generation) const { return directory.exchanged_in == generation; }

  void add_rank(int number_or_last_rank, bool is_last_rank);

  /// The peer number of each rank, given those of the last generation.
  std::vector<int> numbers(std::span<const int> last = {}) const;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/group/detail/endpoint/mesh_plan.ipp>
#endif
