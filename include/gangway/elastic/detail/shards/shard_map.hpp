// Which members hold each shard. Every member works the map out by itself, from the same input.
#pragma once

#include <span>
#include <vector>

#include <gangway/core/detail/config.hpp>

namespace gangway::detail {

struct shard_holders {
  std::vector<int> ranks;
  int owner = -1;  ///< One of `ranks`, or -1 if they have only copies.

  bool contains(int rank) const;
};

/// By shard.
using shard_map = std::vector<shard_holders>;

struct shard_member {
  int host = 0;             ///< From 0, and below the number of members.
  bool hands_over = false;  ///< It is to hold nothing. At least one member must stay.
};

/// Gives each shard an owner and `copies` other holders, on different hosts as far as there are any. Within that, the
/// members hold and own equally many, and keep what they can of `before`.
shard_map place_shards(std::span<const shard_holders> before, std::span<const shard_member> members, int copies);

struct shard_move {
  int shard = 0;
  int from = 0;
  int to = 0;
};

/// The transfers that give each holder in `after` its shards, by shard. Those who have a shard share the sending.
std::vector<shard_move> moves_between(const shard_map& before, const shard_map& after, int members);

/// The shards that nobody holds.
std::vector<int> missing_shards(const shard_map& map);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/shards/shard_map.ipp>
#endif
