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
#include <gangway/group/process_group.hpp>
#include <gangway/lookup/detail/rpc/request_format.hpp>
#include <gangway/lookup/detail/rpc/reusable_call.hpp>

namespace gangway::detail {

/// Answers other members' questions about this member's slice, on the group's background thread, until every member has
/// retired its own server. So it may outlast its service: the group then keeps it.
class slice_server final : public background_service {
 public:
  /// `channel` is a subgroup of all members, for this service alone.
  slice_server(process_group channel, std::shared_ptr<const table_slice> slice, const question_format& format);

  /// Waits for the others to retire. During an exception it does so only briefly, since they may be waiting for us.
  ~slice_server() override;

  /// This member will ask no more. It does not wait.
  void retire();

  /// Says whether `call` is done by the deadline. Meanwhile this thread answers questions, which is quicker than waking
  /// another. Only until `retire`.
  bool serve_until_done(reusable_call& call, deadline until);

  /// For a thread that has used the channel. Without this, the background thread would stand back for a while.
  void hand_over() { communicator_of(channel_).driver().hand_over(); }

  bool finished() const override { return closed_; }
  void set_timeout(duration timeout) override { timeout_ = timeout; }

  process_group& channel() { return channel_; }
  const question_format& format() const { return format_; }
  duration timeout() const { return timeout_; }

  /// Revokes the group. `what` follows this member's rank.
  void give_up(errc code, const std::string& what);

 private:
  /// More than one, so that a question seldom has to be set aside, and a slow asker holds up nobody else.
  static constexpr int desk_count = 4;
  static constexpr duration time_to_unwind = std::chrono::seconds{1};

  /// Takes a question, sends the answer, and starts again. Only what is used of its buffers takes memory.
  struct desk {
    desk(const process_group& channel, const question_format& format);

    reusable_call call;
    std::size_t room;
    std::unique_ptr<std::byte[]> question, answer;
    bool listening = false;
  };

  /// The callback for a desk's call. A desk has one at a time, so whichever thread runs it has the desk to itself.
  struct errand {
    slice_server* server;
    desk* at;

    void operator()() const;
  };

  void attend(desk& at);

  static void listen(desk& at);

  void answer(desk& at);

  /// The thread that answers may be the one that sends heartbeats.
  void show_life();

  /// Nobody will ask again, or the group has broken.
  void close();

  process_group channel_;
  std::atomic<duration> timeout_ = communicator_of(channel_).timeout();
  std::shared_ptr<const table_slice> slice_;
  const question_format format_;
  std::deque<desk> desks_;
  reusable_call parting_{channel_};
  bool retired_ = false;
  std::atomic<bool> closed_ = false;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/lookup/detail/rpc/slice_server.ipp>
#endif
