#pragma once

#include <algorithm>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/io/control_connection.hpp>
#include <gangway/net/detail/host_and_port.hpp>

namespace gangway::detail::control {

/// Which of a driver's addresses this host reaches. Trying them is the only way to know: names may not resolve, and two
/// hosts may both have a network such as 172.17.0.0/16 that they do not share. Only the secret proves it is the driver.
class route_search {
 public:
  route_search(const std::vector<std::string>& addresses, const secret& key, deadline until);

  /// In the order of the driver's addresses as text, which is the same on every host.
  const std::vector<route>& found() const { return found_; }

  /// Why none was found.
  error failure() const;

  /// Whether the host at that address answered that nothing listens there.
  bool was_refused_at(const std::string& address) const { return refusals_.contains(address); }

 private:
  static constexpr duration lead_of_the_first = std::chrono::milliseconds{250};

  std::vector<asio::ip::tcp::endpoint> endpoints_of(const std::vector<std::string>& addresses, deadline until);

  void note_failure(const std::string& address, const error& cause, bool was_refused);

  std::vector<route> found_;
  std::vector<std::string> causes_;
  std::set<std::string> refusals_;
  bool is_stranger_ = false;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/io/route_search.ipp>
#endif
