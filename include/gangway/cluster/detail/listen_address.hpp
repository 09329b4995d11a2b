// Chooses the address on which each process of another launcher listens for its peers.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <gangway/cluster/detail/launcher_env.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/store/tcp.hpp>

namespace gangway::detail {

/// The address that `GANGWAY_ADDRESS` or `GANGWAY_NETWORK_INTERFACE` selects, if either is set.
std::optional<std::string> configured_address();

/// This host's addresses, in the order in which other hosts should try them. Empty if all processes are on this host.
std::vector<std::string> offered_addresses(const launcher_env& env, const std::optional<std::string>& configured);

/// Called by every process. Returns this host's address on a network that all the hosts share.
///
/// Each process reports the address at which it reached the store. All try the `offered` addresses in the same order,
/// so only the last one that any process used can be on a shared network. The process that serves the store picks it.
std::string agree_on_listen_address(store::tcp& store, const launcher_env& env, const std::vector<std::string>& offered,
                                    deadline until);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/cluster/detail/listen_address.ipp>
#endif
