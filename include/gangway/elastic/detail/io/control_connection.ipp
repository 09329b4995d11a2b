#pragma once

#include <cstdint>
#include <string_view>
#include <utility>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/serialize/wire.hpp>
#include <gangway/elastic/detail/io/control_connection.hpp>
#include <gangway/elastic/detail/protocol/message_codec.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE control_connection::control_connection(asio::ip::tcp::socket socket, const secret& key)
    : async_stream{std::move(socket), credentials{key, "control"}} {}

GANGWAY_INLINE void control_connection::connect(const std::string& address, deadline until) {
  const auto driver = driver_address::parse(address);
  const auto endpoints = resolve(driver.host, driver.port, until);
  connect(address, endpoints, until.remaining());
}

GANGWAY_INLINE void control_connection::connect(const std::string& address,
                                                const std::vector<asio::ip::tcp::endpoint>& endpoints,
                                                duration timeout) {
  connect_to("the driver at " + address, endpoints, timeout);
}

GANGWAY_INLINE void control_connection::send(const message& what) {
  if (is_closing()) return;
  const std::string body = encode(what);
  send_bytes(wire_writer{}.put(std::uint64_t{body.size()}).bytes(), body);
}

GANGWAY_INLINE void control_connection::on_input(std::string& input) {
  std::vector<message> messages;
  try {
    messages = take_complete_messages(input);
  } catch (const error& malformed) {
    return close({errc::protocol, fmt::format("protocol error from {}: {}", peer(), malformed.what())});
  }
  const auto& handler = is_closing() ? on_messages_after_close : on_messages;
  if (!messages.empty() && handler) handler(std::move(messages));
}

GANGWAY_INLINE std::vector<message> control_connection::take_complete_messages(std::string& input) {
  std::vector<message> messages;
  std::string_view rest = input;
  constexpr std::size_t header = sizeof(std::uint64_t);
  while (rest.size() >= header) {
    const auto length = wire_reader{rest}.take<std::uint64_t>();
    if (length > max_message_size) {
      fail(errc::protocol, "a message declares {} bytes, and the limit is {}", length, max_message_size);
    }
    if (rest.size() < header + length) break;
    messages.push_back(decode(rest.substr(header, length)));
    rest.remove_prefix(header + length);
  }
  input.erase(0, input.size() - rest.size());
  return messages;
}

}  // namespace gangway::detail::control
