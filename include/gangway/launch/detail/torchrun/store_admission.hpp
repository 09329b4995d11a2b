#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/net/detail/address.hpp>

namespace gangway::detail::control {

/// Who may use PyTorch's store, whose protocol has no authentication: this user on this machine, and the gang's hosts.
class store_admission {
 public:
  enum class verdict { admitted, other_user, other_host, not_yet_known };

  /// Until this is called, the verdict on another machine is `not_yet_known`.
  void set_hosts(const std::vector<std::string>& addresses);

  /// For a connection that is still open.
  verdict judge(const asio::ip::tcp::endpoint& server, const asio::ip::tcp::endpoint& client) const;

 private:
  std::optional<std::set<asio::ip::address>> hosts_;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/torchrun/store_admission.ipp>
#endif
