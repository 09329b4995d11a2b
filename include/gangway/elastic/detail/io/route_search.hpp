#pragma once

#include <algorithm>
#include <memory>
#include <set>
#include <stop_token>
#include <string>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/io/control_connection.hpp>
#include <gangway/net/detail/host_and_port.hpp>

namespace gangway::detail::control {

/// Finds which of the driver's addresses this host can reach, by connecting to all of them at once. Nothing less is
/// reliable: names may not resolve, and two hosts may each have their own network such as 172.17.0.0/16. The handshake
/// proves that it is the driver that answers.
class route_search {
 public:
  route_search(const std::vector<std::string>& addresses, const secret& key, deadline until,
               const std::stop_token& cancel = {});

  /// Sorted by the driver's address as text, so that every host uses the same order.
  const std::vector<route>& found() const { return found_; }

  /// Why no route was found.
  error failure() const;

  /// Whether the connection to that address was refused, which means that nothing listens there.
  bool was_refused_at(const std::string& address) const { return refused_addresses_.contains(address); }

 private:
  static constexpr duration wait_after_first_route = std::chrono::milliseconds{250};

  std::vector<asio::ip::tcp::endpoint> resolve_all(const std::vector<std::string>& addresses, deadline until);

  void record_failure(const std::string& address, const error& cause, bool was_refused);

  std::vector<route> found_;
  std::vector<std::string> causes_;
  std::set<std::string> refused_addresses_;
  bool secret_mismatch_ = false;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/io/route_search.ipp>
#endif
