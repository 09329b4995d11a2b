#pragma once

#include <gangway/lookup/detail/rpc/slice_server.hpp>

namespace gangway::detail {

GANGWAY_INLINE slice_server::slice_server(process_group channel, std::shared_ptr<const table_slice> slice,
                                          const question_format& format)
    : channel_{std::move(channel)}, slice_{std::move(slice)}, format_{format} {
  // Nobody need ask for hours. Those who wait on the channel bring deadlines of their own.
  channel_.set_call_timeout(duration::max());
  for (int i = 0; i < desk_count; ++i) desks_.emplace_back(channel_, format_);
  for (desk& each : desks_) each.call.then(errand{this, &each});
  hand_over();
}

GANGWAY_INLINE slice_server::~slice_server() {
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

GANGWAY_INLINE void slice_server::retire() {
  if (std::exchange(retired_, true)) return;
  parting_.barrier();
  parting_.then([this] { close(); });
  hand_over();
}

GANGWAY_INLINE bool slice_server::serve_until_done(reusable_call& call, deadline until) {
  const auto is_ours = [this](const std::function<void()>& due) {
    return due.target<errand>() != nullptr && due.target<errand>()->server == this;
  };
  while (const auto due = call.wait_for_callback(until, is_ours)) attend(*due.target<errand>()->at);
  return call.wait(until);
}

GANGWAY_INLINE void slice_server::give_up(errc code, const std::string& what) {
  const int own = channel_.roster()[channel_.rank()].world_rank;
  channel_.revoke({code, fmt::format("rank {} {}", own, what), own});
}

GANGWAY_INLINE slice_server::desk::desk(const process_group& channel, const question_format& format)
    : call{channel},
      room{sizeof(question_header) + question_format::most_ids * format.offset_width},
      question{std::make_unique_for_overwrite<std::byte[]>(room + packed_numbers::slack)},
      answer{std::make_unique_for_overwrite<std::byte[]>(
          question_format::most_ids * std::max(format.partition_width, format.id_width) + packed_numbers::slack)} {}

GANGWAY_INLINE void slice_server::errand::operator()() const {
  server->attend(*at);
  server->hand_over();
}

GANGWAY_INLINE void slice_server::attend(desk& at) {
  if (closed_ || at.call.failure()) return;
  try {
    if (std::exchange(at.listening, false)) answer(at);
    if (at.call.done()) listen(at);
    at.call.then(errand{this, &at});
  } catch (const std::exception& failure) {
    give_up(errc::job_failed, fmt::format("could not answer a lookup: {}", failure.what()));
  }
}

GANGWAY_INLINE void slice_server::listen(desk& at) {
  at.call.receive(anyone, {at.question.get(), at.room}, question_format::tag);
  at.listening = true;
}

GANGWAY_INLINE void slice_server::answer(desk& at) {
  const auto [asker, size] = at.call.result();
  question_header header{};
  std::memcpy(&header, at.question.get(), sizeof header);
  const std::size_t count = (size - sizeof header) / format_.offset_width;
  const packed_numbers answers{at.answer.get(), format_.answer_width(header.asked)};
  slice_->answer(header.asked, {at.question.get() + sizeof header, format_.offset_width}, answers, count,
                 [this] { show_life(); });
  at.call.send(asker, answers.bytes(count), header.answer_tag);
}

GANGWAY_INLINE void slice_server::show_life() {
  communicator_of(channel_).driver().with_engine([](engine& ours) { ours.post().show_life(); });
}

GANGWAY_INLINE void slice_server::close() {
  for (desk& each : desks_) {
    each.call.cancel();
    if (!each.call.wait(timeout())) give_up(errc::timed_out, "could not deliver its last answer to a lookup");
    each.question.reset();
    each.answer.reset();
  }
  slice_.reset();
  closed_ = true;
}

}  // namespace gangway::detail
