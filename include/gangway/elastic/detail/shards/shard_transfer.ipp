#pragma once

#include <algorithm>
#include <array>

#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/elastic/detail/shards/image_allocator.hpp>
#include <gangway/elastic/detail/shards/shard_transfer.hpp>
#include <gangway/group/received.hpp>

namespace gangway::detail {

GANGWAY_INLINE shard_transfer::shard_transfer(std::span<const shard_move> routes, int rank) {
  for (const auto& [shard, from, to] : routes) {
    if (from == rank) outgoing_[to].shards.push_back(shard);
    if (to == rank) incoming_[from];
  }
}

GANGWAY_INLINE void shard_transfer::run(process_group& group, shard_store& store, const source& read,
                                        const std::function<void(int)>& on_received) {
  constexpr int tag = library_tag(1);
  for (auto& [to, link] : outgoing_) link.next = link.round.is_last = 0;
  for (auto& [from, link] : incoming_) link.round.is_last = 0;
  image_allocator room;
  std::vector<request> pending;
  std::vector<const incoming*> arriving;
  const auto goes_on = [](const auto& entry) { return entry.second.round.is_last == 0; };
  // A member starts all the sends of a round before it waits for anything, so none can wait for another in a circle.
  while (std::ranges::any_of(outgoing_, goes_on) || std::ranges::any_of(incoming_, goes_on)) {
    for (auto& [to, link] : outgoing_) {
      if (link.round.is_last != 0) continue;
      const auto large = pack(link, read);
      group.send(to, std::as_bytes(std::span{&link.round, 1}), tag);
      if (!link.small.empty()) pending.push_back(group.send(to, link.small, tag, nonblocking));
      if (!large.empty()) pending.push_back(group.send(to, large, tag, nonblocking));
    }
    for (auto& [from, link] : incoming_) {
      if (link.round.is_last != 0) continue;
      group.receive(from, std::as_writable_bytes(std::span{&link.round, 1}), tag);
      arriving.push_back(&link);
      link.small.resize(link.round.small_bytes);
      if (!link.small.empty()) pending.push_back(group.receive(from, link.small, tag, nonblocking));
      if (link.round.large_bytes == 0) continue;
      shard_image& large = store[static_cast<int>(link.round.large_shard)].incoming();
      room.resize(large, link.round.large_bytes, link.round.is_last == 0);
      pending.push_back(group.receive(from, large, tag, nonblocking));
    }
    for (request& each : pending) each.wait();
    pending.clear();
    for (const incoming* link : arriving) unpack(*link, store, on_received);
    arriving.clear();
  }
}

GANGWAY_INLINE std::span<const std::byte> shard_transfer::pack(outgoing& link, const source& read) {
  constexpr std::size_t large_bytes = 128 << 10, round_bytes = 1 << 20;
  std::span<const std::byte> large;
  link.round = {};
  link.small.clear();
  while (link.next < link.shards.size() && large.empty() && link.small.size() < round_bytes) {
    const int shard = link.shards[link.next++];
    const auto bytes = read(shard, link.scratch);
    if (!bytes) continue;
    if (bytes->size() >= large_bytes) {
      large = *bytes;
      link.round.large_shard = shard;
      continue;
    }
    const std::array label{static_cast<std::uint32_t>(shard), static_cast<std::uint32_t>(bytes->size())};
    for (const std::span<const std::byte> part : {std::span<const std::byte>{std::as_bytes(std::span{label})}, *bytes})
      link.small.insert(link.small.end(), part.begin(), part.end());
  }
  link.round.small_bytes = link.small.size();
  link.round.large_bytes = large.size();
  link.round.is_last = link.next == link.shards.size();
  return large;
}

GANGWAY_INLINE void shard_transfer::unpack(const incoming& link, shard_store& store,
                                           const std::function<void(int)>& on_received) {
  for (wire_reader in{text_of(link.small)}; !in.empty();) {
    const auto shard = static_cast<int>(in.take<std::uint32_t>());
    const auto bytes = bytes_of(in.take_bytes(in.take<std::uint32_t>()));
    store[shard].incoming().assign(bytes.begin(), bytes.end());
    on_received(shard);
  }
  if (link.round.large_bytes > 0) on_received(static_cast<int>(link.round.large_shard));
}

}  // namespace gangway::detail
