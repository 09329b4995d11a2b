#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/serialize/message_format.hpp>
#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/launch/detail/agent/bootstrap_message.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE std::string bootstrap_message::encode(const agent_config& config, const command& workers) {
  bootstrap_message contents{config.host,       config.secret.reveal(),        config.agent,  config.addresses,
                             config.configured, portable_command::of(workers), config.locator};
  return wire_writer{}.put(serialize(contents)).bytes();
}

GANGWAY_INLINE std::string read_from_launcher(const descriptor& parent_pipe, deadline until) {
  const auto take = [&](std::size_t count) {
    std::string bytes(count, '\0');
    for (std::size_t filled = 0; filled < count;) {
      const auto got =
          wait_for_any({parent_pipe.get()}, until) ? ::read(parent_pipe.get(), &bytes[filled], count - filled) : 0;
      if (got <= 0) {
        fail(errc::peer_lost,
             "no agent bootstrap message arrived on the descriptor in GANGWAY_AGENT; unset it unless gangway started "
             "this process");
      }
      filled += got;
    }
    return bytes;
  };
  constexpr std::uint64_t max_length = 64 << 20;  // Far above the kernel's limit on arguments and environment.
  const auto length = wire_reader{take(sizeof(std::uint64_t))}.take<std::uint64_t>();
  if (length > max_length) {
    fail(errc::protocol,
         "invalid agent bootstrap message on the descriptor in GANGWAY_AGENT; unset it unless gangway started this "
         "process");
  }
  return take(length);
}

GANGWAY_INLINE bootstrap_message bootstrap_message::read(const descriptor& parent_pipe, deadline until) {
  return deserialize<bootstrap_message>(read_from_launcher(parent_pipe, until));
}

}  // namespace gangway::detail::control
