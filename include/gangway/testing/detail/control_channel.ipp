#pragma once

#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/testing/detail/control_channel.hpp>

namespace gangway::detail {

GANGWAY_INLINE control_channel::control_channel(descriptor end, duration patience)
    : sending_{descriptor::checked(::fcntl(end.get(), F_DUPFD_CLOEXEC, 0), "cannot copy a descriptor")},
      receiving_{std::move(end)},
      patience_{patience} {}

GANGWAY_INLINE std::optional<control_message> control_channel::receive() {
  while (receiving_.read_into(pending_)) {
  }
  constexpr std::size_t header_bytes = sizeof(task_control) + sizeof(std::uint64_t);
  if (pending_.size() < header_bytes) return std::nullopt;
  wire_reader header{pending_};
  const auto kind = header.take<task_control>();
  const auto size = header.take<std::uint64_t>();
  if (pending_.size() < header_bytes + size) return std::nullopt;
  control_message message{kind, pending_.substr(header_bytes, size)};
  pending_.erase(0, header_bytes + size);
  return message;
}

}  // namespace gangway::detail
