#pragma once

#include <chrono>
#include <memory>
#include <utility>

#include <gangway/core/detail/serialize/message_format.hpp>
#include <gangway/store/detail/client_connection.hpp>
#include <gangway/store/detail/store_access.hpp>

namespace gangway::detail {

GANGWAY_INLINE store::tcp store_access::connect(const std::string& host, std::uint16_t port, const secret& key,
                                                std::function<bool()> is_obsolete) {
  return store::tcp::connect_once(host, port, key, std::move(is_obsolete));
}

GANGWAY_INLINE store::tcp store_access::follow_driver(driver_store_finder locate, const secret& key) {
  return store::tcp{std::make_unique<driver_follower>(driver_follower{std::move(locate), key})};
}

GANGWAY_INLINE store_changes store_access::next_changes(store::tcp& driver, store_version has) {
  store_client_connection& server = *driver.server_;
  server.write(wire_writer{}.put(store_protocol::op::mirror).put(has).bytes(), driver.request_timeout_);
  // The caller's `is_obsolete` bounds this wait.
  const auto size = server.read<std::uint64_t>(clock::time_point::max());
  return deserialize<store_changes>(server.read(size, driver.request_timeout_));
}

}  // namespace gangway::detail
