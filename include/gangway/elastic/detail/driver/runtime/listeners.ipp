#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/elastic/detail/driver/runtime/listeners.hpp>
#include <gangway/net/detail/address.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE frontage::frontage(control_server& board, const secret& key, const job_options& options,
                                  std::function<void(std::error_code)> on_stalled)
    : board_{board},
      interfaces_{options.interfaces},
      is_automatic_{options.listen_address.empty()},
      store_host_{is_automatic_ ? loopback_address() : options.listen_address},
      store_{key, store_options(options, std::move(on_stalled))},
      store_port_{store_.listen(store_host_, 0)},
      first_{addresses_of(board_.listen(store_host_, options.listen_port), store_host_)} {
  if (resolve(store_host_, 0).front().address().is_unspecified()) store_host_ = loopback_address();
}

GANGWAY_INLINE const std::vector<std::string>& frontage::addresses_for_other_machines() {
  if (!is_automatic_) return first_;
  if (outer_.empty()) {
    outer_ = addresses_of(board_.listen(every_interface, 0), every_interface);
    store_port_ = store_.listen(every_interface, 0);
  }
  return outer_;
}

GANGWAY_INLINE store_server_options frontage::store_options(const job_options& options,
                                                            std::function<void(std::error_code)> on_stalled) {
  // Twice the timeout, so that no worker loses the store and yet stays in the job.
  const duration host_timeout = 2 * std::min<duration>(options.heartbeat_timeout, std::chrono::days{1});
  return {.host_timeout = host_timeout, .transient_prefix = "gangway/", .on_stalled = std::move(on_stalled)};
}

GANGWAY_INLINE std::vector<std::string> frontage::addresses_of(const asio::ip::tcp::endpoint& bound,
                                                               const std::string& asked) const {
  if (!bound.address().is_unspecified()) return {join_address(bound.address().to_string(), bound.port())};
  std::vector<std::string> found;
  for (const auto& [interface, address] : addresses_to_offer()) {
    const bool is_wanted =
        interfaces_.empty() ? !address.is_loopback() : std::ranges::count(interfaces_, interface) > 0;
    if (is_wanted && (address.is_v4() || asked == every_interface)) {
      found.push_back(join_address(address.to_string(), bound.port()));
    }
  }
  if (found.empty() && !interfaces_.empty()) {
    fail(errc::unsupported, "the driver's machine has no address on {}", fmt::join(interfaces_, " or "));
  }
  return found.empty() ? std::vector{join_address(loopback_address(), bound.port())} : found;
}

}  // namespace gangway::detail::control
