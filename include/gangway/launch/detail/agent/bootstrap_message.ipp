#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/elastic/detail/protocol/join_messages.hpp>
#include <gangway/launch/detail/agent/bootstrap_message.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE std::string agent_brief::write(const agent_config& ticket, const command& workers) {
  agent_brief brief{ticket.host,      ticket.secret.reveal(), ticket.agent,
                    ticket.addresses, ticket.configured,      portable_command::of(workers)};
  wire_writer body;
  pack(body, brief);
  return wire_writer{}.put(body.bytes()).bytes();
}

GANGWAY_INLINE agent_brief agent_brief::read(const descriptor& source, deadline until) {
  const auto take = [&](std::size_t count) {
    std::string bytes(count, '\0');
    for (std::size_t filled = 0; filled < count;) {
      const auto got = wait_for_any({source.get()}, until) ? ::read(source.get(), &bytes[filled], count - filled) : 0;
      if (got <= 0) fail(errc::peer_lost, "GANGWAY_AGENT is set, but no driver sends this agent its brief");
      filled += got;
    }
    return bytes;
  };
  constexpr std::uint64_t longest = 64 << 20;  // Far more than the kernel lets a command line and environment be.
  const auto length = wire_reader{take(sizeof(std::uint64_t))}.take<std::uint64_t>();
  if (length > longest) fail(errc::protocol, "GANGWAY_AGENT is set, but what arrives there is no brief");
  const std::string bytes = take(length);
  wire_reader in{bytes};
  agent_brief brief;
  unpack(in, brief);
  return brief;
}

}  // namespace gangway::detail::control
