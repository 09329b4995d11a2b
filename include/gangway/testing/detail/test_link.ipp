#pragma once

#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/testing/detail/test_link.hpp>

namespace gangway::detail {

GANGWAY_INLINE test_link::test_link(descriptor end)
    : channel_{std::move(end), std::chrono::hours{1}}, listener_{background_thread([this] { listen(); })} {}

GANGWAY_INLINE test_link::~test_link() {
  closing_.ring();
  listener_.join();
}

GANGWAY_INLINE std::optional<std::string> test_link::await(task_control kind, deadline until) {
  std::unique_lock lock{mutex_};
  const auto find = [&] { return std::ranges::find(inbox_, kind, &control_message::kind); };
  if (!arrived_.wait_until(lock, stop_token(), until.when(), [&] { return find() != inbox_.end(); })) return {};
  const auto found = find();
  std::string fields = std::move(found->fields);
  inbox_.erase(found);
  return fields;
}

GANGWAY_INLINE void test_link::listen() {
  while (channel_.get() >= 0 && !wait_for_any({closing_.get()}, duration::zero())) {
    wait_for_any({channel_.get(), closing_.get()}, std::chrono::hours{1});
    while (auto message = channel_.receive()) take(*std::move(message));
  }
  stop_.request_stop();
}

GANGWAY_INLINE void test_link::take(control_message message) {
  if (message.kind == task_control::ping)
    return send(task_control::pong, wire_reader{message.fields}.take<std::uint64_t>());
  if (message.kind == task_control::quit) {
    stop_.request_stop();
    return;
  }
  const std::scoped_lock lock{mutex_};
  inbox_.push_back(std::move(message));
  arrived_.notify_all();
}

}  // namespace gangway::detail
