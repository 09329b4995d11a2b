#pragma once

#include <cerrno>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/testing/detail/task_protocol.hpp>

namespace gangway::detail {

GANGWAY_INLINE void send_task_message(int socket, const task_message& message, deadline until) {
  wire_writer frame;
  frame.put(message.kind).put(message.fields);
  if (!send_all(socket, frame.bytes(), until) && errno == ETIMEDOUT) {
    fail(errc::timed_out, "a process of the test cluster has stopped reading its messages");
  }
}

GANGWAY_INLINE std::optional<task_message> take_task_message(std::string& received) {
  constexpr std::size_t header_bytes = sizeof(task_message_kind) + sizeof(std::uint64_t);
  if (received.size() < header_bytes) return std::nullopt;
  wire_reader header{received};
  const auto kind = header.take<task_message_kind>();
  const auto size = header.take<std::uint64_t>();
  if (received.size() < header_bytes + size) return std::nullopt;
  task_message message{kind, received.substr(header_bytes, size)};
  received.erase(0, header_bytes + size);
  return message;
}

}  // namespace gangway::detail
