#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/shards/shard_map.hpp>
#include <gangway/elastic/detail/shards/shard_store.hpp>

namespace gangway::detail {

/// What one member tells the others of its shards, in a sync. It is sent as a list of numbers.
struct shard_report {
  std::uint32_t settings = 0;  ///< A hash of what must be the same on all members.
  bool hands_over = false;
  std::vector<std::uint32_t> shards;  ///< Twice the shard's number, plus 1 if the member owns it.

  /// Adds the shards that `store` holds of the group's newest commit.
  void add_held(shard_store& store, const replica& self, const commit_id& newest);

  std::vector<std::uint32_t> encode() const;
};

/// Where the shards are in a new group, and where they go. It does no I/O.
class shard_plan {
 public:
  /// `hosts` has each member's host name.
  shard_plan(const shard_store& store, std::span<const std::string> hosts);

  /// Takes each member's encoded report. Throws `errc::mismatch` if their settings differ.
  shard_map tally(std::span<const std::span<const std::uint32_t>> reports);

  /// Places the shards, given who can supply each. If nobody can supply any, each owner creates its own.
  void place(shard_map sources);

  bool is_hand_over() const;
  bool hands_over(int rank) const { return members_[rank].hands_over; }

  const shard_map& sources() const { return sources_; }
  const shard_map& map() const { return map_; }

  std::vector<shard_move> moves() const { return moves_between(sources_, map_, static_cast<int>(members_.size())); }

  /// From each shard's owner to its copies.
  std::vector<shard_move> commit_routes() const;

 private:
  const shard_store& store_;
  std::vector<shard_member> members_;
  shard_map sources_, map_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/shards/shard_plan.ipp>
#endif
