#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <deque>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/lookup/detail/rpc/slice_server.hpp>
#include <gangway/lookup/detail/table/router.hpp>

namespace gangway::detail {

/// One batch of remote lookups: buckets the IDs by the rank that holds them, sends one request per rank, and restores
/// the caller's order in the results. An ID's *slot* is its index in both the offset buffer and the reply buffer. The
/// buffers are reused for the next batch.
class request_batch {
 public:
  /// `reply_tag` must be unique among this member's batches.
  request_batch(const router& routes, slice_server& server, int reply_tag);

  /// Sends the requests, then looks up the IDs whose slices are on this host. Throws if an ID does not exist.
  void start(request_kind kind, std::span<const std::int64_t> ids);

  /// Waits for all replies, up to the group's timeout. Returns the group's error if a call failed.
  std::optional<error> wait_for_replies();

  /// Waits for the replies and writes them to `results`, which has one entry for each ID given to `start`.
  template <class Result>
  void collect(std::span<Result> results) {
    if (const auto failure = wait_for_replies()) throw error{*failure};
    const packed_numbers sorted = replies();
    const std::uint32_t* const slots = slots_.data();
    for (std::size_t i = 0; i < results.size(); ++i) results[i] = static_cast<Result>(sorted[slots[i]]);
  }

 private:
  /// Unused slots before each bucket, for its request header and the slack of the previous bucket.
  static constexpr std::uint32_t gap = sizeof(request_header) + packed_numbers::slack;

  /// The slots of the IDs that one rank holds.
  struct bucket {
    std::uint32_t begin = 0, size = 0;
  };

  struct rank_call {
    explicit rank_call(const process_group& channel) : outgoing{channel}, reply{channel} {}
    reusable_request outgoing, reply;
    int rank = 0;
  };

  packed_numbers offsets() { return {offsets_.data(), server_.format().offset_width}; }
  packed_numbers replies() { return {replies_.data(), reply_width_}; }

  template <class T>
  static void grow(std::vector<T>& buffer, std::size_t size) {
    if (buffer.size() < size) buffer.resize(size);
  }

  void bucket_by_rank(std::span<const std::int64_t> ids);

  void send(request_kind kind, int rank);

  /// Revokes the group, which fails every pending call.
  void revoke_for_timeout(int rank);

  const router& routes_;
  slice_server& server_;
  int reply_tag_;
  std::size_t reply_width_ = 1;

  std::vector<std::uint32_t> ranges_, slots_;  ///< For each ID.
  std::vector<bucket> buckets_;                ///< By rank.
  std::vector<std::byte> offsets_, replies_;
  std::deque<rank_call> calls_;
  std::size_t in_flight_ = 0;  ///< How many of `calls_` are in use.
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/lookup/detail/rpc/request_batch.ipp>
#endif
