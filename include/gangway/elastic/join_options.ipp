#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/elastic/join_options.hpp>

namespace gangway {

GANGWAY_INLINE std::optional<join_options> join_options::from_environment() {
  const char* worker = std::getenv("GANGWAY_WORKER");
  if (worker == nullptr) return std::nullopt;
  const char* address = std::getenv("GANGWAY_DRIVER");
  const char* death_watch = std::getenv("GANGWAY_LIFELINE");
  const char* locator = std::getenv("GANGWAY_LOCATOR");
  const auto id = detail::parse_integer<std::uint32_t>(worker);
  if (!id || address == nullptr) {
    detail::fail(errc::bad_input, "GANGWAY_WORKER is {}, but no Gangway agent started this process; unset it",
                 detail::excerpt(worker));
  }
  return join_options{.address = address,
                      .secret = secret::from_environment(),
                      .agent = {*id, death_watch != nullptr ? death_watch : "", locator != nullptr ? locator : ""}};
}

}  // namespace gangway
