#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstring>
#include <deque>
#include <exception>
#include <functional>
#include <memory>
#include <string>
#include <utility>

#include <gangway/core/detail/config.hpp>
#include <gangway/group/detail/api/background_service.hpp>
#include <gangway/group/detail/api/group_access.hpp>
#include <gangway/group/detail/api/reusable_request.hpp>
#include <gangway/group/process_group.hpp>
#include <gangway/lookup/detail/rpc/request_format.hpp>

namespace gangway::detail {

/// Serves other members' lookups in this member's slice, on the group's progress thread, until every member has called
/// `retire`. It may therefore outlive its `lookup_service`; the group keeps it alive.
class slice_server final : public background_service {
 public:
  /// `channel` is a subgroup of all members, used only by this service.
  slice_server(process_group channel, std::shared_ptr<const table_slice> slice, const request_format& format);

  /// Waits for the other members to retire. During an exception it waits only briefly, as they may be waiting for us.
  ~slice_server() override;

  /// Announces that this member will send no more requests. Does not block.
  void retire();

  /// Returns whether `call` is done by the deadline. While it waits, this thread serves requests, which is faster than
  /// waking the progress thread. Must not be called after `retire`.
  bool serve_until_done(reusable_request& call, deadline until);

  /// Call after using the channel. Otherwise the progress thread resumes serving only after a delay.
  void wake_progress_thread() { detail::wake_progress_thread(channel_); }

  bool finished() const override { return closed_; }
  void set_timeout(duration timeout) override { timeout_ = timeout; }

  process_group& channel() { return channel_; }
  const request_format& format() const { return format_; }
  duration timeout() const { return timeout_; }

 private:
  /// Several receives are posted, so that few requests arrive unexpected, and a slow client does not block others.
  static constexpr int handler_count = 4;
  static constexpr duration unwind_timeout = std::chrono::seconds{1};

  /// Receives a request, sends the reply, and repeats. The buffers are uninitialized, so untouched pages cost nothing.
  struct handler {
    handler(const process_group& channel, const request_format& format);

    reusable_request call;
    std::size_t capacity;
    std::unique_ptr<std::byte[]> request_bytes, reply_bytes;
    bool is_receiving = false;
  };

  /// The completion callback of a handler's call. A handler has only one at a time, so it needs no lock.
  struct completion {
    slice_server* server;
    handler* current;

    void operator()() const;
  };

  void advance(handler& current);

  static void post_receive(handler& current);

  void reply(handler& current);

  int world_rank() const { return channel_.roster()[channel_.rank()].world_rank; }

  /// Revokes the group, and blames this member.
  void revoke(errc code, const std::string& message);

  /// Frees the buffers and the slice, once all members have retired or the group is revoked.
  void close();

  process_group channel_;
  std::atomic<duration> timeout_ = call_timeout_of(channel_);
  std::shared_ptr<const table_slice> slice_;
  const request_format format_;
  std::deque<handler> handlers_;
  reusable_request retire_barrier_{channel_};
  bool retired_ = false;
  std::atomic<bool> closed_ = false;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/lookup/detail/rpc/slice_server.ipp>
#endif
