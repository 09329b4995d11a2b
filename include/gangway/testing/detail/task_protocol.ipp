#pragma once

#include <cerrno>
#include <string_view>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/core/detail/serialize/message_format.hpp>
#include <gangway/testing/detail/task_protocol.hpp>

namespace gangway::detail {

GANGWAY_INLINE void send_task_message(int socket, const task_message& message, deadline until) {
  wire_writer frame;
  frame.put(serialize(message));  // With its length in front.
  if (!send_all(socket, frame.bytes(), until) && errno == ETIMEDOUT) {
    fail(errc::timed_out, "a process of the test cluster has stopped reading its messages");
  }
}

GANGWAY_INLINE std::optional<task_message> take_task_message(std::string& received) {
  constexpr std::size_t header_bytes = sizeof(std::uint64_t);
  if (received.size() < header_bytes) return std::nullopt;
  const auto size = wire_reader{received}.take<std::uint64_t>();
  if (received.size() < header_bytes + size) return std::nullopt;
  auto message = deserialize<task_message>(std::string_view{received}.substr(header_bytes, size));
  received.erase(0, header_bytes + size);
  return message;
}

}  // namespace gangway::detail
