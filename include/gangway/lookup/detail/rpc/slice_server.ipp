#pragma once

#include <fmt/format.h>

#include <gangway/lookup/detail/rpc/slice_server.hpp>
#include <gangway/lookup/lookup_options.hpp>

namespace gangway::detail {

GANGWAY_INLINE slice_server::slice_server(process_group channel, std::shared_ptr<const table_slice> slice,
                                          const request_format& format)
    : channel_{std::move(channel)}, slice_{std::move(slice)}, format_{format} {
  // A request may not come for hours, so receives have no timeout. Threads that wait on the channel pass a deadline.
  channel_.set_call_timeout(duration::max());
  for (int i = 0; i < handler_count; ++i) handlers_.emplace_back(channel_, format_);
  for (handler& each : handlers_) each.call.then(completion{this, &each});
  wake_progress_thread();
}

GANGWAY_INLINE slice_server::~slice_server() {
  retire();
  const bool failing = std::uncaught_exceptions() > 0 || std::current_exception();
  const duration limit = failing ? std::min(timeout(), unwind_timeout) : timeout();
  if (!retire_barrier_.wait(limit)) {
    revoke(errc::timed_out,
           fmt::format("rank {} left after waiting {:.3g} s for the others to destroy their lookup services",
                       world_rank(), in_seconds(limit)));
  }
  // The first pass runs `close`. The second runs the callbacks of the calls that `close` cancelled.
  for (int round = 0; round < 2; ++round) finish_callbacks(channel_);
}

GANGWAY_INLINE void slice_server::retire() {
  if (std::exchange(retired_, true)) return;
  retire_barrier_.barrier();
  retire_barrier_.then([this] { close(); });
  wake_progress_thread();
}

GANGWAY_INLINE bool slice_server::serve_until_done(reusable_request& call, deadline until) {
  const std::function<bool(const std::function<void()>&)> is_ours = [this](const std::function<void()>& due) {
    return due.target<completion>() != nullptr && due.target<completion>()->server == this;
  };
  while (const auto due = call.wait_for_callback(until, is_ours)) advance(*due.target<completion>()->current);
  return call.wait(until);
}

GANGWAY_INLINE void slice_server::revoke(errc code, const std::string& message) {
  channel_.revoke({code, message, world_rank()});
}

GANGWAY_INLINE slice_server::handler::handler(const process_group& channel, const request_format& format)
    : call{channel},
      capacity{sizeof(request_header) + max_ids_per_round * format.offset_width},
      request_bytes{std::make_unique_for_overwrite<std::byte[]>(capacity + packed_numbers::slack)},
      reply_bytes{std::make_unique_for_overwrite<std::byte[]>(
          max_ids_per_round * std::max(format.partition_width, format.id_width) + packed_numbers::slack)} {}

GANGWAY_INLINE void slice_server::completion::operator()() const {
  server->advance(*current);
  server->wake_progress_thread();
}

GANGWAY_INLINE void slice_server::advance(handler& current) {
  if (closed_ || current.call.failure()) return;
  try {
    if (std::exchange(current.is_receiving, false)) reply(current);
    if (current.call.done()) post_receive(current);
    current.call.then(completion{this, &current});
  } catch (const std::exception& failure) {
    revoke(errc::job_failed, fmt::format("rank {} could not answer a lookup: {}", world_rank(), failure.what()));
  }
}

GANGWAY_INLINE void slice_server::post_receive(handler& current) {
  current.call.receive(anyone, {current.request_bytes.get(), current.capacity}, request_format::tag);
  current.is_receiving = true;
}

GANGWAY_INLINE void slice_server::reply(handler& current) {
  const auto [client, size] = current.call.result();
  request_header header{};
  std::memcpy(&header, current.request_bytes.get(), sizeof header);
  const std::size_t count = (size - sizeof header) / format_.offset_width;
  const packed_numbers results{current.reply_bytes.get(), format_.reply_width(header.kind)};
  // This may run on the progress thread, and for seconds, so it must keep the heartbeats going.
  slice_->look_up(header.kind, {current.request_bytes.get() + sizeof header, format_.offset_width}, results, count,
                  [this] { send_heartbeats(channel_); });
  current.call.send(client, results.bytes(count), header.reply_tag);
}

GANGWAY_INLINE void slice_server::close() {
  for (handler& each : handlers_) {
    each.call.cancel();
    if (!each.call.wait(timeout())) {
      revoke(errc::timed_out, fmt::format("rank {} timed out sending its last reply to a lookup", world_rank()));
    }
    each.request_bytes.reset();
    each.reply_bytes.reset();
  }
  slice_.reset();
  closed_ = true;
}

}  // namespace gangway::detail
