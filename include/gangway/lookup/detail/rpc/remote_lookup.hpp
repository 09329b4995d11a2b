#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <span>
#include <utility>

#include <gangway/core/detail/config.hpp>
#include <gangway/lookup/detail/rpc/request_batch.hpp>
#include <gangway/lookup/detail/rpc/slice_server.hpp>
#include <gangway/lookup/detail/table/table_loader.hpp>

namespace gangway::detail {

/// Lookups by message, for slices that this member cannot read from shared memory. Any thread may send requests. It
/// also runs the `slice_server` that answers the other members.
class remote_lookup {
 public:
  /// Collective.
  remote_lookup(process_group& group, const loaded_table& table, std::size_t ids_per_round);
  remote_lookup(const remote_lookup&) = delete;
  remote_lookup& operator=(const remote_lookup&) = delete;
  ~remote_lookup() { server_->retire(); }

  /// Pipelined: each batch is sent before the replies to the previous one are awaited, so both ends stay busy.
  template <class Result>
  void look_up(request_kind kind, std::span<const std::int64_t> ids, std::span<Result> results) {
    const client_guard guard{*this};
    const std::size_t step = batch_size(kind);
    std::span<Result> pending;
    std::size_t turn = 0;
    for (std::size_t first = 0; first < ids.size(); first += step, turn ^= 1U) {
      const std::size_t count = std::min(step, ids.size() - first);
      guard.acquired.batches[turn].start(kind, ids.subspan(first, count));
      guard.acquired.batches[turn ^ 1U].collect(std::exchange(pending, results.subspan(first, count)));
    }
    guard.acquired.batches[turn ^ 1U].collect(pending);
  }

 private:
  /// The buffers and tags of one calling thread.
  struct client {
    client(const router& routes, slice_server& server, int tag);

    std::array<request_batch, 2> batches;
    bool in_use = false;
  };

  /// Reserves a `client` for one call.
  struct client_guard {
    explicit client_guard(remote_lookup& from) : owner{from}, acquired{from.acquire_client()} {}
    client_guard(const client_guard&) = delete;
    client_guard& operator=(const client_guard&) = delete;
    ~client_guard();

    remote_lookup& owner;
    client& acquired;
  };

  client& acquire_client();

  /// The most IDs that, spread evenly over the members, keep each message within the eager limit.
  std::size_t batch_size(request_kind kind) const;

  const router& routes_;
  std::shared_ptr<slice_server> server_;
  std::size_t max_batch_size_;
  std::mutex mutex_;
  std::deque<client> clients_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/lookup/detail/rpc/remote_lookup.ipp>
#endif
