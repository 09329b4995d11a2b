#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include <gangway/elastic/detail/io/control_server.hpp>
#include <gangway/net/detail/host_and_port.hpp>
#include <gangway/net/detail/interfaces.hpp>
#include <gangway/store/detail/server.hpp>

namespace gangway::detail::control {

/// Where a driver and its store listen. Unless the options say, that is loopback alone until another machine is needed.
class frontage {
 public:
  frontage(control_server& board, const secret& key, const job_options& options,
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

  /// Each as `host:port`. They never change.
  const std::vector<std::string>& addresses() const { return first_; }

  const std::vector<std::string>& addresses_for_other_machines() {
    if (!is_automatic_) return first_;
    if (outer_.empty()) {
      outer_ = addresses_of(board_.listen(every_interface, 0), every_interface);
      store_port_ = store_.listen(every_interface, 0);
    }
    return outer_;
  }

  /// Where this process reaches the store.
  const std::string& store_host() const { return store_host_; }

  /// One that serves at all the addresses given out so far.
  std::uint16_t store_port() const { return store_port_; }

 private:
  /// A member that dies while its group forms would leave its keys for ever, and one that is cut off its connection.
  static store_server_options store_options(const job_options& options,
                                            std::function<void(std::error_code)> on_stalled) {
    // Twice the timeout, so that no worker loses the store and yet stays in the job.
    const duration host_timeout = 2 * std::min<duration>(options.heartbeat_timeout, std::chrono::days{1});
    return {.host_timeout = host_timeout, .transient_prefix = "gangway/", .on_stalled = std::move(on_stalled)};
  }

  std::vector<std::string> addresses_of(const asio::ip::tcp::endpoint& bound, const std::string& asked) const {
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

  control_server& board_;
  std::vector<std::string> interfaces_;
  bool is_automatic_;
  std::string store_host_;
  store_server store_;
  std::uint16_t store_port_;
  std::vector<std::string> first_, outer_;
};

}  // namespace gangway::detail::control
