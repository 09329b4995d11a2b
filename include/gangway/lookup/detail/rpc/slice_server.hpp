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

#include <gangway/group/process_group.hpp>
#include <gangway/lookup/detail/rpc/request_format.hpp>
#include <gangway/lookup/detail/rpc/reusable_call.hpp>

namespace gangway::detail {

/// Answers other members' questions about this member's slice, on the group's background thread, until every member has
/// retired its own server. So it may outlast its service: the group then keeps it.
class slice_server final : public background_service {
 public:
  /// `channel` is a subgroup of all members, for this service alone.
  slice_server(process_group channel, std::shared_ptr<const table_slice> slice, const question_format& format)
      : channel_{std::move(channel)}, slice_{std::move(slice)}, format_{format} {
    // Nobody need ask for hours. Those who wait on the channel bring deadlines of their own.
    channel_.set_call_timeout(duration::max());
    for (int i = 0; i < desk_count; ++i) desks_.emplace_back(channel_, format_);
    for (desk& each : desks_) each.call.then(errand{this, &each});
    hand_over();
  }

  /// Waits for the others to retire. During an exception it does so only briefly, since they may be waiting for us.
  ~slice_server() override {
    retire();
    const bool failing = std::uncaught_exceptions() > 0 || std::current_exception();
    const duration patience = failing ? std::min(timeout(), time_to_unwind) : timeout();
    if (!parting_.wait(patience)) {
      give_up(errc::timed_out, fmt::format("is leaving, after {:.3g} s of waiting for the others to destroy their "
                                           "lookup services",
                                           in_seconds(patience)));
    }
    // The first runs `close`, and the second the callbacks of the calls that it ended.
    for (int round = 0; round < 2; ++round) communicator_of(channel_).driver().finish_callbacks();
  }

  /// This member will ask no more. It does not wait.
  void retire() {
    if (std::exchange(retired_, true)) return;
    parting_.barrier();
    parting_.then([this] { close(); });
    hand_over();
  }

  /// Says whether `call` is done by the deadline. Meanwhile this thread answers questions, which is quicker than waking
  /// another. Only until `retire`.
  bool serve_until_done(reusable_call& call, deadline until) {
    const auto is_ours = [this](const std::function<void()>& due) {
      return due.target<errand>() != nullptr && due.target<errand>()->server == this;
    };
    while (const auto due = call.wait_for_callback(until, is_ours)) attend(*due.target<errand>()->at);
    return call.wait(until);
  }

  /// For a thread that has used the channel. Without this, the background thread would stand back for a while.
  void hand_over() { communicator_of(channel_).driver().hand_over(); }

  bool finished() const override { return closed_; }
  void set_timeout(duration timeout) override { timeout_ = timeout; }

  process_group& channel() { return channel_; }
  const question_format& format() const { return format_; }
  duration timeout() const { return timeout_; }

  /// Revokes the group. `what` follows this member's rank.
  void give_up(errc code, const std::string& what) {
    const int own = channel_.roster()[channel_.rank()].world_rank;
    channel_.revoke({code, fmt::format("rank {} {}", own, what), own});
  }

 private:
  /// More than one, so that a question seldom has to be set aside, and a slow asker holds up nobody else.
  static constexpr int desk_count = 4;
  static constexpr duration time_to_unwind = std::chrono::seconds{1};

  /// Takes a question, sends the answer, and starts again. Only what is used of its buffers takes memory.
  struct desk {
    desk(const process_group& channel, const question_format& format)
        : call{channel},
          room{sizeof(question_header) + question_format::most_ids * format.offset_width},
          question{std::make_unique_for_overwrite<std::byte[]>(room + packed_numbers::slack)},
          answer{std::make_unique_for_overwrite<std::byte[]>(
              question_format::most_ids * std::max(format.partition_width, format.id_width) + packed_numbers::slack)} {}

    reusable_call call;
    std::size_t room;
    std::unique_ptr<std::byte[]> question, answer;
    bool listening = false;
  };

  /// The callback for a desk's call. A desk has one at a time, so whichever thread runs it has the desk to itself.
  struct errand {
    slice_server* server;
    desk* at;

    void operator()() const {
      server->attend(*at);
      server->hand_over();
    }
  };

  void attend(desk& at) {
    if (closed_ || at.call.failure()) return;
    try {
      if (std::exchange(at.listening, false)) answer(at);
      if (at.call.done()) listen(at);
      at.call.then(errand{this, &at});
    } catch (const std::exception& failure) {
      give_up(errc::job_failed, fmt::format("could not answer a lookup: {}", failure.what()));
    }
  }

  static void listen(desk& at) {
    at.call.receive(anyone, {at.question.get(), at.room}, question_format::tag);
    at.listening = true;
  }

  void answer(desk& at) {
    const auto [asker, size] = at.call.result();
    question_header header{};
    std::memcpy(&header, at.question.get(), sizeof header);
    const std::size_t count = (size - sizeof header) / format_.offset_width;
    const packed_numbers answers{at.answer.get(), format_.answer_width(header.asked)};
    slice_->answer(header.asked, {at.question.get() + sizeof header, format_.offset_width}, answers, count,
                   [this] { show_life(); });
    at.call.send(asker, answers.bytes(count), header.answer_tag);
  }

  /// The thread that answers may be the one that sends heartbeats.
  void show_life() {
    communicator_of(channel_).driver().with_engine([](engine& ours) { ours.post().show_life(); });
  }

  /// Nobody will ask again, or the group has broken.
  void close() {
    for (desk& each : desks_) {
      each.call.cancel();
      if (!each.call.wait(timeout())) give_up(errc::timed_out, "could not deliver its last answer to a lookup");
      each.question.reset();
      each.answer.reset();
    }
    slice_.reset();
    closed_ = true;
  }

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
