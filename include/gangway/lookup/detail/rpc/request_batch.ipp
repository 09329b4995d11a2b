#pragma once

#include <fmt/format.h>

#include <gangway/lookup/detail/rpc/request_batch.hpp>

namespace gangway::detail {

GANGWAY_INLINE request_batch::request_batch(const router& routes, slice_server& server, int reply_tag)
    : routes_{routes}, server_{server}, reply_tag_{reply_tag}, buckets_(routes.slices().size()) {}

GANGWAY_INLINE void request_batch::start(request_kind kind, std::span<const std::int64_t> ids) {
  reply_width_ = server_.format().reply_width(kind);
  bucket_by_rank(ids);
  for (std::size_t rank = 0; rank < buckets_.size(); ++rank) {
    if (buckets_[rank].size > 0 && !routes_.slices()[rank]) send(kind, static_cast<int>(rank));
  }
  for (std::size_t rank = 0; rank < buckets_.size(); ++rank) {
    const bucket& own = buckets_[rank];
    if (const auto& slice = routes_.slices()[rank]) {
      slice->look_up(kind, offsets().from(own.begin), replies().from(own.begin), own.size, {});
    }
  }
}

GANGWAY_INLINE std::optional<error> request_batch::wait_for_replies() {
  const deadline until{server_.timeout()};
  std::optional<error> failure;
  for (std::size_t i = 0; i < in_flight_; ++i) {
    rank_call& call = calls_[i];
    if (!server_.serve_until_done(call.reply, until) || !call.outgoing.wait(until)) revoke_for_timeout(call.rank);
    if (!failure) failure = call.reply.failure();
  }
  in_flight_ = 0;
  return failure;
}

GANGWAY_INLINE void request_batch::bucket_by_rank(std::span<const std::int64_t> ids) {
  const std::size_t slot_count = ids.size() + (buckets_.size() + 1) * gap;
  grow(ranges_, ids.size());
  grow(slots_, ids.size());
  grow(offsets_, slot_count * server_.format().offset_width);
  grow(replies_, slot_count * reply_width_);
  const std::span ranges{ranges_.data(), ids.size()};
  routes_.index().find(ids, ranges);

  // A counting sort in two loops. One loop that both advanced the buckets and wrote through them takes twice as long.
  const auto routes = routes_.routes();
  const std::span buckets{buckets_};
  const std::span slots{slots_};
  std::ranges::fill(buckets, bucket{});
  for (std::size_t i = 0; i < ids.size(); ++i) slots[i] = buckets[routes[ranges[i]].rank].size++;
  std::uint32_t next = gap;
  for (bucket& each : buckets) each.begin = std::exchange(next, next + each.size + gap);

  const packed_numbers sorted = offsets();
  for (std::size_t i = 0; i < ids.size(); ++i) {
    const router::route route = routes[ranges[i]];
    const std::uint32_t slot = slots[i] += buckets[route.rank].begin;
    sorted.set(slot, ids[i] + route.to_offset);
  }
}

GANGWAY_INLINE void request_batch::send(request_kind kind, int rank) {
  const bucket& target = buckets_[rank];
  const request_header header{reply_tag_, kind};
  const auto body = offsets().from(target.begin).bytes(target.size);
  const std::span message{body.data() - sizeof header, sizeof header + body.size()};
  std::memcpy(message.data(), &header, sizeof header);

  if (in_flight_ == calls_.size()) calls_.emplace_back(server_.channel());
  rank_call& call = calls_[in_flight_++];
  call.rank = rank;
  call.reply.receive(rank, replies().from(target.begin).bytes(target.size), reply_tag_);
  call.outgoing.send(rank, message, request_format::tag);
}

GANGWAY_INLINE void request_batch::revoke_for_timeout(int rank) {
  process_group& channel = server_.channel();
  const int culprit = channel.roster()[rank].world_rank;
  const double seconds = in_seconds(server_.timeout());
  channel.revoke(
      {errc::timed_out, fmt::format("rank {} did not answer a lookup within {:.3g} s", culprit, seconds), culprit});
}

}  // namespace gangway::detail
