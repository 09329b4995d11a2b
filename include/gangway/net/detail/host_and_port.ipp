#pragma once

#include <gangway/net/detail/host_and_port.hpp>

namespace gangway::detail {

GANGWAY_INLINE bool is_host_name(std::string_view name) {
  return !name.empty() && name.size() <= 255 && name.front() != '-' &&
         lower_case(name).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_.-:%") == std::string::npos;
}

GANGWAY_INLINE std::optional<host_and_port> parse_host_and_port(std::string_view text) {
  text = trim(text);
  std::string_view host = text;
  std::string_view rest;
  if (const auto close = text.find(']'); text.starts_with('[') && close != std::string_view::npos) {
    host = text.substr(1, close - 1);
    rest = text.substr(close + 1);
  } else if (std::ranges::count(text, ':') == 1) {
    host = text.substr(0, text.find(':'));
    rest = text.substr(host.size());
  }
  const auto port = rest.starts_with(':') ? parse_integer<std::uint16_t>(rest.substr(1)) : std::nullopt;
  if (!is_host_name(host) || (!rest.empty() && !port)) return std::nullopt;
  return host_and_port{std::string{host}, port};
}

GANGWAY_INLINE std::string join_address(std::string_view host, std::uint16_t port) {
  return host.find(':') == std::string_view::npos ? fmt::format("{}:{}", host, port)
                                                  : fmt::format("[{}]:{}", host, port);
}

}  // namespace gangway::detail
