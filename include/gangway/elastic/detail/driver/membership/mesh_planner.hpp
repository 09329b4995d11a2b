#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/driver/state/worker_record.hpp>
#include <gangway/group/detail/endpoint/mesh_plan.hpp>

namespace gangway::detail::control {

/// Gives a role's workers their peer numbers, and decides how they learn each other's addresses.
///
/// A member keeps its number, and so its endpoint, unless its address changes or another has lost the stream to it. A
/// new planner founds a new mesh, in which everybody gets a new endpoint.
class mesh_planner {
 public:
  /// Each newcomer costs every member a request to the store. More than this many cost less by an exchange among all.
  static constexpr int max_newcomers = 16;
  /// An exchange after this many joiners bounds the keys in the store, and those that a newcomer reads.
  static constexpr int max_joiners = 256;

  /// Every member of the latest generation has joined, so each knows all the others, and so does the store.
  void on_established() { is_established_ = true; }

  void on_connections_lost(std::span<const lost_peer> peers) {
    for (const lost_peer& each : peers) lost_[each.number] |= each.is_stale;
  }

  /// Whether another has lost a stale stream to `member`. The next plan gives it new connections.
  bool has_stale_stream(const worker_record& member) const {
    const auto found = lost_.find(member.peer_number);
    return found != lost_.end() && found->second;
  }

  /// `roster` and `addresses` are by rank. Call it before the members' `generation` and `rank` change.
  const mesh_plan& plan(std::uint64_t generation, std::span<worker_record* const> roster,
                        std::span<const std::string> addresses);

  /// The latest plan as one of its members needs it: a survivor's is a difference from the one before.
  const mesh_plan& plan_for(const worker_record& member) const {
    return member.peer_number < first_new_ ? difference_ : plan_;
  }

 private:
  void choose_directory(std::uint64_t generation);

  mesh_plan plan_, difference_;
  int first_new_ = 0;  ///< The first number that the latest plan has given.
  int next_number_ = 0;
  bool is_established_ = false;
  std::map<int, bool> lost_;  ///< By peer number: whether a stream that was lost was stale.
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/membership/mesh_planner.ipp>
#endif
