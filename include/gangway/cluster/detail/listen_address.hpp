#pragma once

#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <gangway/cluster/detail/launcher_env.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/net/detail/interfaces.hpp>
#include <gangway/store/tcp.hpp>

// On which address each of another launcher's processes listens.
namespace gangway::detail {

/// What the user has chosen for this host.
std::optional<std::string> chosen_address();

/// Those that other hosts should try, in order. None if there are no others.
std::vector<std::string> offered_addresses(const launcher_env& place, const std::optional<std::string>& chosen);

/// Each process says at which address it reached the store. They all try the same ones in the same order, so only the
/// last of those reached can be on a network that all share. The one that serves picks it.
class network_choice {
 public:
  network_choice(store::tcp& store, const launcher_env& place, deadline until);

  std::string address(const std::vector<std::string>& offered);

 private:
  static constexpr std::string_view choice_key = "gangway/network";
  static std::string key_of(int rank) { return fmt::format("gangway/reached/{}", rank); }

  std::string choose(const std::vector<std::string>& offered);

  std::string own_end(const std::string& choice) const;

  store::tcp& store_;
  const launcher_env& place_;
  deadline until_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/cluster/detail/listen_address.ipp>
#endif
