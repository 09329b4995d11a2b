#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/elastic/detail/driver/runtime/listeners.hpp>
#include <gangway/net/detail/address.hpp>
#include <gangway/net/detail/host_and_port.hpp>
#include <gangway/net/detail/interfaces.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE listeners::listeners(control_server& server, const secret& key, const job_options& options,
                                    std::function<void(std::error_code)> on_stalled)
    : server_{server},
      interfaces_{options.interfaces},
      ports_{options.ports},
      is_automatic_{options.listen_address.empty()},
      store_host_{is_automatic_ ? loopback_address() : options.listen_address},
      store_{key, store_options(options, std::move(on_stalled))},
      store_port_{store_.listen(store_host_, 0, ports_)},
      initial_{addresses_of(server_.listen(store_host_, options.listen_port, ports_), store_host_)} {
  if (resolve(store_host_, 0).front().address().is_unspecified()) store_host_ = loopback_address();
}

GANGWAY_INLINE const std::vector<std::string>& listeners::addresses_for_other_machines() {
  if (!is_automatic_) return initial_;
  if (external_.empty()) {
    external_ = addresses_of(server_.listen(every_interface, 0, ports_), every_interface);
    store_port_ = store_.listen(every_interface, 0, ports_);
  }
  return external_;
}

GANGWAY_INLINE store_server_options listeners::store_options(const job_options& options,
                                                             std::function<void(std::error_code)> on_stalled) {
  // Twice the heartbeat timeout, so that a worker is dropped from the job before it is dropped from the store.
  const duration host_timeout = 2 * std::min<duration>(options.heartbeat_timeout, std::chrono::days{1});
  return {.host_timeout = host_timeout, .transient_prefix = "gangway/", .on_stalled = std::move(on_stalled)};
}

GANGWAY_INLINE std::vector<std::string> listeners::addresses_of(const asio::ip::tcp::endpoint& bound,
                                                                const std::string& requested) const {
  if (!bound.address().is_unspecified()) return {join_address(bound.address().to_string(), bound.port())};
  std::vector<std::string> found;
  for (const auto& [interface, address] : addresses_to_offer()) {
    const bool is_wanted =
        interfaces_.empty() ? !address.is_loopback() : std::ranges::count(interfaces_, interface) > 0;
    if (is_wanted && (address.is_v4() || requested == every_interface)) {
      found.push_back(join_address(address.to_string(), bound.port()));
    }
  }
  if (found.empty() && !interfaces_.empty()) {
    fail(errc::unsupported, "the driver's machine has no address on interface {}", fmt::join(interfaces_, " or "));
  }
  return found.empty() ? std::vector{join_address(loopback_address(), bound.port())} : found;
}

}  // namespace gangway::detail::control
