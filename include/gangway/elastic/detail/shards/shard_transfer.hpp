#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/shards/shard_map.hpp>
#include <gangway/elastic/detail/shards/shard_store.hpp>
#include <gangway/group/process_group.hpp>

namespace gangway::detail {

/// Sends shards, or their changes, along fixed routes. It goes in rounds of about a megabyte or one shard for each
/// peer, so it needs little memory, and small shards share a message.
class shard_transfer {
 public:
  /// Returns the bytes to send for a shard, which may be in `scratch`, or nothing to leave the shard out.
  using source = std::function<std::optional<std::span<const std::byte>>(int shard, shard_image& scratch)>;

  shard_transfer() = default;

  /// Keeps the routes that start or end at `rank`.
  shard_transfer(std::span<const shard_move> routes, int rank);

  /// Every member on a route must call it. Each shard arrives in its `incoming`, and then `on_received` is called.
  void run(process_group& group, shard_store& store, const source& read,
           const std::function<void(int shard)>& on_received);

 private:
  /// The first message of a round. The small shards follow in one message, and then the large one.
  struct header {
    std::uint64_t small_bytes = 0;
    std::uint64_t large_bytes = 0;
    std::uint64_t large_shard = 0;
    std::uint64_t is_last = 0;
  };

  struct outgoing {
    std::vector<int> shards;
    std::size_t next = 0;
    header round;
    shard_image small, scratch;
  };

  struct incoming {
    header round;
    shard_image small;
  };

  /// Fills the link's next round, and returns the large shard's bytes.
  static std::span<const std::byte> pack(outgoing& link, const source& read);
  static void unpack(const incoming& link, shard_store& store, const std::function<void(int)>& on_received);

  std::map<int, outgoing> outgoing_;  ///< By rank.
  std::map<int, incoming> incoming_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/shards/shard_transfer.ipp>
#endif
